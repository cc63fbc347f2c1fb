package writes_test

import (
	"strings"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox/msp"
)

func fromCells(cells, sql string, steps ...object) object {
	return object{"steps": steps, "for_each": object{"sql": sql, "sources": []object{{"name": "f", "text": "Name,Off\n" + cells, "header": true}}}}
}

func TestAFilesPercentageIsNotSentAsAFraction(t *testing.T) {
	t.Parallel()
	r := variedRig(t)
	s, quote, items := r.unasked(), draft(r.Data()), r.Data().Quoter["items"]
	section := quote.Sections[0]
	r.Edit(func(*msp.MSP) { items[0]["cost_type"], items[1]["cost_type"] = "percentage", "amount" })
	discount := step("quoter_quotes_update_line_item", object{"quote_id": quote.ID, "section_id": section.ID, "line_item_id": section.Lines[0].ID,
		"discount": object{"input_type": "percentage", "input_decimal": "{{row.d}}"}})
	line := r.lineIn(quote.ID, section.ID, "New", "1")
	line["items"].([]object)[0]["discount"] = object{"input_type": "percentage", "input_decimal": "{{row.d}}"}
	for _, write := range []object{
		discount,
		step(addLines, line),
		step("quoter_items_update", object{"id": items[0]["id"], "cost_decimal": "{{row.d}}", "cost_type": "percentage"}),
		step("quoter_items_update", object{"id": items[1]["id"], "cost_decimal": "{{row.d}}", "cost_type": "percentage"}),
		step("quoter_items_update", object{"id": items[1]["id"], "percentage_price_decimal": "{{row.d}}"}),
		step("lm_agreements_budget_update", object{"agreement_id": r.Data().Agreements[0].ID, "effective_date": "2030-01-01", "percentage": "{{row.d}}"}),
	} {
		s.fails("write", fromCells("A,15%", "SELECT off AS d FROM f", write), fault.InvalidArguments, "takes for 0.15%", "f.off", "by 100")
	}
	s.fails("write", fromCells("A,150%", "SELECT off AS d FROM f", discount), fault.InvalidArguments, "takes for 1.5%")
	s.fails("write", fromCells("A,25%", "SELECT 1 - off AS d FROM f LIMIT 100", discount), fault.InvalidArguments, "takes for 0.75%")
	r.expectWrites(0)

	for cells, want := range map[string]float64{"A,15%": 15, "A,0.5%\nB,50%": 0.5, "A,1%\nB,100%": 1} {
		if s.ok("write", fromCells(cells, "SELECT round(100 * off, 4) AS d FROM f WHERE name = 'A'", discount)); section.Lines[0].Discount != want {
			t.Errorf("%s gave a discount of %v", cells, section.Lines[0].Discount)
		}
	}
	contains(t, s.dryRun(fromCells("A,0.15", "SELECT off AS d FROM f", discount)), "discount.input_decimal 0.15 is 0.15%")
	amount := step("quoter_items_update", object{"id": items[1]["id"], "cost_decimal": "{{row.d}}"})
	if plan := s.dryRun(fromCells("A,15%", "SELECT off AS d FROM f", amount)); strings.Contains(plan, "Below 1%") {
		t.Error(plan)
	}
}
