package sheet

import (
	"cmp"
	"slices"
	"strings"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/value/jsonvalue"
)

// maxTitleRows is how far down the header may stand.
const maxTitleRows = 30

// body is the part of a grid that is the table.
type body struct {
	header    row
	rows      []row
	columns   []int // the positions that have a heading or a value
	separator rune
	skipped   lineList
	settings  map[int]bool // the lines that were left out as settings, such as a tax rate
	inputs    map[int]bool // the lines of the fixed cells that the records are worked out from
	lastTotal int          // the line of the last total that has records above it

	headerDoubt error
	otherSheets []string // worded as what was left out
}

func errNoRows() error { return fault.Invalid("The file has no rows.") }

// findBody leaves out what people put round a table: a title, notes, totals, and the header again on each page.
func findBody(cells *grid, hasHeader *bool) (*body, error) {
	if len(cells.rows) == 0 {
		return nil, errNoRows()
	}
	found, rows := &body{separator: cells.separator}, cells.rows
	for _, name := range cells.otherSheets[:min(len(cells.otherSheets), maxLinesQuoted-1)] {
		found.otherSheets = append(found.otherSheets, "sheet "+jsonvalue.Quote(name))
	}
	if hasHeader == nil || *hasHeader {
		at := findHeader(rows)
		var titles []row
		found.header = rows[at]
		titles, rows = markSectionTitles(rows[:at], found.header, rows[at+1:])
		for _, title := range titles {
			found.skip(title, "above the header")
		}
	}
	if hasHeader == nil && !found.header.isSurelyHeader(rows) {
		found.headerDoubt = fault.Invalid("Line %d, which begins %s, could be the header or the first record.", found.header.line, jsonvalue.Quote(found.header.firstText())).
			Then(`If it is a record, add "header":false to the source, and call the columns column_1, column_2 and so on. If it is the header, add "header":true.`)
	}
	if found.headerDoubt != nil && len(rows) == 0 && found.header.filled() > 1 {
		found.headerDoubt = fault.From(found.headerDoubt).Also("If it is a list, put each item on a line of its own.")
	}
	found.markBlocks(rows)
	rows, notes := splitNotes(found.header, found.dropSettings(rows))
	if err := found.addRows(rows); err != nil {
		return nil, cmp.Or(found.headerDoubt, err)
	}
	dropListMarkers(found.rows)
	for _, note := range notes {
		found.skip(note, "below the table")
	}
	for position, count := range fillCounts(found.rows) {
		if count > 0 || found.header.at(position).text != "" {
			found.columns = append(found.columns, position)
		}
	}
	switch {
	case len(found.columns) == 0:
		return nil, errNoRows()
	case len(found.rows) > MaxRows, len(found.rows)*len(found.columns) > MaxCells: // a short row counts in full
		return nil, errTooManyCells()
	}
	return found, nil
}

func (b *body) addRows(rows []row) error {
	index := &groupIndex{body: b, byName: map[string][]int{}}
	b.rows = make([]row, 0, len(rows))
	isAfterTotal, totals := false, totalFinder{sums: map[int]*tally{}}
	b.markSummaries(rows)
	footer := footerFinder{header: b.header, totals: &totals, inputs: b.inputs}
	for i, next := range rows {
		left := len(rows) - 1 - i
		isAfterTotal = next.isSummary || next.isTotal(index) || footer.finds(rows, i, b.rows, isAfterTotal) || totals.finds(next, b.rows, left == 0)
		switch width := len(b.header.cells); {
		case next.repeats(b.header):
			b.skip(next, "the header again")
		case width > 0 && i > 0 && (next.beginsTable(rows[i-1]) || next.reorders(b.header)):
			return fault.Invalid("Line %d, which begins %s, is the header of a second table.", next.line, jsonvalue.Quote(next.firstText())).
				Then("Put each table on a sheet or in a file of its own, or paste the one that is wanted.")
		case left == 0 && totals.since == 0 && next.isTotal(index) && totals.countsTwice(next, b.rows) && !b.namesGroups():
			return fault.Invalid("The rows add up to a multiple of the total on line %d, so some of them are subtotals, as in a pivot table.", next.line).
				Then("Use the rows that it was made from, or give each level a column of its own (in Excel: Report Layout, Show in Tabular Form).")
		case isAfterTotal:
			b.skip(next, "totals")
			if totals.since = len(b.rows); len(b.rows) > 0 {
				b.lastTotal = next.line
			}
		case footer.isSetting(rows[i:], b.rows):
			b.settings[next.line] = true
			b.skip(next, "below the table and unlike its records")
		case width > 1 && next.filled() == 1 && pageNumber()[0].MatchString(next.firstText()):
			b.skip(next, "a page number")
		case b.separator != 0 && width > 0 && len(next.cells) > width:
			return fault.Invalid("Line %d has %d fields, and the header on line %d has %d.", next.line, len(next.cells), b.header.line, width).
				Then("Put quotes round a value that holds %q, or give every column a heading.", b.separator)
		default:
			b.rows = append(b.rows, next)
		}
	}
	return nil
}

// namesGroups reports whether some rows are known to head a group, or can be told by the first column, which the others leave blank.
func (b *body) namesGroups() bool {
	return slices.ContainsFunc(b.rows, func(r row) bool { return r.namesGroup }) ||
		slices.ContainsFunc(b.rows, func(r row) bool { return r.at(0).text != "" }) && b.holdsOnlyGroupNames(&cellColumn{})
}

var pageNumber = lazyPatterns(`(?i)^page \d+(?: ?(?:of|/) ?\d+)?$`)

// beginsTable recognises a row of headings that follows an empty line or a title.
func (r row) beginsTable(previous row) bool {
	isApart := r.line > previous.line+1 || previous.filled() == 1
	if !isApart || r.filled() < 2 {
		return false
	}
	headings := r.count(func(c cell) bool { return isFieldName(c.text) })
	return headings > 1 && headings*2 > r.filled() && r.figures() == 0
}

// reorders recognises the header's own headings in another order, as when two exports are joined.
func (r row) reorders(header row) bool {
	return len(r.cells) == len(header.cells) && r.filled() > 1 && !slices.ContainsFunc(r.cells, func(c cell) bool {
		return !slices.ContainsFunc(header.cells, func(heading cell) bool { return heading.text == c.text })
	}) && r.count(func(c cell) bool { return isFieldName(c.text) }) > 0
}

func (b *body) skip(skipped row, why string) { b.skipped.add(skipped, why) }

// findHeader returns the first row that has a heading for each column that most rows use.
// The leftmost column may lack one, as in a list with row numbers.
func findHeader(rows []row) int {
	wide := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.filled() < 2 })
	if len(wide) == 0 {
		return headerOfList(rows)
	}
	var usual []int
	for position, count := range fillCounts(wide) {
		if count*2 > len(wide) {
			usual = append(usual, position)
		}
	}
	candidates := rows[:min(len(rows), maxTitleRows)]
	for i, candidate := range candidates {
		lacks := slices.ContainsFunc(usual[min(1, len(usual)):], func(position int) bool { return candidate.at(position).text == "" })
		if candidate.filled() > 1 && !lacks && !candidate.isCaption(rows[i+1:]) {
			// A header with a blank heading fills fewer columns than its rows do.
			if i > 0 && candidate.figures() > 0 && rows[i-1].figures() == 0 && rows[i-1].filled()*2 > len(usual) && rows[i-1].filled() > 1 {
				return i - 1
			}
			return i
		}
	}
	return max(0, slices.IndexFunc(candidates, func(r row) bool { return r.filled() > 1 }))
}

// isCaption recognises a line such as "Exported:, 2027-01-02" above a row of words.
func (r row) isCaption(below []row) bool {
	return r.filled() == 2 && len(below) > 0 && (strings.HasSuffix(r.firstText(), ":") || r.figures() == 1 && below[0].filled() > 1 && below[0].figures() == 0)
}

// headerOfList finds the header of a list of one column. If the list has one empty line, near its top, what is above that is a title.
func headerOfList(rows []row) int {
	var gaps []int
	for i := 1; i < len(rows); i++ {
		if rows[i].line > rows[i-1].line+1 {
			gaps = append(gaps, i)
		}
	}
	const longestTitle = 3
	if len(gaps) == 1 && gaps[0] <= longestTitle && !strings.ContainsAny(rows[gaps[0]].firstText(), "0123456789") && strings.Contains(rows[0].firstText(), " ") {
		return gaps[0]
	}
	return 0
}

var listMarker = lazyPatterns(`^(?:[-*•–]|\d+[.)]) +`)

// dropListMarkers takes the bullets or numbers off a pasted list, if every line has one.
func dropListMarkers(rows []row) {
	if slices.ContainsFunc(rows, func(r row) bool {
		return len(r.cells) > 1 || !listMarker()[0].MatchString(r.cells[0].text) || r.cells[0].isFigure()
	}) {
		return
	}
	for _, next := range rows {
		next.cells[0].text = listMarker()[0].ReplaceAllString(next.cells[0].text, "")
	}
}

func fillCounts(rows []row) []int {
	counts := make([]int, MaxColumns)
	for _, next := range rows {
		for position, cell := range next.cells {
			if cell.text != "" {
				counts[position]++
			}
		}
	}
	return counts
}

func (r row) count(counts func(cell) bool) (count int) {
	for _, cell := range r.cells {
		if cell.text != "" && counts(cell) {
			count++
		}
	}
	return count
}

func (r row) filled() int { return r.count(func(cell) bool { return true }) }

// figures counts the numbers and dates.
func (r row) figures() int { return r.count(cell.isFigure) }

func (c cell) isFigure() bool { return readNumber(c).isValid() || readDate(c).isValid() }

// firstText returns the first cell that is not empty. Every row has one.
func (r row) firstText() string {
	return r.cells[slices.IndexFunc(r.cells, func(c cell) bool { return c.text != "" })].text
}
