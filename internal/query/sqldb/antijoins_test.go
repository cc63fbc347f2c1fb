package sqldb_test

import (
	"strings"
	"testing"

	"scalepad-mcp/internal/query/sqldb"
	"scalepad-mcp/internal/query/sqldb/typed"
)

func TestAnAntiJoinCountsTheRowsWhoseKeyIsNotKnown(t *testing.T) {
	seats := table("seats", "seat:id person:id plan:id product:text", `["1","a","a","x"]`, `["2",null,null,"x"]`, `["3",null,null,"y"]`)
	seats.Columns[1].Null, seats.Columns[1].Unmatched, seats.Columns[2].Null = typed.Blank, true, typed.Blank
	tables := []sqldb.Table{table("people", "id:id", `["a"]`, `["b"]`), seats}
	for rest, want := range map[string]string{
		"WHERE id NOT IN (SELECT person FROM seats)":                                        "2 rows",
		"WHERE NOT id IN (SELECT person FROM seats WHERE person IS NOT NULL)":               "2 rows",
		"WHERE NOT EXISTS (SELECT 1 FROM seats WHERE person = id AND product = 'x')":        "1 row",
		"WHERE (SELECT count(*) FROM seats WHERE person = id) = 0":                          "2 rows",
		"LEFT JOIN seats ON person = id WHERE seat IS NULL":                                 "2 rows",
		"LEFT JOIN seats ON person = id AND product = 'y' WHERE seat ISNULL":                "1 row",
		"LEFT JOIN seats ON person = id GROUP BY id HAVING count(seat) = 0":                 "2 rows",
		"LEFT JOIN (SELECT DISTINCT person FROM seats) ON person = id WHERE person IS NULL": "2 rows",
		"EXCEPT SELECT person FROM seats":                                                   "2 rows",

		"WHERE id IN (SELECT person FROM seats)":                "",
		"WHERE id NOT IN (SELECT plan FROM seats)":              "",
		"LEFT JOIN seats ON person = id WHERE seat IS NOT NULL": "",
	} {
		result, err := run(t.Context(), t, tables, "SELECT id FROM people "+strings.ReplaceAll(rest, "plan", `"plan"`))
		if err != nil {
			t.Fatalf("%s: %v", rest, err)
		}
		if want != "" {
			want = "What seems to have no match may have one among " + want + " of seats, as ScalePad has no person for them."
		}
		if got := strings.Join(result.NullNotes, " "); got != want {
			t.Errorf("%s: got %q, want %q", rest, got, want)
		}
	}
}
