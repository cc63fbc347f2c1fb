package apply

import (
	"context"
	"slices"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/plan"
	"scalepad-mcp/internal/write/record"
)

// inspectDate lets an undo's step on a device's date be sent only over a date that the write or the undo is known to have left.
// It runs before every attempt, so it does not matter how the undo was interrupted or carried on.
func (r *run) inspectDate(ctx context.Context, reader *record.Reader, step plan.Step, target *journal.Target, ref record.Ref) (record.Record, error) {
	current := reader.One(ctx, ref)
	if fault.KindOf(current.Err) == fault.NotFound {
		return current, errChanged
	} else if current.Err != nil {
		return current, fault.From(current.Err).In("reading the record first")
	}
	for _, field := range step.Given() {
		now, known := current.Value(step.Op, field)
		own, old, cleared := r.datesOf(step, ref, field)
		switch {
		case !known:
			return current, fault.New(fault.Upstream, "This was not sent, because the record's %s could not be read first.", field.Name())
		case record.Same(now, old) && (step.IfDifferent || !record.Same(now, own)) && len(step.Given()) == 1:
			target.Before = nil
			return current, errAlreadySet
		case !record.Same(now, own):
			why := fault.New(fault.NotConfirmed, "The date was left as it is, because someone may have since changed %s.", step.DescribeDate(field, now, old))
			if cleared {
				why = fault.New(fault.NotConfirmed, "The undo sent its request to clear the override, but did not then set the old date. "+
					"It cannot tell whether the synced date or someone's edit is in %s.", step.DescribeDate(field, now, old))
			}
			if slices.ContainsFunc(r.steps[step.At.Row][step.At.Step+1:], func(later plan.Step) bool { return !later.IfDifferent }) {
				why.Message += ` To undo the rest of the row, repeat the undo with "again": true.`
			}
			return current, workedOn{why}
		}
	}
	step.NoteBefore(target, current)
	return current, nil
}

// datesOf returns the only date that the step may replace, and the date that the undo restores.
// cleared says that the undo has already sent a request to clear the override.
func (r *run) datesOf(step plan.Step, ref record.Ref, field catalog.WriteField) (own, old any, cleared bool) {
	own, isExpected := step.Expects[field.Path]
	if !isExpected {
		own = step.Targets[0].Before[field.Path]
	}
	cleared = step.SentBefore && step.DropsOverride(field)
	for _, other := range r.steps[step.At.Row] {
		if target, _ := targetAt(other, ref); target == nil || !other.RestoresDate() ||
			!slices.ContainsFunc(other.Given(), func(given catalog.WriteField) bool { return given.Path == field.Path }) {
			continue
		}
		if old = other.After(field); step.IfDifferent && other.At.Step < step.At.Step {
			own, cleared = other.DateLeft(field), other.SentBefore || !other.SentAt.IsZero()
		}
	}
	return own, old, cleared
}

// passOver ends the wait for a lost answer to an undo's step on a date that has since moved, by that step or by someone else.
// Either way a clear has nothing left to remove. It notes no synced date, so inspectDate will not let the next step replace this one.
func (r *run) passOver(step plan.Step) {
	r.save(step, func(s *journal.Step) {
		if s.Status, s.Failure = journal.Done, nil; step.IfDifferent {
			s.Status = journal.NotTried
		}
	})
}
