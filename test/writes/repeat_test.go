package writes_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/test/harness"
)

// priceList writes prices.csv, and returns the call that imports it.
func (r *rig) priceList(rows string) object {
	if err := os.WriteFile(filepath.Join(r.env["MCP_FILES_DIR"], "prices.csv"), []byte("Code,Name,Price\n"+rows), 0o600); err != nil {
		r.t.Fatal(err)
	}
	update := step("quoter_items_update", object{"id": "{{row.id}}", "price_decimal": "{{row.price}}"})
	create := step("quoter_items_create", object{
		"code": "{{row.code}}", "name": "{{row.name}}", "price_decimal": "{{row.price}}", "category_id": r.Data().Quoter["categories"][0]["id"],
	})
	update["when"], create["when"] = "{{row.id}}", "{{row.is_new}}"
	return object{"steps": []object{update, create}, "for_each": object{
		"sources": []object{{"name": "prices", "file": "prices.csv"}, {"name": "items", "tool": "quoter_items_list"}},
		"sql":     "SELECT p.code, p.name, p.price, i.id, i.id IS NULL AS is_new FROM prices p LEFT JOIN items i ON i.code = p.code",
	}}
}

// prices returns the prices of the catalogue's items that have a code.
func (r *rig) prices(code any) (prices []any) {
	for _, item := range r.Data().Quoter["items"] {
		if item["code"] == code {
			prices = append(prices, item["price_decimal"])
		}
	}
	return prices
}

func TestAPriceListUpdatesTheItemsThatExistAndCreatesTheRest(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, start, known := r.plain(), snapshot(r.Data()), r.Data().Quoter["items"][0]["code"]
	call := r.priceList(fmt.Sprintf("%s,Ignored,\"$1,234.56\"\n007,Cable,$9.95\n", known))
	offer := s.ok("write", call)
	contains(t, offer.Get("plan").Str, "Change 1 item and create 1 item. This can be undone.")
	receipt := s.ok("write", object{"confirm": offer.Get("confirm").Str})
	if got := fmt.Sprint(r.prices(known), r.prices("007"), receipt.Get("rows"), receipt.Get("steps.#.rows_done")); got != `[1234.56] [9.95] {"done":2} [1,1]` {
		t.Error(got)
	}
	s.ok("write", object{"confirm": s.undo(receipt).Get("confirm").Str})
	expectSame(t, "a price list", start, snapshot(r.Data()))

	contains(t, s.ok("write", r.priceList("N1,Cable,1\nn1,Long cable,2\n")).Get("plan").Str, "Duplicates: 1 record", `repeats the code "n1" of "Cable"`)
	call["steps"].([]object)[1]["when"] = "{{row.is_new}} = 1"
	s.fails("write", call, fault.InvalidArguments, "when must be one")
}

func TestAMendedFileIsNotTakenForTheSameCall(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	r.Inject(sandbox.Fault{Method: http.MethodPost, Status: http.StatusUnprocessableEntity, Times: 1})
	id := s.fails("write", r.priceList("N1,Cable,1.25\nN2,Plug,1.25\n"), fault.Rejected).Get("details.resume").Str
	r.requests()
	mended := r.priceList("N1,Cable,2.75\nN2,Plug,2.75\n")
	s.fails("write", mended, fault.InvalidArguments, "The file has changed", id)
	r.expectWrites(0)
	mended["again"] = true
	s.ok("write", mended)
	s.fails("write", object{"resume": id}, fault.InvalidArguments, "replaced")
	if got := fmt.Sprint(r.prices("N1"), r.prices("N2")); got != "[2.75] [2.75]" {
		t.Error(got)
	}
}

func TestARecordMadeMeanwhileIsNotMadeAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.plain()
	offer := s.ok("write", r.creates("Meanwhile", 3))
	s.ok("lm_initiatives_create", object{"client_key": r.Data().Clients[0].LifecycleID, "name": "Meanwhile 2", "executive_summary": "Another request"})
	s.fails("write", object{"confirm": offer.Get("confirm").Str}, fault.NotConfirmed, "was made after the plan")
	if byName, _ := r.made("Meanwhile"); len(byName) != 3 || twice(byName) != nil {
		t.Error(byName)
	}
}

func TestARowThatKeepsFailingDoesNotHoldTheCallForEver(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, good, bad := r.unasked(), r.Data().Initiatives[0], r.Data().Initiatives[1]
	r.Inject(sandbox.Fault{Method: http.MethodPut, PathContains: bad.ID, Status: http.StatusUnprocessableEntity})
	nightly := forEach("SELECT value AS id FROM json_each('"+encode([]string{good.ID, bad.ID})+"')", step("lm_initiatives_priority_update", object{"id": "{{row.id}}", "priority": "High"}))
	first := s.fails("write", nightly, fault.Rejected).Get("details.write_id").Str
	db, err := journal.Format().Open(t.Context(), r.env["MCP_STATE_DIR"])
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	// The write began 25 hours ago, and its bad row was last tried just now.
	began := time.Now().Add(-25 * time.Hour)
	if _, err := db.Exec(fmt.Sprintf(`UPDATE writes SET started = %d; UPDATE steps SET detail = json_set(detail, '$.sent_at', '%s') WHERE status = 'done'`,
		began.UnixNano(), began.Format(time.RFC3339))); err != nil {
		t.Fatal(err)
	}
	r.Edit(func(*msp.MSP) { good.Priority = "Low" })
	if next := s.fails("write", nightly, fault.Rejected); next.Get("details.write_id").Str == first || good.Priority != "High" {
		t.Error(next)
	}
}

func TestSectionsThatMayHaveBeenAddedAreNotSentAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	r.answer("GET /cs/v1/deliverables/templates/t1", `{"deliverable_template":{"id":"t1","name":"Review","sections":[{"id":"s1","section_key":"a"}]}}`)
	r.Inject(sandbox.Fault{Method: http.MethodPatch, Status: http.StatusGatewayTimeout, Times: 1})
	s, add := r.unasked(), object{"template_id": "t1", "sections": []object{{"section_key": "b"}}}
	contains(t, s.planOf(step("lm_deliverable_templates_update", add)), "This cannot be undone.\n\n")
	for range 2 {
		s.fails("lm_deliverable_templates_update", add, fault.OutcomeUnknown)
	}
	r.expectWrites(1)
}

func TestANewKeyOfTheSameAccountFinishesAndUndoesAWrite(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	withKey := func(key string) session {
		return r.start(harness.Env{"SCALEPAD_API_KEY": key, "MCP_CONFIRM": "none"}, harness.Client{})
	}
	r.Inject(sandbox.Fault{Route: priorityRoute, Status: http.StatusUnprocessableEntity, Times: 1})
	r.unasked().fails("write", r.creates("Rotated", 4), fault.Rejected)
	receipt := withKey("second-key").ok("write", r.creates("Rotated", 4))
	r.expectMadeOnce("Rotated", 4)
	withKey("third-key").undo(receipt)
	r.expectMadeOnce("Rotated", 0)
}

func TestRowsOfTablesReachClientsWhoseIDDiffersByProduct(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s := r.unasked()
	for _, argument := range []string{"client_key", "client"} {
		s.ok("write", forEach("SELECT client_id FROM clients WHERE lifecycle_manager_id != client_id",
			step("lm_initiatives_create", object{argument: "{{row.client_id}}", "name": "By " + argument})))
		if !slices.ContainsFunc(r.Data().Initiatives, func(i *msp.Initiative) bool { return i.Name == "By "+argument && i.Client == r.Data().Clients[4] }) {
			t.Errorf("nothing was made by %s", argument)
		}
	}
}

func TestARepeatedForEachSaysThatItsQueryWasNotRunAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, call := r.unasked(), r.creates("Twice", 3)
	r.Inject(sandbox.Fault{Method: http.MethodPost, Status: http.StatusUnprocessableEntity, Times: 1})
	s.fails("write", call, fault.Rejected)
	contains(t, s.ok("write", call).Get("notes.0").Str, "for_each was not run again", `"again": true`)
}
