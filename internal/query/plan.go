package query

import (
	"context"
	"slices"
	"strings"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/sqldb"
	"scalepad-mcp/internal/query/sqldb/typed"
	"scalepad-mcp/internal/report/sheet"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
)

// The limits of a query's outline.
const (
	MaxSources    = 12
	MaxNameLength = 40
)

// source is a Source that has been checked, and then loaded.
type source struct {
	Source
	sheet   *sheet.Table // for a file or pasted rows, which has none of the next five
	tool    *catalog.Tool
	ownIDs  *typed.OwnIDs
	call    *call.Call // unless it has a for_each
	forEach *statement // if it has one
	needs   []*source  // the sources that its for_each reads

	// The loading goroutine writes these, and then closes loaded.
	loaded        chan struct{}
	forEachResult sqldb.Result
	coverage      Coverage // of the tables that its for_each reads
	reads         []*read
	layout        layout
	err           error
}

// plan refuses all that can be known to be wrong before a request is made.
func (s *Session) plan(ctx context.Context, query Query) ([]*source, *statement, error) {
	if err := s.caller.Allow(catalog.Read); err != nil {
		return nil, nil, err
	}
	if len(query.Sources) > MaxSources {
		return nil, nil, fault.New(fault.LimitExceeded, "The query has %d sources; the limit is %d.", len(query.Sources), MaxSources)
	}
	var sources []*source
	for _, given := range query.Sources {
		planned, err := s.planSource(ctx, given, sources)
		if err == nil {
			err = planned.checkHeader(query)
		}
		if err != nil {
			return nil, nil, fault.From(err).In("source %s", jsonvalue.Quote(given.Name))
		}
		sources = append(sources, planned)
	}
	stmt, err := s.prepare(ctx, query.SQL, sources)
	return sources, stmt, s.engine.sql.Report(ctx, withFirstRows(err, sources))
}

func (s *Session) planSource(ctx context.Context, given Source, earlier []*source) (_ *source, err error) {
	if err := checkName(given.Name, earlier); err != nil {
		return nil, err
	}
	planned := &source{Source: given, loaded: make(chan struct{})}
	switch {
	case given.File != "" || given.Text != "":
		return planned, s.planRows(ctx, planned)
	case given.Tool == "":
		return nil, fault.Invalid("Give one of tool, file and text.")
	}
	if planned.tool, err = s.engine.exec.Readable(ctx, s.caller, given.Tool); err != nil {
		return nil, err
	}
	planned.layout, planned.ownIDs = newLayout(planned.tool, nil, nil), s.ownIDs(ctx, planned.tool.Domain)
	if strings.TrimSpace(given.ForEach) == "" {
		planned.call, err = s.sourceCall(ctx, given.Tool, given.Arguments)
		return planned, err
	}

	if planned.forEach, err = s.prepare(ctx, given.ForEach, earlier); err != nil {
		return nil, fault.From(s.engine.sql.Report(ctx, err)).In("for_each, which can read only tables and earlier sources")
	}
	for _, other := range earlier {
		if planned.forEach.sql.Mentions(other.Name) {
			planned.needs = append(planned.needs, other)
		}
	}
	return planned, nil
}

func checkName(name string, earlier []*source) error {
	switch {
	case name == "" || len(name) > MaxNameLength || name != sqlName(name) || '0' <= name[0] && name[0] <= '9':
		return fault.Invalid("A name has 1 to %d letters, digits and underscores, and no digit first.", MaxNameLength)
	case sqldb.IsReserved(name):
		return fault.Invalid("That name belongs to SQLite.")
	case slices.ContainsFunc(earlier, func(other *source) bool { return strings.EqualFold(other.Name, name) }):
		return fault.Invalid("An earlier source has that name.")
	}
	return nil
}
