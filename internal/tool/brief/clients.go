package brief

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/names"
)

// account is a session whose list of clients has been read.
type account struct {
	*query.Session
	clients  []*tables.Client
	listedBy catalog.Domain
	failures map[catalog.Domain]error // of the products that the session leaves out

	// without opens another session, which leaves out one more product.
	without func(catalog.Domain) *query.Session
}

// sameClient finds a client in a session whose list of clients may be another product's, with other ids. It is nil if there is no sure match.
func sameClient(ctx context.Context, session *query.Session, client *tables.Client) *tables.Client {
	all, _, _ := session.Directory(ctx) // the caller has a failure to report already
	for _, key := range []func(*tables.Client) string{
		func(c *tables.Client) string { return c.ID },
		func(c *tables.Client) string { return names.Fold(c.Name) },
	} {
		if at := slices.IndexFunc(all, func(other *tables.Client) bool { return key(other) == key(client) }); at >= 0 {
			return all[at]
		}
	}
	return nil
}

// isOutage also recognises a server's error that came after other reads had succeeded, which is reported as Incomplete.
func isOutage(err error) bool {
	return err != nil && (fault.KindOf(err) == fault.Upstream || fault.From(err).Status >= http.StatusInternalServerError)
}

// open leaves out each product whose list of clients fails, so that one product's outage costs only its own sections.
func (m *Maker) open(ctx context.Context, caller access.Caller, key query.Query, progress query.Progress) (*account, error) {
	try := func(domains catalog.Domains) (_ *account, err error) {
		opened := &account{Session: m.engine.OpenFor(caller.Narrow(domains), key, progress)}
		opened.without = func(product catalog.Domain) *query.Session {
			return m.engine.OpenFor(caller.Narrow(domains&^catalog.Domains(product)), query.Query{SQL: key.SQL + product.String(), Refresh: key.Refresh}, nil)
		}
		if opened.clients, opened.listedBy, err = opened.Directory(ctx); err != nil {
			opened.Close()
			return nil, err
		}
		return opened, nil
	}
	opened, firstErr := try(catalog.AllDomains)
	if !isOutage(firstErr) {
		return opened, firstErr
	}

	working, failures := caller.Domains(), map[catalog.Domain]error{}
	for product := range (working &^ catalog.Domains(catalog.Quoter)).All() { // Quoter lists no clients
		alone, err := try(catalog.Domains(product))
		if err != nil && !isOutage(err) {
			continue // its own sections will say what is wrong
		} else if err != nil {
			working, failures[product] = working&^catalog.Domains(product), err
			continue
		}
		alone.Close()
		if opened, err = try(working); err == nil {
			opened.failures = failures
		}
		return opened, err
	}
	return nil, fault.From(firstErr).In("no product gave its list of clients")
}

// profile says who the brief is about. Only Core knows more than the id and the name.
func (q clientQueries) profile(ctx context.Context, client *tables.Client, listedBy catalog.Domain) (item, error) {
	profile := item{"id": client.ID, "name": clip(client.Name), "found_in": listedBy.Title()}
	rows, _, err := q.ask(ctx, "SELECT upper(lifecycle) AS lifecycle, domain AS primary_domain, city, contact_count AS contacts FROM clients")
	for _, row := range rows {
		profile.merge(row)
	}
	return profile, err
}

// Complete returns the names of the clients that hold what was typed, those that begin with it first.
func (m *Maker) Complete(ctx context.Context, caller access.Caller, typed string) ([]string, error) {
	account, err := m.open(ctx, caller, query.Query{}, nil)
	if err != nil {
		return nil, err
	}
	defer account.Close()
	typed = names.Fold(typed)
	position := func(name string) int { return min(strings.Index(names.Fold(name), typed), 1) }
	var found []string
	for _, client := range account.clients {
		if position(client.Name) >= 0 {
			found = append(found, client.Name)
		}
	}
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(position(a)-position(b), strings.Compare(a, b)) })
	return found, nil
}
