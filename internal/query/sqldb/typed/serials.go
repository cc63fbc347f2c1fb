package typed

import (
	"slices"
	"strings"

	"scalepad-mcp/internal/value/names"
)

// isSerial goes by the column's name, as files and sources declare nothing.
func (m meaning) isSerial() bool {
	return slices.ContainsFunc(m.madeOf, func(column *origin) bool { return strings.Contains(strings.ToLower(column.Name), "serial") })
}

// noteFillers tells where two columns of serial numbers share a filler, by which unrelated devices match.
// A statement that names a filler has allowed for it.
func (c *compiler) noteFillers(a, b value) {
	if a.madeOf == nil || b.madeOf == nil || !a.isSerial() && !b.isSerial() {
		return
	}
	theirs := c.fillersOf(b)
	shared := slices.DeleteFunc(c.fillersOf(a), func(filler string) bool { return !slices.Contains(theirs, filler) || slices.Contains(c.texts, filler) })
	if len(shared) > 0 {
		c.note("Both sides have fillers in place of serial numbers, by which unrelated devices match. Leave them out with NOT IN (%s), and match those devices by name.",
			quoted(shared, maxListedValues/3))
	}
}

func (c *compiler) fillersOf(v value) (fillers []string) {
	for _, column := range v.madeOf {
		for _, text := range c.foldedTexts(column) {
			if names.SerialKey(text) == "" {
				fillers = append(fillers, text)
			}
		}
	}
	return union(fillers, nil)
}
