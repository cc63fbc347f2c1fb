package typed

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"scalepad-mcp/internal/query/sqldb/refusal"
	"scalepad-mcp/internal/value/spelling"
)

// A piece is SQL that is written last, once all the columns that are wanted of its subqueries are known.
type piece func() string

func fixed(sql string) piece { return func() string { return sql } }

func sequence(pieces ...piece) piece {
	return func() string {
		var sql strings.Builder
		for _, next := range pieces {
			sql.WriteString(next())
		}
		return sql.String()
	}
}

// from adds the items to the scope. The function that it returns compiles
// the ON clauses, which may name any item or alias, and gives the whole.
func (c *compiler) from(s *scope, tables []*ast.TableRef) func() piece {
	var steps []func() piece
	first := len(s.items)
	for _, table := range tables {
		before := len(s.items)
		var source func() piece
		if table.List != nil {
			inner := c.from(s, table.List)
			source = func() piece { return sequence(fixed("("), inner(), fixed(")")) }
		} else {
			written := c.addItem(s, table)
			source = func() piece { return written }
		}
		if table.Join == nil {
			steps = append(steps, source)
			continue
		}
		joined := s.items[before:len(s.items):len(s.items)]
		using := c.using(s, s.items[first:before], joined, table)
		steps = append(steps, func() piece {
			return sequence(fixed(c.joinOperator(table)), source(), fixed(c.on(s, joined, table, using)))
		})
	}
	return func() piece {
		pieces := make([]piece, len(steps))
		for i, step := range steps {
			pieces[i] = step()
		}
		return sequence(pieces...)
	}
}

func (c *compiler) joinOperator(table *ast.TableRef) string {
	switch kind := table.Join.Type; {
	case kind&ast.JoinNatural != 0:
		c.fail(refusal.Repeats.New("NATURAL JOIN would match on every shared column, such as id and name.").Then("Join with ON or USING."))
	case kind&ast.JoinComma == 0:
		return " " + strings.Join(table.Join.Words, " ") + " "
	}
	return ", "
}

func (c *compiler) on(s *scope, joined []*item, table *ast.TableRef, conditions []value) string {
	var restricted []*item
	if table.Join.Type&(ast.JoinLeft|ast.JoinRight) != 0 {
		restricted = joined
		for i, it := range s.items {
			isEarlier := i < slices.Index(s.items, joined[0])
			it.optional = it.optional || table.Join.Type&ast.JoinRight != 0 && isEarlier || table.Join.Type&ast.JoinLeft != 0 && slices.Contains(joined, it)
		}
	}
	if table.Join.Type&ast.JoinRight != 0 {
		restricted = []*item{}
	}
	for _, next := range conditions {
		s.clauses = append(s.clauses, clause{value: next, joined: restricted, inDoubt: slices.ContainsFunc(next.refs, ref.isInDoubt)})
	}
	if table.On != nil {
		conditions = append(conditions, c.restriction(s, table.On, restricted))
	}
	if len(conditions) == 0 {
		return ""
	}
	all := and(conditions...)
	switch kind := table.Join.Type; {
	case kind&ast.JoinRight != 0: // the rows that fail the condition stay
		s.link(all, nil)
	case kind&ast.JoinLeft != 0:
		s.restrict(all, joined)
	default:
		s.restrict(all, s.items)
	}
	return " ON " + all.sql
}

// using turns USING into comparisons, so that the rules of each column's type apply.
func (c *compiler) using(s *scope, earlier, joined []*item, table *ast.TableRef) (conditions []value) {
	for _, name := range table.Using {
		right := c.reference(place{scope: &scope{items: joined}}, "", name.Name)
		left := c.reference(place{scope: &scope{items: earlier}}, "", name.Name)
		conditions = append(conditions, c.compare(place{scope: s}, "=", left, right))
		shared := left
		if table.Join.Type&ast.JoinRight != 0 {
			shared = choice("coalesce", left, right)
		}
		for _, it := range joined {
			if position := it.find(name.Name); position >= 0 {
				it.merged[position] = &shared
			}
		}
	}
	return conditions
}

func (c *compiler) addItem(s *scope, table *ast.TableRef) piece {
	it := &item{scope: s, alias: c.newName(), merged: map[int]*value{}}
	var source piece
	switch {
	case table.Select != nil:
		it.setRelation(c.selection(table.Select, s.outer))
		source = sequence(fixed("("), it.relation.render, fixed(")"))
	case table.HasArgs:
		it.name = table.Name.Name.Name
		source = fixed(c.tableFunction(s, it, table.Args))
	default:
		it.name = table.Name.Name.Name
		source = fixed(c.namedTable(s, it))
	}
	if table.Alias != nil {
		it.name = table.Alias.Name
	}
	s.items = append(s.items, it)
	return sequence(source, fixed(" AS "+it.alias))
}

func (it *item) setRelation(source *relation) {
	it.relation, it.keys, source.readers = source, source.keys, append(source.readers, it)
	for _, column := range source.columns {
		it.columns = append(it.columns, column.name)
	}
}

func (c *compiler) tableFunction(s *scope, it *item, args []ast.Expr) string {
	name := strings.ToLower(it.name)
	if name != "json_each" && name != "json_tree" {
		return c.fail(refusal.Table.New("The table function %.80s() is not available.", it.name).
			Then("For an array's items, write FROM t, json_each(t.tags). For a series, write WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 11).")).sql
	}
	it.columns = strings.Fields("key value type atom id parent fullkey path")
	values := c.exprs(place{scope: s}, args)
	if name == "json_each" && len(values) == 1 {
		it.listed = listedInArray(values[0])
		if call, ok := bare(args[0]).(*ast.FuncCall); ok && functionName(call) == "json_array" {
			if texts := listedIn(c.arguments(place{scope: s}, call.Args)); texts != nil {
				it.listed = &meaning{typ: Text, listed: texts}
			}
		}
	}
	return apply(unknown, name, values...).sql
}

func (c *compiler) namedTable(s *scope, it *item) string {
	position := slices.IndexFunc(c.Tables, func(table Table) bool { return strings.EqualFold(table.Name, it.name) })
	if common := c.findCTE(s, it.name, position >= 0); common != nil {
		it.setRelation(common.relation)
		if it.common = common.name; common.relation.inDoubt {
			c.doubts++
		}
		return common.name
	}
	switch {
	case position < 0 && strings.EqualFold(it.name, "dual"):
		return "(SELECT 1)"
	case position < 0:
		return c.fail(c.unknownTable(it.name)).sql
	}
	it.table = &c.Tables[position]
	for _, column := range it.table.Columns {
		it.columns = append(it.columns, column.Name)
	}
	for _, key := range it.table.Keys {
		positions := make([]int, len(key))
		for i, name := range key {
			positions[i] = it.find(name)
		}
		it.keys = append(it.keys, positions)
	}
	if c.program.Reads[it.table.Name] == nil {
		c.program.Reads[it.table.Name] = &Read{}
	}
	c.scans = append(c.scans, it)
	c.readClients(it)
	return Quote(it.table.Name)
}

// IsReserved reports whether a table's name belongs to SQLite.
func IsReserved(table string) bool {
	table = strings.ToLower(table)
	return strings.HasPrefix(table, "sqlite_") || strings.HasPrefix(table, "pragma_")
}

func (c *compiler) unknownTable(name string) error {
	names := make([]string, len(c.Tables))
	for i, table := range c.Tables {
		names[i] = table.Name
	}
	advice := "The tables are " + list(names, len(names)) + "."
	if IsReserved(name) {
		return refusal.Forbidden.New("The table %.80s is not available.", name).Then("%s scalepad_describe gives their columns.", advice)
	}
	if near := spelling.Nearest(name, names); len(near) > 0 {
		advice = "Did you mean " + near[0] + "? " + advice
	}
	return refusal.Table.New("There is no such table: %.80s.", name).Then("%s", advice)
}

// cte is compiled when it is first named, so one that is never used reads nothing.
type cte struct {
	tree      *ast.CTE
	name      string
	recursive bool // its WITH says RECURSIVE
	relation  *relation
	compiling bool
}

// findCTE lets a CTE read the table whose name it hides, as Postgres does.
func (c *compiler) findCTE(from *scope, name string, isTable bool) *cte {
	for s := from; s != nil; s = s.outer {
		for _, common := range s.ctes {
			switch {
			case !strings.EqualFold(common.tree.Name.Name, name):
			case common.relation == nil:
				c.compileCTE(s, common)
				return common
			case !common.compiling:
				return common
			case len(common.relation.cores) > 0 && (common.recursive || !isTable):
				common.relation.recursive = true
				return common
			}
		}
	}
	return nil
}

func (c *compiler) compileCTE(s *scope, common *cte) {
	boundary := &scope{outer: s}
	common.relation, common.compiling = &relation{names: common.tree.Columns}, true
	c.fill(common.relation, common.tree.Select, boundary)
	common.compiling = false
	c.noMemo = c.noMemo || len(boundary.outerRefs) > 0
}

// with writes the CTEs that were used.
func (s *scope) with() string {
	var definitions []string
	for _, common := range s.ctes {
		if common.relation != nil {
			hint := map[ast.Materialized]string{ast.MaterializedYes: "MATERIALIZED ", ast.MaterializedNo: "NOT MATERIALIZED "}[common.tree.Materialized]
			definitions = append(definitions, common.name+" AS "+hint+"("+common.relation.render()+")")
		}
	}
	if len(definitions) == 0 {
		return ""
	}
	return "WITH " + strings.Join(definitions, ", ") + " "
}
