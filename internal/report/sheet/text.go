package sheet

import (
	"fmt"
	"slices"
	"strings"

	"scalepad-mcp/internal/value/dates"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/spelling"
)

// This file undoes what exports do to a column of text. Each change leaves a note, and the format "text" keeps the cells as written.

// tidyText finds the cells that do not mean what they say.
func (c *cellColumn) tidyText() {
	if c.kind != Text || c.doubt != nil || c.format == asText {
		return
	}
	c.meant = map[string]string{}
	c.tidyWholeNumbers()
	c.tidyMonths()
	c.tidyPlaceholders()
	c.noteTruths()
}

// textAt returns the value of a cell in a column of text, or nil.
func (c *cellColumn) textAt(row int) any {
	text := c.cell(row).text
	if meant, isChanged := c.meant[text]; isChanged {
		text = meant
	}
	if text == "" {
		return nil
	}
	return text
}

// tidyWholeNumbers reads a code such as 12345.0, which an export took for a number, as 12345.
// Beside 1.1, or under "Version", the zero of 1.0 is meant.
func (c *cellColumn) tidyWholeNumbers() {
	if hasWord(" version firmware build ", c.words()...) {
		return
	}
	shortest := len("12345")
	if isCodeHeading(c.name) {
		shortest = 1
	}
	var padded []int
	for i := range c.rows {
		whole, fraction := cutFraction(c.cell(i).text)
		switch {
		case !isDigits(fraction) || !isDigits(whole):
		case fraction != "0" && fraction != "00":
			return
		case len(whole) >= shortest:
			padded = append(padded, i)
		}
	}
	for _, i := range padded {
		whole, _ := cutFraction(c.cell(i).text)
		if len(whole) > exactDigits {
			c.doubt = c.refusal(i, "is a code that was exported as a number, and its last digits may be lost", asText)
			return
		}
		c.meant[c.cell(i).text] = whole
	}
	if len(padded) > 0 {
		first := c.cell(padded[0]).text
		c.addNote(fmt.Sprintf("has codes written as decimals: %s was read as %s", jsonvalue.Quote(first), jsonvalue.Quote(c.meant[first])))
	}
}

func cutFraction(text string) (whole, fraction string) {
	if at := strings.IndexAny(text, ".,"); at >= 0 {
		return text[:at], text[at+1:]
	}
	return text, ""
}

// tidyMonths spells a column of months such as Jan-27 as 2027-01, which sorts and compares with dates.
// That is how Excel writes a month. It writes a day as 27-Jan.
func (c *cellColumn) tidyMonths() {
	if isCodeHeading(c.name) {
		return
	}
	months, first := map[string]string{}, ""
	for i := range c.rows {
		text := c.cell(i).text
		if months[text] != "" || isPlaceholder(text) {
			continue
		}
		month, isMonth := dates.ParseLayouts(strings.Replace(text, "Sept-", "Sep-", 1), "Jan-06", "January-06", "Jan '06", "Jan-2006", "January-2006")
		if !isMonth {
			return
		}
		if months[text] = month.Format("2006-01"); first == "" {
			first = text
		}
	}
	if first == "" {
		return
	}
	for i := range c.rows {
		c.meant[c.cell(i).text] = months[c.cell(i).text] // a placeholder is null, as it is among dates
	}
	c.holdsFigures = false
	c.addNote(fmt.Sprintf(`was read as months: %s is %s. If the number is a day, add "formats":{%q:%q} to the source`,
		jsonvalue.Quote(first), months[first], c.name, asText))
}

// tidyPlaceholders makes N/A and a dash null among codes. Other text keeps them, as N/A may be a status or an answer.
func (c *cellColumn) tidyPlaceholders() {
	isSerial, isCodes := isSerialHeading(c.name), isCodeHeading(c.name)
	count, first := 0, ""
	for i := range c.rows {
		text := c.cell(i).text
		if _, isChanged := c.meant[text]; text == "" || isChanged && !isCodes || !isPlaceholder(text) || !isSerial && mayBeValue(text) {
			continue
		}
		if count++; count == 1 {
			first = jsonvalue.Quote(text)
		}
		if isCodes {
			c.meant[text] = ""
		}
	}
	switch {
	case count == 0:
	case isCodes:
		c.addNote(fmt.Sprintf("is null where the file has a placeholder such as %s (%d of %d rows)", first, count, len(c.rows)))
	default:
		c.addNote(fmt.Sprintf("has a placeholder such as %s in %d of %d rows, which counts and matches as a value", first, count, len(c.rows)))
	}
}

// mayBeValue recognises the placeholders that are also ordinary text: NA is a region, and None a plan.
func mayBeValue(placeholder string) bool {
	return slices.Contains([]string{"na", "nan", "none", "unknown", "tbd"}, strings.ToLower(placeholder))
}

func isSerialHeading(name string) bool {
	thing, _ := thingOf(spelling.Fold(name))
	return strings.HasSuffix(thing, "serial") || name == "serials" || name == "service_tag"
}

// readTruth takes every spelling of yes and no. Only a whole word shows that a column is meant so: F may be a drive, and 1 a count.
func readTruth(text string) (truth string, isWord bool) {
	switch strings.ToLower(text) {
	case "true", "yes":
		return "true", true
	case "false", "no":
		return "false", true
	case "y", "t", "1", "on", "✓", "✔":
		return "true", false
	case "n", "f", "0", "off", "✗", "✘":
		return "false", false
	default:
		return "", false
	}
}

func isTruthWord(text string) bool {
	_, isWord := readTruth(text)
	return isWord
}

func readBoolean(c cell) figure {
	truth, _ := readTruth(c.text)
	return figure{readings: readings{truth, truth}}
}

// noteTruths tells of a column that spells yes or no in several ways, but is text because it has other values too.
func (c *cellColumn) noteTruths() {
	texts := c.distinct()
	for _, wanted := range []string{"true", "false"} {
		var spellings []string
		for _, text := range texts {
			if truth, _ := readTruth(text); truth == wanted && !slices.ContainsFunc(spellings, func(known string) bool { return strings.EqualFold(known, text) }) {
				spellings = append(spellings, text)
			}
		}
		if len(spellings) > 1 && slices.ContainsFunc(spellings, isTruthWord) {
			c.addNote("spells one answer as " + string(jsonvalue.Encode(spellings)) + ": list each with IN")
		}
	}
}
