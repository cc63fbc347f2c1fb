package harness

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"scalepad-mcp/internal/fault"
)

// Era is the protocol version that a client asks for.
type Era string

// A 2025-era client begins with initialize. A 2026-era client does not.
const (
	Era2025 Era = "2025-11-25"
	Era2026 Era = "2026-07-28"
)

// Eras returns both.
func Eras() []Era { return []Era{Era2025, Era2026} }

// Client describes a client of the official Go SDK. The zero Client is of the 2026 era, and cannot be asked questions.
type Client struct {
	Era     Era
	Options *mcp.ClientOptions
	Header  http.Header // HTTP only
	Query   string      // HTTP only, such as "surface=compact"
}

// Session is a connected client. It is closed with the test.
type Session struct {
	*mcp.ClientSession
	Stderr *Output // the server's
}

// Connect opens a session over HTTP.
func (s *Server) Connect(t testing.TB, client Client) *Session {
	t.Helper()
	endpoint := strings.TrimSuffix(s.Endpoint+"?"+client.Query, "?")
	return client.connect(t, &mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: s.Client(client.Header), MaxRetries: -1}, s.Stderr)
}

// ConnectTo opens a session with whatever stands in front of the servers, and adds no header.
func ConnectTo(t testing.TB, endpoint string, client Client) *Session {
	t.Helper()
	return client.connect(t, &mcp.StreamableClientTransport{Endpoint: endpoint, MaxRetries: -1}, &Output{})
}

// StartStdio starts the binary as a desktop client would, and opens a session.
func StartStdio(t testing.TB, env Env, client Client) *Session {
	t.Helper()
	command, stderr := Command(t, env), &Output{}
	command.Stderr = stderr
	return client.connect(t, &mcp.CommandTransport{Command: command}, stderr)
}

func (c Client) connect(t testing.TB, transport mcp.Transport, stderr *Output) *Session {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "harness", Version: "1"}, c.Options)
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: string(c.Era)})
	if err != nil {
		t.Fatalf("connecting: %v\n%s", err, stderr)
	}
	t.Cleanup(func() { _ = session.Close() })
	return &Session{ClientSession: session, Stderr: stderr}
}

// Result is a tool's answer.
type Result struct {
	Text string     // of the first content block
	Note fault.Kind // fault.OK, or the kind of an error result
	Raw  *mcp.CallToolResult
}

// Try calls a tool, from any goroutine. The arguments are JSON text, nil or any value that marshals.
func (s *Session) Try(ctx context.Context, tool string, arguments any) (Result, error) {
	if text, ok := arguments.(string); ok {
		arguments = json.RawMessage(text)
	}
	raw, err := s.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return Result{}, err
	}
	result := Result{Note: fault.OK, Raw: raw}
	if len(raw.Content) > 0 {
		if block, ok := raw.Content[0].(*mcp.TextContent); ok {
			result.Text = block.Text
		}
	}
	if raw.IsError {
		var failure fault.Error
		err = json.Unmarshal([]byte(result.Text), &failure)
		result.Note = failure.Kind
	}
	return result, err
}

// Call is Try for the test's own goroutine: a protocol error ends the test, and an error result does not.
func (s *Session) Call(t testing.TB, tool string, arguments any) Result {
	t.Helper()
	result, err := s.Try(t.Context(), tool, arguments)
	if err != nil {
		t.Fatalf("calling %s: %v", tool, err)
	}
	return result
}

// OK calls a tool that must succeed, and returns its text.
func (s *Session) OK(t testing.TB, tool string, arguments any) string {
	t.Helper()
	result := s.Call(t, tool, arguments)
	if result.Note != fault.OK {
		t.Fatalf("%s failed: %s", tool, result.Text)
	}
	return result.Text
}
