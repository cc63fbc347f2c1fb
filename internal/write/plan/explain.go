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

// maxInspected is for how many deleted records a plan reads the dependent lists. An initiative has a dozen.
const maxInspected = 3

// Explain reads what only a reader of the plan needs. Call it before the plan is shown.
func (p *Planner) Explain(ctx context.Context, plan *Plan) {
	ctx, cancel := withinReadingTime(ctx)
	defer cancel()
	p.nameClients(ctx, plan)
	maps.Copy(plan.labels, p.labels(ctx, plan))
	if at := slices.IndexFunc(plan.steps, Step.showsUserIDs); at >= 0 {
		maps.Copy(plan.labels, p.reader.Users(ctx, plan.steps[at].Write.Users))
	}
	plan.reaches = map[*journal.Target]string{}
	p.nameDependents(ctx, plan)
	p.nameMatches(ctx, plan)
}

// showsUserIDs reports whether the step's text may hold the id of a user.
func (s Step) showsUserIDs() bool {
	for _, field := range s.Given() {
		if s.Write.Users != nil && (strings.Contains(field.Path, "user") || s.Op.Argument(field.Path).IsKey()) && field.Path != s.Write.Client {
			return true
		}
	}
	return s.Write.Users != nil && s.Write.Fields == nil
}

// nameClients looks up the clients that the plan knows only by id.
func (p *Planner) nameClients(ctx context.Context, plan *Plan) {
	named := map[catalog.Domain]map[string]string{}
	for _, step := range plan.steps {
		for _, target := range step.Targets {
			if target.Client != "" || target.ClientID == "" {
				continue
			}
			domain := step.Tool.Domain
			if named[domain] == nil {
				named[domain] = map[string]string{}
				all, _ := p.exec.Clients(ctx, p.caller, domain) // without the list, the plan shows ids
				for _, client := range all {
					named[domain][client.ID] = client.Name
				}
			}
			target.Client = named[domain][target.ClientID]
		}
	}
}

// nameDependents says what is deleted or unlinked together with each deleted record: counted for a few, and in general for many.
func (p *Planner) nameDependents(ctx context.Context, plan *Plan) {
	refs, steps, kinds := map[*journal.Target]record.Ref{}, map[*journal.Target]Step{}, map[string]bool{}
	for _, step := range plan.steps {
		for _, target := range step.Targets {
			if ref, readable := step.Ref(target); readable && plan.unread[target] == nil && ref.Kind.Dependents != nil {
				refs[target], steps[target] = ref, step
				for _, dependent := range ref.Kind.Dependents {
					kinds[dependent.What] = true
				}
			}
		}
	}
	if len(refs) > maxInspected {
		if plan.uninspected = "Whatever these records have is deleted or unlinked with them: " + list(slices.Sorted(maps.Keys(kinds))) + "."; plan.Write.Undoes != "" {
			plan.uninspected = "Each record is checked just before it is deleted, and left if someone has changed it or added to it."
		}
		return
	}
	for target, ref := range refs {
		found, err := p.reader.Dependents(ctx, ref, ref.Kind.Dependents, record.Own{IDs: plan.movedFrom(steps[target], ref.ID)})
		if err != nil {
			found = append(found, "perhaps more that could not be read")
		}
		if found != nil {
			plan.reaches[target] = "deleted or unlinked with it: " + list(found)
		}
	}
}

// nameMatches names and notes the records of the steps that pick them by filters.
func (p *Planner) nameMatches(ctx context.Context, plan *Plan) {
	for _, step := range plan.steps {
		matches, target := step.Write.Matches, step.Targets[0]
		if matches == nil || step.Deferred != nil {
			continue
		}
		if plan.reaches[target] = "what it matches could not be read"; ctx.Err() != nil {
			continue
		}
		names, unchecked, err := p.reader.Matching(ctx, matches, step.Arguments)
		if err != nil {
			continue
		}
		var items []any
		target.Matched = map[string]int{}
		for _, name := range names {
			items = append(items, name)
			target.Matched[name]++
		}
		text := "matches " + count(len(names), matches.Noun)
		if unchecked != nil && names != nil {
			text = "matches those that also meet " + list(unchecked) + " among " + count(len(names), matches.Noun)
		}
		plan.reaches[target] = strings.TrimSuffix(text+": "+style{}.items(items), ": ")
	}
}
