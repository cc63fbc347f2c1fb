package record

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
)

// A link names each member of its list by a key. A key holds the member's id or its alias, which is
// a person's email or a device's serial number. The list need not use the same kind of key as the link.

// Members reads a link's list, and returns those of its members that may be among the given ones: all, for nil.
// The result is not nil. Its items are keys, with the email beside the id where the list shows both.
func (r *Reader) Members(ctx context.Context, op *catalog.Operation, ref Ref, given []any) ([]any, error) {
	source, item := op.Write.Members, op.Argument(op.Write.Member)
	item = cmp.Or(item.Items, item)
	wanted, byID, byAlias := map[string]bool{}, false, false
	for _, key := range given {
		id := idOf(key)
		wanted[cmp.Or(id, aliasOf(key))], byID, byAlias = true, byID || id != "", byAlias || id == ""
	}
	members := []any{}
	err := r.scan(ctx, source, ref.fill(source.Arguments), math.MaxInt, func(row gjson.Result) bool {
		value, _ := jsonvalue.Decode([]byte(row.Get(cmp.Or(source.Key, "@this")).Raw))
		member := item.Project(value)
		if key, isKey := member.(map[string]any); isKey && row.Get("email").Exists() {
			key["email"] = row.Get("email").Str
		}
		if id := idOf(member); given == nil || wanted[cmp.Or(id, aliasOf(member))] || id != "" && byAlias || id == "" && byID {
			members = append(members, member)
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	return members, nil
}

// Linked reads a link of which a record has at most one. The result does not exist if it has none.
func (r *Reader) Linked(ctx context.Context, source *catalog.Source, arguments map[string]any) (link gjson.Result, err error) {
	err = r.scan(ctx, source, Ref{Arguments: arguments}.fill(source.Arguments), 1, func(item gjson.Result) bool {
		if !IsBlank(item.Value()) {
			link = item
		}
		return !link.Exists()
	})
	if fault.KindOf(err) == fault.NotFound {
		return link, nil
	}
	return link, err
}

// ListKey is the same for links that change one list.
func (r Ref) ListKey(members *catalog.Source) string {
	return members.Tool + string(jsonvalue.Encode(r.fill(members.Arguments))) + members.At
}

func idOf(key any) string {
	if object, isObject := key.(map[string]any); isObject {
		key = object["id"]
	}
	if key == nil {
		return ""
	}
	return strings.ToLower(strings.TrimSpace(Identity(key)))
}

func aliasOf(key any) string {
	object, _ := key.(map[string]any)
	if serial, isObject := object["unique_key"].(map[string]any); isObject {
		return strings.ToLower(string(jsonvalue.Encode([]any{serial["manufacturer"], serial["model"], serial["serial_number"]})))
	}
	email, _ := object["email"].(string)
	return strings.ToLower(strings.TrimSpace(email))
}

// Directory tells which keys name the same member.
type Directory struct {
	aliases map[string]string // by id; "" for a member that has none
	ids     map[string]string // by alias
}

// Directory learns what it takes to compare the keys that links have named with each other, and with the members that were listed.
// A member that cannot be looked up stays unknown.
func (r *Reader) Directory(ctx context.Context, link *catalog.Write, named, listed []any) Directory {
	aliases := map[string]string{}
	for _, member := range listed {
		key, _ := member.(map[string]any)
		if _, hasEmail := key["email"]; hasEmail {
			aliases[idOf(key)] = aliasOf(key)
		}
	}
	lacksID := func(key any) bool { return idOf(key) == "" }
	compared := named // with a key that has no id
	if slices.ContainsFunc(named, lacksID) {
		compared = slices.Concat(named, listed)
	} else if !slices.ContainsFunc(listed, lacksID) {
		return newDirectory(aliases)
	}
	if link.Users != nil {
		for id, email := range r.Users(ctx, link.Users) {
			aliases[idOf(id)] = strings.ToLower(email)
		}
	}
	if link.Alias == nil {
		return newDirectory(aliases)
	}
	unknown := slices.DeleteFunc(slices.Clone(compared), func(key any) bool { _, known := aliases[idOf(key)]; return known || lacksID(key) })
	found := make([]string, len(unknown))
	Each(len(unknown), func(i int) { found[i] = r.readAlias(ctx, link.Alias, unknown[i]) })
	for i, alias := range found {
		if alias != "" {
			aliases[idOf(unknown[i])] = alias
		}
	}
	return newDirectory(aliases)
}

// readAlias returns the alias of a member that has an id, or "" if it cannot be read.
func (r *Reader) readAlias(ctx context.Context, source *catalog.Source, key any) string {
	read, err := r.page(ctx, source.Tool, Ref{ID: Identity(key)}.fill(source.Arguments), "")
	if err != nil {
		return ""
	}
	alias := read.records[0].Get(source.Name).Value()
	return aliasOf(map[string]any{"email": alias, "unique_key": alias})
}

// newDirectory forgets an alias that several members share, as it does not tell which of them is meant.
func newDirectory(aliases map[string]string) Directory {
	d, uses := Directory{map[string]string{}, map[string]string{}}, map[string]int{}
	for _, alias := range aliases {
		uses[alias]++
	}
	for id, alias := range aliases {
		if alias == "" || uses[alias] == 1 {
			d.aliases[id], d.ids[alias] = alias, id
		}
	}
	delete(d.ids, "")
	return d
}

// Name is the same for keys that are known to name one member.
func (d Directory) Name(key any) string { return cmp.Or(idOf(key), d.ids[aliasOf(key)], aliasOf(key)) }

// lacks reports which half of a member's key is not known.
func (d Directory) lacks(key any) (id, alias bool) {
	if idOf(key) == "" {
		return d.ids[aliasOf(key)] == "", false
	}
	_, known := d.aliases[idOf(key)]
	return false, !known
}

// Set is members that can be found by any key.
type Set struct {
	directory           Directory
	byName              map[string]any
	lacksID, lacksAlias bool // some member does
}

// Set indexes members.
func (d Directory) Set(members []any) Set {
	set := Set{directory: d, byName: map[string]any{}}
	for _, member := range members {
		id, alias := d.lacks(member)
		set.byName[d.Name(member)], set.lacksID, set.lacksAlias = member, set.lacksID || id, set.lacksAlias || alias
	}
	return set
}

// Presence says whether a list holds a member.
type Presence uint8

// The presences.
const (
	Unsure Presence = iota
	Absent
	Present
)

// Find says whether the set holds a member. It returns the set's own key for it, or else the given one.
func (s Set) Find(key any) (any, Presence) {
	switch member, found := s.byName[s.directory.Name(key)]; {
	case found:
		return member, Present
	case s.MayHide(key):
		return key, Unsure
	default:
		return key, Absent
	}
}

// MayHide reports whether the set may hold the member under a key that cannot be compared with this one.
func (s Set) MayHide(key any) bool {
	id, alias := s.directory.lacks(key)
	return id && s.lacksAlias || alias && s.lacksID
}
