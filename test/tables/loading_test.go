package tables_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/test/harness"
)

func TestOnlyWhatIsAskedForIsLoaded(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 20, Devices: 1500, Tickets: 3000}, nil)
	client := r.data.Clients[3]
	name := quoted(strings.ToUpper(client.Name))
	from, to := r.data.Today.AddDate(0, -30, 0), r.data.Today.AddDate(0, -27, 0)
	for _, test := range []struct {
		sql      string
		requests int
		sent     string
	}{
		{"SELECT count(*) FROM staff", 1, "/members"},
		{"SELECT name, os FROM devices WHERE client = " + name, 2, client.ID},
		{"SELECT name, warranty, age_years, backup FROM devices WHERE client = " + name, 4, client.ID},
		{"SELECT client, name FROM devices WHERE type = 'server' AND backup = 'none'", 5, "SERVER"},
		{fmt.Sprintf("SELECT count(*) FROM tickets WHERE opened_at >= '%s' AND opened_at < '%s'", day(from), day(to)), 4, "timeline.created_at"},
		{fmt.Sprintf("SELECT count(*) FROM tickets WHERE closed_at >= '%s' AND closed_at < '%s'", day(from), day(to)), 6, "timeline.resolved_at"},
		{"SELECT summary FROM tickets LIMIT 5", 3, "client.id"},
		{"SELECT what FROM attention WHERE kind = 'task_overdue'", 3, "tasks"},
		{"SELECT name FROM risks WHERE client = " + quoted(r.data.Clients[0].Name), 3, "risks/search"},
		{"SELECT sum(good_jobs) FROM backup_days WHERE backed_up_on >= date(today(), '-30 days') AND client = " + name, 2, "history_days:[35]"},
	} {
		answer := r.askAfresh(t, test.sql)
		if sent := r.routes(); r.box.RequestCount() > test.requests || !strings.Contains(sent, test.sent) || !answer.Get("rows.0").Exists() {
			t.Errorf("%s: want rows from %d requests with %s; got %.200s from\n%s", test.sql, test.requests, test.sent, answer, sent)
		}
		r.box.ResetRequests()
		if again := r.ask(t, test.sql); r.box.RequestCount() > 0 || again.Get("rows").Raw != answer.Get("rows").Raw {
			t.Errorf("%s again: got %.200s from\n%s", test.sql, again, r.routes())
		}
	}

	inQuarter := those(r.data.Tickets, func(ticket *msp.Ticket) bool {
		opened := ticket.OpenedAt.In(r.zone).Format(time.DateOnly)
		return day(from).(string) <= opened && opened <= day(to).(string)
	})
	answer := r.want(t, fmt.Sprintf("SELECT count(*) FROM tickets WHERE opened_at BETWEEN '%s' AND '%s'", day(from), day(to)), []any{len(inQuarter)})
	if answer.Get("time_zone").Str != r.zone.String() {
		t.Errorf("the zone is not named: %s", answer)
	}

	r.ask(t, "SELECT count(warranty), count(client) FROM devices")
	r.box.ResetRequests()
	if r.want(t, "SELECT count(warranty) FROM devices WHERE client = "+quoted(r.data.Clients[1].Name), []any{len(r.data.Clients[1].Devices)}); r.box.RequestCount() > 0 {
		t.Errorf("a narrower follow-up sent\n%s", r.routes())
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	t.Parallel()
	const sql = "SELECT count(*), count(purchased_on), sum(warranty = 'expired'), sum(backup = 'unknown') FROM devices"
	wantGaps := func(answer gjson.Result, parts ...string) {
		t.Helper()
		for _, part := range parts {
			if !strings.Contains(answer.Get("not_covered").Raw, part) {
				t.Errorf("no word of %q in %s", part, answer)
			}
		}
	}

	r := start(t, sandbox.Options{Clients: 10, Devices: 100}, harness.Env{"MCP_DOMAINS": "core,lifecycle-manager"})
	remove := r.box.Inject(sandbox.Unsubscribed("lifecycle-manager"))
	wantGaps(r.want(t, sql, []any{100, 0, 0, 100}), "the account has no Lifecycle Manager", "Backup Radar is switched off", "purchased_on")
	wantGaps(r.ask(t, "SELECT count(*) FROM attention"), "Lifecycle Manager", "ControlMap", "Quoter")
	for table, kind := range map[string]fault.Kind{"tasks": fault.NotSubscribed, "quotes": fault.DomainDisabled} {
		if result := r.Call(t, queryTool, map[string]any{"sql": "SELECT count(*) FROM " + table}); result.Note != kind {
			t.Errorf("%s: got %s, want %s", table, result.Text, kind)
		}
	}
	if i := slices.IndexFunc(r.box.Requests(), func(sent sandbox.Request) bool { return sent.Product != "core" && sent.Product != "lifecycle-manager" }); i >= 0 {
		t.Errorf("%s was read, in a domain that is off", r.box.Requests()[i].Path)
	}
	remove()

	unlicensed := those(r.data.Clients, func(c *msp.Client) bool { return c.Unlicensed })[0]
	wantGaps(r.askAfresh(t, "SELECT count(*) FROM licenses WHERE is_paid AND client_id = "+quoted(unlicensed.ID)), "Corner")
	wantGaps(r.askAfresh(t, "SELECT sum(unused_seats) FROM licenses"), "Corner")

	// A fault that may pass must not become nulls.
	remove = r.box.Inject(sandbox.Fault{Product: "lifecycle-manager", Status: http.StatusUnprocessableEntity})
	if result := r.Call(t, queryTool, map[string]any{"sql": sql, "refresh": true}); result.Note != fault.Rejected {
		t.Errorf("got %s, want ScalePad's refusal", result.Text)
	}
	remove()

	r.box.Inject(sandbox.Unsubscribed("core"))
	answer := r.askAfresh(t, "SELECT count(client), count(city) FROM clients")
	if wantGaps(answer, "city"); answer.Get("rows").Raw != "[[10,0]]" {
		t.Errorf("without Core: %s", answer)
	}
}

func TestTooManyRowsGiveTheFirstFew(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 3, Devices: 600}, harness.Env{"MCP_MAX_RESULT_BYTES": "10000"})
	answer := r.ask(t, "SELECT client, name FROM devices")
	if got := answer.Get("[rows.#,total_rows,complete]").Raw; got != "[20,600,false]" || !strings.Contains(answer.Get("left_out").Str, "save_as") {
		t.Errorf("got %s", answer)
	}
}

func TestDescriptionsAreShort(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 1, Devices: 1}, nil)
	describe := func(name string, parts ...string) gjson.Result {
		return gjson.Parse(r.OK(t, "scalepad_describe", map[string]any{"tool": name, "select": parts}))
	}
	for _, table := range tables.All() {
		if got := describe(table.Name); len(got.Raw) > 3000 || int(got.Get("columns.#").Int()) != len(table.Columns) {
			t.Errorf("%s: %d bytes: %s", table.Name, len(got.Raw), got)
		}
	}
	for _, tool := range catalog.Load().Tools() {
		if got := describe(tool.Name); len(got.Raw) > 3000 || !got.Get("input_schema").Exists() {
			t.Errorf("%s: %d bytes: %s", tool.Name, len(got.Raw), got)
		}
	}
	for _, test := range []struct{ tool, part, path, want string }{
		{"core_tickets_list", "filters", "[@keys,filters.0.field]", `[["name","filters"],"id"]`},
		{"core_clients_get", "filters", "@keys", `["name"]`},
		{"lm_meetings_goals_list", "columns", "columns.#.name", `["goal_id"]`},
	} {
		if got := describe(test.tool, test.part); got.Get(test.path).Raw != test.want {
			t.Errorf("%s: got %s, want %s", test.tool, got, test.want)
		}
	}
	if r.box.RequestCount() > 0 {
		t.Errorf("describing sent\n%s", r.routes())
	}
}
