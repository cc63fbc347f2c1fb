package writes_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
)

func budget(id string) object {
	return object{"id": id, "budget_line_items": []object{{"label": "Switch", "cost_subunits": 90000, "cost_type": "Fixed"}}}
}

func quarter(id string) object {
	return object{"id": id, "fiscal_quarter": object{"year": 2100, "quarter": 3}}
}

func exactDates(id string) object {
	return object{"id": id, "target_start_date": "2100-07-01", "target_end_date": "2100-07-06", "target_precision": "Day"}
}

func (r *rig) newest() *msp.Initiative { return r.Data().Initiatives[len(r.Data().Initiatives)-1] }

func (r *rig) reassign(initiative *msp.Initiative) {
	r.Edit(func(data *msp.MSP) {
		if initiative.Owner != data.Members[0] {
			initiative.Owner = data.Members[0]
		} else {
			initiative.Owner = data.Members[1]
		}
	})
}

func TestUndoLeavesANewOwnerOfARecordWhoseRowStopped(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	for _, resumed := range []bool{false, true} {
		r.Inject(sandbox.Fault{PathContains: "/priority", Status: http.StatusUnprocessableEntity, Times: 1})
		id := s.fails("write", r.creates(fmt.Sprint(resumed), 1), fault.Rejected).Get("details.write_id").Str
		if r.reassign(r.newest()); resumed {
			s.ok("write", object{"resume": id})
		}
		s.fails("write", object{"undo": id}, fault.InvalidArguments, "since changed its assigned_user_id")
	}
}

func TestAResumeLeavesABudgetThatSomeoneGaveTheNewRecord(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	write := batch(step("lm_initiatives_create", object{"client_key": r.Data().Clients[0].LifecycleID, "name": "Ours"}),
		step("lm_initiatives_budget_update", budget("{{step1.id}}")))
	r.Inject(sandbox.Fault{PathContains: "/budget", Status: http.StatusUnprocessableEntity, Times: 1})
	s.fails("write", write, fault.Rejected)
	initiative := r.newest()
	r.Edit(func(*msp.MSP) {
		initiative.Budget = []msp.BudgetLine{{ID: "1", Label: "Theirs", Cents: 5, CostType: "Fixed"}}
	})
	if s.fails("write", write, fault.NotConfirmed, "budget_line_items has been set"); initiative.Budget[0].Label != "Theirs" {
		t.Errorf("%+v", initiative.Budget)
	}
}

func TestAnUndosPlanShowsWhatItCannotCompare(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	create := func(name string) string {
		return s.ok("lm_initiatives_create", object{"client_key": r.Data().Clients[0].LifecycleID, "name": name}).Get("write_id").Str
	}
	planOfUndo := func(id string) string { return r.plain().ok("write", object{"undo": id}).Get("plan").Str }
	if plan := planOfUndo(create("Read")); plan == "" || strings.Contains(plan, "read back") {
		t.Errorf("plan: %s", plan)
	}
	r.Inject(sandbox.Fault{Method: http.MethodGet, PathContains: "/initiatives/", Status: http.StatusNotFound, Times: 1})
	id := create("Unread")
	if plan := planOfUndo(id); strings.Contains(plan, `: "`+r.Data().Clients[0].LifecycleID) {
		t.Errorf("the client counts as a value that the write did not set: %s", plan)
	}
	r.reassign(r.newest())
	contains(t, planOfUndo(id), `Check initiative "Unread"`, "was not read back", `The write did not set assigned_user_id: "`)
}

func TestUndoLeavesAMemberThatSomeoneAddedToABudgetLine(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, initiative := r.unasked(), r.Data().Initiatives[0]
	receipt := s.ok("lm_initiatives_budget_update", budget(initiative.ID))
	r.Edit(func(*msp.MSP) { initiative.Budget[0].ProductID = "theirs" })
	s.fails("write", object{"undo": receipt.Get("write_id").Str}, fault.InvalidArguments, "since changed its budget_line_items")
}

func TestUndoOfACreateSeesAnyLaterEdit(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	write := batch(step("lm_initiatives_create", object{"client_key": r.Data().Clients[0].LifecycleID, "name": "Ours"}),
		step("lm_initiatives_schedule_update", quarter("{{step1.id}}")), step("lm_initiatives_budget_update", budget("{{step1.id}}")),
		step("lm_initiatives_priority_update", object{"id": "{{step1.id}}", "priority": "High"}))
	edits := map[string]func(*msp.Initiative){
		"fiscal_quarter":    func(i *msp.Initiative) { s.ok("lm_initiatives_schedule_update", exactDates(i.ID)) },
		"budget_line_items": func(i *msp.Initiative) { r.Edit(func(*msp.MSP) { i.Budget[0].ProductID = "theirs" }) },
		"assigned_user_id":  r.reassign,
	}
	s.undo(s.ok("write", write))
	for field, edit := range edits {
		receipt := s.ok("write", write)
		edit(r.newest())
		s.fails("write", object{"undo": receipt.Get("write_id").Str}, fault.InvalidArguments, "since changed its "+field)
	}

	// The edit comes while the row is unfinished, and the reads after its steps have worked or failed.
	delete(edits, "assigned_user_id")
	edits["nothing"] = nil
	for _, failedReads := range []bool{false, true} {
		for field, edit := range edits {
			r.Inject(sandbox.Fault{PathContains: "/priority", Status: http.StatusUnprocessableEntity, Times: 1})
			if failedReads {
				r.Inject(sandbox.Fault{Method: http.MethodGet, PathContains: "/initiatives/", Status: http.StatusNotFound, Times: 2})
			}
			id := s.fails("write", write, fault.Rejected).Get("details.write_id").Str
			if edit == nil {
				s.ok("write", object{"undo": id})
				continue
			}
			edit(r.newest())
			s.ok("write", object{"resume": id})
			s.fails("write", object{"undo": id}, fault.InvalidArguments, "since changed its "+field)
		}
	}
}

func TestAPlanShowsOnlyWhatChanges(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, task, initiative := r.unasked(), r.Data().ActionItems[0], r.Data().Initiatives[0].ID
	plan := s.planOf(step("lm_action_items_update", object{"id": task.ID, "title": task.Title, "due_at": "2100-01-01"}))
	if contains(t, plan, "(no change to title)", "due_at: "); strings.Contains(plan, "title: ") {
		t.Error(plan)
	}
	s.ok("lm_initiatives_schedule_update", quarter(initiative))
	contains(t, s.planOf(step("lm_initiatives_schedule_update", quarter(initiative))), "(no change to fiscal_quarter)")
	s.ok("lm_initiatives_schedule_update", exactDates(initiative))
	contains(t, s.planOf(step("lm_initiatives_schedule_update", quarter(initiative))), `removes {target_end_date: "2100-07-06"`)
}

func TestDroppingAMemberOfABudgetLineIsAnErasure(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, initiative := r.plain(), r.Data().Initiatives[0]
	r.Edit(func(*msp.MSP) {
		initiative.Budget = []msp.BudgetLine{{ID: "1", Label: "Switch", Cents: 5, CostType: "Fixed"}}
	})
	s.ok("lm_initiatives_budget_update", budget(initiative.ID))
	r.expectWrites(1)
	r.Edit(func(*msp.MSP) { initiative.Budget[0].ProductID = "theirs" })
	contains(t, s.ok("lm_initiatives_budget_update", budget(initiative.ID)).Get("plan").Str, "Erases", `removes {Switch: {product_id: "theirs"}}`)
	r.expectWrites(0)

	// Two lines with one label change places, and lose nothing.
	r.Edit(func(*msp.MSP) {
		initiative.Budget = append(initiative.Budget, msp.BudgetLine{ID: "2", Label: "Switch", Cents: 5, CostType: "Fixed"})
	})
	s.ok("lm_initiatives_budget_update", object{"id": initiative.ID, "budget_line_items": []object{
		{"label": "Switch", "cost_subunits": 5, "cost_type": "Fixed"}, {"label": "Switch", "cost_subunits": 90000, "cost_type": "Fixed", "product_id": "theirs"},
	}})
	r.expectWrites(1)
}

func TestUndoOfAnOverrideSaysWhichStepItMayNotSend(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	receipt := s.ok("lm_hardware_overrides_update", object{"hardware_asset_id": r.Data().Clients[0].Devices[0].ID, "warranty_expiry_date": "2100-01-31"})
	contains(t, s.undo(receipt).Get("plan").Str, "warranty_expiry_date: (the synced value) → ", "sent only if the synced value differs")
}

func TestUndoLeavesAQuoteWhoseSectionSomeoneHasRenamed(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, data := r.unasked(), r.Data()
	write := batch(
		step("quoter_quotes_create", object{"name": "Ours", "template_id": draft(data).TemplateID, "contact": object{"email": data.Quoter["contacts"][0]["billing_email"], "client_name": "A client"}}),
		step("quoter_quotes_create_section", object{"quote_id": "{{step1.id}}", "items": []object{{"name": "Ours"}}}),
		step("quoter_quotes_create_section_line_item", object{"quote_id": "{{step1.id}}", "section_id": "{{step2.sections.0.id}}",
			"items": object{"name": "Switch", "category": data.Quoter["categories"][0]["id"], "quantity_decimal": "2", "unit_price_decimal": "5"}}))
	s.undo(s.ok("write", write))
	receipt := s.ok("write", write)
	r.Edit(func(data *msp.MSP) { data.Quotes[len(data.Quotes)-1].Sections[0].Name = "Theirs" })
	s.fails("write", object{"undo": receipt.Get("write_id").Str}, fault.InvalidArguments, "since changed its name")
}

func TestUndoRestoresAMeetingsTimesTogetherOrNotAtAll(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, meeting := r.unasked(), r.Data().Meetings[0]
	title := meeting.Title
	receipt := s.ok("lm_meetings_update", object{"id": meeting.ID, "title": "Ours", "starts_at": "2100-01-01T10:00:00Z", "ends_at": "2100-01-01T11:00:00Z"})
	s.ok("lm_meetings_update", object{"id": meeting.ID, "ends_at": "2100-01-01T12:00:00Z"})
	if contains(t, s.undo(receipt).Raw, "its starts_at goes with its ends_at"); meeting.StartsAt.Year() != 2100 || meeting.Title != title {
		t.Errorf("%q starts at %v", meeting.Title, meeting.StartsAt)
	}
}

func TestAnApprovedQuarterLeavesDatesThatWereSetWhileItWaited(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, initiative := r.plain(), r.Data().Initiatives[0]
	s.ok("lm_initiatives_schedule_update", quarter(initiative.ID))
	offer := s.ok("lm_initiatives_schedule_update", object{"id": initiative.ID, "clear": []string{"fiscal_quarter"}})
	s.ok("lm_initiatives_schedule_update", exactDates(initiative.ID))
	if s.fails("write", object{"confirm": offer.Get("confirm").Str}, fault.NotConfirmed, "after the plan read it"); initiative.Schedule.Precision != "Day" {
		t.Errorf("%+v", initiative.Schedule)
	}
}

func TestABatchSaysInHowManyRecordsABlankWasIgnored(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	tasks := r.Data().ActionItems
	contains(t, r.plain().planOf(
		step("lm_action_items_update", object{"id": tasks[0].ID, "title": "Ours", "due_at": nil}),
		step("lm_action_items_update", object{"id": tasks[1].ID, "due_at": nil})), "keep their values: due_at in 1 record.")
}
