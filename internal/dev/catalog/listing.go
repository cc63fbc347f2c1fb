package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/jsonvalue"
)

// maxDescription is the longest that every client accepts.
const maxDescription = 1024

// annotations leaves out a hint where MCP's default, or readOnlyHint, already says it.
type annotations struct {
	ReadOnly    bool  `json:"readOnlyHint,omitempty"`
	Destructive *bool `json:"destructiveHint,omitempty"`
}

// listing is the tool's entry in tools/list.
func (t *tool) listing(overlay *overlay) (string, error) {
	description := strings.TrimSpace(t.Summary + " " + t.operation.Notes)
	if t.Deprecated {
		description = "Deprecated. " + description
	}
	if len(description) > maxDescription {
		return "", fmt.Errorf("%s: the description has %d characters; the limit is %d", t.Name, len(description), maxDescription)
	}
	input := listedInput(t.operation, overlay)
	t.operation.OfferClient(t.Path, input, "") // the instructions describe it once, to keep the list short
	hints := annotations{ReadOnly: t.Effect == catalog.Read}
	if !hints.ReadOnly {
		hints.Destructive = new(t.Effect != catalog.Create) // in MCP, a tool is non-destructive only if it just adds
	}
	return string(jsonvalue.Encode(struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		InputSchema json.RawMessage `json:"inputSchema"`
		Annotations annotations     `json:"annotations"`
	}{t.Name, description, schema.MarkOpen(jsonvalue.Encode(input)), hints})), nil
}

func listedInput(op *catalog.Operation, overlay *overlay) *schema.Schema {
	input := op.Input.Plain()
	for _, name := range overlay.UntypedObjects {
		if field := input.Properties[name]; field != nil && field.Items != nil && op.Input.Properties[name].Items.Type == "" {
			field.Items.Type = schema.Object
		} else if field != nil && op.Input.Properties[name].Type == "" {
			field.Type = schema.Object
		}
	}
	if sort := input.Properties[catalog.SortArg]; sort != nil && sort.Description == "" {
		sort.Description = "[-]field"
		if op.Sort != nil {
			sort.Description += ": " + strings.Join(op.Sort, ",")
		}
	}
	if size := input.Properties[catalog.PageSizeArg]; size != nil {
		size.Minimum = nil // the server takes 0 as not given
	}
	if op.Records == "" {
		// One record seldom needs these. If it is too large for a result, that result says how to use them.
		delete(input.Properties, catalog.SelectArg)
		delete(input.Properties, catalog.CursorArg)
	}
	if len(op.Filters) > 0 {
		filter := listedFilters(op.Filters)
		input.Properties[catalog.FilterArg] = filter
		if filter.Required != nil {
			input.Required = append(slices.Clip(input.Required), catalog.FilterArg)
		}
	}
	shorten(input, overlay.ShorterRemarks)
	return input
}

func shorten(s *schema.Schema, remarks [][2]string) {
	for _, pair := range remarks {
		s.Description = strings.Replace(s.Description, pair[0], pair[1], 1)
	}
	for _, field := range s.Properties {
		shorten(field, remarks)
	}
	if s.Items != nil {
		shorten(s.Items, remarks)
	}
}

func listedFilters(filters []catalog.Filter) *schema.Schema {
	listed := &schema.Schema{Type: schema.Object, Description: "[op:]value or in:a,b", Properties: map[string]*schema.Schema{}}
	for _, filter := range filters {
		if filter.Ignored {
			continue
		}
		listed.Properties[filter.Field] = listedFilter(filter)
		if filter.Required {
			listed.Required = append(listed.Required, filter.Field)
		}
	}
	return listed
}

// listedFilter is a string, since an operator may stand before the value. It may also be an array
// where the filter repeats, or takes several of a known set of values, which models write as one.
func listedFilter(filter catalog.Filter) *schema.Schema {
	value := filter.Value
	if value.Type == schema.Boolean {
		return &schema.Schema{Type: schema.Boolean, Description: value.Description}
	}
	kind := strings.Join(value.Enum, "|")
	switch {
	case value.Format == schema.Date || value.IsTimestamp():
		kind = value.Plain().Format
	case value.Type != schema.String:
		kind = value.Type
	case len(kind) > maxDescription/2:
		kind = fmt.Sprintf("%s and %d more, which scalepad_describe lists", strings.Join(value.Enum[:3], "|"), len(value.Enum)-3)
	}
	operators := strings.Join(filter.Operators, ",")
	if operators == "eq,in" {
		operators = ""
	}
	parts := slices.DeleteFunc([]string{operators, kind, value.Description}, func(part string) bool { return part == "" })
	listed := &schema.Schema{Type: schema.String, Description: strings.Join(parts, "; ")}
	if filter.Repeats || value.Enum != nil && slices.Contains(filter.Operators, "in") {
		text := &schema.Schema{Type: schema.String}
		listed.Type, listed.AnyOf = "", []*schema.Schema{text, {Type: schema.Array, Items: text}}
	}
	return listed
}
