package product

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/sandbox/listing"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/sandbox/refusal"
)

const quoter = "/quoter/v1"

// rowList is one of Quoter's plain lists, which all work alike.
type rowList struct {
	name, idPrefix string
	defaults       object
}

// reference is a field that names a row of another list. If named is set, the same field without "_id" holds that row's name.
type reference struct {
	field, list string
	named       bool
}

func references() []reference {
	return []reference{
		{"category_id", "categories", true}, {"parent_category_id", "categories", true},
		{"manufacturer_id", "manufacturers", true}, {"supplier_id", "suppliers", true},
		{"item_id", "items", false}, {"item_group_id", "item-groups", false}, {"item_option_id", "item-options", false},
	}
}

func catalogRoutes() routes {
	r := routes{}
	for _, s := range []rowList{
		{"categories", "cat", object{"parent_category": nil, "parent_category_id": nil}},
		{"items", "item", object{"pricing_scheme": "per_unit", "recurring": false, "taxable": true, "price_decimal": nil}},
		{"item-groups", "igrp", nil}, {"item-group-item-assignments", "igia", nil}, {"item-options", "iopt", nil},
		{"item-option-values", "iov", nil}, {"item-tiers", "tier", nil}, {"manufacturers", "manu", nil}, {"suppliers", "sup", nil},
		{"contacts", "cont", object{"client": nil}}, {"quote-templates", "tmpl", nil},
	} {
		all := quoter + "/" + s.name
		r["GET "+all] = s.list
		r["POST "+all] = s.create
		r["GET "+all+"/{id}"] = on(s.lookUp, s.show)
		r["PATCH "+all+"/{id}"] = on(s.lookUp, s.update)
		r["DELETE "+all+"/{id}"] = on(s.lookUp, s.remove)
	}
	r["GET "+quoter+"/datafeeds/suppliers"] = func(c *call) (any, error) { return list(c, c.Quoter["suppliers"], itself) }
	r["GET "+quoter+"/datafeeds/supplier-items"] = func(c *call) (any, error) {
		return list(c, c.Quoter["items"], func(item msp.Row) object {
			return object{"mpn": item["code"], "name": item["name"], "sku": item["sku"], "supplier": item["supplier"], "price_decimal": item["cost_decimal"]}
		})
	}
	return r
}

func (c *call) row(list, field, value string) (msp.Row, error) {
	return findBy(c.Quoter[list], "record in "+list, value, func(row msp.Row) string { return fmt.Sprint(row[field]) })
}

// QuoterContactEmail returns the address by which the hosted API finds a contact.
func (a *API) QuoterContactEmail(id string) (email string, found bool) {
	defer a.lock()()
	contact, err := (&call{MSP: a.data}).row("contacts", "id", id)
	return fmt.Sprint(contact["billing_email"]), err == nil
}

func (s rowList) lookUp(c *call) (msp.Row, error) { return c.row(s.name, "id", c.lastID()) }

// view hides the id of a contact that was made through the API, as only the hosted API does.
func (s rowList) view(c *call, row msp.Row) object {
	if s.name == "contacts" && row["client"] == nil && !c.Standalone {
		return with(maps.Clone(row), object{"id": nil})
	}
	return row
}

func (s rowList) show(c *call, row msp.Row) (any, error) {
	return listing.Keep(s.view(c, row), c.List.Keep), nil
}

func (s rowList) list(c *call) (any, error) {
	return c.page(fmt.Sprint(c.Standalone), func() *listing.Table {
		return listing.NewTable(c.Quoter[s.name], func(row msp.Row) object { return s.view(c, row) }, either(s.name == "contacts", contactFields(), nil))
	})
}

func contactFields() listing.Fields[msp.Row] {
	fields := listing.Fields[msp.Row]{}
	for filter, field := range map[string]string{"first_name": "first_name", "last_name": "last_name", "email": "email", "phone": "work_phone", "organization": "organization"} {
		fields[filter] = func(row msp.Row) any { return row["billing_"+field] }
	}
	for filter, field := range map[string]string{"address": "address_line_1", "city": "city", "region": "state_prov_code", "country": "country_code", "postal_code": "postal_code"} {
		fields[filter] = func(row msp.Row) any {
			address, _ := row["billing_address"].(object)
			return address[field]
		}
	}
	return fields
}

func (s rowList) create(c *call) (any, error) {
	fields, err := c.rowFields()
	if err != nil {
		return nil, err
	}
	return s.show(c, c.AddRow(s.name, s.idPrefix, with(with(object{}, s.defaults), fields), c.Today))
}

func (s rowList) update(c *call, row msp.Row) (any, error) {
	fields, err := c.rowFields()
	if err != nil {
		return nil, err
	}
	fields["record_updated_at"] = stamp(c.Today)
	for _, address := range []string{"billing_address", "shipping_address"} {
		if before, hadAddress := row[address].(object); hadAddress {
			changes, _ := fields[address].(object)
			fields[address] = with(before, changes)
		}
	}
	return s.show(c, with(row, fields))
}

// rowFields reads the body, and fills in the id or name that each reference lacks.
func (c *call) rowFields() (object, error) {
	fields, _ := c.Body.Value().(object)
	for name := range fields {
		if !c.BodyHas(name) {
			return nil, refusal.BadRequest("The field %s is unknown.", name).WithCode("ERR_REQUEST_FORMAT_INVALID")
		}
	}
	for _, ref := range references() {
		nameField := strings.TrimSuffix(ref.field, "_id")
		key, value := "id", fields[ref.field]
		if value == nil && ref.named {
			key, value = "name", fields[nameField]
		}
		if value == nil {
			continue
		}
		target, err := c.row(ref.list, key, fmt.Sprint(value))
		if err != nil {
			return nil, refusal.Unprocessable("No record in %s has the %s %q.", ref.list, key, value)
		}
		fields[ref.field] = target["id"]
		if ref.named {
			fields[nameField] = target["name"]
		}
		if ref.list == "item-options" {
			fields["item_id"] = target["item_id"]
		}
	}
	return fields, nil
}

func (s rowList) remove(c *call, row msp.Row) (any, error) {
	for _, ref := range those(references(), func(ref reference) bool { return ref.list == s.name && ref.named }) {
		for _, rows := range c.Quoter {
			if slices.ContainsFunc(rows, func(other msp.Row) bool { return other[ref.field] == row["id"] }) {
				return nil, refusal.Unprocessable("It is in use.")
			}
		}
	}
	c.Quoter[s.name] = those(c.Quoter[s.name], func(other msp.Row) bool { return other["id"] != row["id"] })
	return nil, nil
}
