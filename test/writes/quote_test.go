package writes_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
)

// quoteIn reads the whole of the quote that a batch's first step made.
func (s session) quoteIn(receipt gjson.Result) gjson.Result {
	s.t.Helper()
	return s.ok("quoter_quotes_get", object{"quote_id": receipt.Get("steps.0.result.id").Str})
}

func TestAQuoteIsBuiltInOneCallWithAShortReceipt(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, data := r.unasked(), r.Data()
	build := func(section string) object {
		return batch(
			step("quoter_quotes_create", object{"name": "Ours", "template_id": draft(data).TemplateID, "contact": object{"email": data.Quoter["contacts"][0]["billing_email"], "client_name": "A client"}}),
			step("quoter_quotes_create_section", object{"quote_id": "{{step1.id}}", "items": []object{{"name": "Terms"}, {"name": "Hardware"}}}),
			step("quoter_quotes_create_section_line_item", object{"quote_id": "{{step1.id}}", "section_id": "{{step2.sections." + section + ".id}}",
				"items": object{"name": "Switch", "category": data.Quoter["categories"][0]["id"], "quantity_decimal": "2", "unit_price_decimal": "5"}}))
	}
	receipt := s.ok("write", build("-1"))
	id := receipt.Get("steps.2.result.id").Raw
	if got, want := receipt.Get("steps.0.[result,rest_in_step]").Raw, fmt.Sprintf(`[{"id":%s},3]`, id); got != want {
		t.Errorf("the first step is %s, want %s", got, want)
	}
	if got := receipt.Get("steps.2.result.[sections.1.name,totals.one_time.total_decimal.@tostr]").Raw; !strings.HasPrefix(got, `["Hardware","\"10`) {
		t.Errorf("the last section and the total are %s", got)
	}
	if quote := receipt.Get("steps.2.result"); len(quote.Raw) > 1000 || !quote.Get("number").Exists() || !quote.Get("sections.1.id").Exists() {
		t.Errorf("the quote in brief is %s", quote.Raw)
	}
	s.undo(receipt)
	s.fails("write", build("-3"), fault.InvalidArguments, "no value at")
}

func TestAQuotesPlanHasALineForEachItemAndNamesForIDs(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, data := r.unasked(), r.Data()
	template, category := data.Quoter["quote-templates"][0], data.Quoter["categories"][0]
	line := func(name string) object {
		return object{"name": name, "category": category["id"], "quantity_decimal": "2", "unit_price_decimal": "5"}
	}
	plan := s.planOf(
		step("quoter_quotes_create", object{"template_id": template["id"], "contact": object{"email": data.Quoter["contacts"][0]["billing_email"], "client_name": "A client"}}),
		step("quoter_quotes_create_section_line_item", object{"quote_id": "{{step1.id}}", "section_id": "{{step1.sections.0.id}}", "items": []object{line("Switch"), line("Cable")}}))
	contains(t, plan, fmt.Sprintf("template_id: %q", template["title"]),
		fmt.Sprintf("items:\n    - {name: \"Switch\", category: %q, ", category["name"]), "}\n    - {name: \"Cable\", ")
}

func TestACataloguePriceIsCopiedOnlyForItsOwnInterval(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s := r.unasked()
	quote := func(line object) object {
		line["quantity_decimal"] = "1"
		call := batch(step("quoter_quotes_create", r.quoteFor(0)),
			step("quoter_quotes_create_section_line_item", object{"quote_id": "{{step1.id}}", "section_id": "{{step1.sections.0.id}}", "items": []object{line}}))
		call["dry_run"] = true
		return call
	}
	s.fails("write", quote(object{"item": "MS-SEAT", "recurring_interval": "annual"}), fault.InvalidArguments, "monthly", "Give unit_price_decimal too")
	s.fails("write", quote(object{"item": "MW-FW60", "recurring_interval": "monthly"}), fault.InvalidArguments, "no recurring_interval")
	contains(t, s.ok("write", quote(object{"item": "MS-SEAT", "recurring_interval": "Monthly"})).Get("plan").Str, "unit_price", "unit_cost")
	contains(t, s.ok("write", quote(object{"item": "MS-SEAT", "recurring_interval": "annual", "unit_price_decimal": "1440"})).Get("plan").Str, "440", "was not copied")
}
