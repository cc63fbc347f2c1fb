package main

import (
	"fmt"
	"slices"

	"scalepad-mcp/internal/scalepad/catalog"
)

// familyNotes is one of the families of writes.yaml.
type familyNotes struct {
	catalog.Family `yaml:",inline"`
	SetBy          []string `yaml:"set_by"`
	Writes         map[string]catalog.Child
}

// addFamilies tells the updates of each parent what they govern, and the writes of its children what governs them.
func (d *deriver) addFamilies() {
	named := func(source *catalog.Source) {
		if source != nil {
			source.Tool = d.tool(source.Tool).Name
		}
	}
	for _, notes := range d.notes.Families {
		named(notes.Read)
		for i := range notes.Lists {
			named(&notes.Lists[i])
		}
		for _, name := range notes.SetBy {
			write := d.tool(name).operation.Write
			if write == nil || slices.ContainsFunc(notes.Qualifiers, func(qualifier string) bool { _, has := write.Field(qualifier); return !has }) {
				d.faults = append(d.faults, fmt.Errorf("writes.yaml: %s does not set all of %v", name, notes.Qualifiers))
				continue
			}
			write.Governs = &notes.Family
		}
		for name, child := range notes.Writes {
			named(child.Via)
			child.Family, child.Lists = notes.Family, nil
			if write := d.tool(name).operation.Write; write != nil {
				write.Under = &child
			}
		}
	}
}
