package tables

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
)

// This file counts the records that ScalePad's filters leave out for lack of a value. SQL cannot tell of rows that were not loaded.

// ifAsked returns the columns unless another table only draws on this one, whose reader has written no condition on them.
func (l *loading) ifAsked(columns ...string) []string {
	if l.table.Name != l.trail.table {
		return nil
	}
	return columns
}

// listNotingLacks reads a table's own list. For each of the columns whose filter is sent, it notes how many records have no value there.
func (l *loading) listNotingLacks(ctx context.Context, from list, columns ...string) (iter.Seq[*row], error) {
	filter := l.passed()
	if l.ifAsked(columns...) != nil && l.isCachedForAll(ctx, from, nil) { // SQL counts them itself, with no request
		filter = nil
	}
	found, err := l.fetch(ctx, from, filter)
	if err != nil {
		return nil, err
	}
	var steps []func(context.Context) error
	for _, name := range columns {
		column := l.table.Column(name)
		if filter[column.field] != nil {
			steps = append(steps, func(ctx context.Context) error { return l.noteLacking(ctx, found, filter, column) })
		}
	}
	return l.records(found), l.together(ctx, steps...)
}

func (l *loading) noteLacking(ctx context.Context, found batches, filter map[string]any, column *Column) error {
	conditions, field, what := []any{true, false}, column.field, column.Name
	if column.Type == Moment {
		conditions = []any{anyMoment()}
	} else if column.Values != nil { // a count cannot tell a missing label from a new one
		conditions, what = []any{anyOf(column.Values)}, "familiar "+what
	}
	lacking, err := remember(l.memo, fmt.Sprint(l.table.Name, " without ", field, l.scope.ids(), filter), found.sets(), func() (int, error) {
		for r := range l.records(found) {
			if r.record.Get(field).Value() == nil { // a wider read was at hand, so SQL counts them itself
				return 0, nil
			}
		}
		return l.countLacking(ctx, found.from, filter, field, conditions...)
	})
	if lacking > 0 {
		l.note("The conditions leave out up to %d rows of %s that may meet them, as ScalePad has no %s for them.", lacking, l.table.Name, what)
	}
	return err
}

// anyMoment is a filter that every real date passes.
func anyMoment() map[string]any { return map[string]any{"gte": "1990-01-01T00:00:00Z"} }

// countLacking counts the records that pass the rest of a filter, and whose field passes none of the given conditions.
// It is 0 where ScalePad gives no totals.
func (l *loading) countLacking(ctx context.Context, from list, filter map[string]any, field string, conditions ...any) (int, error) {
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
	return lacking, nil
}
