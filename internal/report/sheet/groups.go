package sheet

import (
	"slices"
	"strings"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/value/jsonvalue"
)

// People often name a client once, above or beside its rows. This file gives each of those rows the name.

// groupColumn is added for group names that have no column of their own.
const groupColumn = "group_name"

// ungroup resolves the rows that name a group, and then the columns that name each group only in its first row.
func (b *body) ungroup(columns []*cellColumn) (_ []*cellColumn, err error) {
	if len(b.rows) > 0 && len(columns) > 1 {
		if columns, err = b.resolveNameRows(columns); err != nil {
			return nil, err
		}
	}
	var outer []int
	for i, column := range columns {
		if column.format == groups {
			if !b.hasRoomFor(column) {
				return nil, errTooManyCells()
			}
			b.fillDown(column.position, outer)
			column.format, outer = "", append(outer, column.position)
		} else if column.format == "" && len(columns) > 1 {
			b.checkBlanks(column, i == 0)
		}
	}
	return columns, nil
}

// hasRoomFor reports whether every row can be widened to hold the column, within the limit on cells.
func (b *body) hasRoomFor(column *cellColumn) bool { return len(b.rows)*column.position <= MaxCells }

// resolveNameRows moves the names from rows of their own to the rows below. It adds a column if they share one with the records.
func (b *body) resolveNameRows(columns []*cellColumn) ([]*cellColumn, error) {
	first := columns[slices.IndexFunc(columns, func(c *cellColumn) bool { return b.rows[0].at(c.position).text != "" })]
	isFilled := func(r row) bool { return r.at(first.position).text != "" }
	isAlone := func(r row) bool { return r.filled() == 1 && isFilled(r) }
	isName := func(r row) bool { return r.namesGroup }
	switch {
	case first.format != "" && first.format != groups:
		return columns, nil
	case b.holdsOnlyGroupNames(first):
		first.format = groups
		_, err := b.spreadNames(isFilled, first)
		return columns, err
	case !b.hasLoneNames(isAlone, len(columns)):
	case first.format == groups:
		isName, first.format = isAlone, ""
	case slices.ContainsFunc(b.rows, func(r row) bool { return isAlone(r) && !r.namesGroup }):
		return nil, fault.Invalid("Line %d holds only %s, which could be a record or the name of the rows below it.", b.rows[0].line, jsonvalue.Quote(b.rows[0].firstText())).
			Then(`For names, add "formats":{%q:%q} to the source, and they become the column %s. For records, give %q.`, first.name, groups, groupColumn, asText)
	}
	added := &cellColumn{name: groupColumn, position: columns[len(columns)-1].position + 1, format: asText}
	if slices.ContainsFunc(columns, func(c *cellColumn) bool { return c.name == groupColumn }) {
		added.name += "_above"
	}
	wasWritten, err := b.spreadNames(isName, added)
	if wasWritten {
		columns = append(columns, added)
	}
	return columns, err
}

// isGroupHeading recognises the columns by which an MSP groups a list.
func isGroupHeading(name string) bool {
	return endsIn(strings.TrimSuffix(name, "_name"), "client customer company account organisation organization tenant site location")
}

// holdsOnlyGroupNames reports whether the column is filled only in rows that head a group: they hold nothing else, or its subtotals.
func (b *body) holdsOnlyGroupNames(column *cellColumn) bool {
	isMember := func(i int) bool { return i < len(b.rows) && b.rows[i].at(column.position).text == "" }
	heads, empty := 0, 0
	for i, next := range b.rows {
		switch {
		case isMember(i):
			if next.filled() == 1 && !isGroupHeading(column.name) { // such as a list that has a serial or a host name on each line
				return false
			}
		case next.filled() == 1 && !isMember(i+1):
			empty++
		case next.filled() == 1, isMember(i+1) && next.filled()-next.figures() == 1 && b.rows[i+1].filled() > b.rows[i+1].figures():
			heads++
		default:
			return false
		}
	}
	return heads > empty
}

// hasLoneNames reports whether the table begins with a lone cell and has more of them, each above a fuller row.
func (b *body) hasLoneNames(isAlone func(row) bool, width int) bool {
	if !isAlone(b.rows[0]) {
		return false
	}
	heads, others := 0, 0
	for i, next := range b.rows {
		if isAlone(next) && i+1 < len(b.rows) && b.rows[i+1].filled() > 1 {
			heads++
		} else if isAlone(next) {
			others++ // a group with no rows, or a record with only a name
		}
	}
	return heads > 1 && heads > others && (width > 2 || heads*3 <= len(b.rows))
}

// spreadNames removes the rows that name a group, and writes each name into the rows below it. It reports whether there were any.
func (b *body) spreadNames(isName func(row) bool, column *cellColumn) (wasWritten bool, _ error) {
	if !b.hasRoomFor(column) && slices.ContainsFunc(b.rows, isName) {
		return false, errTooManyCells()
	}
	var name cell
	kept := b.rows[:0]
	for _, next := range b.rows {
		if isName(next) {
			name = cell{text: next.firstText()}
			b.skip(next, "a heading, now in "+column.name+" of the rows below it")
			continue
		}
		if name.text != "" {
			next.set(column.position, name)
			wasWritten = true
		}
		kept = append(kept, next)
	}
	b.rows = kept
	return wasWritten, nil
}

// fillDown gives each blank the value above it, within the groups of the outer columns: one client's site never passes to the next client.
// Where cells are merged, the merges say how far a value reaches, and other blanks stay.
func (b *body) fillDown(position int, outer []int) {
	hasMerges := slices.ContainsFunc(b.rows, func(r row) bool { return r.at(position).isCopy })
	for i := 1; i < len(b.rows); i++ {
		beginsGroup := slices.ContainsFunc(outer, func(at int) bool { return b.rows[i].at(at).text != b.rows[i-1].at(at).text })
		if own := b.rows[i].at(position); own.isCopy || own.text == "" && !hasMerges && !beginsGroup {
			b.rows[i].set(position, b.rows[i-1].at(position))
		}
	}
}

// checkBlanks finds a column whose blanks may mean "as above". Only the caller can say that they do.
func (b *body) checkBlanks(column *cellColumn, isFirst bool) {
	namesGroups := isGroupHeading(column.name)
	if !namesGroups && !isFirst {
		return
	}
	// A column that is meant this way begins with a name, and never has one twice in a row.
	blanks, firstBlank := 0, 0
	for i, next := range b.rows {
		switch text := next.at(column.position).text; {
		case i == 0 && text == "", i > 0 && text != "" && text == b.rows[i-1].at(column.position).text:
			return
		case text == "":
			if blanks++; blanks == 1 {
				firstBlank = next.line
			}
		}
	}
	if namesGroups && blanks > 0 || blanks > 1 && blanks*3 >= len(b.rows) && !isCodeHeading(column.name) {
		column.format = asText
		column.doubt = fault.Invalid("Line %d leaves the column %s blank, which could mean the same as above, or nothing.", firstBlank, column.name).
			Then(`For the same as above, add "formats":{%q:%q} to the source. For nothing, give %q.`, column.name, groups, asText)
	}
}

// markSectionTitles finds a sheet that has a title and then the header for each group. It returns the rows with the first title put back.
func markSectionTitles(above []row, header row, rows []row) (newAbove, newRows []row) {
	if len(above) == 0 || above[len(above)-1].filled() > 1 || header.filled() == 1 {
		return above, rows
	}
	title, hasSections := above[len(above)-1], false
	for i := 1; i < len(rows); i++ {
		if before := &rows[i-1]; before.filled() == 1 && rows[i].repeats(header) {
			before.namesGroup, hasSections = true, true
		}
	}
	if !hasSections {
		return above, rows
	}
	title.namesGroup = true
	return above[:len(above)-1], slices.Concat([]row{title}, rows)
}
