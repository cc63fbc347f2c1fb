package sqldb_test

import (
	"testing"

	"scalepad-mcp/internal/query/sqldb"
)

func TestSumsOfGroupsThatShareARowAreNotAddedUp(t *testing.T) {
	t.Parallel()
	// Client b is in two groups, and neither first nor last in them.
	tables := []sqldb.Table{
		table("clients", "id:id seats:integer", `["a",1]`, `["b",10]`, `["c",100]`, `["d",1000]`, `["e",10000]`, `["f",0]`),
		table("uses", "id:id product:text", `["a","x"]`, `["c","y"]`, `["b","x"]`, `["b","y"]`, `["d","x"]`, `["e","y"]`, `["f","x"]`, `["f","y"]`),
	}
	tables[0].Keys = [][]string{{"id"}}
	const join = "FROM clients JOIN uses USING (id)"
	const groups = "(SELECT product, sum(seats) AS s " + join + " GROUP BY product)"
	wantAnswers(t, sqldb.Caller{}, tables, `
		SELECT sum(s) FROM `+groups+` => refused: more than once
		SELECT sum(round(coalesce(s, 0) * 12)) FROM (SELECT * FROM `+groups+`) => refused: more than once
		SELECT product, s / sum(s) OVER () FROM `+groups+` => refused: more than once
		SELECT product, sum(sum(seats)) OVER (ORDER BY product) `+join+` GROUP BY product => refused: more than once
		SELECT sum(t) FROM (SELECT sum(s) AS t FROM `+groups+` GROUP BY product) => refused: more than once
		WITH g AS `+groups+` SELECT product, s FROM g UNION ALL SELECT 'all', sum(s) FROM g => refused: more than once
		SELECT product, sum(s) FROM `+groups+` GROUP BY 1 => [["x",1011],["y",10110]]
		SELECT sum(s) OVER (PARTITION BY product) FROM `+groups+` => [[1011],[10110]]
		SELECT sum(s) FROM `+groups+` WHERE product = 'x' => [[1011]]
		SELECT sum(CASE WHEN product = 'x' THEN s ELSE 0 END), max(s), avg(s) FROM `+groups+` => [[1011,10110,5560.5]]
		SELECT sum(s) FROM (SELECT sum(seats) AS s `+join+` WHERE id <> 'b' GROUP BY product) => [[11101]]`)
}
