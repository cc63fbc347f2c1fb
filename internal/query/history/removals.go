package history

import (
	"context"
	"database/sql"
	"fmt"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query"
)

// confirmRemovals reads a table's ids again if a stored record is missing from it. A list that changes
// between two pages can hide a record, and a false removal would stay in the history for good.
func (h *History) confirmRemovals(ctx context.Context, caller access.Caller, read *reading, summary *Summary) error {
	if !format().Exists(h.folder) {
		return nil
	}
	missingByTable, err := h.missingFrom(ctx, read.tables)
	if err != nil {
		return err
	}
	session := h.engine.Open(caller, query.Options{Refresh: true})
	defer session.Close()
	for _, table := range read.tables {
		missing := missingByTable[table.Name]
		if len(missing) == 0 {
			continue
		}
		isListed := map[string]bool{}
		_, err := session.Stream(ctx, query.Query{SQL: fmt.Sprintf(`SELECT "%s" FROM %s`, table.Key, table.Name)}, func(_ []query.ResultColumn, row []any) error {
			isListed[fmt.Sprint(row[0])] = true
			return nil
		})
		if table.isIncomplete = err != nil; table.isIncomplete {
			summary.Partial[table.Name] = "Its removals could not be confirmed, and wait for the next snapshot. " + fault.From(err).Message
		}
		table.overlooked = map[string]bool{}
		for _, id := range missing {
			table.overlooked[id] = isListed[id] || err != nil
		}
	}
	return ctx.Err()
}

// missingFrom returns, by the name of each table, the ids of the stored records that it no longer has.
func (h *History) missingFrom(ctx context.Context, read []*tableReading) (map[string][]string, error) {
	isRead := map[string]map[string]bool{}
	for _, table := range read {
		isRead[table.Name] = make(map[string]bool, len(table.records))
		for key := range table.records {
			isRead[table.Name][key.id] = true
		}
	}
	missing := map[string][]string{}
	err := h.withFile(ctx, func(db *sql.DB) error {
		var table, id string
		return eachRow(ctx, db, "SELECT table_name, record_id FROM records WHERE fields IS NOT NULL", nil, []any{&table, &id}, func() error {
			if ids := isRead[table]; ids != nil && !ids[id] {
				missing[table] = append(missing[table], id)
			}
			return nil
		})
	})
	return missing, err
}
