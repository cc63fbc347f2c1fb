package writes_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

// warranty works on one device's warranty date.
type warranty struct {
	session
	device *msp.Device
}

func (r *rig) warranty() warranty { return warranty{r.unasked(), r.Data().Devices[0]} }

func (w warranty) set(year string) gjson.Result {
	w.t.Helper()
	return w.ok("lm_hardware_overrides_update", object{"hardware_asset_id": w.device.ID, "warranty_expiry_date": year + "-01-01"})
}

func (w warranty) clear() gjson.Result {
	w.t.Helper()
	return w.ok("lm_hardware_overrides_update", object{"hardware_asset_id": w.device.ID, "clear": []string{"warranty_expiry_date"}})
}

func (w warranty) expect(year int) {
	w.t.Helper()
	if got := w.device.WarrantyEndsAt.Year(); got != year {
		w.t.Errorf("the warranty ends in %d, want %d", got, year)
	}
}

func undoOf(receipt gjson.Result) object { return object{"undo": receipt.Get("write_id").Str} }

func TestUndoOfAClearedOverrideKeepsAColleaguesDate(t *testing.T) {
	t.Parallel()
	w := newRig(t, 3).warranty()
	undone := w.undo(w.set("2040"))
	w.set("2046")
	w.fails("write", undoOf(undone), fault.InvalidArguments, "someone may have since changed its warranty_expiry_date")
	w.expect(2046)

	w.undo(w.clear())
	w.expect(2046)

	cleared := w.clear()
	w.set("2047")
	w.fails("write", undoOf(cleared), fault.InvalidArguments, "someone may have since changed its warranty_expiry_date", "2046-01-01")
	w.expect(2047)
}

func TestUndoLeavesAClearedOverrideThatWasNotReadBack(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	r.warranty().set("2040")
	w := r.failingReadBack().warranty()
	cleared := w.clear()
	w.set("2046")
	w.fails("write", undoOf(cleared), fault.InvalidArguments, "2040-01-01")
	w.expect(2046)
}

// failingReadBack fails the first read after the first write, for the processes started after it.
func (r *rig) failingReadBack() *rig {
	var wrote, failed atomic.Bool
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if !isRead(request.Method, request.URL.Path) {
			wrote.Store(true)
		} else if wrote.Load() && !failed.Swap(true) {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		r.front.ServeHTTP(w, request)
	}))
	r.t.Cleanup(front.Close)
	r.env = r.env.With(harness.Env{"SCALEPAD_BASE_URL": front.URL})
	return r
}

func TestAnInterruptedUndoKeepsAColleaguesDate(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	front := r.interrupter()
	w := r.warranty()
	for _, how := range append(slices.Clip(interruptions), interruption{"not applied and reads fail", false, true}) {
		for request := 1; request <= 2; request++ {
			for _, again := range []bool{false, true} {
				w.set("2040")
				undo := undoOf(w.set("2041"))
				var result harness.Result
				front.during(request, how, func() { result = w.Call(t, "scalepad_write", undo) })
				id := gjson.Get(result.Text, "details.resume").Str
				if id == "" {
					continue
				}
				w.set("2046")
				message := w.fails("write", object{"resume": id, "again": again}, fault.NotConfirmed).Get("message").Str
				contains(t, message, `is now "2046-01-01"`, `it was "2040-01-01"`)
				w.expect(2046)
				w.follow(message)
				w.expect(2040)
			}
		}
	}
}

// follow makes the call with which a message says that the old date is restored.
func (w warranty) follow(message string) {
	w.t.Helper()
	_, arguments, _ := strings.Cut(message, "call scalepad_lm_hardware_overrides_update with ")
	w.ok("lm_hardware_overrides_update", gjson.Parse(arguments).Value())
}

func TestAnUndoWhoseClearWasNotReadBackKeepsAColleaguesDate(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	colleague := r.warranty()
	colleague.set("2040")
	undo := undoOf(colleague.set("2041"))
	var wrote atomic.Bool
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if isRead(request.Method, request.URL.Path) && wrote.Load() {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		wrote.CompareAndSwap(false, !isRead(request.Method, request.URL.Path))
		r.front.ServeHTTP(w, request)
	}))
	t.Cleanup(front.Close)
	result := r.start(harness.Env{"MCP_CONFIRM": "none", "SCALEPAD_BASE_URL": front.URL}, harness.Client{}).Call(t, "scalepad_write", undo)
	colleague.set("2046")
	colleague.fails("write", object{"resume": gjson.Get(result.Text, "details.resume").Str}, fault.NotConfirmed, "2040-01-01")
	colleague.expect(2046)
}

func TestUndoRestoresADateThatOneRowClearedAndSet(t *testing.T) {
	t.Parallel()
	w := newRig(t, 3).warranty()
	w.set("2040")
	undone := w.undo(w.ok("write", batch(
		step("lm_hardware_overrides_update", object{"hardware_asset_id": w.device.ID, "clear": []string{"warranty_expiry_date"}}),
		step("lm_hardware_overrides_update", object{"hardware_asset_id": w.device.ID, "warranty_expiry_date": "2041-01-01"}))))
	w.expect(2040)
	w.undo(undone)
	w.expect(2041)
}

func TestAnUndoKeepsADateThatWasSetAfterItsClear(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	colleague := r.warranty()
	colleague.set("2040")
	undo := undoOf(colleague.set("2041"))

	// The process is killed after the clear has been read back, at the second step's own read.
	victim := make(chan *os.Process, 1)
	var wrote atomic.Bool
	var reads atomic.Int32
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if !isRead(request.Method, request.URL.Path) {
			wrote.Store(true)
		} else if wrote.Load() && reads.Add(1) == 2 {
			_ = (<-victim).Kill()
		}
		r.front.ServeHTTP(w, request)
	}))
	t.Cleanup(front.Close)
	cmd, _ := command(t, r.env.With(harness.Env{"SCALEPAD_BASE_URL": front.URL}), undo)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	victim <- cmd.Process
	_ = cmd.Wait()
	colleague.set("2046")
	colleague.fails("write", undo, fault.NotConfirmed, "changed")
	colleague.expect(2046)
}

func TestANewUndoPointsToTheUnfinishedOne(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	w := r.warranty()
	w.set("2040")
	undo := undoOf(w.set("2041"))
	r.Inject(sandbox.Fault{Method: http.MethodPatch, Status: http.StatusBadGateway, Skip: 1, Times: 1})
	id := w.fails("write", undo, fault.OutcomeUnknown).Get("details.resume").Str
	undo["again"] = true
	contains(t, w.fails("write", undo, fault.InvalidArguments, "is not finished").Get("next").Str, `{"resume":"`+id+`"}`)
	w.ok("write", object{"resume": id})
	w.expect(2040)
}
