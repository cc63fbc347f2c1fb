package record

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
)

// Own is what a write itself attached to a record that it created.
type Own struct {
	IDs   []string // as IDsIn gives them
	Lists []string // those that it filled without learning the ids
}

// Dependents reads some of a record's dependent lists, and counts what each holds besides own, as in "comments (2)".
// What it found stands even if another list could not be read.
func (r *Reader) Dependents(ctx context.Context, ref Ref, lists []catalog.Dependent, own Own) (found []string, err error) {
	return r.gained(ctx, ref, lists, own, nil)
}

// Sizes returns how many items each of these dependent lists holds besides own. It leaves out a list that cannot be read.
func (r *Reader) Sizes(ctx context.Context, ref Ref, lists []catalog.Dependent, own Own) map[string]int {
	sizes := map[string]int{}
	counts, errs := r.count(ctx, ref, lists, own)
	for i, list := range lists {
		if errs[i] == nil {
			sizes[list.What] = counts[i]
		}
	}
	return sizes
}

// Gained reads again the lists whose Sizes are known, and counts what each has gained.
func (r *Reader) Gained(ctx context.Context, ref Ref, sizes map[string]int) (found []string, err error) {
	lists := slices.DeleteFunc(slices.Clone(ref.Kind.Dependents), func(list catalog.Dependent) bool {
		_, known := sizes[list.What]
		return !known
	})
	return r.gained(ctx, ref, lists, Own{}, sizes)
}

func (r *Reader) gained(ctx context.Context, ref Ref, lists []catalog.Dependent, own Own, sizes map[string]int) (found []string, err error) {
	counts, errs := r.count(ctx, ref, lists, own)
	for i, list := range lists {
		if n := counts[i] - sizes[list.What]; n > 0 {
			found = append(found, fmt.Sprintf("%s (%d)", list.What, n))
		}
	}
	return found, cmp.Or(errs...)
}

func (r *Reader) count(ctx context.Context, ref Ref, lists []catalog.Dependent, own Own) (counts []int, errs []error) {
	counts, errs = make([]int, len(lists)), make([]error, len(lists))
	Each(len(lists), func(i int) {
		if slices.Contains(own.Lists, lists[i].What) {
			return
		}
		source := lists[i].Source
		source.At = strings.ReplaceAll(source.At, "$id", strconv.Quote(ref.ID))
		err := r.scan(ctx, &source, ref.fill(source.Arguments), maxListPages, func(item gjson.Result) bool {
			if !IsBlank(item.Value()) && !isAmong(item, own.IDs) {
				counts[i]++
			}
			return true
		})
		if kind := fault.KindOf(err); kind != fault.OK && kind != fault.NotFound && kind != fault.NotSubscribed {
			errs[i] = fault.From(err).In("reading its %s", lists[i].What)
		}
	})
	return counts, errs
}

// isAmong reports whether an item has one of the ids. If it has an id of its own, those of other records in it do not count.
func isAmong(item gjson.Result, ids []string) bool {
	names := []string{item.Get("id").String(), item.Get("email").Str, item.Get("unique_key.serial_number").Str}
	switch {
	case !item.IsObject():
		names = []string{item.String()}
	case names[0] == "":
		for key, value := range item.ForEach {
			if strings.HasSuffix(key.Str, "_id") {
				names = append(names, value.String())
			}
		}
	}
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(ids, strings.ToLower(name)) })
}

// IDsIn returns, in lower case, the ids, emails and serial numbers by which a request or an answer names records.
func IDsIn(value gjson.Result) []string { return appendIDs(nil, "", value) }

func appendIDs(ids []string, name string, value gjson.Result) []string {
	if value.Type != gjson.JSON {
		last := name[strings.LastIndexByte(name, '_')+1:]
		if value.String() != "" && slices.Contains([]string{"id", "ids", "email", "number"}, last) {
			ids = append(ids, strings.ToLower(value.String()))
		}
		return ids
	}
	for key, inner := range value.ForEach {
		ids = appendIDs(ids, cmp.Or(key.Str, name), inner)
	}
	return ids
}
