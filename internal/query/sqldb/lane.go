package sqldb

import (
	"cmp"
	"context"
	"slices"
	"sync"
)

// How many statements run at once in each of the two lanes.
const (
	MaxRunning          = 4
	MaxRunningPerTenant = 2
)

// lane shares turns fairly: among tenants, and within a tenant among its users.
// The next turn goes to whoever runs the fewest statements, and then to whoever had one longest ago.
type lane struct {
	mu      sync.Mutex
	running int
	turns   int // given so far
	waiting []*waiter
	shares  map[sharer]*share
}

// sharer is a tenant, or one of its users.
type sharer struct {
	tenant Tenant
	user   string
	isUser bool
}

type share struct {
	running, present int // present is those that run plus those that wait
	lastTurn         int
}

type waiter struct {
	sharers      [2]sharer
	tenant, user *share
	admitted     chan struct{}
}

func newLane() *lane { return &lane{shares: map[sharer]*share{}} }

// enter waits for a turn.
func (l *lane) enter(ctx context.Context, caller Caller) (leave func(), err error) {
	w := l.queue(caller)
	select {
	case <-w.admitted:
		return func() { l.leave(w) }, nil
	case <-ctx.Done():
		l.leave(w)
		return nil, context.Cause(ctx)
	}
}

// tryEnter takes a turn only if one is free now.
func (l *lane) tryEnter(caller Caller) (leave func(), ok bool) {
	w := l.queue(caller)
	select {
	case <-w.admitted:
		return func() { l.leave(w) }, true
	default:
		l.leave(w)
		return nil, false
	}
}

func (l *lane) queue(caller Caller) *waiter {
	l.mu.Lock()
	defer l.mu.Unlock()
	w := &waiter{sharers: [2]sharer{{tenant: caller.Tenant}, {caller.Tenant, caller.User, true}}, admitted: make(chan struct{})}
	for _, who := range w.sharers {
		if l.shares[who] == nil {
			l.shares[who] = &share{}
		}
		l.shares[who].present++
	}
	w.tenant, w.user = l.shares[w.sharers[0]], l.shares[w.sharers[1]]
	l.waiting = append(l.waiting, w)
	l.admit()
	return w
}

func (l *lane) leave(w *waiter) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if position := slices.Index(l.waiting, w); position >= 0 {
		l.waiting = slices.Delete(l.waiting, position, position+1)
	} else {
		l.running--
		w.tenant.running--
		w.user.running--
	}
	for _, who := range w.sharers {
		if l.shares[who].present--; l.shares[who].present == 0 {
			delete(l.shares, who)
		}
	}
	l.admit()
}

func (l *lane) admit() {
	for l.running < MaxRunning && len(l.waiting) > 0 {
		next := slices.MinFunc(l.waiting, func(a, b *waiter) int { return cmp.Or(a.tenant.compare(b.tenant), a.user.compare(b.user)) })
		if next.tenant.running == MaxRunningPerTenant {
			return
		}
		l.waiting = slices.DeleteFunc(l.waiting, func(w *waiter) bool { return w == next })
		l.running++
		l.turns++
		for _, own := range []*share{next.tenant, next.user} {
			own.running++
			own.lastTurn = l.turns
		}
		close(next.admitted)
	}
}

func (s *share) compare(other *share) int {
	return cmp.Or(s.running-other.running, s.lastTurn-other.lastTurn)
}
