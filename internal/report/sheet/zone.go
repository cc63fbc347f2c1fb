package sheet

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"scalepad-mcp/internal/value/dates"
)

var headingZones = lazyPatterns(
	`(?i)(?:UTC|GMT) ?([+\-−–]) ?(\d\d?)(?::?(\d\d))?`,
	`[\pL_]+/[\pL_/]+|\pL+`,
	`(?i)\((?:eastern|central|mountain|pacific)(?: standard| daylight)?(?: time)?\)`,
)

// zoneOf returns the time zone that a heading names, as "Last sign-in (UTC+10)" and "Opened (ET)" do, or else nil.
func zoneOf(heading string) *time.Location {
	if offset := headingZones()[0].FindStringSubmatch(heading); offset != nil {
		hours, _ := strconv.Atoi(offset[2])
		minutes, _ := strconv.Atoi(offset[3]) // 0 if there are none
		seconds := (hours*60 + minutes) * 60
		if offset[1] != "+" {
			seconds = -seconds
		}
		return time.FixedZone(offset[0], seconds)
	}
	for _, word := range headingZones()[1].FindAllString(abbreviated(heading), -1) {
		if zone, err := dates.LoadZone(placeOf(word)); err == nil {
			return zone
		}
	}
	if slices.ContainsFunc(strings.Split(sqlName(heading), "_"), func(word string) bool { return word == "utc" || word == "gmt" }) {
		return time.UTC
	}
	return nil
}

// abbreviated shortens the names of North America's zones, as in "Seen (Eastern Time)". "Central European Time" is left as it is.
func abbreviated(heading string) string {
	return headingZones()[2].ReplaceAllStringFunc(heading, func(name string) string {
		return " " + strings.ToUpper(strings.TrimLeft(name, "( ")[:1]) + "T "
	})
}

// placeOf spells out a zone's abbreviation. People write EST all year round, so each stands for its region's clocks.
// Only capitals count, as "est" means estimated.
func placeOf(zone string) string {
	for place, abbreviations := range map[string]string{
		"America/New_York": "ET EST EDT", "America/Chicago": "CT CST CDT", "America/Denver": "MT MST MDT",
		"America/Los_Angeles": "PT PST PDT", "Europe/London": "BST", "Europe/Paris": "CET CEST", "Asia/Singapore": "SGT",
		"Australia/Perth": "AWST", "Australia/Sydney": "AET AEST AEDT", "Pacific/Auckland": "NZT NZST NZDT",
	} {
		if slices.Contains(strings.Fields(abbreviations), zone) {
			return place
		}
	}
	return zone
}
