package search

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
)

// named returns the tools that the query points to by name, and by its first path or URL.
func (x *Index) named(query string) []*catalog.Tool {
	var tools []*catalog.Tool
	method, sawPath := "", false
	for field := range strings.FieldsSeq(strings.ToLower(query)) {
		field = strings.Trim(field, "\"'`(),.?")
		if tool, ok := x.catalog.Lookup(catalog.NamePrefix + catalog.ShortName(field)); ok {
			tools = append(tools, tool)
		} else if address, err := url.Parse(field); err == nil && !sawPath && strings.Count(address.Path, "/") > 1 {
			sawPath = true
			tools = append(tools, x.atPath(method, "/"+strings.Trim(address.Path, "/"))...)
		}
		method = strings.ToUpper(field)
	}
	return tools
}

// atPath returns the tools whose route matches the path: the closest route
// first, then the method that was asked for, then GET.
func (x *Index) atPath(method, path string) []*catalog.Tool {
	var tools []*catalog.Tool
	for _, tool := range x.catalog.Tools() {
		if matchesRoute(tool.Path, path) {
			tools = append(tools, tool)
		}
	}
	distance := func(tool *catalog.Tool) int {
		const methodRanks = 3
		rank := slices.Index([]string{method, http.MethodGet, tool.Method}, tool.Method)
		return strings.Count(tool.Path, "{")*methodRanks + rank
	}
	slices.SortStableFunc(tools, func(a, b *catalog.Tool) int { return distance(a) - distance(b) })
	return tools
}

func matchesRoute(route, path string) bool {
	for route != "" && path != "" {
		var wanted, given string
		wanted, route, _ = strings.Cut(route, "/")
		given, path, _ = strings.Cut(path, "/")
		if wanted != given && !strings.HasPrefix(wanted, "{") {
			return false
		}
	}
	return route == path
}
