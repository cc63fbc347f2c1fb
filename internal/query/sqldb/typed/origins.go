package typed

import "slices"

// mergeOrigins describes text that comes from either of two columns, as in a UNION, so that what it is compared with
// is still checked. It is nil unless the columns are of one kind: names of clients, sets of words, or free text.
func mergeOrigins(a, b *origin) *origin {
	if a.altered || b.altered || (a.Names == nil) != (b.Names == nil) || (a.Set == Any) != (b.Set == Any) || a.SnakeCase != b.SnakeCase && a.Set == Any {
		return nil
	}
	column := *a.Column
	column.Set, column.Values = max(a.Set, b.Set), interleave(a.Values, b.Values)
	column.Ranked, column.HasUnlisted = a.Ranked && b.Ranked, a.HasUnlisted || b.HasUnlisted
	if a.Names != nil {
		column.Names = func() ([]string, error) {
			first, err := a.Names()
			if err != nil {
				return nil, err
			}
			second, err := b.Names()
			return union(first, second), err
		}
	}
	merged := &origin{Column: &column, table: a.table}
	if a.facts != nil && b.facts != nil {
		merged.facts = &Facts{Values: union(a.facts.Values, b.facts.Values), Many: a.facts.Many || b.facts.Many, Twins: true}
	}
	return merged
}

// joinOrigins lists each column of either list once.
func joinOrigins(a, b []*origin) []*origin {
	for _, next := range b {
		if !slices.ContainsFunc(a, func(known *origin) bool { return known.Column == next.Column }) {
			a = append(slices.Clip(a), next)
		}
	}
	return a
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// interleave joins two lists and keeps the order of each, so that two scales of priority become one.
func interleave(a, b []string) []string {
	merged, next := slices.Clone(a), 0
	for _, word := range b {
		if at := slices.Index(merged, word); at >= 0 {
			next = at
		} else {
			merged = slices.Insert(merged, next, word)
		}
		next++
	}
	return merged
}
