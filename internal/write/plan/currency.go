package plan

import (
	"context"
	"slices"

	"scalepad-mcp/internal/write/record"
)

// noteCurrencies says into which currency a catalogue item's price goes. Quoter gives neither an item's currency nor
// the account's own, so the two are known to agree only in a quote that the row creates without naming one.
func (p *Planner) noteCurrencies(ctx context.Context, plan *Plan) error {
	ctx, cancel := withinReadingTime(ctx)
	defer cancel()
	for i, step := range plan.steps {
		if !p.copiesPrice[step.Step] {
			continue
		}
		if currency, isDefault := p.quoteCurrency(ctx, plan.steps[:i], step); !isDefault {
			note(plan.Write, "Catalogue prices and costs are copied as amounts in "+currency+", with no exchange rate. Quoter does not say which currency the catalogue is in. "+
				"If it is another, give unit_price_decimal and unit_cost_decimal.")
		}
	}
	return nil
}

// quoteCurrency words the currency that a line's quote has once the steps before it have run.
func (p *Planner) quoteCurrency(ctx context.Context, before []Step, line Step) (currency string, isDefault bool) {
	id := record.Identity(line.Arguments["quote_id"])
	for _, earlier := range slices.Backward(before) {
		if earlier.At.Row != line.At.Row {
			break
		}
		creates := earlier.noun() == "quote" && earlier.Write.NewID != "" && earlier.newIDReference() == id
		if code := earlier.Create().Currency(); code != "" && (creates || earlier.Targets[0].ID == id) {
			return plain(code), false
		} else if creates {
			return "", true
		}
	}
	if kind := p.kindOf(namedBy[line.Tool.Domain]["quote_id"]); kind != nil && !holdsDeferred(line.Arguments["quote_id"]) {
		if code := p.reader.One(ctx, record.Ref{Kind: kind, ID: id}).Get(kind.Currency).Str; code != "" {
			return plain(code), false
		}
	}
	return "the quote's currency", false
}
