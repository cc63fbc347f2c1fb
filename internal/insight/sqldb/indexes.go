package sqldb

import (
	"fmt"
	"slices"
	"strings"
)

// index serves joins and correlated subqueries. Left to itself, SQLite would compare
// every pair of rows for a NOT EXISTS, or for a join such as lower(a.name) = lower(b.name).
func (db *database) index(stmt *Statement, read reads) error {
	if !stmt.combinesRows() {
		return nil
	}
	var script strings.Builder
	for _, table := range db.tables {
		for _, position := range read[table.Name] {
			for _, key := range stmt.keysOn(table.Columns[position]) {
				fmt.Fprintf(&script, `CREATE INDEX "index %d" ON %s(%s);`, script.Len(), quote(table.Name), key)
			}
		}
	}
	defer db.timed()()
	// Without statistics, the planner would think an index of few values as good as one of ids.
	return db.conn.Exec(script.String() + "PRAGMA analysis_limit=1000; ANALYZE")
}

// combinesRows reports whether the statement has a join, or more than one FROM.
func (s *Statement) combinesRows() bool {
	reads, inFrom := 0, false
	walk(s.tokens, func(list []token, position int) {
		next := list[position]
		if next.is("from", "join") || inFrom && next.is(",") {
			reads++
		}
		inFrom = next.is("from") || inFrom && !next.is("where", "group", "order")
	})
	return reads > 1
}

// keysOn returns the expressions over a column by which rows may be looked up.
// An id always counts, as it may be compared under another name.
func (s *Statement) keysOn(column Column) (keys []string) {
	add := func(key string) {
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	name := strings.ToLower(column.Name)
	if column.Type == ID || slices.Contains(s.usingColumns(), name) {
		add(quote(name))
	}
	walk(s.tokens, func(list []token, position int) {
		if next := list[position]; next.isName() && next.text == name && isEquated(list, position) {
			add(quote(name))
		}
		if call, ok := fold(list[position], at(list, position+1).inside, name); ok {
			add(call)
		}
	})
	return keys
}

// isEquated reports whether the column at a position is compared for equality, or renamed.
func isEquated(list []token, position int) bool {
	before := position - 1
	if at(list, before).is(".") {
		before -= 2
	}
	return at(list, position+1).is("=", "is", "as") || at(list, before).is("=", "is")
}

// fold recognises a call that tidies the column, such as lower(trim(d.name)), and writes it without the table.
func fold(function token, argument []token, column string) (string, bool) {
	if !function.is("lower", "upper", "trim") {
		return "", false
	}
	if len(argument) == 2 {
		inner, ok := fold(argument[0], argument[1].inside, column)
		return function.text + "(" + inner + ")", ok
	}
	isColumn := len(argument) == 1 || len(argument) == 3 && argument[1].is(".")
	return function.text + "(" + quote(column) + ")", isColumn && strings.EqualFold(argument[len(argument)-1].text, column)
}
