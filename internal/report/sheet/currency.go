package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/currency"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/value/jsonvalue"
)

// An amount's currency may stand in its cell, in its heading or in another column. This file finds it, and checks that they agree.

// codeIn returns the one ISO code that a text names. A bare $, kr or ¥ names none, as several currencies use each.
func codeIn(text string) string {
	if isISOCode(text) {
		return text
	}
	text = strings.NewReplacer("£", " GBP ", "€", " EUR ", "US$", " USD ", "CA$", " CAD ", "C$", " CAD ", "AU$", " AUD ", "A$", " AUD ", "NZ$", " NZD ").Replace(text)
	named := slices.DeleteFunc(strings.FieldsFunc(strings.ToUpper(text), func(r rune) bool { return !unicode.IsLetter(r) }), func(word string) bool {
		return len(word) != len("USD") || !isCurrency(word)
	})
	if named = slices.Compact(named); len(named) != 1 { // "EUR to USD" is a rate
		return ""
	}
	return named[0]
}

// contradicts reports whether a sign or a code cannot stand for the currency with that ISO code: $ can be CAD, but not EUR.
func contradicts(mark, code string) bool {
	unit, err := currency.ParseISO(code)
	if err != nil || mark == "" {
		return false
	}
	if own := codeIn(mark); own != "" {
		return own != code
	}
	return slices.Contains([]string{"$", "kr", "¥"}, mark) && !strings.Contains(fmt.Sprint(currency.NarrowSymbol(unit)), mark)
}

func (c *cellColumn) currencyOfHeading() string {
	// "CAD Seats" names no currency, but "Seats (CAD)" and "CAD/seat" do.
	if c.isCount() && isAmong(c.name[strings.LastIndexByte(c.name, '_')+1:], countWords+measureWords) && !strings.ContainsAny(c.heading, "/"+currencySigns) {
		return ""
	}
	return codeIn(c.heading)
}

// currency returns the ISO code that the cells and the heading of a column of numbers name, unless they name two.
func (c *cellColumn) currency() string {
	ofCells, ofHeading := codeIn(c.unit), c.currencyOfHeading()
	if c.kind != Number || ofCells != "" && ofHeading != "" && ofCells != ofHeading {
		return ""
	}
	return cmp.Or(ofCells, ofHeading)
}

// findCurrency returns the column that holds an amount's currency, or else the code that the amount names itself.
// It sets the amount's doubt or note if its signs say otherwise.
func (c *cellColumn) findCurrency(columns []*cellColumn) (name, code string) {
	ofHeading, holder := c.currencyOfHeading(), c.currencyColumn(columns)
	isPartlyMarked := c.unit != "" && slices.ContainsFunc(c.rows, func(r row) bool {
		read := readNumber(r.at(c.position))
		return read.isValid() && read.unit == "" && !isZero(r.at(c.position).text)
	})
	code = c.currency()
	switch {
	case isPartlyMarked && ofHeading != "":
		c.checkMarks(func(int) string { return ofHeading })
	case isPartlyMarked && holder != nil: // a sign on some rows says nothing of the others
		c.checkMarks(func(row int) string { return codeIn(holder.cell(row).text) })
		return c.heldIn(holder), ""
	case isPartlyMarked && code != "":
		c.addNote("is marked " + c.unit + " on only some rows, and the others were taken to be in that currency too")
	case code == "" && holder != nil:
		return c.heldIn(holder), ""
	case code == "" && c.unit != "":
		if at := slices.IndexFunc(columns, func(other *cellColumn) bool { return contradicts(c.unit, other.currency()) }); at >= 0 {
			c.addNote("is in " + c.unit + ", and cannot be added to " + columns[at].name + ", which is in " + columns[at].currency())
		}
	}
	return "", code
}

// heldIn returns the name of the column that holds an amount's currency, and notes the rows that leave it blank.
// It returns none if the other rows all have the same currency, as an answer would then claim that one for them all.
func (c *cellColumn) heldIn(holder *cellColumn) string {
	if c.noteBlanks(holder, "currency") && len(holder.distinct()) < 2 {
		return ""
	}
	return holder.name
}

// checkMarks finds a cell whose sign is not that of the currency that the file gives its row.
func (c *cellColumn) checkMarks(codeOf func(row int) string) {
	for row := range c.rows {
		if readNumber(c.cell(row)).unit != "" && contradicts(c.unit, codeOf(row)) {
			c.doubt = fault.Invalid("Line %d, column %s: %s is in %s, but the file gives its currency as %s.", c.rows[row].line, c.name, jsonvalue.Quote(c.cell(row).text), c.unit, codeOf(row)).
				Then(`Mend the file, or add "formats":{%q:%q} to the source.`, c.name, asText)
			return
		}
	}
}

func namesCurrency(word string) bool {
	return slices.Contains([]string{"currency", "currencycode", "ccy", "curr", "cur"}, word)
}

// holdsCurrencies recognises a column of currencies by its heading, or in any language by its values.
// One rare code alone is not enough, as AMD is also a maker and ALL a scope.
func (c *cellColumn) holdsCurrencies() bool {
	if c.kind != Text || c.doubt != nil {
		return false
	}
	texts, codes, usual := c.distinct(), 0, 0
	for _, text := range texts {
		if upper := strings.ToUpper(text); isCurrency(text) || isCurrency(upper) {
			codes, usual = codes+1, usual+1
		} else if isISOCode(text) {
			codes++
		}
	}
	return slices.ContainsFunc(strings.Split(c.name, "_"), namesCurrency) || usual > 0 && codes*2 > len(texts) || codes > 1 && codes == len(texts)
}

// currencyColumn returns the column of text that says which currency each amount is in, or nil.
func (c *cellColumn) currencyColumn(columns []*cellColumn) *cellColumn {
	qualifiers := func(other *cellColumn) []string {
		return slices.DeleteFunc(strings.Split(other.name, "_"), func(word string) bool { return namesCurrency(word) || word == "code" })
	}
	candidates := slices.DeleteFunc(slices.Clone(columns), func(other *cellColumn) bool { return !other.namesCurrencies })
	// Of several, the amount's own comes first, then the plain one, then one whose rows differ.
	for _, fits := range []func(*cellColumn) bool{
		func(other *cellColumn) bool {
			own, words := qualifiers(other), strings.Split(c.name, "_")
			return len(own) > 0 && !slices.ContainsFunc(own, func(word string) bool { return !slices.Contains(words, word) })
		},
		func(other *cellColumn) bool { return len(qualifiers(other)) == 0 },
		(*cellColumn).varies,
		func(*cellColumn) bool { return true },
	} {
		if at := slices.IndexFunc(candidates, fits); at >= 0 {
			return candidates[at]
		}
	}
	return nil
}

func (c *cellColumn) varies() bool {
	return slices.ContainsFunc(c.rows, func(r row) bool { return r.at(c.position).text != c.cell(0).text })
}
