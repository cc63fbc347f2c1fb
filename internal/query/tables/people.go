package tables

import (
	"cmp"
	"iter"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/names"
)

const (
	mfaField        = "authentication.is_mfa_enabled"
	lastActiveField = "activity.last_active_at"
)

func members() list {
	return list{tool: "scalepad_core_members_list", product: catalog.Core, staff: &staffFields{personName, "contact_info.email", "id"}}
}

func contactList() list { return coreList("scalepad_core_contacts_list") }

func saasUserList() list { return coreList("scalepad_core_saas_users_list") }

// users are the MSP's staff as Lifecycle Manager knows them, under ids of its own.
func users() list {
	return list{
		tool: "scalepad_lm_active_users_list", product: catalog.LifecycleManager, arguments: map[string]any{"include_disabled": true},
		staff: &staffFields{userName, "email", "user_id"},
	}
}

// staffFields says where a list of the MSP's staff has each one's name, email address and id.
type staffFields struct {
	name      func(*row) any
	email, id string
}

// named gives each row a name that no other person has, for staffName. Two records with one name and one address are one person.
func (f *staffFields) named(staff iter.Seq[*row]) iter.Seq[*row] {
	identify := func(r *row) (name, person string) {
		name, _ = f.name(r).(string)
		return name, cmp.Or(strings.ToLower(r.text(f.email)), r.text(f.id))
	}
	return func(yield func(*row) bool) {
		first, isShared := map[string]string{}, map[string]bool{}
		for r := range staff {
			name, person := identify(r)
			key := names.Fold(name)
			first[key] = cmp.Or(first[key], person)
			isShared[key] = isShared[key] || first[key] != person
		}
		for r := range staff {
			name, person := identify(r)
			if name != "" && isShared[names.Fold(name)] {
				name += " (" + person + ")"
			}
			if r.extra = cmp.Or(name, person); !yield(r) {
				return
			}
		}
	}
}

func staffName(r *row) any { return orNull(r.extra.(string)) }

func personName(r *row) any {
	return orNull(cmp.Or(r.text("name.full"), strings.TrimSpace(r.text("name.first")+" "+r.text("name.last"))))
}

func userName(r *row) any {
	return orNull(strings.TrimSpace(r.text("first_name") + " " + r.text("last_name")))
}

// formerStaff keeps a record whose owner is no longer listed from looking unassigned.
func formerStaff(paths ...string) func(*row, any) any {
	return func(own *row, name any) any {
		if id := own.text(paths...); name == nil && id != "" {
			return "unlisted (" + id + ")"
		}
		return name
	}
}

// user is the name of the Lifecycle Manager user, or users, whose id is at the path.
func user(name, path, meaning string) Column {
	return computed(name, Text, meaning, staffName).via(byID(users(), "user_id", path)).then(formerStaff(path))
}

func contactsTable() *Table {
	return &Table{
		Name: "contacts", Row: "person at a client", Key: "contact_id", Label: "name", isLong: true, rows: contactList().rows,
		products: catalog.Domains(catalog.Core),
		Columns: ofClients(
			id("contact_id", "id", "Core's id"),
			computed("name", Text, "Their full name", personName).main(),
			text("title", "title", "Their job title").main(),
			text("email", "contact_info.email", "Their email address").main(),
			text("phone", "contact_info.phone", "Their phone number").main(),
			hiddenContactColumn("Hidden in Lifecycle Manager", "id"),
		),
	}
}

func staffTable() *Table {
	return &Table{
		Name: "staff", Row: "member of the MSP's staff", Key: "staff_id", Label: "name", Internal: true, rows: members().rows,
		products: catalog.Domains(catalog.Core),
		Columns: []Column{
			id("staff_id", "id", "Core's id"),
			computed("name", Text, "Their full name, as in tickets.technician; namesakes get their email added", staffName).main(),
			text("title", "title", "Their job title").main(),
			text("email", "contact_info.email", "Their email address").main(),
			computed("manager", Text, "Whom they report to", staffName).via(byID(members(), "id", "reports_to_member.id")),
			date("hired_on", "hired_at", "When they joined"),
			number("daily_hours", "daily_capacity", "Their capacity"),
			money("hourly_cost", "hourly_cost.amount", "What an hour of their time costs the MSP").internal().main(),
			currency("hourly_cost.iso_currency_code"),
		},
	}
}

func saasUsersTable() *Table {
	contact := byID(contactList(), "id", "contact.id")
	return &Table{
		Name: "saas_users", Row: "person's seat of a SaaS product", Key: "seat_id", Label: "name", isLong: true, rows: saasUserList().rows,
		products: catalog.Domains(catalog.Core),
		Note:     "A person with two products has two rows: count people with count(DISTINCT contact_id).",
		Columns: ofClients(
			id("seat_id", "id", "Core's id"),
			id("contact_id", "contact.id", "The person; null if Core has matched no contact").mayBeUnmatched(),
			computed("name", Text, "Their full name", personName).via(contact).main(),
			text("email", "contact_info.email", "Their email address").via(contact).main(),
			text("product", "product.name", "Such as Microsoft 365 Business Premium").nullIs(Untold).main(),
			flag("has_mfa", mfaField, "Whether multi-factor sign-in is on").passedAs(mfaField).main(),
			flag("is_admin", "is_admin", "Whether they administer the tenant").passedAs("is_admin").main(),
			moment("last_active_at", lastActiveField, "Null if never, or not reported").nullIs(Never).passedAs(lastActiveField).drifts().main(),
			hiddenContactColumn("The person is hidden in Lifecycle Manager", "contact.id"),
		),
	}
}
