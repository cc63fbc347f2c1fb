package writes_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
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
