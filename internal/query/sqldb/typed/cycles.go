package typed

import (
	"strconv"

	"scalepad-mcp/internal/query/sqldb/refusal"
)

// asPart marks a value as the named part of a date.
func (v value) asPart(name string) value {
	v.role, v.cycle = datePart, map[string]int{"quarter": 4, "month": 12, "week": 53, "day": 31, "doy": 366}[name]
	return v
}

// withinCycle refuses a calculated bound that a part of a date can never reach.
// In January, month(d) = month(today()) - 1 asks for month 0, and would find nothing.
func (c *compiler) withinCycle(part, bound value) value {
	if part.cycle == 0 || bound.cycle != 0 || bound.role != datePart || bound.literal != nil {
		return bound
	}
	err := refusal.Dates.New("The SQL adds to or subtracts from a part of a date, and the result is not between 1 and %d.", part.cycle).
		Then("Shift the date itself, as in month_of(d) = month_of(date(today(), '-1 month')), or use quarter_start(-1).")
	bound.sql = c.refuseIf(bound.sql+" NOT BETWEEN 1 AND "+strconv.Itoa(part.cycle), err, bound.sql)
	return bound
}
