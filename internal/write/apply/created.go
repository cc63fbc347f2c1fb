package apply

import (
	"cmp"
	"context"
	"slices"

	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/plan"
	"scalepad-mcp/internal/write/record"
)

// An undo deletes the whole of a created record, so it must know which of its contents are the write's own. What changes
// while a row's steps are being sent is the row's. What changes while the row is stopped is someone else's. So each record
// is read when its row stops, and compared when the row goes on. Where that chain breaks, the target keeps its AtFirst.

// reopenCreated notes what others have done to the records of a row that is about to go on.
// It returns the ids of those in which their edits cannot be told from the row's own.
func (r *run) reopenCreated(ctx context.Context, row int) (unsure map[string]bool) {
	unsure = map[string]bool{}
	r.updateCreated(ctx, record.NewReader(r.exec, r.Caller), r.steps[row], func(step plan.Step, id string, target *journal.Target, current record.Record) {
		last, ours := target.Contents, map[string]bool{}
		if last == nil { // the row was cut off, so its later steps have changed the record in ways that were not read
			last = target.AtFirst
			for _, later := range r.steps[row][step.At.Step+1:] {
				if later.SentBefore || later.MayHaveArrived() {
					for _, named := range later.Named() {
						ours[named] = true
					}
				}
			}
		}
		theirs := current.Changes(id, last, ours)
		unsure[id] = current.Err != nil || target.AtFirst != nil && len(current.Changes(id, target.AtFirst, nil)) > len(theirs)
		target.Theirs = slices.Compact(slices.Sorted(slices.Values(slices.Concat(target.Theirs, theirs))))
		if target.AtFirst == nil {
			target.AtFirst = last
		}
		target.Left, target.Contents = nil, nil // the next step outdates them
	})
	return unsure
}

// noteCreated notes the whole of each record that a row has created, once the row has ended or stopped.
// isUnsure reports the records that someone may have edited unseen.
func (r *run) noteCreated(ctx context.Context, reader *record.Reader, row int, isUnsure func(id string) bool) {
	steps := r.steps[row]
	if slices.ContainsFunc(steps, func(step plan.Step) bool { return step.Status == journal.Unknown }) {
		return // a request without an answer may still be applied
	}
	if last := len(steps) - 1; steps[last].Made != nil { // the last step's answer has shown its records
		steps = steps[:last]
	}
	r.updateCreated(ctx, reader, steps, func(step plan.Step, id string, target *journal.Target, current record.Record) {
		if current.Err != nil {
			return
		}
		if target.Left, target.Contents = current.Values(step.Write.Record.Watch), current.Contents(); !isUnsure(id) {
			target.AtFirst = nil
		}
	})
}

// updateCreated reads each record that these steps have created, and saves its target as update leaves it.
func (r *run) updateCreated(ctx context.Context, reader *record.Reader, steps []plan.Step, update func(plan.Step, string, *journal.Target, record.Record)) {
	for _, step := range steps {
		targets := step.Made
		if step.NewID != "" {
			targets = step.Targets[:1]
		}
		if targets == nil || step.Write.Record == nil || !step.Write.Reversible() || r.isConfidential(step.At.Row) {
			continue
		}
		targets = slices.Clone(targets)
		for i, target := range targets {
			id := cmp.Or(step.NewID, target.ID)
			targets[i] = new(*target)
			update(step, id, targets[i], readMade(ctx, reader, step, id))
		}
		r.save(step, func(s *journal.Step) {
			if s.NewID != "" {
				s.Targets = targets
			} else {
				s.Made = targets
			}
		})
	}
}
