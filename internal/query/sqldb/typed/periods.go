package typed

import (
	"slices"
	"strings"

	"scalepad-mcp/internal/query/sqldb/refusal"
)

// billing says for which period an amount is paid, where that differs from row to row.
type billing struct {
	column string
	sql    func() string // in the amount's own scope
}

// periodOf returns the position of the column that holds an amount's period.
// It is -1 if there is none, or if the statement names that column, and so has allowed for it.
func (c *compiler) periodOf(it *item, amount *Column) int {
	if amount.Period == "" || strings.Contains(strings.ToLower(c.text), amount.Period) {
		return -1
	}
	return it.find(amount.Period)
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
func (c *compiler) checkPeriods(a *aggregation, amount value, sql string) string {
	if amount.billing == nil || a.call.Over != nil {
		return sql
	}
	err := refusal.Value.New("%s would mix amounts of different billing periods, such as monthly and one-time ones.", c.written(a.call)).
		Then("Add GROUP BY %[1]s, or name those that you mean in WHERE %[1]s IN (…).", amount.billing.column)
	return c.refuseIf(a.of("count", "DISTINCT "+amount.billing.sql(), amount.sql+" <> 0")+" > 1", err, sql)
}
