package tables

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
)

// SQL counts the nulls that bear on an answer, as each column's Null declares them. This file counts those that it cannot:
// in records that ScalePad's filters dropped, in columns whose null is plain for only some rows, and in rows that a summary folds away.

// lack is a kind of row that is missing a value.
type lack struct {
	rows   string // such as "closed tickets"
	value  string
	effect string // ends "which ..."
}

// noteLack words every note of a missing value. With isBound, the statement's other conditions may rule out some of the rows.
func (l *loading) noteLack(kind lack, count int, isBound bool) {
	if count > 0 {
		l.note("Rows of %s that have no %s, which %s: %s.", kind.rows, kind.value, kind.effect, either(isBound, "up to ", "")+strconv.Itoa(count))
	}
}

// expectation names the rows that should have a value, in a column whose null is plain for the others.
type expectation struct {
	kind   string // such as "closed"
	holds  func(*row) bool
	filter map[string]any // of ScalePad's, for those rows; needed only if the column is passed
}

func (c *Column) isLackingIn(r *row) bool {
	return (c.expected == nil || c.expected.holds(r)) && c.value(r) == nil
}

func (l *loading) lackOf(column *Column) lack {
	kind := lack{l.table.Name, column.Name, "a filter or total on it leaves out"}
	if column.expected != nil {
		kind.rows = column.expected.kind + " " + kind.rows
	}
	if column.Values != nil { // ScalePad's counts cannot tell a missing label from a new one
		kind.value = "familiar " + kind.value
	}
	return kind
}

// filtersKey is equal for filters whose moments differ by less than a read's bounds do.
func (l *loading) filtersKey() string {
	key := fmt.Append(nil, l.scope.ids())
	for _, filter := range l.filters {
		key = fmt.Appendf(key, " %s %q %v", filter.Column, filter.OneOf, bounds(filter))
	}
	return string(key)
}

// noteExpected counts the loaded rows that lack an expected value. A column that ScalePad filtered on is left to noteDropped.
func (l *loading) noteExpected(own iter.Seq[*row]) {
	for _, column := range l.columns {
		if column.expected == nil || l.passed()[column.field] != nil {
			continue
		}
		count, _ := remember(l.memo, fmt.Sprint(l.lackOf(column), l.filtersKey(), l.version()), nil, func() (int, error) {
			count, _ := l.countAmong(own, column)
			return count, nil
		})
		l.noteLack(l.lackOf(column), count, true)
	}
}

// countAmong counts the rows that lack the column's value, and may meet the filters. It also reports
// whether it saw one that ScalePad's filter on the column would have dropped.
func (l *loading) countAmong(rows iter.Seq[*row], column *Column) (count int, isUnfiltered bool) {
	for r := range rowsWhere(rows, column.isLackingIn) {
		isUnfiltered = isUnfiltered || column.Type != Moment || r.text(column.field) == "" // a filler such as 1970 can pass a filter
		if l.mayKeep(l.table, r) {
			count++
		}
	}
	return count, isUnfiltered
}

// noteDropped notes the records that a read's filter drops for lack of a value, and returns how many those are.
func (l *loading) noteDropped(ctx context.Context, found batches, filter map[string]any) (total int, _ error) {
	var steps []func(context.Context) error
	counts, rest := make([]int, len(l.table.Columns)), maps.Clone(filter)
	for i := range l.table.Columns {
		column := &l.table.Columns[i]
		if !l.dropsLacking(column, filter) {
			continue
		}
		within := filter
		if column.Type == Boolean { // flags are often missing together, and the filter on each would hide the other's lack
			within = maps.Clone(rest)
			delete(rest, column.field)
		}
		steps = append(steps, func(ctx context.Context) (err error) {
			name := fmt.Sprint(l.lackOf(column), l.filtersKey(), l.countsNulls)
			counts[i], err = remember(l.memo, name, found.sets(), func() (int, error) { return l.countDropped(ctx, found, within, column) })
			l.noteLack(l.lackOf(column), counts[i], true)
			return err
		})
	}
	err := l.together(ctx, steps...)
	for _, count := range counts {
		total += count
	}
	return total, err
}

// dropsLacking reports whether the filter has a condition of this column's, which a record without a value might have met.
func (l *loading) dropsLacking(column *Column, filter map[string]any) bool {
	if filter[column.field] == nil || !slices.ContainsFunc(l.filters, func(f Filter) bool { return f.Column == column.Name }) {
		return false
	}
	if column.Null == Never {
		limits, _ := filter[column.field].(map[string]any)
		return limits["gte"] == nil
	}
	return column.Null != NotApplicable || column.expected != nil
}

// countDropped asks ScalePad only if no wider read is at hand. It is 0 for rows that SQL gets, and counts itself.
func (l *loading) countDropped(ctx context.Context, found batches, filter map[string]any, column *Column) (int, error) {
	switch count, isUnfiltered := l.countAmong(l.records(found), column); {
	case isUnfiltered && l.countsNulls && column.expected == nil:
		return 0, nil
	case isUnfiltered:
		return count, nil
	case l.isCachedForAll(ctx, found.from, nil):
		all, err := l.apart(true).list(ctx, found.from, nil)
		if err != nil {
			return 0, err
		}
		count, _ = l.countAmong(all, column)
		return count, nil
	}

	filter = maps.Clone(filter)
	if column.expected != nil {
		maps.Copy(filter, column.expected.filter)
	}
	lacking, err := l.countFailing(ctx, found.from, filter, column.field, column.anyValue)
	if err != nil || lacking <= 0 || column.fallback == "" {
		return lacking, err
	}
	filter[column.fallback] = anyMoment()
	saved, err := l.countFailing(ctx, found.from, filter, column.field, column.anyValue)
	return lacking - saved, err
}

// anyMoment is a filter that every real date passes.
func anyMoment() map[string]any { return map[string]any{"gte": "1990-01-01T00:00:00Z"} }

// countFailing counts the records that pass the rest of a filter, and whose field passes none of the given conditions.
// It is 0 where ScalePad gives no totals.
func (l *loading) countFailing(ctx context.Context, from list, filter map[string]any, field string, conditions []any) (int, error) {
	counts := make([]int, 1+len(conditions))
	var steps []func(context.Context) error
	for i, condition := range append([]any{nil}, conditions...) {
		wider := maps.Clone(filter)
		if delete(wider, field); condition != nil {
			wider[field] = condition
		}
		steps = append(steps, func(ctx context.Context) (err error) {
			counts[i], err = l.account.Count(ctx, from.tool, from.argumentsFor(wider, l.scope.ids()...))
			return err
		})
	}
	if err := l.together(ctx, steps...); err != nil || slices.Min(counts) < 0 {
		return 0, err
	}
	lacking := counts[0]
	for _, count := range counts[1:] {
		lacking -= count
	}
	return max(lacking, 0), nil
}

// summaryLack is a lack in the rows that perClient folds. It is noted if one of the columns is used.
type summaryLack struct {
	lack
	columns []string
	isIn    func(cells) bool
}

// unlistedClient is the lack of the rows that would count in these columns, but belong to no row of clients.
func unlistedClient(rows string, counts func(cells) bool, columns ...string) summaryLack {
	return summaryLack{lack{rows, "listed client", "the totals in clients leave out"}, columns, func(next cells) bool { return next.client.isStranger && counts(next) }}
}

func (l *loading) noteFolded(rows iter.Seq[cells], lacks []summaryLack) {
	for _, kind := range lacks {
		if !slices.ContainsFunc(kind.columns, l.uses) {
			continue
		}
		count, _ := remember(l.memo, fmt.Sprint(kind.lack, l.scope.ids(), l.version()), nil, func() (count int, _ error) {
			for next := range rows {
				if kind.isIn(next) {
					count++
				}
			}
			return count, nil
		})
		l.noteLack(kind.lack, count, false)
	}
}
