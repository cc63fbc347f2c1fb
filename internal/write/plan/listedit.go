package plan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/names"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// ScalePad takes a list only whole. An update may give an edit in its place, such as {"add": [items]}.
// The plan works out the whole list once, and that is what is shown, stored and sent, so a retry cannot add twice.
const (
	addItems    = "add"
	changeItems = "change"
	removeItems = "remove"
)

// maxNamedItems is how many of a list's items a refusal names.
const maxNamedItems = 20

// asListEdit returns a value as the edit of a list, or nil if it is none.
func asListEdit(value any) map[string]any {
	edit, _ := jsonvalue.Embedded(value).(map[string]any)
	for verb := range edit {
		if verb != addItems && verb != changeItems && verb != removeItems {
			return nil
		}
	}
	return edit
}

// editedLists returns the lists for which the step gives an edit.
func (s Step) editedLists() (fields []catalog.WriteField) {
	if s.Write.Action != catalog.Updates {
		return nil
	}
	for _, field := range s.Write.Fields {
		if s.editPath(field) != "" {
			fields = append(fields, field)
		}
	}
	return fields
}

// editPath returns where the step gives an edit for a field, which may stand beside its payload, or "".
func (s Step) editPath(field catalog.WriteField) string {
	for _, path := range []string{field.Path, field.Name()} {
		if value, _ := call.Value(s.Template, path); len(asListEdit(value)) > 0 && !field.Adds && s.Op.Argument(field.Path).Items != nil {
			return path
		}
	}
	return ""
}

// EditsList reports whether the step's request depends on what a list held when the plan read it.
func (s Step) EditsList() bool { return s.editedLists() != nil }

// putLists replaces each edit in the arguments with the list that the plan made of it. Until there is one, the list is deferred.
func (s Step) putLists(arguments map[string]any) {
	for _, field := range s.editedLists() {
		switch planned, isPlanned := call.Value(s.Arguments, field.Path); {
		case !isPlanned:
			call.SetValue(arguments, s.editPath(field), schema.Deferred(field.Name()))
		case call.IsBlank(planned): // beside another change, a blank alone would be ignored
			call.SetValue(arguments, s.editPath(field), nil)
			arguments[catalog.ClearArg] = append(slices.Clone(record.Items(jsonvalue.Embedded(arguments[catalog.ClearArg]))), field.Name())
		default:
			call.SetValue(arguments, s.editPath(field), planned)
		}
	}
}

// editLists reads the records whose lists the steps edit, and gives those steps the whole lists.
func (p *Planner) editLists(ctx context.Context, plan *Plan) error {
	var steps []Step
	var wanted []record.Wanted
	for i, step := range plan.steps {
		if !step.EditsList() {
			continue
		}
		ref, readable := step.Ref(step.Targets[0])
		if len(step.Targets) > 1 || !readable && !step.Targets[0].New {
			return Place(plan.Write, step.At, errCannotEdit(step.editedLists()[0]))
		}
		if err := refuseUnforeseenLists(plan.steps[:i], step); err != nil {
			return Place(plan.Write, step.At, err)
		}
		if steps = append(steps, step); readable {
			wanted = append(wanted, record.Wanted{Ref: ref, Route: routeOf(step, false)})
		}
	}
	records := p.reader.All(ctx, wanted)
	for _, step := range steps {
		var current *record.Record
		if !step.Targets[0].New {
			current, records = &records[0], records[1:]
		}
		if err := p.editListsOf(ctx, plan, step, current); err != nil {
			return Place(plan.Write, step.At, err)
		}
	}
	return nil
}

func errCannotEdit(field catalog.WriteField) error {
	return fault.Invalid("The items of %s cannot be read here, so it cannot be edited.", field.Name()).Then("Give the whole list, which replaces the old one.")
}

// refuseUnforeseenLists refuses an edit if the plan cannot know what the list will hold when the step is sent:
// an earlier step of the row changes it, or the record is new and the list need not start empty.
func refuseUnforeseenLists(earlier []Step, step Step) error {
	const next = "Give the whole list in one step, or make the edit in a later call."
	target := step.Targets[0]
	for _, field := range step.editedLists() {
		for _, other := range slices.Backward(earlier) {
			if other.At.Row != step.At.Row {
				break
			}
			if other.worksOn(target) && other.maySetList(field) {
				return fault.Invalid("Step %d also sets %s, so its items are not known yet and it cannot be edited.", other.At.Step+1, field.Name()).Then(next)
			}
		}
		if !target.New {
			continue
		}
		if kind := step.Write.Record; kind == nil || !slices.Contains(slices.Collect(maps.Keys(kind.Fresh)), field.From) {
			return fault.Invalid("The %s of a new %s are not known yet, so they cannot be edited.", field.Name(), step.noun()).Then(next)
		}
	}
	return nil
}

// worksOn reports whether the step creates or changes the target of a later step of its row.
func (s Step) worksOn(target *journal.Target) bool {
	return target.ID == s.newIDReference() || slices.ContainsFunc(s.Targets, func(own *journal.Target) bool { return own.ID == target.ID })
}

// newIDReference is how a later step names the record that this one creates.
func (s Step) newIDReference() string {
	return fmt.Sprintf("{{step%d.%s}}", s.At.Step+1, s.Write.NewID)
}

// maySetList reports whether the step gives, edits, links to or erases the list that a field of its record holds.
func (s Step) maySetList(field catalog.WriteField) bool {
	path, _, _ := strings.Cut(field.From, ".#")
	return s.Write.Erases != "" || s.Write.Members != nil && strings.HasSuffix("."+s.Write.Members.At, "."+path) ||
		slices.ContainsFunc(s.Given(), func(set catalog.WriteField) bool { return set.From == field.From && !call.IsBlank(s.After(set)) })
}

// editListsOf plans one step's lists. current is nil for a record that an earlier step creates, whose lists start empty.
func (p *Planner) editListsOf(ctx context.Context, plan *Plan, step Step, current *record.Record) error {
	given, err := step.filled(p.exec, p.caller, plan.Write)
	if err != nil {
		return err
	}
	if current != nil && current.Err != nil {
		return fault.From(current.Err).In("reading the record first")
	}
	for _, field := range step.editedLists() {
		edit, _ := call.Value(given, step.editPath(field))
		editor := listEditor{Planner: p, w: plan.Write, step: step, field: field}
		held, known := any(nil), true
		if current != nil {
			editor.current = *current
			held, known = current.Value(step.Op, field)
		}
		if !known || holdsDeferred(edit) {
			return errCannotEdit(field)
		}
		editor.items = append([]any{}, record.Items(held)...)
		if err := editor.apply(ctx, asListEdit(edit)); err != nil {
			return err
		}
		call.SetValue(step.Arguments, field.Path, editor.items)
		if editor.repeats != nil {
			plan.duplicates[step.Step] = append(plan.duplicates[step.Step], editor.repeats...)
		}
	}
	prepared, err := step.Prepare(ctx, p.exec, p.caller, plan.Write)
	if err == nil {
		step.noteArguments(prepared)
	}
	return err
}

// listEditor applies an edit to one list.
type listEditor struct {
	*Planner
	w       *journal.Write
	current record.Record
	step    Step
	field   catalog.WriteField
	items   []any
	repeats []string // a remark for each added item whose name the list has already
}

func (e *listEditor) apply(ctx context.Context, edit map[string]any) error {
	if call.IsBlank(edit) {
		return fault.Invalid("The edit of %s has no items.", e.field.Name())
	}
	for _, verb := range []string{removeItems, changeItems, addItems} {
		for _, item := range record.Items(jsonvalue.Embedded(edit[verb])) {
			if err := e.applyOne(ctx, verb, jsonvalue.Embedded(item)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *listEditor) applyOne(ctx context.Context, verb string, item any) (err error) {
	shape, known := e.step.Op.Argument(e.field.Path).Items, item
	isSet := shape.IsKey() || shape.Type == schema.String
	if isSet {
		if item, err = shape.Conform(e.field.Name()+"."+verb, asKey(shape, item), schema.Creating); err != nil {
			return err
		}
		known = e.reader.WithIDs(ctx, e.step.Write, e.field, e.current, item)
	}
	places := e.find(known)
	switch members, isObject := item.(map[string]any); {
	case verb == addItems && isSet && places != nil:
	case verb == addItems:
		if e.items = append(e.items, item); places != nil {
			e.repeats = append(e.repeats, "repeats the item "+show(record.Identity(item))+" of "+e.field.Name())
		}
	case len(places) != 1:
		return fault.Invalid("%s has %s called %s, so there is not one to %s.", e.field.Name(), count(len(places), "item"), jsonvalue.Quote(record.Identity(item)), verb).
			Then("It holds: %s.", fault.Clip(string(jsonvalue.Encode(e.items[:min(len(e.items), maxNamedItems)])), 2000))
	case verb == removeItems:
		e.items = slices.Delete(e.items, places[0], places[0]+1)
	case !isObject || isSet:
		return fault.Invalid("%s.change takes an item's name together with its new values, as one object.", e.field.Name())
	default:
		old, _ := e.items[places[0]].(map[string]any)
		e.items[places[0]] = e.changed(old, members)
	}
	return nil
}

// asKey turns a bare id or email into the key that a list of people takes.
func asKey(shape *schema.Schema, item any) any {
	switch text, isText := item.(string); {
	case !isText || shape.Properties["email"] == nil:
		return item
	case strings.Contains(text, "@"):
		return map[string]any{"email": text}
	default:
		return map[string]any{"id": text}
	}
}

// changed lays new values over an item. As in an update, a blank beside a real change is ignored, and blanks alone erase.
// The item's id is never erased. Any value but its name counts as a change, even the one that it has, so that a blank cell means the same in every row.
// A name that found the item keeps its old spelling, unless it is all that is given.
func (e *listEditor) changed(old, given map[string]any) map[string]any {
	item, hasChange := maps.Collect(maps.All(old)), false
	isFoundByName := e.step.innerID(given) == "" && len(given) > 1
	for name, value := range given {
		if isFoundByName && value == any(record.Identity(given)) && old[name] == any(record.Identity(old)) {
			continue
		}
		if !call.IsBlank(value) {
			isName := record.Identical(old[name], value) && value == any(record.Identity(given)) || e.step.innerID(map[string]any{name: value}) != ""
			item[name], hasChange = value, hasChange || !isName
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		switch {
		case !call.IsBlank(given[name]) || call.IsBlank(old[name]) || e.step.innerID(map[string]any{name: old[name]}) != "":
		case hasChange:
			note(e.w, "A blank beside a real change was ignored, so an item of "+e.field.Name()+" keeps its "+name+". To erase it, give the blank alone.")
		default:
			delete(item, name)
		}
	}
	return item
}

// find returns the places of the items that have this one's id, or else its whole name.
func (e *listEditor) find(item any) (places []int) {
	name, id := record.Identity(item), e.step.innerID(item)
	for i, held := range e.items {
		heldID := e.step.innerID(held)
		if heldID != "" && heldID == cmp.Or(id, strings.TrimSpace(name)) || id == "" && names.Fold(record.Identity(held)) == names.Fold(name) {
			places = append(places, i)
		}
	}
	return places
}

func (s Step) innerID(item any) string {
	members, _ := item.(map[string]any)
	if kind := s.Write.Record; kind != nil {
		for _, name := range kind.InnerIDs {
			if id, _ := members[name].(string); id != "" {
				return id
			}
		}
	}
	return ""
}

// stated returns a list without the members that ScalePad works out by itself.
func (s Step) stated(list any) any {
	return withoutIDs(s.withoutAssigned(list), []string{"assigned_asset_count"})
}

// ShowsEdit reports whether a list that the step edits has every item that the edit adds or changes, and none that it removes.
// Its other items do not count, as someone may have changed them since.
func (s Step) ShowsEdit(field catalog.WriteField, before, planned, held any) bool {
	if s.editPath(field) == "" {
		return false
	}
	among := func(list, item any, fits func(a, b any) bool) int {
		return len(slices.DeleteFunc(slices.Clone(record.Items(list)), func(other any) bool { return !fits(other, item) }))
	}
	isSameItem := func(a, b any) bool {
		return record.Identity(a) == record.Identity(b) || s.innerID(a) != "" && s.innerID(a) == s.innerID(b)
	}
	hasValues := func(a, b any) bool { return record.Equal(s.stated([]any{a}), s.stated([]any{b})) }
	hasSameValues := func(a, b any) bool { return hasValues(a, b) && hasValues(b, a) }
	for _, item := range record.Items(planned) {
		isNew := among(planned, item, hasSameValues) > among(before, item, hasSameValues)
		if isNew && among(held, item, hasValues) < among(planned, item, hasValues) {
			return false
		}
	}
	for _, item := range record.Items(before) {
		left := among(planned, item, hasSameValues)
		goes := left < among(before, item, hasSameValues)
		if goes && (among(held, item, hasSameValues) > left || among(held, item, isSameItem) > among(planned, item, isSameItem)) {
			return false
		}
	}
	return true
}

// ListHasChanged reports whether a list that the step edits is neither as the plan read it nor as the step leaves it.
// Sending the planned list would then undo someone's change.
func (s Step) ListHasChanged(ctx context.Context, reader *record.Reader, target *journal.Target, current record.Record) bool {
	return slices.ContainsFunc(s.editedLists(), func(field catalog.WriteField) bool {
		held, known := current.Value(s.Op, field)
		return !known || !record.Same(s.stated(held), s.stated(target.Before[field.Path])) &&
			!record.Same(s.stated(held), s.stated(reader.WithIDs(ctx, s.Write, field, current, s.After(field))))
	})
}
