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
