package sheet

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"scalepad-mcp/internal/value/names"
)

// A row of totals would double every sum, so it is left out.

// maxGroupColumns is how many of the first columns may name a group that has a subtotal.
const maxGroupColumns = 3

// isTotal recognises a row that holds only figures and a label: "Total", "Total (USD)", or
// for a group that an earlier row names, "Acme Total" or "Total for Acme".
func (r row) isTotal(isGroup func(string) bool) bool {
	label := strings.TrimRight(r.firstText(), ": ")
	isTotal := isTotalWord(label)
	if first, rest, cut := strings.Cut(label, " "); cut && isTotalWord(first) {
		isTotal = isTotal || isGroup(strings.TrimPrefix(rest, "for ")) || strings.HasPrefix(rest, "(") || isCurrency(rest)
	}
	if at := strings.LastIndexByte(label, ' '); at > 0 && isTotalWord(label[at+1:]) {
		isTotal = isTotal || isGroup(label[:at])
	}
	return isTotal && r.figures() == r.filled()-1
}

func isTotalWord(text string) bool {
	switch names.Fold(text) {
	case "total", "totals", "subtotal", "sub-total", "grand total", "sum", "summe", "gesamt", "totaal":
		return true
	default:
		return false
	}
}

// addsUp recognises totals with no label: a row that lacks the first column, and holds only the sums of the rows above.
func (r row) addsUp(above []row) bool {
	if len(above) < 2 || r.at(0).text != "" || r.filled() >= above[0].filled() {
		return false
	}
	for position, cell := range r.cells {
		if cell.text != "" && !isSumOf(cell, above, position) {
			return false
		}
	}
	return true
}

func isSumOf(total cell, above []row, position int) bool {
	amounts := func(c cell) (values [2]float64) {
		for i, reading := range readNumber(c).readings {
			values[i], _ = strconv.ParseFloat(reading, 64) // 0 for no number
		}
		return values
	}
	rest := amounts(total)
	wanted := rest
	if wanted == [2]float64{} {
		return false
	}
	for _, next := range above {
		values := amounts(next.at(position))
		rest[0], rest[1] = rest[0]-values[0], rest[1]-values[1]
	}
	const halfCent = 0.005
	return slices.ContainsFunc([]int{0, 1}, func(i int) bool { return wanted[i] != 0 && math.Abs(rest[i]) < halfCent })
}
