package mcpserver

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/goccy/go-json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

const overLimit = "The message is over the limit of %d bytes."

// precheck returns an error response for a message that the SDK would drop, misread or treat as the end
// of the connection. It returns nil if the message may go on to the SDK.
func precheck(data []byte) *jsonrpc.Response {
	// This accepts what json.Valid does, in about half the time.
	if !jsontext.Value(data).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
		return refusal(jsonrpc.ID{}, jsonrpc.CodeParseError, "The message is not valid JSON.")
	}
	if jsontext.Value(data).Kind() != '{' {
		// A batch would count as one request against the limit on calls in flight, however many calls it held.
		return refusal(jsonrpc.ID{}, jsonrpc.CodeInvalidRequest, "A message must be one JSON object. Batches are not supported.")
	}
	id, method := gjson.GetBytes(data, "id"), gjson.GetBytes(data, "method")
	if id.Exists() && method.Exists() && !readID(id).IsValid() {
		return refusal(jsonrpc.ID{}, jsonrpc.CodeInvalidRequest, "A request's id must be a string or an integer.")
	}
	// The SDK would refuse a handshake that it cannot decode with the code 0.
	if method.Str == "initialize" {
		if params := gjson.GetBytes(data, "params"); !params.IsObject() || json.Unmarshal([]byte(params.Raw), new(mcp.InitializeParams)) != nil {
			return refusal(readID(id), jsonrpc.CodeInvalidParams, "initialize takes protocolVersion as a string, and capabilities and clientInfo as objects.")
		}
	}
	return nil
}

// isReply reports whether a message answers a request from the server. Its id is then the server's, not the client's.
func isReply(message gjson.Result) bool {
	return !message.Get("method").Exists() && (message.Get("result").Exists() || message.Get("error").Exists())
}

// readID returns the id that a JSON value stands for, or the zero ID if it may not be one.
func readID(value gjson.Result) jsonrpc.ID {
	var raw any
	if value.Type == gjson.String {
		raw = value.Str
	} else if _, err := strconv.ParseInt(value.Raw, 10, 64); err == nil {
		raw = json.Number(value.Raw)
	}
	id, _ := jsonrpc.MakeID(raw) // cannot fail for a string, a json.Number or nil
	return id
}

func methodNotFound(method string) *jsonrpc.Error {
	return protocolError(jsonrpc.CodeMethodNotFound, "This server has no method %.100q.", method)
}

func refusal(id jsonrpc.ID, code int64, format string, args ...any) *jsonrpc.Response {
	return &jsonrpc.Response{ID: id, Error: protocolError(code, format, args...)}
}

func protocolError(code int64, format string, args ...any) *jsonrpc.Error {
	return &jsonrpc.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}
