package writes_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"scalepad-mcp/internal/fault"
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
