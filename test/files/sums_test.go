package files_test

import (
	"strings"
	"testing"

	"scalepad-mcp/test/harness"
)

func TestASumOverAFileIsNeverSilentlyWrong(t *testing.T) {
	t.Parallel()
	_, env := start(t)
	session := harness.StartStdio(t, env, harness.Client{})
	const (
		plans = "Item,Seats,Price,Monthly Cost,RAM,Term,Billing Cycle\na,1,10,1,8,Annual,Monthly\nb,2,120,2,8,Monthly,Annual\nc,3,5,3,8,Annual,Monthly\n"
		sum   = "SELECT sum(price) FROM l"
	)
	for _, test := range []struct{ text, sql, want string }{
		{"Item,Seats,Price\na,1,10\nb,2,20\n\nTax rate,8%", "SELECT count(*), sum(seats) FROM l", "[[2,3]]"},
		{"Item,Seats,Price\na,1,10\nb,2,20\n\nUplift,2", "SELECT count(*) FROM l", `unlike the others: line 5, set apart by an empty line: \"Uplift\"`},

		{"Customer,Price\nAcme,1\nAcme LLC,2", "SELECT customer, sum(price) FROM l GROUP BY 1", "grouped apart: 'Acme', 'Acme LLC'"},
		{"Customer,Price\nAcme,1\nAcme LLC,2", "SELECT count(DISTINCT customer) FROM l", "grouped apart"},
		{"Customer,Price\nAcme,1\nAcme LLC,2", "SELECT count(*) FROM (SELECT DISTINCT customer FROM l)", "grouped apart"},
		{"Customer,Price\nAcme,1\nAcme:Cabling,2", "SELECT customer, sum(price) FROM l GROUP BY 1", "grouped apart"},
		{"Customer,Price\nAcme,1\nAcme:Cabling,2", sum + " WHERE customer = 'Acme'", "would miss 'Acme:Cabling'"},

		{plans, sum, "Add GROUP BY billing_cycle"},
		{plans, "SELECT item, sum(seats * price) OVER () FROM l", "different billing periods"},
		{plans, "SELECT sum(seats * price) AS total_billing FROM l", "different billing periods"},
		{plans, "SELECT billing_cycle, sum(price) FROM l GROUP BY 1 ORDER BY 1", `[["Annual",120],["Monthly",15]]`},
		{plans, "SELECT sum(price * CASE billing_cycle WHEN 'Monthly' THEN 12 ELSE 1 END) FROM l", "[[300]]"},
		{plans, sum + " WHERE item <> 'b'", "[[15]]"},
		{plans, "SELECT sum(seats), sum(monthly_cost), sum(ram), max(price) FROM l", "[[6,6,24,120]]"},
		{"Item,Price,Billing\na,1,Monthly\nb,2,per month", sum, "[[3]]"},
		{"Item,Price,Backup Frequency\na,1,Monthly\nb,2,Yearly", sum, "[[3]]"},
		{"Item,Price,Billing Cycle\na,1,Monthly\nb,2,2 Years", sum, "different billing periods"},
		{"Item,Price,Billing Cycle\na,1,M\nb,2,A", sum, "different billing periods"},
		{"Item,Price,Billing Cycle\na,1,Monthly\nb,2,", sum, "has no billing period on 1 of its rows"},
		{"Item,Price,Billing Cycle\na,1,Jan 2027\nb,2,Feb 2027", sum, "[[3]]"},
		{"Item,Price,Payment Terms\na,1,Net 30\nb,2,End of month", sum, "[[3]]"},
		{"Item,Price,Billing Term,Commitment Term\na,1,Monthly,1-Year\nb,2,Monthly,Monthly", sum, "[[3]]"},
		{"Item,Price,Term (Months)\na,1,1\nb,2,36", sum, "may be for billing periods that differ"},
		{"Item,Price,Renews\na,1,Monthly\nb,2,Annual", sum, "may be for billing periods that differ"},
		{"Item,Price,Term,Billing Plan\na,1,Annual,Monthly\nb,2,Monthly,Monthly", sum, "[[3]]"},
		{"Item,Price,Charge Type,Billing Plan\na,1,Recurring,Monthly\nb,2,One-time,Monthly", sum, "GROUP BY charge_type"},

		{"Item,Unit Sell,Currency\na,1,USD\nb,2,GBP", "SELECT sum(unit_sell) FROM l", "different currencies"},
		{"Item,Year 1,Currency\na,1,USD\nb,2,GBP", "SELECT sum(year_1) FROM l", "different currencies"},
		{"Item,Qty Shipped,Seats Used,Currency\na,1,1,USD\nb,2,3,GBP", "SELECT sum(qty_shipped), sum(seats_used) FROM l", "[[3,4]]"},
		{"Item,Price,Billed In\na,1,USD\nb,2,GBP", sum, "different currencies"},
		{"Item,Price,Maker\na,1,AMD\nb,2,IBM", sum, "[[3]]"},
		{"Item,Price,Currency\na,1,USD\nb,2,", sum, `"notes":["l.price has no currency on 1 of its rows, so a sum may mix several: currency is first blank on line 3."]`},
		{"Item,Price\na,1\nb,£2", sum, "is marked £ on only some rows"},

		{"Item,Price\na,$10\nb,€12", sum, "amounts in $ and €"},
		{"Item,Price\na,10 kr\nb,€12", sum, "amounts in kr and €"},
		{"Item,Price\na,¥10\nb,12 USD", sum, "amounts in ¥ and USD"},
		{"Item,Price,Currency\na,10,$\nb,12,EUR", sum, "different currencies"},
		{"Item,Price,Currency\na,10,USD\nb,€12,EUR", sum, "different currencies"},
		{"Item,Price,Currency\na,$10,EUR\nb,12,EUR", sum, "is in $, but the file gives its currency as EUR"},
		{"Item,Price (€)\na,$10\nb,12", sum, "is in $, but the file gives its currency as EUR"},
		{"Item,Price,Currency\na,$10,CAD\nb,12,CAD", sum, "[[22]]"},
		{"Item,Price,Currency\na,10 kr,SEK\nb,12,SEK", sum, "[[22]]"},
		{"Item,Price,Currency\na,¥10,JPY\nb,12,JPY", sum, "[[22]]"},
		{"Item,Price,Fee\na,$10,€1\nb,$12,€2", "SELECT sum(price + fee) FROM l", "l.price is in $, and cannot be added to fee"},

		{"Item,Workstations,Currency\na,1,USD\nb,2,EUR", "SELECT sum(workstations) FROM l", "[[3]]"},
		{"Item,CAD Hours,Price\na,1,€5\nb,2,€5", "SELECT sum(cad_hours * price) FROM l", "Amounts are in EUR."},
		{"Item,Year 1 (USD),Price\na,1,€5\nb,2,€5", "SELECT sum(year_1_usd + price) FROM l", "different currencies"},
	} {
		arguments := object{"sources": []object{{"name": "l", "text": test.text}}, "sql": test.sql}
		if got := session.Call(t, "scalepad_query", arguments).Text; !strings.Contains(got, test.want) {
			t.Errorf("%s of %q:\n got %s\nwant %s", test.sql, test.text, got, test.want)
		}
	}
}
