package writes_test

import (
	"net/http"
	"sync/atomic"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/test/harness"
)

// colleague returns a client of the same account with a journal of its own.
func (r *rig) colleague() session {
	return r.start(harness.Env{"MCP_CONFIRM": "none", "MCP_STATE_DIR": r.t.TempDir()}, harness.Client{})
}

// failNext makes the next request of this method fail with a 502, and without being carried out.
func (r *rig) failNext(method string) {
	r.Inject(sandbox.Fault{Method: method, Status: http.StatusBadGateway, Times: 1})
}

// quoteFor is a new quote of a fixed name for one of the sandbox's contacts.
func (r *rig) quoteFor(contact int) object {
	rows := r.Data().Quoter
	return object{"name": "Renewal", "currency_iso": "USD", "template_id": rows["quote-templates"][0]["id"], "contact": object{"email": rows["contacts"][contact]["billing_email"]}}
}

func TestASmallChangeThatDidNotArriveIsNotTakenForMade(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, item := r.unasked(), r.Data().Quoter["items"][0]["id"]
	s.ok("quoter_items_update", object{"id": item, "code": "5.10", "name": "Dock "})
	for field, value := range map[string]string{"code": "5.1", "name": "Dock"} {
		r.failNext(http.MethodPatch)
		s.fails("quoter_items_update", object{"id": item, field: value}, fault.OutcomeUnknown)
		s.ok("quoter_items_update", object{"id": item, field: value})
		if got := s.ok("quoter_items_get", object{"id": item}).Get(field).Str; got != value {
			t.Errorf("%s is %q, want %q", field, got, value)
		}
	}

	id := r.Data().Initiatives[0].ID
	budget := func(first, second string) object {
		return object{"id": id, "budget_line_items": []object{
			{"label": first, "cost_subunits": 100, "cost_type": "Fixed"}, {"label": second, "cost_subunits": 100, "cost_type": "Fixed"},
		}}
	}
	s.ok("lm_initiatives_budget_update", budget("A", "B"))
	r.failNext(http.MethodPut)
	s.fails("lm_initiatives_budget_update", budget("B", "A"), fault.OutcomeUnknown)

	r.Inject(sandbox.Fault{Method: http.MethodPatch, Drop: true, Times: 1})
	contains(t, s.ok("quoter_items_update", object{"id": item, "code": "5.100"}).Raw, "the change was made")
}

func TestALostQuoteIsNotTakenForAnotherContacts(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s := r.unasked()
	r.failNext(http.MethodPost)
	s.fails("quoter_quotes_create", r.quoteFor(0), fault.OutcomeUnknown)
	r.colleague().ok("quoter_quotes_create", r.quoteFor(1))
	s.fails("quoter_quotes_create", r.quoteFor(0), fault.OutcomeUnknown)

	r.Inject(sandbox.Fault{Method: http.MethodPost, Drop: true, Times: 1})
	contains(t, s.ok("quoter_quotes_create", r.quoteFor(2)).Raw, "the change was made")
}

func TestALostCreateIsNotTakenForAnotherWritesRecord(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	create := func(summary string) object {
		return object{"client_key": object{"id": r.Data().Clients[0].LifecycleID}, "name": "Refresh", "executive_summary": summary}
	}
	r.failNext(http.MethodPost)
	s.fails("lm_initiatives_create", create("Head office"), fault.OutcomeUnknown)
	s.ok("lm_initiatives_create", create("Warehouse"))
	s.fails("lm_initiatives_create", create("Head office"), fault.OutcomeUnknown)
}

func TestALostUploadIsNotTakenForAnotherFile(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	upload := object{"initiative_id": r.Data().Initiatives[0].ID, "file": "aGVsbG8=", "file_name": "plan.txt"}
	var listed atomic.Value
	list := func(attachments string) { listed.Store(`{"data":[` + attachments + `]}`) }
	list("")
	r.answerWith("GET /cs/v1/initiatives/{id}/attachments", func() string { return listed.Load().(string) })
	s := r.unasked()
	r.failNext(http.MethodPost)
	s.fails("lm_initiatives_attachments_create", upload, fault.OutcomeUnknown)
	const other = `{"initiative_attachment_id":"a1","file_name":"contract.pdf"}`
	list(other)
	s.fails("lm_initiatives_attachments_create", upload, fault.OutcomeUnknown)
	list(other + `,{"initiative_attachment_id":"a2","file_name":"plan.txt"}`)
	contains(t, s.ok("lm_initiatives_attachments_create", upload).Raw, `"a2"`)
}

func TestValuesThatWereThereBeforeDoNotProveALostWrite(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, client := r.unasked(), r.Data().Clients[0]
	id := s.ok("lm_initiatives_create", object{"client": client.Name, "name": "Firewall"}).Get("id").Str
	dates := object{"id": id, "target_start_date": "2027-10-12", "target_end_date": "2027-11-05", "target_precision": "Day"}
	quarter := object{"id": id, "fiscal_quarter": object{"year": 2027, "quarter": 4}}
	attach := func(device int, role string) object {
		return object{"initiative_id": id, "hardware_keys": []string{client.Devices[device].ID}, "budget_role": role}
	}
	meeting := r.Data().Meetings[0]
	series := object{"id": meeting.ID, "title": meeting.Title, "update_scope": "ThisAndFuture"}
	s.ok("lm_initiatives_schedule_update", dates)
	s.ok("lm_initiatives_assets_attach", attach(0, "Replacement"))

	for tool, arguments := range map[string]object{
		"lm_initiatives_schedule_update": quarter,
		"lm_initiatives_assets_attach":   attach(0, "Related"),
		"lm_meetings_update":             series,
	} {
		r.failNext(http.MethodPut)
		lost := s.fails(tool, arguments, fault.OutcomeUnknown).Get("details.write_id").Str
		if tool != "lm_initiatives_schedule_update" { // whose dates show that it was not applied
			s.fails("write", object{"undo": lost}, fault.InvalidArguments, "it is not known whether")
		}
		r.requests()
		s.ok("write", object{"resume": lost})
		r.expectWrites(1)
	}

	// A read still proves a change that shows, and a write that had nothing to change.
	dropped := func(tool string, arguments object) {
		t.Helper()
		r.Inject(sandbox.Fault{Method: http.MethodPut, Drop: true, Times: 1})
		contains(t, s.ok(tool, arguments).Raw, "the change was made")
	}
	s.ok("lm_initiatives_schedule_update", dates)
	dropped("lm_initiatives_schedule_update", quarter)
	dropped("lm_initiatives_schedule_update", quarter)
	dropped("lm_initiatives_assets_attach", attach(1, "Related"))
	dropped("lm_initiatives_assets_attach", attach(1, ""))
	series["title"] = "Ops sync"
	dropped("lm_meetings_update", series)
	onNew := attach(0, "Related")
	onNew["initiative_id"] = "{{step1.id}}"
	dropped("write", batch(step("lm_initiatives_create", object{"client": client.Name, "name": "Switch"}), step("lm_initiatives_assets_attach", onNew)))

	r.failNext(http.MethodDelete)
	s.fails("lm_initiatives_delete", object{"id": meeting.ID}, fault.OutcomeUnknown) // no read found it before, either
}

func TestACustomStatusDoesNotPassForItsBaseStatus(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	r.answer("GET /cs/v1/initiatives/{id}", `{"initiative":{"name":"Firewall","status":"OnHold","initiative_status_id":"waiting-for-parts"}}`)
	r.failNext(http.MethodPut)
	r.unasked().fails("lm_initiatives_status_update", object{"id": r.Data().Initiatives[0].ID, "status": "OnHold"}, fault.OutcomeUnknown)
}

func TestALostErasureOfAMemberIsSettledAndUndone(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, id := r.unasked(), r.Data().Quoter["contacts"][0]["id"]
	address := func(members object) object { return object{"id": id, "billing_address": members} }
	s.ok("quoter_contacts_update", address(object{"postal_code": "999", "city": "Leeds"}))
	r.Inject(sandbox.Fault{Method: http.MethodPatch, Drop: true, Times: 1})
	receipt := s.ok("quoter_contacts_update", address(object{"postal_code": nil}))
	contains(t, receipt.Raw, "the change was made")
	s.undo(receipt)
	contains(t, s.ok("quoter_contacts_get", object{"id": id}).Get("billing_address").Raw, `"999"`, `"Leeds"`)

	// Someone else sets the same city, which does not show that the postal code was erased.
	r.failNext(http.MethodPatch)
	lost := s.fails("quoter_contacts_update", address(object{"postal_code": nil, "city": "York"}), fault.OutcomeUnknown).Get("details.write_id").Str
	r.colleague().ok("quoter_contacts_update", address(object{"city": "York"}))
	s.fails("write", object{"resume": lost}, fault.OutcomeUnknown)

	initiative := r.Data().Initiatives[0].ID
	s.ok("lm_initiatives_update", object{"id": initiative, "estimated_hours": object{"minimum": 2, "maximum": 5}})
	r.Inject(sandbox.Fault{Method: http.MethodPatch, Drop: true, Times: 1})
	r.Inject(sandbox.Fault{Method: http.MethodPut, Drop: true, Times: 1})
	receipt = s.ok("lm_initiatives_update", object{"id": initiative, "estimated_hours": object{"maximum": nil}})
	contains(t, receipt.Raw, "the change was made")
	s.undo(receipt)
	contains(t, s.ok("lm_initiatives_get", object{"id": initiative}).Get("initiative.estimated_hours").Raw, `"maximum":5`)
}
