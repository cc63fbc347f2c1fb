package doctor

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
)

const (
	readsAtOnce = 12 // for each product: enough to fill the rate limit when a page takes a second
	clientArg   = "client_id"
)

// product is the reads of one domain.
type product struct {
	domain     catalog.Domain
	routes     []*route
	isReadable bool  // one of its lists answered
	firstErr   error // the failure of its first list, if that stopped the other routes from being tried

	clients     map[string]int // how many of its lists name each client, by the product's own id
	idsCompared bool           // those ids were compared with Core's
	sharedIDs   int            // how many of them Core has too
}

// route is one read, and what its first page showed.
type route struct {
	tool    *catalog.Tool
	outcome outcome
	err     error
	took    time.Duration // without the wait for the rate limit
	total   int           // records in the whole list; -1 if ScalePad does not say
	first   gjson.Result
	clients []string
	fields  comparison

	lacksList bool // the contract guesses that it answers with a list, and it does not
}

func newProduct(tools *catalog.Catalog, domain catalog.Domain) *product {
	p, seen := &product{domain: domain, clients: map[string]int{}}, map[string]bool{}
	for _, tool := range tools.Tools() {
		if tool.Domain != domain || tool.Effect != catalog.Read || tool.Deprecated || seen[tool.Route()] {
			continue
		}
		if op := tool.Operation(); op.FileTypes == nil && op.Token == "" {
			seen[tool.Route()] = true
			p.routes = append(p.routes, &route{tool: tool})
		}
	}
	return p
}

func (p *product) count(wanted outcome) (count int) {
	for _, r := range p.routes {
		if r.outcome == wanted {
			count++
		}
	}
	return count
}

// readLists makes the reads that need no argument. One goes first, so that a refused key is not tried a hundred times.
func (d Doctor) readLists(ctx context.Context, p *product, words *vocabulary) {
	lists := slices.DeleteFunc(slices.Clone(p.routes), func(r *route) bool { return len(r.needs()) > 0 })
	// A product's list of clients, or else its shortest route, is the one that every subscriber has.
	first := slices.MinFunc(lists, func(a, b *route) int { return cmp.Compare(a.rank(), b.rank()) })
	d.read(ctx, first, nil, words)
	if first.err != nil {
		if status := fault.From(first.err).Status; status == 0 || status == http.StatusUnauthorized || status == http.StatusPaymentRequired {
			p.firstErr = first.err
			return
		}
	}
	forEach(lists, readsAtOnce, func(r *route) {
		if r != first {
			d.read(ctx, r, nil, words)
		}
	})
	for _, r := range lists {
		p.isReadable = p.isReadable || r.outcome == answered
		for _, id := range r.clients {
			p.clients[id]++
		}
	}
}

func (r *route) rank() int {
	if strings.HasSuffix(r.tool.Path, "/clients") {
		return 0
	}
	return len(r.tool.Path)
}

// needs returns the arguments without which the read cannot be made.
func (r *route) needs() []string {
	op := r.tool.Operation()
	if slices.ContainsFunc(op.Filters, func(f catalog.Filter) bool { return f.Required }) {
		return []string{catalog.FilterArg}
	}
	needed := slices.Clone(op.Input.Required)
	for _, param := range op.Params {
		if param.Path && !slices.Contains(needed, param.Name) {
			needed = append(needed, param.Name)
		}
	}
	return needed
}

// readByID makes the reads that need one id, which it takes from the lists.
func (d Doctor) readByID(ctx context.Context, p *product, words *vocabulary) {
	ids := map[*route]string{}
	for _, r := range p.routes {
		if needs := r.needs(); len(needs) == 1 {
			if id := p.idFor(r, needs[0]); id != "" {
				ids[r] = id
			}
		}
	}
	forEach(slices.Collect(maps.Keys(ids)), readsAtOnce, func(r *route) {
		d.read(ctx, r, map[string]any{r.needs()[0]: ids[r]}, words)
		// A part of a record, such as a task's ticket, need not exist.
		isPart := !strings.HasSuffix(r.tool.Path, "}") && r.tool.Operation().Records == ""
		if r.outcome == failed && isPart && fault.KindOf(r.err) == fault.NotFound {
			r.outcome = unchecked
		}
	})
}

// idFor returns the id of the client that the most lists name, or of the first record in the list at the route's parent path.
func (p *product) idFor(r *route, argument string) string {
	parent, _, _ := strings.Cut(r.tool.Path, "/{")
	if argument == clientArg || strings.HasSuffix(parent, "/clients") && parent != r.tool.Path {
		best := ""
		for _, id := range slices.Sorted(maps.Keys(p.clients)) {
			if p.clients[id] > p.clients[best] {
				best = id
			}
		}
		return best
	}
	for _, list := range p.routes {
		if list.tool.Path == parent && list != r {
			return cmp.Or(list.first.Get("id").String(), list.first.Get(argument).String())
		}
	}
	return ""
}

// read asks for the largest first page, as a query would.
func (d Doctor) read(ctx context.Context, r *route, arguments map[string]any, words *vocabulary) {
	source, err := d.Exec.Source(ctx, d.Caller, r.tool.Name, arguments)
	if err != nil {
		return // the id is not of the form that this route takes
	}
	var sent atomic.Pointer[time.Time]
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { sent.Store(new(time.Now())) }})
	page, err := d.Exec.Page(traced, source, "")
	if failure, ok := errors.AsType[*fault.Error](err); ok && failure.Kind == fault.Upstream && failure.Status == 0 && failure.Unwrap() == nil {
		// ScalePad answered. Where the contract only guesses that there is a list, finding none is no fault.
		if r.lacksList = r.tool.Operation().Records == catalog.AnyList; r.lacksList {
			err = nil
		}
	}
	if r.outcome, r.err, r.total = outcomeOf(ctx, err), err, page.Total; err != nil {
		return
	}
	if at := sent.Load(); at != nil {
		r.took = time.Since(*at)
	}
	records, clients := make([]gjson.Result, len(page.Records)), map[string]bool{}
	for i, raw := range page.Records {
		records[i] = gjson.Parse(raw)
		words.learnNames(records[i])
		if id := cmp.Or(records[i].Get("client.id").String(), records[i].Get("client.client_id").String()); id != "" {
			clients[strings.Clone(id)] = true
		}
	}
	if len(records) > 0 {
		r.first = gjson.Parse(strings.Clone(records[0].Raw))
	}
	r.clients, r.fields = slices.Collect(maps.Keys(clients)), compare(r.tool.Operation().Fields, records, words)
}
