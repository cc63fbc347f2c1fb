package recipes_test

import (
	"fmt"
	"testing"

	"scalepad-mcp/internal/tool/recipes"
)

func TestTheMarginIsAShareOfTheRevenueWhoseCostIsKnown(t *testing.T) {
	t.Parallel()
	var contracts []string
	add := func(client, status, period string, price int, cost string) {
		contracts = append(contracts, fmt.Sprintf(`{"id":"%d","client":{"id":"%s"},"status":"%s","term":{"billing_period":"%s"},
			"total_price":{"amount":%d,"iso_currency_code":"USD"},"total_cost":{"amount":%s,"iso_currency_code":"USD"}}`, len(contracts), client, status, period, price, cost))
	}
	// Acme keeps 600 of 1,000 and 50 of 500 a month, and 650 of 1,500 is 43.3%.
	// An average of the two would be 35%, and a share of all 2,200 would be 29.5%.
	add("c1", "ACTIVE", "MONTHLY", 1000, "400")
	add("c1", "ACTIVE", "ANNUAL", 6000, "5400")
	add("c1", "ACTIVE", "MONTHLY", 700, "null")
	add("c1", "CANCELLED", "MONTHLY", 9000, "1")
	// Bolt loses 25 on 200.
	add("c2", "ACTIVE", "QUARTERLY", 600, "675")
	session := serve(t, lists{"/core/v1/clients": {`{"id":"c1","name":"Acme"}`, `{"id":"c2","name":"Bolt"}`}, "/contracts": contracts})
	const want = `[["Bolt",200,-25,"USD",-12.5],["Acme",2200,650,"USD",43.3]]`
	if got := ask(t, session, recipes.Named("margin").Arguments()); got.Get("rows").Raw != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
