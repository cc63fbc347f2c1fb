package apply

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/plan"
	"scalepad-mcp/internal/write/record"
)

// The search for new duplicates gets a third of a call's time, so that a long list cannot use it all up.
const duplicatesShare = 3

var errMadeMeanwhile = fault.New(fault.NotConfirmed, "A record with this name or code was made after the plan looked, so this was not sent.").
	Then("If a second one is wanted, make a new call for it.")

func isToSend(step plan.Step) bool {
	return step.Status == journal.NotTried || step.Status == journal.Failed
}

// recheckCreates holds back the rows that would repeat a record which someone else has made since the plan.
// It notes the tools for which no read can tell.
func (r *run) recheckCreates(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, r.cfg.CallTimeout/duplicatesShare)
	defer cancel()
	var steps []plan.Step
	var creates []record.Create
	var known [][]string // for each, the records that were there before
	ours, unchecked, isResume := map[string]bool{}, map[string]bool{}, r.w.Started.Before(r.Began)
	for _, step := range slices.Concat(r.steps...) {
		ours[step.Tool.Name+step.NewID] = true
		for _, made := range step.Made {
			ours[step.Tool.Name+made.ID] = true
		}
		if !isToSend(step) || step.Write.Action != catalog.Creates {
			continue
		}
		if create, existing := r.baseline(ctx, step); existing != nil && create.CanBeFound() {
			steps, creates, known = append(steps, step), append(creates, create), append(known, existing)
		} else if isResume && (step.Deferred == nil || r.w.Rows[step.At.Row].Next() > 0) { // else it adds to a record that is still to be made
			unchecked[step.Tool.Name] = true
		}
	}
	isOurs := func(step plan.Step, found record.Record) bool {
		if id := found.ID().String(); id != "" {
			return ours[step.Tool.Name+id]
		}
		return slices.ContainsFunc(slices.Concat(r.steps...), func(own plan.Step) bool {
			return own.Tool.Name == step.Tool.Name && own.MayHaveChanged() && own.Create().Fits(found)
		})
	}
	for i, alike := range record.NewReader(r.exec, r.Caller).Alikes(ctx, creates) {
		step := steps[i]
		if alike.Err != nil {
			unchecked[step.Tool.Name] = true
		}
		if slices.ContainsFunc(slices.Concat(alike.SameName, alike.SameCode), func(found record.Record) bool {
			return !slices.Contains(known[i], found.Label()) && !isOurs(step, found)
		}) {
			r.holdBack(step, errMadeMeanwhile)
		}
	}
	if len(unchecked) > 0 {
		r.w.Notes = append(r.w.Notes, "It could not be checked whether someone has made the same in ScalePad since the plan, for "+
			strings.Join(slices.Sorted(maps.Keys(unchecked)), ", ")+".")
	}
}

// baseline returns a create, and the ids of the records that were there before it. They are nil if that is not known.
// The plan could not read a quote that the row was still to make, so there the answers of the row's earlier steps tell.
func (r *run) baseline(ctx context.Context, step plan.Step) (record.Create, []string) {
	row := r.w.Rows[step.At.Row]
	if step.Existing != nil || !step.Write.Several || step.Deferred == nil || row.Next() == 0 {
		return step.Create(), step.Existing
	}
	prepared, err := step.Prepare(ctx, r.exec, r.Caller, r.w)
	if err != nil {
		return step.Create(), nil
	}
	step.Step = &journal.Step{Arguments: prepared.Arguments()}
	var existing []string
	for _, earlier := range row.Steps[:row.Next()] {
		if quote := record.Identity(step.Arguments[step.Create().Parent()]); step.Parent() != "" && gjson.Get(earlier.Answer, "id").Str == quote {
			existing = append(existing, quote)
			for _, found := range record.Within(step.Write.Record, earlier.Answer) {
				existing = append(existing, found.Label())
			}
		}
	}
	return step.Create(), existing
}

// recheckJournal holds back the rows that would add what another write has added since the plan. ScalePad lists only some kinds of record.
func (r *run) recheckJournal(ctx context.Context) error {
	adding, tools := map[string]plan.Step{}, map[string]bool{}
	for _, step := range slices.Concat(r.steps...) {
		if !isToSend(step) || !step.AddsAgain() {
			continue
		}
		request := *step.Step
		if step.Deferred != nil && r.w.Rows[step.At.Row].Next() > 0 { // the steps that are done may have given the ids that it waits for
			if prepared, err := step.Prepare(ctx, r.exec, r.Caller, r.w); err == nil {
				request.Arguments = prepared.Arguments()
			}
		}
		adding[plan.RequestKey(&request)], tools[step.Tool.Name] = step, true
	}
	if len(adding) == 0 {
		return nil
	}
	sent, err := r.journal.SentSince(r.planned, r.w.ID, slices.Collect(maps.Keys(tools)))
	for _, other := range sent {
		if step, repeats := adding[plan.RequestKey(other.Step)]; repeats && isToSend(step) {
			r.holdBack(step, fault.New(fault.NotConfirmed, "This was not sent, because %s has sent the same request since the plan was made.", other.WriteID).
				Then("If a second one is wanted, make a new call for it."))
		}
	}
	return err
}

// recheckListed reads again the lists from which the plan took its records, and holds back the rows whose records have changed.
// A record that the plan read by itself is checked just before it is sent.
func (r *run) recheckListed(ctx context.Context) error {
	type listed struct {
		step   plan.Step
		target *journal.Target
	}
	var wanted []record.Wanted
	var targets []listed
	for _, step := range slices.Concat(r.steps...) {
		for _, target := range step.Targets {
			if ref, readable := step.Ref(target); readable && target.Listed && isToSend(step) && !step.RestoresDate() {
				wanted, targets = append(wanted, record.Wanted{Ref: ref, Route: record.ByList}), append(targets, listed{step, target})
			}
		}
	}
	for i, current := range record.NewReader(r.exec, r.Caller).All(ctx, wanted) {
		step, target := targets[i].step, targets[i].target
		if current.Err != nil && current.Listed && fault.KindOf(current.Err) != fault.NotFound {
			return fault.From(current.Err).In("reading the records again")
		}
		left := !current.Listed && !r.touched[wanted[i].Key()] // it is no longer in the list: deleted, archived or hidden
		if left || fault.KindOf(current.Err) == fault.NotFound || current.Err == nil && (r.hasChanged(ctx, step, target, wanted[i].Ref, current) || r.isEdited(step, target, current)) {
			r.holdBack(step, errChanged)
		}
	}
	return ctx.Err()
}

// recheckLaterSteps checks the row's later steps on a record before the first is sent. After that, others' changes cannot be told from the write's own.
func (r *run) recheckLaterSteps(ctx context.Context, reader *record.Reader, step plan.Step, ref record.Ref) error {
	r.mu.Lock()
	sentNow := r.sentNow[ref.Key()]
	r.mu.Unlock()
	if !r.recheck || sentNow {
		return nil
	}
	for _, later := range r.steps[step.At.Row][step.At.Step+1:] {
		target, ref := targetAt(later, ref)
		if target == nil || target.Seen == "" || target.Listed || !isToSend(later) || later.RestoresDate() {
			continue
		}
		if current := reader.One(ctx, ref); current.Err != nil && fault.KindOf(current.Err) != fault.NotFound {
			return fault.From(current.Err).In("reading the record first")
		} else if current.Err != nil || r.hasChanged(ctx, later, target, ref, current) {
			return errChanged
		}
	}
	return nil
}

// recheckLaterDeletes compares the whole of each record that the row deletes later, before a step that names it is sent.
// After that, others' changes to it cannot be told from the write's own.
func (r *run) recheckLaterDeletes(ctx context.Context, reader *record.Reader, step plan.Step) error {
	if !r.recheck {
		return nil
	}
	named := step.Named()
	for _, later := range r.steps[step.At.Row][step.At.Step+1:] {
		for _, target := range later.Targets {
			ref, readable := later.Ref(target)
			if !readable || target.Contents == nil || target.Listed || !isToSend(later) || !slices.Contains(named, strings.ToLower(target.ID)) {
				continue
			}
			if current := reader.One(ctx, ref); current.Err != nil && fault.KindOf(current.Err) != fault.NotFound {
				return fault.From(current.Err).In("reading the record first")
			} else if r.isEdited(later, target, current) {
				return errChanged
			}
		}
	}
	return nil
}

// isEdited reports whether a record to delete has gained, changed or lost anything since the plan read it, which the write's own steps do not explain.
func (r *run) isEdited(step plan.Step, target *journal.Target, current record.Record) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if current.Listed != target.Listed {
		return false
	}
	removed := current.Removed(target.Contents)
	switch {
	case r.named[strings.ToLower(target.ID)]:
		removed = nil
	case len(r.toolsSent) > 1 || len(r.toolsSent) == 1 && !r.toolsSent[step.Tool.Name]:
		// Deleting or moving another kind of record takes it out of this one, which the request need not name.
		removed = slices.DeleteFunc(removed, record.MayNameAnother)
	}
	return len(removed) > 0 || current.Changes(target.ID, target.Contents, r.named) != nil
}

// targetAt returns the step's target that is this record, or nil, and the step's own ref to it.
func targetAt(step plan.Step, ref record.Ref) (*journal.Target, record.Ref) {
	for _, target := range step.Targets {
		if target.ID != ref.ID {
			continue
		}
		if own, readable := step.Ref(target); readable && own.Key() == ref.Key() {
			return target, own
		}
	}
	return nil, ref
}

// recheckDependents stops a delete that would take more with it than the plan found.
func recheckDependents(ctx context.Context, reader *record.Reader, target *journal.Target, ref record.Ref) error {
	gained, err := reader.Gained(ctx, ref, target.Holds)
	if gained == nil {
		return err
	}
	return workedOn{fault.New(fault.NotConfirmed, "The record was not deleted, because it has gained %s since the plan read it.", strings.Join(gained, ", ")).
		Then("Make a new call for it, to see it as it is now.")}
}

// recheckMatches stops a write by filters that would reach a record which the plan did not find.
func (r *run) recheckMatches(ctx context.Context, step plan.Step, target *journal.Target) error {
	if !r.recheck || target.Matched == nil {
		return nil
	}
	names, _, err := r.shared.Matching(ctx, step.Write.Matches, step.Arguments)
	if err != nil {
		return fault.From(err).In("reading what it matches first")
	}
	found := map[string]int{}
	for _, name := range names {
		if found[name]++; found[name] > target.Matched[name] {
			return workedOn{fault.New(fault.NotConfirmed, "This was not sent, because it now also matches the %s %s, which was not in the plan.", step.Write.Matches.Noun, jsonvalue.Quote(name)).
				Then("Make a new call for it, to see what it matches now.")}
		}
	}
	return nil
}

// holdBack marks the row's next step, so that no part of a row is sent when a later part cannot be.
func (r *run) holdBack(step plan.Step, why *fault.Error) {
	if next := r.steps[step.At.Row][r.w.Rows[step.At.Row].Next()]; next.Status != journal.Unknown {
		step = next
	}
	r.save(step, func(s *journal.Step) { s.Status, s.Failure = journal.Changed, why })
}
