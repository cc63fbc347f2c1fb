package writes_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
)

const meetingOfASeries = `{"meeting":{"id":"m1","title":"Weekly","meeting_type":{"meeting_type_id":"CheckIn"},
	"recurrence":{"pattern":{"type":"Daily","interval":7},"range":{"type":"NoEnd","start_date":"2027-01-04"}}}}`

func TestAnUpdateOfOneMeetingSaysSoToItsSeries(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	inSeries, alone := r.Data().Meetings[0].ID, r.Data().Meetings[1].ID
	r.answer("GET /cs/v1/meetings/"+inSeries, meetingOfASeries)
	s := r.plain()
	s.ok("lm_meetings_update", object{"id": inSeries, "title": "One"})
	s.ok("lm_meetings_update_v2", object{"id": inSeries, "title": "Two", "type": "CheckIn"})
	s.ok("lm_meetings_update", object{"id": alone, "title": "Three"})
	if r.timesSent(`"update_scope":"ThisMeetingOnly"`) != 2 || r.timesSent("recurrence") != 0 {
		t.Errorf("%d of 2 updates kept to their meeting", r.timesSent("ThisMeetingOnly"))
	}
	offer := s.ok("lm_meetings_update", object{"id": inSeries, "title": "All", "update_scope": "ThisAndFuture"})
	contains(t, offer.Get("plan").Str, "may remove some of its meetings, or end it")
}

func TestADeleteOfManyMeetingsClaimsNoUndoOfOneInASeries(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	ids := r.unasked().ok("write", forEach(numbers(21), step("lm_meetings_create_v2", object{"client_key": r.Data().Clients[0].LifecycleID, "title": "Week {{row.n}}"}))).Get("created")
	r.answer("GET /cs/v1/meetings/"+ids.Get("0").Str, meetingOfASeries)
	offer := r.plain().ok("write", forEach("SELECT value AS id FROM json_each('"+ids.Raw+"')", step("lm_meetings_delete", object{"id": "{{row.id}}"})))
	contains(t, offer.Get("plan").Str, "Part of this cannot be undone")
}

func TestNoFullUndoIsClaimedWhereBudgetRolesAreLost(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, initiative := r.unasked(), r.Data().Initiatives[0]
	assets := object{"initiative_id": initiative.ID, "hardware_keys": initiative.Client.Devices[0].ID}
	contains(t, s.planOf(step("lm_initiatives_assets_attach", assets)), "This can be undone.")
	s.ok("lm_initiatives_assets_attach", assets)
	contains(t, s.planOf(step("lm_initiatives_assets_detach", assets)), "can be undone, apart from the budget roles")
	receipt := s.ok("lm_initiatives_assets_detach", assets)
	contains(t, s.undo(receipt).Raw, "does not bring back the budget roles")
	contains(t, s.ok("query", object{"sql": "SELECT status FROM writes WHERE write_id = '" + receipt.Get("write_id").Str + "'"}).Raw, "partly_undone")
	assets["budget_role"] = "Related"
	contains(t, s.planOf(step("lm_initiatives_assets_attach", assets)), "can be undone, apart from the old budget roles")
}

func TestAnUpdatesPlanShowsAClientThatIsNotTheRecords(t *testing.T) {
	t.Parallel()
	r := variedRig(t)
	s, agreement := r.plain(), r.Data().Agreements[0]
	for _, client := range r.Data().Clients[:2] {
		plan := s.planOf(step("lm_agreements_update", object{"agreement_id": agreement.ID, "title": "Renamed", "client_id": client.LifecycleID}))
		if strings.Contains(plan, client.LifecycleID) == (client == agreement.Client) {
			t.Error(plan)
		}
	}
}

func TestAPlanNamesTheClientWhoseIDIsSent(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	clients := r.Data().Clients
	plan := r.plain().planOf(step("lm_goals_create", object{"title": "Ours", "client_key": object{"id": clients[0].LifecycleID, "name": clients[1].Name}}))
	contains(t, plan, fmt.Sprintf("at %q", clients[0].Name))
}

func TestThePlanOfAResumeHoldsTheRowsThatFailedToo(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.plain()
	token := s.ok("write", r.creates("Mixed", 3)).Get("confirm").Str
	r.Inject(sandbox.Fault{Method: http.MethodPost, Status: http.StatusUnprocessableEntity, Times: 2})
	r.Inject(sandbox.Fault{Method: http.MethodPost, Status: http.StatusServiceUnavailable, Times: 1})
	s.fails("write", object{"confirm": token}, fault.OutcomeUnknown, `"failed":2`)
	offer := s.ok("write", object{"resume": token, "again": true})
	contains(t, offer.Get("plan").Str, "Create 3 initiatives", "no known outcome: 1 request")
	s.ok("write", object{"confirm": offer.Get("confirm").Str})
	r.expectMadeOnce("Mixed", 3)
}

func TestExpectingNoRowsSendsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	call := r.creates("Unexpected", 2)
	call["for_each"].(object)["expect"] = 0
	r.unasked().fails("write", call, fault.InvalidArguments, "gave 2 rows")
	r.expectWrites(0)
}

func TestAPlanAndItsUndoNameWhatOnlyScalePadCanSet(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, task := r.unasked(), r.Data().ActionItems[0].ID
	complete := func(is bool) object {
		return step("lm_action_items_completion_status_update", object{"id": task, "is_completed": is})
	}
	s.ok("write", batch(complete(false)))
	contains(t, s.ok("write", batch(complete(true))).Get("plan").Str, "This can be undone.")
	contains(t, s.planOf(step("lm_action_items_update", object{"id": task, "title": "Ours"})), "This can be undone.")
	for _, c := range []struct {
		step object
		lost string
	}{
		{complete(false), "completed_at"},
		{step("lm_action_items_delete", object{"id": task}), "completed_at, created_at and created_by_user_id"},
		{step("lm_notes_delete", object{"id": r.Data().Notes[0].ID}), "created_at and created_by"},
	} {
		receipt := s.ok("write", batch(c.step))
		contains(t, receipt.Get("plan").Str, c.lost)
		contains(t, s.undo(receipt).Get("notes").Raw, "does not bring back the old "+c.lost+",")
	}
}

func TestALostCreateDoesNotClaimWhatAnotherToolMade(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	meeting := object{"client_key": r.Data().Clients[0].LifecycleID, "title": "Kickoff", "starts_at": "2027-03-01T10:00:00Z", "ends_at": "2027-03-01T11:00:00Z"}
	r.failNext(http.MethodPost)
	lost := s.fails("lm_meetings_create", meeting, fault.OutcomeUnknown)
	again := batch(step("lm_meetings_create_v2", meeting))
	again["again"] = true
	s.ok("write", again)
	s.fails("write", object{"undo": lost.Get("details.write_id").Str}, fault.InvalidArguments, "it is not known whether")
}
