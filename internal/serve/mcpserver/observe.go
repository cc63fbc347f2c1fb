package mcpserver

import (
	"cmp"
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/telemetry"
)

func (ex *exchange) describe(method string, request mcp.Request) telemetry.Message {
	message := telemetry.Message{
		Method:      method,
		ClientName:  clientName(request),
		TraceParent: metaString(request, "traceparent"),
		APIKey:      ex.caller.Credentials.APIKey,
		Subject:     ex.caller.Subject,
	}
	if ex.stateless {
		message.ProtocolVersion = firstStatelessVersion
	} else {
		message.ProtocolVersion = legacyVersion(request)
	}
	switch params := request.GetParams().(type) {
	case *mcp.CallToolParamsRaw:
		message.Tool, message.Arguments = params.Name, params.Arguments
	case *mcp.GetPromptParams:
		message.Prompt = params.Name
	}
	return message
}

// clientName reads _meta itself, because the SDK's ClientInfo encodes and decodes it for each request.
func clientName(request mcp.Request) string {
	if mcp.HasParams(request) {
		info, _ := request.GetParams().GetMeta()[mcp.MetaKeyClientInfo].(map[string]any)
		if name, ok := info["name"].(string); ok {
			return name
		}
	}
	if handshake := handshakeOf(request); handshake != nil && handshake.ClientInfo != nil {
		return handshake.ClientInfo.Name
	}
	return ""
}

func handshakeOf(request mcp.Request) *mcp.InitializeParams {
	if handshake, _ := request.GetParams().(*mcp.InitializeParams); handshake != nil {
		return handshake
	}
	return request.GetSession().(*mcp.ServerSession).InitializeParams()
}

// legacyVersion returns the protocol version in the client's initialize request. It is empty if there was none,
// or if the client named a version that has no handshake.
func legacyVersion(request mcp.Request) string {
	handshake := handshakeOf(request)
	if handshake == nil || handshake.ProtocolVersion >= firstStatelessVersion {
		return ""
	}
	return handshake.ProtocolVersion
}

// end reports how the request was answered, given its handler's error.
func (ex *exchange) end(ctx context.Context, operation *telemetry.Operation, err error) {
	outcome := fault.KindOf(err)
	if refused, ok := errors.AsType[*jsonrpc.Error](err); ok {
		operation.AnsweredWithRPCError(refused.Code)
		if refused.Code != jsonrpc.CodeInternalError {
			outcome = fault.InvalidArguments
		}
	} else if err != nil {
		telemetry.NoteFailure(ctx, err)
	}
	operation.End(cmp.Or(ex.outcome, outcome), ex.resultBytes)
}

// reportUnhandled records the telemetry of a request that was refused before it reached the handlers.
// The code is that of the JSON-RPC error in its answer, or 0 if it got no answer.
func (s *Server) reportUnhandled(ctx context.Context, l *link, request *jsonrpc.Request, outcome fault.Kind, code int64) {
	params := gjson.ParseBytes(request.Params)
	meta := params.Get("_meta").Map()
	_, operation := s.tel.Start(ctx, telemetry.Message{
		Method:          request.Method,
		Tool:            params.Get("name").Str,
		Arguments:       []byte(params.Get("arguments").Raw),
		Prompt:          params.Get("name").Str,
		ClientName:      meta[mcp.MetaKeyClientInfo].Get("name").Str,
		ProtocolVersion: meta[mcp.MetaKeyProtocolVersion].Str,
		TraceParent:     meta["traceparent"].Str,
		APIKey:          l.caller.Credentials.APIKey,
		Subject:         l.caller.Subject,
	})
	operation.AnsweredWithRPCError(code)
	operation.End(outcome, 0)
}

// errorCode returns 0 unless the message is a JSON-RPC error.
func errorCode(message jsonrpc.Message) int64 {
	if response, ok := message.(*jsonrpc.Response); ok {
		if refused, ok := errors.AsType[*jsonrpc.Error](response.Error); ok {
			return refused.Code
		}
	}
	return 0
}
