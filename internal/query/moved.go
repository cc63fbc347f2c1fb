package query

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/scalepad/filter"
)

// markMoved finds the records that an edit moved from one read of a for_each to another, and marks the older copy.
// Such copies come from one list, and differ in a field that the reads filter by. A record that matches two reads at once stays in both.
func markMoved(reads []*read) {
	lists := map[string][]*read{}
	for _, next := range reads {
		if fields := next.dividers(); len(fields) > 0 {
			whole := next.call
			for _, field := range fields {
				whole = whole.Without(field)
			}
			lists[whole.Key()] = append(lists[whole.Key()], next)
		}
	}
	for _, parts := range lists {
		if len(parts) > 1 {
			markOlderCopies(parts)
		}
	}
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

func markOlderCopies(parts []*read) {
	type place struct {
		part   *read
		values uint64
	}
	slices.SortStableFunc(parts, func(a, b *read) int { return b.set.Ended.Compare(a.set.Ended) })
	key, fields := ownKey(parts[0].call.Tool().Operation()), parts[0].dividers()
	seed, newest := maphash.MakeSeed(), map[uint64]place{}
	for _, part := range parts {
		position := -1
		for record := range part.set.Records() {
			position++
			id := record.Get(key)
			if id.Type != gjson.Number && id.Str == "" {
				continue
			}
			here := place{part: part}
			for _, field := range fields {
				if value := record.Get(field); value.Type != gjson.JSON {
					here.values += maphash.String(seed, field+value.Raw)
				}
			}
			hash := maphash.String(seed, id.Raw)
			if first, seen := newest[hash]; !seen {
				newest[hash] = here
			} else if first.part != part && first.values != here.values {
				part.moved = append(part.moved, position)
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
