package main

import (
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"scalepad-mcp/internal/scalepad/catalog"
)

func TestNewOperation(t *testing.T) {
	const list = `"responses":{"200":{"description":"","content":{"application/json":{"schema":
		{"type":"object","properties":{"data":{"type":"array","items":{"type":"object"}}}}}}}}`
	const empty = `"responses":{"204":{"description":""}}`
	for _, test := range []struct{ paths, want string }{
		{`"/core/v1/spare-parts":{"get":{"x-effect":"read",` + list + `}}`, "scalepad_core_spare_parts_list"},
		{`"/core/v1/parts/{id}":{"delete":{"x-effect":"delete",` + empty + `}}`, "scalepad_core_parts_delete"},
		{`"/core/v1/parts/{id}/archive":{"post":{"x-effect":"update",` + empty + `}}`, "scalepad_core_parts_archive"},
		{`"/core/v1/parts":{"get":{` + list + `}}`, `GET /core/v1/parts: x-effect is ""`},
		{`"/core/v1/parts":{"put":{"x-effect":"update",` + empty + `},"patch":{"x-effect":"update",` + empty + `}}`, "also names PATCH /core/v1/parts"},
		{`"/core/v1/` + strings.Repeat("long", 9) + `":{"get":{"x-effect":"read",` + list + `}}`, "fit in 50 characters"},
	} {
		document, err := openapi3.NewLoader().LoadFromData([]byte(`{"openapi":"3.0.3","paths":{` + test.paths + `}}`))
		if err != nil {
			t.Fatal(err)
		}
		tools, err := compile(map[catalog.Domain]*openapi3.T{catalog.Core: document}, &overlay{Verbs: []string{"archive"}})
		wantsName := strings.HasPrefix(test.want, catalog.NamePrefix)
		if wantsName && (err != nil || tools[0].Name != test.want) || !wantsName && (err == nil || !strings.Contains(err.Error(), test.want)) {
			t.Errorf("%.50s: got %v (%v), want %s", test.paths, tools, err, test.want)
		}
	}
}

func TestKeptNameNeedsItsRoute(t *testing.T) {
	_, err := compile(nil, &overlay{kept: map[string][]string{"GET /core/v1/gone": {"scalepad_core_gone_list"}}})
	if err == nil || !strings.Contains(err.Error(), "scalepad_core_gone_list") {
		t.Errorf("got %v", err)
	}
}
