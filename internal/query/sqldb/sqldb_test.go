package sqldb_test

import (
	"context"
	"fmt"
	"iter"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/memory"
	"scalepad-mcp/internal/query/sqldb"
	"scalepad-mcp/internal/query/sqldb/typed"
	"scalepad-mcp/internal/telemetry"
	"scalepad-mcp/internal/value/jsonvalue"
)

// table takes its columns as "name:type ...", and each row as a JSON array.
func table(name, columns string, rows ...string) sqldb.Table {
	made := sqldb.Table{Name: name}
	for column := range strings.FieldsSeq(columns) {
		name, typ, _ := strings.Cut(column, ":")
		made.Columns = append(made.Columns, sqldb.Column{Name: name, Type: sqldb.Type(typ)})
	}
	made.Rows = func(wanted []int) iter.Seq[[]gjson.Result] {
		return func(yield func([]gjson.Result) bool) {
			for _, row := range rows {
				all, values := gjson.Parse(row).Array(), make([]gjson.Result, len(wanted))
				for i, position := range wanted {
					values[i] = all[position]
				}
				if !yield(values) {
					return
				}
			}
		}
	}
	return made
}

func fixture() []sqldb.Table {
	return []sqldb.Table{
		table("servers", "id:id name:text site:integer free:boolean ends:time price:number tags:json",
			`["a","Alpha",1,true,"2027-03-31T10:00:00Z","10.00",["x"]]`,
			`["b","beta",2,false,"2027-04-01T00:30:00+02:00","9.50",[]]`,
			`["c","GAMMA",9007199254740993,null,"2027-04-01T00:00:00.000Z",null,null]`),
		table("backups", "device_id:id name:text site:id", `["a","ALPHA","1"]`, `[null,"Beta","2"]`),
		table("keys", "device_id:id", `["a"]`, `[null]`),
	}
}

func run(ctx context.Context, t testing.TB, tables []sqldb.Table, sql string) (*sqldb.Result, error) {
	return runOn(ctx, newRunner(t), sqldb.Caller{}, tables, sql)
}

func runOn(ctx context.Context, runner *sqldb.Runner, caller sqldb.Caller, tables []sqldb.Table, sql string) (*sqldb.Result, error) {
	stmt, err := sqldb.Parse(sql)
	if err != nil {
		return nil, err
	}
	return runner.Run(ctx, caller, tables, stmt, sqldb.Keep{Rows: 1000, Bytes: 1 << 20})
}

func plan(t testing.TB, caller sqldb.Caller, tables []sqldb.Table, sql string) (map[string]sqldb.Use, error) {
	stmt, err := sqldb.Parse(sql)
	if err != nil {
		return nil, err
	}
	return newRunner(t).Plan(t.Context(), caller, tables, stmt)
}

// observer fails its test at a panic, unless it has none.
type observer struct {
	t        testing.TB
	panics   atomic.Int32
	waits    atomic.Int32
	refusals []telemetry.SQLRefusal
}

func (o *observer) Panicked(context.Context) {
	if o.panics.Add(1); o.t != nil {
		o.t.Errorf("a panic was recovered:\n%s", debug.Stack())
	}
}

func (o *observer) SQLWaited(context.Context, time.Duration) { o.waits.Add(1) }

func (o *observer) SQLRefused(_ context.Context, reason telemetry.SQLRefusal) {
	o.refusals = append(o.refusals, reason)
}

func newRunner(t testing.TB) *sqldb.Runner {
	return sqldb.NewRunner(&observer{t: t}, memory.New(memory.DefaultBytes))
}

func TestAnswers(t *testing.T) {
	for _, test := range []struct{ name, sql, want string }{
		{"a large integer", `SELECT site FROM servers WHERE site = 9007199254740993`, `[[9007199254740993]]`},
		{"decimal text sorts as numbers", `SELECT price FROM servers WHERE price > 9 ORDER BY price`, `[[9.5],[10]]`},
		{"a whole number of a fraction column divides", `SELECT price / 4 FROM servers WHERE id = 'a'`, `[[2.5]]`},
		{"no float noise", `SELECT 0.1 + 0.2, 1e999, 1234567.89 * 100`, `[[0.3,"+Inf",123456789]]`},
		{"booleans and arrays come back as such", `SELECT free, tags FROM servers`, `[[true,["x"]],[false,[]],[null,null]]`},
		{"a union keeps its counts", `SELECT free FROM servers WHERE id = 'a' UNION ALL SELECT 7`, `[[1],[7]]`},
		{"a boolean in quotes", `SELECT id FROM servers s WHERE s.free = 'False' OR free IS'true'`, `[["a"],["b"]]`},
		{"text that reads true stays text", `SELECT count(*) FROM servers WHERE name <> 'true' AND 'true' = 'true'`, `[[3]]`},
		{"a number joins an id in quotes", `SELECT s.id FROM servers s JOIN backups b ON b.site = s.site ORDER BY 1`, `[["a"],["b"]]`},
		{"a number is in ids in quotes", `SELECT id FROM servers WHERE site NOT IN (SELECT site FROM backups)`, `[["c"]]`},
		{"text ignores letter case", `SELECT id FROM servers WHERE name = 'gamma' OR name IN (SELECT name FROM backups)`, `[["a"],["b"],["c"]]`},
		{"an id does not", `SELECT count(*) FROM servers WHERE id = 'A'`, `[[0]]`},
		{"up to a date includes that UTC day", `SELECT id FROM servers WHERE ends <= '2027-03-31'`, `[["a"],["b"]]`},
		{"after a date excludes it", `SELECT id FROM servers WHERE ends > '2027-03-31'`, `[["c"]]`},
		{"between dates", `SELECT id FROM servers WHERE ends BETWEEN '2027-01-01' AND '2027-03-31'`, `[["a"],["b"]]`},
		{"SQLite's own spelling of a time", `SELECT id FROM servers WHERE ends < datetime('2027-03-31 11:00')`, `[["a"]]`},
		{"a time without seconds", `SELECT id FROM servers WHERE ends > '2027-03-31 10:30'`, `[["b"],["c"]]`},
		{"other spellings of a date", `SELECT id FROM servers WHERE ends > '2027/03/31' AND ends < '2027-4-2' AND ends <> ''`, `[["c"]]`},
		{"SQLite's date arithmetic", `SELECT date('2027-03-31', '-' || 1 || ' days'), strftime('%m', '2027-03-31') - 1, 1 + strftime('%Y', ends) = 2028,
			date(0, 'unixepoch', 'start of year', 'weekday 1', '+1 month'), julianday(date(ends)) - julianday('2027-03-30') FROM servers WHERE id = 'a'`,
			`[["2027-03-30",2,1,"1970-02-05",1]]`},
		{"a month", `SELECT count(*) FROM servers WHERE ends >= '2027-03'`, `[[3]]`},
		{"USING loads its columns", `SELECT s.id FROM servers s JOIN backups USING (name) ORDER BY 1`, `[["a"],["b"]]`},
		{"columns that are named and never used", `WITH unused AS (SELECT tags FROM servers) SELECT id FROM (SELECT *, price FROM servers) s
			WHERE EXISTS (SELECT * FROM backups b WHERE b.device_id = s.id ORDER BY b.site) AND EXISTS (SELECT k.* FROM keys k)`, `[["a"]]`},
		{"only counting", `SELECT count(*) FROM Servers`, `[[3]]`},
		{"an array's items", `SELECT value FROM servers, json_each(tags)`, `[["x"]]`},
		{"comments, CRLF and semicolons", "\ufeff-- all\r\nSELECT /* ; */ ';' -- (\r\n;; ", `[[";"]]`},
		{"a plain IN passes over nulls", `SELECT id FROM servers WHERE id IN (SELECT device_id FROM backups)`, `[["a"]]`},
		{"NOT EXISTS", `SELECT id FROM servers s WHERE NOT EXISTS (SELECT 1 FROM backups WHERE device_id = s.id)`, `[["b"],["c"]]`},
		{"NOT IN without its nulls", `SELECT id FROM servers WHERE id NOT IN (SELECT device_id FROM backups WHERE device_id IS NOT NULL)`, `[["b"],["c"]]`},
		{"NOT IN whose WHERE happens to drop them", `SELECT id FROM servers WHERE id NOT IN (SELECT device_id FROM backups WHERE site = 1)`, `[["b"],["c"]]`},
		{"a correlated IN", `SELECT id FROM servers s WHERE name IN (SELECT name FROM backups b WHERE b.site = s.site)`, `[["a"],["b"]]`},
		{"NOT IN of a function of two", `SELECT id FROM servers WHERE coalesce(name, id) NOT IN (SELECT name FROM backups)`, `[["c"]]`},
		{"NOT IN of a pair", `SELECT id FROM servers WHERE (name, site) NOT IN (SELECT name, site FROM backups)`, `[["c"]]`},
		{"another operand's NOT", `SELECT id FROM servers WHERE ends IS NOT NULL AND id IN (SELECT device_id FROM backups)`, `[["a"]]`},
		{"another clause's NOT", `SELECT count(*) FROM servers WHERE ends IS NOT NULL GROUP BY id IN keys`, `[[2],[1]]`},
		{"a plain IN with a listed null", `SELECT id FROM servers WHERE id IN ('a', NULL)`, `[["a"]]`},
		{"an IN inside NOT EXISTS", `SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM servers WHERE 1 AND id IN keys AND id = 'b')`, `[[1]]`},
		{"negated by = 0", `SELECT id FROM servers WHERE (id IN (SELECT device_id FROM backups)) = 0`, `[["b"],["c"]]`},
		{"negated in an outer query", `SELECT id FROM (SELECT id, id IN keys AS safe FROM servers) WHERE NOT safe`, `[["b"],["c"]]`},
		{"text functions", `SELECT instr('añb', 'b'), instr('a', 'x'), instr(NULL, 'a'), replace('a-b', '-', ''), replace('a', '', 'x'), trim(' a '), trim('xaxy', 'xy'), ltrim(1001, 1), rtrim('a', NULL)`,
			`[[3,0,null,"ab","a","a","a","001",null]]`},
	} {
		t.Run(test.name, func(t *testing.T) {
			result, err := run(t.Context(), t, fixture(), test.sql)
			if err != nil {
				t.Fatal(err)
			}
			if got := string(jsonvalue.Encode(result.Rows)); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestANullInNotInHidesNoRow(t *testing.T) {
	for _, condition := range []string{
		`id NOT IN (SELECT device_id FROM backups)`,
		"id not/**/in\n(select device_id from backups)",
		`id NOT IN ((SELECT device_id FROM backups))`,
		`id NOT IN keys`,
		`id NOT IN ('a', NULL)`,
		`id NOT IN main."keys"`,
		`id NOT IN (WITH k AS (SELECT * FROM keys) SELECT * FROM k)`,
		`id NOT IN (VALUES ('a'), (NULL))`,
		`(id, site) NOT IN (SELECT device_id, site FROM backups)`,
		`NOT id IN (SELECT device_id FROM backups)`,
		`NOT (site = 0 OR (id IN keys))`,
		`id IN (SELECT id FROM servers WHERE id NOT IN keys)`,
	} {
		result, err := run(t.Context(), t, fixture(), "SELECT id FROM servers WHERE "+condition+" ORDER BY id")
		if err != nil || fmt.Sprint(result.Rows) != "[[b] [c]]" {
			t.Errorf("%s: got %v, %v; want b and c", condition, result, err)
		}
	}
}

func TestRefusalsNeedNoRows(t *testing.T) {
	tables := fixture()
	for i := range tables {
		tables[i].Rows = nil
	}
	for _, test := range []struct{ sql, want string }{
		{``, "one SELECT"},
		{`ATTACH 'x.db' AS x`, "one SELECT"},
		{`PRAGMA table_info(servers)`, "one SELECT"},
		{`VACUUM INTO 'x.db'`, "one SELECT"},
		{`EXPLAIN SELECT 1`, "one SELECT"},
		{`DELETE FROM servers`, "one SELECT"},
		{`WITH x AS (SELECT 1) DELETE FROM servers`, "one SELECT"},
		{`WITH x AS (SELECT 1) INSERT INTO keys SELECT * FROM x RETURNING *`, "one SELECT"},
		{`SELECT 1; DROP TABLE servers`, "one SELECT"},
		{"SELECT 1\x00; DROP TABLE servers", "NUL"},
		{`SELECT * FROM pragma_table_info('servers')`, "not available"},
		{`SELECT count(*) FROM PRAGMA_database_list`, "not available"},
		{`SELECT sql FROM sqlite_schema`, "not available"},
		{`SELECT load_extension('x')`, "load_extension"},
		{`SELECT readfile('x')`, "readfile"},
		{`SELECT zeroblob(10)`, "not available"},
		{`SELECT * FROM server`, "The tables are servers, backups, keys"},
		{`SELECT id FROM servers WHERE id IN (SELECT 1 FROM absent)`, "no such table: absent"},
		{`SELECT FROM servers`, "syntax error"},
		{`SELECT 'open`, "never closed"},
		{`SELECT (1`, "never closed"},
		{`SELECT 1)`, "closes nothing"},
		{`SELECT * FROM servers WHERE id = :id`, "parameter"},
		{`SELECT * FROM servers NATURAL JOIN backups`, "ON or USING"},
		{"SELECT 1" + strings.Repeat(",1", sqldb.MaxResultColumns), "201 columns"},
		{"SELECT 1" + strings.Repeat(" ", sqldb.MaxSQLBytes), "limit is 20000"},
		{"SELECT " + strings.Repeat("(", 500), "nests"},
	} {
		_, err := plan(t, sqldb.Caller{}, tables, test.sql)
		if err == nil || !strings.Contains(string(jsonvalue.Encode(fault.From(err))), test.want) || fault.KindOf(err).Blame() != fault.Caller {
			t.Errorf("%.60q: got %v, want a refusal with %q", test.sql, err, test.want)
		}
	}
}

func TestAnUnknownColumnNamesTheNearest(t *testing.T) {
	for _, test := range []struct{ sql, want string }{
		{`SELECT s.nmae FROM servers s`, "Nearest in servers: name"},
		{`SELECT device.id FROM backups`, "Nearest in backups: device_id"},
		{`SELECT id FROM servers WHERE name = Alpha`, "single quotes"},
		{`SELECT 1 FROM servers JOIN backups USING (deviceid)`, "device_id"},
	} {
		unloaded := fixture()
		for i := range unloaded {
			unloaded[i].Open = true
		}
		if _, err := plan(t, sqldb.Caller{}, unloaded, test.sql); err != nil {
			t.Errorf("%s: refused before the records could show the column: %v", test.sql, err)
		}
		if _, err := run(t.Context(), t, fixture(), test.sql); err == nil || !strings.Contains(fault.From(err).Next, test.want) {
			t.Errorf("%s: got %+v, want advice with %q", test.sql, err, test.want)
		}
	}
}

func TestOnlyWhatIsReadIsLoadedAndItsNullsCounted(t *testing.T) {
	tables := fixture()
	tables[2].Rows = nil
	result, err := run(t.Context(), t, tables, `SELECT id IN (SELECT device_id FROM backups) FROM servers WHERE price IS NULL`)
	if err != nil {
		t.Fatal(err)
	}
	got := string(jsonvalue.Encode([]any{result.Columns, result.Nulls}))
	if want := `[["id IN (SELECT device_id FROM backups)"],{"backups":{"device_id":1},"servers":{"id":0,"price":1}}]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// Comparing every pair of these rows would take far longer than a statement may run.
func TestJoinsUseIndexes(t *testing.T) {
	t.Parallel()
	var left, right []string
	for i := range 20_000 {
		left = append(left, fmt.Sprintf(`["d%d","PC-%d","server","c%d","%s"]`, i, i, i%100, time.Unix(int64(i)*60, 0).UTC().Format(time.RFC3339)))
		right = append(right, fmt.Sprintf(`["d%d","pc-%d","server"]`, i+100, i+100))
	}
	tables := []sqldb.Table{table("a", "id:id name:text type:text client:id seen:moment", left...), table("b", "id:id name:text type:text", right...)}
	tables[0].Version, tables[1].Version = "1", "1"
	runner := newRunner(t)
	for _, sql := range []string{
		`SELECT count(*) FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE b.id = a.id)`,
		`SELECT 20000 - count(*) FROM a WHERE EXISTS (SELECT 1 FROM b WHERE a.name = b.name)`,
		`SELECT sum(NOT EXISTS (SELECT 1 FROM b WHERE b.name = a.name)) FROM a`,
		`WITH c AS (SELECT name AS host FROM b) SELECT count(*) FROM a WHERE NOT EXISTS (SELECT 1 FROM c WHERE host = name)`,
		`SELECT count(*) FROM a WHERE id NOT IN (SELECT id FROM b)`,
		`SELECT count(*) FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE b.id = a.id OR b.name = a.name)`,
		`SELECT count(*) FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE lower(trim(b.name)) = lower(a.name))`,
		`SELECT count(*) FROM a LEFT JOIN b ON upper(b.type) = 'SERVER' AND b.id = a.id WHERE b.id IS NULL`,
		`SELECT count(*) FROM a LEFT JOIN b ON replace(substr(lower(b.name), 1, 20), '-', '') = replace(lower(a.name), '-', '') WHERE b.id IS NULL`,
		`SELECT count(*) FROM a WHERE seen = (SELECT max(seen) FROM a AS other WHERE other.client = a.client)`,
		`SELECT count(*) FROM a WHERE id = (SELECT id FROM a AS other WHERE other.client = a.client ORDER BY seen DESC LIMIT 1)`,
		`SELECT count(*) FROM a WHERE NOT EXISTS (SELECT 1 FROM a AS newer WHERE newer.client = a.client AND newer.seen > a.seen)`,
		`SELECT count(*) / 100 FROM a WHERE julianday(seen) > (SELECT avg(julianday(seen)) FROM a AS other WHERE other.type = a.type)`,
	} {
		if result, err := runOn(t.Context(), runner, sqldb.Caller{}, tables, sql); err != nil || fmt.Sprint(result.Rows) != "[[100]]" {
			t.Errorf("%s: got %v, %v; want 100", sql, result, err)
		}
	}
}

// withMissingData makes a statement over the tables run its checks of nulls and gaps too.
func withMissingData(tables []sqldb.Table) []sqldb.Table {
	for i := range tables {
		table, namesClient := &tables[i], 0
		for j := range table.Columns {
			column := &table.Columns[j]
			if column.Null = typed.Unknown + typed.Null(j%4); column.Name == "client" || column.Name == "client_id" {
				namesClient++
			}
		}
		if namesClient == 2 {
			table.Gaps = []sqldb.Gap{{Clients: []sqldb.Client{{ID: "z", Name: "Zed's"}}}}
			if i%2 == 1 {
				table.Gaps[0].Columns = []string{table.Columns[len(table.Columns)-1].Name}
			}
		}
	}
	return tables
}

func FuzzStatement(f *testing.F) {
	for _, seed := range []string{
		`SELECT id FROM servers WHERE NOT (id IN keys) AND free = 'true'`, `SELECT lower(trim(name)) FROM backups -- x`,
		`SELECT [a]]`, "SELECT `a``b`, 'it''s' /*", `SELECT 1 IN`, `SELECT 1 IN main.'true' = 'true'`, `SELECT lower()`,
		`SELECT date(), strftime('%Y', 'now', 'x') = 1, current_date - 1`, `VALUES (1) IN (())`,
	} {
		f.Add(seed)
	}
	for _, test := range slices.Concat(meant(), refused()) {
		f.Add(test.sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := runOn(ctx, newRunner(t), inLosAngeles(t), withMissingData(append(business(), fixture()...)), sql); fault.KindOf(err) == fault.Internal {
			t.Errorf("%q: %v", sql, err)
		}
	})
}
