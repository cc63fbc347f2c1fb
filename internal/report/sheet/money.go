package sheet

import (
	"slices"
	"strings"
)

// This file says which columns of numbers are money, and for which billing period.

// Denomination says what the amounts of a column must have in common to be added up.
type Denomination struct {
	Code     string // the ISO code of their currency, if their heading or their cells name one
	Currency string // or else the column that holds it, if there is one
	Period   string // the column that holds their billing period, if the rows differ in that
}

// denominate finds a column's denomination, and may give it a doubt or a note. It is given the result of periodColumn.
func (c *cellColumn) denominate(columns []*cellColumn, period string) (found Denomination) {
	if !c.mayBeMoney() {
		return found
	}
	found.Currency, found.Code = c.findCurrency(columns)
	if period != "" && c.isPerPeriod() {
		found.Period = period
		c.addNote("is for billing periods that differ from row to row: see " + period)
	}
	return found
}

func (c *cellColumn) addNote(note string) {
	c.note = strings.TrimPrefix(c.note+", and "+note, ", and ")
}

const (
	moneyWords = " amount arr balance budget charge cost fee margin mrr paid payment per price profit rate revenue spend subtotal total value "
	countWords = " count day device endpoint hour item licence license minute month number qty quantity seat term ticket unit user workstation year "
)

func hasWord(list string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return isAmong(word, list) })
}

// words returns those of the column's name, without the code of a currency.
func (c *cellColumn) words() []string {
	return slices.DeleteFunc(strings.Split(c.name, "_"), func(word string) bool { return isCurrency(strings.ToUpper(word)) })
}

// isCount reports whether the heading says that the column counts something, as "Seats" and "Total seats" do.
func (c *cellColumn) isCount() bool {
	words := c.words()
	if len(words) == 2 && (words[0] == "total" || words[0] == "paid") {
		words = words[1:]
	}
	return c.unit == "" && hasWord(countWords, words...) && !hasWord(moneyWords, words...)
}

// mayBeMoney is true of any column of numbers, unless its heading says that it is a count or a ratio.
func (c *cellColumn) mayBeMoney() bool {
	words := c.words()
	isRatio := hasWord(" fx pct percent ", words...) || hasWord(" exchange conversion ", words...) && hasWord(" rate ", words...)
	return c.kind == Number && (c.currency() != "" || !c.isCount() && !isRatio)
}

// billingPeriods holds a line of spellings for each period, without spaces, hyphens and a leading "per".
const billingPeriods = `monthly month mo 1month p1m
quarterly quarter 3months
semiannual semiannually halfyearly 6months
annual annually yearly year yr 1year 12months p1y
triennial 3year 3years 36months p3y
onetime oneoff once perpetual nonrecurring`

// billingPeriod returns the usual spelling of the period that a text names, or "".
func billingPeriod(text string) string {
	words := slices.DeleteFunc(wordsOf(text), func(word string) bool { return word == "per" || word == "billed" })
	for line := range strings.Lines(billingPeriods) {
		if spellings := strings.Fields(line); slices.Contains(spellings, strings.Join(words, "")) {
			return spellings[0]
		}
	}
	return ""
}

// mixesPeriods reports whether a column says how often each row is billed, and the rows differ in that.
// Its heading must say so too, as a "Backup frequency" is also monthly or yearly.
func (c *cellColumn) mixesPeriods() bool {
	const headings = " bill billed billing cadence charge commitment contract cost cycle duration fee freq frequency interval licence license " +
		"payment per period plan price pricing recurrence recurring subscription term type unit "
	words := c.words()
	if c.kind != Text || c.doubt != nil || !hasWord(" billing billed ", words...) && slices.ContainsFunc(words, func(word string) bool { return !isAmong(word, headings) }) {
		return false
	}
	first, seen := "", map[string]bool{}
	for i := range c.rows {
		if text := c.cell(i).text; !seen[text] {
			seen[text] = true
			if period := billingPeriod(text); first == "" {
				first = period
			} else if period != "" && period != first {
				return true
			}
		}
	}
	return false
}

// periodColumn returns the name of the column that mixes billing periods, or "". "Billing plan" comes before "Term".
func periodColumn(columns []*cellColumn) (name string) {
	for _, column := range columns {
		if isBilling := strings.Contains(column.name, "bill"); (name == "" || isBilling && !strings.Contains(name, "bill")) && column.mixesPeriods() {
			name = column.name
		}
	}
	return name
}

// isPerPeriod reports whether a column is surely money, and its heading does not say for how long, as "Monthly cost" and "Setup fee" do.
func (c *cellColumn) isPerPeriod() bool {
	const settled = " annual annualised annualized arr balance day daily hour hourly mo month monthly mrr onetime paid quarter quarterly setup year yearly yr ytd "
	words := c.words()
	isMoney := c.unit != "" || c.currency() != "" || hasWord(moneyWords+"net gross msrp rrp ", words...) || strings.ContainsAny(c.heading, currencySigns)
	return isMoney && !hasWord(settled, words...) && !slices.ContainsFunc(c.rows, func(r row) bool { return r.at(c.position).isPercentage() })
}
