package call

import (
	"context"
	"maps"
	"strings"
	"time"

	"github.com/maypok86/otter/v2"
	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/filter"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/clients"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/spelling"
)

// A product's list of clients is cached briefly, so that a run of calls by name reads it once.
const (
	directoryLifetime = time.Minute
	maxCachedClients  = 100_000 // of all tenants together
	maxDirectoryPages = 100
)

// directory says where a product lists its clients.
type directory struct{ tool, id, name string }

// directoryOf goes by the tool's own product, since a client's id can differ between products. Quoter uses Core's ids.
func directoryOf(domain catalog.Domain) directory {
	switch domain {
	case catalog.LifecycleManager:
		return directory{"scalepad_lm_clients_list", "client.client_id", "client.display_name"}
	case catalog.BackupRadar:
		return directory{"scalepad_br_backups_list_health", "client.client_id", "client.name"}
	case catalog.ControlMap:
		return directory{"scalepad_cm_health_list", "client.id", "client.name"}
	default:
		return directory{"scalepad_core_clients_list", "id", "name"}
	}
}

type directoryKey struct {
	tenant [32]byte
	tool   string
}

func newDirectoryCache() *otter.Cache[directoryKey, []clients.Client] {
	return otter.Must(&otter.Options[directoryKey, []clients.Client]{
		MaximumWeight:    maxCachedClients,
		Weigher:          func(_ directoryKey, list []clients.Client) uint32 { return uint32(len(list)) + 1 },
		ExpiryCalculator: otter.ExpiryWriting[directoryKey, []clients.Client](directoryLifetime),
	})
}

// Client returns the client that the client argument named, or nil if there was none.
func (c *Call) Client() *clients.Client { return c.client }

// placeClient returns the arguments with the id of the client that they name, where the operation takes it.
func (e *Executor) placeClient(ctx context.Context, c *Call, given map[string]any) (map[string]any, error) {
	name, named := given[catalog.ClientArg]
	if !named {
		return given, nil
	}
	place, takes := c.tool.ClientPlace()
	if !takes {
		return given, nil
	}
	arguments := maps.Clone(given)
	delete(arguments, catalog.ClientArg)
	holder, key := holderOf(arguments, place.Path)
	text, isText := schema.Text(name)
	switch _, deferred := name.(schema.Deferred); {
	case holder == nil:
		return nil, errClientTwice(place)
	case blank(name) && blank(holder[key]) && countBlanks(given) == 1:
		return nil, fault.Invalid("client is empty, which could mean any client or none.").Then("Give a client's name, or leave it out.")
	case blank(name):
		given = maps.Clone(given)
		delete(given, catalog.ClientArg)
		return given, nil
	case deferred:
		holder[key] = name
		return arguments, nil
	case !isText:
		return nil, fault.Invalid("client: %s is not a name.", jsonvalue.Quote(name)).Then("Give one client's name or id, as a string.")
	}
	match := clients.Whole
	if c.tool.Effect == catalog.Read {
		match = clients.Partial
	}
	client, err := e.chooseClient(ctx, c, text, place, match)
	if err != nil {
		return nil, err
	}
	value := client.ID
	if place.ByName {
		value = client.Name
	}
	if other, _ := schema.Text(holder[key]); !blank(holder[key]) && strings.TrimSpace(other) != value {
		return nil, errClientTwice(place)
	}
	holder[key], c.client = value, new(client.Clipped())
	if place.ByName {
		holder[key] = map[string]any{string(filter.Equal): value} // a name may look like an operator
	}
	return arguments, nil
}

// holderOf returns the object that holds the path's last name, and that name as the caller spelled it. It copies
// an inner object, so that it can be changed. It returns nil where something other than an object is in the way.
func holderOf(arguments map[string]any, path []string) (map[string]any, string) {
	key, spelled := spelling.Match(path[0], sortedKeys(arguments))
	if !spelled {
		key = path[0]
	}
	if len(path) == 1 {
		return arguments, key
	}
	given, isObject := jsonvalue.Embedded(arguments[key]).(map[string]any)
	if !isObject && !blank(arguments[key]) {
		return nil, ""
	}
	inner := map[string]any{}
	maps.Copy(inner, given)
	arguments[key] = inner
	return holderOf(inner, path[1:])
}

func countBlanks(object map[string]any) (blanks int) {
	for _, value := range object {
		if blank(value) {
			blanks++
		}
	}
	return blanks
}

func errClientTwice(place catalog.ClientPlace) error {
	return fault.Invalid("client and %s are both given, and may not be the same client.", strings.Join(place.Path, ".")).Then("Give one of them.")
}

// CompleteClient returns the one client of a tool's product whose name holds the asked words, as a read would choose it.
func (e *Executor) CompleteClient(ctx context.Context, caller access.Caller, tool *catalog.Tool, asked string) (_ clients.Client, isFound bool) {
	place, takes := tool.ClientPlace()
	if !takes {
		return clients.Client{}, false
	}
	client, err := e.chooseClient(ctx, &Call{tool: tool, caller: caller}, asked, place, clients.Partial)
	return client.Clipped(), err == nil
}

func (e *Executor) chooseClient(ctx context.Context, c *Call, asked string, place catalog.ClientPlace, match clients.Match) (clients.Client, error) {
	for refresh := false; ; refresh = true {
		all, cached, err := e.directory(ctx, c.caller, c.tool.Domain, refresh)
		if err != nil {
			return clients.Client{}, fault.From(err).In("looking up the client")
		}
		client, err := clients.Choose(all, asked, match)
		if err == nil && place.ByName {
			_, err = clients.Choose(all, client.Name, clients.Whole) // a filter by name would mix in a namesake
		}
		switch {
		case err == nil:
			return client, nil
		case !cached: // otherwise read the list again, as the client may be new
			if named, isFound := e.asTablesName(ctx, c, all, asked); isFound && !place.ByName {
				return named, nil
			}
			source, _ := e.catalog.Lookup(directoryOf(c.tool.Domain).tool)
			return client, fault.From(err).In("%s", source.Domain.Title())
		}
	}
}

// Clients returns the clients of a product, by the ids that its tools take. The list may be a minute old.
func (e *Executor) Clients(ctx context.Context, caller access.Caller, domain catalog.Domain) ([]clients.Client, error) {
	all, _, err := e.directory(ctx, caller, domain, false)
	return all, err
}

func (e *Executor) directory(ctx context.Context, caller access.Caller, domain catalog.Domain, refresh bool) (all []clients.Client, cached bool, err error) {
	list := directoryOf(domain)
	// Rights are checked before the cache, so that the answer does not depend on what another caller has read.
	source, err := e.Source(ctx, caller, list.tool, nil)
	if err != nil {
		return nil, false, err
	}
	key := directoryKey{caller.Credentials.Fingerprint(), list.tool}
	if all, cached = e.directories().GetIfPresent(key); cached && !refresh {
		return all, true, nil
	}
	if all, err = e.readDirectory(ctx, source, list); err == nil {
		e.directories().Set(key, all)
	}
	return all, false, err
}

func (e *Executor) readDirectory(ctx context.Context, source *Call, list directory) (all []clients.Client, _ error) {
	cursor := ""
	for range maxDirectoryPages {
		page, err := e.Page(ctx, source, cursor)
		if err != nil {
			return nil, err
		}
		for _, record := range page.Records {
			field := func(path string) string { return strings.Clone(gjson.Get(record, path).String()) } // or it would keep the page alive
			if id := field(list.id); id != "" {
				all = append(all, clients.Client{ID: id, Name: field(list.name), City: field("address.city")})
			}
		}
		if cursor = page.Next; cursor == "" {
			return all, nil
		}
	}
	return nil, fault.New(fault.LimitExceeded, "The list of clients has more than %d pages.", maxDirectoryPages).Then("Give the client's id where the tool takes it.")
}
