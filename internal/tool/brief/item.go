package brief

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"scalepad-mcp/internal/query/tables"
)

const (
	maxTextRunes = 80
	maxTallied   = 8
)

// item is one object of a brief.
type item map[string]any

func (i item) text(field string) string {
	text, _ := i[field].(string)
	return text
}

func (i item) number(field string) float64 {
	digits, _ := i[field].(json.Number)
	number, _ := digits.Float64() // 0 for a null
	return number
}

// merge adds a row's fields. One whose name has a dot goes into a nested object.
func (i item) merge(row item) {
	for path, value := range row {
		outer, inner, isNested := strings.Cut(path, ".")
		if !isNested {
			i[path] = value
			continue
		}
		if i[outer] == nil {
			i[outer] = item{}
		}
		i[outer].(item).merge(item{inner: value})
	}
}

// commonest counts by label. The rarest labels share one entry, "all others", so that the counts still add up.
func commonest(rows []item) map[string]int {
	slices.SortFunc(rows, func(a, b item) int {
		return cmp.Or(cmp.Compare(b.number("count"), a.number("count")), cmp.Compare(a.text("label"), b.text("label")))
	})
	counts := map[string]int{}
	for place, row := range rows {
		label := cmp.Or(row.text("label"), "not_reported")
		if place >= maxTallied {
			label = "all others"
		}
		if count := int(row.number("count")); count > 0 {
			counts[label] += count
		}
	}
	return counts
}

func clip(text string) string { return clipTo(text, maxTextRunes) }

func clipTo(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}

// capitalised spells a field's label as its product does: in_progress becomes "In Progress" or, with no separator, "InProgress".
func capitalised(field, separator string) func(item) {
	return func(row item) {
		if row.text(field) == "" {
			return
		}
		words := strings.FieldsFunc(row.text(field), func(r rune) bool { return r == '_' })
		for i, word := range words {
			first, size := utf8.DecodeRuneInString(word)
			words[i] = string(unicode.ToUpper(first)) + word[size:]
		}
		row[field] = strings.Join(words, separator)
	}
}

func addSubunits(row item) {
	if row["price"] != nil {
		row["cost_subunits"] = tables.Subunits(row.number("price"), row.text("currency"))
	}
}
