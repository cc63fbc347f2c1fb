package load_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/load"
)

// undated returns the read without its records' dates. It calls between after each answer.
func undated(read load.Read, between func()) load.Read {
	return changing(read, func(_ load.Part, _ string, page load.Page) load.Page {
		for i := range page.Records {
			page.Records[i] = strings.ReplaceAll(page.Records[i], "_at", "")
		}
		between()
		return page
	})
}

func TestRandomAddsAndRemovesHideNoRecord(t *testing.T) {
	const seeds = 500
	refused := 0
	for seed := range uint64(seeds) {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 21))
			s := evenList(21 + random.IntN([]int{420, 420, 1600}[seed%3])) // some are longer than maxConfirmedPages
			s.clients = 2
			for _, r := range s.records {
				r.client = 1 + random.IntN(5)/4
			}
			bothEnds := s.byClient(1)
			bothEnds.SortsByID = true
			read := []load.Read{s.plain(), s.plain(), s.byClient(1), bothEnds, s.faceted()}[seed%5]
			for _, r := range s.records {
				r.id *= 1000 // leaves room for the ids of added records
			}
			stayed, changes, oneIn := slices.Clone(s.records), 1+random.IntN(12), 1+random.IntN(10)
			change := func() {
				s.edit(func() {
					if changes == 0 || random.IntN(oneIn) > 0 {
						return
					}
					changes--
					at, kind := random.IntN(len(s.records)), random.IntN(5) // most often both, which no count shows
					gone := s.records[at]
					if kind != 0 {
						s.records = slices.Delete(s.records, at, at+1)
						stayed = slices.DeleteFunc(stayed, func(r *record) bool { return r == gone })
					}
					if kind != 1 {
						added := &record{id: 1000*random.IntN(len(s.records)) + 1 + changes, client: gone.client, kinds: gone.kinds}
						added.created = time.Now().Unix()
						s.records = slices.Insert(s.records, random.IntN(len(s.records)+1), added)
					}
				})
			}
			if seed%4 > 0 {
				read = undated(read, change)
			} else {
				read = changing(read, func(_ load.Part, _ string, page load.Page) load.Page { change(); return page })
			}
			set, err := newCache(t).Begin(load.Order{}).Load(t.Context(), read)
			if fault.KindOf(err) == fault.Incomplete {
				refused++
			} else if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			} else if wantEachOnce(t, set, stayed); t.Failed() {
				t.Fatalf("seed %d", seed)
			}
		})
	}
	if t.Logf("%d of %d loads were refused", refused, seeds); refused > seeds/50 {
		t.Error("want at most 2%")
	}
}

func TestAnEditWithNoDateHidesNoRecordOfAFilteredList(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := evenList(100)
		stayed := slices.Clone(s.records[1:])
		read := changing(s.plain(), func(_ load.Part, _ string, page load.Page) load.Page {
			for i := range page.Records {
				page.Records[i] = strings.Replace(page.Records[i], "updated_at", "other", 1)
			}
			if s.sent() == 2 {
				s.edit(func() { s.records = append(s.records[1:], &record{id: -1, created: firstDay}) })
			}
			return page
		})
		read.Filtered = true
		wantEachOnce(t, mustLoad(t, newCache(t), load.Order{}, read), stayed)
	})
}

func TestRecordsWithoutAKeyAreNeitherHiddenNorCountedTwice(t *testing.T) {
	for name, change := range map[string]func([]*record) []*record{
		"one leaves and one joins": func(records []*record) []*record { return append(records[1:], &record{id: -1}) },
		"one is edited":            func(records []*record) []*record { records[0].client++; return records },
	} {
		synctest.Test(t, func(t *testing.T) {
			s := evenList(100)
			read := undated(s.plain(), func() {
				if s.sent() == 2 {
					s.edit(func() { s.records = change(s.records) })
				}
			})
			read.Identity = "absent"
			t.Log(name)
			wantEachOnce(t, mustLoad(t, newCache(t), load.Order{}, read), s.records)
		})
	}
}

func TestARecordThatJoinsAtOneEndHidesNoneAtTheOther(t *testing.T) {
	for name, id := range map[string]int{"ahead of that end's cursor": 1301, "behind it": 2001} {
		synctest.Test(t, func(t *testing.T) {
			s := evenList(1000)
			slices.SortFunc(s.records, func(a, b *record) int { return a.id - b.id })
			for _, r := range s.records {
				r.client, r.id = 1, 2*r.id
			}
			s.clients = 2
			stayed := slices.Clone(s.records[1:])
			read := changing(s.byClient(1), func(part load.Part, cursor string, page load.Page) load.Page {
				s.edit(func() {
					if part.Sort == "id" && cursor == "100" && s.records[0].id == 0 {
						s.records = append(s.records[1:], &record{id: id, client: 1, created: time.Now().Unix()})
					}
				})
				return page
			})
			read.SortsByID = true
			t.Log(name)
			wantEachOnce(t, mustLoad(t, newCache(t), load.Order{}, read), stayed)
		})
	}
}

func TestWhatItCostsToConfirmAListWithoutDates(t *testing.T) {
	for name, test := range map[string]struct{ pages, requests int }{
		"one page":    {1, 1},
		"two pages":   {2, 3},
		"a long list": {60, 119},
	} {
		synctest.Test(t, func(t *testing.T) {
			s, start := evenList(20*test.pages), time.Now()
			read := undated(s.plain(), func() {})
			wantEachOnce(t, mustLoad(t, newCache(t), load.Order{}, read), s.records)
			if took := time.Since(start); s.sent() != test.requests || took > time.Duration(test.pages)*s.latency()*3/2 {
				t.Errorf("%s: %d requests in %s, want %d", name, s.sent(), took, test.requests)
			}
		})
	}
}

func TestAListWithoutDatesThatKeepsGrowingOrShrinkingLoads(t *testing.T) {
	for _, grows := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			s, requests := evenList(200), 0
			stayed := slices.Clone(s.records[50:])
			read := undated(s.plain(), func() {
				s.edit(func() {
					switch requests++; {
					case requests%4 > 0:
					case grows:
						s.records = slices.Insert(s.records, 0, &record{id: -requests})
					default:
						s.records = s.records[1:]
					}
				})
			})
			wantEachOnce(t, mustLoad(t, newCache(t), load.Order{}, read), stayed)
		})
	}
}

func TestCursorsThatWorkOnlyOnceFailNoLoadAndHideNoRecord(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := evenList(200)
		stayed := slices.Clone(s.records[1:])
		var valid sync.Map
		read := s.plain()
		read.Page = func(ctx context.Context, part load.Part, cursor string) (load.Page, error) {
			if _, isValid := valid.LoadAndDelete(cursor); !isValid && cursor != "" {
				return load.Page{}, fault.New(fault.Rejected, "bad cursor")
			}
			page, err := s.page(ctx, part, cursor)
			valid.Store(page.Next, true)
			return page, err
		}
		swap := func() {
			if s.sent() == 2 {
				s.edit(func() { s.records = append(s.records[1:], &record{id: -1}) })
			}
		}
		wantEachOnce(t, mustLoad(t, newCache(t), load.Order{}, undated(read, swap)), stayed)
	})
}
