// Package history records how the tables change from one snapshot to the next, in one SQLite file, and offers that as the table changes.
package history

import (
	"context"
	"database/sql"
	"time"

	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/state"
)

// format1 keeps each record once, as it was last seen, and one row for each change.
const format1 = `
CREATE TABLE snapshots (
	id       INTEGER PRIMARY KEY,
	taken_at INTEGER NOT NULL, -- when its reads began, in Unix milliseconds
	seen_on  TEXT NOT NULL     -- that day, in the user's time zone
) STRICT;
CREATE TABLE account_clients (id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID; -- they tell this account from another
CREATE TABLE tracked_tables (name TEXT PRIMARY KEY, product TEXT NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE records (
	id          INTEGER PRIMARY KEY,
	table_name  TEXT NOT NULL REFERENCES tracked_tables,
	record_id   TEXT NOT NULL,
	client_id   TEXT NOT NULL, -- empty for none. A record that moves to another client is removed here and added there
	client      TEXT NOT NULL,
	name        TEXT NOT NULL,
	is_internal INTEGER NOT NULL,
	fields      TEXT,          -- a JSON object of the values that are known; null once the record is removed
	UNIQUE (table_name, record_id, client_id)
) STRICT;
CREATE TABLE changes (
	snapshot    INTEGER NOT NULL REFERENCES snapshots,
	record      INTEGER NOT NULL REFERENCES records,
	change      TEXT NOT NULL,
	field       TEXT,
	product     TEXT,          -- that the field comes from, if it is not the table's own
	is_internal INTEGER NOT NULL,
	old_value   TEXT,
	new_value   TEXT
) STRICT`

// format2 adds how much of each table a snapshot read. A snapshot of format 1 is taken to have read them all.
const format2 = `
CREATE TABLE readings (
	table_name TEXT NOT NULL, -- a table of a product that the account lacks has no row
	snapshot   INTEGER NOT NULL REFERENCES snapshots,
	missed     TEXT NOT NULL, -- a JSON array of the ids of the clients whose records were not read whole; "*" is every client
	zone       TEXT NOT NULL, -- the offsets in winter and summer of the time zone of its days; empty if not known
	PRIMARY KEY (table_name, snapshot)
) STRICT, WITHOUT ROWID;
INSERT INTO readings SELECT t.name, s.id, '[]', '' FROM tracked_tables t, snapshots s`

func format() state.Format {
	return state.Format{File: "history.db", Title: "The history", Versions: []string{format1, format2}}
}

// The kinds of change.
const (
	added   = "added"
	removed = "removed"
	changed = "changed"
)

// History is one account's history. It opens its file only while it is used.
type History struct {
	engine    *query.Engine
	folder    string
	isGateway bool
}

// New returns the history in MCP_STATE_DIR, whether or not there is one yet.
func New(cfg *config.Config, engine *query.Engine) *History {
	return &History{engine: engine, folder: cfg.StateDir, isGateway: cfg.HTTP.AuthMode == config.AuthGateway}
}

func (h *History) withFile(ctx context.Context, use func(*sql.DB) error) error {
	db, err := format().Open(ctx, h.folder)
	if err != nil {
		return err
	}
	defer db.Close()
	return format().Explain(h.folder, use(db))
}

// querier is a file or a transaction on it.
type querier interface {
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	QueryRowContext(context.Context, string, ...any) *sql.Row
}

// eachRow scans every row of a statement into the same destinations, and calls use after each.
func eachRow(ctx context.Context, db querier, statement string, arguments, destinations []any, use func() error) error {
	rows, err := db.QueryContext(ctx, statement, arguments...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(destinations...); err != nil {
			return err
		}
		if err := use(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// latest returns when the newest snapshot was taken, or the zero time.
func latest(ctx context.Context, db querier) (time.Time, error) {
	var millis sql.NullInt64
	if err := db.QueryRowContext(ctx, "SELECT max(taken_at) FROM snapshots").Scan(&millis); err != nil || !millis.Valid {
		return time.Time{}, err
	}
	return time.UnixMilli(millis.Int64), nil
}

// clientNames holds the name of each client that is listed now, by its id. No name is empty.
type clientNames map[string]string

func readClients(ctx context.Context, session *query.Session) (clientNames, error) {
	clients, err := session.Clients(ctx)
	names := make(clientNames, len(clients))
	for _, client := range clients {
		names[client.ID] = client.Name
	}
	return names, err
}

// checkAccount refuses another account's history. ScalePad gives an account no id, and its key can
// be replaced, so an account is known by its clients: most of the smaller set must be in the other.
func checkAccount(ctx context.Context, db querier, current clientNames) error {
	var id string
	stored, shared := 0, 0
	err := eachRow(ctx, db, "SELECT id FROM account_clients", nil, []any{&id}, func() error {
		if stored++; current[id] != "" {
			shared++
		}
		return nil
	})
	if err != nil || stored == 0 || 2*shared > min(stored, len(current)) {
		return err
	}
	return fault.New(fault.NotConfigured, "The history in MCP_STATE_DIR is another ScalePad account's: its clients are not this key's.").
		Then("Give each account an MCP_STATE_DIR of its own.")
}
