package sheet

import (
	"fmt"
	"slices"
	"strings"
)

// This file says which columns of numbers are money.

// Denomination says what the amounts of a column must have in common to be added up.
type Denomination struct {
	Code     string // the ISO code of their currency, if their heading or their cells name one
	Currency string // or else the column that holds it, if there is one
	Period   string // the column that holds their billing period, if the rows differ in that
}

// denominate finds a column's denomination, and may give it a doubt or a note.
func (c *cellColumn) denominate(columns []*cellColumn, billed periods) (found Denomination) {
	if !c.mayBeMoney() {
		return found
	}
	found.Currency, found.Code = c.findCurrency(columns)
	found.Period = c.findPeriod(billed)
	return found
}

// noteBlanks tells of the amounts for which another column does not say what it should, and reports whether there are any.
func (c *cellColumn) noteBlanks(other *cellColumn, what string) bool {
	count, first := 0, 0
	for i, read := range c.readings {
		if isPlaceholder(other.cell(i).text) && read.isValid() && !isZero(read.by(convention{})) {
			if count++; count == 1 {
				first = c.rows[i].line
			}
		}
	}
	if count > 0 {
		c.addNote(fmt.Sprintf("has no %s on %d of its rows, so a sum may mix several: %s is first blank on line %d", what, count, other.name, first))
	}
	return count > 0
}

func (c *cellColumn) addNote(note string) {
	c.note = strings.TrimPrefix(c.note+", and "+note, ", and ")
}

const (
	moneyWords = " amount arr balance budget charge cost fee margin mrr paid payment per price profit rate revenue spend subtotal total value "
	// countWords are counted when they are plural: "Seats" is a count, and "Seat" may be the price of one.
	countWords = " agent computer core cpu desktop device employee endpoint item laptop licence license mailbox pc seat server site ticket unit user vm workstation "
	// measureWords are never money, and may have fractions.
	measureWords = " count days gb hours hrs mb minutes months qty quantity ram tb weeks years "
	// stateWords may stand round a count, as in "Total seats" and "Licences used".
	stateWords = " active assigned available consumed included ordered purchased remaining total unassigned unused used worked "
)

func hasWord(list string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return isAmong(word, list) })
}

// words returns those of the column's name, without the code of a currency.
func (c *cellColumn) words() []string {
	return slices.DeleteFunc(strings.Split(c.name, "_"), func(word string) bool { return isCurrency(strings.ToUpper(word)) })
}

// isCount reports whether the heading plainly says that the column counts something, as "Seats" and "Qty shipped" do.
// "Unit sell" and "Year 1" only mention what could be counted.
func (c *cellColumn) isCount() bool {
	words := slices.DeleteFunc(c.words(), func(word string) bool { return isAmong(word, stateWords) })
	if len(words) == 2 && words[0] == "paid" {
		words = words[1:]
	}
	if len(words) == 0 || c.unit != "" || hasWord(moneyWords, words...) {
		return false
	}
	last := words[len(words)-1]
	return isAmong(last, measureWords) || isAmong(words[0], " count no num number qty quantity ") ||
		len(words) == 1 && isAmong(last, " day month term year ") ||
		strings.HasSuffix(last, "s") && isAmong(last, countWords) && !c.hasFractions()
}

func (c *cellColumn) hasFractions() bool {
	return slices.ContainsFunc(c.readings, func(read readings) bool { return !read.isAmbiguous() && strings.Contains(read.by(convention{}), ".") })
}

// mayBeMoney is true of any column of numbers, unless its heading says that it is a count or a ratio.
func (c *cellColumn) mayBeMoney() bool {
	words := c.words()
	isRatio := hasWord(" fx pct percent ", words...) || hasWord(" exchange conversion ", words...) && hasWord(" rate ", words...)
	return c.kind == Number && (c.currency() != "" || !c.isCount() && !isRatio)
}
