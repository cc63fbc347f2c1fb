package load

import (
	"context"
	"errors"
	"slices"

	"scalepad-mcp/internal/fault"
)

const (
	// maxIdlePages is how many pages in a row may bring no new record before the list counts as endless.
	maxIdlePages = 10
	// maxTries is how often a step is tried while the list keeps changing under it.
	maxTries = 3
)

var (
	// errTooFew is the cause where a list has fewer different records than ScalePad counts, and no change explains it.
	errTooFew = errors.New("fewer records than were counted")
	// errEndless is the cause where a list's cursors never reach its end.
	errEndless = errors.New("the list has no end")
)

func changedTooMuch() error {
	return fault.New(fault.Incomplete, "The list changed too much while it was read.").Then("Call again when the change is over.")
}

// page is a Page whose records have been collected.
type page struct {
	Page
	cursor string // at which it was read
	keys   []key
}

func (p page) overlaps(other page) bool {
	return slices.ContainsFunc(p.keys, func(k key) bool { return slices.Contains(other.keys, k) })
}

func (p page) size() int { return len(p.Records) + p.Skipped }

// listSize returns ScalePad's count of the list that it pages through, skipped records included, or -1.
func (p page) listSize() int {
	if p.TotalWithSkipped > 0 {
		return p.TotalWithSkipped
	}
	return p.Total
}

// chain reads one part by its cursor, a page at a time.
//
// ScalePad's pages are no snapshot, and a cursor may be an offset. When a record before the cursor is removed, the
// later ones move up, and one crosses the page boundary unseen. So a chain watches for changes, and reads again after them.
type chain struct {
	loader *loader
	part   Part
	last   page
	total  int // as the first page stated it

	// Of this pass over the list.
	pages, passed, skipped int // pages; the records on them; the records dropped from them
	idlePages              int
	cursors                map[string]bool
	pass                   []span

	// Of all passes.
	seen      map[key]struct{}
	copies    int // records that share a key with another on their page
	least     int // the smallest count that ScalePad gave
	mostPages int
	restarted bool
	changes   changes

	totalsVary bool // the count depends on the page, so only the first page's is the list's
	refusedAt  int  // the page after which ScalePad last refused a cursor
}

// open reads the first page of a part.
func (l *loader) open(ctx context.Context, part Part) (*chain, error) {
	c := &chain{loader: l, part: part, seen: map[key]struct{}{}, cursors: map[string]bool{}, changes: watchChanges()}
	first, err := l.page(ctx, part, "")
	if err != nil {
		return c, err
	}
	c.total, c.least = first.Total, first.listSize()
	return c, c.moveTo(first)
}

// restart begins another pass at the first page.
func (c *chain) restart(ctx context.Context) error {
	first, err := c.loader.page(ctx, c.part, "")
	if err != nil {
		return err
	}
	c.restarted, c.pages, c.passed, c.skipped, c.cursors = true, 0, 0, 0, map[string]bool{}
	c.pass = nil
	c.noteCount(first)
	return c.moveTo(first)
}

func (c *chain) ended() bool { return c.last.Next == "" }

// left returns how many of the part's records come after the last page.
func (c *chain) left() int { return c.last.Total - c.passed }

// next reads the next page, or starts another pass if it cannot go on from the last one.
func (c *chain) next(ctx context.Context) error {
	next, err := c.loader.page(ctx, c.part, c.last.Next)
	// A cursor can expire while a load is paused. One that is refused again at the same depth has not.
	if fault.KindOf(err) == fault.Rejected && c.pages > c.refusedAt {
		c.refusedAt = c.pages
		return c.restart(ctx)
	}
	if err != nil {
		return err
	}
	next, closed, err := c.closeGap(ctx, next)
	switch {
	case err != nil:
		return err
	case !closed && c.restarted:
		return changedTooMuch()
	case !closed:
		c.noteCount(next)
		return c.restart(ctx)
	}
	if !c.totalsVary {
		c.noteCount(next)
	}
	return c.moveTo(next)
}

// noteCount follows ScalePad's count. An empty page's is ignored: a failing backend may answer "none of 0" with status 200.
func (c *chain) noteCount(next page) {
	if before, now := c.last.listSize(), next.listSize(); now >= 0 && next.size() > 0 {
		c.least = min(c.least, now)
		if before >= 0 && c.last.size() > 0 && !c.totalsVary {
			c.changes.noteCount(before, now)
		}
	}
}

// closeGap reads the last page again if the count has fallen since, which shows the records that have moved up onto it.
// It returns the page to go on from, and false if some records may still be hidden.
func (c *chain) closeGap(ctx context.Context, next page) (_ page, closed bool, _ error) {
	before, unchanged := c.last, false
	for range maxTries {
		if c.totalsVary || next.listSize() < 0 || next.listSize() >= before.listSize() || next.overlaps(before) {
			return next, true, nil
		}
		if unchanged { // each page keeps its own count, such as that of the records after its cursor
			c.totalsVary = true
			return next, true, nil
		}
		again, err := c.loader.page(ctx, c.part, before.cursor)
		if err != nil {
			return page{}, false, err
		}
		if before.cursor != "" && !again.overlaps(before) {
			break // more than a page has gone
		}
		c.note(again)
		if again.Next == "" || again.listSize() == next.listSize() || again.overlaps(next) {
			return next, true, nil
		}
		c.note(next)
		if next, err = c.loader.page(ctx, c.part, again.Next); err != nil {
			return page{}, false, err
		}
		before, unchanged = again, again.listSize() == before.listSize() && slices.Equal(again.keys, before.keys)
	}
	return next, false, nil
}

// note remembers a page's records, and returns how many of them the chain had seen before.
func (c *chain) note(p page) (repeats int) {
	for i, key := range p.keys {
		if _, seen := c.seen[key]; seen {
			repeats++
		} else if p.cursor != "" {
			c.changes.noteRecord(p.Records[i], c.loader.read.Filtered)
		}
	}
	before := len(c.seen)
	for _, key := range p.keys {
		c.seen[key] = struct{}{}
	}
	c.copies += len(p.keys) - repeats - (len(c.seen) - before)
	return repeats
}

func (c *chain) moveTo(next page) error {
	repeats := c.note(next)
	c.last, c.cursors[next.cursor] = next, true
	c.pages, c.passed, c.skipped = c.pages+1, c.passed+len(next.Records), c.skipped+next.Skipped
	c.mostPages, c.pass = max(c.mostPages, c.pages), append(c.pass, next.span())
	if !c.restarted {
		c.changes.repeated += repeats
	}
	// A later pass is expected to bring nothing new, until it has passed as many records as the first saw.
	isRereading := c.restarted && c.passed <= len(c.seen)+c.copies
	if c.idlePages++; repeats < next.size() || isRereading && len(next.Records) > 0 {
		c.idlePages = 0
	}
	switch loops := !c.ended() && (c.cursors[next.Next] || c.idlePages > maxIdlePages); {
	case !loops:
		return nil
	case !c.part.isWhole():
		return errNoSplit
	}
	return fault.New(fault.Upstream, "ScalePad's pages go round in a loop, so the list has no end.").
		Then("Try another sort, or a filter that leaves fewer records.").Because(errEndless)
}

// finish reads to the end. It reads the list again if it has fewer records than ScalePad counts, or a change may have hidden one.
func (c *chain) finish(ctx context.Context) error {
	const fewPages = 30 // so few are cheap to read twice, and any change is reason enough
	for pass, before := 1, -1; ; pass++ {
		for !c.ended() {
			if err := c.next(ctx); err != nil {
				return err
			}
		}
		found := len(c.seen) + c.copies + c.skipped
		// A page that skips records may be where the read's own bound has ended the list.
		isShort := found < c.least && c.last.Skipped == 0
		switch inDoubt := c.changes.mayHideRecord() || c.changes.any() && c.pages <= fewPages; {
		case !isShort && (pass > 1 || !inDoubt):
			return c.confirm(ctx)
		case isShort && (c.mostPages == 1 || found == before || pass == maxTries):
			failure := fault.New(fault.Incomplete, "ScalePad counts %d records, but its pages held only %d different ones.", c.least, found).
				Then("The list may have changed while it was read. Call again, with a sort by id if the tool has one.")
			if found < c.least-c.changes.drift() {
				return failure.Because(errTooFew)
			}
			return failure
		}
		before = found
		if err := c.restart(ctx); err != nil {
			return err
		}
	}
}

// recheck is finish for a chain that stops before the end of its list: a second pass goes only as far as the first did.
// otherSawChange says that the chain which reads the rest of the list has seen a record join it.
func (c *chain) recheck(ctx context.Context, otherSawChange bool) (err error) {
	if !c.restarted && (otherSawChange || c.changes.mayHideRecord()) {
		err = c.restart(ctx)
	}
	for err == nil && !c.ended() && c.pages < c.mostPages {
		err = c.next(ctx)
	}
	if err != nil {
		return err
	}
	return c.confirm(ctx)
}
