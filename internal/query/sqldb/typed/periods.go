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

	// allowance is asked late, as an amount may be compiled before the WHERE and the joins that bear on it.
	allowance func() allowance

	varied *Varied // set for a Varied column, where a sum must keep to one field instead of one period
}

// allowance is how far a statement has allowed for an amount's period.
type allowance uint8

const (
	overlooked allowance = iota
	named                // a condition lists the periods that are meant
	computed             // the amount is scaled by its period
)

// allowing returns the same billing, with at least the allowance that more gives.
func (b *billing) allowing(more func() allowance) *billing {
	if b == nil {
		return nil
	}
	return &billing{b.column, b.sql, func() allowance { return max(b.allowance(), more()) }, b.varied}
}

func (t *Table) isPeriod(name string) bool {
	return slices.ContainsFunc(t.Columns, func(amount Column) bool { return amount.Period == name })
}

func (it *item) billing(period int) *billing {
	return &billing{it.columns[period], func() string { return it.alias + "." + Quote(it.columns[period]) }, func() allowance {
		if it.namesPeriods {
			return named
		}
		return overlooked
	}, nil}
}

// periodScans returns the mentions of tables from whose billing period the value is made, also through subqueries.
func (v value) periodScans() (scans []*item) {
	for _, read := range v.refs {
		scans = append(scans, read.periods...)
	}
	slices.SortFunc(scans, func(a, b *item) int { return strings.Compare(a.alias, b.alias) })
	return slices.Compact(scans)
}

// naming records that a condition equates a billing period with constants.
func (v value) naming(subject value, constants ...value) value {
	if subject.typ == Text && !slices.ContainsFunc(constants, func(next value) bool { return !next.isConstant() }) {
		v.implies.periods = subject.periodScans()
	}
	return v
}

// dependsOnPeriod reports whether a value is made from a billing period, or comes from a row that is looked up by one.
// Seen holds the columns that were looked at, as a chain of CTEs can reach one in very many ways.
func (v value) dependsOnPeriod(seen map[string]bool) bool {
	return slices.ContainsFunc(v.refs, func(read ref) bool {
		if seen[read.sql] {
			return false
		}
		seen[read.sql] = true
		source := read.item.relation
		return read.periods != nil || read.item.isLookedUpByPeriod() ||
			source != nil && !source.recursive && slices.ContainsFunc(source.options(read.column), func(option value) bool { return option.dependsOnPeriod(seen) })
	})
}

func (it *item) isLookedUpByPeriod() bool {
	return slices.ContainsFunc(it.scope.links, func(next link) bool {
		return next.column.item == it && next.column.periods == nil && value{refs: next.equals}.periodScans() != nil
	})
}

// scaledBy is the billing of an amount that is multiplied or divided by a factor. A condition only chooses rows.
func (b *billing) scaledBy(factor value) *billing {
	return b.allowing(func() allowance {
		if !factor.isTruth() && factor.billing == nil && factor.dependsOnPeriod(map[string]bool{}) {
			return computed
		}
		return overlooked
	})
}

// chosenBy is the billing of a CASE or a FILTER. With only one formula for the amount, its test merely chooses rows.
func (b *billing) chosenBy(test value, options ...value) *billing {
	return b.allowing(func() allowance {
		formulas := map[string]bool{}
		for _, option := range options {
			if option.billing != nil {
				formulas[option.sql] = true
			}
		}
		switch {
		case len(formulas) > 1 && test.periodScans() != nil:
			return computed
		case test.implies.periods != nil:
			return named
		}
		return overlooked
	})
}

// anyAmount is the condition under which a CASE gives an amount that has a billing period.
func anyAmount(tests, options []value) value {
	result := combine(condition, "", tests...)
	for i, option := range options {
		switch {
		case option.billing == nil:
		case i == len(tests) || tests[i].implies.periods == nil:
			result.implies.periods = nil
			return result
		default:
			result.implies.periods = tests[i].implies.periods
		}
	}
	return result
}

// exportBilling passes an amount's period on to the query that reads the relation.
func (r *relation) exportBilling(options []value, alias string) *billing {
	billed := slices.DeleteFunc(slices.Clone(options), func(option value) bool { return option.billing == nil })
	if len(billed) == 0 {
		return nil
	}
	result := &billing{column: billed[0].billing.column, varied: billed[0].billing.varied, allowance: func() allowance {
		least := computed
		for _, option := range billed {
			least = min(least, option.billing.allowance())
		}
		return least
	}}
	period := func(option value) func() string {
		if option.billing == nil {
			return nil
		}
		return option.billing.sql
	}
	result.sql = func() string {
		if r.canCarry() {
			return alias + "." + r.carryAside(options, period)
		}
		// The period can only part rows that differ in it, and a total of those is refused.
		if r.onlyUnions() && result.allowance() == overlooked {
			return alias + "." + r.carry(options, period)
		}
		r.note("Nothing checks that the amounts that are added up have one %s.", result.column)
		return "NULL"
	}
	return result
}

// checkPeriods stops a total that would add a monthly amount to a yearly or a one-time one, or notes it if the statement
// has allowed for that. The total keeps its period, so that a total of totals is checked too.
func (c *compiler) checkPeriods(a *aggregation, amount, total value) value {
	paid := amount.billing.chosenBy(a.filter)
	if paid == nil {
		return total
	}
	counts, each, allowed := amount.sql+" <> 0", paid.sql(), paid.allowance()
	if allowed == computed { // the periods that the statement does not name all share one formula
		counts += " AND " + each + " NOT IN (" + c.namedTexts() + ")"
	}
	// min() would change which row an ungrouped column comes from, and a window function takes no DISTINCT.
	only, clause := a.of("group_concat", "DISTINCT "+each, counts), "GROUP BY"
	mixed := a.of("count", "DISTINCT "+each, counts) + " > 1"
	if a.call.Over != nil {
		only, clause = a.of("min", each, counts), "PARTITION BY"
		mixed = only + " <> " + a.of("max", each, counts)
	}
	switch call := c.written(a.call); {
	case paid.varied != nil:
		total.sql = c.refuseIf(mixed, mixedFields(call, clause, paid.varied), total.sql)
		c.note("%s", paid.varied.SumNote)
	case allowed == computed:
		total.sql = c.noteIf(mixed, call+" takes in several values of "+paid.column+" that the SQL does not name. Check that it scales each rightly.", total.sql)
	case allowed == named:
		total.sql = c.noteIf(mixed, call+" mixes amounts of different billing periods. Unless the SQL has scaled them, it is for no one period.", total.sql)
	default:
		err := refusal.Value.New("%s would mix amounts of different billing periods, such as monthly and one-time ones.", call).
			Then("Add %[1]s %[2]s, or name those that you mean in WHERE %[2]s IN (…).", clause, paid.column)
		total.sql = c.refuseIf(mixed, err, total.sql)
	}
	total.billing = &billing{paid.column, func() string { return only }, paid.allowance, paid.varied}
	return total
}

// namedTexts lists the statement's texts for an IN, spelt as billing periods are.
func (c *compiler) namedTexts() string {
	const longestPeriod = 20
	var texts []string
	for _, text := range union(c.texts, nil) {
		if len(text) <= longestPeriod {
			texts = append(texts, quoteText(underscored(text)))
		}
	}
	return strings.Join(texts, ", ")
}
