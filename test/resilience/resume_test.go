//go:build unix

package resilience_test

import (
	"context"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"

	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/test/harness"
)

// A long fan-out outlives the store's copies of its first reads, and the next call may come to any replica.
func TestACallThatCarriesOnKeepsItsReadsAndItsStartInTheStore(t *testing.T) {
	store := newValkey(t)
	store.start()
	first, second := store.cache(load.StoreBytes), store.cache(load.StoreBytes)
	defer first.Close()
	defer second.Close()
	keys := func(pattern string) []string { names, _ := redis.Strings(store.do("KEYS", pattern)); return names }

	job := first.Begin(load.Order{Key: "fan-out"})
	defer job.End()
	_, err := job.Load(t.Context(), load.Read{Page: func(context.Context, load.Part, string) (load.Page, error) {
		return load.Page{Records: []string{`{"id":1}`}, Total: 1}, nil
	}})
	if err != nil || !harness.Eventually(func() bool { return len(store.lists()) == 1 && len(keys("*:lease")) == 0 }) {
		t.Fatalf("the read was not stored: %v", err)
	}
	stored := keys("*")
	for _, name := range stored {
		_, _ = store.do("PEXPIRE", name, time.Minute.Milliseconds())
	}
	job.Suspend()
	for _, name := range stored {
		if life, _ := redis.Int64(store.do("PTTL", name)); life <= time.Minute.Milliseconds() {
			t.Errorf("%s has only %d ms left", name, life)
		}
	}
	left := len(keys("*")) - len(stored)
	second.Begin(load.Order{Key: "fan-out"}).End()
	if after := len(keys("*")) - len(stored); left != 1 || after != 0 {
		t.Errorf("the store had %d bookmarks, and %d once another replica carried on; want 1 and 0", left, after)
	}
}
