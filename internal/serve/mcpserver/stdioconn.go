package mcpserver

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"scalepad-mcp/internal/fault"
)

// stdioConn is our mcp.Connection for stdio. It replaces the SDK's, which stops at the first bad line,
// drops the calls in flight when the input ends, and has no limit on how many there are.
type stdioConn struct {
	in       *bufio.Reader
	input    context.Context // done when the input has ended
	endInput context.CancelCauseFunc
	calls    *inFlight
	buffers  *buffers
	hangUp   func()
	closed   chan struct{}
	close    func()

	onUnhandled func(request *jsonrpc.Request, outcome fault.Kind, code int64) // called for each request that ends before it reaches the handlers

	writing  sync.Mutex
	out      io.Writer
	writeErr error
}

func newStdioConn(in io.Reader, out io.Writer, buffers *buffers, hangUp func()) *stdioConn {
	c := &stdioConn{in: bufio.NewReader(in), out: out, calls: newInFlight(), buffers: buffers, hangUp: hangUp, closed: make(chan struct{})}
	c.input, c.endInput = context.WithCancelCause(context.Background())
	c.close = sync.OnceFunc(func() { close(c.closed) })
	return c
}

func (c *stdioConn) Connect(context.Context) (mcp.Connection, error) { return c, nil }

func (c *stdioConn) SessionID() string { return "" }

func (c *stdioConn) Close() error {
	c.close()
	return nil
}

// Read returns the next good message, having answered any bad ones before it.
func (c *stdioConn) Read(context.Context) (jsonrpc.Message, error) {
	for {
		message, refused, err := readMessage(c.in)
		if err != nil {
			c.endInput(err)
			<-c.closed // returning EOF any sooner would make the SDK cancel the calls in flight
			return nil, io.EOF
		}
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
			if refused = c.calls.admit(request); refused != nil {
				c.onUnhandled(request, fault.LimitExceeded, errorCode(refused))
			}
		}
		if refused == nil {
			return message, nil
		}
		c.refuse(refused)
	}
}

// Write never fails: after an error the SDK would stop reporting which calls have ended.
func (c *stdioConn) Write(_ context.Context, message jsonrpc.Message) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	var call pendingCall
	if response, ok := message.(*jsonrpc.Response); ok {
		call = c.calls.finish(response.ID) // first, since the client may reuse the id as soon as it sees the answer
	}
	outcome := fault.Cancelled
	if !call.cancelled {
		outcome = fault.InvalidArguments
		c.sendLocked(message, call.items)
	}
	if call.request != nil && !call.handled {
		c.onUnhandled(call.request, outcome, errorCode(message))
	}
	return nil
}

// DropResponse is how the SDK says that the client cancelled a call, which then gets no answer.
func (c *stdioConn) DropResponse(id jsonrpc.ID) {
	c.calls.update(id, func(call *pendingCall) { call.cancelled = true })
}

func (c *stdioConn) markHandled(id jsonrpc.ID) {
	c.calls.update(id, func(call *pendingCall) { call.handled = true })
}

func (c *stdioConn) setItems(id jsonrpc.ID, items *listItems) {
	c.calls.update(id, func(call *pendingCall) { call.items = items })
}

func (c *stdioConn) refuse(refusal *jsonrpc.Response) {
	c.writing.Lock()
	defer c.writing.Unlock()
	if c.calls.has(refusal.ID) {
		refusal.ID = jsonrpc.ID{} // with the id, this would read as the answer to the request in flight
	}
	c.sendLocked(refusal, nil)
}

func (c *stdioConn) sendLocked(message jsonrpc.Message, items *listItems) {
	if c.writeErr != nil {
		return
	}
	encoded, err := jsonrpc.EncodeMessage(message)
	if err == nil {
		buffer := c.buffers.get()
		defer c.buffers.put(buffer)
		*buffer = append(splice(*buffer, encoded, items), '\n')
		_, err = c.out.Write(*buffer)
	}
	if err != nil {
		c.writeErr = fmt.Errorf("writing to the client: %w", err)
		c.hangUp()
	}
}

// drain returns when the last answer has been written, with the error if the output broke.
func (c *stdioConn) drain() error {
	c.calls.drain()
	c.writing.Lock()
	defer c.writing.Unlock()
	return c.writeErr
}
