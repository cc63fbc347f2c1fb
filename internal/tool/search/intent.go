package search

import (
	"cmp"
	"slices"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/tool/search/words"
)

// How much of its score a tool keeps when its effect is not one that was asked for.
const (
	otherChange   = 0.65 // the query asks for another kind of change: "add a guest" is an update in ScalePad
	changeUnasked = 0.6  // the query has no verb, so it most likely wants a read
	opposite      = 0.45 // a change for a question, or a read for an order
)

// intent is the set of effects that a query asks for, one bit for each.
type intent uint8

const reading = intent(1 << catalog.Read)

// intentOf returns the effects of the verb or question word that opens each clause.
// If there is none, an ambiguous opening ("they signed") or a later verb
// ("tasks to finish") counts as asking for both a read and that verb's effects.
func (t *index) intentOf(clauses []clause) intent {
	var certain, possible intent
	for _, clause := range clauses {
		rest := clause.words
		for {
			_, length := words.Longest(t.leadIns, rest)
			if length == 0 {
				break
			}
			rest = rest[length:]
		}
		if verb := t.verbOf(rest); verb != reading && !verb.onlyChanges() {
			possible |= verb
		} else {
			certain |= verb
		}
		for _, word := range rest {
			if verb := t.verbs[word]; verb.onlyChanges() {
				possible |= verb | reading
			}
		}
	}
	return cmp.Or(certain, possible)
}

// verbOf returns a clause's opening verb. In a bare list of keywords, such as "note delete", the verb may come last.
func (t *index) verbOf(clause []string) intent {
	opening := t.openingVerb(clause)
	if len(clause) < 2 || opening == reading || opening.onlyChanges() || slices.ContainsFunc(clause, t.isStopWord) {
		return opening
	}
	if closing := t.verbs[clause[len(clause)-1]]; closing.onlyChanges() {
		return closing
	}
	return opening
}

func (t *index) isStopWord(word string) bool {
	meaning, known := t.phrases[word]
	return known && meaning == ""
}

// openingVerb takes an unknown word before an article ("terminate the lease") as an order to change something.
func (t *index) openingVerb(clause []string) intent {
	verb, length := words.Longest(t.verbs, clause)
	if length > 0 || len(clause) < 2 {
		return verb
	}
	if _, known := t.phrases[clause[0]]; !known && slices.Contains([]string{"the", "a", "an"}, clause[1]) {
		return 1<<catalog.Update | 1<<catalog.Delete
	}
	return 0
}

func (i intent) onlyChanges() bool { return i != 0 && i&reading == 0 }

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
