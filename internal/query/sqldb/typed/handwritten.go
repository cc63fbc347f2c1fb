package typed

import (
	"time"

	"scalepad-mcp/internal/query/sqldb/refusal"
)

// isHandwritten reports whether a value comes from a spreadsheet's column of this type.
func (v value) isHandwritten(typ Type) bool {
	return v.origin != nil && v.origin.Handwritten && v.origin.Type == typ && (v.typ == typ || v.typ == unknown)
}

// calculable reads a spreadsheet's text as numbers, where SQLite would take 1,200 for 1 and $900 for 0. A word is null.
func (c *compiler) calculable(v value) value {
	if !v.isHandwritten(Text) {
		return v
	}
	return c.numberIn(v, errNoPlainNumber(v))
}

// checkCast lets a cast take the 8 of 8 GB, but not the 1 of 1,200 or the 0 of $900.
func (c *compiler) checkCast(v value, sql string) string {
	if !v.isHandwritten(Text) {
		return sql
	}
	return c.refuseIf(derive(condition, "%[1]s GLOB '*[0-9],[0-9]*' OR trim(%[1]s) GLOB '[^0-9.+-]*[0-9]*'", v).sql, errNoPlainNumber(v), sql)
}

func errNoPlainNumber(v value) error {
	return refusal.Value.New("The SQL calculates with %s, which is text, and some of it is more than a plain number, as $1,200 and 8 GB are.", v.origin.Name).
		Then("Look at its values. Take out all but the number, as in replace(replace(%s, '$', ''), ',', '').", v.origin.Name)
}

// datedLike reads a spreadsheet's text as dates where it is ordered against one, as 3/15/2026 would otherwise come after 2027-01-01.
// Text that begins with its year is in order already.
func (c *compiler) datedLike(v, bound value) value {
	if !v.isHandwritten(Text) || !bound.isString() {
		return v
	}
	text := *bound.literal + "-01" // a month counts too
	if _, err := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))]); err != nil {
		return v
	}
	c.zone()
	const sortable = "CASE WHEN %[1]s GLOB '[0-9][0-9][0-9][0-9]-[0-9][0-9]*' THEN %[1]s ELSE date_text(%[1]s, '2006-01-02 15:04:05') END"
	return derive(Text, "substr("+sortable+", 1, %[2]s)", v, integerValue(len(*bound.literal))) // a day or month takes in all its moments
}

// asWritten gives a spreadsheet's true and false their words back, for LIKE 'y%' and LIKE 'true'.
func asWritten(v, pattern value) value {
	if !v.isHandwritten(Boolean) || !pattern.isString() {
		return v
	}
	switch matches := likeMatcher(*pattern.literal); {
	case matches("yes") || matches("no"):
		return derive(Text, "CASE %s WHEN 1 THEN 'yes' WHEN 0 THEN 'no' END", v)
	case matches("true") || matches("false"):
		return derive(Text, "CASE %s WHEN 1 THEN 'true' WHEN 0 THEN 'false' END", v)
	}
	return v
}
