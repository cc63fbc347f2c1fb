package sheet

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/value/dates"
	"scalepad-mcp/internal/value/jsonvalue"
)

// This file turns a column whose kind is known into typed values.

// read types the column. Its own convention decides an ambiguous figure, and else the file's.
func (c *cellColumn) read(conventions map[Kind]convention, zone func() *time.Location) ReadColumn {
	inUse := cmp.Or(c.convention(), conventions[c.kind])
	if doubt := cmp.Or(c.doubt, c.checkSettled(inUse)); doubt != nil || c.kind == Text {
		return ReadColumn{Column: Column{c.name, Text}, Doubt: doubt, Note: c.note, HoldsFigures: c.holdsFigures, HoldsVersions: c.holdsVersions(), Value: c.textAt}
	}
	c.noteLastCentury(inUse)
	c.noteHiddenParts()
	kind, location := c.kind, time.UTC
	if kind == Day && slices.ContainsFunc(c.readings, func(r readings) bool { return hasTimeOfDay(r.by(inUse)) }) {
		kind = Moment
	}
	if kind == Moment && slices.ContainsFunc(c.readings, func(r readings) bool { return r.isValid() && !hasZone(r.by(inUse)) }) {
		if location = zoneOf(c.heading); location == nil {
			location = zone()
		}
		c.addNote("was read as times in " + dates.ZoneName(location))
	}
	return ReadColumn{Column: Column{c.name, kind}, Note: c.note, Value: func(row int) any {
		return typedValue(kind, c.readings[row].by(inUse), location)
	}}
}

// noteLastCentury tells of a year of two digits that was read as 19xx. People write 12/31/99 for "never".
func (c *cellColumn) noteLastCentury(inUse convention) {
	for i := 0; i < len(c.readings) && c.kind == Day && c.format != dayNumbers; i++ {
		if date := c.readings[i].by(inUse); strings.HasPrefix(date, "19") && !strings.Contains(c.cell(i).text, date[:len("1999")]) {
			c.addNote("has " + jsonvalue.Quote(c.cell(i).text) + ", whose year was read as " + date[:len("1999")])
			return
		}
	}
}

// noteHiddenParts tells of a workbook's date that shows no day or no year. A spreadsheet makes up the part that was not typed:
// it stores Jan-27 as the 1st of January 2027 or as the 27th of January of that year, depending on the country.
func (c *cellColumn) noteHiddenParts() {
	at := slices.IndexFunc(c.rows, func(r row) bool { return r.at(c.position).shown().hides != "" })
	if c.kind == Day && at >= 0 {
		part := c.cell(at).shown().hides
		c.addNote(fmt.Sprintf("is shown without its %s, which the spreadsheet may have made up: line %d was read as %s", part, c.rows[at].line, c.cell(at).text))
	}
}

func hasZone(reading string) bool {
	_, clock, _ := strings.Cut(reading, "T")
	return strings.ContainsAny(clock, "Z+-")
}

func typedValue(kind Kind, reading string, zone *time.Location) any {
	switch {
	case reading == "":
		return nil
	case kind == Number:
		return json.Number(reading)
	case kind == Boolean:
		return reading == "true"
	case kind == Day:
		return reading[:len(time.DateOnly)]
	case hasZone(reading):
		when, _ := time.Parse(time.RFC3339, reading)
		return momentText(when)
	default:
		clock, _ := dates.ParseLayouts(reading, "2006-01-02T15:04:05", time.DateOnly)
		return momentText(dates.In(clock, zone))
	}
}

// momentText keeps to four-digit years. Exports write 9999-12-31 23:59:59 for "never", which a time zone can push past them.
func momentText(when time.Time) string {
	switch when = when.UTC(); {
	case when.Year() > 9999:
		return "9999-12-31T23:59:59Z"
	case when.Year() < 1:
		return "0001-01-01T00:00:00Z"
	default:
		return when.Format(time.RFC3339Nano)
	}
}

// hasTimeOfDay is false for midnight with no zone or in UTC, which is how exports write a day.
func hasTimeOfDay(reading string) bool {
	_, clock, _ := strings.Cut(reading, "T")
	return clock != "" && strings.TrimSuffix(clock, "Z") != "00:00:00"
}
