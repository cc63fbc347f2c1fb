package plan

import (
	"math"
	"strconv"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
)

// checkTotal refuses a new quantity or unit price that would be sent with the old total, where that was their product.
// held returns a field's current value.
func (s Step) checkTotal(held func(catalog.WriteField) any) error {
	total, hasTotal := s.fieldEnding("billing_cost_subunits", "total_price_subunits")
	price, hasPrice := s.fieldEnding("per_seat_cost_subunits", "unit_price_subunits")
	quantity, hasQuantity := s.fieldEnding("number_of_seats", "quantity")
	if s.Exact || !hasTotal || !hasPrice || !hasQuantity || !s.keeps(total) {
		return nil
	}
	next := func(field catalog.WriteField) any {
		if value, given := call.Value(s.Arguments, field.Path); given {
			return value
		}
		return held(field)
	}
	oldTotal := number(held(total))
	was, is := math.Round(number(held(price))*number(held(quantity))), math.Round(number(next(price))*number(next(quantity)))
	if was != oldTotal || is == oldTotal || math.IsNaN(is) {
		return nil
	}
	return fault.Invalid("The %s's %s would stay %.0f, though %s times %s becomes %.0f.", s.noun(), total.Name(), oldTotal, quantity.Name(), price.Name(), is).
		Then("Give %s too: the new total, or the old one to keep it.", total.Name())
}

// number is NaN for a value that is not a number.
func number(value any) float64 {
	text, _ := schema.Text(value)
	parsed, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return parsed
}
