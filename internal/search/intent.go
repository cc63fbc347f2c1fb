package search

import (
	"slices"
	"strings"

	"scalepad-mcp/internal/catalog"
	"scalepad-mcp/internal/search/words"
)

// How much of its score a tool keeps when its effect is not one that was asked for.
const (
	otherChange   = 0.65 // "add a guest" is an update to ScalePad
	changeUnasked = 0.5  // the query has no verb: most such want to read
	opposite      = 0.35 // a change for a question, or a read for an order
)

// intent is the set of effects that a query asks for, one bit for each.
type intent uint8

const reading = intent(1 << catalog.Read)

// intentOf goes by the verb or question word that opens each clause. Where that
// settles nothing, a verb elsewhere ("note delete") allows its effects beside reading.
func (t *tables) intentOf(query string) intent {
	var opening, elsewhere intent
	for clause := range strings.FieldsFuncSeq(query, endsClause) {
		rest := words.Split(clause)
		for {
			_, length := words.Longest(t.leadIns, rest)
			if length == 0 {
				break
			}
			rest = rest[length:]
		}
		opening |= t.openingVerb(rest)
		for _, word := range rest {
			elsewhere |= t.verbs[word]
		}
	}
	switch {
	case opening == reading, opening != 0 && opening&reading == 0:
		return opening
	case elsewhere&^reading != 0:
		return elsewhere | reading
	default:
		return 0
	}
}

// openingVerb takes an unknown word before an article ("terminate the lease") as an order to change something.
func (t *tables) openingVerb(clause []string) intent {
	verb, length := words.Longest(t.verbs, clause)
	if length > 0 || len(clause) < 2 {
		return verb
	}
	if _, known := t.phrases[clause[0]]; !known && slices.Contains([]string{"the", "a", "an"}, clause[1]) {
		return 1<<catalog.Update | 1<<catalog.Delete
	}
	return 0
}

func endsClause(r rune) bool { return strings.ContainsRune(",;:.?!\n", r) }

func (i intent) suits(effect catalog.Effect) float64 {
	switch {
	case i&(1<<effect) != 0, i == 0 && effect == catalog.Read:
		return 1
	case i == 0:
		return changeUnasked
	case i != reading && effect != catalog.Read:
		return otherChange
	default:
		return opposite
	}
}
