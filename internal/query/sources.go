package query

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/query/sqldb"
	"scalepad-mcp/internal/value/jsonvalue"
)

// The limits of a source's for_each.
const (
	MaxForEachRows  = 2000
	maxForEachBytes = 1 << 20
	maxFailedReads  = 10 // after which no more are started
	readsAtOnce     = 8
)

// errNotStarted marks a source whose for_each waited for one that failed.
var errNotStarted = errors.New("not started")

// read is one run of a source's tool.
type read struct {
	row  json.RawMessage // the for_each row that it is for, if any
	call *call.Call
	set  *load.Set
	err  error

	moved []int // the positions in set of the records that a later read has too
	edits *read // the records that were edited since set began, if it had become short
}

// loadAll loads the sources side by side, and returns the failure that matters most.
func (s *Session) loadAll(ctx context.Context, sources []*source) error {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	var group sync.WaitGroup
	var hopeless sync.Once
	var cause error
	for _, next := range sources {
		group.Go(func() {
			defer close(next.loaded)
			err := s.engine.Contain(ctx, func() error { return s.loadSource(ctx, next) })
			if next.err = err; err == nil || errors.Is(err, errNotStarted) {
				return
			}
			next.err = fault.From(err).In("source %s", jsonvalue.Quote(next.Name))
			// After a temporary failure the other sources go on loading, so that a retry finds their pages in the cache.
			if !load.IsTransient(err) {
				hopeless.Do(func() { cause = next.err; giveUp() })
			}
		})
	}
	group.Wait()
	for _, next := range sources {
		if cause == nil {
			cause = next.err
		}
	}
	return cause
}

func (s *Session) loadSource(ctx context.Context, src *source) (err error) {
	if src.sheet != nil {
		return nil
	}
	s.engine.tel.TableRead(ctx, src.tool.Name)
	if src.forEach == nil {
		src.reads = []*read{{call: src.call}}
	} else if src.reads, err = s.expand(ctx, src); err != nil {
		return err
	}

	var group errgroup.Group
	group.SetLimit(readsAtOnce)
	var failed atomic.Int32
	for _, next := range src.reads {
		group.Go(func() error {
			if failed.Load() >= maxFailedReads {
				return nil
			}
			next.err = s.engine.Contain(ctx, func() (err error) {
				next.set, err = s.reader.job.Load(ctx, s.reader.describe(next.call))
				return err
			})
			if next.err != nil && ctx.Err() == nil { // once the call has ended, the rest only count as not begun
				failed.Add(1)
			}
			return next.err
		})
	}
	if err := group.Wait(); err != nil {
		return worst(src.reads, err)
	}
	for _, parts := range siblings(src.reads) {
		if err := s.reader.settle(ctx, parts); err != nil {
			return err
		}
	}
	src.reads = withEdits(src.reads)
	src.layout = newLayout(src.tool, src.forEachResult.Columns, src.reads)
	return s.explainUnmatched(ctx, src)
}

// explainUnmatched notes a filter value that found no record in any of a source's reads.
func (s *Session) explainUnmatched(ctx context.Context, src *source) error {
	const maxTried = 3 // a client's list may be empty without the filter too
	records := func(yield func(string) bool) {
		for _, next := range src.reads {
			for record := range next.set.Records() {
				if !yield(record.Raw) {
					return
				}
			}
		}
	}
	known := call.KnownValues{}
	for _, next := range src.reads {
		known.Learn(next.call, next.set.Rows)
	}
	for _, next := range src.reads[:min(len(src.reads), maxTried)] {
		note, err := s.engine.exec.ExplainUnmatched(ctx, next.call, records, known)
		if note != "" {
			src.coverage.Notes = append(src.coverage.Notes, "Source "+src.Name+": "+note)
		}
		if note != "" || err != nil {
			return err
		}
	}
	return nil
}

// worst picks the failure to report. A permanent one comes before one that a retry could fix.
func worst(reads []*read, first error) error {
	for _, next := range reads {
		if next.err != nil && !load.IsTransient(next.err) {
			return next.err
		}
	}
	return first
}

// expand runs a source's for_each, and checks the read of every row before the first is sent.
func (s *Session) expand(ctx context.Context, src *source) ([]*read, error) {
	for _, needed := range src.needs {
		if <-needed.loaded; needed.err != nil {
			return nil, errNotStarted
		}
	}
	keep := sqldb.Keep{Rows: MaxForEachRows, Bytes: maxForEachBytes}
	result, err := s.execute(ctx, src.forEach, src.needs, s.engine.keeping(keep))
	if err != nil {
		return nil, fault.From(err).In("for_each")
	}
	rows, err := namedRows(result.raw, keep)
	if err != nil {
		return nil, fault.From(err).In("for_each")
	}

	var reads []*read
	planned := map[string]bool{}
	for _, row := range rows {
		call, err := s.callFor(ctx, src, row)
		if err != nil {
			return nil, fault.From(err).In("for_each row %s", jsonvalue.Quote(row))
		}
		if planned[call.Key()] { // its records would count twice
			continue
		}
		planned[call.Key()] = true
		reads = append(reads, &read{row: jsonvalue.Encode(row), call: call})
	}
	src.forEachResult, src.coverage = *result.raw, result.Coverage
	return reads, nil
}

func (s *Session) callFor(ctx context.Context, src *source, row map[string]any) (*call.Call, error) {
	arguments := map[string]any{}
	maps.Copy(arguments, src.Arguments)
	for _, column := range slices.Sorted(maps.Keys(row)) {
		value := row[column]
		// A blank argument counts as unused, so the read would return every record instead of this row's.
		if text, isText := value.(string); value == nil || isText && strings.TrimSpace(text) == "" {
			return nil, fault.Invalid("%s is null or empty.", column).Then("Leave such rows out with WHERE.")
		}
		if arguments[column] != nil {
			return nil, fault.Invalid("%s is in arguments too.", column)
		}
		if strings.HasPrefix(strings.ToLower(column), "filter_") { // a client named "in:house" is no operator
			value = map[string]any{"eq": value}
		}
		arguments[column] = value
	}
	return s.sourceCall(ctx, src.Tool, arguments)
}

// sourceCall takes a table's client_id also where the tool's product has another id for that client.
func (s *Session) sourceCall(ctx context.Context, tool string, arguments map[string]any) (*call.Call, error) {
	prepared, err := s.engine.exec.Source(ctx, s.caller, tool, arguments)
	if err != nil {
		return nil, err
	}
	return s.engine.exec.WithOwnIDs(ctx, prepared)
}
