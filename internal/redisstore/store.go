// Package redisstore runs scripts on the Redis or Valkey that replicas share, and knows whether it answers.
package redisstore

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gomodule/redigo/redis"
)

// Prefix starts the name of every key that the server writes.
const Prefix = "scalepad-mcp:"

const (
	// timeout bounds one command. After a failure the store counts as down, so a call waits this long only once.
	timeout = 500 * time.Millisecond

	checkEvery     = 500 * time.Millisecond
	maxConnections = 16
)

// ErrDown is what Run returns, at once, between a failure and the next check that passes.
var ErrDown = errors.New("the store is down")

// Script is a Lua script, which the store runs atomically.
type Script = redis.Script

// NewScript returns a script. keys is how many of its arguments, from the first, are keys.
func NewScript(keys int, source string) *Script { return redis.NewScript(keys, source) }

// Runner runs a script with its keys and arguments.
type Runner func(script *Script, keysAndArguments ...any) (any, error)

// Store is safe for concurrent use.
type Store struct {
	url     string
	report  func(error)
	pool    atomic.Pointer[redis.Pool]
	checked chan struct{} // closed after the first check
	stop    context.CancelFunc
	stopped sync.WaitGroup

	mu        sync.Mutex
	up, known bool
}

// Open connects in the background, and runs check twice a second to see whether the store answers.
// It calls report whenever the store comes up (nil) or goes down (the cause).
func Open(url string, check func(Runner) error, report func(error)) *Store {
	ctx, stop := context.WithCancel(context.Background())
	s := &Store{url: url, report: report, checked: make(chan struct{}), stop: stop}
	s.reconnect()
	s.stopped.Go(func() {
		s.note(check(s.run))
		close(s.checked)
		for ticks := time.Tick(checkEvery); ; {
			select {
			case <-ticks:
				s.note(check(s.run))
			case <-ctx.Done():
				return
			}
		}
	})
	return s
}

// Run runs a script. If that fails, the store counts as down.
func (s *Store) Run(script *Script, keysAndArguments ...any) (any, error) {
	<-s.checked
	s.mu.Lock()
	up := s.up
	s.mu.Unlock()
	if !up {
		return nil, ErrDown
	}
	reply, err := s.run(script, keysAndArguments...)
	if err != nil {
		s.note(err)
	}
	return reply, err
}

// Close ends the checks and the connections.
func (s *Store) Close() {
	s.stop()
	s.stopped.Wait()
	_ = s.pool.Load().Close()
}

func (s *Store) run(script *Script, keysAndArguments ...any) (any, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	conn, err := s.pool.Load().GetContext(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return script.DoContext(ctx, conn, keysAndArguments...)
}

func (s *Store) note(err error) {
	if err != nil {
		s.reconnect()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if up := err == nil; up != s.up || !s.known {
		s.up, s.known = up, true
		s.report(err)
	}
}

// reconnect drops every connection. After a restart each old one would fail once, and after a failover they would keep reaching the old server.
func (s *Store) reconnect() {
	fresh := &redis.Pool{
		MaxActive: maxConnections, MaxIdle: maxConnections, IdleTimeout: 30 * time.Second, Wait: true,
		DialContext: func(ctx context.Context) (redis.Conn, error) {
			return redis.DialURLContext(ctx, s.url, redis.DialReadTimeout(timeout), redis.DialWriteTimeout(timeout), redis.DialTLSHandshakeTimeout(timeout))
		},
	}
	if old := s.pool.Swap(fresh); old != nil {
		_ = old.Close()
	}
}
