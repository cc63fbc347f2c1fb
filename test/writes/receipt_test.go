package writes_test

import (
	"strings"
	"testing"

	"scalepad-mcp/test/harness"
)

func TestAReceiptSaysSoOnlyIfTheUserApproved(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	for _, era := range harness.Eras() {
		s := r.asked(era, func(string) bool { return true })
		contains(t, s.ok("write", r.creates("Asked", 1)).Raw, `"approved":"by the user"`)
		contains(t, s.ok("lm_initiatives_priority_update", object{"id": r.Data().Initiatives[0].ID, "priority": "High"}).Raw, `"_approved":"by the user"`)
	}
	s := r.plain()
	confirmed := s.ok("write", object{"confirm": s.ok("write", r.creates("Token", 1)).Get("confirm").Str})
	if confirmed.Get("approved").Exists() || r.unasked().ok("write", r.creates("Unasked", 1)).Get("approved").Exists() {
		t.Error("a receipt claims an approval that the server did not get from the user")
	}
}

func TestAReceiptGivesEachNoteOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	receipt := r.unasked().ok("write", forEach("SELECT client FROM devices WHERE warranty_ends_on < '2100-01-01' LIMIT 1",
		step("lm_initiatives_create", object{"client": "{{row.client}}", "name": "Ours"})))
	if plan := receipt.Get("plan").Str; plan == "" || strings.Contains(plan, "for_each: ") || !strings.Contains(receipt.Get("notes").Raw, "for_each: ") {
		t.Errorf("the receipt is %s", receipt.Raw)
	}
}
