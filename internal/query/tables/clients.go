package tables

import (
	"context"
	"iter"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/dates"
)

func clientsTable() *Table {
	lifecycle, meetings, owner := lifecycleClientLink(false), lifecycleClientLink(true), accountOwnerLink()
	revenue, recent := revenueLink(), recentTicketsLink()
	isOpen := func(ticket cells) bool { return ticket.get("is_open") == true }
	open := perClient(catalog.Core, ticketsTable, func(context.Context, *loading) Request {
		return Request{Columns: []string{"is_open"}, Filters: []Filter{isTrue("is_open")}}
	}, func(count *int64, ticket cells) {
		if isOpen(ticket) {
			*count++
		}
	}, unlistedClient("open tickets", isOpen, "open_tickets"))
	return &Table{
		Name: "clients", Row: "client", Key: ClientIDColumn, Label: ClientColumn, OnePerClient: true, rows: clientRows,
		Columns: ofClients(
			label("lifecycle", "lifecycle", "Where the client stands in the PSA", "customer", "prospect").main(),
			computed("account_owner", Text, "Who has the primary role in its account team", func(r *row) any { return r.extra }).via(owner).main(),
			text("segment", "segment.segment_label", "The MSP's own tier for it").via(lifecycle).internal().main(),
			text("domain", "primary_domain", "Its internet domain"),
			text("city", "address.city", "Of its billing address").nullIs(Untold).main(),
			integer("device_count", "num_hardware_assets", "Core's count of its devices, hidden ones included").internal().main(),
			integer("contact_count", "num_contacts", "Core's count of its people, hidden ones included").internal(),
			localDay("last_meeting_on", "last_meeting_summary.starts_at", "Its latest past meeting; null if it has had none").nullIs(Never).via(meetings).main(),
			localDay("next_meeting_on", "upcoming_meeting_summary.starts_at", "Its next meeting; null if none is planned").nullIs(Endless).via(meetings).main(),
			computed("open_tickets", Integer, "Tickets that are open now", func(r *row) any { return *r.extra.(*int64) }).via(open).drifts().main(),
			computed("tickets_90_days", Integer, "Tickets opened in the last 90 days", func(r *row) any { return r.extra.(*workload).tickets }).via(recent).drifts().main(),
			computed("hours_90_days", Number, "Hours worked on those tickets; null if none of them says", func(r *row) any { return r.extra.(*workload).worked() }).via(recent).drifts().main(),
			computed("monthly_revenue", Money, "Recurring revenue (MRR) of its active contracts; null if one is not known, or they differ in currency",
				func(r *row) any { return r.extra.(*income).amount(0) }).via(revenue).internal().main(),
			computed("monthly_cost", Money, "The MSP's cost of those contracts, likewise", func(r *row) any { return r.extra.(*income).amount(1) }).via(revenue).internal().main(),
			computed(CurrencyColumn, Text, "ISO code of its active contracts; mixed if they differ", func(r *row) any { return orNull(r.extra.(*income).currency) }).via(revenue).internal().main(),
			integer("devices_due", "hardware_lifecycle_summary.count_by_status.Out", "Devices that are due for replacement").via(lifecycle).internal().drifts().main(),
			money("replacement_value", "hardware_lifecycle_summary.total_replacement_opportunity",
				"Lifecycle Manager's estimate for replacing its due hardware, taken to be in the currency of its contracts").via(lifecycle).internal().drifts().main(),
			id("lifecycle_manager_id", "client.client_id", "Its id in Lifecycle Manager, which is not always Core's").via(lifecycle),
		),
	}
}

func clientRows(ctx context.Context, l *loading) (iter.Seq[*row], error) {
	known, err := l.useDirectory(ctx)
	if err != nil {
		return nil, err
	}
	if known.set == nil {
		return nil, known.coreErr
	}
	core := *l
	for _, column := range l.columns {
		if column.link == nil && column.Name != ClientColumn && column.Name != ClientIDColumn {
			core.serves = append(core.serves, column.Name)
		}
	}
	if core.serves != nil {
		err = core.tolerate(catalog.Core, known.coreErr)
	}
	return func(yield func(*row) bool) {
		for _, client := range known.clients {
			if !yield(&row{record: client.record, client: client}) {
				return
			}
		}
	}, err
}

func isTrue(column string) Filter { return Filter{Column: column, OneOf: []string{"true"}} }

// lifecycleClientLink links a row to its client's record in Lifecycle Manager. Its meetings are null there unless it has a licence.
func lifecycleClientLink(needsLicence bool) *link {
	return &link{product: catalog.LifecycleManager, withinClient: true, load: func(ctx context.Context, l *loading) (indexer, error) {
		known, err := l.roster(ctx, catalog.LifecycleManager)
		if err == nil && needsLicence {
			l.notEnrolled(known.product, known.unlicensed)
		}
		return byMember(known, func(record gjson.Result) *row { return &row{record: record, calendar: l.calendar} }), err
	}}
}

func byMember(known *roster, rowOf func(gjson.Result) *row) indexer {
	return func(_ iter.Seq[*row], columns linked) finder {
		found := map[*Client][]any{}
		for _, next := range known.members {
			found[next.client] = columns.of(rowOf(next.record))
		}
		return func(r *row) []any { return found[r.client] }
	}
}

// accountOwnerLink follows a client's account team to its primary role, and from there to a user.
func accountOwnerLink() *link {
	return &link{product: catalog.LifecycleManager, withinClient: true, load: func(ctx context.Context, l *loading) (indexer, error) {
		var known *roster
		isPrimary, userOf, nameOf := map[string]string{}, map[string]string{}, map[string]string{}
		collect := func(from list, into map[string]string, key string, value func(*row) string) func(context.Context) error {
			return func(ctx context.Context) error {
				records, err := l.list(ctx, from, nil)
				if err == nil {
					for r := range records {
						into[r.text(key)] = value(r)
					}
				}
				return err
			}
		}
		err := l.together(ctx,
			func(ctx context.Context) (err error) {
				known, err = l.roster(ctx, catalog.LifecycleManager)
				return err
			},
			collect(list{tool: "scalepad_lm_account_team_roles_list"}, isPrimary, "account_team_member_role_id", func(r *row) string { return r.text("is_primary") }),
			collect(list{tool: "scalepad_lm_account_team_members_list"}, userOf, "account_team_member_id", func(r *row) string { return r.text("user_id") }),
			collect(users(), nameOf, "user_id", func(r *row) string { return r.extra.(string) }))
		return byMember(known, func(record gjson.Result) *row {
			var owners []string
			for _, member := range record.Get("account_team_members").Array() {
				name := nameOf[userOf[member.Get("account_team_member_id").String()]]
				if name != "" && isPrimary[member.Get("account_team_member_role_id").String()] == "true" {
					owners = append(owners, name)
				}
			}
			return &row{extra: orNull(strings.Join(owners, ", "))}
		}), err
	}}
}

// income is a client's monthly revenue and cost.
type income struct {
	sums     [2]float64
	unknown  [2]bool
	currency string
}

const mixedCurrencies = "mixed"

func (i *income) amount(which int) any {
	if i.unknown[which] || i.currency == mixedCurrencies {
		return nil
	}
	return rounded(i.sums[which], 2)
}

func revenueLink() *link {
	amounts := []string{"monthly_revenue", "monthly_cost"}
	mayCount := func(contract cells) bool { return contract.get(amounts[0]) != 0.0 || contract.get(amounts[1]) != 0.0 }
	return perClient(catalog.Core, contractsTable, func(context.Context, *loading) Request {
		return Request{Columns: []string{amounts[0], amounts[1], CurrencyColumn}}
	}, func(total *income, contract cells) {
		for which, column := range amounts {
			amount, isKnown := contract.get(column).(float64)
			total.sums[which] += amount
			total.unknown[which] = total.unknown[which] || !isKnown
			switch code := contract.text(CurrencyColumn); {
			case amount == 0, code == "", code == total.currency:
			case total.currency == "":
				total.currency = strings.Clone(code)
			default:
				total.currency = mixedCurrencies
			}
		}
	}, unlistedClient("active contracts", mayCount, amounts...),
		summaryLack{lack{"active contracts", CurrencyColumn, "clients takes to be in their client's"}, amounts, func(contract cells) bool {
			revenue, _ := contract.get(amounts[0]).(float64)
			cost, _ := contract.get(amounts[1]).(float64)
			return (revenue != 0 || cost != 0) && contract.text(CurrencyColumn) == "" && !contract.client.isStranger
		}})
}

// workload is a client's recent tickets.
type workload struct {
	tickets  int64
	hours    float64
	hasHours bool
}

func (w *workload) worked() any {
	if w.tickets > 0 && !w.hasHours {
		return nil
	}
	return rounded(w.hours, 2)
}

func recentTicketsLink() *link {
	const days = 90
	isRecent := func(ticket cells) bool {
		age, isKnown := ticket.get("age_days").(int64)
		return isKnown && age <= days
	}
	return perClient(catalog.Core, ticketsTable, func(ctx context.Context, l *loading) Request {
		today := l.useCalendar(ctx)
		from := dates.In(parseDay(today.inDays(-days)), today.zone)
		return Request{Columns: []string{"age_days", "hours_worked"}, Filters: []Filter{{Column: "opened_at", From: from}}}
	}, func(total *workload, ticket cells) {
		if isRecent(ticket) {
			hours, isKnown := ticket.get("hours_worked").(float64)
			total.tickets, total.hours, total.hasHours = total.tickets+1, total.hours+hours, total.hasHours || isKnown
		}
	}, unlistedClient("recent tickets", isRecent, "tickets_90_days", "hours_90_days"),
		summaryLack{lack{"recent tickets", "hours_worked", "hours_90_days leaves out"}, []string{"hours_90_days"}, func(ticket cells) bool {
			return isRecent(ticket) && ticket.get("hours_worked") == nil && !ticket.client.isStranger
		}})
}
