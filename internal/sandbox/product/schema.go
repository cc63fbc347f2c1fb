package product

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"scalepad-mcp/internal/sandbox/listing"
	"scalepad-mcp/internal/sandbox/refusal"
	"scalepad-mcp/internal/sandbox/sample"
	"scalepad-mcp/internal/sandbox/spec"
)

// sampleRecords is the length of a list that is made from its schema.
const sampleRecords = 3

// fromSchema answers an operation that the MSP has no data for.
func (c *call) fromSchema() (any, error) {
	c.adoptClientFilter()
	_, content := c.Success()
	body := content.Get(spec.JSON)
	if body != nil && isList(body.Schema.Value) {
		return c.sampleList(body.Schema.Value)
	}
	if len(c.List.Filters) > 0 || len(c.List.Sort) > 0 {
		return nil, refusal.NoData("filtering or sorting this answer")
	}
	switch {
	case len(content) == 0:
		return nil, nil
	case body != nil:
		return c.maker(0).Value(body.Schema.Value), nil
	case strings.EqualFold(c.Values.Get("format"), "csv"):
		return sample.NewFile(sample.CSV)
	}
	return sample.NewFile(slices.Collect(maps.Keys(content))...)
}

// PlaceholderField is added to every made-up answer and record, so that nobody takes its values for the MSP's.
const PlaceholderField = "sandbox_placeholder"

// asPlaceholder marks a made-up answer, and each record of its lists, since a caller may show only those.
func asPlaceholder(value any) any {
	const notice = "Made-up values: the sandbox has no data for this operation."
	switch value := value.(type) {
	case json.RawMessage:
		var record any
		_ = json.Unmarshal(value, &record) // the sandbox encoded it
		return asPlaceholder(record)
	case []json.RawMessage:
		return each(value, func(record json.RawMessage) any { return asPlaceholder(record) })
	case []any:
		return each(value, asPlaceholder)
	case object:
		for name, member := range value {
			if nested, isObject := member.(object); !isObject || nested["data"] != nil {
				value[name] = asPlaceholder(member)
			}
		}
		value[PlaceholderField] = notice
	}
	return value
}

// adoptClientFilter drops a filter for one real client, and has the samples made for that client instead.
func (c *call) adoptClientFilter() {
	c.List.Filters = slices.DeleteFunc(c.List.Filters, func(filter listing.Filter) bool {
		ids := filter.AnyOf[0].Values
		if filter.Field != "client.id" || len(filter.AnyOf) > 1 || len(ids) > 1 || c.checkID("clients", ids[0]) != nil {
			return false
		}
		c.Values.Set("client_id", ids[0])
		return true
	})
}

func isList(schema *openapi3.Schema) bool {
	data := schema.Properties["data"]
	return data != nil && data.Value.Items != nil && data.Value.Items.Value.Type.Permits(openapi3.TypeObject)
}

func (c *call) sampleList(schema *openapi3.Schema) (any, error) {
	var records []object
	for index := range sampleRecords {
		if record, isObject := c.maker(index).Value(schema.Properties["data"].Value.Items.Value).(object); isObject {
			records = append(records, record)
		}
	}
	page, err := listing.NewTable(records, itself, listing.Fields[object]{
		"search": func(record object) any { return string(listing.Encode(record)) },
	}).Page(c.List)
	if err != nil {
		return nil, err
	}
	answer, _ := c.maker(0).Value(schema).(object)
	paging := object{
		"data":        each(page.Records, func(record []byte) json.RawMessage { return record }),
		"total_count": page.Total,
		"next_cursor": orNull(page.Next),
	}
	maps.Copy(answer, listing.Keep(paging, slices.Collect(maps.Keys(answer))))
	return answer, nil
}

func itself(record object) object { return record }

// maker makes samples that repeat the request's ids, and belong to a real client.
func (c *call) maker(index int) sample.Maker {
	known := map[string]string{}
	for name, id := range c.IDs {
		known[strings.ReplaceAll(name, "-", "_")] = id
	}
	client, err := c.client(cmp.Or(known["client_id"], c.Values.Get("client_id")))
	if err != nil {
		client = c.Clients[index%len(c.Clients)]
	}
	known["client_id"], known["client.id"] = c.clientID(client), c.clientID(client)
	for _, name := range []string{"client_name", "client.name", "client.label", "client.display_name"} {
		known[name] = client.Name
	}
	return sample.Maker{Today: c.Today, Index: index, Known: known}
}

// checkIDs refuses a path that names a client, or a record of a kind that the MSP keeps, which does not exist.
func (c *call) checkIDs() error {
	if _, named := c.IDs["client_id"]; named && c.Product == spec.ControlMap {
		_, err := c.tenant()
		return err
	}
	segments := strings.Split(c.Route, "/")
	for i, segment := range segments {
		if id, isID := c.IDs[strings.Trim(segment, "{}")]; isID && segment[0] == '{' {
			if err := c.checkID(segments[i-1], id); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *call) checkID(collection, id string) (err error) {
	switch collection {
	case "clients", "budget", "lifecycle":
		_, err = c.client(id)
	case "initiatives":
		_, err = c.initiative(id)
	case "goals":
		_, err = find(c.Goals, "goal", id)
	case "meetings":
		_, err = find(c.Meetings, "meeting", id)
	case "tasks":
		_, err = find(c.ActionItems, "action item", id)
	case "notes":
		_, err = find(c.Notes, "note", id)
	case "agreements":
		_, err = find(c.Agreements, "agreement", id)
	}
	return err
}
