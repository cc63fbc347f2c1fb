package tool

import (
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
)

const maxOutlineBytes = 600

// outlineArguments gives a tool's arguments in one line, such as: id update_payload{title status(New|Done) keys[{id email}]}.
// It is empty if they are too many for that.
func outlineArguments(tool *catalog.Tool) string {
	op := tool.Operation()
	input := op.Input.Plain()
	op.OfferClient(tool.Path, input, "")
	if line := outlineFields(input); len(line) <= maxOutlineBytes {
		return line
	}
	return ""
}

func outlineFields(object *schema.Schema) string {
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		fields = append(fields, name+outlineValue(object.Properties[name]))
	}
	return strings.Join(fields, " ")
}

func outlineValue(value *schema.Schema) string {
	switch {
	case value.Items != nil:
		return "[" + outlineValue(value.Items) + "]"
	case len(value.Properties) > 0:
		return "{" + outlineFields(value) + "}"
	case value.Enum != nil:
		return "(" + strings.Join(value.Enum, "|") + ")"
	default:
		return ""
	}
}
