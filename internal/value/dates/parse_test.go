package dates_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"scalepad-mcp/internal/value/dates"
)

// iso writes what Parse read, with as much as the text stated.
func iso(moment time.Time, precision dates.Precision) string {
	return moment.Format([]string{dates.Day: time.DateOnly, dates.LocalTime: "2006-01-02T15:04:05.999999999", dates.Instant: time.RFC3339Nano}[precision])
}

func spellings() map[string][]string {
	return map[string][]string{
		"2027-09-21": {
			"2027-9-21", "2027/09/21", "20270921", "21.09.2027", "9/21/2027", "21-Sep-2027", "21 September, 2027",
			"Sept. 21st, 2027", "Tuesday, September 21, 2027", " tue 21 sep 2027\r\n",
		},
		"2027-08-08":                {"8/8/2027", "August 8th 2027"},
		"2027-09-21T14:30:00":       {"2027-09-21 14:30", "2027/9/21T14:30:00", "9/21/2027, 2:30 PM", "21 Sep 2027 2:30:00 p.m."},
		"2027-09-21T00:30:00":       {"2027-09-21 12:30am"},
		"2027-09-21T14:30:00Z":      {"2027-09-21t14:30z", "2027-09-21 14:30:00 UTC", "Tue, 21 Sep 2027 14:30:00 GMT"},
		"2027-09-21T14:30:00+02:00": {"2027-09-21 14:30 +02", "Tue Sep 21 2027 14:30:00 GMT+0200"},
	}
}

func TestParse(t *testing.T) {
	for want, texts := range spellings() {
		for _, text := range texts {
			if moment, precision, err := dates.Parse(text); err != nil || iso(moment, precision) != want {
				t.Errorf("%q is %s (%v), want %s", text, iso(moment, precision), err, want)
			}
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for want, texts := range map[string][]string{
		"day/month or month/day": {"03/04/2027", "03.04.2027 09:30", "3/4/2027 9:30 AM UTC", "3/4/27", "25/12/27"},
		"2027-03-01 is a Monday": {"Friday, March 1, 2027"},
		"is not a date": {
			"", "soon", "2027-02-30", "March 2027", "1 Mar 27", "1, 25, 2027", "09:30:00", "2027-03-01 24:30", "2027-03-01 13:30 PM",
			"2027-03-01 09:30 EST", "2027-03-01 09:30:00.1 0500",
		},
	} {
		for _, text := range texts {
			if moment, _, err := dates.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q is %s (%v), want an error with %q", text, moment, err, want)
			}
		}
	}
}

func FuzzWhatParseReadsSurvivesISO8601(f *testing.F) {
	for _, texts := range spellings() {
		for _, text := range texts {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		moment, precision, err := dates.Parse(text)
		if err != nil {
			return
		}
		if again, same, err := dates.Parse(iso(moment, precision)); err != nil || same != precision || !again.Equal(moment) {
			t.Errorf("%q is %s, which is read as %s (%v)", text, iso(moment, precision), again, err)
		}
	})
}

func FuzzParseReadsWhatTheStandardLibraryWrites(f *testing.F) {
	f.Add(uint32(1_803_893_400), int8(-20))
	f.Add(uint32(1_806_796_800), int8(0)) // 4 April, whose day and month are the same
	f.Fuzz(func(t *testing.T, seconds uint32, quarterHours int8) {
		want := time.Unix(int64(seconds), 0).In(time.FixedZone("", int(quarterHours%57)*15*60))
		for _, layout := range []string{time.RFC3339, time.RFC1123Z, "Monday, January 2, 2006 3:04:05 PM -07:00", "02/01/2006 15:04:05Z0700"} {
			got, _, err := dates.Parse(want.Format(layout))
			if layout[0] == '0' && want.Day() <= 12 && want.Day() != int(want.Month()) {
				if !errors.Is(err, dates.ErrAmbiguous) {
					t.Errorf("%s is read as %s (%v)", want.Format(layout), got, err)
				}
			} else if err != nil || !got.Equal(want) {
				t.Errorf("%s is read as %s (%v)", want.Format(layout), got, err)
			}
		}
	})
}
