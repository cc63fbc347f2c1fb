package typed

import "slices"

// useAmount notes a value by which rows are ordered or chosen, if it is an amount that can be in several currencies.
func (c *compiler) useAmount(v value) {
	if v.typ == Money && len(v.codes) > 1 {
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
		if column.typ == Money {
			money = append(money, column)
		}
	}
	check := &CurrencyCheck{Codes: (value{}).amountOf(money...).codes}
	if len(check.Codes) == 0 {
		return nil
	}
	for _, it := range c.scans {
		for _, position := range c.program.Reads[it.table.Name].Columns {
			if name := it.columns[position]; len(check.Codes) > 1 && it.table.isCurrency(name) {
				matters := relevance{}
				check.SQL = append(check.SQL, c.withCTEs("SELECT DISTINCT "+it.alias+"."+Quote(name)+" FROM "+matters.source(it)+" WHERE "+matters.of(it, anyColumn, 0)))
			}
		}
	}
	return check
}

func (t *Table) isCurrency(name string) bool {
	return slices.ContainsFunc(t.Columns, func(amount Column) bool { return amount.Currency == name })
}

// convertible returns the currencies of an amount that is in several, and otherwise nil.
func (v value) convertible() []string {
	const isoLength = 3 // a client's currency may also be "mixed", and its amounts are then null
	if codes := slices.DeleteFunc(slices.Clone(v.codes), func(code string) bool { return len(code) != isoLength }); len(codes) > 1 {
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
		return read.item.relation != nil && !read.item.relation.recursive && read.item.relation.lists(codes)
	})
}

// converted makes a plain number of an amount that the statement's own rates have brought into one currency.
func (v value) converted() value {
	v.currency, v.codes, v.typ = nil, nil, Number
	return v
}
