package review

import (
	"math"
	"slices"
	"strings"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/sqldb"
)

// isPercent recognises mfa_percent and percent_with_mfa.
func isPercent(name string) bool {
	first, _, _ := strings.Cut(strings.ReplaceAll(name, " ", "_"), "_")
	words := []string{"percent", "percentage", "pct", "%"}
	return hasWord(name, words...) || hasWord(first, words...)
}

// isOutOf100 reports whether a column of a table or a source may hold a percentage.
func isOutOf100(name string) bool {
	return isPercent(name) || hasWord(name, "score", "probability") || slices.Contains([]string{"change_30_days", "change_90_days"}, name)
}

// readPercentage settles whether a column that is named as a percentage is out of 100, or a share such as avg(has_mfa).
// Its values alone cannot tell, as 0.5 may be half a percent.
func (g *blockResult) readPercentage(column int, scale sqldb.Scale) {
	if about := &g.Columns[column]; about.Type == sqldb.Money {
		switch scale {
		case sqldb.Hundredths: // such as 100 * revenue / 50000
			about.Type = sqldb.Number
		case sqldb.Share:
			g.doubt = fault.Invalid("It is not clear whether %s is an amount or a percentage.", fault.Clip(about.Name, maxCellBytes)).
				Then("Multiply a percentage by 100, or give an amount another name.")
		default:
		}
		return
	}
	const largestShare = 5 // no ratio of two percentages is taken to be larger
	largest := 0.0
	for _, row := range g.Rows {
		value, _ := numeric(row[column])
		largest = max(largest, math.Abs(value))
	}
	g.shares[column] = scale == sqldb.Share || scale == sqldb.Average && largest <= 1
	if scale == sqldb.Doubtful && largest > 0 && largest <= largestShare {
		g.doubt = fault.Invalid("It is not clear whether %s is out of 100 or out of 1.", fault.Clip(g.Columns[column].Name, maxCellBytes)).
			Then("Write it as 100 * a share, such as 100 * (score / 25).")
	}
}
