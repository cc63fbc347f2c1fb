package typed

import (
	"regexp"
	"slices"
	"strings"

	"scalepad-mcp/internal/query/sqldb/builtin"
	"scalepad-mcp/internal/query/sqldb/refusal"
)

// Varied describes a text column whose rows hold values of different fields: a number in one, a date or a word in the next.
type Varied struct {
	By      []string // the columns that say which field a row's value is of
	SumNote string   // what a total of the column could be mistaken for
}

// isVaried reports whether a value is one of a Varied column's, perhaps through a CASE, coalesce() or a UNION.
func (m meaning) isVaried() bool {
	isVaried := func(from *origin) bool { return from != nil && from.Varied != nil }
	return (m.typ == Text || m.typ == unknown) && m.role != exact && !m.isReworded && (isVaried(m.origin) || slices.ContainsFunc(m.madeOf, isVaried))
}

func (t *Table) hasVaried() bool {
	return slices.ContainsFunc(t.Columns, func(column Column) bool { return column.Varied != nil })
}

var wholeMonthOrDay = regexp.MustCompile(`^(19|20)\d\d-(0[1-9]|1[0-2])(-\d\d)?$`)

// variedLike reads a varied value as a number or a date, where it is compared with one.
// The rows of other fields then fail to match, rather than stop the statement.
func variedLike(op string, v, other value) value {
	const digits = "[0-9][0-9]"
	const day = digits + digits + "-" + digits + "-" + digits
	switch {
	case !v.isVaried():
		return v
	case other.isDate() || other.isString() && wholeMonthOrDay.MatchString(*other.literal):
		return derive(Moment, "day_or_moment(CASE WHEN %[1]s GLOB '"+day+"' OR %[1]s GLOB '"+day+"T*Z' THEN %[1]s END)", v)
	case other.isNumeric() || isOrdering(op) && other.isString() && builtin.IsNumber(*other.literal):
		otherwise := " WHEN %[1]s = 'true' THEN 1 WHEN %[1]s = 'false' THEN 0"
		if !isOrdering(op) {
			otherwise += " ELSE %[1]s"
		}
		number := derive(Number, "CASE WHEN CAST(%[1]s AS NUMERIC) = CAST(%[1]s AS TEXT) THEN CAST(%[1]s AS NUMERIC)"+otherwise+" END", v).amountOf(v)
		if !isOrdering(op) {
			number.typ = unknown // an IN may go on to list a word
		}
		return number
	}
	return v
}

// fields reuses the check of billing periods for a Varied column: a sum must keep to one field, as it must to one period.
func (it *item) fields(varied *Varied) *billing {
	var parts []string
	for _, name := range varied.By {
		parts = append(parts, it.alias+"."+Quote(name))
	}
	return &billing{
		column: strings.Join(varied.By, ", "), varied: varied,
		sql:       func() string { return "(" + strings.Join(parts, " || '.' || ") + ")" },
		allowance: func() allowance { return overlooked },
	}
}

func mixedFields(call, clause string, varied *Varied) error {
	return refusal.Value.New("%s would mix different fields, or count one change in two tables.", call).
		Then("Add %s %s, or keep to one %s with WHERE.", clause, strings.Join(varied.By, ", "), strings.Join(varied.By, " and one "))
}
