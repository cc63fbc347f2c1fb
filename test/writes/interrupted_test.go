package writes_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

var undoSeeds = flag.Int("undo-seeds", 1, "how many seeds TestAnInterruptedUndoCanBeFinished tries")

// interruption is a way in which a write request gets a 502.
type interruption struct {
	name      string
	applied   bool // the sandbox carries the request out first
	readsFail bool // until the call ends, so that only a later call can look the request up
}

var interruptions = []interruption{{"not applied", false, false}, {"answer lost", true, false}, {"answer lost and reads fail", true, true}}

// interrupter stands in front of the sandbox, and fails one write request.
type interrupter struct {
	next http.Handler

	mu   sync.Mutex
	how  interruption
	left int // write requests up to and including the one to fail; 0 if none is to fail
	hit  bool
}

// interrupter holds for the processes started after it.
func (r *rig) interrupter() *interrupter {
	i := &interrupter{next: r.front}
	front := httptest.NewServer(i)
	r.t.Cleanup(front.Close)
	r.env = r.env.With(harness.Env{"SCALEPAD_BASE_URL": front.URL})
	return i
}

func (i *interrupter) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	i.mu.Lock()
	defer i.mu.Unlock()
	switch reads := isRead(request.Method, request.URL.Path); {
	case reads && i.hit && i.how.readsFail:
		w.WriteHeader(http.StatusBadRequest) // a 502 would be retried, which is slow
		return
	case !reads && i.left > 0:
		if i.left--; i.left == 0 {
			if i.hit = true; i.how.applied {
				i.next.ServeHTTP(httptest.NewRecorder(), request)
			}
			w.WriteHeader(http.StatusBadGateway)
			return
		}
	}
	i.next.ServeHTTP(w, request)
}

// during fails the nth write request of calls, and reports whether there were that many.
func (i *interrupter) during(n int, how interruption, calls func()) (hit bool) {
	i.mu.Lock()
	i.left, i.how = n, how
	i.mu.Unlock()
	calls()
	i.mu.Lock()
	defer i.mu.Unlock()
	hit, i.left, i.hit = i.hit, 0, false
	return hit
}

// undoable is a call, and the call that prepares its record, if it needs one.
type undoable struct{ first, call object }

// undoables has each write of TestRandomBatchesAreUndone by itself, some random batches, and overrides that replace older ones.
func undoables(data *msp.MSP, pick func(int) int, text string) (all []undoable) {
	var steps []object
	for _, u := range updates(data, pick, text) {
		steps = append(steps, step(u.tool, u.arguments))
	}
	steps = append(steps, others(data, pick, text)[:16]...) // the rest depend on the data
	for _, one := range slices.Concat(steps, deletes(data, pick)) {
		all = append(all, undoable{call: batch(one)})
	}
	for range 6 {
		three := []object{choose(pick, steps), choose(pick, steps), choose(pick, steps)}
		slices.SortStableFunc(three, func(a, b object) int { return strings.Compare(a["tool"].(string), b["tool"].(string)) })
		all = append(all, undoable{call: batch(slices.CompactFunc(three, func(a, b object) bool { return a["tool"] == b["tool"] })...)})
	}
	device := choose(pick, data.Devices)
	override := func(year int, names ...string) object {
		arguments := object{"hardware_asset_id": device.ID}
		for _, name := range names {
			arguments[name] = fmt.Sprint(year, "-01-01")
		}
		return step("lm_hardware_overrides_update", arguments)
	}
	dates := []string{"warranty_expiry_date", "purchase_date", "replacement_due_date"}
	return append(all,
		undoable{batch(override(2020, dates[0])), batch(override(2021, dates[0]))},
		undoable{batch(override(2020, dates[0])), batch(override(2021, dates...))},
		undoable{batch(override(2020, dates...)), batch(override(2021, dates...))},
		undoable{batch(override(2020, dates[:2]...)), batch(override(2021, dates[:2]...), override(2022, dates[0]))},
		undoable{batch(override(2020, dates...)), batch(step("lm_hardware_overrides_update", object{"hardware_asset_id": device.ID, "clear": dates}))})
}

// finish follows an unfinished write's advice. It adds "again" only if that is advised and the request was not applied, as a user would find.
func (s session) finish(result harness.Result, applied bool) (log string, done bool) {
	for try := 0; result.Note != fault.OK && try < 2; try++ {
		log += result.Text + "\n"
		receipt := gjson.Parse(result.Text)
		id := receipt.Get("details.resume").Str
		if id == "" {
			return log, false
		}
		again := try > 0 && !applied && strings.Contains(receipt.Get("next").Str, `"again":true`)
		result = s.Call(s.t, "scalepad_write", object{"resume": id, "again": again})
	}
	return log + result.Text, result.Note == fault.OK
}

// setLeftDates follows the advice of an undo that lost the answer to its clear of a date, and so could not tell the synced date from a colleague's.
func (s session) setLeftDates(id, log string) (_ string, done bool) {
	results := strings.Split(strings.TrimSpace(log), "\n")
	message := gjson.Get(results[len(results)-1], "message").Str
	if !strings.Contains(message, "sent its request to clear the override") {
		return log, false
	}
	if (warranty{session: s}).follow(message); strings.Contains(message, "To undo the rest") {
		log += s.Call(s.t, "scalepad_write", object{"undo": id, "again": true}).Text
	}
	return log, true
}

// For a wide run: go test ./test/writes -run InterruptedUndo -undo-seeds 10
func TestAnInterruptedUndoCanBeFinished(t *testing.T) {
	t.Parallel()
	harness.SkipUnderRace(t, "other tests resume and undo writes")
	for seed := range uint64(*undoSeeds) {
		for _, how := range interruptions {
			if how.readsFail && *undoSeeds == 1 {
				continue // only in a wide run, to keep the suite quick
			}
			t.Run(fmt.Sprint(how.name, " ", seed), func(t *testing.T) {
				t.Parallel()
				r := variedRig(t)
				front := r.interrupter()
				s, round := r.unasked(), 0
				generate := func() []undoable {
					round++
					return undoables(r.Data(), rand.New(rand.NewPCG(seed, 12)).IntN, fmt.Sprint("Text ", round))
				}
				for kind := range generate() {
					for n, hit := 1, true; hit; n++ {
						u := generate()[kind] // anew each time, as a record that is made again has a new id
						if u.first != nil {
							s.ok("write", u.first)
						}
						if first := u.call["steps"].([]object)[0]; strings.HasSuffix(first["tool"].(string), "_delete") {
							r.unlink(first)
						}
						start := snapshot(r.Data())
						id := s.ok("write", u.call).Get("write_id").Str
						var result harness.Result
						hit = front.during(n, how, func() { result = s.Call(t, "scalepad_write", object{"undo": id}) })
						log, done := s.finish(result, how.applied)
						if hit && how.applied && !done {
							log, done = s.setLeftDates(id, log)
						}
						t.Run(fmt.Sprint(kind, " ", n), func(t *testing.T) {
							if hit && !done {
								t.Errorf("the undo of %s is not finished:\n%s", encode(u.call), log)
							}
							expectSame(t, fmt.Sprintf("%s, interrupted at request %d\n%s", encode(u.call), n, log), start, snapshot(r.Data()))
						})
					}
				}
			})
		}
	}
}

func TestAnUndoOfAnOverrideCanBeSentAgainDuringAnOutage(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	front := r.interrupter()
	s, device := r.unasked(), r.Data().Devices[0]
	s.ok("lm_hardware_overrides_update", object{"hardware_asset_id": device.ID, "warranty_expiry_date": "2040-01-01"})
	start := snapshot(r.Data())
	receipt := s.ok("lm_hardware_overrides_update", object{"hardware_asset_id": device.ID, "warranty_expiry_date": "2041-01-01"})
	var result harness.Result
	front.during(1, interruption{applied: true, readsFail: true}, func() {
		id := s.fails("write", object{"undo": receipt.Get("write_id").Str}, fault.OutcomeUnknown).Get("details.resume").Str
		result = s.Call(t, "scalepad_write", object{"resume": id, "again": true})
	})
	log, _ := s.finish(result, true)
	log, _ = s.setLeftDates(receipt.Get("write_id").Str, log)
	expectSame(t, log, start, snapshot(r.Data()))
}

func TestAnUndoOfAnOverrideKeepsAColleaguesDate(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, device := r.unasked(), r.Data().Devices[0]
	set := func(s session, date string) gjson.Result {
		return s.ok("lm_hardware_overrides_update", object{"hardware_asset_id": device.ID, "warranty_expiry_date": date})
	}
	set(s, "2040-01-01")
	undo := object{"undo": set(s, "2041-01-01").Get("write_id").Str}
	r.asked(harness.Client{}.Era, func(string) bool {
		set(s, "2042-01-01")
		return true
	}).fails("write", undo, fault.NotConfirmed)
	s.Call(t, "scalepad_write", undo)
	if year := device.WarrantyEndsAt.Year(); year != 2042 {
		t.Errorf("a date set during the approval became %d", year)
	}

	// The old date does not arrive, and someone sets another before the undo is resumed.
	undo = object{"undo": set(s, "2043-01-01").Get("write_id").Str}
	r.Inject(sandbox.Fault{Method: http.MethodPatch, Status: http.StatusBadGateway, Skip: 1, Times: 1})
	result := s.Call(t, "scalepad_write", undo)
	set(s, "2044-01-01")
	s.finish(result, true)
	if year := device.WarrantyEndsAt.Year(); year != 2044 {
		t.Errorf("a date set before the resume became %d", year)
	}
}
