package apply

import (
	"context"
	"slices"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/plan"
	"scalepad-mcp/internal/write/record"
)

// noteAftermath reads what a step has left in its record, where its request does not tell: ScalePad turns an email
// into an id, and a quarter into dates. An undo needs that to tell the step's work from someone else's.
// If the read fails, the undo has only the request to go by.
func (r *run) noteAftermath(ctx context.Context, step plan.Step) {
	ref, readable := step.Ref(step.Targets[0])
	if !readable || len(step.Targets) > 1 || !step.Write.Reversible() || step.Confidential || r.w.Rows[step.At.Row].Made(ref.ID) {
		return
	}
	reader, given := record.NewReader(r.exec, r.Caller), record.Items(step.Arguments[step.Write.Member])
	switch {
	case step.Members != nil && slices.ContainsFunc(given, isObject):
		if now, err := reader.Members(ctx, step.Op, ref, given); err == nil {
			r.save(step, func(s *journal.Step) { s.Moved = step.MovedSince(now) })
		}
	case step.Write.Action == catalog.Updates && isRestated(step):
		current, held := reader.One(ctx, ref), map[string]any{}
		for _, field := range step.Replaced() {
			if value, known := current.Value(step.Op, field); known {
				held[field.Path] = value
			}
		}
		// A record that surely differs from the request was read too early, or has been changed already.
		if !slices.ContainsFunc(step.Given(), func(field catalog.WriteField) bool { return record.Differs(held[field.Path], step.After(field)) }) {
			r.save(step, func(s *journal.Step) { s.Held = held })
		}
	}
}

// isRestated reports whether an update has several forms, sets an object, or names a contact by email.
func isRestated(step plan.Step) bool {
	return step.Write.Forms != nil || slices.ContainsFunc(step.Given(), func(field catalog.WriteField) bool {
		return isObject(step.After(field)) && !step.Op.Argument(field.Path).IsKey() || slices.ContainsFunc(record.Items(step.After(field)), func(item any) bool {
			key, _ := item.(map[string]any)
			return key["client_key"] != nil
		})
	})
}

func isObject(value any) bool {
	_, is := value.(map[string]any)
	return is
}
