package query_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sethvargo/go-envconfig"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/scalepad"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/telemetry"
)

func TestOnlyAnUnfinishedCallKeepsItsLoadsPastTheCache(t *testing.T) {
	for name, test := range map[string]struct {
		keys       [3]string
		isAnswered bool
		wantLoads  int
	}{
		"unfinished":      {[3]string{"a", "a", "a"}, false, 1},
		"answered":        {[3]string{"a", "a", "a"}, true, 2},
		"another request": {[3]string{"a", "a", "b"}, false, 2},
		"no key":          {[3]string{}, false, 2},
	} {
		t.Run(name, func(t *testing.T) {
			upstream := &stub{lists: numberedClients(1)}
			server := httptest.NewUnstartedServer(upstream)
			server.Config.SetKeepAlivesEnabled(false) // an open connection would stop the bubble's clock
			server.Start()
			defer server.Close()
			synctest.Test(t, func(t *testing.T) {
				cfg, err := config.Load(t.Context(), envconfig.MapLookuper(map[string]string{
					"SCALEPAD_API_KEY": "key", "SCALEPAD_BASE_URL": server.URL, "QUOTER_BASE_URL": server.URL,
				}))
				if err != nil {
					t.Fatal(err)
				}
				tel := telemetry.Discard()
				client, err := scalepad.New(cfg, tel)
				if err != nil {
					t.Fatal(err)
				}
				defer client.Close()
				engine := query.New(call.New(cfg, catalog.Load(), client, tel), cfg, tel)
				loads := 0
				for _, key := range test.keys {
					session := engine.Open(access.Local(cfg), query.Options{Key: key})
					upstream.change(func() { upstream.status = 0 })
					if _, _, err := session.Directory(t.Context()); err != nil {
						t.Fatal(err)
					}
					loads += len(upstream.sent())
					upstream.change(func() { upstream.status = http.StatusServiceUnavailable })
					if _, _, err := session.Within(catalog.Domains(catalog.ControlMap)).Directory(t.Context()); query.Outage(err) == nil || query.RanOutOfTime(err) {
						t.Fatalf("got %v, want an outage", err)
					}
					upstream.sent()
					if test.isAnswered {
						session.Answered()
					}
					session.Close()
					time.Sleep(load.MaxAge * 2 / 3)
				}
				if loads != test.wantLoads {
					t.Errorf("the clients were loaded %d times, want %d", loads, test.wantLoads)
				}
			})
		})
	}
}
