package writes_test

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/test/harness"
)

// standalone returns a client with Quoter's own credentials, and these settings besides.
func (r *rig) standalone(env harness.Env) session {
	return r.start(harness.Env{"QUOTER_CLIENT_ID": "cid_sandbox", "QUOTER_CLIENT_SECRET": "sandbox-quoter-secret"}.With(env), harness.Client{})
}

func TestAStandaloneQuoteThatRepeatsAnotherWaits(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.standalone(nil)
	id := s.ok("quoter_quotes_create", r.quoteFor(0)).Get("id").Str
	contains(t, s.ok("quoter_quotes_create", r.quoteFor(0)).Get("plan").Str, "repeats the name of the existing quote with id "+id)
}

func TestAStandaloneQuoteClaimsAnUndoOnlyWithAnAPIKey(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	quote, supplier := step("quoter_quotes_create", r.quoteFor(0)), step("quoter_suppliers_create", object{"name": "Acme"})
	contains(t, r.standalone(nil).planOf(quote), "This can be undone.")
	keyless := r.standalone(harness.Env{"SCALEPAD_API_KEY": ""})
	contains(t, keyless.planOf(quote), "This cannot be undone.")
	contains(t, keyless.planOf(supplier), "This can be undone.")
}

func TestAQuoteMadeWithoutAnAPIKeyIsUndoneWithOne(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	made := r.standalone(harness.Env{"SCALEPAD_API_KEY": ""}).ok("quoter_quotes_create", r.quoteFor(0))
	s := r.standalone(harness.Env{"MCP_CONFIRM": "none"})
	contains(t, s.undo(made).Raw, "delete 1 quote", "it was not read back when it was made")
	s.fails("quoter_quotes_get", object{"quote_id": made.Get("id").Str}, fault.NotFound)
}

func TestABatchWithAFieldThatStandaloneQuoterLacksSendsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.standalone(nil)
	s.fails("write", batch(step("quoter_suppliers_create", object{"name": "Acme"}),
		step("quoter_contacts_update", object{"id": r.Data().Quoter["contacts"][0]["id"], "title": "CEO"})), fault.InvalidArguments, "no known counterpart for title")
	if made := s.ok("quoter_suppliers_list", object{}).Get(`data.#(name=="Acme")`); made.Exists() {
		t.Errorf("the first step made %s", made.Raw)
	}
}

func TestTwoProcessesThatChangePartsOfAnAddressLoseNeitherInSilence(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	id, parts := r.Data().Quoter["contacts"][0]["id"], []string{"city", "postal_code"}
	sessions := []session{r.standalone(nil), r.standalone(nil)}
	r.Inject(sandbox.Fault{Method: http.MethodPatch, Delay: 500 * time.Millisecond, Times: 2})
	var calls sync.WaitGroup
	for i, s := range sessions {
		calls.Go(func() {
			change := object{"id": id, "billing_address": object{parts[i]: "New"}}
			if s.Call(t, "scalepad_quoter_contacts_update", change).Note == fault.NotConfirmed {
				s.Call(t, "scalepad_quoter_contacts_update", change)
			}
		})
	}
	calls.Wait()
	if got := sessions[0].ok("quoter_contacts_get", object{"id": id}).Get("billing_address.[city,postal_code]").Raw; got != `["New","New"]` {
		t.Error(got)
	}
}
