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
		{"Code|7.2.9|7.2.10", "SELECT * FROM f ORDER BY 1", "'7.2.10' comes before '7.2.9'"},
		{"Code|7.2.8|7.2.9", "SELECT * FROM f WHERE code < '7.2.10'", "'7.2.10' comes before '7.2.8'"},
		{"Code|7.2.8|7.2.9", "SELECT * FROM f WHERE code BETWEEN '7.2.1' AND '7.2.10'", "letter by letter"},
		{"a|5.2 yrs|10.1 yrs", "SELECT rank() OVER (ORDER BY a) FROM f", "letter by letter"},
		{"a|50 Mbps|100 Mbps", "SELECT * FROM (SELECT lower(a) AS b FROM f) ORDER BY b", "letter by letter"},
		{"a|3 days ago|2 months ago", "SELECT min(a) FROM f", "letter by letter"},
		{"a|80 GB|2 TB", "SELECT greatest(a, '1 GB') FROM f", "letter by letter"},
		{"Fee|R 900|R 1200", "SELECT max(fee) FROM f", "letter by letter"},
		{"a|03/2027|01/2028", "SELECT max(a) FROM f", "holds dates or numbers"},
		{"Priority|Low|Critical|Medium|High", "SELECT * FROM f ORDER BY priority DESC", "field(priority, 'critical', 'high', 'medium', 'low')"},
		{"Level|Low|Severe|High", "SELECT * FROM f WHERE level >= 'High'", "not by rank"},
		{"a|Q4 2026|Q1 2027", "SELECT max(a) FROM f", "'q1 2027' comes before 'q4 2026'. To go by time"},
		{"a|Q4 FY26|Q1 FY27", "SELECT max(a) FROM f", "the quarter before the year"},
		{"a|January|February|April", "SELECT * FROM f WHERE a BETWEEN 'January' AND 'March'", "field(a, 'january', 'february', 'april')"},
		{"IP|10.0.0.9|10.0.0.10", "SELECT max(ip) FROM f", "each part in turn"},
		{"d|2027-01-05", "SELECT to_char(d, 'Mon YYYY') m FROM f ORDER BY m", "formatted date"},
		{"d|2027-01-05", "SELECT max(m) FROM (SELECT strftime('%m/%d/%Y', d) m FROM f)", "formatted date"},
		{"n|933|1200", "SELECT printf('%,.2f', n) m FROM f ORDER BY m DESC", "formatted number"},
		{"n|933|1200", "SELECT '$' || round(n) || ' a month' FROM f ORDER BY 1", "formatted number"},

		{"a|2026-Q4|2027-Q1", "SELECT max(a) FROM f", ""},
		{"d|2027-01-05", "SELECT monthname(d) FROM f ORDER BY d, strftime('%Y-%m %b', d), year(d) || '-Q' || quarter(d)", ""},
		{"n|933|1200", "SELECT printf('%,.2f', n) FROM f ORDER BY n, printf('%05d', n)", ""},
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

func TestAFilesPeriodsCompareAsPeriods(t *testing.T) {
	const months, quarters = "p,n|2026-10,1|2026-11,2|2026-12,4|2027-01,8", "p,n|Q3 2026,1|Q4 2026,2|Q1 2027,4|Q2 2027,8|TBD,16"
	engine := newStub(t, nil)
	for _, test := range []struct {
		rows, where string
		want        int64
	}{
		{months, "p >= '2026-12-01' AND p < '2027-01-01'", 4},
		{months, "p BETWEEN '2026-10-01' AND '2026-11-30'", 3},
		{months, "p <= '2026-Q4'", 7},
		{months, "p > '2026'", 8},
		{months, "p = 'Dec 2026'", 4},
		{quarters, "p >= '2027-Q1'", 12},
		{quarters, "'Q1 2027' > p", 3},
		{quarters, "p < '2027-01-01'", 3},
		{quarters, "p >= 2027", 12},
		{quarters, "p IN ('2026-Q4', 'TBD')", 18},
		{quarters, "date(p) = '2026-10-01'", 2},
	} {
		if got := engine.ask(t, "SELECT sum(n) FROM f WHERE "+test.where, pasted(test.rows)); got.Get("rows.0.0").Int() != test.want {
			t.Errorf("%s: got %s, want %d", test.where, got, test.want)
		}
	}
}

func TestANameOfAMonthOrDayMayBeShortened(t *testing.T) {
	engine, days := newStub(t, nil), pasted("d|2027-03-01|2027-04-02")
	for _, where := range []string{"monthname(d) = 'Mar'", "dayname(d) IN ('Mon', 'tues')", "to_char(d, 'Mon') = 'March'", "lower(monthname(d)) <> 'apr'"} {
		if got := engine.ask(t, "SELECT group_concat(d) FROM f WHERE "+where, days); got.Get("rows.0.0").Str != "2027-03-01" {
			t.Errorf("%s: got %s", where, got)
		}
	}
	_, err := engine.try(t.Context(), "SELECT * FROM f WHERE monthname(d) = 'Mrz'", days)
	wantFailure(t, err, fault.InvalidArguments, "'March'")
}

func TestFillersThatMatchAsSerialNumbersAreNoted(t *testing.T) {
	engine, ours := newStub(t, nil), pasted("Serial|AB12|Default string|None given")
	theirs := query.Source{Name: "g", Text: "Tag\nAB12\nDEFAULT STRING\n0000000", Header: new(true)}
	for sql, isNoted := range map[string]bool{
		"SELECT * FROM f JOIN g ON serial = tag":                                  true,
		"SELECT * FROM g WHERE tag NOT IN (SELECT upper(serial) FROM f)":          true,
		"SELECT serial FROM f INTERSECT SELECT tag FROM g":                        true,
		"SELECT * FROM f JOIN g ON serial = tag WHERE serial <> 'Default string'": false,
		"SELECT * FROM f, g WHERE serial = 'Default string'":                      false,
	} {
		if got := engine.ask(t, sql, ours, theirs); strings.Contains(got.Get("notes").Raw, "NOT IN ('default string')") != isNoted {
			t.Errorf("%s: got %s", sql, got)
		}
	}
}

func TestAFilesVersionsCompareByTheirParts(t *testing.T) {
	engine := newStub(t, nil)
	for where, want := range map[string]string{"< 7.9": `[["7.1"],["7.8"]]`, ">= '7.9'": `[["7.9"],["7.10"],["10.0.1"]]`, "= 7.10": `[["7.10"]]`} {
		got := engine.ask(t, "SELECT * FROM f WHERE agent_version "+where+" ORDER BY 1", pasted("Agent Version|7.10|7.9|7.8|7.1|10.0.1"))
		if got.Get("rows").Raw != want || got.Get("notes").Exists() {
			t.Errorf("%s: got %s, want %s", where, got, want)
		}
	}
}

func TestATotalOnEachLineOfItsInvoiceIsNoted(t *testing.T) {
	engine := newStub(t, nil)
	for rows, want := range map[string]bool{"A1,10,30|A1,20,30|A2,5,5": true, "A1,10,10|A1,20,20|A2,5,5": false, "A1,30,30|A2,30,30": false} {
		got := engine.ask(t, "SELECT sum(invoice_total) FROM f", pasted("Invoice No,Amount,Invoice Total|"+rows))
		if strings.Contains(got.Get("notes").Raw, "once for each invoice_no") != want {
			t.Errorf("%s: got %s", rows, got)
		}
	}
}
