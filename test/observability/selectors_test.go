package observability_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/test/harness"
)

// promtool's tests make up their series, so they cannot notice a metric, a label or a value that the server does not emit.
func TestTheBinaryEmitsAllThatTheAlertsSelect(t *testing.T) {
	t.Parallel()
	scrape := scrapeAfterTroubles(t)
	selectors := regexp.MustCompile(`(\w+)\{job="scalepad-mcp"(.*?)\}`)
	matchers := regexp.MustCompile(`, (\w+)(?:=|!=|=~|!~)"(.*?)"`)
	groupings := regexp.MustCompile(`\bby \((.*?)\)`)
	// Prometheus adds these labels itself.
	targetLabels := []string{"job", "namespace", "instance"}
	// A timeout is slow to cause, and HTTP has no writes. They get their label in the same way as UpstreamError.
	notCaused := []string{string(fault.Timeout), string(fault.OutcomeUnknown), ""}

	alerts := strings.Split(read(t, "deploy/prometheus/rules.yaml"), "- alert: ")[1:]
	if len(alerts) == 0 {
		t.Fatal("no alert was found")
	}
	for _, alert := range alerts {
		name, _, _ := strings.Cut(alert, "\n")
		uses := selectors.FindAllStringSubmatch(alert, -1)
		if len(uses) == 0 {
			t.Errorf("%s selects no metric of the job", name)
		}
		var selected strings.Builder
		for _, use := range uses {
			series := strings.Join(regexp.MustCompile(`(?m)^`+use[1]+`[{ ].*`).FindAllString(scrape+"up 1\n", -1), "\n")
			selected.WriteString(series)
			if series == "" {
				t.Errorf("%s: there is no metric %s", name, use[1])
			}
			for _, matcher := range matchers.FindAllStringSubmatch(use[2], -1) {
				for value := range strings.SplitSeq(matcher[2], "|") {
					if !slices.Contains(notCaused, value) && !regexp.MustCompile(`[{,]`+matcher[1]+`="`+value+`"`).MatchString(series) {
						t.Errorf("%s: no series of %s has %s=%q", name, use[1], matcher[1], value)
					}
				}
			}
		}
		for _, grouping := range groupings.FindAllStringSubmatch(alert, -1) {
			for label := range strings.SplitSeq(grouping[1], ", ") {
				if !slices.Contains(targetLabels, label) && !regexp.MustCompile(`[{,]`+label+`="`).MatchString(selected.String()) {
					t.Errorf("%s groups by %s, which none of its metrics has", name, label)
				}
			}
		}
	}
}

// scrapeAfterTroubles returns the metrics of a server whose stores are down, after one of each kind of call that the alerts watch.
func scrapeAfterTroubles(t *testing.T) string {
	t.Helper()
	box, env := startScalePad(t)
	broken, _ := startBrokenCollector(t, true)
	server := harness.StartHTTP(t, env.With(harness.Env{"AUTH_MODE": "gateway", "MCP_REDIS_URL": "redis://" + broken, "MCP_CACHE_URL": "redis://" + broken}))
	call := func(tool, arguments string) {
		send(t, server.Client(nil), http.MethodPost, server.Endpoint, gatewayHeader(sandbox.APIKey, "msp", "ann"), callBody(tool, arguments))
	}
	for _, trouble := range []sandbox.Fault{{Status: http.StatusTooManyRequests, RetryAfter: time.Second}, {Status: http.StatusInternalServerError}, {CutOff: true}} {
		trouble.Times = 1
		box.Inject(trouble)
		call(listClients, `{}`) // its retry succeeds, so the third is also a repeated call
	}
	for range 3 {
		call(listClients, `{"no_such_argument": 1}`)
	}
	call("scalepad_read", `{"tool": "`+listClients+`"}`)
	call("scalepad_query", `{"sources": [{"name": "listed", "tool": "`+listClients+`"}], "sql": "SELECT count(*) FROM listed"}`)

	var scrape string
	harness.Eventually(func() bool { // the stores are dialled in the background
		scrape = server.Metrics(t)
		return strings.Contains(scrape, "\nscalepad_rate_limit_store_up") && strings.Contains(scrape, "\nmcp_server_cache_store_up")
	})
	return scrape
}
