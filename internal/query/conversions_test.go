package query_test

import (
	"strings"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query"
)

func pastedAs(format, cells string) query.Source {
	source := pasted("k;x|a;" + strings.ReplaceAll(cells, "|", "|b;"))
	source.Formats = map[string]string{"x": format}
	return source
}

func TestTextWithADigitConvertsWholeOrIsRefused(t *testing.T) {
	engine := newStub(t, nil)
	for _, cell := range []string{"1,200.00", "(200.00)", "1:30", "1 TB", "7.2.10"} {
		for _, use := range []string{
			"CAST(%s AS REAL)", "%s::int", "CAST(%s AS DECIMAL(9, 2))", "%s * 2", "-%s", "sum(%s)", "avg(coalesce(%s, 0))", "round(%s)", "sqrt(%s)",
			"%s < 500", "length(k) < %s", "printf('%.2f', %s)", "today() + %s * INTERVAL '1 day'",
		} {
			_, err := engine.try(t.Context(), "SELECT "+strings.Replace(use, "%s", "replace(x, '$', '')", 1)+" FROM f", pastedAs("text", "5|"+cell))
			wantFailure(t, err, fault.InvalidArguments, cell)
		}
	}
	for _, cell := range []string{"1/5/2025", "2026-03-15 08:00:00 EDT", "2026-02-30"} {
		for _, use := range []string{"date(x)", "trim(x)::date", "julianday(x)", "strftime('%Y', x)", "datetime(x, '+1 day')"} {
			_, err := engine.try(t.Context(), "SELECT "+use+" FROM f", pastedAs("text", "2026-01-01|"+cell))
			wantFailure(t, err, fault.InvalidArguments, cell)
		}
	}
	_, err := engine.try(t.Context(), "SELECT date('2026-01-01', x || ' months') FROM f", pastedAs("text", "12|1 year"))
	wantFailure(t, err, fault.InvalidArguments, "modifier")
}

func TestWordsAreNullWithANoteAndTheAdviceIsRight(t *testing.T) {
	engine := newStub(t, nil)
	for _, test := range []struct{ format, cells, value, want, note string }{
		{"text", "10|Included|20.0", "avg(CAST(x AS REAL))", "15", "Included"},
		{"text", "2026-01-05|Never", "count(date(x))", "1", "Never"},
		{"month_first", "1/5/2025|Never|Never|12/30/2026", "min(x)", "2025-01-05", `Never\" (2 of 4 rows)`},
		{"day_first", "1/5/2025|Never", "min(x)", "2025-05-01", "Never"},
		{"decimal_point", "1,200.00|Included|(200.00)", "sum(x)", "1000", "Included"},
		{"text", "0:45|1:30", "sum(split_part(x, ':', 1) + split_part(x, ':', 2) / 60.0)", "2.25", ""},
		{"text", "512 GB|1 TB", "sum(CASE WHEN x LIKE '%TB' THEN replace(x, 'TB', '') * 1024 ELSE replace(x, 'GB', '') * 1 END)", "1536", ""},
		{"text", "$1,200.00|($200.00)", "sum(replace(replace(replace(replace(x, '$', ''), ',', ''), '(', '-'), ')', ''))", "1000", ""},
		{"text", "2026-03-15 08:00:00 EDT", "date(substr(x, 1, 10))", "2026-03-15", ""},
		{"text", "08:30", "time(x)", "08:30:00", ""},
	} {
		got := engine.ask(t, "SELECT "+test.value+" FROM f", pastedAs(test.format, test.cells))
		notes := got.Get("notes").Raw
		if got.Get("rows.0.0").String() != test.want || !strings.Contains(notes, test.note) || test.note == "" && strings.Contains(notes, "null") {
			t.Errorf("%s over %s: got %s, want %s and a note of %q", test.value, test.cells, got, test.want, test.note)
		}
	}
}

func TestAQuoteThatJoinsRecordsIsNoted(t *testing.T) {
	engine := newStub(t, nil)
	for rows, want := range map[string]bool{
		`Host,Model,Cost|Z,Acer,50|A,"Dell,100|B,Lenovo,200|C,HP 24",300`: true,
		`Host,Site,Cost|Z,Here,50|A,"1 Main St|Springfield, IL",300`:      false,
	} {
		if got := engine.ask(t, "SELECT count(*) FROM f", pasted(rows)); strings.Contains(got.Raw, "joined several records") != want {
			t.Errorf("%s: got %s", rows, got)
		}
	}
}
