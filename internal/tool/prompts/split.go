package prompts

import (
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/fault"
)

// rejoin puts a quoted value back together. Some clients split a command at every space, also inside quotes, and give
// one word to each argument. They drop the words that are left over, so a value whose quote is not closed is refused.
func (p Prompt) rejoin(given map[string]string) (map[string]string, error) {
	values := make([]string, len(p.Arguments))
	for i, argument := range p.Arguments {
		values[i] = strings.TrimSpace(given[argument.Name])
	}
	joined := map[string]string{}
	maps.Copy(joined, given)
	for i, argument := range p.Arguments {
		if opening, closing := quotesOf(values[i]); opening != "" && !strings.Contains(values[i][len(opening):], closing) {
			more := slices.IndexFunc(values[i+1:], func(word string) bool { return strings.HasSuffix(word, closing) })
			if more < 0 {
				return nil, fault.Invalid("%s opens a quote and does not close it, so your client may have cut it at a space. Give one word of it, or the id.", argument.Name)
			}
			values = append(slices.Replace(values, i, i+more+2, strings.Join(values[i:i+more+2], " ")), make([]string, more+1)...)
		}
		joined[argument.Name] = unquote(values[i])
	}
	return joined, nil
}

// quotesOf returns the double quote that a value begins with, and the one that would close it.
func quotesOf(value string) (opening, closing string) {
	for _, pair := range [][2]string{{`"`, `"`}, {"“", "”"}} {
		if strings.HasPrefix(value, pair[0]) {
			return pair[0], pair[1]
		}
	}
	return "", ""
}

func unquote(value string) string {
	opening, closing := quotesOf(value)
	if inner, closed := strings.CutSuffix(value[len(opening):], closing); closed && !strings.Contains(inner, closing) {
		return inner
	}
	return value
}
