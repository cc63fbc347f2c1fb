package mcpserver

import (
	"bufio"
	"bytes"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"
)

// MaxLineBytes is the longest message on stdio. It is above the HTTP limit because only stdio takes uploads.
const MaxLineBytes = 16 << 20

// tailBytes is how much of an oversized line's end is kept, to find its id there.
const tailBytes = 256

// readMessage reads the next line. It returns its message, or the error response for a bad line, or the error
// that ended the input. It skips blank lines, and accepts a last line that has no newline.
func readMessage(in *bufio.Reader) (jsonrpc.Message, *jsonrpc.Response, error) {
	for {
		line, size, err := readLine(in)
		if size > MaxLineBytes {
			return nil, refusal(findID(line), jsonrpc.CodeInvalidRequest, overLimit+" Upload a large file by file_path.", MaxLineBytes), nil
		}
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))) // PowerShell starts a pipe with a byte order mark
		if len(line) > 0 {
			message, refused := decode(line)
			return message, refused, nil
		}
		if err != nil {
			return nil, nil, err
		}
	}
}

// readLine returns a line and its full size. If the line is over the limit, only its start and end are returned.
func readLine(in *bufio.Reader) (line []byte, size int, err error) {
	for {
		part, err := in.ReadSlice('\n')
		size += len(bytes.TrimSuffix(part, []byte("\n")))
		line = append(line, part...)
		if len(line) > MaxLineBytes+tailBytes {
			line = append(line[:MaxLineBytes], line[len(line)-tailBytes:]...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, size, err
		}
	}
}

func decode(line []byte) (jsonrpc.Message, *jsonrpc.Response) {
	if refused := precheck(line); refused != nil {
		return nil, refused
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err == nil {
		return message, nil
	}
	broken := gjson.ParseBytes(line)
	refused := refusal(readID(broken.Get("id")), jsonrpc.CodeInvalidRequest, "The message is not JSON-RPC 2.0: %v.", err)
	if isReply(broken) {
		return refused, nil // a broken reply gets no answer; passing it on as an error fails the confirmation that waits for it
	}
	return nil, refused
}

// findID looks for the id of an oversized message where clients put it, before or after the parameters.
// Without it the client would wait for its own timeout, and never see the reason.
func findID(line []byte) jsonrpc.ID {
	if id := readID(gjson.GetBytes(line[:tailBytes], "id")); id.IsValid() {
		return id
	}
	tail := bytes.TrimSpace(line[len(line)-tailBytes:])
	afterParams := tail[bytes.LastIndexByte(tail[:max(len(tail)-1, 0)], '}')+1:]
	return readID(gjson.Get("{"+string(afterParams), "id"))
}
