package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
)

// stopGrace is how long cancelled calls have to be answered, so that a client that has stopped reading cannot hold up the exit.
const stopGrace = 2 * time.Second

// ServeStdio serves one client with the caller's rights, one message to a line.
// When the input ends, it answers the calls in flight and returns. When ctx ends, or the output
// breaks, it cancels them; a read of in that is under way is then left behind.
func (s *Server) ServeStdio(ctx context.Context, caller access.Caller, in io.Reader, out io.Writer) error {
	open, hangUp := context.WithCancel(ctx)
	defer hangUp()
	conn := newStdioConn(in, out, &s.buffers, hangUp)
	defer conn.Close()
	client := &link{open: open, caller: caller, surface: s.surface, answers: conn, questions: &questions{input: conn.input}}
	client.lacksHandshake.Store(true)
	conn.onUnhandled = func(request *jsonrpc.Request, outcome fault.Kind, code int64) {
		s.reportUnhandled(ctx, client, request, outcome, code)
	}
	if _, err := s.sdk.Connect(client.attach(ctx), conn, nil); err != nil {
		return fmt.Errorf("starting the MCP session: %w", err)
	}

	var readErr error
	select {
	case <-open.Done():
	case <-conn.input.Done():
		if err := context.Cause(conn.input); !errors.Is(err, io.EOF) {
			readErr = fmt.Errorf("reading from the client: %w", err)
		}
	}
	return errors.Join(readErr, awaitAnswers(open, conn))
}

func awaitAnswers(open context.Context, conn *stdioConn) error {
	drained := make(chan error, 1)
	go func() { drained <- conn.drain() }()
	select {
	case err := <-drained:
		return err
	case <-open.Done():
	}
	select {
	case err := <-drained:
		return err
	case <-time.After(stopGrace):
		return nil
	}
}
