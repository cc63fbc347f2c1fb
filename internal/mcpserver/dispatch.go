package mcpserver

import (
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/telemetry"
)

// exchange is one request on its way to an answer.
type exchange struct {
	*link
	stateless   bool       // the request is of the 2026 era
	outcome     fault.Kind // set by a handler where its error does not tell
	resultBytes int
}

// served reports whether a request's method is one that the capabilities promise.
func served(method string) bool {
	switch method {
	case "initialize", "server/discover", "ping", "subscriptions/listen",
		"tools/list", "tools/call", "prompts/list", "prompts/get", "completion/complete":
		return true
	default:
		return false
	}
}

// receive stands before the SDK's handlers. It gives each request its cancellation, its telemetry and a net for panics.
func (s *Server) receive(sdk mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
		if !request.GetID().IsValid() {
			return sdk(ctx, method, request)
		}
		ex := &exchange{link: linkFrom(ctx), stateless: metaString(request, mcp.MetaKeyProtocolVersion) >= firstStatelessVersion}

		// The SDK keeps a closed connection from cancelling its calls.
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(ex.open, cancel)()

		ctx, operation := s.tel.Start(ctx, ex.describe(method, request))
		defer func() {
			if recover() != nil {
				s.tel.Panicked(ctx)
				result, err = nil, protocolError(jsonrpc.CodeInternalError, "The server failed unexpectedly. Give the trace id %s to its operator.", telemetry.TraceID(ctx))
			}
			operation.End(ex.outcomeOf(err), ex.resultBytes)
		}()
		return s.route(ctx, ex, method, request, sdk)
	}
}

func (s *Server) route(ctx context.Context, ex *exchange, method string, request mcp.Request, sdk mcp.MethodHandler) (mcp.Result, error) {
	if !served(method) {
		return nil, methodNotFound(method)
	}
	switch request := request.(type) {
	case *mcp.CallToolRequest:
		return s.callTool(ctx, ex, request)
	case *mcp.ListToolsRequest:
		return s.listTools(ex, request)
	case *mcp.ListPromptsRequest:
		return listPrompts(ex, request)
	case *mcp.GetPromptRequest:
		return getPrompt(ex, request)
	case *mcp.CompleteRequest:
		return s.complete(ctx, ex, request)
	}

	result, err := sdk(ctx, method, request)
	if err != nil {
		return nil, err
	}
	switch result := result.(type) {
	case *mcp.InitializeResult:
		result.Instructions = s.tools.Instructions(ex.caller)
	case *mcp.DiscoverResult:
		result.Instructions = s.tools.Instructions(ex.caller)
	}
	return result, nil
}

func (ex *exchange) describe(method string, request mcp.Request) telemetry.Message {
	message := telemetry.Message{
		Method:      method,
		TraceParent: metaString(request, "traceparent"),
		APIKey:      ex.caller.Credentials.APIKey,
		Subject:     ex.caller.Subject,
	}
	if ex.stateless {
		message.ProtocolVersion = firstStatelessVersion
	} else {
		message.ProtocolVersion = legacyVersion(request)
	}
	if call, ok := request.(*mcp.CallToolRequest); ok {
		message.Tool = call.Params.Name
	}
	return message
}

// legacyVersion returns the version that a 2025-era client named in its handshake, unless it cannot be that era's.
func legacyVersion(request mcp.Request) string {
	handshake, _ := request.GetParams().(*mcp.InitializeParams)
	if handshake == nil {
		handshake = request.GetSession().(*mcp.ServerSession).InitializeParams()
	}
	if handshake == nil || handshake.ProtocolVersion >= firstStatelessVersion {
		return ""
	}
	return handshake.ProtocolVersion
}

func (ex *exchange) outcomeOf(err error) fault.Kind {
	if ex.outcome != "" {
		return ex.outcome
	}
	if refused, ok := errors.AsType[*jsonrpc.Error](err); ok && refused.Code != jsonrpc.CodeInternalError {
		return fault.InvalidArguments
	}
	return fault.KindOf(err)
}

func metaString(request mcp.Request, key string) string {
	if !mcp.HasParams(request) {
		return ""
	}
	value, _ := request.GetParams().GetMeta()[key].(string)
	return value
}
