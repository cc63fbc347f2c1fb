package sheet

import (
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// reach says what a formula takes from the other cells of its own column.
type reach int8

const (
	usesColumn reach = iota + 1 // as =B5*12 does
	summarisesAbove
	summarisesBelow
)

var formulaPatterns = lazyPatterns(
	`\b([A-Z]{1,3})(\$?)(\d+)\b`,
	`^(?:ROUND\()?(?:(?:SUM|AVERAGE|MEDIAN|MIN|MAX|COUNTA?)\(|SUBTOTAL\(\d+,)(?:[$A-Z]+\d+[:,]?){2,}\)(?:,\d\))?$|^[$A-Z]+\d+(?:\+[$A-Z]+\d+)+$`,
	`^SUBTOTAL\(\d+,[^\[\]]*\[[^\[\]]+\]\)$`, // the row of totals of an Excel table
)

// reachOf reads the formula of the cell at a column and a line.
func reachOf(formula string, column, line int) reach {
	patterns := formulaPatterns()
	if patterns[2].MatchString(formula) {
		return summarisesAbove
	}
	own, _ := excelize.ColumnNumberToName(column)
	if !strings.Contains(formula, own) {
		return 0
	}
	cells := patterns[0].FindAllStringSubmatch(formula, -1)
	cellsOfColumn := slices.DeleteFunc(slices.Clone(cells), func(parts []string) bool { return parts[1] != own })
	if len(cellsOfColumn) == 0 || strings.Contains(formula, "!") { // another sheet's column is not its own
		return 0
	}
	isRunning := cells[0][2] != cells[len(cells)-1][2] && !strings.HasPrefix(formula, "SUM(") // as in COUNTA(A$1:A4), which is filled down
	if len(cellsOfColumn) < len(cells) || isRunning || !patterns[1].MatchString(formula) {
		return usesColumn
	}
	if first, _ := strconv.Atoi(cells[0][3]); first > line {
		return summarisesBelow
	}
	return summarisesAbove
}

// isComputed reports whether a row holds only formulas' results and a label, as no record does.
func (r row) isComputed() bool {
	return r.formula != 0 && !r.hasTypedFigure && r.filled()-r.figures() <= 1
}

// markGroupTotals finds groups that have their name and their subtotals above their rows. A single such row is the whole table's total.
func markGroupTotals(rows []row) {
	var heads []*row
	for i, next := range rows {
		if next.formula == summarisesBelow && next.isComputed() && next.figures() < next.filled() && !namesTotal(next.firstText()) {
			heads = append(heads, &rows[i])
		}
	}
	for _, head := range heads {
		head.namesGroup = len(heads) > 1
	}
}
