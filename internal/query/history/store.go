package history

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/value/jsonvalue"
)

// recorder writes one snapshot, inside its transaction.
type recorder struct {
	*sql.Tx
	snapshot int64
	summary  *Summary
	clients  clientNames
	zone     string

	matchesAreInDoubt bool // so no record is taken to have moved to another client
}

// storedRecord is a record as the last snapshot left it.
type storedRecord struct {
	id int64
	record
}

func (h *History) store(ctx context.Context, read *reading, summary *Summary) error {
	return h.withFile(ctx, func(db *sql.DB) error {
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }()
		writer := &recorder{Tx: tx, summary: summary, clients: read.clients, zone: offsetsOf(read.takenAt.Location())}
		if err := writer.begin(ctx, read); err != nil {
			return err
		}
		for _, table := range read.tables {
			if err := writer.compare(ctx, table); err != nil {
				return err
			}
		}
		for name := range summary.Failed {
			if err := writer.noteReading(ctx, name, []string{everyClient}, ""); err != nil {
				return err
			}
		}
		return tx.Commit()
	})
}

func (r *recorder) begin(ctx context.Context, read *reading) error {
	newest, err := latest(ctx, r)
	if err = errors.Join(err, checkAccount(ctx, r, read.clients)); err != nil {
		return err
	}
	if newest.After(read.takenAt) && newest.Before(time.Now()) { // a later snapshot is stored already, and this older data would undo its changes
		return fault.New(fault.Incomplete, "Another snapshot was taken while this one was reading, so this one was not stored.")
	}
	if r.matchesAreInDoubt, err = r.lacksAMatcher(ctx, read); err != nil {
		return err
	}
	if _, err := r.ExecContext(ctx, "DELETE FROM account_clients"); err != nil {
		return err
	}
	if _, err := r.ExecContext(ctx, "INSERT INTO account_clients SELECT key FROM json_each(?)", string(jsonvalue.Encode(read.clients))); err != nil {
		return err
	}
	return r.QueryRowContext(ctx, "INSERT INTO snapshots (taken_at, seen_on) VALUES (?, ?) RETURNING id",
		read.takenAt.UnixMilli(), read.takenAt.Format(time.DateOnly)).Scan(&r.snapshot)
}

// compare records how a table differs from what is stored. A table's first snapshot is its starting point, and no change.
func (r *recorder) compare(ctx context.Context, table *tableReading) error {
	inserted, err := r.ExecContext(ctx, "INSERT OR IGNORE INTO tracked_tables VALUES (?, ?)", table.Name, table.product.String())
	if err != nil {
		return err
	}
	count, _ := inserted.RowsAffected() // SQLite always knows
	isFirst := count == 1
	if isFirst {
		r.summary.Started = append(r.summary.Started, table.Name)
	}
	stored, err := r.stored(ctx, table.Name)
	if err != nil {
		return err
	}
	storedKeys := keysByID(stored)
	table.keepClients(stored, storedKeys, r.matchesAreInDoubt)
	oldKeys := table.rematched(stored, storedKeys, r.clients)
	unread, err := r.trackUnread(ctx, table, isFirst)
	if err != nil {
		return err
	}
	if err := r.recall(ctx, table); err != nil {
		return err
	}
	r.summary.Records += len(table.records)
	for key, current := range table.records {
		before := stored[key]
		delete(stored, key)
		earlier := stored[oldKeys[key]]
		if earlier != nil {
			before = cmp.Or(before, &storedRecord{record: record{fields: earlier.fields}})
			delete(stored, oldKeys[key])
		}
		err := r.update(ctx, table, key, before, current, isFirst || unread[key.clientID])
		if err == nil && earlier != nil {
			err = r.handOver(ctx, table.Name, earlier.id, key)
		}
		if err != nil {
			return err
		}
	}
	for key, gone := range stored {
		if _, mayLackRows := table.unknown(key.clientID); !mayLackRows && !table.overlooked[key.id] {
			if err := r.remove(ctx, table, key, gone); err != nil {
				return err
			}
		}
	}
	return r.noteReading(ctx, table.Name, table.missedClients(), r.zone)
}

func (r *recorder) remove(ctx context.Context, table *tableReading, key recordKey, gone *storedRecord) error {
	if last := table.archived[key]; last != nil {
		if err := r.update(ctx, table, key, gone, last, false); err != nil {
			return err
		}
	}
	r.summary.Removed++
	var last []byte
	var fields map[string]*string
	err := r.QueryRowContext(ctx, "SELECT fields FROM records WHERE id = ?", gone.id).Scan(&last)
	if err = errors.Join(err, json.Unmarshal(last, &fields)); err != nil {
		return err
	}
	if _, err := r.ExecContext(ctx, "UPDATE records SET fields = NULL WHERE id = ?", gone.id); err != nil {
		return err
	}
	if field, value := table.measure(fields); field != nil {
		return r.note(ctx, gone.id, removed, field, value, new("0"))
	}
	return r.note(ctx, gone.id, removed, nil, nil, nil)
}

// trackUnread returns the clients whose rows could not be read in any earlier snapshot, so that this one is their starting point.
// Until it is read, such a client is stored as a record that has no id and no fields.
func (r *recorder) trackUnread(ctx context.Context, table *tableReading, isFirst bool) (map[string]bool, error) {
	unread := map[string]bool{}
	var client string
	err := eachRow(ctx, r, "DELETE FROM records WHERE table_name = ? AND record_id = '' RETURNING client_id", []any{table.Name}, []any{&client}, func() error {
		unread[client] = true
		return nil
	})
	for _, gap := range table.gaps {
		isWithheld := gap.Reason == tables.Failed || table.CoreStandsIn // so the client had these records all along
		for _, refused := range gap.Clients {
			if err == nil && isWithheld && len(gap.Columns) == 0 && (isFirst || unread[refused.ID]) {
				_, err = r.ExecContext(ctx, "INSERT OR IGNORE INTO records VALUES (NULL, ?, '', ?, '', '', true, NULL)", table.Name, refused.ID)
			}
		}
	}
	return unread, err
}

func (r *recorder) stored(ctx context.Context, table string) (map[recordKey]*storedRecord, error) {
	records := map[recordKey]*storedRecord{}
	var key recordKey
	var next storedRecord
	err := eachRow(ctx, r, "SELECT id, record_id, client_id, client, name, fields FROM records WHERE table_name = ? AND fields IS NOT NULL",
		[]any{table}, []any{&next.id, &key.id, &key.clientID, &next.client, &next.name, &next.fields}, func() error {
			records[key] = new(next)
			return nil
		})
	return records, err
}

// update stores a record that is new or has changed. A value that could not be read keeps the one from before.
func (r *recorder) update(ctx context.Context, table *tableReading, key recordKey, before *storedRecord, current *record, isFirst bool) error {
	unknown, _ := table.unknown(key.clientID)
	if before != nil && len(unknown) == 0 && before.client == current.client && slices.Equal(before.fields, current.fields) {
		return nil
	}
	was, now := map[string]*string{}, map[string]*string{}
	err := json.Unmarshal(current.fields, &now)
	if before != nil {
		err = errors.Join(err, json.Unmarshal(before.fields, &was))
	}
	if err != nil {
		return err
	}
	maps.DeleteFunc(now, func(field string, _ *string) bool { return slices.Contains(unknown, field) })
	merged := maps.Clone(was)
	maps.Copy(merged, now)
	fields := jsonvalue.Encode(merged)
	if before != nil && before.client == current.client && slices.Equal(before.fields, fields) {
		return nil
	}

	if before != nil && slices.Contains(unknown, table.Label) {
		current.name = before.name
	}
	var id int64
	err = r.QueryRowContext(ctx, `INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
		SET client = excluded.client, name = excluded.name, is_internal = excluded.is_internal, fields = excluded.fields RETURNING id`,
		table.Name, key.id, key.clientID, current.client, current.name, table.isWithheld(merged), string(fields)).Scan(&id)
	switch {
	case err != nil || isFirst:
		return err
	case before == nil:
		r.summary.Added++
		if state := table.stateColumn(now); state != "" {
			return r.note(ctx, id, added, &state, nil, now[state])
		}
		if field, value := table.measure(now); field != nil {
			return r.note(ctx, id, added, field, new("0"), value)
		}
		return r.note(ctx, id, added, nil, nil, nil)
	default:
		return r.noteFields(ctx, table, key, id, was, now)
	}
}

func (r *recorder) note(ctx context.Context, record int64, change string, field, before, after *string) error {
	_, err := r.ExecContext(ctx, "INSERT INTO changes (snapshot, record, change, field, old_value, new_value, is_internal) VALUES (?, ?, ?, ?, ?, ?, false)",
		r.snapshot, record, change, field, before, after)
	return err
}

// noteFields leaves out a field that was not known before, such as one of a product that the account has just bought.
func (r *recorder) noteFields(ctx context.Context, table *tableReading, key recordKey, record int64, was, now map[string]*string) error {
	for _, column := range table.Columns {
		before, wasKnown := was[column.Name]
		after, isKnown := now[column.Name]
		if column.Name == tables.ClientColumn {
			before, after = givenNames(key.id, was, now)
		}
		if !wasKnown || !isKnown || before == after || before != nil && after != nil && *before == *after {
			continue
		}
		if column.IsZoned() && table.hasNewZone { // the record may have stayed as it was
			table.isIncomplete = true
			continue
		}
		var product *string
		if linked := column.LinkedProduct(); linked != 0 {
			product = new(linked.String())
		}
		r.summary.Changed++
		if _, err := r.ExecContext(ctx, "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
			r.snapshot, record, changed, column.Name, product, column.Internal || column.Guarded || table.isWithheld(was),
			storedValue(&column, before, was), storedValue(&column, after, now)); err != nil {
			return err
		}
	}
	return nil
}
