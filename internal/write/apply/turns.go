package apply

import (
	"context"
	"maps"
	"slices"

	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/plan"
	"scalepad-mcp/internal/write/record"
)

// A step locks its records from its last read to its answer, against all calls and processes.
// Most steps share the lock. One that must have a record to itself waits for them, and they wait for it.

// locksOf names a step's locks, and says for each whether it is exclusive. It is if the step relies on its reading: it resends values,
// may replace a link, or knows its new records only by their not being there. It also is if an undo must tell in which order links arrived.
func (r *run) locksOf(step plan.Step) map[string]bool {
	if step.Write.Several {
		ref, _ := step.Ref(step.Targets[0])
		return map[string]bool{ref.AnswerKey(): true}
	}
	locks := map[string]bool{}
	for _, key := range step.RecordKeys(r.exec, r.Caller) {
		locks[key] = step.ResendsValues() || step.Write.Sole != nil || step.Write.Members != nil && r.mixed[key]
	}
	return locks
}

// lockRecords takes the locks in the order of their names, so that no two steps wait for each other. Call unlock even after an error.
func (r *run) lockRecords(ctx context.Context, locks map[string]bool) (unlock func(), err error) {
	var held []func()
	for _, name := range slices.Sorted(maps.Keys(locks)) {
		var release func()
		if release, err = r.journal.LockRecord(ctx, name, locks[name]); err != nil {
			break
		}
		held = append(held, release)
	}
	return func() {
		for _, release := range held {
			release()
		}
	}, err
}

// mixedRecords finds the records on which several rows work, and more than one tool.
func (r *run) mixedRecords() map[string]bool {
	first, severalRows, severalTools := map[string]plan.Step{}, map[string]bool{}, map[string]bool{}
	for _, step := range slices.Concat(r.steps...) {
		if len(step.Targets) == 0 { // it is skipped
			continue
		}
		for _, key := range step.RecordKeys(r.exec, r.Caller) {
			if other, seen := first[key]; seen {
				severalRows[key], severalTools[key] = severalRows[key] || other.At.Row != step.At.Row, severalTools[key] || other.Tool.Name != step.Tool.Name
			} else {
				first[key] = step
			}
		}
	}
	maps.DeleteFunc(severalRows, func(key string, _ bool) bool { return !severalTools[key] })
	return severalRows
}

// lostStep is a step of this run whose answer was lost, and the locks that it held.
type lostStep struct {
	step  plan.Step
	locks map[string]bool
}

// noteLost keeps a step for settleEarlier. Call it while the step holds its locks.
func (r *run) noteLost(step plan.Step) {
	if step.Status != journal.Unknown || !step.IsRepeatable() || !canLookUp(step) {
		return
	}
	lost := lostStep{step, r.locksOf(step)}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lost = append(r.lost, lost)
}

// settleEarlier looks up the lost answers of other rows' steps on the records that a step has locked exclusively.
// Once that step has changed the record, no read could tell whether they were applied.
func (r *run) settleEarlier(ctx context.Context, reader *record.Reader, locks map[string]bool) {
	var earlier []plan.Step
	r.mu.Lock()
	r.lost = slices.DeleteFunc(r.lost, func(lost lostStep) bool {
		for name := range lost.locks {
			if locks[name] {
				earlier = append(earlier, lost.step)
				return true
			}
		}
		return false
	})
	r.mu.Unlock()
	for _, step := range earlier {
		if judge(ctx, reader, step) == applied {
			r.markApplied(ctx, step, nil)
		}
	}
}
