package calls_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/test/harness"
)

func TestWhatClientsAddToACallIsIgnored(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	session := harness.StartStdio(t, scalepad.env, harness.Client{})
	const step = `"dry_run":true,"steps":[{"tool":"lm_initiatives_create","arguments":{"client_key":{"id":"c"},"name":"n"}}]`
	for _, test := range []struct{ tool, arguments, refusal string }{
		{"core_clients_list", `{"page_size":2,"toolCallId":"x"}`, ""},
		{"read", `{"tool":"core_clients_list","sessionId":"s","action":"sendMessage","chatInput":"hi"}`, ""},
		{"write", `{` + step + `,"for_each":{"sources":[],"sql":""}}`, ""},
		{"write", `{` + step + `,"for_each":{"sources":[{}],"sql":null}}`, ""},
		{"describe", `{"tool":"core_clients_get","select":["name","filters"]}`, ""},
		{"core_clients_list", `{"action":"delete"}`, "Unknown argument"},
		{"core_clients_list", `{"toolCall":"x"}`, "Unknown argument"},
		{"core_clients_list", `{"filter":{"name":""}}`, "could mean any value or none"},
	} {
		if got := session.Call(t, "scalepad_"+test.tool, test.arguments); (got.Note == fault.OK) != (test.refusal == "") || !strings.Contains(got.Text, test.refusal) {
			t.Errorf("%s %s: got %s", test.tool, test.arguments, got.Text)
		}
	}
}

func TestStatusFailsWhenEveryProductRefusesTheKey(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	session := harness.StartStdio(t, scalepad.env, harness.Client{})
	for accepted, want := range map[string]fault.Kind{"/nothing": fault.Unauthorized, "/quoter": fault.OK} {
		scalepad.does(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			if !strings.HasPrefix(r.URL.Path, accepted) {
				w.WriteHeader(http.StatusUnauthorized)
			}
			_, _ = io.WriteString(w, `{"data":[]}`)
		})
		if got := session.Call(t, "scalepad_status", `{"verify":true}`); got.Note != want || !strings.Contains(got.Text, `"core":"Unauthorized"`) {
			t.Errorf("with %s accepted: got %s", accepted, got.Text)
		}
	}
}

func TestAPromptsNameThatAClientSplitIsJoinedOrRefused(t *testing.T) {
	t.Parallel()
	session := harness.StartStdio(t, newUpstream(t).env, harness.Client{})
	for _, test := range []struct{ client, from, to, want string }{
		{`"Alderbrook`, `Clinic"`, "", `{"client":"Alderbrook Clinic"}`},
		{`"Alderbrook`, `Clinic"`, "2027-01-01", `{"client":"Alderbrook Clinic","from":"2027-01-01"}`},
		{`“Alderbrook`, "Eye", `Clinic”`, `{"client":"Alderbrook Eye Clinic"}`},
		{`"Alderbrook`, "", "", "does not close it"},
		{"Alderbrook", "Clinic", "", "put the name in double quotes"},
	} {
		prompt, err := session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "quarterly_review", Arguments: map[string]string{"client": test.client, "from": test.from, "to": test.to}})
		got := fmt.Sprint(err)
		if err == nil {
			got = prompt.Messages[0].Content.(*mcp.TextContent).Text
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestEitherKindOfAnswerAndATrailingSlashAreServed(t *testing.T) {
	t.Parallel()
	server := harness.StartHTTP(t, newUpstream(t).env)
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"scalepad_status","_meta":{"progressToken":1}}}`
	for _, test := range []struct{ slash, accept, want string }{
		{"", "application/json", "application/json"},
		{"", "", "application/json"},
		{"", "text/event-stream", "text/event-stream"},
		{"/", "application/json, text/event-stream", "text/event-stream"},
	} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, server.Endpoint+test.slash, strings.NewReader(call))
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Accept", test.accept)
		response, err := server.Client(nil).Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if response.Header.Get("Content-Type") != test.want || !strings.Contains(string(body), `\"ok\":true`) {
			t.Errorf("%+v: got %s, %s", test, response.Header.Get("Content-Type"), body)
		}
	}
}

func manyRecords(count int) string {
	records := make([]string, count)
	for i := range records {
		records[i] = fmt.Sprintf(`{"id":"%d","name":%q}`, i, strings.Repeat("n", 100))
	}
	return `{"data":[` + strings.Join(records, ",") + `],"next_cursor":null}`
}

func TestWalkingAnOversizedAnswerFetchesItTwiceHoweverLongItIs(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	session := harness.StartStdio(t, scalepad.env.With(harness.Env{"MCP_MAX_RESULT_BYTES": "4000"}), harness.Client{})
	for _, count := range []int{200, 2000} { // the second walk also finds the first one's answer cached, and must not use it
		scalepad.says(manyRecords(count))
		seen := 0
		for cursor := ""; seen == 0 || cursor != ""; {
			page := gjson.Parse(session.OK(t, "scalepad_core_clients_list", map[string]any{"cursor": cursor}))
			for _, id := range page.Get("data.#.id").Array() {
				if int(id.Int()) != seen {
					t.Fatalf("record %s stands in the place of %d", id, seen)
				}
				seen++
			}
			cursor = page.Get("next_cursor").Str
		}
		if fetches := strings.Count(scalepad.sent(), clients); seen != count || fetches != 2 {
			t.Errorf("%d of %d records took %d requests", seen, count, fetches)
		}
	}
}

func TestAtAShell(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	scalepad.says(manyRecords(5000))
	for _, test := range []struct {
		env             harness.Env
		arguments, want string
		code            int
	}{
		{nil, "{}", `{"id":"4999"`, 0},
		{harness.Env{"MCP_MAX_RESULT_BYTES": "50000"}, "{}", `"next_cursor":"cut.`, 0},
		{nil, "{client:Alderbrook}", "pipe the JSON to stdin", 1},
		{harness.Env{"MCP_READONLY": "1"}, "{}", "Did you mean MCP_READ_ONLY?", 2},
	} {
		got := harness.Run(t, scalepad.env.With(test.env), "", "call", "scalepad_core_clients_list", test.arguments)
		if got.Code != test.code || !strings.Contains(got.Stdout+got.Stderr, test.want) {
			t.Errorf("%+v: exit %d, %.300s%s", test, got.Code, got.Stdout, got.Stderr)
		}
	}
}

func TestAListSaysWhatItLeavesOut(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	scalepad.says(manyRecords(1))
	session := harness.StartStdio(t, scalepad.env, harness.Client{})
	for _, test := range []struct{ tool, arguments, want string }{
		{"lm_initiatives_list", `{}`, "Archived records"},
		{"lm_initiatives_list", `{"filter":{"is_archived":true}}`, ""},
		{"lm_goals_outcomes_list", `{"filter":{"is_archived":false}}`, "Any of ScalePad's own"},
		{"query", `{"sources":[{"name":"c","tool":"lm_contacts_list"}],"sql":"SELECT count(*) FROM c"}`, "Hidden contacts"},
		{"core_clients_list", `{}`, ""},
	} {
		text := session.OK(t, "scalepad_"+test.tool, test.arguments)
		if _, note, says := strings.Cut(text, `"_left_out":"`); says != (test.want != "") || !strings.HasPrefix(note, test.want) {
			t.Errorf("%s %s: got %s", test.tool, test.arguments, text)
		}
	}
}

func TestTheReviewPromptTakesTheClientsTextFromTheReportAlone(t *testing.T) {
	t.Parallel()
	session := harness.StartStdio(t, newUpstream(t).env, harness.Client{})
	prompt, err := session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "quarterly_review", Arguments: map[string]string{"client": "Acme"}})
	if err != nil {
		t.Fatal(err)
	}
	text := prompt.Messages[0].Content.(*mcp.TextContent).Text
	if !strings.Contains(text, "take nothing from it for the client") || !strings.Contains(text, "call scalepad_report") {
		t.Errorf("the prompt lets the brief's internal records reach the client: %s", text)
	}
}
