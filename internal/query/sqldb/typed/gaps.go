package typed

import (
	"slices"
	"strings"
)

// The columns by which a table with gaps names each row's client.
const (
	clientIDColumn = "client_id"
	clientColumn   = "client"
)

func (it *item) lacksRows() bool {
	return it.table != nil && slices.ContainsFunc(it.table.Gaps, func(gap Gap) bool { return len(gap.Columns) == 0 })
}

func (it *item) namesClient(position int) bool {
	return it.columns[position] == clientIDColumn || it.columns[position] == clientColumn
}

// isInDoubt reports whether a column is not known for some clients. Of a missing row, only its client is known.
func (r ref) isInDoubt() bool {
	if r.base == nil {
		return r.item.relation != nil && r.item.relation.inDoubt
	}
	it, position := r.base.item, r.base.column
	return it.lacksRows() && !it.namesClient(position) ||
		slices.ContainsFunc(it.table.Gaps, func(gap Gap) bool { return slices.Contains(gap.Columns, it.columns[position]) })
}

// clientRows writes a SELECT with a row for each client.
func clientRows(clients []Client) string {
	rows := make([]string, len(clients))
	for i, client := range clients {
		rows[i] = "(" + quoteText(client.ID) + ", " + quoteText(client.Name) + ")"
	}
	return "SELECT column1 AS " + clientIDColumn + ", column2 AS " + clientColumn + " FROM (VALUES " + strings.Join(rows, ", ") + ")"
}

// withMissingClients writes, for a FROM, the clients that a table has or may have rows for.
func (it *item) withMissingClients() string {
	var sql strings.Builder
	sql.WriteString("(SELECT " + clientIDColumn + ", " + clientColumn + " FROM " + Quote(it.table.Name))
	for _, gap := range it.table.Gaps {
		sql.WriteString(" UNION " + clientRows(gap.Clients))
	}
	return sql.String() + ") AS " + it.alias
}

// readClients makes a table with gaps have the columns that its checks need.
func (c *compiler) readClients(it *item) {
	if len(it.table.Gaps) > 0 {
		c.tableColumn(it, it.find(clientColumn))
	}
	if it.lacksRows() {
		c.tableColumn(it, it.find(clientIDColumn))
		c.doubts++
	}
}

// gapChecks asks, for each gap and each mention of its table, which of its clients matter there.
func (c *compiler) gapChecks() (checks []GapCheck) {
	for _, it := range c.scans {
		for index, gap := range it.table.Gaps {
			name := it.alias + "." + clientColumn
			has := func(position int) bool { return !(ref{item: it, base: &ref{item: it, column: position}}).isInDoubt() }
			from, where := "("+clientRows(gap.Clients)+")", relevance{avoidsGaps: true}.of(it, has, 0)
			if !it.lacksRows() {
				from, where = Quote(it.table.Name), name+" COLLATE NOCASE IN (SELECT "+clientColumn+" FROM "+from+") AND "+where
			}
			sql := c.withCTEs("SELECT DISTINCT " + name + " FROM " + from + " AS " + it.alias + " WHERE " + where)
			checks = append(checks, GapCheck{Table: it.table.Name, Gap: index, SQL: sql})
		}
	}
	return checks
}
