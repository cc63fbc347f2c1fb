package plan

import (
	"slices"

	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// NoteOvertaken points out the steps of a write planned anew whose records have changed since its earlier plan read them.
// earlier holds that plan's targets. The new reading takes their place, so the check before sending would not see the change.
func (p *Plan) NoteOvertaken(earlier map[journal.Position][]*journal.Target) {
	if n := p.markOvertaken(earlier); n > 0 {
		note(p.Write, "Changed since the write was first planned: the records of "+count(n, "request")+". The values to send do not take that change into account.")
	}
}

// NoteHeldBack points out the same steps in a write that would be carried on under its earlier plan.
func (p *Plan) NoteHeldBack(earlier map[journal.Position][]*journal.Target) {
	if n := p.markOvertaken(earlier); n > 0 {
		note(p.Write, "Changed since the write was first planned: the records of "+count(n, "request")+". The check before sending may hold their rows back.")
	}
}

func (p *Plan) markOvertaken(earlier map[journal.Position][]*journal.Target) (overtaken int) {
	ours := map[string]bool{}
	for _, step := range p.Write.Steps() {
		for _, target := range step.Targets {
			ours[target.ID] = ours[target.ID] || step.MayHaveChanged()
		}
	}
	for _, step := range p.steps {
		seen := map[string]*journal.Target{}
		for _, target := range earlier[step.At] {
			seen[target.ID] = target
		}
		if slices.ContainsFunc(step.Targets, func(now *journal.Target) bool {
			old := seen[now.ID]
			if old == nil || old.Seen == "" || now.Seen == "" {
				return false
			}
			for path, was := range old.Before {
				if is, known := now.Before[path]; known && record.Differs(is, was) {
					return true
				}
			}
			return (p.Write.ForEach || step.Destroys()) && !ours[now.ID] && old.Listed == now.Listed && old.Seen != now.Seen
		}) {
			overtaken, p.doubts[step.Step] = overtaken+1, "changed since the write was first planned"
		}
	}
	return overtaken
}
