package tool

import (
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
)

// maxOutlineBytes bounds each part of an outline. A longer part is left to scalepad_describe.
const maxOutlineBytes = 600

// outline is enough of an operation's description to call it.
type outline struct {
	Arguments string `json:"arguments,omitempty"` // such as: id update_payload{title status(New|Done) keys[{id email}]}
	Columns   string `json:"columns,omitempty"`   // of a read, as a query's source
	Notes     string `json:"notes,omitempty"`
}

func outlineOf(tool *catalog.Tool) outline {
	op := tool.Operation()
	input := op.Input.Plain()
	op.OfferClient(tool.Path, input, "")
	var columns []string
	if tool.Effect == catalog.Read && op.FileTypes == nil {
		for _, paging := range []string{catalog.CursorArg, catalog.SelectArg, catalog.SortArg, "page_size"} {
			delete(input.Properties, paging)
		}
		for _, column := range query.Columns(tool) {
			columns = append(columns, column.Name)
		}
	}
	ifShort := func(part string) string {
		if len(part) > maxOutlineBytes {
			return "see scalepad_describe"
		}
		return part
	}
	return outline{ifShort(outlineFields(input)), ifShort(strings.Join(columns, " ")), ifShort(op.Notes)}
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
