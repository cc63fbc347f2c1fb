package builtin

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"scalepad-mcp/internal/value/dates"
)

// Period reads a year, a half, a quarter or a month: 2027, 2027-H1, 2027-Q1, 2027-03 or March 2027. It returns its first day and its length.
func Period(text string) (first time.Time, months int, ok bool) {
	text = strings.ToUpper(strings.TrimSpace(text))
	for _, part := range []struct {
		name          string
		start, months int
	}{{"Q1", 0, 3}, {"Q2", 3, 3}, {"Q3", 6, 3}, {"Q4", 9, 3}, {"H1", 0, 6}, {"H2", 6, 6}} {
		if before, after, found := strings.Cut(text, part.name); found {
			year, err := time.Parse("2006", strings.Trim(before+after, "- "))
			return year.AddDate(0, part.start, 0), part.months, err == nil
		}
	}
	for _, layout := range []string{"2006-1", "2006/1", "January 2006", "Jan 2006"} {
		if month, err := time.Parse(layout, text); err == nil {
			return month, 1, true
		}
	}
	year, err := time.Parse("2006", text)
	return year, 12, err == nil
}

// Span returns the first and last moments that a text means. What names no zone is in the one given.
func Span(text string, zone *time.Location) (first, last time.Time, err error) {
	until := func(next time.Time) time.Time { return dates.In(next, zone).Add(-time.Nanosecond) }
	if day, months, ok := Period(text); ok {
		return dates.In(day, zone), until(day.AddDate(0, months, 0)), nil
	}
	moment, precision, err := dates.Parse(text)
	switch precision {
	case dates.Day:
		return dates.In(moment, zone), until(moment.AddDate(0, 0, 1)), nil
	case dates.LocalTime:
		moment = dates.In(moment, zone)
	}
	return moment, moment, err
}

// clock is a moment in the zone, or a day as its midnight in UTC.
type clock struct {
	time.Time
	isDay bool
	zone  *time.Location
}

// read takes a period for its first day.
func (e *Env) read(text string) (clock, error) {
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return clock{day, true, e.Zone}, nil
	}
	moment, precision, err := dates.Parse(text)
	switch precision {
	case dates.Instant:
		moment = moment.In(e.Zone)
	case dates.LocalTime:
		moment = dates.In(moment, e.Zone)
	case dates.Day:
	default:
		if day, _, ok := Period(text); ok {
			return clock{day, true, e.Zone}, nil
		}
	}
	return clock{moment, precision == dates.Day, e.Zone}, err
}

func (c clock) text() string {
	if c.isDay {
		return c.Format(time.DateOnly)
	}
	return c.Format(time.RFC3339Nano)
}

// wall is what the clocks show, as a time in UTC.
func (c clock) wall() time.Time {
	_, offset := c.Zone()
	return c.UTC().Add(time.Duration(offset) * time.Second)
}

func (c clock) moment() time.Time {
	if c.isDay {
		return dates.In(c.Time, c.zone)
	}
	return c.Time
}

// wallClock hands a date to SQLite's own functions, which know no zone. Anything else passes as it is.
func (e *Env) wallClock(call sqlite3.Context, args ...sqlite3.Value) {
	if args[0].Type() == sqlite3.TEXT {
		if date, err := e.read(args[0].Text()); err == nil {
			call.ResultText(date.Format("2006-01-02 15:04:05.999"))
			return
		}
	}
	call.ResultValue(args[0])
}

// MidnightDay returns the day that ScalePad means by a timestamp at midnight UTC.
func MidnightDay(text string) (day string, ok bool) {
	day, clock, found := strings.Cut(text, "T00:00:00")
	zone := strings.TrimLeft(clock, ".0")
	return day, len(day) == len(time.DateOnly) && (!found || zone == "" || zone == "Z" || zone == "+00:00")
}

// dated reads the first argument as a date. A blank gives null, and other text stops the statement.
func (e *Env) dated(work func(call sqlite3.Context, date clock, args []string)) textFunction {
	return func(call sqlite3.Context, args []string) {
		if date, err := e.read(args[0]); err == nil {
			work(call, date, args[1:])
		} else if args[0] != "" {
			e.fail(call, NotADate(args[0], err))
		}
	}
}

// between serves a function of two dates and a unit.
func (e *Env) between(count func(from, to clock, unit string) int64) textFunction {
	return e.dated(func(call sqlite3.Context, from clock, rest []string) {
		e.dated(func(call sqlite3.Context, to clock, unit []string) { call.ResultInt64(count(from, to, unit[0])) })(call, rest)
	})
}

func number(text string) float64 {
	parsed, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return parsed
}

const secondsInDay = 24 * 60 * 60

// Length returns a unit's months or, for a shorter one, its seconds. Both are 0 for what is no unit.
func Length(unit string) (months, seconds int64) {
	switch unit {
	case "year":
		return 12, 0
	case "quarter":
		return 3, 0
	case "month":
		return 1, 0
	case "week":
		return 0, 7 * secondsInDay
	case "day":
		return 0, secondsInDay
	case "hour":
		return 0, 60 * 60
	case "minute":
		return 0, 60
	case "second":
		return 0, 1
	}
	return 0, 0
}

// addMonths stays within the month that it reaches: 31 March less a month is the last of February.
func addMonths(date time.Time, months int) time.Time {
	last := time.Date(date.Year(), date.Month()+time.Month(months)+1, 0, 0, 0, 0, 0, time.UTC).Day()
	return date.AddDate(0, months, min(last-date.Day(), 0))
}

// shift adds an amount of a unit. A day stays a day unless hours, minutes or seconds are added.
func shift(call sqlite3.Context, date clock, args []string) {
	const daysInMonth, maxAmount = 30, 1e9
	amount := number(args[0])
	if !(math.Abs(amount) < maxAmount) {
		return
	}
	months, seconds := Length(args[1])
	wholeMonths, rest := math.Modf(amount * float64(months))
	days, rest := math.Modf(rest*daysInMonth + amount*float64(seconds)/secondsInDay)
	if months == 0 && seconds < secondsInDay {
		date, days, rest = clock{Time: date.moment()}, 0, days+rest
	}
	date.Time = addMonths(date.Time, int(wholeMonths)).AddDate(0, 0, int(days))
	if !date.isDay {
		date.Time = time.Unix(date.Unix()+int64(math.Round(rest*secondsInDay)), int64(date.Nanosecond())).In(date.Location())
	}
	if 0 <= date.Year() && date.Year() <= 9999 {
		call.ResultText(date.text())
	}
}

// truncate returns the wall clock at the start of a unit. A week starts on Monday, as Go's zero time does.
func truncate(date clock, unit string) time.Time {
	months, seconds := Length(unit)
	if months == 0 {
		return date.wall().Truncate(time.Duration(seconds) * time.Second)
	}
	return time.Date(date.Year(), date.Month()-(date.Month()-1)%time.Month(months), 1, 0, 0, 0, 0, time.UTC)
}

func startOf(call sqlite3.Context, date clock, args []string) {
	layout := time.DateOnly
	if months, seconds := Length(args[0]); months == 0 && seconds < secondsInDay {
		layout = time.DateTime
	}
	call.ResultText(truncate(date, args[0]).Format(layout))
}

func monthsBetween(from, to time.Time) int64 {
	return int64(to.Year()-from.Year())*12 + int64(to.Month()-from.Month())
}

// boundaries counts how often a new unit begins between two dates.
func boundaries(from, to clock, unit string) int64 {
	first, last := truncate(from, unit), truncate(to, unit)
	months, seconds := Length(unit)
	if months > 0 {
		return monthsBetween(first, last) / months
	}
	if seconds < secondsInDay { // the clocks may have changed in between
		return (to.moment().Unix() - to.wall().Unix() + last.Unix() - (from.moment().Unix() - from.wall().Unix() + first.Unix())) / seconds
	}
	return (last.Unix() - first.Unix()) / seconds
}

// wholeUnits counts the units that have passed in full.
func wholeUnits(from, to clock, unit string) int64 {
	first, last := from.wall(), to.wall()
	switch months, seconds := Length(unit); {
	case last.Before(first):
		return -wholeUnits(to, from, unit)
	case months > 0:
		passed := monthsBetween(first, last)
		if last.Day() < first.Day() || addMonths(first, int(passed)).After(last) { // 31 January to 28 February is no month
			passed--
		}
		return passed / months
	case seconds < secondsInDay:
		return (to.moment().Unix() - from.moment().Unix()) / seconds
	default:
		return (last.Unix() - first.Unix()) / seconds
	}
}

func field(call sqlite3.Context, date clock, args []string) {
	isoYear, week := date.ISOWeek()
	var part int
	switch args[0] {
	case "year":
		part = date.Year()
	case "isoyear":
		part = isoYear
	case "quarter":
		part = (int(date.Month()) + 2) / 3
	case "month":
		part = int(date.Month())
	case "week":
		part = week
	case "day":
		part = date.Day()
	case "doy":
		part = date.YearDay()
	case "dow":
		part = int(date.Weekday())
	case "isodow":
		part = (int(date.Weekday())+6)%7 + 1
	case "hour":
		part = date.Hour()
	case "minute":
		part = date.Minute()
	case "second":
		part = date.Second()
	}
	call.ResultInt(part)
}

// layOut takes one of Go's layouts.
func layOut(call sqlite3.Context, date clock, args []string) { call.ResultText(date.Format(args[0])) }

func (*Env) epoch(call sqlite3.Context, date clock, _ []string) {
	call.ResultInt64(date.moment().Unix())
}
