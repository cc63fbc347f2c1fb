package dates

import (
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // the image and Windows have no zone data of their own
)

// LoadZone returns the time zone with an IANA name, such as America/Los_Angeles, also in another letter case or with spaces.
// An abbreviation such as EST is refused, since the zone of that name ignores daylight saving time.
func LoadZone(name string) (*time.Location, error) {
	underscored := strings.Join(strings.Fields(name), "_")
	switch strings.ToUpper(underscored) {
	case "UTC", "GMT", "Z", "ETC/UTC":
		return time.UTC, nil
	}
	if strings.Contains(name, "/") {
		for _, spelling := range []string{underscored, capitalised(underscored)} {
			if zone, err := time.LoadLocation(spelling); err == nil {
				return zone, nil
			}
		}
	}
	return nil, fmt.Errorf("%.60q is not a time zone: use an IANA name, such as America/Chicago or Europe/London, or UTC", name)
}

// capitalised turns america/new_york into America/New_York.
func capitalised(name string) string {
	letters := []byte(strings.ToLower(name))
	for i, letter := range letters {
		if 'a' <= letter && letter <= 'z' && (i == 0 || strings.IndexByte("/_-", letters[i-1]) >= 0) {
			letters[i] -= 'a' - 'A'
		}
	}
	return string(letters)
}

// ZoneName names a zone in a result. Go does not know the name of the machine's own, so that one is given by its offset today.
func ZoneName(zone *time.Location) string {
	if zone.String() != "Local" {
		return zone.String()
	}
	now := time.Now().In(zone)
	if _, offset := now.Zone(); offset == 0 {
		return now.Format("MST")
	}
	return now.Format("MST (UTC-07:00)")
}

// In returns the moment at which clocks in the zone show what Parse read as a Day or a LocalTime.
func In(clock time.Time, zone *time.Location) time.Time {
	moment := time.Date(clock.Year(), clock.Month(), clock.Day(), clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), zone)
	if moment.Day() != clock.Day() { // the clocks skipped this midnight, so the day begins when they changed
		_, moment = moment.ZoneBounds()
	}
	// People write 9999-12-31 for "no end". West of Greenwich that day ends in the year 10000, which RFC 3339 cannot write.
	if moment.UTC().Year() > 9999 {
		return time.Date(9999, time.December, 31, 23, 59, 59, 999e6, time.UTC).In(zone)
	}
	return moment
}

// EndOfDay returns the last moment, to the millisecond, of the day on which moment falls in its own zone.
func EndOfDay(moment time.Time) time.Time {
	next := time.Date(moment.Year(), moment.Month(), moment.Day()+1, 0, 0, 0, 0, time.UTC)
	return In(next, moment.Location()).Add(-time.Millisecond)
}
