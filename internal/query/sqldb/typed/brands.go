package typed

import (
	"regexp"
	"slices"
	"strings"

	"scalepad-mcp/internal/value/brands"
	"scalepad-mcp/internal/value/names"
)

// isBrand reports whether a value is a maker or a system, and so compares through brands.Key.
func (m meaning) isBrand() bool { return m.typ == Text && m.origin != nil && m.origin.Brands }

// key returns the form in which two spellings of one of the column's values are equal.
func (from *origin) key(text string) string {
	if from.Brands {
		return brands.Key(text)
	}
	return names.Fold(text)
}

// likeMatcher returns a test of a folded text against a pattern of LIKE.
func likeMatcher(pattern string) func(string) bool {
	wildcards := strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(strings.ToValidUTF8(names.Fold(pattern), "?")))
	return regexp.MustCompile("(?s)^" + wildcards + "$").MatchString
}

// likeOtherwise lists the brands that a pattern matches only in another spelling, as 'HP%' does Hewlett-Packard.
func likeOtherwise(from *origin, pattern string) (found []value) {
	matches, values := likeMatcher(pattern), from.values()
	keys := map[string]bool{}
	for _, known := range values {
		if slices.ContainsFunc(brands.Spellings(known), matches) {
			keys[brands.Key(known)] = true
		}
	}
	for _, known := range values {
		if keys[brands.Key(known)] && !matches(names.Fold(known)) {
			found = append(found, textValue(known))
		}
	}
	return found
}
