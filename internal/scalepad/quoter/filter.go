package quoter

import (
	"slices"
	"strings"
)

// translateFilter turns filter[name]=cont:x into name[cont]=x. Quoter ignores a parameter that it does not know,
// and would answer with every record. So a filter is documented, or checked against the answer, or refused.
func (t *Translation) translateFilter(field, expression string) error {
	if slices.Contains(hostedOnlyFilters, field) {
		return untranslatable("the filter %q", field)
	}
	operator, values := parseFilter(expression)
	name, isList := listFilters.toStandalone(field)
	switch {
	case isList && slices.ContainsFunc(values, func(value string) bool { return strings.Contains(value, ",") }):
		return untranslatable("a comma inside a value of the filter %q", field)
	case !isList && len(values) > 1:
		return untranslatable("several values of the filter %q", field).Then("Make one call for each value, or filter with scalepad_query.")
	case !isList:
		name, _ = t.names.toStandalone(field)
	}
	if known := operatorsOf(field); !slices.Contains(known, operator) {
		return untranslatable("the operator %s on the filter %q", operator, field).Then("Use %s.", strings.Join(known, " or "))
	}
	if operator != "eq" {
		name += "[" + operator + "]"
	}
	if t.Query.Has(name) {
		return untranslatable("a second %s condition on the filter %q", operator, field)
	}
	t.Query.Set(name, strings.Join(values, ","))
	if !slices.Contains(documentedFilters[t.route], field) {
		recordField, _ := slices.Concat(t.names, contactFilterFields).toStandalone(field)
		t.conditions = append(t.conditions, condition{filter: field, field: recordField, operator: operator, values: values})
	}
	return nil
}

func operatorsOf(field string) []string {
	switch {
	case strings.HasSuffix(field, "_at"):
		return []string{"gt", "lt"}
	case slices.Contains(searchableFilters, field):
		return []string{"eq", "cont"}
	default:
		return []string{"eq"}
	}
}

// parseFilter reads op:value. An in: list comes back as eq with its values, and a value with no operator as eq.
func parseFilter(expression string) (operator string, values []string) {
	operator, operand, found := strings.Cut(expression, ":")
	switch {
	case found && operator == "in":
		for _, member := range splitList(operand) {
			values = append(values, unquote(member))
		}
		return "eq", values
	case found && slices.Contains([]string{"eq", "cont", "gt", "gte", "lt", "lte", "null"}, operator):
		return operator, []string{unquote(operand)}
	default:
		return "eq", []string{unquote(expression)}
	}
}

// splitList splits at the commas that stand outside double quotes.
func splitList(list string) (members []string) {
	start, quoted := 0, false
	for i := 0; i < len(list); i++ {
		switch {
		case quoted && list[i] == '\\':
			i++
		case list[i] == '"':
			quoted = !quoted
		case list[i] == ',' && !quoted:
			members = append(members, list[start:i])
			start = i + 1
		}
	}
	return append(members, list[start:])
}

func unquote(value string) string {
	if len(value) < 2 || value[0] != '"' || value[len(value)-1] != '"' {
		return value
	}
	return strings.ReplaceAll(value[1:len(value)-1], `\"`, `"`)
}
