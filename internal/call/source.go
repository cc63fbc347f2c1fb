package call

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/call/page"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/memory"
	"scalepad-mcp/internal/scalepad"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/filter"
	"scalepad-mcp/internal/scalepad/schema"
)

// Page is one whole page of a read.
type Page struct {
	Records []string      // raw JSON; a read of one object has one
	Next    string        // empty on the last page
	Total   int           // -1 where ScalePad does not say, or counts records that are skipped here
	Skipped int           // records of this page that a bound applied here has dropped
	Took    time.Duration // at ScalePad

	TotalWithSkipped int // ScalePad's own count where a bound is applied here; otherwise 0
}

// Memory returns the process's budget of bytes.
func (e *Executor) Memory() *memory.Budget { return e.client.Memory() }

// Watch tells a cache of sources about writes, refused credentials and shutdown. Call it before the first call runs.
func (e *Executor) Watch(watcher scalepad.Watcher) { e.client.Watch(watcher) }

// Readable admits a tool that can be a Source.
func (e *Executor) Readable(ctx context.Context, caller access.Caller, name string) (*catalog.Tool, error) {
	tool, err := e.Admit(ctx, caller, name)
	if err != nil {
		return nil, err
	}
	if op := tool.Operation(); tool.Effect != catalog.Read || op.FileTypes != nil || op.Token != "" {
		return nil, fault.Invalid("%s cannot be a source: only a read that returns records can.", tool.Name)
	}
	return tool, nil
}

// Source prepares a read whose every page is wanted, at the largest size.
// Unlike a plain call, it takes several bounds on a field for which ScalePad takes one.
func (e *Executor) Source(ctx context.Context, caller access.Caller, name string, arguments map[string]any) (*Call, error) {
	tool, err := e.Readable(ctx, caller, name)
	if err != nil {
		return nil, err
	}
	call, err := e.admitAndPrepare(ctx, caller, tool.Name, arguments, true)
	if err != nil {
		return nil, err
	}
	if call.view.From.Upstream != "" || call.view.From.Resumes() {
		return nil, fault.Invalid("A source takes no cursor: it is always loaded from its first page.")
	}
	call.askForID()
	return call, nil
}

// askForID adds id to the fields that a source chose. Without it, two records that look alike would pass for one that came twice.
func (c *Call) askForID() {
	const argument = "fields"
	chosen, _ := c.arguments[argument].(string)
	names := strings.FieldsFunc(chosen, func(r rune) bool { return r == ',' || r == ' ' })
	if len(names) > 0 && !slices.Contains(names, "id") && slices.Contains(c.tool.Operation().Paths(), "id") {
		c.arguments[argument] = chosen + ",id"
	}
}

// Narrow returns a copy of a source with one more condition. A date stands for its day in UTC.
func (c *Call) Narrow(field string, operator filter.Operator, values ...string) (*Call, error) {
	known, listed := filterOn(c.tool.Operation(), field)
	if !listed || len(values) == 0 {
		return nil, fault.Invalid("%s cannot be filtered by %s.", c.tool.Name, field)
	}
	added := term{operator: operator}
	for _, value := range values {
		added.values = append(added.values, value)
	}
	narrowed := c.clone()
	if err := narrowed.addTerms(known, []term{added}, schema.UTC); err != nil {
		return nil, err
	}
	// In the operation's order, as Source leaves them, so that equal reads have equal keys.
	order := filterFields(c.tool.Operation())
	slices.SortStableFunc(narrowed.filters, func(a, b filter.Condition) int { return slices.Index(order, a.Field) - slices.Index(order, b.Field) })
	return narrowed, nil
}

// Sorted returns a copy of a source in another order, written as the sort argument is.
func (c *Call) Sorted(keys string) (*Call, error) {
	if c.tool.Operation().Input.Properties[catalog.SortArg] == nil {
		return nil, fault.Invalid("%s cannot be sorted.", c.tool.Name)
	}
	sorted := c.clone()
	sorted.arguments[catalog.SortArg] = keys
	return sorted, sorted.mendSort()
}

// WithPageSize returns a copy of a source whose pages hold at most this many records, where ScalePad pages it.
func (c *Call) WithPageSize(size int) *Call {
	sized := c.clone()
	sized.pageSize = min(size, c.tool.Operation().MaxPageSize)
	return sized
}

func (c *Call) clone() *Call {
	clone := *c
	clone.arguments, clone.filters = maps.Clone(c.arguments), slices.Clone(c.filters)
	return &clone
}

// Page fetches the page of a Source at ScalePad's cursor; the first page's is empty.
func (e *Executor) Page(ctx context.Context, source *Call, cursor string) (Page, error) {
	op, call := source.tool.Operation(), source.clone()
	size := cmp.Or(call.pageSize, op.MaxPageSize)
	call.sortByLocalBound()
	var err error
	if call.request, err = call.build(page.Cursor{Upstream: cursor, PageSize: size}); err != nil {
		return Page{}, err
	}
	call.InBulk()
	response, err := e.Send(ctx, call)
	if err != nil {
		return Page{}, err
	}
	body := string(response.Body)
	list, isList := page.Find(body, op.Records)
	// Once ScalePad has given a cursor, a page without one is the last. A caller that chose a small page expects it to be full.
	mayBeCutOff := cursor == "" && size > 0 && size == op.MaxPageSize
	switch {
	case isList && !list.HasNext && mayBeCutOff && len(list.Records) == size && list.Total != size:
		return Page{}, fault.New(fault.Incomplete, "%s returned a full page and no cursor, so there may be records that cannot be reached.", call.tool.Name).
			Then("Narrow the source with a filter.")
	case isList:
		return call.applyLocalBounds(Page{Records: list.Records, Next: list.Next, Total: list.Total, Took: response.Took})
	case op.Records != "":
		return Page{}, fault.New(fault.Upstream, "The answer of %s holds no list of records.", call.tool.Name).Then("Call the tool itself to see what ScalePad sends.")
	case page.LacksRecord(body, op.Paths()):
		return Page{}, fault.New(fault.Upstream, "The answer of %s holds no record.", call.tool.Name).Then("Call the tool itself to see what ScalePad sends.")
	case body == "" || body == "null":
		return Page{Total: -1}, nil
	default:
		return Page{Records: []string{body}, Total: -1}, nil
	}
}
