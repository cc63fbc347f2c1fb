package writes_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

const priorityRoute = createRoute + "/{id}/priority"

func TestALostAnswerIsSettledByReading(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	for name, lost := range map[string]sandbox.Fault{"502": {Status: http.StatusBadGateway, Applied: true}, "dropped": {Drop: true}, "cut off": {CutOff: true}} {
		lost.Method, lost.Times = http.MethodPost, 1
		r.Inject(lost)
		receipt := s.ok("quoter_suppliers_create", object{"name": name})
		if r.expectWrites(1); s.ok("quoter_suppliers_get", object{"id": receipt.Get("id").Str}).Get("name").Str != name {
			t.Errorf("%s: %s", name, receipt)
		}
	}
}

func TestTheSameCallAfterAnUnknownOutcome(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	create := object{"name": "Once"}
	r.Inject(sandbox.Fault{Method: http.MethodPost, Status: http.StatusGatewayTimeout, Times: 1})
	r.unasked().fails("quoter_suppliers_create", create, fault.OutcomeUnknown, "write_id")
	s := r.unasked()
	s.fails("quoter_suppliers_create", create, fault.OutcomeUnknown, "again") // the first may still be on its way
	r.expectWrites(1)
	s.ok("quoter_suppliers_create", object{"name": "Once", "again": true})
	s.ok("quoter_suppliers_create", create) // a write that was finished and answered is over
	r.expectWrites(2)
}

func TestABatchStoppedByA502IsCarriedOnByTheSameCall(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	r.Inject(sandbox.Fault{Method: http.MethodPost, Status: http.StatusBadGateway, Applied: true, Skip: 2, Times: 1})
	remove := r.Inject(sandbox.Fault{Status: http.StatusBadGateway, Method: http.MethodPost, Skip: 10})
	first := r.unasked().fails("write", r.creates("Outage", 60), fault.OutcomeUnknown)
	if remove(); first.Get("details.rows.not_tried").Int() == 0 {
		t.Errorf("the outage did not stop it: %s", first)
	}
	s, id := r.unasked(), first.Get("details.write_id").Str
	if again := s.fails("write", r.creates("Outage", 60), fault.OutcomeUnknown); again.Get("details.write_id").Str != id || again.Get("details.rows.not_tried").Exists() {
		t.Errorf("%s", again)
	}
	s.ok("write", object{"resume": id, "again": true})
	r.expectMadeOnce("Outage", 60)
}

func TestAMendedStepResumesInAnotherProcess(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	call := r.creates("Mended", 30)
	steps := call["steps"].([]object)
	call["steps"] = []object{steps[0], step("lm_initiatives_schedule_update", object{"id": "{{step1.id}}", "target_precision": "Day"})}
	stopped := r.unasked().fails("write", call, fault.Rejected, "step 2")
	if created := stopped.Get("details.created.#").Int(); created < 8 || created == 30 {
		t.Errorf("%s", stopped)
	}
	id, s := stopped.Get("details.resume").Str, r.plain()
	s.fails("write", object{"resume": id, "steps": steps[1:]}, fault.InvalidArguments, "all the steps")
	offer := s.ok("write", object{"resume": id, "steps": steps})
	s.ok("write", object{"confirm": offer.Get("confirm").Str})
	r.expectMadeOnce("Mended", 30)
}

func TestARowThatIsGoneHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	r.Inject(sandbox.Fault{Route: priorityRoute, Status: http.StatusNotFound, Times: 1})
	s := r.unasked()
	if got := s.fails("write", r.creates("Gone", 30), fault.NotFound); got.Get("details.rows").Raw != `{"done":29,"failed":1}` {
		t.Errorf("%s", got)
	}
	s.ok("write", r.creates("Gone", 30))
	r.expectMadeOnce("Gone", 30)
}

func TestRowsCutShortByTheDeadlineAreFinishedAtTheCommandLine(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	r.Inject(sandbox.Fault{Route: priorityRoute, Delay: 700 * time.Millisecond})
	if exit := harness.Run(t, r.env.With(harness.Env{"MCP_CALL_TIMEOUT": "2s"}), encode(r.creates("Slow", 32)), "call", "write", "-", "--yes"); exit.Code != 0 {
		t.Errorf("%+v", exit)
	}
	r.expectMadeOnce("Slow", 32)
}

// command returns the binary, ready to run a batch from a shell.
func command(t *testing.T, env harness.Env, call object) (*exec.Cmd, *harness.Output) {
	cmd, out := harness.Command(t, env, "call", "write", encode(call), "--yes"), &harness.Output{}
	cmd.Stdout, cmd.Stderr = out, out
	return cmd, out
}

func TestCtrlCLetsRequestsInFlightFinish(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("no interrupt can be sent")
	}
	r := newRig(t, 3)
	r.Inject(sandbox.Fault{Method: http.MethodPost, Delay: 500 * time.Millisecond})
	cmd, out := command(t, r.env, r.creates("Stopped", 200))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	harness.Eventually(func() bool { return r.RequestCount() > 4 })
	_ = cmd.Process.Signal(os.Interrupt)
	_ = cmd.Wait()
	receipt := gjson.Parse(out.String())
	if byName, _ := r.made("Stopped"); receipt.Get("note").Str != "Cancelled" || receipt.Get("details.rows.unknown").Exists() || int(receipt.Get("details.created.#").Int()) != len(byName) || len(byName) == 0 {
		t.Errorf("%d were made: %s", len(byName), out)
	}
}

func TestTwoProcessesMakeEachRecordOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	first, second := r.unasked(), r.unasked()
	r.Inject(sandbox.Fault{Method: http.MethodPost, Delay: time.Second, Times: 1}) // the first is still running when the second begins
	var calls sync.WaitGroup
	call := r.creates("Shared", 60)
	for _, s := range []session{first, second, first} {
		calls.Go(func() {
			if result, err := s.Try(t.Context(), "scalepad_write", call); err != nil || gjson.Get(result.Text, "rows.done").Int() != 60 {
				t.Errorf("%v: %s", err, result.Text)
			}
		})
	}
	calls.Wait()
	r.expectMadeOnce("Shared", 60)
}

// Each batch is killed again and again, and made again from a new process, until it gives a receipt.
func TestKilledAtRandomMomentsNothingIsMadeTwice(t *testing.T) {
	t.Parallel()
	const lanes, rows = 4, 60
	for lane := range lanes {
		t.Run(fmt.Sprint("seed ", lane), func(t *testing.T) {
			t.Parallel()
			r, dice := newRig(t, 2), rand.New(rand.NewPCG(uint64(lane), 11))
			r.Inject(sandbox.Fault{Method: http.MethodPost, Status: http.StatusBadGateway, Applied: true, Every: 13})
			r.Inject(sandbox.Fault{Method: http.MethodPost, Drop: true, Every: 11})
			r.Inject(sandbox.Fault{Method: http.MethodPost, Status: http.StatusGatewayTimeout, Every: 29})
			r.Inject(sandbox.Fault{Method: http.MethodPut, Status: http.StatusBadGateway, Every: 17})
			// The fuse counts the starts and ends of requests. serving lets a killed process's last requests end before the count.
			var fuse atomic.Int64
			var victim atomic.Pointer[os.Process]
			var serving sync.RWMutex
			burn := func() {
				if process := victim.Load(); fuse.Add(-1) == 0 && process != nil {
					_ = process.Kill()
				}
			}
			front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
				serving.RLock()
				defer serving.RUnlock()
				burn()
				defer burn()
				r.ServeHTTP(w, request)
			}))
			defer front.Close()
			env, kills, unknown, batches := r.env.With(harness.Env{"SCALEPAD_BASE_URL": front.URL}), 0, 0, 0
			for want := max(harness.Volume(200), lanes) / lanes; kills < want; batches++ {
				name := fmt.Sprint("Crash", batches)
				call := r.creates(name, rows)
				var receipt gjson.Result
				for settled := 0; settled < 3 && !receipt.Get("ok").Bool(); {
					cmd, out := command(t, env, call)
					if fuse.Store(-1); kills < want && settled == 0 {
						fuse.Store(1 + dice.Int64N(40))
					}
					if err := cmd.Start(); err != nil {
						t.Fatal(err)
					}
					victim.Store(cmd.Process)
					_ = cmd.Wait()
					if text := out.String(); gjson.Valid(text) {
						settled++ // an update that got a 502 is sent again by the next call
						receipt = gjson.Parse(text)
					} else if kills++; cmd.ProcessState.Exited() && runtime.GOOS != "windows" {
						t.Fatalf("it ended by itself with: %s", text)
					}
				}
				serving.Lock()
				unknown += checkCrashed(r, name, rows, receipt)
				r.Edit(func(data *msp.MSP) { data.Initiatives = nil })
				serving.Unlock()
			}
			t.Logf("%d kills in %d batches; %d rows were named as unknown", kills, batches, unknown)
		})
	}
}

func checkCrashed(r *rig, name string, rows int, receipt gjson.Result) (unknown int) {
	if !receipt.Get("ok").Bool() {
		receipt = receipt.Get("details")
	}
	byName, whole := r.made(name)
	done, named := int(receipt.Get("rows.done").Int()), receipt.Get(`problem_rows.#(status=="unknown")#.row`).Array()
	if len(twice(byName)) > 0 || done+len(named) != rows || whole < done {
		r.t.Errorf("made twice: %v; %d are whole: %s", twice(byName), whole, receipt)
	}
	for n := 1; n <= rows; n++ {
		if byName[fmt.Sprint(name, " ", n)] == 0 && !strings.Contains(receipt.Get("problem_rows").Raw, fmt.Sprintf(`"row":%d,`, n)) {
			r.t.Errorf("row %d is neither made nor named: %s", n, receipt)
		}
	}
	return len(named)
}
