package sqldb

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3/vfs/mvcc"

	"scalepad-mcp/internal/query/sqldb/typed"
)

const (
	maxAttached = 10 // SQLite's limit. Further tables are built in the statement's own memory, and not kept
	pageBytes   = 4096

	// A statement that needs only a few rows builds this many, so that a small table is whole and can be kept.
	sampleRows = 10_000
)

// builtTable is a table that a statement can read.
type builtTable struct {
	image
	Table
	schema  string
	file    string // in the driver's registry; empty for the main database
	kept    *entry
	rows    int // that were filled
	partial bool
}

// load makes the columns that are read available, and returns what their rows show.
func (db *database) load(tables []Table, reads map[string]*typed.Read) (map[string]map[string]*typed.Facts, error) {
	db.tables = map[string]*builtTable{}
	facts := map[string]map[string]*typed.Facts{}
	for _, table := range tables {
		if read := reads[table.Name]; read != nil && db.tables[table.Name] == nil {
			built := &builtTable{Table: table, schema: "main"}
			if err := db.loadTable(built, read); err != nil {
				return nil, err
			}
			db.tables[table.Name], facts[table.Name] = built, built.facts
		}
	}
	return facts, nil
}

// texts returns a function that lists the texts in a loaded column. It reads each column once.
func (db *database) texts() func(table, column string) ([]string, error) {
	known := map[string][]string{}
	return func(table, column string) ([]string, error) {
		sql := fmt.Sprintf("SELECT %s FROM %s WHERE typeof(%[1]s) = 'text'", typed.Quote(column), typed.Quote(table))
		if found, isKnown := known[sql]; isKnown {
			return found, nil
		}
		prepared, _, err := db.conn.Prepare(sql)
		if err != nil {
			return nil, err
		}
		defer prepared.Close()
		var found []string
		for prepared.Step() {
			found = append(found, prepared.ColumnText(0))
		}
		known[sql] = found
		return found, prepared.Err()
	}
}

func (db *database) loadTable(table *builtTable, read *typed.Read) error {
	key := tableKey{db.caller.Tenant, table.Name, table.Version}
	defer func() {
		if table.kept != nil {
			db.cleanups = append(db.cleanups, func() { db.runner.kept.giveBack(table.kept) })
		}
	}()
	if len(db.tables) < maxAttached {
		table.kept, table.image = db.runner.kept.take(key, pick(table.Columns, read.Columns))
		if err := db.attach(table); err != nil || table.kept != nil {
			return err
		}
	}

	keeps := table.Version != "" && table.file != ""
	var wanted []int
	for position, column := range table.Columns {
		if column.Eager && keeps || slices.Contains(read.Columns, position) {
			wanted = append(wanted, position)
		}
	}
	claim := db.runner.budget.Claim(db.caller.Tenant)
	defer func() {
		if table.kept == nil {
			db.cleanups = append(db.cleanups, claim.Release)
		}
	}()
	limit := 0
	if read.Limit > 0 {
		limit = max(read.Limit, sampleRows)
	}
	if err := db.fill(table, wanted, limit, claim); err != nil {
		return err
	}
	if keeps && table.rows > sampleRows && !table.partial {
		if err := db.indexGroups(table, pick(table.Columns, wanted)); err != nil {
			return err
		}
	}
	if err := db.snapshot(table); err != nil {
		return err
	}
	err := claim.Resize(table.bytes)
	if err == nil && keeps && !table.partial {
		table.kept = db.runner.kept.add(key, table.image, claim)
	}
	return err
}

func pick(columns []Column, positions []int) []Column {
	picked := make([]Column, len(positions))
	for i, position := range positions {
		picked[i] = columns[position]
	}
	return picked
}

// attach gives the table a file of its own, which lies outside SQLite's memory. The file starts as the table's image.
func (db *database) attach(table *builtTable) error {
	table.schema, table.file = "db"+strconv.Itoa(len(db.tables)), rand.Text()
	mvcc.Create(table.file, table.image.file)
	db.cleanups = append(db.cleanups, func() { mvcc.Delete(table.file) })
	return db.conn.Exec(fmt.Sprintf("ATTACH 'file:/%s?vfs=mvcc' AS %[2]s; PRAGMA %[2]s.page_size=%[3]d; PRAGMA %[2]s.cache_size=200", table.file, table.schema, pageBytes))
}

func (db *database) snapshot(table *builtTable) error {
	if table.file == "" {
		return nil
	}
	text, err := db.single("PRAGMA " + table.schema + ".page_count")
	pages, _ := strconv.Atoi(text)
	table.image.file, table.bytes = mvcc.TakeSnapshot(table.file), pages*pageBytes
	return err
}

// indexGroups indexes the client and the columns with few values, so that the commonest follow-up, a count for each client, needs no sort.
func (db *database) indexGroups(table *builtTable, columns []Column) error {
	first := slices.IndexFunc(columns, func(column Column) bool { return column.Names != nil })
	if first < 0 {
		return nil
	}
	var keys strings.Builder
	keys.WriteString(typed.Quote(columns[first].Name) + " COLLATE NOCASE")
	for _, column := range columns {
		if column.Set != Any {
			keys.WriteString(", " + typed.Quote(column.Name) + " COLLATE NOCASE")
		} else if column.Type == Boolean {
			keys.WriteString(", " + typed.Quote(column.Name))
		}
	}
	// With statistics, SQLite skips from client to client when the SQL filters on the next key.
	return db.conn.Exec(fmt.Sprintf(`CREATE INDEX %s."groups of rows" ON %s(%s); ANALYZE %[1]s`, table.schema, typed.Quote(table.Name), keys.String()))
}

// index builds the program's indexes. Those on plain columns are kept with their table; the others may depend on the zone.
func (db *database) index(program *typed.Program) error {
	for _, table := range db.tables {
		for _, computed := range []bool{false, true} {
			before := len(table.indexes)
			for _, index := range program.Indexes {
				if index.Table != table.Name || index.Computed != computed || slices.Contains(table.indexes, index.Keys) {
					continue
				}
				// An index only speeds things up, and SQLite refuses some expressions in one.
				err := db.conn.Exec(fmt.Sprintf(`CREATE INDEX %s."index %d of %s" ON %s(%s)`,
					table.schema, len(table.indexes), strings.ReplaceAll(table.Name, `"`, ""), typed.Quote(table.Name), index.Keys))
				if err == nil {
					table.indexes = append(slices.Clip(table.indexes), index.Keys)
				} else if !computed || db.ctx.Err() != nil {
					return err
				}
			}
			if len(table.indexes) > before {
				if err := db.finishIndexes(table, !computed); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// finishIndexes analyses a table's new indexes, and charges their bytes to the budget.
func (db *database) finishIndexes(table *builtTable, keep bool) error {
	// Without statistics, the planner would think an index of few values as good as one of ids.
	if err := db.conn.Exec("PRAGMA analysis_limit=1000; ANALYZE " + table.schema); err != nil {
		return err
	}
	before := table.bytes
	if err := db.snapshot(table); err != nil {
		return err
	}
	claim := db.runner.budget.Claim(db.caller.Tenant)
	db.cleanups = append(db.cleanups, claim.Release)
	err := claim.Grow(table.bytes - before)
	if err == nil && keep && table.kept != nil {
		db.runner.kept.extend(table.kept, table.image)
	}
	return err
}

func (db *database) nulls(reads map[string]*typed.Read) map[string]map[string]int {
	nulls := map[string]map[string]int{}
	for name, table := range db.tables {
		if nulls[name] = map[string]int{}; !table.partial {
			for _, column := range pick(table.Columns, reads[name].Columns) {
				nulls[name][column.Name] = table.facts[column.Name].Nulls
			}
		}
	}
	return nulls
}
