package tables

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/names"
)

// A renewal is often entered as a new record, and ScalePad does not link it to the old one. This file finds such successors.

const (
	// A successor starts at most this long before or after a term's last day. One that starts earlier runs beside it.
	overlapDays, gapDays = 7, 31
	// leastShare is how much of a term's size a successor has. A smaller record is an addition, such as a few monthly seats.
	leastShare = 0.5
)

// term is what the search for a successor needs of a contract, agreement or licence.
type term struct {
	name         string
	variant      string // what else a successor must share, such as the site
	starts, ends string
	size         any  // its monthly price or its seats, as a float64; nil if not known
	isAgreed     bool // it is or will be in force, unlike a draft or one that was cancelled
}

// amount is the term's size, or 0 if that is not known.
func (t term) amount() float64 {
	size, _ := t.size.(float64)
	return size
}

// unlikeness is 0 for terms of one size, and nears 1 as their sizes part.
func (t term) unlikeness(other term) float64 {
	return math.Abs(t.amount()-other.amount()) / max(t.amount(), other.amount(), 1)
}

// follows reports whether t starts about when the earlier term ends, runs on after it, and is large enough to replace it.
func (t term) follows(earlier term) bool {
	if t.starts <= earlier.starts || earlier.ends == "" || t.ends != "" && t.ends <= earlier.ends {
		return false
	}
	if t.amount() < leastShare*earlier.amount() {
		return false
	}
	starts, ends := parseDay(t.starts), parseDay(earlier.ends)
	return !starts.Before(ends.AddDate(0, 0, -overlapDays)) && !starts.After(ends.AddDate(0, 0, gapDays))
}

// successorColumn compares a table's rows with one another, so it makes no request.
// History ignores it, since it records the successor itself.
func successorColumn(product catalog.Domain, meaning string, termOf func(*row) term) Column {
	within := &link{product: product, withinClient: true, load: func(context.Context, *loading) (indexer, error) {
		return func(own iter.Seq[*row], _ linked) finder {
			isSucceeded := succeeded(own, termOf)
			return func(r *row) []any { return []any{isSucceeded[r.index]} }
		}, nil
	}}
	return computed("has_successor", Boolean, meaning, func(*row) any { return nil }).via(within).inZone().drifts()
}

// succeeded returns the indexes of the rows that have a successor. One record succeeds only one,
// so where two alike end and one follows, the other still needs a decision.
func succeeded(rows iter.Seq[*row], termOf func(*row) term) map[int]bool {
	type record struct {
		term
		index int
	}
	alike := map[groupedKey][]record{}
	for r := range rows {
		// Nothing says that two records of unknown clients are one client's.
		if next := termOf(r); next.name != "" && next.isAgreed && r.client.ID != "" {
			key := groupedKey{r.client, names.Fold(next.name) + "\n" + names.Fold(next.variant)}
			alike[key] = append(alike[key], record{next, r.index})
		}
	}
	found := map[int]bool{}
	for _, records := range alike {
		var pairs [][2]record // the earlier and the next
		for _, earlier := range records {
			for _, next := range records {
				if next.follows(earlier.term) {
					pairs = append(pairs, [2]record{earlier, next})
				}
			}
		}
		// The nearest in size are paired first, or a small record would take a large one's renewal.
		slices.SortStableFunc(pairs, func(a, b [2]record) int {
			return cmp.Or(cmp.Compare(a[0].unlikeness(a[1].term), b[0].unlikeness(b[1].term)), cmp.Compare(a[0].ends, b[0].ends), cmp.Compare(a[1].starts, b[1].starts))
		})
		isUsed := map[int]bool{}
		for _, pair := range pairs {
			if earlier, next := pair[0].index, pair[1].index; !found[earlier] && !isUsed[next] {
				found[earlier], isUsed[next] = true, true
			}
		}
	}
	return found
}
