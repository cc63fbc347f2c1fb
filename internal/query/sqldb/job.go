package sqldb

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/sqldb/refusal"
	"scalepad-mcp/internal/query/sqldb/typed"
)

// Most statements need little. One that passes either of these goes on in the long lane, and leaves the quick one free.
const (
	QuickDuration = 100 * time.Millisecond
	smallMemory   = 16 << 20
)

// Why a statement starts again.
var (
	errNotQuick    = errors.New("the long lane is full")
	errOutOfMemory = errors.New("out of memory")
)

// job is one statement on its way through the lanes.
type job struct {
	*Runner
	caller Caller
	stmt   *Statement
	input  typed.Input

	slow, large bool // it needs the long lane; it needs MaxMemory, and so that lane too
	waited      time.Duration
}

func (r *Runner) newJob(caller Caller, tables []Table, stmt *Statement) *job {
	input := typed.Input{Tables: slices.Clone(tables), Now: caller.Now, Zone: func() (*time.Location, error) { return time.UTC, nil }}
	if input.Now.IsZero() {
		input.Now = time.Now()
	}
	// These may ask ScalePad. The first pass calls them before the job takes a turn, and the second finds their answers.
	if caller.Zone != nil {
		input.Zone = sync.OnceValues(caller.Zone)
	}
	for i, table := range input.Tables {
		input.Tables[i].Columns = slices.Clone(table.Columns)
		for position, column := range table.Columns {
			if column.Names != nil {
				input.Tables[i].Columns[position].Names = sync.OnceValues(column.Names)
			}
		}
	}
	return &job{Runner: r, caller: caller, stmt: stmt, input: input}
}

func (j *job) compile(input typed.Input) (*typed.Program, error) {
	program, err := typed.Compile(j.stmt.tree, j.stmt.text, input)
	if err == nil && len(program.Columns) > MaxResultColumns {
		return nil, refusal.TooCostly.New("The SQL gives %d columns; the limit is %d.", len(program.Columns), MaxResultColumns).Then("Name the columns that you need.")
	}
	return program, err
}

// answer compiles the statement twice: to learn which columns it reads, and then with what their rows showed.
func (j *job) answer(ctx context.Context, collect func(*database, *typed.Program, *Result) error) (*Result, error) {
	outline, err := j.compile(j.input)
	if err != nil {
		return nil, j.Report(ctx, err)
	}
	defer func() { j.observer.SQLWaited(ctx, j.waited) }()
	var result *Result
	err = j.work(ctx, func(db *database) error {
		facts, err := db.load(j.input.Tables, outline.Reads)
		if err != nil {
			return err
		}
		input := j.input
		input.Facts, input.Texts = facts, db.texts()
		program, err := j.compile(input)
		if err != nil {
			return err
		}
		defer db.timed()()
		db.configure(program)
		if err := db.index(program); err != nil {
			return err
		}
		if program.Precheck != "" {
			if _, err := db.single(program.Precheck); err != nil {
				return err
			}
		}
		result = &Result{Columns: program.Columns, Types: program.Types, Zone: program.Zone, Notes: program.Notes, Nulls: db.nulls(outline.Reads)}
		if err = collect(db, program, result); err == nil {
			db.check(program, result)
		}
		return err
	})
	if err != nil {
		return nil, j.Report(ctx, err)
	}
	return result, nil
}

// work starts again where a statement needs more time or memory than it was given.
func (j *job) work(ctx context.Context, task func(*database) error) error {
	for {
		switch err := j.attempt(ctx, task); {
		case errors.Is(err, errNotQuick):
			j.slow = true
		case errors.Is(err, errOutOfMemory) && !j.large:
			j.large = true
		case errors.Is(err, errOutOfMemory):
			return refusal.TooCostly.New("The SQL needs more than %d MiB of memory.", MaxMemory>>20).
				Then("Name only the columns that you need, join on equal columns, or filter the rows.")
		default:
			return err
		}
	}
}

// attempt does the task on a database of its own. SQLite notices an interrupt only
// between steps, so the caller is answered on time while the turn lasts until SQLite stops.
func (j *job) attempt(ctx context.Context, task func(*database) error) error {
	db := &database{runner: j.Runner, caller: j.caller, memory: smallMemory, isLong: j.slow || j.large}
	lane := j.quick
	if db.isLong {
		lane = j.long
	}
	if j.large {
		db.memory = MaxMemory
	}
	start := time.Now()
	leave, err := lane.enter(ctx, j.caller)
	if j.waited += time.Since(start); err != nil {
		return err
	}
	db.leave = leave
	db.ctx, db.stop = context.WithCancelCause(ctx)
	defer db.stop(nil)

	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if value := recover(); isOutOfMemory(value) {
				err = errOutOfMemory
			} else if value != nil {
				j.observer.Panicked(ctx)
				err = fault.New(fault.Internal, "The query failed unexpectedly.")
			}
			db.leave()
			done <- err
		}()
		defer db.close()
		if err = db.open(); err == nil {
			err = task(db)
		}
	}()

	select {
	case err := <-done:
		if db.ctx.Err() == nil { // a short statement can end before it notices that it was stopped
			return explain(err)
		}
	case <-db.ctx.Done():
		if errors.Is(context.Cause(db.ctx), errNotQuick) { // it stopped itself, and must end before it starts again
			<-done
		}
	}
	return context.Cause(db.ctx)
}
