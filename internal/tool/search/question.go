package search

import (
	"iter"
	"slices"
	"strings"

	"scalepad-mcp/internal/tool/search/words"
)

// The weights of the parts of a question. A plain word weighs 1.
const (
	laterSynonym = 0.85 // every term of a concept but the first
	hint         = 0.6  // what the vocabulary marks as weak evidence
	partOfName   = 0.3  // "Risk" in "Apex Risk Advisors"
)

// question is a query in the index's own terms.
type question struct {
	concepts []concept
	asked    map[string]bool // every term of every concept
	intent   intent
}

// concept is one word or phrase of a question.
type concept struct {
	meaning string // the terms that it may stand for, between spaces, the likeliest first
	weight  float64
}

func (c concept) terms() iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		weight := c.weight
		for term := range strings.FieldsSeq(c.meaning) {
			if !yield(term, weight) {
				return
			}
			weight = c.weight * laterSynonym
		}
	}
}

func (t *index) understand(query string) question {
	clauses := t.clausesOf(query)
	q := question{asked: map[string]bool{}, intent: t.intentOf(clauses)}
	for _, clause := range clauses {
		t.addWords(&q, clause)
		t.addPairs(&q, clause)
	}
	return q
}

func (t *index) addWords(q *question, c clause) {
	for at := 0; at < len(c.words); {
		meaning, length := words.Longest(t.phrases, c.words[at:])
		if length == 0 {
			meaning, length = c.stems[at], 1
		}
		weight := 1.0
		if length == 1 && c.inName(at) {
			weight = partOfName
		}
		// A phrase may stand for several concepts at once, or, as a stop word does, for none.
		for part := range strings.SplitSeq(meaning, "+") {
			q.add(part, weight)
		}
		at += length
	}
}

// addPairs adds the neighbouring words that are some tool's topic, such as "who works".
func (t *index) addPairs(q *question, c clause) {
	for at := 1; at < len(c.stems); at++ {
		if pair := words.Pair(c.stems[at-1], c.stems[at]); t.terms[pair] != "" {
			q.add(pair, 1)
		}
	}
}

func (q *question) add(meaning string, weight float64) {
	if meaning == "" {
		return
	}
	meaning, weak := strings.CutPrefix(meaning, words.HintMark)
	if weak {
		weight *= hint
	}
	if at := slices.IndexFunc(q.concepts, func(c concept) bool { return c.meaning == meaning }); at >= 0 {
		q.concepts[at].weight = max(q.concepts[at].weight, weight)
		return
	}
	q.concepts = append(q.concepts, concept{meaning, weight})
	for term := range strings.FieldsSeq(meaning) {
		q.asked[term] = true
	}
}

// covers returns the factor for a route's score, which falls with each of its subjects that the question does not mention.
func (q *question) covers(subjects string) float64 {
	share := 1.0
	for subject := range strings.FieldsSeq(subjects) {
		if !q.asked[subject] {
			share *= unaskedSubject
		}
	}
	return share
}
