package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/plan"
	"scalepad-mcp/internal/write/record"
)

const (
	// rowsAtOnce is enough to use all of the default rate limit while answers take up to 0.8 s.
	rowsAtOnce = 8
	// No row starts in the last fifth of a call's time, so that those under way can finish.
	finishingShare = 5
	// This many failures in a row stop a run: ScalePad is down, or a step is wrong for every row.
	maxOutages  = 5
	maxRefusals = 10
)

// run is one call's work on a write. It holds the write's lock, so no other call or process sends that write meanwhile.
type run struct {
	*Applier
	Call
	unlock  func()
	holders atomic.Int32 // counts who needs the lock: the call, and its requests, which may outlive it

	w        *journal.Write
	steps    [][]plan.Step   // by row
	replaces string          // an earlier write of the same call that must not be carried on
	repeated bool            // the call is the same as the one that began the write
	planned  time.Time       // when the plan looked at the journal, or soon after
	recheck  bool            // time has passed since the plan read the records
	mixed    map[string]bool // the records on which several rows work, and more than one tool
	shared   *record.Reader
	undone   func() (*journal.Write, error) // the write that an undo reverses
	planText string                         // of a small plan, for the receipt

	familyChecks map[int]func() error // by row: the check that it shares with the other rows of its families

	// mu guards the fields below. It also guards the steps, as a receipt may be written while they are being sent.
	mu        sync.Mutex
	touched   map[string]bool // the records, and their fields, that the write may have changed
	sentNow   map[string]bool // the records to which this run has sent something
	named     map[string]bool // the ids, in lower case, of the records that what it has sent may have changed
	toolsSent map[string]bool // the tools of the steps that it has sent
	lost      []lostStep      // for settleEarlier
	queue     []int
	parents   [][]string      // by row: the records to which it adds
	adding    map[string]bool // the parents of the rows under way
	lastRow   time.Time       // when the last row may start
	started   int
	outages   int
	refusals  int
	stop      *fault.Error // why no more rows start
	shaped    *call.Result // a single tool's own result
	notes     call.Notes
}

func (a *Applier) lock(ctx context.Context, c Call, key string) (*run, error) {
	unlock, err := a.journal.Lock(ctx, key)
	if err != nil {
		return nil, err
	}
	r := &run{Applier: a, Call: c, unlock: unlock}
	r.holders.Store(1)
	return r, nil
}

func (r *run) release() {
	if r.holders.Add(-1) == 0 {
		r.unlock()
	}
}

// take makes w the run's write. If it was stored earlier, its unknown outcomes are looked up, and its records are read again before they are changed.
func (r *run) take(ctx context.Context, w *journal.Write, stored bool) error {
	r.w, r.recheck, r.shared = w, stored, record.NewReader(r.exec, r.Caller)
	if r.planned = r.Began; stored {
		r.planned = w.Started
	}
	r.undone = sync.OnceValues(func() (*journal.Write, error) { return r.journal.Load(w.Undoes) })
	r.steps, r.touched, r.sentNow = make([][]plan.Step, len(w.Rows)), map[string]bool{}, map[string]bool{}
	r.parents, r.adding, r.named = make([][]string, len(w.Rows)), map[string]bool{}, map[string]bool{}
	r.toolsSent = map[string]bool{}
	for at := range w.Steps() {
		step, err := plan.Bind(ctx, r.exec, r.Caller, w, at)
		if err != nil {
			return err
		}
		r.steps[at.Row] = append(r.steps[at.Row], step)
		if parent := step.Parent(); parent != "" {
			r.parents[at.Row] = append(r.parents[at.Row], parent)
		}
	}
	if r.mixed = r.mixedRecords(); stored {
		if err := r.settle(ctx, true); err != nil {
			return err
		}
	}
	// This comes after settle, so that a step which is known not to have been applied counts as never tried.
	for _, step := range slices.Concat(r.steps...) {
		if step.MayHaveChanged() {
			r.markNamed(step)
			markTouched(r.touched, step)
		}
	}
	return nil
}

func markTouched(touched map[string]bool, step plan.Step) {
	for _, target := range step.Targets {
		if ref, readable := step.Ref(target); readable {
			touched[ref.Key()] = true
			for _, field := range step.Replaced() {
				touched[ref.FieldKey(field)] = true
			}
		}
	}
}

func (r *run) isTouched(key string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.touched[key]
}

// markNamed leaves out what the step deletes, as that record is either gone or unchanged.
func (r *run) markNamed(step plan.Step) {
	r.toolsSent[step.Tool.Name] = true
	for _, id := range step.Named() {
		if step.Write.Action != catalog.Deletes || !slices.ContainsFunc(step.Targets, func(target *journal.Target) bool { return strings.EqualFold(target.ID, id) }) {
			r.named[id] = true
		}
	}
}

// isRepeatable reports whether the same call may be planned anew. The edit of a list may not, as a new plan would add its items again.
func (r *run) isRepeatable() bool {
	return !r.w.ForEach && !slices.ContainsFunc(slices.Concat(r.steps...), func(step plan.Step) bool { return !step.IsRepeatable() || step.EditsList() })
}

// proceed sends what is left until all is done, the run must stop or the time is up. After a cancel it waits for the requests in flight.
func (r *run) proceed(ctx context.Context) (call.Result, error) {
	r.tel.WriteRecorded(ctx, r.w.ID)
	r.lastRow = time.Now().Add(r.cfg.CallTimeout)
	if deadline, limited := ctx.Deadline(); limited {
		r.lastRow = deadline.Add(-r.cfg.CallTimeout / finishingShare)
	}
	idle := make(chan struct{})
	r.holders.Add(1)
	r.sending.Go(func() {
		defer close(idle)
		defer r.release()
		r.contain(ctx, func() { r.sendAll(ctx) })
	})
	select {
	case <-idle:
	case <-ctx.Done():
		if errors.Is(ctx.Err(), context.Canceled) {
			<-idle
		}
	}
	return r.receipt(ctx)
}

// contain stops the run, and not the process, if one of its goroutines panics. A step that was on its way stays unknown.
func (r *run) contain(ctx context.Context, work func()) {
	if panicked := r.tel.Contain(ctx, func() error { work(); return nil }); panicked != nil {
		r.halt(panicked)
	}
}

func (r *run) halt(why error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stop == nil {
		r.stop = fault.From(why)
	}
}

func (r *run) sendAll(ctx context.Context) {
	if r.recheck {
		err := r.recheckJournal(ctx) // first, as it can name the other write
		r.recheckCreates(ctx)
		if err := cmp.Or(err, r.recheckListed(ctx)); err != nil {
			r.halt(err)
			return
		}
		r.familyChecks = r.checksByRow(ctx)
	}
	// Rows that failed before come last, so that they hold up no other.
	for statuses := []journal.Status{journal.Unfinished, journal.NotTried, journal.Failed}; r.enqueue(statuses); statuses = statuses[:1] {
		var workers sync.WaitGroup
		for range min(rowsAtOnce, len(r.queue)) {
			workers.Go(func() { r.contain(ctx, func() { r.work(ctx) }) })
		}
		workers.Wait()
		if ctx.Err() != nil {
			return
		}
		// If a read shows that a step with a lost answer was applied, its row can go on.
		if err := r.settle(ctx, false); err != nil {
			r.halt(err)
		}
	}
}

// enqueue lines up the rows with these statuses, and reports whether any may start.
func (r *run) enqueue(statuses []journal.Status) bool {
	r.queue = nil
	for _, wanted := range statuses {
		for i, row := range r.w.Rows {
			if row.Status() == wanted {
				r.queue = append(r.queue, i)
			}
		}
	}
	return r.queue != nil && r.mayStart()
}

func (r *run) mayStart() bool {
	return r.stop == nil && (r.started == 0 || time.Now().Before(r.lastRow))
}

// next takes the first row that need not wait. Rows that add to one parent go one after another, so that
// their items land in the plan's order. If all must wait, the workers of the rows under way take them later.
func (r *run) next(ctx context.Context) (row int, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.queue) == 0 || ctx.Err() != nil || !r.mayStart() {
		return 0, false
	}
	taken := maps.Clone(r.adding)
	for i, row := range r.queue {
		if slices.ContainsFunc(r.parents[row], func(parent string) bool { return taken[parent] }) {
			for _, parent := range r.parents[row] {
				taken[parent] = true
			}
			continue
		}
		for _, parent := range r.parents[row] {
			r.adding[parent] = true
		}
		r.queue = slices.Delete(r.queue, i, i+1)
		r.started++
		return row, true
	}
	return 0, false
}

func (r *run) work(ctx context.Context) {
	for row, ok := r.next(ctx); ok; row, ok = r.next(ctx) {
		if !r.passesFamilyCheck(ctx, row) {
			r.finished(ctx, row)
			continue
		}
		unsure, after := r.reopenCreated(ctx, row), record.NewReader(r.exec, r.Caller)
		for _, step := range r.steps[row][r.w.Rows[row].Next():] {
			if step.Status == journal.Skipped || step.Status == journal.Done { // a mended step can stand before one that was sent
				continue
			}
			if after = record.NewReader(r.exec, r.Caller); ctx.Err() != nil || step.Status == journal.Unknown || !r.send(ctx, step, after) {
				break
			}
		}
		r.noteCreated(ctx, after, row, func(id string) bool { return unsure[id] })
		r.finished(ctx, row)
	}
}

// finished reports progress, and stops the run if the next rows would fail as this one did.
func (r *run) finished(ctx context.Context, index int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, parent := range r.parents[index] {
		delete(r.adding, parent)
	}
	row := r.w.Rows[index]
	switch status := row.Status(); status {
	case journal.Done:
		r.outages, r.refusals = 0, 0
	case journal.Failed, journal.Unknown:
		at := journal.Position{Row: index, Step: row.Next()}
		if failure := row.Steps[at.Step].Failure; failure != nil && r.isFatal(failure) && r.stop == nil {
			r.stop = plan.Place(r.w, at, failure)
		}
	}
	if total := r.started + len(r.queue); r.w.ForEach && r.Progress != nil && ctx.Err() == nil && (index%rowsAtOnce == 0 || len(r.queue) == 0) {
		r.Progress(r.started, total, fmt.Sprintf("%d of %d rows written", r.started, total))
	}
}

func (r *run) isFatal(failure *fault.Error) bool {
	switch {
	case failure.Kind == fault.NotFound, failure.Status == 403: // ScalePad answers both for one record that is gone
		return false
	case failure.Kind == fault.Rejected, failure.Kind == fault.InvalidArguments, failure.Kind == fault.NotConfirmed:
		r.refusals++
		return r.refusals >= maxRefusals
	case failure.Kind.Blame() == fault.ScalePad:
		r.outages++
		return r.outages >= maxOutages
	default:
		return true
	}
}

// save changes a step and records it. If that fails the run stops, and the step is left as the journal has it.
func (r *run) save(step plan.Step, change func(*journal.Step)) bool {
	changed := *step.Step
	change(&changed)
	err := r.journal.Save(r.w.ID, step.At, &changed)
	if err != nil {
		r.halt(err)
	}
	if err == nil || step.Status == journal.Unknown { // an answer is worth reporting even if it could not be stored
		r.mu.Lock()
		defer r.mu.Unlock()
		*step.Step = changed
	}
	return err == nil
}
