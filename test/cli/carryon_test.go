package cli_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

func startSmallAccount(t *testing.T) (*sandbox.Server, harness.Env, *msp.Client) {
	t.Helper()
	box, env := harness.StartSandbox(t, sandbox.Options{Clients: 3, Devices: 60, RateLimit: sandbox.Unlimited})
	return box, env.With(harness.Env{"SCALEPAD_RATE_LIMIT": "100000"}), box.Data().Clients[0]
}

func TestCallCarriesABriefOn(t *testing.T) {
	t.Parallel()
	for name, down := range map[string]string{"all is well": "", "ControlMap is down": "controlmap"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box, env, client := startSmallAccount(t)
			want := "data"
			if down != "" {
				want = "error"
				box.Inject(sandbox.Fault{Product: down, Status: http.StatusServiceUnavailable})
			}
			box.Inject(sandbox.Fault{Route: "/quoter/v1/quotes", Delay: 3 * time.Second})
			exit := harness.Run(t, env.With(harness.Env{"MCP_CALL_TIMEOUT": "3s"}), "", "call", "scalepad_client_brief", `{"refresh":true,"client":"`+client.ID+`"}`)
			if got := gjson.Get(exit.Stdout, "sections.[quotes.status,risks.status]").Raw; got != `["data","`+want+`"]` || strings.Contains(exit.Stdout, "same call") {
				t.Errorf("got %s in %s%s", got, exit.Stdout, exit.Stderr)
			}
		})
	}
}

func TestABriefWithAProductDownIsFinal(t *testing.T) {
	t.Parallel()
	box, env, client := startSmallAccount(t)
	box.Inject(sandbox.Fault{Product: "controlmap", Status: http.StatusServiceUnavailable})
	session := harness.StartStdio(t, env, harness.Client{})
	for _, name := range []string{"First Name", "Second Name"} {
		box.Edit(func(*msp.MSP) { client.Name = name })
		brief := session.OK(t, "scalepad_client_brief", map[string]any{"client": client.ID, "refresh": true})
		if got := gjson.Get(brief, "[client.name,sections.risks.note]").Raw; got != `["`+name+`","UpstreamError"]` {
			t.Errorf("got %s, want %s and UpstreamError", got, name)
		}
	}
}

func TestReportCarriesOnAfterALostConnection(t *testing.T) {
	t.Parallel()
	box, env, client := startSmallAccount(t)
	box.Inject(sandbox.Fault{Product: "controlmap", Drop: true})
	exit := harness.Run(t, env, "", "report", client.ID, "--dir", t.TempDir())
	if exit.Code != 1 || !strings.HasSuffix(strings.TrimSpace(exit.Stdout), ".html") || strings.Contains(exit.Stderr, "same call") {
		t.Errorf("want a page that says what failed: got %d, %s%s", exit.Code, exit.Stdout, exit.Stderr)
	}
}

func TestReportTriesATableAgainAfterAFailureThatPasses(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ times, code int }{"it passes": {4, 0}, "it lasts": {0, 1}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box, env, _ := startSmallAccount(t)
			box.Inject(sandbox.Fault{Route: "/core/v1/service/tickets", Status: http.StatusServiceUnavailable, Times: test.times})
			exit := harness.Run(t, env, "", "report", "--all", "--dir", t.TempDir())
			if exit.Code != test.code || strings.Count(exit.Stdout, ".html") != 3 || strings.Contains(exit.Stderr, "same call") {
				t.Errorf("want 3 reviews and exit code %d: got %d, %s%s", test.code, exit.Code, exit.Stdout, exit.Stderr)
			}
		})
	}
}
