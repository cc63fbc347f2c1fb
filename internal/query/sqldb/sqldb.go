// Package sqldb runs one untrusted SELECT over tables of JSON values, in a
// private in-memory SQLite database with limits of time and memory.
package sqldb

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/sqlc-dev/meyer/ast"

	"scalepad-mcp/internal/memory"
	"scalepad-mcp/internal/query/sqldb/builtin"
	"scalepad-mcp/internal/query/sqldb/dialect"
	"scalepad-mcp/internal/query/sqldb/refusal"
	"scalepad-mcp/internal/query/sqldb/typed"
	"scalepad-mcp/internal/telemetry"
)

// The limits of one statement.
const (
	MaxSQLBytes      = 20_000
	MaxDuration      = 8 * time.Second
	MaxMemory        = 128 << 20
	MaxTableBytes    = 256 << 20
	MaxValueBytes    = builtin.MaxValueBytes
	MaxPatternBytes  = builtin.MaxPatternBytes
	MaxDepth         = dialect.MaxDepth
	MaxResultColumns = 200
)

// Statement is one SELECT.
type Statement struct {
	tree *ast.SelectStmt
	text string
}

// Parse refuses what is not one SELECT. It does not start SQLite.
func Parse(sql string) (*Statement, error) {
	if len(sql) > MaxSQLBytes {
		return nil, refusal.TooCostly.New("The SQL has %d bytes; the limit is %d.", len(sql), MaxSQLBytes)
	}
	if strings.ContainsRune(sql, 0) {
		return nil, refusal.Syntax.New("The SQL holds a NUL character.")
	}
	tree, text, err := dialect.Parse(sql)
	if err != nil {
		return nil, err
	}
	return &Statement{tree: tree, text: text}, nil
}

// Mentions reports whether the statement may refer to a table of this name.
func (s *Statement) Mentions(table string) (found bool) {
	ast.Walk(s.tree, func(node ast.Node) bool {
		name, isTable := node.(*ast.QualifiedName)
		found = found || isTable && strings.EqualFold(name.Name.Name, table)
		return !found
	})
	return found
}

// Tenant is a fingerprint of the caller's credentials.
type Tenant = memory.Owner

// Caller is who runs a statement.
type Caller struct {
	Tenant Tenant
	User   string    // tells the users of one key apart; may be empty
	Now    time.Time // give Plan and Run the same; zero is the present

	// Zone is called only if the statement depends on the zone. Nil is UTC.
	Zone func() (*time.Location, error)
}

// Keep bounds how much of an answer is held. Rows past it are only counted.
type Keep struct{ Rows, Bytes int }

// Result is the answer to a SELECT.
type Result struct {
	Columns []string
	Types   []Type  // of the columns; empty where it is not known
	Rows    [][]any // nil, bool, string, json.Number, or json.RawMessage for a JSON column
	Total   int     // rows that the statement gave, kept or not

	Zone  *time.Location // nil unless the answer depends on the zone
	Notes []string       // what was mended, and the like; for the reader

	// Currencies are those that the amounts are in. It is empty where the statement selects each row's own.
	Currencies []string
	// Mislabelled names a column whose amounts were found not to be in the currency that is selected beside them.
	Mislabelled string

	// Nulls counts, by table and column, the nulls in each column that the statement read.
	Nulls map[string]map[string]int

	NullNotes []string              // which of the rows in question count for nothing, because of a null
	Touched   map[string][][]string // by table and gap, the names of the gap's clients that the statement is about
}

// Observer is the part of telemetry that a Runner reports to.
type Observer interface {
	Panicked(ctx context.Context) // called from the deferred function that caught it
	SQLRefused(ctx context.Context, reason telemetry.SQLRefusal)
	SQLWaited(ctx context.Context, waited time.Duration)
}

// Runner runs statements for many tenants, and keeps the tables that it builds for them.
type Runner struct {
	observer    Observer
	budget      *memory.Budget
	quick, long *lane
	kept        *store
}

// NewRunner returns a Runner whose tables and running statements count against the budget.
func NewRunner(observer Observer, budget *memory.Budget) *Runner {
	return &Runner{observer: observer, budget: budget, quick: newLane(), long: newLane(), kept: newStore()}
}

// Run answers the statement. When ctx ends first, the error is the context's.
func (r *Runner) Run(ctx context.Context, caller Caller, tables []Table, stmt *Statement, keep Keep) (*Result, error) {
	job := r.newJob(caller, tables, stmt)
	return job.answer(ctx, func(db *database, program *typed.Program, result *Result) error {
		held := 0
		return db.rows(program, func(row cursor) error {
			if result.Total++; result.Total <= keep.Rows && held <= keep.Bytes {
				result.Rows = append(result.Rows, row.values())
				held += row.bytes()
			}
			return nil
		})
	})
}

// Stream gives every row to each, and keeps none. The head has Columns, Types and Zone from the first row on.
// The time that each takes does not count against MaxDuration, and it is not called after Stream returns.
func (r *Runner) Stream(ctx context.Context, caller Caller, tables []Table, stmt *Statement, each func(head *Result, row []any) error) (*Result, error) {
	job := r.newJob(caller, tables, stmt)
	job.large = true // rows that were given cannot be taken back, so it must not start again
	var giving sync.Mutex
	defer func() { giving.Lock(); defer giving.Unlock() }()
	return job.answer(ctx, func(db *database, program *typed.Program, result *Result) error {
		return db.rows(program, func(row cursor) error {
			giving.Lock()
			defer giving.Unlock()
			if err := db.ctx.Err(); err != nil {
				return err
			}
			result.Total++
			return db.untimed(func() error {
				err := each(result, row.values())
				if err != nil {
					db.stop(err) // so that it reaches the caller as it is
				}
				return err
			})
		})
	})
}

// Report counts a refusal, and returns it. Run and Stream report their own.
// Parse and Plan do not, since a caller may plan one statement several times.
func (r *Runner) Report(ctx context.Context, err error) error {
	if reason, isRefusal := refusal.Of(err); isRefusal {
		r.observer.SQLRefused(ctx, telemetry.SQLRefusal(reason))
	}
	return err
}
