package load_test

import (
	"context"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/test/harness"
)

// callAgain makes the same call of 50 s, 20 s apart, until it has the set. It returns how many calls that took.
func callAgain(t *testing.T, read load.Read, most int) (*load.Set, int) {
	t.Helper()
	cache := newCache(t)
	for calls := 1; ; calls++ {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Second)
		job := cache.Begin(load.Order{Freshness: load.Refresh})
		set, err := job.Load(ctx, read)
		job.Suspend()
		job.End()
		if cancel(); err == nil {
			return set, calls
		}
		if calls == most || !load.IsTransient(err) {
			t.Fatalf("call %d: %v", calls, err)
		}
		time.Sleep(20 * time.Second)
	}
}

// failing returns the read with each request failing where failure says so.
func failing(read load.Read, failure func(load.Part) error) load.Read {
	page := read.Page
	read.Page = func(ctx context.Context, part load.Part, cursor string) (load.Page, error) {
		got, err := page(ctx, part, cursor)
		if err == nil {
			err = failure(part)
		}
		return got, err
	}
	return read
}

func TestVeryLongListsFinishOnTheSlowestPages(t *testing.T) {
	harness.SkipUnderRace(t, "it loads many records")
	if testing.Short() {
		t.Skip("loads half a million records")
	}
	for name, test := range map[string]struct {
		records int
		history string
		sorted  bool
		within  time.Duration
	}{
		"split":                    {220_000, "growing", false, 4 * time.Minute},
		"sorted, so by one cursor": {220_000, "growing", true, 29 * time.Minute},
		"every time is the same":   {60_000, "one time for all", false, 5 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				random := rand.New(rand.NewPCG(1, 2))
				s, start := newScalePad(random, test.records, 200, histories(random, test.records)[test.history]), time.Now()
				s.latency = func() time.Duration { return 1500 * time.Millisecond }
				read := s.core()
				if read.Clients = nil; test.sorted {
					read = s.plain()
				}
				set, calls := callAgain(t, read, 30)
				t.Logf("%d requests in %s and %d calls", s.sent(), time.Since(start).Round(time.Second), calls)
				if wantEachOnce(t, set, s.records); s.sent() > test.records/200*5/4 || time.Since(start) > test.within {
					t.Errorf("want at most 1.25 times %d requests, within %s", test.records/200, test.within)
				}
			})
		})
	}
}

func TestASortThatAlwaysFailsDoesNotStopTheLoad(t *testing.T) {
	for _, kind := range []fault.Kind{fault.Upstream, fault.Timeout} {
		synctest.Test(t, func(t *testing.T) {
			s := evenList(600)
			set, _ := callAgain(t, failing(s.core(), func(part load.Part) error {
				if strings.HasPrefix(part.Sort, "-") {
					return fault.New(kind, "too slow to sort")
				}
				return nil
			}), 2)
			wantEachOnce(t, set, s.records)
		})
	}
}

func TestASplitLoadOutlivesFaults(t *testing.T) {
	for name, test := range map[string]struct {
		fails func(request int32, elapsed time.Duration) bool
		calls int
	}{
		"now and then": {func(request int32, _ time.Duration) bool { return request%40 == 0 }, 1},
		"an outage":    {func(_ int32, elapsed time.Duration) bool { return elapsed > 15*time.Second && elapsed < 90*time.Second }, 6},
	} {
		synctest.Test(t, func(t *testing.T) {
			s, start := evenList(4000), time.Now()
			var requests, served atomic.Int32
			set, _ := callAgain(t, failing(s.core(), func(load.Part) error {
				if test.fails(requests.Add(1), time.Since(start)) {
					return fault.New(fault.Upstream, "502")
				}
				served.Add(1)
				return nil
			}), test.calls)
			if wantEachOnce(t, set, s.records); served.Load() > 200*3/2 {
				t.Errorf("%s: %d pages were served for 200", name, served.Load())
			}
		})
	}
}

func TestAClientThatIsRefusedForAMomentIsNotLost(t *testing.T) {
	for _, atOnce := range []int{1, 100} {
		synctest.Test(t, func(t *testing.T) {
			s := evenList(2000)
			var refused atomic.Bool
			set, _ := callAgain(t, failing(s.byClient(atOnce), func(part load.Part) error {
				if slices.Contains(part.Clients, "20") && !refused.Swap(true) {
					return &fault.Error{Kind: fault.Unauthorized, Status: http.StatusForbidden}
				}
				return nil
			}), 3)
			wantEachOnce(t, set, s.records)
		})
	}
}

func TestARecordThatMovesToAnotherClientIsNotLost(t *testing.T) {
	for _, atOnce := range []int{1, 100} {
		synctest.Test(t, func(t *testing.T) {
			s := evenList(2000)
			var move sync.Once
			read := s.byClient(atOnce)
			read.Page = func(ctx context.Context, part load.Part, cursor string) (load.Page, error) {
				if slices.Contains(part.Clients, "20") && !part.CountOnly {
					time.Sleep(10 * time.Second) // by when the other clients have been read
					move.Do(func() {
						time.Sleep(time.Minute)
						last := slices.IndexFunc(s.records[100:], func(r *record) bool { return r.client == 20 })
						s.edit(func() { s.records[100+last].client = 99 })
					})
				}
				return s.page(ctx, part, cursor)
			}
			set, _ := callAgain(t, read, 5)
			wantEachOnce(t, set, s.records)
		})
	}
}

func TestAKeyThatTwoClientsShareLosesNoRecord(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := evenList(1000)
		read := s.byClient(100)
		read.Identity, read.Page = "key", func(ctx context.Context, part load.Part, cursor string) (load.Page, error) {
			page, err := s.page(ctx, part, cursor)
			for i, text := range page.Records {
				key := text[len(`{"id":`):strings.Index(text, ",")]
				if key == strconv.Itoa(s.records[500].id) {
					key = strconv.Itoa(s.records[900].id)
				}
				page.Records[i] = `{"key":` + key + "," + text[1:]
			}
			return page, err
		}
		s.records[500].client, s.records[900].client = 10, 90
		set, _ := callAgain(t, read, 10)
		wantEachOnce(t, set, s.records)
	})
}

func TestAListThatChangesTooMuchKeepsItsOwnKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		requests := 0
		// Each request finds more than a page gone, until the list settles. Then a task is edited as paging repeats it.
		read := load.Read{Identity: "task_id", Page: func(_ context.Context, _ load.Part, cursor string) (load.Page, error) {
			number, _ := strconv.Atoi(cursor)
			if requests++; requests <= 16 {
				return page(strconv.Itoa(number+1), 1000-10*requests, `{"task_id":`+strconv.Itoa(requests)+`}`), nil
			}
			return []load.Page{page("1", 2, `{"task_id":"a","v":1}`), page("", 2, `{"task_id":"a","v":2}`, `{"task_id":"b"}`)}[min(number, 1)], nil
		}}
		if _, err := newCache(t).Begin(load.Order{}).Load(t.Context(), read); fault.KindOf(err) != fault.Incomplete {
			t.Errorf("got %v; want a refusal, as only the key tells that a task came twice", err)
		}
	})
}

func TestOneClientAtATimeIsNeverSlowerThanOneCursor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, start := evenList(1200), time.Now()
		s.latency = func() time.Duration { return 250 * time.Millisecond }
		if wantEachOnce(t, mustLoad(t, newCache(t), load.Order{}, s.byClient(1)), s.records); time.Since(start) > 16*time.Second {
			t.Errorf("%d requests took %s, where 60 pages take 15 s", s.sent(), time.Since(start))
		}
	})
}

func TestChangesThatCancelOutInTheCountsHideNoRecordThatMovesToAnotherClient(t *testing.T) {
	for name, test := range map[string]struct{ atOnce, to, losesOne int }{
		"a record of the same small client goes": {1, 99, 99},
		"a record of another client goes":        {1, 3, 99},
		"a record of another group goes":         {100, 3, 99},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := evenList(2000)
				oneOf := func(client int) int {
					return 100 + slices.IndexFunc(s.records[100:], func(r *record) bool { return r.client == client })
				}
				var change sync.Once
				read := s.byClient(test.atOnce)
				read.Page = func(ctx context.Context, part load.Part, cursor string) (load.Page, error) {
					if slices.Contains(part.Clients, "20") {
						time.Sleep(10 * time.Second)
						change.Do(func() {
							time.Sleep(time.Minute) // by when the other clients have been read
							s.edit(func() {
								gone := oneOf(test.losesOne)
								s.records[oneOf(20)].client = test.to
								s.records[gone] = &record{id: -1, client: 20, created: time.Now().Unix()}
							})
						})
					}
					return s.page(ctx, part, cursor)
				}
				set, _ := callAgain(t, read, 5)
				wantEachOnce(t, set, s.records)
			})
		})
	}
}
