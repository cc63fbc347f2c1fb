package record

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
)

// Matching names the records that a write's filters choose. unchecked holds the given filters that may rule out more of them.
func (r *Reader) Matching(ctx context.Context, matches *catalog.Matches, arguments map[string]any) (names []string, unchecked []string, err error) {
	wanted := map[string]string{}
	for name, paths := range matches.By {
		if text, given := schema.Text(arguments[name]); given && len(paths) == 0 {
			unchecked = append(unchecked, name)
		} else if given {
			wanted[name] = text
		}
	}
	err = r.scan(ctx, &matches.Source, matches.Arguments, maxListPages, func(row gjson.Result) bool {
		for name, text := range wanted {
			at := slices.IndexFunc(matches.By[name], func(path string) bool { return row.Get(path).String() != "" })
			if at < 0 || !strings.EqualFold(row.Get(matches.By[name][at]).String(), text) {
				return true
			}
		}
		var parts []string
		for _, part := range row.Get(matches.Name).Array() {
			parts = append(parts, part.String())
		}
		names = append(names, strings.Join(parts, " / "))
		return true
	})
	slices.Sort(unchecked)
	return names, unchecked, err
}
