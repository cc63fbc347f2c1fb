package sheet

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"strconv"
	"strings"
	"time"
)

type csvEncoder struct {
	buffer bytes.Buffer
	writer *csv.Writer
	fields []string

	columns    []Column
	codeColumn string // the first with text that Excel would change into a number
}

func newCSVEncoder(columns []Column) *csvEncoder {
	encoder := &csvEncoder{columns: columns, fields: make([]string, len(columns))}
	encoder.buffer.WriteString("\uFEFF") // without a byte order mark, Excel garbles accents
	encoder.writer = csv.NewWriter(&encoder.buffer)
	encoder.writer.UseCRLF = true
	for i, column := range columns {
		encoder.fields[i] = guardFormula(column.Name)
	}
	_ = encoder.writer.Write(encoder.fields) // a write to a buffer cannot fail
	return encoder
}

func (e *csvEncoder) add(cells []any) error {
	for i, cell := range cells {
		switch cell := cell.(type) {
		case string:
			e.fields[i] = guardFormula(cell)
			if e.codeColumn == "" && len(cell) > 1 && (cell[0] == '0' || len(cell) > exactDigits) && strings.Trim(cell, "0123456789") == "" {
				e.codeColumn = e.columns[i].Name
			}
		case json.Number:
			e.fields[i] = string(cell)
		case bool:
			e.fields[i] = strings.ToUpper(strconv.FormatBool(cell))
		case day:
			e.fields[i] = time.Time(cell).Format(time.DateOnly)
		case moment:
			e.fields[i] = time.Time(cell).Format(time.DateTime)
		default:
			e.fields[i] = ""
		}
	}
	return e.writer.Write(e.fields)
}

func (e *csvEncoder) finish() ([]byte, error) {
	e.writer.Flush()
	return e.buffer.Bytes(), e.writer.Error()
}

func (e *csvEncoder) close() {}

// guardFormula puts an apostrophe before text that a spreadsheet would run as a formula.
func guardFormula(text string) string {
	if looksLikeFormula(text) {
		return "'" + text
	}
	return text
}

// unguardFormula undoes guardFormula, so that a saved file reads back as it was.
func unguardFormula(text string) string {
	if rest, guarded := strings.CutPrefix(text, "'"); guarded && looksLikeFormula(rest) {
		return rest
	}
	return text
}

func looksLikeFormula(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && strings.ContainsAny(string([]rune(text[:min(len(text), 4)])[0]), "=+-@＝＋－＠")
}
