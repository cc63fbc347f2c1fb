package query

import (
	"context"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/sqldb"
	"scalepad-mcp/internal/query/tables"
)

// statement is a SELECT that has been checked against the tables that it names.
type statement struct {
	sql    *sqldb.Statement
	tables []*tables.Table
	uses   map[string]sqldb.Use
	seen   seenValues
}

func (s *Session) sqlCaller(ctx context.Context) sqldb.Caller {
	return sqldb.Caller{
		Tenant: s.caller.Credentials.Fingerprint(), User: s.caller.User(), Now: s.tables.Now(),
		Zone: func() (*time.Location, error) { return s.tables.Zone(ctx), nil },
	}
}

// visible returns the tables that this session may use. A source hides a table of its name.
func (s *Session) visible() []*tables.Table {
	all := s.engine.Tables()
	if s.replacement != nil {
		all[slices.IndexFunc(all, func(table *tables.Table) bool { return table.Name == s.replacement.Name })] = s.replacement
	}
	return slices.DeleteFunc(all, func(table *tables.Table) bool {
		return s.outsiders && (table.Internal || !table.IsAboutClients()) ||
			slices.ContainsFunc(s.sources, func(src Source) bool { return strings.EqualFold(src.Name, table.Name) })
	})
}

// prepare refuses SQL that cannot run over the tables and these sources, which need not be loaded yet.
func (s *Session) prepare(ctx context.Context, sql string, sources []*source) (*statement, error) {
	parsed, err := sqldb.Parse(sql)
	if err != nil {
		return nil, err
	}
	stmt := &statement{sql: parsed}
	stmt.tables = slices.DeleteFunc(s.visible(), func(table *tables.Table) bool { return !parsed.Mentions(table.Name) })
	lower := strings.ToLower(sql)
	slices.SortStableFunc(stmt.tables, func(a, b *tables.Table) int { return strings.Index(lower, a.Name) - strings.Index(lower, b.Name) })
	for _, table := range stmt.tables { // telemetry counts a call, also a refused one, under its first table
		s.engine.tel.TableRead(ctx, table.Name)
	}
	if stmt.uses, err = s.usesOf(ctx, parsed, stmt.tables, sources, false); s.isUnknownClient(ctx, stmt, sources, err) {
		if stmt.seen, err = s.strayClients(ctx, stmt.tables); err != nil {
			return nil, err
		}
		s = s.withValues(stmt.seen)
		stmt.uses, err = s.usesOf(ctx, parsed, stmt.tables, sources, false)
	}
	if fault.KindOf(err) != fault.InvalidArguments {
		return stmt, err
	}

	if s.outsiders {
		insider := *s
		insider.outsiders = false
		if _, err := insider.prepare(ctx, sql, sources); err == nil {
			return nil, fault.Invalid("The SQL reads the MSP's own costs, margins or notes, or a total that counts hidden records, which a client must not see.").
				Then("Leave out the tables and columns that scalepad_describe marks as internal. Work totals out from devices and contracts.")
		}
	}
	// With every table declared, the refusal of an unknown one can name the real ones.
	if _, fuller := s.usesOf(ctx, parsed, s.visible(), sources, false); fuller != nil {
		err = fuller
	}
	return nil, err
}

func (s *Session) usesOf(ctx context.Context, sql *sqldb.Statement, named []*tables.Table, sources []*source, areLoaded bool) (map[string]sqldb.Use, error) {
	uses, err := s.engine.sql.Plan(ctx, s.sqlCaller(ctx), s.declarations(ctx, named, sources, areLoaded), sql)
	if err != nil {
		return nil, err
	}
	return uses, checkDoubts(sources, uses)
}

// declarations puts the named tables first, in their order, and then the sources.
func (s *Session) declarations(ctx context.Context, named []*tables.Table, sources []*source, areLoaded bool) (declared []sqldb.Table) {
	for _, table := range named {
		declared = append(declared, s.declare(ctx, table))
	}
	for _, src := range sources {
		table := src.table(areLoaded)
		if s.explains {
			declareNulls(table.Columns)
		}
		declared = append(declared, table)
	}
	return declared
}

// declare presents a table to SQL, as yet without rows.
func (s *Session) declare(ctx context.Context, table *tables.Table) sqldb.Table {
	declared := sqldb.Table{Name: table.Name, Copies: table.Copies, Rows: func([]int) iter.Seq[[]gjson.Result] { return func(func([]gjson.Result) bool) {} }}
	if table.Key != "" {
		declared.Keys = [][]string{{table.Key}}
	}
	if table.OnePerClient {
		declared.Keys = append(declared.Keys, []string{tables.ClientIDColumn}, []string{tables.ClientColumn})
	}
	for _, column := range table.Columns {
		if column.Internal && s.outsiders {
			continue
		}
		next := sqldb.Column{Name: column.Name, Type: sqlType(column.Type), Meaning: column.Meaning, Values: column.Values, SnakeCase: column.Open, Ranked: column.Ranked}
		next.Brands, next.Numbered, next.Periods, next.Fiscal, next.Period = column.Brands, column.Numbered, column.Periods, column.Fiscal, column.Period
		next.Cautions = column.Cautions
		next.Listed, next.Synonyms, next.Hosts, next.AlsoIn = column.Listed, column.Synonyms, column.Hosts, column.AlsoIn
		if s.explains && !s.engine.isExtra(table) {
			next.Null, next.Unmatched = sqlNull(column), column.Unmatched
			next.PerClient, next.Label = isPerClient(table, column), table.IsAboutClients() && column.Type == tables.Text && column.Name == table.Label && column.Name != tables.ClientColumn
		}
		switch {
		case column.VariesBy != nil:
			next.Currency, next.Varied = tables.CurrencyColumn, &sqldb.Varied{By: column.VariesBy, SumNote: column.SumNote}
		case column.Type == tables.Money:
			next.Currency = tables.CurrencyColumn
		case column.Name == tables.ClientColumn && !s.engine.isExtra(table):
			next.Names = sync.OnceValues(func() ([]string, error) { return s.clientNames(ctx, table) })
		case column.Open && column.Values != nil:
			seen, isSought := s.seen[[2]string{table.Name, column.Name}]
			next.Set, next.Values, next.HasUnlisted = sqldb.Observed, slices.Concat(column.Values, seen), isSought && seen == nil
		case column.Values != nil:
			next.Set = sqldb.Closed
		}
		declared.Columns = append(declared.Columns, next)
	}
	return declared
}

// isPerClient reports whether a column names machines or people. Such a name is unique only within one client.
func isPerClient(table *tables.Table, column tables.Column) bool {
	people := []string{"contacts.name", "saas_users.name", "devices.assigned_to", "devices.user", "tickets.contact"}
	return column.Hosts || slices.Contains(people, table.Name+"."+column.Name)
}

// sqlType relies on the two packages giving each type the same name.
func sqlType(typ tables.Type) sqldb.Type { return sqldb.Type(typ) }

// clientNames returns every name that the table's client column can hold.
func (s *Session) clientNames(ctx context.Context, table *tables.Table) (names []string, err error) {
	names = slices.Clone(s.seen[[2]string{table.Name, tables.ClientColumn}])
	clients, err := s.tables.Clients(ctx)
	for _, client := range clients {
		if s.clientID == "" || client.ID == s.clientID {
			names = append(names, client.Name)
		}
	}
	if err != nil || !table.Prospects || s.clientID != "" {
		return slices.Compact(slices.Sorted(slices.Values(names))), err
	}
	if table.PartOf != "" { // which has the same clients, and takes far fewer requests
		table = tables.Find(s.engine.Tables(), table.PartOf)
	}
	columns := []string{tables.ClientColumn}
	loaded, err := s.tables.Load(ctx, table, tables.Request{Columns: columns})
	if err != nil {
		return nil, err
	}
	for row := range loaded.Rows(columns) {
		if name, isNamed := row[0].(string); isNamed {
			names = append(names, name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), nil
}

// execute loads the tables that a statement uses, and runs it over them and over sources that are loaded.
func (s *Session) execute(ctx context.Context, stmt *statement, sources []*source, run runner) (*Result, error) {
	s, uses := s.withValues(stmt.seen), stmt.uses
	if len(sources) > 0 { // only now are all the sources' columns known
		var err error
		if uses, err = s.usesOf(ctx, stmt.sql, stmt.tables, sources, true); err != nil {
			return nil, s.engine.sql.Report(ctx, err)
		}
	}

	loads := make([]*tables.Loaded, len(stmt.tables))
	var group errgroup.Group
	for i, table := range stmt.tables {
		if use, isUsed := uses[table.Name]; isUsed {
			group.Go(func() error {
				return s.engine.Contain(ctx, func() (err error) {
					if loads[i], err = s.loadTable(ctx, table, use); err != nil {
						return fault.From(err).In("table %s", table.Name)
					}
					return nil
				})
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	attempt := func(s *Session) (*sqldb.Result, error) {
		declared := s.declarations(ctx, stmt.tables, sources, true)
		for i, table := range stmt.tables {
			if loads[i] != nil {
				fill(&declared[i], table, loads[i], uses[table.Name])
				if s.explains {
					declared[i].Gaps = sqlGaps(loads[i].Gaps)
				}
			}
		}
		return run(ctx, s.sqlCaller(ctx), declared, stmt.sql)
	}
	raw, err := attempt(s)
	if isUnknownValue(err) { // the value may be real, and only these rows lack it
		if seen := s.unlistedValues(ctx, stmt); len(seen) > 0 {
			raw, err = attempt(s.withValues(seen))
		}
	}
	if err != nil {
		return nil, err
	}
	result := &Result{Columns: columnsOf(raw), Rows: raw.Rows, Total: raw.Total, Currencies: raw.Currencies, raw: raw, sources: sources}
	result.add(Coverage{Notes: slices.Concat(raw.Notes, raw.NullNotes), Zone: raw.Zone})
	for i, loaded := range loads {
		if loaded != nil {
			result.add(Coverage{Gaps: touchedGaps(loaded.Gaps, raw.Touched[stmt.tables[i].Name]), Notes: loaded.Notes, Zone: loaded.Zone})
			if !loaded.Oldest.IsZero() {
				result.add(Coverage{Age: time.Since(loaded.Oldest)})
			}
		}
	}
	return result, s.addSnapshots(ctx, result, stmt.tables)
}

// fill gives a declared table its rows.
func fill(declared *sqldb.Table, table *tables.Table, loaded *tables.Loaded, use sqldb.Use) {
	declared.Version = loaded.Version
	for _, filter := range use.Filters {
		declared.FilteredBy = append(declared.FilteredBy, filter.Column)
	}
	for i := range declared.Columns {
		column := &declared.Columns[i]
		version, isAtHand := loaded.Columns[column.Name]
		column.Version = version
		column.Eager = isAtHand && use.Limit == 0 && loaded.Version != "" && table.IsWorthKeeping(table.Column(column.Name))
	}
	declared.Rows = func(wanted []int) iter.Seq[[]gjson.Result] {
		names := make([]string, len(wanted))
		for i, position := range wanted {
			names[i] = declared.Columns[position].Name
		}
		return func(yield func([]gjson.Result) bool) {
			cells := make([]gjson.Result, len(wanted))
			for row := range loaded.Rows(names) {
				for i := range cells {
					if integer, isInteger := row[i].(int64); isInteger {
						cells[i] = sqldb.Cell(int(integer))
					} else {
						cells[i] = sqldb.Cell(row[i])
					}
				}
				if !yield(cells) {
					return
				}
			}
		}
	}
}
