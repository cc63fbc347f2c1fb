package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// totals counts the records and clients of all rows. A step on a record that its row creates is part of that create.
func (p *Plan) totals() string {
	type group struct {
		step    Step
		records map[string]bool
	}
	var groups []*group
	byKind, clients := map[string]*group{}, map[string]bool{}
	for _, step := range p.steps {
		for _, target := range step.Targets {
			if target.New && step.verb() == "Change" {
				continue
			}
			kind, id := step.verb()+step.noun(), target.ID
			if ref, readable := step.Ref(target); readable && step.verb() != "" {
				id = ref.Key()
			} else {
				id += fmt.Sprint(step.At)
			}
			if step.verb() == "" {
				kind = step.Tool.Name
			}
			if byKind[kind] == nil {
				byKind[kind] = &group{step, map[string]bool{}}
				groups = append(groups, byKind[kind])
			}
			if step.Write.Several {
				for i := range len(record.Items(step.Arguments[catalog.ItemsArg])) - 1 {
					byKind[kind].records[fmt.Sprint(id, i)] = true
				}
			}
			byKind[kind].records[id], clients[cmp.Or(target.ClientID, target.Client)] = true, true
		}
	}
	var parts []string
	for _, g := range groups {
		part := strings.ToLower(g.step.verb()) + " " + count(len(g.records), g.step.noun())
		switch name := catalog.ShortName(g.step.Tool.Name); {
		case g.step.verb() != "":
		case g.step.Write.Target == "": // it names no record, and its filters may match any number of them
			part = "run " + name + " " + count(len(g.records), "time")
		default:
			part = "run " + name + " for " + count(len(g.records), g.step.noun())
		}
		parts = append(parts, part)
	}
	text := cmp.Or(list(parts), "change nothing")
	if !clients[""] && len(clients) > 0 && groups[0].step.noun() != "client" {
		text += " at " + count(len(clients), "client")
	}
	if p.Write.Undoes != "" {
		return "Undo " + p.Write.Undoes + ": " + text + "."
	}
	return strings.ToUpper(text[:1]) + text[1:] + "."
}

func (p *Plan) heading() string {
	final, remade, lost, all := map[string]bool{}, map[string]bool{}, map[string]bool{}, true
	for _, step := range p.steps {
		for _, target := range step.Targets {
			if p.canUndo(step, target) {
				all = false
				if kind := step.Write.Record; step.Write.Action == catalog.Deletes {
					remade[kind.Loses] = true
				} else if step.undoLoses() != "" && !target.New {
					lost[step.undoLoses()] = true
				}
			} else {
				final[catalog.ShortName(step.Tool.Name)] = true
			}
		}
	}
	switch {
	case len(p.steps) == 0:
		return p.totals()
	case all:
		return p.totals() + " This cannot be undone."
	case len(final) > 0:
		return p.totals() + " Part of this cannot be undone: some or all of " + list(slices.Sorted(maps.Keys(final))) + "."
	case len(remade) > 0:
		return p.totals() + " This can be undone only in part. " + remadeNote(remade)
	case len(lost) > 0:
		return p.totals() + " This can be undone, apart from " + list(slices.Sorted(maps.Keys(lost))) + "."
	default:
		return p.totals() + " This can be undone."
	}
}

// remadeNote says what records lose by being deleted and made again, given the Loses of their kinds.
func remadeNote(losses map[string]bool) string {
	var note strings.Builder
	note.WriteString("A record that is made again has a new id, and none of its links")
	for _, loses := range slices.Sorted(maps.Keys(losses)) {
		if loses != "" {
			note.WriteString("; it loses its " + loses)
		}
	}
	return note.String() + "."
}

func (p *Plan) canUndo(step Step, target *journal.Target) bool {
	if target.New && step.verb() == "Change" { // it goes with the record, so the create's own step decides
		return true
	}
	if step.Write.Action != catalog.Updates {
		return step.isReversible() && !target.Final
	}
	return step.isReversible() && !slices.ContainsFunc(step.Given(), func(field catalog.WriteField) bool {
		before, known := target.Before[field.Path]
		return !known || record.IsBlank(before) && field.Blank == nil
	})
}
