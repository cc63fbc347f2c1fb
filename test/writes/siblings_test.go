package writes_test

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/test/harness"
)

// labour returns the arguments that add a line of that name to the draft's first section.
func (r *rig) labour(quantity string) object {
	quote := draft(r.Data())
	return object{"quote_id": quote.ID, "section_id": quote.Sections[0].ID,
		"items": object{"name": "Labour", "category": r.Data().Quoter["categories"][0]["id"], "quantity_decimal": quantity, "unit_price_decimal": "5"}}
}

func (r *rig) expectLabour(s session, quantities string) {
	r.t.Helper()
	quote := s.ok("quoter_quotes_get", object{"quote_id": draft(r.Data()).ID})
	if got := quote.Get(`sections.0.line_items.#(name=="Labour")#.quantity_decimal`).Raw; got != quantities {
		r.t.Errorf("the quantities are %s, want %s", got, quantities)
	}
}

func TestUndoOfALineKeepsOneOfTheSameNameThatWasAddedAtTheSameTime(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	r.Inject(sandbox.Fault{Method: http.MethodPost, Delay: 200 * time.Millisecond, Times: 2})
	sessions, receipts := []session{r.unasked(), r.unasked()}, make([]gjson.Result, 2)
	var calls sync.WaitGroup
	for i, quantity := range []string{"4", "9"} {
		arguments := r.labour(quantity)
		calls.Go(func() { receipts[i] = sessions[i].ok("quoter_quotes_create_section_line_item", arguments) })
	}
	calls.Wait()
	sessions[0].undo(receipts[1])
	r.expectLabour(sessions[0], `["4"]`)
	sessions[0].undo(receipts[0])
	r.expectLabour(sessions[0], `[]`)
}

func TestUndoOfALineKeepsOneThatAColleagueAddedDuringTheRequest(t *testing.T) {
	t.Parallel()
	for theirs, left := range map[string]string{"9": `["9"]`, "4": `["4","4"]`} {
		r := newRig(t, 15)
		colleague := r.start(harness.Env{"MCP_CONFIRM": "none", "MCP_STATE_DIR": t.TempDir()}, harness.Client{})
		var once sync.Once
		arguments := r.labour(theirs)
		r.before(func(request *http.Request) {
			if request.Method == http.MethodPost {
				once.Do(func() { colleague.ok("quoter_quotes_create_section_line_item", arguments) })
			}
		})
		s := r.unasked()
		if receipt := s.ok("quoter_quotes_create_section_line_item", r.labour("4")); theirs == "4" {
			s.fails("write", object{"undo": receipt.Get("write_id").Str}, fault.InvalidArguments, "Left as it is: quote line")
		} else {
			s.undo(receipt)
		}
		r.expectLabour(s, left)
	}
}

// before runs work ahead of each request of the processes started after it.
func (r *rig) before(work func(*http.Request)) {
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		work(request)
		r.ServeHTTP(w, request)
	}))
	r.t.Cleanup(front.Close)
	r.env = r.env.With(harness.Env{"SCALEPAD_BASE_URL": front.URL})
}

func TestRowsThatAddToOneQuoteLandInThePlansOrder(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, id := r.unasked(), draft(r.Data()).ID
	r.Inject(sandbox.Fault{Method: http.MethodPost, Delay: 100 * time.Millisecond, Times: 1})
	lines := s.ok("write", forEach(numbers(6), step("quoter_quotes_create_section_line_item", r.labour("{{row.n}}"))))
	r.expectLabour(s, `["1","2","3","4","5","6"]`)
	s.undo(lines)
	r.expectLabour(s, `[]`)

	line := r.labour("{{row.n}}")
	line["section_id"] = "{{step1.sections.-1.id}}"
	s.ok("write", forEach(numbers(4),
		step("quoter_quotes_create_section", object{"quote_id": id, "items": object{"name": "Site {{row.n}}"}}),
		step("quoter_quotes_create_section_line_item", line)))
	got := s.ok("quoter_quotes_get", object{"quote_id": id}).Get(`sections.#(name%"Site*")#.[name,line_items.#.quantity_decimal]`).Raw
	if want := `[["Site 1",["1"]],["Site 2",["2"]],["Site 3",["3"]],["Site 4",["4"]]]`; got != want {
		t.Errorf("the sections are %s, want %s", got, want)
	}
}
