package record

import (
	"context"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/scalepad/catalog"
)

// Amounts reads the amounts of a parent's children, by AmountKey. It returns nil if they cannot all be read.
func (r *Reader) Amounts(ctx context.Context, family *catalog.Family, parentID string) map[string]string {
	amounts, _ := r.ReadAmounts(ctx, family, parentID)
	return amounts
}

// ReadAmounts is Amounts with the error of a read that failed.
func (r *Reader) ReadAmounts(ctx context.Context, family *catalog.Family, parentID string) (map[string]string, error) {
	if family.Lists == nil {
		return nil, nil
	}
	amounts := map[string]string{}
	for _, list := range family.Lists {
		if err := r.scan(ctx, &list, Ref{ID: parentID}.fill(list.Arguments), maxListPages, func(child gjson.Result) bool {
			for _, path := range family.Amounts {
				if amount := child.Get(path).String(); amount != "" {
					amounts[AmountKey(child.Get(list.Key).String(), path)] = amount
				}
			}
			return true
		}); err != nil {
			return nil, err
		}
	}
	return amounts, nil
}

// AmountKey names one amount of one child.
func AmountKey(childID, path string) string { return childID + " " + path }

// Qualifiers reads the values of a parent that govern its children's amounts, by name.
func (r *Reader) Qualifiers(ctx context.Context, family *catalog.Family, parentID string) (map[string]any, error) {
	parent := r.One(ctx, Ref{Kind: &catalog.Record{Noun: family.Noun, One: family.Read}, ID: parentID})
	values := map[string]any{}
	for _, name := range family.Qualifiers {
		values[name], _ = parent.Decoded(name)
	}
	return values, parent.Err
}
