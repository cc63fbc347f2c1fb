package mcpserver_test

import (
	"net/http/httptest"
	"strings"
	"testing"

	"scalepad-mcp/internal/telemetry"
)

func TestEachCallIsOneOperation(t *testing.T) {
	const fromHeader, fromMeta = "11111111111111111111111111111111", "22222222222222222222222222222222"
	parent := func(traceID string) string { return "00-" + traceID + "-0123456789abcdef-01" }
	cases := []struct {
		name, tool       string
		meta             object
		traceID, outcome string
	}{
		{"parent in the header", "trace", object{}, fromHeader, "ok"},
		{"parent in _meta", "trace", object{"traceparent": parent(fromMeta)}, fromMeta, "ok"},
		{"broken parent in _meta", "trace", object{"traceparent": "00-zz"}, fromHeader, "ok"},
		{"unknown tool", "missing", object{}, fromHeader, "UnknownTool"},
		{"panic", "panic", object{}, fromHeader, "InternalError"},
	}
	for _, c := range cases {
		for _, e := range []era{legacy, modern} {
			t.Run(c.name+"/"+string(e), func(t *testing.T) {
				var log strings.Builder
				tel, err := telemetry.New(t.Context(), telemetry.Options{Log: &log, HTTP: true})
				if err != nil {
					t.Fatal(err)
				}
				request := e.httpRequest(t.Context(), "", e.request(1, "tools/call", object{"name": c.tool, "_meta": c.meta}))
				request.Header.Set("Traceparent", parent(fromHeader))
				response := httptest.NewRecorder()
				tel.Middleware((&fakeTools{}).server(tel)).ServeHTTP(response, request)
				tel.Shutdown()

				lines := "[" + strings.ReplaceAll(strings.TrimSpace(log.String()), "\n", ",") + "]"
				expect(t, lines, "#.outcome", `["`+c.outcome+`"]`, "#(outcome).trace_id", c.traceID, "#(outcome).era", string(e[:4]))
				if strings.Contains(log.String()+response.Body.String(), "planted-panic-value") {
					t.Error("the panic's value got out")
				}
			})
		}
	}
}
