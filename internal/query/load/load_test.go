package load_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/memory"
	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/telemetry"
	"scalepad-mcp/test/harness"
)

// list is a paged read whose every page takes a second.
type list struct {
	pages    []load.Page
	requests atomic.Int32
	failure  func(page int) error
}

// numbered returns a list of pages with one record each. The records have dates, so no page is read twice.
func numbered(pages int) *list {
	made := &list{}
	for i := range pages {
		made.pages = append(made.pages, load.Page{Records: []string{fmt.Sprintf(`{"id":%d,"created_at":"1995-01-01T00:00:00Z"}`, i)}, Next: strconv.Itoa(i + 1), Total: pages})
	}
	made.pages[pages-1].Next = ""
	return made
}

func (l *list) page(ctx context.Context, _ load.Part, cursor string) (load.Page, error) {
	number, _ := strconv.Atoi(cursor)
	select {
	case <-time.After(time.Second):
	case <-ctx.Done():
		return load.Page{}, ctx.Err()
	}
	l.requests.Add(1)
	if l.failure != nil && l.failure(number) != nil {
		return load.Page{}, l.failure(number)
	}
	return l.pages[number], nil
}

// watcher counts what the cache tells telemetry.
type watcher struct{ background atomic.Int32 }

func (*watcher) CacheLookup(context.Context, telemetry.CacheUse) {}

func (w *watcher) StartBackgroundLoad(context.Context) func(error) {
	w.background.Add(1)
	return func(error) { w.background.Add(-1) }
}

func newCache(t *testing.T) *load.Cache { return newCacheOf(t, memory.DefaultBytes) }

func newCacheOf(t *testing.T, bytes int) *load.Cache {
	cache := load.NewCache(load.Options{
		Budget: memory.New(bytes), Telemetry: &watcher{}, PageTimeout: time.Minute, RequestsPerSecond: 50.0 / 6,
		Contain: func(_ context.Context, work func() error) error { return work() },
	})
	t.Cleanup(cache.Close)
	return cache
}

func inBackground(cache *load.Cache) int { return int(cache.Telemetry.(*watcher).background.Load()) }

func mustLoad(t *testing.T, cache *load.Cache, order load.Order, read load.Read) *load.Set {
	t.Helper()
	job := cache.Begin(order)
	defer job.End()
	set, err := job.Load(t.Context(), read)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// giveUp is a call that ends after so long. It returns how far it got.
func (l *list) giveUp(t *testing.T, cache *load.Cache, order load.Order, after time.Duration) load.Status {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), after)
	defer cancel()
	job := cache.Begin(order)
	defer job.End()
	if _, err := l.load(ctx, job); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the call to end first", err)
	}
	return job.Status()
}

func (l *list) load(ctx context.Context, job *load.Job) (*load.Set, error) {
	return job.Load(ctx, load.Read{Key: fmt.Sprintf("%p", l), Page: l.page})
}

// cost loads the list whole, and returns the requests that this took.
func (l *list) cost(t *testing.T, cache *load.Cache, order load.Order) int {
	t.Helper()
	before := l.requests.Load()
	job := cache.Begin(order)
	defer job.End()
	if set, err := l.load(t.Context(), job); err != nil || set.Rows != len(l.pages) {
		t.Errorf("got %v, %v; want %d records", set, err, len(l.pages))
	}
	return int(l.requests.Load() - before)
}

func page(next string, total int, records ...string) load.Page {
	return load.Page{Records: records, Next: next, Total: total}
}

func TestALoadIsExactOrFails(t *testing.T) {
	const a, b, c = `{"id":"a"}`, `{"id":"b"}`, `{"id":"c"}`
	idle := numbered(50).pages
	for i := range idle {
		idle[i].Records = []string{a}
	}
	for _, test := range []struct {
		name  string
		pages []load.Page
		want  string
		kind  fault.Kind
	}{
		{"no records", []load.Page{page("", 0)}, "", fault.OK},
		{"an empty page on the way", []load.Page{page("1", -1, a), page("2", -1), page("", -1, b)}, a + b, fault.OK},
		{"a repeated id", []load.Page{page("1", 3, a, b), page("", 3, `{"id":"b","v":2}`, c)}, a + b + c, fault.OK},
		{"no id", []load.Page{page("1", -1, `{"id":null,"v":1}`), page("", -1, `{"id":null,"v":1}`, `{"id":null,"v":2}`)}, `{"id":null,"v":1}{"id":null,"v":2}`, fault.OK},
		{"two things that look alike", []load.Page{page("", 2, `{"v":1}`, `{"v":1}`)}, `{"v":1}{"v":1}`, fault.OK},
		{"a copy that ScalePad counts", []load.Page{page("", 2, a, a)}, a, fault.OK},
		{"a count of what is left", []load.Page{page("1", 3, a), page("2", 2, b), page("", 1, c)}, a + b + c, fault.OK},
		{"a count on the first page only", []load.Page{page("1", 3, a), page("2", 0, b), page("", 0, c)}, a + b + c, fault.OK},
		{"the same, and a page is missing", []load.Page{page("1", 3, a), page("", 0, b)}, "", fault.Incomplete},
		{"none of 0, in the middle", []load.Page{page("1", 3, a), page("2", 3, b), page("", 0)}, "", fault.Incomplete},
		{"a list with bounds that ends early", []load.Page{{Records: []string{a}, Total: -1, TotalWithSkipped: 9}}, "", fault.Incomplete},
		{"a list that its bound ends", []load.Page{{Records: []string{a}, Skipped: 1, Total: -1, TotalWithSkipped: 9}}, a, fault.OK},
		{"an id that is not unique", []load.Page{page("", 2, a, `{"id":"a","v":2}`)}, a + `{"id":"a","v":2}`, fault.OK},
		{"a record added meanwhile", []load.Page{page("1", 2, a), page("", 3, a, b)}, a + b, fault.OK},
		{"a repeat in the place of a record", []load.Page{page("1", 4, a, b), page("", 4, b, c)}, "", fault.Incomplete},
		{"a list that ends early", []load.Page{page("", 130, a)}, "", fault.Incomplete},
		{"a cursor that loops", []load.Page{page("1", -1, a), page("2", -1, b), page("1", -1, c)}, "", fault.Upstream},
		{"new cursors and nothing new", idle, "", fault.Upstream},
		{"a total past the limit", []load.Page{page("1", load.MaxRows+1, a)}, "", fault.LimitExceeded},
	} {
		synctest.Test(t, func(t *testing.T) {
			set, err := (&list{pages: test.pages}).load(t.Context(), newCache(t).Begin(load.Order{}))
			var got strings.Builder
			if set != nil {
				for record := range set.Records() {
					got.WriteString(record.Raw)
				}
			}
			if got.String() != test.want || fault.KindOf(err) != test.kind {
				t.Errorf("%s: got %s, %v; want %s, %s", test.name, &got, err, test.want, test.kind)
			}
		})
	}
}

func TestAFailedLoadGoesOnOrStartsOver(t *testing.T) {
	for kind, wantRequests := range map[fault.Kind]int{fault.Upstream: 2, fault.RateLimited: 2, fault.Rejected: 5} {
		synctest.Test(t, func(t *testing.T) {
			cache, source := newCache(t), numbered(5)
			source.failure = func(page int) error {
				if page == 3 {
					return fault.New(kind, "no")
				}
				return nil
			}
			_, err := source.load(t.Context(), cache.Begin(load.Order{}))
			if partial, ok := errors.AsType[*load.Partial](err); !ok || partial.Rows != 3 || partial.Expected != 5 || fault.KindOf(err) != kind {
				t.Errorf("%s: got %#v, want 3 of 5", kind, err)
			}
			if source.failure = nil; source.cost(t, cache, load.Order{}) != wantRequests {
				t.Errorf("%s: the next load did not take %d requests", kind, wantRequests)
			}
		})
	}
}

func TestALoadOfManyCallsAsksForEachPageOnce(t *testing.T) {
	for _, refresh := range []load.Freshness{load.Recent, load.Refresh} {
		synctest.Test(t, func(t *testing.T) {
			cache, small, large := newCache(t), numbered(2), numbered(600) // twice MaxAge
			for range 20 {
				ctx, cancel := context.WithTimeout(t.Context(), 49500*time.Millisecond)
				job := cache.Begin(load.Order{Freshness: refresh})
				_, errSmall := small.load(ctx, job)
				_, errLarge := large.load(ctx, job)
				if cancel(); errors.Join(errSmall, errLarge) == nil {
					break
				}
				job.Suspend()
				job.End()
			}
			if small.requests.Load() != 2 || large.requests.Load() != 600 {
				t.Errorf("freshness %d: %d and %d requests, want 2 and 600", refresh, small.requests.Load(), large.requests.Load())
			}
		})
	}
}

func everything(*catalog.Tool) bool { return true }

func TestWhatTheCacheKeeps(t *testing.T) {
	for _, test := range []struct {
		name    string
		between func(*load.Cache)
		order   load.Order
		want    int
	}{
		{"a follow-up", func(*load.Cache) { time.Sleep(load.MaxAge - time.Second/2) }, load.Order{}, 0},
		{"too late", func(*load.Cache) { time.Sleep(load.MaxAge) }, load.Order{}, 3},
		{"a refresh", func(*load.Cache) {}, load.Order{Freshness: load.Refresh}, 3},
		{"another tenant", func(*load.Cache) {}, load.Order{Tenant: load.Tenant{1}}, 3},
		{"a write", func(c *load.Cache) { c.Forget(load.Tenant{}, everything) }, load.Order{}, 3},
		{"a write to something else", func(c *load.Cache) { c.Forget(load.Tenant{}, func(*catalog.Tool) bool { return false }) }, load.Order{}, 0},
		{"a fresh read", func(*load.Cache) {}, load.Order{Freshness: load.Fresh}, 3},
		{"a 401", func(c *load.Cache) { c.Revoke(load.Tenant{}, nil, "") }, load.Order{}, 3},
		{"a 401 for the tenant's other credentials", func(c *load.Cache) { c.Revoke(load.Tenant{}, nil, "other") }, load.Order{}, 0},
		{"another tenant's write", func(c *load.Cache) { c.Forget(load.Tenant{1}, everything) }, load.Order{}, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			cache, source := newCache(t), numbered(3)
			source.cost(t, cache, load.Order{})
			test.between(cache)
			if got := source.cost(t, cache, test.order); got != test.want {
				t.Errorf("%s: %d requests, want %d", test.name, got, test.want)
			}
		})
	}
}

func TestAWriteDropsALoadInFlight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache, source := newCache(t), numbered(3)
		time.AfterFunc(1500*time.Millisecond, func() { cache.Forget(load.Tenant{}, everything) })
		source.cost(t, cache, load.Order{})
		if got := source.cost(t, cache, load.Order{}); got != 3 {
			t.Errorf("%d requests after the write, want 3", got)
		}
	})
}

func TestIdenticalLoadsShareTheirRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache, source := newCache(t), numbered(10)
		var group sync.WaitGroup
		group.Go(func() { // its cancellation must not fail the others
			ctx, cancel := context.WithTimeout(t.Context(), 2500*time.Millisecond)
			defer cancel()
			if _, err := source.load(ctx, cache.Begin(load.Order{})); err == nil {
				t.Error("the load outlasted its context")
			}
		})
		for range 20 {
			group.Go(func() { source.cost(t, cache, load.Order{}) })
		}
		if group.Wait(); source.requests.Load() != 10 {
			t.Errorf("%d requests, want 10", source.requests.Load())
		}
	})
}

func TestAFullCacheTakesFromTheLargestTenant(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache, modest, greedy := newCacheOf(t, 20_000), load.Order{Tenant: load.Tenant{1}}, load.Order{}
		kept := numbered(1)
		kept.cost(t, cache, modest)
		var flood []*list
		for i := range 50 {
			flood = append(flood, numbered(1))
			flood[i].cost(t, cache, greedy)
		}
		if got := []int{kept.cost(t, cache, modest), flood[49].cost(t, cache, greedy), flood[0].cost(t, cache, greedy)}; !slices.Equal(got, []int{0, 0, 1}) {
			t.Errorf("requests for the other tenant's, the newest and the oldest: %v, want [0 0 1]", got)
		}
	})
}

func TestALoadGoesOnAfterItsCallForABoundedTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache, short, endless := newCache(t), numbered(100), numbered(1000)
		want := load.Status{Rows: 40, Expected: 100, Left: time.Minute, Advanced: true, Running: true}
		if got := short.giveUp(t, cache, load.Order{}, 40500*time.Millisecond); got != want || inBackground(cache) != 1 {
			t.Errorf("got %+v with %d loads in the background, want %+v and 1", got, inBackground(cache), want)
		}
		time.Sleep(load.MaxAge + 30*time.Second) // which is within MaxAge of its end
		if short.cost(t, cache, load.Order{}) != 0 || short.requests.Load() != 100 {
			t.Errorf("%d requests, want 100, all before the second call", short.requests.Load())
		}

		endless.giveUp(t, cache, load.Order{}, 1500*time.Millisecond)
		time.Sleep(time.Hour)
		if inUse, parked := cache.Budget.Usage(); endless.requests.Load() != 301 || inUse+parked+inBackground(cache) != 0 {
			t.Errorf("%d requests, want 301; %d bytes and %d loads are left", endless.requests.Load(), inUse+parked, inBackground(cache))
		}
	})
}

func TestBackgroundLoadsAreFewAndEndAtShutdown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache := newCache(t)
		var last *list
		for range load.MaxBackground + 1 {
			last = numbered(200)
			last.giveUp(t, cache, load.Order{}, 1500*time.Millisecond)
		}
		if time.Sleep(time.Minute); inBackground(cache) != load.MaxBackground || last.requests.Load() != 2 {
			t.Errorf("%d loads go on, and the one too many made %d requests", inBackground(cache), last.requests.Load())
		}
		start := time.Now()
		if cache.Close(); time.Since(start) > 0 || inBackground(cache) != 0 {
			t.Errorf("closing took %s and left %d loads", time.Since(start), inBackground(cache))
		}
	})
}

func TestARefreshNeverGetsAnotherCallsLoad(t *testing.T) {
	for _, second := range []load.Freshness{load.Refresh, load.Fresh} {
		for _, pause := range []time.Duration{time.Second, time.Minute} { // the first is under way; it is done
			synctest.Test(t, func(t *testing.T) {
				cache, source := newCache(t), numbered(10)
				source.giveUp(t, cache, load.Order{Freshness: load.Refresh}, 2500*time.Millisecond)
				time.Sleep(pause)
				began := time.Now()
				set := mustLoad(t, cache, load.Order{Freshness: second}, load.Read{Key: fmt.Sprintf("%p", source), Page: source.page})
				if set.Started.Before(began) || time.Since(began) != 10*time.Second {
					t.Errorf("freshness %d after %s: got a load that began %s earlier", second, pause, began.Sub(set.Started))
				}
			})
		}
	}
}

func TestALoadThatIsWantedIsNotEvicted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache, wanted := newCacheOf(t, 40_000), numbered(100)
		wanted.giveUp(t, cache, load.Order{}, 1500*time.Millisecond)
		for range 60 {
			numbered(1).cost(t, cache, load.Order{Tenant: load.Tenant{1}})
		}
		if wanted.cost(t, cache, load.Order{}); wanted.requests.Load() != 100 {
			t.Errorf("%d requests, want 100", wanted.requests.Load())
		}
	})
}

func TestALoadWithNoRoomIsRefusedAndGoesOnLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache, source := newCacheOf(t, 40_000), numbered(100)
		hog := cache.Budget.Claim(load.Tenant{})
		if err := hog.Grow(26_000); err != nil {
			t.Fatal(err)
		}
		job := cache.Begin(load.Order{})
		_, err := source.load(t.Context(), job)
		job.End()
		hog.Release()
		if rest := source.cost(t, cache, load.Order{}); fault.KindOf(err) != fault.RateLimited || rest > 90 {
			t.Errorf("got %v, and then %d more requests for 100 pages", err, rest)
		}
	})
}

func TestARecordCountsOnceByItsOwnKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := &list{pages: []load.Page{page("1", 2, `{"task_id":"a","v":1}`), page("", 2, `{"task_id":"a","v":2}`, `{"task_id":"b"}`)}}
		if set := mustLoad(t, newCache(t), load.Order{}, load.Read{Identity: "task_id", Page: source.page}); set.Rows != 2 || set.Repeats != 1 {
			t.Errorf("got %d records and %d repeats, want 2 and 1", set.Rows, set.Repeats)
		}
	})
}

func TestAKeyThatIsNotUniqueLosesNoRecord(t *testing.T) {
	for identity, requests := range map[string]int32{"[device,job]": 3, "device": 7} {
		synctest.Test(t, func(t *testing.T) {
			source := &list{pages: []load.Page{page("1", 2, `{"device":"a","job":"files"}`), page("", 2, `{"device":"a","job":"image"}`)}}
			if set := mustLoad(t, newCache(t), load.Order{}, load.Read{Identity: identity, Page: source.page}); set.Rows != 2 || source.requests.Load() != requests {
				t.Errorf("by %s: got %d records from %d requests, want 2 from %d", identity, set.Rows, source.requests.Load(), requests)
			}
		})
	}
}

func TestTheByteLimitCoversAllReads(t *testing.T) {
	harness.SkipUnderRace(t, "it loads many records")
	synctest.Test(t, func(t *testing.T) {
		const share = 16
		noise := make([]byte, load.MaxBytes/share) // which does not compress
		_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
		large := &list{pages: []load.Page{page("", 1, `"`+base64.StdEncoding.EncodeToString(noise)+`"`)}}
		job, reads := newCache(t).Begin(load.Order{}), 0
		var err error
		for ; err == nil && reads < share; reads++ {
			_, err = job.Load(t.Context(), load.Read{Key: strconv.Itoa(reads), Page: large.page})
		}
		if fault.KindOf(err) != fault.LimitExceeded || reads < share*3/4 {
			t.Errorf("read %d of %d: got %v, want a refusal of one of the last", reads, share, err)
		}
	})
}

func TestProgressAndTheRowLimitCoverAllReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var heard []string
		job := newCache(t).Begin(load.Order{Progress: func(done, total int, _ string) { heard = append(heard, fmt.Sprint(done, "/", total)) }})
		_, first := numbered(2).load(t.Context(), job)
		_, second := numbered(1).load(t.Context(), job)
		if got := strings.Join(heard, " "); got != "1/2 2/2 3/3" || errors.Join(first, second) != nil {
			t.Errorf("heard %s, with %v and %v", got, first, second)
		}
		large := &list{pages: []load.Page{page("1", load.MaxRows-2, "1")}}
		if _, err := large.load(t.Context(), job); fault.KindOf(err) != fault.LimitExceeded {
			t.Errorf("got %v, want a refusal", err)
		}
	})
}
