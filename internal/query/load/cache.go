package load

import (
	"context"
	"sync"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/memory"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/telemetry"
)

// The cache's bounds. Its size is bounded by the memory budget.
const (
	MaxAge        = 5 * time.Minute  // of a set since its load ended, and of a load that no call has wanted
	MaxResumedAge = 90 * time.Minute // of a load, and of a set for a call that was made again and again
	MaxBackground = 16               // loads of one tenant that go on with no call waiting
)

// Tenant is a fingerprint of the caller's credentials.
type Tenant = memory.Owner

// Telemetry hears what the cache does.
type Telemetry interface {
	CacheLookup(context.Context, telemetry.CacheUse)
	StartBackgroundLoad(context.Context) (end func(error))
}

// Options are what a Cache works with.
type Options struct {
	Budget            *memory.Budget
	Store             *Store // nil for a replica on its own
	Telemetry         Telemetry
	RequestsPerSecond float64                                            // that the rate limit lets one key send
	PageTimeout       time.Duration                                      // for one page, with its waits and attempts
	Contain           func(ctx context.Context, work func() error) error // turns a panic into an error
}

// Cache runs loads, and holds what they loaded.
type Cache struct {
	Options
	codec   func() *codec
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	mu        sync.Mutex
	entries   map[Tenant]map[string]*entry
	bookmarks map[bookmark]*time.Time
	versions  uint64
}

// NewCache returns an empty cache. The caller must Close it.
func NewCache(options Options) *Cache {
	life, end := context.WithCancel(context.Background())
	return &Cache{
		Options: options, codec: sync.OnceValue(newCodec), life: life, end: end,
		entries: map[Tenant]map[string]*entry{}, bookmarks: map[bookmark]*time.Time{},
	}
}

// Close ends every load that is under way, and waits for them.
func (c *Cache) Close() {
	c.end()
	c.running.Wait()
	if c.Store != nil {
		c.Store.close()
	}
}

// Forget drops a tenant's loads that a write has made stale. One that is under way
// goes on for the calls that already wait for it, but is not kept, and no later call joins it.
func (c *Cache) Forget(tenant Tenant, isStale func(*catalog.Tool) bool) {
	c.dropAll(tenant, func(e *entry) bool { return isStale(e.tool) })
}

// Revoke drops the sets that were loaded with credentials which ScalePad has now refused, on every replica.
// A load under way is left to get a 401 of its own, as the key may only be wrong for one product's region.
func (c *Cache) Revoke(tenant Tenant, secret []byte, account string) {
	c.dropAll(tenant, func(e *entry) bool { return e.account == account && e.set != nil })
	if c.Store != nil {
		c.Store.revoke(secret, account)
	}
}

func (c *Cache) dropAll(tenant Tenant, matches func(*entry) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.entries[tenant] {
		if matches(e) {
			c.unlist(e)
			e.releaseIfUnused()
		}
	}
}

// join makes the job a user of the read's entry, after starting a load if there is none that the job can use.
// It also returns how many rows the entry had by then.
func (c *Cache) join(ctx context.Context, job *Job, read Read) (*entry, int) {
	notBefore := job.notBefore(read)
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.usable(job, read.Key, notBefore)
	if e != nil && e.keepAlive() {
		use := telemetry.CacheResumed
		if e.set != nil {
			use = telemetry.CacheHit
		}
		c.Telemetry.CacheLookup(ctx, use)
	} else {
		e = c.start(ctx, job, read, notBefore)
	}
	e.users++
	e.releaseIfUnused()
	return e, e.Rows
}

func (c *Cache) usable(job *Job, key string, notBefore time.Time) *entry {
	e := c.entries[job.Tenant][key]
	switch {
	case e == nil || job.Freshness == Fresh:
		return nil
	case e.set != nil && job.accepts(e.set) && !e.set.Ended.Before(notBefore):
		return e
	case e.failed != nil && e.started.After(job.since):
		return e
	case !e.isOver() && !e.started.Before(job.oldestStart()):
		return e
	}
	return nil
}

func (c *Cache) start(callCtx context.Context, job *Job, read Read, notBefore time.Time) *entry {
	ctx, stop := context.WithCancel(context.WithoutCancel(callCtx))
	e := &entry{
		cache: c, tenant: job.Tenant, key: read.Key, tool: read.Tool, account: read.Account,
		started: time.Now(), claim: c.Budget.Claim(job.Tenant), paceFrom: time.Now(), state: state{changed: make(chan struct{})},
	}
	if e.started.Before(job.since) { // a refresh's start is 1 ns ahead, and a coarse clock may not have reached it
		e.started = job.since
	}
	// A finished entry must not keep its call's context alive, so it holds only a way to reach stop.
	stopped, cancel := context.WithCancel(c.life)
	e.stop = cancel
	context.AfterFunc(stopped, stop)
	e.idle = time.AfterFunc(MaxAge, func() {
		e.update(func() {
			if e.users == 0 {
				c.unlist(e)
			}
		})
	})
	if job.Freshness != Fresh {
		c.list(e)
	}
	c.running.Go(func() {
		defer cancel()
		e.run(ctx, job, read, notBefore)
	})
	return e
}

// leave ends a job's use of an entry. A load that is not done goes on without it.
func (c *Cache) leave(ctx context.Context, e *entry) {
	e.update(func() {
		if e.users--; e.users > 0 || !e.listed {
			return
		}
		e.idle.Reset(MaxAge)
		if e.isOver() || e.paused != nil {
			return
		}
		unattended := 0
		for _, other := range c.entries[e.tenant] {
			if other.background != nil {
				unattended++
			}
		}
		if unattended < MaxBackground {
			e.background = c.Telemetry.StartBackgroundLoad(ctx)
		} else {
			e.pauseLocked(fault.New(fault.RateLimited, "Too many loads go on with no call waiting for them."))
		}
	})
}

func (c *Cache) list(e *entry) {
	if older := c.entries[e.tenant][e.key]; older != nil {
		c.unlist(older)
		older.releaseIfUnused()
	}
	if c.entries[e.tenant] == nil {
		c.entries[e.tenant] = map[string]*entry{}
	}
	c.entries[e.tenant][e.key], e.listed = e, true
}

func (c *Cache) unlist(e *entry) {
	if !e.listed {
		return
	}
	e.listed = false
	if delete(c.entries[e.tenant], e.key); len(c.entries[e.tenant]) == 0 {
		delete(c.entries, e.tenant)
	}
}
