package call

import (
	"slices"
	"strings"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/filter"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/spelling"
)

// term is one condition as the caller wrote it. It has one value, or with in, one or more.
type term struct {
	operator filter.Operator // Bare for a plain value
	values   []any
}

func (t term) describe() string {
	switch t.operator {
	case filter.Bare:
		return "a plain value"
	case filter.In:
		return "a list of values"
	default:
		return string(t.operator)
	}
}

// parseTerms reads a filter's value: "Acme", "cont:acme", ["A","B"], ["gte:1","lt:5"] or {"gte":1,"lt":5}.
func parseTerms(value any) ([]term, error) {
	switch value := jsonvalue.Embedded(value).(type) {
	case map[string]any:
		return objectTerms(value)
	case []any:
		return listTerms(value)
	default:
		return listTerms([]any{value})
	}
}

func objectTerms(object map[string]any) ([]term, error) {
	var terms []term
	for _, name := range sortedKeys(object) {
		matched, known := spelling.Match(strings.TrimPrefix(name, "$"), filter.Names())
		if !known {
			return nil, unknownOperator(name)
		}
		operator, values := filter.Operator(matched), []any{object[name]}
		if operator == filter.In {
			values = members(object[name])
		}
		terms = append(terms, term{operator, values})
	}
	if terms == nil {
		return nil, fault.Invalid("{} holds no condition.")
	}
	return terms, nil
}

// listTerms joins the plain values into one in, and keeps each item with an operator as a term of its own.
func listTerms(items []any) ([]term, error) {
	var terms []term
	var plain []any
	for _, item := range items {
		parsed, err := parseTerm(item)
		if err != nil {
			return nil, err
		}
		if parsed.operator == filter.Bare || parsed.operator == filter.Equal && len(items) > 1 {
			plain = append(plain, parsed.values...)
		} else {
			terms = append(terms, parsed)
		}
	}
	switch {
	case len(items) == 0:
		return nil, fault.Invalid("[] holds no value.")
	case len(plain) == 1:
		terms = append(terms, term{filter.Bare, plain})
	case len(plain) > 1:
		terms = append(terms, term{filter.In, plain})
	}
	return terms, nil
}

func parseTerm(item any) (term, error) {
	text, isText := item.(string)
	if !isText {
		return term{filter.Bare, []any{item}}, nil
	}
	text = strings.TrimSpace(text)
	prefix, rest, hasColon := strings.Cut(text, ":")
	operator, spaced := filter.Operator(strings.ToLower(prefix)), strings.HasPrefix(rest, " ")
	switch known := slices.Contains(filter.Names(), string(operator)); {
	case hasColon && known && (string(operator) == prefix || !spaced): // "In: Transit" is a name
	case hasColon && looksLikeOperator(prefix, spaced) && !strings.HasPrefix(rest, "//"):
		return term{}, unknownOperator(prefix)
	default:
		return term{filter.Bare, []any{unquote(text)}}, nil
	}
	if operator != filter.In {
		return term{operator, []any{unquote(strings.TrimSpace(rest))}}, nil
	}
	return term{filter.In, members(rest)}, nil
}

// members reads the values of an in: an array, its JSON text, or a list with commas. It returns at least one.
func members(value any) []any {
	switch list := jsonvalue.Embedded(value).(type) {
	case string:
		return splitList(list)
	case []any:
		if len(list) > 0 {
			return list
		}
		return []any{list}
	default:
		return []any{value}
	}
}

// looksLikeOperator reports whether the text before a colon was meant as an operator: another system's, or any short
// lower-case word. A name such as "Acme:North" has a capital. Sent as a value, an operator would match nothing.
func looksLikeOperator(prefix string, spaced bool) bool {
	switch spelling.Fold(prefix) {
	case "contains", "like", "ilike", "equals", "neq", "nin", "notin", "startswith", "endswith":
		return true
	}
	return !spaced && len(prefix) >= 2 && len(prefix) <= 12 && strings.Trim(prefix, "abcdefghijklmnopqrstuvwxyz_") == ""
}

func unknownOperator(name string) error {
	return fault.Invalid("unknown operator %s; ScalePad has %s.", jsonvalue.Quote(name), strings.Join(filter.Names(), ", ")).
		Then(`If it is part of the value, put "eq:" in front. %s`, useQuery)
}

// splitList cuts at the commas outside double quotes. A quote opens only at the start of a value, so 27" stays a size.
func splitList(text string) []any {
	var values []any
	start, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted && i == start
		case c == ' ' && i == start:
			start++
		case c == ',' && !quoted:
			values, start = append(values, unquote(strings.TrimSpace(text[start:i]))), i+1
		}
	}
	return append(values, unquote(strings.TrimSpace(text[start:])))
}

// unquote undoes ScalePad's quoting, which a caller may have applied already.
func unquote(text string) string {
	if len(text) < 2 || text[0] != '"' || text[len(text)-1] != '"' {
		return text
	}
	inner := text[1 : len(text)-1]
	if strings.Count(inner, `"`) != strings.Count(inner, `\"`) {
		return text // "A" and "B": the quotes are the value's own
	}
	return strings.ReplaceAll(inner, `\"`, `"`)
}
