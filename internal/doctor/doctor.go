// Package doctor checks this program's assumptions against a real account, with reads alone.
// Its report holds no name, id or free text, so that it can be pasted into a public bug report.
package doctor

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/scalepad/catalog"
)

// Doctor examines the account that its caller's credentials lead to.
type Doctor struct {
	Catalog *catalog.Catalog
	Exec    *call.Executor
	Engine  *query.Engine
	Caller  access.Caller
}

// Report is what one examination found.
type Report struct {
	products []*product
	tables   []*tableCheck
	sampled  int // clients on which the tables were tried
	words    *vocabulary
	took     time.Duration
}

// Examine reads one page of each route that it has the arguments for, and tries each table on a few clients.
// What is unfinished when ctx ends is reported as not checked.
func (d Doctor) Examine(ctx context.Context) *Report {
	started := time.Now()
	zone, _ := d.Exec.Zone(ctx, d.Caller) // a local caller's takes no request
	// A remote caller cannot write, whatever the settings allow.
	d.Caller = access.Remote(d.Caller.Credentials, d.Caller.Domains(), access.ScopeRead)
	d.Caller.Zone = zone

	report := &Report{words: newVocabulary(d.Catalog)}
	for domain := range d.Caller.Domains().All() {
		report.products = append(report.products, newProduct(d.Catalog, domain))
	}
	var lists, rest sync.WaitGroup
	for _, p := range report.products {
		lists.Go(func() {
			d.readLists(ctx, p, report.words)
			rest.Go(func() { d.readByID(ctx, p, report.words) })
		})
	}
	lists.Wait()
	if slices.ContainsFunc(report.products, func(p *product) bool { return p.isReadable }) {
		d.tryTables(ctx, report)
	}
	rest.Wait()
	report.took = time.Since(started)
	return report
}

// outcome is the result of checking one route or table.
type outcome uint8

const (
	unchecked  outcome = iota // it needs an argument that nothing supplied, or a record that may not exist
	unfinished                // the time ran out
	answered
	unsubscribed
	failed
)

func outcomeOf(ctx context.Context, err error) outcome {
	switch kind := fault.KindOf(err); {
	case err == nil:
		return answered
	case kind == fault.NotSubscribed, kind == fault.DomainDisabled:
		return unsubscribed
	case fault.From(err).Status == 0 && (ctx.Err() != nil || kind == fault.RateLimited || fault.From(err).Resumable):
		return unfinished
	default:
		return failed
	}
}

// forEach works on the items concurrently. The rate limit sets the pace, so atOnce only bounds the memory.
func forEach[T any](items []T, atOnce int, work func(T)) {
	var group errgroup.Group
	group.SetLimit(atOnce)
	for _, item := range items {
		group.Go(func() error { work(item); return nil })
	}
	_ = group.Wait() // no work returns an error
}
