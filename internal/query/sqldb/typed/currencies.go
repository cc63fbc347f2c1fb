package typed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
)

// isAmount is true of money, and of a file's numbers that have a currency.
func (v value) isAmount() bool { return v.typ == Money || v.currency != nil }

// useAmount notes a value by which rows are ordered or chosen, if it is an amount that can be in several currencies.
func (c *compiler) useAmount(v value) {
	if v.isAmount() && len(v.codes) > 1 {
		c.amounts = append(c.amounts, v)
	}
}

// currencyCheck is nil unless the result shows amounts, or rests on their size, without showing their currency.
func (c *compiler) currencyCheck(columns []value) *CurrencyCheck {
	money := c.amounts
	for _, column := range columns {
		if column.origin != nil && column.origin.table.isCurrency(column.origin.Name) {
			return nil
		}
		if column.isAmount() {
			money = append(money, column)
		}
	}
	check := &CurrencyCheck{Codes: (value{}).amountOf(money...).codes}
	if len(check.Codes) == 0 {
		return nil
	}
	for _, it := range c.scans {
		for _, position := range c.program.Reads[it.table.Name].Columns {
			if name := it.columns[position]; (len(check.Codes) > 1 || it.table.hasVaried()) && it.table.isCurrency(name) {
				matters := relevance{}
				check.SQL = append(check.SQL, c.withCTEs("SELECT DISTINCT "+it.alias+"."+Quote(name)+" FROM "+matters.source(it)+" WHERE "+matters.of(it, anyColumn, 0)))
			} else if code := it.table.Columns[position].Code; len(check.Codes) > 1 && code != "" {
				check.SQL = append(check.SQL, "SELECT "+quoteText(code))
			}
		}
	}
	return check
}

// labelCheck compares the result's column named currency with each amount's own, as in a join they may come from different tables.
func (c *compiler) labelCheck(r *relation, columns []value) string {
	hasOwnCode := func(column value) bool { return column.origin != nil && column.origin.Code != "" }
	label := slices.IndexFunc(r.columns, func(column *output) bool { return strings.EqualFold(column.name, "currency") })
	if label < 0 || len(c.scans) < 2 && !slices.ContainsFunc(columns, hasOwnCode) || columns[label].origin == nil { // a code that the statement writes may be that of its own conversion
		return ""
	}
	shown := (value{}).amountOf(columns...).codes
	if from := columns[label].origin; from.facts != nil {
		shown = union(shown, from.facts.Values)
	}
	if len(shown) < 2 {
		return ""
	}
	alias, cases := c.newName(), ""
	for position := range columns {
		if amount, _ := r.export(position, alias); amount.currency != nil {
			cases += fmt.Sprintf(" WHEN %[1]s.%[2]s <> 0 AND length(%[1]s.%[3]s) = 3 AND %[4]s <> %[1]s.%[3]s COLLATE NOCASE THEN %[5]s",
				alias, outputName(position), outputName(label), amount.currency(), quoteText(r.columns[position].name))
		}
	}
	if cases == "" {
		return ""
	}
	return "SELECT CASE" + cases + " END AS stray FROM (" + r.render() + ") AS " + alias + " WHERE stray IS NOT NULL LIMIT 1"
}

func (t *Table) isCurrency(name string) bool {
	return slices.ContainsFunc(t.Columns, func(amount Column) bool { return amount.Currency == name })
}

// convertible returns the currencies of an amount, or nil if it has none.
func (v value) convertible() []string {
	const isoLength = 3 // a client's currency may also be "mixed", and its amounts are then null
	if codes := slices.DeleteFunc(slices.Clone(v.codes), func(code string) bool { return len(code) != isoLength }); len(codes) > 0 {
		return codes
	}
	return nil
}

// isRate reports whether a value is chosen by currency, with a CASE or from a list of rates, and names each of an amount's.
// With one left out, its rows would be dropped or added unconverted.
func (c *compiler) isRate(v, amount value) bool {
	codes := amount.convertible()
	return codes != nil && v.currency == nil && slices.ContainsFunc(v.refs, func(read ref) bool {
		if base := read.base; base != nil {
			return base.item.table.isCurrency(base.item.columns[base.column]) && holdsAll(c.texts, codes)
		}
		return len(codes) > 1 && read.item.relation != nil && !read.item.relation.recursive && read.item.relation.lists(codes)
	})
}

// converts reports whether a value is an amount's exchange rate. Besides what isRate takes, a file's amount is converted by
// a column that is named as a rate or, if it has one currency, by a fraction such as 1.27.
// Only the author can be sure of those, and of a rate for a single currency, so they get a note.
func (c *compiler) converts(expr ast.Expr, v, amount value) bool {
	isRate := c.isRate(v, amount)
	if isRate && len(amount.convertible()) > 1 {
		return true
	}
	isNamed := v.origin != nil && among("rate fx fx_rate exchange_rate conversion_rate", v.origin.Name)
	isFraction := v.literal != nil && strings.Contains(strings.TrimRight(*v.literal, ".0"), ".")
	isOfFile := amount.typ != Money && amount.currency != nil
	if isRate || isOfFile && (isNamed || isFraction && len(amount.codes) == 1) {
		c.note("%s was taken for a conversion from %s. Nothing checks that its rate suits every row.", c.written(expr), list(amount.codes, maxListedValues))
		return true
	}
	return false
}

// converted makes a plain number of an amount that the statement's own rates have brought into one currency.
func (v value) converted() value {
	v.currency, v.codes, v.typ = nil, nil, Number
	return v
}
