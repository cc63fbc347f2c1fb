// Package search finds the recipes, tables and tools that answer a question asked in an MSP's own words.
// It ranks tools by BM25F, over an index that internal/dev/searchindex makes from the catalogue and the vocabulary.
package search

import (
	"cmp"
	"slices"
	"sync"

	"scalepad-mcp/internal/scalepad/catalog"
)

// MaxQueryBytes is how much of a query is read; the rest is ignored.
const MaxQueryBytes = 500

// unaskedSubject scales a score once for each part of the route that the
// question does not mention, so that "meetings" finds /meetings before
// /meetings/{id}/series/goals.
const unaskedSubject = 0.78

// Index answers searches. It is safe for concurrent use.
type Index struct {
	catalog *catalog.Catalog
	index   func() *index
	library func() *library
}

// New returns an index of the catalogue, and reads nothing until the first search.
func New(cat *catalog.Catalog) *Index {
	x := &Index{catalog: cat, index: sync.OnceValue(func() *index { return readIndex(cat) })}
	x.library = sync.OnceValue(func() *library { return x.index().readLibrary() })
	return x
}

// Find returns at most limit tools of the given domains, the best first and
// one for each route. A tool that the query names, or whose path it gives, leads.
func (x *Index) Find(query string, domains catalog.Domains, limit int) []*catalog.Tool {
	query = query[:min(len(query), MaxQueryBytes)]
	var found []*catalog.Tool
	for _, tool := range append(x.named(query), x.ranked(query)...) {
		if len(found) >= limit {
			break
		}
		sameRoute := func(other *catalog.Tool) bool { return other.Method == tool.Method && other.Path == tool.Path }
		if domains.Has(tool.Domain) && !slices.ContainsFunc(found, sameRoute) {
			found = append(found, tool)
		}
	}
	return found
}

// ranked returns every tool that shares a term with the query, the best first.
func (x *Index) ranked(query string) []*catalog.Tool {
	terms := x.index()
	question := terms.understand(query)
	scores := terms.match(question)

	var matches []int
	for number, entry := range terms.entries {
		if scores[number] > 0 && entry.tool != nil {
			scores[number] *= entry.prior * question.intent.suits(entry.tool.Effect) * question.covers(entry.subjects)
			matches = append(matches, number)
		}
	}
	slices.SortFunc(matches, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })

	tools := make([]*catalog.Tool, len(matches))
	for place, number := range matches {
		tools[place] = terms.entries[number].tool
	}
	return tools
}

// match scores each entry. A concept counts once, by the term that fits best,
// so that a word with many synonyms does not outweigh the rest of the question.
func (t *index) match(q question) []float64 {
	scores := make([]float64, len(t.entries))
	best := make([]float64, len(t.entries))
	for _, concept := range q.concepts {
		clear(best)
		for term, weight := range concept.terms() {
			for number, score := range t.postings(term) {
				best[number] = max(best[number], weight*score)
			}
		}
		for number, score := range best {
			scores[number] += score
		}
	}
	return scores
}
