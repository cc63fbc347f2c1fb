package review

import (
	"fmt"
	"math"
	"time"

	"scalepad-mcp/internal/report/page"
)

// A trend is an answer with a row for each month, whose is_current tells the period from the one before.
// A month in which the period begins has a row for each side.

func (a answer) current() answer { return a.where("is_current", "1") }

func (a answer) earlier() answer { return a.where("is_current", "0") }

// firstMonth returns the start of a trend's first month, and whether the trend is too long to chart by month.
func (q *reportQueries) firstMonth() (first time.Time, isLong bool) {
	const mostMonths = 14
	first = q.period.Previous().From
	first = first.AddDate(0, 0, 1-first.Day())
	return first, !first.AddDate(0, mostMonths, 0).After(q.period.To)
}

// byMonthOrQuarter divides a trend into months, or into quarters if it is long. A month or quarter may have no rows.
func (q *reportQueries) byMonthOrQuarter(trend answer) (labels []string, parts []answer) {
	first, isLong := q.firstMonth()
	for month := first; !month.After(q.period.To); month = month.AddDate(0, 1, 0) {
		label := either(isLong, fmt.Sprintf("Q%d\n%d", (month.Month()+2)/3, month.Year()), month.Format("Jan\n2006"))
		if len(labels) == 0 || labels[len(labels)-1] != label {
			labels, parts = append(labels, label), append(parts, answer{})
		}
		last := &parts[len(parts)-1]
		last.rows = append(last.rows, trend.where("month", month.Format("2006-01")).rows...)
	}
	return labels, parts
}

// partStepsNote warns that the chart's first or last month or quarter is only partly counted, so that it is not taken for a quiet one.
func (q *reportQueries) partStepsNote() string {
	_, isLong := q.firstMonth()
	isMidStep := func(date time.Time) bool { return date.Day() > 1 || isLong && date.Month()%3 != 1 }
	first, last := q.period.Previous().From, q.period.To
	return either(isMidStep(first) || isMidStep(last.AddDate(0, 0, 1)), "Counted from "+day(first)+" to "+day(last)+", so not every "+either(isLong, "quarter", "month")+" is whole.", "")
}

// periodName is how a sentence refers to the period.
func (q *reportQueries) periodName() string {
	switch months := q.period.Months(); {
	case q.period.IsQuarter():
		return "quarter"
	case months == 1:
		return "month"
	case months == 12:
		return "year"
	default:
		return "period"
	}
}

// rateLine charts one column of a trend as a share of another.
func (q *reportQueries) rateLine(trend answer, part, of string, format func(float64) string) *page.Chart {
	labels, steps := q.byMonthOrQuarter(trend)
	series := page.Series{Tone: page.Accent}
	for _, step := range steps {
		series.Values = append(series.Values, rate(step.sum(part), step.sum(of)))
	}
	return &page.Chart{Labels: labels, Series: []page.Series{series}, Format: format, Ceiling: 100}
}

// rateFigure shows a rate for which more is better, beside that of the period before.
func (q *reportQueries) rateFigure(label string, trend answer, part, of string, format func(float64) string) page.Figure {
	now, before := rate(trend.current().sum(part), trend.current().sum(of)), rate(trend.earlier().sum(part), trend.earlier().sum(of))
	if math.IsNaN(now) {
		return page.Figure{Label: label, Value: noValue}
	}
	figure := page.Figure{Label: label, Value: format(now)}
	if !math.IsNaN(before) {
		figure.Note = q.comparison(now, before, format)
		if format(now) != format(before) {
			figure.Tone = either(now > before, page.Good, page.Warn)
		}
	}
	return figure
}

func (q *reportQueries) comparison(now, before float64, format func(float64) string) string {
	if format(now) == format(before) {
		return "Same as the " + q.periodName() + " before"
	}
	return either(now > before, "Up", "Down") + " from " + format(before)
}
