package tables_test

import (
	"fmt"
	"strings"
	"testing"

	"scalepad-mcp/internal/sandbox"
)

// startTotals has four contracts: 100 and 100 a month, 1200 a year and 50 once.
func startTotals(t *testing.T) *rig {
	t.Helper()
	var contracts []string
	for i, period := range []string{"MONTHLY", "MONTHLY", "ANNUAL", "ONE_TIME"} {
		contracts = append(contracts, fmt.Sprintf(`{"id":"k%d","name":"k%[1]d","status":"ACTIVE","term":{"billing_period":%q},%s}`,
			i, period, usd("total_price", []float64{100, 100, 1200, 50}[i])))
	}
	return startRewritten(t, "UTC", rewrites{"/service/contracts": only(t, "["+strings.Join(contracts, ",")+"]")})
}

// A total is refused if it has no sum. Otherwise words are part of its note, and are empty if it needs none.
type totalCase struct {
	sql   string
	sum   any
	words string
}

func (r *rig) wantTotals(t *testing.T, doubts []string, totals []totalCase) {
	t.Helper()
	for _, test := range totals {
		if test.sum == nil {
			r.wantRefusal(t, object{"sql": test.sql}, test.words)
			continue
		}
		notes := r.want(t, test.sql, []any{test.sum}).Get("notes").Raw
		for _, doubt := range doubts {
			if strings.Contains(notes, doubt) != (doubt == test.words) {
				t.Errorf("%s: notes are %s, want %q", test.sql, notes, test.words)
			}
		}
	}
}

func TestTotalsOverBillingPeriods(t *testing.T) {
	t.Parallel()
	const (
		refused, mixes, unnamed = "would mix", "mixes amounts", "does not name"
		factors                 = "WITH f(p, n) AS (VALUES ('monthly', 12), ('annual', 1)) "
	)
	startTotals(t).wantTotals(t, []string{mixes, unnamed}, []totalCase{
		{"WITH a AS (SELECT name, billing_period, price FROM contracts) SELECT sum(price) FROM a", nil, refused},
		{"SELECT sum(price) FROM contracts WHERE billing_period <> 'one_time'", nil, refused},
		{"SELECT sum(price) FROM contracts WHERE billing_period = 'annual' OR price > 60", nil, refused},
		{"SELECT sum(CASE WHEN billing_period = 'one_time' THEN 0 ELSE price END) FROM contracts", nil, refused},
		{"SELECT sum(t) FROM (SELECT billing_period, sum(price) AS t FROM contracts GROUP BY 1)", nil, refused},
		{"SELECT sum(price) FROM (SELECT DISTINCT name, price FROM contracts)", nil, refused},
		{"SELECT sum(price) FROM (SELECT name, price FROM contracts UNION SELECT name, price FROM contracts)", nil, refused},
		{"SELECT sum(p) FROM (SELECT max(price) AS p FROM contracts GROUP BY name)", nil, refused},
		{"SELECT sum(price) FROM contracts WHERE billing_period IN ('monthly', 'annual')", 1400, mixes},
		{"SELECT sum(price) FROM (SELECT * FROM contracts) WHERE billing_period = 'monthly' OR billing_period = 'annual'", 1400, mixes},
		{"SELECT sum(price) FILTER (WHERE billing_period IN ('monthly', 'annual')) FROM contracts", 1400, mixes},
		{"SELECT sum(price) FROM contracts WHERE billing_period IN ('monthly', 'quarterly')", 200, ""},
		{"SELECT sum(CASE billing_period WHEN 'annual' THEN price / 12 WHEN 'monthly' THEN price END) FROM contracts", 300, ""},
		{"SELECT sum(iif(billing_period = 'annual', price / 12, price)) FROM contracts", 350, unnamed},
		{"SELECT sum(price / m) FROM (SELECT price, CASE billing_period WHEN 'annual' THEN 12 WHEN 'monthly' THEN 1 END AS m FROM contracts)", 300, ""},
		{factors + "SELECT sum(v) FROM (SELECT price * n AS v FROM contracts JOIN f ON p = billing_period)", 3600, ""},
	})
}

func TestTotalsOverRepeatedRows(t *testing.T) {
	t.Parallel()
	const (
		refused, repeats, merged, unchecked = "would take some rows more than once", "takes some rows'", "DISTINCT merged", "may have repeated"

		// The join gives k0 four times, k1 three times, k2 twice and k3 once. The monthly revenue of all four is 300.
		joined = " FROM contracts a JOIN contracts b ON b.name >= a.name"
		pairs  = "a.name, b.name AS other, a.monthly_revenue AS r" + joined
		maxima = "SELECT a.name, max(a.monthly_revenue) AS r, count(*) AS n" + joined
	)
	startTotals(t).wantTotals(t, []string{repeats, merged, unchecked}, []totalCase{
		{"SELECT sum(r) FROM (SELECT DISTINCT " + pairs + ")", nil, refused},
		{"SELECT sum(r) FROM (SELECT DISTINCT " + pairs + ") WHERE other = 'k3'", 300, ""},
		{"SELECT sum(r) FROM (SELECT DISTINCT name, r FROM (SELECT " + pairs + "))", 300, ""},
		{"SELECT sum(r) FROM (" + maxima + " GROUP BY a.name, b.name)", nil, refused},
		{"SELECT sum(r) FROM (" + maxima + " GROUP BY a.name)", 300, ""},
		{"SELECT sum(r * n) FROM (" + maxima + " GROUP BY a.name, b.name)", 900, ""},
		{"SELECT sum(max(a.monthly_revenue)) OVER ()" + joined + " GROUP BY a.name, b.name", nil, refused},
		{"SELECT sum(r) FROM (SELECT " + pairs + " UNION ALL SELECT '', '', 0)", nil, refused},
		{"SELECT sum(r) FROM (SELECT " + pairs + " UNION SELECT '', '', 0)", 900, unchecked},
		{"SELECT sum(CASE WHEN b.price > 60 THEN a.monthly_revenue ELSE 0 END)" + joined, nil, refused},
		{"SELECT sum(r) FROM (SELECT round(iif(b.price > 60, a.monthly_revenue, 0)) AS r" + joined + ")", nil, refused},
		{"SELECT sum(CASE WHEN b.name = 'k3' THEN a.monthly_revenue END)" + joined, 300, ""},
		{"SELECT sum(a.monthly_revenue - b.monthly_revenue)" + joined, 300, repeats},
		{"SELECT sum(t) FROM (SELECT sum(monthly_revenue) OVER (PARTITION BY billing_period) AS t FROM contracts)", nil, refused},
		{"SELECT sum(t) FROM (SELECT DISTINCT sum(monthly_revenue) OVER (PARTITION BY billing_period) AS t FROM contracts)", 300, ""},
		{"SELECT sum(t) FROM (SELECT max(a.monthly_revenue) OVER (PARTITION BY a.name) AS t" + joined + ")", nil, refused},
		{"SELECT sum((SELECT sum(monthly_revenue) FROM contracts a WHERE a.billing_period = b.billing_period)) FROM contracts b", nil, refused},
		{"SELECT sum((SELECT monthly_revenue FROM contracts a WHERE a.name = b.name)) FROM contracts b", 300, ""},
		{"SELECT sum(DISTINCT a.monthly_revenue)" + joined, nil, "the same amount"},
		{"SELECT sum(DISTINCT a.monthly_revenue)" + joined + " WHERE a.name = 'k0'", 100, ""},
		{"SELECT sum(r) FROM (SELECT DISTINCT billing_period, monthly_revenue AS r FROM contracts)", 200, merged},
		{"SELECT sum(r) FROM (SELECT monthly_revenue AS r FROM contracts UNION ALL SELECT monthly_revenue FROM contracts WHERE name = 'k0')", 400, repeats},
		{"SELECT sum(r) FROM (SELECT monthly_revenue AS r FROM contracts WHERE name > 'k0' UNION ALL SELECT monthly_revenue FROM contracts WHERE name = 'k0')", 300, ""},
	})
}

func TestAddingAgreementsToContractsIsNoted(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 3, Devices: 30}, nil)
	const contracts, agreements = "SELECT sum(monthly_price) AS x FROM contracts WHERE currency = 'USD'", "SELECT sum(monthly_price) FROM agreements WHERE currency = 'USD'"
	for sql, isNoted := range map[string]bool{
		"SELECT sum(x) FROM (" + contracts + " UNION ALL " + agreements + ")": true,
		"SELECT (" + contracts + ") + (" + agreements + ")":                   true,
		"SELECT (" + contracts + ") - (" + agreements + ")":                   false,
		contracts + " UNION ALL " + agreements:                                false,
	} {
		if notes := r.ask(t, sql).Get("notes").Raw; strings.Contains(notes, "count twice") != isNoted {
			t.Errorf("%s: notes are %s", sql, notes)
		}
	}
}

func TestSubtractingPartsOfDates(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 3, Devices: 30}, nil)
	r.wantNotes(t, map[string]string{
		"SELECT day('2027-02-01') - day('2027-01-31')":           "days_between",
		"SELECT day(last_day('2027-02-01')) - day('2027-02-01')": "",
	})
	r.wantRefusal(t, object{"sql": "SELECT strftime('%Y%m', '2027-01-05') - strftime('%Y%m', '2026-12-05')"}, "turn of a year")
	r.wantRefusal(t, object{"sql": "SELECT CAST(strftime('%Y%m', '2027-01-05') AS INTEGER) - 1"}, "turn of a year")
	r.want(t, "SELECT strftime('%Y%m', '2027-01-05') - 100", []any{202601})
}
