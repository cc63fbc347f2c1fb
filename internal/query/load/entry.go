package load

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/memory"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/telemetry"
)

// entry is one load, under way or done. It belongs to the tenant: any call may wait for it, and it outlives them.
type entry struct {
	cache   *Cache
	tenant  Tenant
	key     string
	tool    *catalog.Tool
	account string
	started time.Time
	claim   *memory.Claim
	stop    context.CancelFunc

	// Guarded by the cache's lock.
	state
	listed     bool // a new job can find it
	users      int  // jobs that wait for it or use its set
	idle       *time.Timer
	resumed    chan struct{} // closed when a pause ends
	paceFrom   time.Time     // since when it has run without a pause
	paceRows   int           // how many rows it had then
	background func(error)   // reports the end of the time that it runs with no user
}

// state is what a job sees of an entry.
type state struct {
	progress
	set     *Set  // once it is done
	failed  error // once it cannot go on
	paused  error // why it waits for another call before it goes on
	movedAt time.Time
	changed chan struct{} // closed at the next change
}

// progress is how far a load has got.
type progress struct {
	tally
	Pages int           // read so far; unlike Rows, it grows during a second pass too
	Left  time.Duration // an estimate; zero if there is none
}

func (s state) isOver() bool { return s.set != nil || s.failed != nil }

// run loads the entry, or takes it from another replica.
func (e *entry) run(ctx context.Context, job *Job, read Read, notBefore time.Time) {
	c := e.cache
	err := c.Contain(ctx, func() error {
		var lease *lease
		if c.Store != nil && job.Freshness != Fresh {
			lease = c.Store.lease(job.Secret, read.Key, e)
			if err := lease.acquire(ctx, job.oldestStart()); err != nil {
				return err
			}
			defer lease.release()
			if set := lease.fetch(c.codec(), func(set *Set) bool { return job.accepts(set) && !set.Ended.Before(notBefore) }); set != nil {
				c.Telemetry.CacheLookup(ctx, telemetry.CacheShared)
				return e.finish(set)
			}
		}
		c.Telemetry.CacheLookup(ctx, telemetry.CacheMiss)
		set, err := e.load(ctx, read)
		if err != nil {
			return err
		}
		if err := e.finish(set); err != nil || lease == nil {
			return err
		}
		lease.publish(ctx, set)
		return nil
	})
	if err != nil {
		e.update(func() {
			if e.isOver() {
				return
			}
			if e.failed = err; e.Rows == 0 && isRefusal(err) {
				e.movedAt = time.Now()
			} else {
				c.unlist(e)
			}
		})
	}
}

// isRefusal reports whether ScalePad withholds one read, which a table of many reads goes on without. It stays listed
// for the calls that carry on. Otherwise each would ask again, and might never get past the reads that are refused.
func isRefusal(err error) bool {
	status := fault.From(err).Status
	return !IsTransient(err) && (status == http.StatusForbidden || status == http.StatusNotFound)
}

func (e *entry) load(ctx context.Context, read Read) (*Set, error) {
	var set *Set
	err := errStartOver
	for try := 0; errors.Is(err, errStartOver); try++ {
		if try > maxTries {
			return nil, changedTooMuch()
		}
		set = &Set{Started: e.started, codec: e.cache.codec()}
		err = newLoader(e, read, set).load(ctx)
	}
	// No contract says that a key other than id is unique. If it leaves fewer records than ScalePad counts, do without it.
	if errors.Is(err, errTooFew) && cmp.Or(read.Identity, "id") != "id" {
		read.Identity = ""
		return e.load(ctx, read)
	}
	set.Ended = time.Now()
	return set, err
}

func (e *entry) finish(set *Set) error {
	if err := e.claim.Resize(set.size()); err != nil {
		return err
	}
	e.update(func() {
		e.cache.versions++
		set.Version = e.cache.versions
		e.set, e.paused, e.progress = set, nil, progress{tally: tally{Rows: set.Rows, Expected: set.Rows, Bytes: set.size()}}
		e.idle.Reset(MaxAge)
	})
	return nil
}

// advance takes note of another page. It fails if the load is past a limit, or the budget has no room for it.
func (e *entry) advance(now tally) error {
	err := now.check()
	if err == nil {
		err = e.claim.Resize(now.Bytes + now.Rows*bytesPerKey)
	}
	e.update(func() {
		e.movedAt, e.Pages = time.Now(), e.Pages+1
		if now.Rows < e.Rows {
			return // a later page has been noted already
		}
		e.tally = now
		if gained := now.Rows - e.paceRows; gained > 0 {
			e.Left = time.Duration(float64(time.Since(e.paceFrom)) * float64(now.Expected-now.Rows) / float64(gained))
		}
	})
	return err
}

// pause stops the load's requests, and tells the jobs that wait why. A load with no record yet fails instead.
func (e *entry) pause(cause error) {
	e.update(func() {
		if e.Rows == 0 {
			e.failed = cause
			e.cache.unlist(e)
			e.stop()
		} else {
			e.pauseLocked(cause)
		}
	})
}

func (e *entry) pauseLocked(cause error) {
	if e.paused == nil {
		e.paused, e.resumed = cause, make(chan struct{})
	}
}

func (e *entry) awaitResume(ctx context.Context) error {
	e.cache.mu.Lock()
	failed, paused, resumed := e.failed, e.paused, e.resumed
	e.cache.mu.Unlock()
	if paused == nil {
		return failed // its context ends only a moment later, and another request could slip out before then
	}
	select {
	case <-resumed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// keepAlive keeps the entry for another MaxAge, and ends its pause. It returns false if the entry has been evicted.
func (e *entry) keepAlive() bool {
	if !e.claim.Use() {
		e.cache.unlist(e)
		return false
	}
	e.idle.Reset(MaxAge)
	if e.paused != nil {
		close(e.resumed)
		e.paused, e.paceFrom, e.paceRows = nil, time.Now(), e.Rows
	}
	return true
}

func (e *entry) snapshot() state {
	e.cache.mu.Lock()
	defer e.cache.mu.Unlock()
	return e.state
}

// update makes a change under the lock, and wakes the jobs that wait.
func (e *entry) update(change func()) {
	e.cache.mu.Lock()
	defer e.cache.mu.Unlock()
	change()
	e.releaseIfUnused()
	close(e.changed)
	e.changed = make(chan struct{})
}

// releaseIfUnused frees an entry that no job uses or can find. One that jobs can still find becomes evictable,
// unless it is loading. It also reports the end of a background load.
func (e *entry) releaseIfUnused() {
	if e.users == 0 && !e.listed {
		e.stop()
		e.idle.Stop()
		e.claim.Release()
	} else if e.users == 0 && (e.set != nil || e.paused != nil) {
		e.claim.Park(e.drop)
	}
	if e.background != nil && (e.users > 0 || !e.listed || e.isOver() || e.paused != nil) {
		e.background(e.outcome())
		e.background = nil
	}
}

func (e *entry) outcome() error {
	switch {
	case e.failed != nil:
		return e.failed
	case e.paused != nil:
		return e.paused
	case e.set == nil && !e.listed:
		return context.Canceled
	}
	return nil
}

func (e *entry) drop() { e.update(func() { e.cache.unlist(e) }) }

// check fails as soon as the counts show that a limit will be passed.
func (t tally) check() error {
	const advice = "Filter the sources, for example by client, type or date."
	switch {
	case t.Expected > MaxRows:
		return fault.New(fault.LimitExceeded, "The sources hold at least %d records; the limit is %d.", t.Expected, MaxRows).Then(advice)
	case t.Bytes > MaxBytes:
		return fault.New(fault.LimitExceeded, "The sources take more than %d MiB, even compressed.", MaxBytes>>20).Then(advice)
	}
	return nil
}
