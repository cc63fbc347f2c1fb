package sheet

import (
	"cmp"
	"slices"
	"strings"

	"scalepad-mcp/internal/value/jsonvalue"
)

// This file decides how a figure with two readings is meant, such as 1,234 or 01/02/27.

// convention says which of the two readings are known to be in use: 13/2/2027 shows that the day comes first.
type convention [2]bool

func (c convention) isSettled() bool { return c[0] != c[1] }

// conventionsOf returns how the whole file writes its numbers and its dates.
func conventionsOf(columns []*cellColumn, separator rune) map[Kind]convention {
	conventions := map[Kind]convention{}
	for _, column := range columns {
		if column.doubt != nil {
			continue
		}
		own, file := column.convention(), conventions[column.kind]
		conventions[column.kind] = convention{own[0] || file[0], own[1] || file[1]}
	}
	// Where the comma is the decimal mark, Excel separates fields with something else, so "1,234" among commas is 1234.
	// That settles nothing about 1.234: Google Sheets uses commas in every locale, and writes 1234 that way in German.
	if separator == ',' && conventions[Number] == (convention{}) && !slices.ContainsFunc(columns, (*cellColumn).hasAmbiguousPoint) {
		conventions[Number] = convention{true, false}
	}
	return conventions
}

// hasAmbiguousPoint reports whether a number's point could mark either decimals or thousands.
func (c *cellColumn) hasAmbiguousPoint() bool {
	for i, read := range c.readings {
		if c.kind == Number && read.isAmbiguous() && strings.Contains(c.cell(i).text, ".") {
			return true
		}
	}
	return false
}

func (c *cellColumn) convention() (seen convention) {
	switch {
	case c.kind == Number && c.format == decimalPoint, c.kind == Day && c.format == monthFirst:
		return convention{true, false}
	case c.kind == Number && c.format == decimalComma, c.kind == Day && c.format == dayFirst:
		return convention{false, true}
	}
	for _, read := range c.readings {
		for i := range seen {
			seen[i] = seen[i] || read[i] != "" && read[1-i] == ""
		}
	}
	return seen
}

// checkSettled refuses an ambiguous figure that nothing settles. Where little does, the column's note says how it was read.
func (c *cellColumn) checkSettled(inUse convention) error {
	row := slices.IndexFunc(c.readings, readings.isAmbiguous)
	if row < 0 {
		return nil
	}
	ambiguous, telling := 0, 0
	for _, read := range c.readings {
		if read.isAmbiguous() {
			ambiguous++
		} else if read[0] != read[1] {
			telling++
		}
	}
	text, chosen, isGiven := c.cell(row).text, c.readings[row].by(inUse), c.format != "" && c.convention().isSettled()
	// Three decimals are rare in a price or after a comma, so a stray 1,2 or 15.6 must not turn thousands into them.
	isFraction := inUse[0] == strings.Contains(text, ".")
	isWeakFraction := c.kind == Number && isFraction && !isGiven && telling < ambiguous
	switch {
	case c.kind == Day && !inUse.isSettled():
		return c.refusal(row, "could be month/day or day/month", monthFirst, dayFirst)
	case !inUse.isSettled(), isWeakFraction && (c.unit != "" || inUse[1]):
		return c.refusal(row, "could be "+c.readings[row][0]+" or "+c.readings[row][1], decimalPoint, decimalComma)
	case isWeakFraction, c.kind == Day && !isGiven && telling == 0:
		c.addNote("has " + jsonvalue.Quote(text) + ", which was read as " + chosen + " to agree with other cells")
	}
	return nil
}

// checkYearFirst finds dates such as 27-03-15, whose first part may be the year. As days, they would all be late in their months.
func (c *cellColumn) checkYearFirst() {
	first := -1
	for i, read := range c.readings {
		if !read.isValid() {
			continue
		}
		parts := strings.FieldsFunc(c.cell(i).text, func(r rune) bool { return strings.ContainsRune("-/. ", r) })
		if read[0] != "" || len(parts) < 3 || len(parts[2]) != 2 || parts[2] > "31" || parts[0] < "20" {
			return
		}
		if first < 0 {
			first = i
		}
	}
	if first >= 0 && c.format == "" {
		c.doubt = cmp.Or(c.doubt, c.refusal(first, "could begin with its day or its year", dayFirst, asText))
	}
}
