package observability_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/test/harness"
)

// Each incident begins after this minute's scrape.
const onset = 2

func TestIncidents(t *testing.T) {
	t.Parallel()
	harness.Need(t, "promtool")
	harness.SkipUnderRace(t, "it judges the alert rules")
	if testing.Short() {
		t.Skip("one route takes 20 seconds")
	}
	// They mostly wait, so all run at once, whatever -parallel says.
	var staging sync.WaitGroup
	for name, incident := range map[string]func(*testing.T){
		"healthy traffic, with queries that wait": healthyTraffic,
		"403 to every key":                        everyKeyDenied(http.StatusForbidden, "403"),
		"429 to every key":                        everyKeyDenied(http.StatusTooManyRequests, "429"),
		"the gateway sends no key":                gatewayDropsKeys,
		"a revoked key, a slow route and a loop":  loneTroubles,
	} {
		staging.Go(func() { t.Run(name, incident) })
	}
	staging.Wait()
}

func healthyTraffic(t *testing.T) {
	// 61 requests are more than a key's allowance, so the last of them wait for seconds.
	const query = `{"sql": "SELECT count(*) AS n FROM details", "sources": [
		{"name": "listed", "tool": "` + listClients + `"},
		{"name": "details", "tool": "scalepad_core_clients_get", "for_each": "SELECT id FROM listed"}]}`
	s := newStage(t, nil)
	for range 2 {
		s.play(1, func() {
			var querying sync.WaitGroup
			for n := range 4 {
				querying.Go(func() {
					tenant := 9*s.minutes + 2*n + 1 // one whose usual call is not in this minute
					if answer := s.call(tenant, "scalepad_query", query); !strings.Contains(answer, "60") || strings.Contains(answer, `"isError":true`) {
						t.Errorf("the query gave %s", answer)
					}
				})
			}
			querying.Wait()
		})
	}
	s.play(2, nil)
	s.judge(quietUntil(s.minutes),
		holdsAt(s.minutes, `count(mcp_server_tenant_calls_total{outcome="ok"} > 0) == 200`),
		holdsAt(s.minutes, `mcp_server_tenant_rate_limit_wait_seconds_total{kind="bulk"} > 300`), // as single reads, these would alert
		holdsAt(s.minutes, availability(t)+" == 1"))
}

func everyKeyDenied(status int, label string) func(*testing.T) {
	return func(t *testing.T) {
		s := newStage(t, nil)
		s.box.Inject(sandbox.Fault{Status: status, RetryAfter: time.Second})
		s.play(5, nil)
		s.judge(quietUntil(onset), holdsAt(onset+5, availability(t)+" < 0.2"), firingAt(onset+5,
			`alertname="ScalePadMCPKeysRefused", severity="critical", status="`+label+`"`,
			`alertname="ScalePadMCPCallsFailing", severity="critical"`))
	}
}

func gatewayDropsKeys(t *testing.T) {
	s := newStage(t, nil)
	s.noKeys = true
	s.play(5, nil)
	s.judge(quietUntil(onset), holdsAt(onset+5, availability(t)+" < 0.2"),
		firingAt(onset+5, `alertname="ScalePadMCPGateRefusing", severity="critical", reason="missing_key"`))
}

// loneTroubles must fire no critical alert, although the loop alone makes more than half of all calls.
func loneTroubles(t *testing.T) {
	const revoked, looping, waiting, minutes = 7, 8, 9, 10
	const slowRoute, slowness = "/core/v1/service/tickets", 20 * time.Second
	arrived, release := make(chan struct{}, minutes), make(chan struct{})
	s := newStage(t, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == slowRoute {
				arrived <- struct{}{}
				<-release
			}
			next.ServeHTTP(w, r)
		})
	})
	defer close(release)
	// The slow calls wait out their 20 seconds together, and then one is answered each minute.
	answered := make(chan string, minutes)
	for n := range minutes {
		go func() { answered <- s.call(waiting+n, "scalepad_core_tickets_list", `{"page_size": 1}`) }()
		select {
		case <-arrived:
		case answer := <-answered:
			t.Fatalf("the call never reached %s: %s", slowRoute, answer)
		}
	}
	time.Sleep(slowness)

	s.box.Inject(sandbox.Fault{Key: tenantKey(revoked), Status: http.StatusUnauthorized})
	s.play(minutes, func() {
		release <- struct{}{}
		<-answered
		s.call(revoked, "scalepad_status", `{}`) // needs no key, so not all of this tenant's calls fail
		s.call(revoked, "scalepad_core_sites_list", `{"page_size": 1}`)
		for range 110 {
			s.call(looping, "scalepad_core_clients_get", `{}`)
		}
	})
	s.judge(quietUntil(onset), firingAt(onset+minutes,
		`alertname="ScalePadMCPTenantKeyRejected", severity="warning", tenant="`+tenantName(revoked)+`"`,
		`alertname="ScalePadMCPCallLoop", severity="warning", tenant="`+tenantName(looping)+`"`,
		`alertname="ScalePadMCPSlowRoute", severity="warning", url_template="`+slowRoute+`"`))
}
