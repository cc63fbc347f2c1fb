package review

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/query/sqldb"
	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/report/page"
)

// blockResult turns the answer to a block's SQL into figures, a table or a chart.
type blockResult struct {
	*query.Result
	zone     *time.Location
	currency int   // the column that holds each row's currency, or -1
	labels   []int // the columns that say what a row is about
	amounts  []int // the columns that hold quantities

	grouped  map[int]bool    // the columns of the GROUP BY
	shares   map[int]bool    // the percentages that the SQL gives out of 1
	keywords map[string]bool // the values that the tables define, such as in_progress, which are written as words
	doubt    error           // why a column cannot be shown
}

func newBlockResult(sql string, result *query.Result, zone *time.Location, declared []*tables.Table) *blockResult {
	g := &blockResult{Result: result, zone: zone, currency: -1, keywords: map[string]bool{}, shares: map[int]bool{}, grouped: map[int]bool{}}
	var scales map[string]sqldb.Scale
	statement, err := sqldb.Parse(sql)
	if err == nil {
		scales = statement.Scales(isOutOf100)
	}
	for i, column := range g.Columns {
		if isPercent(column.Name) {
			g.readPercentage(i, scales[strings.ToLower(column.Name)])
		}
	}
	for _, table := range declared {
		for _, column := range table.Columns {
			for _, value := range column.Values {
				g.keywords[value] = true
			}
		}
	}
	if slices.ContainsFunc(g.Columns, func(c query.ResultColumn) bool { return c.Type == sqldb.Money }) {
		g.currency = slices.IndexFunc(g.Columns, func(c query.ResultColumn) bool { return strings.EqualFold(c.Name, tables.CurrencyColumn) })
	}
	for i, column := range g.Columns {
		holdsText := slices.ContainsFunc(g.Rows, func(row []any) bool { _, isNumber := row[i].(json.Number); return row[i] != nil && !isNumber })
		switch {
		case i == g.currency:
		case holdsText, column.Type == sqldb.ID, column.Type == sqldb.Text, column.Type == sqldb.Day, column.Type == sqldb.Moment, g.holdsYears(i):
			g.labels = append(g.labels, i)
		default:
			g.amounts, g.grouped[i] = append(g.amounts, i), err == nil && statement.GroupsBy(i)
		}
	}
	return g
}

// holdsYears tells a column of years, which labels a row, from a quantity such as cost_per_year.
func (g *blockResult) holdsYears(column int) bool {
	return hasWord(g.Columns[column].Name, "year") && g.Columns[column].Type != sqldb.Money && !slices.ContainsFunc(g.Rows, func(row []any) bool {
		year, isNumber := numeric(row[column])
		return isNumber && (year < 1900 || year > 2200 || year != math.Round(year))
	})
}

// hasWord reports whether a column's name is one of the words, or ends in one.
func hasWord(name string, words ...string) bool {
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '_' || r == ' ' })
	return len(parts) > 0 && slices.Contains(words, parts[len(parts)-1])
}

func (g *blockResult) show(how string) ([]page.Part, error) {
	const fewFigures = 4
	switch {
	case len(g.Columns) > MaxColumns:
		return nil, fault.New(fault.LimitExceeded, "The SQL gives %d columns; a page has room for %d.", len(g.Columns), MaxColumns).Then("Select the ones that the reader needs.")
	case g.doubt != nil:
		return nil, g.doubt
	case g.currency < 0 && len(g.Currencies) > 1:
		return nil, fault.Invalid("The amounts are in several currencies, and the page could not tell them apart.").Then("Select currency beside them.")
	case g.Mislabelled() != "":
		return nil, fault.Invalid("In some rows %s is not in the currency beside it.", fault.Clip(g.Mislabelled(), maxCellBytes)).
			Then("Select its own table's currency, and give another table's amounts a block of their own.")
	case len(g.Rows) == 0:
		return []page.Part{{Note: "There is nothing to show."}}, nil
	case how == "number", how == "" && len(g.Rows) == 1 && len(g.labels) == 0 && len(g.amounts) <= fewFigures:
		return g.figures()
	case how == "bar", how == "line":
		return g.charts(how)
	default:
		return g.table(), nil
	}
}

func (g *blockResult) heading(column int) string { return page.Words(g.Columns[column].Name) }

// currencyOf returns a row's currency: its own, or else the one that all the rows share.
func (g *blockResult) currencyOf(row []any) string {
	if g.currency >= 0 {
		return asText(row[g.currency])
	}
	if len(g.Currencies) == 1 {
		return g.Currencies[0]
	}
	return ""
}

// format returns how a column's numbers are written in one currency.
func (g *blockResult) format(column int, code string) func(float64) string {
	switch {
	case g.Columns[column].Type == sqldb.Money:
		isExact := slices.ContainsFunc(g.Rows[:min(len(g.Rows), MaxTableRows)], func(row []any) bool { amount, _ := numeric(row[column]); return amount != math.Round(amount) })
		return func(amount float64) string { return page.Money(amount, code, isExact) }
	case isPercent(g.Columns[column].Name):
		return func(value float64) string { return page.Percent(value, 1) }
	default:
		return page.Number
	}
}

// amount returns a quantity as it is shown.
func (g *blockResult) amount(row []any, column int) (float64, bool) {
	number, isNumber := numeric(row[column])
	return either(g.shares[column], 100*number, number), isNumber
}

func (g *blockResult) cell(row []any, column int) string {
	value, typ := row[column], g.Columns[column].Type
	number, isNumber := g.amount(row, column)
	text := fault.Clip(asText(value), maxCellBytes)
	if _, isBool := value.(bool); isBool {
		return either(number == 1, "Yes", "No")
	}
	if moment, err := time.Parse(time.RFC3339, text); err == nil && typ == sqldb.Moment {
		return day(moment.In(g.zone)) + moment.In(g.zone).Format(", 15:04")
	}
	switch {
	case value == nil:
		return noValue
	case isNumber && slices.Contains(g.amounts, column):
		return g.format(column, g.currencyOf(row))(number)
	case g.keywords[text]:
		return page.Words(text)
	default:
		return page.Day(text)
	}
}

func (g *blockResult) label(row []any) string {
	var parts []string
	for _, column := range g.labels {
		text := either(row[column] == nil, "Not known", g.cell(row, column))
		parts = append(parts, either(g.grouped[column] && len(g.labels) > 1, g.heading(column)+": ", "")+text)
	}
	return strings.Join(parts, " · ")
}

// figures gives a large number for each quantity of each row.
func (g *blockResult) figures() ([]page.Part, error) {
	if len(g.amounts) == 0 && len(g.Rows) == 1 {
		g.amounts, g.labels = g.labels, nil
	}
	if count := g.Total * len(g.amounts); count == 0 || count > maxFigures {
		return nil, fault.Invalid("show: number takes 1 to %d numbers, and the SQL gives %d.", maxFigures, count).Then("Total them in the SQL, or use show: table.")
	}
	var figures []page.Figure
	for _, row := range g.Rows {
		for _, column := range g.amounts {
			figures = append(figures, page.Figure{Label: g.heading(column), Value: g.cell(row, column), Note: g.label(row)})
		}
	}
	return []page.Part{{Figures: figures}}, nil
}

func (g *blockResult) table() []page.Part {
	table := &page.Table{}
	shown := slices.Sorted(slices.Values(slices.Concat(g.labels, g.amounts)))
	for _, column := range shown {
		table.Headings = append(table.Headings, page.Heading{Text: g.heading(column), IsNumber: slices.Contains(g.amounts, column)})
	}
	for _, row := range g.Rows[:min(len(g.Rows), MaxTableRows)] {
		cells := make([]page.Cell, len(shown))
		for i, column := range shown {
			cells[i].Text = g.cell(row, column)
		}
		table.Add(cells...)
	}
	return []page.Part{{Table: table, Note: shortenedNote(len(table.Lines), g.Total)}}
}

// charts gives one chart for each currency, as amounts in two cannot share a scale.
func (g *blockResult) charts(how string) (parts []page.Part, _ error) {
	g.labelByGroups()
	if len(g.labels) == 0 && len(g.amounts) > 1 { // such as a priority, from a subquery that groups by it
		g.labels, g.amounts = g.amounts[:1], g.amounts[1:]
	}
	switch most := len(page.SeriesTones()); {
	case len(g.labels) == 0 && g.currency < 0, len(g.amounts) == 0, len(g.amounts) > most, how == "line" && len(g.labels) != 1:
		return nil, fault.Invalid("show: %s takes one column of labels and 1 to %d of numbers, and the SQL gives %d and %d.", how, most, len(g.labels), len(g.amounts)).
			Then("Select a label and then a column for each series, as in: SELECT month_of(opened_at) AS month, count(*) AS tickets FROM tickets GROUP BY month ORDER BY month.")
	case how == "line" && g.Total > MaxPoints:
		return nil, fault.New(fault.LimitExceeded, "The SQL gives %d points; a line has room for %d.", g.Total, MaxPoints).Then("Group them by month or quarter.")
	case len(g.labels) == 0: // a total for each currency
		return g.figures()
	}

	var codes []string
	byCode := map[string][][]any{}
	for _, row := range g.Rows {
		code := g.currencyOf(row)
		if byCode[code] == nil {
			codes = append(codes, code)
		}
		byCode[code] = append(byCode[code], row)
	}
	for _, code := range codes {
		rows := byCode[code]
		for _, columns := range g.byUnit() {
			part := page.Part{Title: either(len(columns) == 1, g.heading(columns[0]), "")}
			if len(codes) > 1 {
				part.Title = cmp.Or(part.Title, "Amounts") + " in " + currencyName(code)
			}
			if how == "line" {
				part.Line = g.chart(g.withEveryMonth(rows), columns, code)
			} else {
				part.Bars = g.chart(rows[:min(len(rows), MaxBars)], columns, code)
				part.Note = shortenedNote(MaxBars, either(len(codes) > 1, len(rows), g.Total))
			}
			parts = append(parts, part)
		}
	}
	return parts, nil
}

// labelByGroups makes a label of a number that tells rows apart, such as the priority in GROUP BY month, priority.
// One that is only carried along, as in GROUP BY client, seats, stays a quantity.
func (g *blockResult) labelByGroups() {
	for _, column := range slices.Clone(g.amounts) {
		distinct := map[[2]string]bool{}
		for _, row := range g.Rows {
			distinct[[2]string{g.label(row), g.currencyOf(row)}] = true
		}
		if g.grouped[column] && len(distinct) < len(g.Rows) && len(g.amounts) > 1 && g.Columns[column].Type != sqldb.Money {
			g.labels, g.amounts = append(g.labels, column), slices.DeleteFunc(g.amounts, func(other int) bool { return other == column })
		}
	}
}

// withEveryMonth adds an empty row for each month that a line's rows pass over, so that the line does not run on across it.
func (g *blockResult) withEveryMonth(rows [][]any) (all [][]any) {
	const layout = "2006-01"
	var next time.Time
	for _, row := range rows {
		month, err := time.Parse(layout, asText(row[g.labels[0]]))
		if err != nil || month.Before(next) {
			return rows
		}
		for ; len(all) > 0 && next.Before(month); next = next.AddDate(0, 1, 0) {
			empty := make([]any, len(row))
			empty[g.labels[0]] = next.Format(layout)
			if all = append(all, empty); len(all) > MaxPoints {
				return rows
			}
		}
		all, next = append(all, row), month.AddDate(0, 1, 0)
	}
	return all
}

// byUnit groups the quantities that can share a scale: money, percentages and plain numbers.
func (g *blockResult) byUnit() (groups [][]int) {
	unit := func(column int) string {
		return either(g.Columns[column].Type == sqldb.Money, "money", strings.Trim(g.format(column, "")(1), "1"))
	}
	for _, column := range g.amounts {
		if at := slices.IndexFunc(groups, func(group []int) bool { return unit(group[0]) == unit(column) }); at >= 0 {
			groups[at] = append(groups[at], column)
		} else {
			groups = append(groups, []int{column})
		}
	}
	return groups
}

func (g *blockResult) chart(rows [][]any, columns []int, code string) *page.Chart {
	chart := &page.Chart{Format: g.format(columns[0], code)}
	for _, row := range rows {
		chart.Labels = append(chart.Labels, strings.Replace(monthLabel(g.label(row)), "\u00a0", " ", 2))
	}
	for i, column := range columns {
		series := page.Series{Name: g.heading(column), Tone: page.SeriesTones()[i]}
		for _, row := range rows {
			value, isNumber := g.amount(row, column)
			series.Values = append(series.Values, either(isNumber, value, math.NaN()))
		}
		chart.Series = append(chart.Series, series)
	}
	return chart
}
