package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/report/page"
)

func supportTopic() topic {
	// One statement covers both periods, so that the tickets, which are the longest list, are read once.
	return topic{heading: "Support", write: writeSupport, sql: []string{
		`SELECT month_of(opened_at) AS month, opened_at >= :from AS is_current, category, count(*) AS opened, sum(is_open) AS still_open, count(is_open) AS statuses,
			sum(response_in_sla) AS answered, count(response_in_sla) AS answers, sum(resolution_in_sla) AS resolved, count(resolution_in_sla) AS resolutions
		FROM tickets WHERE opened_at >= :earlier AND opened_at <= :to GROUP BY month, is_current, category`,
	}}
}

func writeSupport(q *reportQueries, answers []answer) (f finding) {
	trend, name := answers[0], q.periodName()
	opened, before := trend.current().sum("opened"), trend.earlier().sum("opened")
	for _, note := range trend.notes {
		if strings.Contains(note, "opened_at") { // tickets without that date are in no period
			f.doubts = append(f.doubts, "Support may count too few requests. "+note)
		}
	}
	if opened == 0 {
		if trend.isCovered {
			f.Lead = "We have no support requests on record for this " + name + either(before > 0, fmt.Sprintf(", against %s in the %s before.", formatCount(before), name), ".")
		}
		return f
	}

	requests := page.Figure{Label: "Support requests", Value: formatCount(opened), Note: q.comparison(float64(opened), float64(before), page.Number)}
	if before == 0 { // the records may not reach back so far
		requests.Note = "None on record for the " + name + " before"
	}
	onTime := func(label, part, of string) page.Figure {
		return withUnknown(q.rateFigure(label, trend, part, of, percent), opened-trend.current().sum(of), "no result for %s")
	}
	statuses := trend.current().sum("statuses")
	stillOpen := page.Figure{Label: "Still open", Value: either(statuses > 0, formatCount(trend.current().sum("still_open")), noValue), Note: "Of this " + name + "’s requests"}
	f.headline = &requests
	f.Lead = fmt.Sprintf("We received %s in this %s.", counted(opened, "request"), name)
	if judged := trend.current().sum("resolutions"); judged > 0 {
		f.Lead += fmt.Sprintf(" Of those with a result so far, we resolved %s within the agreed time.", outOf(trend.current().sum("resolved"), judged))
	}
	figures := []page.Figure{
		requests, onTime("Answered on time", "answered", "answers"), onTime("Resolved on time", "resolved", "resolutions"),
		withUnknown(stillOpen, opened-statuses, "not known for %s"),
	}
	f.add(page.Part{Figures: slices.DeleteFunc(figures, func(figure page.Figure) bool { return figure.Value == noValue })})

	// With only a few requests, a chart would show chance as a trend.
	const fewest = 10
	if opened+before < fewest {
		return f
	}

	labels, steps := q.byMonthOrQuarter(trend)
	volume := &page.Chart{Labels: labels, Format: page.Number, Series: []page.Series{{Name: "The " + name + " before", Tone: page.Muted}, {Name: "This " + name, Tone: page.Accent}}}
	for _, step := range steps {
		volume.Series[0].Values = append(volume.Series[0].Values, float64(step.earlier().sum("opened")))
		volume.Series[1].Values = append(volume.Series[1].Values, float64(step.current().sum("opened")))
	}
	f.add(page.Part{Title: "Requests opened", Half: true, Columns: volume, Note: q.partStepsNote()})
	if trend.sum("resolutions") >= fewest {
		f.add(page.Part{Title: "Resolved on time", Half: true, Line: q.rateLine(trend, "resolved", "resolutions", percent)})
	}
	if reasons := commonest(trend.current()); len(reasons.Labels) > 1 {
		unsorted := trend.current().where("category", "").sum("opened")
		f.add(page.Part{Title: "Most common reasons", Half: true, Bars: reasons, Note: either(unsorted > 0, "Leaves out "+counted(unsorted, "request")+" with no reason on record.", "")})
	}
	return f
}

func commonest(tickets answer) *page.Chart {
	const most = 5
	counts := map[string]int{}
	for _, r := range tickets.rows {
		if category := r.text("category"); category != "" {
			counts[category] += r.count("opened")
		}
	}
	ranked := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	chart := &page.Chart{Format: page.Number, Series: []page.Series{{Tone: page.Accent}}}
	for _, category := range ranked[:min(len(ranked), most)] {
		chart.Labels, chart.Series[0].Values = append(chart.Labels, page.Words(category)), append(chart.Series[0].Values, float64(counts[category]))
	}
	return chart
}
