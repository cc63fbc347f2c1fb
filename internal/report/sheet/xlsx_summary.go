package sheet

import (
	"slices"
	"strings"
)

// A workbook's formulas tell its summaries, such as a subtotal or a cost per year, from its records.
// A row that has no typed figure and aggregates other rows of the table is a summary, unless a record follows it directly:
// a fee of 10% among the items is one of them. Only a plain total of its own column is a summary wherever it stands.
// Any other row with a formula over other rows stays a record, and is named.

// reach says what a row's formulas take from the other cells of their own columns.
type reach int8

const (
	usesColumn reach = iota + 1 // as =B5*12 does
	totalsAbove
	totalsBelow
)

func (f formula) reach(line int, header row) reach {
	spans := f.spans(line, header)
	isOwn := func(s span) bool { return s.position == f.position }
	first := f.references[0]
	isRunning := first.from.fixesLine != first.to.fixesLine && !strings.HasPrefix(f.shape, "SUM(") // as in COUNTA(A$1:A4), which is filled down
	switch {
	case !slices.ContainsFunc(spans, isOwn):
		return 0
	case !f.isTotal || isRunning || slices.ContainsFunc(spans, func(s span) bool { return !isOwn(s) || s.last > 0 && s.last <= header.line }):
		return usesColumn
	case spans[0].first > line:
		return totalsBelow
	default:
		return totalsAbove
	}
}

// markSummaries sets the reach of each row, and marks the summaries.
func (b *body) markSummaries(rows []row) {
	for i := range rows {
		for _, formula := range rows[i].formulas {
			rows[i].reach = max(rows[i].reach, formula.reach(rows[i].line, b.header))
		}
	}
	markGroupTotals(rows)
	usual := usualFormulas(rows)
	for end := len(rows); end > 0; {
		start := end
		if end == len(rows) || rows[end].block != rows[end-1].block {
			start = b.markBlockEnd(rows[:end], usual)
		}
		end = min(start, end-1)
	}
	for i, next := range rows {
		rows[i].isSummary = (next.isSummary || next.reach >= totalsAbove && next.isComputed()) && (!next.namesGroup || next.filled() == 1)
	}
}

// markBlockEnd marks the last rows and their title, if they aggregate the records above. It returns how far up it has looked.
func (b *body) markBlockEnd(rows []row, usual map[formulaKind]bool) (top int) {
	start := len(rows)
	for top = len(rows); top > 0; top-- {
		next := rows[top-1]
		isTitle := start == top && start < len(rows) && top > 1 && next.block != rows[top-2].block && next.isSummaryTitle()
		if !isTitle && (len(next.formulas) == 0 || !next.hasOnlyResults()) {
			break
		}
		if isTitle || b.aggregates(next, usual) != nil {
			start = top - 1
		} else if next.reach == 0 { // it is not worked out from the rows above, as =C6*12 is
			break
		}
	}
	if start >= 2 && b.summarises(rows[start:], rows[start-1], usual) {
		for i := start; i < len(rows); i++ {
			rows[i].isSummary = true
		}
	}
	return top
}

// isComputed reports whether a row holds only formulas' results and a label, as no record does.
func (r row) isComputed() bool {
	return r.reach != 0 && !r.hasTypedFigure && r.filled()-r.figures() <= 1
}

// hasOnlyResults reports whether every figure in a row comes from a formula. A figure that is stored as text counts too.
func (r row) hasOnlyResults() bool {
	return !r.hasTypedFigure && r.count(func(c cell) bool { return !c.isResult && c.isFigure() }) == 0
}

// markGroupTotals finds groups that have their name and their subtotals above their rows. A single such row is the whole table's total.
func markGroupTotals(rows []row) {
	var heads []*row
	for i, next := range rows {
		if next.reach == totalsBelow && next.isComputed() && next.figures() < next.filled() && !namesTotal(next.firstText()) {
			heads = append(heads, &rows[i])
		}
	}
	for _, head := range heads {
		head.namesGroup = len(heads) > 1
	}
}

// formulaKind is the same for the formulas of a column that differ only in their numbers, as they do when one is filled down.
type formulaKind struct {
	position int
	shape    string
}

func (f formula) kind() formulaKind { return formulaKind{f.position, f.shape} }

// usualFormulas returns those that the records have from the top, such as a share. A running total may begin in the second record.
func usualFormulas(rows []row) map[formulaKind]bool {
	usual := map[formulaKind]bool{}
	for i, next := range rows[:min(len(rows), 2)] {
		if i == 0 || !next.hasOnlyResults() {
			for _, formula := range next.formulas {
				usual[formula.kind()] = true
			}
		}
	}
	return usual
}

// aggregates returns the formulas of a row's figures that aggregate a range, apart from the usual ones.
func (b *body) aggregates(r row, usual map[formulaKind]bool) (found []formula) {
	for _, formula := range r.formulas {
		if formula.aggregates && !usual[formula.kind()] && r.at(formula.position).isFigure() && slices.ContainsFunc(formula.spans(r.line, b.header), span.isRange) {
			found = append(found, formula)
		}
	}
	return found
}

// isSummaryTitle recognises a line such as "Totals by client". Any other lone name may be a record that nobody has filled in.
func (r row) isSummaryTitle() bool {
	return r.filled() == 1 && (r.isLabelled(" totals subtotals summary breakdown by ") || isTotalWord(r.firstText()))
}

// summarises reports whether some rows are a summary of the records above them, and not more of the same.
func (b *body) summarises(summary []row, lastRecord row, usual map[formulaKind]bool) bool {
	ofRecord := b.aggregates(lastRecord, nil)
	for _, next := range summary {
		isSure := func(f formula) bool {
			return !slices.ContainsFunc(ofRecord, func(other formula) bool { return other.position == f.position }) &&
				!f.looksUp && // the range may serve only the lookup
				slices.ContainsFunc(f.spans(next.line, b.header), func(s span) bool {
					top := summary[0].line
					isMoving := s.first < top && top <= s.last && s.last < next.line // it runs into the last rows, as in a forecast
					isAboveTable := s.last > 0 && s.last <= b.header.line
					return s.isRange() && s.position >= 0 && !isMoving && !isAboveTable && !hasGapBetween(s.position, f.position, b.header, lastRecord)
				})
		}
		if found := b.aggregates(next, usual); found != nil && !slices.ContainsFunc(found, isSure) {
			return false
		}
	}
	return true
}

// hasGapBetween reports whether an empty column parts two others, as it parts a table from workings beside it.
func hasGapBetween(a, b int, header, record row) bool {
	for position := max(0, min(a, b)); position <= max(a, b); position++ {
		if header.at(position).text == "" && record.at(position).text == "" {
			return true
		}
	}
	return false
}

// commonFormulas returns those that most records have, one of the first two among them.
func commonFormulas(rows []row) map[formulaKind]bool {
	counts, common := map[formulaKind]int{}, map[formulaKind]bool{}
	for i, next := range rows {
		for _, formula := range next.formulas {
			if kind := formula.kind(); i < 2 || counts[kind] > 0 {
				counts[kind]++
				common[kind] = counts[kind]*2 > len(rows)
			}
		}
	}
	return common
}

// drawsOnOtherRows reports whether a record has a figure that, unlike most, aggregates a range or is worked out from another record.
func (b *body) drawsOnOtherRows(r row, common map[formulaKind]bool) bool {
	return slices.ContainsFunc(r.formulas, func(f formula) bool {
		return !common[f.kind()] && r.at(f.position).isFigure() && slices.ContainsFunc(f.spans(r.line, b.header), func(s span) bool {
			isInTable := s.position >= 0 && b.header.at(s.position).text != "" && (s.last == 0 || s.last > b.header.line)
			isSetting := !s.isRange() && b.settings[s.first]
			return (s.first != r.line || s.isRange()) && !isSetting && (isInTable || f.aggregates && s.isRange())
		})
	})
}
