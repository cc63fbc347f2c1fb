package writes_test

import (
	"testing"

	"scalepad-mcp/test/harness"
)

func TestAPlanAndTheTablesAgreeOnADueDate(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	id := r.Data().ActionItems[0].ID
	for zone, tests := range map[string][]struct{ given, shown, dueOn string }{
		"America/Los_Angeles": {
			{"2026-11-25T00:00:00Z", "2026-11-25", "2026-11-25"},
			{"2026-11-24", "2026-11-24 00:00 PST", "2026-11-24"},
			{"2027-03-15 17:00", "2027-03-15 17:00 PDT", "2027-03-15"},
			{"2027-03-16T17:00:00-07:00", "2027-03-16 17:00 PDT", "2027-03-16"},
		},
		"Asia/Tokyo": {
			{"2026-11-25T23:59:59Z", "2026-11-25", "2026-11-25"},
			{"2027-03-15 08:59:59", "2027-03-15 08:59 JST", "2027-03-15"},
			{"2027-03-16 09:00", "2027-03-16", "2027-03-16"},
		},
	} {
		s := r.start(harness.Env{"MCP_CONFIRM": "none", "MCP_TIME_ZONE": zone}, harness.Client{})
		for _, test := range tests {
			move := object{"id": id, "due_at": test.given}
			contains(t, s.planOf(step("lm_action_items_update", move)), `→ "`+test.shown+`"`)
			s.ok("lm_action_items_update", move)
			contains(t, s.planOf(step("lm_action_items_update", object{"id": id, "clear": []string{"due_at"}})), `"`+test.shown+`" →`)
			if got := s.ok("query", object{"sql": "SELECT due_on FROM tasks WHERE task_id = '" + id + "'", "refresh": true}).Get("rows.0.0").Str; got != test.dueOn {
				t.Errorf("%s in %s is due on %q, want %s", test.given, zone, got, test.dueOn)
			}
		}
	}
}
