package tool

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/spelling"
)

// maxDescribeBytes bounds a description unless parts are asked for by name.
const maxDescribeBytes = 3000

func describeTool() declaration {
	return declaration{
		name:        "scalepad_describe",
		description: "Shows a table's columns and their meanings, or an operation's arguments, filters and fields.",
		input: `{
			"type": "object",
			"properties": {
				"tool": {"type": "string", "description": "A table or an operation"},
				"select": {"type": "array", "description": "Parts to show in full", "items": {"type": "string"}},
				"cursor": {"type": "string"}
			},
			"required": ["tool"]
		}`,
		annotations: `{"readOnlyHint": true, "openWorldHint": false}`,
		dryRuns:     true,
		run:         (*Registry).describe,
	}
}

func (t *Registry) describe(_ context.Context, request Request, args arguments) (call.Result, error) {
	name := strings.TrimSpace(args.text("tool"))
	if table := tables.Find(t.engine.Tables(), name); table != nil {
		return t.fit(describeTable(table), "", args)
	}
	if own := t.ownTool(name); own != nil {
		return t.fit([]byte(own.listing), "", args)
	}
	tool, err := t.exec.Find(request.Caller, name)
	if near := spelling.Nearest(name, tables.Names()); fault.KindOf(err) == fault.UnknownTool && len(near) > 0 {
		return call.Result{}, fault.From(err).Then("The nearest table is %s.", near[0])
	}
	if err != nil {
		return call.Result{}, err
	}

	parts, asked := partsOf(tool), schema.Texts(args[catalog.SelectArg])
	if len(asked) == 0 {
		return t.fit(abridged(tool, parts), "", args)
	}
	// A part that this tool lacks is absent, not an error: the caller could not have known.
	kept := []any{"name"}
	for _, path := range asked {
		head, _, _ := strings.Cut(path, ".")
		if !slices.ContainsFunc(parts, func(p part) bool { return p.name == head && p.isEmpty() }) {
			kept = append(kept, path)
		}
	}
	args = maps.Clone(args)
	args[catalog.SelectArg] = kept
	whole := jsonvalue.Encode(summarise(tool))
	for _, next := range parts {
		if !next.isEmpty() {
			whole = withMember(whole, next.name, next.whole)
		}
	}
	return t.fit(whole, "", args)
}

// describeTable gives each column as a line of text, which costs half the tokens of an object.
func describeTable(table *tables.Table) []byte {
	var columns []string
	for _, column := range table.Columns {
		line := column.Name + " " + string(column.Type)
		if column.Internal {
			line += ", internal"
		}
		if line += ": " + column.Meaning; column.Values != nil {
			line += " [" + strings.Join(column.Values, "|") + "]"
		}
		columns = append(columns, line)
	}
	return jsonvalue.Encode(struct {
		Table    string   `json:"table"`
		Row      string   `json:"one_row_per"`
		Key      string   `json:"key,omitempty"`
		Note     string   `json:"note,omitempty"`
		Internal bool     `json:"internal,omitempty"`
		Columns  []string `json:"columns"`
	}{table.Name, table.Row, table.Key, table.Note, table.Internal, columns})
}

// part is one member of an operation's description.
type part struct {
	name  string
	whole any
	short []any // what may stand in for it, the fullest first
}

func (p part) isEmpty() bool {
	return slices.Contains([]string{"null", `""`, "[]"}, string(jsonvalue.Encode(p.whole)))
}

type filterDescription struct {
	Field     string   `json:"field"`
	Operators []string `json:"operators,omitempty"`
	Type      string   `json:"type"`
	Values    []string `json:"values,omitempty"`
	Remark    string   `json:"remark,omitempty"`
	Repeats   bool     `json:"repeats,omitempty"`
	Required  bool     `json:"required,omitempty"`
}

// partsOf returns the parts in the order in which a caller needs them.
func partsOf(tool *catalog.Tool) []part {
	op := tool.Operation()
	input := op.Input.Plain()
	op.OfferClient(tool.Path, input, "A name, in place of the id")
	if op.Filters != nil {
		input.Properties[catalog.FilterArg].Description = `By field, as in filters: a value, "in:a,b" or "op:value"; where it repeats, an array of those`
	}
	var filters []filterDescription
	var filterNames, columnNames []string
	for _, filter := range op.Filters {
		value := filter.Value.Plain()
		filterNames = append(filterNames, filter.Field)
		filters = append(filters, filterDescription{
			filter.Field, filter.Operators, cmp.Or(value.Format, value.Type), value.Enum, value.Description, filter.Repeats, filter.Required,
		})
	}

	fields, notes := op.Fields, op.Notes
	var columns []query.Column
	var keys []query.JoinKey
	if tool.Effect == catalog.Read && op.FileTypes == nil {
		// A column stands for its field, so only what lies inside arrays is left to name.
		columns, keys = query.Columns(tool), query.JoinKeys(tool)
		fields = slices.DeleteFunc(slices.Clone(fields), func(field catalog.Field) bool { return !strings.Contains(field.Path, "[]") })
		if columns == nil {
			notes = strings.TrimSpace(notes + " ScalePad does not document its fields. As a source, each becomes a column: SELECT * with LIMIT 1 shows them.")
		}
	}
	for _, column := range columns {
		columnNames = append(columnNames, column.Name)
	}
	return []part{
		{name: "notes", whole: notes},
		{"input_schema", input, []any{pruned(input, 4), pruned(input, 3), pruned(input, 2), pruned(input, 1)}},
		{"filters", filters, []any{filterNames}},
		{name: "records_at", whole: op.Records},
		{name: "file_types", whole: op.FileTypes},
		{"columns", columns, []any{columnNames}},
		{name: "sort", whole: op.Sort},
		{name: "join_keys", whole: keys},
		{name: "fields", whole: fields},
	}
}

// pruned returns a schema without the fields that lie more than so many objects deep.
func pruned(whole *schema.Schema, depth int) *schema.Schema {
	kept := *whole
	if whole.Items != nil {
		kept.Items = pruned(whole.Items, depth)
	}
	if kept.Properties = maps.Clone(whole.Properties); depth == 0 {
		kept.Properties, kept.Required = nil, nil
	}
	for name, field := range kept.Properties {
		kept.Properties[name] = pruned(field, depth-1)
	}
	return &kept
}

// abridged gives each part in the fullest form that still fits, and names those that select would show more of.
func abridged(tool *catalog.Tool, parts []part) []byte {
	const roomForMore = 120
	description := jsonvalue.Encode(summarise(tool))
	var more []string
	for _, next := range parts {
		if next.isEmpty() {
			continue
		}
		forms := append([]any{next.whole}, next.short...)
		fitting := slices.IndexFunc(forms, func(form any) bool {
			return len(withMember(description, next.name, form)) <= maxDescribeBytes-roomForMore
		})
		if fitting >= 0 {
			description = withMember(description, next.name, forms[fitting])
		}
		if fitting != 0 {
			more = append(more, next.name)
		}
	}
	if more != nil {
		description = withMember(description, "more_with_select", more)
	}
	return description
}

// withMember returns a JSON object, which has at least one member, with another at its end.
func withMember(object []byte, name string, value any) []byte {
	return slices.Concat(object[:len(object)-1], []byte(`,"`+name+`":`), jsonvalue.Encode(value), []byte("}"))
}
