package plan

import (
	"context"
	"slices"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// An undo may stop halfway or leave some records, so each step of an earlier write is judged by itself.

// earlierStep is a step of another write.
type earlierStep struct {
	Step
	sent journal.Sent
	sets []string // those of its setKeys that no undo has put back
}

// madeIDs returns the ids of the records that the step created. One that is not known is empty.
func (s Step) madeIDs() (ids []string) {
	if s.NewID != "" {
		return []string{s.NewID}
	}
	for _, made := range s.Made {
		ids = append(ids, made.ID)
	}
	return ids
}

// standing returns the steps that no undo has reversed, in their order.
// It starts from the latest, as a step of an undo counts only while it stands too.
func (p *Planner) standing(sent []journal.Sent) (steps []earlierStep) {
	type effect struct{ writeID, key string } // a value that the write set, or the id of a record that it made
	reversed := map[effect]bool{}
	for _, stored := range slices.Backward(sent) {
		tool, err := p.exec.Find(p.caller, stored.Tool)
		if err != nil { // a tool that is switched off is in no plan
			continue
		}
		step := Step{Step: stored.Step, Tool: tool, Op: tool.Operation(), Write: tool.Operation().Write}
		isReversed := func(key string) bool { return reversed[effect{stored.WriteID, key}] }
		effects := slices.Concat(step.setKeys(), step.madeIDs())
		if len(effects) > 0 && len(slices.DeleteFunc(effects, isReversed)) == 0 {
			continue
		}
		sets := slices.DeleteFunc(step.setKeys(), isReversed)
		steps = append(steps, earlierStep{step, stored, sets})
		if stored.Undoes == "" || step.Status != journal.Done {
			continue
		}
		for _, key := range sets {
			reversed[effect{stored.Undoes, key}] = true
		}
		if step.Reverses != nil {
			reversed[effect{stored.Undoes, step.Reverses.ID}] = true
		}
	}
	slices.Reverse(steps)
	return steps
}

// goneAmong reads the records of the earlier creates that the plan repeats, as anyone may have deleted them.
// It returns a test for the steps whose records are all gone. A record that cannot be read counts as still there.
func (p *Planner) goneAmong(ctx context.Context, plan *Plan, h history) func(earlierStep) bool {
	ctx, cancel := withinReadingTime(ctx)
	defer cancel()
	var wanted []record.Wanted
	var makers []*journal.Step
	gone := map[*journal.Step]bool{}
	for _, step := range plan.steps {
		for _, earlier := range h.repeatedBy(step) {
			ids := earlier.madeIDs()
			isThere := slices.ContainsFunc(ids, func(id string) bool { return id == "" || slices.Contains(step.Existing, id) })
			if ids == nil || isThere || gone[earlier.sent.Step] || earlier.Write.Record == nil || !earlier.Write.Reversible() {
				continue
			}
			gone[earlier.sent.Step] = true
			for _, id := range ids {
				wanted = append(wanted, record.Wanted{Ref: record.Ref{Kind: earlier.Write.Record, ID: id, Arguments: earlier.Arguments}})
				makers = append(makers, earlier.sent.Step)
			}
		}
	}
	for i, current := range p.reader.All(ctx, wanted) {
		gone[makers[i]] = gone[makers[i]] && fault.KindOf(current.Err) == fault.NotFound
	}
	return func(earlier earlierStep) bool { return gone[earlier.sent.Step] }
}
