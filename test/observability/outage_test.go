package observability_test

import (
	"encoding/json"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"scalepad-mcp/test/harness"
)

func TestABrokenCollectorHarmsNoCall(t *testing.T) {
	t.Parallel()
	_, env := startScalePad(t)
	for _, protocol := range []string{overHTTP, overGRPC} {
		for _, trouble := range []string{"hangs", "hangs up"} {
			t.Run(protocol+" "+trouble, func(t *testing.T) {
				t.Parallel()
				address, dialled := startBrokenCollector(t, trouble == "hangs up")
				// An export may take an hour, and the queue is tiny: a call or an exit that waited for it would outlast the test.
				session, stop := connect(t, "http", env.With(harness.Env{
					"OTEL_EXPORTER_OTLP_ENDPOINT": "http://" + address, "OTEL_EXPORTER_OTLP_PROTOCOL": protocol,
					"OTEL_EXPORTER_OTLP_TIMEOUT": "3600000", "OTEL_BSP_EXPORT_TIMEOUT": "3600000", "OTEL_METRIC_EXPORT_TIMEOUT": "3600000",
					"OTEL_BSP_MAX_QUEUE_SIZE": "2", "OTEL_BSP_MAX_EXPORT_BATCH_SIZE": "1", "OTEL_METRIC_EXPORT_INTERVAL": "50",
				}), harness.Client{})
				if !harness.Eventually(dialled.Load) {
					t.Fatal("the server never tried the collector")
				}
				for range 20 {
					session.OK(t, listClients, nil)
				}
				stop()

				log := jsonLines(t, session.Stderr.String())
				if complaints := strings.Count(log, `"msg":"telemetry could not`) + strings.Count(log, `"msg":"some telemetry`); complaints < 1 || complaints > 2 {
					t.Errorf("want the trouble logged once while running, once at exit, or both:\n%s", log)
				}
			})
		}
	}
}

// startBrokenCollector accepts connections, and never answers.
func startBrokenCollector(t *testing.T, hangUp bool) (address string, dialled *atomic.Bool) {
	t.Helper()
	listener, dialled := listen(t), new(atomic.Bool)
	go func() {
		var held []net.Conn
		for {
			conn, err := listener.Accept()
			if err != nil {
				break
			}
			dialled.Store(true)
			if held = append(held, conn); hangUp {
				_ = conn.Close()
			}
		}
		for _, conn := range held {
			_ = conn.Close()
		}
	}()
	return listener.Addr().String(), dialled
}

func TestNothingIsExportedUnlessAskedFor(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		name            string
		env             harness.Env
		traces, metrics bool
	}{
		{"the SDK is disabled", harness.Env{"OTEL_SDK_DISABLED": "true"}, false, false},
		{"no traces", harness.Env{"OTEL_TRACES_EXPORTER": "none"}, false, true},
		{"metrics are only scraped", harness.Env{"OTEL_METRICS_EXPORTER": "prometheus"}, true, false},
		{"nothing is sampled", harness.Env{"OTEL_TRACES_SAMPLER": "always_off"}, false, true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			collector := startCollector(t, overHTTP)
			session, stop := connect(t, "stdio", collector.env.With(tc.env), harness.Client{})
			session.OK(t, "scalepad_status", nil)
			stop()
			if _, spans, metrics := collector.received(); (len(spans) > 0) != tc.traces || (len(metrics) > 0) != tc.metrics {
				t.Errorf("%d spans and %d metrics arrived", len(spans), len(metrics))
			}
			session.Stderr.Line(t, `"trace_id"`)
		})
	}
}

// jsonLines returns the log, having checked that each of its lines is JSON.
func jsonLines(t *testing.T, log string) string {
	t.Helper()
	for line := range strings.Lines(log) {
		if !json.Valid([]byte(line)) {
			t.Errorf("a log line is not JSON: %s", line)
		}
	}
	return log
}
