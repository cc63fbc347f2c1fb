package plan

import (
	"cmp"
	"slices"
	"strings"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// An amount is tied to the fields that give it its meaning, such as its type, period and currency.
// An update notes them with its old values. Its plan shows them, and a change to one holds back the update or its undo.

// Watched returns the fields that an update replaces, and those that are tied to them.
func (s Step) Watched() []catalog.WriteField { return slices.Concat(s.Replaced(), s.tied()) }

// tied returns the fields that the step leaves alone, but that are tied to one that it sets.
func (s Step) tied() []catalog.WriteField {
	given := s.Given()
	return slices.DeleteFunc(slices.Clone(s.Write.Fields), func(field catalog.WriteField) bool {
		return s.gives(field.Path) || !slices.ContainsFunc(given, func(set catalog.WriteField) bool { return slices.Contains(set.Ties, field.Path) })
	})
}

func (s Step) gives(path string) bool {
	_, given := call.Value(s.Arguments, path)
	return given
}

// describeTies words the values that are tied to a field and stay as they are.
func (s Step) describeTies(field catalog.WriteField, target *journal.Target, style style) string {
	var staying []string
	for _, path := range field.Ties {
		tie, _ := s.Write.Field(path)
		if held := target.Before[path]; !record.IsBlank(held) && (!s.gives(path) || record.Same(held, s.After(tie))) {
			staying = append(staying, label(tie.Name())+" "+style.inner(tie.Name(), held))
		}
	}
	if staying == nil {
		return ""
	}
	return "with " + strings.Join(staying, ", ")
}

// oldValue returns the value that an undo gives a field. A type that cannot be erased gets the value that means the same as none.
func oldValue(field catalog.WriteField, target *journal.Target) (any, bool) {
	before, known := target.Before[field.Path]
	if known && record.IsBlank(before) && field.Blank == nil && field.Unset != "" {
		return field.Unset, true
	}
	return before, known
}

// SameMeaning reports whether two readings of a field differ at most in that one spells out what a blank stands for.
func SameMeaning(field catalog.WriteField, a, b any) bool {
	spelled := func(value any) any {
		if field.Unset != "" && record.IsBlank(value) {
			return field.Unset
		}
		return value
	}
	return record.Same(spelled(a), spelled(b))
}

// withTies extends stays, the paths that cannot be restored, with the fields that are tied to those, however indirectly.
// Half of a group, such as an old price with someone's new period or an old end with a new start, is a value that nobody chose.
// It returns, for each field that it adds, the name of the one that holds it back.
func withTies(write *catalog.Write, fields []catalog.WriteField, stays map[string]bool) map[string]string {
	heldBy := map[string]string{}
	for found := true; found; {
		found = false
		for _, field := range fields {
			for _, path := range append(slices.Clone(field.Ties), field.With, otherEnd(write, field)) {
				if tie, _ := write.Field(path); stays[path] && !stays[field.Path] {
					stays[field.Path], heldBy[field.Path], found = true, tie.Name(), true
				}
			}
		}
	}
	return heldBy
}

// changedTie returns the name of a field that is tied to this one, which d left alone and someone has since changed, or "".
// Where an earlier step of the row set that field, its own ties count too, as the two steps are undone together or not at all.
func (r *reversal) changedTie(d *done, field catalog.WriteField) string {
	ref, _ := d.ref()
	if r.remadeAs[ref.Key()] != "" {
		return ""
	}
	steps := slices.DeleteFunc(slices.Clone(r.done[:slices.Index(r.done, d)+1]), func(other *done) bool {
		own, readable := other.ref()
		return !readable || other.Op.ID != d.Op.ID || own.Key() != ref.Key()
	})
	paths := slices.Clone(field.Ties)
	for i := 0; i < len(paths); i++ {
		tie, _ := d.Write.Field(paths[i])
		if d.gives(tie.Path) {
			continue
		}
		var was any
		known := false
		for _, step := range steps {
			if step.gives(tie.Path) {
				was, known = step.After(tie), true
				paths = append(paths, slices.DeleteFunc(slices.Clone(tie.Ties), func(path string) bool { return slices.Contains(paths, path) })...)
			} else if !known {
				was, known = step.target.Before[tie.Path]
			}
		}
		now, isKnownNow := r.restored[ref.Key()+cmp.Or(tie.From, tie.Listed)]
		if !isKnownNow {
			now, isKnownNow = d.current.Value(d.Op, tie)
		}
		if known && isKnownNow && !SameMeaning(tie, now, was) && !record.IsRounded(now, was) {
			return tie.Name()
		}
	}
	return ""
}
