package tables

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
)

// list declares one of ScalePad's lists, and how its records name their client.
type list struct {
	tool      string
	product   catalog.Domain
	arguments map[string]any
	always    map[string]any // filters that add records, so a cached read without them cannot be used instead

	clientID, clientName string // paths in a record; empty if the list is not about clients
	byClient             narrowing
	staff                *staffFields // set for a list of the MSP's own people
}

// narrowing is how a list is asked for some clients' records.
type narrowing uint8

const (
	byFilter     narrowing = iota // the filter client.id, which takes several
	byOneFilter                   // the filter client.id, where it takes only one
	byIDFilter                    // the filter client_id, which takes one
	byArgument                    // the argument client_id, which takes one
	onlyByClient                  // likewise, and there is no list without it
)

func coreList(tool string) list {
	return list{tool: tool, product: catalog.Core, clientID: "client.id", clientName: "client.name"}
}

func lifecycleList(tool string) list {
	return list{tool: tool, product: catalog.LifecycleManager, clientID: "client.id", clientName: "client.label"}
}

func (from list) narrowed(how narrowing) list { from.byClient = how; return from }

// flagged returns the list of the records that have a flag, and that ScalePad otherwise leaves out.
func (from list) flagged(flag string) list { from.always = map[string]any{flag: true}; return from }

// rows reads the list as a table's own, with the filters that can be passed on, and notes what those drop.
func (from list) rows(ctx context.Context, l *loading) (iter.Seq[*row], error) {
	filter := l.passed()
	if l.countsNulls && l.isCachedForAll(ctx, from, nil) { // the caller counts them, with no request
		filter = nil
	}
	found, err := l.fetch(ctx, from, filter)
	if err == nil {
		_, err = l.noteDropped(ctx, found, filter)
	}
	return l.listed(found), err
}

// argumentsFor takes the clients' ids in the list's own product.
func (from list) argumentsFor(filter map[string]any, ids ...string) map[string]any {
	arguments, filters := map[string]any{}, map[string]any{}
	maps.Copy(arguments, from.arguments)
	maps.Copy(filters, filter)
	maps.Copy(filters, from.always)
	switch {
	case len(ids) == 0:
	case from.byClient == byFilter:
		filters["client.id"] = anyOf(ids)
	case from.byClient == byOneFilter:
		filters["client.id"] = ids[0]
	case from.byClient == byIDFilter:
		filters["client_id"] = ids[0]
	default:
		arguments["client_id"] = ids[0]
	}
	if len(filters) > 0 {
		arguments[catalog.FilterArg] = filters
	}
	return arguments
}

// batch is the records of one read. If the read was for one client it names that client, as the records may not.
type batch struct {
	set    *load.Set
	client *Client
}

// holdsOnly reports whether a read that asked for one client gave records, and none that names another.
func (from list) holdsOnly(set *load.Set, clientID string) bool {
	for record := range set.Records() {
		if id := (&row{record: record}).text(from.clientID); id != "" && id != clientID {
			return false
		}
	}
	return set.Rows > 0
}

// batches is a list that has been read, and the means to tell each record's client.
type batches struct {
	from   list
	parts  []batch
	roster *roster // nil if no row needs its client
}

func (b batches) sets() (sets []*load.Set) {
	for _, part := range b.parts {
		sets = append(sets, part.set)
	}
	return sets
}

// list yields at least the records that meet the filter, of the clients in scope.
func (l *loading) list(ctx context.Context, from list, filter map[string]any) (iter.Seq[*row], error) {
	found, err := l.fetch(ctx, from, filter)
	return l.listed(found), err
}

// listed is records, with the MSP's own people named.
func (l *loading) listed(found batches) iter.Seq[*row] {
	if found.from.staff != nil {
		return found.from.staff.named(l.records(found))
	}
	return l.records(found)
}

// listInto is list as a step for together.
func (l *loading) listInto(records *iter.Seq[*row], from list, filter map[string]any) func(context.Context) error {
	return func(ctx context.Context) (err error) {
		*records, err = l.list(ctx, from, filter)
		return err
	}
}

// records yields the rows of the clients in scope. Where those are a few of a large read,
// it keeps them, since matching passes over the rows several times.
func (l *loading) records(found batches) iter.Seq[*row] {
	const maxKept = 5000
	all := l.scan(found)
	if l.scope == nil || len(found.parts) != 1 || found.parts[0].set == nil || found.parts[0].set.Rows <= maxKept {
		return all
	}
	kept := sync.OnceValue(func() []row {
		rows := []row{}
		for r := range all {
			if len(rows) == maxKept {
				return nil
			}
			rows = append(rows, row{record: gjson.Parse(strings.Clone(r.record.Raw)), client: r.client, calendar: r.calendar})
		}
		return rows
	})
	return func(yield func(*row) bool) {
		if kept() == nil {
			all(yield)
			return
		}
		for _, r := range kept() {
			if !yield(&r) {
				return
			}
		}
	}
}

// scan drops a record that names another client than its read asked for, in case ScalePad ignored the filter.
func (l *loading) scan(found batches) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		r := &row{client: &Client{}, calendar: l.calendar}
		clients := newClientFinder(found.roster)
		for _, part := range found.parts {
			for r.record = range part.set.Records() {
				switch {
				case part.client != nil:
					if r.client = part.client; found.roster != nil && found.roster.isAnothers(r.text(found.from.clientID), part.client) {
						continue
					}
				case found.roster != nil:
					r.client = clients.of(r, found.from)
				}
				if (found.roster == nil || l.scope.has(r.client)) && !yield(r) {
					return
				}
			}
		}
	}
}

func (l *loading) fetch(ctx context.Context, from list, filter map[string]any) (batches, error) {
	found, err := l.readList(ctx, from, filter)
	if err == nil {
		l.noteUncovered(found)
	}
	return found, err
}

func (l *loading) readList(ctx context.Context, from list, filter map[string]any) (found batches, err error) {
	found.from = from
	readAll := func(ctx context.Context) error {
		set, err := l.readNarrowed(ctx, from, filter)
		found.parts = []batch{{set: set}}
		return err
	}
	findClients := func(ctx context.Context) (err error) {
		found.roster, err = l.matchedClients(ctx, from.product)
		return err
	}
	switch {
	case from.byClient == onlyByClient:
	case from.clientID == "", from.product == catalog.Core && !l.isAttributed:
		return found, readAll(ctx)
	case l.scope == nil:
		err = l.together(ctx, readAll, findClients)
		return found, err
	}

	// Most clients have one id in every product, so the product's list of clients is read only if Core's id finds nothing.
	if len(l.scope) == 1 && from.product == catalog.LifecycleManager && !l.account.Loaded(ctx, lifecycleClients().tool, nil) {
		set, err := l.readNarrowed(ctx, from, filter, l.scope[0].ID)
		if err == nil && !l.isCachedForAll(ctx, from, filter) && from.holdsOnly(set, l.scope[0].ID) {
			found.parts = []batch{{set, l.scope[0]}}
			return found, nil
		}
	}
	if err := findClients(ctx); err != nil {
		return found, err
	}
	members := found.roster.membersIn(l.scope)
	for _, client := range l.scope { // records may bear Core's id although the product does not list the client
		if from.byClient != onlyByClient && !slices.ContainsFunc(members, func(m member) bool { return m.client == client }) {
			members = append(members, member{id: client.ID, client: client, unlicensed: from.product != catalog.Core})
		}
	}
	found.parts, err = l.readClients(ctx, from, filter, members)
	return found, err
}

// readClients reads the records of some of a product's clients.
func (l *loading) readClients(ctx context.Context, from list, filter map[string]any, members []member) ([]batch, error) {
	if l.isCachedForAll(ctx, from, filter) {
		set, err := l.readNarrowed(ctx, from, filter)
		return []batch{{set: set}}, err
	}
	if from.byClient == byFilter && !slices.ContainsFunc(members, func(m member) bool { return m.unlicensed }) {
		var ids []string
		for _, next := range members {
			ids = append(ids, next.id)
		}
		set, err := l.readNarrowed(ctx, from, filter, ids...)
		return []batch{{set: set}}, err
	}

	parts := make([]batch, len(members))
	steps := make([]func(context.Context) error, len(members))
	for i, next := range members {
		steps[i] = func(ctx context.Context) error {
			set, err := l.read(ctx, from.tool, from.argumentsFor(filter, next.id))
			if outOfReach(err) == Failed && from.product != catalog.Core {
				l.refusedFor(from.product, next)
				return nil
			}
			parts[i] = batch{set, next.client}
			return l.failedFor("client", next.client.Name, err)
		}
	}
	err := l.together(ctx, steps...)
	return slices.DeleteFunc(parts, func(part batch) bool { return part.set == nil }), err
}

// failedFor says which of many reads failed, so that the question can be asked without it. A client's page names no record.
func (l *loading) failedFor(kind, name string, err error) error {
	if err == nil || l.forOutsiders {
		return err
	}
	return fault.From(err).In("%s %s", kind, jsonvalue.Quote(name))
}

// isCachedForAll reports whether the list is in the cache for all clients.
func (l *loading) isCachedForAll(ctx context.Context, from list, filter map[string]any) bool {
	return from.byClient != onlyByClient &&
		(l.account.Loaded(ctx, from.tool, from.argumentsFor(nil)) || l.account.Loaded(ctx, from.tool, from.argumentsFor(filter)))
}

// readNarrowed prefers a wider read that is already in the cache to making a request.
func (l *loading) readNarrowed(ctx context.Context, from list, filter map[string]any, ids ...string) (*load.Set, error) {
	narrowest := from.argumentsFor(filter, ids...)
	for _, arguments := range []map[string]any{narrowest, from.argumentsFor(nil, ids...), from.argumentsFor(filter), from.argumentsFor(nil)} {
		if l.account.Loaded(ctx, from.tool, arguments) {
			return l.read(ctx, from.tool, arguments)
		}
	}
	return l.read(ctx, from.tool, narrowest)
}
