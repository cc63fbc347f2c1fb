package review

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// isPercent recognises mfa_percent and percent_with_mfa.
func isPercent(name string) bool {
	first, _, _ := strings.Cut(strings.ReplaceAll(name, " ", "_"), "_")
	words := []string{"percent", "percentage", "pct", "%"}
	return hasWord(name, words...) || hasWord(first, words...)
}

// holdsShares tells a column such as avg(has_mfa) AS mfa_percent, in which 1 is the whole, from one that is out of 100.
// Its values alone cannot, as 0.5 may be half a percent.
func (g *blockResult) holdsShares(column int, sql string) bool {
	sql = regexp.MustCompile(`\)\s+(`+regexp.QuoteMeta(g.Columns[column].Name)+`)\b`).ReplaceAllString(sql, ") AS $1")
	expression := expressionOf(sql, g.Columns[column].Name)
	if _, err := strconv.ParseFloat(expression, 64); err == nil {
		return false
	}
	isSmall := !slices.ContainsFunc(g.Rows, func(row []any) bool { value, _ := numeric(row[column]); return math.Abs(value) > 1 })
	return isShare(sql) || isSmall && isShare(expression)
}

// isShare reports whether SQL divides or averages, and has nothing that is out of 100 already. What it names and orders does not count.
func isShare(sql string) bool {
	sql = regexp.MustCompile(`(?i)\bAS\s+(?:\w+|"[^"]*")|'[^']*'|\b(?:LIMIT|TOP)\s+\d+|\b(?:ORDER BY|HAVING)\s+[\w\s,"%]*`).ReplaceAllString(sql, " ")
	return regexp.MustCompile(`(?i)/|\bavg\s*\(`).MatchString(sql) &&
		!regexp.MustCompile(`(?i)\b(?:100+|1e2|0?\.01|score|probability|change_\d+_days)\b|percent|pct`).MatchString(sql)
}

// expressionOf returns what a statement first gives a name to with AS, or nothing.
func expressionOf(sql, name string) string {
	at := regexp.MustCompile(`(?i)\bAS\s+["'\[]?` + regexp.QuoteMeta(name) + `(?:\W|$)`).FindStringIndex(sql)
	if at == nil {
		return ""
	}
	start := at[0]
	for depth := 0; start > 0; start-- {
		switch sql[start-1] {
		case ')':
			depth++
		case '(':
			depth--
		}
		if depth < 0 || depth == 0 && (sql[start-1] == ',' || strings.EqualFold(sql[max(0, start-len("select")):start], "select")) {
			break
		}
	}
	return strings.TrimSpace(sql[start:at[0]])
}
