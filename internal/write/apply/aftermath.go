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
func (r *run) noteAftermath(ctx context.Context, reader *record.Reader, step plan.Step) {
	r.noteChanged(ctx, reader, step)
	if !r.isConfidential(step.At.Row) {
		r.noteInitial(ctx, reader, step)
	}
}

func (r *run) isConfidential(row int) bool {
	return slices.ContainsFunc(r.steps[row], func(step plan.Step) bool { return step.Confidential })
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

func readMade(ctx context.Context, reader *record.Reader, step plan.Step, id string) record.Record {
	return reader.One(ctx, record.Ref{Kind: step.Write.Record, ID: id, Arguments: step.Arguments})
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
