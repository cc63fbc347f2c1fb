package protocol_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/test/harness"
)

// line writes a request as a client of the era does, one that can be asked questions.
func line(t *testing.T, era harness.Era, id any, method string, params object) string {
	all := object{}
	maps.Copy(all, params)
	if era == harness.Era2026 {
		all["_meta"] = object{"io.modelcontextprotocol/protocolVersion": era, "io.modelcontextprotocol/clientCapabilities": object{"elicitation": object{}}}
	}
	encoded, err := json.Marshal(object{"jsonrpc": "2.0", "id": id, "method": method, "params": all})
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

func handshake(t *testing.T, era harness.Era) string {
	if era == harness.Era2026 {
		return line(t, era, "hello", "server/discover", nil)
	}
	params := object{"protocolVersion": era, "capabilities": object{"elicitation": object{}}, "clientInfo": object{"name": "wire", "version": "1"}}
	return line(t, era, "hello", "initialize", params) + "\n" + `{"jsonrpc":"2.0","method":"notifications/initialized"}`
}

func (f fixture) read(t *testing.T, era harness.Era, id any) string {
	return line(t, era, id, "tools/call", object{"name": "scalepad_core_clients_get", "arguments": object{"id": f.client().ID}})
}

// converse starts the binary on stdio, and returns a function that sends a line and reads the next.
func (f fixture) converse(t *testing.T, era harness.Era) func(string) gjson.Result {
	command := harness.Command(t, f.env)
	stdin, stdout := harness.StartPiped(t, command)
	t.Cleanup(func() {
		stdin.Close()
		if err := command.Wait(); err != nil {
			t.Errorf("the server ended with %v", err)
		}
	})
	answers := bufio.NewReader(stdout)
	ask := func(message string) gjson.Result {
		_, writeErr := fmt.Fprintln(stdin, message)
		answer, err := answers.ReadString('\n')
		if writeErr != nil || err != nil {
			t.Fatal(writeErr, err)
		}
		return gjson.Parse(answer)
	}
	ask(handshake(t, era))
	return ask
}

func TestStdioSurvivesBadLinesAndAnswersBeforeItExits(t *testing.T) {
	t.Parallel()
	eachEra(t, func(t *testing.T, era harness.Era) {
		f := newFixture(t)
		f.Inject(sandbox.Fault{Delay: 200 * time.Millisecond}) // so that stdin has closed by then
		input := []string{handshake(t, era), "", "not JSON", "[" + f.read(t, era, "batch") + "]", `{"id":"bare"}`, "\x00\xff", f.read(t, era, "good")}
		exit := harness.Run(t, f.env.With(harness.Env{"LOG_LEVEL": "debug"}), strings.Join(input, "\r\n"))

		stdout := "[" + strings.ReplaceAll(strings.TrimSpace(exit.Stdout), "\n", ",") + "]"
		if exit.Code != 0 || !json.Valid([]byte(stdout)) {
			t.Fatalf("exit code %d, stdout:\n%s\nstderr:\n%s", exit.Code, exit.Stdout, exit.Stderr)
		}
		expect(t, gjson.Parse(stdout), "#", "6", `#(jsonrpc=="2.0")#|#`, "6",
			"#.error.code", "[-32700,-32600,-32600,-32700]", `#(id=="good").`+answer+"name", f.client().Name)
		if got := f.RequestCount(); got != 1 {
			t.Errorf("ScalePad saw %d requests, want 1", got)
		}
	})
}

func TestHTTPRefusesMalformedMessages(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	server := harness.StartHTTP(t, f.env)
	post := func(version harness.Era, name, body string) (int, gjson.Result) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.Endpoint, strings.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {name}}
		if version != "" {
			request.Header.Set("Mcp-Protocol-Version", string(version))
		}
		response, err := server.Client(nil).Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body)
		return response.StatusCode, gjson.ParseBytes(text)
	}

	const tool = "scalepad_core_clients_get"
	legacy, modern := f.read(t, harness.Era2025, 1), f.read(t, harness.Era2026, 1)
	cases := []struct {
		why              string
		version          harness.Era
		name, body, code string
	}{
		{"cut short", harness.Era2025, tool, legacy[:40], "-32700"},
		{"cut short", harness.Era2026, tool, modern[:40], "-32700"},
		{"a batch where the SDK would take one", "", tool, "[" + legacy + "," + f.read(t, harness.Era2025, 2) + "]", "-32600"},
		{"a name header for another tool", harness.Era2026, "scalepad_status", modern, "-32020"},
		{"a version header for the other era", harness.Era2025, tool, modern, "-32020"},
		{"an unknown version", "1999-01-01", tool, legacy, "-32600"},
		{"an unknown version and method", "1999-01-01", tool, line(t, harness.Era2025, 1, "tools/frob", nil), "-32600"},
		{"a future version", "2099-01-01", tool, strings.ReplaceAll(modern, string(harness.Era2026), "2099-01-01"), "-32022"},
	}
	for _, c := range cases {
		if status, got := post(c.version, c.name, c.body); status != http.StatusBadRequest || got.Get("error.code").Raw != c.code {
			t.Errorf("%s: got %d %s, want 400 and code %s", c.why, status, got, c.code)
		}
	}
	if got := f.RequestCount(); got != 0 {
		t.Errorf("ScalePad saw %d requests", got)
	}
	_, got := post(harness.Era2026, tool, modern)
	expect(t, got, answer+"name", f.client().Name)
}

func TestYesIsBoundToOneQuestion(t *testing.T) {
	t.Parallel()
	yes := object{"confirm": object{"action": "accept", "content": object{"confirm": true}}}
	create := func(f fixture, era harness.Era, name, state string) string {
		return line(t, era, name, "tools/call", object{
			"name": "scalepad_lm_initiatives_create", "arguments": f.newInitiative(name), "requestState": state, "inputResponses": yes,
		})
	}
	t.Run(string(harness.Era2026), func(t *testing.T) {
		f := newFixture(t)
		ask, other := f.converse(t, harness.Era2026), f.converse(t, harness.Era2026)
		call := func(name, state string) string { return create(f, harness.Era2026, name, state) }
		stateOf := func(question gjson.Result) string {
			expect(t, question, "result.resultType", "input_required")
			return question.Get("result.requestState").Str
		}

		expect(t, ask(call("Forged", "AAAAAAAAAAAAAAAAAAAAAAAAAA")), "error.code", "-32602")
		expect(t, ask(call("Borrowed", stateOf(other(call("Borrowed", ""))))), "error.code", "-32602")
		stateOf(ask(call("Swapped", stateOf(ask(call("Shown", ""))))))
		state := stateOf(ask(call("Once", "")))
		expect(t, ask(call("Once", state)), "result.resultType", "complete", "result.isError", "")
		expect(t, ask(call("Once", state)), "error.code", "-32602")
		if created := f.created(); !slices.Equal(created, []string{"Once"}) {
			t.Errorf("ScalePad was sent %q", created)
		}
	})
	t.Run(string(harness.Era2025), func(t *testing.T) {
		f := newFixture(t)
		ask := f.converse(t, harness.Era2025)
		reply := func(question gjson.Result, action string) string {
			expect(t, question, "method", "elicitation/create")
			return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":{"action":%q,"content":{"confirm":true}}}`, question.Get("id").Raw, action)
		}

		accepted := reply(ask(create(f, harness.Era2025, "Once", "forged")), "accept")
		expect(t, ask(accepted), "id", "Once", "result.isError", "")
		second := ask(create(f, harness.Era2025, "Replayed", "forged"))
		expect(t, ask(accepted+"\n"+reply(second, "decline")), answer+"note", "NotConfirmed")
		if created := f.created(); !slices.Equal(created, []string{"Once"}) {
			t.Errorf("ScalePad was sent %q", created)
		}
	})
}
