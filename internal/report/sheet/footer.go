package sheet

import (
	"math"
	"slices"
	"strings"
)

// Below a total stand tax, what is due, and statistics. This file tells those from records, by their shape and arithmetic in any language,
// and else by their English labels. It finds only the sure ones; unlike.go names the doubtful. totals.go finds the totals among the records.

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
	header  row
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

// finds reports whether rows[i] is surely a total, or a line of a footer.
func (f *footerFinder) finds(rows []row, i int, records []row, isAfterTotal bool) bool {
	return f.findsByShape(rows, i, records, isAfterTotal) || f.findsByLabel(rows[i:], records, isAfterTotal)
}

// findsByLabel is for a footer that is shaped like the records, as in a table of only names and amounts.
func (f *footerFinder) findsByLabel(rest, records []row, isAfterTotal bool) bool {
	return len(rest) == 1 && rest[0].countsRows(len(records)) ||
		len(rest) <= maxFootRows && (isAfterTotal && isFoot(rest, f.header) && !beginsRecords(rest, records) || beginsStatistics(rest, records, f.header))
}

// findsByShape recognises a line that lacks what the records have, and follows a total or holds their sum.
func (f *footerFinder) findsByShape(rows []row, i int, records []row, isAfterTotal bool) bool {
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

// maxFootRows is how many rows at the end of a table may be an invoice's subtotal, tax and total.
const maxFootRows = 6

const (
	taxWords       = " tax vat gst hst pst qst "
	chargeWords    = " shipping freight discount balance due paid payment deposit credit "
	averageWords   = " average avg mean median "
	statisticWords = averageWords + "min max minimum maximum lowest highest count "
)

// isFoot recognises what follows a table's total: tax, shipping, an average, what is due, or last lines such as "12 items".
// It is given the rows from this one to the end.
func isFoot(rest []row, header row) bool {
	r, words := rest[0], wordsOf(rest[0].firstText())
	if r.isComputed() || header.filled() > 1 && !slices.ContainsFunc(rest, func(r row) bool { return r.filled() > 1 }) {
		return true
	}
	if len(words) == 0 || r.filled() == 1 || r.figures() != r.filled()-1 {
		return false
	}
	return isAmong(words[0], averageWords) || isAmong(words[len(words)-1], taxWords) ||
		(r.filled() == 2 || len(words) == 1) && slices.ContainsFunc(words, func(word string) bool {
			return isTotalWord(word) || isAmong(word, taxWords+statisticWords+chargeWords)
		})
}

// beginsRecords reports whether the rows after a total are records, though the first has a name such as "Discount Tire".
// They are if the total stands at the top of the table, or if they have a subtotal of their own.
func beginsRecords(rest, above []row) bool {
	if len(above) == 0 {
		return !rest[0].isComputed() && !rest[0].isLabelled(averageWords)
	}
	end := slices.IndexFunc(rest, func(r row) bool { return namesTotal(r.firstText()) })
	if end < 1 || rest[end].isLabelled(taxWords+chargeWords) || rest[0].isComputed() {
		return false
	}
	return (&totalFinder{sums: map[int]*tally{}}).finds(rest[end], rest[:end], false)
}

func (r row) isLabelled(list string) bool {
	return slices.ContainsFunc(wordsOf(r.firstText()), func(word string) bool { return isAmong(word, list) })
}

// beginsStatistics reports whether the rest of a table is rows such as Min, Max and Average.
// "Average" may be a rating and "Max" a person, so one of the rows must hold the average of the records above.
func beginsStatistics(rest, above []row, header row) bool {
	for i := range rest {
		if !isFoot(rest[i:], header) {
			return false
		}
	}
	return rest[0].isLabelled(statisticWords) &&
		slices.ContainsFunc(rest, func(r row) bool { return r.isLabelled(averageWords) && r.averages(above) })
}

// averages reports whether most of a row's numbers are the mean or the median of their column, as far as they are written.
func (r row) averages(above []row) bool {
	matches := 0
	for position, own := range r.cells {
		for reading, written := range readNumber(own).readings {
			var values []float64
			for i := 0; i < len(above) && written != ""; i++ {
				if next := above[i].at(position); readNumber(next).isValid() {
					values = append(values, amountsOf(next)[reading])
				}
			}
			_, fraction, _ := strings.Cut(written, ".")
			if isAverage(amountsOf(own)[reading], values, len(fraction)) {
				matches++
				break
			}
		}
	}
	return matches*2 > r.figures()
}

func isAverage(wanted float64, values []float64, decimals int) bool {
	count, sum := len(values), 0.0
	if count < 2 {
		return false
	}
	for _, value := range values {
		sum += value
	}
	slices.Sort(values)
	const mostDecimals = 6 // beyond these, floating point blurs the sum
	rounding := 0.501 * math.Pow10(-min(decimals, mostDecimals))
	return math.Abs(sum/float64(count)-wanted) <= rounding || math.Abs((values[(count-1)/2]+values[count/2])/2-wanted) <= rounding
}
