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
