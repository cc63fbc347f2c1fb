package quoter

import (
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/filter"
)

// translateFilter writes a condition as Quoter reads it, such as name[cont]=x. Quoter ignores unknown parameters and returns
// every record, so an undocumented filter is either checked against the answer or refused.
func (t *Translation) translateFilter(condition filter.Condition) error {
	field, operator, values := condition.Field, string(condition.Operator), condition.Values
	if condition.Operator == filter.Bare || condition.Operator == filter.In {
		operator = string(filter.Equal)
	}
	if slices.Contains(hostedOnlyFilters, field) {
		return untranslatable("the filter %q", field)
	}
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
	keepsAll := field == "include_drafts" && slices.Equal(values, []string{"true"}) // no record can contradict it
	if !slices.Contains(documentedFilters[t.route], field) && !keepsAll {
		recordField, _ := slices.Concat(t.names, contactFilterFields).toStandalone(field)
		t.unverified = append(t.unverified, condition.Matcher(recordField))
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
