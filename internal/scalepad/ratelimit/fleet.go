package ratelimit

import (
	"crypto/rand"
	_ "embed"
	"encoding/hex"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/gomodule/redigo/redis"

	"scalepad-mcp/internal/redisstore"
)

// goneAfter is how long a silent replica still counts when the allowance is divided.
const goneAfter = 30 * time.Second

//go:embed fleet.lua
var fleetScript string

// fleet shares each allowance with the other replicas. While the store answers, every request takes a slot there.
// While it does not, this replica keeps to a fixed share: the allowance divided by the replicas last seen.
type fleet struct {
	store    *redisstore.Store
	script   *redisstore.Script
	id       string
	slots    atomic.Uint64 // numbers this replica's slots
	replicas atomic.Int64
}

// scriptArgs says what one run of fleet.lua does. The zero value signs the replica off.
type scriptArgs struct {
	aliveFor time.Duration
	key      Key
	pause    time.Duration
	slot     string // the name of a slot to take
}

func joinFleet(redisURL string, report func(error)) *fleet {
	f := &fleet{script: redisstore.NewScript(3, fleetScript), id: rand.Text()}
	f.store = redisstore.Open(redisURL, func(run redisstore.Runner) error {
		_, _, err := f.send(run, scriptArgs{aliveFor: goneAfter})
		return err
	}, report)
	return f
}

func (f *fleet) send(run redisstore.Runner, task scriptArgs) (delay time.Duration, used int, err error) {
	hash, rule := hex.EncodeToString(task.key.hash[:]), task.key.rule
	reply, err := redis.Ints(run(f.script,
		redisstore.Prefix+"fleet", redisstore.Prefix+"window:"+hash, redisstore.Prefix+"pause:"+hash,
		f.id, task.aliveFor.Milliseconds(), task.pause.Milliseconds(),
		task.slot, rule.Allowance, (transit + rule.Window).Milliseconds()))
	if err != nil {
		return 0, 0, err
	}
	f.replicas.Store(int64(reply[0]))
	return time.Duration(reply[1]) * time.Millisecond, reply[2], nil
}

// take takes a slot here and in the store. Failing that, it returns the least time until one can be free.
func (f *fleet) take(lane *lane) (*Permit, time.Duration) {
	allowance := lane.key.rule.Allowance
	permit, delay := lane.take(allowance)
	if permit == nil {
		return nil, delay
	}
	slot := f.id + strconv.FormatUint(f.slots.Add(1), 10)
	delay, used, err := f.send(f.store.Run, scriptArgs{aliveFor: goneAfter, key: lane.key, slot: slot})
	switch {
	case err != nil:
		permit.giveBack()
		return lane.take(max(allowance/max(int(f.replicas.Load()), 1), 1))
	case delay > 0:
		permit.giveBack()
		return nil, delay
	}
	permit.Used = max(permit.Used, used)
	return permit, 0
}

// pause ignores errors: a replica that does not hear of it gets a 429 of its own.
func (f *fleet) pause(key Key, pause time.Duration) {
	_, _, _ = f.send(f.store.Run, scriptArgs{aliveFor: goneAfter, key: key, pause: pause + time.Millisecond})
}

// leave ignores errors: a replica that could not sign off is forgotten after goneAfter.
func (f *fleet) leave() {
	_, _, _ = f.send(f.store.Run, scriptArgs{})
	f.store.Close()
}
