package history

import (
	"database/sql"
	"testing"
	"time"

	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/scalepad/catalog"
)

func TestChangesThatFailAFilterAreNotRead(t *testing.T) {
	const twoClientsOnTwoDays = `
		INSERT INTO snapshots VALUES (1, 1, '2026-03-01'), (2, 2, '2026-03-02');
		INSERT INTO tracked_tables VALUES ('devices', 'core');
		INSERT INTO records VALUES (1, 'devices', 'd1', 'a', 'Acme', '', 0, '{}'), (2, 'devices', 'd2', 'z', 'Zenith', '', 0, '{}');
		INSERT INTO changes (snapshot, record, change, is_internal) VALUES (1, 1, 'added', 0), (1, 2, 'added', 0), (2, 2, 'removed', 0)`
	listed, day := clientNames{"a": "Acme Dental"}, func(n int) time.Time { return time.Date(2026, 3, n, 0, 0, 0, 0, time.UTC) }
	err := (&History{folder: t.TempDir()}).withFile(t.Context(), func(db *sql.DB) error {
		_, err := db.ExecContext(t.Context(), twoClientsOnTwoDays)
		for _, test := range []struct {
			filter tables.Filter
			want   int
		}{
			{tables.Filter{Column: "seen_on", From: day(2)}, 1},
			{tables.Filter{Column: "seen_on", To: day(1)}, 2},
			{tables.Filter{Column: "client_id", OneOf: []string{"z"}}, 2},
			{tables.Filter{Column: "client", OneOf: []string{"ACME dental"}}, 1},
			{tables.Filter{Column: "client", OneOf: []string{"Zenith"}}, 2},
			{tables.Filter{Column: "client", OneOf: []string{"Acme"}}, 3},
			{tables.Filter{Column: "record_id", OneOf: []string{"d1"}}, 1},
			{tables.Filter{Column: "table_name", OneOf: []string{"goals"}}, 0},
		} {
			wanted, err := selectionOf(t.Context(), db, []tables.Filter{test.filter}, listed)
			if err != nil {
				return err
			}
			if rows, err := readChanges(t.Context(), db, catalog.AllDomains, listed, wanted); err != nil || len(rows) != test.want {
				t.Errorf("%v: read %d changes, %v; want %d", test.filter, len(rows), err, test.want)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
