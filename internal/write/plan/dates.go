package plan

import (
	"fmt"
	"maps"
	"slices"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/write/record"
)

// No read says whether a device's date is synced or an override. So an undo restores each date in two steps: it clears
// the override, and sets the old date only if the synced one differs. Each step is sent only over a date that is known
// to be the write's or the undo's own. Any other date is left, as it may be a colleague's.

// date is all that one row did to one date of one device.
type date struct {
	field       catalog.WriteField
	first, last *done
}

// noteDates adds a step to the dates that the row has changed. The steps come last first.
func (r *reversal) noteDates(d *done) {
	ref, readable := d.ref()
	if !readable || d.current.Err != nil && !d.unread {
		r.leave(d, "it is gone or cannot be read")
		return
	}
	if d.SentAt.IsZero() { // an undo's step that found its date in place
		return
	}
	for _, field := range d.Given() {
		switch key := ref.Key() + field.Path; {
		case r.dates[key] == nil:
			r.dates[key] = &date{field: field, first: d, last: d}
		case d.DropsOverride(field) || record.Same(r.dates[key].first.target.Before[field.Path], d.After(field)):
			r.dates[key].first = d
		default:
			r.leave(d, "someone changed its "+field.Name()+" between the write's steps")
		}
	}
}

// restoreDates adds the steps for each date. Without an override, the replacement date follows the purchase date, which
// sorts before it. So the dates that the row cleared go first, in reverse, before the undo itself can have moved them.
func (r *reversal) restoreDates(earlierUndo string) {
	var keys []string
	for _, key := range slices.Sorted(maps.Keys(r.dates)) {
		if date := r.dates[key]; date.last.DropsOverride(date.field) {
			keys = slices.Insert(keys, 0, key)
		} else {
			keys = append(keys, key)
		}
	}
	for _, key := range keys {
		field, d := r.dates[key].field, r.dates[key].last
		old, known := r.dates[key].first.target.Before[field.Path]
		now, isRead := d.current.Value(d.Op, field)
		left := d.DateLeft(field)
		pinsOld := !d.DropsOverride(field) && record.Same(old, left) // no read shows such an override
		switch {
		case !known:
			r.leave(d, "its old "+field.Name()+" is not known")
		case isRead && !pinsOld && record.Same(now, old):
		case isRead && !record.Same(now, left):
			who := "someone"
			if earlierUndo != "" {
				who = "the earlier undo " + earlierUndo + " or someone"
			}
			r.leave(d, who+" may have since changed "+d.DescribeDate(field, now, old))
		default:
			r.add(d, d.Tool.Name, map[string]any{catalog.ClearArg: []any{field.Name()}}).Expects = map[string]any{field.Path: left}
			if !record.IsBlank(old) {
				r.add(d, d.Tool.Name, map[string]any{field.Name(): old}).IfDifferent = true
			}
		}
	}
}

// DropsOverride reports whether the step clears the override of a field that it is given, so that the synced value shows again.
func (s Step) DropsOverride(field catalog.WriteField) bool {
	return s.Write.Overrides && record.IsBlank(s.After(field))
}

// RestoresDate reports whether the step is one of the two with which an undo restores a date.
func (s Step) RestoresDate() bool { return s.Write.Overrides && s.Exact }

// DateLeft returns the date that a finished step is known to have left, or nil.
// Only the read straight after a clear's answer shows the synced date. A later read may show a colleague's.
func (s Step) DateLeft(field catalog.WriteField) any {
	if s.DropsOverride(field) && !s.Settled {
		return s.Held[field.Path]
	}
	return s.After(field)
}

// DescribeDate ends a sentence about a date that an undo does not restore: what it is, what it was, and how to bring that back.
func (s Step) DescribeDate(field catalog.WriteField, now, old any) string {
	arguments := map[string]any{s.Write.Target: s.Arguments[s.Write.Target], field.Name(): old}
	if record.IsBlank(old) {
		delete(arguments, field.Name())
		arguments[catalog.ClearArg] = []string{field.Name()}
	}
	worded := func(date any) string {
		if record.IsBlank(date) {
			return "empty"
		}
		return show(date)
	}
	return fmt.Sprintf("its %s, which is now %s. Before the write it was %s. To restore that, call %s with %s",
		field.Name(), worded(now), worded(old), s.Tool.Name, jsonvalue.Encode(arguments))
}
