package observability_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/test/harness"
)

const tenantCount = 200

// stage is the real binary in gateway mode, with 200 tenants. Time is stretched: one round of
// calls and the scrape after it count as a minute, the longest interval that the rules allow.
type stage struct {
	t       *testing.T
	server  *harness.Server
	box     *sandbox.Server
	minutes int                 // the last one that was scraped; the first is 0
	series  map[string][]string // each one's value at each minute
	noKeys  bool                // the gateway has stopped sending keys
}

// newStage starts the server and plays three healthy minutes. front, if given, is middleware in front of the sandbox.
func newStage(t *testing.T, front func(http.Handler) http.Handler) *stage {
	t.Helper()
	box := sandbox.New(sandbox.Options{Clients: 60, Devices: 60, RateLimit: sandbox.Unlimited})
	var upstream http.Handler = box
	if front != nil {
		upstream = front(box)
	}
	// The long timeouts keep a busy machine from turning a slow answer into a failure.
	env := harness.Env{"AUTH_MODE": "gateway", "SCALEPAD_BASE_URL": serve(t, upstream), "SCALEPAD_TIMEOUT": "5m", "MCP_CALL_TIMEOUT": "5m"}
	s := &stage{t: t, server: harness.StartHTTP(t, env), box: box, minutes: -1, series: map[string][]string{}}
	s.play(3, nil)
	return s
}

func tenantName(n int) string { return fmt.Sprintf("msp-%03d", n) }
func tenantKey(n int) string  { return "key-of-" + tenantName(n) }

// call returns the answer's body. It may be used from any goroutine.
func (s *stage) call(tenant int, tool, arguments string) string {
	header := gatewayHeader(tenantKey(tenant), tenantName(tenant), "user@"+tenantName(tenant))
	if s.noKeys {
		header.Del(access.HeaderAPIKey)
	}
	return send(s.t, s.server.Client(nil), http.MethodPost, s.server.Endpoint, header, callBody(tool, arguments))
}

// play has each tenant call every other minute, one time in ten with a mistake. Each minute's extra traffic comes from also.
func (s *stage) play(minutes int, also func()) {
	reads := []string{listClients, "scalepad_core_sites_list", "scalepad_core_contacts_list"}
	for range minutes {
		s.minutes++
		var calling sync.WaitGroup
		for tenant := s.minutes % 2; tenant < tenantCount; tenant += 2 {
			tool, arguments := reads[tenant%len(reads)], fmt.Sprintf(`{"page_size": %d}`, 1+s.minutes)
			if (tenant/2+s.minutes)%10 == 0 {
				arguments = `{"no_such_argument": 1}`
			}
			calling.Go(func() { s.call(tenant, tool, arguments) })
		}
		if also != nil {
			also()
		}
		calling.Wait()
		s.scrape()
	}
}

func (s *stage) scrape() {
	for line := range strings.Lines(s.server.Metrics(s.t) + "up 1\n") {
		if strings.HasPrefix(line, "#") || strings.HasPrefix(line, "go_") || strings.HasPrefix(line, "process_") {
			continue
		}
		cut := strings.LastIndexByte(line, ' ')
		name, labels, _ := strings.Cut(strings.TrimSuffix(line[:cut], "}"), "{")
		key := name + `{job="scalepad-mcp",instance="a",` + labels + "}"
		value := strings.TrimSpace(line[cut:])
		if strings.HasSuffix(name, "rate_limit_wait_seconds_total") {
			value = fmt.Sprint(60 * gjson.Parse(value).Float()) // a round takes about a second, so its waits are stretched with it
		}
		missed := slices.Repeat([]string{"_"}, s.minutes-len(s.series[key]))
		s.series[key] = append(append(s.series[key], missed...), value)
	}
}

// verdict is a query, and the label sets that it must give at a minute, no more and no fewer.
type verdict struct {
	minute int
	expr   string
	want   []string
}

// firingAt expects exactly these alerts, each as its labels, to have fired by the minute.
func firingAt(minute int, want ...string) verdict {
	return verdict{minute, `group by (alertname, severity, tenant, url_template, status, reason) (max_over_time(ALERTS{alertstate="firing"}[1h]))`, want}
}

// quietUntil expects that no alert has even been pending, so that more of the same traffic would fire none.
func quietUntil(minute int) verdict {
	return verdict{minute, `group by (alertname, tenant) (max_over_time(ALERTS[1h]))`, nil}
}

func holdsAt(minute int, condition string) verdict {
	return verdict{minute, "group(" + condition + ")", []string{""}}
}

// availability returns the query of the dashboard's panel, over the last three minutes.
func availability(t *testing.T) string {
	t.Helper()
	expr := gjson.Get(read(t, "dashboards/service.json"), `panels.#(title=="Availability").targets.0.expr`).Str
	return strings.NewReplacer("$job", ".+", "$instance", ".+", "$__range", "3m").Replace(expr)
}

// judge has promtool run the shipped rules on the recorded series.
func (s *stage) judge(verdicts ...verdict) {
	s.t.Helper()
	s.server.Stop(s.t)
	type object = map[string]any
	var inputs, checks []object
	for _, name := range slices.Sorted(maps.Keys(s.series)) {
		inputs = append(inputs, object{"series": name, "values": strings.Join(s.series[name], " ")})
	}
	for _, v := range verdicts {
		samples := []object{}
		for _, labels := range v.want {
			samples = append(samples, object{"labels": "{" + labels + "}", "value": 1})
		}
		checks = append(checks, object{"expr": v.expr, "eval_time": fmt.Sprint(v.minute, "m"), "exp_samples": samples})
	}
	file, _ := json.Marshal(object{ // JSON is YAML too
		"rule_files": []string{filepath.Join(harness.Root(s.t), "deploy", "prometheus", "rules.yaml")}, "evaluation_interval": "1m",
		"tests": []object{{"interval": "1m", "input_series": inputs, "promql_expr_test": checks}},
	})
	path := filepath.Join(s.t.TempDir(), "recorded.yaml")
	if err := os.WriteFile(path, file, 0o600); err != nil {
		s.t.Fatal(err)
	}
	promtool(s.t, "", "test", "rules", path)
}
