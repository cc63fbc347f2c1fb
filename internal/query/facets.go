package query

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/scalepad/filter"
)

// maxFacetBytes bounds a facet's values, so that the share of them in one request fits in an address.
const maxFacetBytes = 8000

// facetsOf returns the filters that divide Lifecycle Manager's devices, and nil for any other source.
// That list has no filter on time, and takes one client at a time. Every device has a value for these filters.
func (r *Reader) facetsOf(source *call.Call) *load.Facets {
	if source.Tool().Operation().ID != "ApiPublicV1AssetsHardwareList" {
		return nil
	}
	return &load.Facets{SortKey: "name", List: func(ctx context.Context) (facets []load.Facet, err error) {
		read, err := r.engine.exec.Source(ctx, r.caller, "scalepad_lm_hardware_metadata_get", nil)
		if err != nil {
			return nil, err
		}
		metadata, err := r.engine.exec.Page(ctx, read, "")
		if err != nil || len(metadata.Records) == 0 {
			return nil, err
		}
		for _, field := range []string{"type", "manufacturer.name", "warranty"} {
			facet := load.Facet{Field: field}
			for _, value := range gjson.Get(metadata.Records[0], `filters.data.#(key=="`+field+`").options.#.value`).Array() {
				if value.Str != "" {
					facet.Values = append(facet.Values, value.Str)
				}
			}
			isTaken := slices.ContainsFunc(source.Conditions(), func(c filter.Condition) bool { return c.Field == field })
			if !isTaken && len(strings.Join(facet.Values, ",")) <= maxFacetBytes {
				facets = append(facets, facet)
			}
		}
		return facets, nil
	}}
}
