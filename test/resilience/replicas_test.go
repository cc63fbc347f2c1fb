//go:build unix

package resilience_test

import (
	"sync"
	"testing"
	"time"

	"scalepad-mcp/test/harness"
)

func TestThreeReplicasWhileValkeyDiesAndReturns(t *testing.T) {
	t.Parallel()
	const busyKey, quietKey, share = "the-busy-tenant", "the-quiet-tenant", allowance / 3
	store := newValkey(t)
	store.start()
	upstream, env := harness.StartSandbox(t, smallMSP())
	env = env.With(harness.Env{"SCALEPAD_API_KEY": "", "MCP_REDIS_URL": store.URL})

	var replicas []gateway
	var busy, quiet []*harness.Session
	for range 3 {
		replica := startGateway(t, env)
		replicas = append(replicas, replica)
		busy = append(busy, replica.Connect(t, harness.Client{Header: harness.Tenant(busyKey)}))
		quiet = append(quiet, replica.Connect(t, harness.Client{Header: harness.Tenant(quietKey)}))
	}
	store.awaitReplicas()
	awaitStoreUp(t, replicas, 1)

	// The hard case: one replica has just spent the whole allowance, and the others cannot see that once Valkey is dead.
	var busyCalls, quietCalls sync.WaitGroup
	defer busyCalls.Wait()
	burst(t, &busyCalls, busy[0], allowance)
	busyCalls.Wait()
	store.kill()
	for i := range replicas {
		burst(t, &busyCalls, busy[i], share)
		burst(t, &quietCalls, quiet[i], 3)
	}
	quietCalls.Wait()
	if sent := len(arrivals(t, upstream, busyKey)); sent != allowance {
		t.Errorf("the quiet tenant was served only after the busy one, which has sent %d requests", sent)
	}
	awaitStoreUp(t, replicas, 0)
	busyCalls.Wait()

	// Valkey returns empty, knowing nothing of the shares that were spent a moment ago.
	store.start()
	awaitStoreUp(t, replicas, 1)
	burst(t, &busyCalls, busy[1], allowance)
	busyCalls.Wait()

	times := arrivals(t, upstream, busyKey)
	if most := busiest(times, window); most != allowance {
		t.Errorf("the busiest 5 s had %d requests, want %d", most, allowance)
	}
	t.Logf("%d requests on one key in %s", len(times), time.Since(times[0]).Round(time.Millisecond))
}

func awaitStoreUp(t *testing.T, replicas []gateway, want float64) {
	t.Helper()
	for _, replica := range replicas {
		if !harness.Eventually(func() bool { return gauge(t, replica.Metrics(t), "scalepad_rate_limit_store_up") == want }) {
			t.Fatalf("the store's gauge did not become %v:\n%s", want, replica.Stderr)
		}
	}
}
