package doctor

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/scalepad/catalog"
)

const (
	sampleSize   = 5 // clients
	tablesAtOnce = 4

	matchColumn = "matched_by"
	gapsTable   = "data_gaps"
	kindColumn  = "kind"
)

// tableCheck is what one table gave for the sample of clients.
type tableCheck struct {
	table   *tables.Table
	outcome outcome
	err     error
	gaps    []tables.Gap

	rows     int
	filled   map[string]bool            // the columns that held a value in any row
	newWords map[string]map[string]bool // by column: the values that the table does not know
	tally    map[string]int             // rows by how they were matched or, in data_gaps, by kind
}

// tryTables goes through the query engine, so that it judges the same matching and the same known values that answers use.
func (d Doctor) tryTables(ctx context.Context, report *Report) {
	session := d.Engine.Open(d.Caller, query.Options{})
	defer session.Close()
	clients, err := session.Clients(ctx)
	for _, table := range tables.All() {
		if !table.Derived || table.Name == gapsTable {
			report.tables = append(report.tables, &tableCheck{table: table, outcome: outcomeOf(ctx, err), err: err})
		}
	}
	if err != nil {
		return
	}
	sample := report.chooseSample(clients)
	report.sampled = len(sample)
	forEach(report.tables, tablesAtOnce, func(check *tableCheck) {
		check.run(ctx, session, statementFor(check.table, sample, session.Today(ctx)))
	})
}

// chooseSample returns the ids of the clients that the most lists name, as SQL. It also counts the ids that each product shares with Core.
func (r *Report) chooseSample(clients []*tables.Client) (literals []string) {
	// Without Core, the tables take their clients from another product, and there are no Core ids to compare with.
	hasCore := r.products[0].domain == catalog.Core && r.products[0].isReadable
	for _, p := range r.products {
		p.idsCompared = hasCore && p.domain != catalog.Core && p.domain != catalog.Quoter // Quoter's client ids are never Core's
	}
	mentions := map[string]int{}
	for _, client := range clients {
		r.words.learnName(client.Name)
		for _, p := range r.products {
			if lists := p.clients[client.ID]; lists > 0 {
				mentions[client.ID] += lists
				p.sharedIDs++
			}
		}
	}
	busiest := slices.SortedStableFunc(slices.Values(clients), func(a, b *tables.Client) int { return cmp.Compare(mentions[b.ID], mentions[a.ID]) })
	for _, client := range busiest[:min(len(busiest), sampleSize)] {
		literals = append(literals, "'"+strings.ReplaceAll(client.ID, "'", "''")+"'")
	}
	return literals
}

func statementFor(table *tables.Table, sample []string, today time.Time) string {
	statement := "SELECT * FROM " + table.Name
	// A quote that matches no client is what we look for, and a filter by client would hide it.
	if !table.IsAboutClients() || table.Prospects && table.PartOf == "" || len(sample) == 0 {
		return statement
	}
	statement += " WHERE " + tables.ClientIDColumn + " IN (" + strings.Join(sample, ", ") + ")"
	// All of these can be years of requests.
	if began := map[string]string{"tickets": "opened_at", "quote_lines": "quoted_at"}[table.Name]; began != "" {
		statement += " AND " + began + " >= '" + today.AddDate(0, -3, 0).Format(time.DateOnly) + "'"
	}
	return statement
}

func (c *tableCheck) run(ctx context.Context, session *query.Session, statement string) {
	c.filled, c.newWords, c.tally = map[string]bool{}, map[string]map[string]bool{}, map[string]int{}
	result, err := session.Stream(ctx, query.Query{SQL: statement}, func(columns []query.ResultColumn, row []any) error {
		c.rows++
		for i, value := range row {
			if column := c.table.Column(columns[i].Name); column != nil && value != nil {
				c.see(column, value)
			}
		}
		return nil
	})
	if c.outcome, c.err = outcomeOf(ctx, err), err; err == nil {
		c.gaps = result.Gaps
	}
}

func (c *tableCheck) see(column *tables.Column, value any) {
	c.filled[column.Name] = true
	switch text, isText := value.(string); {
	case !isText || len(column.Values) == 0:
	case !slices.Contains(column.Values, text):
		addTo(c.newWords, column.Name, text)
	case column.Name == matchColumn, c.table.Name == gapsTable && column.Name == kindColumn:
		c.tally[text]++
	}
}

// emptyColumns returns the columns that no row had a value for, though their product can be read. It needs a few rows to tell.
func (c *tableCheck) emptyColumns() (names []string) {
	const enoughRows = 5
	for _, column := range c.table.Columns {
		isUnreadable := slices.ContainsFunc(c.gaps, func(gap tables.Gap) bool {
			return gap.Reason != tables.NotEnrolled && slices.Contains(gap.Columns, column.Name)
		})
		if c.outcome == answered && c.rows >= enoughRows && !c.table.Derived && !c.filled[column.Name] && !isUnreadable {
			names = append(names, column.Name)
		}
	}
	return names
}
