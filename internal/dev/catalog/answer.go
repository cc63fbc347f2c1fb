package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/jsonvalue"
)

// maxArrayDepth is how many arrays deep a record's fields are named. Arrays stay JSON in SQL, so deeper ones are seldom used.
const maxArrayDepth = 2

// describeAnswer says whether a success is empty, a file, one record or a list, and what a record holds.
func (r route) describeAnswer(op *catalog.Operation) {
	var answer *schema.Schema
	responses := r.Responses.Map()
	for _, status := range slices.Sorted(maps.Keys(responses)) {
		content := responses[status].Value.Content
		for _, mediaType := range slices.Sorted(maps.Keys(content)) {
			if value := (converter{}).convert("", content[mediaType].Schema); value.Format == "binary" {
				op.FileTypes = append(op.FileTypes, mediaType)
			} else if answer == nil {
				answer = value
			}
		}
	}
	if answer == nil {
		op.Empty = op.FileTypes == nil
		return
	}
	var record *schema.Schema
	op.Records, record = r.records(answer)
	op.Fields = fields("", record)
}

// describeRecord takes a record's fields from x-record, which the contract has where it knows the record but not the list that holds it.
func (r route) describeRecord(op *catalog.Operation) error {
	stated, found := r.Extensions["x-record"]
	if !found {
		return nil
	}
	record := openapi3.NewObjectSchema()
	if err := json.Unmarshal(jsonvalue.Encode(stated), record); err != nil {
		return fmt.Errorf("x-record: %w", err)
	}
	op.Fields = fields("", converter{}.convert("", record.NewRef()))
	return nil
}

// records finds the answer's list, and the schema of one record.
func (r route) records(answer *schema.Schema) (string, *schema.Schema) {
	if answer.Type == schema.Array { // Core's vendors: an array of {data}
		_, record := r.records(answer.Items)
		return catalog.AnyList, record
	}
	if data := answer.Properties["data"]; data != nil && data.Type == schema.Array {
		return "data", data.Items
	}
	for _, name := range slices.Sorted(maps.Keys(answer.Properties)) {
		member := answer.Properties[name]
		if member.Properties["next_cursor"] != nil && member.Properties["data"] != nil && r.takesCursor() {
			return name + ".data", member.Properties["data"].Items
		}
		if member.Type == schema.Array && len(answer.Properties) == 1 {
			return name, member.Items
		}
	}
	if r.takesCursor() || answer.Properties == nil && strings.HasSuffix(r.OperationID, "List") {
		return catalog.AnyList, &schema.Schema{Type: schema.Object}
	}
	return "", answer
}

func (r route) takesCursor() bool {
	if r.RequestBody != nil {
		if body := r.RequestBody.Value.Content.Get("application/json"); body != nil && body.Schema.Value.Properties[catalog.CursorArg] != nil {
			return true
		}
	}
	return r.Parameters.GetByInAndName("query", catalog.CursorArg) != nil
}

// fields names every value below path. An array is named itself, and again with [] for what its items hold.
func fields(path string, value *schema.Schema) []catalog.Field {
	value = value.Flat()
	var found []catalog.Field
	if len(value.Properties) == 0 && path != "" && !strings.HasSuffix(path, "[]") {
		field := catalog.Field{Path: path, Type: value.Type, Remark: value.Description, Enum: value.Enum}
		if value.Format == schema.Date || value.IsTimestamp() {
			field.Format = value.Plain().Format
		}
		found = append(found, field)
	}
	if value.Items != nil && strings.Count(path, "[]") < maxArrayDepth {
		found = append(found, fields(path+"[]", value.Items)...)
	}
	for _, name := range slices.Sorted(maps.Keys(value.Properties)) {
		member := *value.Properties[name]
		if member.Description == "" && path != "" && !strings.HasSuffix(path, "[]") {
			member.Description = value.Description // an object's remark, such as its unit, holds for its fields
		}
		found = append(found, fields(strings.TrimPrefix(path+"."+name, "."), &member)...)
	}
	return found
}
