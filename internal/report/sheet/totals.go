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
// for a group that an earlier row names, "Total for Acme" and Excel's "Acme Total" or "Acme Count".
func (r row) isTotal(groups *groupIndex) bool {
	label := strings.TrimRight(r.firstText(), ": ")
	if word, figure, cut := strings.Cut(label, ":"); cut && r.filled() == 1 && readNumber(cell{text: strings.TrimSpace(figure)}).isValid() {
		label = word // as in "Total: 12"
	}
	isTotal := isTotalWord(label)
	if first, rest, cut := strings.Cut(label, " "); cut && isTotalWord(first) {
		isTotal = isTotal || groups.isSummedBy(r, strings.TrimPrefix(rest, "for ")) || strings.HasPrefix(rest, "(") || isCurrency(rest)
	}
	if at := strings.LastIndexByte(label, ' '); at > 0 {
		switch name, last := label[:at], label[at+1:]; {
		case isTotalWord(last):
			isTotal = isTotal || name == "Grand" || groups.isSummedBy(r, name)
		case last == "Count" || last == "Average":
			isTotal = isTotal || name == "Grand" || len(groups.rowsOf(name)) > 0
		}
	}
	return isTotal && r.figures() == r.filled()-1
}

// groupIndex finds the records that bear a name. It is filled only when a row looks like a subtotal, which most files never have.
type groupIndex struct {
	*body
	byName  map[string][]int
	indexed int
}

func (g *groupIndex) rowsOf(name string) []int {
	for ; g.indexed < len(g.rows); g.indexed++ {
		cells := g.rows[g.indexed].cells
		for _, cell := range cells[:min(len(cells), maxGroupColumns)] {
			g.byName[cell.text] = append(g.byName[cell.text], g.indexed)
		}
	}
	return g.byName[name]
}

// isSummedBy reports whether a row can be the total of the group of that name.
// The total of a single record repeats its figures, so "Total Care" at another price than "Care" is a record too.
func (g *groupIndex) isSummedBy(total row, name string) bool {
	members := g.rowsOf(name)
	if len(members) != 1 {
		return len(members) > 1
	}
	only, below := g.rows[members[0]], g.rows[members[0]+1:]
	if !only.isShapedLike(total) || len(below) > 0 && below[0].figures() == below[0].filled() { // the rows below leave the name blank
		return true
	}
	for position, own := range total.cells {
		if own.isFigure() && amountsOf(own) != amountsOf(only.at(position)) {
			return false
		}
	}
	return true
}

// isShapedLike reports whether two rows have their words in the same columns, and their figures too.
func (r row) isShapedLike(other row) bool {
	return slices.EqualFunc(r.cells, other.cells, func(a, b cell) bool { return (a.text == "") == (b.text == "") && a.isFigure() == b.isFigure() })
}

func isTotalWord(text string) bool {
	switch names.Fold(text) {
	case "total", "totals", "subtotal", "sub-total", "grand total", "sum", "summe", "gesamt", "gesamtsumme", "zwischensumme", "totaal":
		return true
	default:
		return false
	}
}

// namesTotal recognises a label such as "Services subtotal" or "All clients", which a record could also bear.
func namesTotal(text string) bool {
	lower := strings.ToLower(text)
	mayBe := strings.Contains(lower, "tota") || strings.Contains(lower, "sum") || strings.Contains(lower, "gesamt") // cheaper than cutting it into words
	return mayBe && slices.ContainsFunc(wordsOf(text), isTotalWord) ||
		lower == "overall" || lower == "ytd" || strings.HasPrefix(lower, "all ") && isHeading(text[len("all "):])
}

// totalFinder recognises a row that could be a record, but whose figures are the sums of the rows above:
// of them all, or of those since the last total.
type totalFinder struct {
	since int            // how many rows stand above the last total
	sums  map[int]*tally // by position; only of the columns that were asked about, as most files have no such row
}

// tally is the running sum of a column.
type tally struct {
	rows, since  int // how many it has added, and where its section begins
	figures      int // how many of the rows hold a number
	all, section sums
}

// sums has one for each reading of the numbers, and those again without the hidden rows, which a total under a filter leaves out.
type sums [4]float64

func (f *totalFinder) finds(r row, above []row, isLast bool) bool {
	if len(above) == 0 {
		return false
	}
	previous := above[len(above)-1]
	label := slices.IndexFunc(r.cells[:min(len(r.cells), maxGroupColumns)], func(c cell) bool { return namesTotal(c.text) })
	if label < 0 && namesTotal(r.firstText()) {
		label = slices.IndexFunc(r.cells, func(c cell) bool { return c.text != "" })
	}
	hasSumFormula := r.reach == totalsAbove
	isNamed := label >= 0 || hasSumFormula
	if !isNamed && (r.at(0).text != "" || r.filled() >= previous.filled() || r.figures() < r.filled()) {
		return false
	}
	isPlain := label >= 0 && isTotalWord(strings.TrimRight(r.cells[label].text, ": "))

	// One row equals its own sum, so that shows little unless the rest of the file, or the label, does too.
	fewest := 2
	if isPlain || hasSumFormula || f.since > 0 && isNamed || label >= 0 && isSureLabel(r.cells[label].text) {
		fewest = 1
	}
	matches, misses, words := 0, 0, 0
	for position, cell := range r.cells {
		switch amounts := amountsOf(cell); {
		case position == label || cell.text == "" || hasSumFormula && cell.text == r.firstText() && !cell.isFigure():
		case f.isSum(amounts, above, position, fewest):
			matches++
		case !cell.isFigure():
			if cell.text != previous.at(position).text {
				words++
			}
		case !isNamed || math.Abs(amounts[0]) >= 1 || amounts == [2]float64{}: // a share, such as a margin, is never added up
			misses++
		}
	}
	switch {
	case matches == 0:
		return false
	case isPlain && r.cells[label].text == r.firstText():
		return true
	case isNamed:
		return words == 0 && matches > misses
	default: // with no label, it must stand out from a record that leaves its group blank
		return misses == 0 && (isLast || matches > 1 || previous.filled()-r.filled() > 1)
	}
}

// isSureLabel recognises a label that no product bears, such as "Services subtotal" or "Total due".
func isSureLabel(text string) bool {
	words := wordsOf(text)
	return slices.Contains(words, "subtotal") || !slices.ContainsFunc(words, func(word string) bool {
		return !isTotalWord(word) && !isAmong(word, " amount annual cost due invoice monthly order price quote sub ")
	})
}

// isSum reports whether a figure is the sum of at least the fewest rows. A sheet may show rounded figures and add the exact ones.
func (f *totalFinder) isSum(wanted [2]float64, above []row, position, fewest int) bool {
	if wanted == [2]float64{} {
		return false
	}
	column := f.tallyOf(above, position)
	isAmongSums := func(found sums, rows int) bool {
		for i, sum := range found {
			const halfCent, halfUnit, mostShare = 0.005, 0.5, 0.001
			total := wanted[i%len(wanted)]
			rounding := halfUnit
			if total != math.Round(total) || sum != math.Round(sum) {
				rounding = halfCent
			}
			if rows >= fewest && total != 0 && math.Abs(sum-total) <= max(halfCent, min(rounding*float64(rows+1), mostShare*math.Abs(total))) {
				return true
			}
		}
		return false
	}
	return isAmongSums(column.all, len(above)) || isAmongSums(column.section, len(above)-f.since)
}

// countsTwice reports whether the rows above add up to a multiple of a total, as they do when each group's subtotal is among them.
func (f *totalFinder) countsTwice(total row, above []row) (isMultiple bool) {
	const mostLevels = 4
	for position, cell := range total.cells {
		amounts := amountsOf(cell)
		if f.isSum(amounts, above, position, 1) {
			return false
		}
		// A row of totals may hold an average, of which the sum is a multiple too.
		for levels := 2; levels <= mostLevels && amounts != [2]float64{} && levels < f.tallyOf(above, position).figures; levels++ {
			isMultiple = isMultiple || f.isSum([2]float64{amounts[0] * float64(levels), amounts[1] * float64(levels)}, above, position, 1)
		}
	}
	return isMultiple
}

func (f *totalFinder) tallyOf(above []row, position int) *tally {
	if f.sums[position] == nil {
		f.sums[position] = &tally{}
	}
	column := f.sums[position]
	if column.since != f.since {
		column.since, column.section = f.since, sums{}
	}
	for ; column.rows < len(above); column.rows++ {
		next := above[column.rows]
		amounts := amountsOf(next.at(position))
		if readNumber(next.at(position)).isValid() {
			column.figures++
		}
		for i := range column.all {
			if i >= len(amounts) && next.isHidden {
				break
			}
			if column.all[i] += amounts[i%len(amounts)]; column.rows >= f.since {
				column.section[i] += amounts[i%len(amounts)]
			}
		}
	}
	return column
}

// amountsOf returns a cell's two readings as a number, with 0 for none. A cell that has only one gives it twice.
func amountsOf(c cell) (values [2]float64) {
	read := readNumber(c).readings
	for i := range values {
		values[i], _ = strconv.ParseFloat(read.by(convention{i == 0, i == 1}), 64)
	}
	return values
}

var rowCount = lazyPatterns(`(?i)^(?:(?:total|count|number of)\b\D*?[: ] *(\d+)(?: \pL+)?|\(?(\d+) (?:row|record|item|result|device)\(?s\)?(?: affected| found| in total)?\)?)$`)

// countsRows recognises a last line that says how many rows there are, such as "Total devices: 3" or "(3 rows affected)".
func (r row) countsRows(rows int) bool {
	var texts []string
	for _, cell := range r.cells {
		if cell.text != "" {
			texts = append(texts, cell.text)
		}
	}
	parts := rowCount()[0].FindStringSubmatch(strings.Join(texts, " "))
	return len(texts) <= 2 && rows > 1 && parts != nil && parts[1]+parts[2] == strconv.Itoa(rows)
}
