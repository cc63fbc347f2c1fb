package history

import (
	"context"
	"slices"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/clients"
)

// A record that moves to another client is removed and added. This file tells that from a mere change in how its client is matched.

// isUnmatched reports whether the record names a client that Core does not list. One that names none belongs to none.
func (r *record) isUnmatched(key recordKey) bool { return key.clientID == "" && r.client != "" }

// lacksAMatcher reports whether a list by which records are matched to clients was read before, and is missing now.
// Those are Core's clients and Lifecycle Manager's links.
func (r *recorder) lacksAMatcher(ctx context.Context, read *reading) (isLacking bool, _ error) {
	hasLinks := slices.ContainsFunc(read.tables, func(table *tableReading) bool { return table.product == catalog.LifecycleManager })
	err := r.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM tracked_tables WHERE name = 'clients' AND ? OR product = ? AND ?)",
		slices.Contains(r.summary.Absent, "clients"), catalog.LifecycleManager.String(), !hasLinks).Scan(&isLacking)
	return isLacking, err
}

// keysByID returns the key under which each record is stored. Of several, it prefers one with a client.
func keysByID(stored map[recordKey]*storedRecord) map[string]recordKey {
	keys := make(map[string]recordKey, len(stored))
	for key := range stored {
		if keys[key.id].clientID == "" {
			keys[key.id] = key
		}
	}
	return keys
}

// keepClients puts a record back with the client that it was stored under, if it now matches none or all matches are in doubt.
// A client that is renamed in one product matches none until the other follows.
func (t *tableReading) keepClients(stored map[recordKey]*storedRecord, storedKeys map[string]recordKey, areInDoubt bool) {
	for key, current := range t.records {
		if old, isStored := storedKeys[key.id]; isStored && (current.isUnmatched(key) || areInDoubt && stored[key] == nil) && t.records[old] == nil {
			delete(t.records, key)
			current.client, t.records[old] = stored[old].client, current
		}
	}
}

// rematched maps a record's key to the one that it was stored under, where it has stayed with its client but the client has another id.
// Either the client was unmatched, or it had the same name under an id that is listed no more, such as another product's.
func (t *tableReading) rematched(stored map[recordKey]*storedRecord, storedKeys map[string]recordKey, listed clientNames) map[recordKey]recordKey {
	oldKeys := map[recordKey]recordKey{}
	for key, current := range t.records {
		for _, old := range []recordKey{{id: key.id}, storedKeys[key.id]} {
			earlier := stored[old]
			if earlier == nil || t.records[old] != nil {
				continue
			}
			if earlier.isUnmatched(old) || old.clientID != "" && listed[old.clientID] == "" && clients.Key(earlier.client) == clients.Key(current.client) {
				oldKeys[key] = old
			}
		}
	}
	return oldKeys
}

// handOver ends a stored record, and gives its changes to the one with this key.
func (r *recorder) handOver(ctx context.Context, table string, from int64, to recordKey) error {
	_, err := r.ExecContext(ctx, "UPDATE changes SET record = (SELECT id FROM records WHERE table_name = ? AND record_id = ? AND client_id = ?) WHERE record = ?",
		table, to.id, to.clientID, from)
	if err == nil {
		_, err = r.ExecContext(ctx, "UPDATE records SET fields = NULL WHERE id = ?", from)
	}
	return err
}
