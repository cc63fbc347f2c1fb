package writes_test

import (
	"net/http"
	"strings"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
)

func TestUndoLeavesACreatedRecordThatSomeoneHasFilledIn(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, client, compliance := r.unasked(), r.Data().Clients[0].LifecycleID, complianceClient(r.Data()).ClientID
	for _, test := range []struct {
		kind, id     string
		create, edit object
	}{
		{"quoter_items", "id", object{"name": "Ours", "category_id": r.Data().Quoter["categories"][0]["id"]}, object{"description": "Their work"}},
		{"cm_risks", "risk_id", object{"name": "Ours", "client_id": compliance}, object{"client_id": compliance, "description": "Their work"}},
		{"lm_goals", "id", object{"title": "Ours", "client_key": client}, object{"description_json": "Their work"}},
		{"lm_initiatives", "id", object{"name": "Ours", "client_key": client, "executive_summary": "Our words"}, object{"executive_summary_json": "Their work"}},
	} {
		s.undo(s.ok(test.kind+"_create", test.create)) // one that nobody has touched is deleted
		made := s.ok(test.kind+"_create", test.create)
		test.edit[test.id] = made.Get("id").Value()
		s.ok(test.kind+"_update", test.edit)
		s.fails("write", object{"undo": made.Get("write_id").Str}, fault.InvalidArguments, "someone has since changed")
	}
}

func TestUndoSeesLaterWorkThatAListDoesNotShow(t *testing.T) {
	t.Parallel()
	r := variedRig(t)
	s := r.unasked()
	receipt := s.ok("write", forEach(numbers(6), step("lm_agreements_create", object{"client_key": r.Data().Clients[0].LifecycleID, "create_payload": object{
		"title": "Lease {{row.n}}", "status": "Active", "impact": "Low", "is_billable": true, "should_budget_past_end_date": false,
		"billing_cycle": "Monthly", "billing_cost_type": "Actual", "billing_cost_subunits": 100, "billing_start_at": "2027-01-01",
	}})))
	worked := r.Data().Agreements[len(r.Data().Agreements)-1]
	r.Edit(func(*msp.MSP) { worked.Devices = worked.Client.Devices[:2] })
	if undone := s.undo(receipt); undone.Get("rows.done").Int() != 5 || !strings.Contains(undone.Raw, "since added assets (2)") {
		t.Error(undone)
	}
}

func TestAWriteIsListedAsUndoneOnlyIfItIs(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	id := s.ok("write", r.creates("Listed", 3)).Get("write_id").Str
	expect := func(want string) {
		t.Helper()
		if got := s.ok("query", object{"sql": "SELECT status FROM writes WHERE write_id = '" + id + "'"}).Get("rows.0.0").Str; got != want {
			t.Errorf("it is %s, want %s", got, want)
		}
	}
	for _, test := range []struct {
		refusals int
		status   string
	}{{3, "done"}, {1, "partly_undone"}} {
		r.Inject(sandbox.Fault{Method: http.MethodDelete, Status: http.StatusUnprocessableEntity, Times: test.refusals})
		s.fails("write", object{"undo": id}, fault.Rejected)
		expect(test.status)
	}
	s.ok("write", object{"undo": id})
	expect("undone")
}

func TestASecondUndoMakesNoDeletedRecordTwice(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, notes := r.unasked(), len(r.Data().Notes)
	receipt := s.ok("lm_notes_delete", object{"id": r.Data().Notes[0].ID})
	s.undo(receipt)
	if s.fails("write", object{"undo": receipt.Get("write_id").Str, "again": true}, fault.InvalidArguments, "earlier undo"); len(r.Data().Notes) != notes {
		t.Errorf("%d notes became %d", notes, len(r.Data().Notes))
	}
}

func TestUndoDoesNotSayThatAPartialFailureChangedNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s := r.unasked()
	failed := s.fails("lm_contacts_bulk_update", object{"contact_ids": []string{r.Data().Contacts[0].ID, "gone"}, "is_inactive": true}, fault.Rejected)
	s.fails("write", object{"undo": failed.Get("details.write_id").Str}, fault.InvalidArguments, "lm_contacts_bulk_update cannot be undone")
}

func TestAThirdUndoMakesNoDeletedRecordTwice(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, notes, goal := r.unasked(), len(r.Data().Notes), r.Data().Goals[0]
	receipt := s.ok("write", batch(step("lm_goals_update", object{"id": goal.ID, "title": "Ours"}), step("lm_notes_delete", object{"id": r.Data().Notes[0].ID})))
	undo := object{"undo": receipt.Get("write_id").Str, "again": true}
	r.Inject(sandbox.Fault{Method: http.MethodPatch, Status: http.StatusUnprocessableEntity, Times: 2})
	s.fails("write", undo, fault.Rejected)
	s.fails("write", undo, fault.Rejected)
	if s.ok("write", undo); len(r.Data().Notes) != notes || goal.Title == "Ours" {
		t.Errorf("%d notes became %d; the goal is %q", notes, len(r.Data().Notes), goal.Title)
	}
}

func TestARowWithAFailureInsideItsAnswerIsNotDone(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	failed := r.unasked().fails("write", forEach("SELECT 'gone' AS id UNION ALL SELECT '"+r.Data().Contacts[0].ID+"'",
		step("lm_contacts_bulk_update", object{"contact_ids": "{{row.id}}", "is_inactive": true})), fault.Rejected, "not_found")
	contains(t, failed.Get("details.rows").Raw, `"done":1`, `"failed":1`)
}

func TestAnUndoNamesTheLaterWritesThatBuiltOnIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, goal := r.unasked(), r.Data().Goals[0]
	title := goal.Title
	first, second := s.ok("lm_goals_update", object{"id": goal.ID, "title": "First"}), s.ok("lm_goals_update", object{"id": goal.ID, "title": "Second"})
	s.fails("write", object{"undo": first.Get("write_id").Str}, fault.InvalidArguments, "your later "+second.Get("write_id").Str)
	s.undo(second)
	if s.undo(first); goal.Title != title {
		t.Error(goal.Title)
	}

	supplier := s.ok("quoter_suppliers_create", object{"name": "Ours"})
	used := s.ok("quoter_items_update", object{"id": r.Data().Quoter["items"][0]["id"], "supplier_id": supplier.Get("id").Str})
	contains(t, s.Call(t, "scalepad_write", object{"undo": supplier.Get("write_id").Str, "dry_run": true}).Text, "later "+used.Get("write_id").Str)
}
