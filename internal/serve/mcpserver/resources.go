package mcpserver

import (
	"context"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/report/page"
	"scalepad-mcp/internal/tool"
)

// firstLinkVersion is the first protocol version with resource_link. An older client would refuse a result that holds one.
const firstLinkVersion = "2025-06-18"

// richContent returns a result's text, followed by its files and its links to files.
func richContent(result tool.Result) []mcp.Content {
	content := []mcp.Content{&mcp.TextContent{Text: string(result.Text)}}
	for _, file := range result.Files {
		content = append(content, &mcp.EmbeddedResource{Resource: contentsOf(tool.FileURIPrefix+url.PathEscape(file.Name), file)})
	}
	for _, link := range result.Links {
		content = append(content, &mcp.ResourceLink{
			URI: link.URI, Name: link.Name, MIMEType: link.MediaType, Size: new(int64(link.Size)),
			Description: "Not attached, to save room. resources/read returns it.",
		})
	}
	return content
}

func contentsOf(uri string, file tool.File) *mcp.ResourceContents {
	return &mcp.ResourceContents{URI: uri, MIMEType: file.MediaType, Blob: file.Data}
}

// listResources lists only the report view. Files are not listed, because a file's link is for the caller that asked for it.
func listResources(request *mcp.ListResourcesRequest) (mcp.Result, error) {
	if request.Params != nil && request.Params.Cursor != "" {
		return nil, unknownCursor()
	}
	view := &mcp.Resource{URI: page.ViewURI(), Name: "report-view", Description: "Shows scalepad_report's page in the chat. It holds no data.", MIMEType: page.ViewMediaType}
	return &mcp.ListResourcesResult{Resources: []*mcp.Resource{view}, Cacheable: cacheHints()}, nil
}

func listResourceTemplates() mcp.Result {
	return &mcp.ListResourceTemplatesResult{ResourceTemplates: []*mcp.ResourceTemplate{}, Cacheable: cacheHints()}
}

func (s *Server) readResource(ctx context.Context, ex *exchange, request *mcp.ReadResourceRequest) (mcp.Result, error) {
	uri := request.Params.URI
	// Any version of the view's URI is accepted, because a saved chat keeps the URI of an earlier release.
	if strings.HasPrefix(uri, page.ViewURIPrefix) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: uri, MIMEType: page.ViewMediaType, Text: page.View()}}, Cacheable: cacheHints()}, nil
	}
	if !strings.HasPrefix(uri, tool.FileURIPrefix) {
		return nil, mcp.ResourceNotFoundError(uri)
	}
	result := s.tools.ReadLink(ctx, ex.caller, uri)
	if ex.outcome, ex.resultBytes = result.Outcome(), result.Size(); result.Err == nil {
		// Not to be cached: each read makes the file anew.
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contentsOf(uri, result.Files[0])}, Cacheable: mcp.Cacheable{CacheScope: "private"}}, nil
	}
	if result.Outcome().Blame() == fault.Caller {
		return nil, failureAsError(jsonrpc.CodeInvalidParams, result)
	}
	return nil, failureAsError(jsonrpc.CodeInternalError, result)
}
