package sqldb

import (
	"encoding/json"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/query/sqldb/typed"
	"scalepad-mcp/internal/value/jsonvalue"
)

// Table is a named set of rows.
type Table = typed.Table

// Column is one of a table's columns.
type Column = typed.Column

// Type says what a column's values mean.
type Type = typed.Type

// Set says what is known of a column's values.
type Set = typed.Set

// Null says what a null in a column stands for.
type Null = typed.Null

// Varied describes a column that holds values of different fields.
type Varied = typed.Varied

// Gap is a part of a table that is not known for some clients.
type Gap = typed.Gap

// Client is a client in a Gap.
type Client = typed.Client

// The types of a column.
const (
	ID      = typed.ID
	Text    = typed.Text
	Day     = typed.Day
	Moment  = typed.Moment
	Time    = typed.Time
	Integer = typed.Integer
	Number  = typed.Number
	Money   = typed.Money
	Boolean = typed.Boolean
	JSON    = typed.JSON
)

// The kinds of set.
const (
	Any      = typed.Any
	Closed   = typed.Closed
	Observed = typed.Observed
)

// IsReserved reports whether a table's name belongs to SQLite.
func IsReserved(table string) bool { return typed.IsReserved(table) }

// Cell turns a Go value into one that Table.Rows can yield. The zero time is null, and a slice or map is JSON.
func Cell(value any) gjson.Result {
	switch value := value.(type) {
	case nil:
		return gjson.Result{}
	case gjson.Result:
		return value
	case string:
		return gjson.Result{Type: gjson.String, Str: value}
	case bool:
		return gjson.Parse(strconv.FormatBool(value))
	case int:
		return Cell(int64(value))
	case int64:
		return gjson.Result{Type: gjson.Number, Raw: strconv.FormatInt(value, 10), Num: float64(value)}
	case float64:
		return gjson.Result{Type: gjson.Number, Raw: strconv.FormatFloat(value, 'f', -1, 64), Num: value}
	case json.Number:
		return gjson.Parse(string(value))
	case time.Time:
		if value.IsZero() {
			return gjson.Result{}
		}
		return Cell(value.UTC().Format(time.RFC3339))
	default:
		return gjson.ParseBytes(jsonvalue.Encode(value))
	}
}
