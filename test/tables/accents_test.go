package tables_test

import (
	"strings"
	"testing"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
)

// ScalePad's own text filters can miss accents, so SQL must compare text itself.
func TestTextInAWhereIsNeverSentToScalePad(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 3, Devices: 30, Tidy: true}, nil)
	r.box.Edit(func(m *msp.MSP) { m.Devices[0].Client.Name, m.Devices[0].Name = "Zoë's Crêpes", "CAFÉ-PC" })
	r.want(t, "SELECT name FROM devices WHERE client = 'Zoe''s Crepes' AND name = 'cafe-pc'", []any{"CAFÉ-PC"})
	r.want(t, "SELECT name FROM devices WHERE client LIKE '%crepe%' AND name LIKE 'cafe%'", []any{"CAFÉ-PC"})
	answer := r.OK(t, queryTool, object{"sql": "SELECT name FROM d WHERE name = 'cafe-pc'", "sources": []any{object{"name": "d", "tool": "scalepad_core_hardware_assets_list"}}})
	if !strings.Contains(answer, `[["CAFÉ-PC"]]`) {
		t.Errorf("over a source: got %s", answer)
	}
	if routes := strings.ToLower(r.routes()); strings.Contains(routes, "zoe") || strings.Contains(routes, "crepe") || strings.Contains(routes, "cafe") {
		t.Errorf("text was sent:\n%s", routes)
	}
}

func TestASearchThatFindsNothingSaysWhatToTry(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 3, Devices: 30, Tidy: true}, nil)
	r.box.Edit(func(m *msp.MSP) { m.Devices[0].Name = "CAFÉ-PC" })
	for search, wantsAdvice := range map[string]bool{"cafe": true, "CAFÉ": false} {
		if got := r.OK(t, "scalepad_lm_hardware_list", object{"search": search}); strings.Contains(got, "ignores accents") != wantsAdvice {
			t.Errorf("%s: got %.300s", search, got)
		}
	}
	empty := startRewritten(t, "UTC", rewrites{"/goal-templates": only(t, "[]")})
	if got := empty.OK(t, "scalepad_lm_goal_templates_list", `{"filter":{"title":"cont:resume"}}`); !strings.Contains(got, "ignores accents") {
		t.Errorf("a list without pages: got %.300s", got)
	}
}
