package sheet

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"scalepad-mcp/internal/value/jsonvalue"
)

// This file tells of amounts that a plain sum gets wrong: credits without a sign, and bundles that are listed with their parts.

// noteAddends gives those notes to each column of money.
func (b *body) noteAddends(columns []*cellColumn) {
	amounts := slices.DeleteFunc(slices.Clone(columns), func(c *cellColumn) bool { return c.doubt != nil || !c.mayBeMoney() })
	if len(amounts) == 0 {
		return
	}
	sides, heads := findSides(columns), b.declaredBundles(columns)
	for _, column := range amounts {
		if slices.ContainsFunc(b.rows, func(r row) bool { return r.at(column.position).isPercentage() }) {
			continue
		}
		sums := runningSumsOf(column)
		if sides != nil {
			column.noteCredits(sides, sums)
		}
		column.noteBundles(heads, sums)
	}
}

// creditMarks are written without spaces. The short ones count only beside a debit's mark, as CR is also a country and C a grade.
const (
	creditMarks      = " credit creditnote creditmemo refund "
	shortCreditMarks = " cr c "
	debitMarks       = " debit dr db d "
)

func isMarked(text, marks string) bool {
	const longest = 16
	return len(text) <= longest && isAmong(strings.Join(wordsOf(text), ""), marks)
}

// findSides returns the column that says which rows are credits, or nil.
func findSides(columns []*cellColumn) *cellColumn {
	for _, column := range columns {
		if column.kind != Text || hasWord(" card method ", column.words()...) {
			continue
		}
		texts := column.distinct()
		has := func(marks string) bool {
			return slices.ContainsFunc(texts, func(text string) bool { return isMarked(text, marks) })
		}
		isOnlySides := !slices.ContainsFunc(texts, func(text string) bool { return !isMarked(text, creditMarks+shortCreditMarks+debitMarks) })
		isNamed := hasWord(creditMarks+" cr dc drcr crdr ", column.words()...) || column.name == "d_c" || column.name == "c_d"
		if has(creditMarks) || isOnlySides && has(shortCreditMarks) && (isNamed || has(" dr debit ")) {
			return column
		}
	}
	return nil
}

// noteCredits tells of credits that have the same sign as the other rows.
func (c *cellColumn) noteCredits(sides *cellColumn, sums runningSums) {
	credit, hasDebit := -1, false
	for i := range c.rows {
		switch value := sums.value(i); {
		case value == 0:
		case !isMarked(sides.cell(i).text, creditMarks+shortCreditMarks):
			hasDebit = hasDebit || value > 0
		case value > 0 && credit < 0:
			credit = i
		}
	}
	if credit >= 0 && hasDebit {
		c.addNote(fmt.Sprintf("has no minus sign where %s is %s (first on line %d), so a plain sum adds credits to debits: negate them with CASE",
			sides.name, jsonvalue.Quote(sides.cell(credit).text), c.rows[credit].line))
	}
}

const bundleWords = " bundle kit package parent "

// declaredBundles returns the rows that the next row is said to be part of: by a column such as "Parent SKU", as a "Component", or as 1.1 below 1.
func (b *body) declaredBundles(columns []*cellColumn) map[int]bool {
	heads := map[int]bool{}
	for at, column := range columns {
		words := column.words()
		namesParent := (hasWord(bundleWords, words...) || column.name == "part_of") && !slices.ContainsFunc(words, func(word string) bool {
			return !isAmong(word, bundleWords+"code id item line name no number of part product sku ")
		})
		for i := 0; i+1 < len(b.rows); i++ {
			own, below := column.cell(i).text, column.cell(i+1).text
			isNumbered := at == 0 && isDigits(own) && strings.TrimPrefix(below, own) == ".1"
			isTyped := own != below && column.kind == Text && endsIn(column.name, "type kind level role") &&
				isMarked(own, bundleWords) && isMarked(below, " component child part bundleitem bundlecomponent kititem ")
			isReferred := namesParent && !isPlaceholder(below) && own != below && slices.ContainsFunc(b.rows[i].cells, func(c cell) bool { return c.text == below })
			if isNumbered || isTyped || isReferred {
				heads[i] = true
			}
		}
	}
	return heads
}

// noteBundles tells of the first row that has an amount although the rows below it, which are its parts, have theirs.
func (c *cellColumn) noteBundles(declared map[int]bool, sums runningSums) {
	for i := 0; i+1 < len(c.rows); i++ {
		if sums.value(i) != 0 && sums.value(i+1) != 0 && (declared[i] || c.sumsItsParts(i, sums)) {
			c.addNote(fmt.Sprintf("seems to have amounts both for a bundle (first on line %d, %s) and for its parts below, so a sum may count them twice: leave out one or the other with WHERE",
				c.rows[i].line, jsonvalue.Quote(c.rows[i].firstText())))
			return
		}
	}
}

// sumsItsParts reports whether a row's amount is the sum of the next few. Round prices often are by chance, so they need a further sign.
func (c *cellColumn) sumsItsParts(head int, sums runningSums) bool {
	const mostParts, mostChance = 20, 0.02
	for end := head + 3; end <= min(len(c.rows), head+1+mostParts); end++ {
		if !sums.adds(head, head+1, end, 2) {
			continue
		}
		isNamed := slices.ContainsFunc(c.rows[head].cells, func(own cell) bool { return hasWord(bundleWords, wordsOf(own.text)...) })
		isOutlined := !c.rows[head].isInset() && !slices.ContainsFunc(c.rows[head+1:end], func(r row) bool { return !r.isInset() })
		// The chance that some row of the file matches grows with the rows, and with how round the parts are.
		step := 0
		for i := head; i < end; i++ {
			step = gcd(step, int(math.Round(math.Abs(sums.value(i))*100)))
		}
		isExact := math.Abs(sums[end].sum-sums[head+1].sum-sums.value(head)) < 0.005
		return isNamed || isOutlined || isExact && float64(len(c.rows)*step)/100 < mostChance*math.Abs(sums.value(head))
	}
	return false
}

// isInset reports whether a row's text is indented, or begins with a bullet or an arrow.
func (r row) isInset() bool {
	return r.isIndented || slices.ContainsFunc(r.cells, func(c cell) bool {
		return strings.TrimLeft(c.text, "-–•*>+↳└├→") != c.text && !isPlaceholder(c.text) && !c.isFigure()
	})
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
