package sheet

import "slices"

// This file tells a footer by its shape and its arithmetic, in any language. It finds only the sure ones; unlike.go names the doubtful.

// maxFooterRows is how many rows at the end of a table are looked at as a possible footer.
const maxFooterRows = 12

// missing counts the cells that a row leaves empty although nearly all the records fill them: nine in ten, or all but one.
func (s *shape) missing(r row) (count int) {
	for position, column := range s.columns {
		if (column.filled*10 >= s.rows*9 || s.rows > 3 && column.filled == s.rows-1) && isPlaceholder(r.at(position).text) {
			count++
		}
	}
	return count
}

// isFooterLine reports whether a row has figures and at most a label, and lacks something that records have.
// A currency's code is no second label.
func (s *shape) isFooterLine(r row) bool {
	if s.missing(r) == 0 {
		return false
	}
	return r.figures() > 0 && r.count(func(c cell) bool { return !c.isFigure() && !isPlaceholder(c.text) && !isCurrency(c.text) }) <= 1
}

// lastFigure returns the position of the rightmost column that holds figures, which is where an invoice has its amounts, or -1.
func (s *shape) lastFigure() int {
	for position, column := range slices.Backward(s.columns) {
		if column.figures*2 > s.rows {
			return position
		}
	}
	return -1
}

type footerFinder struct {
	totals  *totalFinder
	inputs  map[int]bool
	records shape
	seen    int // how many records were given to the shape
}

func (f *footerFinder) learn(records []row) {
	f.records.add(records[f.seen:])
	f.seen = len(records)
}

// endsTable reports whether no record is among the rest of the rows.
func (f *footerFinder) endsTable(rest []row) bool {
	return len(rest) <= maxFooterRows && !slices.ContainsFunc(rest, func(r row) bool { return r.filled() > 1 && !f.records.isFooterLine(r) })
}

// finds reports whether rows[i] is surely a total, or a line of the footer that a total begins.
func (f *footerFinder) finds(rows []row, i int, records []row, isAfterTotal bool) bool {
	r, rest := rows[i], rows[i:]
	if f.learn(records); len(records) == 0 || !f.records.isFooterLine(r) {
		return false
	}
	if isAfterTotal && f.endsTable(rest) && !beginsRecords(rest, records) {
		// After a subtotal, lines with only an amount may be more items, unless a total closes them.
		return !rows[i-1].isLabelled(" subtotal sub zwischensumme ") || slices.ContainsFunc(rest, func(r row) bool { return namesTotal(r.firstText()) })
	}
	position := f.records.lastFigure()
	if position < 0 || len(records) < 2 {
		return false
	}
	amount := amountsOf(r.at(position))
	if namesTotal(r.firstText()) && f.endsTable(rest) && amount[0] > 0 { // with tax, it is more than the sum; a product such as "Total Care" is less
		if sum := f.totals.tallyOf(records, position).all[0]; sum > 0 && amount[0] >= sum {
			return true
		}
	}
	const fewest = 3 // the sum of only two rows too often matches by chance
	return len(records)-f.totals.since >= fewest && isTelling(amount[0]) && r.figures() < r.filled() &&
		!slices.ContainsFunc(records[len(records)-fewest:], func(above row) bool { return amountsOf(above.at(position)) == [2]float64{} }) &&
		f.totals.isSum(amount, records, position, fewest) && r.count(func(c cell) bool { return readDate(c).isValid() }) == 0
}

// isSetting recognises a line such as "Tax rate, 8%" directly below the records: a rate where they have none, or a value that their formulas use.
func (f *footerFinder) isSetting(rest, records []row) bool {
	if len(rest) > maxFooterRows || len(records) < 2 || !rest[0].isPair() {
		return false
	}
	r := rest[0]
	last := len(r.cells) - 1
	isRate := r.cells[last].isPercentage() && f.records.isUsual(last) && f.records.columns[last].percents == 0
	return (isRate || f.inputs[r.line]) && f.records.isFooterLine(r) && f.endsTable(rest)
}
