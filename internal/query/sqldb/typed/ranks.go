package typed

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"scalepad-mcp/internal/query/sqldb/refusal"
)

// isRanked reports whether a value is a priority or the like, which the alphabet would put in the order high, low, medium.
func (m meaning) isRanked() bool {
	return m.typ == Text && m.role != exact && m.origin != nil && m.origin.Ranked && (!m.origin.altered || m.origin.defaults != nil)
}

// byRank writes a term of ORDER BY that puts the highest first. It refuses ASC, which
// could mean either end, as a ticket's top priority is its lowest number.
func (c *compiler) byRank(key value, term *ast.OrderingTerm) string {
	if term.Order == ast.SortAsc {
		lowestFirst := slices.Clone(key.origin.Values)
		slices.Reverse(lowestFirst)
		c.fail(refusal.Value.New("%s ASC could mean the highest first or the lowest.", key.origin.Name).
			Then("Write DESC for the highest first, or ORDER BY field(%s, %s).", key.origin.Name, quoted(lowestFirst, maxListedValues)))
	}
	return rankOf(key)
}

// rankOf is 0 for the highest value, and 9 for one that is not listed.
func rankOf(key value) string {
	var sql strings.Builder
	sql.WriteString("CASE lower(" + key.sql + ")")
	for rank, known := range key.origin.Values {
		sql.WriteString(" WHEN " + quoteText(known) + " THEN " + strconv.Itoa(rank))
	}
	return sql.String() + " ELSE 9 END"
}

// highest writes max() of a ranked value, and refuses min(), which could mean either end.
func (c *compiler) highest(a *aggregation, ranked value) string {
	if a.name == "min" {
		return c.fail(refusal.Value.New("%s could mean the highest or the lowest.", c.written(a.call)).
			Then("Write max(%s) for the highest.%s", ranked.origin.Name, ranked.origin.listing())).sql
	}
	// The rank goes before the value as one digit, and is cut off again.
	return "substr(" + a.of("min", rankOf(ranked)+" || "+ranked.sql, "") + ", 2)"
}
