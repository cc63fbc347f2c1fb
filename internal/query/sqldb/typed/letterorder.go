package typed

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/query/sqldb/builtin"
	"scalepad-mcp/internal/value/names"
)

// levelWords are those in which people write a priority or a risk, from the highest to the lowest.
const levelWords = "emergency,blocker,critical,severe,urgent,highest,very high,high,major,elevated,medium,moderate,normal,warning,minor,low,very low,lowest,trivial,info,informational"

// noteLetterOrder tells where a statement orders by formatted or a spreadsheet's text, and the alphabet is not the order of its values.
// A literal among the values is a bound, and must fall in its place too.
func (c *compiler) noteLetterOrder(values ...value) {
	var bounds []string
	for _, v := range values {
		if v.isString() {
			bounds = append(bounds, *v.literal)
		}
	}
	for _, v := range values {
		if v.typ == Text && v.role != exact && v.formats != "" {
			c.note("A formatted %[1]s is text, so it is ordered letter by letter. Order or compare by the %[1]s itself.", v.formats)
		}
		if c.Texts == nil || !v.isHandwritten(Text) || v.role == exact || v.isNumbered() {
			continue
		}
		const start = "%s.%s is text, so it is ordered letter by letter"
		from := v.origin
		if levels := levelsIn(c.foldedTexts(from)); levels != nil {
			c.note(start+", not by rank. For the highest first, write ORDER BY field(%[2]s, %s); for a range, list the values with IN.", from.table.Name, from.Name, quoted(levels, len(levels)))
		} else if cycle := calendarNamesIn(c.foldedTexts(from)); cycle != nil {
			c.note(start+", not by the calendar. Write ORDER BY field(%[2]s, %s); for a range, list the values with IN.", from.table.Name, from.Name, quoted(cycle, len(cycle)))
		} else if pair := misorderedPeriods(c.foldedTexts(from)); pair != nil {
			c.note(start+": %.60s comes before %.60s. To go by time, write date(%[2]s), which is a period's first day.", from.table.Name, from.Name, quoteText(pair[0]), quoteText(pair[1]))
		} else if pair := misordered(c.foldedTexts(from), bounds); pair != nil {
			c.note(start+": %.60s comes before %.60s. %s", from.table.Name, from.Name, quoteText(pair[0]), quoteText(pair[1]), orderAdvice(from.Name, pair))
		} else if slices.ContainsFunc(c.foldedTexts(from), quarterThenYear.MatchString) && !c.holdsPeriods(from) {
			c.note(start+", which puts the quarter before the year.", from.table.Name, from.Name)
		} else if from.HoldsFigures {
			c.note(start+", although it holds dates or numbers.", from.table.Name, from.Name)
		}
	}
}

// foldedTexts returns a column's different texts in the order of the alphabet.
func (c *compiler) foldedTexts(column *origin) []string {
	if c.folded[column.Column] == nil {
		var texts []string
		for _, text := range c.textsIn(column) {
			texts = append(texts, names.Fold(text))
		}
		c.folded[column.Column] = union(texts, nil)
	}
	return c.folded[column.Column]
}

// levelsIn returns the sorted texts that are levels, from the highest, if at least half are.
func levelsIn(texts []string) []string {
	levels := slices.DeleteFunc(strings.Split(levelWords, ","), func(word string) bool {
		_, found := slices.BinarySearch(texts, word)
		return !found
	})
	if len(levels) < 2 || 2*len(levels) < len(texts) {
		return nil
	}
	return levels
}

// misorderedPeriods returns two of the sorted texts that are periods, and of which the later comes first.
func misorderedPeriods(texts []string) []string {
	var last string
	var lastStart time.Time
	for _, text := range texts {
		if start, months, ok := builtin.Period(text); ok && months < 12 {
			if start.Before(lastStart) {
				return []string{last, text}
			}
			last, lastStart = text, start
		}
	}
	return nil
}

// orderAdvice recommends a cast only for texts that are one number each, unlike times, versions and IP addresses.
func orderAdvice(column string, texts []string) string {
	if slices.ContainsFunc(texts, severalNumbers.MatchString) {
		return "Order by each part in turn, as in CAST(split_part(" + column + ", its separator, 1) AS INTEGER)."
	}
	return "To order by number, write CAST(" + column + " AS REAL), with any units worked out first. Order versions by each split_part."
}

var (
	severalNumbers  = regexp.MustCompile(`\d[:/-]\d|\d\.\d+\.\d`)
	quarterThenYear = regexp.MustCompile(`^[qh][1-4][ '/-]*(fy|cy)[ ']?\d\d|^[qh][1-4][ '/-]+\d\d`)
	thousands       = regexp.MustCompile(`(\d),(\d{3})`)
	quantity        = regexp.MustCompile(`^\d[\d.,]* ?(\pL+)\D*$`)
)

// misordered returns two texts that the alphabet orders against their numbers, as 10 and 9, or that are in different units, as 2 TB and 80 GB.
func misordered(texts, bounds []string) []string {
	for _, bound := range bounds {
		at, _ := slices.BinarySearch(texts, names.Fold(bound))
		texts = slices.Insert(slices.Clone(texts), at, names.Fold(bound))
	}
	var inOtherUnits []string
	var lastKey, lastUnit, lastQuantity string
	quantities := 0
	for i, text := range texts {
		key := builtin.PadNumbers(thousands.ReplaceAllString(text, "$1$2"))
		if key < lastKey && strings.ContainsAny(text, "0123456789") && strings.ContainsAny(texts[i-1], "0123456789") {
			return texts[i-1 : i+1]
		}
		if parts := quantity.FindStringSubmatch(text); parts != nil {
			unit := strings.TrimSuffix(parts[1], "s")
			if quantities++; quantities > 1 && unit != lastUnit {
				inOtherUnits = []string{lastQuantity, text}
			}
			lastUnit, lastQuantity = unit, text
		}
		lastKey = key
	}
	if 2*quantities <= len(texts) { // a few names that begin with a number
		return nil
	}
	return inOtherUnits
}
