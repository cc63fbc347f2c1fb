package main

import (
	_ "embed"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/tool/search/words"
)

var (
	//go:embed synonyms.txt
	synonymsText string
	//go:embed verbs.txt
	verbsText string
	//go:embed topics.txt
	topicsText string
)

type vocabulary struct {
	phrases   map[string]string // in the form that the index keeps
	compounds map[string]string // "action item" to its one term
	targets   map[string]bool   // every term that a synonym names
	verbs     map[string]int    // one bit for each effect
	leadIns   map[string]bool
	topics    map[string][]string // phrases, by tool name
	central   map[string]bool     // by tool name
}

func readVocabulary() (*vocabulary, error) {
	v := &vocabulary{
		phrases: map[string]string{}, compounds: map[string]string{}, targets: map[string]bool{},
		verbs: map[string]int{}, leadIns: map[string]bool{}, topics: map[string][]string{}, central: map[string]bool{},
	}
	var faults []error
	for phrase, meaning := range rules(synonymsText) {
		faults = append(faults, v.addSynonym(phrase, meaning))
	}
	for phrase, effects := range rules(verbsText) {
		faults = append(faults, v.addVerb(phrase, effects))
	}
	for name, phrases := range rules(topicsText) {
		faults = append(faults, v.addTopics(catalog.NamePrefix+name, phrases))
	}
	return v, errors.Join(faults...)
}

// rules yields each key of each line "key, key = value", with that value.
func rules(text string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for line := range strings.Lines(text) {
			if strings.HasPrefix(line, "#") || strings.TrimSpace(line) == "" {
				continue
			}
			keys, value, _ := strings.Cut(line, "=")
			for key := range strings.SplitSeq(keys, ",") {
				if !yield(strings.TrimSpace(key), strings.TrimSpace(value)) {
					return
				}
			}
		}
	}
}

// keyOf spells a phrase as a search will look it up.
func keyOf(phrase string) (string, error) {
	parts := words.Split(phrase)
	if len(parts) == 0 || len(parts) > words.LongestPhrase {
		return "", fmt.Errorf("%q must have from 1 to %d words", phrase, words.LongestPhrase)
	}
	return strings.Join(parts, " "), nil
}

func (v *vocabulary) addSynonym(phrase, meaning string) error {
	key, err := keyOf(phrase)
	if err != nil {
		return err
	}
	var concepts []string
	for concept := range strings.SplitSeq(meaning, "+") {
		var terms []string
		concept, weak := strings.CutPrefix(strings.TrimSpace(concept), words.HintMark)
		for word := range strings.FieldsSeq(strings.ReplaceAll(concept, ",", " ")) {
			terms = append(terms, v.target(word, key))
		}
		if weak {
			terms[0] = words.HintMark + terms[0]
		}
		concepts = append(concepts, strings.Join(terms, " "))
	}
	meaning = strings.Join(concepts, "+")
	if earlier, ok := v.phrases[key]; ok && earlier != meaning {
		return fmt.Errorf("synonyms.txt gives %q two meanings", phrase)
	}
	v.phrases[key] = meaning
	return nil
}

// target returns the term for one word on the right of a synonym's rule.
func (v *vocabulary) target(word, key string) string {
	if word == "~" {
		first, _, _ := strings.Cut(key, " ")
		return words.Stem(first)
	}
	parts := words.Split(word)
	term := words.Stem(parts[0])
	if len(parts) > 1 {
		term = word
		v.compounds[strings.Join(parts, " ")] = term
	}
	v.targets[term] = true
	return term
}

func (v *vocabulary) addVerb(phrase, effects string) error {
	key, err := keyOf(phrase)
	if err != nil {
		return err
	}
	if effects == "lead-in" {
		v.leadIns[key] = true
		return nil
	}
	for name := range strings.FieldsSeq(effects) {
		effect, err := catalog.ParseEffect(name)
		if err != nil {
			return fmt.Errorf("verbs.txt, at %q: %w", phrase, err)
		}
		v.verbs[key] |= 1 << effect
	}
	return nil
}

func (v *vocabulary) addTopics(name, phrases string) error {
	if phrases == "*" {
		v.central[name], phrases = true, ""
	}
	for phrase := range strings.SplitSeq(phrases, ",") {
		if len(words.Split(phrase)) > 2 {
			return fmt.Errorf("topics.txt: %q has more than two words", phrase)
		}
		v.topics[name] = append(v.topics[name], phrase)
		v.keepOwnMeaning(phrase)
	}
	return nil
}

// keepOwnMeaning lets a topic's word stand for itself too, where a synonym would replace it.
func (v *vocabulary) keepOwnMeaning(phrase string) {
	word := strings.Join(words.Split(phrase), " ")
	if v.phrases[word] == "" || strings.Contains(word, " ") {
		return
	}
	concepts := strings.Split(v.phrases[word], "+")
	if own := words.Stem(word); !slices.Contains(strings.Fields(strings.TrimPrefix(concepts[0], words.HintMark)), own) {
		concepts[0] += " " + own
	}
	v.phrases[word] = strings.Join(concepts, "+")
}

// topicTerms returns a term for each topic of a tool. A topic of two words is
// matched only as that pair, so it may hold stop words and common ones.
func (v *vocabulary) topicTerms(name string) []string {
	var terms []string
	for _, phrase := range v.topics[name] {
		if pair := words.Split(phrase); len(pair) == 2 {
			terms = append(terms, words.Pair(words.Stem(pair[0]), words.Stem(pair[1])))
		} else {
			terms = append(terms, v.terms(phrase)...)
		}
	}
	return distinct(terms)
}

// terms returns the terms under which a piece of the catalogue is indexed.
func (v *vocabulary) terms(text string) []string {
	var terms []string
	for rest := words.Split(text); len(rest) > 0; {
		term, length := words.Longest(v.compounds, rest)
		if length == 0 {
			term, length = words.Stem(rest[0]), 1
		}
		if meaning, known := v.phrases[rest[0]]; length > 1 || !known || meaning != "" {
			terms = append(terms, term)
		}
		rest = rest[length:]
	}
	return terms
}

func (v *vocabulary) checkAgainst(postings map[string]string) error {
	var faults []error
	for term := range v.targets {
		if postings[term] == "" {
			faults = append(faults, fmt.Errorf("synonyms.txt points to %q, which no operation mentions", term))
		}
	}
	return errors.Join(faults...)
}
