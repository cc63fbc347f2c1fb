package ratelimit

import (
	"container/list"
	"sync"
	"time"
)

// lane is all that this replica knows of one key: its window, its pause and who waits.
type lane struct {
	key     Key
	touched bool // since the last idle check; guarded by the limiter's lock

	mu          sync.Mutex
	window      window
	pausedUntil time.Time
	line        line
}

// Permit allows one request to be sent.
type Permit struct {
	Waited time.Duration // in line
	Used   int           // of the allowance, counting this request; by all replicas while they share

	lane    *lane
	request *list.Element
}

// Answered says that the receiver has replied, and so has counted the request by now.
// Without it, the slot is held for as long as the request could take to arrive.
func (p *Permit) Answered() {
	p.lane.mu.Lock()
	defer p.lane.mu.Unlock()
	p.lane.window.arrive(p.request, time.Now(), p.lane.key.rule)
}

func (p *Permit) giveBack() {
	p.lane.mu.Lock()
	defer p.lane.mu.Unlock()
	p.lane.window.remove(p.request)
}

func (l *lane) take(allowance int) (*Permit, time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if delay := l.delay(now, allowance); delay > 0 {
		return nil, delay
	}
	request := l.window.send(now)
	return &Permit{Used: l.window.used(), lane: l, request: request}, 0
}

func (l *lane) delay(now time.Time, allowance int) time.Duration {
	l.window.advance(now, l.key.rule)
	delay := max(l.pausedUntil.Sub(now), 0)
	if l.window.used() >= allowance {
		delay = max(delay, l.window.nextFree(now, l.key.rule))
	}
	return delay
}

func (l *lane) pause(pause time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if until := time.Now().Add(pause); until.After(l.pausedUntil) {
		l.pausedUntil = until
	}
}

func (l *lane) isPaused() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Now().Before(l.pausedUntil)
}

// enqueue adds a waiter, and returns the least time that it will wait if nobody ahead of it gives up.
func (l *lane) enqueue(sender Sender) (*waiter, time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	w, ahead := l.line.join(sender)
	rule := l.key.rule
	return w, l.delay(time.Now(), rule.Allowance) + time.Duration(ahead/rule.Allowance)*rule.Window
}

// dequeue removes a waiter, and wakes the one whose turn it is then.
func (l *lane) dequeue(w *waiter, served bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.line.leave(w, served)
	if next := l.line.first(); next != nil {
		select {
		case next.turn <- struct{}{}:
		default: // it has been woken already
		}
	}
}

func (l *lane) isFirst(w *waiter) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.line.first() == w
}

func (l *lane) noneWaiting() bool { return l.isFirst(nil) }

func (l *lane) isIdle() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.line.first() == nil && l.delay(time.Now(), 1) == 0
}
