package sheet

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A workbook may end with a summary, such as a cost per year or totals by client. This file tells one from records by its formulas.
// A row that aggregates others and is not surely a summary stays a record, and its column's note names it.

// rangeFormula is a formula that refers to a range, a whole column or an Excel table.
type rangeFormula struct {
	text     string
	line     int // the line that the text was written for, which is above the cell if the formula was filled down
	position int
}

var summaryPatterns = lazyPatterns(
	`\b(?:D?(?:SUM|AVERAGE|COUNT|MIN|MAX)[A-Z0-9]*|(?:MEDIAN|MODE|SUBTOTAL|AGGREGATE|PRODUCT|LARGE|SMALL|STDEV|VAR|PERCENTILE|QUARTILE)[.A-Z]*)\(`,
	`(?:LOOKUP|INDEX|MATCH|OFFSET|RANK[.A-Z]*)\(`,
	`(!?)\$?\b([A-Z]{1,3})(?:(\$?)(\d+))?:\$?[A-Z]{1,3}(?:(\$?)(\d+))?\b`, // C2:C5 or C:C; with "!", of another sheet
	`([\pL\d_.\\]*)\[((?:[^\[\]]|\[[^\[\]]*\])*)\](\w*'?!)?`,              // Table1[Cost]; with "!", another workbook
)

// span is the first and the last line of a range, and the position of its first column. The lines are 0 for a whole column.
type span struct{ first, last, position int }

// spans returns the parts of this sheet that the formula on a line aggregates, apart from those within one row.
func (f rangeFormula) spans(line int, header row, otherTables []string) (spans []span) {
	patterns := summaryPatterns()
	if !patterns[0].MatchString(f.text) {
		return nil
	}
	lineOf := func(anchor, digits string) int {
		written, _ := strconv.Atoi(digits)
		if anchor == "" && digits != "" {
			return written + line - f.line
		}
		return written
	}
	for _, parts := range patterns[2].FindAllStringSubmatch(f.text, -1) {
		column, _ := excelize.ColumnNameToNumber(parts[2])
		if first, last := lineOf(parts[3], parts[4]), lineOf(parts[5], parts[6]); parts[1] == "" && (first < last || last == 0) {
			spans = append(spans, span{first, last, column - 1})
		}
	}
	for _, parts := range patterns[3].FindAllStringSubmatch(f.text, -1) {
		table, columns := strings.ToLower(parts[1]), strings.ToLower(parts[2])
		if parts[3] != "" || slices.Contains(otherTables, table) || strings.Contains(columns, "@") || strings.Contains(columns, "#this row") {
			continue
		}
		columns = "[" + strings.ReplaceAll(columns, "'", "") + "]" // an apostrophe escapes a sign such as #
		spans = append(spans, span{position: slices.IndexFunc(header.cells, func(heading cell) bool {
			return strings.Contains(columns, "["+strings.ToLower(strings.ReplaceAll(heading.text, "'", ""))+"]")
		})})
	}
	return spans
}

// isLike reports whether two formulas of a column differ only in their numbers, as they do when one is filled down.
func (f rangeFormula) isLike(other rangeFormula) bool {
	withoutDigits := dropping("0123456789")
	return f.position == other.position && strings.Map(withoutDigits, f.text) == strings.Map(withoutDigits, other.text)
}

// aggregate is a formula that aggregates other rows of its sheet.
type aggregate struct {
	rangeFormula
	spans []span
}

// aggregates returns a row's figures that aggregate other rows, unless their formulas are like the usual ones.
func (b *body) aggregates(r row, usual []rangeFormula) (found []aggregate) {
	for _, formula := range r.rangeFormulas {
		if slices.ContainsFunc(usual, formula.isLike) || !r.at(formula.position).isFigure() {
			continue
		}
		if spans := formula.spans(r.line, b.header, b.otherTables); spans != nil {
			found = append(found, aggregate{formula, spans})
		}
	}
	return found
}

// usualFormulas returns those that the records have from the top, such as a share. A running total may begin in the second record.
func usualFormulas(rows []row) (usual []rangeFormula) {
	for i, next := range rows[:min(len(rows), 2)] {
		if i == 0 || !next.hasOnlyResults() {
			usual = append(usual, next.rangeFormulas...)
		}
	}
	return usual
}

// hasOnlyResults reports whether every figure in a row comes from a formula. A figure that is stored as text counts too.
func (r row) hasOnlyResults() bool {
	return r.count(func(c cell) bool { return !c.isResult && c.isFigure() }) == 0
}

// isSummaryTitle recognises a line such as "Totals by client". Any other lone name may be a record that nobody has filled in.
func (r row) isSummaryTitle() bool {
	return r.filled() == 1 && (r.isLabelled(" totals subtotals summary breakdown by ") || isTotalWord(r.firstText()))
}

// summaryStart returns the index of the first of the last rows that aggregate the records above them, or of their title.
// It returns len(rows) if there are none, or in any doubt.
func (b *body) summaryStart(rows []row) int {
	start, usual := len(rows), usualFormulas(rows)
	for i, next := range slices.Backward(rows) {
		if !next.hasOnlyResults() {
			break
		}
		isTitle := start == i+1 && start < len(rows) && i > 0 && next.line > rows[i-1].line+1 && next.isSummaryTitle()
		if isTitle || b.aggregates(next, usual) != nil {
			start = i
		} else if next.formula == 0 { // it is not worked out from the rows above, as =C6*12 is
			break
		}
	}
	if start < 2 || start == len(rows) || !b.summarises(rows[start:], rows[start-1], usual) {
		return len(rows)
	}
	return start
}

// summarises reports whether the last rows are a summary of the records, and not more of the same.
func (b *body) summarises(summary []row, lastRecord row, usual []rangeFormula) bool {
	ofRecord, top := b.aggregates(lastRecord, nil), summary[0].line
	for _, next := range summary {
		isSure := func(formula aggregate) bool {
			return !slices.ContainsFunc(ofRecord, func(other aggregate) bool { return other.position == formula.position }) &&
				!summaryPatterns()[1].MatchString(formula.text) && // the range may serve only a lookup
				slices.ContainsFunc(formula.spans, func(s span) bool {
					isMoving := s.first < top && top <= s.last && s.last < next.line // it runs into the last rows, as in a forecast
					isAboveTable := s.last > 0 && s.last <= b.header.line
					return s.position >= 0 && !isMoving && !isAboveTable && !hasGapBetween(s.position, formula.position, b.header, lastRecord)
				})
		}
		if found := b.aggregates(next, usual); found != nil && !slices.ContainsFunc(found, isSure) {
			return false
		}
	}
	return true
}

// hasGapBetween reports whether an empty column parts two others, as it parts a table from workings beside it.
func hasGapBetween(a, b int, header, record row) bool {
	for position := max(0, min(a, b)); position <= max(a, b); position++ {
		if header.at(position).text == "" && record.at(position).text == "" {
			return true
		}
	}
	return false
}

// aggregateNotes returns a note, by position, for each column in which some records aggregate other rows and the first do not.
func (b *body) aggregateNotes() map[int]string {
	lines, usual := map[int][]string{}, usualFormulas(b.rows)
	for _, next := range b.rows {
		for _, formula := range b.aggregates(next, usual) {
			switch named := lines[formula.position]; {
			case len(named) < maxSkippedShown:
				lines[formula.position] = append(named, fmt.Sprint("line ", next.line))
			case len(named) == maxSkippedShown:
				lines[formula.position] = append(named, "and more")
			}
		}
	}
	notes := map[int]string{}
	for position, named := range lines {
		notes[position] = "has a formula over other rows (" + strings.Join(named, ", ") + "), which was read as a record but may be a summary that a sum counts twice"
	}
	return notes
}
