package mcpserver

import (
	"bytes"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"
)

// httpAnswer is the response as the SDK writes it, one whole message or event at a time.
// It splices in a result's list, and turns the SDK's plain-text refusals into JSON-RPC errors.
type httpAnswer struct {
	http.ResponseWriter
	buffers   *buffers
	request   []byte
	items     atomic.Pointer[listItems] // atomic, because a stream's keep-alives are written from another goroutine
	handled   atomic.Bool
	errorCode atomic.Int64 // of the answer to a request that never reached the handlers
	plainText bool
}

func (a *httpAnswer) markHandled(jsonrpc.ID) { a.handled.Store(true) }

func (a *httpAnswer) setItems(_ jsonrpc.ID, items *listItems) { a.items.Store(items) }

// Unwrap lets the SDK flush a stream.
func (a *httpAnswer) Unwrap() http.ResponseWriter { return a.ResponseWriter }

func (a *httpAnswer) WriteHeader(status int) {
	if a.plainText = strings.HasPrefix(a.Header().Get("Content-Type"), "text/plain"); a.plainText {
		a.Header().Set("Content-Type", "application/json")
	}
	a.ResponseWriter.WriteHeader(status)
}

func (a *httpAnswer) Write(message []byte) (int, error) {
	if a.plainText {
		var id jsonrpc.ID
		if request := gjson.ParseBytes(a.request); !isReply(request) {
			id = readID(request.Get("id"))
		}
		return len(message), a.send(refusal(id, jsonrpc.CodeInvalidRequest, "%s", bytes.TrimSpace(message)))
	}
	if !a.handled.Load() {
		if code := gjson.GetBytes(message, "error.code"); code.Exists() {
			a.errorCode.Store(code.Int())
		}
	}
	buffer := a.buffers.get()
	defer a.buffers.put(buffer)
	*buffer = splice(*buffer, message, a.items.Load())
	if a.Header().Get("Content-Type") == "application/json" {
		a.Header().Set("Content-Length", strconv.Itoa(len(*buffer)))
	}
	_, err := a.ResponseWriter.Write(*buffer)
	return len(message), err
}

// refuse sends an error response without involving the SDK.
func (a *httpAnswer) refuse(status int, response *jsonrpc.Response) {
	a.Header().Set("Content-Type", "application/json")
	a.ResponseWriter.WriteHeader(status)
	_ = a.send(response) // fails only if the client has gone
}

func (a *httpAnswer) send(response *jsonrpc.Response) error {
	a.errorCode.Store(errorCode(response))
	encoded, err := jsonrpc.EncodeMessage(response)
	if err != nil {
		return err
	}
	_, err = a.ResponseWriter.Write(encoded)
	return err
}
