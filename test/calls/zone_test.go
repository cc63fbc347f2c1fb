package calls_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/test/harness"
)

func TestADateIsADayInTheCallersZone(t *testing.T) {
	t.Parallel()
	const losAngeles, sydney, havana = "America/Los_Angeles", "Australia/Sydney", "America/Havana"
	created := func(bound string) string { return `{"filter":{"record_created_at":"` + bound + `"}}` }
	scalepad, sessions := newUpstream(t), map[string]*harness.Session{}
	for _, test := range []struct {
		zone, tool, arguments, want string
		named                       bool
	}{
		{losAngeles, "core_clients_list", created("gte:2027-03-14"), "gte:2027-03-14T08:00:00Z", true}, // a day of 23 hours
		{losAngeles, "core_clients_list", created("lte:2027-03-14"), "lte:2027-03-15T06:59:59.999Z", true},
		{losAngeles, "core_clients_list", created("gt:2027-11-07"), "gt:2027-11-08T07:59:59.999Z", true}, // and one of 25
		{losAngeles, "core_clients_list", created("lt:2027-07-01 09:30"), "lt:2027-07-01T16:30:00Z", true},
		{losAngeles, "core_clients_list", created("lt:2027-07-01T09:30:00Z"), "lt:2027-07-01T09:30:00Z", false},
		{sydney, "core_contracts_list", `{"filter":{"term.ends_at":"gte:2027-03-14"}}`, "gte:2027-03-14T00:00:00Z", false}, // a day, which no zone shifts
		{losAngeles, "lm_budget_summary_get", `{"client_id":"c","starting_date":"2027-01-01"}`, "starting_date=2027-01-01T00:00:00Z", false},
		{havana, "core_clients_list", created("gte:2027-03-14"), "gte:2027-03-14T05:00:00Z", true}, // its clocks skip that midnight
		{sydney, "lm_calendar_events_list", `{"from":"2027-04-01","to":"2027-04-04"}`, "from=2027-03-31T13:00:00Z | to=2027-04-04T13:59:59.999Z", true},
		{losAngeles, "lm_action_items_create", `{"client_key":{"id":"c"},"title":"Call","assigned_user_ids":["u"],"due_at":"2027-03-15"}`, `"due_at":"2027-03-15T07:00:00Z"`, true},
		{sydney, "lm_action_items_create", `{"client_key":{"id":"c"},"title":"Call","assigned_user_ids":["u"],"due_at":"2027-03-15 17:00"}`, `"due_at":"2027-03-15T06:00:00Z"`, true},
	} {
		if sessions[test.zone] == nil {
			sessions[test.zone] = harness.StartStdio(t, scalepad.env.With(harness.Env{"MCP_TIME_ZONE": test.zone, "MCP_CONFIRM": "none"}), harness.Client{})
		}
		text := sessions[test.zone].OK(t, "scalepad_"+test.tool, test.arguments)
		if sent := scalepad.sent(); !strings.Contains(sent, test.want) || (gjson.Get(text, "_time_zone").Str == test.zone) != test.named {
			t.Errorf("%s in %s\nsent %s\nwant %s\n got %s", test.arguments, test.zone, sent, test.want, text)
		}
	}
}

func TestWhereTheZoneComesFrom(t *testing.T) {
	t.Parallel()
	const day = `{"filter":{"record_created_at":"gte:2027-01-15"}}`
	for name, test := range map[string]struct {
		env             harness.Env
		stdio           bool
		header, account string
		start, named    string
		settingsReads   int
	}{
		"the setting before the machine": {env: harness.Env{"MCP_TIME_ZONE": "europe/oslo", "TZ": "Asia/Tokyo"}, stdio: true, start: "2027-01-14T23", named: "Europe/Oslo"},
		"the machine on stdio":           {env: harness.Env{"TZ": "Asia/Tokyo"}, stdio: true, account: "Europe/Oslo", start: "2027-01-14T15"},
		"the header before the setting":  {env: harness.Env{"MCP_TIME_ZONE": "Europe/Oslo"}, header: "America/Chicago", start: "2027-01-15T06", named: "America/Chicago"},
		"the setting before the account": {env: harness.Env{"MCP_TIME_ZONE": "Europe/Oslo"}, account: "America/Denver", start: "2027-01-14T23", named: "Europe/Oslo"},
		"the account over HTTP":          {env: harness.Env{"TZ": "Asia/Tokyo"}, account: "America/Denver", start: "2027-01-15T07", named: "America/Denver", settingsReads: 1},
		"UTC at last":                    {env: harness.Env{"TZ": "Asia/Tokyo"}, start: "2027-01-15T00", named: "UTC", settingsReads: 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scalepad := newUpstream(t)
			scalepad.does(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", "application/json")
				if strings.HasSuffix(r.URL.Path, "/settings") {
					fmt.Fprintf(w, `{"settings":{"region":{"time_zone":%q}}}`, test.account)
					return
				}
				_, _ = io.WriteString(w, `{"data":[],"next_cursor":null}`)
			})
			var session *harness.Session
			if env := scalepad.env.With(test.env); test.stdio {
				session = harness.StartStdio(t, env, harness.Client{})
			} else {
				header := harness.Tenant("key-of-a-tenant")
				if test.header != "" {
					header.Set(access.HeaderTimeZone, test.header)
				}
				session = harness.StartHTTP(t, env.With(harness.Env{"AUTH_MODE": "gateway"})).Connect(t, harness.Client{Header: header})
			}
			if session.OK(t, "scalepad_core_clients_list", nil); scalepad.sent() != clients {
				t.Error("a call in which no day matters must not look for the zone")
			}
			session.OK(t, "scalepad_core_clients_list", day)
			named := gjson.Get(session.OK(t, "scalepad_core_clients_list", day), "_time_zone").Str
			sent := scalepad.sent()
			if strings.Count(sent, "gte:"+test.start+":00:00Z") != 2 || strings.Count(sent, "/settings") != test.settingsReads || named == "" || named != cmp.Or(test.named, named) {
				t.Errorf("the result names %q, after\n%s", named, sent)
			}
		})
	}
}

func TestAZoneThatCannotBeReadIsNotTakenForUTC(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	scalepad.does(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if strings.HasSuffix(r.URL.Path, "/settings") {
			w.WriteHeader(http.StatusBadRequest)
		}
		_, _ = io.WriteString(w, `{"data":[],"next_cursor":null}`)
	})
	session := harness.StartHTTP(t, scalepad.env.With(harness.Env{"AUTH_MODE": "gateway"})).Connect(t, harness.Client{Header: harness.Tenant("key-of-a-tenant")})
	for arguments, tool := range map[string]string{
		`{"filter":{"record_created_at":"gte:2027-01-15"}}`: "scalepad_core_clients_list",
		`{"sql":"SELECT today()"}`:                          "scalepad_query",
		`{"sql":"SELECT age_days FROM tickets"}`:            "scalepad_query",
	} {
		if got := session.Call(t, tool, arguments); got.Note == "" || !strings.Contains(got.Text, "time zone") {
			t.Errorf("%s: got %s, want a failure that names the zone", arguments, got.Text)
		}
	}
	session.OK(t, "scalepad_query", `{"sql":"SELECT count(*) FROM tickets"}`)
}

func TestNoBriefOrReviewIsMadeWithoutTheZone(t *testing.T) {
	t.Parallel()
	box, env := harness.StartSandbox(t, sandbox.Options{Clients: 2, Devices: 10, RateLimit: sandbox.Unlimited})
	env = env.With(harness.Env{"AUTH_MODE": "gateway", "SCALEPAD_API_KEY": "", "SCALEPAD_RATE_LIMIT": "100000", "MCP_TIME_ZONE": ""})
	session := harness.StartHTTP(t, env).Connect(t, harness.Client{Header: harness.Tenant(sandbox.APIKey)})
	box.Inject(sandbox.Fault{PathContains: "/settings", Status: http.StatusBadRequest})
	for _, tool := range []string{"scalepad_client_brief", "scalepad_report"} {
		if got := session.Call(t, tool, map[string]any{"client": box.Data().Clients[0].ID}); got.Note == "" || !strings.Contains(got.Text, "time zone") {
			t.Errorf("%s: got %.400s, want a failure that names the zone", tool, got.Text)
		}
	}
}
