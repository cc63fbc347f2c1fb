// Package call runs one call of one of ScalePad's operations, from its
// arguments to its result. Every way into the server leads through it.
package call

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/telemetry"
	"scalepad-mcp/internal/value/clients"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/spelling"
)

// Executor is safe for concurrent use.
type Executor struct {
	cfg     *config.Config
	catalog *catalog.Catalog
	client  *scalepad.Client
	tel     *telemetry.Telemetry
	zones   func() *otter.Cache[[32]byte, *time.Location] // by the credentials' fingerprint

	directories func() *otter.Cache[directoryKey, []clients.Client]
	walks       func() *otter.Cache[walkKey, walk]
	writerTaken atomic.Bool
}

// New returns an executor for the catalogue's tools.
func New(cfg *config.Config, cat *catalog.Catalog, client *scalepad.Client, tel *telemetry.Telemetry) *Executor {
	e := &Executor{
		cfg: cfg, catalog: cat, client: client, tel: tel,
		zones: sync.OnceValue(newZoneCache), directories: sync.OnceValue(newDirectoryCache), walks: sync.OnceValue(newWalkCache),
	}
	client.Watch(forgetter{e})
	return e
}

// Result is an answer, or a question to the user in its place.
type Result struct {
	Text     []byte // JSON
	Files    []File // for a remote caller; a local one gets them saved
	Question *Question
}

// Question is put to the user before a write. After a yes, the call is made again with its Token.
type Question struct {
	Message string
	Token   string
}

// Run takes one read through every stage. With dryRun it shows the request, and sends nothing.
func (e *Executor) Run(ctx context.Context, caller access.Caller, name string, arguments map[string]any, dryRun bool) (Result, error) {
	call, err := e.Prepare(ctx, caller, name, arguments) // scope, coerce and validate, build the request
	if err != nil {
		return Result{}, err
	}
	if dryRun {
		preview, err := e.Preview(call)
		return Result{Text: call.Notes().AddTo(jsonvalue.Encode(preview))}, err
	}
	if call.view.From.Resumes() {
		return e.resume(ctx, call)
	}
	call, response, err := e.sendWithOwnIDs(ctx, call) // rate limit, send, retry
	if err != nil {
		return Result{}, err
	}
	if err := e.explainFirstPage(ctx, call, response.Body); err != nil {
		return Result{}, err
	}
	return e.resultOf(call, response)
}

// Find looks a tool up in the caller's domains, by its name in any letter case, with or without "scalepad_".
func (e *Executor) Find(caller access.Caller, name string) (*catalog.Tool, error) {
	tool, known := e.catalog.Lookup(name)
	if !known {
		tool, known = e.catalog.Lookup(catalog.NamePrefix + catalog.ShortName(name))
	}
	switch {
	case caller.Domains() == 0:
		return nil, fault.New(fault.Scope, "This call has no caller, or one without any domain.")
	case !known:
		return nil, e.unknown(caller, name)
	}
	return tool, CheckDomain(caller, tool.Domain)
}

// CheckDomain refuses a domain that is switched off for the caller.
func CheckDomain(caller access.Caller, domain catalog.Domain) error {
	if caller.Domains().Has(domain) {
		return nil
	}
	return fault.New(fault.DomainDisabled, "%s is switched off here.", domain.Title()).
		Then("The domains in use are %s. MCP_DOMAINS, the caller's token and the address's ?domains= set them.", strings.Join(caller.Domains().Names(), ", "))
}

func (e *Executor) unknown(caller access.Caller, name string) error {
	var names []string
	for _, tool := range e.catalog.Tools() {
		if caller.Domains().Has(tool.Domain) {
			names = append(names, tool.Name)
		}
	}
	unknown := fault.New(fault.UnknownTool, "There is no tool %s.", jsonvalue.Quote(name))
	if near := spelling.Nearest(catalog.NamePrefix+catalog.ShortName(name), names); len(near) > 0 {
		unknown.Message += " Did you mean " + strings.Join(near, " or ") + "?"
	}
	return unknown.Then("scalepad_search finds the tool for a question.")
}

// Admit finds the tool and checks that the caller may use it. It looks at no argument.
func (e *Executor) Admit(ctx context.Context, caller access.Caller, name string) (*catalog.Tool, error) {
	tool, err := e.Find(caller, name)
	if err != nil {
		return nil, err
	}
	if err := caller.Allow(tool.Effect); err != nil {
		e.tel.NestedOperation(ctx, tool.Name, time.Now(), err)
		return nil, err
	}
	return tool, nil
}

// Prepare checks a call and builds its request. It does not change arguments, and sends only the reads
// that they need: the list of clients for a client's name or id, and the account's settings for its time zone.
func (e *Executor) Prepare(ctx context.Context, caller access.Caller, name string, arguments map[string]any) (*Call, error) {
	call, err := e.admitAndPrepare(ctx, caller, name, arguments, false)
	if err != nil || call.tool.Effect == catalog.Read && call.view.From.Upstream == "" && !call.view.From.Resumes() {
		return call, err // a read's first page can be tried with the ids as they are
	}
	return e.WithOwnIDs(ctx, call)
}

func (e *Executor) admitAndPrepare(ctx context.Context, caller access.Caller, name string, arguments map[string]any, isSource bool) (*Call, error) {
	started := time.Now()
	tool, err := e.Admit(ctx, caller, name)
	if err != nil {
		return nil, err
	}
	if successor, rerouted := reroute(tool, arguments); rerouted {
		return e.admitAndPrepare(ctx, caller, successor, arguments, isSource)
	}
	call, err := e.prepare(ctx, &Call{tool: tool, caller: caller, isSource: isSource}, arguments)
	if err != nil {
		e.tel.NestedOperation(ctx, tool.Name, started, err)
	}
	return call, err
}

// Preview returns the request that Send would make, with the credentials hidden.
func (e *Executor) Preview(call *Call) (any, error) {
	if call.tool.Operation().Token != "" {
		return map[string]string{"method": call.tool.Method, "path": call.tool.Path, "body": "the bound Quoter credentials"}, nil
	}
	return e.client.Preview(call.caller.Credentials, call.request)
}

// HasCredentials reports false for a tool that needs an API key, if the caller has only Quoter's client id and secret.
func (e *Executor) HasCredentials(caller access.Caller, name string) bool {
	tool, err := e.Find(caller, name)
	return err != nil || !scalepad.LacksKey(caller.Credentials, &scalepad.Request{Domain: tool.Domain, Route: tool.Path})
}

// Send makes a read's request, and returns ScalePad's whole answer. Only the Writer sends a write.
func (e *Executor) Send(ctx context.Context, call *Call) (*scalepad.Response, error) {
	if call.tool.Effect != catalog.Read {
		return nil, fault.New(fault.Internal, "%s is a write, and no approved plan holds it. Nothing was sent.", call.tool.Name)
	}
	return e.send(ctx, call)
}

func (e *Executor) send(ctx context.Context, call *Call) (response *scalepad.Response, err error) {
	defer func(started time.Time) { e.tel.NestedOperation(ctx, call.tool.Name, started, err) }(time.Now())
	if use := call.tool.Operation().Token; use != "" {
		return e.signIn(ctx, call, use)
	}
	response, err = e.client.Do(ctx, call.caller.Credentials, call.request)
	if err == nil {
		err = call.checkFiltered(response.Body)
	}
	return response, err
}

func (e *Executor) signIn(ctx context.Context, call *Call, use catalog.TokenUse) (*scalepad.Response, error) {
	expires, err := e.client.AuthorizeQuoter(ctx, call.caller.Credentials, use == catalog.RenewToken)
	if err != nil {
		return nil, err
	}
	return &scalepad.Response{Body: jsonvalue.Encode(map[string]any{"ok": true, "expires_at": expires.UTC().Format(time.RFC3339)})}, nil
}
