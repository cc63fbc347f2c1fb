package search

import (
	"iter"
	"slices"
	"strings"

	"scalepad-mcp/internal/search/words"
)

// laterSynonym is the weight of every term of a concept but the first.
const laterSynonym = 0.75

// question is a query in the index's own terms.
type question struct {
	concepts []concept
	asked    map[string]bool // every term of every concept
	intent   intent
}

// concept is one word or phrase of a question, as the terms that it may stand
// for: separated by spaces, the likeliest first.
type concept string

func (c concept) terms() iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		weight := 1.0
		for term := range strings.FieldsSeq(string(c)) {
			if !yield(term, weight) {
				return
			}
			weight = laterSynonym
		}
	}
}

func (t *tables) understand(query string) question {
	q := question{asked: map[string]bool{}, intent: t.intentOf(query)}
	for rest := words.Split(query); len(rest) > 0; {
		meaning, length := words.Longest(t.phrases, rest)
		if length == 0 {
			meaning, length = words.Stem(rest[0]), 1
		}
		rest = rest[length:]
		// A phrase may stand for several concepts at once, or, as a stop word does, for none.
		for part := range strings.SplitSeq(meaning, "+") {
			q.add(concept(part))
		}
	}
	return q
}

func (q *question) add(c concept) {
	if c == "" || slices.Contains(q.concepts, c) {
		return
	}
	q.concepts = append(q.concepts, c)
	for term := range c.terms() {
		q.asked[term] = true
	}
}

// covers says how far the question is about all that a route is about.
func (q *question) covers(subjects string) float64 {
	share := 1.0
	for subject := range strings.FieldsSeq(subjects) {
		if !q.asked[subject] {
			share *= unaskedSubject
		}
	}
	return share
}
