package brief

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/catalog"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/insight"
	"scalepad-mcp/internal/schema"
)

const maxCandidates = 10

// client is who a brief is about. Only Core knows more than the id and the name.
type client struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Lifecycle string `json:"lifecycle,omitempty"`
	Domain    string `json:"primary_domain,omitempty"`
	City      string `json:"city,omitempty"`
	Contacts  int64  `json:"contacts,omitempty"`
	FoundIn   string `json:"found_in"`
}

// directory returns the clients of the first product that answers, so that no one product is needed.
func directory(ctx context.Context, reader *insight.Reader, domains catalog.Domains) ([]client, error) {
	lists := []struct {
		domain         catalog.Domain
		tool, id, name string
	}{
		{catalog.Core, "scalepad_core_clients_list", "id", "name"},
		{catalog.LifecycleManager, "scalepad_lm_clients_list", "client.client_id", "client.display_name"},
		{catalog.BackupRadar, "scalepad_br_backups_list_health", "client.client_id", "client.name"},
		{catalog.ControlMap, "scalepad_cm_health_list", "client.id", "client.name"},
	}
	var firstErr error
	for _, list := range lists {
		if !domains.Has(list.domain) {
			continue
		}
		set, err := reader.Read(ctx, list.tool, nil)
		if err != nil {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		var clients []client
		for record := range set.Records() {
			if id := record.Get(list.id).String(); id != "" {
				clients = append(clients, client{
					ID: id, Name: record.Get(list.name).Str, FoundIn: list.domain.Title(),
					Lifecycle: text(record, "lifecycle"), Domain: text(record, "primary_domain"),
					City: text(record, "address.city"), Contacts: record.Get("num_contacts").Int(),
				})
			}
		}
		return clients, nil
	}
	if firstErr != nil {
		return nil, fault.From(firstErr).In("no product gave its list of clients")
	}
	return nil, fault.New(fault.DomainDisabled, "Every product that lists clients is switched off.")
}

// choose takes an id, then a whole name, then part of a name. It never picks among several.
func choose(clients []client, asked string) (client, error) {
	wanted := plain(asked)
	if wanted == "" {
		return client{}, fault.Invalid("client is empty.").Then("Give a client's id or name.")
	}
	for _, matches := range []func(client) bool{
		func(c client) bool { return plain(c.ID) == wanted },
		func(c client) bool { return plain(c.Name) == wanted },
		func(c client) bool { return strings.Contains(plain(c.Name), wanted) },
	} {
		switch found := those(clients, matches); len(found) {
		case 0:
		case 1:
			return found[0], nil
		default:
			return client{}, withCandidates(fault.Invalid("%d clients match %s.", len(found), schema.Quote(asked)), found)
		}
	}

	names := make([]string, len(clients))
	for i, known := range clients {
		names[i] = known.Name
	}
	near := schema.Nearest(asked, names)
	missing := fault.New(fault.NotFound, "No client has the id or name %s.", schema.Quote(asked))
	return client{}, withCandidates(missing, those(clients, func(c client) bool { return slices.Contains(near, c.Name) }))
}

func withCandidates(failure *fault.Error, clients []client) error {
	if len(clients) == 0 {
		return failure
	}
	var candidates []item
	for _, candidate := range clients[:min(len(clients), maxCandidates)] {
		candidates = append(candidates, item{"id": candidate.ID, "name": clip(candidate.Name), "city": candidate.City}.withoutBlanks())
	}
	failure.Details = map[string]any{"candidates": candidates}
	return failure.Then("Ask which is meant, and call again with its id. %d are listed.", len(candidates))
}

// Complete returns the names of the clients that hold what was typed, those that begin with it first.
func (m *Maker) Complete(ctx context.Context, caller access.Caller, typed string) ([]string, error) {
	clients, err := directory(ctx, m.engine.Reader(caller, nil), caller.Domains())
	if err != nil {
		return nil, err
	}
	typed = plain(typed)
	var starting, holding []string
	for _, known := range clients {
		if position := strings.Index(plain(known.Name), typed); position == 0 {
			starting = append(starting, known.Name)
		} else if position > 0 {
			holding = append(holding, known.Name)
		}
	}
	slices.Sort(starting)
	slices.Sort(holding)
	return slices.Compact(append(starting, holding...)), nil
}

func those(clients []client, matches func(client) bool) []client {
	return slices.DeleteFunc(slices.Clone(clients), func(c client) bool { return !matches(c) })
}

// plain evens out letter case, spacing and curly apostrophes.
func plain(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(name, "’", "'")), " "))
}
