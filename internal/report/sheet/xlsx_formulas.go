package sheet

import (
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// This file reads which cells of its own sheet a formula refers to. xlsx_summary.go decides what that makes of its row.

// formula is a cell's formula.
type formula struct {
	*expression
	position int
}

// expression is a formula as it is written. The cells that it is filled into share it.
type expression struct {
	origin     place  // the cell that it was written for
	shape      string // its text without digits, which stays the same when it is filled down
	references []reference

	aggregates bool // it calls a function such as SUM or COUNTIF
	looksUp    bool // it calls a function such as VLOOKUP
	isTotal    bool // it does nothing but add, average or count its references
}

// place is a cell, or a whole column if line is 0. A part that is fixed with $ stays when the formula is filled.
type place struct {
	line, position           int
	fixesLine, fixesPosition bool
}

// reference is a cell or a range. Its position is unknown for an Excel table's column, and for cells that only a spreadsheet could find.
type reference struct {
	from, to place
	columns  string // of an Excel table, in lower case and in brackets
}

const unknownPosition = -1

func unknownReference(columns string) reference {
	return reference{from: place{position: unknownPosition, fixesPosition: true}, columns: columns}
}

var formulaPatterns = lazyPatterns(
	// A string, or an optional sheet and then Table1[Cost], or a word with the bracket that makes it a function.
	`"[^"]*"|(?:('(?:[^']|'')+'|[\[\]\pL\d_.]+)!)?(?:([\pL\d_.\\]*)\[((?:[^\[\]]|\[[^\[\]]*\])*)\]|([\pL\d_.$:\\]+)(\(?))`,
	`^(?:D?(?:SUM|AVERAGE|COUNT|MIN|MAX)[A-Z0-9]*|(?:MEDIAN|MODE|SUBTOTAL|AGGREGATE|PRODUCT|LARGE|SMALL|STDEV|VAR|PERCENTILE|QUARTILE)[.A-Z]*)$`,
	`(?:LOOKUP|INDEX|MATCH|OFFSET|RANK[.A-Z]*)$`,
	`^\+?(?:(?:ROUND\()?(?:(?:SUM|AVERAGE|MEDIAN|MIN|MAX|COUNTA?)\(|SUBTOTAL\(\d+,)@(?:,@)*\)(?:,\d\))?|@(?:\+@)+)$`, // @ stands for a reference
)

// formulaReader reads the formulas of one sheet.
type formulaReader struct {
	sheet       string
	otherTables map[string]bool        // the lower-case names of the Excel tables on other sheets
	names       map[string]*expression // what each defined name stands for, in lower case
}

func (b *workbook) formulaReader(sheet sheetEntry) *formulaReader {
	reader := &formulaReader{sheet: sheet.Name, otherTables: map[string]bool{}}
	for name, part := range b.tables {
		reader.otherTables[name] = part != sheet.part
	}
	// The reader has no names yet, so a name within a name is unknown and none can refer to itself.
	names, own := map[string]*expression{}, strconv.Itoa(slices.Index(b.sheets, sheet))
	for _, defined := range b.names {
		if name := strings.ToLower(defined.Name); defined.Sheet == own || defined.Sheet == "" && names[name] == nil {
			names[name] = reader.read(defined.Formula, place{})
		}
	}
	reader.names = names
	return reader
}

// maxReferences bounds the work for each cell that a formula is filled into. It is the most arguments that Excel takes.
const maxReferences = 255

func (r *formulaReader) read(text string, origin place) *expression {
	read := &expression{origin: origin, shape: strings.Map(dropping("0123456789"), text)}
	var outline strings.Builder
	end := 0
	for _, at := range formulaPatterns()[0].FindAllStringSubmatchIndex(text, 2*maxReferences) {
		part := func(i int) string { return text[max(0, at[2*i]):max(0, at[2*i+1])] }
		sheet, table, columns, word := strings.ReplaceAll(strings.Trim(part(1), "'"), "''", "'"), strings.ToLower(part(2)), strings.ToLower(part(3)), part(4)
		before := len(read.references)
		switch {
		case sheet != "" && !strings.EqualFold(sheet, r.sheet), before >= maxReferences:
		case part(5) != "":
			read.call(word)
		case word != "":
			r.refer(read, word)
		case columns != "" && !r.otherTables[table] && !strings.Contains(columns, "@") && !strings.Contains(columns, "#this row"):
			read.references = append(read.references, unknownReference("["+strings.ReplaceAll(columns, "'", "")+"]")) // an apostrophe escapes a sign such as #
		}
		if len(read.references) > before {
			outline.WriteString(text[end:at[0]] + "@")
			end = at[1]
		}
	}
	if !read.leavesRow() {
		return &expression{}
	}
	read.isTotal = formulaPatterns()[3].MatchString(strings.ReplaceAll(outline.String()+text[end:], " ", ""))
	return read
}

func (e *expression) call(function string) {
	function = strings.TrimPrefix(strings.ToUpper(function), "_XLFN.")
	e.aggregates = e.aggregates || formulaPatterns()[1].MatchString(function)
	e.looksUp = e.looksUp || formulaPatterns()[2].MatchString(function)
	if function == "INDIRECT" || strings.HasSuffix(function, "OFFSET") {
		e.references = append(e.references, unknownReference(""))
	}
}

// refer adds the cells that a word stands for: C2, C2:C5, C:C or a defined name.
func (r *formulaReader) refer(e *expression, word string) {
	first, last, isRange := strings.Cut(word, ":")
	if !isRange {
		last = first
	}
	from, isFrom := readPlace(first)
	to, isTo := readPlace(last)
	name := strings.ToLower(word)
	switch defined := r.names[name]; {
	case isFrom && isTo && (isRange || from.line > 0):
		e.references = append(e.references, reference{from: from, to: to})
	case defined != nil:
		e.references = append(e.references, defined.references...)
		e.aggregates, e.looksUp = e.aggregates || defined.aggregates, e.looksUp || defined.looksUp
	case isDigits(word[:1]) && !isRange, word[0] == '.', name == "true", name == "false", r.otherTables[name]:
	default:
		e.references = append(e.references, unknownReference(""))
	}
}

func readPlace(address string) (read place, isRead bool) {
	address, read.fixesPosition = strings.CutPrefix(address, "$")
	letters := strings.TrimRight(address, "0123456789")
	read.line, _ = strconv.Atoi(address[len(letters):])
	if letters, read.fixesLine = strings.CutSuffix(letters, "$"); letters == "" || len(letters) > len("XFD") {
		return read, false
	}
	column, err := excelize.ColumnNameToNumber(letters)
	read.position = column - 1
	return read, err == nil
}

// leavesRow is false for a formula such as =B2*C2, which says nothing about its row and is not kept.
func (e *expression) leavesRow() bool {
	return slices.ContainsFunc(e.references, func(r reference) bool {
		return r.from.line != e.origin.line || r.to.line != e.origin.line || r.from.line == 0 || r.from.fixesLine
	})
}

// span is the first and the last line of a reference, and the position of its first column. The lines are 0 for a whole column.
type span struct{ first, last, position int }

func (s span) isRange() bool { return s.first < s.last || s.last == 0 }

// spans returns what the formula refers to from the cell that it is in, on that line.
func (f formula) spans(line int, header row) []span {
	lineOf := func(p place) int {
		if p.fixesLine || p.line == 0 {
			return p.line
		}
		return p.line + line - f.origin.line
	}
	spans := make([]span, len(f.references))
	for i, next := range f.references {
		spans[i] = span{lineOf(next.from), lineOf(next.to), next.from.position}
		switch {
		case next.columns != "" && strings.HasPrefix(f.shape, "SUBTOTAL("): // an Excel table's row of totals
			spans[i].position = f.position
		case next.columns != "":
			spans[i].position = slices.IndexFunc(header.cells, func(heading cell) bool {
				return strings.Contains(next.columns, "["+strings.ToLower(strings.ReplaceAll(heading.text, "'", ""))+"]")
			})
		case !next.from.fixesPosition:
			spans[i].position += f.position - f.origin.position
		}
	}
	return spans
}
