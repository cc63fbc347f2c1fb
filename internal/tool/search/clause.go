package search

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"scalepad-mcp/internal/tool/search/words"
)

// clause is the words between two punctuation marks, each in three forms.
type clause struct {
	typed []string
	words []string // as the vocabulary spells them, with typos corrected
	stems []string
}

func (t *index) clausesOf(query string) []clause {
	var clauses []clause
	for text := range strings.FieldsFuncSeq(query, endsClause) {
		clauses = append(clauses, t.readClause(text))
	}
	return clauses
}

// readClause corrects typos, but not in a capitalised word, which is likely a name.
func (t *index) readClause(text string) clause {
	c := clause{typed: words.Fields(text), words: words.Split(text)}
	for at, word := range c.words {
		stem := words.Stem(word)
		if !c.capitalised(at) && !t.knows(word, stem) {
			// The word as typed is tried too, since a typo can spoil its singular: "devcies" gives "devcy".
			c.words[at] = cmp.Or(t.respell(word), t.respell(strings.ToLower(c.typed[at])), word)
			stem = words.Stem(c.words[at])
		}
		c.stems = append(c.stems, stem)
	}
	return c
}

func endsClause(r rune) bool { return strings.ContainsRune(",;:.?!\n", r) }

// inName reports whether a word is one of several capitalised ones in a row.
func (c clause) inName(at int) bool {
	return c.capitalised(at) && (c.capitalised(at-1) || c.capitalised(at+1))
}

// capitalised is true of "Summit", but not of "QBR" or "QBRs", nor of a clause's first word.
func (c clause) capitalised(at int) bool {
	if at < 1 || at >= len(c.typed) {
		return false
	}
	first, size := utf8.DecodeRuneInString(c.typed[at])
	second, _ := utf8.DecodeRuneInString(c.typed[at][size:])
	return unicode.IsUpper(first) && unicode.IsLower(second)
}
