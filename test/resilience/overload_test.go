package resilience_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/test/harness"
)

var measure = flag.Bool("measure", false, "measure latency beside a noisy tenant, and at ten times capacity")

const (
	upstreamLatency = 20 * time.Millisecond
	hangingKey      = "hanging-tenant"
	probes          = 400
)

// startMeasured returns a server whose upstream is healthy, but for keys that start with hangingKey.
func startMeasured(t *testing.T) gateway {
	if !*measure {
		t.Skip("a measurement: run it with -measure on an idle machine")
	}
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.Header.Get("X-Api-Key"), hangingKey) {
			<-r.Context().Done()
			return
		}
		time.Sleep(upstreamLatency)
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, clientsOf(""))
	}))
	t.Cleanup(upstream.Close)
	return startGateway(t, harness.Env{"SCALEPAD_BASE_URL": upstream.URL, "MCP_MAX_IN_FLIGHT": "128", "MCP_MAX_IN_FLIGHT_PER_TENANT": "64"})
}

// crowd keeps callers calling, each with a pause between calls, until stop returns how long each status took.
func crowd(t *testing.T, server gateway, callers int, pause time.Duration, keyOf func(caller int) string) (stop func() map[int][]time.Duration) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	var mu sync.Mutex
	took := map[int][]time.Duration{}
	for caller := range callers {
		running.Go(func() {
			for time.Sleep(pause * time.Duration(caller) / time.Duration(callers)); ctx.Err() == nil; time.Sleep(pause) {
				start := time.Now()
				if answer, err := server.callAs(ctx, keyOf(caller), listClients, "{}"); err == nil {
					mu.Lock()
					took[answer.status] = append(took[answer.status], time.Since(start))
					mu.Unlock()
				}
			}
		})
	}
	time.Sleep(time.Second)
	return func() map[int][]time.Duration {
		cancel()
		running.Wait()
		return took
	}
}

func p99(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)*99/100].Round(10 * time.Microsecond)
}

func p99Of(probe func(i int)) time.Duration {
	var times []time.Duration
	for i := range probes {
		start := time.Now()
		probe(i)
		times = append(times, time.Since(start))
		time.Sleep(5 * time.Millisecond)
	}
	return p99(times)
}

func TestMeasureANoisyTenant(t *testing.T) {
	server := startMeasured(t)
	bystander := func(i int) {
		// Several keys, so that the bystander never waits on a rate limit of its own.
		if answer, err := server.callAs(t.Context(), fmt.Sprint("bystander-", i%10), listClients, "{}"); answer.note != fault.OK {
			t.Fatalf("the bystander's call failed: %v %s", err, answer.text)
		}
	}
	alone := p99Of(bystander)
	t.Logf("p99 alone, with an upstream that takes %s: %s", upstreamLatency, alone)
	for _, key := range []string{"flooding-tenant", hangingKey} {
		stop := crowd(t, server, 256, 100*time.Millisecond, func(int) string { return key })
		beside := p99Of(bystander)
		took := stop()
		t.Logf("p99 beside a %s: %s, %.2f times that (it had %d calls answered and %d refused)",
			key, beside, float64(beside)/float64(alone), len(took[http.StatusOK]), len(took[http.StatusTooManyRequests]))
		if beside > 2*alone || len(took[http.StatusTooManyRequests]) == 0 {
			t.Errorf("want the %s to be refused, and the bystander's p99 at most doubled", key)
		}
	}
}

func TestMeasureTenTimesCapacity(t *testing.T) {
	server := startMeasured(t)
	stop := crowd(t, server, 1280, 250*time.Millisecond, func(caller int) string { return fmt.Sprint(hangingKey, caller) })
	health := p99Of(func(int) {
		response, err := server.Client(nil).Get(server.URL + "/healthz")
		if err != nil || response.StatusCode != http.StatusOK {
			t.Fatalf("a health check failed: %v %v", err, response)
		}
		_, _ = io.Copy(io.Discard, response.Body)
		_ = response.Body.Close()
	})
	shed := stop()[http.StatusServiceUnavailable]
	if len(shed) == 0 {
		t.Fatal("no call was shed")
	}
	t.Logf("1,280 callers for 128 places: %d calls shed with a p99 of %s; health checks had a p99 of %s", len(shed), p99(shed), health)
	if limit := 100 * time.Millisecond; max(p99(shed), health) > limit {
		t.Errorf("want both within %s", limit)
	}
}
