package plan

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// A parent's qualifiers, such as a quote's currency, give meaning to the amounts of its children.
// A step that changes a qualifier records the children's amounts in Below. A step that sets a child's amount records the parent's qualifiers in Above.

// requalifies returns the names of the qualifiers that the step changes, or may.
func (s Step) requalifies() (names []string) {
	if s.Write.Governs == nil {
		return nil
	}
	for _, name := range s.Write.Governs.Qualifiers {
		field, _ := s.Write.Field(name)
		if slices.ContainsFunc(s.Targets, func(target *journal.Target) bool { return s.alters(field, target) }) {
			names = append(names, name)
		}
	}
	return names
}

// childAmounts returns the paths in a child of the amounts that a field of its update sets.
func (s Step) childAmounts(field catalog.WriteField) []string {
	if s.Write.Under == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Write.Under.Amounts), func(path string) bool {
		return path != field.From && !strings.HasPrefix(path, field.Name()+"_")
	})
}

// isGoverned reports whether the step makes or deletes a child, or sets one of its amounts.
func (s Step) isGoverned() bool {
	return s.Write.Under != nil && (s.Write.Action != catalog.Updates ||
		slices.ContainsFunc(s.Given(), func(field catalog.WriteField) bool { return len(s.childAmounts(field)) > 0 }))
}

// family is the same for the steps that change one parent's qualifiers or its children's amounts. It is empty for any other.
func (s Step) family() string {
	switch {
	case s.Above != nil && s.Write.Under != nil:
		return s.Write.Under.Noun + " " + s.Above.ID
	case s.requalifies() != nil:
		return s.Write.Governs.Noun + " " + s.Targets[0].ID
	default:
		return ""
	}
}

// readAbove reads the parent of the step's record. It returns nil if an earlier step is still to give an id.
func (s Step) readAbove(ctx context.Context, reader *record.Reader) (*journal.Parent, error) {
	under, id := s.Write.Under, s.Arguments[s.Write.Under.Parent]
	switch {
	case s.Above != nil:
		id = s.Above.ID
	case under.Via != nil:
		if s.Targets[0].Deferred || slices.ContainsFunc(slices.Collect(maps.Values(under.Via.Arguments)), func(value any) bool {
			name, _ := value.(string)
			return holdsDeferred(s.Arguments[strings.TrimPrefix(name, "$")])
		}) {
			return nil, nil
		}
		via := reader.One(ctx, record.Ref{Kind: &catalog.Record{Noun: s.noun(), One: under.Via}, ID: s.Targets[0].ID, Arguments: s.Arguments})
		if id = via.Get(under.Parent).String(); via.Err != nil {
			return nil, via.Err
		}
	}
	if holdsDeferred(id) || record.IsBlank(id) {
		return nil, nil
	}
	values, err := reader.Qualifiers(ctx, &under.Family, record.Identity(id))
	if err != nil {
		return nil, err
	}
	return &journal.Parent{ID: record.Identity(id), Qualifiers: values}, nil
}

// readFamilies notes what is above and below each step, and points out the children's amounts that stay under a new qualifier.
func (p *Planner) readFamilies(ctx context.Context, plan *Plan) error {
	ctx, cancel := withinReadingTime(ctx)
	defer cancel()
	record.Each(len(plan.steps), func(i int) {
		step := plan.steps[i]
		if step.Above, step.Below = nil, nil; step.isGoverned() {
			step.Above, _ = step.readAbove(ctx, p.reader) // what the plan cannot read, it does not show
		}
		if step.requalifies() != nil && !step.Targets[0].Deferred {
			step.Below = p.reader.Amounts(ctx, step.Write.Governs, step.Targets[0].ID)
		}
	})
	var kept []string
	own, counted := amountsSetBy(plan.steps), map[string]bool{}
	for i, step := range plan.steps {
		names := step.requalifies()
		if names == nil {
			continue
		}
		for _, later := range plan.steps[i+1:] {
			if later.At.Row != step.At.Row {
				break
			}
			if later.Above != nil && later.family() == step.family() {
				maps.Copy(later.Above.Qualifiers, step.newQualifiers())
			}
		}
		if !step.Exact && !step.Targets[0].New && (step.Below == nil || hasOthers(step.Below, nil, own)) {
			remark := "keeps the amounts of its " + step.Write.Governs.Children + " under the new " + list(names)
			plan.doubt(step, remark)
			if key := step.countedAs(step.Targets[0]); !counted[key] {
				kept, counted[key] = append(kept, step.subject(step.Targets[0])+" "+remark), true
			}
		}
	}
	noteUnconverted(plan, kept)
	return nil
}

func (s Step) newQualifiers() map[string]any {
	values := map[string]any{}
	for _, name := range s.requalifies() {
		field, _ := s.Write.Field(name)
		values[name] = s.After(field)
	}
	return values
}

// amountsSetBy returns the keys of the children's amounts that these steps set, make or delete.
func amountsSetBy(steps []Step) map[string]bool {
	own := map[string]bool{}
	for _, step := range steps {
		if step.Write.Under == nil {
			continue
		}
		paths := step.Write.Under.Amounts
		if step.Write.Action == catalog.Updates {
			paths = nil
			for _, field := range step.Given() {
				paths = append(paths, step.childAmounts(field)...)
			}
		}
		for _, target := range slices.Concat(step.Targets, step.Made) {
			for _, path := range paths {
				own[record.AmountKey(cmp.Or(target.ID, step.NewID), path)] = true
			}
		}
	}
	return own
}

// hasOthers reports whether an amount is new or changed since was, and is not among own.
func hasOthers(now, was map[string]string, own map[string]bool) bool {
	for key, amount := range now {
		if !own[key] && amount != was[key] {
			return true
		}
	}
	return false
}

// describeAbove words the qualifiers under which the step sets an amount, or is empty.
func (s Step) describeAbove() string {
	if s.Above == nil || s.Write.Action == catalog.Deletes {
		return ""
	}
	var values []string
	for _, name := range s.Write.Under.Qualifiers {
		if value := s.Above.Qualifiers[name]; !record.IsBlank(value) {
			values = append(values, name+" "+show(value))
		}
	}
	if values == nil {
		return ""
	}
	return "(its " + s.Write.Under.Noun + " has " + strings.Join(values, ", ") + ")"
}

// changedAbove returns the name of a qualifier that is neither as the step noted it nor as one of these steps has set it, or "".
func (s Step) changedAbove(now *journal.Parent, steps func() []Step) string {
	for _, name := range s.Write.Under.Qualifiers {
		held := now.Qualifiers[name]
		if !record.Same(held, s.Above.Qualifiers[name]) && !slices.ContainsFunc(steps(), func(other Step) bool {
			value, isSet := other.newQualifiers()[name]
			return isSet && other.family() == s.family() && record.Same(held, value)
		}) {
			return name
		}
	}
	return ""
}

// RecheckFamily reads again what is above a step that is about to be sent, reads what is below it if the plan could not, and notes both for an undo.
// It says why the step must be held back, or returns "". sent returns the steps that its write has sent.
func (s Step) RecheckFamily(ctx context.Context, reader *record.Reader, hasWaited bool, sent func() []Step) (why string, err error) {
	if s.isGoverned() && (s.Above == nil && s.Write.Action != catalog.Creates || s.Above != nil && hasWaited) {
		now, err := s.readAbove(ctx, reader)
		if s.Above != nil && s.Write.Action != catalog.Deletes {
			if err != nil {
				return "", fault.From(err).In("reading its %s first", s.Write.Under.Noun)
			}
			if name := s.changedAbove(now, sent); name != "" {
				return "the " + name + " of its " + s.Write.Under.Noun + " was changed", nil
			}
		}
		s.Above = now
	}
	if s.requalifies() != nil && s.Below == nil && !s.MayHaveArrived() {
		now := reader.Amounts(ctx, s.Write.Governs, s.Targets[0].ID)
		if s.Exact && (now == nil || hasOthers(now, nil, amountsSetBy(sent()))) {
			return "the amounts of its " + s.Write.Governs.Children + " may have been changed", nil
		}
		s.Below = now
	}
	return "", nil
}

// currencyChanged reports whether a field holds money in a currency that the write cannot set, and that is no longer the target's.
func (s Step) currencyChanged(field catalog.WriteField, target *journal.Target, current record.Record) bool {
	now := current.Get(s.Write.Record.Currency).Str
	return field.ItemAmount != "" && now != "" && target.Currency != "" && now != target.Currency
}

// CurrencyHasChanged reports whether the step sets amounts, such as an initiative's budget, whose currency is no longer the planned one.
func (s Step) CurrencyHasChanged(target *journal.Target, current record.Record) bool {
	return slices.ContainsFunc(s.Given(), func(field catalog.WriteField) bool { return s.currencyChanged(field, target, current) })
}
