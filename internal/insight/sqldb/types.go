package sqldb

import (
	"bytes"
	"time"
)

// Type says how a column's values compare. Each has an affinity, so that the
// id 42 equals the id "42" and "9.50" is less than "10".
type Type string

// The types, as scalepad_describe names them.
const (
	ID      Type = "id"      // text that compares exactly
	Text    Type = "text"    // text that compares without regard to ASCII letter case
	Time    Type = "time"    // ISO 8601 text, in which a date equals every moment of that UTC day
	Integer Type = "integer" // a fraction that turns up here is kept
	Number  Type = "number"
	Boolean Type = "boolean"
	JSON    Type = "json"
)

// Declared types that come back with a result column, and decide how it is written.
const (
	declaredBoolean = "BOOLEAN"
	declaredJSON    = "JSON TEXT"
	timeCollation   = "moment"
)

func (t Type) declaration() string {
	switch t {
	case ID:
		return "TEXT"
	case Time:
		return "TEXT COLLATE " + timeCollation
	case Integer:
		return "INTEGER"
	case Number:
		return "REAL"
	case Boolean:
		return declaredBoolean
	case JSON:
		return declaredJSON
	default:
		return "TEXT COLLATE NOCASE"
	}
}

// compareMoments orders ISO 8601 text by the time that it means, so that
// `ends_at <= '2027-03-31'` includes that day, as it does in a filter.
func compareMoments(a, b []byte) int {
	if len(a) == len(b) && (len(a) == len(time.DateOnly) || isUTC(a) && isUTC(b)) {
		return bytes.Compare(a, b)
	}
	first, okFirst := parseMoment(a)
	second, okSecond := parseMoment(b)
	if !okFirst || !okSecond {
		return bytes.Compare(a, b)
	}
	if len(a) == len(time.DateOnly) || len(b) == len(time.DateOnly) {
		const day = 24 * time.Hour
		return first.Truncate(day).Compare(second.Truncate(day))
	}
	return first.Compare(second)
}

func isUTC(text []byte) bool {
	return len(text) > len(time.DateTime) && text[len(time.DateOnly)] == 'T' && text[len(text)-1] == 'Z'
}

// parseMoment reads ScalePad's spellings and that of SQLite's datetime(). No zone means UTC.
func parseMoment(text []byte) (time.Time, bool) {
	var layout string
	switch {
	case len(text) <= len(time.DateOnly):
		layout = time.DateOnly
	case text[len(time.DateOnly)] == ' ':
		layout = time.DateTime
	case bytes.ContainsAny(text[len(time.DateOnly):], "Z+-"):
		layout = time.RFC3339
	default:
		layout = "2006-01-02T15:04:05"
	}
	moment, err := time.Parse(layout, string(text))
	return moment, err == nil
}
