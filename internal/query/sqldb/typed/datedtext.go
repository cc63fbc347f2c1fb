package typed

import (
	"regexp"
	"strings"
	"time"
)

// periodLike reads a column of quarters as periods where it is ordered against a literal. By the alphabet, 2027-Q1 comes after 2027-12-31.
func periodLike(v, bound value) value {
	if v.typ != Text || v.origin == nil || !v.origin.Periods || v.origin.altered || bound.literal == nil {
		return v
	}
	return derive(period, "%s", v)
}

var yearOrHalf = regexp.MustCompile(`^(\d{4})(-H[12])?$`)

// periodsWithin returns the values of a column of periods that equal a year or a half: itself, and the shorter ones in it.
// It is nil for any other comparison.
func periodsWithin(v, sought value) (within []value) {
	if v.typ != Text || v.origin == nil || !v.origin.Periods || v.origin.altered || v.role == exact || sought.literal == nil || sought.role == exact {
		return nil
	}
	parts := yearOrHalf.FindStringSubmatch(strings.ToUpper(*sought.literal))
	if parts == nil {
		return nil
	}
	shorter := map[string]string{"": "-H1 -H2 -Q1 -Q2 -Q3 -Q4", "-H1": "-Q1 -Q2", "-H2": "-Q3 -Q4"}
	for _, suffix := range append(strings.Fields(shorter[parts[2]]), parts[2]) {
		within = append(within, textValue(parts[1]+suffix))
	}
	return within
}

// periodPart reads a column of periods as its year or quarter number, where it is compared with one such as year(today()).
func periodPart(v, part value) value {
	if v.typ != Text || v.origin == nil || !v.origin.Periods || v.origin.altered || part.literal != nil || part.role != datePart && !part.isNumeric() {
		return v
	}
	return derive(Integer, "CAST(CASE WHEN %[2]s > 4 THEN substr(%[1]s, 1, 4) WHEN substr(%[1]s, 6, 1) = 'Q' THEN substr(%[1]s, 7) END AS INTEGER)", v, toInteger(part))
}

var monthOrDay = regexp.MustCompile(`^\d{4}-\d\d`)

// mixesCalendars reports whether a fiscal period is compared with a date, or with a month or quarter of the calendar.
func mixesCalendars(v, other value) bool {
	return v.origin != nil && v.origin.Fiscal && (other.isDate() || other.isString() && monthOrDay.MatchString(*other.literal))
}

// timeOfDay spells a bound such as '8:00' or '5 PM' as time() does. By the alphabet, 8:00 comes after 17:00.
func timeOfDay(v, bound value) value {
	if v.typ != Text || v.origin != nil || !bound.isString() {
		return bound
	}
	text := strings.ToUpper(strings.ReplaceAll(*bound.literal, " ", ""))
	for _, layout := range []string{"15:04", "3:04PM", "3PM", time.TimeOnly, "3:04:05PM"} {
		if clock, err := time.Parse(layout, text); err == nil {
			if strings.Contains(layout, "05") {
				return textValue(clock.Format(time.TimeOnly))
			}
			return textValue(clock.Format("15:04"))
		}
	}
	return bound
}
