package sheet

import (
	"slices"
	"strings"
)

// An empty line may set apart more records, or settings such as "Tax rate, 8%". This file tells them by their shape.
// Rows that are surely settings are left out. Rows that only differ from the records are kept, and named.

// markBlocks numbers the runs of rows that empty lines part.
func (b *body) markBlocks(rows []row) {
	distance := func(above, below row) int {
		lines := below.line - above.line
		for i := 0; i < len(above.cells) && lines > 1 && b.separator != 0; i++ {
			lines -= strings.Count(above.cells[i].text, "\n") // a quoted value may take several lines
		}
		return max(1, lines)
	}
	if len(rows) == 0 {
		return
	}
	spacing := distance(b.header, rows[0]) // some programs put an empty line after every row
	for i := 1; i < len(rows) && spacing > 1; i++ {
		spacing = min(spacing, distance(rows[i-1], rows[i]))
	}
	for i := 1; i < len(rows); i++ {
		if rows[i].block = rows[i-1].block; distance(rows[i-1], rows[i]) > spacing {
			rows[i].block++
		}
	}
}

func blocksOf(rows []row) (blocks [][]row) {
	for start, i := 0, 1; i <= len(rows); i++ {
		if i == len(rows) || rows[i].block != rows[start].block {
			blocks, start = append(blocks, rows[start:i]), i
		}
	}
	return blocks
}

// shape counts what each column holds in the first records.
type shape struct {
	rows    int
	columns []struct{ filled, figures, percents int }
}

func (s *shape) add(rows []row) {
	const sampled = 200
	for _, next := range rows[:min(len(rows), sampled-s.rows)] {
		s.rows++
		for position, own := range next.cells {
			if position == len(s.columns) {
				s.columns = append(s.columns, struct{ filled, figures, percents int }{})
			}
			column := &s.columns[position]
			if !isPlaceholder(own.text) {
				column.filled++
			}
			if own.isFigure() {
				column.figures++
			}
			if own.isPercentage() {
				column.percents++
			}
		}
	}
}

func (c cell) isPercentage() bool {
	return c.isPercent || strings.HasSuffix(c.text, "%") && readNumber(c).isValid()
}

func (s *shape) isUsual(position int) bool {
	return position < len(s.columns) && s.columns[position].filled*3 >= s.rows*2
}

// clashes reports whether a row has a percentage where the records have none, or is short and has a figure where they have words.
func (s *shape) clashes(r row) bool {
	for position, own := range r.cells {
		if s.isUsual(position) && (s.columns[position].figures == 0 && own.isFigure() && s.lacks(r) || s.columns[position].percents == 0 && own.isPercentage()) {
			return true
		}
	}
	return false
}

// lacks reports whether a row leaves out what the records fill in.
func (s *shape) lacks(r row) bool {
	for position := range s.columns {
		if s.isUsual(position) && r.at(position).text == "" {
			return true
		}
	}
	return false
}

// differs reports whether a row lacks what the records have, clashes with them, or has words where they have figures.
func (s *shape) differs(r row) bool {
	for position, column := range s.columns {
		if own := r.at(position); s.isUsual(position) && column.figures == column.filled && !isPlaceholder(own.text) && !own.isFigure() {
			return true
		}
	}
	return s.lacks(r) || s.clashes(r)
}

// isPair recognises a label with one value.
func (r row) isPair() bool { return r.filled() == 2 && !cell{text: r.firstText()}.isFigure() }

// dropSettings leaves out each block that holds only labels with a value, none shaped like a record, and shows a sure sign of being settings.
func (b *body) dropSettings(rows []row) []row {
	blocks := blocksOf(rows)
	b.settings = map[int]bool{}
	if len(blocks) > 0 {
		b.inputs = b.inputLines(blocks[0])
	}
	if len(blocks) < 2 {
		return rows
	}
	var records shape
	inputs, kept := b.inputs, rows[:0]
	isSure := func(r row) bool {
		if r.filled() == 1 {
			return r.isLabelled(" assumption parameter ")
		}
		return records.clashes(r) || inputs[r.line] || strings.HasSuffix(r.firstText(), ":") && !namesTotal(r.firstText())
	}
	mayBeRecord := func(r row) bool { return !r.isPair() && r.filled() > 1 || !inputs[r.line] && !records.differs(r) }
	for i, block := range blocks {
		// A lone name below the block's first line is no title, and may be a record that nobody has filled in.
		if i == 0 || slices.ContainsFunc(block, mayBeRecord) || !slices.ContainsFunc(block, isSure) ||
			slices.ContainsFunc(block[1:], func(r row) bool { return !r.isPair() }) {
			records.add(block)
			kept = append(kept, block...)
			continue
		}
		for _, next := range block {
			b.settings[next.line] = true
			b.skip(next, "apart from the table and unlike its records")
		}
	}
	return kept
}

// inputLines returns the lines of the fixed cells that both of the first two records are worked out from, as in =B2*$B$9.
func (b *body) inputLines(records []row) map[int]bool {
	inputs := map[int]bool{}
	if len(records) < 2 {
		return inputs
	}
	for _, first := range records[0].formulas {
		at := slices.IndexFunc(records[1].formulas, func(second formula) bool { return second.position == first.position })
		if at < 0 {
			continue
		}
		ofSecond := records[1].formulas[at].spans(records[1].line, b.header)
		for _, s := range first.spans(records[0].line, b.header) {
			inputs[s.first] = inputs[s.first] || !s.isRange() && slices.Contains(ofSecond, s)
		}
	}
	return inputs
}

// nameApart names the rows that an empty line or a formula sets apart from the records.
func (b *body) nameApart(named doubts) {
	var records shape
	blocks, common := blocksOf(b.rows), commonFormulas(b.rows)
	for i, block := range blocks {
		// In a long run of records, one with an empty cell is nothing odd.
		isApart := i > 0 && (len(block) <= maxFootRows || !slices.ContainsFunc(block, func(r row) bool { return !records.differs(r) }))
		// In a table of two columns, settings have the shape of records.
		mayBeSettings := i == len(blocks)-1 && !slices.ContainsFunc(block, func(r row) bool { return r.filled() > 2 })
		for _, next := range block {
			switch {
			case b.drawsOnOtherRows(next, common):
				named.add(next, "a formula over other rows")
			case isApart && (records.differs(next) || mayBeSettings && next.isPair() && next.figures() == 1):
				named.add(next, "set apart by an empty line")
			case len(blocks) > 1:
				records.add([]row{next})
			}
		}
	}
}
