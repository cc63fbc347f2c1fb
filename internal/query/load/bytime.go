package load

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/value/dates"
)

const (
	// maxOverlap is the most records that a range reads twice to avoid following a cursor.
	maxOverlap = 8
	// A tie is many records with the same second. Over minLargeTie pages of one, another way of splitting is tried first.
	minLargeTie = 60
	// farFuture is a second later than any record's, in 2200.
	farFuture = 7_258_118_400
)

// timeSplit reads a list as ranges of a timestamp, each from its newest record back.
//
// ScalePad takes one bound, so a range asks for the records before its end, and stops once it has passed its start. The
// first page of a range also counts all older records, which tells the size of its neighbour: no request is only a probe.
// Times are whole seconds here, as ScalePad may keep more digits than it shows.
type timeSplit struct {
	*loader
	field      TimeField
	size       int  // of the whole read
	lastResort bool // read even a large tie, although only two cursors can work on it

	added atomic.Int64 // by how much the ranges' counts rose, and so how many records may have come to one that was already read
}

// edge is the start of a range, with the number of records before it.
type edge struct {
	second int64
	older  int
}

func (f TimeField) of(record string) (time.Time, bool) {
	at, _, err := dates.Parse(gjson.Get(record, f.Path).Str)
	return at, err == nil
}

func (l *loader) byTime(ctx context.Context, field TimeField, lastResort bool) error {
	s := &timeSplit{loader: l, field: field, lastResort: lastResort}
	end := int64(farFuture)
	if !field.Before.IsZero() {
		end = field.Before.Add(time.Second - 1).Unix()
	}
	top, bottom, older, err := s.survey(ctx, end)
	if err != nil {
		return err
	}
	newest, _, err := s.span(top)
	if err != nil {
		return err
	}
	oldest, dated := field.of(bottom.last.Records[0])
	if !dated {
		return errNoSplit
	}
	start := edge{oldest.Unix(), older}

	if start.second == newest && s.isLargeTie(s.size) {
		return errNoSplit
	}
	cuts := append(spaced(start.second, newest, s.size/l.partSize(s.size)), newest+1)
	// A first sync gives many records one time, which is the oldest. Count those first, to see whether they are too many.
	if last, _ := field.of(bottom.last.Records[len(bottom.last.Records)-1]); last.Unix() == start.second && !lastResort {
		count, err := l.count(ctx, s.before(start.second+1))
		if err != nil {
			return err
		}
		if s.isLargeTie(count - older) {
			return errNoSplit
		}
		cuts = append(cuts, start.second+1)
	}
	slices.Sort(cuts)
	if err := s.cut(ctx, nil, slices.Compact(cuts), start); err != nil {
		return err
	}
	return s.catchUp(ctx, end, newest, older)
}

// survey reads the newest and the oldest page, and counts the records that are older than the read wants.
func (s *timeSplit) survey(ctx context.Context, end int64) (top, bottom *chain, older int, err error) {
	from := s.field.From
	if from.IsZero() {
		from = time.Unix(0, 0)
	}
	parts := []Part{s.before(end), {Field: s.field.Path, From: from, Sort: s.field.Path}, {Field: s.field.Path, Before: from, CountOnly: true}}
	if s.total >= 0 {
		parts = append(parts, Part{CountOnly: true})
	}
	ends, err := s.openAll(ctx, parts...)
	if err != nil {
		return nil, nil, 0, err
	}
	top, bottom, older = ends[0], ends[1], ends[2].total
	if top.total < 0 || older < 0 || len(bottom.last.Records) == 0 {
		return nil, nil, 0, errNoSplit
	}
	whole := -1
	if s.size = top.total - older; s.total >= 0 {
		whole = ends[3].total
	}
	// A record without this timestamp would be in no range, and shows only as a difference between the two counts.
	// A change between the requests shows the same way, so they are sent together, and again if they differ.
	for tries := 0; s.size < whole; tries++ {
		if tries == maxTries {
			return nil, nil, 0, errNoSplit
		}
		counts, err := s.openAll(ctx, Part{CountOnly: true}, Part{Field: s.field.Path, Before: time.Unix(end, 0), CountOnly: true})
		if err != nil {
			return nil, nil, 0, err
		}
		whole, s.size = counts[0].total, counts[1].total-older
	}
	s.records.expect(s.size)
	return top, bottom, older, nil
}

// catchUp reads the records that have become the newest meanwhile, and checks the whole against ScalePad's count.
func (s *timeSplit) catchUp(ctx context.Context, end, newest int64, older int) error {
	for range maxTries {
		top, err := s.open(ctx, s.before(end))
		if err != nil {
			return err
		}
		first, last, err := s.span(top)
		if err != nil {
			return err
		}
		if last <= newest || top.ended() {
			if s.records.counted() < min(s.size, top.total-older)-int(s.added.Load()) {
				return errNoSplit
			}
			return nil
		}
		start := edge{second: newest + 1}
		if start.older, err = s.count(ctx, s.before(start.second)); err != nil {
			return err
		}
		if err := s.scan(ctx, top, start); err != nil {
			return err
		}
		newest = first
	}
	return errNoSplit
}

// before is the part with all records before a second, the newest first.
func (s *timeSplit) before(second int64) Part {
	part := Part{Field: s.field.Path, Before: time.Unix(second, 0), Sort: "-" + s.field.Path}
	if s.read.SortsByID {
		part.Sort += ",-id"
	}
	return part
}

// seconds returns the time of each record on a chain's last page, having checked that ScalePad filtered and sorted as asked.
func (s *timeSplit) seconds(c *chain) ([]int64, error) {
	seconds, above := make([]int64, len(c.last.Records)), c.part.Before.Unix()-1
	for i, record := range c.last.Records {
		at, dated := s.field.of(record)
		if !dated || at.Unix() > above {
			return nil, errNoSplit
		}
		seconds[i], above = at.Unix(), at.Unix()
	}
	return seconds, nil
}

// span returns the times of the first and last record on a chain's last page.
func (s *timeSplit) span(c *chain) (first, last int64, err error) {
	seconds, err := s.seconds(c)
	if err != nil || len(seconds) == 0 {
		return 0, 0, errNoSplit
	}
	return seconds[0], seconds[len(seconds)-1], nil
}

// scan reads a chain back to the start of its range, and cuts the range while too much of it is left.
func (s *timeSplit) scan(ctx context.Context, c *chain, start edge) error {
	for {
		seconds, err := s.seconds(c)
		if err != nil || c.ended() || len(seconds) > 0 && seconds[len(seconds)-1] < start.second {
			if err == nil {
				err = c.recheck(ctx, false)
			}
			s.added.Add(int64(c.changes.rose))
			return err
		}
		if len(seconds) == 0 {
			return errNoSplit
		}
		first, last := seconds[0], seconds[len(seconds)-1]
		left, tied := c.left()-start.older, len(seconds)-slices.Index(seconds, last)
		switch isMuch := left > s.partSize(s.size)*3/2; {
		case isMuch && last > start.second:
			return s.cut(ctx, c, s.cuts(start.second, first, last, left, tied), start)
		case isMuch && (s.read.SortsByID || s.isLargeTie(left)):
			return s.readTie(ctx, c, start, left)
		case tied <= maxOverlap && first > last:
			// A new request from the last time overlaps this page, so no change meanwhile can hide a record, as it can behind a cursor.
			expected := c.left() + tied
			if err := c.recheck(ctx, false); err != nil {
				return err
			}
			s.added.Add(int64(c.changes.rose))
			c, err = s.open(ctx, s.before(last+1))
			s.added.Add(int64(max(c.total-expected, 0)))
		default:
			err = c.next(ctx)
		}
		if err != nil {
			return err
		}
	}
}

// cuts chooses where to cut a range that has been read back to last, and whose last page began at first.
func (s *timeSplit) cuts(start, first, last int64, left, tied int) []int64 {
	if first == last || tied > s.pageSize/8 { // the page ends in a tie, which may be all that is left
		return append(spaced(start, last-1, 2), last)
	}
	// Records come in bursts. If they go on as densely as on this page, they end long before the range does.
	reach := max(start, last-(first-last)*int64(left)/int64(s.pageSize))
	cuts := spaced(reach, last, min(left/s.partSize(s.size)+1, 3))
	if len(cuts) == 0 {
		return []int64{last}
	}
	return cuts
}

// spaced returns, in order, the seconds that cut the time from..to into at most n equal ranges.
func spaced(from, to int64, n int) (cuts []int64) {
	for i := 1; i < n; i++ {
		if cut := from + (to+1-from)*int64(i)/int64(n); cut > from {
			cuts = append(cuts, cut)
		}
	}
	return slices.Compact(cuts)
}

// cut reads, side by side, one range that ends at each of the sorted cuts. The chain above, if any, reads on down to the last cut.
func (s *timeSplit) cut(ctx context.Context, above *chain, cuts []int64, start edge) error {
	parts := make([]Part, len(cuts))
	for i, cut := range cuts {
		parts[i] = s.before(cut)
	}
	// These requests skip the queue: they reveal the long ranges, which must start early if the load is to end early.
	chains, err := s.openAll(context.WithValue(ctx, urgent{}, true), parts...)
	if err != nil {
		return err
	}
	starts := []edge{start}
	for i, cut := range cuts {
		starts = append(starts, edge{cut, chains[i].total})
	}
	if above != nil {
		chains = append(chains, above)
	}
	return s.each(ctx, len(chains), func(ctx context.Context, i int) error { return s.scan(ctx, chains[i], starts[i]) })
}

func (s *timeSplit) isLargeTie(records int) bool {
	return !s.lastResort && records > max(s.size/4, minLargeTie*s.pageSize)
}

// readTie reads the records of one second from both ends, as no filter can divide them.
func (s *timeSplit) readTie(ctx context.Context, falling *chain, start edge, left int) error {
	if s.isLargeTie(left) {
		return errNoSplit
	}
	part := s.before(start.second + 1)
	part.Sort = "-" + s.field.Path + ",id"
	rising, err := s.open(ctx, part)
	if err != nil {
		return err
	}
	defer func() { s.added.Add(int64(falling.changes.rose + rising.changes.rose)) }()
	return s.readFromBothEnds(ctx, [2]*chain{falling, rising}, start.older, func(c *chain) bool {
		_, last, err := s.span(c)
		return c.ended() || err == nil && last < start.second
	})
}
