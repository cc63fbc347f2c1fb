package history

import (
	"context"
	"database/sql"
	"iter"
	"slices"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/memory"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
)

const sumNote = "A sum of changes can differ from the change in a total. It passes over a value that was or became null, and over added and removed records " +
	"unless their rows have the field: only monthly_revenue and seats do, and not in older history. Count the rows where field IS NULL to see those."

const priceNote = "A price is for one billing period, which may have changed with it. For contracts and agreements, the field monthly_price compares like with like."

const recordsNote = "Added and removed count records: also a duplicate that was made or deleted, and one that came back under a new id. " +
	"Look for the name in today's table before you call it new or gone."

// Table declares the table changes.
func Table() *tables.Table {
	var names []string
	for product := range catalog.AllDomains.All() {
		names = append(names, tracked()[product]...)
	}
	value := func(name, meaning string) tables.Column {
		return tables.Column{Name: name, Type: tables.Text, Meaning: meaning, Main: true, VariesBy: []string{"table_name", "field"}, SumNote: sumNote}
	}
	return &tables.Table{
		Name: "changes", Row: "change between two snapshots", Label: "name", Derived: true,
		Note: "It starts at the first snapshot, and shows a change on the day of the snapshot that first saw it. Tickets are not tracked, nor the licences of a client that Lifecycle Manager does not cover.",
		Columns: []tables.Column{
			{Name: tables.ClientIDColumn, Type: tables.ID, Meaning: "Core's id of the client"},
			{Name: tables.ClientColumn, Type: tables.Text, Meaning: "The client's latest name"},
			{Name: "seen_on", Type: tables.Day, Meaning: "The day of the snapshot", Main: true},
			{Name: "table_name", Type: tables.Text, Meaning: "The record's table", Main: true, Values: names, Open: true},
			{Name: "record_id", Type: tables.ID, Meaning: "The record's id in that table"},
			{Name: "name", Type: tables.Text, Meaning: "The record's latest name", Main: true},
			{Name: "change", Type: tables.Text, Meaning: "A record that moves to another client is removed and added. One that is archived is removed", Main: true, Values: []string{added, removed, changed},
				Cautions: map[string]string{added: recordsNote, removed: recordsNote}},
			{Name: "field", Type: tables.Text, Meaning: "The column that changed; for a new task, initiative or risk, the one with its state. An added or removed record has its monthly_revenue or seats, from or to 0", Main: true,
				Cautions: map[string]string{"price": priceNote}},
			value("before", "Its old value, as text. Numbers and dates compare as such"),
			value("after", "Its new value, likewise"),
			{Name: tables.CurrencyColumn, Type: tables.Text, Meaning: "ISO code of before and after, if they are amounts; 'USD to CAD' if it changed too, or 'unknown'"},
			{Name: tables.PrivateColumn, Type: tables.Boolean, Meaning: "It concerns the MSP's own business, which a client must not see"},
		},
	}
}

// Changes returns the table changes, for an engine to offer.
func (h *History) Changes() query.Extra {
	return query.Extra{Table: Table(), Open: h.changes, Snapshots: h.coverage}
}

// joinOwnClient finds the stored client of a record r, which has its last known name.
const joinOwnClient = "LEFT JOIN records own ON own.table_name = 'clients' AND own.record_id = r.client_id AND own.client_id = r.client_id"

// selectChanges gives the columns of Table, for the products in a JSON array.
// Its second parameter says that Lifecycle Manager is off, and so that any record which it can hide may be hidden.
// Its currency is only the likely one: the record's, or its client's once it is removed, unless the record has changed currency.
// CROSS JOIN makes SQLite pass over changes once, so that a selection drops a row before it is joined.
const selectChanges = `
SELECT nullif(r.client_id, ''), nullif(coalesce(own.client, r.client), ''), s.seen_on, r.table_name, r.record_id, nullif(r.name, ''),
	c.change, c.field, c.old_value, c.new_value,
	CASE WHEN r.id NOT IN (SELECT record FROM changes WHERE field = 'currency' AND old_value IS NOT NULL AND new_value IS NOT NULL)
		THEN nullif(coalesce(r.fields, own.fields) ->> 'currency', 'mixed') END,
	r.is_internal OR c.is_internal OR (?2 AND r.table_name IN ('devices', 'backups', 'contracts', 'contacts', 'saas_users'))
FROM changes c CROSS JOIN snapshots s ON s.id = c.snapshot CROSS JOIN records r ON r.id = c.record CROSS JOIN tracked_tables t ON t.name = r.table_name
` + joinOwnClient + `
WHERE t.product IN (SELECT value FROM json_each(?1)) AND coalesce(c.product, t.product) IN (SELECT value FROM json_each(?1))`

// bytesPerChange is about how much memory one row takes.
const bytesPerChange = 512

func (h *History) changes(ctx context.Context, caller access.Caller, filters []tables.Filter) (iter.Seq[[]any], error) {
	if err := caller.Allow(catalog.Read); err != nil {
		return nil, err
	}
	if h.isGateway {
		return nil, fault.Invalid("This server serves many accounts, and keeps no history of any.").Then("Use the records' own dates, such as devices.added_at.")
	}
	if !format().Exists(h.folder) {
		return nil, errNoSnapshots()
	}
	session := h.engine.Open(caller, query.Options{})
	defer session.Close()
	clients, err := readClients(ctx, session)
	if err != nil {
		return nil, err
	}
	var rows [][]any
	err = h.withFile(ctx, func(db *sql.DB) error {
		if newest, err := latest(ctx, db); err != nil {
			return err
		} else if newest.IsZero() {
			return errNoSnapshots()
		}
		if err := checkAccount(ctx, db, clients); err != nil {
			return err
		}
		wanted, err := selectionOf(ctx, db, filters, clients)
		if err != nil {
			return err
		}
		rows, err = readChanges(ctx, db, caller.Domains(), clients, wanted)
		return err
	})
	return slices.Values(rows), err
}

func readChanges(ctx context.Context, db *sql.DB, domains catalog.Domains, clients clientNames, wanted selection) (rows [][]any, _ error) {
	row := make([]any, len(Table().Columns))
	destinations := make([]any, len(row))
	for i := range row {
		destinations[i] = &row[i]
	}
	columns := map[[2]any]*tables.Column{}
	for _, table := range tables.All() {
		for i, column := range table.Columns {
			columns[[2]any{table.Name, column.Name}] = &table.Columns[i]
		}
	}
	const clientID, client, tableName, field, before, after, currency = 0, 1, 3, 7, 8, 9, 10
	statement := selectChanges + wanted.conditions + " ORDER BY c.rowid"
	arguments := append([]any{string(jsonvalue.Encode(domains.Names())), !domains.Has(catalog.LifecycleManager)}, wanted.arguments...)
	err := eachRow(ctx, db, statement, arguments, destinations, func() error {
		if id, _ := row[clientID].(string); clients[id] != "" {
			row[client] = clients[id]
		}
		column := columns[[2]any{row[tableName], row[field]}]
		row[before], row[after], row[currency] = readValues(column, row[before], row[after], row[currency])
		// A column may have become internal since its change was stored.
		row[len(row)-1] = row[len(row)-1] == int64(1) || column != nil && column.Internal
		rows = append(rows, slices.Clone(row))
		return memory.Charge(ctx, bytesPerChange)
	})
	return rows, err
}

func errNoSnapshots() error {
	return fault.Invalid("There is no history, as no snapshot has been taken.").
		Then("To start one, run `scalepad-mcp snapshot` each day, or set MCP_SNAPSHOT_EVERY=24h on the server. Until then use the records' own dates, such as devices.added_at.")
}
