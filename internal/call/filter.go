package call

import (
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/spelling"
)

const useQuery = "scalepad_query can filter on any field in any way, with SQL."

// MaxFilterBytes bounds a call's filters as JSON, and so the work of reading them and of checking records against them.
const MaxFilterBytes = 16000

// takeFilters turns the filter argument, and those in the old flat spelling, into conditions.
// Whatever cannot be sent is refused: a filter that is dropped gives a wrong answer.
func (c *Call) takeFilters(flat map[string]any, zone schema.Zone) error {
	op := c.tool.Operation()
	if len(op.Filters) == 0 && !op.OpenFilter {
		return nil
	}
	object, _ := c.take(catalog.FilterArg).(map[string]any)
	if len(object)+len(flat) > 0 && len(jsonvalue.Encode([]any{object, flat})) > MaxFilterBytes {
		return fault.New(fault.LimitExceeded, "The filters are larger than the limit of %d bytes.", MaxFilterBytes).Then(useQuery)
	}
	if op.OpenFilter {
		return c.takeOpenFilter(object)
	}
	given, err := usedFilters(flatten(op, "", object), len(op.Filters))
	if err != nil {
		return err
	}
	byField := map[string]any{}
	for _, filters := range []map[string]any{given, flat} {
		for _, name := range sortedKeys(filters) {
			field, known := spelling.Match(name, filterFields(op))
			if !known {
				return fault.Invalid("Unknown filter %s; %s", jsonvalue.Quote(name), spelling.Suggest(name, filterFields(op))).Then(useQuery)
			}
			if byField[field] != nil {
				return errFilterTwice(field)
			}
			byField[field] = filters[name]
		}
	}
	for _, field := range op.Filters {
		if err := c.addConditions(field, byField[field.Field], zone); err != nil {
			return err
		}
	}
	return nil
}

func errFilterTwice(field string) error {
	return fault.Invalid("The filter %s is given twice, in two spellings.", field)
}

func filterFields(op *catalog.Operation) []string {
	fields := make([]string, len(op.Filters))
	for i, field := range op.Filters {
		fields[i] = field.Field
	}
	return fields
}

func filterOn(op *catalog.Operation, name string) (catalog.Filter, bool) {
	for _, field := range op.Filters {
		if field.Field == name {
			return field, true
		}
	}
	return catalog.Filter{}, false
}

// flatten reads {"client":{"id":…}} as client.id. An object under a whole field's name holds operators, and stays.
func flatten(op *catalog.Operation, prefix string, object map[string]any) map[string]any {
	flat := map[string]any{}
	for name, value := range object {
		if field, bracketed := flatFilter(op, name); bracketed {
			name = field
		}
		inner, nested := value.(map[string]any)
		if !nested || isFilterField(op, prefix+name) {
			inner = map[string]any{prefix + name: value}
		} else {
			inner = flatten(op, prefix+name+".", inner)
		}
		for field, value := range inner {
			if _, twice := flat[field]; twice {
				field += " " // still matches, and so is refused as given twice
			}
			flat[field] = value
		}
	}
	return flat
}

// usedFilters drops empty filters beside real ones, since some models fill in every field. An empty filter that stands
// alone is kept: it probably asks for records with no value, and dropping it would return them all.
func usedFilters(given map[string]any, listed int) (map[string]any, error) {
	used, lone := map[string]any{}, ""
	for name, value := range given {
		if blank(value) {
			lone = name
		} else {
			used[name] = value
		}
	}
	if lone != "" && len(given)-len(used) == 1 && len(given) != listed {
		return nil, fault.Invalid("The filter %s is %s, which could mean any value or none.", jsonvalue.Quote(lone), jsonvalue.Quote(given[lone])).
			Then(`Leave it out for any. For records with no value write "null:true" if the field takes it, or use scalepad_query.`)
	}
	return used, nil
}
