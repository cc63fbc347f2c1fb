package tables_test

import (
	"fmt"
	"strings"
	"testing"
)

func amountIn(field string, amount float64, code string) string {
	return fmt.Sprintf(`"%s":{"amount":%v,"iso_currency_code":"%s"}`, field, amount, code)
}

func usd(field string, amount float64) string { return amountIn(field, amount, "USD") }

func priceLines(lines ...string) string {
	return `"contract_pricings":[{` + strings.Join(lines, "},{") + `}]`
}

// monthlyContract makes an active contract that is billed monthly, unless its members say otherwise.
func monthlyContract(id string, members ...string) string {
	return `{"id":"` + id + `","status":"ACTIVE","term":{"billing_period":"MONTHLY"},` + strings.Join(members, ",") + `}`
}

func TestContractsWithUntidyLines(t *testing.T) {
	t.Parallel()
	const (
		once    = `"recurrent_charge_frequency":"ONE_TIME",`
		ended   = `"term":{"ends_at":"2020-12-31T00:00:00Z"},`
		renewed = `"term":{"billing_period":"MONTHLY","is_auto_renew":true,"ends_at":"2020-12-31T00:00:00Z"}`
	)
	price := func(amount float64) string { return usd("total_price", amount) }
	ofLines := func(amount float64) string { return usd("pricing_item_total_price", amount) }
	tests := []struct {
		id      string
		members []string
		want    []any // price, monthly_revenue, monthly_cost, currency
	}{
		{"no total of lines", []string{price(0), priceLines(price(100), price(50))}, []any{150, 150, nil, "USD"}},
		{"currency only on lines", []string{priceLines(amountIn("total_price", 80, "EUR"))}, []any{80, 80, nil, "EUR"}},
		{"two currencies", []string{ofLines(9100), priceLines(price(100), amountIn("total_price", 9000, "JPY"))}, []any{nil, nil, nil, "USD"}},
		{"second currency ended", []string{ofLines(9100), priceLines(price(100), ended+amountIn("total_price", 9000, "JPY"))}, []any{100, 100, nil, "USD"}},
		{"other periods", []string{ofLines(1520), priceLines(`"recurrent_charge_frequency":"QUARTERLY",`+price(300), `"recurrent_charge_frequency":"ANNUAL",`+price(1200), once+price(20))},
			[]any{200, 200, nil, "USD"}},
		{"unknown period", []string{ofLines(130), priceLines(price(100), `"recurrent_charge_frequency":"OTHER",`+price(30))}, []any{nil, nil, nil, "USD"}},
		{"null prices", []string{price(0), ofLines(0), priceLines(`"total_price":null`)}, []any{nil, nil, nil, "USD"}},
		{"unit price", []string{priceLines(`"total_price":null,"quantity":4,` + usd("unit_price", 25) + "," + usd("unit_cost", 10))}, []any{100, 100, 40, "USD"}},
		{"null costs", []string{ofLines(100), usd("pricing_item_total_cost", 0), priceLines(price(100))}, []any{100, 100, nil, "USD"}},
		{"no cost and no lines", []string{price(100), usd("pricing_item_total_cost", 0)}, []any{100, 100, nil, "USD"}},
		{"cost of 0", []string{price(100), amountIn("total_cost", 0, "CAD")}, []any{100, 100, 0, "USD"}},
		{"cost in another currency", []string{price(100), amountIn("total_cost", 30, "CAD")}, []any{100, 100, nil, "USD"}},
		{"free", []string{price(0), ofLines(0)}, []any{0, 0, nil, "USD"}},
		{"one-time line after renewal", []string{renewed, ofLines(600), priceLines(ended+price(100), once+`"term":{"starts_at":"2021-06-01T00:00:00Z"},`+price(500))},
			[]any{100, 100, nil, "USD"}},
		{"lapsed", []string{strings.Replace(renewed, "true", "false", 1), ofLines(100), priceLines(ended + price(100))}, []any{100, 0, 0, "USD"}},
		{"cancelled", []string{`"status":"CANCELLED"`, price(0), ofLines(0)}, []any{nil, 0, 0, "USD"}},
	}
	var contracts []string
	for _, test := range tests {
		contracts = append(contracts, monthlyContract(test.id, test.members...))
	}
	r := startRewritten(t, "UTC", rewrites{"/service/contracts": only(t, "["+strings.Join(contracts, ",")+"]")})
	for _, test := range tests {
		r.want(t, "SELECT price, monthly_revenue, monthly_cost, currency FROM contracts WHERE contract_id = "+quoted(test.id), test.want)
	}
}

func TestLinesThatAContractsTotalLeavesOutAreNoted(t *testing.T) {
	t.Parallel()
	line := priceLines(usd("total_price", 400) + "," + usd("total_cost", 150))
	r := startRewritten(t, "UTC", rewrites{"/service/contracts": only(t, "["+
		monthlyContract("both", usd("total_price", 1000), usd("total_cost", 20), line)+","+
		monthlyContract("same", usd("total_price", 400), usd("total_cost", 150), line)+"]")})
	r.want(t, "SELECT monthly_revenue, monthly_line_price FROM contracts ORDER BY contract_id", []any{1000, 400}, []any{400, 400})
	r.wantNotes(t, map[string]string{
		"SELECT sum(monthly_revenue) FROM contracts":                                "compare monthly_price with monthly_line_price",
		"SELECT monthly_revenue FROM clients":                                       "compare monthly_price with monthly_line_price",
		"SELECT monthly_cost FROM contracts":                                        "lines that cost another amount",
		"SELECT monthly_margin, currency FROM contracts WHERE contract_id = 'same'": "",
		"SELECT count(*) FROM contracts WHERE is_active":                            "",
	})
}
