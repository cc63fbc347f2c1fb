package typed

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"scalepad-mcp/internal/query/sqldb/refusal"
)

// This file follows a number back to the row that it comes from, so that checkRepeats can tell when a total meets it twice.

// maxTerms bounds the checks of one sum, which would otherwise double with each CTE that adds a column to itself.
const maxTerms = 4

func (v value) isQuantity() bool { return v.isNumeric() && !v.isTruth() }

func (v value) mayRepeat() bool { return v.repeated && v.row != nil && v.isQuantity() }

// rowRefs returns the columns that a value's row is about.
func (v value) rowRefs() []ref {
	if v.owners != nil {
		return v.owners
	}
	return v.refs
}

// exportRow identifies the rows of a column that a DISTINCT, a GROUP BY or a compound gives.
// A number that a join repeated stays repeated, if another column keeps its copies apart.
func (r *relation) exportRow(options []value, alias string) (row func() string, repeated bool) {
	own := func() string { r.numbered = true; return alias + `."row"` }
	if !slices.ContainsFunc(options, value.mayRepeat) {
		return own, false
	}
	return func() string {
		if !r.canCarry() {
			for i, option := range options {
				if option.mayRepeat() && r.cores[i].showsMoreThan(option) {
					r.note("A join may have repeated the numbers that are added up, and a DISTINCT or UNION keeps copies that differ in another column.")
				}
			}
			return own()
		}
		side := 0
		source := r.carryAside(options, func(option value) func() string {
			if side++; !option.mayRepeat() {
				return nil
			}
			return func() string { return "('" + strconv.Itoa(side) + ":' || " + option.row() + ")" }
		})
		return "coalesce(" + alias + "." + source + ", " + own() + ")"
	}, true
}

// showsMoreThan reports whether a result column can have several values for one row of a value.
func (member *core) showsMoreThan(v value) bool {
	if len(v.refs) == 0 || v.varies {
		return false
	}
	_, isOpen := member.scope.fixedBy(v.refs[0].item, nil)
	return slices.ContainsFunc(member.outputs, func(next *output) bool { return slices.ContainsFunc(next.value().refs, isOpen) })
}

// canCarry reports whether carryAside can add a column. A window cannot be partitioned by another.
func (r *relation) canCarry() bool {
	return !r.dedupes() && !slices.ContainsFunc(r.cores, func(member *core) bool { return member.distinct && member.scope.hasWindows })
}

// carryAside is carry for a column that must not part the rows that a DISTINCT merges. Those all get the least of their values.
func (r *relation) carryAside(options []value, pick func(value) func() string) string {
	name := r.carry(options, pick)
	for _, member := range r.cores {
		if member.distinct {
			last := &member.hidden[len(member.hidden)-1]
			*last = "min(" + *last + ")" + r.overEqualRows(member)
		}
	}
	return name
}

// overEqualRows writes a window of the rows that a DISTINCT merges.
func (r *relation) overEqualRows(member *core) string {
	shown := make([]string, len(member.outputs))
	for position, column := range member.outputs {
		shown[position] = column.value().sql + either(r.options(position)...).grouping()
	}
	return " OVER (PARTITION BY " + strings.Join(shown, ", ") + ")"
}

// exportMerged tells where a DISTINCT takes two rows with the same amount for copies of one.
func (r *relation) exportMerged(options []value, alias string) func() string {
	only, member := options[0], r.cores[0]
	switch {
	case len(options) > 1 || !r.canCarry():
	case member.distinct && only.isAmount() && only.row != nil && !only.aggregate && !only.varies && member.scope.grouped == nil:
		return func() string {
			row, over := only.row(), r.overEqualRows(member)
			differ := fixed("min(" + row + ")" + over + " <> max(" + row + ")" + over)
			return alias + "." + r.carry(options, func(value) func() string { return differ })
		}
	case only.merged != nil:
		return func() string {
			return alias + "." + r.carryAside(options, func(value) func() string { return only.merged })
		}
	}
	return nil
}

// exportTerms passes a value's terms on. The sides of a UNION ALL that give one table's amount make a term too, as they may overlap.
func (r *relation) exportTerms(options []value, alias string) (terms []func() string) {
	if !r.canCarry() {
		return nil
	}
	carried := func(pick func(value) func() string) {
		terms = append(terms, func() string { return alias + "." + r.carryAside(options, pick) })
	}
	if len(options) == 1 {
		for _, term := range options[0].terms {
			carried(func(value) func() string { return term })
		}
		return terms
	}
	first := options[0]
	isSame := func(option value) bool {
		return option.direct && option.typ == Money && option.refs[0].base != nil && option.origin != nil && first.origin != nil && option.origin.Column == first.origin.Column
	}
	if isSame(first) && slices.ContainsFunc(options[1:], isSame) {
		carried(func(option value) func() string {
			if !isSame(option) {
				return nil
			}
			return option.row
		})
	}
	return terms
}

// withTerms notes the rows of the numbers in a sum or difference of two tables' columns, as a join may repeat either.
func (v value) withTerms(parts ...value) value {
	if len(v.refs) == 0 || v.soleItem() != nil || v.aggregate || v.varies {
		return v
	}
	for _, part := range parts {
		if part.isQuantity() && part.row != nil && len(v.terms) < maxTerms {
			v.terms = append(v.terms, part.row)
		}
	}
	return v
}

// productOf makes a product belong to the pair of its factors' rows, also where one subquery passes both on.
func (v value) productOf(a, b value) value {
	if len(a.refs) > 0 && len(b.refs) > 0 || a.aggregate || b.aggregate {
		v.terms = nil // quantity * (price - cost) rightly takes one cost for many lines
	}
	return v.fromPair(a, b)
}

// fromRowOf says where an aggregate's number comes from. Two groups that hold the same row both have its number,
// and any one row of a group stands for it. A window's total comes back on each row of its partition.
func (v value) fromRowOf(at place, a *aggregation) value {
	argument := a.args[0]
	mayRepeat := argument.row != nil && (argument.repeated || !at.meetsOnce(argument, nil))
	switch {
	case !argument.isQuantity():
	case a.call.Over == nil:
		if mayRepeat {
			v.row, v.repeated, v.members = argument.row, true, a.members()
		}
	case a.call.Over.Base != nil || a.call.Over.Frame != ast.FrameNone || a.call.Over.OrderBy != nil && a.name != "first_value": // it moves from row to row
	case among("sum total", a.name) || mayRepeat && among("min max first_value", a.name):
		v.row, v.repeated = func() string { return tuple(a.partition) }, true
	}
	return v
}

// members returns SQL for the set of rows that a sum adds up. One row from each group would miss groups that overlap only in part.
func (a *aggregation) members() func() string {
	amount := a.args[0]
	switch {
	case !among("sum total", a.name):
		return nil
	case amount.members != nil:
		return func() string { return a.of("row_set_union", amount.members(), amount.sql+" <> 0") }
	}
	return func() string { return a.of("row_set", amount.row(), amount.sql+" <> 0") }
}

// exportMembers passes on the rows that each group added up.
func (r *relation) exportMembers(options []value, alias string) func() string {
	if len(options) > 1 || options[0].members == nil || !r.canCarry() {
		return nil
	}
	return func() string {
		return alias + "." + r.carryAside(options, func(option value) func() string { return option.members })
	}
}

// checkOverlap stops a sum of sums that have a row in common.
func (c *compiler) checkOverlap(a *aggregation, amount value, sql string) string {
	if amount.members == nil || !among("sum total", a.name) {
		return sql
	}
	whole := *a
	if a.call.Over != nil {
		whole.over.sql = " OVER (PARTITION BY " + strings.Join(append(slices.Clip(a.partition), "NULL"), ", ") + ")"
	}
	err := refusal.Repeats.New("%s would take some rows more than once, as a join puts them in several of the groups that it adds up.", c.written(a.call)).
		Then("Take the overall total from the table itself, and test the other table with EXISTS.")
	return c.refuseIf(whole.of("row_sets_overlap", amount.members(), amount.sql+" <> 0"), err, sql)
}

// lookedUpBy says that a subquery's amount is the same one wherever the outer columns that it reads are the same.
func (v value) lookedUpBy(outer []ref) value {
	if v.typ == Money && len(outer) > 0 {
		sqls := make([]string, len(outer))
		for i, read := range outer {
			sqls[i] = read.sql
		}
		v.row, v.repeated = func() string { return tuple(sqls) }, true
	}
	return v
}

func tuple(sqls []string) string {
	parts := []string{"''"}
	for _, sql := range sqls {
		parts = append(parts, "quote("+sql+")")
	}
	return "(" + strings.Join(parts, " || ',' || ") + ")"
}

// fromPair says that a value belongs to its parts' rows together, and not to any one of them.
func (v value) fromPair(parts ...value) value {
	if slices.ContainsFunc(parts, func(part value) bool { return part.row == nil }) {
		return v
	}
	v.repeated = slices.ContainsFunc(parts, func(part value) bool { return part.repeated })
	v.owners, v.members = nil, nil
	for _, part := range parts {
		v.owners = append(v.owners, part.rowRefs()...)
	}
	v.row = func() string {
		ids := make([]string, len(parts))
		for i, part := range parts {
			ids[i] = part.row()
		}
		return "(" + strings.Join(ids, " || ',' || ") + ")"
	}
	return v
}

// checkDistinctSum stops sum(DISTINCT amount) where it would take two rows with the same amount for copies of one.
func (c *compiler) checkDistinctSum(a *aggregation, amount value, sql string) string {
	if !a.call.Distinct || !amount.isAmount() || amount.row == nil {
		return sql
	}
	counts := amount.sql + " <> 0"
	return c.refuseIf(a.of("count", "DISTINCT "+amount.row(), counts)+" > "+a.of("count", "DISTINCT "+amount.sql, counts),
		refusal.Repeats.New("%s would leave out rows that happen to have the same amount.", c.written(a.call)).
			Then("Drop DISTINCT, and test the other table with EXISTS in place of a join."), sql)
}

// noteCopies tells of a total that takes in both a table and its copy.
func (c *compiler) noteCopies(node ast.Node, total value) {
	for _, table := range total.tables {
		if slices.ContainsFunc(total.tables, func(other *Table) bool { return other.Name == table.Copies }) {
			c.note("%s takes amounts from both %s and %s, which holds copies of them. Added together, those count twice.", c.written(node), table.Copies, table.Name)
		}
	}
}

func joinTables(a, b []*Table) []*Table {
	for _, next := range b {
		if !slices.Contains(a, next) {
			a = append(slices.Clip(a), next)
		}
	}
	return a
}
