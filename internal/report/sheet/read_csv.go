package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/value/text"
)

// readDelimited reads CSV with any of the usual separators, and a Markdown table.
func readDelimited(data []byte) (*grid, error) {
	var decoded strings.Builder
	decoded.Grow(len(data))
	if _, err := io.Copy(&decoded, text.NewReader(bytes.NewReader(data))); err != nil || !utf8.ValidString(decoded.String()) || strings.ContainsRune(decoded.String(), 0) {
		return nil, fault.Invalid("The file is neither a workbook nor Unicode text.").Then(`Save it as .xlsx, or as "CSV UTF-8".`)
	}
	return readLines(strings.ReplaceAll(strings.ReplaceAll(strings.TrimSuffix(decoded.String(), "\x1a"), "\r\n", "\n"), "\r", "\n"))
}

func readLines(text string) (*grid, error) {
	text = strings.ReplaceAll(text, "\n\uFEFF", "\n") // files that were joined each keep their byte order mark
	var separator rune
	if first, rest, _ := strings.Cut(text, "\n"); len(first) == len("sep=;") && strings.EqualFold(first[:4], "sep=") { // Excel's hint
		separator, text = rune(first[4]), "\n"+rest
	} else {
		separator = guessSeparator(text)
	}
	cells := &grid{separator: separator}
	return cells, eachRecord(text, separator, func(line, indent int, fields []string) error {
		if isDecoration(fields, separator) {
			return nil
		}
		record := make([]cell, len(fields))
		for i, field := range fields {
			if separator == '|' {
				field = withoutMarkdown(field)
			}
			record[i].text = plainText(field)
		}
		return cells.add(row{line: line, cells: record, fields: len(fields), isIndented: indent > 0})
	})
}

// isDecoration recognises the fence round pasted rows, and the rule that Markdown, PowerShell or sqlcmd puts under a header.
func isDecoration(fields []string, separator rune) bool {
	isRule := strings.HasPrefix(fields[0], "---") && strings.Trim(strings.Join(fields, ""), "- ") == ""
	return isRule || len(fields) == 1 && strings.HasPrefix(fields[0], "```") || separator == '|' && strings.Trim(strings.Join(fields, ""), "-: ") == ""
}

// withoutMarkdown takes the marks off a cell that is all bold or all code.
func withoutMarkdown(field string) string {
	field = strings.TrimSpace(field)
	for _, mark := range []string{"**", "`"} {
		if parts := strings.Split(field, mark); len(parts) == 3 && parts[0]+parts[2] == "" && parts[1] != "" {
			field = parts[1]
		}
	}
	return field
}

// plainText undoes the two ways in which exports make Excel keep text as text: '=1 and ="007".
func plainText(field string) string {
	if inner, isFormula := strings.CutPrefix(field, `="`); isFormula && strings.Index(inner, `"`) == len(inner)-1 && inner != "" {
		return inner[:len(inner)-1]
	}
	return unguardFormula(field)
}

// eachRecord allows a quote inside a field, as in 27" monitor, but not a quoted field that swallows the lines after it.
func eachRecord(text string, separator rune, use func(line, indent int, fields []string) error) error {
	newReader := func(text string) *csv.Reader {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace, reader.ReuseRecord = separator, -1, separator != '\t', true
		return reader
	}
	reader := newReader(text)
	reader.LazyQuotes = true
	for start := int64(0); ; start = reader.InputOffset() {
		fields, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fault.Invalid("The file is not CSV: %v.", err)
		}
		line, column := reader.FieldPos(0)
		if slices.ContainsFunc(fields, func(field string) bool { return strings.Contains(field, "\n") }) {
			if _, err := newReader(text[start:reader.InputOffset()]).Read(); errors.Is(err, csv.ErrQuote) {
				return fault.Invalid("Line %d opens a quote that is not closed.", line).Then("Mend that line, or save the file as .xlsx.")
			}
		}
		if err := use(line, column-1, fields); err != nil {
			return err
		}
	}
}

// guessSeparator picks the one that cuts the most of the first lines into the same number of fields.
// A comma loses a tie, since it also stands in numbers and names.
func guessSeparator(text string) rune {
	const sampledBytes = 64 << 10
	best, bestScore := ',', 0
	for _, separator := range "\t;|," {
		widths := map[int]int{}
		// A wrong separator, or the end of the sample, may break a quote. The lines before it still count.
		_ = eachRecord(text[:min(len(text), sampledBytes)], separator, func(_, _ int, fields []string) error {
			widths[len(fields)]++
			return nil
		})
		score := 0
		for width, lines := range widths {
			if width > 1 && lines*2 >= widths[1] {
				score = max(score, lines)
			}
		}
		if score > bestScore {
			best, bestScore = separator, score
		}
	}
	if best == ',' && isListOfNames(text[:min(len(text), sampledBytes)]) {
		return '\t'
	}
	return best
}

// isListOfNames recognises one column whose commas belong to its values, as in "Acme, LLC" or "Ng, Zoë".
// Either few lines have one, or they stand under a single heading.
func isListOfNames(text string) bool {
	whole, cut := 0, 0
	for line := range strings.Lines(text) {
		switch commas := strings.Count(line, ","); {
		case strings.TrimSpace(line) == "":
		case commas == 0:
			whole++
		case whole == 0 || commas > strings.Count(line, ", "):
			return false
		default:
			cut++
		}
	}
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	second, _, _ := strings.Cut(strings.TrimSpace(rest), "\n")
	return whole > cut || isHeading(first) && !slices.ContainsFunc(strings.Split(second, ","), isHeading)
}
