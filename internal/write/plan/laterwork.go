package plan

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/richtext"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// LaterWork reads a record that a write created, with all that depends on it, and says what someone has done to it since, or returns "".
func LaterWork(ctx context.Context, exec *call.Executor, caller access.Caller, reader *record.Reader, original *journal.Write, made journal.Creation) (work string, err error) {
	reversals, err := (&Planner{exec: exec, caller: caller, reader: reader}).reversals(ctx, original, made.Row)
	if err != nil {
		return "", err
	}
	for _, r := range reversals {
		r.readsLists = true
		at := slices.IndexFunc(r.done, func(d *done) bool { return d.At.Step == made.Step && d.madeID() == made.ID })
		if at < 0 {
			continue
		}
		for _, d := range slices.Backward(r.done) { // the records inside it come first
			ref, known := d.ref()
			isIt := d == r.done[at]
			if !isIt && (d.Write.Action != catalog.Creates || !known || !d.isUnder(r.done[at])) {
				continue
			}
			switch d.current = reader.One(ctx, ref); {
			case fault.KindOf(d.current.Err) == fault.NotFound:
			case d.current.Err != nil:
				return "", fault.From(d.current.Err).In("reading the %s first", d.noun())
			default:
				if work, err = r.laterWork(ctx, d); err != nil || isIt {
					return work, err
				}
			}
		}
	}
	return "", nil
}

// laterWork says what someone has done to a created record since, or returns "". The error is that of a list that could not be read.
func (r *reversal) laterWork(ctx context.Context, d *done) (work string, err error) {
	ref, _ := d.ref()
	changed := r.changedSinceMade(ctx, d)
	child := slices.IndexFunc(r.workedOn, func(child *done) bool { return child.mentions(ref.ID) })
	switch {
	case changed != nil:
		work = "changed its " + list(changed)
	case child >= 0:
		work = "worked on its " + r.workedOn[child].noun()
	default:
		lists := slices.DeleteFunc(slices.Clone(ref.Kind.Dependents), func(list catalog.Dependent) bool {
			return !r.readsLists && (d.current.Listed || !ref.Kind.Holds(list))
		})
		own := r.own(d)
		added, err := r.reader.Dependents(ctx, ref, lists, own)
		if added != nil { // the lists may name by id what the row named by email or serial number
			own.IDs = append(own.IDs, r.ownByID(ctx, d, own.IDs)...)
			added, err = r.reader.Dependents(ctx, ref, lists, own)
		}
		if added != nil {
			work = "added " + list(added) + " to it"
		} else if changed = r.changedContents(d); changed != nil {
			work = "changed its " + list(changed)
		} else if archived, unread := r.isArchivedSince(ctx, d); archived {
			work = "archived it"
		} else {
			return "", cmp.Or(err, unread)
		}
		if lost := r.lostAddition(d); added != nil && lost != nil {
			r.workedOn = append(r.workedOn, d)
			return "it has gained " + list(added) + ", which may be someone's work or that of this write's " + catalog.ShortName(lost.Tool.Name) + ", whose answer was lost", nil
		}
	}
	r.workedOn = append(r.workedOn, d)
	return "someone has since " + work, nil
}

// isArchivedSince reports whether a created record is archived, though its row did not leave it so.
func (r *reversal) isArchivedSince(ctx context.Context, made *done) (bool, error) {
	isOurs := false
	for _, d := range r.done {
		if archives := strings.HasSuffix(d.Tool.Path, "/archive"); d.isUnder(made) && (archives || strings.HasSuffix(d.Tool.Path, "/restore")) {
			isOurs = archives
		}
	}
	if isOurs || made.current.Listed { // the usual list leaves out what is archived
		return false, nil
	}
	return r.reader.IsArchived(ctx, made.madeID(), made.current)
}

// lostAddition returns a step of the row that may have added to a created record, and whose outcome is unknown, or nil.
func (r *reversal) lostAddition(made *done) *done {
	for _, d := range r.done {
		if d.Status == journal.Unknown && d.adds() && d.mentions(made.madeID()) {
			return d
		}
	}
	return nil
}

// changedContents compares the whole of a created record with what its row left. It names what the checks of its writable values do not cover.
func (r *reversal) changedContents(made *done) (changed []string) {
	if made.current.Listed && made.Write.Record.One != nil {
		return nil
	}
	id, ours := made.madeID(), r.namedAfter(made)
	paths := slices.Clone(made.target.Theirs)
	for _, path := range slices.Concat(made.current.Changes(id, made.target.Contents, nil), made.current.Changes(id, made.target.AtFirst, ours)) {
		// The other checks allow for spelling, and for the new ids in a list that was changed and put back.
		// They know only part of what a create of several records began with.
		if made.Write.Several || !slices.ContainsFunc(slices.Collect(maps.Keys(made.target.Left)), func(left string) bool { return strings.HasPrefix(path+".", left+".") }) {
			paths = append(paths, path)
		}
	}
	for _, path := range paths {
		if strings.HasPrefix(path, "totals.") && made.current.Get("quantity_decimal").Exists() {
			path = "recurring_interval" // only a line's totals show it
		}
		changed = append(changed, nameOf(path))
	}
	return slices.Compact(slices.Sorted(slices.Values(changed)))
}

// namedAfter returns, in lower case, the ids that the row's steps name after a create.
func (r *reversal) namedAfter(made *done) map[string]bool {
	named := map[string]bool{}
	for _, d := range r.done {
		if d.At.Step > made.At.Step {
			for _, id := range d.Named() {
				named[id] = true
			}
		}
	}
	return named
}

// mentions reports whether any of the step's arguments names this record.
func (d *done) mentions(id string) bool {
	return slices.Contains(d.Named(), strings.ToLower(id))
}

// own returns what the row itself attached to a record that it created.
func (r *reversal) own(made *done) (own record.Own) {
	for _, d := range r.done {
		if own.IDs = append(own.IDs, strings.ToLower(d.madeID())); d != made && !d.mentions(made.madeID()) {
			continue
		}
		own.IDs = append(own.IDs, d.Named()...)
		if d.Write.Action != catalog.Updates && !d.Write.Several { // those answer with the whole record, and others' work in it
			own.IDs = append(own.IDs, record.IDsIn(gjson.Parse(d.Answer))...)
		}
		if d.Write.Fills != "" {
			own.Lists = append(own.Lists, d.Write.Fills)
		}
	}
	// Other people's items name the record and its client too.
	shared := []string{"", strings.ToLower(made.madeID()), strings.ToLower(made.target.ClientID)}
	own.IDs = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(own.IDs))), func(id string) bool { return slices.Contains(shared, id) })
	return own
}

// ownByID returns the names that a created record's lists have for the members that its row linked, and the ids of the users among these emails.
func (r *reversal) ownByID(ctx context.Context, made *done, emails []string) (ids []string) {
	for _, d := range r.done {
		if d != made && !d.isOn(made) {
			continue
		}
		if d.Write.Alias != nil {
			own, _ := r.splitMembers(ctx, d, d.LinkKeys())
			ids = append(ids, record.IDsIn(gjson.ParseBytes(jsonvalue.Encode(own)))...)
		}
		if d.Write.Users == nil {
			continue
		}
		for id, email := range r.reader.Users(ctx, d.Write.Users) {
			if slices.Contains(emails, strings.ToLower(email)) {
				ids = append(ids, strings.ToLower(id))
			}
		}
	}
	return ids
}

// splitMembers reads a link's list, and returns the members that are surely among the named ones. isAll says that it has no others.
func (r *reversal) splitMembers(ctx context.Context, link *done, named []any) (among []any, isAll bool) {
	ref, _ := link.ref()
	members, err := r.reader.Members(ctx, link.Op, ref, nil)
	set := r.reader.Directory(ctx, link.Write, named, members).Set(named)
	for _, member := range members {
		if _, found := set.Find(member); found == record.Present {
			among = append(among, member)
		}
	}
	return among, err == nil && len(among) == len(members)
}

// gainedOthers reports whether the list at a path of a created record, which link changes, has members that the row did not give it.
func (r *reversal) gainedOthers(ctx context.Context, made, link *done, path string) bool {
	if held, _ := made.current.Decoded(path); record.IsBlank(held) || made.current.Listed && !r.readsLists {
		return false
	}
	var named []any
	if made.ReadBack || !made.Settled { // a later reading may hold someone else's work
		named = slices.Clone(record.Items(made.Initial[path]))
	}
	for _, d := range r.done {
		if d.setsListAt(path, made) && d.Wants() == record.Present {
			named = append(named, d.LinkKeys()...)
		}
		for _, field := range d.Given() {
			if field.From == path && (d == made || d.isOn(made)) {
				named = append(named, record.Items(d.After(field))...)
			}
		}
	}
	_, isAll := r.splitMembers(ctx, link, named)
	return !isAll
}

// changedSinceMade names the values of a created record that are not as its row left it. A value that was erased is no loss.
func (r *reversal) changedSinceMade(ctx context.Context, made *done) (changed []string) {
	if changed, _ = r.notWritten(ctx, made); changed != nil || made.current.Listed && made.Write.Record.One != nil {
		return changed
	}
	for _, path := range slices.Sorted(maps.Keys(made.target.Left)) {
		if held, _ := made.current.Decoded(path); !record.IsBlank(held) && !record.Same(held, made.target.Left[path]) {
			changed = append(changed, nameOf(path))
		}
	}
	return slices.Compact(changed)
}

// notWritten names the values of a created record that are neither what its row wrote nor what a new record starts with.
// It sees work that was done before the row ended, and is all there is for a row that never did. written holds the paths that the row set.
func (r *reversal) notWritten(ctx context.Context, made *done) (changed []string, written map[string]bool) {
	written, hasChildren, listsReplaced := map[string]bool{}, false, false
	isWritten := func(path string) bool { return written[path] }
	for _, path := range made.Write.Record.Watch { // no one request says what a list holds after links, so it is checked member by member
		if at := slices.IndexFunc(r.done, func(link *done) bool { return link.setsListAt(path, made) }); at >= 0 {
			if written[path] = true; r.gainedOthers(ctx, made, r.done[at], path) {
				changed = append(changed, nameOf(path))
			}
		}
	}
	for _, d := range slices.Backward(r.done) {
		if d != made && !d.isOn(made) {
			hasChildren = hasChildren || d.isUnder(made)
			continue
		}
		listsReplaced = listsReplaced || d.Write.Erases != ""
		for _, field := range d.Given() {
			path := cmp.Or(field.From, field.Listed)
			if path == "" && d.Write.Several {
				continue
			}
			held, known := made.current.Value(d.Op, field)
			after := r.reader.WithIDs(ctx, d.Write, field, made.current, d.After(field))
			_, isList := after.([]any)
			hasMore := isList && d != made && record.Equal(held, after) && !d.isAccountedFor(field, held, after)
			if known && !written[path] && (record.Differs(held, after) || hasMore || d.hasMovedOn(made.current, field, isWritten)) {
				changed = append(changed, field.Name())
			}
			// ScalePad keeps a plain text, such as description, as the rich text description_json.
			rich := field.Name() + "_json"
			sent, _ := d.After(field).(string)
			if held := made.current.Get(rich).Str; held != "" && !written[rich] && !written[path] && !sameWords(richtext.Markdown(held), sent) {
				changed = append(changed, field.Name())
			}
			written[rich] = true
			if path != "" {
				written[path], written[strings.TrimSuffix(path, "_json")] = true, true
			}
		}
		for _, field := range d.Replaced() {
			written[field.From] = true
		}
	}
	isOld := made.target.AtFirst == nil && made.target.Contents == nil // an older version stored only the hash
	if made.Write.Several && isOld && !hasChildren && len(written) == 0 && made.current.Hash() != made.target.Seen {
		changed = append(changed, "contents")
	}
	fresh, initial := made.Write.Record.Fresh, made.Initial
	if made.Write.Several {
		// Its lists are checked item by item, and the records that it names may be renamed.
		initial = maps.Clone(made.target.Initial)
		maps.DeleteFunc(initial, func(path string, _ any) bool {
			held := made.current.Get(path)
			return held.IsArray() || held.Get("id").Exists() || strings.Contains(path, ".") && !strings.HasSuffix(path, ".id")
		})
	}
	for _, path := range slices.Sorted(maps.Keys(initial)) {
		_, isFresh := fresh[path]
		if held, _ := made.current.Decoded(path); !written[path] && !isFresh && !record.IsBlank(held) && record.Differs(initial[path], held) {
			changed = append(changed, nameOf(path))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(fresh)) {
		held := made.current.Get(path)
		isOurs := written[path] || listsReplaced && held.IsArray()
		if !isOurs && !record.IsBlank(held.Value()) && !slices.Contains(fresh[path], held.String()) {
			changed = append(changed, nameOf(path))
		}
	}
	return slices.Compact(changed), written
}

// setsListAt reports whether a link adds to, or takes from, the list at this path of a created record.
func (d *done) setsListAt(path string, made *done) bool {
	field, _, _ := strings.Cut(path, ".")
	return d.Write.Members != nil && d.isOn(made) && strings.HasSuffix(d.Write.Members.At, "."+field)
}

// nameOf words a path in a record. An inner id goes by the name of what it identifies.
func nameOf(path string) string {
	path, _, _ = strings.Cut(path, "|")
	if outer, inner, isBuilt := strings.Cut(path, "{"); isBuilt { // an object put together from several fields
		if path = strings.TrimRight(outer, ".#"); path == "" {
			first, _, _ := strings.Cut(strings.TrimSuffix(inner, "}"), ",")
			key, field, _ := strings.Cut(first, ":")
			path = cmp.Or(strings.TrimSuffix(field, "_"+strings.Trim(key, `"`)), key)
		}
	}
	path = strings.TrimSuffix(strings.TrimSuffix(path, ".id"), ".#")
	return strings.TrimSuffix(path[strings.LastIndexByte(path, '.')+1:], "_json")
}

func sameWords(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }
