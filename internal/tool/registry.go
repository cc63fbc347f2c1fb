// Package tool offers every tool by name, the server's own and ScalePad's,
// in terms that are free of any transport.
package tool

import (
	"context"
	"errors"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/doctor"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/query/history"
	"scalepad-mcp/internal/scalepad"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/telemetry"
	"scalepad-mcp/internal/tool/brief"
	"scalepad-mcp/internal/tool/search"
	"scalepad-mcp/internal/write"
)

// Registry is safe for concurrent use.
type Registry struct {
	cfg     *config.Config
	tel     *telemetry.Telemetry
	catalog *catalog.Catalog
	index   *search.Index
	exec    *call.Executor
	engine  *query.Engine
	writes  *write.Pipeline
	briefs  *brief.Maker
	history *history.History
	own     []ownTool
}

// New wires the tools to ScalePad's client. It builds nothing that a call may never need.
func New(cfg *config.Config, client *scalepad.Client, tel *telemetry.Telemetry) *Registry {
	cat := catalog.Load()
	exec := call.New(cfg, cat, client, tel)
	engine := query.New(exec, cfg, tel)
	registry := &Registry{
		cfg: cfg, tel: tel, catalog: cat, index: search.New(cat), exec: exec, engine: engine,
		writes: write.New(cfg, exec, engine, tel), briefs: brief.New(engine, cfg),
	}
	registry.history = history.New(cfg, engine)
	engine.AddTable(registry.history.Changes())
	for _, declared := range declarations() {
		registry.own = append(registry.own, newOwnTool(declared))
	}
	return registry
}

// Request is one tool call.
type Request struct {
	Caller     access.Caller
	Tool       string
	Arguments  []byte // JSON; empty for none
	Progress   query.Progress
	CanAsk     bool   // the user can be asked
	Approves   bool   // the operator has said yes in advance
	Approved   string // the Token of a Question to which the user said yes
	TakesLinks bool   // the client can follow a link to a file
	DryRun     bool   // answer with the request that would be sent
}

// Call runs a tool within MCP_CALL_TIMEOUT. Whatever goes wrong, a panic too, becomes an error result.
func (t *Registry) Call(ctx context.Context, request Request) (result Result) {
	if panicked := t.tel.Contain(ctx, func() error { result = t.run(ctx, request); return nil }); panicked != nil {
		return Failure(ctx, panicked)
	}
	return result
}

// errUnfinished comes with an answer of which a part ran out of time. The answer is delivered, and the same call carries it on.
var errUnfinished = errors.New("the answer is unfinished")

func (t *Registry) run(ctx context.Context, request Request) Result {
	ctx, cancel := context.WithTimeout(ctx, t.cfg.CallTimeout)
	defer cancel()
	answer, err := t.dispatch(ctx, request)
	result := Result{Text: answer.Text, Files: answer.Files, Question: answer.Question}
	switch {
	case errors.Is(err, errUnfinished):
		result.Again = request.Arguments
	case err != nil:
		result = failureWithin(ctx, err, t.cfg.MaxResultBytes)
		result.Again = again(request, fault.From(err))
		return result
	}
	return t.linkLargeFiles(ctx, request, result)
}

// dispatch checks the caller's rights before it reads a single argument.
func (t *Registry) dispatch(ctx context.Context, request Request) (call.Result, error) {
	if own := t.ownTool(request.Tool); own != nil {
		result, err := t.callOwn(ctx, own, request)
		if own.needs == catalog.Update && request.Caller.Allow(own.needs) != nil {
			t.countRefusedSteps(ctx, request.Arguments, err)
		}
		return result, err
	}
	tool, err := t.exec.Admit(ctx, request.Caller, request.Tool)
	if err != nil {
		return call.Result{}, err
	}
	arguments, err := decodeArguments(request.Arguments)
	if err != nil {
		return call.Result{}, err
	}
	if tool.Effect != catalog.Read {
		return t.runWrite(ctx, request, write.One(tool, arguments))
	}
	return t.exec.Run(ctx, request.Caller, request.Tool, arguments, request.DryRun)
}

// List returns the JSON of each tool that a client sees, the server's own first.
func (t *Registry) List(surface catalog.Surface, domains catalog.Domains) []string {
	var listings []string
	for _, own := range t.own {
		listings = append(listings, own.listing)
	}
	for _, tool := range t.catalog.Tools() {
		if tool.Surface <= surface && domains.Has(tool.Domain) {
			listings = append(listings, tool.Listing)
		}
	}
	return listings
}

// Has reports whether a tool has exactly this name, in any domain.
func (t *Registry) Has(name string) bool {
	_, known := t.catalog.Lookup(name)
	own := t.ownTool(name)
	return known || own != nil && own.name == name
}

// Catalog returns ScalePad's tools.
func (t *Registry) Catalog() *catalog.Catalog { return t.catalog }

// Search returns the tools that best fit the words.
func (t *Registry) Search(words string, domains catalog.Domains, limit int) []*catalog.Tool {
	return t.index.Find(words, domains, limit)
}

// CompleteClient returns the names of the caller's clients that fit what has been typed.
func (t *Registry) CompleteClient(ctx context.Context, caller access.Caller, typed string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, t.cfg.CallTimeout)
	defer cancel()
	return t.briefs.Complete(ctx, caller, typed)
}

// History returns the history behind the table changes.
func (t *Registry) History() *history.History { return t.history }

// Doctor returns a doctor that reads through the same executor and engine as the tools.
func (t *Registry) Doctor(caller access.Caller) doctor.Doctor {
	return doctor.Doctor{Catalog: t.catalog, Exec: t.exec, Engine: t.engine, Caller: caller}
}

// TableNames names the tables that a query can use, for telemetry, which reports no name that it was not given.
func (t *Registry) TableNames() []string {
	var names []string
	for _, table := range t.engine.Tables() {
		names = append(names, table.Name)
	}
	return names
}
