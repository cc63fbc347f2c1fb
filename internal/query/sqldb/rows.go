package sqldb

import (
	"encoding/hex"
	"encoding/json"
	"math"
	"strconv"

	"github.com/ncruces/go-sqlite3"
	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/query/sqldb/typed"
)

// cursor is a statement at one of its rows.
type cursor struct {
	*sqlite3.Stmt
	types []Type
}

func (db *database) rows(program *typed.Program, each func(cursor) error) error {
	prepared, err := db.prepare(program.SQL)
	if err != nil {
		return err
	}
	defer prepared.Close()
	for prepared.Step() {
		if err := each(cursor{prepared, program.Types}); err != nil {
			return err
		}
	}
	return prepared.Err()
}

func (c cursor) values() []any {
	row := make([]any, len(c.types))
	for i := range row {
		row[i] = c.value(i)
	}
	return row
}

// bytes is about the size of the row as JSON. Call it after values, as it turns each number into text.
func (c cursor) bytes() (size int) {
	for i := range c.types {
		size += len(c.ColumnRawText(i)) + len(",")
	}
	return size
}

func (c cursor) value(column int) any {
	switch c.ColumnType(column) {
	case sqlite3.INTEGER:
		if c.types[column] == Boolean {
			return c.ColumnBool(column)
		}
		return json.Number(c.ColumnText(column))
	case sqlite3.FLOAT:
		return float(c.ColumnFloat(column))
	case sqlite3.TEXT:
		text := c.ColumnText(column)
		if c.types[column] == JSON && gjson.Parse(text).Type == gjson.JSON && gjson.Valid(text) {
			return json.RawMessage(text)
		}
		return text
	case sqlite3.BLOB:
		return hex.EncodeToString(c.ColumnRawBlob(column))
	default:
		return nil
	}
}

// float writes 15 significant digits, which a float64 always holds exactly, so that 0.1 + 0.2 is 0.3.
func float(number float64) any {
	text := strconv.FormatFloat(number, 'g', 15, 64)
	if math.IsInf(number, 0) {
		return text
	}
	return json.Number(text)
}
