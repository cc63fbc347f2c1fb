package query

import (
	"cmp"
	"context"
	"time"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/sqldb"
	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
)

// Options configure a Session.
type Options struct {
	Refresh  bool // load again what the cache holds
	Progress Progress

	// Key is equal for a call that is made again, which then goes on from where an unfinished one stopped.
	// Without it, every session starts anew.
	Key string

	// Sweep is for asking about many clients in turn. ForClient then loads each table once for all of them.
	Sweep bool
}

// Session runs statements for one caller over one shared load. It is safe for concurrent use.
type Session struct {
	engine *Engine
	caller access.Caller
	reader *Reader
	tables *tables.Session
	sweep  *sweep

	mayResume bool // the same call is expected again if a statement is left unfinished

	clientID    string // if set, every table holds only this client's rows
	outsiders   bool
	replacement *tables.Table // if set, SQL reads it in place of the table of its name
	explains    bool          // the SQL is a user's, so its result says which gaps and nulls bear on it
	sources     []Source      // of the query that is running
	seen        seenValues
}

// Open begins a session. The caller must Close it.
func (e *Engine) Open(caller access.Caller, options Options) *Session {
	session := e.newSession(e.open(caller, []byte(options.Key), options.Refresh, options.Progress))
	session.mayResume = options.Key != ""
	if options.Sweep {
		session.sweep = newSweep()
	}
	return session
}

// InSession runs work in a session of its own. After an error, a call with the same Options.Key goes on from there.
// Where ctx has no deadline, InSession makes that call itself for as long as the loads make progress, so work may run several times.
func (e *Engine) InSession(ctx context.Context, caller access.Caller, options Options, work func(*Session) error) error {
	try := func() error {
		session := e.Open(caller, options)
		defer session.Close()
		err := work(session)
		if err == nil {
			session.Answered()
		}
		return err
	}
	_, hasDeadline := ctx.Deadline()
	for {
		if err := try(); err == nil || hasDeadline || ctx.Err() != nil || !fault.From(err).Resumable {
			return err
		}
	}
}

// OpenFor begins a session for one query. If the same query ran out of time before, this one goes on from there.
func (e *Engine) OpenFor(caller access.Caller, query Query, progress Progress) *Session {
	key := query.SQL
	if len(query.Sources) > 0 {
		key = string(jsonvalue.Encode(query.Sources))
	}
	return e.Open(caller, Options{Key: key, Refresh: query.Refresh, Progress: progress})
}

func (e *Engine) newSession(reader *Reader) *Session {
	return &Session{engine: e, caller: reader.caller, reader: reader, tables: tables.NewSession(account{reader}, e.memo)}
}

// Answered says that the call gives its final result in spite of the statements that failed, so the next one starts anew.
// Call it on the session that was opened, once its statements have returned.
func (s *Session) Answered() { s.mayResume = false }

// Close ends the session, and those that were narrowed from it. If the call is unfinished, its loads stay valid for the next.
func (s *Session) Close() {
	if s.mayResume && s.reader.job.Status().Interrupted {
		s.reader.job.Suspend()
	}
	s.reader.Close()
}

// Within returns a session over the same loads that reads only these products. Its list of clients may be another product's.
func (s *Session) Within(domains catalog.Domains) *Session {
	return s.engine.newSession(&Reader{engine: s.engine, caller: s.caller.Narrow(domains), job: s.reader.job})
}

// ForClient returns the session with every table narrowed to the rows of the client with this id.
func (s *Session) ForClient(id string) *Session {
	narrowed := *s
	narrowed.clientID = id
	return &narrowed
}

// ForOutsiders returns the session without the tables and columns that are the MSP's own business, and the rows that it withholds.
func (s *Session) ForOutsiders() *Session {
	narrowed := *s
	narrowed.outsiders = true
	return &narrowed
}

// WithTable returns the session in which SQL reads this table in place of the one of its name.
func (s *Session) WithTable(table *tables.Table) *Session {
	replaced := *s
	replaced.replacement = table
	return &replaced
}

// Explaining returns the session for SQL that a user wrote. Its results name only the
// uncovered clients that the SQL is about, and count the rows that a null keeps out.
func (s *Session) Explaining() *Session {
	explaining := *s
	explaining.explains = true
	return &explaining
}

// Clients returns every client, as the tables name them.
func (s *Session) Clients(ctx context.Context) ([]*tables.Client, error) {
	return s.tables.Clients(ctx)
}

// Today returns the present moment in the caller's time zone, the same for the whole session.
// If the zone cannot be read, every statement of the session fails.
func (s *Session) Today(ctx context.Context) time.Time { return s.tables.Now().In(s.tables.Zone(ctx)) }

// Result is the answer to a statement.
type Result struct {
	Columns []ResultColumn
	Rows    [][]any // nil, bool, string, json.Number, or json.RawMessage for a JSON column
	Total   int     // rows that the statement gave, whether or not they were kept
	Coverage

	// Currencies are those that the amounts are in. It is empty where the statement selects each row's own.
	Currencies []string

	// Snapshots says when the history was recorded, if the statement reads it.
	Snapshots Snapshots

	raw     *sqldb.Result
	sources []*source
}

// Mislabelled names a column whose amounts are not all in the currency that is selected beside them, or is empty.
func (r *Result) Mislabelled() string { return r.raw.Mislabelled }

// ResultColumn is a column of a Result. Its Type is empty where it is not known.
type ResultColumn struct {
	Name string
	Type sqldb.Type
}

// Coverage is what a reader must know to judge an answer.
type Coverage struct {
	Gaps  []tables.Gap
	Notes []string
	Age   time.Duration  // of the oldest data
	Zone  *time.Location // nil unless the answer depends on it
}

func (c *Coverage) add(other Coverage) {
	c.Gaps, c.Notes, c.Age = append(c.Gaps, other.Gaps...), append(c.Notes, other.Notes...), max(c.Age, other.Age)
	if other.Zone != nil {
		c.Zone = other.Zone
	}
}

// Select answers a statement over the tables. It keeps at most MaxRows rows and MaxRowBytes; Total counts them all.
func (s *Session) Select(ctx context.Context, sql string) (*Result, error) {
	return s.run(ctx, Query{SQL: sql}, s.engine.keeping(sqldb.Keep{Rows: MaxRows, Bytes: MaxRowBytes}))
}

// Stream gives every row of a query's answer to each, and keeps none.
func (s *Session) Stream(ctx context.Context, query Query, each func(columns []ResultColumn, row []any) error) (*Result, error) {
	return s.run(ctx, query, func(ctx context.Context, caller sqldb.Caller, loaded []sqldb.Table, stmt *sqldb.Statement) (*sqldb.Result, error) {
		var columns []ResultColumn
		return s.engine.sql.Stream(ctx, caller, loaded, stmt, func(head *sqldb.Result, row []any) error {
			if columns == nil {
				columns = columnsOf(head)
			}
			return each(columns, row)
		})
	})
}

// runner runs a statement over tables that are loaded.
type runner func(context.Context, sqldb.Caller, []sqldb.Table, *sqldb.Statement) (*sqldb.Result, error)

func (e *Engine) keeping(keep sqldb.Keep) runner {
	return func(ctx context.Context, caller sqldb.Caller, loaded []sqldb.Table, stmt *sqldb.Statement) (*sqldb.Result, error) {
		return e.sql.Run(ctx, caller, loaded, stmt, keep)
	}
}

func (s *Session) run(ctx context.Context, query Query, run runner) (*Result, error) {
	ctx, cancel := BeforeDeadline(ctx)
	defer cancel()
	s = new(*s)
	s.sources = query.Sources
	sources, stmt, err := s.plan(ctx, query)
	if err = cmp.Or(s.tables.ZoneErr(), err); err != nil { // checking a client's name may load a whole table
		return nil, s.reader.Unfinished(err)
	}
	var result *Result
	if err = s.loadAll(ctx, sources); err == nil {
		result, err = s.execute(ctx, stmt, sources, run)
	}
	if err != nil {
		return nil, s.reader.stopped(sources, err)
	}
	if err := s.tables.ZoneErr(); err != nil {
		return nil, s.reader.Unfinished(err)
	}
	for _, src := range sources {
		result.add(src.coverage)
	}
	return result, nil
}

func columnsOf(result *sqldb.Result) []ResultColumn {
	columns := make([]ResultColumn, len(result.Columns))
	for i, name := range result.Columns {
		columns[i] = ResultColumn{Name: name, Type: result.Types[i]}
	}
	return columns
}

// account is a Reader as the tables need it.
type account struct{ *Reader }

func (a account) Zone(ctx context.Context) (*time.Location, error) {
	return a.engine.exec.Zone(ctx, a.caller)
}

func (a account) Contain(ctx context.Context, work func() error) error {
	return a.engine.Contain(ctx, work)
}
