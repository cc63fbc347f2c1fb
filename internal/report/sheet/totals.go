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

// totalFinder recognises a total that has more text than its label, as in "Total,250,USD" or "Acme,Total,150".
// Such a row could be a record, so its figures must be the sums of the rows above.
type totalFinder struct {
	since  int // how many rows stand above the last total
	misses int
}

func (f *totalFinder) finds(r row, above []row) bool {
	const mostMisses, longestWord = 20, len("grand total:") // in a long list of a product named Total, the sums would take too long
	at := slices.IndexFunc(r.cells[:min(len(r.cells), maxGroupColumns)], func(c cell) bool {
		return len(c.text) <= longestWord && strings.ContainsAny(c.text, "lLmM") && isTotalWord(strings.TrimRight(c.text, ": "))
	})
	if at < 0 || f.misses == mostMisses || len(above) == 0 {
		return false
	}
	sums, others := 0, 0
	for position, cell := range r.cells {
		switch {
		case position == at || cell.text == "":
		case isSumOf(cell, above[f.since:], position) || isSumOf(cell, above, position):
			sums++
		case cell.isFigure() || cell.text != above[len(above)-1].at(position).text:
			others++
		}
	}
	if sums > 0 && (others == 0 || r.cells[at].text == r.firstText()) {
		return true
	}
	f.misses++
	return false
}

// maxFootRows is how many rows at the end of a table may be an invoice's subtotal, tax and total.
const maxFootRows = 6

// addsUp recognises totals by their figures, which are the sums of the rows above. Their label
// has the word "total" or, in the last row, they lack a label and the first column.
func (r row) addsUp(above []row, isLast bool) bool {
	isLabelled := slices.ContainsFunc(wordsOf(r.firstText()), isTotalWord)
	if len(above) < 2 || !isLabelled && (!isLast || r.at(0).text != "" || r.filled() >= above[0].filled()) {
		return false
	}
	sums := 0
	for position, cell := range r.cells {
		if cell.text != "" && isSumOf(cell, above, position) {
			sums++
		}
	}
	return sums == r.filled() || isLabelled && sums > 0 && sums == r.filled()-1
}

// isFoot recognises what follows a table's total: tax, shipping, an average, another total, or a last line such as "12 items".
func (r row) isFoot(header row, isLast bool) bool {
	isFootWord := func(word string) bool {
		return isTotalWord(word) || slices.Contains(strings.Fields("tax vat gst hst shipping freight discount balance average avg mean median min max count"), word)
	}
	return r.filled() > 1 && r.figures() == r.filled()-1 && (r.filled() == 2 || len(wordsOf(r.firstText())) == 1) &&
		slices.ContainsFunc(wordsOf(r.firstText()), isFootWord) || isLast && r.filled() == 1 && header.filled() > 1
}

func isSumOf(total cell, above []row, position int) bool {
	amounts := func(c cell) (values [2]float64) {
		for i, reading := range readNumber(c).readings {
			values[i], _ = strconv.ParseFloat(reading, 64) // 0 for no number
		}
		return values
	}
	wanted := amounts(total)
	if wanted == [2]float64{} {
		return false
	}
	var ofAll, ofShown [2]float64 // a total under a filter may count only the rows that are shown
	for _, next := range above {
		for i, value := range amounts(next.at(position)) {
			if ofAll[i] += value; !next.isHidden {
				ofShown[i] += value
			}
		}
	}
	const halfCent = 0.005
	return slices.ContainsFunc([]int{0, 1}, func(i int) bool {
		return wanted[i] != 0 && min(math.Abs(ofAll[i]-wanted[i]), math.Abs(ofShown[i]-wanted[i])) < halfCent
	})
}
