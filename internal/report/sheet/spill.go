package sheet

import (
	"slices"
	"strings"

	"scalepad-mcp/internal/fault"
)

// An amount such as $1,200.00 without quotes is cut in two at its comma, and moves the rest of its row to the right.
// If the row ends in empty cells, it still fits under the header. This file finds such rows.

var spillPatterns = lazyPatterns(
	`^[-(]?([A-Z]*\p{Sc} ?|[A-Z]{3} )?-?[1-9]\d{0,2}$`,
	`^\d{3}(\.\d\d?)?\)?$`,
)

// checkSpills doubts a column that may hold the first half of an amount, and the columns after it. A format on that column settles it.
func (b *body) checkSpills(columns []*cellColumn) {
	if b.separator != ',' {
		return
	}
	for i := 0; i+1 < len(columns); i++ {
		left := columns[i]
		if left.format != "" || isCodeHeading(left.name) {
			continue
		}
		row := b.findSpill(left, columns[i+1])
		if row < 0 {
			continue
		}
		doubt := fault.Invalid("Line %d, column %s: %s,%s could be one amount that is cut in two at its comma.", b.rows[row].line, left.name, left.cell(row).text, columns[i+1].cell(row).text).
			Then(`Put quotes round it. If they are two values, add "formats":{%q:%q} to the source.`, left.name, decimalPoint)
		for _, shifted := range columns[i:] {
			shifted.doubt = doubt
		}
		return
	}
}

// findSpill returns the first row whose two cells read as one amount and do not fit their columns as two, or -1.
func (b *body) findSpill(left, right *cellColumn) int {
	patterns := spillPatterns()
	isPair := func(row int) bool {
		tail := right.cell(row).text
		return len(tail) >= len("000") && isDigits(tail[:len("000")]) && patterns[1].MatchString(tail) && patterns[0].MatchString(left.cell(row).text)
	}
	var pairs []int
	for i := range b.rows {
		if isPair(i) {
			pairs = append(pairs, i)
		}
	}
	if len(pairs) == 0 {
		return -1
	}
	// What the other rows have in the right-hand column.
	var hasText, hasWhole, hasCents bool
	for i := range b.rows {
		if next := right.cell(i); !isPlaceholder(next.text) && !isPair(i) {
			number := readNumber(next)
			isBare := number.isValid() && number.unit == "" || isDigits(next.text)
			hasText, hasWhole, hasCents = hasText || !isBare, hasWhole || isBare, hasCents || isBare && strings.Contains(next.text, ".")
		}
	}
	holdsLabels := isCodeHeading(right.name) || endsIn(right.name, labelHeadings)
	hasExactRows := slices.ContainsFunc(b.rows, func(r row) bool { return r.fields == b.header.fields })
	for _, i := range pairs {
		isSigned, endsInCents := !isDigits(strings.TrimLeft(left.cell(i).text, "-(")), strings.Contains(right.cell(i).text, ".")
		isMoney := isSigned || hasWord(moneyWords, left.words()...)
		isLong := hasExactRows && b.rows[i].fields > b.header.fields && (isMoney || !endsInCents) // "1,500.00" under Qty and Price is two values
		isOdd := hasText && !hasWhole && (endsInCents || !holdsLabels)
		if isLong || isMoney && isOdd || isSigned && (endsInCents && !hasCents && !right.expectsFractions() || right.cell(i).text[0] == '0' && !holdsLabels) {
			return i
		}
	}
	return -1
}

// expectsFractions reports whether the heading is that of an amount or of hours.
func (c *cellColumn) expectsFractions() bool {
	return hasWord(moneyWords+taxWords+" hours hrs ", c.words()...)
}
