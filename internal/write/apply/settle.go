package apply

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/plan"
	"scalepad-mcp/internal/write/record"
)

// verdict is what a read shows of a request whose answer was lost.
type verdict uint8

const (
	undecided verdict = iota
	applied
	notApplied
	invisible // the read would look the same whether or not the request was applied
	overtaken // the date that an undo was to replace is gone, and the read cannot tell who replaced it
)

// settle reads the records of the steps whose outcome is unknown, and marks those that were applied as done.
// With retry, those that show no sign of it, and do no harm if they arrive twice, may be sent again.
// A create is never sent again: that its record is missing does not show that ScalePad will not make it yet.
func (r *run) settle(ctx context.Context, retry bool) error {
	var creates, others []plan.Step
	for _, step := range slices.Concat(r.steps...) {
		switch {
		case step.Status != journal.Unknown || !canLookUp(step):
		case step.Write.Action == catalog.Creates:
			creates = append(creates, step)
		default:
			others = append(others, step)
		}
	}
	reader := record.NewReader(r.exec, r.Caller)
	record.Each(len(others), func(i int) {
		switch found := judge(ctx, reader, others[i]); {
		case found == applied:
			r.markApplied(ctx, others[i], nil)
		case retry && r.sendsAgain(others[i], found):
			r.save(others[i], func(s *journal.Step) {
				if s.Status, s.Failure = journal.NotTried, nil; found == notApplied {
					s.SentAt, s.Members = time.Time{}, nil // it is as if never tried, so its record and a link's list are read again
				}
			})
		case found == overtaken && !r.Undoing:
			r.passOver(others[i])
		}
	})
	r.findCreated(ctx, creates)
	r.mu.Lock()
	defer r.mu.Unlock()
	if retry && r.stop != nil {
		return r.stop
	}
	return nil
}

// sendsAgain reports whether a step whose outcome was unknown is sent again, given what a read has shown.
func (r *run) sendsAgain(step plan.Step, found verdict) bool {
	return found == notApplied && !r.mayHaveBeenReversed(step) || found == invisible && !r.Undoing
}

// foresee gives the steps, apart from creates, the status that settle would. It is for a dry run, and saves nothing.
func (r *run) foresee(ctx context.Context) {
	steps := slices.DeleteFunc(slices.Concat(r.steps...), func(step plan.Step) bool {
		return step.Status != journal.Unknown || !canLookUp(step) || step.Write.Action == catalog.Creates
	})
	reader := record.NewReader(r.exec, r.Caller)
	record.Each(len(steps), func(i int) {
		if found := judge(ctx, reader, steps[i]); found == applied {
			steps[i].Status = journal.Done
		} else if r.sendsAgain(steps[i], found) {
			steps[i].Status = journal.NotTried
		}
	})
}

// mayHaveBeenReversed reports whether another write has changed the step's record since it was sent.
// A record that looks as it did before may then have been put back on purpose.
func (r *run) mayHaveBeenReversed(step plan.Step) bool {
	later, err := r.journal.ActiveSince(step.SentAt, r.w.ID)
	text := jsonvalue.Encode(later)
	return slices.ContainsFunc(step.Targets, func(target *journal.Target) bool {
		return target.ID != "" && (err != nil || bytes.Contains(text, jsonvalue.Encode(target.ID)))
	})
}

// canLookUp reports whether a read can show that a step was applied.
func canLookUp(step plan.Step) bool {
	if step.Write.Action == catalog.Creates {
		return step.Existing != nil && step.Write.NewID != ""
	}
	return step.IsRepeatable() && (step.Write.ShowsOldValues() || step.Write.Members != nil) &&
		!slices.ContainsFunc(step.Targets, func(target *journal.Target) bool { _, readable := step.Ref(target); return !readable })
}

// markApplied records that a read has shown the step's change. made is the record that it created, or nil.
func (r *run) markApplied(ctx context.Context, step plan.Step, made *record.Record) {
	saved := r.save(step, func(s *journal.Step) {
		s.SettledLater = step.SentAt.Before(r.Began)
		if s.Status, s.Failure, s.Settled = journal.Done, nil, true; made != nil {
			id, _ := jsonvalue.Decode([]byte(made.ID().Raw))
			s.NewID, s.Answer, s.Initial = record.Identity(id), plan.AnswerWith(step.Write, id), made.Values(step.Op.Paths())
		}
	})
	if saved && step.SentAt.After(r.Began) { // what an earlier call sent may have been worked on since
		reader := record.NewReader(r.exec, r.Caller)
		r.noteAftermath(ctx, reader, step)
		if r.w.Rows[step.At.Row].Status() == journal.Done {
			r.noteCreated(ctx, reader, step.At.Row, func(id string) bool { return id != step.NewID }) // the others were not watched meanwhile
		}
	}
}

// judge decides a step that does no harm if it is sent twice.
func judge(ctx context.Context, reader *record.Reader, step plan.Step) verdict {
	seen := map[verdict]bool{}
	for _, target := range step.Targets {
		seen[judgeTarget(ctx, reader, step, target)] = true
	}
	switch {
	case seen[undecided], seen[applied] && len(seen) > 1 && step.Write.Action == catalog.Deletes: // a delete that is half done must not pass for unsent
		return undecided
	case seen[overtaken]:
		return overtaken
	case seen[invisible]:
		return invisible
	case seen[notApplied]:
		return notApplied
	default:
		return applied
	}
}

func judgeTarget(ctx context.Context, reader *record.Reader, step plan.Step, target *journal.Target) verdict {
	ref, _ := step.Ref(target)
	switch {
	case step.Write.Members != nil:
		return judgeLink(ctx, reader, step, target, ref)
	case step.Write.Action != catalog.Deletes:
		return judgeUpdate(ctx, reader, step, target, reader.One(ctx, ref))
	}
	switch err := reader.One(ctx, ref).Err; {
	case err == nil:
		return notApplied
	case fault.KindOf(err) != fault.NotFound:
		return undecided
	case target.Missing:
		return invisible
	default:
		return applied
	}
}

// judgeLink decides a link by the members that it names. If only some of them have moved, someone else has moved one way or the other.
func judgeLink(ctx context.Context, reader *record.Reader, step plan.Step, target *journal.Target, ref record.Ref) verdict {
	members, err := reader.Members(ctx, step.Op, ref, step.LinkKeys())
	if err != nil {
		return undecided
	}
	directory := reader.Directory(ctx, step.Write, step.LinkKeys(), slices.Concat(step.Members, members))
	before, now := directory.Set(step.Members), directory.Set(members)
	var moved, missing, unsure bool
	for _, key := range step.LinkKeys() {
		_, was := before.Find(key)
		switch _, is := now.Find(key); is {
		case record.Unsure:
			unsure = true
		case step.Wants():
			moved = moved || step.Members != nil && was != is
		default:
			missing = true
		}
	}
	switch {
	case missing && moved:
		return undecided
	case missing:
		return notApplied
	case unsure, !moved && step.HasSideEffects(target):
		return invisible
	default:
		return applied
	}
}

// judgeUpdate finds an update applied if the record is as planned, and not applied if it is as it was before.
// Any other record may have been changed by the update and then by someone else, so it shows neither.
func judgeUpdate(ctx context.Context, reader *record.Reader, step plan.Step, target *journal.Target, current record.Record) verdict {
	switch {
	case current.Err != nil:
		return undecided
	case isStillAsBefore(step, target, current):
		return notApplied
	case holds(ctx, reader, step, current):
		return judgeHeld(ctx, reader, step, target, current)
	case step.RestoresDate() && hasMoved(ctx, reader, step, target, current, step.Given()):
		return overtaken
	}
	asPlanned, asBefore := true, true
	for _, field := range step.Given() {
		held, isHeld := current.Value(step.Op, field)
		if !isHeld {
			continue // the fields that can be read speak for the whole request
		}
		after := reader.WithIDs(ctx, step.Write, field, current, step.After(field))
		before, known := target.Before[field.Path]
		before = reader.WithIDs(ctx, step.Write, field, current, before)
		asPlanned = asPlanned && (step.Matches(field, held, after) || step.ShowsEdit(field, before, after, held))
		if known {
			asBefore = asBefore && record.Unchanged(held, before)
		} else { // such as a record that the row has just created, which checkFilledIn guards
			asBefore = asBefore && (record.IsBlank(held) || !step.EditsList() && record.Differs(held, after))
		}
	}
	switch {
	case asBefore && asPlanned:
		return invisible
	case asBefore:
		return notApplied
	case asPlanned:
		return applied
	default:
		return undecided
	}
}

// judgeHeld decides an update whose record has every value that it sets. Values that the record had before prove nothing,
// unless the update had nothing else to change.
func judgeHeld(ctx context.Context, reader *record.Reader, step plan.Step, target *journal.Target, current record.Record) verdict {
	if hasMoved(ctx, reader, step, target, current, step.Given()) {
		return applied
	}
	// Another form of the value may tell, as a fiscal quarter replaces the exact dates within it.
	switch otherFormMoved, lacks := hasMoved(ctx, reader, step, target, current, step.Replaced()), lacksImplied(step, current); {
	case lacks && otherFormMoved:
		return undecided
	case lacks:
		return notApplied
	case !otherFormMoved && step.HasSideEffects(target):
		return invisible
	default:
		return applied
	}
}

// hasMoved reports whether one of these fields is known to have lost its old value.
func hasMoved(ctx context.Context, reader *record.Reader, step plan.Step, target *journal.Target, current record.Record, fields []catalog.WriteField) bool {
	return slices.ContainsFunc(fields, func(field catalog.WriteField) bool {
		held, isHeld := current.Value(step.Op, field)
		before, known := target.Before[field.Path]
		return known && isHeld && !plan.IsAsBefore(held, reader.WithIDs(ctx, step.Write, field, current, before), step.After(field))
	})
}

// lacksImplied reports whether the record lacks a value that ScalePad sets by itself when it applies the update.
func lacksImplied(step plan.Step, current record.Record) bool {
	for _, field := range step.Given() {
		for path, implied := range step.Write.Implies[field.Path] {
			form, _ := step.Write.Field(path)
			if held, known := current.Value(step.Op, form); known && !record.IsBlank(step.After(field)) && record.Differs(held, implied) {
				return true
			}
		}
	}
	return false
}

// isStillAsBefore reports whether an update asked for other values, and the record has exactly its old ones.
// holds allows for ScalePad's own spelling, so it cannot see a change of only order, spaces or a trailing zero.
func isStillAsBefore(step plan.Step, target *journal.Target, current record.Record) bool {
	asksForChange := false
	for _, field := range step.Given() {
		held, _ := current.Value(step.Op, field)
		before, known := target.Before[field.Path]
		if !known || !record.Identical(held, before) {
			return false
		}
		asksForChange = asksForChange || !record.Identical(step.After(field), before)
	}
	return asksForChange
}

// findCreated marks a create as done if exactly one new record has its values, and no other create could have made that record.
func (r *run) findCreated(ctx context.Context, steps []plan.Step) {
	if len(steps) == 0 {
		return
	}
	creates := make([]record.Create, len(steps))
	for i, step := range steps {
		creates[i] = step.Create()
	}
	reader := record.NewReader(r.exec, r.Caller)
	alikes := reader.Alikes(ctx, creates)
	claimed, err := r.journal.Created(r.w.Started)
	if err != nil {
		r.halt(err)
		return
	}
	matches, stepsMatching := make([][]record.Record, len(steps)), map[string]int{}
	for i, step := range steps {
		for _, found := range alikes[i].SameName {
			id := found.Label()
			if !r.isClaimed(step, claimed[id]) && !slices.Contains(step.Existing, id) && mayHaveMade(ctx, reader, step, found) {
				matches[i] = append(matches[i], found)
				stepsMatching[id]++
			}
		}
	}
	for i, step := range steps {
		// Nothing tells whether another write made a record that has no id.
		if len(matches[i]) == 1 && matches[i][0].ID().String() != "" && stepsMatching[matches[i][0].ID().String()] == 1 {
			r.markApplied(ctx, step, &matches[i][0])
		}
	}
}

// isClaimed reports whether a record that the step may have made is the one with its id that any of these tools made.
// ControlMap's ids are small numbers, which records of different kinds share.
func (r *run) isClaimed(step plan.Step, makers []string) bool {
	return slices.ContainsFunc(makers, func(name string) bool {
		tool, err := r.exec.Find(r.Caller, name)
		if err != nil || step.Tool.Domain != catalog.ControlMap {
			return true
		}
		kind := tool.Operation().Write.Record
		return kind == nil || step.Write.Record == nil || kind.Identity() == step.Write.Record.Identity()
	})
}

// mayHaveMade reports whether a listed record has a create's values, its file's name, and the values that only the record's own read shows.
func mayHaveMade(ctx context.Context, reader *record.Reader, step plan.Step, found record.Record) bool {
	if !step.Create().Fits(found) || step.File != "" && !strings.HasPrefix(step.File, found.Name()+" (") {
		return false
	}
	for argument, path := range step.Write.KnownBy {
		sent, _ := call.Value(step.Arguments, argument)
		text, _ := sent.(string)
		whole := reader.One(ctx, record.Ref{Kind: step.Write.Record, ID: found.ID().String(), Arguments: step.Arguments})
		if !slices.ContainsFunc(whole.Get(path).Array(), func(held gjson.Result) bool { return strings.EqualFold(held.Str, strings.TrimSpace(text)) }) {
			return false
		}
	}
	return true
}
