package typed

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"scalepad-mcp/internal/query/sqldb/refusal"
)

// A month, quarter or week means little without its own year. This file looks at all the parts that a statement takes of dates,
// however it then compares or joins them, and tells where the turn of a year sets a part against the wrong year.

const weekAdvice = "Write date_trunc('week', d) for a week's Monday, or strftime('%G-%V', d) for its ISO year and number."

// takenPart is a part that the statement takes of a date.
type takenPart struct {
	name   string
	date   string // its SQL
	isName bool   // it is the month's name, which may be only a label
	near   bool   // the date is today, or is worked out from today alone
}

// takePart marks a value as the named part of a date.
func (c *compiler) takePart(v value, name string, date value) value {
	v = v.asPart(name)
	v.ofToday = c.recordPart(takenPart{name: name}, date)
	return v
}

// recordPart passes over dates that are written out, whose year the author knows.
func (c *compiler) recordPart(taken takenPart, date value) (near bool) {
	taken.date = date.sql
	if sql := constantSQL(date); sql != "" {
		if c.program.Zone == nil || !strings.Contains(sql, c.Now.In(c.program.Zone).Format(time.DateOnly)) {
			return false
		}
		taken.date, taken.near = sql, true
	}
	if !slices.Contains(c.parts, taken) {
		c.parts = append(c.parts, taken)
	}
	return taken.near
}

// recordWrap looks for CASE WHEN month(today()) = 1 THEN 12 ELSE month(today()) - 1 END among the options of a CASE.
func (c *compiler) recordWrap(options []value) {
	for _, step := range options {
		isEnd := func(other value) bool { return other.number() == 1 || other.number() == float64(step.cycle) }
		if strayIn(step) != "" && step.cycle != 0 && step.cycle <= monthsInYear && slices.ContainsFunc(options, isEnd) {
			c.wrapped = append(c.wrapped, step)
		}
	}
}

// constantSQL also looks through WITH p AS (SELECT today() AS d). It is empty for what is no constant.
func constantSQL(v value) string {
	if v.isConstant() {
		return v.sql
	}
	if v.direct && v.refs[0].item.relation != nil && !v.refs[0].item.relation.recursive {
		if options := v.refs[0].item.relation.options(v.refs[0].column); len(options) == 1 && v.refs[0].item.relation.cores[0].scope != nil {
			return constantSQL(options[0])
		}
	}
	return ""
}

// spellYear records the year of year(d) = 2027, which checkOwnYear may take for year(today()).
func (c *compiler) spellYear(part, bound value) {
	if part.isYear && bound.literal != nil {
		c.writtenYears = append(c.writtenYears, *bound.literal)
	}
}

func (c *compiler) partsNamed(names string, near bool) []takenPart {
	return slices.DeleteFunc(slices.Clone(c.parts), func(part takenPart) bool { return part.near != near || !among(names, part.name) })
}

func fieldOf(date, name string) string { return "date_field(" + date + ", '" + name + "')" }

// checkNewYear comes last, as a part and its year may stand in different clauses.
func (c *compiler) checkNewYear() {
	var checks []string
	for _, part := range c.partsNamed("quarter month week", true) {
		checks = append(checks, c.checkOwnYear(part))
	}
	if years := c.partsNamed("year", true); len(years) == 1 && !c.shiftsYears {
		for _, step := range c.wrapped {
			checks = append(checks, c.noteIf(step.outOfRange()+" AND "+fieldOf(years[0].date, "year")+" = "+fieldOf(c.today().sql, "year"),
				"The SQL steps a month or quarter across New Year, but keeps this year. "+shiftAdvice, "NULL"))
		}
	}
	if checks = append(checks, c.checkWholeWeeks()...); len(checks) > 0 {
		c.program.Precheck = "SELECT " + strings.Join(checks, ", ")
	}
}

// checkOwnYear catches a date that was shifted across New Year for its month, but not for its year.
// In January, month(today() - INTERVAL 1 MONTH) beside year(today()) is the December that is yet to come.
func (c *compiler) checkOwnYear(part takenPart) string {
	today, years := c.today().sql, c.partsNamed("year isoyear", true)
	own := fieldOf(part.date, part.name)
	// An earlier date with a later month, or the reverse.
	astray := fmt.Sprintf("(%s - %s) * boundaries_between(%s, %s, 'day') < 0", own, fieldOf(today, part.name), today, part.date)
	if len(years)+len(c.writtenYears) == 0 && c.ordersParts {
		return c.noteIf(astray, "The SQL compares "+part.name+"s by their numbers, which start again at New Year. Compare the dates themselves.", "NULL")
	}
	if thisYear := strconv.Itoa(c.Now.In(c.zone()).Year()); len(years) == 0 {
		if len(c.writtenYears) == 0 || slices.ContainsFunc(c.writtenYears, func(year string) bool { return year != thisYear }) {
			return "NULL"
		}
		years = []takenPart{{date: today}}
	}
	isSure := []string{strconv.FormatBool(!c.shiftsYears && !part.isName)}
	for _, year := range years {
		astray += " AND " + own + " <> " + fieldOf(year.date, part.name)
		isSure = append(isSure, fieldOf(year.date, "year")+" = "+fieldOf(today, "year"))
	}
	for _, year := range c.writtenYears {
		astray += " AND " + fieldOf(part.date, "year") + " <> CAST(" + quoteText(year) + " AS INTEGER)"
	}
	cause := "The SQL takes the " + part.name + " of a date on the other side of New Year, but the year of another date."
	advice := fmt.Sprintf("Compare whole periods, as in date_trunc('%[1]s', d) = date_trunc('%[1]s', today() - INTERVAL '1 %[1]s').", part.name)
	return c.refuseIf(astray+" AND "+strings.Join(isSure, " AND "), refusal.Dates.New("%s", cause).Then("%s", advice), c.noteIf(astray, cause+" Check that the year is the one meant. "+advice, "NULL"))
}

// checkWholeWeeks catches the calendar's year beside a week's number, which cuts the week of New Year in two.
func (c *compiler) checkWholeWeeks() (checks []string) {
	const cause = "The SQL numbers weeks within the calendar's year, which splits or mislabels the week of New Year."
	if !slices.ContainsFunc(c.partsNamed("week", false), func(week takenPart) bool {
		return c.cutsWeeks || slices.Contains(c.parts, takenPart{name: "year", date: week.date})
	}) {
		return nil
	}
	sought := c.partsNamed("week", true)
	if len(sought) == 0 {
		c.note("%s %s", cause, weekAdvice)
	}
	straddles := func(date string) string {
		monday := "date_start(" + date + ", 'week')"
		return fieldOf(monday, "year") + " <> " + fieldOf("date_shift("+monday+", 6, 'day')", "year")
	}
	for _, week := range sought {
		checks = append(checks, c.refuseIf(straddles(week.date), refusal.Dates.New(cause).Then("%s", weekAdvice), c.noteIf(straddles(c.today().sql), cause+" "+weekAdvice, "NULL")))
	}
	return checks
}

// wholeWeeks mends a strftime format that labels a week with the wrong kind of year, or a month with a week's year.
// %W and %U start again on 1 January, so their label is taken from the week's first day.
func (c *compiler) wholeWeeks(format string, date value) (string, value) {
	codes := strings.ReplaceAll(strings.Join(dateCode.FindAllString(format, -1), ""), "%", "")
	has := func(some string) bool { return strings.ContainsAny(codes, some) }
	toCalendar := strings.NewReplacer("%%", "%%", "%G", "%Y", "%g", "%y")
	switch hasDays := has("mobBqdevjF"); {
	case hasDays && !has("VWU"):
		return toCalendar.Replace(format), date
	case hasDays || !has("YyGg"):
		c.cutsWeeks = c.cutsWeeks || format == "%W" || format == "%U"
	case has("V"):
		return strings.NewReplacer("%%", "%%", "%Y", "%G", "%y", "%g").Replace(format), date
	case has("WU") && strings.Trim(codes, "YyGgWU") == "":
		first := "'weekday 0'"
		if has("W") {
			first = "'weekday 1'"
		}
		return toCalendar.Replace(format), derive(Day, "date(%s, '-6 days', "+first+")", c.wallClock(date))
	}
	return format, date
}
