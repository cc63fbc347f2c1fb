package apply

import (
	"cmp"
	"context"
	"slices"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/plan"
	"scalepad-mcp/internal/write/record"
)

// noteAftermath reads back what a step has left, so that an undo can tell it from someone else's work. A request does not tell all:
// ScalePad turns an email into an id and a quarter into dates, and fills in defaults. If a read fails, the undo has only the request to go by.
func (r *run) noteAftermath(ctx context.Context, step plan.Step) {
	reader := record.NewReader(r.exec, r.Caller)
	r.noteChanged(ctx, reader, step)
	row := r.steps[step.At.Row]
	if slices.ContainsFunc(row, func(step plan.Step) bool { return step.Confidential }) {
		return
	}
	r.noteInitial(ctx, reader, step)
	if r.w.Rows[step.At.Row].Status() == journal.Done {
		r.noteCreated(ctx, reader, row)
	}
}

// noteInitial notes the values of a record that the step has just created. Its row may stop, and someone may edit it before that goes on.
func (r *run) noteInitial(ctx context.Context, reader *record.Reader, step plan.Step) {
	if step.NewID == "" || step.Write.Record == nil || !step.Write.Reversible() {
		return
	}
	if made := readMade(ctx, reader, step, step.NewID); made.Err == nil {
		target := new(*step.Targets[0])
		target.AtFirst = made.Contents()
		r.save(step, func(s *journal.Step) {
			s.Initial, s.ReadBack, s.Targets = made.Values(step.Write.Record.Watch), true, []*journal.Target{target}
		})
	}
}

// noteChanged notes what an update has left, where ScalePad may word that otherwise than the request.
func (r *run) noteChanged(ctx context.Context, reader *record.Reader, step plan.Step) {
	ref, readable := step.Ref(step.Targets[0])
	if !readable || len(step.Targets) > 1 || !step.Write.Reversible() || step.Confidential || step.Write.Action != catalog.Updates || !isRestated(step) {
		return
	}
	current, held := reader.One(ctx, ref), map[string]any{}
	for _, field := range step.Replaced() {
		if value, known := current.Value(step.Op, field); known {
			held[field.Path] = value
		}
	}
	// A record that surely differs from the request was read too early, or has been changed already.
	if !slices.ContainsFunc(step.Given(), func(field catalog.WriteField) bool {
		return !step.DropsOverride(field) && record.Differs(held[field.Path], step.After(field)) && !step.Matches(field, held[field.Path], step.After(field))
	}) {
		r.save(step, func(s *journal.Step) { s.Held = held })
	}
}

// noteCreated notes the whole of each record that a finished row has created, as an undo deletes the whole.
func (r *run) noteCreated(ctx context.Context, reader *record.Reader, row []plan.Step) {
	for i, step := range row {
		switch {
		case step.Write.Record == nil || !step.Write.Reversible():
		case step.NewID != "":
			target := r.withLeft(ctx, reader, step, step.Targets[0], step.NewID)
			r.save(step, func(s *journal.Step) { s.Targets = []*journal.Target{target} })
		case step.Made != nil && i < len(row)-1: // the last step's answer has shown its records
			made := make([]*journal.Target, len(step.Made))
			for n, target := range step.Made {
				made[n] = r.withLeft(ctx, reader, step, target, target.ID)
			}
			r.save(step, func(s *journal.Step) { s.Made = made })
		}
	}
}

func readMade(ctx context.Context, reader *record.Reader, step plan.Step, id string) record.Record {
	return reader.One(ctx, record.Ref{Kind: step.Write.Record, ID: id, Arguments: step.Arguments})
}

// withLeft returns a copy of a created record's target, with what the record holds now if it can be read.
func (r *run) withLeft(ctx context.Context, reader *record.Reader, step plan.Step, target *journal.Target, id string) *journal.Target {
	target = new(*target)
	if made := readMade(ctx, reader, step, id); made.Err == nil {
		target.Left, target.Contents = made.Values(step.Write.Record.Watch), made.Contents()
		if step.SentAt.After(r.Began) { // otherwise the row has stood still, and Contents may hold someone's work
			target.AtFirst = nil
		}
	}
	return target
}

// isRestated reports whether an update has several forms, drops an override, sets objects, or names a record by its name or a contact by email.
func isRestated(step plan.Step) bool {
	return step.Write.Forms != nil || slices.ContainsFunc(step.Given(), func(field catalog.WriteField) bool {
		shape := step.Op.Argument(field.Path)
		return field.Twin != "" || step.DropsOverride(field) || slices.ContainsFunc(record.Items(step.After(field)), func(item any) bool {
			object, isObject := item.(map[string]any)
			return isObject && (!cmp.Or(shape.Items, shape).IsKey() || object["client_key"] != nil)
		})
	})
}
