package product

import (
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox/listing"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/sandbox/refusal"
	"scalepad-mcp/internal/sandbox/spec"
)

// maxTables bounds the cache of lists.
const maxTables = 1024

type object = listing.Object

// call is one request, with the data to answer it from.
type call struct {
	*spec.Request
	*msp.MSP
	tables map[tableKey]*listing.Table
}

type tableKey struct {
	operation *spec.Operation
	variant   string
}

// page answers the request's query from a table that is cached until the next
// write. variant is part of the cache key, and must hold whatever build reads from the request.
func (c *call) page(variant string, build func() *listing.Table) (any, error) {
	key := tableKey{c.Operation, variant}
	if c.tables[key] == nil {
		if len(c.tables) >= maxTables {
			clear(c.tables)
		}
		c.tables[key] = build()
	}
	page, err := c.tables[key].Page(c.List)
	return page.JSON(), err
}

// list answers with a page of items whose view depends on nothing in the request.
func list[T any](c *call, items []T, view func(T) object, fields ...listing.Fields[T]) (any, error) {
	return c.page("", func() *listing.Table { return listing.NewTable(items, view, fields...) })
}

// filterBy treats a plain query parameter as a filter on a field.
func (c *call) filterBy(parameter, field string) {
	if value := c.Values.Get(parameter); value != "" {
		c.List.Where(field, listing.Equal, value)
	}
}

// leaveOut drops the records in which a flag is set, unless a filter names that flag.
func (c *call) leaveOut(field string) {
	if !c.List.Has(field) {
		c.List.Where(field, listing.Equal, "false")
	}
}

// clientID is the id by which the request's product knows a client.
func (c *call) clientID(client *msp.Client) string {
	switch {
	case c.Product == spec.LifecycleManager:
		return client.LifecycleID
	case c.Product == spec.ControlMap && client.ControlMap != nil:
		return client.ControlMap.ClientID
	}
	return client.ID
}

func (c *call) client(id string) (*msp.Client, error) {
	return findBy(c.Clients, "client", id, c.clientID)
}

// identified is a record with an id.
type identified interface{ Key() string }

func find[T identified](items []T, kind, id string) (T, error) {
	return findBy(items, kind, id, T.Key)
}

func findBy[T any](items []T, kind, id string, key func(T) string) (T, error) {
	index := slices.IndexFunc(items, func(item T) bool { return key(item) == id })
	if index < 0 {
		var none T
		return none, refusal.NotFound(kind, id)
	}
	return items[index], nil
}

// on makes a handler that acts on the record that the request names.
func on[T any](lookUp func(*call) (T, error), act func(*call, T) (any, error)) handler {
	return func(c *call) (any, error) {
		record, err := lookUp(c)
		if err != nil {
			return nil, err
		}
		return act(c, record)
	}
}

// show makes a handler that answers with one record.
func show[T any](lookUp func(*call) (T, error), view func(T) object) handler {
	return on(lookUp, func(_ *call, record T) (any, error) { return view(record), nil })
}

// change makes a handler for a write to one record that cannot fail and has no answer.
func change[T any](lookUp func(*call) (T, error), apply func(*call, T)) handler {
	return on(lookUp, func(c *call, record T) (any, error) {
		apply(c, record)
		return nil, nil
	})
}

// set copies a field of the body, unless it was left out. Null clears.
func set[T any](target *T, field gjson.Result, read func(gjson.Result) T) {
	if field.Exists() {
		*target = read(field)
	}
}

func asText(field gjson.Result) string { return field.String() }

func asInt(field gjson.Result) int { return int(field.Int()) }

// asTime reads a timestamp or a date; anything else is the zero time.
func asTime(field gjson.Result) time.Time {
	if date, err := time.Parse(time.DateOnly, field.Str); err == nil {
		return date
	}
	return field.Time()
}

// lastID is the id that ends the path.
func (c *call) lastID() string {
	return c.idAt(-1)
}

// idAt returns the path's nth id, counted from the end if n is negative. The
// contract names the same id differently from one route to the next.
func (c *call) idAt(n int) string {
	var ids []string
	for _, parameter := range c.Parameters {
		if parameter.Value.In == "path" {
			ids = append(ids, c.IDs[parameter.Value.Name])
		}
	}
	return ids[(n+len(ids))%len(ids)]
}
