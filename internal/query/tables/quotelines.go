package tables

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/names"
	"scalepad-mcp/internal/value/spelling"
)

func quotePeriods() []string {
	return []string{oneTime, "monthly", "quarterly", "semi_annual", "annual"}
}

// quoteColumns are the columns that a line has from its quote. A filter on one of them saves requests.
func quoteColumns() []Column {
	quotes := quotesTable()
	return ofClients(
		inherited(quotes, "quote_id", "quote_id", "Its quote's id").main(),
		inherited(quotes, "number", "quote_number", "That quote's number").numbered().main(),
		inherited(quotes, "stage", "stage", "Where that quote stands"),
		inherited(quotes, "is_open", "is_open", "That quote is not yet won, lost or expired").main(),
		inherited(quotes, "is_won", "is_won", "That quote was accepted, ordered or fulfilled").main(),
		inherited(quotes, "created_at", "quoted_at", "When that quote was made"),
		inherited(quotes, CurrencyColumn, CurrencyColumn, "ISO code of the row's amounts"),
	)
}

func quoteLinesTable() *Table {
	return &Table{
		Name: "quote_lines", Row: "line of a quote, in its current revision", Key: "line_item_id", Label: "name", Prospects: true, PartOf: "quotes", rows: quoteLineRows,
		products: catalog.Domains(catalog.Quoter),
		Note: "It takes a request for each quote, so filter by client, quote_id, quote_number, stage, is_open, is_won or quoted_at. " +
			"For a quote's value use quotes, as lines can be optional or part of a bundle.",
		Columns: append(quoteColumns(),
			computed("section_id", ID, "Its section's id", func(r *row) any { return orNull(placeOf(r).group) }).main(),
			id("line_item_id", "id", "Quoter's id"),
			text("name", "name", "What is quoted").main(),
			text("code", "code", "Its manufacturer's part number").main(),
			number("quantity", "quantity_decimal", "How many units").main(),
			money("unit_price", "unit_price_decimal", "For one unit, before any discount").perPeriod().main(),
			money("unit_cost", "unit_cost_decimal", "The MSP's cost of one unit").perPeriod().internal(),
			computed("total", Money, "For each billing period, after the line's discount and before tax; 0 unless is_included, or if its bundle has the total", quoteLineTotal).
				perPeriod().main(),
			computed("line_cost", Money, "The MSP's cost of what total counts, so sum(total - line_cost) is the margin", quoteLineCost).perPeriod().internal().main(),
			state("billing_period", "How often it is paid", func(r *row) any { return orNull(quoteLinePeriod(r)) }, quotePeriods()...).nullIs(Untold).main(),
			computed("is_included", Boolean, "False if it, its bundle or its section is an option that has not been chosen", func(r *row) any { return isIncluded(r) }),
			computed("in_bundle", Boolean, "Part of a bundle, which is another line", func(r *row) any { return r.text("bundle_line_item_id") != "" }),
			computed(PrivateColumn, Boolean, "Part of a bundle, and not marked as shown to the client", func(r *row) any {
				return r.text("bundle_line_item_id") != "" && r.flag("bundle_publicly_visible") != true
			}),
		),
	}
}

// isPassedOver reports whether a line or a section is optional, or one of a group to choose from, and was not chosen.
func isPassedOver(r *row) bool {
	return (r.flag("optional") == true || r.text("optional_group_id") != "") && r.flag("optional_selected") != true
}

// bundleOf returns the line that this one is a part of, or an empty row.
func bundleOf(line *row) *row {
	if id := line.text("bundle_line_item_id"); id != "" && id != line.text("id") {
		for _, other := range placeOf(line).holder.Get("line_items").Array() {
			if other.Get("id").String() == id {
				return &row{record: other}
			}
		}
	}
	return &row{}
}

func isIncluded(line *row) bool {
	return !isPassedOver(line) && !isPassedOver(bundleOf(line)) && !isPassedOver(&row{record: placeOf(line).holder})
}

// lineAmount is what a line adds to one of its quote's totals, so that a sum counts no declined option, and no bundle twice.
func lineAmount(line *row, field string) any {
	path := "totals." + quoteLinePeriod(line) + "." + field
	if ofBundle, _ := bundleOf(line).number(path); ofBundle != 0 || !isIncluded(line) {
		return 0.0
	}
	return line.divided(path, 1)
}

func quoteLineTotal(line *row) any { return lineAmount(line, "discounted_subtotal_decimal") }

func quoteLineCost(line *row) any { return lineAmount(line, "cost_decimal") }

// noteUncounted tells of the lines whose total is 0 although they have a quantity and a price, unless the statement allows for them.
func (l *loading) noteUncounted(lines iter.Seq[*row]) {
	var hasOptions, hasBundles bool
	for line := range lines {
		hasOptions, hasBundles = hasOptions || !isIncluded(line), hasBundles || line.text("bundle_line_item_id") != ""
	}
	if hasOptions && !l.uses("is_included") {
		l.note("Some lines of these quotes are options that were not chosen. Their total is 0; leave them out of counts and quantities with WHERE is_included.")
	}
	if hasBundles && !l.uses("in_bundle") {
		l.note("Some lines of these quotes are parts of a bundle (in_bundle), which is a line too. Where the bundle has the amount, a part's total is 0. " +
			"Multiplying by quantity would count such a bundle twice.")
	}
}

// quoteLinePeriod returns the one period in which a line has a total, since Quoter names no period on a line.
// It is empty if that is in doubt.
func quoteLinePeriod(line *row) string {
	periods := slices.DeleteFunc(quotePeriods(), func(period string) bool { return line.text("totals."+period+".subtotal_decimal") == "" })
	if len(periods) > 1 {
		periods = slices.DeleteFunc(periods, func(period string) bool { return line.divided("totals."+period+".subtotal_decimal", 1) == 0.0 })
	}
	if len(periods) != 1 {
		return ""
	}
	return periods[0]
}

func quoteLineRows(ctx context.Context, l *loading) (iter.Seq[*row], error) {
	all, err := quoteRows(ctx, l)
	if err != nil {
		return nil, err
	}
	var quotes []row
	columns := &Table{Columns: quoteColumns()}
	for quote := range all {
		line := &row{client: quote.client, extra: linePlace{parent: quote}}
		if l.mayKeep(columns, line) {
			quotes = append(quotes, *quote)
		}
	}

	if len(quotes) == 0 && l.wanted("quote_number") != nil {
		l.note("No quote has that number and meets the other conditions. Look its number up in quotes.")
	}

	whole := make([]*load.Set, len(quotes))
	steps := make([]func(context.Context) error, len(quotes))
	for i, quote := range quotes {
		steps[i] = func(ctx context.Context) (err error) {
			whole[i], err = l.read(ctx, "scalepad_quoter_quotes_get", map[string]any{"quote_id": quote.text("id")})
			if fault.KindOf(err) == fault.NotFound {
				l.note("Some quotes were listed but could not be found, so their lines are missing.")
				whole[i], err = nil, nil
			}
			return l.failedFor("quote", quote.text("id"), err)
		}
	}
	err = l.together(ctx, steps...)
	lines := func(yield func(*row) bool) {
		for i, set := range whole {
			if set == nil {
				continue
			}
			for record := range set.Records() {
				for _, section := range record.Get("sections").Array() {
					if !yieldLines(&quotes[i], section.Get("id").String(), section, "line_items", yield) {
						return
					}
				}
			}
		}
	}
	if err == nil {
		l.noteUncounted(lines)
	}
	return lines, err
}

// mayKeep is false only for a value that the filter rules out. A null is kept, so that the answer can tell of it.
func (f Filter) mayKeep(value any) bool {
	if value == nil {
		return true
	}
	text := fmt.Sprint(value)
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return !at.Before(f.From.Truncate(time.Second)) && (f.To.IsZero() || !at.After(f.To))
	}
	fold := func(text string) string { return spelling.Fold(names.Fold(text)) }
	return len(f.OneOf) == 0 || slices.ContainsFunc(f.OneOf, func(wanted string) bool { return fold(wanted) == fold(text) })
}
