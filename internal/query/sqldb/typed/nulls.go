package typed

import (
	"slices"
	"strings"
)

// maxNullChecks bounds the work of telling what nulls did to an answer.
const maxNullChecks = 8

// nullUse is a place where a null makes a row count for nothing, which the statement's author may not have allowed for.
type nullUse struct {
	value
	effect  string   // a sentence's start, with a %s for the rows
	given   string   // a further condition on the rows; may be empty
	clauses []string // the SQL of the clauses that it is made of
	ranks   Null     // in an order, the kind of null that would belong first
}

// useNulls notes a condition, an amount or a sort key.
func (c *compiler) useNulls(s *scope, use nullUse) {
	if it := use.soleItem(); it != nil && it.scope == s && !use.aggregate {
		c.nullUses = append(c.nullUses, use)
	}
}

// nullable returns the table's column behind a column of an item, if some rows lack a value there and that may matter.
func (c *compiler) nullable(read ref) (*Table, *Column) {
	isCopy := true
	for read.item.table == nil {
		source := read.item.relation
		if source == nil || !source.passesRowsOn() {
			return nil, nil
		}
		inner := source.options(read.column)[0]
		if len(inner.refs) != 1 || inner.refs[0].item.optional {
			return nil, nil
		}
		read, isCopy = inner.refs[0], isCopy && inner.direct
	}
	table := read.item.table
	column := &table.Columns[read.column]
	facts := c.Facts[table.Name][column.Name]
	if facts == nil || facts.Nulls == 0 || column.Null == Ignored || column.Null != Unknown && !isCopy {
		return nil, nil
	}
	return table, column
}

// nullChecks counts, for each use, the rows that matter to the statement and that a null keeps from counting.
func (c *compiler) nullChecks() (checks []NullCheck) {
	var uses []nullUse
	for _, s := range c.scopes {
		for _, it := range s.items {
			use, tests := nullUse{effect: "The conditions leave out %s that may meet them"}, []value{}
			for _, next := range s.clauses {
				isNullable := slices.ContainsFunc(next.refs, func(read ref) bool { _, column := c.nullable(read); return column != nil })
				if isNullable && next.soleItem() == it && (next.joined == nil || slices.Contains(next.joined, it)) {
					tests, use.clauses = append(tests, next.value), append(use.clauses, next.sql)
				}
			}
			if len(tests) > 0 {
				use.value = and(tests...)
				uses = append(uses, use)
			}
		}
	}
	for _, use := range append(uses, c.nullUses...) {
		if check := c.nullCheck(use); check.Columns != nil && len(checks) < maxNullChecks {
			checks = append(checks, check)
		}
	}
	return checks
}

func (c *compiler) nullCheck(use nullUse) NullCheck {
	check, it, filled := NullCheck{Effect: use.effect}, use.soleItem(), use.sql
	var isNull []string
	for _, read := range use.refs {
		table, column := c.nullable(read)
		if column == nil || !use.isTest() && column.Null != Unknown && column.Null != use.ranks {
			continue
		}
		check.Table, check.Columns, isNull = table.Name, append(check.Columns, column.Name), append(isNull, read.sql+" IS NULL")
		if !use.isTest() || column.Null != Unknown {
			filled = strings.ReplaceAll(filled, read.sql, "coalesce("+read.sql+", "+column.standIn()+")")
		}
	}
	if isNull == nil {
		return check
	}
	conditions := []string{"(" + strings.Join(isNull, " OR ") + ")", use.sql + " IS NULL", filled + " IS NOT NULL"}
	if use.isTest() {
		conditions[2] = filled + " IS NOT FALSE"
	}
	if use.given != "" {
		conditions = append(conditions, use.given)
	}
	matters := relevance{without: use.clauses}
	conditions = append(conditions, matters.of(it, anyColumn, 0))
	check.SQL = c.withCTEs("SELECT count(*), sum(" + strings.Join(isNull, "), sum(") + ") FROM " + matters.source(it) + " WHERE " + strings.Join(conditions, " AND "))
	return check
}

// isTest reports whether the use is a condition. A bare boolean that is added up is one too.
func (u nullUse) isTest() bool { return u.isTruth() && u.ranks == Ignored }

// standIn is a value that compares as the column's null is meant to.
func (column *Column) standIn() string {
	switch {
	case column.Null == Blank:
		return "''"
	case column.Null == Endless:
		return "'2999-01-01'"
	case meaning{typ: column.Type}.isDate():
		return "'1971-01-01'"
	}
	return "1"
}
