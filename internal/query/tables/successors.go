package tables

import (
	"cmp"
	"context"
	"iter"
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

// follows reports whether t starts about when the earlier term ends, runs on after it, and is large enough to replace it.
func (t term) follows(earlier term) bool {
	if t.starts <= earlier.starts || earlier.ends == "" || t.ends != "" && t.ends <= earlier.ends {
		return false
	}
	before, _ := earlier.size.(float64)
	if now, _ := t.size.(float64); now < leastShare*before {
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
		unused := slices.SortedStableFunc(slices.Values(records), func(a, b record) int { return cmp.Compare(a.starts, b.starts) })
		slices.SortStableFunc(records, func(a, b record) int { return cmp.Compare(a.ends, b.ends) })
		for _, earlier := range records {
			if at := slices.IndexFunc(unused, func(next record) bool { return next.follows(earlier.term) }); at >= 0 {
				found[earlier.index], unused = true, slices.Delete(unused, at, at+1)
			}
		}
	}
	return found
}
