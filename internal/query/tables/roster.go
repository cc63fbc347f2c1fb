package tables

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/clients"
	"scalepad-mcp/internal/value/names"
)

// roster is one product's clients, matched to the directory's.
type roster struct {
	*directory
	product catalog.Domain
	source  *load.Set
	members []member
	byOwnID map[string]*Client

	withoutID []string // the names of its clients that have no id, and so are no members

	absent     []*Client // the directory's clients that the product lacks
	unlicensed []*Client // and those that it has without a licence, of which it may withhold some data
}

// member is a client as one product knows it.
type member struct {
	id, name   string
	client     *Client
	unlicensed bool
	record     gjson.Result
}

// roster returns a product's clients, and records those that the product lacks as a gap.
func (l *loading) roster(ctx context.Context, product catalog.Domain) (*roster, error) {
	found, err := l.matchedClients(ctx, product)
	if err == nil {
		l.foundEmpty(product, found.absent)
		if product == catalog.ControlMap {
			l.noteLookalikeMembers(found, "tenants")
		}
	}
	return found, err
}

func (l *loading) matchedClients(ctx context.Context, product catalog.Domain) (*roster, error) {
	if product == catalog.Core {
		known, err := l.useDirectory(ctx)
		if err != nil {
			return nil, err
		}
		return &roster{directory: known, product: product}, nil
	}

	found, err := l.rosters[product].get(func() (*roster, error) {
		from := lifecycleClients()
		if product == catalog.ControlMap {
			from = controlMapClients()
		}
		return l.readRoster(ctx, from)
	})
	if err == nil {
		l.useRoster(found)
	}
	return found, err
}

func (l *loading) useRoster(found *roster) {
	l.used(found.set)
	l.used(found.source)
}

// noteUncovered records as a gap the clients that the product lacks or has no licence for, unless the list has records of theirs.
func (l *loading) noteUncovered(found batches) {
	if found.roster == nil {
		return
	}
	uncovered := slices.Concat(found.roster.absent, found.roster.unlicensed)
	if !slices.ContainsFunc(uncovered, l.scope.has) {
		return
	}
	sets := append(found.sets(), found.roster.set, found.roster.source)
	hasRecords, _ := remember(l.memo, fmt.Sprint("clients with records ", l.scope.ids()), sets, func() (map[string]bool, error) {
		seen := map[*Client]bool{}
		for r := range l.scan(found) {
			seen[r.client] = true
		}
		ids := map[string]bool{}
		for _, client := range uncovered {
			ids[strings.Clone(client.ID)] = seen[client]
		}
		return ids, nil
	})
	l.foundEmpty(found.roster.product, slices.DeleteFunc(uncovered, func(client *Client) bool { return hasRecords[client.ID] }))
}

// clientIdentity matches by id, then by name, then by name without its legal suffix.
func clientIdentity(id, name string) identity {
	return identity{keys: keys{id, names.Fold(name), clients.Key(name)}}
}

// match returns the match of each of the directory's clients among another product's.
func (d *directory) match(theirs []identity) []match {
	ours := make([]identity, len(d.clients))
	for i, client := range d.clients {
		ours[i] = clientIdentity(client.ID, client.given)
	}
	return pair(ours, theirs)
}

func (s *Session) readRoster(ctx context.Context, from list) (*roster, error) {
	found := &roster{product: from.product, byOwnID: map[string]*Client{}}
	err := s.together(ctx,
		func(ctx context.Context) (err error) {
			found.source, err = s.account.Read(ctx, from.tool, from.arguments)
			return err
		},
		func(ctx context.Context) (err error) {
			found.directory, err = s.readDirectory(ctx)
			return err
		})
	if err != nil {
		return nil, err
	}

	var theirs []identity
	for record := range found.source.Records() {
		r := row{record: record}
		id, name, licence := r.text(from.clientID), r.text(from.clientName), record.Get("license")
		if id != "" {
			theirs = append(theirs, clientIdentity(id, name))
			found.members = append(found.members, member{
				id: id, name: name, client: found.stranger(from.product, id, name), record: record, unlicensed: licence.Exists() && licence.Type == gjson.Null,
			})
		} else {
			found.withoutID = append(found.withoutID, name)
		}
	}
	for i, match := range found.match(theirs) {
		if !match.found() {
			found.absent = append(found.absent, found.clients[i])
			continue
		}
		if found.members[match.index].client = found.clients[i]; found.members[match.index].unlicensed {
			found.unlicensed = append(found.unlicensed, found.clients[i])
		}
	}
	for _, next := range found.members {
		found.byOwnID[next.id] = next.client
	}
	return found, nil
}

func (r *roster) membersIn(clients scope) []member {
	return slices.DeleteFunc(slices.Clone(r.members), func(m member) bool { return !clients.has(m.client) })
}

// isAnothers reports whether an id in this product is that of a known client other than the given one.
func (r *roster) isAnothers(id string, client *Client) bool {
	owner := cmp.Or(r.byOwnID[id], r.byID[id])
	return owner != nil && owner != client
}

// clientFinder tells the client of each record in one pass over a list.
type clientFinder struct {
	*roster
	strangers map[string]*Client
}

func newClientFinder(known *roster) clientFinder {
	return clientFinder{roster: known, strangers: map[string]*Client{}}
}

func (f clientFinder) of(r *row, from list) *Client {
	id := r.text(from.clientID)
	for _, known := range []map[string]*Client{f.byOwnID, f.byID, f.strangers} {
		if client := known[id]; client != nil {
			return client
		}
	}
	client := f.stranger(from.product, id, r.text(from.clientName))
	if id != "" {
		f.strangers[id] = client
	}
	return client
}
