package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
)

// amountNotes is one of the amounts of writes.yaml.
type amountNotes struct {
	Type string
	With []string
}

// tieAmounts ties each amount of an update to the fields beside it that give it its meaning.
func (d *deriver) tieAmounts(writes []*tool) {
	for _, name := range slices.Sorted(maps.Keys(d.notes.Amounts)) {
		isUsed := false
		for _, t := range writes {
			if t.operation.Write.Action == catalog.Updates && d.tieAmount(t.operation, name) {
				isUsed = true
			}
		}
		if !isUsed {
			d.faults = append(d.faults, fmt.Errorf("writes.yaml: no update has the amount %s with a field that it names", name))
		}
	}
}

func (d *deriver) tieAmount(op *catalog.Operation, name string) (isTied bool) {
	write, notes := op.Write, d.notes.Amounts[name]
	setType := func(prefix string) {
		if write.Types == nil {
			write.Types = map[string]string{}
		}
		write.Types[prefix+name], isTied = prefix+notes.Type, true
	}
	for i := range write.Fields {
		amount := &write.Fields[i]
		// An object is shown, compared and restored as a whole, so its members need no ties.
		if members := op.Argument(amount.Path).Properties; members[name] != nil && members[notes.Type] != nil {
			setType(amount.Path + ".")
		}
		if items := op.Argument(amount.Path).Items; items != nil && items.Properties[name] != nil {
			amount.ItemAmount, amount.ItemUnits, isTied = name, notes.With, true
		}
		for j := range write.Fields {
			other := &write.Fields[j]
			if amount.Name() != name || other.Name() != notes.Type && !slices.Contains(notes.With, other.Name()) {
				continue
			}
			amount.Ties, other.Ties, other.Unset = append(amount.Ties, other.Path), append(other.Ties, amount.Path), d.notes.Unset[other.Name()]
			if isTied = true; other.Name() == notes.Type {
				setType(strings.TrimSuffix(amount.Path, name))
			}
		}
	}
	return isTied
}
