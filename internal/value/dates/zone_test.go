package dates_test

import (
	"testing"
	"time"

	"scalepad-mcp/internal/value/dates"
)

// All but the first two of these zones change their clocks at midnight.
func TestADayRunsFromItsFirstMomentToItsLast(t *testing.T) {
	for _, name := range []string{"america/los angeles", "Australia/Sydney", "America/Santiago", "America/Havana", "Asia/Beirut", "Atlantic/Azores"} {
		zone, err := dates.LoadZone(name)
		if err != nil {
			t.Fatal(err)
		}
		for day := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() == 2025; day = day.AddDate(0, 0, 1) {
			first := dates.In(day, zone)
			last, isThatDay := dates.EndOfDay(first), func(moment time.Time) bool { return dates.DayOf(moment).Equal(day) }
			if !isThatDay(first) || !isThatDay(last) || isThatDay(first.Add(-time.Millisecond)) || isThatDay(last.Add(time.Millisecond)) {
				t.Errorf("%s in %s runs from %s to %s", day.Format(time.DateOnly), name, first, last)
			}
		}
	}
}

func TestTheLastDayOf9999EndsInThatYear(t *testing.T) {
	day := dates.In(time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC), time.FixedZone("west", -8*60*60))
	if got := dates.EndOfDay(day).UTC().Format(time.RFC3339); got != "9999-12-31T23:59:59Z" {
		t.Errorf("it ends at %s", got)
	}
}
