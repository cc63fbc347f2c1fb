package observability_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/test/harness"
)

// The caller's spans: one is named in _meta, and one in the HTTP header.
const (
	metaTrace, metaSpan     = "11111111111111111111111111111111", "aaaaaaaaaaaaaaaa"
	headerTrace, headerSpan = "22222222222222222222222222222222", "bbbbbbbbbbbbbbbb"
)

func traceParent(trace, span string) string { return "00-" + trace + "-" + span + "-01" }

// connect starts the binary on either transport. Calling stop waits for its exit.
func connect(t *testing.T, transport string, env harness.Env, client harness.Client) (session *harness.Session, stop func()) {
	t.Helper()
	if transport == "stdio" {
		session = harness.StartStdio(t, env, client)
		return session, func() {
			if err := session.Close(); err != nil {
				t.Errorf("the server exited badly: %v", err)
			}
		}
	}
	server := harness.StartHTTP(t, env)
	session = server.Connect(t, client)
	return session, func() {
		_ = session.Close()
		if code := server.Stop(t); code != 0 {
			t.Errorf("the server exited with %d", code)
		}
	}
}

// tree draws the descendants of a span in order of their start, one to a line.
func tree(spans []*tracepb.Span, trace, parent, indent string) string {
	var drawn strings.Builder
	for _, span := range slices.SortedFunc(slices.Values(spans), func(a, b *tracepb.Span) int { return cmp.Compare(a.StartTimeUnixNano, b.StartTimeUnixNano) }) {
		if id(span.TraceId) != trace || id(span.ParentSpanId) != parent {
			continue
		}
		if span.Name == "rate limit wait" && time.Duration(span.EndTimeUnixNano-span.StartTimeUnixNano) < 500*time.Millisecond {
			continue // a busy machine can hold up any request for a moment
		}
		fields := []string{span.Name, strings.TrimPrefix(span.Kind.String(), "SPAN_KIND_")}
		attributes := attributesOf(span.Attributes)
		for _, key := range []string{"outcome", "refusal", "http.response.status_code", "http.request.resend_count"} {
			if value, ok := attributes[key]; ok {
				fields = append(fields, key[strings.LastIndex(key, ".")+1:]+"="+value)
			}
		}
		if span.Status.GetCode() == tracepb.Status_STATUS_CODE_ERROR {
			fields = append(fields, "failed")
		}
		drawn.WriteString(indent + strings.Join(fields, " ") + "\n" + tree(spans, trace, id(span.SpanId), indent+"  "))
	}
	return drawn.String()
}

func TestTraceOfARetriedCall(t *testing.T) {
	t.Parallel()
	box, env := startScalePad(t)
	for _, protocol := range []string{overHTTP, overGRPC} {
		for _, transport := range []string{"http", "stdio"} {
			for _, era := range harness.Eras() {
				name := fmt.Sprint(transport, "-", era, "-", protocol)
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					box.Inject(sandbox.Fault{Key: name, Status: http.StatusServiceUnavailable, Times: 1})
					collector := startCollector(t, protocol)
					session, stop := connect(t, transport, env.With(collector.env).With(harness.Env{"SCALEPAD_API_KEY": name}),
						harness.Client{Era: era, Header: http.Header{"Traceparent": {traceParent(headerTrace, headerSpan)}}})
					call := &mcp.CallToolParams{Name: listClients, Meta: mcp.Meta{"traceparent": traceParent(metaTrace, metaSpan)}}
					if _, err := session.CallTool(t.Context(), call); err != nil {
						t.Fatal(err)
					}
					stop()

					_, spans, _ := collector.received()
					checkRetriedCall(t, spans, transport, era)
					session.Stderr.Line(t, `"trace_id":"`+metaTrace+`"`)
				})
			}
		}
	}
}

func checkRetriedCall(t *testing.T, spans []*tracepb.Span, transport string, era harness.Era) {
	t.Helper()
	const want = `tools/call scalepad_core_clients_list SERVER outcome=ok
  GET /core/v1/clients CLIENT status_code=503 failed
  GET /core/v1/clients CLIENT status_code=200 resend_count=1
`
	if got := tree(spans, metaTrace, metaSpan, ""); got != want {
		t.Fatalf("got\n%swant\n%s", got, want)
	}
	call := spans[slices.IndexFunc(spans, func(span *tracepb.Span) bool { return id(span.ParentSpanId) == metaSpan })]
	attributes := attributesOf(call.Attributes)
	for key, want := range map[string]string{
		"mcp.method.name": "tools/call", "gen_ai.tool.name": listClients, "gen_ai.operation.name": "execute_tool",
		"mcp.protocol.version": string(era), "network.transport": map[string]string{"http": "tcp", "stdio": "pipe"}[transport],
	} {
		if attributes[key] != want {
			t.Errorf("%s is %q, want %q", key, attributes[key], want)
		}
	}
	linked := len(call.Links) == 1 && id(call.Links[0].TraceId) == headerTrace
	if linked != (transport == "http") {
		t.Errorf("only over HTTP should the span link to the request's, but it has %v", call.Links)
	}
}

func TestTraceFromTheHeaderShowsTheRateLimitWait(t *testing.T) {
	t.Parallel()
	for _, era := range harness.Eras() {
		t.Run(string(era), func(t *testing.T) {
			t.Parallel()
			box, env := startScalePad(t)
			box.Inject(sandbox.Fault{Status: http.StatusTooManyRequests, RetryAfter: 2 * time.Second, Times: 1})
			collector := startCollector(t, overHTTP)
			session, stop := connect(t, "http", env.With(collector.env), harness.Client{Era: era, Header: http.Header{"Traceparent": {traceParent(headerTrace, headerSpan)}}})
			session.OK(t, "scalepad_read", `{"tool": "`+listClients+`"}`)
			stop()

			const want = `POST /mcp SERVER status_code=200
  tools/call scalepad_read SERVER outcome=ok
    GET /core/v1/clients CLIENT status_code=429 failed
    rate limit wait INTERNAL
    GET /core/v1/clients CLIENT status_code=200 resend_count=1
`
			_, spans, _ := collector.received()
			if got := tree(spans, headerTrace, headerSpan, ""); !strings.Contains(got, want) {
				t.Errorf("got\n%swant among them\n%s", got, want)
			}
			for _, request := range box.Requests() {
				if request.Header.Get("Traceparent") != "" {
					t.Error("the trace context went on to ScalePad")
				}
			}
		})
	}
}

func TestARefusalHasASpanAndALogLine(t *testing.T) {
	t.Parallel()
	collector := startCollector(t, overHTTP)
	server := harness.StartHTTP(t, collector.env)
	send(t, http.DefaultClient, http.MethodPost, server.Endpoint, http.Header{"Traceparent": {traceParent(headerTrace, headerSpan)}}, "{}")
	server.Stop(t)

	_, spans, _ := collector.received()
	if got, want := tree(spans, headerTrace, headerSpan, ""), "POST /mcp SERVER refusal=missing_signature status_code=401\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	server.Stderr.Line(t, `"msg":"refused","reason":"missing_signature","peer":"127.0.0.1","trace_id":"`+headerTrace+`"`)
}

// The error, the audit line and the exemplars must all lead to the same trace.
func TestEverySignalLeadsToTheTrace(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{overHTTP, overGRPC} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			_, env := startScalePad(t)
			collector := startCollector(t, protocol)
			server := harness.StartHTTP(t, env.With(collector.env))
			failure := server.Connect(t, harness.Client{}).Call(t, "scalepad_core_clients_get", `{"id": "nobody"}`).Text
			trace := regexp.MustCompile(`[0-9a-f]{32}`).FindString(failure)
			scrape := send(t, http.DefaultClient, http.MethodGet, server.MetricsURL, http.Header{"Accept": {"application/openmetrics-text"}}, "")
			server.Stop(t)

			_, spans, metrics := collector.received()
			if got := tree(spans, trace, "", ""); !strings.Contains(got, "tools/call scalepad_core_clients_get SERVER outcome=NotFound failed") {
				t.Fatalf("the error %s leads to the trace\n%s", failure, got)
			}
			server.Stderr.Line(t, `"trace_id":"`+trace+`"`)
			for _, name := range []string{"mcp_server_operation_duration_seconds", "http_client_request_duration_seconds"} {
				if !regexp.MustCompile(name + `_bucket\{.* # \{.*trace_id="` + trace).MatchString(scrape) {
					t.Errorf("%s has no exemplar of the trace", name)
				}
			}
			pushed := metrics["http.client.request.duration"].GetHistogram().GetDataPoints()
			if len(pushed) != 1 || len(pushed[0].Exemplars) != 1 || id(pushed[0].Exemplars[0].TraceId) != trace {
				t.Errorf("want one attempt with the trace as its exemplar over OTLP, got %v", pushed)
			}
			if metrics["mcp.server.operation.duration"] == nil || metrics["go_goroutines"] == nil {
				t.Error("the operations or the runtime are missing over OTLP")
			}
		})
	}
}

// send makes one request, from any goroutine, and returns the answer's body.
func send(t *testing.T, client *http.Client, method, url string, header http.Header, body string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Error(err)
		return ""
	}
	request.Header = header
	response, err := client.Do(request)
	if err != nil {
		t.Error(err)
		return ""
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		t.Error(err)
	}
	return string(answer)
}
