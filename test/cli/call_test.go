// Package cli_test runs each subcommand of the built binary.
package cli_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/test/harness"
)

const (
	listClients = "scalepad_core_clients_list"
	deleteNote  = "scalepad_lm_notes_delete"
)

func TestCall(t *testing.T) {
	t.Parallel()
	upstream, env := harness.StartSandbox(t, sandbox.Options{Clients: 3, SchemaOnly: true})
	const note = `{"id": "7"}`
	image := harness.Env{"MCP_TRANSPORT": "http", "AUTH_MODE": "gateway", "MCP_METRICS_ADDR": strings.TrimPrefix(upstream.URL, "http://")}
	for _, c := range []struct {
		name           string
		env            harness.Env
		stdin          string
		args           []string
		code           int
		stdout, stderr string // stderr must be empty unless given
		sent           string
	}{
		{name: "a read", args: []string{listClients, `{"page_size": 2}`}, stdout: `"data":[`, sent: "GET /core/v1/clients page_size=2"},
		{name: "no arguments", args: []string{listClients}, stdout: `"data":[`, sent: "GET /core/v1/clients "},
		{name: "from stdin", stdin: "\uFEFF{\r\n\"page_size\": 2}\r\n", args: []string{listClients, "-"}, stdout: `"data":[`, sent: "GET /core/v1/clients page_size=2"},
		{name: "in a server's environment", env: image, args: []string{listClients}, stdout: `"data":[`, sent: "GET /core/v1/clients "},
		{name: "empty stdin", args: []string{listClients, "-"}, code: 2, stderr: "stdin is empty"},
		{name: "broken JSON", args: []string{listClients, "{page_size: 2}"}, code: 1, stdout: "InvalidArguments"},
		{name: "an unknown tool", args: []string{"scalepad_core_client_list"}, code: 1, stdout: listClients},
		{name: "no key", env: harness.Env{"SCALEPAD_API_KEY": ""}, args: []string{listClients}, code: 1, stdout: "SCALEPAD_API_KEY"},
		{
			name: "a key beside the sandbox", env: harness.Env{"SCALEPAD_SANDBOX": "1", "SCALEPAD_BASE_URL": "", "QUOTER_BASE_URL": ""},
			args: []string{"scalepad_status"}, stdout: `"sandbox":true`, stderr: "all data is fictional",
		},
		{name: "a wrong setting", env: harness.Env{"SCALEPAD_REGION": "uk"}, args: []string{listClients}, code: 2, stderr: "SCALEPAD_REGION"},
		{name: "no tool", code: 2, stderr: "<tool>"},
		{name: "a dry run", args: []string{deleteNote, note, "--dry-run"}, stdout: `"x-api-key":"[redacted]"`},
		{name: "a dry run wins over --yes", args: []string{"--yes", "--dry-run", deleteNote, note}, stdout: `"method":"DELETE"`},
		{name: "a write with --yes", args: []string{deleteNote, note, "--yes"}, stdout: `"ok":true`, sent: "DELETE /cs/v1/notes/7 "},
		{name: "a piped yes is no yes", stdin: "y\n", args: []string{deleteNote, note}, code: 3, stdout: "--yes", stderr: "Delete 1 note"},
		{name: "MCP_CONFIRM is no yes", env: harness.Env{"MCP_CONFIRM": "none"}, args: []string{deleteNote, note}, code: 3, stdout: "--yes", stderr: "Delete 1 note"},
		{name: "read-only", env: harness.Env{"MCP_READ_ONLY": "true"}, args: []string{deleteNote, note, "--yes"}, code: 1, stdout: "MCP_READ_ONLY"},
		{name: "the audit line on request", env: harness.Env{"LOG_LEVEL": "info"}, args: []string{"scalepad_status"}, stdout: `"local":true`, stderr: "scalepad_status"},
	} {
		upstream.ResetRequests()
		got := harness.Run(t, env.With(c.env), c.stdin, append([]string{"call"}, c.args...)...)
		var sent []string
		for _, request := range upstream.Requests() {
			if request.Method != http.MethodGet || !slices.Contains(c.args, deleteNote) { // a write's plan reads first
				sent = append(sent, request.Method+" "+request.Path+" "+request.Query.Encode())
			}
		}
		if got.Code != c.code || strings.Join(sent, "\n") != c.sent || !holds(got.Stdout, c.stdout) || !holds(got.Stderr, c.stderr) || strings.Contains(got.Stdout, sandbox.APIKey) {
			t.Errorf("%s: got %+v and sent %q", c.name, got, sent)
		}
	}
}

// holds reports whether the output has the wanted text, or is empty if none is wanted.
func holds(output, want string) bool {
	return strings.Contains(output, want) && (want != "" || output == "")
}

func TestCallCarriesOnPastTheCallTimeout(t *testing.T) {
	t.Parallel()
	const clients = 60
	upstream, env := harness.StartSandbox(t, sandbox.Options{Clients: clients, Devices: clients, Tidy: true, RateLimit: sandbox.Unlimited})
	env = env.With(harness.Env{"SCALEPAD_RATE_LIMIT": "1000"})
	rows := fmt.Sprintf(`{"sources": [{"name": "c", "tool": %q}], "sql": "SELECT id FROM c"}`, listClients)
	arguments := `{"for_each": ` + rows + `, "steps": [{"tool": "scalepad_lm_initiatives_create", "arguments": {"client_key": {"id": "{{row.id}}"}, "name": "MFA"}}]}`
	// The dry run also has the sandbox make its data, which the short timeout leaves no time for.
	if got := harness.Run(t, env, "", "call", "scalepad_write", arguments, "--dry-run"); got.Code != 0 {
		t.Fatalf("%+v", got)
	}
	upstream.Inject(sandbox.Fault{Method: http.MethodPost, Delay: 500 * time.Millisecond}) // eight rows at once: four seconds in all
	got := harness.Run(t, env.With(harness.Env{"MCP_CALL_TIMEOUT": "2s"}), "", "call", "scalepad_write", arguments, "--yes")
	written := map[string]int{}
	for _, request := range upstream.Requests() {
		if request.Method == http.MethodPost {
			written[gjson.GetBytes(request.Body, "client_key.id").Str]++
		}
	}
	if got.Code != 0 || gjson.Get(got.Stdout, "rows.done").Int() != clients || len(written) != clients {
		t.Errorf("%d clients were written to: %+v", len(written), got)
	}
	for id, count := range written {
		if count != 1 {
			t.Errorf("%s was written to %d times", id, count)
		}
	}
}
