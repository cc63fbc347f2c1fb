package mcpserver

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/telemetry"
)

// exchange holds the state of one request while it is handled.
type exchange struct {
	*link
	stateless   bool       // the request is of the 2026 era
	outcome     fault.Kind // set by a handler whose error does not show the outcome
	resultBytes int
}

// isServed reports whether a request's method is one that the capabilities promise.
func isServed(method string) bool {
	switch method {
	case "initialize", "server/discover", "ping", "subscriptions/listen",
		"tools/list", "tools/call", "prompts/list", "prompts/get", "completion/complete",
		"resources/list", "resources/templates/list", "resources/read":
		return true
	default:
		return false
	}
}

// receive is the middleware in front of the SDK's handlers. It adds cancellation, telemetry and panic recovery to each request.
func (s *Server) receive(sdk mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
		if !request.GetID().IsValid() {
			return sdk(ctx, method, request)
		}
		growStack()
		ex := &exchange{link: linkFrom(ctx), stateless: metaString(request, mcp.MetaKeyProtocolVersion) >= firstStatelessVersion}

		// The SDK does not cancel a call when its connection closes, so we do.
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(ex.open, cancel)()

		ex.answers.markHandled(request.GetID())
		ctx, operation := s.tel.Start(ctx, ex.describe(method, request))
		defer func() {
			if recover() != nil {
				s.tel.Panicked(ctx)
				result, err = nil, protocolError(jsonrpc.CodeInternalError, "The server failed unexpectedly. Give the trace id %s to its operator.", telemetry.TraceID(ctx))
			}
			ex.end(ctx, operation, err)
		}()
		return s.route(ctx, ex, method, request, sdk)
	}
}

func (s *Server) route(ctx context.Context, ex *exchange, method string, request mcp.Request, sdk mcp.MethodHandler) (mcp.Result, error) {
	if !isServed(method) {
		return nil, methodNotFound(method)
	}
	// Without a handshake, the SDK would reuse the capabilities of an earlier request. They decide whether a write asks for confirmation.
	if !ex.stateless && ex.lacksHandshake.Load() && method != "initialize" && method != "ping" {
		return nil, protocolError(jsonrpc.CodeInvalidParams, "Without initialize, every request must give its protocol version and capabilities in _meta.")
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
	case *mcp.ListResourcesRequest:
		return listResources(request)
	case *mcp.ListResourceTemplatesRequest:
		return listResourceTemplates(), nil
	case *mcp.ReadResourceRequest:
		return s.readResource(ctx, ex, request)
	case *mcp.CompleteRequest:
		return s.complete(ctx, ex, request)
	case *mcp.ServerRequest[*mcp.DiscoverParams]:
		return s.discover(ex), nil
	case *mcp.ServerRequest[*mcp.InitializeParams]:
		return s.initialize(ctx, ex, request, sdk)
	default:
		return sdk(ctx, method, request)
	}
}

// discover answers server/discover without fixing the protocol version. The SDK's handler fixes it, and would then
// refuse a client that gave up waiting for this answer and sent initialize instead.
func (s *Server) discover(ex *exchange) mcp.Result {
	return &mcp.DiscoverResult{
		SupportedVersions: mcp.SupportedProtocolVersions(),
		Capabilities:      capabilities(),
		Instructions:      s.tools.Instructions(ex.caller),
		Cacheable:         cacheHints(),
	}
}

func (s *Server) initialize(ctx context.Context, ex *exchange, request *mcp.ServerRequest[*mcp.InitializeParams], sdk mcp.MethodHandler) (mcp.Result, error) {
	if request.Session.InitializeParams() != nil { // the SDK would call this an internal error
		return nil, protocolError(jsonrpc.CodeInvalidRequest, "This connection is initialized already.")
	}
	result, err := sdk(ctx, "initialize", request)
	if err != nil {
		return nil, err
	}
	result.(*mcp.InitializeResult).Instructions = s.tools.Instructions(ex.caller)
	ex.lacksHandshake.Store(false)
	return result, nil
}

func metaString(request mcp.Request, key string) string {
	if !mcp.HasParams(request) {
		return ""
	}
	value, _ := request.GetParams().GetMeta()[key].(string)
	return value
}
