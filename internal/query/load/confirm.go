package load

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"scalepad-mcp/internal/fault"
)

// maxConfirmedPages is the longest list with dates that is confirmed after any change. It can be read twice within one
// window of ScalePad's rate limit. A longer one is read again only if its dates and counts disagree.
const maxConfirmedPages = 25

// errStartOver says that records without a key have changed. An edited one would count twice, so the set must be dropped.
var errStartOver = errors.New("the list must be read into a new set")

// datesSuffice reports whether the records' dates would have shown a change that hides a record.
func (c *chain) datesSuffice() bool {
	// Dates prove that no record was added only if the chain has read every page on which a new one could be.
	isStill := (c.ended() || c.part.Field != "") && c.changes.drift()+c.changes.created == 0
	isLong := max(c.loader.total/max(c.loader.pageSize, 1), c.mostPages) > maxConfirmedPages
	return c.changes.isDated && (isStill || isLong)
}

// confirm makes sure that no record hid between two pages. A record that joins while another leaves changes no count,
// but can move a third to a page that was already read.
// Cursors are opaque, so pages cannot be made to overlap, and each boundary between two costs a request.
func (c *chain) confirm(ctx context.Context) error {
	if c.pages < 2 || c.datesSuffice() {
		return nil
	}
	var read cover
	first, last, depth := 0, len(c.pass)-1, c.pages
	for try := 0; ; try++ {
		start := read.add(c.pass...)
		if read.joins(first, last) {
			return nil
		}
		known, earlier := len(c.seen), c.pass[:len(c.pass)-1]
		again, err := c.reread(ctx, earlier)
		if fault.KindOf(err) == fault.Rejected { // the cursors have expired, so only another pass leads to those pages
			err = c.repeatPass(ctx, depth)
			again = c.pass
		}
		if err != nil {
			return err
		}
		read.add(again...)
		// A record can slip behind the cursor only if an earlier one has gone.
		for i := range stillThere(earlier, again) {
			read.link(start+i, start+i+1)
		}
		switch isWhole := read.joins(first, last); {
		case c.loader.records.lacksKeys() && (!isWhole || len(c.seen) > known):
			return errStartOver
		case isWhole:
			return nil
		case try == maxTries:
			return changedTooMuch()
		}
		if err := c.repeatPass(ctx, depth); err != nil {
			return err
		}
	}
}

// repeatPass reads from the first page to one past depth, as added records push the others back.
func (c *chain) repeatPass(ctx context.Context, depth int) error {
	err := c.restart(ctx)
	for err == nil && !c.ended() && c.pages <= depth {
		err = c.next(ctx)
	}
	return err
}

// reread reads some pages again, side by side.
func (c *chain) reread(ctx context.Context, pages []span) ([]span, error) {
	again := make([]page, len(pages))
	group, ctx := errgroup.WithContext(context.WithValue(ctx, urgent{}, true))
	group.SetLimit(maxAtOnce)
	for i := range pages {
		group.Go(func() error {
			return c.loader.entry.cache.Contain(ctx, func() (err error) {
				again[i], err = c.loader.page(ctx, c.part, pages[i].cursor)
				return err
			})
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	spans := make([]span, len(again))
	for i, p := range again {
		c.note(p)
		spans[i] = p.span()
	}
	return spans, nil
}

// span is a page without its records' text.
type span struct {
	cursor string
	keys   []key
	isLast bool
}

// span does not take an empty page for the last: a failing backend may answer "none of 0" anywhere.
func (p page) span() span { return span{p.cursor, p.keys, p.Next == "" && p.size() > 0} }

// stillThere returns how many pages from the start have lost no record since.
func stillThere(pages, again []span) int {
	found := map[key]bool{}
	for _, p := range again {
		for _, k := range p.keys {
			found[k] = true
		}
	}
	for i, p := range pages {
		if slices.ContainsFunc(p.keys, func(k key) bool { return !found[k] }) {
			return i
		}
	}
	return len(pages)
}

// cover groups pages into stretches of the list that have no gap. Pages belong together if they share a record,
// or both begin or both end the list. So the shifts of a busy list help to confirm it. It is a union-find.
type cover struct {
	pages  []span
	parent []int
	holder map[key]int
}

// add returns the number of the first of these pages.
func (c *cover) add(pages ...span) (start int) {
	if start = len(c.pages); c.holder == nil {
		c.holder = map[key]int{}
	}
	for _, p := range pages {
		own := len(c.pages)
		c.pages, c.parent = append(c.pages, p), append(c.parent, own)
		for i, other := range c.pages {
			if p.cursor == "" && other.cursor == "" || p.isLast && other.isLast {
				c.link(own, i)
			}
		}
		for _, k := range p.keys {
			if other, held := c.holder[k]; held {
				c.link(own, other)
			}
			c.holder[k] = own
		}
	}
	return start
}

func (c *cover) root(page int) int {
	for c.parent[page] != page {
		page = c.parent[page]
	}
	return page
}

func (c *cover) link(a, b int) { c.parent[c.root(a)] = c.root(b) }

func (c *cover) joins(a, b int) bool { return c.root(a) == c.root(b) }
