package record

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/value/jsonvalue"
)

// A delete destroys all of a record, so all that its read shows is compared first, with fields that no write can set and
// fields that the contract lacks. Only what is declared here is left out. Journals store the digests: a field may be
// added to these lists, but taking one out, or digesting otherwise, makes the records of stored writes look edited.
var (
	// These move without anyone's work on the record: with time, with a sync, or with other records.
	movingEndings = []string{"updated_at", "updated_by", "updated_user_id", "modified_at", "modified_by", "synced_at", "_bouncing", "asset_count"}
	movingFields  = []string{
		"sort_rank", "display_order", "series", "overridden_fields", "client_contact_count", "linked_initiative_count", "in_use",
		"billing_next_due_at", "next_send_at", "last_sent_at", "next_occurrence_at", "last_occurrence_at", "last_error", "expires_at", "expires_in",
		"previous_score", "previous_evaluated_at", "assessment_template_name", "assessment_template_is_deleted", "client_name",
	}
	movingByNoun = map[string][]string{"insight": {"affected_count", "forecast_value", "trend_value", "state", "prerequisite"}}

	// These show other records, whose own values may change. Only which record each one names is compared.
	references = []string{
		"client", "clients", "contacts", "contact_attendees", "owner", "created_by", "evaluate_user", "responsible_person", "site", "assets",
		"category", "manufacturer", "supplier", "meeting_type", "outcomes", "segments", "tags",
		"goal_links", "initiative_links", "meeting_links", "meeting_link_info_list", "linked_item",
	}
)

// Contents holds a digest for each field of a record, and for each item of its lists.
type Contents map[string]string

// part is one entry of Contents.
type part struct {
	key, digest string
	path        string // in the record, without ids
	id          string // of an item that has one
	parent      *part  // the item that holds it
}

// Contents digests the whole record. It is nil if the record could not be read, or its read gives only a new link to a file.
func (r Record) Contents() Contents {
	var contents Contents
	for _, part := range r.parts() {
		if contents == nil {
			contents = Contents{}
		}
		contents[part.key] = part.digest
	}
	return contents
}

// Changes returns the paths at which the record with this id holds something that it did not before. Removed gives what it has lost.
// ours holds, in lower case, the ids that the write's own steps have named since. Their records and items may have changed, but not the items inside those.
func (r Record) Changes(id string, before Contents, ours map[string]bool) (paths []string) {
	if before == nil {
		return nil
	}
	for _, part := range r.parts() {
		if before[part.key] == part.digest {
			continue
		}
		owner := id
		for item := part; item != nil; item = item.parent {
			if item.id != "" && before[item.key] != "" {
				owner = item.id
				break
			}
		}
		if !ours[strings.ToLower(owner)] {
			paths = append(paths, part.path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Removed returns the keys of what the record held before and no longer does. It is nil if the record could not be read.
func (r Record) Removed(before Contents) (keys []string) {
	if now := r.Contents(); now != nil {
		for key := range before {
			if now[key] == "" {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// MayNameAnother reports whether a key of Contents is that of a list's item, an inner object or an id, which may stand for another record.
func MayNameAnother(key string) bool {
	return strings.ContainsAny(key, "./") || strings.HasSuffix(key, "_id")
}

func (r Record) parts() []*part {
	if r.Err != nil || r.kind == nil || r.kind.One != nil && strings.HasSuffix(r.kind.One.Tool, "_signed_url") {
		return nil
	}
	s := splitter{moving: slices.Concat(movingFields, movingByNoun[r.kind.Noun])}
	s.addFields("", s.settled("", r.own))
	if r.answer.Exists() && r.kind.One.At != "" {
		beside, _ := s.settled("", r.answer).(map[string]any)
		delete(beside, r.kind.One.At)
		s.addFields("", beside)
	}
	return s.parts
}

// splitter cuts a record into parts.
type splitter struct {
	moving []string
	parts  []*part
}

// settled decodes the value of a field without its blanks, and without what moves by itself.
func (s *splitter) settled(name string, value gjson.Result) any {
	switch {
	case value.IsArray():
		var items []any
		for _, item := range value.Array() {
			items = append(items, s.settled(name, item))
		}
		return items
	case value.IsObject():
		members := map[string]any{}
		for key, member := range value.ForEach {
			if key.Str == "totals" {
				members[key.Str] = settledTotals(value)
			} else if !slices.Contains(s.moving, key.Str) && !slices.ContainsFunc(movingEndings, func(ending string) bool { return strings.HasSuffix(key.Str, ending) }) {
				members[key.Str] = s.settled(key.Str, member)
			}
			if IsBlank(members[key.Str]) {
				delete(members, key.Str)
			}
		}
		if slices.Contains(references, name) {
			return keysOf(members)
		}
		return members
	case strings.HasPrefix(value.Str, "https://") && strings.HasSuffix(name, "url"):
		address, _, _ := strings.Cut(value.Str, "?") // a signature is new in every read
		return address
	}
	decoded, _ := jsonvalue.Decode([]byte(value.Raw)) // what is not JSON is blank
	return decoded
}

// settledTotals keeps what the totals of a quote, section or line show and no other field does: a quote's shipping, and
// a line's recurring interval. The amounts follow from other fields, some of them in other records.
func settledTotals(holder gjson.Result) map[string]any {
	kept := map[string]any{}
	for name, total := range holder.Get("totals").ForEach {
		switch {
		case name.Str == "shipping_decimal" && total.Float() != 0:
			kept[name.Str] = total.String()
		case total.IsObject() && holder.Get("quantity_decimal").Exists():
			kept[name.Str] = true
		}
	}
	return kept
}

// keysOf reduces a reference to its id or ids. One without any is kept whole.
func keysOf(reference map[string]any) map[string]any {
	if id, has := reference["id"]; has {
		return map[string]any{"id": id}
	}
	keys := map[string]any{}
	for name, value := range reference {
		if strings.HasSuffix(name, "_id") && !strings.HasSuffix(name, "link_id") { // a link that is made again has a new id
			keys[name] = value
		}
	}
	if len(keys) == 0 {
		return reference
	}
	return keys
}

func (s *splitter) addFields(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			s.addFields(strings.TrimPrefix(path+"."+name, "."), member)
		}
	case []any:
		s.addItems(path, value, nil)
	default:
		s.parts = append(s.parts, &part{key: path, path: path, digest: digest(value)})
	}
}

// addItems gives each item a part, whatever its place. An item without an id is known by its values.
func (s *splitter) addItems(path string, items []any, parent *part) {
	key, copies := path, map[string]int{}
	if parent != nil {
		key = parent.key + strings.TrimPrefix(path, parent.path)
	}
	for _, value := range items {
		item := &part{path: path, parent: parent}
		if members, _ := value.(map[string]any); members["id"] != nil {
			item.id = Identity(members["id"])
			item.key = key + "/" + item.id
			for name, member := range members {
				if inner, isList := member.([]any); isList {
					s.addItems(path+"."+name, inner, item)
					delete(members, name)
				}
			}
		}
		if item.digest = digest(value); item.id == "" {
			copies[item.digest]++
			item.key = fmt.Sprintf("%s/%s/%d", key, item.digest, copies[item.digest])
		}
		s.parts = append(s.parts, item)
	}
}

func digest(value any) string { return fmt.Sprintf("%.6x", sha256.Sum256(jsonvalue.Encode(value))) }
