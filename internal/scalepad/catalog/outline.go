package catalog

import (
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/schema"
)

// Outline returns the tool's arguments in few words, such as: id update_payload{title status(New|Done) keys[{id email}]}.
// It leaves out those that page and trim a read.
func (t *Tool) Outline() string {
	op := t.Operation()
	input := op.Input.Plain()
	op.OfferClient(t.Path, input, "")
	if t.Effect == Read && op.FileTypes == nil {
		for _, paging := range []string{CursorArg, SelectArg, SortArg, PageSizeArg} {
			delete(input.Properties, paging)
		}
	}
	return outlineFields(input)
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
