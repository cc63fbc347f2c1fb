package writes_test

import (
	"context"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"scalepad-mcp/internal/fault"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
)

const (
	addLines    = "quoter_quotes_create_section_line_item"
	addSections = "quoter_quotes_create_section"
)

func (r *rig) lineIn(quote, section, name, quantity string) object {
	return object{"quote_id": quote, "section_id": section,
		"items": []object{{"name": name, "category": r.Data().Quoter["categories"][0]["id"], "quantity_decimal": quantity, "unit_price_decimal": "5"}}}
}

func (s session) dryRun(call object) string {
	s.t.Helper()
	dry := object{"dry_run": true}
	maps.Copy(dry, call)
	return s.ok("write", dry).Get("plan").Str
}

func TestQuoteLinesAndSectionsAreFoundByNameWithinTheirParent(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, colleague := r.unasked(), r.unasked()
	quote := s.ok("quoter_quotes_create", r.quoteFor(0)).Get("id").Str
	sections := func(name string) object { return object{"quote_id": quote, "items": []object{{"name": name}}} }
	s.ok(addSections, sections("Ours"))
	s.ok(addSections, sections("Other"))
	whole := s.ok("quoter_quotes_get", object{"quote_id": quote})
	ours, other := whole.Get(`sections.#(name=="Ours").id`).Str, whole.Get(`sections.#(name=="Other").id`).Str
	refused := sandbox.Fault{Method: http.MethodPost, Status: http.StatusBadRequest}

	id := r.stopped(s, batch(step(addLines, r.lineIn(quote, ours, "UPS", "1"))), refused)
	colleague.ok(addLines, r.lineIn(quote, ours, "ups", "2"))
	s.fails("write", object{"resume": id}, fault.NotConfirmed, "made after the plan looked")
	contains(t, s.planOf(step(addLines, r.lineIn(quote, ours, "UPS", "3"))), `repeats the name "ups" of the existing quote line`)

	id = r.stopped(s, batch(step(addSections, sections("Labour"))), refused)
	colleague.ok(addSections, sections("labour"))
	s.fails("write", object{"resume": id}, fault.NotConfirmed, "made after the plan looked")

	// Neither a line of another section nor one of the write's own holds a row back.
	refused.Times = 1
	id = r.stopped(s, forEach(numbers(2), step(addLines, r.lineIn(quote, ours, "Rack", "{{row.n}}"))), refused)
	colleague.ok(addLines, r.lineIn(quote, other, "Rack", "1"))
	s.ok("write", object{"resume": id})
}

func TestAnUntriedLineOfANewQuoteIsNotDoubled(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s := r.unasked()
	line := func(name string) object {
		return step(addLines, r.lineIn("{{step1.id}}", "{{step2.sections.0.id}}", name, "1"))
	}
	id := r.stopped(s, batch(step("quoter_quotes_create", r.quoteFor(0)),
		step(addSections, object{"quote_id": "{{step1.id}}", "items": []object{{"name": "Ours"}}}), line("Rack"), line("UPS")), sandbox.Fault{PathContains: "/sections/", Status: http.StatusBadRequest})
	quote := s.ok("query", object{"sql": "SELECT created_ids ->> 0 FROM writes"}).Get("rows.0.0").Str
	s.ok(addLines, r.lineIn(quote, s.ok("quoter_quotes_get", object{"quote_id": quote}).Get("sections.0.id").Str, "UPS", "2"))
	s.fails("write", object{"resume": id}, fault.NotConfirmed, "made after the plan looked")
}

func TestAResumeNamesTheCreatesThatItCannotCheck(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	template := s.ok("lm_goal_templates_list", object{}).Get("data.0.goal_template_id").Str
	call := batch(step("lm_goals_create_from_template", object{"goal_template_id": template, "client_key": r.Data().Clients[0].LifecycleID}))
	id := r.stopped(s, call, sandbox.Fault{Method: http.MethodPost, Status: http.StatusBadRequest})
	contains(t, s.ok("write", object{"resume": id}).Get("notes").Raw, "could not be checked", "lm_goals_create_from_template")
}

func TestOnlyTheRowsThatStillCarryARiseAreMarked(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, items := r.unasked(), r.Data().Quoter["items"][:3]
	r.Edit(func(*msp.MSP) {
		for _, item := range items {
			item["price_decimal"] = "100.00"
		}
	})
	refuse := func(n int) sandbox.Fault {
		return sandbox.Fault{Method: http.MethodPatch, PathContains: items[n]["id"].(string), Status: http.StatusBadRequest}
	}
	rise := func(n int) string { return s.dryRun(reprice("price_decimal * 1.1", items[n]["id"])) }
	id := r.stopped(s, reprice("price_decimal * 1.1", items[0]["id"], items[1]["id"], items[2]["id"]), refuse(2))
	r.stopped(s, object{"undo": id}, refuse(1))
	contains(t, rise(1), "already changed by "+id, "partly undone")
	if plan := rise(0); strings.Contains(plan, "already") {
		t.Error(plan)
	}
}

func TestADeletedRecordIsNotSaidToBeAddedTwice(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, goal := r.unasked(), object{"title": "Ours", "client_key": r.Data().Clients[0].LifecycleID}
	made := s.ok("lm_goals_create", goal)
	contains(t, s.planOf(step("lm_goals_create", goal)), "a second time")
	r.unasked().ok("lm_goals_delete", object{"id": made.Get("id").Str})
	if plan := s.planOf(step("lm_goals_create", goal)); strings.Contains(plan, "a second time") {
		t.Error(plan)
	}
}

func TestARiseIsStillMarkedAfterItsReplacementFails(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, items := r.unasked(), r.Data().Quoter["items"]
	rise := func(again bool) object {
		call := reprice("price_decimal + 1", items[0]["id"], items[1]["id"])
		call["again"] = again
		return call
	}
	id := r.stopped(s, rise(false), sandbox.Fault{Method: http.MethodPatch, PathContains: items[1]["id"].(string), Status: http.StatusBadRequest})
	for range 2 {
		r.stopped(s, rise(true), sandbox.Fault{Method: http.MethodPatch, Status: http.StatusBadRequest})
		contains(t, s.dryRun(rise(false)), "Changed before: 1 update", "the unfinished "+id)
	}
	s.ok("write", rise(true))
	if plan := s.dryRun(rise(false)); strings.Contains(plan, "Changed before") {
		t.Error(plan)
	}
}

func TestARiseWhoseReceiptWasNeverDeliveredIsMarked(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, item := r.unasked(), r.Data().Quoter["items"][0]["id"]
	ctx, cancel := context.WithCancel(t.Context())
	mend := r.Inject(sandbox.Fault{Method: http.MethodPatch, Edit: func(*msp.MSP) { cancel() }, Drip: 20 * time.Millisecond})
	if _, err := s.CallTool(ctx, &mcp.CallToolParams{Name: "scalepad_write", Arguments: reprice("price_decimal + 1", item)}); err == nil {
		t.Fatal("the call was not cancelled")
	}
	mend()
	for !strings.Contains(s.ok("query", object{"sql": "SELECT DISTINCT status FROM writes"}).Raw, `[["done"]]`) {
		time.Sleep(10 * time.Millisecond)
	}
	plan := s.dryRun(reprice("1 + price_decimal", item))
	if contains(t, plan, "Changed before: 1 update", "the finished w"); strings.Contains(plan, "unfinished") || strings.Contains(plan, "resume") {
		t.Error(plan)
	}
	contains(t, s.dryRun(reprice("price_decimal + 1", item)), "Change nothing", "1 of 1 rows are done")
}
