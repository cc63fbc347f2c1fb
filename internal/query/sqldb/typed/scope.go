package typed

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"scalepad-mcp/internal/query/sqldb/refusal"
	"scalepad-mcp/internal/value/spelling"
)

// scope holds the names that one SELECT or WITH brings.
type scope struct {
	outer   *scope
	ctes    []*cte
	items   []*item
	outputs []*output

	relation   *relation // that it is a core of
	clauses    []clause
	hasWindows bool

	outerRefs    []ref  // the columns of outer scopes that are read from within this one
	links        []link // equalities that hold of its rows
	grouped      []value
	wholeNumbers bool // it is a subquery that stands where a whole number is wanted
	windows      []*ast.WindowDef
	aggregates   bool
	hasTotals    bool     // it counts or adds up
	extremes     []string // its distinct calls of min() and max()
}

// place is where an expression stands.
type place struct {
	*scope
	hedged      bool // under an OR or NOT, where a pattern may well match nothing
	whole       bool // a whole number is wanted, so a division drops its fraction
	fraction    bool // it is about to be rounded, so even a date's part keeps its fraction
	negated     bool // the statement asks where it is false, null or 0
	inWindow    bool
	afterGroups bool // in HAVING or ORDER BY, outside any aggregate
}

// item is a table or subquery in a FROM.
type item struct {
	scope   *scope
	name    string // as the statement calls it
	alias   string // as the program calls it
	columns []string
	keys    [][]int
	merged  map[int]*value // its columns that USING joined to an earlier item's

	table    *Table    // either this,
	relation *relation // or this, or neither for json_each
	listed   *meaning  // of json_each's value, if the statement itself lists the texts

	common   string // the name of the CTE that it reads, if it reads one
	optional bool   // an outer join gives rows without it

	namesPeriods bool // a condition lists the billing periods of its rows

	conditions []Condition
	lookups    []Index // by which its rows are looked up
	ordered    []Index // by which those are then bounded or ordered
}

func (it *item) find(name string) int {
	return slices.IndexFunc(it.columns, func(column string) bool { return strings.EqualFold(column, name) })
}

// column reads one of an item's columns.
func (c *compiler) column(it *item, position int) value {
	var result value
	read := ref{item: it, column: position, sql: it.alias + "." + Quote(it.columns[position])}
	switch {
	case it.table != nil:
		result = c.tableColumn(it, position)
		if it.table.isPeriod(it.columns[position]) {
			read.periods = []*item{it}
		}
		base := read
		read.base = &base
	case it.relation != nil:
		read.sql = it.alias + "." + outputName(position)
		result, read.base = it.relation.export(position, it.alias)
		read.periods = combine(unknown, "", it.relation.options(position)...).periodScans()
	case it.listed != nil && it.columns[position] == "value":
		result.meaning = *it.listed
	}
	if read.isInDoubt() {
		c.doubts++
	}
	if from := result.origin; result.typ == Text && from != nil && from.isSet() && !from.altered {
		read.set = from
	}
	result.sql, result.refs, result.direct = read.sql, []ref{read}, true
	return result
}

func (c *compiler) tableColumn(it *item, position int) (result value) {
	column, read := &it.table.Columns[position], c.program.Reads[it.table.Name]
	currency, period := -1, -1
	if column.Currency != "" {
		currency = it.find(column.Currency)
	}
	if column.Period != "" {
		period = it.find(column.Period)
	}
	positions := []int{position, currency, period}
	if column.Varied != nil {
		result.billing = it.fields(column.Varied)
		for _, name := range column.Varied.By {
			positions = append(positions, it.find(name))
		}
	}
	for _, needed := range positions {
		if place, found := slices.BinarySearch(read.Columns, needed); !found && needed >= 0 {
			read.Columns = slices.Insert(read.Columns, place, needed)
		}
	}
	if it.table.Open {
		return result
	}
	facts := c.Facts[it.table.Name]
	result.typ, result.origin = column.Type, &origin{Column: column, table: it.table, facts: facts[column.Name]}
	result.row = it.rowID
	if seen := result.origin.facts; seen != nil {
		if result.plain = seen.Plain; column.Type == Text {
			result.madeOf = []*origin{result.origin}
		}
	}
	if column.Type == Time {
		if result.typ = Moment; result.origin.facts != nil && result.origin.facts.Days {
			result.typ = midnight
		}
	}
	if period >= 0 {
		result.billing = it.billing(period)
	}
	if column.Type == Money {
		result.tables = []*Table{it.table}
	}
	if column.Code != "" {
		result.currency, result.codes = func() string { return quoteText(column.Code) }, []string{column.Code}
	}
	if currency >= 0 {
		result.currency = func() string { return it.alias + "." + Quote(it.columns[currency]) }
		if seen := facts[it.columns[currency]]; seen != nil {
			result.codes = seen.Values
		}
	}
	return result
}

// lookup finds a column, or else an alias, in the nearest scope that has the name.
func (c *compiler) lookup(at place, table, name string) (value, bool) {
	for s := at.scope; s != nil; s = s.outer {
		var alias *value
		if output := s.output(name); table == "" && output != nil && output.alias {
			alias = output.compiled
		}
		// SQLite would take an arbitrary row's hours in: SELECT sum(hours) AS hours … HAVING hours > 10.
		if alias != nil && alias.aggregate && s == at.scope && at.afterGroups {
			return *alias, true
		}
		found, ok := c.lookupColumn(s, table, name)
		if !ok && alias != nil && (s == at.scope || !alias.aggregate) {
			found, ok = *alias, true
		}
		if ok {
			for inner := at.scope; inner != s; inner = inner.outer {
				inner.outerRefs = append(inner.outerRefs, found.refs...)
			}
			return found, true
		}
	}
	return c.lookupMeant(at, table, name)
}

// lookupMeant takes another spelling of a file's column, if only one of the tables in sight has such a column.
func (c *compiler) lookupMeant(at place, table, name string) (value, bool) {
	owners := slices.DeleteFunc(at.visible(), func(it *item) bool {
		return it.table == nil || it.table.Meant == nil || it.table.Meant(name) == "" || table != "" && !strings.EqualFold(it.name, table)
	})
	if len(owners) != 1 || owners[0].table.Meant(name) == name {
		return value{}, false
	}
	meant := owners[0].table.Meant(name)
	if spelling.Fold(meant) != spelling.Fold(name) {
		c.note("%.60s was read as %s.%.60s.", name, owners[0].table.Name, meant)
	}
	return c.lookup(at, owners[0].name, meant)
}

func (c *compiler) lookupColumn(s *scope, table, name string) (found value, ok bool) {
	var owner *item
	for _, it := range s.items {
		position := it.find(name)
		if position < 0 || table != "" && !strings.EqualFold(it.name, table) {
			continue
		}
		switch merged := it.merged[position]; {
		case merged != nil && table == "":
			found = *merged
		case owner != nil:
			return c.fail(refusal.Column.New("Both %s and %s have a column %s.", owner.name, it.name, name).
				Then("Say which, as in %s.%s.", owner.name, name)), true
		default:
			found, owner = c.column(it, position), it
		}
	}
	return found, owner != nil
}

func (s *scope) output(name string) *output {
	for _, candidate := range s.outputs {
		if strings.EqualFold(candidate.name, name) {
			return candidate
		}
	}
	return nil
}

func (c *compiler) reference(at place, table, name string) value {
	if found, ok := c.lookup(at, table, name); ok {
		return found
	}
	if table == "" {
		switch strings.ToLower(name) {
		case "true", "false":
			return booleanValue(strings.EqualFold(name, "true"))
		case "sysdate", "localtimestamp":
			return c.now()
		}
	}
	if c.readsUnloaded() {
		return value{sql: "NULL", varies: true}
	}
	return c.fail(at.unknownColumn(table, name))
}

// readsUnloaded reports whether the statement reads a table whose rows may yet bring more columns.
func (c *compiler) readsUnloaded() bool {
	return slices.ContainsFunc(c.scans, func(scan *item) bool { return scan.table.Open })
}

// operand compiles an expression where a name in double quotes that is no column's is text, as in status = "open".
func (c *compiler) operand(at place, expr ast.Expr) value {
	name, isName := expr.(*ast.Ident)
	if !isName || name.Quote != ast.QuoteDouble {
		return c.expr(at, expr)
	}
	if found, ok := c.lookup(at, "", name.Name); ok {
		return found
	}
	for _, it := range at.visible() {
		if strings.Contains(name.Name, "_") && len(spelling.Nearest(name.Name, it.columns)) > 0 {
			return c.expr(at, expr) // more likely a misspelt column
		}
	}
	return textValue(name.Name)
}

func (s *scope) visible() (items []*item) {
	for ; s != nil; s = s.outer {
		items = append(items, s.items...)
	}
	return items
}

// unknownColumn suggests columns for a name, which may be qualified (d.nmae) or a JSON path (client.name).
func (s *scope) unknownColumn(table, name string) error {
	const maxListed, maxItems = 45, 4
	written := strings.TrimPrefix(table+"."+name, ".")
	items := s.visible()
	if named := slices.IndexFunc(items, func(it *item) bool { return strings.EqualFold(it.name, table) }); table != "" && named >= 0 {
		items = items[named : named+1]
	}
	var advice strings.Builder
	for _, it := range items[:min(len(items), maxItems)] {
		label := cmp.Or(it.name, "the subquery")
		if it.table != nil {
			label = it.table.Name
		}
		near := spelling.Nearest(written, it.columns)
		for _, other := range spelling.Nearest(name, it.columns) {
			if !slices.Contains(near, other) {
				near = append(near, other)
			}
		}
		if len(near) > 0 {
			fmt.Fprintf(&advice, "Nearest in %s: %s. ", label, strings.Join(near, ", "))
		}
		fmt.Fprintf(&advice, "The columns of %s are %s. ", label, list(it.columns, maxListed))
	}
	return refusal.Column.New("There is no such column: %.80s.", written).Then("%sText goes in single quotes.", advice.String())
}

// list joins the first few items, and counts the rest.
func list(items []string, most int) string {
	switch {
	case len(items) == 0:
		return "none"
	case len(items) > most:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
