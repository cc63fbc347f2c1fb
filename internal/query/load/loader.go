package load

import (
	"context"
	"errors"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/memory"
)

const (
	// A load has as many requests in flight as it takes to use the rate limit, within these bounds.
	minAtOnce, maxAtOnce = 4, 16
	// slowPage is the page time from which a list is split. Below it, one cursor uses half the default rate limit.
	slowPage = 200 * time.Millisecond
	// A list is split if it has minSplitPages left, into parts of up to minPartPages or its share of maxAtOnce.
	minSplitPages, minPartPages = 12, 6
	// bytesPerKey is the memory that a running load needs for each record, to detect repeats.
	bytesPerKey = 48
)

// errNoSplit says that one way of splitting does not suit the list, or did not give all of it.
var errNoSplit = errors.New("the list cannot be split this way")

// urgent marks the context of requests that do not wait for a slot.
type urgent struct{}

// loader reads one list into a set.
type loader struct {
	entry    *entry
	read     Read
	records  *collection
	slots    *semaphore.Weighted
	pageSize int           // as the first page shows it
	pageTime time.Duration // of the last page before the list was split
	total    int           // of the whole list at the start; -1 if not known
}

func newLoader(e *entry, read Read, set *Set) *loader {
	return &loader{entry: e, read: read, records: newCollection(set, read.Identity), slots: semaphore.NewWeighted(1)}
}

// load follows the list's own cursor, unless its first pages show that it is long and slow.
// Then it tries each way of splitting in turn. They all add to one set, so what a failed way has read is kept.
func (l *loader) load(ctx context.Context) error {
	whole, err := l.open(ctx, Part{})
	if err != nil {
		return err
	}
	l.pageSize, l.total = whole.last.size(), whole.total
	// One slow page may have been a cold start, so it takes two in a row.
	for wasSlow, isSlow := false, whole.last.Took >= slowPage; !whole.ended() && (!wasSlow || !isSlow); {
		if err := whole.next(ctx); err != nil {
			return err
		}
		wasSlow, isSlow = isSlow, whole.last.Took >= slowPage
	}
	if splits := l.splits(whole); len(splits) > 0 && isLong(whole, l.pageSize) {
		l.pageTime = whole.last.Took
		l.slots = semaphore.NewWeighted(l.atOnce())
		began := time.Now()
		for _, split := range splits {
			if err := split(ctx); !errors.Is(err, errNoSplit) {
				return err
			}
		}
		if time.Since(began) > time.Minute { // the cursor may have expired
			if whole, err = l.open(ctx, Part{}); err != nil {
				return err
			}
		}
	}
	err = whole.finish(ctx)
	l.records.set.Repeats += whole.changes.repeated
	return err
}

// isLong reports whether enough is left for a split to pay. A list with no count is assumed to be long.
func isLong(whole *chain, pageSize int) bool {
	return !whole.ended() && pageSize > 0 && (whole.total < 0 || whole.left() >= max(minSplitPages*pageSize, whole.total/4))
}

// splits returns the ways of splitting the list, the cheapest first.
func (l *loader) splits(whole *chain) (splits []func(context.Context) error) {
	times := slices.DeleteFunc(slices.Clone(l.read.Times), func(field TimeField) bool {
		return l.total < 0 && field.From.IsZero() && field.Before.IsZero()
	})
	for _, field := range times {
		splits = append(splits, func(ctx context.Context) error { return l.byTime(ctx, field, false) })
	}
	if l.read.Facets != nil && l.total >= 0 {
		splits = append(splits, func(ctx context.Context) error { return l.byFacets(ctx, whole) })
	}
	if l.read.Clients != nil && l.total >= 0 {
		splits = append(splits, l.byClient)
	}
	if len(times) > 0 {
		splits = append(splits, func(ctx context.Context) error { return l.byTime(ctx, times[0], true) })
	}
	return splits
}

// lacksOld reports whether some record that was there at the start has not been seen. It was removed, or has moved
// to a part that had been read. New records do not make up for it, as they do in a count.
func (l *loader) lacksOld() bool { return l.records.old() < l.total }

// atOnce returns how many requests in flight use up the rate limit. More would only wait for it, and slow the longest part.
func (l *loader) atOnce() int64 {
	return min(max(int64(math.Ceil(l.speedup())), minAtOnce), maxAtOnce)
}

// speedup returns how many requests the rate limit allows in the time that one cursor takes for a page.
func (l *loader) speedup() float64 { return l.entry.cache.RequestsPerSecond * l.pageTime.Seconds() }

// partSize returns the most records that one part should have, so that the parts end at about the same time.
func (l *loader) partSize(records int) int { return max(records/maxAtOnce, minPartPages*l.pageSize) }

// each runs work for 0 to n-1, side by side, and returns the first error.
func (l *loader) each(ctx context.Context, n int, work func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for i := range n {
		group.Go(func() error { return l.entry.cache.Contain(ctx, func() error { return work(ctx, i) }) })
	}
	return group.Wait()
}

// openAll reads the first page of each part, side by side.
func (l *loader) openAll(ctx context.Context, parts ...Part) ([]*chain, error) {
	chains := make([]*chain, len(parts))
	return chains, l.each(ctx, len(parts), func(ctx context.Context, i int) (err error) {
		chains[i], err = l.open(ctx, parts[i])
		return err
	})
}

// page reads one page and collects its records. After a fault that may pass, it pauses the load until a call wants it again.
func (l *loader) page(ctx context.Context, part Part, cursor string) (page, error) {
	if ctx.Value(urgent{}) == nil {
		if err := l.slots.Acquire(ctx, 1); err != nil {
			return page{}, err
		}
		defer l.slots.Release(1)
	}
	for failures := 0; ; {
		if err := l.entry.awaitResume(ctx); err != nil {
			return page{}, err
		}
		got, err := l.request(ctx, part, cursor)
		switch kind := fault.KindOf(err); {
		case ctx.Err() != nil:
			return page{}, ctx.Err()
		case err == nil:
			return got, nil
		// What the contract promises for a part has never met the live API, so the plain list stays the last resort.
		case !part.isWhole() && (kind == fault.Rejected || kind == fault.InvalidArguments):
			return page{}, errNoSplit
		case !IsTransient(err):
			return page{}, err
		// This is no outage, so waiting will not help. A large account may be too slow for one sort or filter.
		case !part.isWhole() && kind != fault.RateLimited && l.plainListAnswers(ctx):
			if failures++; failures == maxTries {
				return page{}, errNoSplit
			}
			continue
		}
		l.entry.pause(err)
	}
}

func (l *loader) plainListAnswers(ctx context.Context) bool {
	_, err := l.request(ctx, Part{}, "")
	return err == nil
}

func (l *loader) request(ctx context.Context, part Part, cursor string) (page, error) {
	cache := l.entry.cache
	answer := cache.Budget.Claim(l.entry.tenant)
	defer answer.Release()
	ctx, cancel := context.WithTimeout(memory.NewContext(ctx, answer), cache.PageTimeout)
	defer cancel()
	got, err := l.read.Page(ctx, part, cursor)
	if err != nil && cursor != "" && fault.From(err).Status == http.StatusNotFound { // the list exists, as its first page came
		return page{}, fault.New(fault.Rejected, "ScalePad does not know the cursor that it gave for the next page.").Then("Narrow the source with a filter.")
	}
	if err != nil {
		return page{}, err
	}
	if part.isWhole() && got.Total >= 0 {
		l.records.expect(got.Total)
	}
	if part.CountOnly {
		return page{Page: Page{Total: got.Total}}, nil
	}
	// A slice would keep the whole answer alive for as long as the chain remembers its cursors.
	got.Next = strings.Clone(got.Next)
	read := page{Page: got, cursor: cursor, keys: l.records.keys(got.Records)}
	l.records.add(l.within(part.Field, read))
	return read, l.entry.advance(l.records.tally())
}

// within leaves out the records beyond the read's own bounds on a field, which a part's bound has replaced.
func (l *loader) within(path string, read page) (records []string, keys []key) {
	i := slices.IndexFunc(l.read.Times, func(field TimeField) bool { return field.Path == path })
	if i < 0 || l.read.Times[i].From.IsZero() && l.read.Times[i].Before.IsZero() {
		return read.Records, read.keys
	}
	field := l.read.Times[i]
	for i, record := range read.Records {
		if at, dated := field.of(record); dated && !at.Before(field.From) && (field.Before.IsZero() || at.Before(field.Before)) {
			records, keys = append(records, record), append(keys, read.keys[i])
		}
	}
	return records, keys
}

// count returns how many records a part has now.
func (l *loader) count(ctx context.Context, part Part) (int, error) {
	part.CountOnly = true
	got, err := l.page(ctx, part, "")
	if err == nil && got.Total < 0 {
		err = errNoSplit
	}
	return got.Total, err
}

// readFromBothEnds follows two chains that list the same records in opposite orders, until they have crossed or
// isPast says that one has read them all alone. others is how many unwanted records follow in each chain.
func (l *loader) readFromBothEnds(ctx context.Context, ends [2]*chain, others int, isPast func(*chain) bool) error {
	// Such a part cannot be split further and would end last, so it does not take turns with the others.
	if err := l.slots.Acquire(ctx, int64(len(ends))); err != nil {
		return err
	}
	defer l.slots.Release(int64(len(ends)))
	ctx = context.WithValue(ctx, urgent{}, true)
	for {
		for i, own := range ends {
			other := ends[1-i]
			overlaps := slices.ContainsFunc(own.last.keys, func(k key) bool { _, seen := other.seen[k]; return seen })
			// The counts must agree too, as ScalePad may order by digits of a time that it does not show.
			if isPast(own) || overlaps && crossed(own, other, others) {
				sawChange := [2]bool{ends[0].changes.hasUncountedJoin(), ends[1].changes.hasUncountedJoin()}
				return l.each(ctx, len(ends), func(ctx context.Context, i int) error { return ends[i].recheck(ctx, sawChange[1-i]) })
			}
		}
		if err := l.each(ctx, len(ends), func(ctx context.Context, i int) error { return ends[i].next(ctx) }); err != nil {
			return err
		}
	}
}

// crossed reports whether two chains together have seen every record, allowing for those that were added or removed.
func crossed(one, other *chain, others int) bool {
	distinct := len(one.seen)
	for key := range other.seen {
		if _, both := one.seen[key]; !both {
			distinct++
		}
	}
	return distinct >= max(one.least, other.least)-others-one.changes.drift()-other.changes.drift()
}
