package typed

import (
	"regexp"
	"slices"
	"strings"

	"scalepad-mcp/internal/query/sqldb/refusal"
	"scalepad-mcp/internal/value/names"
)

// What a text may be formatted from, in such a way that the alphabet does not keep its order.
const (
	formattedDate   = "date"
	formattedNumber = "number"
)

const (
	monthNames = "January February March April May June July August September October November December"
	dayNames   = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
)

var dateCode = regexp.MustCompile(`%.`)

// keepsOrder reports whether a strftime format goes from larger units to smaller ones, each in digits of one width.
func keepsOrder(format string) bool {
	units := []string{"YGgyF", "q", "m", "VWU", "djeuw", "HkRT", "M", "Sf"}
	last, seen := 0, ""
	for _, match := range dateCode.FindAllString(format, -1) {
		code := match[1:]
		unit := slices.IndexFunc(units, func(codes string) bool { return strings.Contains(codes, code) })
		settledBy := map[string]string{"B": "mF", "b": "mF", "A": "djeuwF", "a": "djeuwF"}[code] // a name after its number decides nothing
		if unit < last && code != "%" && !strings.ContainsAny(seen, settledBy) {
			return false
		}
		last, seen = max(last, unit), seen+code
	}
	return true
}

// formatOf says what a value is formatted from once it leads a text. A year, or another part of a date, usually has one width.
func formatOf(v value) string {
	if v.isNumeric() && !v.isTruth() && v.role != datePart && !v.isConstant() {
		return formattedNumber
	}
	return v.formats
}

// printedFormat is formatOf for printf's first argument, unless the pattern pads that to one width.
func printedFormat(args []value) string {
	verb := printVerb.FindString(strings.ReplaceAll(*args[0].literal, "%%", ""))
	width, _, _ := strings.Cut(verb, ".")
	switch {
	case verb == "" || len(args) < 2 || strings.ContainsAny(width, "123456789*") && !strings.Contains(width, "-"):
		return ""
	case strings.ContainsAny(verb[len(verb)-1:], "fFeEgG"):
		return formattedNumber
	}
	return formatOf(args[1])
}

// namesOf returns all that a strftime format can give, if that is the name of a month or a day.
func namesOf(format string) []string {
	all := strings.Fields(map[string]string{"%B": monthNames, "%b": monthNames, "%A": dayNames, "%a": dayNames}[format])
	if format == "%b" || format == "%a" {
		for i, name := range all {
			all[i] = name[:3]
		}
	}
	return all
}

// abbreviates reports whether a folded text is a month's or day's name, or three or more of its first letters.
func abbreviates(text, name string) bool {
	text = strings.TrimSuffix(text, ".")
	return len(text) >= 3 && strings.HasPrefix(strings.ToLower(name), text)
}

// calendarName spells a month or day as the function that it is compared with does, so that monthname(d) = 'Mar' holds in March.
func (c *compiler) calendarName(v, sought value) value {
	if len(v.calendarNames) == 0 || !sought.isString() || *sought.literal == "" {
		return sought
	}
	for name := range strings.FieldsSeq(monthNames + " " + dayNames) {
		at := slices.IndexFunc(v.calendarNames, func(given string) bool { return strings.HasPrefix(name, given) })
		if at >= 0 && abbreviates(names.Fold(*sought.literal), name) {
			return textValue(v.calendarNames[at])
		}
	}
	return c.fail(refusal.Value.New("The SQL compares the name of a month or day with %s.", quoted([]string{*sought.literal}, 1)).
		Then("Choose from %s.", quoted(v.calendarNames, len(v.calendarNames))))
}

// calendarNamesIn returns the folded texts that name months, or else days, in the calendar's order, if at least half do.
func calendarNamesIn(texts []string) []string {
	for _, cycle := range []string{monthNames, dayNames} {
		var found []string
		for name := range strings.FieldsSeq(cycle) {
			for _, text := range texts {
				if abbreviates(text, name) {
					found = append(found, text)
				}
			}
		}
		if len(found) > 0 && 2*len(found) >= len(texts) {
			return found
		}
	}
	return nil
}
