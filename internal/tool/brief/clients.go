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
}

// sameClient finds a client in a session whose list of clients may be another product's, with other ids. It is nil if there is no sure match.
func sameClient(ctx context.Context, session *query.Session, client *tables.Client) (*tables.Client, error) {
	all, _, err := session.Directory(ctx)
	for _, key := range []func(*tables.Client) string{
		func(c *tables.Client) string { return c.ID },
		func(c *tables.Client) string { return names.Fold(c.Name) },
	} {
		if at := slices.IndexFunc(all, func(other *tables.Client) bool { return key(other) == key(client) }); at >= 0 {
			return all[at], nil
		}
	}
	return nil, err
}

// isDown reports whether a product failed or refused, so that the brief should do without it.
func isDown(err error) bool {
	return err != nil && (query.Outage(err) != nil || fault.From(err).Status == http.StatusForbidden)
}

// readAccount leaves out each product whose list of clients fails, so that one product's outage costs only its own sections.
func readAccount(ctx context.Context, session *query.Session, domains catalog.Domains) (*account, error) {
	try := func(domains catalog.Domains) (_ *account, err error) {
		opened := &account{Session: session.Within(domains)}
		opened.clients, opened.listedBy, err = opened.Directory(ctx)
		return opened, err
	}
	opened, firstErr := try(domains)
	if !isDown(firstErr) {
		return opened, firstErr
	}

	working, failures := domains, map[catalog.Domain]error{}
	for product := range (working &^ catalog.Domains(catalog.Quoter)).All() { // Quoter lists no clients
		switch _, err := try(catalog.Domains(product)); {
		case err == nil:
			opened, err = try(working)
			opened.failures = failures
			return opened, err
		case query.RanOutOfTime(err):
			return nil, err
		case isDown(err):
			working, failures[product] = working&^catalog.Domains(product), err
		} // after any other error, its own sections will say what is wrong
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
	session := m.engine.Open(caller, query.Options{})
	defer session.Close()
	account, err := readAccount(ctx, session, caller.Domains())
	if err != nil {
		return nil, err
	}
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
