// Package limits_test takes the built binary to each stated limit and just past it, under a cap on its memory.
package limits_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/test/harness"
)

// memoryCap is half of what the chart and compose.yaml allow.
const memoryCap = 512 << 20

const (
	getClient = "scalepad_core_clients_get"
	heldID    = "held"
	// answer is the path of the JSON inside a tool's result.
	answer = "result.content.0.text.@fromstr."
)

// upstream stands for ScalePad. It keeps a read of the client heldID waiting until it is released.
type upstream struct {
	env      harness.Env
	requests atomic.Int64
	reply    atomic.Pointer[reply]
	release  chan struct{}
}

type reply struct{ mediaType, body string }

func jsonReply(body string) *reply { return &reply{"application/json", body} }

func newUpstream(t *testing.T) *upstream {
	u := &upstream{release: make(chan struct{})}
	u.reset()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		u.requests.Add(1)
		if strings.HasSuffix(r.URL.Path, "/"+heldID) {
			select {
			case <-u.release:
			case <-r.Context().Done():
			}
		}
		reply := u.reply.Load()
		w.Header().Set("Content-Type", reply.mediaType)
		_, _ = io.WriteString(w, reply.body) // chunked if large, so that its size shows only by reading
	}))
	t.Cleanup(server.Close)
	u.env = harness.Env{
		"SCALEPAD_BASE_URL": server.URL, "SCALEPAD_API_KEY": "key-for-tests", "SCALEPAD_RATE_LIMIT": "100000",
		"MCP_FILES_DIR": t.TempDir(), "GOMAXPROCS": "2", // each thread's stack counts against the cap
	}
	return u
}

func (u *upstream) reset() {
	u.requests.Store(0)
	u.reply.Store(jsonReply(`{"id":"c","data":[{"id":"c"}],"next_cursor":null}`))
}

func (u *upstream) expectRequests(t *testing.T, want int) {
	t.Helper()
	if got := u.requests.Load(); got != int64(want) {
		t.Errorf("ScalePad saw %d requests, want %d", got, want)
	}
}

func (u *upstream) awaitRequests(t *testing.T, want int) {
	t.Helper()
	if !harness.Eventually(func() bool { return u.requests.Load() >= int64(want) }) {
		t.Fatalf("ScalePad saw only %d of %d requests", u.requests.Load(), want)
	}
}

// toolCall is a request of the 2026 era, which needs no handshake, from a client that cannot be asked.
func toolCall(id int, tool, arguments string) string {
	const meta = `{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"_meta":%s,"name":%q,"arguments":%s}}`, id, meta, tool, arguments)
}

func read(id int, client string) string { return toolCall(id, getClient, `{"id":"`+client+`"}`) }

// padded is a good read of exactly this size.
func padded(size int) string {
	message := read(1, "c")
	return message[:len(message)-2] + strings.Repeat(" ", size-len(message)) + "}}"
}

func expectClient(t *testing.T, got gjson.Result) {
	t.Helper()
	if got.Get(answer+"id").Str != "c" {
		t.Errorf("got %.300s, want the client", got.Raw)
	}
}

func expectError(t *testing.T, got gjson.Result, code int64, naming string) {
	t.Helper()
	if got.Get("error.code").Int() != code || !strings.Contains(got.Get("error.message").Str, naming) {
		t.Errorf("got %.300s, want the error %d with %q", got.Raw, code, naming)
	}
}

// stdio is the capped binary, spoken to in raw lines.
type stdio struct {
	command  *exec.Cmd
	scalepad *upstream
	stdin    io.Writer
	stdout   *bufio.Reader
	stderr   *harness.Output
}

func startStdio(t *testing.T, scalepad *upstream) *stdio {
	t.Helper()
	command, stderr := harness.Command(t, scalepad.env), &harness.Output{}
	command.Stderr = stderr
	stdin, stdout := harness.StartPiped(t, command)
	t.Cleanup(func() {
		stdin.Close()
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	capMemory(t, command.Process, memoryCap)
	return &stdio{command, scalepad, stdin, bufio.NewReader(stdout), stderr}
}

func (s *stdio) exchange(lines string) (string, error) {
	if _, err := io.WriteString(s.stdin, lines+"\n"); err != nil {
		return "", err
	}
	return s.stdout.ReadString('\n')
}

// ask sends the lines, and returns the next message.
func (s *stdio) ask(t *testing.T, lines string) gjson.Result {
	t.Helper()
	line, err := s.exchange(lines)
	if err != nil {
		t.Fatalf("the server ended: %v\n%.1500s", err, s.stderr)
	}
	return gjson.Parse(line)
}

func (s *stdio) stillWorks(t *testing.T) {
	t.Helper()
	s.scalepad.reset()
	expectClient(t, s.ask(t, read(1, "c")))
}
