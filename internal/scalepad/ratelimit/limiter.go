// Package ratelimit keeps the requests of each credential within its allowance, as the receiver counts them.
package ratelimit

import (
	"context"
	"crypto/sha256"
	"errors"
	"math"
	"sync"
	"time"

	"scalepad-mcp/internal/fault"
)

const (
	// MaxPause caps a Retry-After, so that one odd answer cannot lock a key out for a day.
	MaxPause = 5 * time.Minute

	// headroom is the least time that a request must have left after waiting. With less it would only time out.
	headroom = 250 * time.Millisecond
	// recheck bounds a sleep, as this replica's allowance changes when Redis fails or comes back.
	recheck = time.Second
	// idleCheck is how often a key is looked at, to see whether it can be forgotten.
	idleCheck = 10 * time.Second
)

// Rule allows so many requests in any window of time.
type Rule struct {
	Allowance int
	Window    time.Duration
}

// Key names one allowance. It holds a hash of the credential, never the credential.
type Key struct {
	rule Rule
	hash keyHash
}

type keyHash [16]byte

// Rule returns the rule that made the key.
func (k Key) Rule() Rule { return k.rule }

// Key returns the key under which the rule applies to a credential.
func (r Rule) Key(credential string) Key {
	sum := sha256.Sum256([]byte(credential))
	return Key{rule: r, hash: keyHash(sum[:])}
}

// Limiter hands out permits to send. It is safe for concurrent use.
type Limiter struct {
	fleet *fleet // nil for a replica on its own

	mu    sync.Mutex
	lanes map[Key]*lane
}

// New returns a limiter for this process alone.
func New() *Limiter { return &Limiter{lanes: map[Key]*lane{}} }

// NewShared returns a limiter that shares each allowance with the other replicas that use the same Redis or Valkey.
// It connects in the background, and calls report whenever sharing starts (nil) or stops (the cause).
func NewShared(redisURL string, report func(error)) *Limiter {
	limiter := New()
	limiter.fleet = joinFleet(redisURL, report)
	return limiter
}

// Close tells the other replicas that this one has gone.
func (l *Limiter) Close() {
	if l.fleet != nil {
		l.fleet.leave()
	}
}

// Keys returns how many keys the limiter remembers.
func (l *Limiter) Keys() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.lanes)
}

// Wait returns a permit once one more request may be sent. The users of a key take turns.
// It fails with fault.RateLimited as soon as it is plain that the turn cannot come before ctx's deadline.
func (l *Limiter) Wait(ctx context.Context, key Key, sender Sender) (*Permit, error) {
	if err := ctx.Err(); err != nil {
		return nil, fault.From(err)
	}
	lane := l.lane(key)
	if lane.noneWaiting() {
		if permit, _ := l.try(lane); permit != nil {
			return permit, nil
		}
	}
	return l.queue(ctx, lane, sender)
}

// Pause holds back every request on the key, on all replicas.
func (l *Limiter) Pause(key Key, pause time.Duration) {
	pause = min(pause, MaxPause)
	l.lane(key).pause(pause)
	if l.fleet != nil {
		l.fleet.pause(key, pause)
	}
}

// queue waits in line. Only the first waiter tries for a slot, and it wakes the next when it leaves.
func (l *Limiter) queue(ctx context.Context, lane *lane, sender Sender) (permit *Permit, _ error) {
	start := time.Now()
	waiter, delay := lane.enqueue(sender)
	defer func() { lane.dequeue(waiter, permit != nil) }()

	for fits(ctx, delay) {
		var slotDue <-chan time.Time
		if lane.isFirst(waiter) {
			if permit, delay = l.try(lane); permit != nil {
				permit.Waited = time.Since(start)
				return permit, nil
			}
			if !fits(ctx, delay) {
				break
			}
			slotDue = time.After(min(delay, recheck))
		}
		select {
		case <-waiter.turn:
		case <-slotDue:
		case <-ctx.Done():
			if errors.Is(ctx.Err(), context.Canceled) {
				return nil, fault.From(ctx.Err())
			}
		}
		delay = 0
	}
	return nil, refusal(lane, delay)
}

// try takes a slot, or returns the least time until one can be free.
func (l *Limiter) try(lane *lane) (*Permit, time.Duration) {
	if l.fleet == nil {
		return lane.take(lane.key.rule.Allowance)
	}
	return l.fleet.take(lane)
}

func fits(ctx context.Context, delay time.Duration) bool {
	deadline, limited := ctx.Deadline()
	return !limited || delay+headroom <= time.Until(deadline)
}

func refusal(lane *lane, delay time.Duration) error {
	seconds, rule := math.Ceil(max(delay, time.Second).Seconds()), lane.key.rule
	if lane.isPaused() {
		return fault.New(fault.RateLimited, "ScalePad has asked for a pause on these credentials, which is too long to wait for. This request was not sent.").
			Then("Try again in %.0f s.", seconds)
	}
	return fault.New(fault.RateLimited,
		"The rate limit of these credentials (%d requests in %s) leaves no room for this request before the call's deadline. It was not sent.",
		rule.Allowance, rule.Window,
	).Then("Try again in %.0f s, with fewer calls at once.", seconds)
}

func (l *Limiter) lane(key Key) *lane {
	l.mu.Lock()
	defer l.mu.Unlock()
	found, known := l.lanes[key]
	if !known {
		found = &lane{key: key}
		l.lanes[key] = found
		l.forgetWhenIdle(found)
	}
	found.touched = true
	return found
}

func (l *Limiter) forgetWhenIdle(lane *lane) {
	time.AfterFunc(idleCheck, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if !lane.touched && lane.isIdle() {
			delete(l.lanes, lane.key)
			return
		}
		lane.touched = false
		l.forgetWhenIdle(lane)
	})
}
