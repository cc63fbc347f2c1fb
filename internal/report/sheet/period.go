package sheet

import (
	"cmp"
	"slices"
	"strings"
)

// This file finds the column that says how often each row is billed. A value that it does not know counts as a period of its own.

// billingPeriods holds a line of spellings for each period, without spaces and hyphens.
const billingPeriods = `weekly week
monthly month mo mth 1month p1m monatlich mensuel maandelijks
quarterly quarter 3months
semiannual semiannually halfyearly 6months
annual annually yearly year yr annum 1year 1yr oneyear 12months 12mo p1y jahrlich jährlich annuel jaarlijks
triennial 3year 3years 36months p3y
onetime oneoff once perpetual nonrecurring`

// billingPeriod returns the usual spelling of the period that a text names, or "".
func billingPeriod(text string) string {
	words := slices.DeleteFunc(wordsOf(text), func(word string) bool { return isAmong(word, " per billed every"+countWords) })
	for line := range strings.Lines(billingPeriods) {
		if spellings := strings.Fields(line); slices.Contains(spellings, strings.Join(words, "")) {
			return spellings[0]
		}
	}
	return ""
}

// mentionedPeriod also finds the period in a text such as "Annual (prepaid)" or "2 Years".
func mentionedPeriod(text string) string {
	for _, part := range append([]string{text}, wordsOf(text)...) {
		if period := billingPeriod(strings.TrimSuffix(part, "s")); period != "" {
			return period
		}
	}
	return billingPeriod(text)
}

// periods is what a file says of its billing periods.
type periods struct {
	column  *cellColumn // nil if it says nothing
	isMixed bool
	isSure  bool // the heading says that it is about billing; a "Backup frequency" is also monthly or yearly
}

const (
	cycleWords = " cadence cycle freq frequency interval recurrence "
	termWords  = " commitment duration term "
)

// calendarPeriod matches the month or the dates that were billed. Amounts for several of those can be added up.
var calendarPeriod = lazyPatterns(`(?i)\d{4}|\d[-/.]\d|^(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|q\d)`)

func (c *cellColumn) periods() periods {
	const (
		headings = cycleWords + "and bill billed billing charge commitment contract cost duration fee licence license " +
			"payment per period plan price pricing recurring subscription term type unit "
		longest = 80
	)
	words := c.words()
	isBilling := hasWord(" billing billed ", words...)
	isSure := isBilling || !slices.ContainsFunc(words, func(word string) bool { return !isAmong(word, headings) })
	isCycle := isSure && hasWord(cycleWords, words...) && !hasWord(" start end day date id ", words...)
	if c.doubt != nil || c.kind != Text && c.kind != Number {
		return periods{}
	}
	texts := c.distinct()
	if c.kind == Number { // as under "Term (months)"
		if len(texts) > 1 && c.unit == "" && !c.hasFractions() && (isCycle && isBilling || hasWord(termWords, words...) && c.isCount()) {
			return periods{column: c, isMixed: true}
		}
		return periods{}
	}
	meant, mentioned, known, vague := map[string]bool{}, map[string]bool{}, 0, 0
	for _, text := range texts {
		text = text[:min(len(text), longest)]
		period := billingPeriod(text)
		if period != "" {
			known++
		}
		meant[cmp.Or(period, strings.Join(wordsOf(text), ""))] = true
		if period = mentionedPeriod(text); period != "" {
			mentioned[period] = true
			vague++
		}
	}
	isCalendar := slices.ContainsFunc(texts, calendarPeriod()[0].MatchString)
	switch {
	case isSure && known > 0, isCycle && len(texts) > 0 && !isCalendar:
		return periods{c, len(meant) > 1, true}
	case len(mentioned) > 1, isSure && len(meant) > 1 && vague == len(texts) && !isCalendar:
		return periods{c, true, false}
	default:
		return periods{}
	}
}

// findPeriods chooses among the columns of periods. A term says how long a row is bound, so it counts only if no column says how often it is billed.
func findPeriods(columns []*cellColumn) periods {
	var found []periods
	for _, column := range columns {
		if next := column.periods(); next.column != nil {
			found = append(found, next)
		}
	}
	isTerm := func(p periods) bool {
		return hasWord(termWords+"contract ", p.column.words()...) && p.column.name != "billing_term"
	}
	isBilling := func(p periods) bool { return strings.Contains(p.column.name, "bill") }
	if slices.ContainsFunc(found, func(p periods) bool {
		return p.isSure && !isTerm(p) && (isBilling(p) || hasWord(cycleWords, p.column.words()...)) &&
			(p.isMixed || billingPeriod(p.column.distinct()[0]) != "")
	}) {
		found = slices.DeleteFunc(found, func(p periods) bool { return !p.isSure || isTerm(p) })
	}
	for _, fits := range []func(periods) bool{
		func(p periods) bool { return p.isSure && p.isMixed && isBilling(p) },
		func(p periods) bool { return p.isSure && p.isMixed },
		func(p periods) bool { return p.isMixed },
		func(periods) bool { return true },
	} {
		if at := slices.IndexFunc(found, fits); at >= 0 {
			return found[at]
		}
	}
	return periods{}
}

// findPeriod returns the column by which sums of an amount must be grouped, or "". Where that is not sure, it leaves a note.
func (c *cellColumn) findPeriod(billed periods) string {
	// These say for how long an amount is, as in "Monthly cost" and "Setup fee".
	const settled = " annual annualised annualized arr balance day daily hour hourly mo month monthly mrr onetime paid quarter quarterly setup year yearly yr ytd "
	words := c.words()
	if billed.column == nil || billed.column == c || hasWord(settled, words...) || slices.ContainsFunc(c.rows, func(r row) bool { return r.at(c.position).isPercentage() }) {
		return ""
	}
	if billed.isSure {
		c.noteBlanks(billed.column, "billing period")
	}
	isMoney := c.unit != "" || c.currency() != "" || c.hasFractions() || hasWord(moneyWords+"buy sell net gross msrp rrp ", words...) || strings.ContainsAny(c.heading, currencySigns)
	switch {
	case !billed.isMixed:
	case billed.isSure && isMoney:
		c.addNote("is for billing periods that differ from row to row: see " + billed.column.name)
		return billed.column.name
	default:
		c.addNote("may be for billing periods that differ from row to row, which a sum would mix: see " + billed.column.name)
	}
	return ""
}
