// Package memory is the one budget of bytes for all that callers can make the
// server hold: request bodies, answers, downloads, loaded records and SQL.
package memory

import (
	"container/list"
	"context"
	"errors"
	"math"
	"runtime/debug"
	"sync"

	"scalepad-mcp/internal/fault"
)

// DefaultBytes is the size of the budget where GOMEMLIMIT is not set.
const DefaultBytes = 512 << 20

// An owner may hold at most timesFree times the bytes that are still free. So an owner alone can use three
// quarters of the budget, and however many owners fill it, some room is left for a small request.
const timesFree = 3

// Size returns three quarters of GOMEMLIMIT, which leaves the rest to garbage and connections, or else DefaultBytes.
func Size() int {
	if limit := debug.SetMemoryLimit(-1); limit < math.MaxInt64 {
		return int(min(limit/4*3, math.MaxInt))
	}
	return DefaultBytes
}

// Owner is whom bytes count against, such as the fingerprint of a tenant's credentials.
type Owner = [32]byte

// Budget hands out bytes as claims. It never waits: it evicts parked claims, which are idle caches, or refuses.
// It is safe for concurrent use.
type Budget struct {
	size      int
	onRefusal []func(context.Context)

	mu            sync.Mutex
	inUse, parked int
	accounts      map[Owner]*account
}

// account is one owner's part of the budget.
type account struct {
	inUse, parked int
	idle          list.List // of the parked *Claim, the longest parked first
}

// New returns a budget of so many bytes, which reports each refusal to the given functions.
func New(size int, onRefusal ...func(context.Context)) *Budget {
	return &Budget{size: size, onRefusal: onRefusal, accounts: map[Owner]*account{}}
}

// Usage returns the bytes in use and the bytes that are parked.
func (b *Budget) Usage() (inUse, parked int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.inUse, b.parked
}

// Evict evicts all that an owner has parked.
func (b *Budget) Evict(owner Owner) {
	var evicted []func()
	b.mu.Lock()
	for own := b.accounts[owner]; own != nil && own.idle.Len() > 0; {
		evicted = append(evicted, own.evictOldest())
	}
	b.mu.Unlock()
	notify(evicted)
}

// makeRoom evicts from whoever has parked the most, so that one tenant cannot flush out the others.
func (b *Budget) makeRoom() (evicted []func()) {
	for b.parked > 0 && b.inUse+b.parked > b.size {
		var fullest *account
		for _, candidate := range b.accounts {
			if fullest == nil || candidate.parked > fullest.parked {
				fullest = candidate
			}
		}
		evicted = append(evicted, fullest.evictOldest())
	}
	return evicted
}

func (a *account) evictOldest() func() {
	claim := a.idle.Front().Value.(*Claim)
	evict := claim.evict
	claim.release()
	return evict
}

// notify runs each callback on a goroutine of its own, as whoever caused the eviction may hold a lock that it needs.
func notify(evicted []func()) {
	for _, evict := range evicted {
		go evict()
	}
}

// add moves an owner's totals, and forgets an owner who holds nothing.
func (b *Budget) add(owner Owner, inUse, parked int) {
	own := b.account(owner)
	own.inUse, own.parked = own.inUse+inUse, own.parked+parked
	b.inUse, b.parked = b.inUse+inUse, b.parked+parked
	if own.inUse == 0 && own.idle.Len() == 0 {
		delete(b.accounts, owner)
	}
}

func (b *Budget) account(owner Owner) *account {
	own := b.accounts[owner]
	if own == nil {
		own = &account{}
		b.accounts[owner] = own
	}
	return own
}

func (b *Budget) allows(owner Owner, more int) bool {
	held := more
	if own := b.accounts[owner]; own != nil {
		held += own.inUse
	}
	return held <= timesFree*(b.size-b.inUse-more)
}

var errNoRoom = errors.New("no room in the memory budget")

func errFull() *fault.Error {
	return fault.New(fault.RateLimited, "The calls that are under way hold all the memory that the server can spare.").
		Then("Call again in a few seconds, and run large queries and downloads one at a time.").Because(errNoRoom)
}
