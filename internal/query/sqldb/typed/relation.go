package typed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"scalepad-mcp/internal/query/sqldb/refusal"
)

// relation is a compiled SELECT, which may be a compound of several cores.
type relation struct {
	names   []*ast.Ident // that a CTE gives its columns
	columns []*output    // of the first core, under those names
	cores   []*core
	ops     []ast.CompoundOp
	keys    [][]int // an empty key means one row at most
	with    *scope
	tail    string // ORDER BY and LIMIT
	picks   bool   // it has either, so its first row is a chosen one

	readers []*item  // the items of a FROM that read it
	mention *mention // or where it stands in an expression
	inDoubt bool     // it reads something that is not known for some clients

	recursive bool
	numbered  bool // its rows are numbered in a hidden column
	isWrapped bool // its ORDER BY belongs to a SELECT * round it
	spend     func(string) string
	note      func(format string, args ...any)
}

// core is one SELECT or VALUES.
type core struct {
	scope    *scope // nil for VALUES
	outputs  []*output
	hidden   []string // columns that only the checks of an outer query read
	distinct bool
	body     piece // from FROM to WINDOW
}

// output is a result column. One that * stands for is compiled only if it is read, so that it loads nothing otherwise.
type output struct {
	name     string
	written  string
	alias    bool
	compiled *value
	compile  func() value
}

func (o *output) value() value {
	if o.compiled == nil {
		compiled := o.compile()
		o.compiled = &compiled
	}
	return *o.compiled
}

func outputName(position int) string { return fmt.Sprintf(`"c%d"`, position) }

func (c *compiler) selection(tree *ast.SelectStmt, outer *scope) *relation {
	result := &relation{}
	c.fill(result, tree, outer)
	return result
}

func (c *compiler) fill(r *relation, tree *ast.SelectStmt, outer *scope) {
	r.with, r.ops, r.spend, r.note = &scope{outer: outer}, tree.Ops, c.spend, c.note
	if tree.With != nil {
		for _, common := range tree.With.CTEs {
			r.with.ctes = append(r.with.ctes, &cte{tree: common, name: c.newName(), recursive: tree.With.Recursive})
		}
		c.ctes = append(c.ctes, r.with.ctes...)
	}
	before := c.doubts
	defer func() { r.inDoubt = c.doubts > before }()
	for i, member := range tree.Cores {
		s := &scope{outer: r.with, relation: r, wholeNumbers: outer != nil && outer.wholeNumbers}
		c.scopes = append(c.scopes, s)
		query, isQuery := member.(*ast.SelectQuery)
		var next *core
		if isQuery {
			next = c.query(s, query)
			next.scope = s
		} else {
			next = c.valuesClause(s, member.(*ast.ValuesClause))
		}
		if i == 0 {
			c.nameColumns(r, next.outputs)
		} else if len(next.outputs) != len(r.columns) {
			c.fail(refusal.Syntax.New("One side of a %s has %d columns, and the other %d.", tree.Ops[i-1].Op, len(r.columns), len(next.outputs)))
			return
		}
		r.cores = append(r.cores, next)
		if len(tree.Cores) > 1 || next.distinct {
			r.values()
		}
		switch {
		case !isQuery:
		case i == len(tree.Cores)-1:
			c.finish(r, s, query)
		case query.OrderBy != nil || query.Limit != nil:
			c.fail(refusal.Syntax.New("ORDER BY and LIMIT may come only after the last side of a %s.", tree.Ops[i].Op).
				Then("Write each side as SELECT * FROM (SELECT … ORDER BY … LIMIT n)."))
		}
	}
	c.checkCompound(r)
}

func (c *compiler) nameColumns(r *relation, outputs []*output) {
	r.columns = slices.Clone(outputs)
	if r.names != nil && len(r.names) != len(outputs) {
		c.fail(refusal.Syntax.New("A WITH names %d columns, and its SELECT gives %d.", len(r.names), len(outputs)))
		return
	}
	for i, name := range r.names {
		r.columns[i] = &output{name: name.Name}
	}
}

// options returns what each core gives for a column.
func (r *relation) options(position int) []value {
	options := make([]value, len(r.cores))
	for i, member := range r.cores {
		options[i] = member.outputs[position].value()
	}
	return options
}

// values reads every column. Only their meanings hold outside the relation.
func (r *relation) values() []value {
	values := make([]value, len(r.columns))
	for i := range values {
		values[i], _ = r.export(i, "")
	}
	return values
}

// export gives a column's meaning to the query that reads the relation under an alias.
func (r *relation) export(position int, alias string) (result value, base *ref) {
	options := r.options(position)
	if result.meaning = either(options...); result.role == exact {
		result.typ, result.role = ID, noRole
	}
	if result.typ == Money && slices.ContainsFunc(options, func(option value) bool { return option.isNumeric() && option.typ != Money && option.literal == nil }) {
		result.partlyMoney = true
	}
	if result.typ != Money && len(result.codes) == 1 && slices.ContainsFunc(options, func(option value) bool { return option.isNumeric() && !option.isAmount() && option.literal == nil }) {
		result.codes = nil // one file's currency says nothing of another's
	}
	if r.recursive { // the later cores are not compiled yet
		result.plain, result.origin, result.listed = false, nil, nil
		return result, nil
	}
	if result.listed = nil; r.onlyUnions() {
		result.listed = listedIn(options)
	}
	hasCurrency := slices.ContainsFunc(options, func(option value) bool { return option.currency != nil })
	if hasCurrency && r.onlyUnions() {
		result.currency = func() string {
			return alias + "." + r.carry(options, func(option value) func() string { return option.currency })
		}
	}
	result.billing, result.terms, result.merged = r.exportBilling(options, alias), r.exportTerms(options, alias), r.exportMerged(options, alias)
	result.members = r.exportMembers(options, alias)
	switch first := options[0]; {
	case len(r.ops) > 0 || r.cores[0].distinct || first.aggregate:
		result.row, result.repeated = r.exportRow(options, alias)
	case first.row != nil:
		result.row = func() string {
			return alias + "." + r.carry(options, func(option value) func() string { return option.row })
		}
		if first.direct {
			base = first.refs[0].base
		}
	}
	return result, base
}

// carry adds a hidden column to each core, and returns its name.
func (r *relation) carry(options []value, pick func(value) func() string) string {
	for i, option := range options {
		sql := "NULL"
		if write := pick(option); write != nil {
			sql = write()
		}
		r.cores[i].hidden = append(r.cores[i].hidden, sql)
	}
	return outputName(len(r.columns) + len(r.cores[0].hidden) - 1)
}

func (r *relation) onlyUnions() bool {
	return !slices.ContainsFunc(r.ops, func(op ast.CompoundOp) bool { return op.Op != "UNION" })
}

func (r *relation) dedupes() bool {
	return slices.ContainsFunc(r.ops, func(op ast.CompoundOp) bool { return !op.All })
}

func (r *relation) render() string {
	var sql strings.Builder
	sql.WriteString(r.with.with())
	for i, member := range r.cores {
		if i > 0 {
			if sql.WriteString(" " + r.ops[i-1].Op + " "); r.ops[i-1].All {
				sql.WriteString("ALL ")
			}
		}
		if sql.WriteString("SELECT "); member.distinct {
			sql.WriteString("DISTINCT ")
		}
		var columns []string
		for position, column := range member.outputs {
			switch {
			case column.compiled == nil:
				columns = append(columns, "NULL")
			case member.distinct || r.dedupes():
				columns = append(columns, column.compiled.sql+either(r.options(position)...).grouping())
			default:
				columns = append(columns, column.compiled.sql)
			}
		}
		columns = append(columns, member.hidden...)
		for position := range columns {
			columns[position] += " AS " + outputName(position)
		}
		sql.WriteString(strings.Join(columns, ", ") + member.body())
	}
	whole := sql.String()
	if r.isWrapped {
		whole = "SELECT * FROM (" + whole + ")"
	}
	if whole += r.tail; r.numbered {
		whole = `SELECT *, row_number() OVER () AS "row" FROM (` + whole + ")"
	}
	return r.spend(whole)
}

func (c *compiler) valuesClause(s *scope, tree *ast.ValuesClause) *core {
	rows, columns := make([]string, len(tree.Rows)), make([][]value, len(tree.Rows[0]))
	for i, row := range tree.Rows {
		values := c.exprs(place{scope: s}, row)
		for position, next := range values[:min(len(values), len(columns))] {
			columns[position] = append(columns[position], next)
		}
		rows[i] = "(" + joinSQL(values) + ")"
	}
	alias := c.newName()
	result := &core{body: fixed(" FROM (VALUES " + strings.Join(rows, ", ") + ") AS " + alias)}
	for position, options := range columns {
		name := fmt.Sprintf("column%d", position+1)
		column := value{sql: alias + "." + name, meaning: either(options...)}
		column.listed = listedIn(options)
		result.outputs = append(result.outputs, &output{name: name, compiled: &column})
	}
	return result
}
