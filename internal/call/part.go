package call

import (
	"context"
	"slices"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/filter"
)

// maxClientsAtOnce keeps a list of ids well within the length of an address.
const maxClientsAtOnce = 100

// IsSorted reports whether the caller asked for an order.
func (c *Call) IsSorted() bool { return !blank(c.arguments[catalog.SortArg]) }

// Without returns a copy of a source with no condition on the field.
func (c *Call) Without(field string) *Call {
	wider := c.clone()
	wider.filters = slices.DeleteFunc(wider.filters, func(c filter.Condition) bool { return c.Field == field })
	return wider
}

// WithoutClientID returns a copy of a source with no client_id argument, and whether ScalePad takes such a read.
func (c *Call) WithoutClientID() (_ *Call, canSend bool) {
	wider := c.clone()
	delete(wider.arguments, "client_id")
	return wider, !slices.Contains(c.tool.Operation().Input.Required, "client_id")
}

// ClientsAtOnce returns how many clients ForClients takes. It is 0 if the source cannot be narrowed so, or already is.
func (c *Call) ClientsAtOnce() int {
	op := c.tool.Operation()
	place, takes := c.tool.ClientPlace()
	switch {
	case !takes || place.ByName || c.tool.Domain != catalog.Core && c.tool.Domain != catalog.LifecycleManager:
		return 0
	case slices.Equal(place.Path, []string{"client_id"}) && blank(c.arguments["client_id"]):
		return 1
	case place.Path[0] != catalog.FilterArg || len(c.conditionsOn(place.Path[1])) > 0:
		return 0
	}
	if field, _ := filterOn(op, place.Path[1]); slices.Contains(field.Operators, string(filter.In)) {
		return maxClientsAtOnce
	}
	return 1
}

// ForClients returns a copy of a source with only the records of these clients.
func (c *Call) ForClients(ids []string) (*Call, error) {
	place, _ := c.tool.ClientPlace()
	if place.Path[0] == catalog.FilterArg {
		return c.Narrow(place.Path[1], filter.In, ids...)
	}
	narrowed := c.clone()
	narrowed.arguments[place.Path[0]] = ids[0]
	return narrowed, nil
}

// ClientIDs reads the id of each client in the source's own product.
func (e *Executor) ClientIDs(ctx context.Context, source *Call) ([]string, error) {
	list := directoryOf(source.tool.Domain)
	directory, err := e.Source(ctx, source.caller, list.tool, nil)
	if err != nil {
		return nil, err
	}
	all, err := e.readDirectory(ctx, directory, list)
	ids := make([]string, len(all))
	for i, client := range all {
		ids[i] = client.ID
	}
	return ids, err
}
