package load

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"

	"scalepad-mcp/internal/fault"
)

// maxBranches is how many parts one facet divides a part into at a time. Each costs a request, even if it is empty.
const maxBranches = 6

// facetSplit divides a list by the values of one filter, and each part that is still long by the next filter.
// A record with none of a filter's values is in no part, so a filter is used only where the parts' counts add up.
type facetSplit struct {
	*loader
	sortKey string

	mu      sync.Mutex
	leaves  []leaf
	gone    int  // by how much the parts' counts fell
	swapped bool // a record may have left a part without its count falling
}

// leaf is a part that has been read, and the smallest count that ScalePad gave for it.
type leaf struct {
	part    Part
	records int
	edited  bool // as in a group of clients
}

func (l *loader) byFacets(ctx context.Context, whole *chain) error {
	listing, cancel := context.WithTimeout(ctx, l.entry.cache.PageTimeout)
	defer cancel()
	facets, err := l.read.Facets.List(listing)
	if err != nil {
		return errors.Join(ctx.Err(), errNoSplit)
	}
	s := &facetSplit{loader: l, sortKey: l.read.Facets.SortKey}
	if err := s.divide(ctx, whole, facets); err != nil {
		return err
	}
	least := l.total
	if s.gone > 0 || s.swapped || l.lacksOld() {
		// A record that left a part may be in another, so only the whole list's count can show that it has gone.
		now, err := l.count(ctx, Part{})
		if err != nil {
			return err
		}
		least = max(min(least, now), least-s.gone)
		if err := s.rereadGrown(ctx); err != nil {
			return err
		}
	}
	if l.records.counted() < least {
		return errNoSplit
	}
	return nil
}

func (s *facetSplit) isLong(c *chain) bool { return c.left() > 2*s.partSize(s.total) }

// divide reads the rest of a chain's part, as smaller parts if it is long and one of the facets suits it.
func (s *facetSplit) divide(ctx context.Context, c *chain, facets []Facet) error {
	for ; len(facets) > 0 && s.isLong(c); facets = facets[1:] {
		parts, err := s.branch(ctx, c, facets[0])
		if isRefusedPart(err) {
			continue
		}
		if err != nil {
			return err
		}
		return s.each(ctx, len(parts), func(ctx context.Context, i int) error {
			own := parts[i].part.Among[len(parts[i].part.Among)-1]
			return s.divide(ctx, parts[i], append([]Facet{own}, facets[1:]...))
		})
	}
	if c.part.isWhole() {
		return errNoSplit
	}
	return s.readLeaf(ctx, c)
}

// isRefusedPart reports whether ScalePad will not filter or sort this way. Some plans withhold some fields.
func isRefusedPart(err error) bool {
	return err != nil && (errors.Is(err, errNoSplit) ||
		slices.Contains([]int{http.StatusPaymentRequired, http.StatusForbidden, http.StatusNotFound}, fault.From(err).Status))
}

// branch opens the parts into which a facet divides a chain's part.
func (s *facetSplit) branch(ctx context.Context, c *chain, facet Facet) ([]*chain, error) {
	if len(facet.Values) < 2 {
		return nil, errNoSplit
	}
	others := slices.DeleteFunc(slices.Clone(c.part.Among), func(other Facet) bool { return other.Field == facet.Field })
	var parts []Part
	for values := range slices.Chunk(facet.Values, (len(facet.Values)+maxBranches-1)/maxBranches) {
		parts = append(parts, Part{Among: append(slices.Clip(others), Facet{facet.Field, values})})
	}
	// These requests skip the queue: they reveal the long parts, which must start early if the load is to end early.
	ctx = context.WithValue(ctx, urgent{}, true)
	chains, err := s.openAll(ctx, parts...)
	if err != nil {
		return nil, err
	}
	// A change between the requests also makes the counts differ, so they are then sent again, all together.
	parts = append(parts, c.part)
	for i := range parts {
		parts[i].CountOnly = true
	}
	whole, sum := c.total, sumOfTotals(chains)
	for tries := 0; sum != whole; tries++ {
		counts, err := s.openAll(ctx, parts...)
		if err != nil {
			return nil, err
		}
		wasMissing := whole - sum
		whole, sum = counts[len(chains)].total, sumOfTotals(counts[:len(chains)])
		if sum != whole && (whole-sum == wasMissing || tries == maxTries) {
			return nil, errNoSplit
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.gone += max(c.total-sumOfTotals(chains), 0)
	return chains, nil
}

func sumOfTotals(chains []*chain) (sum int) {
	for _, c := range chains {
		sum += c.total
	}
	return sum
}

// readLeaf reads a part that is not divided further: from both ends if it is long, and ScalePad sorts it.
func (s *facetSplit) readLeaf(ctx context.Context, c *chain) error {
	var ends []*chain
	var err error
	if s.isLong(c) {
		ends, err = s.openAll(context.WithValue(ctx, urgent{}, true),
			Part{Among: c.part.Among, Sort: s.sortKey}, Part{Among: c.part.Among, Sort: "-" + s.sortKey})
	}
	switch {
	case err != nil && !isRefusedPart(err):
		return err
	case err == nil && ends != nil && !ends[0].last.overlaps(ends[1].last):
		err = s.readFromBothEnds(ctx, [2]*chain(ends), 0, (*chain).ended)
	default:
		ends, err = []*chain{c}, c.finish(ctx)
	}
	if fault.KindOf(err) == fault.Incomplete {
		return errNoSplit
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	least, fell, edited := c.least, 0, false
	for _, end := range ends {
		least, fell = min(least, end.least), max(fell, end.changes.fell+c.total-end.total)
		s.swapped = s.swapped || end.changes.mayHideRecord()
		edited = edited || end.changes.edited
	}
	s.leaves, s.gone = append(s.leaves, leaf{c.part, least, edited}), s.gone+fell
	return err
}

// rereadGrown reads again the parts that have grown. An edit may have moved a record to one from a part that was read later.
func (s *facetSplit) rereadGrown(ctx context.Context) error {
	read, lacksOld := slices.Clone(s.leaves), s.lacksOld()
	return s.each(ctx, len(read), func(ctx context.Context, i int) error {
		c, err := s.open(ctx, read[i].part)
		if err != nil || c.total <= read[i].records && (!lacksOld || !read[i].edited) {
			return err
		}
		return s.readLeaf(ctx, c)
	})
}
