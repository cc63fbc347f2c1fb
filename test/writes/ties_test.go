package writes_test

import (
	"maps"
	"net/http"
	"strings"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
)

// item creates a monthly catalogue item with a price of 22, unless values say otherwise.
func (s session) item(code string, values object) string {
	s.t.Helper()
	item := object{"name": code, "code": code, "category": "Managed Services", "price_decimal": "22", "recurring": true, "recurring_interval": "monthly"}
	maps.Copy(item, values)
	return s.ok("quoter_items_create", item).Get("id").Str
}

func (s session) setItem(id string, values object) object {
	arguments := object{"id": id}
	maps.Copy(arguments, values)
	return step("quoter_items_update", arguments)
}

func (s session) expectAmounts(id, want string) {
	s.t.Helper()
	item := s.ok("quoter_items_get", object{"id": id})
	if got := item.Get("[price_decimal,recurring_interval,cost_decimal,cost_type]").Raw; strings.ReplaceAll(got, `"`, "") != "["+want+"]" {
		s.t.Errorf("the item is %s, want %s", got, want)
	}
}

func TestAnAmountThatWouldBeAPercentageNeedsItsType(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, quote := r.unasked(), draft(r.Data())
	id := s.item("M365", object{"cost_type": "percentage", "cost_decimal": "80"})
	s.fails("write", batch(s.setItem(id, object{"cost_decimal": "18.48"})), fault.InvalidArguments, "would be a percentage", "Give cost_type too")
	contains(t, s.planOf(s.setItem(id, object{"cost_decimal": "75", "cost_type": "percentage"})), `"80" → "75" (with cost_type "percentage", `, `recurring_interval "monthly"`)
	s.undo(s.ok("write", batch(s.setItem(id, object{"cost_type": "amount", "cost_decimal": "18"}), s.setItem(id, object{"cost_decimal": "18.48"}))))
	s.expectAmounts(id, "22,monthly,80,percentage")

	line := quote.Sections[0].Lines[0]
	discount := func(members object) object {
		return batch(step("quoter_quotes_update_line_item", object{"quote_id": quote.ID, "section_id": quote.Sections[0].ID, "line_item_id": line.ID, "discount": members}))
	}
	s.ok("write", discount(object{"input_type": "percentage", "input_decimal": "15%"}))
	s.fails("write", discount(object{"input_decimal": "50"}), fault.InvalidArguments, "Give discount.input_type too")
	if line.Discount != 15 {
		t.Errorf("the discount is %v, want 15", line.Discount)
	}
}

func TestADecimalIsReadIfPlainAndElseRefused(t *testing.T) {
	t.Parallel()
	s := newRig(t, 3).unasked()
	id := s.item("M365", nil)
	s.ok("write", batch(s.setItem(id, object{"price_decimal": "$1,200.50", "cost_decimal": "80 %", "cost_type": "percentage"})))
	for _, values := range []object{
		{"price_decimal": "15%"}, {"price_decimal": "1,200"}, {"price_decimal": "TBD"}, {"price_decimal": "€5"},
		{"cost_decimal": "$18", "cost_type": "percentage"}, {"cost_decimal": "15%", "cost_type": "amount"},
	} {
		s.fails("write", batch(s.setItem(id, values)), fault.InvalidArguments, "_decimal: ")
	}
	s.expectAmounts(id, "1200.50,monthly,80,percentage")
}

func TestALineGetsTheCostThatTheCatalogueTableShows(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, quote := r.unasked(), draft(r.Data())
	copied := func(code string) object {
		return step(addLines, object{"quote_id": quote.ID, "section_id": quote.Sections[0].ID, "items": []object{{"item": code, "quantity_decimal": "1"}}})
	}
	s.item("SHARE", object{"cost_type": "percentage", "cost_decimal": "80"})
	s.item("UNTYPED", object{"cost_decimal": "13"})
	s.item("FLAT", object{"pricing_scheme": "flat"})
	contains(t, s.planOf(copied("SHARE")), `unit_cost_decimal: "17.60"`)
	contains(t, s.planOf(copied("UNTYPED")), `unit_cost_decimal: "13"`)
	s.fails("write", batch(copied("FLAT")), fault.InvalidArguments, `its pricing_scheme is \"flat\"`, "Give unit_price_decimal too")
}

func TestUndoLeavesAnAmountAndItsMeaningTogether(t *testing.T) {
	t.Parallel()
	s := newRig(t, 3).unasked()
	annual := object{"recurring_interval": "annually"}
	for name, c := range map[string]struct {
		ours       []object
		theirs     object
		want, says string
	}{
		"period":    {[]object{{"price_decimal": "30"}}, annual, "30,annually,10,amount", "price_decimal goes with its recurring_interval"},
		"price":     {[]object{{"price_decimal": "240", "recurring_interval": "annually"}}, object{"price_decimal": "250"}, "250,annually,10,amount", "recurring_interval goes with its price_decimal"},
		"type":      {[]object{{"cost_decimal": "12"}}, object{"cost_type": "percentage", "cost_decimal": "12"}, "22,monthly,12,percentage", "cost_decimal goes with its cost_type"},
		"chain":     {[]object{{"price_decimal": "240", "recurring_interval": "annually"}}, object{"cost_decimal": "120"}, "240,annually,120,amount", "price_decimal goes with its recurring_interval"},
		"two steps": {[]object{annual, {"price_decimal": "240"}}, object{"cost_decimal": "120"}, "240,annually,120,amount", "goes with its cost_decimal"},
		"no tie":    {[]object{{"price_decimal": "30"}}, object{"cost_decimal": "11"}, "22,monthly,11,amount", ""},
		"nobody":    {[]object{{"price_decimal": "240"}, annual, {"cost_decimal": "120"}}, object{"description": "x"}, "22,monthly,10,amount", ""},
	} {
		id := s.item(name, object{"cost_type": "amount", "cost_decimal": "10"})
		steps := []object{s.setItem(id, object{"sku": "ours"})}
		for _, values := range c.ours {
			steps = append(steps, s.setItem(id, values))
		}
		receipt := s.ok("write", batch(steps...))
		s.ok("write", batch(s.setItem(id, c.theirs)))
		contains(t, s.undo(receipt).Raw, c.says)
		s.expectAmounts(id, c.want)
	}

	id := s.item("untyped", object{"cost_decimal": "10"})
	s.undo(s.ok("write", batch(s.setItem(id, object{"cost_type": "percentage", "cost_decimal": "80"}))))
	s.expectAmounts(id, "22,monthly,10,amount")
}

func TestAnAgreementsPriceIsNotRestoredIntoAnotherCycle(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, id := r.unasked(), r.Data().Agreements[0].ID
	set := func(values object) object { return object{"agreement_id": id, "update_payload": values} }
	s.ok("lm_agreements_update", set(object{"billing_cycle": "Monthly"}))
	contains(t, s.planOf(step("lm_agreements_update", set(object{"billing_cost_subunits": 50000}))), `billing_cycle "Monthly"`)
	receipt := s.ok("lm_agreements_update", set(object{"billing_cost_subunits": 50000}))
	s.ok("lm_agreements_update", set(object{"billing_cycle": "Quarterly"}))
	s.fails("write", object{"undo": receipt.Get("write_id").Str}, fault.InvalidArguments, "goes with its billing_cycle")
}

func TestALinesPriceIsUndoneWithItsInterval(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, quote := r.unasked(), draft(r.Data())
	s.ok(addLines, r.lineIn(quote.ID, quote.Sections[0].ID, "New", "1"))
	line := quote.Sections[0].Lines[len(quote.Sections[0].Lines)-1]
	set := func(price, interval string) object {
		return step("quoter_quotes_update_line_item", object{"quote_id": quote.ID, "section_id": quote.Sections[0].ID, "line_item_id": line.ID,
			"unit_price_decimal": price, "recurring_interval": interval})
	}
	contains(t, s.planOf(set("10", "monthly")), "cannot be undone") // no write makes a line one-time again
	s.ok("write", batch(set("10", "monthly")))
	if s.undo(s.ok("write", batch(set("120", "annual")))); line.PriceCents != 1000 || line.Interval != "monthly" {
		t.Errorf("the line is %d cents %s, want 1000 monthly", line.PriceCents, line.Interval)
	}

	waiting, rise := r.plain(), set("{{row.n}}", "")
	offer := waiting.ok("write", forEach(numbers(1), rise))
	s.ok("write", batch(set("10", "annual")))
	waiting.Call(t, "scalepad_write", object{"confirm": offer.Get("confirm").Str})
	if line.PriceCents != 1000 {
		t.Errorf("a monthly price of %d cents was sent to an annual line", line.PriceCents)
	}
}

func TestAWaitingAmountIsHeldBackIfItsTypeChanges(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, colleague := r.plain(), r.unasked()
	id := colleague.item("M365", object{"cost_type": "amount", "cost_decimal": "60", "description": "x"})
	offer := s.ok("quoter_items_update", object{"id": id, "cost_decimal": "65", "clear": []string{"description"}})
	colleague.ok("quoter_items_update", object{"id": id, "recurring_interval": "annually"})
	s.fails("write", object{"confirm": offer.Get("confirm").Str}, fault.NotConfirmed, "after the plan read it")
	s.expectAmounts(id, "22,annually,60,amount")
}

func TestADryRunShowsADroppedUpdateThatTheCallWouldSendAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	call := batch(s.setItem(s.item("M365", nil), object{"price_decimal": "30"}))
	r.Inject(sandbox.Fault{Method: http.MethodPatch, Status: http.StatusGatewayTimeout})
	s.Call(t, "scalepad_write", call)
	r.requests()
	contains(t, s.dryRun(call), "Change 1 ", `"22" → "30"`)
	r.expectWrites(0)
}
