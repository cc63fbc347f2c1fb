package writes_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
)

// stopped makes a call while this fault lasts, and returns the id of its unfinished write.
func (r *rig) stopped(s session, call object, failure sandbox.Fault) string {
	r.t.Helper()
	defer r.Inject(failure)()
	result := s.Call(r.t, "scalepad_write", call)
	id := gjson.Get(result.Text, "details.write_id").Str
	if id == "" {
		r.t.Fatal(result.Text)
	}
	r.requests()
	return id
}

func reprice(price string, ids ...any) object {
	call := forEach("SELECT id, round("+price+", 2) AS p FROM i WHERE id IN (SELECT value FROM json_each('"+encode(ids)+"'))",
		step("quoter_items_update", object{"id": "{{row.id}}", "price_decimal": "{{row.p}}"}))
	call["for_each"].(object)["sources"] = []object{{"name": "i", "tool": "quoter_items_list"}}
	return call
}

func TestAStepThatWasNotAppliedIsCheckedLikeOneNeverTried(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusBadRequest, http.StatusBadGateway} {
		r := newRig(t, 3)
		s, item := r.unasked(), r.Data().Quoter["items"][0]
		r.Edit(func(*msp.MSP) { item["cost_decimal"], item["price_decimal"] = "10.00", "11.00" })
		call := reprice("cost_decimal * 1.3", item["id"])
		id := r.stopped(s, call, sandbox.Fault{Method: http.MethodPatch, Status: status})
		r.Edit(func(*msp.MSP) { item["cost_decimal"] = "20.00" })
		s.fails("write", object{"resume": id}, fault.NotConfirmed, "changed or deleted after the plan")
		r.expectWrites(0)
		mended := s.ok("write", object{"resume": id, "steps": call["steps"], "dry_run": true})
		contains(t, mended.Get("plan").Str, "Changed since the write was first planned: the records of 1 request")
	}
}

func TestUndoLeavesWhatSomeoneSetWhileTheStepHadFailed(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, initiative := r.unasked(), r.Data().Initiatives[0]
	r.Edit(func(*msp.MSP) { initiative.Priority = "Low" })
	id := r.stopped(s, batch(step("lm_initiatives_priority_update", object{"id": initiative.ID, "priority": "High"})),
		sandbox.Fault{Route: priorityRoute, Status: http.StatusBadRequest})
	r.Edit(func(*msp.MSP) { initiative.Priority = "High" })
	s.ok("write", object{"resume": id})
	if s.Call(t, "scalepad_write", object{"undo": id}); initiative.Priority != "High" {
		t.Error(initiative.Priority)
	}
}

func TestAPartlyDoneRowKeepsAnotherFormOfItsValue(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, id := r.unasked(), r.Data().Initiatives[0].ID
	quarter := func(n int) object { return object{"id": id, "fiscal_quarter": object{"year": 2027, "quarter": n}} }
	s.ok("lm_initiatives_schedule_update", quarter(2))
	write := r.stopped(s, batch(step("lm_initiatives_priority_update", object{"id": id, "priority": "High"}), step("lm_initiatives_schedule_update", quarter(3))),
		sandbox.Fault{PathContains: "/schedule", Status: http.StatusBadRequest})
	s.ok("lm_initiatives_schedule_update", object{"id": id, "target_start_date": "2027-05-10", "target_end_date": "2027-05-14", "target_precision": "Day"})
	s.fails("write", object{"resume": write}, fault.NotConfirmed, "changed or deleted after the plan")
}

func TestAPartlyDoneRowSaysThatItsValuesAreOld(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, id := r.unasked(), r.Data().Initiatives[0].ID
	write := r.stopped(s, forEach(numbers(1), step("lm_initiatives_priority_update", object{"id": id, "priority": "High"}),
		step("lm_initiatives_schedule_update", object{"id": id, "fiscal_quarter": object{"year": 2031, "quarter": "{{row.n}}"}})),
		sandbox.Fault{PathContains: "/schedule", Status: http.StatusBadRequest})
	contains(t, s.ok("write", object{"resume": write}).Get("notes").Raw, "values that for_each first gave")
}

func TestRowsThatAreWrittenAreNotAddedAgainSilently(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s := r.unasked()
	s.ok("write", r.wholeQuote("Sections"))
	add := func(name string) object {
		return step("quoter_quotes_create_section", object{"quote_id": r.quoteNamed("Sections").ID, "items": []object{{"name": name}}})
	}
	fromFile := func(names string) object {
		if err := os.WriteFile(filepath.Join(r.env["MCP_FILES_DIR"], "s.csv"), []byte("name\n"+names), 0o600); err != nil {
			t.Fatal(err)
		}
		call := forEach("SELECT * FROM s", add("{{row.name}}"))
		call["for_each"].(object)["sources"] = []object{{"name": "s", "file": "s.csv"}}
		return call
	}
	id := r.stopped(s, fromFile("Racks\nCables\nPower\n"), sandbox.Fault{Method: http.MethodPost, Skip: 2, Status: http.StatusBadRequest})
	corrected := fromFile("Racks\nCables\nBatteries\n")
	s.fails("write", corrected, fault.InvalidArguments, "2 of its 3 rows are already written")
	corrected["again"] = true
	contains(t, r.plain().ok("write", corrected).Get("plan").Str, "Sent before: 2 requests", "already sent by "+id)
	if offer := r.plain().ok("write", batch(add("Racks"))); !offer.Get("confirm").Exists() {
		t.Error(offer)
	}
	r.expectWrites(0)

	byHand := s.ok("write", batch(add("Power")))
	s.fails("write", object{"resume": id}, fault.NotConfirmed, byHand.Get("write_id").Str+" has sent the same request")
	r.expectWrites(1)

	s.undo(byHand)
	if receipt := r.plain().ok("write", batch(add("Power"))); !receipt.Get("ok").Bool() {
		t.Error(receipt)
	}
}

func TestAResumeDoesNotAddWhatAnotherWriteHasAddedToItsNewRecord(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, whole := r.unasked(), r.wholeQuote("Stopped")
	id := r.stopped(s, whole, sandbox.Fault{Method: http.MethodPost, Skip: 1, Status: http.StatusBadRequest})
	items := whole["steps"].([]object)[1]["arguments"].(object)["items"]
	s.ok("quoter_quotes_create_section", object{"quote_id": r.quoteNamed("Stopped").ID, "items": items})
	s.fails("write", object{"resume": id}, fault.NotConfirmed, "has sent the same request")
	r.expectWrites(1)
}

func TestAPlanNamesTheUnfinishedWriteThatChangedItsRecords(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, items := r.unasked(), r.Data().Quoter["items"]
	id := r.stopped(s, reprice("price_decimal * 1.1", items[0]["id"], items[1]["id"]),
		sandbox.Fault{Method: http.MethodPatch, PathContains: fmt.Sprint(items[1]["id"]), Status: http.StatusBadRequest})
	offer := r.plain().ok("write", reprice("1.10 * price_decimal", items[0]["id"], items[1]["id"]))
	contains(t, offer.Get("plan").Str, "1 update of values already sent by the unfinished "+id, "! already changed by "+id)
}

func TestARecordWithoutAnIDCountsAsADuplicate(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	contact := func(name string) object {
		return object{"billing_email": "z@x.example", "billing_first_name": name, "billing_last_name": "Z", "billing_organization": "Org"}
	}
	s := r.plain()
	waiting := s.ok("write", forEach(numbers(1), step("quoter_contacts_create", contact("Zed"))))
	s.ok("quoter_contacts_create", contact("Zoe"))
	s.fails("write", object{"confirm": waiting.Get("confirm").Str}, fault.NotConfirmed, "was made after the plan")
	contains(t, s.ok("quoter_contacts_create", contact("Zak")).Get("plan").Str, "of the existing contact with no id")
	r.expectWrites(1)
}

func TestUndoSaysThatAChangeFoundLaterMayBeSomeoneElses(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, initiative := r.unasked(), r.Data().Initiatives[0]
	r.Edit(func(*msp.MSP) { initiative.Priority = "Low" })
	id := r.stopped(s, batch(step("lm_initiatives_priority_update", object{"id": initiative.ID, "priority": "High"})),
		sandbox.Fault{Route: priorityRoute, Status: http.StatusBadGateway})
	r.Edit(func(*msp.MSP) { initiative.Priority = "High" })
	contains(t, s.ok("write", object{"undo": id, "dry_run": true}).Get("plan").Str, "If someone else made it, this reverses their work.")
}

func TestADryRunShowsWhatTheSameCallWouldSend(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, items := r.unasked(), r.Data().Quoter["items"]
	call := reprice("price_decimal + 1", items[0]["id"], items[1]["id"], items[2]["id"])
	id := r.stopped(s, call, sandbox.Fault{Method: http.MethodPatch, PathContains: items[1]["id"].(string), Status: http.StatusBadRequest})
	call["dry_run"] = true
	rest := s.ok("write", call)
	if contains(t, rest.Get("plan").Str, "Change 1 ", id, "2 of 3 rows are done", items[1]["name"].(string)); rest.Get("writes").Int() != 1 {
		t.Error(rest)
	}
	if call["again"] = true; s.ok("write", call).Get("writes").Int() != 3 {
		t.Error("again does not plan every row")
	}
	r.expectWrites(0)
	call["dry_run"], call["again"] = false, false
	s.ok("write", call)
	r.expectWrites(1)
}
