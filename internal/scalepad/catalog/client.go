package catalog

import (
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/schema"
)

// ClientArg names a client, in place of the id that the operation takes.
const ClientArg = "client"

// ClientPlace is where an operation takes a client's id.
type ClientPlace struct {
	Path   []string // from the arguments down, such as filter, client.id
	ByName bool     // the operation takes only the client's name there
}

// ClientPlace returns where the tool takes a client's id, if it takes one and has no argument of its own called client.
func (t *Tool) ClientPlace() (ClientPlace, bool) { return t.Operation().clientPlace(t.Path) }

func (o *Operation) clientPlace(route string) (ClientPlace, bool) {
	input := o.Input.Flat()
	if input.Properties[ClientArg] != nil {
		return ClientPlace{}, false
	}
	if strings.Contains(route, "/clients/{id}") {
		return ClientPlace{Path: []string{"id"}}, true
	}
	// Conform turns one id into a list, or into an object with an id, where the argument needs that.
	for _, name := range []string{"client_id", "client_ids"} {
		if input.Properties[name] != nil {
			return ClientPlace{Path: []string{name}}, true
		}
	}
	for _, path := range [][]string{{"client_key", "id"}, {"client_keys", "id"}, {"contact", "client_id"}} {
		if outer := input.Properties[path[0]]; outer != nil && (outer.Items != nil || outer.Properties[path[1]] != nil) {
			return ClientPlace{Path: path}, true
		}
	}
	for _, field := range []string{"client.id", "client_id", "client.name"} {
		if slices.ContainsFunc(o.Filters, func(f Filter) bool { return f.Field == field && !f.Ignored }) {
			return ClientPlace{Path: []string{FilterArg, field}, ByName: field == "client.name"}, true
		}
	}
	return ClientPlace{}, false
}

// OfferClient adds the client argument to the schema that callers are shown for the operation on this route.
// The id is then no longer required there, or an MCP client would refuse a call that gives the name.
func (o *Operation) OfferClient(route string, shown *schema.Schema, description string) {
	place, takes := o.clientPlace(route)
	if !takes {
		return
	}
	shown.Properties[ClientArg] = &schema.Schema{Type: schema.String, Description: description}
	if outer := shown.Properties[place.Path[0]]; len(place.Path) > 1 {
		if outer.MakeOptional(place.Path[1]); len(outer.Required) > 0 {
			return
		}
	}
	shown.MakeOptional(place.Path[0])
}
