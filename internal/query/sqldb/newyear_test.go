package sqldb_test

import (
	"strings"
	"testing"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/sqldb"
	"scalepad-mcp/internal/value/jsonvalue"
)

// wantAnswers takes examples that want rows, rows and "; " and a part of the notes, or "refused: " and a part of the refusal.
func wantAnswers(t *testing.T, caller sqldb.Caller, tables []sqldb.Table, lines string) {
	t.Helper()
	runner := newRunner(t)
	for _, test := range examples(lines) {
		result, err := runOn(t.Context(), runner, caller, tables, test.sql)
		if cause, isRefused := strings.CutPrefix(test.want, "refused: "); isRefused || err != nil {
			if !isRefused || fault.KindOf(err) != fault.InvalidArguments || !strings.Contains(err.Error(), cause) {
				t.Errorf("%s:\n got %+v, %v\nwant %s", test.sql, result, err, test.want)
			}
			continue
		}
		rows, note, _ := strings.Cut(test.want, "; ")
		got, notes := string(jsonvalue.Encode(result.Rows)), strings.Join(result.Notes, " ")
		if got != rows || !strings.Contains(notes, note) || note == "" && notes != "" {
			t.Errorf("%s:\n got %s; %s\nwant %s", test.sql, got, notes, test.want)
		}
	}
}

func onDay(year int, month time.Month, day int) sqldb.Caller {
	return sqldb.Caller{Now: time.Date(year, month, day, 15, 0, 0, 0, time.UTC)}
}

func visits() []sqldb.Table {
	return []sqldb.Table{table("visits", "d:moment", `["2025-12-15T10:00:00Z"]`, `["2026-01-02T10:00:00Z"]`, `["2026-05-20T10:00:00Z"]`, `["2026-10-05T10:00:00Z"]`,
		`["2026-12-27T10:00:00Z"]`, `["2026-12-28T10:00:00Z"]`, `["2026-12-31T10:00:00Z"]`, `["2027-01-01T10:00:00Z"]`, `["2027-01-03T10:00:00Z"]`, `["2027-01-04T10:00:00Z"]`)}
}

func TestAPartOfADateIsNotSetAgainstTheWrongYear(t *testing.T) {
	t.Parallel()
	wantAnswers(t, onDay(2027, time.January, 4), visits(), `
		visits: month(d) = month(dateadd(month, -1, today())) AND year(d) = year(today()) => refused: other side of New Year
		visits: month(d) = month(dateadd(month, -1, today())) AND year(d) = 2027 => refused: other side of New Year
		visits: month(d) <= month(now() - INTERVAL 1 MONTH) AND year(d) = year(now()) => refused: other side of New Year
		visits: quarter(d) = quarter(curdate() - INTERVAL 1 QUARTER) AND year(d) = year(curdate()) => refused: other side of New Year
		visits: strftime('%m', d) = strftime('%m', 'now', '-1 month') AND strftime('%Y', d) = strftime('%Y', 'now') => refused: other side of New Year
		visits: extract(week FROM d) = extract(week FROM current_date - 7) AND extract(isoyear FROM d) = extract(isoyear FROM current_date) => refused: other side of New Year
		visits: d >= datefromparts(year(getdate()), month(dateadd(month, -1, getdate())), 1) => refused: other side of New Year
		SELECT sum(month(d) = month(today() - 10)) FROM visits WHERE year(d) = year(today()) => refused: other side of New Year
		WITH p AS (SELECT today() AS t, today() - INTERVAL 1 MONTH AS m) SELECT count(*) FROM visits, p WHERE month(d) = month(m) AND year(d) = year(t) => refused: other side of New Year
		visits: month(d) = month(today() - INTERVAL 1 MONTH) AND year(d) = year(today()) - 1 => [[3]]; Check that the year
		visits: month(d) = month(today() - INTERVAL 1 MONTH) AND year(d) = year(today() - INTERVAL 1 MONTH) => 3
		visits: month(d) = month(today() - INTERVAL 1 MONTH) AND year(d) = year(today() - INTERVAL 13 MONTH) => 1
		visits: monthname(d) = monthname(today() - INTERVAL 1 MONTH) AND year(d) = year(today()) => [[0]]; Check that the year
		visits: month(d) BETWEEN month(today() - INTERVAL 3 MONTH) AND month(today()) => [[0]]; start again at New Year
		visits: month(d) = CASE WHEN month(now()) = 1 THEN 12 ELSE month(now()) - 1 END AND year(d) = year(now()) => [[0]]; keeps this year
		visits: month(d) = iif(month(now()) = 1, 12, month(now()) - 1) AND year(d) = iif(month(now()) = 1, year(now()) - 1, year(now())) => 3
		visits: (month(d) - 1) / 3 = (month(now()) - 1) / 3 - 1 AND year(d) = year(now()) => refused: not between 1 and 4
		visits: (month(d) - 1) / 3 = (month(now()) - 1) / 3 AND year(d) = year(now()) => 3
		SELECT (month(now()) - 4) % 12 + 1, mod(month(now()) - 7, 12) + 1, ((month(now()) - 4) % 12 + 12) % 12 => [[10,7,9]]
		SELECT (month(now()) - 4) / 3 + 1 => [[0]]; fiscal year
		visits: month(d) = month(today() - INTERVAL 1 MONTH) AND year(d) = 2026 => 3
		visits: month(d) = month(today()) AND year(d) = year(today()) - 1 => 1
		visits: month(d) = month(today() - INTERVAL 1 YEAR) AND year(d) = year(today() - INTERVAL 1 YEAR) => 1
		visits: year(dateadd(month, 6, d)) = year(dateadd(month, 6, today())) AND quarter(d) = quarter(today()) => 3`)
	wantAnswers(t, onDay(2026, time.June, 10), visits(), `
		visits: month(d) = month(dateadd(month, -1, today())) AND year(d) = year(today()) => 1
		visits: year(d) * 100 + month(d) = year(today()) * 100 + month(today()) - 1 => 1
		visits: weekofyear(d) = weekofyear(today() - 21) AND year(d) = year(today()) => 1
		visits: month(d) = month(dateadd(month, 7, today())) AND year(d) = year(today()) => refused: other side of New Year`)
}

func TestAYearAndAPartInOneValueDoNotStepOutOfTheYear(t *testing.T) {
	t.Parallel()
	wantAnswers(t, onDay(2027, time.January, 4), visits(), `
		visits: year(d) * 100 + month(d) = year(today()) * 100 + month(today()) - 1 => refused: turn of a year
		visits: month(d) + 100 * year(d) >= month(today()) + 100 * year(today()) - 3 => refused: turn of a year
		visits: year(d) * 100 + month(d) = year(today()) * 100 + (month(today()) - 1) => refused: not between 1 and 12
		visits: year(d) * 10 + quarter(d) = year(today()) * 10 + quarter(today()) - 1 => refused: turn of a year
		visits: strftime('%Y%W', d) = strftime('%Y%W', 'now') - 2 => refused: turn of a year
		visits: strftime('%Y%m%d', d) >= strftime('%Y%m%d', 'now') - 7 => refused: turn of a year
		SELECT (year(today()) * 100 + month(today())) - (year(d) * 100 + month(d)) FROM visits => refused: turn of a year
		visits: month_of(d) = printf('%04d-%02d', year(today()), month(today()) - 1) => refused: carry over
		visits: quarter_of(d) = year(today()) || '-Q' || (quarter(today()) - 1) => refused: carry over
		visits: month_of(d) = concat(year(now()), '-', lpad(month(now()) - 1, 2, '0')) => refused: carry over
		visits: year(d) * 100 + month(d) = year(today()) * 100 + month(today()) - 100 => 1
		visits: year(d) * 100 + month(d) = (year(today()) - 1) * 100 + month(today()) => 1
		visits: year(d) * 12 + month(d) = year(today()) * 12 + month(today()) - 1 => 3
		visits: year(d) * 10 + (month(d) - 1) / 3 + 1 = 20264 => 4
		visits: (year(d) * 100 + month(d)) % 100 = month(today()) => 4
		SELECT date(year(today()) || '-01-01', (month(today()) - 1) || ' months'), year(today()) || '-Q' || ((month(today()) - 1) / 3 + 1) => [["2027-01-01","2027-Q1"]]`)
}

func TestTheWeekOfNewYearStaysWhole(t *testing.T) {
	t.Parallel()
	const recent = ", count(*) FROM visits WHERE d >= '2026-12-27' GROUP BY 1 ORDER BY 1 => "
	wantAnswers(t, onDay(2027, time.January, 4), visits(), `
		SELECT strftime('%Y-%W', d)`+recent+`[["2026-51",1],["2026-52",4],["2027-01",1]]
		SELECT strftime('%Y-%U', d)`+recent+`[["2026-52",4],["2027-01",2]]
		SELECT to_char(d, 'YYYY-IW')`+recent+`[["2026-52",1],["2026-53",4],["2027-01",1]]
		SELECT date_format(d, '%Y-%u')`+recent+`[["2026-52",1],["2026-53",4],["2027-01",1]]
		SELECT year(d) * 100 + weekofyear(d)`+recent+`[[202652,1],[202653,2],[202701,1],[202753,2]]; week of New Year
		SELECT strftime('%W', d)`+recent+`[["00",2],["01",1],["51",1],["52",2]]; week of New Year
		SELECT extract(isoyear FROM d) * 100 + extract(week FROM d)`+recent+`[[202652,1],[202653,4],[202701,1]]
		SELECT to_char('2027-01-01'::date, 'IYYY-MM-DD') => [["2027-01-01"]]
		visits: strftime('%Y-%W', d) = strftime('%Y-%W', 'now', '-7 days') => 4
		visits: weekofyear(d) = weekofyear(today() - 7) AND year(d) = year(today() - 7) => refused: week of New Year
		visits: strftime('%W', d) = strftime('%W', 'now', '-7 days') => refused: week of New Year
		visits: weekofyear(d) = weekofyear(today()) AND year(d) = year(today()) => 1`)
	wantAnswers(t, onDay(2027, time.January, 2), visits(), `
		visits: strftime('%W', d) = strftime('%W', 'now', '-7 days') AND year(d) = year(today()) => [[0]]; week of New Year`)
}
