package builtin

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/ncruces/go-sqlite3"

	"scalepad-mcp/internal/query/sqldb/refusal"
	"scalepad-mcp/internal/value/dates"
	"scalepad-mcp/internal/value/jsonvalue"
)

// This file holds the one rule for text that SQL takes for a number or a date. SQLite would read 1,200 as 1, and 1/5/2025 as null.
// Text converts whole, or is refused if it holds a digit. A word is null, and the result says so.

// words holds the first few different words that were taken for null.
type words []string

func (w *words) add(text string) {
	const most = 3
	for _, known := range *w {
		if strings.EqualFold(known, text) {
			return
		}
	}
	if len(*w) < most {
		*w = append(*w, text)
	}
}

func (w *words) note(kind string) []string {
	var examples []string
	for _, word := range *w {
		examples = append(examples, jsonvalue.Quote(word))
	}
	if examples == nil {
		return nil
	}
	return []string{fmt.Sprintf("Text that is no %s was taken for null, which no comparison or sum includes: such as %s.", kind, strings.Join(examples, ", "))}
}

// ConversionNotes tells of the words that have stood for numbers or dates so far.
func (e *Env) ConversionNotes() []string {
	return append(e.notNumbers.note("number"), e.notDates.note("date")...)
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsNumber) }

// IsNumber reports whether all of a text is a decimal number.
func IsNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil && strings.Trim(text, "0123456789.+-eE") == "" && !strings.Contains(text, "_")
}

func (e *Env) numberIn(call sqlite3.Context, args ...sqlite3.Value) {
	if args[0].Type() != sqlite3.TEXT {
		call.ResultValue(args[0])
		return
	}
	text := strings.TrimSpace(args[0].Text())
	whole, err := strconv.ParseInt(text, 10, 64)
	switch {
	case err == nil:
		call.ResultInt64(whole)
	case IsNumber(text):
		call.ResultFloat(number(text))
	case hasDigit(text):
		e.fail(call, notANumber(text))
	case text != "":
		e.notNumbers.add(text)
	}
}

func notANumber(text string) error {
	advice := "Take out the marks of currency and thousands, as in replace(replace(x, '$', ''), ',', ''), but make a decimal comma a point. " +
		"For a negative (200), replace '(' with '-' and ')' with ''."
	switch {
	case strings.Contains(text, ":"):
		advice = "For hours and minutes, write split_part(x, ':', 1) + split_part(x, ':', 2) / 60.0."
	case strings.ContainsFunc(text, unicode.IsLetter):
		advice = "Give each unit its factor, as in CASE WHEN x LIKE '%TB' THEN replace(x, 'TB', '') * 1024 ELSE replace(x, 'GB', '') * 1 END, or match with LIKE."
	case strings.Count(text, ".") > 1 && !strings.Contains(text, ","):
		advice = "For a part of a version, write split_part(x, '.', 1)."
	}
	return refusal.Value.New("The SQL takes %s for a number, but it is more than a plain number.", jsonvalue.Quote(text)).Then("Look at the other values too. %s", advice)
}

// dayOrMoment passes on text that the date functions can read, and makes a day of midnight UTC.
func (e *Env) dayOrMoment(call sqlite3.Context, args ...sqlite3.Value) {
	if args[0].Type() != sqlite3.TEXT {
		call.ResultValue(args[0])
		return
	}
	text := strings.TrimSpace(args[0].Text())
	switch err := e.checkDate(text); {
	case err == nil:
		if day, ok := MidnightDay(text); ok {
			text = day
		}
		call.ResultText(text)
	case hasDigit(text):
		e.fail(call, refusal.Dates.New("The SQL takes %s for a date, but it %v.", jsonvalue.Quote(text), err).
			Then(`For a file's 1/5/2027, set the column's "formats" to "month_first" or "day_first". Otherwise cut the date out, as in substr(x, 1, 10), or leave such rows out with CASE.`))
	case text != "":
		e.notDates.add(text)
	}
}

// checkDate allows a time of day too, which time() and strftime() read.
func (e *Env) checkDate(text string) error {
	if _, ok := dates.ParseLayouts(text, time.RFC3339, time.DateOnly); ok {
		return nil
	}
	if _, ok := dates.ParseLayouts(text, "15:04", time.TimeOnly); ok && text[2] == ':' {
		return nil
	}
	_, err := e.read(text)
	return err
}
