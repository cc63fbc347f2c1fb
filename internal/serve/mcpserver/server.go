// Package mcpserver serves the tools over the Model Context Protocol, on stdio and HTTP, to clients of both eras.
// It is the only part of the server that knows the MCP SDK.
package mcpserver

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/telemetry"
	"scalepad-mcp/internal/tool"
)

// Name is the server's name in serverInfo.
const Name = "scalepad-mcp"

// firstStatelessVersion is the first protocol version that has no initialize handshake. Versions are dates, so they compare as text.
const firstStatelessVersion = "2026-07-28"

// listTTL is how long a client may keep a list. Lists change only when the operator restarts the server.
const listTTL = 5 * time.Minute

// Toolbox is what the server needs of *tool.Registry.
type Toolbox interface {
	List(catalog.Surface, catalog.Domains) []string
	Has(name string) bool
	Instructions(access.Caller) string
	Call(context.Context, tool.Request) tool.Result
	Awaits(token string) bool
	Withdraw(token string) // discards the plan of a Question that was not confirmed
	ReadLink(ctx context.Context, caller access.Caller, uri string) tool.Result
	CompleteClient(ctx context.Context, caller access.Caller, prefix string) ([]string, error)
}

// Server answers MCP messages. It keeps nothing about a client between HTTP requests.
type Server struct {
	tools   Toolbox
	tel     *telemetry.Telemetry
	surface catalog.Surface

	sdk            *mcp.Server
	jsonEndpoint   http.Handler
	streamEndpoint http.Handler
	toolLists      sync.Map // listKey to the joined definitions
	buffers        buffers
}

// New returns a server that reports the given version as its own.
func New(cfg *config.Config, tools Toolbox, tel *telemetry.Telemetry, version string) *Server {
	s := &Server{tools: tools, tel: tel, surface: cfg.Surface}
	// No tool or prompt is registered with the SDK: they differ by caller, and decoding their schemas would slow the start.
	s.sdk = mcp.NewServer(&mcp.Implementation{Name: Name, Version: version}, &mcp.ServerOptions{Capabilities: capabilities()})
	s.sdk.AddReceivingMiddleware(s.receive)
	s.jsonEndpoint = newEndpoint(s.sdk, true)
	s.streamEndpoint = newEndpoint(s.sdk, false)
	return s
}

func capabilities() *mcp.ServerCapabilities {
	offered := &mcp.ServerCapabilities{
		Tools: &mcp.ToolCapabilities{}, Prompts: &mcp.PromptCapabilities{}, Resources: &mcp.ResourceCapabilities{}, Completions: &mcp.CompletionCapabilities{},
	}
	offered.AddExtension("io.modelcontextprotocol/ui", nil) // MCP Apps
	return offered
}

// cacheHints are private, because what is listed depends on the URL and on the caller's rights.
func cacheHints() mcp.Cacheable {
	return mcp.Cacheable{TTLMs: int(listTTL.Milliseconds()), CacheScope: "private"}
}

// link is one client's connection: an HTTP request, or the whole of stdio. It reaches the handlers through the SDK's context.
type link struct {
	open      context.Context // done when the client has gone
	caller    access.Caller
	surface   catalog.Surface
	answers   answers
	questions *questions // nil over HTTP, where nothing is written and so nothing is asked

	lacksHandshake atomic.Bool // on stdio, until initialize is answered
}

// answers gives the handlers access to the transport, which the SDK hides from them.
type answers interface {
	// markHandled records that the request reached the handlers. They report it to telemetry, so the transport need not.
	markHandled(jsonrpc.ID)
	// setItems gives the items to splice into the result's empty list when the SDK writes it.
	setItems(jsonrpc.ID, *listItems)
}

type linkKey struct{}

func (l *link) attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, linkKey{}, l)
}

func linkFrom(ctx context.Context) *link { return ctx.Value(linkKey{}).(*link) }
