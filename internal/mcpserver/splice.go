package mcpserver

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"net/url"
	"slices"
	"sync"
	"unicode/utf8"

	"scalepad-mcp/internal/toolbox"
)

// The SDK encodes and rescans a result several times, which for a tool list or a large page costs
// more than the rest of the call. So it is given a result whose list is empty, and the transport
// puts the items in while it writes the answer.
//
// The placeholder is a key followed by an empty list. A caller cannot forge one: its text appears
// in an answer only inside a JSON string, where every quote is escaped.
const (
	toolsPlaceholder   = `"tools":[]`
	contentPlaceholder = `"content":[]`
)

// filling holds the items of the list that an answer leaves empty.
type filling struct {
	tools []byte // tool definitions, already joined; nil for a call's content
	text  []byte
	file  *toolbox.File
}

// splice appends the message to dst, with the filling in its placeholder if there are both.
func splice(dst, message []byte, f *filling) []byte {
	if f == nil {
		return append(dst, message...)
	}
	placeholder := contentPlaceholder
	if f.tools != nil {
		placeholder = toolsPlaceholder
	}
	start := bytes.LastIndex(message, []byte(placeholder))
	if start < 0 {
		return append(dst, message...)
	}
	closingBracket := start + len(placeholder) - 1
	dst = append(dst, message[:closingBracket]...)
	dst = f.appendItems(dst)
	return append(dst, message[closingBracket:]...)
}

func (f *filling) appendItems(dst []byte) []byte {
	if f.tools != nil {
		return append(dst, f.tools...)
	}
	dst = append(dst, `{"type":"text","text":`...)
	dst = append(appendQuoted(dst, f.text), '}')
	if f.file == nil {
		return dst
	}
	dst = append(dst, `,{"type":"resource","resource":{"uri":`...)
	dst = appendQuoted(dst, []byte("scalepad://files/"+url.PathEscape(f.file.Name)))
	dst = append(dst, `,"mimeType":`...)
	dst = appendQuoted(dst, []byte(f.file.MediaType))
	dst = append(dst, `,"blob":"`...)
	dst = base64.StdEncoding.AppendEncode(dst, f.file.Data)
	return append(dst, `"}}`...)
}

// spellings holds, for each byte, how a JSON string spells it; the top byte is that spelling's length.
var spellings = func() (table [256]uint64) {
	for c := range table {
		var spelling []byte
		switch {
		case c == '"' || c == '\\':
			spelling = []byte{'\\', byte(c)}
		case c < ' ':
			spelling = fmt.Appendf(nil, `\u%04x`, c)
		default:
			spelling = []byte{byte(c)}
		}
		entry := [8]byte{7: byte(len(spelling))}
		copy(entry[:], spelling)
		table[c] = binary.LittleEndian.Uint64(entry[:])
	}
	return table
}()

// appendQuoted appends text as a JSON string. The text is itself JSON, with a quote every few bytes,
// so a table without branches beats the libraries, which copy the runs between escapes.
func appendQuoted(dst, text []byte) []byte {
	if !utf8.Valid(text) {
		text = []byte(string(bytes.Runes(text)))
	}
	const chunkBytes = 512
	dst = append(slices.Grow(dst, len(text)+len(text)/4), '"')
	var spelled [chunkBytes * 8]byte
	for chunk := range slices.Chunk(text, chunkBytes) {
		n := uint64(0)
		for _, c := range chunk {
			binary.LittleEndian.PutUint64(spelled[n:], spellings[c])
			n += spellings[c] >> 56
		}
		dst = append(dst, spelled[:n]...)
	}
	return append(dst, '"')
}

// maxPooledBytes keeps the buffer of a rare large file from staying in memory.
const maxPooledBytes = 1 << 20

// buffers lends the memory in which answers are put together.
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
