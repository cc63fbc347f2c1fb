package query

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/scalepad/filter"
)

const (
	// maxValuesAtOnce keeps a filter's list of values well within the length of an address.
	maxValuesAtOnce = 100
	// clockSlack allows for ScalePad's clock differing from ours.
	clockSlack = time.Minute
)

// recount finds the records that an edit moved into one read of a for_each after it had ended, from one that began later.
// It compares the reads with ScalePad's count, and loads again those that have grown.
type recount struct {
	*Reader
	after string // when the last of the parts ended
}

// settle leaves each record in the right one of the parts of a list, although edits moved it while they were read.
func (r *Reader) settle(ctx context.Context, parts []*read) error {
	markOlderCopies(parts)
	if parts[0].pageSize() == 0 { // a list without pages has no count
		return nil
	}
	c := recount{Reader: r, after: strconv.FormatInt(slices.MaxFunc(parts, byEnd).set.Ended.UnixNano(), 10)}
	if err := c.findGrownClients(ctx, parts); err != nil {
		return err
	}
	if err := c.findReplaced(ctx, parts); err != nil {
		return err
	}
	// A record that is still in two parts matches both, or has moved by a value that it does not show.
	doubled := withCopies(parts)
	if len(doubled) == 0 {
		return nil
	}
	err := c.each(ctx, singly(doubled), c.reloadIfShrunk)
	markOlderCopies(parts)
	return err
}

func (r *read) pageSize() int { return r.call.Tool().Operation().MaxPageSize }

func (c recount) each(ctx context.Context, groups [][]*read, work func(context.Context, []*read) error) error {
	var group errgroup.Group
	group.SetLimit(readsAtOnce)
	for _, parts := range groups {
		group.Go(func() error { return c.engine.Contain(ctx, func() error { return work(ctx, parts) }) })
	}
	return group.Wait()
}

// singly returns each part as a group of its own.
func singly(parts []*read) [][]*read { return slices.Collect(slices.Chunk(parts, 1)) }

// findGrownClients runs findGrown client by client, as a client_id argument takes only one. It first counts the whole list.
// If the parts hold that many records, none is missing.
func (c recount) findGrownClients(ctx context.Context, parts []*read) error {
	clients := byOwner(parts)
	union, _ := unionOf(parts)
	if whole, canSend := union.WithoutClientID(); canSend && len(clients) > 1 {
		count, err := c.count(ctx, whole)
		if load.IsTransient(err) || err == nil && count == countRecords(parts) {
			return err
		}
	}
	var groups [][]*read
	for _, own := range clients {
		groups = slices.AppendSeq(groups, slices.Chunk(own, maxValuesAtOnce))
	}
	return c.each(ctx, groups, c.findGrown)
}

// findGrown counts some parts together, and halves them until it finds those that lack records.
// A smaller count is followed up too, as the records that have gone may hide one that has come.
func (c recount) findGrown(ctx context.Context, parts []*read) error {
	union, isExact := unionOf(parts)
	count, err := c.count(ctx, union)
	held := countRecords(parts)
	switch {
	case err != nil && (load.IsTransient(err) || len(parts) == 1):
		return err
	case err == nil && (count < 0 || count == held || count < held && len(parts) == 1):
		return nil
	case len(parts) == 1:
		return c.fill(ctx, parts[0], count)
	case err == nil && isExact:
		return c.each(ctx, [][]*read{parts[:len(parts)/2], parts[len(parts)/2:]}, c.findGrown)
	}
	return c.each(ctx, singly(parts), c.findGrown)
}

// findReplaced checks again each part whose record has just turned up in another. If its count is the same, it has gained one too.
func (c recount) findReplaced(ctx context.Context, parts []*read) error {
	for {
		before := make([]int, len(parts))
		for i, part := range parts {
			before[i] = len(part.moved)
		}
		markOlderCopies(parts)
		var groups [][]*read
		for i, part := range parts {
			if part.edits == nil && len(part.moved) > before[i] {
				groups = append(groups, parts[i:i+1])
			}
		}
		if err := c.each(ctx, groups, c.findGrown); err != nil || len(groups) == 0 {
			return err
		}
	}
}

func (c recount) reloadIfShrunk(ctx context.Context, one []*read) error {
	count, err := c.count(ctx, one[0].call)
	if held := countRecords(withEdits(one)); err != nil || count < 0 || count >= held {
		return err
	}
	return c.reload(ctx, one[0])
}

// later describes a read that begins after the parts have ended. The cache keeps it beside them,
// so a call that is repeated or carries on does not send it again.
func (c recount) later(source *call.Call, purpose string) load.Read {
	read := c.describe(source)
	read.Key += " " + purpose + " after " + c.after
	return read
}

func (c recount) count(ctx context.Context, source *call.Call) (int, error) {
	read := c.later(source, "counted")
	page := read.Page
	read.Page = func(ctx context.Context, _ load.Part, _ string) (load.Page, error) {
		got, err := page(ctx, load.Part{CountOnly: true}, "")
		return load.Page{Records: []string{fmt.Sprintf(`{"count":%d}`, got.Total)}, Total: -1}, err
	}
	set, err := c.job.Load(ctx, read)
	if err != nil {
		return 0, err
	}
	return int(slices.Collect(set.Records())[0].Get("count").Int()), nil
}

// fill gives a part as many records as ScalePad counts. Of a long part, it first tries only those edited since it began.
func (c recount) fill(ctx context.Context, part *read, count int) error {
	since := part.set.Started.Add(-clockSlack).UTC().Format(time.RFC3339)
	edited, err := part.call.Narrow("record_updated_at", filter.AtLeast, since)
	if err == nil && part.set.Rows > part.pageSize() {
		set, err := c.job.Load(ctx, c.later(edited, "loaded"))
		if load.IsTransient(err) {
			return err
		}
		if err == nil {
			part.edits = &read{row: part.row, call: part.call, set: set}
			if held := countRecords([]*read{part, part.edits}); held >= count {
				return nil
			}
		}
	}
	if !part.hasIDs() {
		return c.reload(ctx, part)
	}
	// The first read is kept, as a record may have left it for a part that has already been counted.
	set, err := c.job.Load(ctx, c.later(part.call, "loaded"))
	if err == nil {
		part.edits = &read{row: part.row, call: part.call, set: set}
	}
	return err
}

func (c recount) reload(ctx context.Context, part *read) error {
	set, err := c.job.Load(ctx, c.later(part.call, "loaded"))
	if err == nil {
		part.set, part.edits, part.moved = set, nil, nil
	}
	return err
}

// unionOf returns one read with the records of all the parts. It is not exact if it may have others too.
func unionOf(parts []*read) (union *call.Call, isExact bool) {
	union, isExact = parts[0].call, true
	for _, field := range parts[0].dividers() {
		var values []string
		for _, part := range parts {
			for _, condition := range part.call.Conditions() {
				if condition.Field == field {
					values = append(values, condition.Values...)
				}
			}
		}
		slices.Sort(values)
		if values = slices.Compact(values); len(values) == 1 || len(parts) == 1 {
			continue
		}
		isExact = isExact && union == parts[0].call // two lists of values also match the pairs that no part has
		union = union.Without(field)
		if narrowed, err := union.Narrow(field, filter.In, values...); err == nil && len(values) <= maxValuesAtOnce {
			union = narrowed
		} else {
			isExact = false
		}
	}
	return union, isExact
}

// withCopies returns the parts that hold a record which another part holds too.
func withCopies(parts []*read) []*read {
	seed, holder, hasCopy := maphash.MakeSeed(), map[uint64]*read{}, map[*read]bool{}
	for _, part := range parts {
		for _, piece := range withEdits([]*read{part}) {
			for record := range piece.records {
				if id, hasID := part.idOf(record, seed); hasID && holder[id] == nil {
					holder[id] = part
				} else if hasID && holder[id] != part {
					hasCopy[part], hasCopy[holder[id]] = true, true
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(parts), func(part *read) bool { return !hasCopy[part] })
}

// countRecords returns how many different records the parts hold.
func countRecords(parts []*read) (different int) {
	seed, seen := maphash.MakeSeed(), map[uint64]*read{}
	for _, part := range parts {
		for record := range part.records {
			if id, hasID := part.idOf(record, seed); !hasID || seen[id] == nil || seen[id] == part {
				seen[id] = part
				different++
			}
		}
	}
	return different
}
