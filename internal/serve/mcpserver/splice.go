package mcpserver

import (
	"bytes"
	"sync"

	"github.com/goccy/go-json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"
)

// The SDK encodes and rescans a result several times. For a tool list or a large page, that costs more than the
// rest of the call. So for those we give the SDK a result with an empty list, and splice the items in while the
// answer is written. Every other result, such as one with files, is encoded by the SDK alone.

// listItems is what goes into the list that a result leaves empty.
type listItems struct {
	tools string // tool definitions, already joined; empty for a call's result
	text  []byte // a call's one text block
}

// splice appends to dst what the SDK wrote: a JSON-RPC message, alone or inside a stream event. If it is a result,
// the items are inserted into its empty list. The list is found by its JSON path, so no other value can be mistaken for it.
// A result that lacks the empty list is replaced by an error, so that it cannot look like an empty success.
func splice(dst, written []byte, items *listItems) []byte {
	start, end := bytes.IndexByte(written, '{'), bytes.LastIndexByte(written, '}')+1
	if items == nil || start < 0 || end < start {
		return append(dst, written...)
	}
	message := written[start:end]
	list := gjson.GetBytes(message, items.path())
	switch {
	case list.Raw == "[]" && list.Index > 0:
		inside := start + list.Index + len("[")
		return append(items.appendTo(append(dst, written[:inside]...)), written[inside:]...)
	case gjson.GetBytes(message, "result").Exists():
		failure := refusal(readID(gjson.GetBytes(message, "id")), jsonrpc.CodeInternalError,
			"The server failed to write the result. If this was a write, read the record before trying again.")
		encoded, _ := jsonrpc.EncodeMessage(failure) // it holds only a valid id and a string
		return append(append(append(dst, written[:start]...), encoded...), written[end:]...)
	default: // a notification or an error
		return append(dst, written...)
	}
}

func (l *listItems) path() string {
	if l.tools != "" {
		return "result.tools"
	}
	return "result.content"
}

func (l *listItems) appendTo(dst []byte) []byte {
	if l.tools != "" {
		return append(dst, l.tools...)
	}
	// This library quotes text five times as fast as the other jsontext. Its only error says that it replaced invalid UTF-8.
	dst, _ = jsontext.AppendQuote(append(dst, `{"type":"text","text":`...), l.text)
	return append(dst, '}')
}

// maxPooledBytes keeps the buffer of a rare large file from staying in memory.
const maxPooledBytes = 1 << 20

// buffers is a pool of the byte slices in which answers are assembled.
type buffers struct{ pool sync.Pool }

func (b *buffers) get() *[]byte {
	if buffer, ok := b.pool.Get().(*[]byte); ok {
		return buffer
	}
	return new([]byte)
}

func (b *buffers) put(buffer *[]byte) {
	if cap(*buffer) <= maxPooledBytes {
		*buffer = (*buffer)[:0]
		b.pool.Put(buffer)
	}
}
