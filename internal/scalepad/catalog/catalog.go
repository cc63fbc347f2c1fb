// Package catalog holds ScalePad's operations as data: each tool's name, route,
// effect and arguments, compiled from the contract and an overlay.
package catalog

import (
	_ "embed"
	"encoding/json"
	"slices"
	"strings"
	"sync"
)

// The two files hold one line per tool, in the same order. Only the index is read at start-up.
var (
	//go:embed compiled/index.tsv
	index string
	//go:embed compiled/operations.jsonl
	operations string
)

// Catalog is every tool that stands for an operation of ScalePad's.
type Catalog struct {
	tools  []*Tool
	byName map[string]*Tool
}

// Tool is one named operation. Two tools may share a route.
type Tool struct {
	Name       string
	Domain     Domain
	Effect     Effect
	Surface    Surface // the smallest surface that lists it
	Deprecated bool
	Method     string
	Path       string // the contract's template
	Summary    string
	Listing    string // its entry in tools/list, as JSON

	operation func() *Operation
}

// Load indexes the embedded catalogue, in well under a millisecond.
func Load() *Catalog {
	catalog := &Catalog{byName: map[string]*Tool{}}
	details := sync.OnceValue(func() []string { return strings.Split(operations, "\n") })
	for line := range strings.Lines(index) {
		tool, position := parseTool(strings.TrimRight(line, "\r\n")), len(catalog.tools)
		tool.operation = sync.OnceValue(func() *Operation {
			operation := new(Operation)
			return must(operation, json.Unmarshal([]byte(details()[position]), operation))
		})
		catalog.tools = append(catalog.tools, tool)
		catalog.byName[tool.Name] = tool
	}
	return catalog
}

func parseTool(line string) *Tool {
	column := strings.Split(line, "\t")
	tool := &Tool{
		Name:       column[0],
		Effect:     must(ParseEffect(column[1])),
		Surface:    must(ParseSurface(column[2])),
		Deprecated: column[3] == "deprecated",
		Method:     column[4],
		Path:       column[5],
		Summary:    column[6],
		Listing:    column[7],
	}
	for domain := range AllDomains.All() {
		if strings.HasPrefix(tool.Name, domain.Prefix()) {
			tool.Domain = domain
		}
	}
	return tool
}

// IndexLine is the tool as the compiler writes it into the index.
func (t *Tool) IndexLine() string {
	status := "current"
	if t.Deprecated {
		status = "deprecated"
	}
	return strings.Join([]string{t.Name, t.Effect.String(), t.Surface.String(), status, t.Method, t.Path, t.Summary, t.Listing}, "\t")
}

// must is for the compiled files, which can only be broken by a bug.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Tools returns every tool, sorted by name. Callers must not change them.
func (c *Catalog) Tools() []*Tool { return slices.Clip(c.tools) }

// Lookup finds a tool by its exact name.
func (c *Catalog) Lookup(name string) (*Tool, bool) {
	tool, ok := c.byName[name]
	return tool, ok
}

// NamePrefix starts the name of every tool.
const NamePrefix = "scalepad_"

// ShortName returns a tool's name in lower case and without NamePrefix.
func ShortName(name string) string {
	return strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), NamePrefix)
}

// Route returns the method and the path template, as in "GET /core/v1/clients".
func (t *Tool) Route() string { return t.Method + " " + t.Path }

// Operation returns how the tool's arguments become a request. It is decoded on first use, and shared.
func (t *Tool) Operation() *Operation { return t.operation() }
