package sqldb

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/memory"
	"scalepad-mcp/internal/query/sqldb/builtin"
	"scalepad-mcp/internal/query/sqldb/refusal"
	"scalepad-mcp/internal/query/sqldb/typed"
	"scalepad-mcp/internal/value/names"
)

// The distinct texts of a column are noted up to these bounds.
const (
	maxDistinct      = 2000
	maxDistinctBytes = 200
)

// creation gives each type an affinity, so that the id 42 equals the id "42" and "9.50" is less than "10".
// A table that is only counted gets one column without a name.
func creation(schema, table string, columns []Column) string {
	declarations := []string{`""`}
	for i, column := range columns {
		affinity := "TEXT"
		switch column.Type {
		case Integer, Boolean:
			affinity = "INTEGER"
		case Number, Money:
			affinity = "REAL"
		}
		declarations = append(declarations[:i], typed.Quote(column.Name)+" "+affinity)
	}
	return fmt.Sprintf("CREATE TABLE %s.%s(%s);", schema, typed.Quote(table), strings.Join(declarations, ","))
}

// fill builds the table with only the wanted columns, as even a null costs time in every row. A limit of 0 is none.
func (db *database) fill(table *builtTable, wanted []int, limit int, claim *memory.Claim) error {
	columns := pick(table.Columns, wanted)
	if err := db.conn.Exec("BEGIN;" + creation(table.schema, table.Name, columns)); err != nil {
		return err
	}
	insert, _, err := db.conn.Prepare(fmt.Sprintf("INSERT INTO %s.%s VALUES(?%s)", table.schema, typed.Quote(table.Name), strings.Repeat(",?", max(len(columns)-1, 0))))
	if err != nil {
		return err
	}
	defer insert.Close()

	surveys := make([]survey, len(columns))
	for i, column := range columns {
		surveys[i] = survey{typ: column.Type, Facts: typed.Facts{Plain: true, Days: true}, seen: map[string]bool{}}
	}
	bytes, claimed := 0, 0
	for row := range table.Rows(wanted) {
		if table.rows++; limit > 0 && table.rows > limit {
			table.partial = true
			break
		}
		for i, cell := range row {
			if err := surveys[i].bind(insert, i+1, cell); err != nil {
				return err
			}
			bytes += max(len(cell.Str), len(cell.Raw)) + 1
		}
		if bytes > MaxTableBytes {
			return refusal.TooCostly.New("The columns of %s that the SQL reads are over %d MiB.", table.Name, MaxTableBytes>>20).Then("Name only the columns that you need, or filter the rows.")
		}
		if bytes > claimed {
			claimed = bytes + 1<<20
			if err := claim.Resize(claimed); err != nil {
				return err
			}
		}
		if err := insert.Exec(); err != nil {
			return err
		}
	}
	table.types, table.versions, table.facts = map[string]Type{}, map[string]string{}, map[string]*typed.Facts{}
	for i, column := range columns {
		table.types[column.Name], table.versions[column.Name], table.facts[column.Name] = column.Type, column.Version, surveys[i].finish()
	}
	return db.conn.Exec("COMMIT")
}

// survey notes the facts of a column as its values go in.
type survey struct {
	typed.Facts
	typ    Type
	seen   map[string]bool
	length int // of the first moment
}

func (s *survey) bind(insert *sqlite3.Stmt, param int, cell gjson.Result) error {
	s.Rows++
	text := cell.Raw
	if cell.Type == gjson.String {
		text = cell.Str
	}
	switch {
	// A blank would come before every date and after every number.
	case cell.Type == gjson.Null, text == "" && cell.Type == gjson.String && s.typ != Text && s.typ != ID:
		s.Nulls++
		return insert.BindNull(param)
	case cell.IsBool() && s.typ == Boolean:
		return insert.BindBool(param, cell.Bool())
	}
	switch s.typ {
	case Text:
		s.noteText(text)
	case ID: // which may be a currency's code
		s.noteText(text)
		s.Plain = true
	case Day:
		text = text[:min(len(text), len(time.DateOnly))]
	case Moment, Time:
		s.noteMoment(text)
	case Integer:
		if number, err := strconv.ParseInt(text, 10, 64); err == nil {
			return insert.BindInt64(param, number)
		}
	}
	// A number goes in as its digits: the column's affinity converts them, and no float comes between.
	return insert.BindText(param, text)
}

func (s *survey) noteText(text string) {
	if !s.Many && s.seen[text] {
		return
	}
	s.Plain = s.Plain && builtin.IsPlain(text)
	if s.Many = s.Many || len(s.seen) == maxDistinct || len(text) > maxDistinctBytes; !s.Many {
		s.seen[strings.Clone(text)] = true
	}
}

func (s *survey) noteMoment(text string) {
	if s.length == 0 {
		s.length = len(text)
	}
	s.Plain = s.Plain && len(text) == s.length && strings.HasSuffix(text, "Z")
	if s.Days {
		_, s.Days = builtin.MidnightDay(text)
	}
}

func (s *survey) finish() *typed.Facts {
	facts := s.Facts
	if s.typ == Moment || s.typ == Time { // two columns compare as text only if they are spelt alike
		facts.Plain = facts.Plain && (s.length == len("2006-01-02T15:04:05Z") || s.Days && s.typ == Time)
	}
	if facts.Many {
		return &facts
	}
	folded := map[string]bool{}
	for text := range s.seen {
		if text != "" {
			facts.Values = append(facts.Values, text)
		}
		folded[names.Fold(text)] = true
	}
	slices.Sort(facts.Values)
	facts.Twins = len(folded) < len(s.seen)
	return &facts
}
