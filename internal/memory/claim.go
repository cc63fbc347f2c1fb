package memory

import (
	"container/list"
	"context"
	"errors"
)

// Claim is the bytes of one thing: a request, a loaded list, a database. It is safe for concurrent use.
type Claim struct {
	budget *Budget
	owner  Owner

	// Guarded by the budget's lock.
	bytes    int
	place    *list.Element // among its owner's parked claims; nil while it is in use
	evict    func()
	released bool
	refused  bool
}

// Claim returns a claim of no bytes, which is in use. The caller must Release it, or Park it.
func (b *Budget) Claim(owner Owner) *Claim { return &Claim{budget: b, owner: owner} }

// Grow adds bytes to the claim, before they are allocated. It fails with fault.RateLimited where there is no room.
func (c *Claim) Grow(bytes int) error { return c.change(func() int { return bytes }) }

// Resize sets the size of the claim. It fails like Grow, but never when the claim shrinks.
func (c *Claim) Resize(bytes int) error { return c.change(func() int { return bytes - c.bytes }) }

func (c *Claim) change(difference func() int) error {
	b := c.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	more := difference()
	switch {
	case c.released || more == 0:
		return nil
	case more > 0 && !b.allows(c.owner, more):
		c.refused = true
		for _, report := range b.onRefusal {
			report(context.Background())
		}
		return errFull()
	case c.place != nil:
		b.add(c.owner, 0, more)
	default:
		b.add(c.owner, more, 0)
	}
	c.bytes += more
	notify(b.makeRoom())
	return nil
}

// Refused reports whether the claim has ever been denied room.
func (c *Claim) Refused() bool {
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	return c.refused
}

// Park marks the claim as a cache that nobody uses now. When its room is needed,
// the claim is released, and evict is called on another goroutine to drop the data.
func (c *Claim) Park(evict func()) {
	b := c.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if c.released || c.place != nil {
		return
	}
	c.evict, c.place = evict, b.account(c.owner).idle.PushBack(c)
	b.add(c.owner, -c.bytes, c.bytes)
}

// Use takes a parked claim back into use. It returns false if the claim has been evicted or released.
func (c *Claim) Use() bool {
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	c.unpark()
	return !c.released
}

func (c *Claim) unpark() {
	if c.place != nil {
		c.budget.accounts[c.owner].idle.Remove(c.place)
		c.place, c.evict = nil, nil
		c.budget.add(c.owner, c.bytes, -c.bytes)
	}
}

// Release gives the bytes back for good. It may be called more than once.
func (c *Claim) Release() {
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	c.release()
}

func (c *Claim) release() {
	c.unpark()
	c.budget.add(c.owner, -c.bytes, 0)
	c.bytes, c.released = 0, true
}

type claimKey struct{}

// NewContext returns a context whose work is charged to the claim.
func NewContext(ctx context.Context, claim *Claim) context.Context {
	return context.WithValue(ctx, claimKey{}, claim)
}

// Charge grows the context's claim. Over HTTP that is the request's, which lasts until the client has read the answer.
// A context without one, such as the local operator's, is charged nothing.
func Charge(ctx context.Context, bytes int) error {
	if claim, found := ctx.Value(claimKey{}).(*Claim); found {
		return claim.Grow(bytes)
	}
	return nil
}

// NoteFailure marks the context's claim as refused if err is the refusal of any claim, such as a load's.
// The HTTP server then adds Retry-After.
func NoteFailure(ctx context.Context, err error) {
	if claim, found := ctx.Value(claimKey{}).(*Claim); found && errors.Is(err, errNoRoom) {
		claim.budget.mu.Lock()
		defer claim.budget.mu.Unlock()
		claim.refused = true
	}
}
