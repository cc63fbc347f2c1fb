package typed

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"scalepad-mcp/internal/query/sqldb/refusal"
)

// billing says for which period an amount is paid, where that differs from row to row.
type billing struct {
	column string
	sql    func() string // in the amount's own scope
}

// periodOf returns the position of the column that holds an amount's period.
// It is -1 if there is none, or if the statement does more with that column than show it, and so has allowed for it.
func (c *compiler) periodOf(it *item, amount *Column) int {
	if amount.Period == "" || c.uses[amount.Period] > 0 {
		return -1
	}
	return it.find(amount.Period)
}

// countUses counts how often a statement uses each name. An alias is no use of a column.
// Nor is showing it in a result that has a window, where that groups nothing.
func countUses(tree *ast.SelectStmt) map[string]int {
	uses, shown, hasWindow := map[string]int{}, map[string]int{}, false
	ast.Walk(tree, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			uses[strings.ToLower(node.Name)]++
		case *ast.FuncCall:
			hasWindow = hasWindow || node.Over != nil && isAggregate(node)
		case *ast.SelectQuery:
			for _, column := range node.Columns {
				if column.Alias != nil {
					uses[strings.ToLower(column.Alias.Name)]--
				} else if node.GroupBy == nil {
					shown[strings.ToLower(nameOf(column.Expr))]++
				}
			}
		}
		return true
	})
	for name, count := range shown {
		if hasWindow {
			uses[name] -= count
		}
	}
	return uses
}

// exportBilling passes an amount's period on to the query that reads the relation, unless a further column would change its rows.
func (r *relation) exportBilling(options []value, alias string) *billing {
	at := slices.IndexFunc(options, func(option value) bool { return option.billing != nil })
	if at < 0 || slices.ContainsFunc(r.cores, func(member *core) bool { return member.distinct }) || r.dedupes() {
		return nil
	}
	return &billing{options[at].billing.column, func() string {
		return alias + "." + r.carry(options, func(option value) func() string {
			if option.billing == nil {
				return nil
			}
			return option.billing.sql
		})
	}}
}

// checkPeriods stops a total that would add a monthly amount to a yearly or a one-time one.
// The total keeps its period, so that a total of totals is checked too.
func (c *compiler) checkPeriods(a *aggregation, amount, total value) value {
	if amount.billing == nil {
		return total
	}
	counts, each, column := amount.sql+" <> 0", amount.billing.sql(), amount.billing.column
	// min() would change which row an ungrouped column comes from, and a window function takes no DISTINCT.
	only, clause := a.of("group_concat", "DISTINCT "+each, counts), "GROUP BY"
	mixed := a.of("count", "DISTINCT "+each, counts) + " > 1"
	if a.call.Over != nil {
		only, clause = a.of("min", each, counts), "PARTITION BY"
		mixed = only + " <> " + a.of("max", each, counts)
	}
	err := refusal.Value.New("%s would mix amounts of different billing periods, such as monthly and one-time ones.", c.written(a.call)).
		Then("Add %[1]s %[2]s, or name those that you mean in WHERE %[2]s IN (…).", clause, column)
	total.sql, total.billing = c.refuseIf(mixed, err, total.sql), &billing{column, func() string { return only }}
	return total
}
