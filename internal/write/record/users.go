package record

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/scalepad/catalog"
)

// WithUserIDs returns a field's value with each user that it names by email named by id, as the record holds it.
// A user who cannot be looked up stays as given.
func (r *Reader) WithUserIDs(ctx context.Context, write *catalog.Write, value any) any {
	if items, isList := value.([]any); isList && write.Users != nil {
		items = slices.Clone(items)
		for i, item := range items {
			items[i] = r.WithUserIDs(ctx, write, item)
		}
		return items
	}
	key, _ := value.(map[string]any)
	email, _ := key["email"].(string)
	if write.Users == nil || email == "" || key["id"] != nil || key["client_key"] != nil {
		return value
	}
	for id, known := range r.Users(ctx, write.Users) {
		if strings.EqualFold(known, email) {
			return map[string]any{"id": id}
		}
	}
	return value
}

// Users returns the emails of the account's users by id, as far as they can be read.
func (r *Reader) Users(ctx context.Context, users *catalog.Source) map[string]string {
	emails := map[string]string{}
	_ = r.scan(ctx, users, users.Arguments, maxListPages, func(user gjson.Result) bool {
		emails[user.Get(users.Key).String()] = user.Get(users.Name).Str
		return true
	})
	return emails
}
