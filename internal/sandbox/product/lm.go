package product

import (
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox/listing"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/sandbox/refusal"
)

// The starts of Lifecycle Manager's paths.
const (
	app = "/app/v1"
	cs  = "/cs/v1"
	cs2 = "/cs/v2"
)

// accessGroup is the one that every client is in.
const accessGroup = "group-all-clients"

func labelled(client *msp.Client) object {
	return object{"id": client.LifecycleID, "label": client.Name}
}

func labelID(label *msp.Label) any {
	return ifAny(label, func(l *msp.Label) string { return l.ID })
}

func userID(member *msp.Member) string { return member.UserID }

// clientFields are the filters on a record's client that many lists share.
func clientFields[T any](client func(T) *msp.Client) listing.Fields[T] {
	return listing.Fields[T]{
		"client.id":                     func(record T) any { return client(record).LifecycleID },
		"client.name":                   func(record T) any { return client(record).Name },
		"client.segment_id":             func(record T) any { return labelID(client(record).Segment) },
		"client.vertical_id":            func(record T) any { return labelID(client(record).Vertical) },
		"client.client_access_group_id": func(T) any { return accessGroup },
	}
}

// accountOwner is what a filter on the client's assigned user compares with.
func accountOwner(client *msp.Client) any {
	if client.Owner == nil {
		return "none"
	}
	return client.Owner.UserID
}

// keyUser is the user that owns every API key.
func (c *call) keyUser() *msp.Member { return c.Members[0] }

// keyedClient is the client that the body's client_key names.
func (c *call) keyedClient() (*msp.Client, error) {
	key := c.Body.Get("client_key")
	if id := key.Get("id").Str; id != "" {
		return c.client(id)
	}
	name := key.Get("name").Str
	if count(c.Clients, func(client *msp.Client) bool { return client.Name == name }) > 1 {
		return nil, refusal.Unprocessable("Several clients are called %q.", name)
	}
	return findBy(c.Clients, "client", name, func(client *msp.Client) string { return client.Name })
}

func (c *call) user(key gjson.Result) (*msp.Member, error) {
	if id := key.Get("id").Str; id != "" {
		return findBy(c.Members, "user", id, userID)
	}
	return findBy(c.Members, "user", key.Get("email").Str, func(member *msp.Member) string { return member.Email })
}

// resolve looks up every key of a list, and fails on the first that names nothing.
func resolve[T any](keys gjson.Result, lookUp func(gjson.Result) (T, error)) ([]T, error) {
	var found []T
	for _, key := range keys.Array() {
		record, err := lookUp(key)
		if err != nil {
			return nil, err
		}
		found = append(found, record)
	}
	return found, nil
}

// ownedDevices leaves out the devices that have no client, which only Core lists.
func (c *call) ownedDevices() []*msp.Device {
	return those(c.Devices, func(d *msp.Device) bool { return d.Client != nil })
}

// hardware is the device that a hardware key names, among the given ones.
func hardware(devices []*msp.Device, key gjson.Result) (*msp.Device, error) {
	id, unique := key.Get("id").Str, key.Get("unique_key")
	if (id != "") == unique.IsObject() {
		return nil, refusal.Unprocessable("A hardware key needs exactly one of id and unique_key.")
	}
	if id != "" {
		return find(devices, "hardware asset", id)
	}
	serial, model, maker := unique.Get("serial_number").Str, unique.Get("model").Str, unique.Get("manufacturer").Str
	index := slices.IndexFunc(devices, func(d *msp.Device) bool {
		return d.Serial == serial && d.Model.Number == model && d.Model.Manufacturer == maker
	})
	if index < 0 {
		return nil, refusal.NotFound("hardware asset with the serial number", serial)
	}
	return devices[index], nil
}

// daysUntil counts calendar days from today, and is negative for the past.
func (c *call) daysUntil(moment time.Time) int {
	const fullDay = 24 * time.Hour
	return int(moment.Truncate(fullDay).Sub(c.Today) / fullDay)
}

// remove makes a handler that deletes a record, and its links to others.
func remove[T interface {
	comparable
	identified
}](lookUp func(*call) (T, error), items func(*call) *[]T) handler {
	return change(lookUp, func(c *call, record T) {
		*items(c) = without(*items(c), record)
		c.forget(record.Key())
	})
}

// forget marks a record as deleted, and drops its links and comments.
func (c *call) forget(id string) {
	c.MarkDeleted(id)
	c.Comments = those(c.Comments, func(comment msp.Row) bool { return comment["entity_id"] != id })
	c.Links = those(c.Links, func(link msp.Link) bool { return !slices.Contains(link[:], id) })
}
