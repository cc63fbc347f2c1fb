package review

import (
	"slices"
	"strings"
)

// isPercent recognises mfa_percent and percent_with_mfa.
func isPercent(name string) bool {
	first, _, _ := strings.Cut(strings.ReplaceAll(name, " ", "_"), "_")
	words := []string{"percent", "percentage", "pct", "%"}
	return hasWord(name, words...) || hasWord(first, words...)
}

// isOutOf100 reports whether a column of a table or a source holds a percentage.
func isOutOf100(name string) bool {
	return isPercent(name) || hasWord(name, "score", "probability") || slices.Contains([]string{"change_30_days", "change_90_days"}, name)
}
