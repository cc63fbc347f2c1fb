package tables

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/clients"
	"scalepad-mcp/internal/value/names"
)

// Client is one of the MSP's clients.
type Client struct {
	ID   string // Core's; empty for one that another product has and Core does not
	Name string // no other client has it

	given  string       // the name as ScalePad has it
	record gjson.Result // Core's

	isStranger bool // it is not in the directory, and each read makes its own
}

// directory is the clients to which every product's records are matched. They are
// Core's or, where the account or the caller lacks Core, those of the first other product that it has.
type directory struct {
	product catalog.Domain
	set     *load.Set
	coreErr error // why they are not Core's

	clients []*Client
	byID    map[string]*Client
	byName  map[string][]*Client // by the folded name, as given and as made distinct
	byKey   map[string][]*Client // by the name without its legal suffix
}

func coreClients() list {
	return list{tool: "scalepad_core_clients_list", product: catalog.Core, clientID: "id", clientName: "name"}
}

func lifecycleClients() list {
	return list{tool: "scalepad_lm_clients_list", product: catalog.LifecycleManager, clientID: "client.client_id", clientName: "client.display_name"}
}

func controlMapClients() list {
	return list{
		tool: "scalepad_cm_health_list", product: catalog.ControlMap, clientID: "client.id", clientName: "client.name",
		arguments: map[string]any{"fields": "compliance_score,risk_score,frameworks,work_progress"},
	}
}

func backupClients() list {
	return list{tool: "scalepad_br_backups_list_health", product: catalog.BackupRadar, clientID: "client.client_id", clientName: "client.name"}
}

// Clients returns every client.
func (s *Session) Clients(ctx context.Context) ([]*Client, error) {
	known, err := s.readDirectory(ctx)
	if err != nil {
		return nil, err
	}
	return known.clients, nil
}

func (s *Session) readDirectory(ctx context.Context) (*directory, error) {
	return s.directory.get(func() (*directory, error) {
		known := &directory{byID: map[string]*Client{}, byName: map[string][]*Client{}, byKey: map[string][]*Client{}}
		for _, from := range []list{coreClients(), lifecycleClients(), backupClients(), controlMapClients()} {
			set, err := s.account.Read(ctx, from.tool, from.arguments)
			if err == nil {
				known.fill(from, set)
				break
			}
			switch outOfReach(err) {
			case NotSubscribed, DomainOff:
			case Failed:
				return nil, refusedDirectory(from.product, err)
			default:
				return nil, err
			}
			known.coreErr = cmp.Or(known.coreErr, err)
		}
		return known, nil
	})
}

// errNoDirectory marks a refusal of the directory's list. That is never a gap, as no record can be matched without it.
// Nor can another product's list stand in: its ids differ, and the product that refused may still answer with its own.
var errNoDirectory = errors.New("the list of clients was refused")

func refusedDirectory(product catalog.Domain, err error) error {
	return fault.From(err).In("the list of clients, to which all records are matched").
		Also("To work without %s, leave it out of the domains (MCP_DOMAINS).", product.Title()).Because(errors.Join(errNoDirectory, err))
}

func (l *loading) useDirectory(ctx context.Context) (*directory, error) {
	known, err := l.readDirectory(ctx)
	if err == nil {
		l.used(known.set)
	}
	return known, err
}

func (d *directory) fill(from list, set *load.Set) {
	d.product, d.set = from.product, set
	for record := range set.Records() {
		r := row{record: record}
		client := &Client{ID: r.text(from.clientID), given: r.text(from.clientName, from.clientID)}
		if client.ID == "" || d.byID[client.ID] != nil {
			continue
		}
		if from.product == catalog.Core {
			client.record = record
		}
		d.clients, d.byID[client.ID] = append(d.clients, client), client
		name, key := names.Fold(client.given), clients.Key(client.given)
		d.byName[name], d.byKey[key] = append(d.byName[name], client), append(d.byKey[key], client)
	}
	for _, client := range d.clients {
		client.Name = client.given
		if namesakes := d.byName[names.Fold(client.given)]; len(namesakes) > 1 {
			client.Name += " (" + d.tellApart(client, namesakes) + ")"
			d.byName[names.Fold(client.Name)] = []*Client{client}
		}
	}
}

// tellApart returns the client's city if that is enough, and otherwise its id.
func (d *directory) tellApart(client *Client, namesakes []*Client) string {
	city := client.City()
	shared := slices.ContainsFunc(namesakes, func(other *Client) bool { return other != client && names.Fold(other.City()) == names.Fold(city) })
	if city == "" || shared || d.byName[names.Fold(client.given+" ("+city+")")] != nil {
		return client.ID
	}
	return city
}

// GivenName returns the name as ScalePad has it, which other clients may share.
func (c *Client) GivenName() string { return c.given }

// City returns the city of the client's billing address, if it is known.
func (c *Client) City() string { return strings.TrimSpace(c.record.Get("address.city").Str) }

// named returns the only client of that name, or else the only one of that name but for a legal suffix, or nil.
func (d *directory) named(name string) *Client {
	found := d.byName[names.Fold(name)]
	if len(found) == 0 {
		found = d.byKey[clients.Key(name)]
	}
	if len(found) != 1 || name == "" {
		return nil
	}
	return found[0]
}

// stranger stands for a client that is not in the directory. It never takes the name of one that is.
func (d *directory) stranger(product catalog.Domain, id, name string) *Client {
	client := &Client{Name: strings.Clone(name), isStranger: true}
	mark := product.Title()
	if product == d.product { // such as an inactive client, whose tickets Core still lists
		client.ID = strings.Clone(id)
		mark = client.ID
	}
	if d.byName[names.Fold(name)] != nil {
		client.Name += " (" + cmp.Or(mark, "unmatched") + ")"
	}
	return client
}

// scope is the clients that a question is about; nil for all.
type scope []*Client

func (s scope) has(client *Client) bool { return s == nil || slices.Contains(s, client) }

func (s scope) ids() (ids []string) {
	for _, client := range s {
		ids = append(ids, client.ID)
	}
	slices.Sort(ids)
	return ids
}

// scopeOf narrows only if every value is in the directory, since a row may belong to a client that is not.
func (l *loading) scopeOf(ctx context.Context, filters []Filter) (scope, error) {
	const maxClients = 20 // with more, the whole list takes fewer requests
	for _, filter := range filters {
		if filter.Column != ClientColumn && filter.Column != ClientIDColumn || len(filter.OneOf) == 0 || len(filter.OneOf) > maxClients {
			continue
		}
		known, err := l.useDirectory(ctx)
		if err != nil {
			return nil, err
		}
		var found scope
		for _, value := range filter.OneOf {
			client := known.byID[value]
			if filter.Column == ClientColumn {
				if client = known.named(value); client != nil && names.Fold(client.Name) != names.Fold(value) {
					client = nil
				}
			}
			if !slices.Contains(found, client) {
				found = append(found, client)
			}
		}
		if !slices.Contains(found, nil) {
			return found, nil
		}
	}
	return nil, nil
}
