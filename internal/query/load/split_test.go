package load_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/test/harness"
)

func historyNames() []string {
	return slices.Sorted(maps.Keys(histories(rand.New(rand.NewPCG(0, 0)), 0)))
}

// The rate limit lets 250 requests through in 29.5 s, as each holds its place for 5 s after an answer that takes 0.9 s.
func TestFiftyThousandRecordsLoadInOneCall(t *testing.T) {
	harness.SkipUnderRace(t, "it loads many records")
	if testing.Short() {
		t.Skip("loads half a million records")
	}
	const records, pages = 50_000, 250
	for _, name := range historyNames() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				random := rand.New(rand.NewPCG(1, 2))
				s, start := newScalePad(random, records, 200, histories(random, records)[name]), time.Now()
				for _, r := range s.records[:150] {
					r.client = 0
				}
				wantEachOnce(t, mustLoad(t, newCache(t), load.Order{}, s.core()), s.records)
				t.Logf("%d requests in %s", s.sent(), time.Since(start).Round(time.Second/10))
				limit := 44 * time.Second
				if name == "one time for all" { // two ways of splitting fail first
					limit = 49 * time.Second
				}
				if s.sent() > pages*5/4 || time.Since(start) > limit {
					t.Errorf("want at most 1.25 times %d requests, within %s", pages, limit)
				}
			})
		})
	}
}

// churn removes, adds and updates records at random moments, often two things at once. It returns the records that stayed.
// A new record comes first in a list with no sort. If it came behind a cursor just as one went before it, no count would show the gap.
func churn(ctx context.Context, s *scalePad, random *rand.Rand, over time.Duration) (stayed func() []*record) {
	original, removed, done := slices.Clone(s.records), map[*record]bool{}, make(chan struct{})
	go func() {
		defer close(done)
		for i := range 10 {
			select {
			case <-time.After(time.Duration(random.Int64N(int64(over / 5)))):
			case <-ctx.Done():
				return
			}
			s.edit(func() {
				gone := random.IntN(len(s.records))
				removed[s.records[gone]] = true
				s.records = slices.Delete(s.records, gone, gone+1)
				s.records[random.IntN(len(s.records))].updated = time.Now().Unix()
			})
			time.Sleep(time.Duration(random.IntN(3)) * time.Second)
			s.edit(func() {
				added := &record{id: -1 - i, client: 1 + random.IntN(s.clients), created: time.Now().Unix(), updated: time.Now().Unix()}
				s.records = slices.Insert(s.records, 0, added)
			})
		}
	}()
	return func() []*record {
		<-done
		return slices.DeleteFunc(original, func(r *record) bool { return removed[r] })
	}
}

func TestASplitLoadGivesExactlyTheRecordsOfAPlainOne(t *testing.T) {
	names := historyNames()
	for seed := range uint64(80) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				random := rand.New(rand.NewPCG(seed, 13))
				records, history := 300+random.IntN(2000), names[random.IntN(len(names))]
				s := newScalePad(random, records, 20, histories(random, records)[history])
				pace := rand.New(rand.NewPCG(seed, 14))
				s.latency = func() time.Duration { return time.Duration(300+pace.IntN(1200)) * time.Millisecond }
				for _, r := range s.records[:random.IntN(3)*random.IntN(30)] {
					r.client = 0
				}
				kind := random.IntN(7)
				read := []load.Read{s.plain(), s.byClient(1), s.byClient(100), s.core(), s.core(), s.core(), s.faceted()}[kind]
				stayed, changes := func() []*record { return s.records }, random.IntN(2) == 0
				if changes {
					stayed = churn(t.Context(), s, random, 20*time.Second)
				}
				t.Logf("%d records, %s, kind %d, changes %t", records, history, kind, changes)
				set := mustLoad(t, newCache(t), load.Order{}, read)
				if wantEachOnce(t, set, stayed()); !changes && set.Rows != records {
					t.Errorf("got %d records, want %d", set.Rows, records)
				}
			})
		})
	}
}

func TestManyClientsCostFewExtraRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const pages = 30
		s := evenList(20 * pages)
		s.clients = 1000
		for i, r := range s.records {
			r.client = 1 + i*7%s.clients
		}
		if wantEachOnce(t, mustLoad(t, newCache(t), load.Order{}, s.byClient(100)), s.records); s.sent() > pages*3/2 {
			t.Errorf("%d requests for %d pages", s.sent(), pages)
		}
	})
}

func evenList(records int) *scalePad {
	random := rand.New(rand.NewPCG(1, 2))
	return newScalePad(random, records, 20, histories(random, records)["even"])
}

func TestARangeOfTimeLoadsThatRangeAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, start := evenList(24_000), time.Now()
		quarter := load.TimeField{Path: "created_at", From: time.Unix(firstDay+year, 0), Before: time.Unix(firstDay+year*5/4, 1)}
		read := load.Read{Times: []load.TimeField{quarter}, Page: func(ctx context.Context, part load.Part, cursor string) (load.Page, error) {
			if part.Field != "" {
				return s.page(ctx, part, cursor)
			}
			page, err := s.page(ctx, load.Part{Field: "created_at", From: quarter.From, Sort: "created_at"}, cursor)
			page.Total = -1
			return page, err
		}}
		want := slices.DeleteFunc(slices.Clone(s.records), func(r *record) bool { return r.created < quarter.From.Unix() || r.created > quarter.Before.Unix() })
		set := mustLoad(t, newCache(t), load.Order{}, read)
		if wantEachOnce(t, set, want); set.Rows != len(want) || s.sent() > len(want)/20*4/3 || time.Since(start) > 30*time.Second {
			t.Errorf("got %d records of %d, with %d requests in %s", set.Rows, len(want), s.sent(), time.Since(start))
		}
	})
}

func TestAListIsReadPlainlyWhereSplittingDoesNotPayOrWork(t *testing.T) {
	for name, test := range map[string]struct {
		latency time.Duration
		refuses func(load.Part) bool
		extra   int
	}{
		"quick pages":           {latency: 50 * time.Millisecond},
		"every part is refused": {time.Second, func(part load.Part) bool { return part.Field != "" || part.Clients != nil }, 30},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := evenList(1000)
			s.latency, s.refuses = func() time.Duration { return test.latency }, test.refuses
			if wantEachOnce(t, mustLoad(t, newCache(t), load.Order{}, s.core()), s.records); s.sent() > 50+test.extra {
				t.Errorf("%s: %d requests for 50 pages", name, s.sent())
			}
		})
	}
}

func TestAFilterThatScalePadIgnoresLosesNoRecord(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := evenList(1000)
		read := s.core()
		read.Clients, read.Page = nil, func(ctx context.Context, part load.Part, cursor string) (load.Page, error) {
			return s.page(ctx, load.Part{Sort: part.Sort}, cursor)
		}
		wantEachOnce(t, mustLoad(t, newCache(t), load.Order{}, read), s.records)
	})
}
