package query_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/scalepad"
	"scalepad-mcp/internal/scalepad/catalog"
)

func TestALoadThatOutlastsTheCallGoesOn(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("waits for a call to run out of time")
	}
	engine := newStub(t, numberedClients(500))
	engine.change(func() { engine.hang = "400" })
	count := query.Query{Sources: []query.Source{clients()}, SQL: "SELECT count(*) AS n FROM clients", Refresh: true}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
	defer cancel()
	forWrite := make(chan error, 1)
	go func() { _, _, err := engine.Rows(ctx, engine.caller, count, nil); forWrite <- err }()
	_, err := engine.Answer(ctx, engine.caller, count, nil)
	if wantFailure(t, err, fault.Incomplete, "still loading: 400 of 500 so far, and about 1 s to go", `"seconds_left":1`); !fault.From(err).Resumable {
		t.Error("the call cannot be resumed")
	}
	wantFailure(t, <-forWrite, fault.LimitExceeded, "within one call")

	engine.sent()
	close(engine.release)
	// The load that went on, and then a refresh of its own. Each reads two pages again, as the records have no dates.
	for _, wantRequests := range []int{2, 5} {
		answer, err := engine.Answer(t.Context(), engine.caller, count, nil)
		if sent := engine.sent(); err != nil || gjson.GetBytes(answer, "rows").Raw != "[[500]]" || len(sent) != wantRequests {
			t.Errorf("got %s, %v from %v; want 500 from %d requests", answer, err, sent, wantRequests)
		}
	}
}

func TestALoadThatCouldNeverFinishIsRefused(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("waits for a call to run out of time")
	}
	engine := newStub(t, numberedClients(500))
	engine.change(func() { engine.delay, engine.hang, engine.uncounted = 2*time.Second, "200", -599_000 })
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	_, err := engine.try(ctx, "SELECT count(*) FROM clients", clients())
	wantFailure(t, err, fault.LimitExceeded, "200 of 599500", "minutes to go")
}

func TestSQLThatOutlastsTheCallDoesNotBlameScalePad(t *testing.T) {
	t.Parallel()
	engine := newStub(t, numberedClients(200))
	engine.ask(t, "SELECT count(*) FROM clients", clients())
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	_, err := engine.try(ctx, "SELECT count(*) FROM clients a, clients b, clients c, clients d, clients e WHERE a.id || b.id <> c.id || d.id || e.id", clients())
	wantFailure(t, err, fault.RateLimited, "The records are loaded")
}

func TestAWriteDropsOnlyWhatItMayHaveChanged(t *testing.T) {
	const hardware, hardwareTool, tasks, tasksTool = "/app/v1/assets/hardware", "scalepad_lm_hardware_list", "/app/v1/tasks", "scalepad_lm_action_items_list"
	for _, test := range []struct {
		domain      catalog.Domain
		route, tool string
		requests    int
	}{
		{catalog.LifecycleManager, "/cs/v1/initiatives", tasksTool, 1},
		{catalog.LifecycleManager, "/cs/v1/initiatives/{id}", hardwareTool, 1},
		{catalog.LifecycleManager, "/app/v1/clients/{id}", clientsTool, 1},
		{catalog.LifecycleManager, tasks, hardwareTool, 0},
		{catalog.LifecycleManager, tasks, clientsTool, 0},
		{catalog.Quoter, "/quoter/v1/categories", tasksTool, 0},
	} {
		engine, source := newStub(t, map[string][]string{clientsPath: nil, hardware: nil, tasks: nil}), query.Source{Name: "s", Tool: test.tool}
		engine.ask(t, "SELECT 1 FROM s", source)
		_, _ = engine.client.Do(t.Context(), engine.caller.Credentials,
			&scalepad.Request{Domain: test.domain, Effect: catalog.Update, Method: http.MethodPut, Route: test.route, Path: "/written"})
		engine.sent()
		engine.ask(t, "SELECT 1 FROM s", source)
		if sent := engine.sent(); len(sent) != test.requests {
			t.Errorf("after a write to %s, %s sent %v, want %d requests", test.route, test.tool, sent, test.requests)
		}
	}
}

func TestACachedQueryIsRefusedOnceA401HasBeenSeen(t *testing.T) {
	engine := newStub(t, numberedClients(1))
	engine.ask(t, "SELECT id FROM clients", clients())
	engine.change(func() { engine.status = http.StatusUnauthorized })
	engine.ask(t, "SELECT id FROM clients", clients())

	_, err := engine.try(t.Context(), "SELECT 1", query.Source{Name: "d", Tool: "scalepad_core_hardware_assets_list"})
	wantFailure(t, err, fault.Unauthorized)
	_, err = engine.try(t.Context(), "SELECT id FROM clients", clients())
	wantFailure(t, err, fault.Unauthorized)
}

func TestATaskThatChangesDuringALoadCountsOnce(t *testing.T) {
	var tasks []string
	for _, client := range numberedClients(200)[clientsPath] {
		tasks = append(tasks, `{"engagement_action_id":`+gjson.Get(client, "id").Raw+`,"title":"before"}`)
	}
	engine := newStub(t, map[string][]string{"/app/v1/tasks": append(tasks, `{"engagement_action_id":"c0","title":"after"}`)})
	engine.change(func() { engine.uncounted = 1 })
	if got := engine.ask(t, "SELECT count(*) FROM t", query.Source{Name: "t", Tool: "scalepad_lm_action_items_list"}).Get("rows").Raw; got != "[[200]]" {
		t.Errorf("got %s, want 200 tasks", got)
	}
}
