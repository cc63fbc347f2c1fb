package plan

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// A line copies its catalogue item when the plan is made. This file refuses the copies that would have to wait for another step.

// copied is one member that a step takes from a record.
type copied struct {
	at           journal.Position
	noun, member string
	from         record.Choice
	reads        []string // the words of the paths in the record that decide its value
}

// noteCopied remembers what the members that an object was not given depend on.
func (n *namer) noteCopied(choice record.Choice, given map[string]any) {
	for _, member := range slices.Sorted(maps.Keys(n.lookup.Copies)) {
		if !call.IsBlank(given[spelledIn(given, member)]) {
			continue
		}
		paths := []string{n.lookup.Copies[member]}
		if per := n.lookup.Per[member]; per != "" {
			paths = slices.AppendSeq(append(paths, n.lookup.Copies[per]), maps.Keys(n.lookup.Needs))
		}
		if share, isShare := n.lookup.Shares[member]; isShare {
			if paths = append(paths, share.Type); isPercentageType(choice.Row.Get(share.Type).Str) {
				paths = append(paths, n.lookup.Copies[share.Of])
			}
		}
		reads := strings.FieldsFunc(strings.Join(paths, " "), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) })
		n.copies = append(n.copies, copied{n.step.At, n.lookup.Noun, member, choice, reads})
	}
}

// refuseStaleCopies refuses a copy of a value that the write may have changed by then: in an earlier step, or in another row.
func (p *Planner) refuseStaleCopies(_ context.Context, plan *Plan) error {
	updates := map[string][]Step{}
	for _, step := range plan.steps {
		if id := step.Targets[0].ID; step.Write.Action == catalog.Updates {
			updates[id] = append(updates[id], step)
		}
	}
	for _, c := range p.copies {
		for _, update := range updates[c.from.Value] {
			if update.At.Row == c.at.Row && update.At.Step > c.at.Step {
				continue
			}
			for _, field := range update.Given() {
				isRead := slices.Contains(c.reads, field.Path) || slices.Contains(c.reads, field.Twin)
				if isRead && !record.Same(c.from.Row.Get(field.Path).Value(), update.After(field)) {
					return Place(plan.Write, c.at, fault.Invalid("Step %d changes the %s of the %s %s, so its %s would be copied as it was before.",
						update.At.Step+1, field.Name(), c.noun, jsonvalue.Quote(c.from.Name), c.member).
						Then("Change the %s in one call and copy it in the next, or give %s too.", c.noun, c.member))
				}
			}
		}
	}
	return nil
}

// refuseDeferredCopy refuses an argument that waits for an earlier step's result, if it names a record to copy.
func refuseDeferredCopy(lookup catalog.Lookup, name string, value any) error {
	namesOne := name == lookup.Argument || slices.ContainsFunc(record.Items(value), func(item any) bool {
		object, _ := item.(map[string]any)
		return object[lookup.Argument] != nil
	})
	if lookup.Copies == nil || !namesOne {
		return nil
	}
	return fault.Invalid("%s copies a %s before any step is sent, so %s cannot also refer to an earlier step's result.", jsonvalue.Quote(lookup.Argument), lookup.Noun, name).
		Then("Add the line in a second call, or give its own fields in place of %s. Those may refer to an earlier step.", jsonvalue.Quote(lookup.Argument))
}
