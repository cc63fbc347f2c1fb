package files_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/test/harness"
)

func TestChangedValuesCompareAndAddUp(t *testing.T) {
	t.Parallel()
	a := newAccount(t, 1)
	add := func(data *msp.MSP, client int, name string, quantity int) *msp.Contract {
		contract, product := *data.Contracts[0], *data.Products[0]
		product.PriceCents = 5000
		contract.ID, contract.AgreementID, contract.Name, contract.Client, contract.Product = data.NewID(), data.NewID(), name, data.Clients[client], &product
		contract.Status, contract.Annual, contract.AutoRenews, contract.Quantity = "ACTIVE", false, false, quantity
		contract.StartsAt, contract.EndsAt = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(2090, 1, 1, 0, 0, 0, 0, time.UTC)
		data.Contracts, contract.Client.Contracts = append(data.Contracts, &contract), append(contract.Client.Contracts, &contract)
		return &contract
	}
	var rises, falls, gone *msp.Contract
	a.Edit(func(data *msp.MSP) {
		data.Clients[0].Currency, data.Clients[1].Currency = "USD", "EUR"
		rises, falls, gone = add(data, 0, "Rises", 19), add(data, 0, "Falls", 2), add(data, 1, "Gone", 4)
	})
	a.snapshot(t, 0)
	a.Edit(func(data *msp.MSP) {
		rises.Quantity, rises.AutoRenews, rises.EndsAt, falls.Quantity = 21, true, rises.EndsAt.AddDate(1, 0, 0), 1
		isGone := func(contract *msp.Contract) bool { return contract == gone }
		data.Contracts, gone.Client.Contracts = slices.DeleteFunc(data.Contracts, isGone), slices.DeleteFunc(gone.Client.Contracts, isGone)
		add(data, 0, "New", 6)
	})
	a.snapshot(t, 0)

	const contracts = " FROM changes WHERE table_name = 'contracts' AND "
	const revenue = contracts + "field = 'monthly_revenue'"
	for sql, want := range map[string]string{
		"SELECT name" + revenue + " AND after > before ORDER BY 1":                     `[["New"],["Rises"]]`,
		"SELECT name" + revenue + " AND coalesce(after, 0) < before ORDER BY 1":        `[["Falls"],["Gone"]]`,
		"SELECT after" + revenue + " ORDER BY after":                                   `[["0"],["50"],["300"],["1050"]]`,
		"SELECT max(after)" + revenue:                                                  `[["1050"]]`,
		"SELECT DISTINCT name" + contracts + "after > '960'":                           `[["Rises"]]`,
		"SELECT name" + revenue + " AND after = 1050.0 AND before = '950'":             `[["Rises"]]`,
		"SELECT field" + contracts + "after = 1 AND after = 'true' AND before = false": `[["auto_renews"]]`,
		"SELECT field" + contracts + "after > today() AND after >= '2091-01'":          `[["ends_on"]]`,
		"SELECT days_between(before, after)" + contracts + "field = 'ends_on'":         `[[365]]`,
		"SELECT currency, sum(after - before)" + revenue + " GROUP BY 1 ORDER BY 1":    `[["EUR",-200],["USD",350]]`,
		"SELECT name" + contracts + "field = 'monthly_price' AND after > before":       `[["Rises"]]`,

		"SELECT name" + contracts + "field = 'price' AND after > before":                               "may have changed with it",
		"SELECT name" + contracts + "change = 'removed'":                                               "came back under a new id",
		"SELECT sum(after - before)" + revenue:                                                         "different currencies",
		"SELECT sum(after - before)" + revenue + " AND change = 'changed'":                             "added and removed records",
		"SELECT sum(after - before) FROM changes WHERE field = 'monthly_revenue' AND currency = 'USD'": "one change in two tables",
		"SELECT sum(d) FROM (SELECT after - before AS d" + contracts + "currency = 'USD')":             "different fields",
	} {
		got := harness.Run(t, a.env, "", "call", "scalepad_query", string(jsonvalue.Encode(map[string]string{"sql": sql}))).Stdout
		if want[0] == '[' && gjson.Get(got, "rows").Raw != want || !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
}
