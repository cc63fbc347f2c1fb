package writes_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/test/harness"
)

const controlMapClient = "Brightwater Logistics"

// renumberRisk makes the sandbox's risk own known as shown, to the processes started after it.
func (r *rig) renumberRisk(own, shown string) {
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		request.URL.Path = strings.Replace(request.URL.Path, "risks/"+shown, "risks/"+own, 1)
		answer := httptest.NewRecorder()
		r.ServeHTTP(answer, request)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(answer.Code)
		_, _ = w.Write(bytes.ReplaceAll(answer.Body.Bytes(), []byte(own), []byte(shown)))
	}))
	r.t.Cleanup(front.Close)
	r.env = r.env.With(harness.Env{"SCALEPAD_BASE_URL": front.URL})
}

func TestUndoTellsANewRiskFromAnActionItemWithTheSameNumber(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	item := r.unasked().ok("cm_action_items_create", object{"client": controlMapClient, "weakness_name": "Patching", "priority": "Low"}).Get("id")
	r.renumberRisk(strconv.FormatInt(item.Int()+1, 10), item.Raw)
	s := r.unasked()
	done := s.ok("write", batch(
		step("cm_risks_create", object{"client": controlMapClient, "name": "Old firewall"}),
		step("cm_risks_update", object{"client": controlMapClient, "risk_id": "{{step1.id}}", "status": "Assessed"}),
		step("cm_action_items_update", object{"client": controlMapClient, "action_item_id": item.Int(), "priority": "High"})))
	if id := done.Get("steps.0.result.id").Raw; id != item.Raw {
		t.Fatalf("the risk's id is %s, want %s", id, item.Raw)
	}
	s.undo(done)
	s.fails("cm_risks_get", object{"client": controlMapClient, "risk_id": item.Int()}, fault.NotFound)
	if got := s.ok("cm_action_items_get", object{"client": controlMapClient, "action_item_id": item.Int()}).Get("priority").Str; got != "Low" {
		t.Errorf("the priority is %q, want Low", got)
	}
}

// policySections returns a maker of arguments for the sections of a new policy.
func policySections(s session) func(fields object) object {
	id := s.ok("cm_policies_create", object{"client": controlMapClient, "title": "Travel"}).Get("id").Int()
	return func(fields object) object {
		fields["client"], fields["policy_id"] = controlMapClient, id
		return fields
	}
}

func TestABlankErasesAPolicySectionsTextOnlyWhenItIsMeantTo(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.plain()
	section := policySections(s)
	contains(t, s.ok("cm_policies_upsert_section", section(object{"id": 1, "title": "Scope", "description": ""})).Raw, "keep their values: description")
	if sent := r.Requests(); string(sent[len(sent)-1].Body) != `{"id":1,"title":"Scope"}` {
		t.Errorf("sent %s", sent[len(sent)-1].Body)
	}
	r.ResetRequests()
	for _, erasure := range []object{{"id": 1, "description": ""}, {"id": 1, "clear": []string{"description"}}} {
		contains(t, s.ok("cm_policies_upsert_section", section(erasure)).Get("plan").Str, "Erases description in 1 record.", "description: (not known) → (erased)")
	}
	r.expectWrites(0)
}

func TestAPolicySectionIsNotAddedTwice(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.plain()
	section := policySections(s)
	add := func(title string) object { return step("cm_policies_upsert_section", section(object{"title": title})) }
	r.ResetRequests()
	s.fails("write", forEach(numbers(2), add("Scope")), fault.InvalidArguments, "Rows 1 and 2 are identical")
	contains(t, s.ok("write", forEach(numbers(2), add("Part {{row.n}}"))).Get("plan").Str, `title: "Part 2"`)

	r.Inject(sandbox.Fault{Method: http.MethodPut, Applied: true, Status: http.StatusBadGateway, Times: 1})
	s.fails("write", batch(add("Scope")), fault.OutcomeUnknown)
	contains(t, s.ok("write", batch(add("Scope"), add("Purpose"))).Get("plan").Str, "Sent before, with no known outcome: 1 request.")
	r.expectWrites(1)
}

func TestSeveralSectionsOfOnePolicyCountAsOnePolicy(t *testing.T) {
	t.Parallel()
	s := newRig(t, 3).plain()
	add := step("cm_policies_upsert_section", policySections(s)(object{"title": "Part {{row.n}}"}))
	contains(t, s.ok("write", forEach(numbers(3), add)).Get("plan").Str, "Run cm_policies_upsert_section 3 times for 1 policy")
}

func TestADeletesPlanNamesTheFieldsThatAnUndoCannotBringBack(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	item := s.ok("cm_action_items_create", object{"client": controlMapClient, "weakness_name": "Patching"}).Get("id").Int()
	risk := s.ok("cm_risks_create", object{"client": controlMapClient, "name": "Flood"})
	deleteItem := step("cm_action_items_delete", object{"client": controlMapClient, "action_item_id": item})
	deleteRisk := step("cm_risks_delete", object{"client": controlMapClient, "risk_id": risk.Get("id").Int()})
	contains(t, s.planOf(deleteItem), "is_poam, notes, planned_start_date")
	contains(t, s.planOf(deleteRisk), "treatment", "impact, likelihood and team")
	contains(t, s.planOf(deleteRisk, step("cm_policies_upsert_section", policySections(s)(object{"title": "Scope"}))), "Part of this cannot be undone", "and team")

	remade := s.undo(s.ok("write", batch(deleteRisk))).Get("steps.0.result.id").Int()
	if got := s.ok("cm_risks_get", object{"client": controlMapClient, "risk_id": remade}).Get("code").Str; got != risk.Get("code").Str {
		t.Errorf("the code is %s, want %s", got, risk.Get("code").Str)
	}

	// Where ScalePad does give such a field, it is sent again.
	r.answer(fmt.Sprintf("GET /controlmap/v1/clients/{client}/action-items/%d", item), `{"weakness_name":"Patching","notes":"Call Bo","is_poam":true}`)
	s = r.unasked()
	s.undo(s.ok("write", batch(deleteItem)))
	if !slices.ContainsFunc(r.Requests(), func(sent sandbox.Request) bool { return string(sent.Body) == `{"is_poam":true,"notes":"Call Bo"}` }) {
		t.Error("notes and is_poam were not sent again")
	}
}

func TestALostControlMapCreateIsLookedUpAndNotDoubled(t *testing.T) {
	t.Parallel()
	for _, kind := range []struct{ tool, route, name string }{
		{"cm_controls_create", "/controls", "name"}, {"cm_policies_create", "/policies", "title"}, {"cm_evidence_create", "/evidences", "title"},
	} {
		r := newRig(t, 3)
		s, route := r.plain(), "/controlmap/v1/clients/{client_id}"+kind.route
		r.Inject(sandbox.Fault{Route: route, Applied: true, Status: http.StatusBadGateway, Times: 1})
		contains(t, s.ok(kind.tool, object{"client": controlMapClient, kind.name: "Made"}).Raw, "An answer was lost")
		r.expectWrites(1)

		r.Inject(sandbox.Fault{Route: route, Status: http.StatusBadGateway, Times: 1})
		s.fails(kind.tool, object{"client": controlMapClient, kind.name: "Late"}, fault.OutcomeUnknown, "it reads ScalePad to find out")
		contains(t, s.ok(kind.tool, object{"client": controlMapClient, kind.name: "late"}).Get("plan").Str, "Sent before, with no known outcome")
		r.expectWrites(1)
	}
}

func TestNoLookUpIsPromisedWhereThereIsNone(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s := r.plain()
	r.Inject(sandbox.Fault{Method: http.MethodPost, Applied: true, Status: http.StatusBadGateway, Times: 1})
	lost := s.fails("quoter_quotes_create_section_line_item", r.labour("4"), fault.OutcomeUnknown, "cannot look it up")
	s.fails("write", object{"resume": lost.Get("details.write_id").Str}, fault.OutcomeUnknown, "cannot look it up")
	contains(t, s.ok("quoter_quotes_create_section_line_item", r.labour("5")).Get("plan").Str, "Sent before, with no known outcome")
	r.expectWrites(1)
}

func TestUndoRestoresAnOwnerThatIsReadAsAnObject(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, first, second := r.unasked(), r.Data().Members[0].Email, r.Data().Members[1].Email
	for kind, argument := range map[string]string{"controls": "control_id", "evidence": "evidence_id", "policies": "policy_id"} {
		name := map[bool]string{true: "name", false: "title"}[kind == "controls"]
		id := s.ok("cm_"+kind+"_create", object{"client": controlMapClient, name: "Ours"}).Get("id").Int()
		update := func(fields object) object {
			fields["client"], fields[argument] = controlMapClient, id
			return batch(step("cm_"+kind+"_update", fields))
		}
		name = s.ok("write", update(object{"owner": second})).Get("steps.0.result.owner.name").Str
		s.ok("write", update(object{"owner": first}))
		for _, change := range []object{{"owner": second}, {"owner": name}, {"clear": []string{"owner"}}} {
			s.undo(s.ok("write", update(change)))
			if got := s.ok("cm_"+kind+"_get", object{"client": controlMapClient, argument: id}).Get("owner.email").Str; got != first {
				t.Errorf("%s %v: the owner is %q, want %s", kind, change, got, first)
			}
		}
	}
}

func TestUndoLeavesAnEndWhoseStartItCannotRestore(t *testing.T) {
	t.Parallel()
	s := newRig(t, 3).unasked()
	id := s.ok("cm_action_items_create", object{"client": controlMapClient, "weakness_name": "Patching", "priority": "Low",
		"planned_start_date": "2027-02-01", "planned_end_date": "2027-02-28"}).Get("id").Int()
	undone := s.undo(s.ok("cm_action_items_update", object{"client": controlMapClient, "action_item_id": id, "priority": "High",
		"planned_start_date": "2027-05-01", "planned_end_date": "2027-05-28"}))
	contains(t, undone.Raw, "planned_end_date goes with its planned_start_date")
	contains(t, undone.Get("plan").Str, `at "`+controlMapClient+`"`)
	contains(t, undone.Get("steps.0.result.[priority,planned_completion_date]").Raw, `["Low","2027-05-28"]`)
}

func TestUndoDeletesNewEvidenceWithItsFirstRequest(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	made := s.ok("cm_evidence_create", object{"client": controlMapClient, "title": "Access review"})
	s.undo(made)
	s.fails("cm_evidence_get", object{"client": controlMapClient, "evidence_id": made.Get("id").Int()}, fault.NotFound)
}
