package gate_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/test/harness"
)

func TestNoWriteToolRunsOverHTTP(t *testing.T) {
	t.Parallel()
	writes := []string{"scalepad_write"}
	for _, tool := range catalog.Load().Tools() {
		if tool.Effect != catalog.Read {
			writes = append(writes, tool.Name)
		}
	}
	if len(writes) < 200 {
		t.Fatalf("only %d write tools were found", len(writes))
	}
	writes = writes[:harness.Volume(len(writes))]
	for _, mode := range modes(t) {
		t.Run(mode.name, func(t *testing.T) {
			t.Parallel()
			upstream, env := harness.StartSandbox(t, sandbox.Options{Clients: 3})
			state := t.TempDir()
			server := harness.StartHTTP(t, env.With(mode.env).With(harness.Env{"MCP_CONFIRM": "none", "MCP_STATE_DIR": state}))
			for _, era := range harness.Eras() {
				session := server.Connect(t, harness.Client{Era: era, Header: mode.header})
				upstream.ResetRequests()
				for _, tool := range writes {
					if got := session.Call(t, tool, `{"id": "1"}`); got.Note != fault.Scope || !strings.Contains(got.Text, "stdio") {
						t.Errorf("%s in %s: %s", tool, era, got.Text)
					}
				}
				if count := upstream.RequestCount(); count > 0 {
					t.Errorf("%d requests went upstream", count)
				}
				for _, call := range [][2]string{
					{"scalepad_write", `{"undo": "w1"}`}, {"scalepad_write", `{"confirm": "w1"}`}, {"scalepad_write", `{"resume": "w1"}`},
					{"scalepad_query", `{"sql": "SELECT * FROM writes"}`},
				} {
					if got := session.Call(t, call[0], call[1]); got.Note != fault.Scope {
						t.Errorf("%v in %s: %s", call, era, got.Text)
					}
				}
				if files, _ := os.ReadDir(state); len(files) > 0 {
					t.Errorf("the journal was opened: %v", files)
				}
				upstream.ResetRequests() // a query may read the account's time zone
				session.OK(t, read, nil)
				if seen := upstream.Requests(); len(seen) != 1 || seen[0].Method != http.MethodGet {
					t.Errorf("in %s, want the one read alone upstream, got %+v", era, seen)
				}
			}
		})
	}
}

// detours are the calls that reach a tool indirectly, such as through scalepad_read or a query's source.
func detours(tool, arguments string) [][2]string {
	target := fmt.Sprintf(`"tool": %q, "arguments": %s`, tool, arguments)
	return [][2]string{
		{tool, arguments},
		{"scalepad_read", "{" + target + "}"},
		{"scalepad_query", `{"sources": [{"name": "a", ` + target + `}], "sql": "SELECT * FROM a"}`},
		{"scalepad_query", `{"sources": [{"name": "c", "tool": "` + read + `"}, {"name": "a", "for_each": "SELECT id FROM c", "tool": "` + tool + `"}], "sql": "SELECT * FROM a"}`},
	}
}

func TestNoDetourWritesOverHTTP(t *testing.T) {
	t.Parallel()
	upstream, env := harness.StartSandbox(t, sandbox.Options{Clients: 3})
	server := harness.StartHTTP(t, env.With(harness.Env{"MCP_CONFIRM": "none"}))
	step := `"steps": [{"tool": "` + write + `", "arguments": {"id": "1"}}]`
	calls := append(detours(write, `{"id": "1"}`),
		[2]string{"scalepad_write", "{" + step + "}"},
		[2]string{"scalepad_write", "{" + step + `, "dry_run": true}`},
		[2]string{"scalepad_write", `{"resume": "any"}`},
		[2]string{"scalepad_read", `{"tool": "LM_Notes_Delete", "arguments": {"id": "1"}}`},
	)
	for _, query := range []string{"", "surface=compact", "surface=full&domains=lifecycle-manager,core", "scope=mcp:write&transport=stdio"} {
		session := server.Connect(t, harness.Client{Query: query, Header: headerOf(access.HeaderScopes, allScopes)})
		for _, call := range calls {
			if got := session.Call(t, call[0], call[1]); got.Note != fault.Scope && got.Note != fault.UnknownTool {
				t.Errorf("?%s %v: %s", query, call, got.Text)
			}
		}
		if got := session.Call(t, "scalepad_read", `{"tool": "scalepad_write", "arguments": {`+step+`}}`); got.Note == fault.OK {
			t.Errorf("scalepad_write ran inside scalepad_read: %s", got.Text)
		}
	}

	deletion := callMessage(write, `{"id":"1"}`)
	for name, got := range map[string]reply{
		"a batch":                post(t, server, nil, "["+callMessage(read, "{}")+","+deletion+"]"),
		"a header naming a read": post(t, server, headerOf("Mcp-Method", "tools/call", "Mcp-Name", read), deletion),
		"two names":              post(t, server, nil, strings.Replace(deletion, `"name":`, `"name":"`+read+`","name":`, 1)),
		"an answer never asked":  post(t, server, nil, strings.Replace(deletion, `"name":`, `"inputResponses":{"confirm":{"action":"accept","content":{"confirm":true}}},"name":`, 1)),
	} {
		if answer := gjson.Parse(got.body); !answer.Get("error").Exists() && !answer.Get("result.isError").Bool() {
			t.Errorf("%s: %d %s", name, got.status, got.body)
		}
	}
	if count := upstream.RequestCount(); count != 0 {
		t.Errorf("%d requests went upstream: %+v", count, upstream.Requests())
	}
}

func TestNoDetourReachesADomainThatIsOff(t *testing.T) {
	t.Parallel()
	upstream, env := harness.StartSandbox(t, sandbox.Options{Clients: 3})
	all := harness.StartHTTP(t, env)
	coreOnly := env.With(harness.Env{"MCP_DOMAINS": "core", "MCP_CONFIRM": "none"})
	calls := append(detours("scalepad_br_backups_get_health", `{"id": "1"}`), detours("scalepad_br_backups_list_devices", "{}")[:3]...)
	// What is cached for a client that has the domain must not answer one that lacks it.
	all.Connect(t, harness.Client{}).OK(t, calls[len(calls)-1][0], calls[len(calls)-1][1])
	client := gjson.Get(all.Connect(t, harness.Client{}).OK(t, read, nil), "data.0.id").Str
	upstream.ResetRequests()

	local := harness.StartStdio(t, coreOnly, harness.Client{})
	for name, session := range map[string]*harness.Session{
		"narrowed by the URL":      all.Connect(t, harness.Client{Query: "domains=core"}),
		"the URL cannot widen":     harness.StartHTTP(t, coreOnly).Connect(t, harness.Client{Query: "domains=core,backup-radar&surface=full"}),
		"by the setting, on stdio": local,
	} {
		for _, call := range calls {
			if got := session.Call(t, call[0], call[1]); got.Note != fault.DomainDisabled {
				t.Errorf("%s: %v: %s", name, call, got.Text)
			}
		}
		session.OK(t, "scalepad_status", `{"verify": true}`)
		session.OK(t, "scalepad_client_brief", map[string]string{"client": client})
		listed, err := session.ListTools(t.Context(), nil)
		if err != nil || slices.ContainsFunc(listed.Tools, func(tool *mcp.Tool) bool { return strings.HasPrefix(tool.Name, "scalepad_br_") }) {
			t.Errorf("%s: Backup Radar is listed, or %v", name, err)
		}
	}
	if got := local.Call(t, "scalepad_write", `{"steps": [{"tool": "`+write+`", "arguments": {"id": "1"}}]}`); got.Note != fault.DomainDisabled {
		t.Errorf("scalepad_write: %s", got.Text)
	}
	for _, request := range upstream.Requests() {
		if request.Product != "core" {
			t.Errorf("%s %s went upstream", request.Method, request.Path)
		}
	}
}

func TestForgedCursorStaysOnItsRoute(t *testing.T) {
	t.Parallel()
	upstream, env := harness.StartSandbox(t, sandbox.Options{Clients: 30})
	session := harness.StartHTTP(t, env.With(harness.Env{"MCP_MAX_RESULT_BYTES": "2000"})).Connect(t, harness.Client{})
	ofAnotherTool := gjson.Get(session.OK(t, "scalepad_core_hardware_assets_list", nil), "next_cursor").Str
	if ofAnotherTool == "" {
		t.Fatal("the page was not cut")
	}
	upstream.ResetRequests()
	for _, cursor := range []string{
		ofAnotherTool, "/cs/v1/notes/1", upstream.URL + "/backup-radar/v3/clients/devices", "x&_method=DELETE#",
		base64.RawURLEncoding.EncodeToString([]byte(`{"tool":"` + write + `","id":"1"}`)),
	} {
		if got := session.Call(t, read, map[string]string{"cursor": cursor}); got.Note == fault.OK {
			t.Errorf("%s was taken: %s", cursor, got.Text)
		}
	}
	for _, request := range upstream.Requests() {
		if request.Method != http.MethodGet || request.Path != "/core/v1/clients" || request.Query.Has("_method") {
			t.Errorf("%s %s?%s went upstream", request.Method, request.Path, request.Query.Encode())
		}
	}
}

func TestEmptyGrantListsToolsButNeverReachesScalePad(t *testing.T) {
	t.Parallel()
	upstream, env := harness.StartSandbox(t, sandbox.Options{Clients: 3})
	server := harness.StartHTTP(t, env)
	calls := slices.Concat(detours(read, "{}"), [][2]string{
		{"scalepad_status", `{"verify": true}`}, {"scalepad_client_brief", `{"client": "a"}`}, {"scalepad_quoter_auth_authorize", "{}"},
	})
	server.Connect(t, harness.Client{}).OK(t, calls[2][0], calls[2][1]) // fills the cache
	upstream.ResetRequests()
	for _, scopes := range []string{"", "mcp:write"} {
		session := server.Connect(t, harness.Client{Header: headerOf(access.HeaderScopes, scopes)})
		for _, call := range calls {
			if got := session.Call(t, call[0], call[1]); got.Note != fault.Scope {
				t.Errorf("scopes %q, %v: %s", scopes, call, got.Text)
			}
		}
		if listed, err := session.ListTools(t.Context(), nil); err != nil || len(listed.Tools) == 0 {
			t.Errorf("scopes %q: listing failed: %v", scopes, err)
		}
	}
	if count := upstream.RequestCount(); count != 0 {
		t.Errorf("%d requests went upstream", count)
	}
}
