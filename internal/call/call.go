package call

import (
	"context"
	"encoding/json"
	"maps"
	"strconv"
	"time"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/call/page"
	"scalepad-mcp/internal/scalepad"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/filter"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/clients"
	"scalepad-mcp/internal/value/jsonvalue"
)

// Call is a use of a tool that has passed every check. Only Prepare and Source make one.
type Call struct {
	tool      *catalog.Tool
	caller    access.Caller
	arguments map[string]any // mended; without those that became filters, upload and view
	filters   []filter.Condition
	upload    *upload
	edit      edit
	view      page.View
	selected  []string // the select argument
	request   *scalepad.Request

	isSource   bool               // every page is wanted
	pageSize   int                // of a source; 0 for the largest
	unverified []filter.Matcher   // the filters that the answer must bear out
	guessed    []filter.Condition // those whose values nobody has documented
	noMatch    string             // what the list has in place of a guessed value
	zone       *time.Location     // set if an argument depended on it
	client     *clients.Client    // set if the client argument named one
}

// Tool returns the tool that the call uses.
func (c *Call) Tool() *catalog.Tool { return c.tool }

// Key is the same for calls that ask for the same records, however they were spelled and paged.
func (c *Call) Key() string {
	arguments := maps.Clone(c.arguments)
	delete(arguments, catalog.PageSizeArg)
	return c.tool.Method + " " + c.tool.Path + string(jsonvalue.Encode([]any{arguments, c.filters}))
}

// Arguments returns the mended arguments, without the filter, upload, select and paging. Callers must not change them.
func (c *Call) Arguments() map[string]any { return c.arguments }

// Conditions returns the checked filter. Callers must not change it.
func (c *Call) Conditions() []filter.Condition { return c.filters }

// Zone returns the time zone in which an argument was read, or nil if none depended on it.
func (c *Call) Zone() *time.Location { return c.zone }

// InBulk marks the call as one of many, which yields to single calls at the rate limit.
func (c *Call) InBulk() { c.request.Bulk = true }

// prepare fills in a call that has only its tool and caller.
func (e *Executor) prepare(ctx context.Context, call *Call, given map[string]any) (*Call, error) {
	op := call.tool.Operation()
	var zoneErr error
	zone := func() *time.Location {
		if call.zone == nil {
			call.zone, zoneErr = e.Zone(ctx, call.caller)
		}
		return call.zone
	}
	given, err := e.placeClient(ctx, call, given)
	if err != nil {
		return nil, err
	}
	given, flatFilters, err := modernise(op, given)
	if err != nil {
		return nil, err
	}
	if given, err = call.takeBlanks(given); err != nil {
		return nil, err
	}
	if call.arguments, err = op.Input.ConformArguments(given, purpose(call.tool), zone); err != nil {
		return nil, err
	}
	if err := call.putBlanks(); err != nil {
		return nil, err
	}
	for name, value := range op.Defaults {
		if _, set := call.arguments[name]; !set {
			call.arguments[name] = value
		}
	}
	if err := call.takeFilters(flatFilters, zone); err != nil {
		return nil, err
	}
	if zoneErr != nil {
		return nil, zoneErr
	}
	if err := call.checkClientIDs(); err != nil {
		return nil, err
	}
	if err := call.mendSort(); err != nil {
		return nil, err
	}
	if err := call.takeUpload(e.cfg.FilesDir); err != nil {
		return nil, err
	}
	if err := call.takeView(e.cfg.MaxResultBytes - call.Notes().size()); err != nil {
		return nil, err
	}
	call.request, err = call.build(call.view.From)
	return call, err
}

// take removes an argument that the server acts on itself.
func (c *Call) take(name string) any {
	value := c.arguments[name]
	delete(c.arguments, name)
	return value
}

// repeatable reports whether the request may be sent again to follow a cursor. That holds of reads, and of the list of public links.
func (c *Call) repeatable() bool {
	return c.tool.Effect == catalog.Read || c.tool.Operation().MaxPageSize > 0
}

// takeView reads which part of the answer is wanted: the fields, the page, and the place in it.
func (c *Call) takeView(limit int) (err error) {
	op := c.tool.Operation()
	c.view = page.View{Limit: limit, Records: op.Records, Call: c.Key}
	if !c.repeatable() || op.FileTypes != nil {
		return nil
	}
	c.selected = schema.Texts(c.take(catalog.SelectArg))
	if c.view.Select, err = page.Select(c.selected, op.Paths); err != nil {
		return err
	}
	cursor, _ := c.take(catalog.CursorArg).(string)
	if c.view.From, err = page.ParseCursor(cursor); err != nil {
		return err
	}
	// A page that we cut to fit must be fetched again at the same size, so the cursor's page size overrides the caller's.
	if size, given := c.take(catalog.PageSizeArg).(json.Number); given && !c.view.From.Resumes() {
		c.view.From.PageSize, _ = strconv.Atoi(string(size)) // checked to be a small whole number
	}
	return c.view.Check()
}
