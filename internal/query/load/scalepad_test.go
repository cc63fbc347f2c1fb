package load_test

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/scalepad/ratelimit"
)

const (
	year     = 365 * 24 * 3600
	firstDay = 800_000_000 // in 1995, before the day on which synctest's clock starts
)

type record struct {
	id, client       int // client 0 is none
	created, updated int64
	kinds            [2]int // its values of the facets "0" and "1"
}

func (r *record) json() string {
	stamp := func(second int64) string { return time.Unix(second, 0).UTC().Format(time.RFC3339) }
	client := "null"
	if r.client > 0 {
		client = `{"id":"` + strconv.Itoa(r.client) + `"}`
	}
	return `{"id":` + strconv.Itoa(r.id) + `,"client":` + client + `,"created_at":"` + stamp(r.created) + `","updated_at":"` + stamp(r.updated) + `"}`
}

func (r *record) field(name string) int64 {
	switch name {
	case "created_at":
		return r.created
	case "updated_at":
		return r.updated
	case "client.id":
		return int64(r.client)
	default:
		return int64(r.id)
	}
}

// scalePad is one long list behind the real rate limiter. Its cursors are offsets, the kind that changes upset most.
type scalePad struct {
	pageSize, clients int
	latency           func() time.Duration
	limiter           *ratelimit.Limiter
	refuses           func(load.Part) bool

	mu       sync.Mutex
	records  []*record
	orders   map[string][]*record
	requests int
}

// newScalePad makes a list whose records have these times, and clients of very different sizes.
func newScalePad(random *rand.Rand, records, pageSize int, times func(i int) (created, updated int64)) *scalePad {
	s := &scalePad{pageSize: pageSize, clients: 150, limiter: ratelimit.New(), latency: func() time.Duration { return 900 * time.Millisecond }}
	for i, id := range random.Perm(records) {
		next := &record{id: id, client: 1 + int(float64(s.clients)*random.Float64()*random.Float64()*random.Float64())}
		next.created, next.updated = times(i)
		s.records = append(s.records, next)
	}
	random.Shuffle(records, func(i, j int) { s.records[i], s.records[j] = s.records[j], s.records[i] })
	return s
}

func (s *scalePad) edit(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.orders = nil
}

func (s *scalePad) sent() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

func (s *scalePad) sorted(sort string) []*record {
	if sort == "" {
		return s.records
	}
	if s.orders[sort] == nil {
		order, keys := slices.Clone(s.records), strings.Split(sort, ",")
		slices.SortStableFunc(order, func(a, b *record) int {
			for _, key := range keys {
				name, descending := strings.CutPrefix(key, "-")
				if order := cmp.Compare(a.field(name), b.field(name)); order != 0 && descending {
					return -order
				} else if order != 0 {
					return order
				}
			}
			return 0
		})
		if s.orders == nil {
			s.orders = map[string][]*record{}
		}
		s.orders[sort] = order
	}
	return s.orders[sort]
}

// travel waits for the rate limit and for the answer, and returns the time that the answer took.
func (s *scalePad) travel(ctx context.Context) (time.Duration, error) {
	permit, err := s.limiter.Wait(ctx, ratelimit.Rule{Allowance: 50, Window: 5 * time.Second}.Key("key"), ratelimit.Sender{Bulk: true})
	if err != nil {
		return 0, err
	}
	s.mu.Lock()
	s.requests++
	took := s.latency()
	s.mu.Unlock()
	select {
	case <-time.After(took):
		permit.Answered()
		return took, nil
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func (s *scalePad) page(ctx context.Context, part load.Part, cursor string) (load.Page, error) {
	took, err := s.travel(ctx)
	if err != nil {
		return load.Page{}, err
	}
	if s.refuses != nil && s.refuses(part) {
		return load.Page{}, fault.New(fault.Rejected, "bad request")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	offset, _ := strconv.Atoi(cursor)
	matching := s.matching(part)
	page := load.Page{Took: took, Total: len(matching)}
	if !part.CountOnly {
		for _, r := range matching[min(offset, page.Total):min(offset+s.pageSize, page.Total)] {
			page.Records = append(page.Records, r.json())
		}
	}
	if offset+s.pageSize < page.Total {
		page.Next = strconv.Itoa(offset + s.pageSize)
	}
	return page, nil
}

// matching returns a part's records in its order.
func (s *scalePad) matching(part load.Part) []*record {
	all, from, before := s.sorted(part.Sort), part.From.Unix(), cmp.Or(part.Before, time.Unix(1<<40, 0)).Unix()
	switch {
	case part.Clients != nil:
		wanted := make([]bool, s.clients+1)
		for _, id := range part.Clients {
			client, _ := strconv.Atoi(id)
			wanted[client] = true
		}
		return slices.DeleteFunc(slices.Clone(all), func(r *record) bool { return !wanted[r.client] })
	case part.Among != nil:
		return slices.DeleteFunc(slices.Clone(all), func(r *record) bool {
			return slices.ContainsFunc(part.Among, func(facet load.Facet) bool {
				return !slices.Contains(facet.Values, strconv.Itoa(r.kinds[facet.Field[0]-'0']))
			})
		})
	case part.Field == "":
		return all
	case part.From.IsZero() && strings.HasPrefix(part.Sort, "-"+part.Field): // nearly every request of a long list
		return all[sort.Search(len(all), func(i int) bool { return all[i].field(part.Field) < before }):]
	}
	return slices.DeleteFunc(slices.Clone(all), func(r *record) bool { return r.field(part.Field) < from || r.field(part.Field) >= before })
}

// core can be split in every way, like Core's devices.
func (s *scalePad) core() load.Read {
	read := s.byClient(100)
	read.Times, read.SortsByID, read.Clients.Path = []load.TimeField{{Path: "created_at"}, {Path: "updated_at"}}, true, "client.id"
	return read
}

// byClient has no sort, like most of Lifecycle Manager's lists.
func (s *scalePad) byClient(atOnce int) load.Read {
	read := s.plain()
	read.Clients = &load.Clients{AtOnce: atOnce, IDs: func(ctx context.Context) (ids []string, err error) {
		for client := range s.clients {
			ids = append(ids, strconv.Itoa(client+1))
		}
		_, err = s.travel(ctx)
		return ids, err
	}}
	return read
}

// faceted gives each record a value of two filters, most often the first value, like Lifecycle Manager's devices.
func (s *scalePad) faceted() load.Read {
	random := rand.New(rand.NewPCG(3, 4))
	for _, r := range s.records {
		r.kinds = [2]int{[]int{0, 0, 0, 0, 0, 0, 0, 1, 2, 3}[random.IntN(10)], []int{0, 0, 0, 1, 1, 2, 3, 4, 5, 7}[random.IntN(10)]}
	}
	read := s.plain()
	read.Facets = &load.Facets{SortKey: "id", List: func(ctx context.Context) ([]load.Facet, error) {
		_, err := s.travel(ctx)
		return []load.Facet{{Field: "0", Values: strings.Fields("0 1 2 3")}, {Field: "1", Values: strings.Fields("0 1 2 3 4 5 6 7")}}, err
	}}
	return read
}

func (s *scalePad) plain() load.Read { return load.Read{Key: fmt.Sprintf("%p", s), Page: s.page} }

// wantEachOnce checks that the set holds every one of these records, and no record twice.
func wantEachOnce(t *testing.T, set *load.Set, records []*record) {
	t.Helper()
	found := map[int]bool{}
	for got := range set.Records() {
		found[int(got.Get("id").Int())] = true
	}
	missing := slices.DeleteFunc(slices.Clone(records), func(r *record) bool { return found[r.id] })
	if len(missing) > 0 || len(found) != set.Rows {
		t.Errorf("%d of %d records are missing, and %d are there twice", len(missing), len(records), set.Rows-len(found))
	}
}

// histories are ways in which the times of a list's records come about.
func histories(random *rand.Rand, records int) map[string]func(i int) (created, updated int64) {
	within := func(seconds int) int64 { return firstDay + random.Int64N(int64(seconds)) }
	lately := func() int64 { return 4*year + within(30*24*3600) }
	firstSync := func(percent int) func(int) (int64, int64) {
		return func(i int) (int64, int64) {
			if i < records*percent/100 {
				return firstDay - 1, lately()
			}
			return within(3 * year), lately()
		}
	}
	var onboardings []int64
	for range 12 {
		onboardings = append(onboardings, within(3*year))
	}
	return map[string]func(int) (int64, int64){
		"even": func(int) (int64, int64) { return within(3 * year), lately() },
		"growing": func(int) (int64, int64) {
			return firstDay + 3*year - min(int64(random.ExpFloat64()*year/3), 3*year), lately()
		},
		"a first sync of 10%":  firstSync(10),
		"a first sync of 20%":  firstSync(20),
		"a first sync of 80%":  firstSync(80),
		"one time for all":     func(int) (int64, int64) { return firstDay, firstDay },
		"nightly syncs":        func(int) (int64, int64) { return within(1000)*86400 - firstDay*86399, lately() },
		"a tie for each batch": func(i int) (int64, int64) { return firstDay + int64(i*30/records)*86400, lately() },
		"bursts of minutes": func(i int) (int64, int64) {
			if i%5 == 0 {
				return within(3 * year), lately()
			}
			return onboardings[int(12*random.Float64()*random.Float64())] + random.Int64N(600), lately()
		},
		"a tie in the middle": func(i int) (int64, int64) {
			if i%6 == 0 {
				return firstDay + year, lately()
			}
			return within(3 * year), lately()
		},
	}
}
