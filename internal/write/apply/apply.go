// Package apply sends approved plans, records each request in the journal, and gives receipts.
// It holds the only call.Writer.
package apply

import (
	"context"
	"sync"
	"time"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/telemetry"
	"scalepad-mcp/internal/write/approve"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/plan"
)

// RepeatWindow is how long the same call carries on an earlier write instead of starting another.
const RepeatWindow = 24 * time.Hour

// Applier is safe for concurrent use.
type Applier struct {
	cfg     *config.Config
	exec    *call.Executor
	writer  *call.Writer
	journal *journal.Journal
	tel     *telemetry.Telemetry
	sending sync.WaitGroup // runs, which may outlive their calls
}

// New takes the executor's Writer.
func New(cfg *config.Config, exec *call.Executor, log *journal.Journal, tel *telemetry.Telemetry) *Applier {
	return &Applier{cfg: cfg, exec: exec, writer: exec.TakeWriter(), journal: log, tel: tel}
}

// Close waits for the requests in flight, and records their answers.
func (a *Applier) Close() { a.sending.Wait() }

// Call describes the call that starts or carries on a write.
type Call struct {
	Caller   access.Caller
	Began    time.Time
	Files    string // a hash of the files that its for_each reads
	Progress query.Progress
	Undoing  bool // it reverses the write, so a step that may have been applied must stay unknown
}

// CarryOn continues an earlier write of the same call, or returns its receipt. It reports false if the call is a new write.
func (a *Applier) CarryOn(ctx context.Context, c Call, key string) (result call.Result, carried bool, err error) {
	earlier, err := a.journal.Latest(key)
	if err != nil {
		return call.Result{}, true, nothingSent(err)
	} else if earlier == nil || isOver(earlier, c.Began) {
		return call.Result{}, false, nil
	}
	run, err := a.lock(ctx, c, key)
	if err != nil {
		result, err = a.busy(ctx, earlier, err)
		return result, true, err
	}
	defer run.release()
	if carried, err = run.adopt(ctx, key); err != nil {
		return call.Result{}, true, nothingSent(err)
	} else if !carried {
		return call.Result{}, false, nil
	}
	result, err = run.proceed(ctx)
	return result, true, err
}

// isOver reports whether a write is too old, or was finished and answered, so that the same call is a new write.
// A row that fails again does not prolong the window, or a nightly job with one bad row would never start anew.
func isOver(w *journal.Write, began time.Time) bool {
	return w.Undoes == "" && (began.Sub(w.LastChange()) > RepeatWindow || w.IsDone() && w.Answered && w.Updated.Before(began))
}

// adopt takes up the earlier write of the same call, and reports false if the call is a new write. The run must hold the lock.
func (r *run) adopt(ctx context.Context, key string) (bool, error) {
	earlier, err := r.journal.Latest(key)
	if err != nil || earlier == nil || isOver(earlier, r.Began) {
		return false, err
	}
	wasDone, wasUnknown, overlaps := earlier.IsDone(), earlier.Has(journal.Unknown), !earlier.Updated.Before(r.Began)
	if err := r.take(ctx, earlier, true); err != nil {
		return false, err
	}
	if startsAnew(earlier, r.Files, wasUnknown) {
		r.replaces = earlier.ID // it changed nothing, and must not be resumed beside the new one
		return false, nil
	}
	r.repeated, err = r.isRepeat(wasDone, overlaps)
	return r.repeated, err
}

// startsAnew reports whether the same call is planned anew, because its earlier write changed nothing.
// A write whose request was dropped or put off is carried on all the same. A new plan would take a colleague's change since then for the old value.
// wasUnknown says that a step had no known outcome until this call looked it up.
func startsAnew(earlier *journal.Write, files string, wasUnknown bool) bool {
	if earlier.MayHaveChanged() {
		return false
	}
	if files != earlier.Files || earlier.LacksCredentials() || !earlier.HasRowsToSend() {
		return true
	}
	for _, step := range earlier.Steps() {
		wasPutOff := step.Status == journal.Failed && step.Failure != nil && step.Failure.Kind == fault.RateLimited
		if step.MayHaveArrived() || wasPutOff {
			return false
		}
	}
	return !wasUnknown
}

// isRepeat reports whether the call carries on the run's write, which the same call began.
// overlaps says that the write was still being sent when the call came.
func (r *run) isRepeat(wasDone, overlaps bool) (bool, error) {
	earlier := r.w
	if r.Files != "" && r.Files != earlier.Files {
		if wasDone {
			return false, nil
		}
		return false, fault.Invalid("The file has changed since the same call began %s, which is not finished: %d of its %d rows are already written, or may be, in whole or in part.",
			earlier.ID, earlier.RowsBegun(), len(earlier.Rows)).
			Then(`To finish with the old rows, call scalepad_write with {"resume":%q}. `+
				`Or add "again": true, which plans every row of the file as it is now, so first take out those that are written, or undo them.`, earlier.ID)
	}
	if wasDone && !overlaps && earlier.Undoes == "" && r.isRepeatable() {
		// Another write may have changed the value since, and then it must be set again.
		if last, err := r.journal.IsLast(earlier); err != nil || !last {
			return false, err
		}
	}
	return true, nil
}

// WouldCarryOn returns the earlier write that CarryOn would take up for this call, or nil. It changes nothing, and does not make the journal.
func (a *Applier) WouldCarryOn(ctx context.Context, c Call, key string) (*journal.Write, error) {
	if !a.journal.Exists() {
		return nil, nil
	}
	earlier, _ := a.journal.Latest(key) // a dry run works without the journal
	if earlier == nil || isOver(earlier, c.Began) || startsAnew(earlier, c.Files, false) {
		return nil, nil
	}
	r := &run{Applier: a, Call: c}
	if err := r.take(ctx, earlier, false); err != nil {
		return nil, err
	}
	if repeats, err := r.isRepeat(earlier.IsDone(), false); !repeats {
		return nil, err
	}
	r.foresee(ctx)
	return earlier, nil
}

// Start records an approved plan and sends it. If the same call has begun meanwhile, it carries that on instead.
func (a *Applier) Start(ctx context.Context, c Call, approved approve.Approved) (call.Result, error) {
	p := approved.Plan()
	c.Began, c.Files = p.Began, p.Write.Files
	if _, err := a.journal.Latest(p.Write.Key); err != nil { // opening the journal makes the lock's folder, and finds a damaged file
		return call.Result{}, nothingSent(err)
	}
	run, err := a.lock(ctx, c, p.Write.Key)
	if err != nil {
		return call.Result{}, nothingSent(err)
	}
	defer run.release()
	mends := p.Basis != nil && p.Basis.ID == p.Write.ID
	if !p.Again && !mends {
		if carried, err := run.adopt(ctx, p.Write.Key); err != nil {
			return call.Result{}, nothingSent(err)
		} else if carried {
			return run.proceed(ctx)
		}
	} else if p.Basis == nil {
		// The new write does the earlier one's rows too, so carrying that on later would repeat them.
		if earlier, err := a.journal.Latest(p.Write.Key); err != nil {
			return call.Result{}, nothingSent(err)
		} else if earlier != nil && !earlier.IsDone() {
			run.replaces = earlier.ID
		}
	}
	p.Write.UserApproved = approved.ByUser()
	if err := run.record(ctx, p); err != nil {
		return call.Result{}, nothingSent(err)
	}
	if err := run.take(ctx, p.Write, false); err != nil {
		return call.Result{}, err
	}
	run.recheck = approved.Waited() || mends && p.Write.Has(journal.Failed) // the plan did not read those steps' records again
	if !p.Write.Single {                                                    // a single tool's result is ScalePad's answer, with no plan in it
		if text := p.TextWithoutNotes(a.cfg.MaxResultBytes); len(text) <= min(maxPlanInReceipt, a.cfg.MaxResultBytes/10) {
			run.planText = text
		}
	}
	return run.proceed(ctx)
}

func nothingSent(err error) error { return fault.From(err).Also("Nothing was sent.") }

// record puts the plan in the journal, provided that the write which it mends or undoes has not changed since.
func (r *run) record(ctx context.Context, p *plan.Plan) error {
	if p.Basis == nil {
		return r.journal.Put(p.Write, r.replaces)
	}
	if p.Basis.Key != p.Write.Key {
		unlock, err := r.journal.Lock(ctx, p.Basis.Key)
		if err != nil {
			return err
		}
		defer unlock()
	}
	basis, err := r.journal.Load(p.Basis.ID)
	if err != nil {
		return err
	}
	if !basis.Updated.Equal(p.Basis.Updated) || p.Write.Undoes == "" && basis.ClosedBy != "" {
		return fault.New(fault.NotConfirmed, "%s has been carried on, undone or replaced since this plan was made.", basis.ID).Then("Make the call again, for a new plan.")
	}
	if basis.ID == p.Write.ID {
		return r.journal.Put(p.Write)
	}
	return r.journal.Put(p.Write, r.replaces, basis.ID)
}

// open locks a write in the journal, and settles what it can of its unknown outcomes. The caller must release the run.
func (a *Applier) open(ctx context.Context, c Call, w *journal.Write) (*run, error) {
	run, err := a.lock(ctx, c, w.Key)
	if err != nil {
		return nil, err
	}
	if w, err = a.journal.Load(w.ID); err == nil {
		err = run.take(ctx, w, true)
	}
	if err != nil {
		run.release()
		return nil, err
	}
	return run, nil
}

// Settled waits until no call is sending a write, looks up its unknown outcomes, and returns it.
func (a *Applier) Settled(ctx context.Context, c Call, id string) (*journal.Write, error) {
	w, err := a.journal.Load(id)
	if err != nil {
		return nil, err
	}
	run, err := a.open(ctx, c, w)
	if err != nil {
		return nil, err
	}
	defer run.release()
	return a.journal.Load(id)
}

// Resume carries on a write that was approved earlier, perhaps in another process.
func (a *Applier) Resume(ctx context.Context, c Call, id string) (call.Result, error) {
	w, err := a.journal.Load(id)
	if err != nil {
		return call.Result{}, err
	}
	run, err := a.open(ctx, c, w)
	if err != nil {
		return a.busy(ctx, w, err)
	}
	defer run.release()
	if err := CheckOpen(run.w); err != nil {
		return call.Result{}, err
	}
	return run.proceed(ctx)
}

// CheckOpen refuses a write that another has undone or replaced.
func CheckOpen(w *journal.Write) error {
	if w.ClosedBy == "" {
		return nil
	}
	return fault.Invalid("%s cannot be carried on: %s has undone or replaced it. Nothing was sent.", w.ID, w.ClosedBy)
}

// busy answers a call whose time ran out while another was sending the same write.
func (a *Applier) busy(ctx context.Context, w *journal.Write, err error) (call.Result, error) {
	if ctx.Err() == nil {
		return call.Result{}, err
	}
	if now, err := a.journal.Load(w.ID); err == nil {
		w = now
	}
	waited := &run{Applier: a, w: w, stop: &fault.Error{Kind: fault.Incomplete, Message: "Another call is still sending this write.", Resumable: true}}
	return waited.receipt(ctx)
}
