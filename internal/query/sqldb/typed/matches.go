package typed

import (
	"fmt"
	"slices"
	"strings"

	"scalepad-mcp/internal/value/jsonvalue"
)

// MatchCheck is a SELECT that has a row if a condition holds for none of its column's values.
type MatchCheck struct {
	SQL  string
	Note string
}

// checkMatch covers what member and likeMember cannot read: a GLOB, a REGEXP, or a comparison through a function such as replace().
// If the condition reads only a column with a set of values, it is tried on each of them, so that a misspelt name gives no silent 0.
func (c *compiler) checkMatch(test, sought value) {
	if c.Facts == nil || len(test.refs) != 1 || test.aggregate || test.varies || len(c.program.MatchChecks) == maxNotes {
		return
	}
	from := test.refs[0].set
	if from == nil {
		return
	}
	values, complete := c.known(from)
	if !complete || len(values) == 0 {
		return
	}
	what, advice := "meets a condition on it", alternatives("", values)
	if sought.isString() {
		what, advice = "matches "+quoted([]string{*sought.literal}, 1)+" as the SQL compares them", alternatives(strings.Trim(*sought.literal, "%*^$"), values)
	}
	check := MatchCheck{
		SQL: fmt.Sprintf("SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM (SELECT value FROM json_each(%s) UNION ALL SELECT NULL) AS known WHERE %s)",
			quoteText(string(jsonvalue.Encode(values))), strings.ReplaceAll(test.sql, test.refs[0].sql, "known.value")),
		Note: fmt.Sprintf("No %s.%s %s. %s", from.table.Name, from.Name, what, advice),
	}
	if !slices.Contains(c.program.MatchChecks, check) {
		c.program.MatchChecks = append(c.program.MatchChecks, check)
	}
}

// checkEquality is checkMatch for a text that a function has made, and that has so lost its column's values.
func (c *compiler) checkEquality(subject, sought value, collation string) {
	if subject.origin == nil && subject.typ == Text && sought.isString() {
		c.checkMatch(combine(condition, "("+subject.sql+collation+" = "+sought.sql+")", subject), sought)
	}
}
