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
