package sheet

import (
	"bytes"
	"slices"
	"strings"
	"time"
	"unicode"
	"unique"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/spelling"
)

// Table is the rows under a file's header.
type Table struct {
	Columns []ReadColumn
	Len     int      // how many rows it has
	Skipped []string // the lines that were left out, such as a title or a row of totals
	Unlike  []string // the lines that were kept although they do not look like the other records

	// HeaderDoubt is set if the line that was taken for the header may be the first record.
	// The caller must return it, unless the user has shown that they know the headings.
	HeaderDoubt error
}

// Names returns the names of the columns.
func (t *Table) Names() []string {
	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = column.Name
	}
	return names
}

// Row returns the values of one row.
func (t *Table) Row(row int) []any {
	values := make([]any, len(t.Columns))
	for i, column := range t.Columns {
		values[i] = column.Value(row)
	}
	return values
}

// ReadColumn is a column of a file. Its name is its heading as an SQL name: "Unit Price ($)" is unit_price.
type ReadColumn struct {
	Column
	// Doubt says why the column cannot be read with certainty. Its cells are then text, and SQL that reads it must be refused.
	Doubt error
	// Note is what a reader of the column could not tell from an answer. It follows the column's name.
	Note string
	// HoldsFigures says that a column of text has dates or amounts in it.
	HoldsFigures bool
	// HoldsVersions says that a column of text has only numbers such as 7.10, which follows 7.9.
	HoldsVersions bool
	Denomination
	// Value returns one row's value, of the type that the column's Kind names.
	Value func(row int) any
}

// Options settle what a file leaves open.
type Options struct {
	Sheet   string                // of a workbook that has several
	Formats map[string]string     // by column: one of Formats
	Zone    func() *time.Location // of times that name none; called only if there is one

	Header     *bool // whether the file has one; nil to go by how it looks
	HiddenRows *bool // whether to read the rows that a workbook hides; nil to refuse if there are any
}

// The formats that a caller can give a column.
const (
	asText       = "text"
	dayFirst     = "day_first"
	monthFirst   = "month_first"
	dayNumbers   = "day_numbers" // days since 1900, as a spreadsheet writes a date that has lost its format
	decimalComma = "decimal_comma"
	decimalPoint = "decimal_point"
	groups       = "groups" // the column names each group of rows only once
)

// Formats returns the values of Options.Formats.
func Formats() []string {
	return []string{asText, dayFirst, monthFirst, dayNumbers, decimalComma, decimalPoint, groups}
}

// grid is a file's cells, before it is known which row is the header.
type grid struct {
	rows      []row // without the empty ones
	separator rune  // 0 for a workbook
	cells     int

	// These are a workbook's.
	filledDown  int      // how many cells took the value of a merged area
	otherSheets []string // that hold something, and were not read
	unreadable  error    // why this sheet cannot be read; returned only if it is the one that is chosen
}

type row struct {
	line   int // as an editor or a spreadsheet numbers it
	cells  []cell
	fields int // how many a line of CSV has, with the empty ones at its end
	block  int // counts the runs of empty lines above it, from the first record on

	isIndented bool // one of its texts begins with spaces
	isHidden   bool // by hand or by a filter
	namesGroup bool // it is surely a heading for the rows below it, as it is merged across or the header follows it

	formulas       []formula // those that refer to other rows of its sheet
	reach          reach     // the most that one of them takes from its own column
	hasTypedFigure bool      // a number or a date in it is no formula's result
	isSummary      bool      // by its formulas
}

// cell is trimmed text. A workbook's numbers and dates are in their plain form, which has only one reading.
type cell struct {
	text  string
	marks unique.Handle[marks] // zero if there are none
	plain bool

	isPercent    bool // a workbook shows it out of 100
	isCopy       bool // it took its value from the top of a merged area
	isResult     bool // of a formula
	isUnverified bool // it is a formula's result, in a workbook that asks for them all to be worked out anew
}

func (r *row) set(column int, value cell) {
	r.cells = append(r.cells, make([]cell, max(0, column+1-len(r.cells)))...)
	r.cells[column] = value
}

func (r row) at(column int) cell {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return cell{}
}

func (r row) repeats(header row) bool {
	return slices.EqualFunc(r.cells, header.cells, func(a, b cell) bool { return a.text == b.text })
}

func (g *grid) add(next row) error {
	cells := next.cells
	for i := range cells {
		next.isIndented = next.isIndented || strings.HasPrefix(cells[i].text, "  ")
		cells[i].text = strings.TrimFunc(cells[i].text, func(r rune) bool { return unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) })
		cells[i].text = withoutTextMark(cells[i].text)
	}
	for len(cells) > 0 && cells[len(cells)-1].text == "" {
		cells = cells[:len(cells)-1]
	}
	if len(cells) == 0 {
		return nil
	}
	next.cells = cells
	g.rows = append(g.rows, next)
	if g.cells += len(cells); len(g.rows) > MaxRows+maxTitleRows || len(cells) > MaxColumns || g.cells > MaxCells {
		return errTooManyCells()
	}
	return nil
}

// withoutTextMark takes off the apostrophe that makes a spreadsheet keep a code as text, as in '00123. A name such as 't Hooft keeps its own.
func withoutTextMark(text string) string {
	if code, isMarked := strings.CutPrefix(text, "'"); isMarked && strings.ContainsAny(code, "0123456789") && !strings.ContainsAny(code, "' ") {
		return code
	}
	return text
}

func errTooManyCells() error {
	return fault.New(fault.LimitExceeded, "The file is over the limit of %d rows, %d columns or %d cells.", MaxRows, MaxColumns, MaxCells).
		Then("Split it, or remove the columns that are not needed.")
}

// Read takes the content of a CSV or XLSX file, or pasted rows.
func Read(data []byte, options Options) (*Table, error) {
	var cells *grid
	var err error
	switch {
	case len(data) > MaxFileBytes:
		err = fault.New(fault.LimitExceeded, "The file is larger than the limit of %d MiB.", MaxFileBytes>>20)
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		cells, err = readWorkbook(data, options.Sheet)
	case bytes.HasPrefix(data, []byte("\xD0\xCF\x11\xE0")):
		err = fault.Invalid("The file is an old .xls workbook, or has a password.").Then("Save it as .xlsx or .csv, with no password.")
	default:
		cells, err = readDelimited(data)
	}
	if err != nil {
		return nil, err
	}
	if cells.unreadable != nil {
		return nil, cells.unreadable
	}
	body, err := findBody(cells, options.Header)
	if err != nil {
		return nil, err
	}
	return body.table(options)
}

func (b *body) table(options Options) (*Table, error) {
	columns, err := b.namedColumns(options.Formats)
	if err != nil {
		return nil, err
	}
	// Groups come first, as a filter may hide the row that names one.
	if columns, err = b.ungroup(columns); err != nil {
		return nil, err
	}
	if err := b.chooseHiddenRows(options.HiddenRows); err != nil {
		return nil, err
	}
	for _, column := range columns {
		column.rows = b.rows
		column.classify()
		column.tidyText()
		column.namesCurrencies = column.holdsCurrencies()
	}
	b.checkSpills(columns)
	b.noteAddends(columns)
	table := &Table{Skipped: append(b.otherSheets, b.skipped.texts()...), Unlike: b.unlikeRecords(columns), Len: len(b.rows), HeaderDoubt: b.headerDoubt}
	conventions, period := conventionsOf(columns, b.separator), findPeriods(columns)
	for _, column := range columns {
		denomination := column.denominate(columns, period)
		column.noteUnits(columns)
		column.noteRepeats(columns)
		read := column.read(conventions, options.Zone)
		if read.Kind == Number {
			read.Denomination = denomination
		}
		table.Columns = append(table.Columns, read)
	}
	return table, nil
}

func (b *body) namedColumns(formats map[string]string) ([]*cellColumn, error) {
	names := columnNames(b.header, b.columns)
	columns := make([]*cellColumn, len(names))
	for i, position := range b.columns {
		columns[i] = &cellColumn{name: names[i], heading: b.header.at(position).text, position: position}
	}
	for written, format := range formats {
		name, known := spelling.Match(sqlName(written), names)
		if !known {
			return nil, fault.Invalid("formats: there is no column %s; %s", jsonvalue.Quote(written), spelling.Suggest(written, names))
		}
		columns[slices.Index(names, name)].format = format
	}
	return columns, nil
}

func (r row) hidden() bool { return r.isHidden }

func (b *body) chooseHiddenRows(areWanted *bool) error {
	first := slices.IndexFunc(b.rows, row.hidden)
	if first < 0 || areWanted != nil && *areWanted {
		return nil
	}
	line, all := b.rows[first].line, len(b.rows)
	for _, next := range b.rows {
		if next.isHidden {
			b.skip(next, "hidden")
		}
	}
	if b.rows = slices.DeleteFunc(b.rows, row.hidden); areWanted != nil {
		return nil
	}
	return fault.Invalid("The sheet hides or filters out %d of its %d rows, the first on line %d.", all-len(b.rows), all, line).
		Then(`Add "hidden_rows":false to the source for the rows that the user sees, or true for all. Tell the user which.`)
}
