package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
)

// lookupNotes is one of the lookups of writes.yaml.
type lookupNotes struct {
	catalog.Lookup `yaml:",inline"`
	For            map[string][]string // arguments, by the start of their tools' names
}

// addLookups gives each write the lookups of the arguments that it has.
func (d *deriver) addLookups(writes []*tool) {
	for _, notes := range d.notes.Lookups {
		lookup := notes.Lookup
		lookup.Source = *d.resolved(&lookup.Source)
		for _, prefix := range slices.Sorted(maps.Keys(notes.For)) {
			for _, place := range notes.For[prefix] {
				lookup.Argument, lookup.Member, _ = strings.Cut(place, ".")
				isUsed := false
				for _, t := range writes {
					if strings.HasPrefix(catalog.ShortName(t.Name), prefix) && (lookup.Copies != nil || takesName(t.operation.Input, lookup)) {
						t.operation.Write.Lookups, isUsed = append(t.operation.Write.Lookups, lookup), true
					}
				}
				if !isUsed {
					d.faults = append(d.faults, fmt.Errorf("writes.yaml: no write of %s takes %s", prefix, place))
				}
			}
		}
	}
}

// takesName reports whether a value has the lookup's argument at any depth, as a text or as an object with its member.
func takesName(value *schema.Schema, lookup catalog.Lookup) bool {
	for name, inner := range cmp.Or(value.Items, value).Flat().Properties {
		shape := cmp.Or(inner.Items, inner)
		fits := lookup.Member == "" && shape.Type == schema.String || shape.Properties[lookup.Member] != nil
		if name == lookup.Argument && fits || takesName(inner, lookup) {
			return true
		}
	}
	return false
}
