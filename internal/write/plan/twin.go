package plan

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/names"
	"scalepad-mcp/internal/value/spelling"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// Some writes take a record either by name or by id, as category stands beside category_id. Records may share a name,
// and ScalePad does not say which of them it would choose. So a name is never sent without finding out which is meant.

// resolveTwins resolves each name that is given without the id beside it.
func (p *Planner) resolveTwins(ctx context.Context, w *journal.Write, step Step, arguments map[string]any) error {
	for _, field := range step.Write.Fields {
		id := field.Path + "_id"
		tool := namedBy[step.Tool.Domain][id]
		if tool == "" || !step.Op.Input.Has(id) {
			continue
		}
		name := spelledIn(arguments, field.Path)
		asked, _ := arguments[name].(string)
		kind := p.kindOf(tool)
		if call.IsBlank(asked) || !call.IsBlank(arguments[spelledIn(arguments, id)]) || kind == nil || kind.All == nil {
			continue
		}
		n := namer{Planner: p, w: w, step: step, lookup: catalog.Lookup{Noun: kind.Noun, Source: *kind.All, Argument: id}, arguments: arguments}
		choice, needsID, err := n.chooseTwin(ctx, kind, asked)
		if err != nil {
			return err
		}
		found := map[string]any{name: choice.Name}
		if needsID {
			found[spelledIn(arguments, id)] = choice.Value
		}
		step.Literal = maps.Collect(maps.All(step.Literal))
		maps.Copy(step.Literal, found)
		maps.Copy(arguments, found)
	}
	return nil
}

// spelledIn returns the name under which an argument or member is given, or its own name if it is not.
func spelledIn(given map[string]any, name string) string {
	if spelled, isGiven := spelling.Match(name, slices.Sorted(maps.Keys(given))); isGiven {
		return spelled
	}
	return name
}

// chooseTwin returns the record that the step's own record has already, if that has the name, and else the only one that has it.
// The id is sent only where it is required or the name is shared, as the contract does not confirm every id field.
func (n *namer) chooseTwin(ctx context.Context, kind *catalog.Record, asked string) (choice record.Choice, needsID bool, err error) {
	all, listErr := n.choices(ctx) // choose reports a list that cannot be read
	isRequired := slices.Contains(n.step.Op.Input.Required, n.lookup.Argument)
	found, isWhole := record.Choose(all, asked)
	if earlier, isNamed := n.namedEarlier(kind, asked); isNamed {
		if isWhole || isRequired {
			return choice, false, fault.Invalid("Step %d gives a %s the name %s, so this step needs the id of the one that is meant.", earlier+1, kind.Noun, jsonvalue.Quote(asked)).
				Then("Give %s, such as {{step%d.id}}.", n.lookup.Argument, earlier+1)
		}
		return record.Choice{Name: asked}, false, nil
	}
	if listErr == nil && !isRequired && (!isWhole || len(found) == 0) { // ScalePad decides whether to make one of this name
		note(n.w, fmt.Sprintf("No %s is called %s yet.", kind.Noun, jsonvalue.Quote(asked)))
		return record.Choice{Name: asked}, false, nil
	}
	if len(found) > 1 && isWhole {
		own := n.ownID(ctx)
		if at := slices.IndexFunc(found, func(c record.Choice) bool { return c.Value == own }); at >= 0 {
			return found[at], true, nil
		}
	}
	choice, err = n.choose(ctx, asked)
	namesakes, _ := record.Choose(all, choice.Name)
	return choice, isRequired || len(namesakes) > 1, err
}

// namedEarlier finds an earlier step of the row that is still to create a record of this kind and name, or to rename one so.
func (n *namer) namedEarlier(kind *catalog.Record, asked string) (step int, found bool) {
	step = slices.IndexFunc(n.w.Rows[n.step.At.Row].Steps[:n.step.At.Step], func(earlier *journal.Step) bool {
		name, _ := earlier.Arguments[kind.Name].(string)
		if earlier.Status != journal.NotTried || names.Fold(name) != names.Fold(asked) {
			return false
		}
		other := n.kindOf(earlier.Tool)
		return other != nil && other.Identity() == kind.Identity()
	})
	return step, step >= 0
}

// ownID returns the id that the record of an update holds in the lookup's argument, or "" if that is not known.
func (n *namer) ownID(ctx context.Context) string {
	step := n.step
	prepared, err := step.Prepare(ctx, n.exec, n.caller, n.w)
	if err != nil {
		return ""
	}
	step.Step = &journal.Step{Arguments: prepared.Arguments()}
	ref, readable := step.Ref(step.TargetsOf()[0])
	if !readable {
		return ""
	}
	route := record.ByItself
	if len(n.w.Rows) > ShownRows {
		route = record.ByList
	}
	field, _ := step.Write.Field(n.lookup.Argument)
	held, _ := n.reader.All(ctx, []record.Wanted{{Ref: ref, Route: route}})[0].Value(step.Op, field)
	id, _ := held.(string)
	return id
}
