package mcpserver

import (
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// MaxStdioCalls is how many requests may be in flight on stdio. Any more are refused at once. Pausing the input
// instead would also hold back the cancellations and confirmations that let requests finish.
const MaxStdioCalls = 256

// codeBusy lies outside the range that JSON-RPC reserves, as MCP asks of a server's own codes.
const codeBusy = 429

// inFlight tracks the requests on stdio from their arrival until their answers are written.
type inFlight struct {
	slots chan struct{}

	mu    sync.Mutex
	calls map[jsonrpc.ID]*pendingCall
}

type pendingCall struct {
	request   *jsonrpc.Request
	items     *listItems
	handled   bool
	cancelled bool
}

func newInFlight() *inFlight {
	return &inFlight{slots: make(chan struct{}, MaxStdioCalls), calls: map[jsonrpc.ID]*pendingCall{}}
}

// admit takes a slot for a request, or returns the error response that refuses it.
func (f *inFlight) admit(request *jsonrpc.Request) *jsonrpc.Response {
	id := request.ID
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.calls[id] != nil {
		return refusal(id, jsonrpc.CodeInvalidRequest, "The id %v belongs to a request that is still in flight.", id.Raw())
	}
	select {
	case f.slots <- struct{}{}:
		f.calls[id] = &pendingCall{request: request}
		return nil
	default:
		return refusal(id, codeBusy, "%d requests are in flight already. Send this one again when one has been answered.", MaxStdioCalls)
	}
}

func (f *inFlight) has(id jsonrpc.ID) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.calls[id] != nil
}

func (f *inFlight) update(id jsonrpc.ID, change func(*pendingCall)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if call := f.calls[id]; call != nil {
		change(call)
	}
}

// finish frees a request's id and slot, and returns its state.
func (f *inFlight) finish(id jsonrpc.ID) pendingCall {
	f.mu.Lock()
	defer f.mu.Unlock()
	call := f.calls[id]
	if call == nil {
		return pendingCall{}
	}
	delete(f.calls, id)
	<-f.slots
	return *call
}

// drain returns when every request has finished, and admits no more.
func (f *inFlight) drain() {
	for range MaxStdioCalls {
		f.slots <- struct{}{}
	}
}
