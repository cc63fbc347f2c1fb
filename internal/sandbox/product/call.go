package product

import (
	"slices"

	"scalepad-mcp/internal/sandbox/listing"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/sandbox/refusal"
	"scalepad-mcp/internal/sandbox/spec"
)

// maxTables bounds the lists that are kept worked out.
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

// page answers the request's query from a table that is kept until the next
// write. Variant must hold whatever else in the request build depends on.
func (c *call) page(variant string, build func() *listing.Table) (any, error) {
	key := tableKey{c.Match.Operation, variant}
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

// unlessFiltered gives a field the value that it must have when no filter names it.
func (c *call) unlessFiltered(field, value string) {
	if !c.List.Has(field) {
		c.List.Where(field, listing.Equal, value)
	}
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
