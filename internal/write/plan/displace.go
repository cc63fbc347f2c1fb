package plan

import (
	"context"
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/record"
)

// Some records hold only one link of a kind, and the contract does not say what a second does. It is taken to replace the first.

// findDisplaced notes the links that the steps would replace, apart from those that an earlier step of the row removes or moves away.
func (p *Planner) findDisplaced(ctx context.Context, plan *Plan) error {
	ctx, cancel := withinReadingTime(ctx)
	defer cancel()
	record.Each(len(plan.steps), func(i int) {
		step := plan.steps[i]
		for _, sole := range step.Write.Sole {
			if holdsDeferred(step.Arguments[sole.Of]) || slices.ContainsFunc(plan.steps[:i], func(earlier Step) bool {
				return earlier.At.Row == step.At.Row && earlier.Tool.Name == sole.RemovedBy && record.Identical(earlier.Arguments[sole.Of], step.Arguments[sole.Of])
			}) {
				continue
			}
			link, err := step.displaced(ctx, p.reader, sole)
			if err != nil {
				link = unreadLink(sole)
			}
			if target := step.Targets[0]; link != "" && target.Displaces == nil {
				target.Displaces = map[string]string{sole.What: link}
			} else if link != "" {
				target.Displaces[sole.What] = link
			}
		}
	})
	for _, step := range plan.steps { // in order, as each depends on what the steps before it replace
		for _, sole := range step.Write.Sole {
			link := strings.ToLower(step.Targets[0].Displaces[sole.What])
			if slices.ContainsFunc(plan.movedFrom(step, record.Identity(step.Arguments[sole.Of])), func(id string) bool { return strings.HasSuffix(link, idSuffix(id)) }) {
				delete(step.Targets[0].Displaces, sole.What)
			}
		}
	}
	return nil
}

// idSuffix ends the words for a link to the record with this id.
func idSuffix(id string) string { return " (id " + plain(id) + ")" }

func unreadLink(sole catalog.SoleLink) string { return sole.What + ", if any (it could not be read)" }

// displaced words the link that the step would now replace, or returns "".
func (s Step) displaced(ctx context.Context, reader *record.Reader, sole catalog.SoleLink) (string, error) {
	held, err := reader.Linked(ctx, &sole.Source, s.Arguments)
	id := held.Get(sole.Key).String()
	if !held.Exists() || id != "" && (id == s.Targets[0].ID || id == record.Identity(s.Arguments[s.Write.Member])) {
		return "", err
	}
	link := sole.What
	if name := held.Get(sole.Name).Str; name != "" {
		link += " " + show(name)
	}
	if id != "" {
		link += idSuffix(id)
	}
	return link, nil
}

// DisplacesMore words a link that the step would now replace, and that its plan did not show. It returns "" if there is none.
func (s Step) DisplacesMore(ctx context.Context, reader *record.Reader) (string, error) {
	for _, sole := range s.Write.Sole {
		planned := s.Targets[0].Displaces[sole.What]
		if planned == unreadLink(sole) {
			continue
		}
		if link, err := s.displaced(ctx, reader, sole); err != nil {
			return "", fault.From(err).In("reading %s first", sole.What)
		} else if link != "" && link != planned {
			return link, nil
		}
	}
	return "", nil
}

// displacedLinks words the links that the plan found the step to replace.
func (s Step) displacedLinks() []string { return slices.Sorted(maps.Values(s.Targets[0].Displaces)) }
