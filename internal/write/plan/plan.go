// Package plan works out what a write would change, from fresh reads, and words that for the user. It sends no write.
package plan

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

const (
	// MaxBytes bounds the arguments of all the steps of all the rows, which the journal stores.
	MaxBytes = 64 << 20
	// Reading ends at this share of the call's time. Records not read by then are read just before they are changed.
	readingShare = 0.7
	// maxOutlineBytes bounds the arguments that a refusal lists.
	maxOutlineBytes = 1200
)

// Plan is a checked write that has not been sent.
type Plan struct {
	Write *journal.Write
	Token string    // approves it; for a new write, it is the write's id
	Call  string    // the key of the call that asked for it
	Began time.Time // when that call came
	Again bool      // send it even if the journal has the same call

	Resent int // how many of its requests were sent before, with an unknown outcome

	// Basis is the earlier write that the plan mends or undoes, as it was then. It is nil for any other plan.
	Basis *Basis

	steps      []Step // those to send
	duplicates map[*journal.Step][]string
	doubts     map[*journal.Step]string        // a remark on each step that other work since makes doubtful
	records    map[*journal.Step]record.Record // the record of each update, as it was read
	ignored    map[*journal.Step][]string      // the names of the blanks that each step drops
	unread     map[*journal.Target]error
	zone       *time.Location

	labels      map[string]string          // users' emails and records' names, by id
	reaches     map[*journal.Target]string // what a step affects besides the record that it names
	uninspected string                     // a warning, if there are too many deletes to read that
	unwatched   string                     // a warning of the work during the wait for approval that a delete would not notice
}

// Basis is a write in the journal at one moment.
type Basis struct {
	ID, Key string
	Updated time.Time
}

// Planner makes the plan of one call.
type Planner struct {
	exec   *call.Executor
	caller access.Caller
	reader *record.Reader

	willBeShown bool
	lists       map[string][]record.Choice // of the lookups, by noun
	copiesPrice map[*journal.Step]bool     // the steps that take an amount from a catalogue item
	copies      []copied
}

// NewPlanner returns a planner that has read nothing yet. willBeShown says that the user must approve the plan, whatever it holds.
func NewPlanner(exec *call.Executor, caller access.Caller, willBeShown bool) *Planner {
	return &Planner{exec: exec, caller: caller, reader: record.NewReader(exec, caller), willBeShown: willBeShown, lists: map[string][]record.Choice{}, copiesPrice: map[*journal.Step]bool{}}
}

// Make checks every step of w that is not tried, reads the records, and fills in what it learns.
func (p *Planner) Make(ctx context.Context, w *journal.Write) (*Plan, error) {
	zone, err := p.exec.Zone(ctx, p.caller)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Write: w, duplicates: map[*journal.Step][]string{}, unread: map[*journal.Target]error{}, labels: map[string]string{}, zone: zone}
	plan.doubts, plan.records, plan.ignored = map[*journal.Step]string{}, map[*journal.Step]record.Record{}, map[*journal.Step][]string{}
	for _, stage := range []func(context.Context, *Plan) error{
		p.check, p.refuseStaleCopies, p.editLists, refuseClashes, p.read, refuseHalfRows, noteKeptAmounts, p.readFamilies,
		p.findDisplaced, p.findDuplicates, p.noteCurrencies, noteFractions,
	} {
		if err := cmp.Or(stage(ctx, plan), ctx.Err()); err != nil {
			return nil, fault.From(err).Also("Nothing was sent.")
		}
	}
	w.Summary = cmp.Or(w.Summary, plan.totals())
	return plan, nil
}

func (p *Planner) check(ctx context.Context, plan *Plan) error {
	w, size, ignored := plan.Write, 0, map[string]int{}
	type rowReference struct {
		row  int
		text string
	}
	newNames := map[rowReference]string{} // of the records that steps create, by the reference to their id
	for at, stored := range w.Steps() {
		if stored.Status != journal.NotTried {
			continue
		}
		step, err := Bind(ctx, p.exec, p.caller, w, at)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		step.Step.Tool = step.Tool.Name
		if runs, err := (scope{row: w.Rows[at.Row].Values}).holds(step.When); err != nil {
			return Place(w, at, err)
		} else if !runs {
			step.Status = journal.Skipped
			continue
		}
		if p.willBeShown {
			p.completeClient(ctx, w, step)
		}
		if err := p.lookUpNames(ctx, w, step); err != nil {
			return Place(w, at, err)
		}
		prepared, err := step.Prepare(ctx, p.exec, p.caller, w)
		if err != nil {
			return Place(w, at, withOutline(w, step, err))
		}
		step.noteArguments(prepared)
		step.noteSecrets(w.Rows[at.Row])
		if size += len(jsonvalue.Encode([]any{step.Template, step.Arguments})); size > MaxBytes {
			return fault.New(fault.LimitExceeded, "The arguments of all the rows come to more than the limit of %d MB.", MaxBytes>>20).Then("Write fewer rows at once.")
		}
		step.Targets, step.File = step.TargetsOf(), prepared.UploadName()
		if step.Tool.Domain == catalog.Quoter && step.Deferred == nil { // standalone Quoter lacks some fields
			if _, err := p.exec.Preview(prepared); err != nil {
				return Place(w, at, err)
			}
		}
		if step.Write.Action == catalog.Creates && step.Write.Reverse != "" {
			step.Targets[0].Final = !p.exec.HasCredentials(p.caller, step.Write.Reverse)
		}
		for _, target := range step.Targets {
			if target.Deferred {
				target.Name, target.New = newNames[rowReference{at.Row, target.ID}]
			}
		}
		if step.Write.NewID != "" {
			newNames[rowReference{at.Row, step.newIDReference()}] = step.Create().Name()
		}
		if client := prepared.Client(); client != nil {
			step.Targets[0].Client = client.Name
		}
		plan.ignored[step.Step] = prepared.Ignored()
		for _, name := range prepared.Ignored() {
			ignored[name]++
		}
		plan.steps = append(plan.steps, step)
	}
	if len(ignored) > 0 {
		names := slices.Sorted(maps.Keys(ignored))
		for i, name := range names {
			if len(plan.steps) > 1 { // another step may erase the same field
				names[i] += " in " + count(ignored[name], "record")
			}
		}
		w.Notes = append(w.Notes, "Blanks beside a real change were ignored, so these keep their values: "+list(names)+`. To erase a field, name it in "clear".`)
	}
	return nil
}

// withOutline adds a step's arguments to the refusal of an unknown or a missing one. A batch's tools may be listed nowhere.
func withOutline(w *journal.Write, step Step, err error) error {
	refusal := fault.From(err)
	if w.Single || refusal.Kind != fault.InvalidArguments || !strings.Contains(refusal.Message, "Unknown ") && !strings.Contains(refusal.Message, " is required") {
		return err
	}
	return refusal.Also("It takes: %s.", fault.Clip(step.Tool.Outline(), maxOutlineBytes))
}

// withinReadingTime ends reads early enough to leave time for an answer.
func withinReadingTime(ctx context.Context) (context.Context, context.CancelFunc) {
	if deadline, limited := ctx.Deadline(); limited {
		return context.WithTimeout(ctx, time.Duration(float64(time.Until(deadline))*readingShare))
	}
	return context.WithCancel(ctx)
}

// Route returns where a record can be read from to get these fields.
func Route(fields []catalog.WriteField) record.Route {
	if slices.ContainsFunc(fields, func(field catalog.WriteField) bool { return field.From != "" && field.Listed == "" }) {
		return record.ByItself
	}
	if slices.ContainsFunc(fields, func(field catalog.WriteField) bool { return field.From == "" && field.Listed != "" }) {
		return record.ByList
	}
	return record.Cheapest
}

// routeOf reads a record to delete by itself where its list could hide an edit, or a reason why it cannot be made again.
// An edit need not move the date in the list, so that is relied on only for many.
func routeOf(step Step, many bool) record.Route {
	if kind := step.Write.Record; step.Write.Action == catalog.Deletes && kind.ListLacks && (!many || kind.Edited == "") {
		return record.ByItself
	}
	if step.EditsList() { // it is compared with the record's own answer before it is sent
		return record.ByItself
	}
	return Route(step.Replaced())
}

// read names each target, and notes the values that will be replaced.
func (p *Planner) read(ctx context.Context, plan *Plan) error {
	ctx, cancel := withinReadingTime(ctx)
	defer cancel()
	var wanted []record.Wanted
	deleted := 0
	for _, step := range plan.steps {
		if step.Write.Action == catalog.Deletes {
			deleted += len(step.Targets)
		}
	}
	for _, step := range plan.steps {
		if unreadable := slices.DeleteFunc(step.Kept(), catalog.WriteField.Readable); len(unreadable) > 0 {
			return Place(plan.Write, step.At, errWouldErase(unreadable, nil))
		}
		for _, target := range step.Targets {
			if ref, readable := step.Ref(target); readable {
				wanted = append(wanted, record.Wanted{Ref: ref, Route: routeOf(step, deleted > ShownRows)})
			}
		}
	}
	records, earlier := p.reader.All(ctx, wanted), map[fieldInRow]any{}
	for _, step := range plan.steps {
		for _, target := range step.Targets {
			ref, readable := step.Ref(target)
			if !readable {
				continue
			}
			current := records[0]
			records = records[1:]
			if kept := step.Kept(); current.Err != nil && len(kept) > 0 && len(plan.Write.Rows) == 1 {
				return Place(plan.Write, step.At, errWouldErase(kept, current.Err))
			}
			if err := step.checkKept(func(field catalog.WriteField) any {
				if value, set := earlier[fieldInRow{step.At.Row, ref.Key(), cmp.Or(field.From, field.Listed)}]; set {
					return value
				}
				value, _ := current.Value(step.Op, field)
				return value
			}); err != nil && plan.Write.Undoes == "" { // an undo goes on with its other rows
				return Place(plan.Write, step.At, err)
			}
			plan.describe(step, target, current)
			p.noteAfter(ctx, step, target, current)
			followEarlierSteps(step, target, ref, earlier)
			if err := step.checkTypes(target); err != nil {
				return Place(plan.Write, step.At, err)
			}
		}
	}
	return nil
}

func (p *Plan) describe(step Step, target *journal.Target, current record.Record) {
	kind := step.Write.Record
	target.Final = step.Write.Action == catalog.Deletes && !CanRemake(step.Write, current)
	if target.Missing = fault.KindOf(current.Err) == fault.NotFound; current.Err != nil {
		p.unread[target] = current.Err
		return
	}
	target.Name, target.Currency = current.Name(), current.Get(kind.Currency).Str
	target.ClientID = cmp.Or(current.Get(kind.ClientID).String(), target.ClientID)
	target.Client = cmp.Or(current.Get(kind.ClientName).Str, target.Client)
	target.Seen, target.Listed, target.Edited = current.Hash(), current.Listed, current.Edited()
	if step.Write.Action == catalog.Deletes && step.Reverses == nil { // an undo compares with what its write left
		target.Contents = current.Contents()
	}
	if step.Write.Action == catalog.Updates {
		p.records[step.Step] = current
	}
	step.NoteBefore(target, current)
	p.noteLabels(step, current)
}

// noteAfter resolves the emails in the lists that an update sets, so that their members can be compared with the old ones.
func (p *Planner) noteAfter(ctx context.Context, step Step, target *journal.Target, current record.Record) {
	target.After = map[string]any{}
	for _, field := range step.Given() {
		if items, isList := step.After(field).([]any); isList && !record.IsBlank(target.Before[field.Path]) {
			target.After[field.Path] = p.reader.WithIDs(ctx, step.Write, field, current, items)
		}
	}
}

type fieldInRow struct {
	row           int
	record, field string
}

// followEarlierSteps makes a field's old value the one that an earlier step of the row gives it.
func followEarlierSteps(step Step, target *journal.Target, ref record.Ref, earlier map[fieldInRow]any) {
	for _, field := range step.tied() {
		if value, set := earlier[fieldInRow{step.At.Row, ref.Key(), cmp.Or(field.From, field.Listed)}]; set && target.Before != nil {
			target.Before[field.Path] = value
		}
	}
	for _, field := range step.Given() {
		if _, known := target.Before[field.Path]; known {
			key := fieldInRow{step.At.Row, ref.Key(), cmp.Or(field.From, field.Listed)}
			if value, set := earlier[key]; set {
				target.Before[field.Path] = value
			}
			if earlier[key] = target.After[field.Path]; earlier[key] == nil {
				earlier[key], _ = step.merged(field, target)
			}
		}
	}
}

// Requests returns the requests of the plan's first rows as they would be sent, with the credentials hidden.
func (p *Planner) Requests(ctx context.Context, plan *Plan, rows int) (requests []any, err error) {
	for _, step := range plan.steps {
		if step.At.Row >= plan.steps[0].At.Row+rows {
			break
		}
		prepared, err := step.Prepare(ctx, p.exec, p.caller, plan.Write)
		if err != nil {
			return nil, err
		}
		if ref, readable := step.Ref(step.Targets[0]); readable && step.Write.Action == catalog.Updates {
			var current record.Record
			if step.NeedsRecord() {
				current = p.reader.One(ctx, ref)
			}
			if prepared, err = step.Complete(prepared, current); err != nil {
				continue // the plan says that the record cannot be read
			}
		}
		if step.HasCredentials {
			if prepared, err = prepared.With(map[string]any{step.Write.Credentials: hidden}); err != nil {
				return nil, err
			}
		}
		request, err := p.exec.Preview(prepared)
		if err != nil {
			return nil, err
		}
		requests = append(requests, request)
	}
	return requests, nil
}

// Writes returns how many requests the plan would send.
func (p *Plan) Writes() int { return len(p.steps) }

// OnlyFetches reports whether the plan changes nothing, and is a write only because its answers are secrets.
func (p *Plan) OnlyFetches() bool {
	return !slices.ContainsFunc(p.steps, func(step Step) bool { return step.Tool.Method != http.MethodGet })
}

// IsRisky reports whether the plan deletes, erases, sends, mints a secret, or may repeat a record or overwrite other work.
func (p *Plan) IsRisky() bool {
	return p.Resent+len(p.duplicates)+len(p.doubts) > 0 || len(p.erasures()) > 0 || slices.ContainsFunc(p.steps, func(step Step) bool { return step.Tool.Effect.Destructive() })
}
