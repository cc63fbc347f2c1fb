package tables

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
)

const (
	mfaField        = "authentication.is_mfa_enabled"
	lastActiveField = "activity.last_active_at"
)

// saasUserRows counts the seats that ScalePad's filters leave out for lack of a value. Someone who asks who has no MFA,
// or who is idle, needs to hear of them, and SQL cannot tell of rows that were not loaded.
func saasUserRows(ctx context.Context, l *loading) (iter.Seq[*row], error) {
	from, filter := saasUserList(), l.passed()
	found, err := l.fetch(ctx, from, filter)
	if err != nil {
		return nil, err
	}
	tell := func(column, field string, anyValue ...any) func(context.Context) error {
		return func(ctx context.Context) error {
			lacking, err := remember(l.memo, fmt.Sprint("seats without ", field, l.scope.ids(), filter), found.sets(), func() (int, error) {
				for r := range l.records(found) {
					if r.record.Get(field).Value() == nil { // the whole list was at hand, so SQL counts them itself
						return 0, nil
					}
				}
				return l.countLacking(ctx, from, filter, field, anyValue...)
			})
			if lacking > 0 {
				l.note("The conditions leave out up to %d rows of saas_users that may meet them, as ScalePad has no %s for them.", lacking, column)
			}
			return err
		}
	}
	var steps []func(context.Context) error
	if filter[mfaField] == false {
		steps = append(steps, tell("has_mfa", mfaField, true, false))
	}
	if limits, _ := filter[lastActiveField].(map[string]any); limits != nil && limits["gte"] == nil {
		steps = append(steps, tell("last_active_at", lastActiveField, anyMoment()))
	}
	return l.records(found), l.together(ctx, steps...)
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
