package plan

import (
	"context"
	"slices"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// Watch notes what the records to delete hold, so that work done during the wait for approval can be seen. Call it after Explain.
func (p *Planner) Watch(ctx context.Context, plan *Plan) {
	ctx, cancel := withinReadingTime(ctx)
	defer cancel()
	var targets []*journal.Target
	var refs []record.Ref
	var forGood []bool
	for _, step := range plan.steps {
		for _, target := range step.Targets {
			if ref, readable := step.Ref(target); readable && step.Write.Action == catalog.Deletes && target.Seen != "" && step.Reverses == nil {
				targets, refs, forGood = append(targets, target), append(refs, ref), append(forGood, !step.Write.Reversible())
			}
		}
	}
	record.Each(len(targets), func(i int) {
		target, ref := targets[i], refs[i]
		// Work inside a record, such as on a quote's lines, need not move the date in its list. Where no such record
		// can be made again, each is read by itself, as far as there is time.
		if forGood[i] && target.Edited != "" && ctx.Err() == nil {
			if current := p.reader.One(ctx, ref); current.Err == nil {
				target.Seen, target.Listed, target.Edited = current.Hash(), false, ""
			}
		}
		// Only the lists that have been read anyway count.
		target.Holds = p.reader.Sizes(ctx, ref, slices.DeleteFunc(slices.Clone(ref.Kind.Dependents), func(list catalog.Dependent) bool {
			return plan.uninspected != "" && (target.Listed || !ref.Kind.Holds(list))
		}))
	})
}
