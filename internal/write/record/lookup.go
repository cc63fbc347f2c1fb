package record

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/names"
)

// Choice is a row of a lookup's list.
type Choice struct {
	Name   string `json:"name"`
	Value  string `json:"value"` // what ScalePad takes for it
	Client string `json:"client,omitempty"`
	Parent string `json:"parent,omitempty"` // it tells apart categories of one name

	Row   gjson.Result `json:"-"`
	whole []string     // its folded name, code and value
	words []string     // of its name
}

// Choices reads a lookup's list. Rows without a value are left out.
func (r *Reader) Choices(ctx context.Context, lookup catalog.Lookup) (choices []Choice, _ error) {
	err := r.scan(ctx, &lookup.Source, lookup.Arguments, maxListPages, func(row gjson.Result) bool {
		var parts []string
		for _, part := range row.Get(lookup.Name).Array() { // such as a first and a last name
			parts = append(parts, part.Str)
		}
		choice := Choice{Name: strings.TrimSpace(strings.Join(parts, " ")), Value: row.Get(lookup.Key).Str, Client: row.Get(lookup.Client).Str, Row: row}
		choice.Parent = row.Get("parent_" + lookup.Noun).Str
		choice.whole, choice.words = []string{names.Fold(choice.Name), names.Fold(choice.Value), names.Fold(row.Get(lookup.Code).Str)}, wordsOf(choice.Name)
		if choice.Value != "" {
			choices = append(choices, choice)
		}
		return true
	})
	return choices, err
}

// Choose returns the choices that have this whole name or code. Failing that, it returns those whose names hold all of its words.
func Choose(choices []Choice, asked string) (found []Choice, isWhole bool) {
	folded, words := names.Fold(asked), wordsOf(asked)
	if len(words) == 0 {
		return nil, false
	}
	if found = choicesWhere(choices, func(c Choice) bool { return slices.Contains(c.whole, folded) }); found != nil {
		return found, true
	}
	return choicesWhere(choices, func(c Choice) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(c.words, word) })
	}), false
}

// Near returns the choices whose names share a word with this one.
func Near(choices []Choice, asked string) []Choice {
	words := wordsOf(asked)
	return choicesWhere(choices, func(c Choice) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(c.words, word) })
	})
}

// choicesWhere returns each value once, as two products may both have synced one person.
func choicesWhere(choices []Choice, fits func(Choice) bool) (found []Choice) {
	seen := map[string]bool{}
	for _, choice := range choices {
		if value := strings.ToLower(choice.Value); !seen[value] && fits(choice) {
			found, seen[value] = append(found, choice), true
		}
	}
	return found
}

func wordsOf(name string) []string {
	return strings.FieldsFunc(names.Fold(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
