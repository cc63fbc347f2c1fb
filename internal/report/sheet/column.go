package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/value/jsonvalue"
)

// FractionsNote marks a column of percentages. A write looks for it, as ScalePad takes 15% as 15.
const FractionsNote = "holds percentages as fractions: 15% is 0.15"

// cellColumn is one column's cells, before they are typed.
type cellColumn struct {
	name     string
	heading  string // as the file has it
	position int
	rows     []row
	format   string // what the caller said, if anything

	kind     Kind       // Text, Number, Day or Boolean
	readings []readings // for each row, unless the column is text
	unit     string     // the currency's sign or code, if the cells have one
	doubt    error
	note     string
	meant    map[string]string // in a column of text, the cells that stand for another text, or for null if that is empty

	holdsFigures    bool // although it is text
	namesCurrencies bool // by its heading or by its values
}

// distinct returns a column's different texts, without the placeholders. It stops at a number that no list of currencies or periods reaches.
func (c *cellColumn) distinct() (texts []string) {
	const most = 60
	for i := 0; i < len(c.rows) && len(texts) < most; i++ {
		if text := c.cell(i).text; !slices.Contains(texts, text) && !isPlaceholder(text) {
			texts = append(texts, text)
		}
	}
	return texts
}

func (c *cellColumn) cell(row int) cell { return c.rows[row].at(c.position) }

func (c *cellColumn) classify() {
	c.spellUnits()
	if c.format == asText {
		c.findFigures()
		return
	}
	if c.checkFormulas(); c.doubt != nil {
		return
	}
	if c.format == "" && isCodeHeading(c.name) {
		c.checkCodes()
		return
	}
	if c.format == dayNumbers && c.tryKind(Day, readDayNumber) {
		return
	}
	// Yes and no come before numbers, as 1 and 0 may be among their spellings.
	if c.format != decimalPoint && c.format != decimalComma && slices.ContainsFunc(c.distinct(), isTruthWord) && c.tryKind(Boolean, readBoolean) {
		return
	}
	for _, candidate := range []struct {
		kind Kind
		read func(cell) figure
	}{{Number, readNumber}, {Day, cached(readDate)}} {
		if c.tryKind(candidate.kind, candidate.read) {
			break
		}
	}
	if c.kind == Number && c.format == "" && c.isNumbering() {
		c.kind, c.readings = Text, nil
	}
	if c.kind == Text {
		c.findFigures()
	}
	if c.kind == Day {
		c.checkSwapped()
		c.checkYearFirst()
	}
	if c.kind == Number {
		c.checkPercents()
		c.checkMerged()
	}
	if c.kind == Number && c.format == "" && isDateHeading(c.name) {
		c.checkDayNumbers()
	}
}

// isNumbering recognises sections and versions, where 3.10 follows 3.9 and is not 3.1. A program pads all its decimals or none.
func (c *cellColumn) isNumbering() bool {
	if c.unit != "" || hasWord(moneyWords+measureWords, c.words()...) {
		return false
	}
	hasShort, hasPadded := false, false
	for i, read := range c.readings {
		whole, part, hasPoint := strings.Cut(c.cell(i).text, ".")
		if read.isValid() && (c.cell(i).plain || !isDigits(whole) || hasPoint && !isDigits(part)) {
			return false
		}
		hasShort, hasPadded = hasShort || len(part) == 1, hasPadded || len(part) == 2 && part[0] != '0' && part[1] == '0'
	}
	return hasShort && hasPadded
}

// holdsVersions is true if the heading says so, and each value is numbers between points.
func (c *cellColumn) holdsVersions() bool {
	isOther := func(r row) bool {
		text := r.at(c.position).text
		return text != "" && !isDigits(strings.ReplaceAll(text, ".", ""))
	}
	return endsIn(c.name, "version ver firmware build") && !slices.ContainsFunc(c.rows, isOther)
}

func isDateHeading(name string) bool {
	const words = "date on at purchased bought expires expiry expiration start end ends due renews renewed seen created updated modified valid until since deadline eol"
	return slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool {
		return slices.Contains(strings.Fields(words), word)
	})
}

// checkFormulas finds formulas that were never worked out. Some programs write 0 as the result of each.
func (c *cellColumn) checkFormulas() {
	first := slices.IndexFunc(c.rows, func(r row) bool { return r.at(c.position).isUnverified })
	if first >= 0 && !slices.ContainsFunc(c.rows, func(r row) bool { return r.at(c.position).isUnverified && !isZero(r.at(c.position).text) }) {
		c.doubt = fault.Invalid("Line %d, column %s: the formula has not been worked out.", c.rows[first].line, c.name).
			Then("Open the workbook in a spreadsheet program, recalculate it, and save it again.")
	}
}

func isZero(text string) bool { return strings.Trim(text, "0.,") == "" }

// checkMerged finds a number that is merged down several rows. It may hold for each of them, or once for them all.
func (c *cellColumn) checkMerged() {
	if at := slices.IndexFunc(c.rows, func(r row) bool { return r.at(c.position).isCopy }); at >= 0 && c.format == "" && c.readings[at].isValid() {
		c.doubt = fault.Invalid("Line %d, column %s: %s is merged with the row above, so a sum could count it twice.", c.rows[at].line, c.name, c.cell(at).text).
			Then(`Unmerge it, or if it holds for each row, add "formats":{%q:%q} to the source.`, c.name, groups)
	}
}

// checkPercents finds 20 beside 15%, which would be read as 20 and 0.15.
func (c *cellColumn) checkPercents() {
	hasSign, bare := false, -1
	for i, read := range c.readings {
		if next := c.cell(i); next.isPercent || strings.Contains(next.text, "%") {
			hasSign = true
		} else if bare < 0 && read.isValid() && !isZero(next.text) {
			bare = i
		}
	}
	if hasSign && bare >= 0 {
		c.doubt = c.refusal(bare, "has no percent sign, unlike others", asText)
	} else if hasSign {
		c.addNote(FractionsNote)
	}
}

// measure matches a time, date or amount that was not read as one: any text with a time or a date in it, $900/mo, 16 GB, 03/2027, Mar 27 and 27-Mar.
var measure = lazyPatterns(`(?i)^(?:(?:.* )?\d+:\d\d(?::\d\d)?(?:[ap ].*)?|(?:.* )?\d\d?/\d\d?/\d\d.*|[a-z]{0,2}\p{Sc} ?\d.*|\d\d?/\d{4}|` +
	`[\d.,]+ ?(?:[kmgt]i?b|[kmg]bps|[mg]hz)|\d\d?[ -](?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)|` +
	`(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ -]\d\d(?:\d\d)?)$`)

// findFigures looks for dates or amounts in a column of text. Their digits alone do not show their order.
func (c *cellColumn) findFigures() {
	const sampled = 200
	for i := 0; i < len(c.rows) && !isCodeHeading(c.name) && !c.holdsFigures; i += 1 + len(c.rows)/sampled {
		next := c.cell(i)
		number := readNumber(next)
		c.holdsFigures = number.isValid() && (number.isAmount || c.format == asText || isQuantityHeading(c.name)) || readDate(next).isValid() || measure()[0].MatchString(next.text)
	}
}

// noteUnits tells of numbers whose unit is in the next column, and is not the same in every row.
func (c *cellColumn) noteUnits(columns []*cellColumn) {
	const units = " kb mb gb tb kib mib gib tib kbps mbps gbps minute hour day week month year "
	at := slices.Index(columns, c) + 1
	if c.kind != Number || at == len(columns) || !endsIn(columns[at].name, "unit units uom measure") {
		return
	}
	found := map[string]bool{}
	for _, text := range columns[at].distinct() {
		if unit := strings.ToLower(text); isAmong(unit, units) || isAmong(strings.TrimSuffix(unit, "s"), units) {
			found[strings.TrimSuffix(unit, "s")] = true
		}
	}
	if len(found) > 1 {
		c.addNote("is in units that differ from row to row, which a sum or an order would mix: see " + columns[at].name)
	}
}

func isQuantityHeading(name string) bool {
	return endsIn(name, "price cost amount fee total qty quantity count seats hours")
}

// checkSwapped finds dates that a spreadsheet has read in another country's order. It takes 03/04/2027 for March, and leaves
// 13/04/2027 as text. So none of its own dates is past the 12th, and all that it left are.
func (c *cellColumn) checkSwapped() {
	var ofText convention
	swapped, first := map[int]string{}, -1
	if !slices.ContainsFunc(c.rows, func(r row) bool { return r.at(c.position).plain }) {
		return
	}
	for i, read := range c.readings {
		switch date := read[0]; {
		case !read.isValid():
		case !c.cell(i).plain && read[0] != "" && read[1] != "", c.cell(i).plain && date[8:10] > "12":
			return
		case !c.cell(i).plain:
			ofText[0], ofText[1] = ofText[0] || read[0] != "", ofText[1] || read[1] != ""
		case date[5:7] != date[8:10]:
			if swapped[i] = date[:5] + date[8:10] + "-" + date[5:7] + date[10:]; first < 0 {
				first = i
			}
		}
	}
	if first < 0 || !ofText.isSettled() {
		return
	}
	order, formats := slices.Index(ofText[:], true), []string{monthFirst, dayFirst}
	if !slices.Contains(formats, c.format) {
		c.doubt = fault.Invalid("Line %d, column %s: the spreadsheet may have swapped day and month, as it left the dates past the 12th as text. It holds %s, which could be %s.",
			c.rows[first].line, c.name, c.readings[first][0], swapped[first]).
			Then(`To swap them back, add "formats":{%q:%q} to the source. To keep them, give %q.`, c.name, formats[order], formats[1-order])
	}
	for i, date := range swapped {
		c.readings[i][order] = date
	}
}

// checkDayNumbers finds dates that have lost their format, such as 46461 under "Purchased".
func (c *cellColumn) checkDayNumbers() {
	for i, read := range c.readings {
		if read.isValid() && !readDayNumber(c.cell(i)).isValid() {
			return
		}
	}
	c.doubt = c.refusal(slices.IndexFunc(c.readings, readings.isValid), "could be a number or a date that has lost its format", dayNumbers, decimalPoint)
}

// cached saves parsing the same text again, as a column of dates has few different ones.
func cached(read func(cell) figure) func(cell) figure {
	const most = 4096
	known := map[cell]figure{}
	return func(c cell) figure {
		found, isKnown := known[c]
		if !isKnown {
			if found = read(c); len(known) < most {
				known[c] = found
			}
		}
		return found
	}
}

// mayBe rules a kind out by a sample of the cells, so that a long column of text is not parsed as each kind in turn.
func (c *cellColumn) mayBe(read func(cell) figure) bool {
	const sampled, enough = 200, 50
	tried := 0
	for i := 0; i < len(c.rows); i += 1 + len(c.rows)/sampled {
		if next := c.cell(i); read(next).isValid() {
			return true
		} else if !isPlaceholder(next.text) {
			tried++
		}
	}
	return tried < enough
}

// labelHeadings end the names of columns in which a whole number is a label, such as the model 7490.
const labelHeadings = "model name item product part description room"

// tryKind gives the column this kind if all its cells fit, or a doubt if most do. It returns false if it did neither.
func (c *cellColumn) tryKind(kind Kind, read func(cell) figure) bool {
	formats := map[Kind][]string{Number: {decimalPoint, decimalComma}, Day: {monthFirst, dayFirst}}[kind]
	isGiven := slices.Contains(formats, c.format) // the caller knows the kind, so a word such as "Never" is no value
	if !isGiven && !c.mayBe(read) {
		return false
	}
	all := make([]readings, len(c.rows))
	valid, invalid, firstInvalid, hasAmounts, hasWords := 0, 0, 0, false, false
	var units []string
	words, firstWord, hasDigits := 0, "", false
	for i := range c.rows {
		text := c.cell(i).text
		switch found := read(c.cell(i)); {
		case found.isValid():
			all[i], valid, hasAmounts = found.readings, valid+1, hasAmounts || found.isAmount
			if found.unit != "" && len(units) < 2 && !slices.Contains(units, found.unit) {
				units = append(units, found.unit)
			}
		case isPlaceholder(text):
		case isGiven && isWord(text):
			words, firstWord = words+1, cmp.Or(firstWord, text)
		default:
			hasDigits = hasDigits || !isWord(text)
			hasWords = hasWords || !isCode(text) && !isDigits(text)
			if invalid++; invalid == 1 {
				firstInvalid = i
			}
		}
	}
	// Whole numbers beside "T14" or "007" are codes. Beside "call us" they are quantities, and as text 3 would be more than 10.
	isLabels := kind == Number && !hasAmounts && (!hasWords || endsIn(c.name, labelHeadings))
	isQuantity := kind == Number && isQuantityHeading(c.name)
	switch {
	case valid == 0, invalid >= valid && !isQuantity, invalid > 0 && (kind == Boolean || isLabels):
		return false
	case invalid > 0:
		if hasDigits {
			formats = nil
		}
		c.doubt = c.refusal(firstInvalid, "is not a "+map[Kind]string{Number: "number", Day: "date"}[kind]+", unlike the rest", append([]string{asText}, formats...)...)
	case len(units) > 1:
		c.doubt = fault.Invalid("The column %s holds amounts in %s.", c.name, strings.Join(units, " and ")).
			Then(`Put the currency in a column of its own, or add "formats":{%q:%q} to the source.`, c.name, asText)
	default:
		c.kind, c.readings, c.unit = kind, all, strings.Join(units, "")
		if words > 0 {
			c.addNote(fmt.Sprintf("is null where the file has a word such as %s (%d of %d rows)", jsonvalue.Quote(firstWord), words, len(c.rows)))
		}
	}
	return true
}

// isWord recognises text without a digit, but not a spreadsheet's #REF!, which stands for a value that is lost.
func isWord(text string) bool {
	return !strings.ContainsFunc(text, unicode.IsNumber) && !strings.HasPrefix(text, "#")
}

// isCodeHeading reports whether a heading is that of a serial number or the like, which is text even if it is all digits.
func isCodeHeading(name string) bool {
	return name == "s_n" || isSerialHeading(name) || endsIn(name, "id serial serialnumber sn code barcode sku mpn upc ean tag zip postcode phone telephone mobile fax imei number no version firmware build")
}

// endsIn reports whether the last word of a column's name is one of the words.
func endsIn(name, words string) bool {
	return slices.Contains(strings.Fields(words), name[strings.LastIndexByte(name, '_')+1:])
}

// isCode recognises one word of letters and digits, such as T14 or 5CG-123, but not a spreadsheet's #DIV/0!.
func isCode(text string) bool {
	return strings.ContainsFunc(text, unicode.IsLetter) && strings.ContainsFunc(text, unicode.IsDigit) && !strings.ContainsAny(text, " !")
}

// checkCodes finds a long code that a spreadsheet has rounded, such as 1.23457E+11.
func (c *cellColumn) checkCodes() {
	for i := range c.rows {
		if next := c.cell(i); (strings.Contains(next.text, "E+") || strings.Contains(next.text, "e+")) && readNumber(next).isValid() {
			c.doubt = c.refusal(i, "is a code that a spreadsheet has rounded, and its digits are lost", asText)
			return
		}
	}
}

// isPlaceholder recognises what people write among numbers and dates for no value.
func isPlaceholder(text string) bool {
	switch strings.ToLower(text) {
	case "", "-", "--", "–", "—", "?", "n/a", "#n/a", "na", "nan", "null", "none", "unknown", "tbd", `\n`:
		return true
	default:
		return false
	}
}

func (c *cellColumn) refusal(row int, problem string, formats ...string) error {
	return fault.Invalid("Line %d, column %s: %s %s.", c.rows[row].line, c.name, jsonvalue.Quote(c.cell(row).text), problem).
		Then(`Mend the file, or add "formats":{%q:"%s"} to the source.`, c.name, strings.Join(formats, `" or "`))
}
