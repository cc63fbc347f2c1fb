package review

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/report/page"
)

const noValue = "–"

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func day(date time.Time) string { return page.Day(date.Format(time.DateOnly)) }

func formatCount(n int) string { return page.Number(float64(n)) }

// counted writes "1 server" or "3 servers".
func counted(n int, noun string) string { return formatCount(n) + " " + noun + either(n == 1, "", "s") }

// rate returns a percentage, or NaN if there is nothing to divide by.
func rate(part, of int) float64 {
	if of == 0 {
		return math.NaN()
	}
	return 100 * float64(part) / float64(of)
}

func percent(value float64) string { return either(math.IsNaN(value), noValue, page.Percent(value, 0)) }

func outOf(part, of int) string { return formatCount(part) + " of " + formatCount(of) }

// withUnknown adds to a figure's note how many records it leaves out, which fills the %s of format. Such a figure is never shown as good.
func withUnknown(figure page.Figure, unknown int, format string) page.Figure {
	if unknown > 0 {
		note := fmt.Sprintf(format, formatCount(unknown))
		figure.Note = either(figure.Note != "", figure.Note+"; "+note, strings.ToUpper(note[:1])+note[1:])
		figure.Tone = either(figure.Tone == page.Good, "", figure.Tone)
	}
	return figure
}

// joined writes "a, b and c".
func joined(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// fewNames names the first few things, and counts the rest.
func fewNames(names []string) string {
	const named, maxNameBytes = 3, 80
	var shown []string
	for _, name := range names[:min(len(names), either(len(names) > named, named-1, named))] {
		shown = append(shown, fault.Clip(name, maxNameBytes))
	}
	if rest := len(names) - len(shown); rest > 0 {
		shown = append(shown, formatCount(rest)+" more")
	}
	return joined(shown)
}

// shortenedNote is the note under a list that was cut short.
func shortenedNote(shown, total int) string {
	return either(total > shown, fmt.Sprintf("These are the first %s of %s.", formatCount(shown), formatCount(total)), "")
}

// headings makes a table's headings. A leading # marks a column of numbers.
func headings(texts ...string) (all []page.Heading) {
	for _, text := range texts {
		name, isNumber := strings.CutPrefix(text, "#")
		all = append(all, page.Heading{Text: name, IsNumber: isNumber})
	}
	return all
}

// totals holds amounts by their currency, so that two currencies are never added.
type totals map[string]float64

func (a answer) totals(column string) totals {
	sums := totals{}
	for _, r := range a.rows {
		if amount := r.number(column); amount != 0 {
			sums[r.text("currency")] += amount
		}
	}
	return sums
}

func (p totals) currencies() []string { return slices.Sorted(maps.Keys(p)) }

func (p totals) String() string {
	var amounts []string
	for _, code := range p.currencies() {
		amounts = append(amounts, budget(p[code], code))
	}
	return joined(amounts)
}

// budget writes a planned amount, in whole units.
func budget(amount float64, code string) string {
	return either(amount == 0, noValue, page.Money(math.Round(amount), code, false))
}

// monthLabel turns 2027-03 into "Mar" over "2027". Other text stays.
func monthLabel(month string) string {
	parsed, err := time.Parse("2006-01", month)
	return either(err == nil, parsed.Format("Jan\n2006"), month)
}
