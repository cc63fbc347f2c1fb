package telemetry

import (
	"net/http"
	"slices"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"

	"scalepad-mcp/internal/scalepad/catalog"
)

// other stands for any value that is not on an allow-list, as in the semantic conventions.
const other = "_OTHER"

// The eras are named for their first protocol version's year.
const (
	legacyEra = "2025"
	modernEra = "2026"
)

const (
	callMethod   = "tools/call"
	promptMethod = "prompts/get"
)

// Calls of these tools are also counted under their target: the operation or the table that they read.
const (
	readTool  = "scalepad_read"
	queryTool = "scalepad_query"
)

// OwnTool is one of the server's own tools, as its registry declares it.
type OwnTool struct {
	Name   string
	Writes bool
}

// tool holds the labels of a tool that is on the allow-list. The zero value means that the request names no tool.
type tool struct {
	name   string
	domain catalog.Domain
	effect string
}

func (t tool) attributes() []attribute.KeyValue {
	if t.name == "" {
		return nil
	}
	return []attribute.KeyValue{semconv.GenAIToolName(t.name), domainKey.String(t.domain.String()), effectKey.String(t.effect)}
}

// allowList holds the names that come from the catalogue. It is built at the first call, not at start-up.
type allowList struct {
	tools   map[string]tool
	routes  map[string]bool
	tables  []string
	prompts []string
}

func newAllowList(opts Options) *allowList {
	list := &allowList{tools: map[string]tool{}, routes: map[string]bool{}, prompts: opts.Prompts}
	if opts.Tables != nil {
		list.tables = opts.Tables()
	}
	for _, known := range catalog.Load().Tools() {
		list.tools[known.Name] = tool{known.Name, known.Domain, known.Effect.String()}
		list.routes[known.Path] = true
		list.routes[strings.TrimPrefix(known.Path, "/quoter")] = true // as standalone Quoter has it
	}
	for _, known := range opts.OwnTools {
		effect := catalog.Read.String()
		if known.Writes {
			effect = "write" // its steps have the precise effects
		}
		list.tools[known.Name] = tool{name: known.Name, effect: effect}
	}
	return list
}

func (a *allowList) tool(name string) tool {
	if known, ok := a.tools[name]; ok {
		return known
	}
	return tool{name: other, effect: catalog.Effect(0).String()}
}

// table accepts a declared table, or the tool behind a source.
func (a *allowList) table(name string) string {
	if known, ok := a.tools[name]; ok {
		return known.name
	}
	return among(name, a.tables...)
}

func (a *allowList) prompt(name string) string { return among(name, a.prompts...) }

func (a *allowList) route(template string) string {
	if a.routes[template] {
		return template
	}
	return other
}

func mcpMethod(method string) string {
	return among(method,
		callMethod, "tools/list", "initialize", "server/discover", "ping", "prompts/list", promptMethod,
		"completion/complete", "resources/list", "resources/read", "resources/templates/list", "subscriptions/listen", "logging/setLevel")
}

func httpMethod(method string) string {
	return among(method,
		http.MethodPost, http.MethodGet, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodHead, http.MethodOptions)
}

// protocol returns a version that is safe to report, and its era.
func protocol(version string) (safe, era string) {
	const firstModern = "2026-07-28"
	safe = among(version, firstModern, "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
	if safe == firstModern {
		return safe, modernEra
	}
	return safe, legacyEra
}

// among returns value if it is allowed, and "_OTHER" if not. It returns the list's own copy, so that no caller's buffer is kept alive.
func among(value string, allowed ...string) string {
	if i := slices.Index(allowed, value); i >= 0 {
		return allowed[i]
	}
	return other
}
