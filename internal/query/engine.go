// Package query answers a question about the whole business in one call: it loads
// the tables and sources that one SELECT uses, and runs it over them.
package query

import (
	"context"
	"encoding/json"
	"iter"
	"slices"
	"sync"
	"time"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/query/sqldb"
	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/telemetry"
)

// The limits of what Rows returns.
const (
	MaxRows     = 10_000
	MaxRowBytes = 16 << 20
)

// Query is the arguments of scalepad_query.
type Query struct {
	Sources []Source `json:"sources,omitempty"`
	SQL     string   `json:"sql"`
	Refresh bool     `json:"refresh,omitempty"`
}

// Source makes a table of a read's records, a file or pasted rows.
type Source struct {
	Name      string         `json:"name"`
	Tool      string         `json:"tool,omitempty"`
	Arguments map[string]any `json:"arguments,omitempty"`

	// ForEach is a SELECT over tables and earlier sources. The read runs once per row, with its columns as more arguments.
	ForEach string `json:"for_each,omitempty"`

	// In place of a Tool: a CSV or XLSX file in the files folder, or its rows as text.
	File    string            `json:"file,omitempty"`
	Text    string            `json:"text,omitempty"`
	Sheet   string            `json:"sheet,omitempty"`
	Formats map[string]string `json:"formats,omitempty"`

	// These are as in sheet.Options.
	Header     *bool `json:"header,omitempty"`
	HiddenRows *bool `json:"hidden_rows,omitempty"`
}

// Progress hears how many records have been loaded. It may be nil; done only grows.
type Progress func(done, total int, message string)

// Engine answers queries. It starts nothing until the first one.
type Engine struct {
	exec           *call.Executor
	tel            *telemetry.Telemetry
	cache          *load.Cache
	sql            *sqldb.Runner
	maxResultBytes int
	filesDir       string

	declared func() []*tables.Table
	extras   []Extra
	memo     *tables.Memo
}

// New returns an engine whose loads end when the client behind exec is closed.
func New(exec *call.Executor, cfg *config.Config, tel *telemetry.Telemetry) *Engine {
	e := &Engine{
		exec: exec, tel: tel, sql: sqldb.NewRunner(tel, exec.Memory()), maxResultBytes: cfg.MaxResultBytes, filesDir: cfg.FilesDir,
		declared: sync.OnceValue(tables.All), memo: tables.NewMemo(exec.Memory()),
	}
	e.cache = e.newCache(cfg)
	return e
}

// Extra is a table that another package fills.
type Extra struct {
	Table *tables.Table

	// Open returns rows with every column of the table, in order. It checks the caller's rights, and may refuse.
	// It may leave out the rows that fail a filter.
	Open func(context.Context, access.Caller, []tables.Filter) (iter.Seq[[]any], error)

	// Snapshots says when the rows were recorded, of one client or, for "", of all. It is nil for a table that is always current.
	Snapshots func(ctx context.Context, caller access.Caller, clientID string) (Snapshots, error)
}

// AddTable offers another table to SQL. Call it before the first query runs.
func (e *Engine) AddTable(extra Extra) { e.extras = append(e.extras, extra) }

// Tables returns every table that SQL can name without a source.
func (e *Engine) Tables() []*tables.Table {
	all := slices.Clone(e.declared())
	for _, extra := range e.extras {
		all = append(all, extra.Table)
	}
	return all
}

// Answer returns the JSON result of scalepad_query, within the size limit of a result.
func (e *Engine) Answer(ctx context.Context, caller access.Caller, query Query, progress Progress) ([]byte, error) {
	session := e.OpenFor(caller, query, progress).Explaining()
	defer session.Close()
	result, err := session.run(ctx, query, e.keeping(sqldb.Keep{Rows: e.maxResultBytes, Bytes: e.maxResultBytes}))
	if err != nil {
		return nil, err
	}
	return render(result, e.maxResultBytes)
}

// Rows returns every row of the answer by column name, or refuses. A value is nil, a bool, a string or a json.Number.
// It serves writes, so it loads afresh, and refuses if a product behind one of the columns could not be read.
// The caveats are the notes and gaps that scalepad_query would give with the same rows.
func (e *Engine) Rows(ctx context.Context, caller access.Caller, query Query, progress Progress) (rows []map[string]any, caveats []string, err error) {
	session := e.newSession(e.FreshReader(caller, progress)).Explaining()
	defer session.Close()
	keep := sqldb.Keep{Rows: MaxRows, Bytes: MaxRowBytes}
	result, err := session.run(ctx, query, e.keeping(keep))
	if err != nil {
		return nil, nil, err
	}
	for _, gap := range result.Gaps {
		if gap.Reason != tables.NotEnrolled {
			return nil, nil, fault.New(fault.Incomplete, "The rows cannot be trusted. %s", GapText(gap)).Then("Choose the rows by other columns.")
		}
	}
	basis := result.Basis()
	rows, err = namedRows(result.raw, keep)
	return rows, slices.Concat(basis.Notes, basis.NotCovered), err
}

// BeforeDeadline returns a context that ends a little before the call does, which leaves time to say how far it got.
func BeforeDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, deadline.Add(-min(time.Second, time.Until(deadline)/10)))
}

// Contain runs work, and turns its panic into an error. Every goroutine that a call starts needs it.
func (e *Engine) Contain(ctx context.Context, work func() error) error {
	return e.tel.Contain(ctx, work)
}

// namedRows refuses a result that was not kept whole.
func namedRows(result *sqldb.Result, keep sqldb.Keep) ([]map[string]any, error) {
	if result.Total > len(result.Rows) {
		return nil, fault.New(fault.LimitExceeded, "The SQL gives %d rows; the limit is %d rows and %d MiB.", result.Total, keep.Rows, keep.Bytes>>20).
			Then("Narrow it with WHERE, and do the rest in another call.")
	}
	if name, found := repeated(result.Columns); found {
		return nil, fault.Invalid("The SQL gives two columns named %q.", name).Then("Name each with AS.")
	}
	rows := make([]map[string]any, len(result.Rows))
	for i, values := range result.Rows {
		rows[i] = make(map[string]any, len(values))
		for column, value := range values {
			if text, isJSON := value.(json.RawMessage); isJSON {
				value = string(text)
			}
			rows[i][result.Columns[column]] = value
		}
	}
	return rows, nil
}

func repeated(names []string) (string, bool) {
	seen := map[string]bool{}
	for _, name := range names {
		if seen[name] {
			return name, true
		}
		seen[name] = true
	}
	return "", false
}
