package apply

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/plan"
	"scalepad-mcp/internal/write/record"
)

// smallAnswer is the size up to which the journal keeps every answer of a for_each.
const smallAnswer = 1000

// errChanged is the failure of a step whose record is no longer as the plan showed it.
var errChanged = fault.New(fault.NotConfirmed, "The record was changed or deleted after the plan read it, so this was not sent.").
	Then("Make a new call for it, to see it as it is now.")

// errAlreadySet marks a step that need not be sent.
var errAlreadySet = errors.New("the record has these values")

// workedOn stops a step that would destroy someone's later work.
type workedOn struct{ why *fault.Error }

func (w workedOn) Error() string { return w.why.Message }

// send takes one step from its last reads to its recorded answer, and reports whether it is done.
// after is a new reader for what the step leaves.
func (r *run) send(ctx context.Context, stored plan.Step, after *record.Reader) bool {
	step := stored // a copy, which may be changed without the lock
	step.Step = new(*stored.Step)
	existing := step.Existing
	prepared, unlock, err := r.ready(ctx, step)
	defer unlock()
	var worked workedOn
	switch {
	case ctx.Err() != nil:
		return false
	case errors.Is(err, errAlreadySet):
		return r.save(stored, func(s *journal.Step) { *s = *step.Step; s.Status = journal.Done })
	case errors.Is(err, errChanged), errors.As(err, &worked):
		r.save(stored, func(s *journal.Step) { s.Status, s.Failure = journal.Changed, cmp.Or(worked.why, errChanged) })
		return false
	case err != nil:
		r.save(stored, func(s *journal.Step) { s.Status, s.Failure = journal.Failed, fault.From(err) })
		return false
	}
	step.Status, step.Failure, step.SentAt = journal.Unknown, nil, time.Now()
	if !r.save(stored, func(s *journal.Step) { *s = *step.Step }) {
		return false
	}
	r.mu.Lock()
	markTouched(r.touched, step)
	markTouched(r.sentNow, step)
	r.markNamed(step)
	r.mu.Unlock()

	// Neither a cancel nor the deadline cuts the request off, as that would leave its outcome unknown.
	flight, cancel := context.WithTimeout(context.WithoutCancel(ctx), r.cfg.CallTimeout+r.cfg.Timeout)
	defer cancel()
	if r.w.ForEach {
		prepared.InBulk()
	}
	response, err := r.writer.Send(flight, prepared)
	if err == nil && r.w.Single {
		r.keepResult(prepared, response)
	}
	if !r.save(stored, func(s *journal.Step) {
		if r.conclude(step, s, response, err); s.Status == journal.Failed && s.Existing == nil {
			s.Existing = existing // the read before sending failed too, and a resume needs something to compare with
		}
	}) || stored.Status != journal.Done {
		r.noteLost(stored)
		return false
	}
	r.noteAftermath(ctx, after, stored)
	return true
}

func (r *run) keepResult(prepared *call.Call, response *scalepad.Response) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.notes = prepared.Notes(); prepared.Tool().Operation().MaxPageSize > 0 || response.IsFile {
		if shaped, err := r.writer.Shape(prepared, response); err == nil {
			r.shaped = &shaped
		}
	}
}

// conclude writes ScalePad's answer into the step.
func (r *run) conclude(step plan.Step, s *journal.Step, response *scalepad.Response, err error) {
	if err != nil {
		if s.Status, s.Failure = journal.Failed, fault.From(err); s.Failure.Kind == fault.OutcomeUnknown {
			s.Status = journal.Unknown
		}
		s.FailedAt = time.Now()
		return
	}
	if s.Status = journal.Done; response.IsFile {
		return
	}
	s.Answer = string(response.Body)
	if step.Write.NewID != "" {
		s.NewID = gjson.Get(s.Answer, step.Write.NewID).String()
	}
	if step.Write.Several && s.Existing != nil {
		s.Made = madeAmong(step, s.Answer)
	}
	if s.NewID != "" && step.Write.Record != nil && !s.Confidential {
		s.Initial = record.InitialValues(step.Op, s.Answer)
	}
	s.Stored = step.StoredValues(s.Answer)
	if s.Failure = failuresWithin(step.Write, s); s.Failure != nil {
		s.Status, s.Partly = journal.Failed, true
	}
	// No step refers to a row's last answer, but an undo learns from it what the write itself attached to a new record.
	mayAttach := step.Write.Action == catalog.Creates && step.Write.Record != nil && step.Write.Record.Dependents != nil || len(s.Answer) <= smallAnswer
	if r.w.ForEach && step.At.Step == len(r.steps[step.At.Row])-1 && (!mayAttach || step.Write.Several) {
		s.Answer = ""
	}
}

// madeAmong finds, in the answer of a create of several records, those that are new and have the name of an item that was sent.
// Someone else may have added one of that name meanwhile. If its values do not tell it apart, the target has no id, and an undo leaves both.
func madeAmong(step plan.Step, answer string) (made []*journal.Target) {
	sent, added := map[string][]any{}, map[string][]record.Record{}
	for _, item := range record.Items(step.Arguments[catalog.ItemsArg]) {
		name := strings.TrimSpace(record.Identity(item))
		sent[name] = append(sent[name], item)
	}
	var names []string
	for _, found := range record.Within(step.Write.Record, answer) {
		if name := strings.TrimSpace(found.Name()); sent[name] != nil && !slices.Contains(step.Existing, found.ID().String()) {
			if added[name] = append(added[name], found); len(added[name]) == 1 {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		own := added[name]
		if len(own) > len(sent[name]) {
			own = slices.DeleteFunc(own, func(found record.Record) bool { return !slices.ContainsFunc(sent[name], found.Fits) })
			if len(own) != len(sent[name]) {
				made = append(made, &journal.Target{Name: name})
				continue
			}
		}
		for _, found := range own {
			target := &journal.Target{ID: found.ID().String(), Name: found.Name(), Seen: found.Hash(), AtFirst: found.Contents()}
			if made = append(made, target); !step.Confidential {
				target.Initial = found.Values(step.Write.Record.Watch)
			}
		}
	}
	return made
}

// failuresWithin finds the records that ScalePad refused inside a successful answer.
func failuresWithin(write *catalog.Write, step *journal.Step) *fault.Error {
	if write.Outcomes == "" {
		return nil
	}
	outcomes := gjson.Get(step.Answer, write.Outcomes).Array()
	var entries []fault.Entry
	for _, outcome := range outcomes {
		if status := outcome.Get("status").Str; status != "succeeded" {
			entries = append(entries, fault.Entry{Code: status, Detail: fault.Clip(outcome.Raw, 200)})
		}
	}
	failed := max(len(entries), int(gjson.Get(step.Answer, "failed_count").Int()))
	if failed == 0 {
		return nil
	}
	failure := fault.New(fault.Rejected, "ScalePad accepted the request, but failed for %d of its %d records; the others were changed.", failed, max(len(outcomes), len(step.Targets)))
	if len(entries) > 0 {
		failure.Message += " The first reason is " + jsonvalue.Quote(entries[0].Code) + "."
	}
	failure.Entries = entries[:min(len(entries), 20)]
	return failure
}

// ready builds the step's request from the record as it is now, and notes in the step what an undo will need.
func (r *run) ready(ctx context.Context, step plan.Step) (_ *call.Call, unlock func(), err error) {
	unlock = func() {}
	prepared, err := step.Prepare(ctx, r.exec, r.Caller, r.w)
	if err != nil {
		return nil, unlock, err
	}
	if step.DigestOf(prepared) != step.Digest {
		return nil, unlock, fault.New(fault.NotConfirmed, "A file, a client's name or the time zone has changed since the plan was made, so this was not sent.").
			Then("Put it back as it was, or make a new call.")
	}
	step.Arguments = prepared.Arguments()
	step.Targets = resolvedTargets(step)
	locks := r.locksOf(step)
	if unlock, err = r.lockRecords(ctx, locks); err != nil {
		return nil, unlock, err
	}
	reader := record.NewReader(r.exec, r.Caller)
	r.settleEarlier(ctx, reader, locks)
	if step.Write.Several {
		step.Existing, _ = reader.Siblings(ctx, record.Ref{Kind: step.Write.Record, Arguments: step.Arguments}) // without them, an undo leaves the new ones
	}
	currents, errs := make([]record.Record, len(step.Targets)), make([]error, len(step.Targets))
	record.Each(len(step.Targets), func(i int) { currents[i], errs[i] = r.inspect(ctx, reader, step, step.Targets[i]) })
	if err := cmp.Or(errs...); err != nil {
		return nil, unlock, err
	}
	if err := r.recheckFamily(ctx, reader, step); err != nil {
		return nil, unlock, err
	}
	if step.Write.Action == catalog.Updates {
		prepared, err = step.Complete(prepared, currents[0])
	}
	return prepared, unlock, err
}

// resolvedTargets returns copies of the step's targets, with the ids that earlier steps have given.
func resolvedTargets(step plan.Step) []*journal.Target {
	if slices.ContainsFunc(step.Targets, func(target *journal.Target) bool { return target.Deferred }) {
		targets := step.TargetsOf()
		targets[0].Displaces = step.Targets[0].Displaces
		return targets
	}
	targets := make([]*journal.Target, len(step.Targets))
	for i, target := range step.Targets {
		targets[i] = new(*target)
		targets[i].Before = maps.Clone(target.Before)
	}
	return targets
}
