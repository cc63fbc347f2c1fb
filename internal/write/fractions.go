package write

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/report/sheet"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/write/plan"
)

// refuseFractions stops a file's 15% from reaching ScalePad as 0.15, which it would take for 0.15%.
// It compares values, as SQL can carry a cell through any alias or JSON.
func (p *Pipeline) refuseFractions(ctx context.Context, caller access.Caller, forEach *query.Query, planned *plan.Plan) error {
	percentages := planned.Percentages()
	if forEach == nil || percentages == nil {
		return nil
	}
	cells, err := p.fractions(ctx, caller, forEach, planned.Write.Caveats)
	if err != nil || len(cells) == 0 {
		return err
	}
	isMultiplied := multipliesByHundred(forEach.SQL)
	for _, sent := range percentages {
		isScaled, column := cells[rounded(sent.Value/100)] != "", cells[rounded(sent.Value)]
		isWorkedOut := sent.MayBeFraction() && !isMultiplied // from a cell, as in 1 - margin
		if !isScaled && (column != "" || isWorkedOut) {
			return plan.Place(planned.Write, sent.Step.At, fault.Invalid("%s would be sent as %s, which ScalePad takes for %s%%: in %s, a cell of 15%% is read as 0.15. Nothing was sent.",
				sent.Path, sent, sent, cmp.Or(column, "a source")).Then("Multiply it by 100 in the SQL, as in round(100 * discount, 4) AS discount."))
		}
	}
	return nil
}

// fractions returns the values of the columns of percentages that for_each has read, each with its column's name.
func (p *Pipeline) fractions(ctx context.Context, caller access.Caller, forEach *query.Query, caveats []string) (map[float64]string, error) {
	cells := map[float64]string{}
	for _, source := range forEach.Sources {
		for _, caveat := range caveats {
			rest, isOurs := strings.CutPrefix(caveat, caveatPrefix+source.Name+".")
			if !isOurs || !strings.Contains(rest, sheet.FractionsNote) {
				continue
			}
			column, _, _ := strings.Cut(rest, " ")
			sql := fmt.Sprintf("SELECT DISTINCT %q AS cell FROM %q", column, source.Name)
			rows, _, err := p.engine.Rows(ctx, caller, query.Query{SQL: sql, Sources: []query.Source{source}}, nil)
			if err != nil {
				return nil, fault.From(err).In("checking the percentages of for_each")
			}
			for _, row := range rows {
				text, _ := schema.Text(row["cell"])
				if value, err := strconv.ParseFloat(text, 64); err == nil {
					cells[rounded(value)] = source.Name + "." + column
				}
			}
		}
	}
	return cells, nil
}

// multipliesByHundred reports whether a statement seems to turn a fraction into a percentage.
func multipliesByHundred(sql string) bool {
	return regexp.MustCompile(`\b100(\.0*)?\s*\*|\*\s*100\b`).MatchString(sql)
}

// rounded drops the error of binary arithmetic, in which 0.07 * 100 is not 7.
func rounded(value float64) float64 { return math.Round(value*1e9) / 1e9 }
