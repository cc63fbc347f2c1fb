package plan

import (
	"context"
	"slices"
	"strings"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// Links are undone member by member, not step by step. Each member that the write named is followed through
// the steps of all rows, and is moved back once, if it ended otherwise than it began and is still so.
// No two steps of the undo move the same member, so its rows can run in any order.

// linkedList is a list that the write's links changed, such as a meeting's attendees.
type linkedList struct {
	link    *done // any of those links
	changes []*listChange

	directory  record.Directory
	named, now record.Set
	err        error // why it cannot be read now
}

// listChange is what a link, or an update that replaces the list, did to a linkedList.
type listChange struct {
	*done
	list   *linkedList
	field  string // the path of the update's field; empty for a link
	before []any  // nil if it is not known
	named  []any

	moves []*move // those that began with this step
}

// move is what the write as a whole did to one member of a list.
type move struct {
	key      any
	from, to record.Presence
}

// LinkKeys returns the members that a link names.
func (s Step) LinkKeys() []any { return record.Items(s.Arguments[s.Write.Member]) }

// Wants returns where a link leaves its members.
func (s Step) Wants() record.Presence {
	if s.Write.Action == catalog.Unlinks {
		return record.Absent
	}
	return record.Present
}

// LinksTo reports whether the step is a link that changes the list which a field of this record holds.
func (s Step) LinksTo(id string, field catalog.WriteField) bool {
	return s.Write.Members != nil && s.Targets[0].ID == id && field.From != "" && s.maySetList(field)
}

// followMembers gives each step that changed a linked list its part of the undo.
func (p *Planner) followMembers(ctx context.Context, reversals []*reversal) {
	lookups, cancel := withinReadingTime(ctx)
	defer cancel()
	lists := linkedLists(reversals)
	record.Each(len(lists), func(i int) { lists[i].read(ctx, lookups, p.reader) })
	var changes []*listChange
	for _, list := range lists {
		changes = append(changes, list.changes...)
	}
	slices.SortStableFunc(changes, func(a, b *listChange) int { return a.SentAt.Compare(b.SentAt) })
	moves := map[string]*move{}
	for _, change := range changes {
		change.follow(moves)
	}
}

// linkedLists groups the links by their list, together with the updates that replace one of those lists.
func linkedLists(reversals []*reversal) (lists []*linkedList) {
	byKey, byRecord := map[string]*linkedList{}, map[string][]*linkedList{}
	var updates []*done
	for _, r := range reversals {
		for _, d := range r.done {
			switch {
			case !d.isReversible() || r.goesWithParent(d):
			case d.Write.Action == catalog.Updates:
				updates = append(updates, d)
			case d.Write.Members != nil:
				ref, _ := d.ref()
				key := ref.ListKey(d.Write.Members)
				if byKey[key] == nil {
					byKey[key] = &linkedList{link: d}
					lists, byRecord[ref.ID] = append(lists, byKey[key]), append(byRecord[ref.ID], byKey[key])
				}
				byKey[key].add(&listChange{done: d, before: d.Members, named: d.LinkKeys()})
			}
		}
	}
	for _, d := range updates {
		for _, list := range byRecord[d.target.ID] {
			for _, field := range d.Given() {
				if list.link.LinksTo(d.target.ID, field) {
					list.add(d.replacement(field))
				}
			}
		}
	}
	return lists
}

// replacement describes an update of a whole list.
func (d *done) replacement(field catalog.WriteField) *listChange {
	change := &listChange{done: d, field: field.Path, named: record.Items(d.After(field))}
	if held, isNoted := d.Held[field.Path]; isNoted { // the same members, by id
		change.named = record.Items(held)
	}
	if before, known := d.target.Before[field.Path]; known {
		change.before = append([]any{}, record.Items(before)...)
	}
	return change
}

// add leaves out a step whose outcome is unknown. The undo names that step, and moves none of its members for it.
func (l *linkedList) add(change *listChange) {
	if change.Status != journal.Unknown {
		change.list, change.lists, l.changes = l, append(change.lists, change), append(l.changes, change)
	}
}

// touched returns the members that the step may have moved. An update removes those that it leaves out.
func (c *listChange) touched() []any {
	if c.field == "" {
		return c.named
	}
	return slices.Concat(c.named, c.before)
}

// read reads the list as it is now. Members that are not looked up before lookups ends are left by the undo.
func (l *linkedList) read(ctx, lookups context.Context, reader *record.Reader) {
	var named, listed, now []any
	for _, change := range l.changes {
		named, listed = append(named, change.touched()...), append(listed, change.before...)
	}
	if named == nil {
		return
	}
	ref, _ := l.link.ref()
	now, l.err = reader.Members(ctx, l.link.Op, ref, named)
	l.directory = reader.Directory(lookups, l.link.Write, named, append(listed, now...))
	l.named, l.now = l.directory.Set(named), l.directory.Set(now)
}

// follow adds the step to the moves of the steps that were sent before it.
func (c *listChange) follow(moves map[string]*move) {
	directory := c.list.directory
	before, named, seen := directory.Set(c.before), directory.Set(c.named), map[string]bool{}
	for _, key := range c.touched() {
		name := c.list.linkName(key)
		if seen[name] {
			continue
		}
		seen[name] = true
		key, from := before.Find(key)
		if c.before == nil || c.list.named.MayHide(key) {
			from = record.Unsure
		}
		to := c.Wants()
		if c.field != "" {
			_, to = named.Find(key)
		}
		// If the member is not where the write last left it, someone else has moved it, and the undo goes back only to there.
		if earlier := moves[name]; earlier == nil || from != record.Unsure && from != earlier.to {
			if earlier != nil {
				earlier.from, earlier.to = from, from
			}
			moves[name] = &move{key: key, from: from}
			c.moves = append(c.moves, moves[name])
		}
		moves[name].to = to
	}
}

// linkName is the same from both ends of a link: goals_initiatives_list and initiatives_goals_list show the same links.
func (l *linkedList) linkName(key any) string {
	parts := append(strings.Split(l.link.Write.Members.Tool, "_"), l.link.Write.Members.At, l.directory.Name(key))
	if l.link.Write.Member != l.link.Write.Target {
		parts = append(parts, l.directory.Name(l.link.target.ID))
	}
	slices.Sort(parts)
	return strings.Join(parts, " ")
}

// isRelinked reports whether a field of an update is undone member by member.
func (d *done) isRelinked(field catalog.WriteField) bool {
	return slices.ContainsFunc(d.lists, func(change *listChange) bool { return change.field == field.Path })
}

// relink moves back the members that a step was the first to move.
func (r *reversal) relink(c *listChange) {
	link := c.list.link
	ref, _ := c.ref()
	shape, isRemade := link.Op.Argument(link.Write.Member), r.remadeAs[ref.Key()] != ""
	switch {
	case isRemade:
	case c.before == nil, fault.KindOf(c.list.err) == fault.NotFound:
		r.leave(c.done, "it is gone, or its links could not be read")
		return
	case c.list.err != nil:
		r.err = c.list.err
		return
	}
	back := map[record.Presence][]any{}
	for _, move := range c.moves {
		wasRemoved := move.from == record.Present && move.to != move.from
		switch key, now := c.list.now.Find(move.key); {
		case move.from == record.Unsure || move.to == record.Unsure:
			back[record.Unsure] = append(back[record.Unsure], key)
		case wasRemoved && r.namesGone(key):
			r.leave(c.done, show(key)+" was deleted, and is not made again")
		case wasRemoved && r.namesDeletedSince(key):
			r.leave(c.done, show(key)+deletedByAnother)
		case move.from != move.to && (isRemade || now != move.from):
			back[move.from] = append(back[move.from], key)
		}
	}
	if isRemade && shape.Items == nil { // it comes back with its attendees and devices, but without links to other records
		delete(back, record.Absent)
	}
	if unsure := back[record.Unsure]; unsure != nil {
		r.leave(c.done, "it is not known whether it had "+show(unsure)+" before")
	}
	if c.undoLoses() != "" {
		r.left = append(r.left, "For "+c.subject(c.target)+", this does not bring back "+c.undoLoses()+".")
	}
	for _, presence := range []record.Presence{record.Absent, record.Present} {
		tool, members := link.Write.Reverse, back[presence]
		if presence == link.Wants() {
			tool = link.Tool.Name
		}
		if members != nil && shape.Items != nil {
			r.add(c.done, tool, map[string]any{link.Write.Member: shape.Project(members)})
		} else if members != nil {
			r.add(c.done, tool, map[string]any{link.Write.Member: members[0]})
		}
	}
}
