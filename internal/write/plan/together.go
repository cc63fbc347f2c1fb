package plan

import (
	"context"
	"maps"
	"slices"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// Family is the steps of a write, in any row, that change one parent's qualifiers or its children's amounts.
type Family []Step

// Families returns the families in which a step changes a qualifier.
func Families(steps []Step) (families []Family) {
	places := map[string]int{}
	for _, step := range steps {
		key := step.family()
		if key == "" || step.Status == journal.Skipped || step.Above == nil && step.Targets[0].Deferred {
			continue
		}
		if _, seen := places[key]; !seen {
			places[key], families = len(families), append(families, nil)
		}
		families[places[key]] = append(families[places[key]], step)
	}
	return slices.DeleteFunc(families, func(f Family) bool { return !slices.ContainsFunc(f, isParent) })
}

func isParent(member Step) bool { return member.Above == nil }

func (f Family) parent() Step { return f[slices.IndexFunc(f, isParent)] }

// AwaitsQualifier reports whether the parent still lacks a new qualifier. Once it has them all, each amount that is sent only mends the family.
func (f Family) AwaitsQualifier() bool {
	return slices.ContainsFunc(f, func(s Step) bool {
		return isParent(s) && !s.MayHaveArrived() && !slices.ContainsFunc(f, func(other Step) bool {
			return isParent(other) && other.MayHaveArrived() && maps.EqualFunc(other.newQualifiers(), s.newQualifiers(), record.Same)
		})
	})
}

// Describe names the family's qualifiers and amounts.
func (f Family) Describe() string {
	parent := f.parent()
	return "the " + list(parent.requalifies()) + " of " + parent.subject(parent.Targets[0]) + " and the amounts of its " + parent.Write.Governs.Children
}

// Recheck reads the parent and its children again. It says why the family must be held back, or returns "".
func (f Family) Recheck(ctx context.Context, reader *record.Reader) (why string, err error) {
	parent := f.parent()
	kind, id, subject := parent.Write.Governs, parent.Targets[0].ID, parent.subject(parent.Targets[0])
	own := amountsSetBy(slices.DeleteFunc(slices.Clone(f), func(s Step) bool { return !s.MayHaveArrived() }))
	for _, s := range f {
		switch {
		case s.MayHaveArrived():
		case isParent(s) && (s.Below != nil || s.Exact): // else the plan has said that it keeps whatever amounts there are
			now, err := reader.ReadAmounts(ctx, kind, id)
			if err != nil {
				return "", fault.From(err).In("reading the %s's %s first", kind.Noun, kind.Children)
			}
			if hasOthers(now, s.Below, own) || hasOthers(s.Below, now, own) {
				return "the amounts of the " + kind.Children + " of " + subject + " were changed", nil
			}
		case !isParent(s) && s.Write.Action != catalog.Deletes:
			now, err := reader.Qualifiers(ctx, kind, id)
			if err != nil {
				return "", fault.From(err).In("reading its %s first", kind.Noun)
			}
			for _, name := range kind.Qualifiers {
				isSet := slices.ContainsFunc(f, func(other Step) bool { return slices.Contains(other.requalifies(), name) }) // that step checks its old value
				if !isSet && !record.Same(now[name], s.Above.Qualifiers[name]) {
					return "the " + name + " of " + subject + " was changed", nil
				}
			}
		}
	}
	return "", nil
}

// HalfSentNote warns of the families of which only a part has been sent, or is empty.
func HalfSentNote(steps []Step) string {
	split := slices.DeleteFunc(Families(steps), func(f Family) bool {
		return !slices.ContainsFunc(f, func(s Step) bool { return !isParent(s) }) ||
			!slices.ContainsFunc(f, Step.MayHaveChanged) || !slices.ContainsFunc(f, func(s Step) bool { return s.Status != journal.Done })
	})
	if len(split) == 0 {
		return ""
	}
	note := "A change is not known to be whole, so " + split[0].Describe() + " may now disagree"
	if len(split) > 1 {
		note += ", and the like holds for " + count(len(split)-1, "more record")
	}
	return note + ". Check them, unless this write is then finished or undone."
}
