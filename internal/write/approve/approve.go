// Package approve decides whose yes a plan needs, and holds the plans that wait for one.
package approve

import (
	"slices"
	"sync"
	"time"

	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/write/plan"
)

const (
	// Lifetime is how long a plan waits for its yes.
	Lifetime = 15 * time.Minute
	// MaxWaiting is how many plans may wait. One more withdraws the oldest.
	MaxWaiting = 256
	// MaxWaitingWrites bounds the requests of all waiting plans but the latest, and so their memory.
	MaxWaitingWrites = 20_000
)

// Approved is a plan that may be sent. Only a Gate makes one that holds a plan.
type Approved struct {
	plan *plan.Plan
	by   Approver
}

// Plan returns what was approved.
func (a Approved) Plan() *plan.Plan { return a.plan }

// Waited reports whether someone was asked, so that the records may have changed since they were read.
func (a Approved) Waited() bool { return a.by != Nobody }

// ByUser reports whether the user answered the server's own question. A token shows only that the caller sent it back.
func (a Approved) ByUser() bool { return a.by == User }

// Approver is who must say yes.
type Approver uint8

// The approvers.
const (
	Nobody Approver = iota
	User            // the client asks the user, and sends the answer
	Caller          // the plan is returned, and the caller sends its token back
)

// Consent is how a call's sender can say yes.
type Consent uint8

// The ways of saying yes.
const (
	ByToken   Consent = iota // the client cannot ask its user
	ByAsking                 // it can
	InAdvance                // the operator gave --yes
)

// Gate is the one store of approvals. It is safe for concurrent use.
type Gate struct {
	confirm config.Confirm

	mu      sync.Mutex
	waiting []waiting // oldest first
}

type waiting struct {
	plan     *plan.Plan
	approver Approver
	expires  time.Time
}

// NewGate returns a gate that follows MCP_CONFIRM.
func NewGate(confirm config.Confirm) *Gate { return &Gate{confirm: confirm} }

// Wanted reports whether MCP_CONFIRM wants the user asked about this plan.
func (g *Gate) Wanted(p *plan.Plan) bool {
	return p.Writes() > 0 && g.confirm != config.ConfirmNone && (g.confirm != config.ConfirmDestructive || p.IsRisky())
}

// Approver returns whose yes the plan needs.
func (g *Gate) Approver(p *plan.Plan, consent Consent) Approver {
	switch {
	case !g.Wanted(p), consent == InAdvance:
		return Nobody
	case consent == ByAsking:
		return User
	case p.IsRisky() && !p.OnlyFetches() || p.Write.ForEach:
		return Caller
	default: // the client's own prompt showed all that this plan does
		return Nobody
	}
}

// Submit approves a plan that needs nobody's yes, and holds any other under its token.
func (g *Gate) Submit(p *plan.Plan, consent Consent) (Approved, Approver) {
	approver := g.Approver(p, consent)
	if approver == Nobody {
		return Approved{plan: p}, Nobody
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	// Only the latest token of a call holds, or each would run it once.
	g.waiting = slices.DeleteFunc(g.waiting, func(w waiting) bool {
		return time.Now().After(w.expires) || w.approver == Caller && w.plan.Call == p.Call
	})
	for len(g.waiting) >= MaxWaiting || g.writesWaiting() > MaxWaitingWrites {
		g.waiting = slices.Delete(g.waiting, 0, 1)
	}
	g.waiting = append(g.waiting, waiting{p, approver, time.Now().Add(Lifetime)})
	return Approved{}, approver
}

func (g *Gate) writesWaiting() (writes int) {
	for _, w := range g.waiting {
		writes += w.plan.Writes()
	}
	return writes
}

// Redeem approves a waiting plan, once, if the yes is the right approver's. callKey, unless empty, must be that of the plan's call.
func (g *Gate) Redeem(token string, approver Approver, callKey string) (Approved, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	i := slices.IndexFunc(g.waiting, func(w waiting) bool {
		return w.answersTo(token, approver) && (callKey == "" || callKey == w.plan.Call)
	})
	if i < 0 {
		return Approved{}, false
	}
	approved := Approved{plan: g.waiting[i].plan, by: approver}
	g.waiting = slices.Delete(g.waiting, i, i+1)
	return approved, true
}

// Awaits reports whether a plan with this token still waits for the user's answer.
func (g *Gate) Awaits(token string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.ContainsFunc(g.waiting, func(w waiting) bool { return w.answersTo(token, User) })
}

func (w waiting) answersTo(token string, approver Approver) bool {
	return w.plan.Token == token && w.approver == approver && time.Now().Before(w.expires)
}

// Withdraw drops a plan that the user declined.
func (g *Gate) Withdraw(token string) { g.Redeem(token, User, "") }
