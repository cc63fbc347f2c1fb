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
		runs    int
	}
	var groups []*group
	byKind, clients := map[string]*group{}, map[string]bool{}
	for _, step := range p.steps {
		for _, target := range step.Targets {
			if target.New && step.verb() == "Change" {
				continue
			}
			kind, id := step.verb()+step.noun(), step.countedAs(target)
			if step.verb() == "" {
				kind = step.Tool.Name
			}
			if byKind[kind] == nil {
				byKind[kind] = &group{step: step, records: map[string]bool{}}
				groups = append(groups, byKind[kind])
			}
			if step.Write.Several {
				for i := range len(record.Items(step.Arguments[catalog.ItemsArg])) - 1 {
					byKind[kind].records[fmt.Sprint(id, i)] = true
				}
			}
			byKind[kind].runs++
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
		case g.runs > len(g.records):
			part = "run " + name + " " + count(g.runs, "time") + " for " + count(len(g.records), g.step.noun())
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

// countedAs is the same for all steps on one record. A step that makes a record, or names none, counts by itself.
func (s Step) countedAs(target *journal.Target) string {
	if s.verb() == "Create" || s.verb() == "" && s.Write.Target == "" {
		return fmt.Sprint(s.At)
	}
	key, waits := target.ID+" "+target.ClientID, target.Deferred
	for _, param := range s.Op.Params {
		waits = waits || param.Path && holdsDeferred(s.Arguments[param.Name])
	}
	if ref, readable := s.Ref(target); readable {
		key = ref.Key()
	}
	if waits { // a reference to an earlier step reads the same in every row
		key += fmt.Sprint(" row ", s.At.Row)
	}
	return key
}

func (p *Plan) heading() string {
	final, remade, lost, all := map[string]bool{}, map[string]bool{}, map[string]bool{}, true
	for _, step := range p.steps {
		for _, target := range step.Targets {
			if !step.canUndo(target) {
				final[catalog.ShortName(step.Tool.Name)] = true
				continue
			}
			all = false
			if step.Write.Action == catalog.Deletes {
				remade[step.Write.Record.Loses] = true
			} else if step.undoLoses() != "" && !target.New {
				lost[step.undoLoses()] = true
			}
			for _, name := range slices.AppendSeq(slices.Concat(step.unrestorable(target), target.Stamps), maps.Keys(target.Displaces)) {
				lost[name] = true
			}
		}
	}
	text, apart := p.totals(), list(slices.Sorted(maps.Keys(lost)))
	switch {
	case len(p.steps) == 0:
		return text
	case all:
		return text + " This cannot be undone."
	case len(final) > 0:
		text += " Part of this cannot be undone: some or all of " + list(slices.Sorted(maps.Keys(final))) + "."
	case len(remade) > 0:
		text += " This can be undone only in part."
	case apart != "":
		return text + " This can be undone, apart from " + apart + "."
	default:
		return text + " This can be undone."
	}
	if apart != "" {
		text += " An undo does not restore " + apart + "."
	}
	if len(remade) > 0 {
		text += " " + remadeNote(remade)
	}
	return text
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

// canUndo reports whether an undo reverses at least a part of what the step does to a target.
func (s Step) canUndo(target *journal.Target) bool {
	if target.New && s.verb() == "Change" { // it goes with the record, so the create's own step decides
		return true
	}
	if s.Write.Action != catalog.Updates {
		return s.isReversible() && !target.Final
	}
	lost := len(s.unrestorable(target))
	return s.isReversible() && (lost == 0 || lost < len(s.Given()) && s.Write.Forms == nil)
}

// unrestorable names the fields of an update whose old values are not known, or were blank and cannot be erased again, and those tied to them.
func (s Step) unrestorable(target *journal.Target) (names []string) {
	if s.Write.Action != catalog.Updates || target.New {
		return nil
	}
	stays := map[string]bool{}
	for _, field := range s.Given() {
		before, known := oldValue(s.restoredBy(field), target)
		stays[field.Path] = !known || record.IsBlank(before) && field.Blank == nil
	}
	withTies(s.Write, s.Given(), stays)
	for _, field := range s.Given() {
		if stays[field.Path] {
			names = append(names, field.Name())
		}
	}
	return names
}
