package search

import (
	"strings"

	"scalepad-mcp/internal/tool/search/words"
)

// shortestWithWrongKey is the length from which a wrong letter counts as a typo. Shorter words, such as "plate" and "place", are too alike.
const shortestWithWrongKey = 6

func (t *index) knows(word, stem string) bool {
	_, isPhrase := t.phrases[word]
	return isPhrase || t.terms[stem] != "" || t.verbs[word] != 0
}

// respell returns the likeliest word that is one typo away, if there is one.
// It trusts the first letter, which people seldom get wrong.
func (t *index) respell(word string) string {
	if len(word) < words.ShortestMended {
		return ""
	}
	for meant := range strings.FieldsSeq(t.spellings[word[:1]]) {
		if oneTypoApart(word, meant) {
			return words.Singular(meant)
		}
	}
	return ""
}

// oneTypoApart allows a letter that is missing, extra, wrong, or swapped with the next.
func oneTypoApart(typed, meant string) bool {
	wrongKeyCounts := len(typed) >= shortestWithWrongKey
	for typed != "" && meant != "" && typed[0] == meant[0] {
		typed, meant = typed[1:], meant[1:]
	}
	switch len(typed) - len(meant) {
	case -1:
		return typed == meant[1:]
	case 1:
		return typed[1:] == meant
	case 0:
		swapped := len(typed) > 1 && typed[0] == meant[1] && typed[1] == meant[0] && typed[2:] == meant[2:]
		return swapped || wrongKeyCounts && typed != "" && typed[1:] == meant[1:]
	default:
		return false
	}
}
