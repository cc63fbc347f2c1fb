package calls_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/test/harness"
)

func startSandbox(t *testing.T, options sandbox.Options) (*sandbox.Server, harness.Env) {
	options.RateLimit = sandbox.Unlimited
	server, err := sandbox.Start(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return server, harness.Env{
		"SCALEPAD_BASE_URL": server.URL, "QUOTER_BASE_URL": server.QuoterURL, "SCALEPAD_API_KEY": sandbox.APIKey, "SCALEPAD_RATE_LIMIT": "100000",
	}
}

func TestCursorsWorkOnAnyReplica(t *testing.T) {
	t.Parallel()
	scalepad, env := startSandbox(t, sandbox.Options{Clients: 12, Devices: 230})
	var client *msp.Client
	for _, candidate := range scalepad.Data().Clients {
		if candidate.ControlMap != nil && (client == nil || len(candidate.ControlMap.Risks) > len(client.ControlMap.Risks)) {
			client = candidate
		}
	}
	for _, test := range []struct {
		tool, at, limit string
		arguments       map[string]any
	}{
		{"scalepad_core_hardware_assets_list", "", "50000", map[string]any{"page_size": 200}},
		{"scalepad_core_hardware_assets_list", "", "2000", map[string]any{"page_size": 50, "select": []string{"id", "name", "client.name"}}},
		{"scalepad_cm_risks_search", "risks.", "2000", map[string]any{"client_id": client.ID, "page_size": 6}},
	} {
		walk := func(limit string) (ids []string, results int) {
			replicas := []*harness.Session{
				harness.StartStdio(t, env.With(harness.Env{"MCP_MAX_RESULT_BYTES": limit}), harness.Client{}),
				harness.StartStdio(t, env.With(harness.Env{"MCP_MAX_RESULT_BYTES": limit}), harness.Client{}),
			}
			for test.arguments["cursor"] = ""; results == 0 || test.arguments["cursor"] != ""; results++ {
				text := replicas[results%2].OK(t, test.tool, test.arguments)
				if len(text) > int(gjson.Parse(limit).Int()) {
					t.Fatalf("%s: %d bytes", test.tool, len(text))
				}
				for _, id := range gjson.Get(text, test.at+"data.#.id").ForEach {
					ids = append(ids, id.String())
				}
				test.arguments["cursor"] = gjson.Get(text, test.at+"next_cursor").Str
			}
			return ids, results
		}
		whole, pages := walk("1000000")
		if cut, results := walk(test.limit); !slices.Equal(cut, whole) || results <= pages {
			t.Errorf("%s: %d records in %d results, but %d in %d whole pages", test.tool, len(cut), results, len(whole), pages)
		}
	}
}

func TestAnswersPassThrough(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	session := harness.StartStdio(t, scalepad.env, harness.Client{})
	scalepad.says("{\r\n \"id\": 9007199254740993, \"name\": \"<é>\", \"price\": 1.10 }")
	for arguments, want := range map[string]string{
		`{"id":"a"}`:                 `{"id":9007199254740993,"name":"<é>","price":1.10}`,
		`{"id":"a","select":["id"]}`: `{"id":9007199254740993}`,
	} {
		if got := session.OK(t, "scalepad_core_clients_get", arguments); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for _, status := range []int{http.StatusAccepted, http.StatusNoContent} {
		scalepad.does(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
		if got := session.OK(t, "scalepad_lm_goals_delete", `{"id":"g"}`); !strings.HasSuffix(got, `,"ok":true}`) {
			t.Errorf("%d: %s", status, got)
		}
	}
	scalepad.says(`{"id":"q","sections":"` + strings.Repeat("a", 60000) + `"}`)
	got := session.OK(t, "scalepad_quoter_quotes_publish", `{"quote_id":"q"}`)
	if len(got) > 50000 || gjson.Get(got, "id").Str != "q" || !strings.Contains(got, "do not repeat it") || strings.Contains(got, "cut.") {
		t.Errorf("a write's oversized answer: %.300s", got)
	}
}

func TestAListOfLinksIsCutLikeAnyOther(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	session := harness.StartStdio(t, scalepad.env, harness.Client{})
	link := `,"link":"` + strings.Repeat("a", 30000) + `"}`
	scalepad.says(`{"data":[{"id":1` + link + `,{"id":2` + link + `],"next_cursor":null}`)
	cursor := ""
	for _, want := range []string{"[1]", "[2]"} {
		page := session.OK(t, "scalepad_lm_deliverable_schedules_runs_get", map[string]string{"schedule_id": "s", "cursor": cursor})
		if cursor = gjson.Get(page, "next_cursor").Str; gjson.Get(page, "data.#.id").Raw != want {
			t.Errorf("got %.300s, want the ids %s", page, want)
		}
	}
}

func TestControlMapFiltersAreCheckedAgainstTheRecords(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	session := harness.StartStdio(t, scalepad.env, harness.Client{})
	scalepad.says(`{"risks":{"data":[{"code":"R-12","status":"In Progress","score":10,"owner":{"email":"a@example.com"},"at":"2027-03-01T10:00:00Z"}]}}`)
	for filter, want := range map[string]fault.Kind{
		`{"code":"R-12"}`: fault.OK, `{"code":"R-1"}`: fault.Rejected, `{"code":"cont:r-1"}`: fault.OK,
		`{"status":["in progress","Done"]}`: fault.OK, `{"owner":"a@example.com"}`: fault.OK, `{"owner.email":"b@example.com"}`: fault.Rejected,
		`{"score":"gt:9"}`: fault.OK, `{"score":"lt:9"}`: fault.Rejected, `{"at":"lte:2027-03-01"}`: fault.OK, `{"nonsense":"x"}`: fault.Rejected,
	} {
		result := session.Call(t, "scalepad_cm_risks_search", `{"client_id":"c","filter":`+filter+`}`)
		if sent := scalepad.sent(); result.Note != want || !strings.Contains(sent, `{"filter":`+filter+`}`) {
			t.Errorf("%s: sent %s, got %s", filter, sent, result.Text)
		}
	}
}

func TestOwnToolsFitTheLimit(t *testing.T) {
	t.Parallel()
	session := harness.StartStdio(t, harness.Env{"MCP_MAX_RESULT_BYTES": "2000"}, harness.Client{})
	var named int
	for cursor, more := "", true; more; more = cursor != "" {
		text := session.OK(t, "scalepad_navigate", map[string]string{"domain": "Lifecycle Manager", "cursor": cursor})
		if len(text) > 2000 {
			t.Fatalf("%d bytes", len(text))
		}
		named += len(gjson.Get(text, "topics.#.tools|@flatten").Array())
		cursor = gjson.Get(text, "next_cursor").Str
	}
	for _, tool := range catalog.Load().Tools() {
		if tool.Domain == catalog.LifecycleManager {
			named--
		}
	}
	if named != 0 {
		t.Errorf("navigate named %d tools more than there are", named)
	}
	for tool, arguments := range map[string]string{
		"scalepad_search":            `{"query":"list assets","limit":25}`,
		"scalepad_describe":          `{"tool":"scalepad_core_tickets_list"}`,
		"scalepad_core_clients_list": `{"` + strings.Repeat("a", 5000) + `":1}`,
	} {
		if text := session.Call(t, tool, arguments).Text; len(text) > 2000 || !json.Valid([]byte(text)) {
			t.Errorf("%s: %d bytes: %.200s", tool, len(text), text)
		}
	}
}

func TestStatus(t *testing.T) {
	t.Parallel()
	scalepad, env := startSandbox(t, sandbox.Options{Clients: 3})
	scalepad.Inject(sandbox.Unsubscribed("controlmap"))
	env = env.With(harness.Env{"MCP_DOMAINS": "core,controlmap,quoter", "SCALEPAD_REGION": "EU"})
	status := harness.StartStdio(t, env, harness.Client{}).OK(t, "scalepad_status", `{"verify":"true"}`)
	if got := gjson.Get(status, "[region,products]").Raw; got != `["eu",{"controlmap":"NotSubscribed","core":"ok","quoter":"ok"}]` || scalepad.RequestCount() != 3 {
		t.Errorf("%s after %d requests", status, scalepad.RequestCount())
	}
	keyless := harness.StartStdio(t, env.With(harness.Env{"SCALEPAD_API_KEY": ""}), harness.Client{})
	for _, tool := range []string{"scalepad_status", "scalepad_core_clients_list"} {
		if result := keyless.Call(t, tool, nil); result.Note != fault.NotConfigured || !strings.Contains(result.Text, "SCALEPAD_API_KEY") {
			t.Errorf("%s: %s", tool, result.Text)
		}
	}
}

func TestAListWhoseBodyIsLostIsNoSuccess(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	scalepad.says("")
	if got := harness.StartStdio(t, scalepad.env, harness.Client{}).Call(t, "scalepad_core_tickets_list", `{}`); !strings.Contains(got.Text, "was empty") {
		t.Errorf("got %s", got.Text)
	}
}
