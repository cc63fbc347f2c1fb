package main

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
)

func (d *deriver) describeFields(t *tool, write *catalog.Write, notes toolNotes, record *kind) {
	input := t.operation.Input.Flat()
	names := slices.DeleteFunc(d.valueArguments(t, write), func(name string) bool {
		return slices.ContainsFunc(t.operation.Params, func(param catalog.Param) bool { return param.Name == name })
	})
	add := func(parent *schema.Schema, path string) {
		field := catalog.WriteField{Path: path}
		name := field.Name()
		value := parent.Properties[name]
		field.Required = slices.Contains(parent.Required, name)
		if record != nil {
			if field.From, field.Listed = record.find(name, value); path == write.Client {
				field.From, field.Listed = record.ClientID, record.listed(record.ClientID)
			}
			field.Unsure = record.unsure && field.Readable() || strings.HasPrefix(field.From, catalog.RestPath)
			field.Day = strings.Contains(value.Description, "calendar date") || strings.Contains(value.Description, "YYYY-MM-DD")
			field.Major = strings.HasSuffix(name, "_subunits") && field.From != "" && !strings.HasSuffix(field.From, "_subunits")
		}
		if write.Action != catalog.Creates {
			field.Blank = blank(value, t.operation.Notes)
			replaces := t.Method == http.MethodPut && notes.Forms == nil || notes.Replaces
			keeps := strings.Contains(value.Description, "omitted keeps") || slices.Contains(notes.Keeps, name)
			field.Resend = replaces && !keeps
			// Sending the old list back would not remove what was added, so it cannot serve for an undo.
			if field.Adds = strings.HasPrefix(value.Description, "upsert"); field.Adds {
				field.From, field.Listed, field.Blank = "", "", nil
			}
			if at := slices.Index(notes.Together, name); at >= 0 {
				field.With = notes.Together[1-at]
			}
		}
		write.Fields = append(write.Fields, field)
	}
	for _, name := range names {
		if payload := input.Properties[name]; isPayload(input, name) {
			for _, inner := range slices.Sorted(maps.Keys(payload.Properties)) {
				add(payload, name+"."+inner)
			}
		} else {
			add(input, name)
		}
	}
	pairTwins(write)
	if write.Edits() && len(t.operation.Input.AnyOf) == 0 {
		offerPartialUpdate(input, write)
	}
}

// pairTwins finds the fields that name a record whose id another field takes, such as category beside category_id.
// A record that is made again is given only the id, and the name can be erased only if the id can.
func pairTwins(write *catalog.Write) {
	for i := range write.Fields {
		field := &write.Fields[i]
		switch twin, exists := write.Field(field.Path + "_id"); {
		case !exists || !twin.Readable() || twin.Unsure:
		case write.Action == catalog.Creates:
			field.From, field.Listed = "", ""
		default:
			field.Twin, field.Blank = twin.Path, twin.Blank
		}
	}
}

// isPayload reports whether an argument is an object that only wraps the write's fields.
func isPayload(input *schema.Schema, name string) bool {
	return slices.Contains(input.Required, name) && input.Properties[name].Properties != nil &&
		(strings.HasSuffix(name, "_payload") || strings.HasSuffix(name, "_template") || name == "tag" || name == "agreement_item")
}

// blank returns the value that erases a field.
func blank(value *schema.Schema, toolNotes string) json.RawMessage {
	remark := value.Description
	switch {
	case strings.Contains(remark, "0 clears"):
		return json.RawMessage("0")
	case value.Type == schema.Array && value.MinItems == 0 && !strings.Contains(remark, "null means"):
		return json.RawMessage("[]")
	case strings.Contains(remark, "empty string clears"), strings.Contains(remark, "empty clears"):
		return json.RawMessage(`""`)
	case strings.Contains(toolNotes, "or null fields keep"):
		return nil
	case value.Nullable:
		return json.RawMessage("null")
	case value.TakesEmptyText():
		return json.RawMessage(`""`)
	default:
		return nil
	}
}

// offerPartialUpdate stops requiring the fields that the server can take from the record, and adds the clear argument.
func offerPartialUpdate(input *schema.Schema, write *catalog.Write) {
	for _, field := range write.Fields {
		if field.Resend && field.Readable() && len(write.Fields) > 1 {
			parent := input
			if payload, _, nested := strings.Cut(field.Path, "."); nested {
				parent = input.Properties[payload]
				defer func() {
					if len(parent.Required) == 0 {
						input.MakeOptional(payload)
					}
				}()
			}
			parent.MakeOptional(field.Name())
		}
		if field.Blank != nil && len(write.Fields) > 1 {
			input.Properties[catalog.ClearArg] = &schema.Schema{Type: schema.Array, Items: &schema.Schema{Type: schema.String}, Description: "fields to erase"}
		}
	}
}
