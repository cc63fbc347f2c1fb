// Package dates reads dates and timestamps as people write them.
package dates

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
)

// Precision says how much of a moment its text stated.
type Precision uint8

// The precisions, from the least to the most.
const (
	Day       Precision = iota + 1 // no time of day
	LocalTime                      // no time zone
	Instant
)

// maxLength is longer than any spelling of a timestamp.
const maxLength = 64

const digits = "0123456789"

// ErrAmbiguous refuses a date such as 03/04/2027.
var ErrAmbiguous = errors.New("could be day/month or month/day; write it as YYYY-MM-DD")

var errNotADate = errors.New("is not a date; write YYYY-MM-DD, or a timestamp such as 2027-03-01T09:30:00Z")

// Parse reads a date, with or without a time of day after it, in any spelling that has one meaning.
// Text without a time zone is read as UTC.
func Parse(text string) (time.Time, Precision, error) {
	text = strings.ToUpper(strings.Join(strings.Fields(text), " "))
	if len(text) < len("1/2/06") || len(text) > maxLength || !strings.ContainsAny(text, digits) {
		return time.Time{}, 0, errNotADate
	}
	if moment, err := time.Parse(time.RFC3339, text); err == nil { // the usual form, before the costly search
		return moment, Instant, nil
	}
	beforeColon, _, hasClock := strings.Cut(text, ":")
	if !hasClock {
		day, err := parseDay(text)
		if err != nil {
			return time.Time{}, 0, err
		}
		return day, Day, nil
	}
	date := strings.TrimRight(beforeColon, digits) // which drops the hour
	day, err := parseDay(strings.TrimRight(date, "T ,"))
	if err != nil {
		return time.Time{}, 0, err
	}
	return withClock(day, text[len(date):])
}

// parseDay reads a date without a time of day.
func parseDay(text string) (time.Time, error) {
	if day, ok := ParseLayouts(text, "2006-1-2", "2006/1/2", "2006.1.2", "20060102"); ok {
		return day, nil
	}
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,-./", r) })
	if strings.ContainsFunc(text, unicode.IsLetter) {
		return parseWords(parts)
	}
	slashed := strings.Join(parts, "/")
	if len(slashed) != len(text) || strings.ContainsAny(text, " ,") { // a list of numbers
		return time.Time{}, errNotADate
	}
	dayFirst, isDayFirst := ParseLayouts(slashed, "2/1/2006")
	monthFirst, isMonthFirst := ParseLayouts(slashed, "1/2/2006")
	_, hasShortYear := ParseLayouts(slashed, "2/1/06", "1/2/06") // in which any of the three could be the year
	switch {
	case hasShortYear, isDayFirst && isMonthFirst && !dayFirst.Equal(monthFirst):
		return time.Time{}, ErrAmbiguous
	case isDayFirst:
		return dayFirst, nil
	case isMonthFirst:
		return monthFirst, nil
	default:
		return time.Time{}, errNotADate
	}
}

// parseWords reads a date that names its month, such as MON MARCH 1ST 2027. A weekday must be that date's own.
func parseWords(words []string) (time.Time, error) {
	weekday := ""
	if len(words) == 4 {
		weekday, words = words[0], words[1:]
	}
	for i, word := range words {
		switch suffix := strings.TrimLeft(word, digits); suffix {
		case "ST", "ND", "RD", "TH":
			words[i] = strings.TrimSuffix(word, suffix)
		case "SEPT":
			words[i] = strings.TrimSuffix(word, "T")
		}
	}
	day, ok := ParseLayouts(strings.Join(words, " "), "2 January 2006", "2 Jan 2006", "January 2 2006", "Jan 2 2006")
	if !ok {
		return time.Time{}, errNotADate
	}
	if !strings.HasPrefix(strings.ToUpper(day.Weekday().String()), weekday) {
		return time.Time{}, fmt.Errorf("is not a date, since %s is a %s", day.Format(time.DateOnly), day.Weekday())
	}
	return day, nil
}

// withClock adds a time of day, such as 09:30:00Z, 9:30 PM or 09:30 GMT+0200.
func withClock(day time.Time, clock string) (time.Time, Precision, error) {
	clock = strings.NewReplacer(" UTC", " Z", " GMT", " Z", "A.M.", "AM", "P.M.", "PM").Replace(clock)
	clock = strings.NewReplacer(" Z+", "+", " Z-", "-", " Z", "Z", " +", "+", " -", "-", " AM", "AM", " PM", "PM").Replace(clock)
	text := day.Format("2006-01-02T") + clock
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02T3:04:05PM", "2006-01-02T3:04PM"} {
		if moment, ok := ParseLayouts(text, layout); ok {
			return moment, LocalTime, nil
		}
		if moment, ok := ParseLayouts(text, layout+"Z07:00", layout+"Z0700", layout+"Z07"); ok {
			return moment, Instant, nil
		}
	}
	return time.Time{}, 0, errNotADate
}

// ParseLayouts reads text by the first of the layouts that fits it.
func ParseLayouts(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if moment, err := time.Parse(layout, text); err == nil {
			return moment, true
		}
	}
	return time.Time{}, false
}
