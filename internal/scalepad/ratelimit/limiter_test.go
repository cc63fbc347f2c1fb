package ratelimit_test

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
	"scalepad-mcp/internal/scalepad/ratelimit"
)

const window = 5 * time.Second

func keyOf(tenant string, allowance int) ratelimit.Key {
	return ratelimit.Rule{Allowance: allowance, Window: window}.Key(tenant)
}

// receiver notes when each request arrives.
type receiver struct {
	mu       sync.Mutex
	arrivals []time.Time
}

func (r *receiver) arrive() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.arrivals = append(r.arrivals, time.Now())
}

func (r *receiver) wantWithin(t *testing.T, rule ratelimit.Rule) {
	t.Helper()
	for i := rule.Allowance; i < len(r.arrivals); i++ {
		if gap := r.arrivals[i].Sub(r.arrivals[i-rule.Allowance]); gap <= rule.Window {
			t.Fatalf("%d requests arrived within %s", rule.Allowance+1, gap)
		}
	}
}

// send takes a permit that must come, has it answered at once, and returns how long that took.
func send(t *testing.T, limiter *ratelimit.Limiter, key ratelimit.Key) time.Duration {
	t.Helper()
	start := time.Now()
	permit, err := limiter.Wait(t.Context(), key, ratelimit.Sender{})
	if err != nil {
		t.Error(err)
		return 0
	}
	permit.Answered()
	return time.Since(start)
}

func TestTheReceiverNeverSeesMoreThanTheAllowance(t *testing.T) {
	for name, tc := range map[string]struct {
		out, back time.Duration // the most that a request and its answer take
		answered  bool
		bulk      bool
		within    time.Duration
	}{
		"a quick network":    {time.Millisecond, time.Millisecond, true, false, 10100 * time.Millisecond},
		"bulk alone":         {time.Millisecond, time.Millisecond, true, true, 10100 * time.Millisecond},
		"a jittery network":  {900 * time.Millisecond, 100 * time.Millisecond, true, false, 13 * time.Second},
		"slow answers":       {50 * time.Millisecond, 20 * time.Second, true, false, 12100 * time.Millisecond},
		"answers never come": {900 * time.Millisecond, time.Millisecond, false, false, 13 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				limiter, key, start := ratelimit.New(), keyOf("a", 50), time.Now()
				random := rand.New(rand.NewPCG(1, 2))
				var upstream receiver
				var calls sync.WaitGroup
				for range 120 {
					out, back := time.Duration(random.Int64N(int64(tc.out))), time.Duration(random.Int64N(int64(tc.back)))
					calls.Go(func() {
						permit, err := limiter.Wait(t.Context(), key, ratelimit.Sender{Bulk: tc.bulk})
						if err != nil {
							t.Error(err)
							return
						}
						time.Sleep(out)
						upstream.arrive()
						if time.Sleep(back); tc.answered {
							permit.Answered()
						}
					})
				}
				calls.Wait()
				upstream.wantWithin(t, key.Rule())
				if last := upstream.arrivals[119].Sub(start); last > tc.within {
					t.Errorf("the last request arrived after %s, want at most %s", last, tc.within)
				}
			})
		})
	}
}

func TestOrderOfTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter, key := ratelimit.New(), keyOf("a", 1)
		send(t, limiter, key)
		turns := make(chan string, 5)
		cancelled, cancel := context.WithCancel(t.Context())
		for _, waiter := range []struct {
			name string
			ctx  context.Context
			bulk bool
		}{
			{"bulk 1", t.Context(), true}, {"bulk 2", t.Context(), true},
			{"gives up", cancelled, false}, {"single 1", t.Context(), false}, {"single 2", t.Context(), false},
		} {
			go func() {
				permit, err := limiter.Wait(waiter.ctx, key, ratelimit.Sender{Bulk: waiter.bulk})
				if err == nil {
					permit.Answered()
				}
				turns <- waiter.name + ": " + string(fault.KindOf(err))
			}()
			synctest.Wait()
		}
		start := time.Now()
		cancel()
		got := []string{<-turns, <-turns, <-turns, <-turns, <-turns}
		if want := []string{"gives up: Cancelled", "single 1: ok", "single 2: ok", "bulk 1: ok", "bulk 2: ok"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		if took := time.Since(start).Truncate(time.Second); took != 4*window {
			t.Errorf("four turns took %s", took)
		}
	})
}

func TestOneUsersFloodDoesNotHoldUpAnother(t *testing.T) {
	for _, other := range []ratelimit.Sender{{User: "bo"}, {User: "bo", Bulk: true}} {
		synctest.Test(t, func(t *testing.T) {
			limiter, key := ratelimit.New(), keyOf("a", 50)
			var flood sync.WaitGroup
			defer flood.Wait()
			for range 250 {
				flood.Go(func() {
					if _, err := limiter.Wait(t.Context(), key, ratelimit.Sender{User: "al"}); err != nil {
						t.Error(err)
					}
				})
			}
			time.Sleep(100 * time.Millisecond)
			ctx, cancel := context.WithTimeout(t.Context(), 7*time.Second)
			defer cancel()
			if permit, err := limiter.Wait(ctx, key, other); err != nil || permit.Waited >= 6*time.Second {
				t.Errorf("%+v got %+v, %v; want the first slot that comes free", other, permit, err)
			}
		})
	}
}

func TestAHopelessWaitIsRefusedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter, key, start := ratelimit.New(), keyOf("a", 10), time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), 12*time.Second)
		defer cancel()
		outcomes := make(chan fault.Kind, 100)
		for range cap(outcomes) {
			go func() {
				permit, err := limiter.Wait(ctx, key, ratelimit.Sender{})
				if err == nil {
					permit.Answered()
				} else if waited := time.Since(start); waited != 0 {
					t.Errorf("refused after %s", waited)
				}
				outcomes <- fault.KindOf(err)
			}()
			synctest.Wait()
		}
		counts := map[fault.Kind]int{}
		for range cap(outcomes) {
			counts[<-outcomes]++
		}
		if counts[fault.OK] != 30 || counts[fault.RateLimited] != 70 {
			t.Errorf("got %v, want three windows' worth sent and the rest refused", counts)
		}
	})
}

func TestPauses(t *testing.T) {
	for name, tc := range map[string]struct {
		pauses []time.Duration
		want   time.Duration
	}{
		"one":                    {[]time.Duration{3 * time.Second}, 3 * time.Second},
		"a shorter one after it": {[]time.Duration{30 * time.Second, time.Second}, 30 * time.Second},
		"past the cap":           {[]time.Duration{24 * time.Hour}, ratelimit.MaxPause},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				limiter := ratelimit.New()
				for _, pause := range tc.pauses {
					limiter.Pause(keyOf("a", 50), pause)
				}
				if waited := send(t, limiter, keyOf("b", 50)); waited != 0 {
					t.Errorf("another tenant waited %s", waited)
				}
				if waited := send(t, limiter, keyOf("a", 50)); waited != tc.want {
					t.Errorf("waited %s, want %s", waited, tc.want)
				}
			})
		})
	}
}

func TestIdleKeysAreForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := ratelimit.New()
		for _, tenant := range []string{"a", "b", "c"} {
			if waited := send(t, limiter, keyOf(tenant, 1)); waited != 0 {
				t.Errorf("%s waited %s for another tenant", tenant, waited)
			}
		}
		limiter.Pause(keyOf("a", 1), time.Minute)
		for _, want := range []int{1, 0} {
			if time.Sleep(45 * time.Second); limiter.Keys() != want {
				t.Errorf("remembers %d keys, want %d", limiter.Keys(), want)
			}
		}
	})
}

func BenchmarkWait(b *testing.B) {
	limiter, rule := ratelimit.New(), ratelimit.Rule{Allowance: 1_000_000_000, Window: window}
	b.ReportAllocs()
	for b.Loop() {
		permit, err := limiter.Wait(b.Context(), rule.Key("a-tenants-api-key"), ratelimit.Sender{})
		if err != nil {
			b.Fatal(err)
		}
		permit.Answered()
	}
}

func TestARefusalDuringAPauseNamesThePause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := ratelimit.New()
		limiter.Pause(keyOf("a", 50), 2*time.Minute)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_, err := limiter.Wait(ctx, keyOf("a", 50), ratelimit.Sender{})
		if got := fault.From(err); !strings.Contains(got.Message, "asked for a pause") || got.Next != "Try again in 120 s." {
			t.Errorf("got %+v", got)
		}
	})
}
