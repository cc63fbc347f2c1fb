package writes_test

import (
	"net/http"
	"testing"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/write/journal"
)

// age makes the journal's requests look as if they were sent and had failed this long ago.
func (r *rig) age(by time.Duration) {
	db, err := journal.Format().Open(r.t.Context(), r.env["MCP_STATE_DIR"])
	if err != nil {
		r.t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(`UPDATE steps SET detail = json_replace(detail, '$.sent_at', ?1, '$.failed_at', ?1)`, time.Now().Add(-by).Format(time.RFC3339)); err != nil {
		r.t.Fatal(err)
	}
}

func TestACreateThatShowsUpLateIsNotMadeTwice(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, call := r.plain(), r.creates("Lagging", 6)
	r.Inject(sandbox.Fault{Method: http.MethodPost, Status: http.StatusServiceUnavailable, Times: 2})
	stopped := s.fails("write", object{"confirm": s.ok("write", call).Get("confirm").Str}, fault.OutcomeUnknown, `\"again\":true`)
	id := stopped.Get("details.resume").Str
	r.age(time.Hour)
	r.requests()
	s.fails("write", call, fault.OutcomeUnknown)
	s.fails("write", object{"resume": id}, fault.OutcomeUnknown)
	r.expectWrites(0)

	// ScalePad makes one of the two after all. Only the other is sent again, and only once the user agrees.
	r.Edit(func(data *msp.MSP) {
		late := *data.Initiatives[len(data.Initiatives)-1]
		late.Record, late.Name, late.Priority = data.NewRecord(), "Lagging "+stopped.Get("details.problem_rows.0.row").Raw, "None"
		data.Initiatives = append(data.Initiatives, &late)
	})
	offer := s.ok("write", object{"resume": id, "again": true})
	contains(t, offer.Get("plan").Str, "create 1 initiative", "Sent before, with no known outcome: 1 request.")
	r.expectWrites(0)
	s.ok("write", object{"confirm": offer.Get("confirm").Str})
	s.ok("write", object{"resume": id, "again": true})
	r.expectMadeOnce("Lagging", 6)
}

func TestALostUpdateThatNamesAUserByEmailIsSettledAndUndone(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, task, members := r.unasked(), r.Data().ActionItems[0], r.Data().Members
	r.Edit(func(*msp.MSP) { task.Assignees = members[:1] })
	assign := object{"id": task.ID, "assigned_user_keys": members[1].Email}
	contains(t, s.planOf(step("lm_action_items_update", assign)), `["`+members[0].Email+`"] → [`)
	r.Inject(sandbox.Fault{Method: http.MethodPut, Drop: true, Times: 1})
	if s.undo(s.ok("lm_action_items_update", assign)); task.Assignees[0] != members[0] {
		t.Error("the assignee was not restored")
	}
	receipt := s.ok("lm_action_items_update", assign)
	r.Edit(func(*msp.MSP) { task.Assignees = members[2:3] })
	s.fails("write", object{"undo": receipt.Get("write_id").Str}, fault.InvalidArguments, "since changed its assigned_user_keys")
}

func TestABulkDeleteThatIsHalfDoneDoesNotPassForUnsent(t *testing.T) {
	t.Parallel()
	r := variedRig(t)
	s, ids := r.unasked(), []string{r.Data().Agreements[0].ID, r.Data().Agreements[1].ID}
	r.Inject(sandbox.Fault{Method: http.MethodPost, Status: http.StatusInternalServerError, Times: 1})
	id := s.fails("lm_agreements_bulk_delete", object{"agreement_ids": ids}, fault.OutcomeUnknown).Get("details.write_id").Str
	s.ok("lm_agreements_delete", object{"agreement_id": ids[0]}) // as far as ScalePad got
	s.fails("write", object{"resume": id}, fault.OutcomeUnknown)
}

func TestAResumeWithAnotherQueryIsRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	r.Inject(sandbox.Fault{Method: http.MethodPost, Status: http.StatusUnprocessableEntity, Times: 3})
	id := s.fails("write", r.creates("Narrowed", 4), fault.Rejected).Get("details.resume").Str
	r.requests()
	narrower, same := r.creates("Narrowed", 2), r.creates("Narrowed", 4)
	narrower["resume"], same["resume"] = id, id
	s.fails("write", narrower, fault.InvalidArguments, "its own for_each")
	r.expectWrites(0)
	s.ok("write", same)
	r.expectMadeOnce("Narrowed", 4)
}

func TestALostRequestIsKnownAgainInAnotherCall(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, quote := r.plain(), draft(r.Data())
	add := func(name string) object {
		return step("quoter_quotes_create_section_line_item", object{"quote_id": quote.ID, "section_id": quote.Sections[0].ID,
			"items": object{"name": name, "category": r.Data().Quoter["categories"][0]["id"], "quantity_decimal": "2", "unit_price_decimal": "5"}})
	}
	r.Inject(sandbox.Fault{Method: http.MethodPost, Drop: true, Skip: 1, Times: 1})
	s.fails("write", batch(add("Switch"), add("Cable")), fault.OutcomeUnknown)
	r.expectWrites(2)
	contains(t, s.ok("write", batch(add("Cable"))).Get("plan").Str, "Sent before, with no known outcome: 1 request")
	r.expectWrites(0)
	s.ok("write", batch(add("Rack")))
	r.expectWrites(1)
}
