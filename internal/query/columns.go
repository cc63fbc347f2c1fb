package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/query/sqldb"
	"scalepad-mcp/internal/scalepad/catalog"
)

const maxColumnNameLength = 120

// bareValue names the column of a record that is no object.
const bareValue = "value"

// Column is a column of the table that a read makes.
type Column struct {
	Name   string     `json:"name"`
	Type   sqldb.Type `json:"type"`
	Remark string     `json:"remark,omitempty"`
	Enum   []string   `json:"enum,omitempty"`
	Items  []string   `json:"items,omitempty"` // the fields of an array's items
}

// Columns returns the columns that the contract gives a read's table. Its records may add more.
// It returns none where the contract does not say what a record holds.
func Columns(tool *catalog.Tool) []Column {
	var columns []Column
	for _, column := range newLayout(tool, nil, nil).columns {
		if column.path != "" || column.Name != bareValue {
			columns = append(columns, column.Column)
		}
	}
	return columns
}

// layout says where the columns of a source's table come from.
type layout struct {
	columns  []column
	overflow bool // the records hold more fields than became columns
}

type column struct {
	Column
	path    string
	forEach bool // the path is in the for_each row, not in the record
}

// newLayout puts the columns of the for_each first, then the contract's, then any others that the records hold.
func newLayout(tool *catalog.Tool, forEachColumns []string, reads []*read) layout {
	var rows, records load.Shape
	for _, name := range forEachColumns {
		rows.Add(load.Field{Path: name})
	}
	promised := contractFields(tool)
	for _, field := range tool.Operation().Fields {
		if !strings.Contains(field.Path, "[]") {
			records.Add(load.Field{Path: pathOf(field)})
		}
	}
	for _, next := range reads {
		if next.row != nil {
			rows.Observe(gjson.ParseBytes(next.row))
		}
		records.Merge(next.set.Shape)
	}
	if len(records.Fields) == 0 {
		records.Add(load.Field{}) // a table needs a column
	}

	var columns []column
	for _, field := range rows.Fields {
		columns = append(columns, column{Column: describe(field, contractField{}), path: field.Path, forEach: true})
	}
	parents := load.Parents(records.Paths())
	for _, field := range records.Fields {
		contract, isPromised := promised[field.Path]
		if isPromised || !parents[field.Path] || field.Kinds&^load.Object != 0 {
			columns = append(columns, column{Column: describe(field, contract), path: field.Path})
		}
	}
	if list := tool.Operation().Records; strings.HasSuffix(list, "_ids") { // a list of bare ids, such as goal_ids
		columns = append(columns, column{Column: Column{Name: sqlName(strings.TrimSuffix(list, "s")), Type: sqldb.ID}})
	}
	renameTwins(columns)
	return layout{columns: columns, overflow: records.Overflow}
}

// contractField is what the contract says of a column.
type contractField struct {
	catalog.Field
	items []string
}

// contractFields returns them by path. The remarks on an array's items, such as their unit, become the array's.
func contractFields(tool *catalog.Tool) map[string]contractField {
	fields := map[string]contractField{}
	for _, field := range tool.Operation().Fields {
		array, item, isItem := strings.Cut(field.Path, "[]")
		if !isItem {
			fields[pathOf(field)] = contractField{Field: field}
			continue
		}
		path, item := pathOf(catalog.Field{Path: array}), strings.TrimPrefix(item, ".")
		parent := fields[path]
		parent.items = append(parent.items, item)
		if field.Remark != "" {
			parent.Remark = joinRemarks(parent.Remark, item+": "+field.Remark)
		}
		fields[path] = parent
	}
	return fields
}

func pathOf(field catalog.Field) string {
	return strings.ReplaceAll(field.Path, ".", load.Separator)
}

func describe(field load.Field, contract contractField) Column {
	name := sqlName(field.Path)
	if name == "" {
		name = bareValue
	}
	seen := field.Kinds &^ load.Blank
	described := Column{Name: name, Type: typeOf(name, seen, contract.Field), Remark: contract.Remark, Enum: contract.Enum, Items: contract.items}
	switch {
	case described.Type != sqldb.Text && described.Type != sqldb.ID, isID(name):
	case seen&(load.Date|load.Timestamp) != 0 && (contract.Format != "" || seen&load.Text == 0):
		described.Remark = joinRemarks(described.Remark, "not all of one form, so it compares as text: use date("+name+")")
	case seen&(numbers|load.HugeInteger) != 0:
		described.Remark = joinRemarks(described.Remark, "holds numbers, but compares as text: use CAST("+name+" AS REAL)")
	}
	return described
}

const numbers = load.Integer | load.LongInteger | load.Fraction

// typeOf returns a column's type. Where the records and the contract disagree the records win, as the contract is partly guessed.
func typeOf(name string, seen load.Kinds, contract catalog.Field) sqldb.Type {
	only := func(kinds load.Kinds, promised bool) bool { return seen&^kinds == 0 && (seen != 0 || promised) }
	isDecimal := strings.HasSuffix(name, "_decimal") || strings.HasSuffix(name, "_percentage") // Quoter writes these as text
	isNumeric := isDecimal || contract.Type == "number" || contract.Type == "integer"

	switch {
	case seen&(load.Array|load.Object) != 0, only(0, contract.Type == "array" || contract.Type == "object"):
		return sqldb.JSON
	case only(load.Boolean, contract.Type == "boolean"):
		return sqldb.Boolean
	case only(load.Date, contract.Format != ""), only(load.Timestamp, false):
		return sqldb.Time
	case seen&load.HugeInteger != 0, isID(name) && !only(numbers, isNumeric):
		return sqldb.ID
	case !isNumeric && !only(numbers, false):
		return sqldb.Text
	case seen&load.LongInteger == 0 && (isDecimal || contract.Type == "number" || seen&load.Fraction != 0):
		return sqldb.Number
	default:
		return sqldb.Integer
	}
}

// currencyOf returns the column that holds an amount's currency: the one nearest to it in the record.
func (l layout) currencyOf(amount column) (nearest string) {
	isAmount := amount.Type == sqldb.Number || amount.Type == sqldb.Integer
	endsIn := func(name string, suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
	}
	if !isAmount || strings.Contains(amount.Name, "score") || !endsIn(amount.Name, "amount", "subunits", "price", "cost", "total_decimal") {
		return ""
	}
	for _, other := range l.columns {
		for _, suffix := range []string{"iso_currency_code", "currency_code", "currency_code_alpha", "currency_iso", "currency"} {
			if prefix, isCurrency := strings.CutSuffix(other.Name, suffix); isCurrency && strings.HasPrefix(amount.Name, prefix) && len(other.Name) > len(nearest) {
				nearest = other.Name
			}
		}
	}
	return nearest
}

func isID(name string) bool { return name == "id" || strings.HasSuffix(name, "_id") }

// sqlName joins a path's keys with _, and replaces whatever else a bare SQL name cannot hold.
func sqlName(path string) string {
	name := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, path)
	return name[:min(len(name), maxColumnNameLength)]
}

// renameTwins handles columns of one name: the first keeps it, the others get a number, and each gets a remark that says so.
func renameTwins(columns []column) {
	first := map[string]int{}
	for i, column := range slices.Backward(columns) {
		first[strings.ToLower(column.Name)] = i
	}
	for i := range columns {
		twin, name := &columns[i], columns[i].Name
		original := first[strings.ToLower(name)]
		if original == i {
			continue
		}
		for number, taken := 2, true; taken; number++ {
			twin.Name = fmt.Sprintf("%s_%d", name, number)
			_, taken = first[strings.ToLower(twin.Name)]
		}
		first[strings.ToLower(twin.Name)] = i
		field := strings.ReplaceAll(twin.path, load.Separator, ".")
		remark := fmt.Sprintf("the record's %.*s is in %s", maxColumnNameLength, field, twin.Name)
		twin.Remark = joinRemarks(twin.Remark, remark)
		columns[original].Remark = joinRemarks(columns[original].Remark, remark)
	}
}

func joinRemarks(first, second string) string {
	if first == "" {
		return second
	}
	return first + ". " + second
}
