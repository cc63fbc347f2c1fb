package plan

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// delete undoes a create, unless that would destroy later work. A record inside one that is deleted too needs no step of its own.
// A large undo checks only what it has read anyway, as LaterWork checks everything before the delete is sent.
func (r *reversal) delete(ctx context.Context, d *done) {
	_, known := d.ref()
	inside := r.goesWithParent(d)
	switch {
	case inside && (!known || d.current.Err != nil):
		return
	case fault.KindOf(d.current.Err) == fault.NotFound:
		r.foundDeleted = true
		return
	case !known:
		r.leave(d, "ScalePad did not give its id")
		return
	case d.current.Err != nil && !d.unread:
		r.leave(d, "it cannot be read")
		return
	case !d.unread:
		if work, _ := r.laterWork(ctx, d); work != "" {
			r.leave(d, work)
			return
		}
	}
	r.noteUnchecked(ctx, d)
	if writes := r.later.writesOn(d); writes != nil {
		r.unchecked = append(r.unchecked, "Your later "+someOf(writes)+" used "+d.subject(d.target)+". What was added to it or linked to it may be lost with it.")
	}
	if !inside {
		r.add(d, d.Write.Reverse, map[string]any{}).Reverses = &journal.Creation{Row: d.At.Row, Step: d.At.Step, ID: d.madeID()}
	}
}

// noteUnchecked warns of a created record that may hold an edit which no check would see.
// If nothing tells what the record started with, it shows the values that its row did not set.
func (r *reversal) noteUnchecked(ctx context.Context, made *done) {
	if !made.lacksReadBack() {
		isUnread := made.target.AtFirst != nil || made.target.Contents == nil && made.target.Left == nil
		if isUnread && r.namedAfter(made)[strings.ToLower(made.madeID())] {
			r.unchecked = append(r.unchecked, "Check "+cmp.Or(made.subject(made.target), "a record")+
				" first: the write was interrupted, so later edits to it could not all be checked, and may be deleted with it.")
		}
		return
	}
	note := "Check " + cmp.Or(made.subject(made.target), "a record") + " first: it was not read back when it was made, so a colleague's edit may be deleted with it."
	if made.unread || slices.ContainsFunc(r.done, func(d *done) bool { return d.Confidential }) { // its values may hold the secret
		r.unchecked = append(r.unchecked, note)
		return
	}
	var values []string
	_, written := r.notWritten(ctx, made)
	if client, isField := made.Write.Field(made.Write.Client); isField {
		written[client.From], written[client.Listed] = true, true
	}
	for _, path := range made.Write.Record.Watch {
		_, isFresh := made.Write.Record.Fresh[path]
		_, answered := made.Initial[path]
		if held, _ := made.current.Decoded(path); !written[path] && !isFresh && (!answered || made.Settled) && !record.IsBlank(held) {
			values = append(values, nameOf(path)+": "+show(held))
		}
	}
	if values != nil {
		note += " The write did not set " + list(slices.Compact(values)) + "."
	}
	r.unchecked = append(r.unchecked, note)
}

// lacksReadBack reports whether the step created one record, and did not read it just afterwards.
func (d *done) lacksReadBack() bool { return d.NewID != "" && !d.ReadBack }
