package writes_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

func (r *rig) approving() session { return r.asked(harness.Era2026, func(string) bool { return true }) }

// firstContact returns the name, email and client of Quoter's first contact.
func (r *rig) firstContact() (name, email, client string) {
	contact := r.Data().Quoter["contacts"][0]
	text := func(field string) string { return contact[field].(string) }
	return text("billing_first_name") + " " + text("billing_last_name"), text("billing_email"), text("billing_organization")
}

func quoteOf(quote object, lines ...object) object {
	return batch(
		step("quoter_quotes_create", quote),
		step("quoter_quotes_create_section", object{"quote_id": "{{step1.id}}", "items": []object{{"name": "Items"}}}),
		step("quoter_quotes_create_section_line_item", object{"quote_id": "{{step1.id}}", "section_id": "{{step2.sections.-1.id}}", "items": lines}))
}

func TestAQuoteIsDraftedFromNames(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	name, email, client := r.firstContact()
	r.Edit(func(data *msp.MSP) { data.Quoter["items"][1]["recurring_interval"] = "semi_annually" })
	s := r.approving()
	receipt := s.ok("write", quoteOf(object{"client": client, "contact": name, "template_id": "standard"},
		object{"item": "Gate 60", "quantity_decimal": 2},
		object{"item": "MS-BACKUP", "quantity_decimal": 1, "unit_price_decimal": 0},
		object{"name": "Delivery", "category": "Hardware", "quantity_decimal": 1, "unit_price_decimal": 5}))
	contains(t, receipt.Get("plan").Str, email, `template_id: "Standard quote"`)
	contains(t, receipt.Get("notes").Raw, `\"Gate 60\" was read as the catalogue item \"Meshwright Gate 60 firewall\"`)
	quote := receipt.Get("steps.2.result")
	const want = `[["MW-FW60",1350,"Network"],["MS-BACKUP",0,"Managed Services","0"],[null,5,"Hardware"]]`
	if got := s.quoteIn(receipt).Get("sections.0.line_items.#.[code,unit_price_decimal.@fromstr,category.name,totals.semi_annual.total_decimal]").Raw; strings.ReplaceAll(got, ".00", "") != want {
		t.Errorf("the lines are %s, want %s", got, want)
	}
	if strings.Contains(quote.Raw, ":null") {
		t.Errorf("the receipt holds nulls: %s", quote.Raw)
	}
	s.undo(receipt)
	contains(t, s.planOf(step("quoter_quotes_create", object{"client": client, "contact": email, "template_id": "Standard quote"})), email)
}

func TestANameThatIsInDoubtSendsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	name, email, client := r.firstContact()
	r.Edit(func(data *msp.MSP) {
		namesake := maps.Clone(data.Quoter["contacts"][0])
		namesake["id"], namesake["billing_email"], namesake["client"] = "cont_2", "namesake@other.example", object{"id": "cli_2", "name": "Other"}
		data.Quoter["contacts"] = append(data.Quoter["contacts"], namesake)
		data.Quoter["items"][0]["pricing_scheme"] = "tiered_volume"
	})
	s, quote := r.approving(), object{"client": client, "contact": name, "template_id": "Standard quote"}
	line := func(item string) object { return object{"item": item, "quantity_decimal": 1} }
	s.fails("write", quoteOf(object{"contact": name, "template_id": "Standard quote"}, line("MW-FW60")), fault.InvalidArguments, email, "namesake@other.example")
	s.fails("write", quoteOf(object{"contact": object{"name": name, "client_name": "Nobody"}, "template_id": "Standard quote"}, line("MW-FW60")), fault.NotFound, email)
	s.fails("write", quoteOf(quote, line("Norvane")), fault.InvalidArguments, "2 catalogue items", "laptop", "server")
	s.fails("write", quoteOf(quote, line("Gate 6")), fault.NotFound, "Gate 60")
	s.fails("write", quoteOf(quote, line("MS-SEAT")), fault.InvalidArguments, "tiered_volume", "Give unit_price_decimal too")
	r.plain().fails("write", quoteOf(quote, line("Gate 60")), fault.InvalidArguments, "whole name", "Meshwright Gate 60 firewall")
	r.expectWrites(0)
}

func TestAQuoteHasThePriceThatItsPlanShowed(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	name, _, client := r.firstContact()
	s := r.asked(harness.Era2026, func(string) bool {
		r.Edit(func(data *msp.MSP) { data.Quoter["items"][6]["price_decimal"] = "9999.00" })
		return true
	})
	receipt := s.ok("write", quoteOf(object{"client": client, "contact": name, "template_id": "Standard quote"}, object{"item": "MW-FW60", "quantity_decimal": 1}))
	contains(t, s.quoteIn(receipt).Get("sections.0.line_items.0.unit_price_decimal").Str, "1350")
}

func TestStaffAreNamedAndAnActionItemNeedsNone(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s := r.unasked()
	staff := s.ok("query", object{"sql": "SELECT name, email FROM staff WHERE name NOT LIKE '%@%' LIMIT 1"}).Get("rows.0").Array()
	client := s.ok("query", object{"sql": "SELECT client FROM risks LIMIT 1"}).Get("rows.0.0").Str
	id := s.ok("lm_action_items_create", object{"client": client, "title": "Ours"}).Get("id").Str
	for _, named := range []object{
		step("lm_action_items_create", object{"client": client, "title": "Theirs", "assigned_user_ids": []object{{"name": staff[0].Str}}}),
		step("lm_action_items_create", object{"client": client, "title": "Yours", "assigned_user_keys": []string{staff[0].Str}}),
		step("lm_action_items_update", object{"action_item_id": id, "assigned_user_keys": object{"add": []string{staff[0].Str}}}),
		step("lm_meetings_create", object{"client": client, "title": "Ours", "user_attendee_keys": staff[0].Str + " (" + staff[1].Str + ")"}),
		step("cm_risks_create", object{"client": client, "name": "Heat", "owner_email": staff[0].Str}),
	} {
		contains(t, s.ok("write", batch(named)).Get("plan").Str, staff[1].Str)
	}
	s.fails("cm_risks_create", object{"client": client, "name": "Cold", "owner_email": "No Body"}, fault.NotFound, "No staff member")
}

func TestAFileMayNameClientsInPartIfTheUserSeesEachRow(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	client := r.Data().Clients[0].Name
	if err := os.WriteFile(filepath.Join(r.env["MCP_FILES_DIR"], "list.csv"), []byte("Customer,Task\n"+strings.Fields(client)[0]+",Call\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	from := func(sql string) object {
		arguments := forEach(sql, step("lm_action_items_create", object{"client": "{{row.customer}}", "title": "{{row.task}}"}))
		arguments["for_each"].(object)["sources"] = []object{{"name": "list", "file": "list.csv"}}
		return arguments
	}
	r.unasked().fails("write", from("SELECT * FROM list"), fault.InvalidArguments, "whole name")
	s := r.approving()
	s.fails("write", from("SELECT customer, task || n AS task FROM list, ("+numbers(21)+")"), fault.InvalidArguments, "whole name")
	r.expectWrites(0)
	contains(t, s.ok("write", from("SELECT * FROM list")).Get("notes.0").Str, `was read as the client "`+client+`"`)
}

func TestARefusalHoldsWhatTheNextCallNeeds(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s := r.unasked()
	row := s.ok("query", object{"sql": "SELECT client, min(name), max(name), min(initiative_id) FROM initiatives GROUP BY client HAVING count(DISTINCT name) > 1 LIMIT 1"}).Get("rows.0").Array()
	one := func(where string) object {
		arguments := forEach("SELECT initiative_id FROM initiatives WHERE client = '"+strings.ReplaceAll(row[0].Str, "'", "''")+"'"+where,
			step("lm_initiatives_priority_update", object{"id": "{{row.initiative_id}}", "priority": "High"}))
		arguments["for_each"].(object)["expect"] = 1
		return arguments
	}
	s.fails("write", one(""), fault.InvalidArguments, row[1].Str, row[2].Str, row[3].Str)
	s.fails("write", one(" AND name LIKE '%no such name%'"), fault.InvalidArguments, "0 rows", row[1].Str, row[2].Str, row[3].Str)
	s.fails("write", batch(step("lm_assessments_complete", object{"id": "a1"})), fault.UnknownTool, "lm_assessments_completion_status_update(id is_completed)")
	s.fails("write", batch(step("lm_agreements_update", object{"id": "a1", "reminder": 60})), fault.InvalidArguments, "notify_days_before_end_date")
	s.fails("write", batch(step("lm_initiatives_priority_update", object{"id": row[3].Str, "initiative_id": "a1", "priority": "High"})), fault.InvalidArguments, "Unknown argument")
	s.fails("write", batch(step("quoter_quotes_update_line_item", object{"quote_id": "q1", "section_id": "s1", "id": "a1", "name": "x"})), fault.InvalidArguments, "Unknown argument")
	r.expectWrites(0)
}

func TestAQuoteLinesSupplierAndManufacturerAreFoundByName(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s := r.unasked()
	line, update := r.quoteLine(s)
	s.ok("quoter_suppliers_create", object{"name": "Pax8"})
	s.ok("quoter_manufacturers_create", object{"name": "HP"})
	s.ok("write", batch(update(object{"supplier": "Pax8", "manufacturer": "HP"})))
	if line.Supplier["name"] != "Pax8" || line.Manufacturer["name"] != "HP" {
		t.Error(line.Supplier, line.Manufacturer)
	}
	for _, unknown := range []string{"Ingram", "ingram", "Pax9"} {
		s.fails("write", batch(update(object{"supplier": unknown})), fault.NotFound, "No supplier is called")
	}
}
