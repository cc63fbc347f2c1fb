package mcpserver

import (
	"context"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/tool"
)

// listKey identifies a cached tool list. There are fewer than a hundred keys, so the cache needs no eviction.
type listKey struct {
	surface catalog.Surface
	domains catalog.Domains
}

func (s *Server) listTools(ex *exchange, request *mcp.ListToolsRequest) (mcp.Result, error) {
	if request.Params != nil && request.Params.Cursor != "" {
		return nil, unknownCursor()
	}
	key := listKey{ex.surface, ex.caller.Domains()}
	list, ok := s.toolLists.Load(key)
	if !ok {
		list, _ = s.toolLists.LoadOrStore(key, strings.Join(s.tools.List(key.surface, key.domains), ","))
	}
	ex.answers.setItems(request.ID, &listItems{tools: list.(string)})
	return &mcp.ListToolsResult{Tools: []*mcp.Tool{}, Cacheable: cacheHints()}, nil
}

func unknownCursor() error {
	return protocolError(jsonrpc.CodeInvalidParams, "This list has one page, and takes no cursor.")
}

func (s *Server) callTool(ctx context.Context, ex *exchange, request *mcp.CallToolRequest) (mcp.Result, error) {
	call := tool.Request{Caller: ex.caller, Tool: request.Params.Name, Arguments: request.Params.Arguments}
	call.TakesLinks = ex.stateless || legacyVersion(request) >= firstLinkVersion
	if progress := newProgress(ctx, request); progress != nil {
		defer progress.stop()
		call.Progress = progress.report
	}

	var result tool.Result
	switch {
	case ex.questions == nil:
		result = s.tools.Call(ctx, call)
	case ex.stateless && request.Params.RequestState != "" && !s.tools.Awaits(request.Params.RequestState):
		ex.outcome = fault.NotConfirmed
		return nil, protocolError(jsonrpc.CodeInvalidParams,
			"This requestState has expired, was used already, or is not this server's. Nothing was sent: make the call again without it.")
	case ex.stateless:
		result = s.callWithAnswer(ctx, request, call)
	default:
		result = s.callAndAsk(ctx, ex.questions, request, call)
	}
	if result.Question != nil {
		return s.inputRequired(ctx, result.Question), nil
	}
	return s.deliver(ex, request, result)
}

func (s *Server) deliver(ex *exchange, request *mcp.CallToolRequest, result tool.Result) (mcp.Result, error) {
	ex.outcome, ex.resultBytes = result.Outcome(), result.Size()
	// MCP requires a protocol error for an unknown tool. An unknown name inside scalepad_read is only a wrong argument.
	if result.Outcome() == fault.UnknownTool && !s.tools.Has(request.Params.Name) {
		return nil, failureAsError(jsonrpc.CodeInvalidParams, result)
	}
	if len(result.Files)+len(result.Links) > 0 {
		return &mcp.CallToolResult{Content: richContent(result), IsError: result.Err != nil}, nil
	}
	ex.answers.setItems(request.ID, &listItems{text: result.Text})
	return &mcp.CallToolResult{Content: []mcp.Content{}, IsError: result.Err != nil}, nil
}

// failureAsError turns an error result into a JSON-RPC error. The advice goes into the message, since most clients show nothing else.
func failureAsError(code int64, result tool.Result) error {
	message := result.Err.Message + " " + result.Err.Next
	return &jsonrpc.Error{Code: code, Message: strings.TrimSpace(message), Data: result.Text}
}
