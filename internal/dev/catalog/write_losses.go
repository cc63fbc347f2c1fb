package main

import (
	"cmp"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
)

// nameLostFields adds to a delete's Loses every field that a write can set on the record, and that an undo cannot read or does not send again.
func (d *deriver) nameLostFields(deletion *catalog.Write, writes []*tool) {
	record := deletion.Record
	read := d.tool(cmp.Or(record.One, record.All).Tool)
	isRead := func(field catalog.WriteField) bool {
		return field.Readable() && (!field.Unsure || slices.Contains(read.operation.Paths(), field.From))
	}
	keptPaths, keptNames := map[string]bool{}, map[string]bool{}
	for _, name := range append([]string{deletion.Reverse}, record.Parts...) {
		for _, field := range d.tool(name).operation.Write.Fields {
			if isRead(field) {
				keptPaths[cmp.Or(field.From, field.Listed)], keptNames[valueName(field)] = true, true
			}
		}
	}
	for _, name := range d.notes.Records[catalog.ShortName(read.Name)].Kept {
		keptNames[name] = true
	}
	var lost []string
	for _, t := range writes {
		write := t.operation.Write
		if write.Record == nil || write.Record.Identity() != record.Identity() {
			continue
		}
		for _, field := range write.Fields {
			if field.Path != write.Client && !keptPaths[cmp.Or(field.From, field.Listed)] && !keptNames[valueName(field)] {
				lost = append(lost, valueName(field))
			}
		}
	}
	if lost == nil {
		return
	}
	slices.Sort(lost)
	lost = slices.Compact(lost)
	names := lost[len(lost)-1]
	if len(lost) > 1 {
		names = strings.Join(lost[:len(lost)-1], ", ") + " and " + names
	}
	if record.Loses != "" {
		names = record.Loses + ", and any " + names
	}
	record.Loses = names
}

// valueName is the same for the fields that set one value: by name or by id, as plain text or as rich text.
func valueName(field catalog.WriteField) string {
	return strings.TrimSuffix(strings.TrimSuffix(field.Name(), "_id"), "_json")
}
