package plan

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// Step is a journal's step together with what the catalogue says of its tool.
type Step struct {
	*journal.Step
	At    journal.Position
	Tool  *catalog.Tool
	Op    *catalog.Operation
	Write *catalog.Write
}

// Bind looks up the tool of one of a write's steps, which the caller must be allowed to use.
func Bind(ctx context.Context, exec *call.Executor, caller access.Caller, w *journal.Write, at journal.Position) (Step, error) {
	stored := w.Rows[at.Row].Steps[at.Step]
	tool, err := exec.Admit(ctx, caller, stored.Tool)
	if err == nil && tool.Effect == catalog.Read {
		err = fault.Invalid("%s only reads.", tool.Name).Then("Run it with scalepad_read, or as a source of for_each.")
	}
	if err != nil {
		return Step{}, fault.From(err).In("step %d", at.Step+1)
	}
	return Step{Step: stored, At: at, Tool: tool, Op: tool.Operation(), Write: tool.Operation().Write}, nil
}

// Place says which step of which row an error is about.
func Place(w *journal.Write, at journal.Position, err error) *fault.Error {
	placed := fault.From(err)
	if !w.Single {
		placed = placed.In("step %d (%s)", at.Step+1, w.Rows[at.Row].Steps[at.Step].Tool)
	}
	if w.ForEach {
		placed = placed.In("row %d", at.Row+1)
	}
	return placed
}

// Prepare fills in the step's references, as far as its row has got, and checks its arguments.
func (s Step) Prepare(ctx context.Context, exec *call.Executor, caller access.Caller, w *journal.Write) (*call.Call, error) {
	arguments, err := s.filled(exec, caller, w)
	if err != nil {
		return nil, err
	}
	s.putLists(arguments)
	return exec.Prepare(ctx, caller, s.Tool.Name, arguments)
}

// filled returns a copy of the step's arguments with its references filled in.
func (s Step) filled(exec *call.Executor, caller access.Caller, w *journal.Write) (_ map[string]any, err error) {
	row, arguments := w.Rows[s.At.Row], maps.Collect(maps.All(s.Template))
	if s.HasCredentials && s.Template == nil {
		return nil, fault.Invalid("The journal keeps no credentials, so this step must be given again.").Then("Give all the steps with resume.")
	}
	if !w.Single { // in the arguments of a single tool, braces are only text
		scope := scope{row: row.Values, steps: row.Steps[:s.At.Step], deletes: s.Tool.Effect == catalog.Delete,
			tool: func(name string) (*catalog.Tool, error) { return exec.Find(caller, name) }}
		if arguments, err = scope.fillObject(s.Template); err != nil {
			return nil, err
		}
	}
	maps.Copy(arguments, s.Literal)
	return arguments, nil
}

// noteArguments records the checked arguments, those of them that wait for an earlier step, and the digest of the rest.
func (s Step) noteArguments(prepared *call.Call) {
	s.Arguments, s.Deferred = prepared.Arguments(), nil
	for name, value := range s.Arguments {
		if holdsDeferred(value) {
			s.Deferred = append(s.Deferred, name)
		}
	}
	s.Digest = s.DigestOf(prepared)
}

// noteSecrets marks what the journal must not store: a credential, and a value from an earlier step's confidential answer.
func (s Step) noteSecrets(row *journal.Row) {
	for _, name := range slices.Sorted(maps.Keys(s.Arguments)) {
		isSecret := name == s.Write.Credentials
		s.HasCredentials = s.HasCredentials || isSecret
		for n, earlier := range row.Steps[:s.At.Step] {
			isSecret = isSecret || earlier.Confidential && bytes.Contains(jsonvalue.Encode(s.Arguments[name]), fmt.Appendf(nil, "{{step%d.", n+1))
		}
		if isSecret && !slices.ContainsFunc(s.Op.Params, func(param catalog.Param) bool { return param.Path && param.Name == name }) {
			s.Withheld = append(s.Withheld, name)
		}
	}
	s.Confidential = s.Write.Confidential || s.Withheld != nil // an answer may repeat its request
}

// DigestOf hashes a call's file and its arguments, apart from those that wait for an earlier step's result.
func (s Step) DigestOf(prepared *call.Call) string {
	known := maps.Clone(prepared.Arguments())
	maps.DeleteFunc(known, func(name string, _ any) bool { return slices.Contains(s.Deferred, name) })
	sum, _ := prepared.UploadSum()
	return fmt.Sprintf("%.16x", sha256.Sum256(append(sum[:], jsonvalue.Encode(known)...)))
}

func holdsDeferred(value any) bool {
	switch value := value.(type) {
	case schema.Deferred:
		return true
	case []any:
		return slices.ContainsFunc(value, holdsDeferred)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), holdsDeferred)
	default:
		return false
	}
}

// TargetsOf returns the records that the step's arguments name, or one without an id.
func (s Step) TargetsOf() []*journal.Target {
	var targets []*journal.Target
	seen := map[string]bool{}
	for _, item := range record.Items(s.Arguments[s.Write.Target]) {
		if id := record.Identity(item); !seen[id] {
			seen[id], targets = true, append(targets, &journal.Target{ID: id, Deferred: holdsDeferred(item)})
		}
	}
	if targets == nil {
		targets = []*journal.Target{{}}
	}
	for _, target := range targets {
		target.ClientID, target.Client = record.Client(s.Write, s.Arguments)
	}
	return targets
}

// Ref names a target, and reports whether it is an existing record that can be read.
func (s Step) Ref(target *journal.Target) (record.Ref, bool) {
	ref := record.Ref{Kind: s.Write.Record, ID: target.ID, Arguments: s.Arguments}
	ref.Rest = ref.Kind != nil && ref.Kind.Rest != nil &&
		slices.ContainsFunc(s.Given(), func(field catalog.WriteField) bool { return strings.HasPrefix(field.From, catalog.RestPath) })
	return ref, ref.Kind != nil && s.Write.Action != catalog.Creates && !target.Deferred && (target.ID != "" || s.Write.Target == "")
}

// RecordKeys returns the Key of the step's record and, for a link to one other record, of that one too. A step on several records has none.
func (s Step) RecordKeys(exec *call.Executor, caller access.Caller) []string {
	ref, readable := s.Ref(s.Targets[0])
	if len(s.Targets) > 1 {
		return nil
	}
	var keys []string
	if readable {
		keys = append(keys, ref.Key())
	}
	id, isOne := s.Arguments[s.Write.Member].(string)
	if tool := namedBy[s.Tool.Domain][s.Write.Member]; isOne && tool != "" && s.Write.Member != s.Write.Target {
		if kind := (&Planner{exec: exec, caller: caller}).kindOf(tool); kind != nil {
			keys = append(keys, record.Ref{Kind: kind, ID: id}.Key())
		}
	}
	return keys
}

// Created reports whether the step made the record that is this target of another step.
func (s Step) Created(other Step, target *journal.Target) bool {
	return s.NewID != "" && s.NewID == target.ID && other.mayName(other.Write.Target, s)
}

// mayName reports whether an id in this argument can be that of a record which create made.
// ControlMap's ids are small numbers, so a risk may share one with an action item, or with another client's risk.
func (s Step) mayName(argument string, create Step) bool {
	if create.Tool.Domain != catalog.ControlMap {
		return true
	}
	return strings.HasPrefix(s.Tool.Path, create.Tool.Path+"/{"+argument+"}") && !slices.ContainsFunc(create.Op.Params, func(param catalog.Param) bool {
		return param.Path && !strings.EqualFold(record.Identity(s.Arguments[param.Name]), record.Identity(create.Arguments[param.Name]))
	})
}

// Create returns the step as a record to look for.
func (s Step) Create() record.Create { return record.Create{Op: s.Op, Arguments: s.Arguments} }

// IsRepeatable reports whether sending the step twice does no more than sending it once.
func (s Step) IsRepeatable() bool {
	return s.Write.Action != "" && s.Write.Action != catalog.Creates && (s.Tool.Effect == catalog.Update || s.Tool.Effect == catalog.Delete) &&
		!slices.ContainsFunc(s.Given(), func(field catalog.WriteField) bool { return field.Adds })
}

// overwrites reports whether the step's fields take the place of old values.
func (s Step) overwrites() bool {
	return s.Write.Action == catalog.Updates || !call.IsBlank(s.Arguments[s.Write.Upserts])
}

// adds reports whether the step makes a record, or an item inside one.
func (s Step) adds() bool {
	return s.Write.Action == catalog.Creates || s.Write.Upserts != "" && !s.overwrites()
}

// Parent identifies the existing record to which the step adds, such as a line's quote. It is empty if there is none but a client.
func (s Step) Parent() string {
	if !s.adds() {
		return ""
	}
	name := s.Create().Parent()
	if name == "" || holdsDeferred(s.Arguments[name]) {
		return ""
	}
	return name + " " + strings.ToLower(record.Identity(s.Arguments[name]))
}

// Destroys reports whether the step removes more than the fields that it is given.
func (s Step) Destroys() bool { return s.Write.Action == catalog.Deletes || s.Write.Erases != "" }

// reachesSeries reports whether the step makes or changes other records of a series than the one that it names.
func (s Step) reachesSeries() bool {
	for name, wanted := range s.Write.Series {
		if value, given := s.Arguments[name]; value == wanted || wanted == "" && given && (s.Write.Action == catalog.Updates || !call.IsBlank(value)) {
			return true
		}
	}
	return false
}

// HasSideEffects reports whether the step changes something even if the record already has the values or members that it gives.
// Examples are the rest of a series, an override that pins a synced value, and the budget role of a device that is attached.
func (s Step) HasSideEffects(target *journal.Target) bool {
	if s.Write.Members == nil {
		return s.reachesSeries() || s.Write.Overrides || s.Write.Erases != "" ||
			slices.ContainsFunc(s.Given(), func(field catalog.WriteField) bool { return s.displaces(field, target) != nil })
	}
	for name, value := range s.Arguments {
		if name != s.Write.Member && name != s.Write.Target && !call.IsBlank(value) {
			return true
		}
	}
	return false
}

func (s Step) isReversible() bool { return s.Write.Reversible() && !s.reachesSeries() }

// undoLoses names what an undo of the step does not bring back, or is empty.
func (s Step) undoLoses() string {
	if s.Write.UndoLosesWith != "" && s.Arguments[s.Write.UndoLosesWith] == nil {
		return ""
	}
	return s.Write.UndoLoses
}

// NeedsRecord reports whether Complete needs the current record.
func (s Step) NeedsRecord() bool { return s.ResendsValues() || s.Write.Alone != nil }

// ResendsValues reports whether the request repeats values of the record that the step was not given.
func (s Step) ResendsValues() bool {
	return len(s.Kept()) > 0 || s.EditsList() || s.Write.Action == catalog.Updates && slices.ContainsFunc(s.Given(), s.givesPartOf)
}

// Given returns the fields that the step sets.
func (s Step) Given() []catalog.WriteField {
	return slices.DeleteFunc(slices.Clone(s.Write.Fields), func(field catalog.WriteField) bool {
		_, given := call.Value(s.Arguments, field.Path)
		return !given || field.Path == s.Write.Client
	})
}

// After returns the value that the step gives a field.
func (s Step) After(field catalog.WriteField) any {
	value, _ := call.Value(s.Arguments, field.Path)
	return value
}

// Matches reports whether a field surely holds the value that the step gives it. Of an object, only the given members count, and a null one must be gone.
func (s Step) Matches(field catalog.WriteField, held, after any) bool {
	given, _ := after.(map[string]any)
	if len(given) == 0 || s.Op.Argument(field.Path).IsKey() {
		return record.Equal(held, after)
	}
	members, _ := held.(map[string]any)
	for name, value := range given {
		if value == nil && !record.IsBlank(members[name]) {
			return false
		}
	}
	return record.IsBlank(after) || record.Equal(held, after)
}

// Replaced returns the fields whose old values an update overwrites: those given with their twins, or all the forms of one value.
func (s Step) Replaced() []catalog.WriteField {
	switch {
	case s.Write.Action != catalog.Updates:
		return nil
	case s.Write.Forms != nil:
		return s.Write.Fields
	}
	fields := s.Given()
	for _, field := range s.Given() {
		if _, given := call.Value(s.Arguments, field.Twin); field.Twin != "" && !given {
			fields = append(fields, s.restoredBy(field))
		}
	}
	return fields
}

// restoredBy returns the field through which an undo sets a field again: its twin, or itself.
func (s Step) restoredBy(field catalog.WriteField) catalog.WriteField {
	if twin, exists := s.Write.Field(field.Twin); exists {
		return twin
	}
	return field
}

// Kept returns the fields that an update was not given, but must send with their current values, or ScalePad would erase them.
func (s Step) Kept() []catalog.WriteField {
	form := s.Op.Input.FormOf(s.Arguments)
	return slices.DeleteFunc(slices.Clone(s.Write.Fields), func(field catalog.WriteField) bool {
		_, given := call.Value(s.Arguments, field.Path)
		_, partnerGiven := s.Arguments[field.With]
		return given || !field.Resend && !partnerGiven || form != nil && !form.Has(field.Path)
	})
}

// NoteBefore records in the target the values that the step will replace.
func (s Step) NoteBefore(target *journal.Target, current record.Record) {
	for _, field := range s.Replaced() {
		if value, known := current.Value(s.Op, field); known {
			if target.Before == nil {
				target.Before = map[string]any{}
			}
			target.Before[field.Path] = value
		}
	}
}

// Complete adds to an update what it must not lose: the fields that it was not given, from the
// current record, the members of an object that it gives only in part, and the arguments that keep it from the rest of a series.
func (s Step) Complete(prepared *call.Call, current record.Record) (*call.Call, error) {
	values := map[string]any{}
	var unknown []catalog.WriteField
	for _, field := range s.Kept() {
		switch value, known := current.Value(s.Op, field); {
		case !known:
			unknown = append(unknown, field)
		case s.Op.Input.AnyOf != nil && !field.Required && call.IsBlank(value): // it may belong to another form of the record
		case value != nil:
			values[field.Path] = value
		case field.Required, field.With != "":
			values[field.Path] = call.BlankOf(field)
		}
	}
	if unknown != nil {
		return nil, errWouldErase(unknown, current.Err)
	}
	if err := s.checkKept(func(field catalog.WriteField) any {
		value, _ := current.Value(s.Op, field)
		return value
	}); err != nil {
		return nil, err
	}
	for _, field := range s.Given() {
		if merged, isPartial := s.merged(field, s.Targets[0]); isPartial {
			values[field.Path] = merged
		}
	}
	if s.Write.Alone != nil && !s.reachesSeries() && (current.Err != nil || current.IsInSeries()) {
		maps.Copy(values, s.Write.Alone)
	}
	return prepared.With(values)
}

// checkKept refuses an update whose new values contradict those that it keeps. held returns a field's current value.
func (s Step) checkKept(held func(catalog.WriteField) any) error {
	return cmp.Or(s.checkSpan(held), s.checkTotal(held))
}

func (s Step) keeps(field catalog.WriteField) bool {
	return slices.ContainsFunc(s.Kept(), func(kept catalog.WriteField) bool { return kept.Path == field.Path })
}

// givesPartOf reports whether the step gives only some members of an object. Keys, unions and an undo's values are sent as given.
func (s Step) givesPartOf(field catalog.WriteField) bool {
	given, isObject := s.After(field).(map[string]any)
	shape := s.Op.Argument(field.Path)
	if !isObject || s.Exact || len(s.Targets) > 1 || s.erasesWhole(field) || shape.IsKey() {
		return false
	}
	for name := range shape.Properties {
		if call.IsBlank(given[name]) {
			return true
		}
	}
	return false
}

// erasesWhole reports whether the step gives a field a blank. An object of nulls erases only those members.
func (s Step) erasesWhole(field catalog.WriteField) bool {
	members, _ := s.After(field).(map[string]any)
	return record.IsBlank(s.After(field)) && len(members) == 0
}

// merged lays an object's given members over its old ones, and reports whether it did. A null erases its member, and any other blank is ignored.
func (s Step) merged(field catalog.WriteField, target *journal.Target) (any, bool) {
	given, _ := s.After(field).(map[string]any)
	old, known := target.Before[field.Path].(map[string]any)
	if !known || !s.givesPartOf(field) {
		return s.After(field), false
	}
	merged := maps.Clone(old)
	for name, value := range given {
		if value == nil || !call.IsBlank(value) {
			merged[name] = value
		}
	}
	return merged, true
}

func errWouldErase(fields []catalog.WriteField, cause error) error {
	var names []string
	for _, field := range fields {
		names = append(names, field.Name())
	}
	message := fmt.Sprintf("ScalePad replaces the whole record, so this would erase %s, whose current values cannot be read.", list(names))
	if cause == nil {
		return fault.Invalid("%s", message).Then(`Give them values, or name them in "clear".`)
	}
	refusal := *fault.From(cause)
	refusal.Message += " " + message
	return &refusal
}
