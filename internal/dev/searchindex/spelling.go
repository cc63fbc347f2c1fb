package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/tool/search/words"
)

// spellings returns, by first letter, the words that a typo may be corrected
// to: those of tool names and of the vocabulary, the most used first.
func spellings(documents []*document, v *vocabulary) map[string]string {
	var texts []string
	for _, d := range documents {
		texts = append(append(texts, d.tool.Name), v.topics[d.tool.Name]...)
	}
	for phrase, meaning := range v.phrases {
		if meaning != "" {
			texts = append(texts, phrase)
		}
	}
	texts = slices.AppendSeq(texts, maps.Keys(v.verbs))

	uses := map[string]int{}
	for _, word := range words.Fields(strings.Join(texts, " ")) {
		if len(word) >= words.ShortestMended {
			uses[word]++
		}
	}
	byUse := func(a, b string) int { return cmp.Or(uses[b]-uses[a], strings.Compare(a, b)) }
	byLetter := map[string]string{}
	for _, word := range slices.SortedFunc(maps.Keys(uses), byUse) {
		byLetter[word[:1]] = strings.TrimSpace(byLetter[word[:1]] + " " + word)
	}
	return byLetter
}
