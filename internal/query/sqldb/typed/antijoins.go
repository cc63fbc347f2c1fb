package typed

import "slices"

// An anti-join asks for the rows that have no match. A row on the other side whose key is not known
// matches nothing, so its partner is wrongly among them. The functions here find those keys and count such rows.

// seekIn records the tables' columns behind values in which an anti-join looks for a match.
func (c *compiler) seekIn(keys ...value) { c.sought = append(c.sought, columnsBehind(keys...)...) }

// columnsBehind follows values back through subqueries, to the tables' columns that they are made from.
func columnsBehind(keys ...value) (found []ref) {
	seen := map[string]bool{}
	var follow func(value)
	follow = func(key value) {
		for _, read := range key.refs {
			switch source := read.item.relation; {
			case key.aggregate || seen[read.sql]:
			case read.item.table != nil:
				found = append(found, read)
			case source != nil && !source.recursive:
				seen[read.sql] = true
				for _, option := range source.options(read.column) {
					follow(option)
				}
			}
		}
	}
	for _, key := range keys {
		follow(key)
	}
	return found
}

// seekCorrelated covers NOT EXISTS, whose keys are the subquery's own columns in the conditions that read the outer row.
func (c *compiler) seekCorrelated(inner *relation) {
	for _, member := range inner.cores {
		if s := member.scope; s != nil {
			for _, next := range s.clauses {
				if s.isOuter(next) {
					c.seekIn(next.reading(func(it *item) bool { return it.scope == s }))
				}
			}
		}
	}
}

// seekJoined covers a test that a LEFT JOIN found nothing, whose keys are the joined item's columns in the ON.
func (c *compiler) seekJoined(at place, tested value) {
	for _, read := range tested.refs {
		joined := read.item
		if !at.negated || !joined.optional {
			continue
		}
		for _, next := range joined.scope.clauses {
			if slices.Contains(next.joined, joined) && next.soleItem() == nil {
				c.seekIn(next.reading(func(it *item) bool { return it == joined }))
			}
		}
	}
}

// reading returns a value that reads only the columns of some items.
func (v value) reading(isKept func(*item) bool) value {
	return value{refs: slices.DeleteFunc(slices.Clone(v.refs), func(read ref) bool { return !isKept(read.item) })}
}

// antiJoinChecks counts the rows without a key that meet their own table's other conditions.
// Most null ids say that there is no such record, as for a ticket under no contract, and those lose no match.
func (c *compiler) antiJoinChecks() (checks []NullCheck) {
	for _, key := range c.sought {
		it := key.item
		column := c.withNulls(it.table, &it.table.Columns[key.column], true)
		if column == nil || column.Type != Text && !column.Unmatched {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(it.scope.clauses), func(next clause) bool {
			return next.soleItem() != it || next.varies || it.optional != slices.Contains(next.joined, it) ||
				slices.ContainsFunc(next.refs, func(read ref) bool { return read.column == key.column })
		})
		check := NullCheck{
			Table: it.table.Name, Columns: []string{column.Name}, Handwritten: column.Handwritten, Effect: "What seems to have no match may have one among %s",
			SQL: "SELECT count(*), count(*) FROM " + relevance{}.source(it) + " WHERE " + key.sql + " IS NULL AND " + allOf(own),
		}
		if len(checks) < maxNullChecks/2 && !slices.ContainsFunc(checks, func(known NullCheck) bool { return known.SQL == check.SQL }) {
			checks = append(checks, check)
		}
	}
	return checks
}
