package typed

import (
	"math"
	"slices"
	"strconv"

	"github.com/sqlc-dev/meyer/ast"

	"scalepad-mcp/internal/query/sqldb/refusal"
)

// The number of a month, quarter or week starts again each year. This file refuses arithmetic that overlooks that.

// The highest number of each part of a date that starts again at 1.
const (
	quartersInYear = 4
	monthsInYear   = 12
	daysInMonth    = 31
	weeksInYear    = 53
	daysInYear     = 366
)

// cyclic is what a number has to do with the parts of a date.
type cyclic struct {
	cycle       int        // the highest value of the part that it is, such as 12 for a month; otherwise 0
	added       float64    // the constants that were added to it since; NaN if more than constants were
	isYearMonth bool       // it is a year and a month in one number, such as 202703
	hasYears    bool       // it is calculated from a year
	differences []ast.Expr // those that it is calculated from, of the compiler's yearless
}

// with adds what a value passes on to any that is calculated from it.
func (y cyclic) with(part cyclic) cyclic {
	y.hasYears = y.hasYears || part.hasYears
	for _, difference := range part.differences {
		if !slices.Contains(y.differences, difference) {
			y.differences = append(slices.Clip(y.differences), difference)
		}
	}
	return y
}

// asPart marks a value as the named part of a date.
func (v value) asPart(name string) value {
	cycles := map[string]int{"quarter": quartersInYear, "month": monthsInYear, "week": weeksInYear, "day": daysInMonth, "doy": daysInYear}
	v.role, v.cyclic = datePart, cyclic{cycle: cycles[name], hasYears: among("year isoyear", name), isYearMonth: name == "yearmonth"}
	return v
}

// withinCycle refuses a calculated bound that a part of a date can never reach.
// In January, month(d) = month(today()) - 1 asks for month 0, and would find nothing.
func (c *compiler) withinCycle(part, bound value) value {
	isCalculated := bound.cycle != 0 && bound.added != 0 || bound.cycle == 0 && bound.role == datePart
	if part.cycle == 0 || part.added != 0 || !isCalculated {
		return bound
	}
	err := refusal.Dates.New("The SQL adds to or subtracts from a part of a date, and the result is not between 1 and %d.", part.cycle).
		Then("Shift the date itself, as in month_of(d) = month_of(date(today(), '-1 month')), or use quarter_start(-1).")
	bound.sql = c.refuseIf(bound.sql+" NOT BETWEEN 1 AND "+strconv.Itoa(part.cycle), err, bound.sql)
	return bound
}

// followCycles follows the parts of dates through a op b. It records a difference such as month(a) - month(b),
// which is -11 from December to January, until the years are added to it or it is wrapped round.
func (c *compiler) followCycles(expr ast.Expr, op ast.Operator, result, a, b value) value {
	isSum := op == ast.OpAdd || op == ast.OpSub
	if op == ast.OpSub && a.cycle == daysInMonth && b.cycle == daysInMonth && !endsMonth(expr) {
		c.note("%s compares days of the month, whatever their months. For the days from one date to another, write days_between(from, to).", c.written(expr))
	}
	switch {
	case isSum && a.isYearMonth && (b.isYearMonth || b.literal != nil && math.Mod(b.number(), 100) != 0): // 100 is a whole year
		return c.fail(refusal.Dates.New("%s is wrong across the turn of a year, where 202701 follows 202612.", c.written(expr)).
			Then("Write datediff(month, from, to), or shift the date itself, as in month_of(date(d, '-1 month'))."))
	case isSum && result.hasYears:
		c.allow(result)
	case op == ast.OpSub && a.cycle == b.cycle && a.cycle != 0 && a.cycle != daysInMonth:
		c.yearless = append(c.yearless, expr)
		result.cyclic = result.with(cyclic{differences: []ast.Expr{expr}})
		result.added = a.added - b.added
	case op == ast.OpSub && b.cycle == 0:
		result.cycle, result.added = a.cycle, a.added-b.number()
	case op == ast.OpAdd && b.cycle == 0 && a.literal == nil:
		result.cycle, result.added = a.cycle, a.added+b.number()
	case op == ast.OpAdd && a.cycle == 0:
		result.cycle, result.added = b.cycle, b.added+a.number()
	case op == ast.OpDiv && a.cycle == monthsInYear && b.number() == 3: // (month(d) + 2) / 3 counts quarters from 1, and (month(d) - 1) / 3 from 0
		result.cycle, result.added = quartersInYear, math.Floor(a.added/3)
	case op == ast.OpMod:
		c.allowWrapped(a)
	}
	return result
}

// endsMonth reports whether an expression asks for a month's last day, as day(last_day(d)) - day(d) soundly does.
func endsMonth(expr ast.Expr) (found bool) {
	ast.Walk(expr, func(node ast.Node) bool {
		call, isCall := node.(*ast.FuncCall)
		found = found || isCall && among("last_day eomonth", functionName(call))
		return !found
	})
	return found
}

// number is NaN unless the value is a number written out.
func (v value) number() float64 {
	if v.literal != nil {
		if number, err := strconv.ParseFloat(*v.literal, 64); err == nil {
			return number
		}
	}
	return math.NaN()
}

func (c *compiler) allow(v value) {
	c.yearless = slices.DeleteFunc(c.yearless, func(difference ast.Expr) bool { return slices.Contains(v.differences, difference) })
}

// allowWrapped allows the dividend of (month(a) - month(b) + 12) % 12. Without the 12 added, its remainder can be negative.
func (c *compiler) allowWrapped(dividend value) {
	if dividend.added > 0 {
		c.allow(dividend)
	}
}

// checkYearless comes last, as the years may be added in an outer query.
func (c *compiler) checkYearless() {
	if len(c.yearless) > 0 {
		c.fail(refusal.Dates.New("%s leaves out the years, so it is wrong for dates in different years.", c.written(c.yearless[0])).
			Then("Write datediff(month, from, to), with quarter, week or day in place of month if need be. For any year, write (month(to) - month(from) + 12) %% 12."))
	}
}
