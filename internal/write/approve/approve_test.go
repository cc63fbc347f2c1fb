package approve_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/sethvargo/go-envconfig"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/scalepad"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/telemetry"
	"scalepad-mcp/internal/write/approve"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/plan"
)

// planOf plans one write with no key, so that nothing can be read or sent.
func planOf(t *testing.T, tool string, arguments map[string]any) *plan.Plan {
	t.Helper()
	cfg, err := config.Load(t.Context(), envconfig.MapLookuper(map[string]string{"SCALEPAD_BASE_URL": "http://127.0.0.1:9", "QUOTER_BASE_URL": "http://127.0.0.1:9"}))
	if err != nil {
		t.Fatal(err)
	}
	client, err := scalepad.New(cfg, telemetry.Discard())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	step := &journal.Step{Request: journal.Request{Tool: tool, Template: arguments}, Status: journal.NotTried}
	planned, err := plan.NewPlanner(call.New(cfg, catalog.Load(), client, telemetry.Discard()), access.Local(cfg), false).
		Make(t.Context(), &journal.Write{Rows: []*journal.Row{{Steps: []*journal.Step{step}}}})
	if err != nil {
		t.Fatal(err)
	}
	planned.Token, planned.Call = "token", "call"
	return planned
}

func TestWhoMustSayYes(t *testing.T) {
	rename := planOf(t, "lm_goals_update", map[string]any{"id": "g", "title": "New"})
	erase := planOf(t, "lm_goals_update", map[string]any{"id": "g", "clear": "description_json"})
	remove := planOf(t, "lm_goals_delete", map[string]any{"id": "g"})
	for _, c := range []struct {
		confirm config.Confirm
		consent approve.Consent
		want    [3]approve.Approver // to rename, to erase and to delete
	}{
		{config.ConfirmAll, approve.ByAsking, [3]approve.Approver{approve.User, approve.User, approve.User}},
		{config.ConfirmAll, approve.ByToken, [3]approve.Approver{approve.Nobody, approve.Caller, approve.Caller}},
		{config.ConfirmDestructive, approve.ByAsking, [3]approve.Approver{approve.Nobody, approve.User, approve.User}},
		{config.ConfirmAll, approve.InAdvance, [3]approve.Approver{}},
		{config.ConfirmNone, approve.ByAsking, [3]approve.Approver{}},
	} {
		for i, planned := range []*plan.Plan{rename, erase, remove} {
			if approved, got := approve.NewGate(c.confirm).Submit(planned, c.consent); got != c.want[i] || (approved.Plan() != nil) != (got == approve.Nobody) {
				t.Errorf("%+v, plan %d: got %d", c, i, got)
			}
		}
	}
}

func TestAYesHoldsOnceForItsOwnPlan(t *testing.T) {
	planned := planOf(t, "lm_goals_delete", map[string]any{"id": "g"})
	for name, c := range map[string]struct {
		first       func(*approve.Gate)
		token, call string
		approver    approve.Approver
		holds       bool
	}{
		"just in time":              {func(*approve.Gate) { time.Sleep(approve.Lifetime - time.Second) }, "token", "call", approve.User, true},
		"expired":                   {func(*approve.Gate) { time.Sleep(approve.Lifetime) }, "token", "call", approve.User, false},
		"used":                      {func(g *approve.Gate) { g.Redeem("token", approve.User, "call") }, "token", "call", approve.User, false},
		"declined":                  {func(g *approve.Gate) { g.Withdraw("token") }, "token", "call", approve.User, false},
		"another token":             {func(*approve.Gate) {}, "other", "call", approve.User, false},
		"another call":              {func(*approve.Gate) {}, "token", "other", approve.User, false},
		"the model, for its user":   {func(*approve.Gate) {}, "token", "call", approve.Caller, false},
		"withdrawn for newer plans": {func(g *approve.Gate) { crowd(g, *planned) }, "token", "call", approve.User, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			gate := approve.NewGate(config.ConfirmAll)
			gate.Submit(planned, approve.ByAsking)
			c.first(gate)
			if _, holds := gate.Redeem(c.token, c.approver, c.call); holds != c.holds {
				t.Errorf("%s: got %v", name, holds)
			}
		})
	}
}

func crowd(gate *approve.Gate, other plan.Plan) {
	other.Token = "newer"
	for range approve.MaxWaiting {
		gate.Submit(&other, approve.ByAsking)
	}
}
