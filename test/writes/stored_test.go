package writes_test

import (
	"maps"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox/msp"
)

// quoteLine makes a quote, and returns its line and a maker of steps that update it.
func (r *rig) quoteLine(s session) (*msp.Line, func(values object) object) {
	s.ok("write", r.wholeQuote("Ours"))
	quote := r.quoteNamed("Ours")
	section := lastOf(quote.Sections)
	line := lastOf(section.Lines)
	r.Edit(func(*msp.MSP) { line.PriceCents, line.CostCents = 16500, 9000 })
	return line, func(values object) object {
		maps.Copy(values, object{"quote_id": quote.ID, "section_id": section.ID, "line_item_id": line.ID})
		return step("quoter_quotes_update_line_item", values)
	}
}

func TestUndoKnowsAValueAsScalePadStoredIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s := r.unasked()
	line, update := r.quoteLine(s)
	rounded, cleared := update(object{"unit_price_decimal": "170.775"}), update(object{"clear": []string{"unit_cost_decimal"}})
	for _, call := range []object{batch(rounded), batch(cleared), forEach(numbers(1), rounded, cleared), batch(rounded, update(object{"unit_price_decimal": "1.005"}))} {
		if undone := s.undo(s.ok("write", call)); line.PriceCents != 16500 || line.CostCents != 9000 {
			t.Fatalf("the price is %d and the cost %d after %s", line.PriceCents, line.CostCents, undone)
		}
	}
	id := s.ok("write", batch(rounded)).Get("write_id").Str
	r.Edit(func(*msp.MSP) { line.PriceCents = 17077 })
	s.fails("write", object{"undo": id}, fault.InvalidArguments, "someone has since changed")
}

func TestUndoAllowsForRoundingWhereNoAnswerShowsTheValue(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	line, update := r.quoteLine(r.unasked())
	r.answer("PATCH /", "{}")
	s := r.unasked()
	receipt := s.ok("write", batch(update(object{"unit_price_decimal": "170.775"})))
	r.Edit(func(*msp.MSP) { line.PriceCents = 17079 })
	s.fails("write", object{"undo": receipt.Get("write_id").Str}, fault.InvalidArguments, "someone has since changed")
	r.Edit(func(*msp.MSP) { line.PriceCents = 17078 })
	contains(t, s.undo(receipt).Get("plan").Str, "165")
}
