package tables

import (
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/dates"
	currencies "scalepad-mcp/internal/value/money"
	"scalepad-mcp/internal/value/spelling"
)

// row is one record on its way to becoming a row. It is valid only until the next one is yielded.
type row struct {
	record gjson.Result
	client *Client // never nil: it is empty if the record has no client, or the query needs none
	index  int     // its place among the table's rows
	*calendar

	extra any // what the table's rows function worked out about the record
}

func rowsWhere(rows iter.Seq[*row], keeps func(*row) bool) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		for r := range rows {
			if keeps(r) && !yield(r) {
				return
			}
		}
	}
}

// unionRows yields each record of two reads once. It goes by id, as a record may change between the reads.
func unionRows(first, second iter.Seq[*row]) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		seen := map[string]bool{}
		for r := range first {
			if seen[strings.Clone(r.text("id"))] = true; !yield(r) {
				return
			}
		}
		rowsWhere(second, func(r *row) bool { return !seen[r.text("id")] })(yield)
	}
}

func concatRows(lists ...iter.Seq[*row]) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		for _, rows := range lists {
			for r := range rows {
				if !yield(r) {
					return
				}
			}
		}
	}
}

// calendar is the caller's time zone and today's date there.
type calendar struct {
	zone  *time.Location
	today string // YYYY-MM-DD, which sorts as days do
}

func (c *calendar) String() string { return c.today + " " + c.zone.String() }

// inDays returns the day so many days from today.
func (c *calendar) inDays(days int) string {
	return parseDay(c.today).AddDate(0, 0, days).Format(time.DateOnly)
}

// daysSince is negative for a day in the future.
func (c *calendar) daysSince(day string) int {
	return int((parseDay(c.today).Unix() - parseDay(day).Unix()) / (24 * 60 * 60))
}

// isOverdue is the one rule for anything with a due day: what is due today is not yet late.
func (c *calendar) isOverdue(due string, isDone any) any {
	switch {
	case due == "" || due >= c.today || isDone == true:
		return false
	case isDone == nil:
		return nil
	default:
		return true
	}
}

func parseDay(day string) time.Time {
	parsed, _ := time.Parse(time.DateOnly, day) // this package wrote it
	return parsed
}

// text returns the first of the fields that is not blank.
func (r *row) text(paths ...string) string {
	for _, path := range paths {
		if value := r.record.Get(path); value.Type != gjson.JSON {
			if text := strings.TrimSpace(value.String()); text != "" {
				return text
			}
		}
	}
	return ""
}

// word returns a field in the form in which its spellings are equal, such as "inprogress".
func (r *row) word(paths ...string) string { return spelling.Fold(r.text(paths...)) }

func (r *row) flag(path string) any {
	if value, err := strconv.ParseBool(r.text(path)); err == nil {
		return value
	}
	return nil
}

// number also reads a number in a string, as Quoter writes them.
func (r *row) number(path string) (float64, bool) {
	value, err := strconv.ParseFloat(r.text(path), 64)
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}

func (r *row) divided(path string, divisor float64) any {
	if value, found := r.number(path); found {
		return value / divisor
	}
	return nil
}

func (r *row) currency(paths ...string) string { return strings.ToUpper(r.text(paths...)) }

// subunitsIn returns how many minor units make one major unit: 100 for USD, 1 for JPY.
func subunitsIn(code string) float64 { return math.Pow10(currencies.Digits(code)) }

// parsed returns the first of the fields that holds a date. It passes over the dates that other systems write for none, such as 1970-01-01.
func (r *row) parsed(paths ...string) (time.Time, dates.Precision) {
	for _, path := range paths {
		given := r.text(path)
		if given == "" {
			continue
		}
		moment, err := time.Parse(time.RFC3339, given)
		precision := dates.Instant
		if err != nil {
			moment, precision, err = dates.Parse(given)
		}
		if err == nil && moment.Year() > 1970 {
			return moment, precision
		}
	}
	return time.Time{}, 0
}

func (r *row) moment(paths ...string) time.Time {
	moment, _ := r.parsed(paths...)
	return moment
}

func (r *row) date(path string) string { return dayText(r.moment(path)) }

func (r *row) localDay(paths ...string) string {
	moment, precision := r.parsed(paths...)
	if precision == dates.Day {
		return dayText(moment)
	}
	return dayText(moment.In(r.zone))
}

// dueDay returns the day that a due date means. 00:00:00 and 23:59:59 UTC stand for that UTC day.
// Any other time falls on its day in the caller's zone.
func (r *row) dueDay(path string) string {
	if moment := r.moment(path); schema.IsDayMarker(moment) {
		return dayText(moment)
	}
	return r.localDay(path)
}

func dayText(moment time.Time) string {
	if moment.IsZero() {
		return ""
	}
	return moment.Format(time.DateOnly)
}

func momentText(moment time.Time) any {
	if moment.IsZero() {
		return nil
	}
	return moment.UTC().Format(time.RFC3339)
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func rounded(value float64, digits int) float64 {
	scale := math.Pow10(digits)
	return math.Round(value*scale) / scale
}

// decide returns true for a status in yes, false for one in no, and null for any other.
func decide(status string, yes, no []string) any {
	is := func(known string) bool { return spelling.Fold(known) == status }
	switch {
	case slices.ContainsFunc(yes, is):
		return true
	case slices.ContainsFunc(no, is):
		return false
	default:
		return nil
	}
}

// snakeCase turns "InProgress", "IN_PROGRESS" and "In progress" into "in_progress".
func snakeCase(label string) string {
	var spaced strings.Builder
	var previous rune
	for _, r := range label {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.Join(strings.FieldsFunc(spaced.String(), func(r rune) bool { return r == '_' || r == '-' || unicode.IsSpace(r) }), "_")
}
