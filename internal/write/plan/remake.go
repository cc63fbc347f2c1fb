package plan

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// CanRemake reports whether ScalePad would let a record be made again after this delete.
func CanRemake(write *catalog.Write, current record.Record) bool {
	for path, value := range write.Record.RemadeIf {
		if current.Get(path).String() != value {
			return false
		}
	}
	return write.Reverse != "" && current.Err == nil && !current.IsInSeries()
}

// MembersReader reads the set of a link.
type MembersReader func(ctx context.Context, op *catalog.Operation, ref record.Ref, given []any) ([]any, error)

// Remake returns the writes that would make the record again: its create, and then its Parts. The undo gives those the new id.
func Remake(ctx context.Context, exec *call.Executor, caller access.Caller, members MembersReader, deletion Step, ref record.Ref, current record.Record) ([]journal.Request, error) {
	kind, set := ref.Kind, map[string]bool{}
	var requests []journal.Request
	for _, name := range slices.Concat([]string{deletion.Write.Reverse}, kind.Parts) {
		tool, err := exec.Find(caller, name)
		if err != nil {
			return nil, err
		}
		op := tool.Operation()
		arguments, needed := remadeValues(op, current, set)
		if op.Write.Action == catalog.Links {
			var given []any
			if op.Write.Member == op.Write.Target { // the record is itself the member, as of the archive
				given = []any{ref.ID}
			}
			held, err := members(ctx, op, ref, given)
			if err != nil {
				return nil, fault.From(err).In("reading what it holds")
			}
			if needed = len(held) > 0; given == nil {
				arguments[op.Write.Member] = op.Argument(op.Write.Member).Project(held)
			}
		}
		for _, param := range op.Params {
			if param.Path && param.Name != op.Write.Target {
				arguments[param.Name] = ref.Arguments[param.Name]
			}
		}
		if needed || requests == nil {
			requests = append(requests, journal.Request{Tool: tool.Name, Literal: arguments, Exact: true})
		}
	}
	return requests, nil
}

// remadeValues returns the record's values for the fields of a write, apart from those that an earlier write has set.
func remadeValues(op *catalog.Operation, current record.Record, set map[string]bool) (arguments map[string]any, needed bool) {
	write, values := op.Write, map[string]any{}
	for _, field := range write.Fields {
		if value, known := current.Value(op, field); known {
			values[field.Path] = withoutIDs(value, write.Record.InnerIDs)
		}
	}
	arguments = map[string]any{}
	for _, field := range inOneForm(write, write.Fields, values) {
		value, path := values[field.Path], cmp.Or(field.From, field.Listed)
		switch isCreate := write.Action == catalog.Creates; {
		case record.IsBlank(value) && isCreate && field.Required:
			call.SetValue(arguments, field.Path, requiredBlank(op.Argument(field.Path), value))
		case record.IsBlank(value) && !isCreate && slices.Contains(write.Record.Defaulted, field.Name()):
			arguments[catalog.ClearArg], needed = append(record.Items(arguments[catalog.ClearArg]), field.Name()), true
		case record.IsBlank(value), set[path], !isCreate && value == false:
		default:
			call.SetValue(arguments, field.Path, value)
			set[path], needed = true, true
		}
	}
	return arguments, needed
}

func requiredBlank(shape *schema.Schema, held any) any {
	switch {
	case held != nil:
		return held
	case shape.Type == schema.Array:
		return []any{}
	default:
		return ""
	}
}

// inOneForm chooses among a write's Forms, such as a schedule by dates or by quarter. It returns the first whose fields all have values.
func inOneForm(write *catalog.Write, fields []catalog.WriteField, values map[string]any) []catalog.WriteField {
	if write.Forms == nil {
		return fields
	}
	chosen := write.Forms[len(write.Forms)-1]
	for _, form := range slices.Backward(write.Forms) {
		if !slices.ContainsFunc(form, func(path string) bool { return record.IsBlank(values[path]) }) {
			chosen = form
		}
	}
	return slices.DeleteFunc(slices.Clone(write.Fields), func(field catalog.WriteField) bool { return !slices.Contains(chosen, field.Path) })
}

func withoutIDs(value any, ids []string) any {
	items, isList := value.([]any)
	if !isList || ids == nil {
		return value
	}
	items = slices.Clone(items)
	for i, item := range items {
		if object, isObject := item.(map[string]any); isObject {
			object = maps.Clone(object)
			maps.DeleteFunc(object, func(name string, _ any) bool { return slices.Contains(ids, name) })
			items[i] = object
		}
	}
	return items
}

// AnswerWith returns an answer of a create that holds only the new record's id.
func AnswerWith(write *catalog.Write, id any) string {
	answer := map[string]any{}
	call.SetValue(answer, write.NewID, id)
	return string(jsonvalue.Encode(answer))
}
