package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"scalepad-mcp/internal/fault"
)

// The limits on all the reads of one job together.
const (
	MaxRows  = 600_000
	MaxBytes = 192 << 20 // as held, which is compressed
)

// aliveFor is how long after its last page a load still counts as moving. It outlasts one wait for the rate limit.
const aliveFor = 10 * time.Second

// Freshness says how old a job's records may be.
type Freshness int

// The choices of freshness.
const (
	Recent  Freshness = iota // a load that ended within MaxAge, or is under way
	Refresh                  // a load that began after the call did, or after the first of the calls that it carries on
	Fresh                    // the job's own loads, which nobody else sees, and which end with it
)

// Order describes the loads of one tool call.
type Order struct {
	Tenant    Tenant
	Secret    []byte // the tenant's credentials, from which the shared store's keys are derived
	Key       string // equal for a call that is made again
	Freshness Freshness
	Progress  func(done, total int, message string)
}

// Job is an Order under way. Its loads may run side by side.
type Job struct {
	Order
	cache *Cache
	since time.Time // when the first of its calls began

	mu          sync.Mutex
	reads       map[string]*use
	unbegun     map[string]bool // the reads whose turn came after the end of the call
	leaves      []func()
	total       tally
	reported    int
	interrupted bool
}

// use is a job's view of one entry.
type use struct {
	join        sync.Once
	entry       *entry
	had         int // rows, when the job joined
	counted     tally
	advanced    bool // it got further while the job waited
	wasCutShort bool // by the end of the call
}

// Begin starts a job, or resumes one that was suspended. The caller must End it. A resumed job keeps its first
// start time. Otherwise each call would find the previous call's loads too old, and would start them over.
func (c *Cache) Begin(order Order) *Job {
	job := &Job{Order: order, cache: c, since: time.Now(), reads: map[string]*use{}, unbegun: map[string]bool{}}
	if order.Freshness == Refresh {
		job.since = job.since.Add(time.Nanosecond)
	}
	if since, found := c.takeBookmark(order); found && time.Since(since) < MaxResumedAge {
		job.since = since
	}
	return job
}

// End gives back the job's sets, once its loads have returned and the sets are no longer used.
func (j *Job) End() {
	j.mu.Lock()
	leaves := j.leaves
	j.leaves, j.reads = nil, map[string]*use{}
	j.mu.Unlock()
	for _, leave := range leaves {
		leave()
	}
}

// Interrupt notes that some of the job's work failed in a way that a later job could make good.
// It reports whether the job can be suspended for that.
func (j *Job) Interrupt() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.interrupted = true
	return j.Freshness != Fresh
}

// Suspend lets the next job of the same Order go on from here. That job accepts sets that are past MaxAge,
// so a call that gave its whole answer must not suspend.
func (j *Job) Suspend() {
	if j.Freshness == Fresh {
		return
	}
	j.cache.putBookmark(j.Order, j.since)
	if store := j.cache.Store; store != nil { // the next call may come to a replica that has none of the sets
		j.mu.Lock()
		keys := slices.Collect(maps.Keys(j.reads))
		j.mu.Unlock()
		store.keep(j.Secret, keys)
	}
}

// Status is how far a job's loads have got.
type Status struct {
	Rows, Expected int
	Unbegun        int           // reads that the call had no time to begin. Expected and Left do not cover them
	Left           time.Duration // an estimate for the slowest load; zero if there is none
	Advanced       bool          // they got further while the job waited
	Done           bool          // there are loads, and all have ended well
	Running        bool          // the call ended first: they are still moving, and none has met a fault
	Interrupted    bool          // Interrupt was called
}

// Status returns how far the job's loads have got.
func (j *Job) Status() Status {
	j.mu.Lock()
	defer j.mu.Unlock()
	status := Status{Rows: j.total.Rows, Expected: j.total.Expected, Unbegun: len(j.unbegun), Interrupted: j.interrupted}
	status.Done = len(j.reads) > 0 && status.Unbegun == 0
	var cutShort, moving, troubled bool
	for _, own := range j.reads {
		if own.entry == nil {
			continue
		}
		now := own.entry.snapshot()
		status.Left, status.Done = max(status.Left, now.Left), status.Done && now.set != nil && !own.wasCutShort
		cutShort = cutShort || own.wasCutShort
		if now.failed == nil || now.Rows == 0 { // the rows of a load that failed are lost, so every call would gain them anew
			status.Advanced, moving = status.Advanced || own.advanced, moving || time.Since(now.movedAt) < aliveFor
		}
		troubled = troubled || IsTransient(cmp.Or(now.failed, now.paused))
	}
	status.Running = (cutShort || status.Unbegun > 0) && moving && !troubled
	return status
}

func (j *Job) oldestStart() time.Time {
	if j.Freshness == Refresh {
		return j.since
	}
	return time.Now().Add(-MaxResumedAge)
}

func (j *Job) accepts(set *Set) bool {
	return !set.Started.Before(j.oldestStart()) && j.since.Sub(set.Ended) < MaxAge
}

// notBefore returns when any replica last loaded the read, or saw its credentials refused. A set that ended earlier is stale.
func (j *Job) notBefore(read Read) time.Time {
	if j.cache.Store == nil || j.Freshness == Fresh {
		return time.Time{}
	}
	return j.cache.Store.notBefore(j.Secret, read)
}

// Loaded reports whether Load would return the read without a request to ScalePad.
func (j *Job) Loaded(read Read) bool {
	j.mu.Lock()
	own := j.reads[read.Key]
	isOwn := own != nil && own.entry != nil && own.entry.snapshot().set != nil
	j.mu.Unlock()
	if isOwn {
		return true
	}
	notBefore := j.notBefore(read)
	j.cache.mu.Lock()
	e := j.cache.usable(j, read.Key, notBefore)
	isKept := e != nil && e.set != nil
	j.cache.mu.Unlock()
	return isKept || j.Freshness == Recent && j.cache.Store != nil && j.cache.Store.holds(j.Secret, read)
}

// Partial is the error of a load that got part of the way.
type Partial struct {
	Rows, Expected int           // Expected equals Rows where ScalePad gives no total
	Left           time.Duration // an estimate; zero if there is none
	Cause          error
}

func (p *Partial) Error() string { return p.Cause.Error() }
func (p *Partial) Unwrap() error { return p.Cause }

// Load returns all the records of a read, or a *Partial. Within one job, equal reads give the same Set.
func (j *Job) Load(ctx context.Context, read Read) (*Set, error) {
	if err := ctx.Err(); err != nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		if j.reads[read.Key] == nil && errors.Is(err, context.DeadlineExceeded) {
			j.unbegun[read.Key] = true
		}
		return nil, &Partial{Cause: err}
	}
	own := j.use(ctx, read)
	for {
		now := own.entry.snapshot()
		partial := &Partial{Rows: now.Rows, Expected: now.Expected, Left: now.Left}
		switch overLimit := j.count(own, now.tally); {
		case overLimit != nil:
			partial.Cause = overLimit
			own.entry.update(func() {
				if e := own.entry; e.users == 1 && e.set == nil {
					j.cache.unlist(e) // nobody can use the rest
				}
			})
		case now.set != nil:
			return now.set, nil
		case now.failed != nil:
			partial.Cause = now.failed
		case now.paused != nil:
			partial.Cause = now.paused
		case ctx.Err() != nil:
			partial.Cause = ctx.Err()
			j.mu.Lock()
			own.wasCutShort = true
			j.mu.Unlock()
		}
		if partial.Cause != nil {
			return nil, partial
		}
		select {
		case <-now.changed:
		case <-ctx.Done():
		}
	}
}

func (j *Job) use(ctx context.Context, read Read) *use {
	j.mu.Lock()
	own := j.reads[read.Key]
	if own == nil {
		own = &use{}
		j.reads[read.Key] = own
	}
	j.mu.Unlock()
	own.join.Do(func() {
		e, had := j.cache.join(ctx, j, read)
		j.mu.Lock()
		defer j.mu.Unlock()
		own.entry, own.had = e, had
		j.leaves = append(j.leaves, func() { j.cache.leave(ctx, e) })
	})
	return own
}

// count updates one load's share of the job's total, and checks the limits. It holds
// the lock while it calls Progress, so that the counts arrive in order.
func (j *Job) count(own *use, now tally) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.total.Rows += now.Rows - own.counted.Rows
	j.total.Expected += now.Expected - own.counted.Expected
	j.total.Bytes += now.Bytes - own.counted.Bytes
	own.counted = now
	if err := j.total.check(); err != nil || now.Rows <= own.had {
		return err
	}
	own.advanced = true
	if j.Progress != nil && j.total.Rows > j.reported {
		j.reported = j.total.Rows
		j.Progress(j.total.Rows, j.total.Expected, fmt.Sprintf("Loaded %d of %d records", j.total.Rows, j.total.Expected))
	}
	return nil
}

// IsTransient reports whether the same request may well succeed later.
func IsTransient(err error) bool {
	switch fault.KindOf(err) {
	case fault.Upstream, fault.Timeout, fault.RateLimited, fault.Cancelled:
		return !errors.Is(err, errEndless)
	default:
		return false
	}
}
