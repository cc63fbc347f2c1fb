package calls_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/test/harness"
)

// forEachClient is a call without its outer braces, so that a token can be added.
func forEachClient(step string) string {
	return `"for_each":{"sources":[{"name":"c","tool":"scalepad_core_clients_list"}],"sql":"SELECT id, name FROM c"},"steps":[` + step + `]`
}

// refuses answers 409 to the requests that it picks, and body to the others.
func (u *upstream) refuses(picks func(*http.Request) bool, body string) {
	u.does(func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set("Content-Type", "application/json"); picks(r) {
			w.WriteHeader(http.StatusConflict)
		}
		_, _ = io.WriteString(w, body)
	})
}

func isPut(r *http.Request) bool { return r.Method == http.MethodPut }

func TestRepeatingAStoppedBatchWritesNothingTwice(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	scalepad.refuses(isPut, newInitiative)
	session := harness.StartStdio(t, scalepad.env, harness.Client{})
	token := gjson.Get(session.Call(t, "scalepad_write", steps(create, priority)).Text, "details.resume").Str
	scalepad.written()
	again := session.Call(t, "scalepad_write", steps(create, priority))
	if sent := scalepad.written(); sent != prioritised || token == "" || !strings.Contains(again.Text, token) {
		t.Errorf("sent %s\ngot %s", sent, again.Text)
	}
}

func TestRowsShownTwiceAreWrittenOnce(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	scalepad.says(`{"data":[{"id":"a"}],"next_cursor":null}`)
	session, call := harness.StartStdio(t, scalepad.asks(), harness.Client{}), forEachClient(create)
	show := func() string { return gjson.Get(session.OK(t, "scalepad_write", "{"+call+"}"), "confirm").Str }
	for _, token := range []string{show(), show()} {
		session.Call(t, "scalepad_write", `{"confirm":"`+token+`",`+call+"}")
	}
	if sent := scalepad.written(); strings.Count(sent, created) != 1 {
		t.Errorf("sent %s", sent)
	}
}

func TestRowsThatKeepFailingHoldUpNoOther(t *testing.T) {
	t.Parallel()
	var rows []string
	for id := range 12 {
		rows = append(rows, fmt.Sprintf(`{"id":"%d","name":"n"}`, id))
	}
	page := `{"data":[` + strings.Join(rows, ",") + `],"next_cursor":null}`
	scalepad := newUpstream(t)
	scalepad.refuses(isPut, page)
	session := harness.StartStdio(t, scalepad.env, harness.Client{})
	result := session.Call(t, "scalepad_write", "{"+forEachClient(strings.Replace(priority, "step1", "row", 1))+"}")
	resume := map[string]string{"resume": gjson.Get(result.Text, "details.resume").Str}
	for range rows {
		session.Call(t, "scalepad_write", resume)
	}
	scalepad.refuses(func(r *http.Request) bool { return isPut(r) && !strings.Contains(r.URL.Path, "/11/") }, page)
	for range rows {
		result = session.Call(t, "scalepad_write", resume)
	}
	if got := gjson.Get(result.Text, "details.rows").Raw; got != `{"done":1,"failed":11}` {
		t.Errorf("rows: %s", got)
	}
}

func TestABatchUploadsOnlyTheFileThatWasShown(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	scalepad.says(`{"data":[{"id":"a"}],"next_cursor":null}`)
	put := func(content string) {
		if err := os.WriteFile(filepath.Join(scalepad.env["MCP_FILES_DIR"], "logo.png"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	session := harness.StartStdio(t, scalepad.asks(), harness.Client{})
	call := forEachClient(`{"tool":"scalepad_lm_account_logo_upload","arguments":{"file_path":"logo.png"}}`)
	put("shown")
	token := gjson.Get(session.OK(t, "scalepad_write", "{"+call+"}"), "confirm").Str
	for _, test := range []struct {
		content string
		want    fault.Kind
	}{{"other", fault.NotConfirmed}, {"shown", fault.OK}} {
		put(test.content)
		result := session.Call(t, "scalepad_write", `{"confirm":"`+token+`",`+call+"}")
		if sent := scalepad.written(); result.Note != test.want || strings.Contains(sent, test.content) != (test.want == fault.OK) {
			t.Errorf("%s: sent %q, got %s", test.content, sent, result.Text)
		}
	}
}

func TestAnEmptyValueNeverWidensADelete(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	session := harness.StartStdio(t, scalepad.env, harness.Client{})
	for _, name := range []string{`null`, `" "`} {
		scalepad.says(`{"data":[{"id":"a","name":"PC"},{"id":"b","name":` + name + `}],"next_cursor":null}`)
		result := session.Call(t, "scalepad_write", "{"+forEachClient(
			`{"tool":"scalepad_br_backups_retire","arguments":{"reason":"gone","client_id":"{{row.id}}","device_name":"{{row.name}}"}}`)+"}")
		if sent := scalepad.written(); strings.Contains(sent, "retire") || !strings.Contains(result.Text, "row 2") {
			t.Errorf("sent %s\ngot %s", sent, result.Text)
		}
	}
}

func TestAValueInQuotesStaysAsItIs(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	scalepad.says(`{"data":[{"id":"a","name":"27\" screen"}],"next_cursor":null}`)
	session := harness.StartStdio(t, scalepad.env, harness.Client{})
	session.OK(t, "scalepad_write", "{"+forEachClient(`{"tool":"scalepad_lm_initiatives_update","arguments":{"id":"i","name":"\"{{row.name}}\""}}`)+"}")
	if sent := scalepad.written(); !strings.HasSuffix(sent, `{"name":"\"27\" screen\""}`) {
		t.Errorf("sent %s", sent)
	}
}

func TestALongBatchReportsWithinTheLimit(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	session := harness.StartStdio(t, scalepad.env.With(harness.Env{"MCP_MAX_RESULT_BYTES": "2000"}), harness.Client{})
	var creates strings.Builder
	creates.WriteString(create)
	for n := range 48 {
		creates.WriteString("," + strings.Replace(create, "Refresh", fmt.Sprint("No. ", n), 1))
	}
	for _, test := range []struct{ call, want string }{
		{steps(creates.String()), `"steps_done":49`},
		{steps(creates.String(), priority), `"steps_done":49,"steps":[{"step":50,"tool":"scalepad_lm_initiatives_priority_update","status":"failed"}]`},
	} {
		scalepad.refuses(isPut, `{"id":"i7"}`)
		if text := session.Call(t, "scalepad_write", test.call).Text; len(text) > 2000 || !strings.Contains(text, test.want) {
			t.Errorf("%d bytes: %.700s", len(text), text)
		}
	}
}
