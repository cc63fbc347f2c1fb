package review

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/report/page"
)

func deviceKind(typ string) string {
	kinds := map[string]string{
		"workstation": "Computers", "server": "Servers", "virtual": "Virtual servers",
		"network": "Network equipment", "imaging": "Printers and scanners", "mobile": "Phones and tablets",
	}
	return cmp.Or(kinds[typ], page.Words(typ), "Other")
}

func devicesTopic() topic {
	return topic{heading: "Your devices", write: writeDevices, sql: []string{
		`SELECT type, count(*) AS devices, avg(age_years) AS age, sum(warranty = 'covered') AS covered, sum(warranty = 'expired') AS expired,
			sum(warranty = 'unknown') AS unknown, sum(` + tables.WarrantyEndsSoon() + `) AS ending FROM devices GROUP BY type ORDER BY devices DESC, type`,
		`SELECT min(floor(age_years), ` + strconv.Itoa(tables.OldYears) + `) AS years, count(*) AS devices FROM devices WHERE age_years IS NOT NULL GROUP BY years`,
	}}
}

func writeDevices(_ *reportQueries, answers []answer) (f finding) {
	kinds, ages := answers[0], answers[1]
	total, covered, expired, ending := kinds.sum("devices"), kinds.sum("covered"), kinds.sum("expired"), kinds.sum("ending")
	if total == 0 {
		f.Lead = either(kinds.isCovered, "We have no devices on record for you.", "")
		return f
	}
	f.doubts = kinds.notes
	f.Lead = "We look after " + counted(total, "device") + " for you."
	f.headline = &page.Figure{Label: "Devices we look after", Value: formatCount(total)}

	if dated := ages.sum("devices"); dated > 0 {
		series := page.Series{Tone: page.Accent}
		var labels []string
		for years := range tables.OldYears + 1 {
			labels = append(labels, either(years == tables.OldYears, fmt.Sprintf("%d+", years), fmt.Sprintf("%d–%d", years, years+1)))
			series.Values = append(series.Values, float64(ages.where("years", strconv.Itoa(years)).sum("devices")))
		}
		if old := int(series.Values[tables.OldYears]); old > 0 {
			f.Lead += fmt.Sprintf(" %s %s at least %d years old.", formatCount(old), either(old == 1, "is", "are"), tables.OldYears)
		}
		f.add(page.Part{
			Title: "Age in years", Half: true, Columns: &page.Chart{Labels: labels, Series: []page.Series{series}, Format: page.Number},
			Note: either(dated < total, "Leaves out "+counted(total-dated, "device")+" with no purchase date.", ""),
		})
	}
	if covered+expired > 0 {
		f.headline.Note = either(expired > 0, formatCount(expired)+" out of warranty", formatCount(covered)+" under warranty")
		if expired > 0 {
			f.Lead += fmt.Sprintf(" %s %s out of warranty, so repairs may cost more and take longer.", formatCount(expired), either(expired == 1, "is", "are"))
		}
		virtual := total - covered - expired - kinds.sum("unknown")
		f.add(page.Part{Title: "Warranty", Half: true, Shares: page.Shares{
			{Label: "Covered", Count: covered - ending, Tone: page.Good}, {Label: fmt.Sprintf("Ends within %d days", tables.WarrantyDays), Count: ending, Tone: page.Warn},
			{Label: "Expired", Count: expired, Tone: page.Bad}, {Label: "Not known", Count: kinds.sum("unknown"), Tone: page.Muted},
		}, Note: either(virtual > 0, "Leaves out "+counted(virtual, "virtual server")+", for which there is no warranty.", "")})
	}
	f.add(page.Part{Table: kindsTable(kinds, len(f.Parts) > 0)})
	return f
}

func kindsTable(kinds answer, hasDates bool) *page.Table {
	table := &page.Table{Headings: headings("Kind of device", "#Devices", "#Average age", "#Out of warranty")[:either(hasDates, 4, 2)]}
	for _, kind := range kinds.rows {
		table.Add([]page.Cell{
			{Text: deviceKind(kind.text("type"))}, {Text: formatCount(kind.count("devices"))},
			{Text: either(kind.has("age"), fmt.Sprintf("%.1f years", kind.number("age")), noValue)},
			{Text: either(kind.count("covered")+kind.count("expired") > 0, formatCount(kind.count("expired")), noValue)},
		}[:len(table.Headings)]...)
	}
	return table
}

func replacementsTopic() topic {
	return topic{heading: "Replacement outlook", write: writeReplacements, sql: []string{
		`SELECT (replace_on > today()) + (replace_on > date(today(), '+1 year')) + (replace_on > date(today(), '+2 years'))
			+ (replace_on > date(today(), '+3 years')) AS year, type, count(*) AS devices, sum(initiative IN (SELECT name FROM initiatives WHERE is_live)) AS planned
		FROM devices WHERE replace_on IS NOT NULL GROUP BY year, type`,
		`SELECT count(*) AS devices FROM devices WHERE replace_on IS NULL AND type IS NOT 'virtual'`,
	}}
}

func writeReplacements(_ *reportQueries, answers []answer) (f finding) {
	dated := answers[0]
	if len(dated.rows) == 0 {
		return f
	}
	chart := &page.Chart{
		Labels: []string{"Due now", "Within\na year", "In 1–2\nyears", "In 2–3\nyears"}, Format: page.Number,
		Series: []page.Series{{Name: "On the roadmap", Tone: page.Accent}, {Name: "Not yet planned", Tone: page.Muted}},
	}
	for year := range chart.Labels {
		due := dated.where("year", strconv.Itoa(year))
		chart.Series[0].Values = append(chart.Series[0].Values, float64(due.sum("planned")))
		chart.Series[1].Values = append(chart.Series[1].Values, float64(due.sum("devices")-due.sum("planned")))
	}
	now, soon, all := dated.where("year", "0"), dated.where("year", "1").sum("devices"), dated.where("year", "0", "1", "2", "3")
	undated := answers[1].sum("devices")
	leftOut := either(undated > 0, " That leaves out "+counted(undated, "device")+" with no replacement date.", "")
	switch due := now.sum("devices"); {
	case len(all.rows) == 0:
		f.Lead = "No device is due for replacement in the next three years." + leftOut
		return f
	case due == 0:
		f.Lead = "No device is due for replacement now"
	default:
		f.Lead = fmt.Sprintf("%s %s due for replacement now", counted(due, "device"), either(due == 1, "is", "are"))
	}
	f.Lead += either(soon > 0, fmt.Sprintf(", and %s will fall due within a year.", formatCount(soon)), ", and none will fall due within a year.") + leftOut

	table := &page.Table{Headings: headings("Kind of device", "#Due now", "#Next 3 years")}
	kinds := slices.Compact(slices.Sorted(slices.Values(all.texts("type"))))
	slices.SortStableFunc(kinds, func(a, b string) int {
		return all.where("type", b).sum("devices") - all.where("type", a).sum("devices")
	})
	for _, kind := range kinds {
		due := now.where("type", kind).sum("devices")
		table.Add(page.Cell{Text: deviceKind(kind)}, page.Cell{Text: formatCount(due)}, page.Cell{Text: formatCount(all.where("type", kind).sum("devices") - due)})
	}
	f.add(page.Part{Title: "When devices fall due", Half: true, Columns: chart}, page.Part{Title: "What falls due", Half: true, Table: table})

	if unplanned := now.sum("devices") - now.sum("planned"); unplanned > 0 {
		f.decide(replaceDevices, "Plan the replacement of "+counted(unplanned, "device"),
			either(unplanned == 1, "It has reached its", "They have reached their")+" replacement date with no project on the roadmap. Planning now spreads the cost.")
	}
	return f
}
