package tables

import (
	"iter"
	"maps"
	"slices"
	"strings"
)

const totalSuffix = "_total"

func quoteTotalColumn(period, meaning string) Column {
	return computed(period+totalSuffix, Money, meaning, func(r *row) any { return quoteTotal(r, period) })
}

// quoteTotal is null if the list has no field for the period. Only those for one-time and monthly lines are sure to be there.
func quoteTotal(quote *row, period string) any {
	field := period + "_total_decimal"
	if quote.record.Get(field).Exists() && quote.text(field) == "" {
		return 0.0 // the quote has no such lines
	}
	return quote.divided(field, 1)
}

// noteOtherPeriods tells of quotes whose value the usual two totals miss, as it is billed less often than monthly.
func (l *loading) noteOtherPeriods(quotes iter.Seq[*row]) {
	periods := quotePeriods()
	if !slices.ContainsFunc(periods, func(period string) bool { return l.uses(period + totalSuffix) }) {
		return
	}
	table, unused, looksEmpty := quotesTable(), map[string]bool{}, 0
	for quote := range quotes {
		if !l.mayKeep(table, quote) {
			continue
		}
		hasValue, isUnlisted := false, false
		for _, period := range periods {
			total, isListed := quoteTotal(quote, period).(float64)
			hasValue, isUnlisted = hasValue || total != 0, isUnlisted || !isListed
			if total != 0 && period != oneTime && period != "monthly" && !l.uses(period+totalSuffix) {
				unused[period+totalSuffix] = true
			}
		}
		if !hasValue && isUnlisted {
			looksEmpty++
		}
	}
	if len(unused) > 0 {
		l.note("Some quotes also have an amount in %s, which this leaves out.", strings.Join(slices.Sorted(maps.Keys(unused)), " or "))
	}
	if looksEmpty > 0 {
		l.note("Quoter's list has no amount for %d of the quotes. They may be billed quarterly, half-yearly or yearly: quote_lines has their value.", looksEmpty)
	}
}

// mayKeep is false for a row that the statement's clients, or its filters on the table's columns, rule out.
// It passes over the columns that need a link or the time zone, which a row has only once its table yields it.
func (l *loading) mayKeep(table *Table, r *row) bool {
	return l.scope.has(r.client) && !slices.ContainsFunc(l.filters, func(filter Filter) bool {
		column := table.Column(filter.Column)
		return column != nil && column.link == nil && !column.zoned && !filter.mayKeep(column.value(r))
	})
}
