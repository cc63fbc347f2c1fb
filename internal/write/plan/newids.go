package plan

import (
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/journal"
)

// A record that an undo makes again has a new id. The old values that the undo sends may hold its old id anywhere:
// as an item's category, a category's parent, or the member of a link. Each such step gets the new id when it is sent.

// deletedID returns the id, in lower case, of the record that the step deleted, or "".
// ControlMap's ids are small numbers, which cannot be told from other values, so they are followed only as a step's target.
func (d *done) deletedID() string {
	if d.Write.Action != catalog.Deletes || d.Tool.Domain == catalog.ControlMap || !d.MayHaveChanged() {
		return ""
	}
	return strings.ToLower(d.target.ID)
}

// idsAmong returns the entries of a map by lower-case id whose ids stand anywhere in a value.
func idsAmong[T any](byID map[string]T, value any) map[string]T {
	found := map[string]T{}
	eachText("", value, func(_, text string) {
		if entry, has := byID[strings.ToLower(text)]; has && text != "" {
			found[strings.ToLower(text)] = entry
		}
	})
	return found
}

// push appends a step to the undo's row, with the references to the new ids that it needs.
func (r *reversal) push(request journal.Request) *journal.Step {
	request.NewIDs = idsAmong(r.newIDs, request.Literal)
	step := &journal.Step{Request: request, Status: journal.NotTried}
	r.steps = append(r.steps, step)
	return step
}

// namesGone reports whether a value holds the id of a record that the write deleted, and that this undo does not make again.
func (r *reversal) namesGone(value any) bool { return len(idsAmong(r.gone, value)) > 0 }

const deletedByAnother = " was deleted by a later write, and has a new id if it was made again"

// namesDeletedSince reports whether a value holds the id of a record that another write has deleted.
func (r *reversal) namesDeletedSince(value any) bool { return len(idsAmong(r.deletedSince, value)) > 0 }

// deletedAmong returns the ids, as deletedID gives them, of the records that these steps have deleted.
func (p *Planner) deletedAmong(later []journal.Sent) map[string]bool {
	deleted := map[string]bool{}
	for _, sent := range later {
		tool, err := p.exec.Find(p.caller, sent.Tool)
		if err != nil || sent.Status != journal.Done || tool.Operation().Write.Action != catalog.Deletes || tool.Domain == catalog.ControlMap {
			continue
		}
		for _, target := range sent.Targets {
			deleted[strings.ToLower(target.ID)] = true
		}
	}
	return deleted
}

// withNewIDs returns a copy of a value in which each old id is replaced by what its reference stands for.
func (s scope) withNewIDs(value any, references map[string]string) (_ any, err error) {
	switch value := value.(type) {
	case map[string]any:
		object := maps.Clone(value)
		for name, member := range value {
			if object[name], err = s.withNewIDs(member, references); err != nil {
				return nil, err
			}
		}
		return object, nil
	case []any:
		items := slices.Clone(value)
		for i, item := range value {
			if items[i], err = s.withNewIDs(item, references); err != nil {
				return nil, err
			}
		}
		return items, nil
	case string:
		if reference, isOld := references[strings.ToLower(value)]; isOld {
			return s.resolve(reference)
		}
	}
	return value, nil
}

// joinDependent makes one row of those that need each other's new ids, as a step can refer only to steps of its own row.
func joinDependent(reversals []*reversal) []*reversal {
	deletedIn, joinedTo := map[string]*reversal{}, map[*reversal]*reversal{}
	for _, r := range reversals {
		for _, d := range r.done {
			deletedIn[d.deletedID()] = r
		}
	}
	rowOf := func(r *reversal) *reversal {
		for joinedTo[r] != nil {
			r = joinedTo[r]
		}
		return r
	}
	for _, r := range reversals {
		for _, d := range r.done {
			needed := []any{d.target.Before}
			if d.Write.Members != nil {
				needed = append(needed, d.Arguments)
			}
			for _, request := range d.target.Remake {
				needed = append(needed, request.Literal)
			}
			for _, other := range idsAmong(deletedIn, needed) {
				if from, to := rowOf(r), rowOf(other); from != to {
					joinedTo[from] = to
				}
			}
		}
	}
	grown := map[*reversal]bool{}
	for _, r := range reversals {
		if row := rowOf(r); row != r {
			row.done, grown[row] = append(row.done, r.done...), true
		}
	}
	for row := range grown {
		slices.SortStableFunc(row.done, func(a, b *done) int { return a.SentAt.Compare(b.SentAt) })
	}
	return slices.DeleteFunc(reversals, func(r *reversal) bool { return joinedTo[r] != nil })
}
