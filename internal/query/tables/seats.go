package tables

import (
	"context"
	"iter"
)

const (
	mfaField        = "authentication.is_mfa_enabled"
	lastActiveField = "activity.last_active_at"
)

// saasUserRows always tells of the seats that may have no MFA, or be idle.
func saasUserRows(ctx context.Context, l *loading) (iter.Seq[*row], error) {
	filter, columns := l.passed(), l.ifAsked("is_admin")
	if filter[mfaField] == false || columns != nil {
		columns = append(columns, "has_mfa")
	}
	if limits, _ := filter[lastActiveField].(map[string]any); limits["gte"] == nil {
		columns = append(columns, "last_active_at")
	}
	return l.listNotingLacks(ctx, saasUserList(), columns...)
}
