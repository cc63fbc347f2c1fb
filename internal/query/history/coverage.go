package history

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
)

// This file keeps how much of each table each snapshot read, so that what was missed is not taken for unchanged.

// offsetsOf identifies a time zone, as the machine's own has no name.
func offsetsOf(zone *time.Location) string {
	const year = 2027 // any year will do, but it must stay the same
	in := func(month time.Month) string { return time.Date(year, month, 1, 0, 0, 0, 0, zone).Format("-0700") }
	return in(time.January) + " " + in(time.July)
}

func (r *recorder) noteReading(ctx context.Context, table string, missed []string, zone string) error {
	_, err := r.ExecContext(ctx, "INSERT INTO readings VALUES (?, ?, ?, ?)", table, r.snapshot, string(jsonvalue.Encode(missed)), zone)
	return err
}

// recall tells a table what it needs to know of its earlier readings.
func (r *recorder) recall(ctx context.Context, table *tableReading) error {
	var millis int64
	err := r.QueryRowContext(ctx, `SELECT
		(SELECT coalesce(max(taken_at), 0) FROM readings JOIN snapshots ON id = snapshot WHERE table_name = ?1 AND missed = '[]'),
		coalesce((SELECT zone <> ?2 FROM readings WHERE table_name = ?1 AND zone <> '' ORDER BY snapshot DESC LIMIT 1), false)`,
		table.Name, r.zone).Scan(&millis, &table.hasNewZone)
	table.lastReadAt = time.UnixMilli(millis).Truncate(time.Second) // as ScalePad's times may be
	return err
}

// selectReadings gives each table with the days that it covers, for a client or for all: those whose last snapshot read it whole.
// For any other snapshot the day is empty.
const selectReadings = `
SELECT DISTINCT r.table_name, iif(s.id IN (SELECT max(id) FROM snapshots GROUP BY seen_on)
	AND NOT EXISTS (SELECT 1 FROM json_each(r.missed) WHERE value = '*' OR ? IN ('', value)), s.seen_on, '')
FROM readings r JOIN snapshots s ON s.id = r.snapshot ORDER BY 2`

func (h *History) coverage(ctx context.Context, caller access.Caller, clientID string) (found query.Snapshots, _ error) {
	if h.isGateway || !format().Exists(h.folder) {
		return found, nil
	}
	found.ByTable = map[string][]string{}
	err := h.withFile(ctx, func(db *sql.DB) error {
		var table, day string
		err := eachRow(ctx, db, "SELECT DISTINCT seen_on FROM snapshots ORDER BY seen_on", nil, []any{&day}, func() error {
			found.Days = append(found.Days, day)
			return nil
		})
		return errors.Join(err, eachRow(ctx, db, selectReadings, []any{clientID}, []any{&table, &day}, func() error {
			days := found.ByTable[table]
			if day != "" {
				days = append(days, day)
			}
			found.ByTable[table] = days
			return nil
		}))
	})
	for product := range catalog.AllDomains.All() {
		for _, table := range tracked()[product] {
			if _, wasTried := found.ByTable[table]; !wasTried || !caller.Domains().Has(product) {
				delete(found.ByTable, table)
				found.Lacking = append(found.Lacking, table)
			}
		}
	}
	return found, err
}
