package query

import (
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/filter"
)

// siblings groups the reads of a for_each that are parts of one list, between which an edit can move a record.
func siblings(reads []*read) (groups [][]*read) {
	lists := map[string][]*read{}
	for _, next := range reads {
		if fields := next.dividers(); len(fields) > 0 || next.owner() != "" {
			whole := next.call
			if next.owner() != "" {
				whole, _ = whole.WithoutClientID()
			}
			for _, field := range fields {
				whole = whole.Without(field)
			}
			lists[whole.Key()] = append(lists[whole.Key()], next)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(lists)) {
		if parts := lists[key]; len(parts) > 1 {
			groups = append(groups, parts)
		}
	}
	return groups
}

// dividers returns the fields in which all of a read's records have one value, and which an edit can change.
func (r *read) dividers() (fields []string) {
	isUnique := ownKey(r.call.Tool().Operation()) == "id" // another key may be unique only within a client
	for _, condition := range r.call.Conditions() {
		isEqual := condition.Operator == filter.Equal || condition.Operator == filter.Bare
		if isEqual && (isUnique || !strings.HasPrefix(condition.Field, "client")) {
			fields = append(fields, condition.Field)
		}
	}
	return fields
}

// owner returns a read's client_id argument, if its records keep their key when they move to another client.
// Only Lifecycle Manager's do. In ControlMap, records of two clients may have the same id.
func (r *read) owner() string {
	tool := r.call.Tool()
	id, _ := r.call.Arguments()["client_id"].(string)
	if op := tool.Operation(); tool.Domain != catalog.LifecycleManager ||
		!slices.ContainsFunc(op.Fields, func(field catalog.Field) bool { return field.Path == ownKey(op) }) {
		return ""
	}
	return id
}

// byOwner groups the parts by their client_id argument.
func byOwner(parts []*read) [][]*read {
	groups := map[string][]*read{}
	for _, part := range parts {
		groups[part.owner()] = append(groups[part.owner()], part)
	}
	return slices.Collect(maps.Values(groups))
}

// withEdits returns the reads, each followed by its edits if it has any.
func withEdits(reads []*read) (all []*read) {
	for _, next := range reads {
		if all = append(all, next); next.edits != nil {
			all = append(all, next.edits)
		}
	}
	return all
}

func byEnd(a, b *read) int { return a.set.Ended.Compare(b.set.Ended) }

// idOf returns the hash of a record's own key, if it has one.
func (r *read) idOf(record gjson.Result, seed maphash.Seed) (hash uint64, found bool) {
	id := record.Get(ownKey(r.call.Tool().Operation()))
	return maphash.String(seed, id.Raw), id.Type == gjson.Number || id.Str != ""
}

// hasIDs reports whether every record of the read has its own key.
func (r *read) hasIDs() bool {
	seed := maphash.MakeSeed()
	for record := range r.set.Records() {
		if _, hasID := r.idOf(record, seed); !hasID {
			return false
		}
	}
	return true
}

// markOlderCopies marks the older copy of each record that moved between the parts of a list, or that a part's edits have too.
// Copies in two parts differ in a field that the reads filter by. A record that matches two reads at once stays in both.
func markOlderCopies(parts []*read) {
	type place struct {
		part   *read
		values uint64
	}
	parts = withEdits(parts)
	slices.SortStableFunc(parts, func(a, b *read) int { return byEnd(b, a) })
	seed, newest, fields := maphash.MakeSeed(), map[uint64]place{}, parts[0].dividers()
	if parts[0].owner() != "" {
		fields = append(fields, "client.id")
	}
	for _, part := range parts {
		edited := map[uint64]bool{}
		if part.edits != nil {
			for record := range part.edits.set.Records() {
				id, _ := part.idOf(record, seed)
				edited[id] = true
			}
		}
		position := -1
		part.moved = nil
		for record := range part.set.Records() {
			position++
			id, hasID := part.idOf(record, seed)
			if !hasID {
				continue
			}
			here := place{part: part}
			for _, field := range fields {
				if value := record.Get(field); value.Type != gjson.JSON {
					here.values += maphash.String(seed, field+value.Raw)
				}
			}
			if first, seen := newest[id]; edited[id] || seen && first.part != part && first.values != here.values {
				part.moved = append(part.moved, position)
			} else if !seen {
				newest[id] = here
			}
		}
	}
}

// records yields a read's records, without those that have since moved to another read.
func (r *read) records(yield func(gjson.Result) bool) {
	position, moved := 0, r.moved
	for record := range r.set.Records() {
		if len(moved) > 0 && moved[0] == position {
			moved = moved[1:]
		} else if !yield(record) {
			return
		}
		position++
	}
}
