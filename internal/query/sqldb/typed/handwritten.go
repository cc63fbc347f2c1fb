package typed

import "time"

// isHandwritten reports whether a value comes from a spreadsheet's column of this type.
func (v value) isHandwritten(typ Type) bool {
	return v.origin != nil && v.origin.Handwritten && v.origin.Type == typ && (v.typ == typ || v.typ == unknown)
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
	const sortable = "CASE WHEN %[1]s GLOB '[0-9][0-9][0-9][0-9]-[0-9][0-9]*' THEN %[1]s ELSE date_text(day_or_moment(%[1]s), '2006-01-02 15:04:05') END"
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
