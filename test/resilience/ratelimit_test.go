package resilience_test

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/test/harness"
)

const (
	allowance   = 50
	window      = 5 * time.Second
	listDevices = "scalepad_core_hardware_assets_list"
	getPDF      = "scalepad_lm_initiatives_pdf_get"
	listClients = "scalepad_core_clients_list"
)

func smallMSP() sandbox.Options { return sandbox.Options{Clients: 12, Devices: 24} }

// burst starts reads that must all succeed.
func burst(t *testing.T, calls *sync.WaitGroup, session *harness.Session, count int) {
	for range count {
		calls.Go(func() {
			if result, err := session.Try(t.Context(), listClients, `{"page_size":1}`); err != nil || result.Note != fault.OK {
				t.Errorf("a read failed: %v %s", err, result.Text)
			}
		})
	}
}

// arrivals returns when the upstream got the requests on one key, none of which it may have refused as too many.
func arrivals(t *testing.T, upstream *sandbox.Server, key string) (times []time.Time) {
	for _, request := range upstream.Requests() {
		if request.Status == http.StatusTooManyRequests {
			t.Fatal("the upstream answered 429")
		}
		if request.Key == key {
			times = append(times, request.Time)
		}
	}
	return times
}

// busiest returns the most arrivals in any stretch of the given length.
func busiest(times []time.Time, length time.Duration) (most int) {
	times = slices.SortedFunc(slices.Values(times), time.Time.Compare)
	first := 0
	for last, at := range times {
		for at.Sub(times[first]) > length {
			first++
		}
		most = max(most, last-first+1)
	}
	return most
}

// despiteStalls tries a check up to three times. When the machine stalls, a request arrives later than the limiter
// allows for, or Valkey seems to be gone. A fault in the limiter fails every try.
func despiteStalls(t *testing.T, check func() error) {
	t.Helper()
	var err error
	for range 3 {
		if err = check(); err == nil {
			return
		}
		t.Log(err)
	}
	t.Error(err)
}

func Test120ReadsAtOnceOnOneKey(t *testing.T) {
	t.Parallel()
	despiteStalls(t, func() error {
		upstream, env := harness.StartSandbox(t, smallMSP())
		session := harness.StartHTTP(t, env).Connect(t, harness.Client{})

		start := time.Now()
		var calls sync.WaitGroup
		burst(t, &calls, session, 120)
		calls.Wait()
		t.Logf("120 reads took %s", time.Since(start).Round(time.Millisecond))

		if sent := len(upstream.Requests()); sent != 120 { // a request that got a 429 is sent again
			return fmt.Errorf("the upstream got %d requests, want 120", sent)
		}
		if most := busiest(arrivals(t, upstream, sandbox.APIKey), window); most != allowance {
			return fmt.Errorf("the upstream got %d requests in its busiest 5 s, want %d", most, allowance)
		}
		return nil
	})
}
