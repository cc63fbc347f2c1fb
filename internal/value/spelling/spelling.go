// Package spelling matches an identifier, such as an argument or a column, to a known one, and suggests the nearest.
package spelling

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"scalepad-mcp/internal/fault"
)

// MaxChoices is how many valid names a message lists.
const MaxChoices = 14

const (
	maxSuggestions = 4
	maxCompared    = 80 // bytes of a misspelled word
)

// Fold reduces a name to lower case without separators, so that pageSize, page_size and Page-Size are one.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == '.' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// Match finds word among the candidates: exactly, or else as the only one that folds to the same.
func Match(word string, candidates []string) (string, bool) {
	if slices.Contains(candidates, word) {
		return word, true
	}
	folded, match, matches := Fold(word), "", 0
	for _, candidate := range candidates {
		if Fold(candidate) == folded {
			match = candidate
			matches++
		}
	}
	return match, matches == 1
}

// Nearest returns the few candidates that word was most likely meant to be, best first.
func Nearest(word string, candidates []string) []string {
	word = Fold(fault.Clip(word, maxCompared))
	distances := map[string]int{}
	var near []string
	for _, candidate := range candidates {
		folded := Fold(candidate)
		distance := levenshtein.ComputeDistance(word, folded)
		if len(word) > 2 && len(folded) > 2 && (strings.Contains(folded, word) || strings.Contains(word, folded)) {
			distance = min(distance, 1+distance/8) // one holds the other: client, client.id
		} else if distance > max(2, len(word)/3) || distance >= len(folded) {
			continue
		}
		if _, seen := distances[candidate]; !seen {
			distances[candidate] = distance
			near = append(near, candidate)
		}
	}
	slices.SortFunc(near, func(a, b string) int {
		return cmp.Or(distances[a]-distances[b], len(a)-len(b), strings.Compare(a, b))
	})
	return near[:min(len(near), maxSuggestions)]
}

// Suggest returns the advice for an unknown name: the nearest candidates, or else the valid ones.
func Suggest(word string, candidates []string) string {
	if near := Nearest(word, candidates); len(near) > 0 {
		return "did you mean " + strings.Join(near, " or ") + "?"
	}
	switch {
	case len(candidates) == 0:
		return "none is taken here"
	case len(candidates) > MaxChoices:
		return fmt.Sprintf("use one of %s and %d more", strings.Join(candidates[:MaxChoices], ", "), len(candidates)-MaxChoices)
	default:
		return "use one of " + strings.Join(candidates, ", ")
	}
}
