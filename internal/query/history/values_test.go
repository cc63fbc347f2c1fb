package history

import (
	"testing"

	"scalepad-mcp/internal/query/tables"
)

func TestStoredValuesOfAnyReleaseAreRead(t *testing.T) {
	for _, test := range []struct {
		typ          tables.Type
		stored, want [3]any // before, after and currency
	}{
		{tables.Money, [3]any{"950", "1.05e+06", "JPY"}, [3]any{"950", "1050000", "JPY"}},
		{tables.Money, [3]any{"950", nil, nil}, [3]any{"950", nil, "unknown"}},
		{tables.Money, [3]any{"950 EUR", "0", "USD"}, [3]any{"950", "0", "EUR"}},
		{tables.Money, [3]any{"950 USD", "1300 CAD", nil}, [3]any{"950", "1300", "USD to CAD"}},
		{tables.Number, [3]any{"8", "16", "USD"}, [3]any{"8", "16", nil}},
		{tables.Text, [3]any{"007", "1e3 Ltd", "USD"}, [3]any{"007", "1e3 Ltd", nil}},
	} {
		before, after, currency := readValues(&tables.Column{Type: test.typ}, test.stored[0], test.stored[1], test.stored[2])
		if got := [3]any{before, after, currency}; got != test.want {
			t.Errorf("%v: got %v, want %v", test.stored, got, test.want)
		}
	}
}
