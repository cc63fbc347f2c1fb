package typed

import (
	"strings"

	"scalepad-mcp/internal/value/names"
)

// noteNearMatches tells of a file's texts that match nothing as written, but would without a leading # or a remark in brackets, or with the surname last.
func (c *compiler) noteNearMatches(listed, other value) {
	if len(listed.madeOf) != 1 || !listed.madeOf[0].Handwritten || listed.isReworded || other.madeOf == nil || other.isReworded || other.isClient() {
		return
	}
	column := listed.madeOf[0]
	var known map[string]bool
	for _, text := range c.textsIn(column) {
		meant, fix := respelt(text, column.Name)
		if fix == "" {
			continue
		}
		if known == nil {
			known = map[string]bool{}
			for _, from := range other.madeOf {
				for _, name := range c.foldedTexts(from) {
					known[name] = true
				}
			}
		}
		if known[names.Fold(meant)] && !known[names.Fold(text)] {
			c.note("%s.%s has values such as %s, which do not match %s as written. Compare %s.",
				column.table.Name, column.Name, quoted([]string{text}, 1), quoted([]string{meant}, 1), fix)
			return
		}
	}
}

// respelt returns a text's other common form, and the SQL that gives it. Both are empty if there is none.
func respelt(text, column string) (meant, sql string) {
	if number, hasMark := strings.CutPrefix(text, "#"); hasMark {
		return strings.TrimSpace(number), "ltrim(" + column + ", '# ')"
	}
	if remark := strings.LastIndex(text, "("); remark > 0 {
		return strings.TrimSpace(text[:remark]), "trim(replace(" + column + ", " + quoted([]string{text[remark:]}, 1) + ", ''))"
	}
	if last, first, hasComma := strings.Cut(text, ","); hasComma {
		return strings.TrimSpace(first) + " " + last, "trim(split_part(" + column + ", ',', 2) || ' ' || split_part(" + column + ", ',', 1))"
	}
	return "", ""
}
