package plan

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/write/record"
)

// restore undoes an update, field by field. It leaves a field that no longer has the value that the update gave it, and those tied to it.
func (r *reversal) restore(ctx context.Context, d *done) {
	ref, readable := d.ref()
	if !readable || d.current.Err != nil && !d.unread && r.remadeAs[ref.Key()] == "" {
		r.leave(d, "it is gone or cannot be read")
		return
	}
	var fields []catalog.WriteField
	expects, isLeft := map[string]any{}, map[string]bool{}
	isOurs := func(path string) bool { _, restored := r.restored[ref.Key()+path]; return restored }
	for _, field := range d.Given() {
		twin := d.restoredBy(field)
		if _, given := call.Value(d.Arguments, field.Twin); given {
			continue // the id decides, and is restored by itself
		}
		if d.isRelinked(field) {
			continue
		}
		key, twinKey := ref.Key()+cmp.Or(field.From, field.Listed), ref.Key()+cmp.Or(twin.From, twin.Listed)
		before, known := oldValue(twin, d.target)
		held, isHeld := r.restored[key]
		// A later step of the row may have set the value in another way: by id and not by name, or as a quarter and not as dates.
		if field.Twin != "" && isOurs(cmp.Or(twin.From, twin.Listed)) || isOurs(d.Op.ID) {
			held, isHeld = d.After(field), true
		}
		isCurrent := !isHeld && r.remadeAs[ref.Key()] == ""
		if isCurrent {
			held, isHeld = d.current.Value(d.Op, field)
		}
		after, _ := d.merged(field, d.target)
		sent := r.reader.WithIDs(ctx, d.Write, field, d.current, after)
		if isHeld && d.isAsStored(field, held, sent) {
			sent = held
		}
		now, isKnownNow := held, isHeld
		if field.Twin != "" {
			if now, isKnownNow = r.restored[twinKey]; !isKnownNow && isCurrent {
				now, isKnownNow = d.current.Value(d.Op, twin)
			}
		}
		leftSoFar, changedTie, heldWith := len(r.left), r.changedTie(d, field), r.heldWith(d, field)
		switch {
		case !known:
			r.leave(d, "its old "+field.Name()+" is not known")
		case d.Write.Forms == nil && isKnownNow && IsAsBefore(now, before, after):
		case isHeld && (record.Differs(held, sent) || isCurrent && d.hasMovedOn(d.current, field, isOurs)):
			r.leave(d, "someone has since changed its "+field.Name())
		case isHeld && isCurrent && !d.isAccountedFor(field, held, sent):
			r.leave(d, "it is not known whether someone has since changed its "+field.Name())
		case changedTie != "":
			r.leave(d, "its "+field.Name()+" goes with its "+changedTie+", which someone has since changed")
		case heldWith != "":
			r.leave(d, "its "+field.Name()+" goes with "+heldWith)
		case record.IsBlank(before) && field.Blank == nil:
			r.leave(d, "its "+field.Name()+" cannot be cleared again")
		case r.namesGone(before):
			r.leave(d, "its old "+field.Name()+" was deleted, and is not made again")
		case r.namesDeletedSince(before):
			r.leave(d, "its old "+field.Name()+deletedByAnother)
		default:
			r.restored[key], r.restored[twinKey] = d.target.Before[field.Path], before
			if fields = append(fields, twin); d.unread && !isHeld {
				expects[field.Path] = after
				if stored, isShown := d.stored(field); isShown {
					expects[field.Path] = stored
				}
				maps.Copy(expects, d.noted(field))
			}
		}
		isLeft[field.Path] = len(r.left) > leftSoFar
	}
	heldBy := withTies(d.Write, fields, isLeft)
	fields = slices.DeleteFunc(fields, func(field catalog.WriteField) bool {
		if heldBy[field.Path] == "" {
			return false
		}
		r.leave(d, "its "+field.Name()+" goes with its "+heldBy[field.Path])
		delete(r.restored, ref.Key()+cmp.Or(field.From, field.Listed))
		return true
	})
	if len(fields) == 0 || d.Write.Forms != nil && len(fields) < len(d.Given()) {
		return
	}
	if d.Write.Forms != nil {
		r.restored[ref.Key()+d.Op.ID] = nil // all the forms are restored together
	}
	for _, tie := range d.tied() {
		if before, known := d.target.Before[tie.Path]; known && d.unread {
			expects[tie.Path] = before
		}
	}
	values, cleared := map[string]any{}, []any{}
	for _, field := range inOneForm(d.Write, fields, d.target.Before) {
		if before, _ := oldValue(field, d.target); record.IsBlank(before) {
			cleared = append(cleared, field.Name())
		} else {
			restored, stay := withAddedErased(d.Op.Argument(field.Path), before, d.After(field))
			if call.SetValue(values, field.Path, restored); stay != nil {
				r.leave(d, "the "+list(stay)+" of its "+field.Name()+" cannot be cleared again")
			}
		}
	}
	values[catalog.ClearArg] = cleared
	r.noteStamps(d)
	r.add(d, d.Tool.Name, values).Expects = expects
}

// IsAsBefore reports whether a field has its old value. One that is exactly as the update sent it has changed, if only in spaces or order.
func IsAsBefore(now, before, after any) bool {
	return record.Identical(now, before) || record.Unchanged(now, before) && !record.Identical(now, after)
}

// withAddedErased returns an old object with a null for each member that the update added, as ScalePad may keep a member that is left out.
// stay names the added members that take no null.
func withAddedErased(shape *schema.Schema, before, after any) (_ any, stay []string) {
	old, wasObject := before.(map[string]any)
	sent, _ := after.(map[string]any)
	if !wasObject || shape.IsKey() {
		return before, nil
	}
	old = maps.Clone(old)
	for _, name := range slices.Sorted(maps.Keys(sent)) {
		switch member := shape.Properties[name]; {
		case member == nil || record.IsBlank(sent[name]):
		case old[name] != nil:
			old[name], _ = withAddedErased(member, old[name], sent[name]) // an inner object is replaced whole where it takes no nulls
		case member.Nullable:
			old[name] = nil
		default:
			stay = append(stay, name)
		}
	}
	return old, stay
}

// noted returns what a read just after the update showed of a field, and of its twin or other forms. Without that read, it returns what the update implies of those.
func (d *done) noted(field catalog.WriteField) map[string]any {
	noted := maps.Clone(d.Held)
	if d.Held == nil && !record.IsBlank(d.After(field)) {
		noted = maps.Clone(d.Write.Implies[field.Path])
	}
	maps.DeleteFunc(noted, func(path string, _ any) bool { return d.Write.Forms == nil && path != field.Path && path != field.Twin })
	return noted
}

// hasMovedOn reports whether the record no longer holds what was noted of a field. isOurs tells the paths that a later step of the row has set.
func (d *done) hasMovedOn(current record.Record, field catalog.WriteField, isOurs func(path string) bool) bool {
	for path, was := range d.noted(field) {
		form, _ := d.Write.Field(path)
		if held, known := current.Value(d.Op, form); known && !isOurs(cmp.Or(form.From, form.Listed)) && !record.Same(held, was) {
			return true
		}
	}
	return false
}

// isAccountedFor reports whether all that a field holds is known to be the update's work: it was read back, or it is what was sent and no more.
func (d *done) isAccountedFor(field catalog.WriteField, held, sent any) bool {
	_, isNoted := d.Held[field.Path]
	return isNoted || record.Same(d.withoutAssigned(held), d.withoutAssigned(sent))
}

// withoutAssigned drops from a list's items what ScalePad gives them by itself: their ids and places.
func (s Step) withoutAssigned(value any) any {
	if s.Write.Record == nil {
		return value
	}
	return withoutIDs(value, append([]string{"display_order"}, s.Write.Record.InnerIDs...))
}
