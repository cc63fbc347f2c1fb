package apply

import (
	"context"
	"slices"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/plan"
	"scalepad-mcp/internal/write/record"
)

// inspect reads a target just before it is changed, if the request, the check for changes or an undo needs that.
func (r *run) inspect(ctx context.Context, reader *record.Reader, step plan.Step, target *journal.Target) (current record.Record, err error) {
	if link, err := step.DisplacesMore(ctx, reader); err != nil {
		return current, err
	} else if link != "" {
		return current, workedOn{fault.New(fault.NotConfirmed, "This was not sent, because it may replace %s, which was not in the plan.", link).
			Then("Make a new call for it, to see it as it is now.")}
	}
	if err := r.recheckLaterDeletes(ctx, reader, step); err != nil {
		return current, err
	}
	ref, readable := step.Ref(target)
	if !readable {
		return current, r.recheckMatches(ctx, step, target)
	}
	if err := r.recheckLaterSteps(ctx, reader, step, ref); err != nil {
		return current, err
	}
	if step.RestoresDate() {
		return r.inspectDate(ctx, reader, step, target, ref)
	}
	if err := r.checkLaterWork(ctx, reader, step, ref); err != nil {
		return current, err
	}
	isNew := slices.ContainsFunc(r.steps[step.At.Row], func(s plan.Step) bool { return s.Created(step, target) })
	if err := r.checkFilledIn(ctx, reader, step, target, ref); err != nil {
		return current, err
	}
	rechecks := r.recheck && target.Seen != "" && !target.Listed
	backsUp := step.Write.Action == catalog.Deletes && step.Write.Reverse != "" && (!target.Final || target.Seen == "")
	// Where only the step's own fields were checked in a list, someone may have given them the planned values, which an undo must leave.
	mayBeStale := r.recheck && target.Listed && (!r.w.ForEach || r.wasBegunEarlier(step))
	needsOldValues := step.Write.Action == catalog.Updates && step.Write.Reversible() && (target.Seen == "" || mayBeStale) && !isNew
	if rechecks || backsUp || needsOldValues || step.NeedsRecord() {
		current = reader.One(ctx, ref)
		switch kind := fault.KindOf(current.Err); {
		case kind == fault.NotFound && target.Seen != "":
			return current, errChanged
		case current.Err != nil && (rechecks || step.EditsList() || backsUp && !isNew && !target.Final):
			return current, fault.From(current.Err).In("reading the record first")
		case current.Err == nil && (r.hasChanged(ctx, step, target, ref, current) || step.ListHasChanged(ctx, reader, target, current)):
			return current, errChanged
		}
		if !step.MayHaveArrived() || target.Before == nil { // else the values may be those of an earlier attempt
			step.NoteBefore(target, current)
		}
	}
	if err := recheckDependents(ctx, reader, target, ref); err != nil {
		return current, err
	}
	if rechecks && r.isEdited(step, target, current) {
		return current, errChanged
	}
	members := func(ctx context.Context, op *catalog.Operation, ref record.Ref, given []any) ([]any, error) {
		if op.Write.Member == op.Write.Target { // one set for all records, such as the archive, is read once
			return r.shared.Members(ctx, op, ref, given)
		}
		return reader.Members(ctx, op, ref, given)
	}
	switch {
	case backsUp && plan.CanRemake(step.Write, current):
		target.Remake, err = plan.Remake(ctx, r.exec, r.Caller, members, step, ref, current)
	case step.Write.Members != nil && (!isNew || step.HasSideEffects(target)) && (step.Members == nil || step.Status == journal.Failed):
		// The first reading is kept only if no read could tell whether the earlier attempt arrived.
		step.Members, _ = members(ctx, step.Op, ref, step.LinkKeys()) // without them, an undo leaves the link
	}
	return current, err
}

// wasBegunEarlier reports whether an earlier call has sent a step of the row to one of this step's records.
func (r *run) wasBegunEarlier(step plan.Step) bool {
	return slices.ContainsFunc(r.steps[step.At.Row][:step.At.Step], func(earlier plan.Step) bool {
		return earlier.MayHaveChanged() && earlier.SentAt.Before(r.Began) && slices.ContainsFunc(step.Targets, func(target *journal.Target) bool {
			ref, readable := step.Ref(target)
			same, _ := targetAt(earlier, ref)
			return readable && same != nil
		})
	})
}

// checkFilledIn stops a step on a record that an earlier call made in this row, if it would replace what someone has since put there.
func (r *run) checkFilledIn(ctx context.Context, reader *record.Reader, step plan.Step, target *journal.Target, ref record.Ref) error {
	earlier := r.steps[step.At.Row][:step.At.Step]
	at := slices.IndexFunc(earlier, func(s plan.Step) bool { return s.Created(step, target) })
	if at < 0 || earlier[at].SentAt.After(r.Began) {
		return nil
	}
	const next = "Make a new call for what is left of this row, to see the record as it is now."
	made := earlier[at]
	if step.Destroys() && target.Seen == "" && made.Write.Record != nil {
		work, err := plan.LaterWork(ctx, r.exec, r.Caller, reader, r.w, journal.Creation{Row: made.At.Row, Step: made.At.Step, ID: made.NewID})
		if work != "" {
			return workedOn{fault.New(fault.NotConfirmed, "This was not sent to the new record, because %s.", work).Then(next)}
		}
		return err
	}
	if step.Write.Action != catalog.Updates {
		return nil
	}
	current := reader.One(ctx, ref)
	if current.Err != nil {
		return fault.From(current.Err).In("reading the record first")
	}
	if holds(ctx, reader, step, current) {
		return nil
	}
	for _, field := range step.Replaced() {
		isOurs := slices.ContainsFunc(earlier[at:], func(s plan.Step) bool {
			return s.MayHaveChanged() && (s.At != made.At || !made.ReadBack) &&
				slices.ContainsFunc(s.Replaced(), func(set catalog.WriteField) bool { return set.From == field.From })
		})
		held, _ := current.Decoded(field.From)
		isFresh := slices.Contains(ref.Kind.Fresh[field.From], current.Get(field.From).String())
		if !isOurs && !isFresh && !record.IsBlank(held) && !record.Same(held, made.Initial[field.From]) {
			return workedOn{fault.New(fault.NotConfirmed, "This was not sent, because the new record's %s has been set since it was made.", field.Name()).Then(next)}
		}
	}
	return nil
}

// hasChanged compares a record with the plan's reading of it. Once the write has itself changed the record, only the step's own fields and their ties are compared.
func (r *run) hasChanged(ctx context.Context, step plan.Step, target *journal.Target, ref record.Ref, current record.Record) bool {
	r.mu.Lock()
	touched, sentNow := r.touched[ref.Key()], r.sentNow[ref.Key()]
	r.mu.Unlock()
	fields := step.Watched()
	switch {
	case r.recheck && step.CurrencyHasChanged(target, current):
		return true
	case target.Seen == "" || sentNow || current.Listed != target.Listed:
		return false
	case r.recheck && touched && step.Write.Action == catalog.Deletes:
		return current.Hash() != target.Seen // the write's own link may have moved its date
	case r.recheck && !touched && (r.w.ForEach || step.Write.Action != catalog.Updates || step.Destroys()):
		// A query chose the record, or it goes as a whole, so any of its values may matter.
		if current.Hash() != target.Seen || target.Edited != "" && current.Edited() != target.Edited {
			return true
		}
		fields = slices.DeleteFunc(fields, func(field catalog.WriteField) bool { return field.Ties == nil }) // the hash lacks a quote line's interval
	}
	return slices.ContainsFunc(fields, func(field catalog.WriteField) bool {
		before, known := target.Before[field.Path]
		held, isHeld := current.Value(step.Op, field)
		if !known || !isHeld || !record.Differs(held, before) && !record.Differs(before, held) || plan.SameMeaning(field, held, before) {
			return false
		}
		after, isGiven := call.Value(step.Arguments, field.Path)
		if !slices.ContainsFunc(step.Given(), func(given catalog.WriteField) bool { return given.Path == field.Path }) && r.isTouched(ref.FieldKey(field)) {
			return false // the write's own request may have changed this other form of the value, or this tied field
		}
		isAsWanted := isGiven && step.Matches(field, held, r.shared.WithIDs(ctx, step.Write, field, current, after))
		return !isAsWanted && !r.isSetFirst(step, ref, field) && !r.isLinkedFirst(ctx, step, ref, field, record.Items(before), record.Items(held))
	})
}

// isLinkedFirst reports whether the row's earlier links explain all that a list has gained and lost since the plan read it.
func (r *run) isLinkedFirst(ctx context.Context, step plan.Step, ref record.Ref, field catalog.WriteField, before, held []any) bool {
	var link plan.Step
	var listed []any
	named := map[record.Presence][]any{}
	for _, earlier := range r.steps[step.At.Row][:step.At.Step] {
		if earlier.MayHaveChanged() && earlier.LinksTo(ref.ID, field) {
			link, listed = earlier, append(listed, earlier.Members...)
			named[link.Wants()] = append(named[link.Wants()], link.LinkKeys()...)
		}
	}
	if link.Step == nil {
		return false
	}
	directory := r.shared.Directory(ctx, link.Write, slices.Concat(named[record.Present], named[record.Absent]), slices.Concat(listed, before, held))
	for presence, moved := range map[record.Presence][]any{record.Present: record.Without(held, before), record.Absent: record.Without(before, held)} {
		ours := directory.Set(named[presence])
		if slices.ContainsFunc(moved, func(member any) bool { _, found := ours.Find(member); return found != record.Present }) {
			return false
		}
	}
	return true
}

// isSetFirst reports whether an earlier step of the row is still to set a field, whose old value in the plan is then that step's.
func (r *run) isSetFirst(step plan.Step, ref record.Ref, field catalog.WriteField) bool {
	return slices.ContainsFunc(r.steps[step.At.Row][:step.At.Step], func(earlier plan.Step) bool {
		target, _ := targetAt(earlier, ref)
		return target != nil && isToSend(earlier) && slices.ContainsFunc(earlier.Given(), func(set catalog.WriteField) bool {
			return set.From == field.From && set.Listed == field.Listed
		})
	})
}

// holds reports whether the record surely has every value that the step sets.
func holds(ctx context.Context, reader *record.Reader, step plan.Step, current record.Record) bool {
	return !slices.ContainsFunc(step.Given(), func(field catalog.WriteField) bool {
		held, known := current.Value(step.Op, field)
		return !known || !step.Matches(field, held, reader.WithIDs(ctx, step.Write, field, current, step.After(field)))
	})
}

// checkLaterWork makes the checks of an undo that its plan could not finish, or that may be out of date.
func (r *run) checkLaterWork(ctx context.Context, reader *record.Reader, step plan.Step, ref record.Ref) error {
	for path, expected := range step.Expects {
		field, _ := step.Write.Field(path)
		current := reader.One(ctx, ref)
		if current.Err != nil {
			return fault.From(current.Err).In("reading the record first")
		}
		if held, known := current.Value(step.Op, field); known && !record.Same(held, reader.WithIDs(ctx, step.Write, field, current, expected)) {
			return workedOn{fault.New(fault.NotConfirmed, "The record was left as it is, because someone has since changed its %s.", field.Name())}
		}
	}
	if step.Reverses == nil {
		return nil
	}
	original, err := r.undone()
	if err != nil {
		return err
	}
	work, err := plan.LaterWork(ctx, r.exec, r.Caller, reader, original, *step.Reverses)
	if work != "" {
		return workedOn{fault.New(fault.NotConfirmed, "The record was not deleted, because %s.", work).Then("To delete it all the same, call %s.", step.Tool.Name)}
	}
	return err
}
