package writes_test

import (
	"net/http"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/test/harness"
)

func TestANewTypeNeedsItsAmount(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, quote := r.unasked(), draft(r.Data())
	id := s.item("M365", object{"cost_type": "percentage", "cost_decimal": "80"})
	s.fails("write", batch(s.setItem(id, object{"cost_type": "amount"})), fault.InvalidArguments, "would become money")
	s.fails("write", forEach("SELECT NULL AS cost", s.setItem(id, object{"cost_type": "amount", "cost_decimal": "{{row.cost}}"})), fault.InvalidArguments, "would become money")
	s.expectAmounts(id, "22,monthly,80,percentage")
	s.ok("write", batch(s.setItem(id, object{"pricing_scheme": "flat"})))
	s.ok("write", batch(s.setItem(s.item("no cost", nil), object{"cost_type": "percentage"})))

	line := quote.Sections[0].Lines[0]
	discount := func(members object) object {
		return batch(step("quoter_quotes_update_line_item", object{"quote_id": quote.ID, "section_id": quote.Sections[0].ID, "line_item_id": line.ID, "discount": members}))
	}
	s.ok("write", discount(object{"input_type": "amount", "input_decimal": "50"}))
	r.requests()
	for _, members := range []object{{"input_decimal": nil}, {"input_decimal": ""}, {}} {
		members["input_type"] = "percentage"
		s.fails("write", discount(members), fault.InvalidArguments, "would become a percentage")
	}
	r.expectWrites(0)
}

func TestABlankCellDoesNotSplitAnAmountFromItsPeriod(t *testing.T) {
	t.Parallel()
	s := newRig(t, 3).unasked()
	id := s.item("M365", object{"cost_type": "amount", "cost_decimal": "10"})
	set := s.setItem(id, object{"price_decimal": "{{row.price}}", "recurring_interval": "{{row.period}}", "cost_decimal": "{{row.cost}}"})
	s.fails("write", forEach("SELECT NULL AS price, 'annually' AS period, 120 AS cost", set), fault.InvalidArguments, "price_decimal is blank")
	s.fails("write", forEach("SELECT 264 AS price, '' AS period, 120 AS cost", set), fault.InvalidArguments, "recurring_interval is blank")
	s.expectAmounts(id, "22,monthly,10,amount")
	s.ok("write", forEach("SELECT 25 AS price, 'monthly' AS period, NULL AS cost", set))
	s.expectAmounts(id, "25,monthly,10,amount")
}

func TestANewPeriodAloneShowsTheAmountThatStays(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.plain()
	id := s.item("M365", object{"cost_type": "percentage", "cost_decimal": "80"})
	const says = `keeps price_decimal "22" under the new recurring_interval`
	offer := s.ok("quoter_items_update", object{"id": id, "recurring_interval": "annually"})
	contains(t, offer.Get("plan").Str, says)
	s.expectAmounts(id, "22,monthly,80,percentage")
	contains(t, s.ok("write", object{"confirm": offer.Get("confirm").Str}).Get("_notes.0").Str, says)
	s.ok("quoter_items_update", object{"id": id, "recurring_interval": "monthly", "price_decimal": "2"})
	s.expectAmounts(id, "2,monthly,80,percentage")
}

func TestTheSameCallAfterADroppedRequestIsCheckedLikeAResume(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	for _, isChanged := range []bool{true, false} {
		id := s.item("M365 "+encode(isChanged), object{"cost_type": "amount", "cost_decimal": "10"})
		rise := object{"id": id, "price_decimal": "30"}
		r.Inject(sandbox.Fault{Method: http.MethodPatch, Status: http.StatusBadGateway, Times: 1})
		s.Call(t, "scalepad_quoter_items_update", rise)
		if !isChanged {
			s.ok("quoter_items_update", rise)
			s.expectAmounts(id, "30,monthly,10,amount")
			continue
		}
		r.start(harness.Env{"MCP_CONFIRM": "none", "MCP_STATE_DIR": t.TempDir()}, harness.Client{}).ok("quoter_items_update", object{"id": id, "recurring_interval": "annually"})
		s.fails("quoter_items_update", rise, fault.NotConfirmed, "after the plan read it")
		s.expectAmounts(id, "22,annually,10,amount")
	}
}

func TestALineDoesNotCopyAPriceThatItsWriteChanges(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, quote := r.unasked(), draft(r.Data())
	add := func(line object) object {
		line["quantity_decimal"] = "1"
		return step(addLines, object{"quote_id": quote.ID, "section_id": quote.Sections[0].ID, "items": []object{line}})
	}
	id := s.item("M365", object{"cost_type": "amount", "cost_decimal": "10"})
	rise := s.setItem(id, object{"price_decimal": "30"})
	s.fails("write", batch(rise, add(object{"item": "M365"})), fault.InvalidArguments, "Step 1 changes the price_decimal", "give unit_price_decimal too")
	s.fails("write", batch(rise, add(object{"item": "{{step1.id}}"})), fault.InvalidArguments, "before any step is sent")
	contains(t, s.planOf(rise, add(object{"item": "M365", "unit_price_decimal": "30"})), `unit_price_decimal: "30"`)
	contains(t, s.planOf(add(object{"item": "M365"}), rise), `unit_price_decimal: "22"`)
}
