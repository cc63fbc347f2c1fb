package plan

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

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
	scope := scope{row: row.Values, steps: row.Steps[:s.At.Step], deletes: s.Tool.Effect == catalog.Delete,
		tool: func(name string) (*catalog.Tool, error) { return exec.Find(caller, name) }}
	if !w.Single { // in the arguments of a single tool, braces are only text
		if arguments, err = scope.fillObject(s.Template); err != nil {
			return nil, err
		}
	}
	for name, value := range s.Literal {
		if arguments[name], err = scope.withNewIDs(value, s.NewIDs); err != nil {
			return nil, err
		}
	}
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

// Named returns, in lower case, the ids in the step's arguments.
func (s Step) Named() []string { return record.IDsIn(gjson.ParseBytes(jsonvalue.Encode(s.Arguments))) }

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
