package query_test

import (
	"strings"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query"
)

func pasted(rows string) query.Source {
	return query.Source{Name: "f", Text: strings.ReplaceAll(rows, "|", "\n"), Header: new(true)}
}

func TestANumberIsADateOnlyOnAKnownScale(t *testing.T) {
	engine := newStub(t, nil)
	for _, number := range []string{"20260115", "46037", "1768478400"} {
		for _, call := range []string{"date(n)", "datetime(n + 0)", "strftime('%Y', max(n))", "julianday(n)", "date(n, '+1 day')", "date(CAST(n * 10 AS TEXT))", "date(n * 1e8, 'unixepoch')"} {
			_, err := engine.try(t.Context(), "SELECT "+call+" FROM f", pasted("n|"+number))
			wantFailure(t, err, fault.InvalidArguments, "takes a number for a date")
		}
	}
	for call, cell := range map[string]string{
		"date(n, 'unixepoch')": "1768478400", "date(n, 'auto')": "1768478400", "date(n / 1000, 'unixepoch')": "1768478400123",
		"date(CAST(n AS TEXT))": "20260115", "date('1899-12-30', n || ' days')": "46037", "date(n, 'julianday')": "2461056",
		"date(avg(julianday(n)))": "2026-01-15", "date(unixepoch(n) + 86400)": "2026-01-14",
	} {
		if got := engine.ask(t, "SELECT "+call+" FROM f", pasted("n|"+cell)); got.Get("rows.0.0").Str != "2026-01-15" {
			t.Errorf("%s of %s: got %s", call, cell, got)
		}
	}
}

func TestOrderingAFilesTextIsNotedWhereTheAlphabetMisleads(t *testing.T) {
	engine := newStub(t, nil)
	for _, test := range []struct{ rows, sql, want string }{
		{"Invoice Number|9999|10000", "SELECT max(invoice_number) FROM f", "'10000' comes before '9999'"},
		{"Firmware|7.2.9|7.2.10", "SELECT * FROM f ORDER BY 1", "'7.2.10' comes before '7.2.9'"},
		{"Firmware|7.2.8|7.2.9", "SELECT * FROM f WHERE firmware < '7.2.10'", "'7.2.10' comes before '7.2.8'"},
		{"Firmware|7.2.8|7.2.9", "SELECT * FROM f WHERE firmware BETWEEN '7.2.1' AND '7.2.10'", "letter by letter"},
		{"a|5.2 yrs|10.1 yrs", "SELECT rank() OVER (ORDER BY a) FROM f", "letter by letter"},
		{"a|50 Mbps|100 Mbps", "SELECT * FROM (SELECT lower(a) AS b FROM f) ORDER BY b", "letter by letter"},
		{"a|3 days ago|2 months ago", "SELECT min(a) FROM f", "letter by letter"},
		{"a|80 GB|2 TB", "SELECT greatest(a, '1 GB') FROM f", "letter by letter"},
		{"Fee|R 900|R 1200", "SELECT max(fee) FROM f", "letter by letter"},
		{"a|03/2027|01/2028", "SELECT max(a) FROM f", "holds dates or numbers"},
		{"Priority|Low|Critical|Medium|High", "SELECT * FROM f ORDER BY priority DESC", "field(priority, 'critical', 'high', 'medium', 'low')"},
		{"Level|Low|Severe|High", "SELECT * FROM f WHERE level >= 'High'", "not by rank"},

		{"Priority|Low|High", "SELECT * FROM f ORDER BY field(priority, 'high', 'low')", ""},
		{"Serial|9999|10000", "SELECT * FROM f JOIN f g USING (serial) WHERE f.serial <> '9999'", ""},
		{"Serial|9999|10000", "SELECT * FROM f WHERE serial > 9999 ORDER BY CAST(serial AS REAL)", ""},
		{"Client|3M|7 Eleven|Acme|Beta|Low", "SELECT * FROM f ORDER BY client", ""},
		{"a|1 day|3 days", "SELECT max(a) FROM f", ""},
	} {
		if got := engine.ask(t, test.sql, pasted(test.rows)).Get("notes").Raw; !strings.Contains(got, test.want) || test.want == "" && got != "" {
			t.Errorf("%s over %s: notes are %s, want %q", test.sql, test.rows, got, test.want)
		}
	}
}
