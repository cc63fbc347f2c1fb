package plan

import (
	"context"
	"slices"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/record"
)

// findDuplicates points out the creates that repeat an existing record, and notes those records so that a new one can be told from them.
func (p *Planner) findDuplicates(ctx context.Context, plan *Plan) error {
	ctx, cancel := withinReadingTime(ctx)
	defer cancel()
	var steps []Step
	var creates []record.Create
	coded := map[string]Step{}
	for _, step := range plan.steps {
		if step.Write.Action != catalog.Creates {
			continue
		}
		step.Targets[0].Name, step.Targets[0].Currency = step.Create().Name(), step.Create().Currency()
		if step.Create().CanBeFound() && step.Deferred == nil {
			steps, creates = append(steps, step), append(creates, step.Create())
			key := step.Create().CodeKey()
			if first, taken := coded[key]; taken {
				plan.duplicates[step.Step] = []string{"repeats the code " + show(step.Create().Code()) + " of " + show(first.Targets[0].Name) + ", which this write also creates"}
			} else if key != "" {
				coded[key] = step
			}
		}
	}
	for i, alike := range p.reader.Alikes(ctx, creates) {
		step := steps[i]
		if alike.Err != nil {
			plan.unread[step.Targets[0]] = alike.Err
			continue
		}
		step.Existing = alike.IDs()
		for _, same := range alike.SameCode[:min(len(alike.SameCode), 1)] {
			plan.duplicates[step.Step] = append(plan.duplicates[step.Step], "repeats the code "+show(creates[i].Code())+" of "+show(same.Name())+", "+idOf(same))
		}
		if step.Write.Several {
			for _, same := range alike.SameName {
				plan.duplicates[step.Step] = append(plan.duplicates[step.Step], "repeats the name "+show(same.Name())+" of the existing "+step.noun()+" with "+idOf(same))
			}
			continue
		}
		what, repeated := "name", alike.SameName
		if creates[i].Name() == "" { // such as a quote, which does not repeat every named one to the same contact
			what, repeated = "values", slices.DeleteFunc(slices.Clone(repeated), func(same record.Record) bool { return same.Name() != "" })
		}
		if len(repeated) > 0 {
			plan.duplicates[step.Step] = append(plan.duplicates[step.Step], "repeats the "+what+" of the existing "+step.noun()+" with "+idOf(repeated[0]))
		}
	}
	return nil
}

func idOf(found record.Record) string {
	if id := found.ID().String(); id != "" {
		return "id " + plain(id)
	}
	return "no id"
}
