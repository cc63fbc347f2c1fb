package tables

import (
	"fmt"
	"testing"

	"github.com/tidwall/gjson"
)

func TestQuoteLinesThatTheSandboxLacks(t *testing.T) {
	t.Parallel()
	table := quoteLinesTable()
	for line, want := range map[string]string{
		`{"totals":{"upfront":{"subtotal_decimal":"10"},"one_time":{"subtotal_decimal":"0.00"},"annual":{"subtotal_decimal":"10","discounted_subtotal_decimal":"9"}}}`: "[annual 9 true false]",

		`{"optional":true,"optional_selected":false,"totals":null}`:                                                     "[<nil> 0 false false]",
		`{"bundle_line_item_id":"a","totals":{"one_time":{"subtotal_decimal":"5"},"monthly":{"subtotal_decimal":"5"}}}`: "[<nil> <nil> true true]",
	} {
		var got []any
		for _, name := range []string{"billing_period", "total", "is_included", PrivateColumn} {
			got = append(got, table.Column(name).value(&row{record: gjson.Parse(line), extra: linePlace{}}))
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%s gives %v, want %s", line, got, want)
		}
	}
}
