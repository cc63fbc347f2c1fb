package call

import (
	"bytes"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"scalepad-mcp/internal/call/page"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/clients"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/names"
)

// WithOwnIDs returns the call with its product's own id for each client that it names by Core's id, which is
// the one that tables give. Most clients have one id everywhere, and then it returns the same call.
func (e *Executor) WithOwnIDs(ctx context.Context, c *Call) (*Call, error) {
	place, takes := c.tool.ClientPlace()
	if !takes || place.ByName || c.client != nil || directoryOf(c.tool.Domain) == directoryOf(catalog.Core) {
		return c, nil
	}
	var failure error
	isChanged := false
	ownID := func(id string) string {
		if failure != nil {
			return id
		}
		var own string
		own, failure = e.ownID(ctx, c, id)
		isChanged = isChanged || own != id
		return own
	}
	own := c.withIDs(place, ownID)
	if failure != nil {
		return nil, fault.From(failure).In("looking up the client in %s", c.tool.Domain.Title())
	}
	if !isChanged {
		return c, nil
	}
	own.request, failure = own.build(own.view.From)
	return own, failure
}

// withIDs returns a copy of the call with each client's id replaced. Its request is not built anew.
func (c *Call) withIDs(place catalog.ClientPlace, replace func(string) string) *Call {
	own := c.clone()
	if place.Path[0] != catalog.FilterArg {
		own.arguments = replaceIDs(own.arguments, place.Path, replace).(map[string]any)
	}
	for i, condition := range own.filters {
		if place.Path[0] == catalog.FilterArg && condition.Field == place.Path[1] {
			own.filters[i].Values = nil
			for _, id := range condition.Values {
				own.filters[i].Values = append(own.filters[i].Values, replace(id))
			}
		}
	}
	return own
}

// checkClientIDs refuses a name where a read takes a client's id, as ScalePad would answer with no records.
func (c *Call) checkClientIDs() (err error) {
	place, takes := c.tool.ClientPlace()
	if !takes || place.ByName || c.client != nil || c.tool.Effect != catalog.Read {
		return nil
	}
	c.withIDs(place, func(id string) string {
		if looksLikeName(id) {
			err = fault.Invalid("%s takes an id, and %s is a name.", strings.Join(place.Path, "."), jsonvalue.Quote(id)).
				Then("Give a name in the argument %s.", catalog.ClientArg)
		}
		return id
	})
	return err
}

// looksLikeName goes by what ids lack: a capital or a space without any digit, or both together.
func looksLikeName(text string) bool {
	hasCapital, hasSpace := strings.ContainsFunc(text, unicode.IsUpper), strings.Contains(strings.TrimSpace(text), " ")
	return hasCapital && hasSpace || (hasCapital || hasSpace) && !strings.ContainsFunc(text, unicode.IsDigit)
}

// showsClients reports whether an answer proves that the product knows each client that the call names.
// An unknown id in a route gives a 404 or an empty list. Elsewhere it is passed over, and leaves zeros or the other clients' records.
func (c *Call) showsClients(body []byte) bool {
	place, takes := c.tool.ClientPlace()
	if !takes {
		return true
	}
	if list, isList := page.Find(string(body), c.view.Records); isList && len(list.Records) == 0 {
		return false
	}
	if strings.Contains(c.tool.Path, "{"+place.Path[0]+"}") {
		return true
	}
	showsAll := true
	c.withIDs(place, func(id string) string {
		showsAll = showsAll && bytes.Contains(body, []byte(`"`+id+`"`))
		return id
	})
	return showsAll
}

// replaceIDs returns a copy of a value with each id at the path replaced. A list may stand at any step.
func replaceIDs(value any, path []string, replace func(string) string) any {
	switch value := value.(type) {
	case string:
		if len(path) == 0 && value != "" {
			return replace(value)
		}
	case []any:
		items := slices.Clone(value)
		for i, item := range items {
			items[i] = replaceIDs(item, path, replace)
		}
		return items
	case map[string]any:
		if len(path) > 0 && value[path[0]] != nil {
			object := maps.Clone(value)
			object[path[0]] = replaceIDs(object[path[0]], path[1:], replace)
			return object
		}
	}
	return value
}

// ownID returns a product's own id for a client. If the caller may not read either list of clients, the id stays as it is.
// Any other failure stops a read, where a wrong id gives an empty list. A write goes on, as ScalePad would refuse a wrong id.
func (e *Executor) ownID(ctx context.Context, c *Call, id string) (string, error) {
	own, err := e.Clients(ctx, c.caller, c.tool.Domain)
	if err == nil && !slices.ContainsFunc(own, func(client clients.Client) bool { return client.ID == id }) {
		var core []clients.Client
		if core, err = e.Clients(ctx, c.caller, catalog.Core); err == nil {
			return clients.Counterpart(core, own, id)
		}
	}
	closed := []fault.Kind{fault.NotSubscribed, fault.DomainDisabled, fault.Scope, fault.Unauthorized}
	if err == nil || c.tool.Effect != catalog.Read || slices.Contains(closed, fault.KindOf(err)) || fault.From(err).Status == http.StatusNotFound {
		return id, nil
	}
	return id, err
}

// sendWithOwnIDs sends the call as it is. Only if the answer could be that for an unknown client does it look up the product's ids and retry.
func (e *Executor) sendWithOwnIDs(ctx context.Context, c *Call) (*Call, *scalepad.Response, error) {
	response, err := e.Send(ctx, c)
	if directoryOf(c.tool.Domain) == directoryOf(catalog.Core) {
		return c, response, err
	}
	if err == nil && c.showsClients(response.Body) || err != nil && fault.KindOf(err) != fault.NotFound {
		return c, response, err
	}
	own, lookUpErr := e.WithOwnIDs(ctx, c)
	switch {
	case lookUpErr != nil:
		return c, nil, lookUpErr
	case own != c:
		response, err = e.Send(ctx, own)
	}
	return own, response, err
}

// asTablesName finds, among a product's clients, the one that the tables know by this id or name.
func (e *Executor) asTablesName(ctx context.Context, c *Call, own []clients.Client, asked string) (clients.Client, bool) {
	core, _ := e.Clients(ctx, c.caller, catalog.Core) // without it, the product's own refusal stands
	wanted := names.Fold(asked)
	found := slices.DeleteFunc(slices.Clone(core), func(client clients.Client) bool {
		forms := []string{client.ID, client.Name, client.Name + " (" + strings.TrimSpace(client.City) + ")", client.Name + " (" + client.ID + ")"}
		return !slices.ContainsFunc(forms, func(form string) bool { return names.Fold(form) == wanted })
	})
	if len(found) != 1 {
		return clients.Client{}, false
	}
	id, err := clients.Counterpart(core, own, found[0].ID)
	at := slices.IndexFunc(own, func(client clients.Client) bool { return client.ID == id })
	if err != nil || at < 0 {
		return clients.Client{}, false
	}
	return own[at], true
}
