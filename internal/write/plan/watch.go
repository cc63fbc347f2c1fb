package plan

import (
	"context"
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// Watch notes what the records to delete hold, so that work done during the wait for approval can be seen. Call it after Explain.
func (p *Planner) Watch(ctx context.Context, plan *Plan) {
	ctx, cancel := withinReadingTime(ctx)
	defer cancel()
	var targets []*journal.Target
	var steps []Step
	for _, step := range plan.steps {
		for _, target := range step.Targets {
			if _, readable := step.Ref(target); readable && step.Write.Action == catalog.Deletes && step.Reverses == nil {
				targets, steps = append(targets, target), append(steps, step)
			}
		}
	}
	record.Each(len(targets), func(i int) {
		target, step := targets[i], steps[i]
		ref, _ := step.Ref(target)
		if target.Seen == "" {
			return
		}
		// Work inside a record, such as on a quote's lines, need not move the date in its list. So in a small plan,
		// and where no such record can be made again, each is read by itself, as far as there is time.
		isWorthIt := plan.uninspected == "" || !step.Write.Reversible() && target.Edited != ""
		if target.Listed && ref.Kind.One != nil && isWorthIt && ctx.Err() == nil {
			if current := p.reader.One(ctx, ref); current.Err == nil {
				target.Seen, target.Contents, target.Listed, target.Edited = current.Hash(), current.Contents(), false, ""
			}
		}
		// Only the lists that have been read anyway count.
		target.Holds = p.reader.Sizes(ctx, ref, slices.DeleteFunc(slices.Clone(ref.Kind.Dependents), func(list catalog.Dependent) bool {
			return plan.uninspected != "" && (target.Listed || !ref.Kind.Holds(list))
		}), record.Own{IDs: plan.movedFrom(step, ref.ID)})
	})
	plan.unwatched = unwatched(steps, targets)
}

// unwatched says what work during the wait would not hold back these deletes, going by what was read of each. It is empty if any would.
func unwatched(steps []Step, targets []*journal.Target) string {
	var unread, listed, uncounted int
	lists := map[string]bool{}
	for i, target := range targets {
		kind := steps[i].Write.Record
		if target.Seen == "" {
			unread++
			continue
		}
		if target.Listed && kind.ListLacks {
			listed++
		}
		isCounted := true
		for _, dependent := range kind.Dependents {
			if _, known := target.Holds[dependent.What]; !known {
				lists[dependent.What], isCounted = true, false
			}
		}
		if !isCounted {
			uncounted++
		}
	}
	var gaps []string
	if uncounted > 0 {
		gaps = append(gaps, "in "+count(uncounted, "record")+", newly added "+list(slices.Sorted(maps.Keys(lists))))
	}
	if listed > 0 {
		gaps = append(gaps, "in "+count(listed, "record")+", an edit that moves neither the listed values nor the edit date")
	}
	if unread > 0 {
		gaps = append(gaps, "in "+count(unread, "record")+" that could not be read, any change")
	}
	if gaps == nil {
		return ""
	}
	return "Not checked again after approval, and so deleted all the same: " + strings.Join(gaps, "; ") + "."
}
