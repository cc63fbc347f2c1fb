package sheet

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"scalepad-mcp/internal/fault"
)

// walk streams a part. It calls start and end for each element, and gives end the text inside a cell, a formula or a shared string.
func (b *workbook) walk(part string, start func(xml.StartElement) error, end func(name string, text []byte) error) error {
	file, err := b.open(part)
	if err != nil {
		return err
	}
	defer file.Close()
	decoder := xml.NewDecoder(file)
	var text []byte
	depth, inText, inPronunciation := 0, false, false
	for err == nil {
		var token xml.Token
		switch token, err = decoder.RawToken(); token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			if depth++; name == "c" || name == "si" {
				text = text[:0]
			}
			inText, inPronunciation = name == "v" || name == "t" || name == "f", inPronunciation || name == "rPh"
			err = start(token)
		case xml.CharData:
			if inText && !inPronunciation {
				text = append(text, token...)
			}
		case xml.EndElement:
			depth, inText, inPronunciation = depth-1, false, inPronunciation && token.Name.Local != "rPh"
			if err = end(token.Name.Local, text); token.Name.Local == "f" {
				text = text[:0]
			}
		}
	}
	if errors.Is(err, io.EOF) && depth == 0 {
		return nil
	}
	return err
}

func attribute(element xml.StartElement, name string) string {
	for _, next := range element.Attr {
		if next.Name.Local == name {
			return next.Value
		}
	}
	return ""
}

func (b *workbook) readStrings(part string) error {
	return b.walk(part, func(xml.StartElement) error { return nil }, func(name string, text []byte) error {
		if name == "si" {
			b.strings = append(b.strings, unescaped(string(text)))
		}
		if len(b.strings) > 2*MaxCells { // they serve every sheet
			return errTooManyCells()
		}
		return nil
	})
}

var escapePattern = lazyPatterns(`_x[0-9A-Fa-f]{4}_`)

// unescaped decodes the form in which a workbook writes a character that XML cannot hold, such as _x000D_.
func unescaped(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapePattern()[0].ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return string(rune(code))
	})
}

// sheetReader turns a sheet's elements into a grid. Rows and cells may leave out their addresses, and then follow the one before.
type sheetReader struct {
	*workbook
	grid *grid
	row  row

	formulas *formulaReader
	shared   map[string]*expression // a formula that is filled down or across is written only in its first cell

	// These describe the cell that is being read.
	column               int
	kind, style, shareID string
	hasFormula, hasValue bool
}

func (b *workbook) readSheet(sheet sheetEntry) (*grid, error) {
	reader := &sheetReader{workbook: b, grid: &grid{}, formulas: b.formulaReader(sheet), shared: map[string]*expression{}}
	return reader.grid, b.walk(sheet.part, reader.start, reader.end)
}

func (r *sheetReader) start(element xml.StartElement) (err error) {
	switch element.Name.Local {
	case "row":
		line, _ := strconv.Atoi(attribute(element, "r"))
		isHidden, _ := strconv.ParseBool(attribute(element, "hidden"))
		r.row, r.column = row{line: cmp.Or(line, r.row.line+1), cells: r.row.cells[:0], isHidden: isHidden}, 0
	case "c":
		r.column, r.kind, r.style, r.hasFormula, r.hasValue = r.column+1, attribute(element, "t"), attribute(element, "s"), false, false
		if letters := strings.TrimRight(attribute(element, "r"), "0123456789"); letters != "" {
			r.column, err = excelize.ColumnNameToNumber(letters)
		}
	case "f":
		r.hasFormula, r.shareID = true, attribute(element, "si")
	case "v", "is":
		r.hasValue = true
	case "mergeCell":
		err = r.grid.unmerge(attribute(element, "ref"))
	}
	return err
}

func (r *sheetReader) end(name string, text []byte) error {
	switch {
	case name == "row":
		whole := r.row
		whole.cells = slices.Clone(whole.cells)
		return r.grid.add(whole)
	case name == "f":
		r.keepFormula(string(text))
		return nil
	case name != "c":
		return nil
	case len(text) == 0:
		// A program that writes a formula may leave its result for a spreadsheet to work out.
		if isEmptyText := r.hasValue && r.kind == "str"; r.hasFormula && !isEmptyText && r.grid.unreadable == nil {
			address, _ := excelize.CoordinatesToCellName(r.column, r.row.line)
			r.grid.unreadable = fault.Invalid("Cell %s holds a formula with no result.", address).Then("Open the workbook in a spreadsheet program, and save it again.")
		}
		return nil
	case r.column < 1 || r.column > MaxColumns:
		return errTooManyCells()
	}
	value, err := r.value(string(text))
	value.isResult, value.isUnverified = r.hasFormula, r.hasFormula && r.wantsRecalculation
	r.row.hasTypedFigure = r.row.hasTypedFigure || value.plain && !r.hasFormula
	r.row.set(r.column-1, value)
	return err
}

func (r *sheetReader) keepFormula(text string) {
	read := r.shared[r.shareID]
	if text != "" {
		if read = r.formulas.read(text, place{line: r.row.line, position: r.column - 1}); r.shareID != "" {
			r.shared[r.shareID] = read
		}
	}
	if read != nil && len(read.references) > 0 && r.column > 0 && len(r.row.formulas) < MaxColumns {
		r.row.formulas = append(r.row.formulas, formula{read, r.column - 1})
	}
}

func (r *sheetReader) value(raw string) (cell, error) {
	switch r.kind {
	case "s":
		position, err := strconv.Atoi(strings.TrimSpace(raw))
		if err != nil || position < 0 || position >= len(r.strings) {
			return cell{}, errors.New("a cell refers to a string that the workbook lacks")
		}
		return cell{text: r.strings[position]}, nil
	case "b":
		return cell{text: strconv.FormatBool(raw == "1" || raw == "true")}, nil
	case "", "n":
		var format numberFormat
		if style, _ := strconv.Atoi(r.style); 0 <= style && style < len(r.formats) {
			format = r.formats[style]
		}
		return format.cell(raw, r.from1904), nil
	default:
		return cell{text: unescaped(raw)}, nil
	}
}

// unmerge repeats a merged area's value down its first column, as for a client's name beside its devices.
// An area that lies across an otherwise empty row names the rows below it.
func (g *grid) unmerge(area string) error {
	from, to, _ := strings.Cut(area, ":")
	column, top, _ := excelize.CellNameToCoordinates(from)
	lastColumn, bottom, _ := excelize.CellNameToCoordinates(to)
	first, found := slices.BinarySearchFunc(g.rows, top, func(r row, line int) int { return r.line - line })
	if !found || column < 1 || g.rows[first].at(column-1).text == "" {
		return nil
	}
	g.rows[first].namesGroup = lastColumn > column && g.rows[first].filled() == 1
	copied := g.rows[first].at(column - 1)
	copied.isCopy = true
	for i := first + 1; i < len(g.rows) && g.rows[i].line <= bottom; i++ {
		g.rows[i].set(column-1, copied)
		if g.filledDown++; g.filledDown > MaxCells {
			return errTooManyCells()
		}
	}
	return nil
}
