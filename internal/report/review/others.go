package review

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/value/clients"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/names"
)

// maxNameWarnings is how many words that may stand for another client are pointed out.
const maxNameWarnings = 3

// checkOtherClients refuses a title or block that names another client. A name of one word may also be an everyday word,
// so it counts only with a capital, or as the client spells it. The first word of a longer name gives only a warning.
func (j *job) checkOtherClients(client clients.Client) (warnings []string, _ error) {
	prose, sql := j.Title, ""
	for _, block := range j.Blocks {
		prose, sql = prose+"\n"+block.Heading+"\n"+block.Text+"\n"+quotedParts(block.SQL), sql+"\n"+block.SQL
	}
	written, spelled, capitalised := searchForm(prose+sql), map[string]bool{}, map[string]bool{}
	if strings.TrimSpace(written) == "" {
		return nil, nil
	}
	for _, word := range wordsOf(prose) {
		if spelled[word] = true; strings.ContainsFunc(word, unicode.IsUpper) {
			capitalised[names.Fold(word)] = true
		}
	}
	brand, _ := j.brand() // an MSP is often among its own clients
	ours := searchForm(client.Name) + searchForm(clients.Key(client.Name)) + searchForm(brand.Name)

	for _, other := range j.clients {
		name := strings.TrimSuffix(shownName(&other), " ("+other.City+")")
		for _, form := range []string{searchForm(name), searchForm(clients.Key(name))} { // in full, and without a legal suffix
			words := strings.Fields(form)
			if len(words) == 0 || strings.Contains(ours, form) {
				continue
			}
			isSpelled := slices.ContainsFunc(wordsOf(name), func(word string) bool {
				return spelled[word] && names.Fold(word) == words[0] && strings.ContainsFunc(word, unicode.IsLetter)
			})
			switch refusal := fault.Invalid("The title or a block names another client, %s.", jsonvalue.Quote(other.Name)).Then("Leave that name out: this review goes to %s.", client.Name); {
			case len(words) > 1 && strings.Contains(written, form):
				return nil, refusal
			case len(words) == 1 && (capitalised[words[0]] || isSpelled):
				return nil, refusal.Also("If the everyday word is meant, write it in lower case, or use another.")
			case capitalised[words[0]] && len(words[0]) > len("the") && !strings.Contains(ours, " "+words[0]+" "):
				warnings = append(warnings, fmt.Sprintf("The text has %s. If that means the client %s, make the review again without it.", jsonvalue.Quote(words[0]), jsonvalue.Quote(other.Name)))
			}
		}
	}
	warnings = slices.Compact(warnings)
	return warnings[:min(len(warnings), maxNameWarnings)], nil
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) })
}

// searchForm returns a text's folded words, each with a space on both sides, so that a search finds only whole words.
func searchForm(text string) string { return " " + strings.Join(wordsOf(names.Fold(text)), " ") + " " }

// quotedParts returns SQL's literals and quoted names. Its keywords, such as GROUP, never reach the page.
func quotedParts(sql string) string {
	var open rune
	return strings.Map(func(r rune) rune {
		switch {
		case r == open:
			open = 0
		case open != 0:
			return r
		case r == '\'' || r == '"' || r == '`':
			open = r
		}
		return ' '
	}, sql)
}
