package load

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
)

// maxPartsPerPage bounds the cost of a list that takes one client at a time, where each client is at least one request.
const maxPartsPerPage = 3

// clientSplit reads a list in groups of clients. Records with no client, or with
// one that is not listed, are in no group, so the groups' counts must add up to the whole.
type clientSplit struct {
	*loader
	ids []string

	mu     sync.Mutex
	groups []group // that have been read
}

// group is some clients, and how many records ScalePad counted for them.
type group struct {
	ids     []string
	records int
	edited  bool // a record may have joined it while another left, which hides a third behind the cursor
}

func recordsIn(groups []group) (sum int) {
	for _, g := range groups {
		sum += g.records
	}
	return sum
}

func (l *loader) byClient(ctx context.Context) error {
	clients := l.read.Clients
	ids, err := l.clientIDs(ctx)
	// Each group costs a request more. With too many of them, the rate limit makes the split slower than one cursor.
	mostGroups := min(maxPartsPerPage, l.speedup()-1) * float64(l.total/l.pageSize)
	if err != nil || len(ids) < 2 || float64(len(ids)/clients.AtOnce) > mostGroups {
		return errors.Join(ctx.Err(), errNoSplit)
	}
	s := &clientSplit{loader: l, ids: ids}
	wanted := 2 * l.total / l.partSize(l.total)
	if err := s.readGroups(ctx, min(len(ids)/max(wanted, 1)+1, clients.AtOnce), ids); err != nil {
		return err
	}
	counted, missing, err := s.countAll(ctx)
	if err == nil && missing > 0 {
		err = s.findUngrouped(ctx, missing)
	}
	if err == nil && (recordsIn(counted) != recordsIn(s.groups) || l.lacksOld()) {
		err = s.rereadGrown(ctx, counted)
	}
	// Records of different groups may share a key, or a group may have been refused again.
	if err == nil && l.records.counted() < max(recordsIn(s.groups), recordsIn(counted))+missing {
		return errNoSplit
	}
	return err
}

func (l *loader) clientIDs(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, l.entry.cache.PageTimeout)
	defer cancel()
	ids, err := l.read.Clients.IDs(ctx)
	slices.Sort(ids)
	return slices.Compact(ids), err
}

func (s *clientSplit) readGroups(ctx context.Context, size int, ids []string) error {
	groups := slices.Collect(slices.Chunk(ids, size))
	return s.each(ctx, len(groups), func(ctx context.Context, i int) error { return s.readGroup(ctx, groups[i]) })
}

// readGroup halves a group that is too large, and reads one large client from both ends.
func (s *clientSplit) readGroup(ctx context.Context, ids []string) error {
	part := Part{Clients: ids}
	if s.read.SortsByID {
		part.Sort = "id"
	}
	rising, err := s.open(ctx, part)
	if err != nil {
		s.note(group{ids: ids})
		return ignoreRefusedClient(err)
	}
	isLarge := rising.left() > s.partSize(s.total)
	if isLarge && len(ids) > 1 {
		return s.readGroups(ctx, (len(ids)+1)/2, ids)
	}
	falling := rising
	defer func() { s.note(group{ids, rising.least, rising.changes.edited || falling.changes.edited}) }()
	if !isLarge || !s.read.SortsByID {
		err := rising.finish(ctx)
		if fault.KindOf(err) == fault.Incomplete {
			return errNoSplit
		}
		return err
	}
	if falling, err = s.open(ctx, Part{Clients: ids, Sort: "-id"}); err != nil {
		return err
	}
	return s.readFromBothEnds(ctx, [2]*chain{rising, falling}, 0, (*chain).ended)
}

func (s *clientSplit) note(read group) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.groups = append(s.groups, read)
}

// ignoreRefusedClient treats a client that the product does not know, or has no licence for, as having no records.
// If it does have some, the groups will not add up to the whole.
func ignoreRefusedClient(err error) error {
	if status := fault.From(err).Status; status == http.StatusForbidden || status == http.StatusNotFound {
		return nil
	}
	return err
}

// countAll counts every client's records, and those that are in no group. The groups were read over some time,
// in which records may have come and gone, so it counts again between two counts of the whole.
func (s *clientSplit) countAll(ctx context.Context) (counted []group, missing int, err error) {
	before, err := s.count(ctx, Part{})
	if err != nil {
		return nil, 0, err
	}
	if counted = s.groups; recordsIn(counted) == before && before == s.total && !s.lacksOld() {
		return counted, 0, nil // the counts add up and nothing shows a change
	}
	if s.read.Clients.AtOnce > 1 {
		counted = nil
		for ids := range slices.Chunk(s.ids, s.read.Clients.AtOnce) {
			counted = append(counted, group{ids: ids})
		}
	}
	// The longer a count takes, the less likely that the list stands still for it. So a costly one is tried only once.
	for range min(max(s.total/s.pageSize/len(counted), 1), maxTries) {
		if counted, err = s.recount(ctx, counted); err != nil {
			return nil, 0, err
		}
		after, err := s.count(ctx, Part{})
		switch missing := after - recordsIn(counted); {
		case err != nil:
			return nil, 0, err
		case after == before && missing >= 0:
			return counted, missing, nil
		case after == before: // the groups overlap, so ScalePad does not filter as we thought
			return nil, 0, errNoSplit
		}
		before = after
	}
	return nil, 0, errNoSplit
}

// recount returns the same groups, in the same order, with the counts that they have now.
func (s *clientSplit) recount(ctx context.Context, groups []group) ([]group, error) {
	now := make([]group, len(groups))
	return now, s.each(ctx, len(groups), func(ctx context.Context, i int) error {
		// A small client's records cost the same one request as their count, and show one that has taken another's place.
		isSmall := len(groups[i].ids) == 1 && groups[i].records <= s.pageSize
		got, err := s.page(ctx, Part{Clients: groups[i].ids, CountOnly: !isSmall}, "")
		if now[i] = (group{ids: groups[i].ids, records: got.Total}); got.Total < 0 {
			return errNoSplit
		}
		return ignoreRefusedClient(err)
	})
}

// rereadGrown reads again the groups that have more records than when they were read. A record may have moved to one
// from a group that was read later, or ScalePad may have refused the group for a moment.
func (s *clientSplit) rereadGrown(ctx context.Context, now []group) (err error) {
	read := s.groups
	if s.read.Clients.AtOnce > 1 { // countAll's groups were larger ones
		if now, err = s.recount(ctx, read); err != nil {
			return err
		}
	}
	s.groups = nil
	lacksOld := s.lacksOld()
	return s.each(ctx, len(read), func(ctx context.Context, i int) error {
		if now[i].records > read[i].records || lacksOld && read[i].edited {
			return s.readGroup(ctx, read[i].ids)
		}
		s.note(now[i])
		return nil
	})
}

// findUngrouped looks for the records with no client at both ends of the list as sorted by client, where databases put nulls.
func (s *clientSplit) findUngrouped(ctx context.Context, missing int) error {
	path, ungrouped := s.read.Clients.Path, map[key]bool{}
	if path == "" {
		return errNoSplit
	}
	for _, order := range []string{path, "-" + path} {
		if s.read.SortsByID {
			order += ",id"
		}
		c, err := s.open(ctx, Part{Sort: order})
		for ; err == nil; err = c.next(ctx) {
			isUngrouped := false
			for i, record := range c.last.Records {
				_, listed := slices.BinarySearch(s.ids, gjson.Get(record, path).String())
				if isUngrouped = !listed; isUngrouped {
					ungrouped[c.last.keys[i]] = true
				}
			}
			if len(ungrouped) >= missing {
				return nil
			}
			if !isUngrouped || c.ended() {
				break
			}
		}
		if err != nil {
			return err
		}
	}
	return errNoSplit
}
