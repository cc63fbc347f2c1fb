//go:build unix

package resilience_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/ratelimit"
	"scalepad-mcp/test/harness"
)

const tenantKey = "a-tenants-key"

// fleet is three limiters on one Valkey, without the binary, so that the window can be short.
type fleet struct {
	limiters []*ratelimit.Limiter
	sharing  [3]atomic.Bool // as each last reported
	key      ratelimit.Key
}

func newFleet(t *testing.T, store *valkey) *fleet {
	f := &fleet{key: ratelimit.Rule{Allowance: 12, Window: time.Second}.Key(tenantKey)}
	for i := range f.sharing {
		limiter := ratelimit.NewShared(store.URL, func(lost error) {
			f.sharing[i].Store(lost == nil)
		})
		t.Cleanup(limiter.Close)
		f.limiters = append(f.limiters, limiter)
	}
	return f
}

// startFleet returns once each limiter shares, and knows of the others.
func startFleet(t *testing.T) (*valkey, *fleet) {
	store := newValkey(t)
	store.start()
	f := newFleet(t, store)
	store.awaitReplicas()
	f.awaitSharing(t)
	return store, f
}

func (f *fleet) awaitSharing(t *testing.T) {
	t.Helper()
	for i := range f.sharing {
		if !harness.Eventually(f.sharing[i].Load) {
			t.Fatalf("limiter %d does not share", i)
		}
	}
}

// send has each limiter send so many requests, side by side, and returns when they left.
func (f *fleet) send(t *testing.T, counts ...int) (times []time.Time) {
	var mu sync.Mutex
	var calls sync.WaitGroup
	for i, count := range counts {
		for range count {
			calls.Go(func() {
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				permit, err := f.limiters[i].Wait(ctx, f.key, ratelimit.Sender{})
				if err != nil {
					t.Error(err)
					return
				}
				mu.Lock()
				times = append(times, time.Now())
				mu.Unlock()
				permit.Answered()
			})
		}
	}
	calls.Wait()
	return times
}

func TestReplicasShareOneAllowance(t *testing.T) {
	t.Parallel()
	despiteStalls(t, func() error {
		_, f := startFleet(t)
		alone := f.send(t, 12)
		if most := busiest(append(alone, f.send(t, 4, 4, 4)...), time.Second); most > 12 || busiest(alone, time.Second) <= 4 {
			return fmt.Errorf("%d requests left within one window of 12, and %d from one replica alone", most, busiest(alone, time.Second))
		}
		return nil
	})
}

func TestEachReplicaKeepsToItsShareWhileValkeyHangs(t *testing.T) {
	t.Parallel()
	store, f := startFleet(t)
	store.freeze()
	if most := busiest(f.send(t, 8), time.Second); most > 4 {
		t.Errorf("one of three replicas sent %d requests within one window of 12", most)
	}
	store.thaw()
	despiteStalls(t, func() error {
		f.awaitSharing(t)
		if most := busiest(f.send(t, 0, 12), time.Second); most <= 4 {
			return fmt.Errorf("afterwards one replica got only %d in a window, which is its share", most)
		}
		return nil
	})
}

func TestValkeyIsDownAtTheStart(t *testing.T) {
	t.Parallel()
	store := newValkey(t)
	f := newFleet(t, store)
	times := f.send(t, 12)
	store.start()
	f.awaitSharing(t)
	store.awaitReplicas()
	if most := busiest(f.send(t, 8, 8, 8), time.Second); len(times) != 12 || most > 12 {
		t.Errorf("sent %d without Valkey, and then %d within one window of 12", len(times), most)
	}
}

func TestUsageCountsEveryReplica(t *testing.T) {
	t.Parallel()
	despiteStalls(t, func() error {
		_, f := startFleet(t)
		f.key = ratelimit.Rule{Allowance: 12, Window: time.Minute}.Key(tenantKey)
		f.send(t, 2, 3)
		permit, err := f.limiters[2].Wait(t.Context(), f.key, ratelimit.Sender{})
		if err == nil && permit.Used != 6 {
			return fmt.Errorf("got %+v, want the sixth slot", permit)
		}
		return err
	})
}

func TestPausesAreSharedAndNoKeyIsStored(t *testing.T) {
	t.Parallel()
	store, f := startFleet(t)
	f.send(t, 12)

	f.awaitSharing(t)
	f.limiters[0].Pause(f.key, time.Minute)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	if _, err := f.limiters[1].Wait(ctx, f.key, ratelimit.Sender{}); fault.KindOf(err) != fault.RateLimited || ctx.Err() != nil {
		t.Errorf("another replica got %v, want a refusal well before the deadline", err)
	}

	names, err := redis.Strings(store.do("KEYS", "*"))
	if err != nil || len(names) == 0 {
		t.Fatal(names, err)
	}
	for _, name := range names {
		members, _ := redis.Strings(store.do("ZRANGE", name, 0, -1))
		value, _ := redis.String(store.do("GET", name))
		if stored := name + value + strings.Join(members, ""); strings.Contains(stored, tenantKey) {
			t.Errorf("the key is stored: %s", stored)
		}
		if life, _ := redis.Int(store.do("PTTL", name)); life == -1 {
			t.Errorf("%s never expires", name)
		}
	}
}
