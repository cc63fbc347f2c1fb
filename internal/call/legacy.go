package call

import (
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/spelling"
)

// reroute returns the tool that now takes one of these arguments, where ScalePad has split a route in two.
func reroute(tool *catalog.Tool, arguments map[string]any) (string, bool) {
	for name, successor := range tool.Operation().Legacy.Rerouted {
		if !blank(arguments[name]) {
			return successor, true
		}
	}
	return "", false
}

// modernise rewrites the TypeScript server's argument names, which are accepted without being listed.
// Filters in the old flat spelling, filter_client_id, are returned apart.
func modernise(op *catalog.Operation, given map[string]any) (arguments, filters map[string]any, err error) {
	arguments = make(map[string]any, len(given))
	var item map[string]any
	for name, value := range given {
		if _, listed := op.Input.Properties[name]; listed || len(op.Input.AnyOf) > 0 {
			arguments[name] = value
			continue
		}
		if isLegacy(op.Legacy, name) {
			if blank(value) {
				continue
			}
			if name, err = rename(op.Legacy, name, given); err != nil {
				return nil, nil, err
			}
		}
		if namesTarget(op, name, given) {
			name = op.Write.Target
		}
		switch field, isFilter := flatFilter(op, name); {
		case isFilter && blank(value):
		case isFilter && filters[field] != nil:
			return nil, nil, errFilterTwice(field)
		case isFilter:
			filters = with(filters, field, value)
		case op.Body == catalog.ArrayBody && given[catalog.ItemsArg] == nil && op.Input.Properties[catalog.ItemsArg].Items.Has(name):
			item = with(item, name, value) // it sent one item's fields where an array is due
		case !op.Input.Has(name) && isFilterField(op, name):
			return nil, nil, fault.Invalid("%s is a filter, not an argument.", jsonvalue.Quote(name)).Then(`Write {"filter":{%s:…}}.`, jsonvalue.Quote(name))
		default:
			arguments[name] = value
		}
	}
	if item != nil {
		arguments[catalog.ItemsArg] = []any{item}
	}
	return arguments, filters, nil
}

// namesTarget reports whether an unknown argument can only mean the id of the record to change: id for risk_id, or goal_id for id.
func namesTarget(op *catalog.Operation, name string, given map[string]any) bool {
	write := op.Write
	if write == nil || write.Record == nil || op.Input.Has(name) || write.Action != catalog.Updates && write.Action != catalog.Deletes {
		return false
	}
	ids := slices.DeleteFunc(slices.Clone(op.Params), func(param catalog.Param) bool { return !param.Path || param.Name == write.Client })
	if _, isGiven := spelling.Match(write.Target, sortedKeys(given)); isGiven || len(ids) != 1 || ids[0].Name != write.Target {
		return false
	}
	byNoun := strings.ReplaceAll(write.Record.Noun, " ", "_") + "_id"
	return name == "id" && given[byNoun] == nil || name == byNoun && given["id"] == nil
}

func isLegacy(legacy catalog.Legacy, name string) bool {
	return legacy.Renamed[name] != nil || legacy.Retired[name] != "" || legacy.Rerouted[name] != ""
}

func rename(legacy catalog.Legacy, name string, given map[string]any) (string, error) {
	if reason := legacy.Retired[name]; reason != "" {
		return "", fault.Invalid("%s is no longer taken: %s.", name, reason).Then("Leave it out.")
	}
	successors := legacy.Renamed[name]
	for _, successor := range successors {
		if _, taken := given[successor]; !taken {
			return successor, nil
		}
	}
	return "", fault.Invalid("%s is the old name of %s, which is given too.", name, strings.Join(successors, " or ")).Then("Leave it out.")
}

// flatFilter reads filter_client_id and filter[client.id] as the filter's field.
func flatFilter(op *catalog.Operation, name string) (string, bool) {
	if len(op.Filters) == 0 {
		return "", false
	}
	if field, bracketed := strings.CutPrefix(name, "filter["); bracketed {
		return strings.TrimSuffix(field, "]"), true
	}
	return strings.CutPrefix(name, "filter_")
}

func isFilterField(op *catalog.Operation, name string) bool {
	_, matches := spelling.Match(name, filterFields(op))
	return matches
}

func blank(value any) bool {
	switch value := value.(type) {
	case string:
		return strings.TrimSpace(value) == ""
	case []any:
		return len(value) == 0
	default:
		return value == nil
	}
}

func with(object map[string]any, name string, value any) map[string]any {
	if object == nil {
		object = map[string]any{}
	}
	object[name] = value
	return object
}

func sortedKeys(object map[string]any) []string { return slices.Sorted(maps.Keys(object)) }
