package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/query/tables"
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

func renewalsTopic() topic {
	const withinAYear = ` AND (ends_on >= today() OR auto_renews) AND ends_on <= date(today(), '+1 year')`
	return topic{heading: "Renewals", write: writeRenewals, sql: []string{
		`SELECT name, ends_on, auto_renews, price, billing_period, currency FROM agreements WHERE is_active IS NOT false` + withinAYear,
		`SELECT name, ends_on, auto_renews, price, billing_period, currency FROM contracts WHERE is_active IS NOT false` + withinAYear,
		`SELECT product AS name, ends_on, auto_renews, seats, unused_seats FROM licenses WHERE is_paid AND status IS NOT 'suspended'` + withinAYear,
		`SELECT name, ends_on, source FROM agreements`,
	}}
}

func writeRenewals(q *reportQueries, answers []answer) (f finding) {
	var all []row
	var renewed []string // they have run on past their last day, and nobody has entered the next
	for _, item := range slices.Concat(answers[0].rows, uncopied(answers[1], answers[3]), answers[2].rows) {
		if item.text("ends_on") < q.today.Format(time.DateOnly) {
			renewed = append(renewed, item.text("name"))
		} else {
			all = append(all, item)
		}
	}
	slices.Sort(renewed)
	undated := fewNames(renewed) + either(len(renewed) == 1, " renews by itself, and we have yet to confirm its next date.", " renew by themselves, and we have yet to confirm their next dates.")
	// Without Lifecycle Manager, nothing tells a paid subscription from a trial.
	leftOut := either(!answers[2].isCovered || len(answers[2].gaps) > 0, " Software subscriptions are not included.", "")
	if len(all) == 0 {
		f.Lead = either(len(renewed) > 0, undated+leftOut,
			either(answers[0].isCovered || answers[1].isCovered, "Nothing that we have on record comes up for renewal in the next twelve months."+leftOut, ""))
		return f
	}
	slices.SortFunc(all, func(a, b row) int {
		return cmp.Or(cmp.Compare(a.text("ends_on"), b.text("ends_on")), cmp.Compare(a.text("name"), b.text("name")))
	})
	f.Lead = fmt.Sprintf("%s up for renewal in the next twelve months, %s %s.",
		either(len(all) == 1, "One agreement or subscription comes", formatCount(len(all))+" agreements and subscriptions come"), either(len(all) == 1, "on", "the first on"), page.Day(all[0].text("ends_on")))
	f.Lead += either(len(renewed) > 0, " Besides, "+undated, "") + leftOut

	const most = 12
	table := &page.Table{Headings: headings("Agreement or subscription", "Term ends", "Then", "#Price")}
	var lapsing answer
	for i, item := range all {
		then := page.Cell{Text: "Renews by itself", Tone: page.Muted}
		if item.count("auto_renews") == 0 {
			then.Text = either(item.has("auto_renews"), "Ends unless renewed", "To be confirmed")
			if item.text("ends_on") <= q.today.AddDate(0, 0, tables.RenewalDays).Format(time.DateOnly) {
				then.Tone, lapsing.rows = page.Warn, append(lapsing.rows, item)
			}
		}
		if i < most {
			table.Add(page.Cell{Text: item.text("name"), Detail: seatsOf(item)}, page.Cell{Text: page.Day(item.text("ends_on"))}, then, priceOf(item))
		}
	}
	f.add(page.Part{Table: table, Note: shortenedNote(len(table.Lines), len(all))})
	if n := len(lapsing.rows); n > 0 {
		var why string
		if ending := lapsing.where("auto_renews", "0").texts("name"); len(ending) > 0 {
			why = fewNames(ending) + either(len(ending) == 1, " is", " are") + " not set to renew. "
		}
		if unsure := lapsing.where("auto_renews", "").texts("name"); len(unsure) > 0 {
			why += "We have yet to confirm whether " + fewNames(unsure) + either(len(unsure) == 1, " renews by itself. ", " renew by themselves. ")
		}
		why += either(n == 1, "Its term", "The first term") + " ends on " + page.Day(lapsing.first().text("ends_on")) + "."
		f.decide(renewAgreements, "Renew or end "+counted(n, "agreement"), why, lapsing.texts("name")...)
	}
	return f
}

// uncopied returns the contracts that no agreement stands for. Where the PSA's are synced there are none,
// and otherwise one that was entered by hand is known by its name.
func uncopied(contracts, agreements answer) []row {
	return slices.DeleteFunc(slices.Clone(contracts.rows), func(contract row) bool {
		return slices.ContainsFunc(agreements.rows, func(agreement row) bool {
			return agreement.text("source") != "manual" || strings.EqualFold(agreement.text("name"), contract.text("name"))
		})
	})
}

func seatsOf(item row) string {
	if !item.has("seats") {
		return ""
	}
	return counted(item.count("seats"), "seat") + either(item.count("unused_seats") > 0, ", "+formatCount(item.count("unused_seats"))+" not in use", "")
}

func priceOf(item row) page.Cell {
	if item.number("price") == 0 {
		return page.Cell{}
	}
	periods := map[string]string{
		"weekly": "a week", "bi_weekly": "every two weeks", "monthly": "a month", "bi_monthly": "every two months", "quarterly": "a quarter",
		"semi_annual": "every six months", "annual": "a year", "annually": "a year", "one_time": "once",
	}
	period := item.text("billing_period")
	words := either(strings.HasPrefix(period, "every_"), strings.ReplaceAll(period, "_", " "), periods[period])
	return page.Cell{Text: strings.TrimSpace(page.Money(item.number("price"), item.text("currency"), false) + " " + words)}
}
