package sheet

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// A row that may be a total, a footer or a setting, but is not surely one, stays a record. This file names those rows.

// doubts holds the first reason that was given for each line.
type doubts map[int]namedLine

func (d doubts) add(r row, why string) {
	if !d.has(r) {
		d[r.line] = namedLine{r.line, why, r.firstText()}
	}
}

func (d doubts) has(r row) bool { return d[r.line].why != "" }

// unlikeRecords names the rows that were kept although they do not look like the others.
func (b *body) unlikeRecords(columns []*cellColumn) []string {
	named := doubts{}
	b.nameApart(named)
	var records shape
	records.add(b.rows)
	b.nameSums(named, &records, columns)
	b.nameAfterTotal(named)
	b.nameLabels(named, &records)
	b.nameTail(named)
	b.nameSwallowing(named, len(columns))
	var lines lineList
	for _, line := range named {
		lines = append(lines, line)
	}
	return lines.texts()
}

// nameSwallowing names the rows whose lines would each be a whole record but for a quote, as when a later 24" closes one that was left open.
func (b *body) nameSwallowing(named doubts, width int) {
	for _, next := range b.rows {
		for position, c := range next.cells {
			if width < 2 || !strings.Contains(c.text, "\n") {
				continue
			}
			for _, separator := range []string{",", ";", "\t"} {
				whole := strings.Repeat(separator, position) + c.text + strings.Repeat(separator, max(width-1-position, 0))
				if !slices.ContainsFunc(strings.Split(whole, "\n"), func(line string) bool { return strings.Count(line, separator) != width-1 }) {
					named.add(next, "a quote may have joined several records into it")
				}
			}
		}
	}
}

// runningSums holds at each index the sum of a column's rows above it, and how many of them are not zero.
type runningSums []struct {
	sum   float64
	terms int
}

func runningSumsOf(column *cellColumn) runningSums {
	sums, inUse := make(runningSums, len(column.readings)+1), column.convention()
	inUse[0] = inUse[0] || !inUse[1]
	for i, read := range column.readings {
		sums[i+1] = sums[i]
		if text := read.by(inUse); text != "" && text != "0" {
			value, _ := strconv.ParseFloat(text, 64)
			sums[i+1].sum += value
			sums[i+1].terms++
		}
	}
	return sums
}

func (s runningSums) value(row int) float64 { return s[row+1].sum - s[row].sum }

// adds reports whether a row's number is the sum of the rows from start up to end, of which at least the fewest have one.
func (s runningSums) adds(row, start, end, fewest int) bool {
	const cent, mostShare = 0.01, 0.001
	terms, value := s[end].terms-s[start].terms, s.value(row)
	return terms >= fewest && value != 0 && math.Abs(s[end].sum-s[start].sum-value) <= min(cent*float64(terms), mostShare*math.Abs(value))
}

const whySum = "its number is the sum of other rows"

// isTelling reports whether a number is unlikely to equal a sum by chance: it is neither small nor a power of two.
func isTelling(value float64) bool {
	const smallest = 20
	fraction, _ := math.Frexp(math.Abs(value))
	return math.Abs(value) >= smallest && fraction != 0.5
}

// nameSums names the rows whose number is the sum of those above: of all, or of those since the last total.
// A row that lacks something may also be the sum of any run of rows next to it.
func (b *body) nameSums(named doubts, records *shape, columns []*cellColumn) {
	const longestRun, mostColumns = 100, 24
	var numbers []runningSums
	for _, column := range slices.Backward(columns) {
		if column.kind == Number && len(numbers) < mostColumns {
			numbers = append(numbers, runningSumsOf(column))
		}
	}
	// Counts such as 1, 1, 2 and sizes such as 16, 16, 32 add up by chance, so they need another number that adds up too.
	adds := func(row, start, end, fewest int) bool {
		matches, others := 0, 0
		for _, column := range numbers {
			if column.adds(row, start, end, fewest) {
				if matches++; isTelling(column.value(row)) && (others == 0 || end-start > 2) {
					return true
				}
			} else if column.value(row) != 0 {
				others++
			}
		}
		return matches > 1 && matches > others
	}
	b.nameGroupSums(named, numbers)
	b.nameGross(named, numbers)
	since, found := 0, 0
	for i, next := range b.rows {
		isSum := adds(i, 0, i, 2+min(found, 1)) || adds(i, since, i, 2) || i == 0 && adds(0, 1, len(b.rows), 2)
		for _, column := range numbers { // a grand total, below subtotals that were kept
			isSum = isSum || found > 1 && i == len(b.rows)-1 && column.value(i) != 0 && math.Abs(column[i].sum-2*column.value(i)) < 0.01
		}
		if !isSum && len(numbers) > 0 && records.lacks(next) && next.filled()-next.figures() <= 1 {
			for run := 2; run <= longestRun && !isSum; run++ {
				isSum = run <= i && adds(i, i-run, i, 2) || i+run < len(b.rows) && adds(i, i+1, i+1+run, 2)
			}
			isSum = isSum || found > 0 && i == since+1 && adds(i, since, i, 1)
		}
		if isSum || named[next.line].why == whySum {
			named.add(next, whySum)
			since, found = i+1, found+1
		}
	}
}

// nameGroupSums names the last row of each run that has the same first cell, if in most runs it is the sum of the others.
func (b *body) nameGroupSums(named doubts, numbers []runningSums) {
	for _, column := range numbers {
		var sums []row
		runs, hasSeveral := 0, false
		for start, end := 0, 0; start < len(b.rows); start = end + 1 {
			for end = start; end+1 < len(b.rows) && b.rows[end+1].at(0).text == b.rows[start].at(0).text; {
				end++
			}
			if runs++; column.adds(end, start, end, 1) {
				sums, hasSeveral = append(sums, b.rows[end]), hasSeveral || column.adds(end, start, end, 2)
			}
		}
		for i := 0; i < len(sums) && hasSeveral && len(sums) > 1 && len(sums)*3 >= runs*2; i++ {
			named.add(sums[i], whySum)
		}
	}
}

// nameGross names a last row that is a label and a little more than the sum above it, as a total with tax is.
func (b *body) nameGross(named doubts, numbers []runningSums) {
	const fewest, mostTax = 3, 1.3
	last := len(b.rows) - 1
	if len(numbers) == 0 || last < fewest || !b.rows[last].isPair() {
		return
	}
	above, value := numbers[0][last], numbers[0].value(last)
	if above.terms >= fewest && isTelling(value) && above.sum+0.01 < value && value <= above.sum*mostTax {
		named.add(b.rows[last], "its number could be the sum above with tax")
	}
}

// nameAfterTotal names the rows below the last total. Of a long run, which is likely more records, it names the first.
func (b *body) nameAfterTotal(named doubts) {
	first := slices.IndexFunc(b.rows, func(r row) bool { return r.line > b.lastTotal })
	if b.lastTotal == 0 || first < 0 {
		return
	}
	if len(b.rows)-first > maxFooterRows {
		named.add(b.rows[first], "below the last total, as are all the rows after it")
		return
	}
	for _, next := range b.rows[first:] {
		named.add(next, "below the last total")
	}
}

// nameLabels names the rows that are a label, with or without figures, and stand out by their shape or by that label.
// In a table of only names and amounts, the label is all that there is to go by.
func (b *body) nameLabels(named doubts, records *shape) {
	usual := 0
	for position := range records.columns {
		if records.isUsual(position) {
			usual++
		}
	}
	for i, next := range b.rows {
		isLast, isShort := i > 0 && i >= len(b.rows)-maxFootRows, records.lacks(next)
		switch {
		case b.inputs[next.line] && len(next.formulas) == 0 && i > 1:
			named.add(next, "the formulas of other rows use its value")
		case next.filled() == 1 && isShort && (usual > 2 || records.missing(next) > 0):
			named.add(next, "only one cell")
		case i == len(b.rows)-1 && i > 1 && next.filled() == 1 && strings.HasSuffix(next.firstText(), ": "+strconv.Itoa(i)):
			named.add(next, "it could be the count of the rows above")
		case !isLast && !isShort, next.figures() == 0:
		case isShort && usual > 2 && next.isPair() && records.missing(next) > 0:
			named.add(next, "only a label and a number")
		case isShort && slices.ContainsFunc(next.cells, func(c cell) bool { return namesTotal(c.text) }),
			isLast && next.isPair() && (namesTotal(next.firstText()) || next.isLabelled(taxWords+" balance due rate markup margin ")):
			named.add(next, "labelled like a total, a tax or a rate")
		}
	}
}

// nameTail names the last rows if each lacks something that nearly all the records above them have.
func (b *body) nameTail(named doubts) {
	var records shape
	from := max(0, len(b.rows)-maxFooterRows)
	for i, next := range b.rows {
		if tail := b.rows[i:]; i > 0 && i >= from && !slices.ContainsFunc(tail, func(r row) bool {
			// The first few records may have a remark at their end by chance.
			isWeak := (i < 2 || len(tail) > i) && records.missing(r) < 2 && len(r.cells) < len(records.columns)
			return (records.missing(r) == 0 || isWeak) && !named.has(r)
		}) {
			for _, r := range tail {
				named.add(r, "at the end, and without cells that the records above have")
			}
			return
		}
		if !named.has(next) {
			records.add(b.rows[i : i+1])
		}
	}
}
