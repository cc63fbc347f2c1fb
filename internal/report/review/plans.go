package review

import (
	"cmp"
	"slices"
	"strings"

	"scalepad-mcp/internal/report/page"
)

func roadmapTopic() topic {
	return topic{heading: "Roadmap and budget", write: writeRoadmap, sql: []string{
		`SELECT name, status, fiscal_quarter, one_time_budget, monthly_budget, currency FROM initiatives WHERE is_live ORDER BY fiscal_quarter NULLS LAST, name`,
	}}
}

func writeRoadmap(_ *reportQueries, answers []answer) (f finding) {
	projects := answers[0]
	if len(projects.rows) == 0 {
		f.Lead = either(projects.isCovered, "No projects are on your roadmap at present.", "")
		return f
	}
	n := len(projects.rows)
	f.Lead = counted(n, "project") + either(n == 1, " is", " are") + " on your roadmap" + costOf(projects, ", with a budget of ") + "."
	f.listed = projects.texts("name")

	const most = 20
	states := map[string]page.Cell{
		"proposed": {Text: "Awaiting your decision", Tone: page.Warn}, "approved": {Text: "Approved", Tone: page.Good}, "in_progress": {Text: "Under way", Tone: page.Good},
	}
	table := &page.Table{Headings: headings("Project", "Fiscal quarter", "Status", "#One-time", "#Monthly")}
	for i, project := range projects.rows {
		amount := func(column string) page.Cell {
			return page.Cell{Text: either(project.has(column), budget(project.number(column), project.text("currency")), "Not known")}
		}
		if status := project.text("status"); i < most {
			table.Add(page.Cell{Text: project.text("name")}, page.Cell{Text: quarterLabel(project.text("fiscal_quarter"))},
				cmp.Or(states[status], page.Cell{Text: page.Words(status), Tone: page.Muted}), amount("one_time_budget"), amount("monthly_budget"))
		}
	}
	unpriced := either(hasUnpriced(projects), "Amounts that are not known are left out of the totals.", "")
	note := shortenedNote(len(table.Lines), n) + either(n > most, " The totals count them all. ", "") + unpriced

	once, monthly := projects.totals("one_time_budget"), projects.totals("monthly_budget")
	codes := slices.Compact(slices.Sorted(slices.Values(slices.Concat(once.currencies(), monthly.currencies()))))
	for _, code := range codes {
		if n > 1 {
			table.Lines = append(table.Lines, page.Line{IsTotal: true, Cells: []page.Cell{
				{Text: either(len(codes) > 1, "Total in "+currencyName(code), "Total")}, {}, {}, {Text: budget(once[code], code)}, {Text: budget(monthly[code], code)},
			}})
		}
		// With few projects the table says it as clearly.
		if chart := budgetByQuarter(projects.where("currency", code), code); len(chart.Labels) > 1 && n > 4 {
			f.add(page.Part{Title: "One-time budget by quarter" + either(len(codes) > 1, ", in "+currencyName(code), ""), Half: true, Bars: chart, Note: unpriced})
		}
	}
	f.add(page.Part{Table: table, Note: strings.TrimSpace(note)})

	if proposed := projects.where("status", "proposed"); len(proposed.rows) > 0 {
		f.decide(approveProjects, "Approve or decline "+counted(len(proposed.rows), "proposed project"), fewNames(proposed.texts("name"))+costOf(proposed, ", for ")+".", proposed.texts("name")...)
	}
	return f
}

func currencyName(code string) string { return cmp.Or(code, "an unknown currency") }

func hasUnpriced(projects answer) bool {
	return slices.ContainsFunc(projects.rows, func(project row) bool { return !project.has("one_time_budget") || !project.has("monthly_budget") })
}

// costOf returns the opening words and then what the projects cost, or nothing if they cost nothing.
func costOf(projects answer, opening string) string {
	var costs []string
	if once := projects.totals("one_time_budget"); len(once) > 0 {
		costs = append(costs, once.String())
	}
	if monthly := projects.totals("monthly_budget"); len(monthly) > 0 {
		costs = append(costs, monthly.String()+" a month")
	}
	return either(len(costs) > 0, opening+either(hasUnpriced(projects), "at least ", "")+strings.Join(costs, " plus "), "")
}

// quarterLabel turns 2027-Q1 into "Q1 2027".
func quarterLabel(quarter string) string {
	year, part, isSet := strings.Cut(quarter, "-")
	return either(isSet, part+"\u00a0"+year, "No date yet")
}

func budgetByQuarter(projects answer, code string) *page.Chart {
	chart := &page.Chart{Series: []page.Series{{Tone: page.Accent}}, Format: func(amount float64) string { return budget(amount, code) }}
	for _, quarter := range slices.Compact(projects.texts("fiscal_quarter")) {
		if amount := projects.where("fiscal_quarter", quarter).totals("one_time_budget")[code]; amount != 0 {
			chart.Labels, chart.Series[0].Values = append(chart.Labels, quarterLabel(quarter)), append(chart.Series[0].Values, amount)
		}
	}
	return chart
}
