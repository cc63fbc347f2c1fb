package record

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/scalepad/catalog"
)

// WithIDs returns a field's value with each person that it names by email named by id, as the record holds it.
// A contact is looked up in the record's own list, and a user among the account's users. Anyone who is not found stays as given.
func (r *Reader) WithIDs(ctx context.Context, write *catalog.Write, field catalog.WriteField, current Record, value any) any {
	if items, isList := value.([]any); isList {
		items = slices.Clone(items)
		for i, item := range items {
			items[i] = r.WithIDs(ctx, write, field, current, item)
		}
		return items
	}
	if name, isText := value.(string); isText { // ControlMap takes an owner's display name too, and Value gives the email
		for _, person := range current.Get(field.From).Array() {
			if email := person.Get("email").Str; person.IsObject() && email != "" && strings.EqualFold(person.Get("name").Str, strings.TrimSpace(name)) {
				return email
			}
		}
	}
	key, _ := value.(map[string]any)
	email, _ := key["email"].(string)
	if email == "" || !IsBlank(key["id"]) {
		return value
	}
	if list, holdsIDs := strings.CutSuffix(field.From, ".#.id"); holdsIDs {
		people := slices.DeleteFunc(current.Get(list).Array(), func(person gjson.Result) bool {
			return !strings.EqualFold(person.Get("email").Str, strings.TrimSpace(email))
		})
		if len(people) == 1 {
			return map[string]any{"id": people[0].Get("id").String()}
		}
		return value
	}
	if write.Users == nil || key["client_key"] != nil {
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
