package typed

import (
	"slices"
	"time"

	"scalepad-mcp/internal/query/sqldb/builtin"
)

// isHandwritten reports whether a value comes from a spreadsheet's column of this type.
func (v value) isHandwritten(typ Type) bool {
	return v.origin != nil && v.origin.Handwritten && v.origin.Type == typ && (v.typ == typ || v.typ == unknown)
}

// datedLike reads a spreadsheet's text as dates where it is ordered against one, as 3/15/2026 would otherwise come after 2027-01-01.
// A month or quarter equals each of its days. Other text that begins with its year is in order already.
func (c *compiler) datedLike(v, bound value) value {
	if !v.isHandwritten(Text) || bound.literal == nil {
		return v
	}
	text := *bound.literal + "-01" // a month counts too
	_, err := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))])
	_, _, isPeriod := builtin.Period(*bound.literal)
	if (err == nil || isPeriod) && c.holdsPeriods(v.origin) || err != nil && isPartOfYear(*bound.literal) {
		return apply(Moment, "day_or_moment", v)
	}
	if err != nil {
		return v
	}
	c.zone()
	const sortable = "CASE WHEN %[1]s GLOB '[0-9][0-9][0-9][0-9]-[0-9][0-9]*' THEN %[1]s ELSE date_text(day_or_moment(%[1]s), '2006-01-02 15:04:05') END"
	return derive(Text, "substr("+sortable+", 1, %[2]s)", v, integerValue(len(*bound.literal))) // a day or month takes in all its moments
}

// isPartOfYear reports whether a text is a month, quarter or half. Four digits alone may be any number.
func isPartOfYear(text string) bool {
	_, months, ok := builtin.Period(text)
	return ok && months < 12
}

func (c *compiler) holdsPeriods(column *origin) bool {
	return c.Texts != nil && slices.ContainsFunc(c.foldedTexts(column), isPartOfYear)
}

// periodAsWritten spells a month or quarter as a spreadsheet's column does, so that '2026-Q3' equals Q3 2026.
func (c *compiler) periodAsWritten(v, sought value) value {
	if c.Texts == nil || !v.isHandwritten(Text) || !sought.isString() || !isPartOfYear(*sought.literal) {
		return sought
	}
	first, months, _ := builtin.Period(*sought.literal)
	spellings := slices.DeleteFunc(slices.Clone(c.foldedTexts(v.origin)), func(text string) bool {
		start, length, ok := builtin.Period(text)
		return !ok || length != months || !start.Equal(first)
	})
	if len(spellings) == 1 {
		return textValue(spellings[0])
	}
	if len(spellings) > 1 {
		c.note("%s.%s spells one period as %s. List each with IN.", v.origin.table.Name, v.origin.Name, quoted(spellings, maxListedValues/10))
	}
	return sought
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
