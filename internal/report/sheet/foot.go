package sheet

import (
	"math"
	"slices"
	"strings"
)

// Below a table's last record stand tax and what is due, statistics, and notes. This file tells them from records.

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

var notePatterns = lazyPatterns(
	`(?i)^\W*(?:end of (?:report|list|file)\W*$|(?:report )?(?:generated|exported|printed|prepared)(?::| by\b| (?:on|at)(?:\W*$|:|\D*\d)))`,
	`^\p{Lu}\S*(?:(?: (?:&|and|of|the|de))* [\p{Lu}\d]\S*)+$`, // as in "Bank of Ely" or "Latitude 5440"
)

// noteWords mark a note that is capitalised as a name is.
const noteWords = " confidential proprietary internal copyright note price amount page record row item device result report generated updated "

// splitNotes takes off what ends a table and is no record: lines such as "Exported by: Al", and the lone sentences that follow a gap.
func splitNotes(header row, rows []row) (table, notes []row) {
	end, hasSentence := len(rows), false
	for i := len(rows) - 1; i > 0; i-- {
		text := rows[i].firstText()
		isSignOff := rows[i].filled() <= 2 && notePatterns()[0].MatchString(text)
		isLone := header.filled() > 1 && rows[i].filled() == 1 && strings.Contains(text, " ")
		if !isSignOff && !isLone {
			break
		}
		// Lines that hold only names are records that nobody has filled in yet.
		hasSentence = hasSentence || !notePatterns()[1].MatchString(text) || strings.Contains(text, ":") || rows[i].isLabelled(noteWords)
		if followsGap := rows[i].block != rows[i-1].block; isSignOff || followsGap && hasSentence {
			end, hasSentence = i, !followsGap
		}
	}
	return rows[:end], rows[end:]
}
