package sqldb

import (
	"context"
	"runtime"
	"time"

	"github.com/ncruces/go-sqlite3"

	"scalepad-mcp/internal/query/sqldb/builtin"
	"scalepad-mcp/internal/query/sqldb/refusal"
	"scalepad-mcp/internal/query/sqldb/typed"
)

// database is the private SQLite connection of one attempt at a statement.
type database struct {
	runner *Runner
	caller Caller
	memory int
	ctx    context.Context
	stop   context.CancelCauseFunc

	isLong          bool
	leave           func() // ends its turn in its lane
	opened, yielded time.Time
	polls           int
	lastPoll        int // at which a check is given up; 0 for none
	timer           *time.Timer
	deadline        time.Time

	conn     *sqlite3.Conn
	env      builtin.Env
	tables   map[string]*builtTable
	cleanups []func()
}

func (db *database) open() (err error) {
	claim := db.runner.budget.Claim(db.caller.Tenant)
	db.cleanups = append(db.cleanups, claim.Release)
	if err := claim.Grow(db.memory); err != nil {
		return err
	}
	if db.conn, err = sqlite3.OpenContext(sqlite3.WithMaxMemory(db.ctx, int64(db.memory)), ":memory:"); err != nil {
		return err
	}
	db.opened = time.Now()
	db.conn.SetInterrupt(paced{db.ctx, db})
	db.env = builtin.Env{Zone: time.UTC, Stop: db.stop, Stopped: func() bool { return db.poll() != nil }}
	if err := db.env.Register(db.conn); err != nil {
		return err
	}
	return db.conn.Exec("PRAGMA temp_store=MEMORY")
}

// configure gives the functions what a program expects of them.
func (db *database) configure(program *typed.Program) {
	db.env.Remarked = map[int]bool{}
	if db.env.Refusals, db.env.Replacements = program.Refusals, program.Replacements; program.Zone != nil {
		db.env.Zone = program.Zone
	}
}

// close unmaps the connection's memory, also after a panic left statements open.
func (db *database) close() {
	defer func() {
		for _, cleanup := range db.cleanups {
			cleanup()
		}
	}()
	_ = db.conn.Close()
}

// paced is a context whose Err the driver calls for each row and every 1,000 steps. That is our only hook while SQLite runs.
type paced struct {
	context.Context
	db *database
}

func (p paced) Err() error { return p.db.poll() }

// poll moves a statement that is not quick to the long lane, where it lets other goroutines go first.
func (db *database) poll() error {
	if db.polls++; db.lastPoll > 0 && db.polls > db.lastPoll {
		return errCheckTooLong
	}
	if db.polls%16 != 0 {
		return db.ctx.Err()
	}
	switch now := time.Now(); {
	case db.isLong && now.Sub(db.yielded) > time.Millisecond:
		runtime.Gosched()
		db.yielded = time.Now()
	case !db.isLong && now.Sub(db.opened) > QuickDuration && db.ctx.Err() == nil:
		if leave, ok := db.runner.long.tryEnter(db.caller); ok {
			db.leave()
			db.leave, db.isLong = leave, true
		} else {
			db.stop(errNotQuick)
		}
	}
	return db.ctx.Err()
}

// timed counts a step against the statement's time limit.
func (db *database) timed() (stop func() bool) {
	db.deadline = time.Now().Add(MaxDuration)
	db.timer = time.AfterFunc(MaxDuration, func() {
		db.stop(refusal.TooCostly.New("The SQL was stopped after %s.", MaxDuration).Then("Join on equal columns, bound any recursion, or filter the rows."))
	})
	return db.timer.Stop
}

// untimed stops that clock for a while.
func (db *database) untimed(work func() error) error {
	left := time.Until(db.deadline)
	if db.timer.Stop() {
		defer func() {
			db.deadline = time.Now().Add(left)
			db.timer.Reset(left)
		}()
	}
	return work()
}

// single runs our own SQL for one value. A null is empty.
func (db *database) single(sql string) (string, error) {
	prepared, _, err := db.conn.Prepare(sql)
	if err != nil {
		return "", err
	}
	defer prepared.Close()
	if !prepared.Step() {
		return "", prepared.Err()
	}
	return prepared.ColumnText(0), nil
}
