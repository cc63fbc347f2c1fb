package tables

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"scalepad-mcp/internal/query/load"
)

// Request says what is wanted of a table.
type Request struct {
	Columns []string
	Filters []Filter
	Limit   int // if above 0, any this many rows will do

	ForOutsiders bool // no column may name a record that its client must not see
	CountsNulls  bool // the caller tells of the nulls in the rows that it gets, so the notes need not
}

// Loaded is a table whose reads are in memory. Its rows are worked out only when they are asked for.
type Loaded struct {
	// Rows yields these columns, which must be among Columns, in that order. It reuses the slice.
	Rows func(columns []string) iter.Seq[[]any]

	// Version is equal for two loads that have the same rows in the same order.
	Version string
	// Columns holds those that were asked for and those that take no further request, each with the version of its values.
	Columns map[string]string

	Oldest time.Time      // when the oldest of its reads began
	Zone   *time.Location // nil if no value depends on it
	Gaps   []Gap
	Notes  []string

	// NotesAbout returns the notes on one client's rows. It leaves out those that only count every client's. It may be nil.
	NotesAbout func(*Client) []string
}

// Load reads what the request needs, and no more. If the table's own product is out of reach, that is the error.
// If only some columns' product is, those are null or unknown, and Gaps says so.
func (s *Session) Load(ctx context.Context, table *Table, request Request) (*Loaded, error) {
	if sample, err := s.sample(ctx, table, request); sample != nil || err != nil {
		return sample, err
	}
	l := &loading{Session: s, trail: &trail{table: table.Name}, basis: &basis{}, forOutsiders: request.ForOutsiders}
	var err error
	if l.scope, err = l.scopeOf(ctx, request.Filters); err != nil {
		return nil, err
	}
	found, err := l.open(ctx, table, request)
	if err != nil {
		return nil, err
	}
	loaded := &Loaded{Oldest: l.oldest, Zone: l.zone, Gaps: mergeGaps(l.gaps), Notes: slices.Compact(slices.Sorted(slices.Values(l.notes)))}
	for i, gap := range loaded.Gaps {
		loaded.Gaps[i].HasLookalikes = l.hasLookalikes.Has(gap.Product)
	}
	loaded.NotesAbout = l.notesAbout
	l.dependsOn(fmt.Sprint(l.scope.ids()))
	loaded.Version, loaded.Columns = l.version(), found.versions()
	loaded.Rows = func(columns []string) iter.Seq[[]any] {
		return func(yield func([]any) bool) {
			for next := range found.finished(columns) {
				if !yield(next.values) {
					return
				}
			}
			if table.isLong {
				s.memo.noteBuilt(loaded, columns)
			}
		}
	}
	return loaded, nil
}

// loading is the state of loading one table. The tables that it is made from share its scope and trail.
type loading struct {
	*Session
	*trail
	*basis
	scope scope

	table    *Table
	columns  []*Column
	filters  []Filter
	serves   []string // the columns that a gap found here would affect; nil for all
	calendar *calendar

	lastSteps []func(own iter.Seq[*row], version string) // see afterReads

	isAttributed bool // each row must know its client
	forOutsiders bool
	countsNulls  bool
}

// useCalendar returns the caller's zone and day, on which the result then depends.
func (l *loading) useCalendar(ctx context.Context) *calendar {
	days := l.days(ctx)
	l.dependsOn(days.String())
	l.mu.Lock()
	defer l.mu.Unlock()
	l.zone = days.zone
	return days
}

func (l *loading) read(ctx context.Context, tool string, arguments map[string]any) (*load.Set, error) {
	set, err := l.account.Read(ctx, tool, arguments)
	if err == nil {
		l.used(set)
	}
	return set, err
}

// together runs the steps concurrently, and returns the first error. After a temporary
// failure the other steps go on, so that a retry finds their reads in the cache.
func (s *Session) together(ctx context.Context, steps ...func(context.Context) error) error {
	const atOnce = 16
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	var group errgroup.Group
	group.SetLimit(atOnce)
	for _, step := range steps {
		group.Go(func() error {
			err := s.account.Contain(ctx, func() error { return step(ctx) })
			if err != nil && !load.IsTransient(err) {
				giveUp(err)
			}
			return err
		})
	}
	err := group.Wait()
	if cause := context.Cause(ctx); err != nil && cause != nil {
		return cause
	}
	return err
}

func (l *loading) uses(name string) bool {
	return slices.ContainsFunc(l.columns, func(c *Column) bool { return c.Name == name })
}

// wanted returns the values that a filter allows a column, or nil for any.
func (l *loading) wanted(column string) []string {
	for _, filter := range l.filters {
		if filter.Column == column && len(filter.OneOf) > 0 {
			return filter.OneOf
		}
	}
	return nil
}

// passed returns the filters to send with the table's own read.
func (l *loading) passed() map[string]any {
	passed := map[string]any{}
	for _, filter := range l.filters {
		if column := l.table.Column(filter.Column); column != nil && column.pass != nil {
			if field, value := column.pass(filter); value != nil && passed[field] == nil {
				passed[field] = value
			}
		}
	}
	return passed
}

// cells is a finished row, as another table reads it. It is valid only until the next one is yielded.
type cells struct {
	names  []string
	values []any
	client *Client
}

func (c cells) get(name string) any { return c.values[slices.Index(c.names, name)] }

func (c cells) text(name string) string {
	text, _ := c.get(name).(string)
	return text
}

// draw loads a table whose rows another table is made from.
func (l *loading) draw(ctx context.Context, table *Table, request Request) (iter.Seq[cells], error) {
	found, err := l.open(ctx, table, request)
	if err != nil {
		return nil, err
	}
	return found.finished(request.Columns), nil
}

// opened is a table whose reads are done.
type opened struct {
	*loading
	own      iter.Seq[*row]
	bases    []*basis // of the links
	links    []*link
	indexers []indexer
}

func (l *loading) open(ctx context.Context, table *Table, request Request) (*opened, error) {
	isAsked := l.table == nil // and not drawn on by another table
	l = &loading{Session: l.Session, trail: l.trail, basis: l.basis, scope: l.scope, serves: l.serves, forOutsiders: l.forOutsiders, table: table, filters: request.Filters}
	l.countsNulls = request.CountsNulls
	found := &opened{loading: l}
	for _, name := range request.Columns {
		column := table.Column(name)
		l.columns = append(l.columns, column)
		if column.zoned && l.calendar == nil {
			l.calendar = l.apart(isAsked).useCalendar(ctx)
		}
		if column.link != nil && !slices.Contains(found.links, column.link) {
			found.links = append(found.links, column.link)
		}
	}
	l.isAttributed = l.scope != nil || l.uses(ClientColumn) || l.uses(ClientIDColumn) ||
		slices.ContainsFunc(found.links, func(next *link) bool { return next.withinClient }) ||
		table.isLong && l.account.Loaded(ctx, coreClients().tool, nil)

	steps := []func(context.Context) error{func(ctx context.Context) (err error) {
		found.own, err = table.rows(ctx, l)
		found.own = l.inScope(found.own)
		return err
	}}
	found.indexers = make([]indexer, len(found.links))
	var linkings []*loading
	for i, next := range found.links {
		linking := l.apart(isAsked)
		linkings = append(linkings, linking)
		found.bases = append(found.bases, linking.basis)
		if next.allows != nil {
			l.filters = next.allows(l.filters)
		}
		steps = append(steps, func(ctx context.Context) (err error) {
			found.indexers[i], err = linking.useLink(ctx, next)
			return err
		})
	}
	if err := l.together(ctx, steps...); err != nil {
		return nil, err
	}
	if isAsked {
		l.noteExpected(found.own)
	}
	for _, part := range append(linkings, l) {
		for _, step := range part.lastSteps {
			step(found.own, fmt.Sprint(l.version(), l.filters))
		}
	}
	return found, nil
}

// apart returns a copy of l. With isOwn, the copy's reads change only the versions of its own columns, so the cached rows of the others stay valid.
func (l *loading) apart(isOwn bool) *loading {
	apart := *l
	if isOwn {
		apart.basis = &basis{}
	}
	return &apart
}

// versions leaves out the columns whose reads were not made.
func (o *opened) versions() map[string]string {
	versions := map[string]string{}
	for _, column := range o.table.Columns {
		at, version := slices.Index(o.links, column.link), ""
		isClient := column.Name == ClientColumn || column.Name == ClientIDColumn
		if !o.uses(column.Name) && (column.readsMore || column.link != nil && at < 0 || column.zoned && o.calendar == nil || isClient && !o.isAttributed) {
			continue
		}
		if at >= 0 {
			version = o.bases[at].version()
		}
		if column.zoned {
			version += o.calendar.String()
		}
		versions[column.Name] = version
	}
	return versions
}

// inScope numbers the rows of the clients that were asked about, and drops the others.
func (l *loading) inScope(all iter.Seq[*row]) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		index := 0
		for r := range all {
			if !l.scope.has(r.client) {
				continue
			}
			r.index, r.calendar = index, l.calendar
			if index++; !yield(r) {
				return
			}
		}
	}
}

// finished works out the named columns of each row, and matches records only for the links that those need.
func (o *opened) finished(names []string) iter.Seq[cells] {
	return func(yield func(cells) bool) {
		columns := make([]*Column, len(names))
		for place, name := range names {
			columns[place] = o.table.Column(name)
		}
		finders, places := make([]finder, len(o.links)), make([][]int, len(o.links))
		for i, next := range o.links {
			var wanted linked
			for place, column := range columns {
				if column.link == next {
					wanted, places[i] = append(wanted, column), append(places[i], place)
				}
			}
			if wanted != nil {
				finders[i] = o.indexers[i](o.own, wanted)
			}
		}

		values := make([]any, len(columns))
		for r := range o.own {
			clear(values)
			for i, find := range finders {
				if find != nil {
					for j, value := range find(r) {
						values[places[i][j]] = value
					}
				}
			}
			for place, column := range columns {
				if column.link == nil {
					values[place] = column.value(r)
				} else if column.finish != nil {
					values[place] = column.finish(r, values[place])
				}
			}
			if !yield(cells{names: names, values: values, client: r.client}) {
				return
			}
		}
	}
}
