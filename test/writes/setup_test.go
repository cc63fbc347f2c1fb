// Package writes_test checks, through the built binary and on the sandbox, that writes are shown first, made once and undone.
package writes_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

type object = map[string]any

const createRoute = "/cs/v1/initiatives"

// rig is a small sandbox, and the settings of any number of processes that share it and one journal.
type rig struct {
	*sandbox.Server
	t     *testing.T
	env   harness.Env
	front http.Handler // the sandbox, behind the answers that a test has given
}

func newRig(t *testing.T, clients int) *rig {
	t.Helper()
	server, env := harness.StartSandbox(t, sandbox.Options{Clients: clients, Devices: 15 * clients, RateLimit: sandbox.Unlimited})
	return &rig{server, t, env.With(harness.Env{
		"SCALEPAD_RATE_LIMIT": "100000", "MCP_STATE_DIR": t.TempDir(), "MCP_FILES_DIR": t.TempDir(), "MCP_TIME_ZONE": "UTC",
	}), server}
}

// answer gives one route, as http.ServeMux names it, a body that the sandbox lacks. It holds for the processes started after it.
func (r *rig) answer(route, body string) { r.answerWith(route, func() string { return body }) }

func (r *rig) answerWith(route string, body func() string) {
	routes := http.NewServeMux()
	routes.Handle("/", r.front)
	routes.HandleFunc(route, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, body())
	})
	r.front = routes
	front := httptest.NewServer(routes)
	r.t.Cleanup(front.Close)
	r.env = r.env.With(harness.Env{"SCALEPAD_BASE_URL": front.URL})
}

// session is a client of one process.
type session struct {
	*harness.Session
	t *testing.T
}

// plain returns a client that cannot be asked, under the default settings.
func (r *rig) plain() session { return r.start(nil, harness.Client{}) }

// unasked returns a client whose writes need no approval.
func (r *rig) unasked() session { return r.start(harness.Env{"MCP_CONFIRM": "none"}, harness.Client{}) }

// asked returns a client whose user reads each question with answer.
func (r *rig) asked(era harness.Era, answer func(question string) bool) session {
	return r.start(nil, harness.Client{Era: era, Options: &mcp.ClientOptions{
		ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "accept", Content: object{"confirm": answer(request.Params.Message)}}, nil
		},
	}})
}

func (r *rig) start(env harness.Env, client harness.Client) session {
	return session{harness.StartStdio(r.t, r.env.With(env), client), r.t}
}

func (s session) ok(tool string, arguments any) gjson.Result {
	s.t.Helper()
	return gjson.Parse(s.OK(s.t, "scalepad_"+tool, arguments))
}

// fails makes a call that must give this kind of error, with these words in it.
func (s session) fails(tool string, arguments any, kind fault.Kind, words ...string) gjson.Result {
	s.t.Helper()
	result := s.Call(s.t, "scalepad_"+tool, arguments)
	if result.Note != kind {
		s.t.Fatalf("%s: want %s, got %s", tool, kind, result.Text)
	}
	contains(s.t, result.Text, words...)
	return gjson.Parse(result.Text)
}

func (s session) undo(receipt gjson.Result) gjson.Result {
	s.t.Helper()
	return s.ok("write", object{"undo": receipt.Get("write_id").Str})
}

func (s session) planOf(steps ...object) string {
	s.t.Helper()
	return s.ok("write", object{"steps": steps, "dry_run": true}).Get("plan").Str
}

func contains(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is not in:\n%.3000s", word, text)
		}
	}
}

// requests counts the reads and the writes since it was last called.
func (r *rig) requests() (reads, writes int) {
	for _, request := range r.Requests() {
		if isRead(request.Method, request.Route) {
			reads++
		} else {
			writes++
		}
	}
	r.ResetRequests()
	return reads, writes
}

func isRead(method, path string) bool {
	return method == http.MethodGet || strings.HasSuffix(path, "/search") || strings.HasSuffix(path, "/overview")
}

func (r *rig) expectWrites(want int) {
	r.t.Helper()
	if _, writes := r.requests(); writes != want {
		r.t.Errorf("%d writes were sent, want %d", writes, want)
	}
}

func step(tool string, arguments object) object { return object{"tool": tool, "arguments": arguments} }

func batch(steps ...object) object { return object{"steps": steps} }

func forEach(sql string, steps ...object) object {
	return object{"for_each": object{"sql": sql}, "steps": steps}
}

// numbers is a query of the rows 1 to n, in the column n.
func numbers(n int) string {
	return fmt.Sprintf("WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < %d) SELECT n FROM r", n)
}

// creates is a batch of n rows, each of which creates an initiative and sets its priority.
func (r *rig) creates(name string, n int) object {
	return forEach(numbers(n),
		step("lm_initiatives_create", object{"client_key": object{"id": r.Data().Clients[0].LifecycleID}, "name": name + " {{row.n}}"}),
		step("lm_initiatives_priority_update", object{"id": "{{step1.id}}", "priority": "High"}))
}

// made counts the initiatives of creates by name, and those that have their priority.
func (r *rig) made(name string) (byName map[string]int, whole int) {
	byName = map[string]int{}
	r.Edit(func(data *msp.MSP) {
		for _, initiative := range data.Initiatives {
			if strings.HasPrefix(initiative.Name, name+" ") {
				if byName[initiative.Name]++; initiative.Priority == "High" {
					whole++
				}
			}
		}
	})
	return byName, whole
}

func (r *rig) expectMadeOnce(name string, n int) {
	r.t.Helper()
	if byName, whole := r.made(name); len(byName) != n || whole != n || len(twice(byName)) > 0 {
		r.t.Errorf("of %d: %d were made, %d are whole, and these twice: %v", n, len(byName), whole, twice(byName))
	}
}

func twice(byName map[string]int) (names []string) {
	for name, n := range byName {
		if n > 1 {
			names = append(names, name)
		}
	}
	return names
}

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
