package sheet

import (
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A workbook may end with a summary, such as a cost per year or totals by client. This file tells one from records by its formulas.

// rangeFormula is a formula that refers to a range or to an Excel table. Only those of the last rows are ever parsed.
type rangeFormula struct {
	text     string
	line     int // the line that the text was written for, which is above the cell if the formula was filled down
	position int
}

var summaryPatterns = lazyPatterns(
	`\b(?:SUM|AVERAGE|COUNT|MEDIAN|MIN|MAX|SUBTOTAL)[A-Z]*\(`,
	`!|@|#This Row|(?:LOOKUP|INDEX|MATCH|OFFSET|RANK[.A-Z]*)\(`, // another sheet, or a value for this row alone
	`\b([A-Z]{1,3})(\$?)(\d+):\$?[A-Z]{1,3}(\$?)(\d+)\b`,
	`^SUM\([^\[\]]+\[[^\[\]]+\]\)$`,
)

// span is the first and the last line of a range, and the position of its first column.
type span struct{ first, last, position int }

// spans returns the ranges that the formula aggregates. It returns none unless each is several rows above the line.
func (f rangeFormula) spans(line int) (spans []span) {
	patterns := summaryPatterns()
	if !patterns[0].MatchString(f.text) || patterns[1].MatchString(f.text) {
		return nil
	}
	for _, parts := range patterns[2].FindAllStringSubmatch(f.text, -1) {
		first, _ := strconv.Atoi(parts[3])
		last, _ := strconv.Atoi(parts[5])
		if parts[2] == "" {
			first, last = first+line-f.line, last+line-f.line
		}
		if isRunning := parts[2] != parts[4]; isRunning || first >= last || last >= line {
			return nil
		}
		column, _ := excelize.ColumnNameToNumber(parts[1])
		spans = append(spans, span{first, last, column - 1})
	}
	return spans
}

// aggregatesOtherRows is true for a running total, and false for a lookup or a sum across the formula's own row.
func (f rangeFormula) aggregatesOtherRows() bool {
	patterns, own := summaryPatterns(), strconv.Itoa(f.line)
	return patterns[0].MatchString(f.text) && (strings.Contains(f.text, "[") ||
		slices.ContainsFunc(patterns[2].FindAllStringSubmatch(f.text, -1), func(parts []string) bool { return parts[3] != own || parts[5] != own }))
}

// sumsTable recognises SUM(Table1[Cost]). The table could be on any sheet, so only the result shows whether it is this one.
func (f rangeFormula) sumsTable() bool { return summaryPatterns()[3].MatchString(f.text) }

// aggregates returns the formulas of a row that has at most one label, if each of its figures aggregates rows above it.
func (r row) aggregates() []rangeFormula {
	formulas := slices.DeleteFunc(slices.Clone(r.rangeFormulas), func(f rangeFormula) bool {
		return !r.at(f.position).isFigure() || f.spans(r.line) == nil && !f.sumsTable()
	})
	if len(formulas) == 0 || len(formulas) < r.figures() || r.filled() > len(formulas)+1 {
		return nil
	}
	return formulas
}

// isSummaryTitle recognises a line such as "Totals by client". Any other lone name may be a record that nobody has filled in.
func (r row) isSummaryTitle() bool {
	return r.filled() == 1 && (r.isLabelled(" totals subtotals summary breakdown ") || strings.Contains(r.firstText(), " by ") || isTotalWord(r.firstText()))
}

// markSummary marks the last rows of a table that aggregate the records above them, and their titles. In any doubt it marks nothing.
func markSummary(rows []row, header row) {
	start := len(rows)
	for i, next := range slices.Backward(rows) {
		isTitle := start == i+1 && start < len(rows) && i > 0 && next.line > rows[i-1].line+1 && next.isSummaryTitle()
		if isTitle || next.aggregates() != nil {
			start, rows[i].isSummary = i, true
		} else if !next.isComputed() {
			break
		}
	}
	if records, summary := rows[:start], rows[start:]; len(records) < 2 || !summarises(summary, records, header) {
		for i := range summary {
			summary[i].isSummary = false
		}
	}
}

// summarises reports whether the formulas of the last rows are a summary of the records, and not more of the same.
func summarises(summary, records []row, header row) bool {
	totals, lastRecord := totalFinder{sums: map[int]*tally{}}, records[len(records)-1]
	for _, next := range summary {
		for _, formula := range next.aggregates() {
			if slices.ContainsFunc(lastRecord.rangeFormulas, func(f rangeFormula) bool {
				return f.position == formula.position && f.aggregatesOtherRows()
			}) {
				return false // the records have such formulas too
			}
			if formula.sumsTable() && !totals.isSum(amountsOf(next.at(formula.position)), records, formula.position, 2) {
				return false
			}
			// A range that runs from the records into the last rows is a moving one, as in a forecast.
			if slices.ContainsFunc(formula.spans(next.line), func(s span) bool {
				return s.first < header.line || s.first < summary[0].line && s.last >= summary[0].line ||
					hasGapBetween(s.position, formula.position, header, lastRecord)
			}) {
				return false
			}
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
