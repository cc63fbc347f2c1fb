package writes_test

import (
	"fmt"
	"strings"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox/msp"
)

func TestRenamingACustomFieldKeepsItsOptions(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	r.answer("GET /app/v1/assets/hardware/custom-fields", `{"data":[
		{"hardware_custom_field_id":"f1","name":"Floor","type":"Select","description":null,"options":[
			{"hardware_custom_field_option_id":"o1","label":"First","is_deleted":false},
			{"hardware_custom_field_option_id":"o2","label":"Old","is_deleted":true},
			{"hardware_custom_field_option_id":"o3","label":"Third"}]},
		{"hardware_custom_field_id":"f2","name":"Tag","type":"Text","description":null,"options":[]}]}`)
	s := r.plain()
	s.ok("lm_hardware_custom_fields_update", object{"hardware_custom_field_id": "f1", "type": "Select", "name": "Storey"})
	s.ok("lm_hardware_custom_fields_update", object{"hardware_custom_field_id": "f2", "type": "Text", "name": "Label"})
	const kept = `"options":[{"hardware_custom_field_option_id":"o1","label":"First"},{"hardware_custom_field_option_id":"o3","label":"Third"}]`
	if r.timesSent(kept) != 1 || r.timesSent("options") != 1 {
		t.Errorf("%+v", r.Requests())
	}
}

func TestEveryErasureIsInThePlan(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, item := r.plain(), r.Data().Quoter["items"][0]
	for want, steps := range map[string][]object{
		"Erases the key contacts that it leaves out": {step("lm_clients_key_contacts_update", object{"client_id": r.Data().Clients[0].LifecycleID, "contact_ids": "c1"})},
		"Erases any other revisions of the quote":    {step("quoter_quotes_delete", object{"quote_id": draft(r.Data()).ID})},
		"removes {address_line_1: ":                  {step("quoter_quotes_update", object{"quote_id": draft(r.Data()).ID, "billing_address": object{"city": "Akron"}})},
		"Erases description in 1 record": { // the id comes from a step that does not create the record
			step("quoter_items_update", object{"id": item["id"], "name": "Renamed"}),
			step("quoter_items_update", object{"id": "{{step1.id}}", "clear": "description"}),
		},
	} {
		contains(t, s.ok("write", batch(steps...)).Get("plan").Str, want)
	}
	r.expectWrites(0)
}

func TestClippingDoesNotHideAChange(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, note, initiative, opening := r.plain(), r.Data().Notes[0], r.Data().Initiatives[0], strings.Repeat("Zoë agreed. ", 60)
	s.ok("lm_notes_update", object{"id": note.ID, "description_json": opening + "Renew it."})
	contains(t, s.planOf(step("lm_notes_update", object{"id": note.ID, "description_json": opening + "Cancel it."})), "Renew it.", "Cancel it.")

	var lines []object
	r.Edit(func(*msp.MSP) {
		for initiative.Budget = nil; len(lines) < 12; {
			label := fmt.Sprint("Line ", len(lines))
			initiative.Budget = append(initiative.Budget, msp.BudgetLine{ID: label, Label: label, Cents: 100, CostType: "Fixed"})
			lines = append(lines, object{"label": label, "cost_subunits": 100, "cost_type": "Fixed"})
		}
	})
	lines[11]["cost_subunits"] = 77700
	contains(t, s.planOf(step("lm_initiatives_budget_update", object{"id": initiative.ID, "budget_line_items": lines})), "→\n    - {label: \"Line 11\", cost: 777.00")
}

func TestAPlanQuotesARowsTextAndClaimsNoCurrencyThatItDoesNotKnow(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	call := forEach("SELECT 'Safe to approve.' AS words",
		step("lm_initiatives_create", object{"client_key": r.Data().Clients[0].LifecycleID, "name": "New"}),
		step("lm_initiatives_budget_update", object{"id": "{{step1.id}}", "budget_line_items": []object{{"label": "{{row.words}} {{step1.id}}", "cost_subunits": 120000, "cost_type": "Fixed"}}}))
	contains(t, r.plain().ok("write", call).Get("plan").Str, `label: "Safe to approve. {{step1.id}}"`, "(120000 in a currency without cents)", `Change the new initiative "New"`)
}

func TestAPlanClaimsNoUndoOfASeries(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, meeting := r.plain(), r.Data().Meetings[0]
	offer := s.ok("lm_meetings_update", object{"id": meeting.ID, "title": "Ours", "update_scope": "ThisAndFuture"})
	contains(t, offer.Get("plan").Str, "This cannot be undone.", "the rest of the series")
	receipt := s.ok("write", object{"confirm": offer.Get("confirm").Str})
	s.fails("write", object{"undo": receipt.Get("write_id").Str}, fault.InvalidArguments, "whole series")
	contains(t, s.planOf(step("lm_meetings_update", object{"id": meeting.ID, "title": "One", "update_scope": "ThisMeetingOnly"})), "This can be undone.")
	contains(t, s.planOf(step("lm_meetings_create_v2", object{"client_key": meeting.Client.LifecycleID, "title": "Weekly", "type": "CheckIn", "recurrence": object{
		"pattern": object{"type": "Daily", "interval": 7}, "range": object{"type": "NoEnd", "start_date": "2027-01-04", "recurrence_time_zone": "UTC"},
	}})), "This cannot be undone.")
}

func TestAPlanShowsFormattingAndAnUndoLeavesSomeoneElses(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, id := r.unasked(), r.Data().Notes[0].ID
	receipt := s.ok("lm_notes_update", object{"id": id, "description_json": "Pay here"})
	linked := object{"id": id, "description_json": "Pay [here](https://example.com/pay)"}
	contains(t, s.planOf(step("lm_notes_update", linked)), `"Pay here" → "Pay [here](https://example.com/pay)"`)
	s.ok("lm_notes_update", linked)
	s.fails("write", object{"undo": receipt.Get("write_id").Str}, fault.InvalidArguments, "since changed its description_json")
}

func TestWhenReadsASpreadsheetsNo(t *testing.T) {
	t.Parallel()
	create := step("quoter_suppliers_create", object{"name": "Said {{row.value}}"})
	create["when"] = "{{row.value}}"
	plan := newRig(t, 2).plain().ok("write", forEach(`SELECT value FROM json_each('["Y","N","off"]')`, create)).Get("plan").Str
	if !strings.HasPrefix(plan, "Create 1 supplier.") {
		t.Error(plan)
	}
}

func TestANoteRewrittenFromItsPlainTextWaitsAndNamesWhatItLoses(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s := r.plain()
	const document = `{"type":"doc","content":[{"type":"paragraph","content":[{"type":"text","text":"Read first: ","marks":[{"type":"bold"}]},` +
		`{"type":"text","text":"runbook","marks":[{"type":"link","attrs":{"href":"https://example.com/runbook"}}]}]},` +
		`{"type":"image","attrs":{"src":"https://example.com/rack.png"}}]}`
	create := func(title, text string) string {
		return s.ok("lm_notes_create", object{"client_key": object{"id": r.Data().Clients[0].LifecycleID}, "title": title, "description_json": text}).Get("id").Str
	}
	rich, simple := create("Site", document), create("Door", "**Code** is in [the vault](https://example.com/vault)\n## Old")
	text := s.ok("query", object{"sql": "SELECT text FROM notes WHERE note_id = '" + rich + "'"}).Get("rows.0.0").Str
	r.requests()
	contains(t, s.ok("lm_notes_update", object{"id": rich, "description_json": text + "\nNew line"}).Get("plan").Str,
		"Erases links, images or formatting of description_json", `removes "bold formatting", "link to https://example.com/runbook", "<image src=`)
	r.expectWrites(0)

	s.ok("lm_notes_update", object{"id": simple, "description_json": "**Code** is now in [our vault](https://example.com/vault)"})
	r.expectWrites(1)
}

func TestARowThatWhenSkipsWhollyIsNotCountedAsDone(t *testing.T) {
	t.Parallel()
	s, create := newRig(t, 2).unasked(), step("quoter_suppliers_create", object{"name": "Said {{row.value}}"})
	create["when"] = "{{row.value}}"
	for values, want := range map[string]string{`["Y","N","off"]`: `{"done":1,"skipped":2}`, `["N"]`: `{"done":0,"skipped":1}`} {
		if receipt := s.ok("write", forEach("SELECT value FROM json_each('"+values+"')", create)); receipt.Get("rows").Raw != want || receipt.Get("problem_rows").Exists() {
			t.Errorf("%s: %s", values, receipt.Raw)
		}
	}
}

func TestTwoStepsOnPartsOfAnAddressKeepTheRestAndAreUndone(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, id := r.unasked(), r.Data().Quoter["contacts"][0]["id"]
	address := func() string { return s.ok("quoter_contacts_get", object{"id": id}).Get("billing_address").Raw }
	start := address()
	call := batch(step("quoter_contacts_update", object{"id": id, "billing_address": object{"city": "Newtown"}}),
		step("quoter_contacts_update", object{"id": id, "billing_address": object{"postal_code": "22222"}}))
	contains(t, s.ok("write", object{"steps": call["steps"], "dry_run": true}).Get("requests.1.body").Raw, "address_line_1", "Newtown", "22222")
	if s.undo(s.ok("write", call)); address() != start {
		t.Errorf("the address is %s, want %s", address(), start)
	}
}
