package telemetry_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/telemetry"
)

const (
	listClients  = "scalepad_core_clients_list"
	deleteNote   = "scalepad_lm_notes_delete"
	clientsRoute = "/core/v1/clients"
	traceID      = "0123456789abcdef0123456789abcdef"
	traceParent  = "00-" + traceID + "-0123456789abcdef-01"
)

func start(t testing.TB, opts telemetry.Options) *telemetry.Telemetry {
	t.Helper()
	opts.OwnTools = []telemetry.OwnTool{{Name: "scalepad_read"}, {Name: "scalepad_query"}, {Name: "scalepad_write", Writes: true}}
	tel, err := telemetry.New(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tel.Shutdown)
	return tel
}

func scrape(tel *telemetry.Telemetry) string {
	w := httptest.NewRecorder()
	tel.MetricsHandler().ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return w.Body.String()
}

func call(ctx context.Context, tel *telemetry.Telemetry, tool string, outcome fault.Kind, work func(context.Context)) {
	ctx, op := tel.Start(ctx, telemetry.Message{Method: "tools/call", Tool: tool, ProtocolVersion: "2026-07-28"})
	if work != nil {
		work(ctx)
	}
	op.End(outcome, 300)
}

func attempt(ctx context.Context, tel *telemetry.Telemetry, number, status int, err error) {
	tel.StartAttempt(ctx, telemetry.Request{Domain: catalog.Core, Method: http.MethodGet, Route: clientsRoute, Attempt: number}).End(status, err)
}

func TestMetrics(t *testing.T) {
	type reporter = *telemetry.Telemetry
	const (
		operations = "mcp_server_operation_duration_seconds_count"
		nested     = "mcp_server_nested_operation_duration_seconds_count"
		attempts   = "http_client_request_duration_seconds_count"
	)
	for _, tc := range []struct {
		name   string
		report func(context.Context, reporter)
		want   []string
	}{
		{"counters that alerts use start at zero", func(context.Context, reporter) {}, []string{
			`mcp_server_calls_total{blame="server"} 0`, `mcp_server_calls_total{blame="scalepad"} 0`,
			`mcp_server_gate_refusals_total{reason="bad_signature"} 0`, `mcp_server_insecure_dev 0`,
		}},
		{"a call is in flight until it ends", func(ctx context.Context, tel reporter) {
			tel.Start(ctx, telemetry.Message{Method: "tools/call", Tool: listClients, ProtocolVersion: "2025-06-18"})
			call(ctx, tel, listClients, fault.OK, nil)
		}, []string{
			`mcp_server_calls_in_flight 1`, `mcp_server_messages_total{client_program="_OTHER",era="2025"} 1`, `mcp_server_messages_total{client_program="_OTHER",era="2026"} 1`,
			`mcp_server_result_size_bytes_sum{domain="core",effect="read",gen_ai_tool_name="` + listClients + `",target="` + listClients + `"} 300`,
		}},
		{"an operation counts once, whether direct or nested", func(ctx context.Context, tel reporter) {
			for _, tool := range []string{listClients, "scalepad_read"} {
				call(ctx, tel, tool, fault.OK, func(ctx context.Context) { tel.NestedOperation(ctx, listClients, time.Now(), nil) })
			}
		}, []string{
			operations + `{blame="none",domain="core",effect="read",gen_ai_tool_name="` + listClients + `",mcp_method_name="tools/call",outcome="ok",via="direct"} 1`,
			nested + `{blame="none",domain="core",effect="read",gen_ai_tool_name="` + listClients + `",mcp_method_name="tools/call",outcome="ok",via="scalepad_read"} 1`,
			`mcp_server_calls_total{blame="none"} 2`,
		}},
		{"a call that an old argument sends to another operation counts once", func(ctx context.Context, tel reporter) {
			call(ctx, tel, listClients, fault.Scope, func(ctx context.Context) {
				tel.NestedOperation(ctx, deleteNote, time.Now(), fault.New(fault.Scope, "no"))
			})
		}, []string{
			`mcp_server_scope_refusals_total{domain="core",effect="read",gen_ai_tool_name="` + listClients + `"} 1`,
		}},
		{"a refused write is the caller's fault", func(ctx context.Context, tel reporter) {
			call(ctx, tel, "scalepad_write", fault.Scope, nil)
		}, []string{
			`mcp_server_scope_refusals_total{domain="none",effect="write",gen_ai_tool_name="scalepad_write"} 1`, `mcp_server_calls_total{blame="caller"} 1`,
		}},
		{"a refusal counts under the operation that was asked for, and only there", func(ctx context.Context, tel reporter) {
			refuse := func(ctx context.Context) {
				tel.NestedOperation(ctx, deleteNote, time.Now(), fault.New(fault.Scope, "no"))
			}
			for _, tool := range []string{deleteNote, "scalepad_read", "scalepad_write"} {
				call(ctx, tel, tool, fault.Scope, refuse)
			}
			call(ctx, tel, "scalepad_write", fault.Scope, nil)
		}, []string{
			`mcp_server_scope_refusals_total{domain="lifecycle-manager",effect="delete",gen_ai_tool_name="` + deleteNote + `"} 3`,
			`mcp_server_scope_refusals_total{domain="none",effect="write",gen_ai_tool_name="scalepad_write"} 1`,
		}},
		{"attempts fail by status, or else by kind", func(ctx context.Context, tel reporter) {
			attempt(ctx, tel, 1, 503, fault.New(fault.Upstream, "down"))
			attempt(ctx, tel, 2, 0, context.DeadlineExceeded)
			attempt(ctx, tel, 3, 200, fault.New(fault.Upstream, "cut off"))
		}, []string{
			attempts + `{domain="core",error_type="503",http_request_method="GET",http_response_status_code="503",url_template="/core/v1/clients"} 1`,
			attempts + `{domain="core",error_type="Timeout",http_request_method="GET",url_template="/core/v1/clients"} 1`,
			attempts + `{domain="core",error_type="UpstreamError",http_request_method="GET",http_response_status_code="200",url_template="/core/v1/clients"} 1`,
			`scalepad_retries_total{domain="core"} 2`,
		}},
		{"only a real wait is a wait", func(ctx context.Context, tel reporter) {
			tel.RateLimitWaited(ctx, time.Millisecond, 25, 50)
			tel.RateLimitWaited(ctx, 2*time.Second, 50, 50)
			tel.RateLimitStoreUp(false)
		}, []string{
			`scalepad_rate_limit_wait_seconds_count{kind="bulk"} 1`, `scalepad_rate_limit_wait_seconds_sum{kind="bulk"} 2`,
			`scalepad_rate_limit_usage_ratio_sum 1.5`, `scalepad_rate_limit_store_up 0`,
		}},
		{"only the gate's 503s spend the error budget", func(_ context.Context, tel reporter) {
			for _, reason := range []telemetry.Refusal{telemetry.ServerBusy, telemetry.IssuerUnavailable, telemetry.TenantBusy, telemetry.BadToken} {
				tel.Refused(httptest.NewRequest(http.MethodPost, "/mcp", nil), reason)
			}
		}, []string{`mcp_server_calls_total{blame="server"} 2`, `mcp_server_calls_total{blame="caller"} 0`}},
		{"a load that outlives its call, and the memory budget", func(ctx context.Context, tel reporter) {
			tel.StartBackgroundLoad(ctx)
			tel.StartBackgroundLoad(ctx)(context.DeadlineExceeded)
			tel.WatchMemoryBudget(100, func() int64 { return 40 })
		}, []string{
			`mcp_server_background_loads_running 1`, `mcp_server_background_loads_total{outcome="Timeout"} 1`,
			`mcp_server_memory_budget_limit_bytes 100`, `mcp_server_memory_budget_used_bytes 40`,
		}},
		{"the small counters", func(ctx context.Context, tel reporter) {
			tel.Confirmation(ctx, telemetry.Unasked)
			tel.CacheLookup(ctx, telemetry.CacheResumed)
			if fault.KindOf(tel.Contain(ctx, func() error { panic("a bug") })) != fault.Internal {
				t.Error("a panic did not become an internal error")
			}
			tel.Refused(httptest.NewRequest(http.MethodPost, "/mcp", nil), telemetry.ServerBusy)
		}, []string{
			`mcp_server_confirmations_total{result="unasked"} 1`, `mcp_server_cache_lookups_total{result="resumed"} 1`,
			`mcp_server_panics_total 1`, `mcp_server_gate_refusals_total{reason="server_busy"} 1`,
		}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tel := start(t, telemetry.Options{Log: io.Discard})
			tc.report(t.Context(), tel)
			metrics := scrape(tel)
			for _, want := range tc.want {
				if !strings.Contains(metrics, "\n"+want+"\n") {
					t.Errorf("no %s in:\n%s", want, metrics)
				}
			}
		})
	}
}

func TestCredentialsAreBlamedOnWhoeverHoldsThem(t *testing.T) {
	for _, tc := range []struct {
		name, mode, key string
		status          int
		outcome         fault.Kind
		want            string
	}{
		{"the server's key has expired", "oauth", "key", http.StatusUnauthorized, fault.Unauthorized, "server"},
		{"a tenant's key has expired", "gateway", "key", http.StatusUnauthorized, fault.Unauthorized, "caller"},
		{"the request is forbidden", "env", "key", http.StatusForbidden, fault.Unauthorized, "caller"},
		{"the server has no key", "env", "", 0, fault.NotConfigured, "server"},
		{"a token for a Quoter that is not in use", "gateway", "key", 0, fault.NotConfigured, "caller"},
	} {
		var log bytes.Buffer
		tel := start(t, telemetry.Options{Log: &log, AuthMode: tc.mode})
		ctx, op := tel.Start(t.Context(), telemetry.Message{Method: "tools/call", Tool: listClients, APIKey: config.NewSecret(tc.key)})
		attempt(ctx, tel, 1, tc.status, nil)
		op.End(tc.outcome, 0)
		if !strings.Contains(scrape(tel), `mcp_server_calls_total{blame="`+tc.want+`"} 1`) || !strings.Contains(log.String(), `"blame":"`+tc.want+`"`) {
			t.Errorf("%s: want the %s blamed, got %s", tc.name, tc.want, &log)
		}
	}
}

func TestAuditLine(t *testing.T) {
	var log bytes.Buffer
	tel := start(t, telemetry.Options{Log: &log, LogLevel: slog.LevelError, Tables: func() []string { return []string{"devices"} }, Secret: config.NewSecret("signing secret")})
	synctest.Test(t, func(t *testing.T) {
		_, ping := tel.Start(t.Context(), telemetry.Message{Method: "ping"})
		ping.End(fault.OK, 0)
		ctx, op := tel.Start(t.Context(), telemetry.Message{
			Method: "tools/call", Tool: "scalepad_query", TraceParent: traceParent, APIKey: config.NewSecret("key"), Subject: "ada",
			Arguments: []byte(`{"sql":"SELECT 1"}`), ClientName: "Claude-Code",
		})
		for _, used := range []int{29, 10} {
			tel.RateLimitWaited(ctx, time.Second, used, 50)
			attempt(ctx, tel, 1, http.StatusOK, nil)
			tel.NestedOperation(ctx, listClients, time.Now(), nil)
		}
		tel.TableRead(ctx, "devices")
		tel.WriteRecorded(ctx, "w1")
		telemetry.NoteFailure(ctx, fault.New(fault.Timeout, "slow").Because(context.DeadlineExceeded))
		time.Sleep(2500 * time.Millisecond)
		op.End(fault.Timeout, 120)
	})

	var got map[string]any
	if err := json.Unmarshal(log.Bytes(), &got); err != nil {
		t.Fatalf("want one JSON line, got %s", &log)
	}
	delete(got, "time")
	want := map[string]any{
		"level": "INFO", "msg": "call", "tool": "scalepad_query", "effect": "read", "outcome": "Timeout", "blame": "scalepad",
		"duration_ms": 2500.0, "result_bytes": 120.0, "era": "2025", "subject": "ada", "trace_id": traceID,
		"requests": 2.0, "rate_limit_percent": 58.0, "rate_limit_wait_ms": 2000.0, "operations": map[string]any{listClients: 2.0},
		"user": "ada", "client_program": "claude-code", "arguments_hash": "af650b94386e6692", "upstream_status": 200.0,
		"tables": []any{"devices"}, "target": "devices", "write_id": "w1", "cause": "context deadline exceeded",
		"tenant": "6ced5143183b64a8", // printf tenant:key | openssl dgst -sha256 -hmac 'signing secret'
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestTraceIDMatchesTheAuditLineWithNothingExported(t *testing.T) {
	for _, parent := range []string{"", "not a traceparent", "00-00000000000000000000000000000000-0123456789abcdef-01"} {
		var log bytes.Buffer
		ctx, op := start(t, telemetry.Options{Log: &log}).Start(t.Context(), telemetry.Message{Method: "tools/call", TraceParent: parent})
		op.End(fault.OK, 0)
		if id := telemetry.TraceID(ctx); len(id) != 32 || !strings.Contains(log.String(), `"trace_id":"`+id+`"`) {
			t.Errorf("under %q the id is %q, and the log has %s", parent, id, &log)
		}
	}
}

// Even a careless caller inside the server cannot get text through.
func TestNoStringGetsThrough(t *testing.T) {
	const text = "MARKER"
	var log bytes.Buffer
	tel := start(t, telemetry.Options{Log: &log, LogLevel: slog.LevelDebug, MaxTenants: 5})
	for _, method := range []string{"tools/call", "prompts/get", text} {
		ctx, op := tel.Start(t.Context(), telemetry.Message{
			Method: method, Tool: text, Prompt: text, ClientName: text, Arguments: []byte(text),
			ProtocolVersion: text, TraceParent: text, APIKey: config.NewSecret(text),
		})
		tel.StartAttempt(ctx, telemetry.Request{Method: text, Route: text}).End(0, errors.New(text))
		tel.NestedOperation(ctx, text, time.Now(), fault.Invalid(text))
		tel.TableRead(ctx, text)
		telemetry.NoteFailure(ctx, errors.New(text))
		op.End(fault.UnknownTool, 0)
	}
	for name, output := range map[string]string{"metrics": scrape(tel), "log": log.String()} {
		if strings.Contains(output, text) || !strings.Contains(output, "_OTHER") {
			t.Errorf("want _OTHER in the marker's place in the %s:\n%s", name, output)
		}
	}
}

func TestSettings(t *testing.T) {
	for _, tc := range []struct {
		variable, value string
		refused, silent bool
	}{
		{variable: "OTEL_SDK_DISABLED", value: " TRUE ", silent: true},
		{variable: "OTEL_SDK_DISABLED", value: "false"},
		{variable: "OTEL_METRICS_EXPORTER", value: "None", silent: true},
		{variable: "OTEL_METRICS_EXPORTER", value: "prometheus"},
		{variable: "OTEL_TRACES_EXPORTER", value: "console", refused: true}, // it would write to stdout
		{variable: "OTEL_EXPORTER_OTLP_PROTOCOL", value: "http/json", refused: true},
		{variable: "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", value: "thrift", refused: true},
		{variable: "OTEL_EXPORTER_OTLP_ENDPOINT", value: "127.0.0.1:4317", refused: true},
		{variable: "OTEL_EXPORTER_OTLP_METRICS_ENDPOINT", value: "localhost:4318", refused: true},
		{variable: "OTEL_EXPORTER_OTLP_ENDPOINT", value: "${user_config.collector}"},
	} {
		t.Run(tc.variable+"="+tc.value, func(t *testing.T) {
			t.Setenv(tc.variable, tc.value)
			tel, err := telemetry.New(t.Context(), telemetry.Options{Log: io.Discard})
			if tc.refused {
				if err == nil || !strings.Contains(err.Error(), tc.variable) {
					t.Fatalf("got %v, want an error that names the variable", err)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			defer tel.Shutdown()
			if silent := scrape(tel) == ""; silent != tc.silent {
				t.Errorf("no metrics: %v, want %v", silent, tc.silent)
			}
		})
	}
}
