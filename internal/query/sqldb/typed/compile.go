// Package typed rewrites a SELECT so that SQLite gives what its author plainly meant, or refuses it. It is one pass
// over the syntax tree, which carries each column's type through aliases, CTEs, subqueries and functions.
// What only the rows can decide, such as whether a sum mixes currencies, becomes a check within the SQL.
package typed

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sqlc-dev/meyer/ast"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/sqldb/refusal"
	"scalepad-mcp/internal/value/names"
)

// Some rewrites repeat an operand, so nested ones would grow without these bounds.
const (
	maxRewrittenBytes = 1 << 20
	maxWorkBytes      = 32 << 20
	maxNesting        = 400
	maxNotes          = 8
)

type compiler struct {
	Input
	text    string
	program Program
	err     error // the first refusal; compiling goes on with nulls, and the program is dropped

	scans        []*item
	scopes       []*scope
	ctes         []*cte
	nullUses     []nullUse
	pairings     []pairing                      // see namesakes.go
	sought       []ref                          // see antijoins.go
	amounts      []value                        // those that order or choose rows
	texts        []string                       // each string literal of the statement, folded
	doubts       int                            // how often something was read that is not known for some clients
	remainders   []string                       // each a % b that the statement holds, as "a/b"
	hosts        map[string]map[string][]string // the results of hostsOf, by the value's SQL
	folded       map[*Column][]string           // the results of foldedTexts
	yearless     []ast.Expr                     // see followCycles
	parts        []takenPart                    // this and the next five are for checkNewYear
	writtenYears []string                       // that a date's year is compared with
	shiftsYears  bool                           // it adds to or subtracts from a year near today's
	ordersParts  bool                           // it asks whether a part of a date is before or after one near today's
	wrapped      []value                        // parts of today that it steps from, and wraps round by hand
	cutsWeeks    bool                           // it takes %W or %U, which start again on 1 January
	depth        int                            // of the expression that is being compiled
	names        int                            // how many were made up
	work         int                            // bytes of SQL written
	noMemo       bool                           // a subquery may depend on more than the outer columns that it names
}

// Compile does not change the tree. Text is what the tree was parsed from.
func Compile(tree *ast.SelectStmt, text string, input Input) (*Program, error) {
	c := &compiler{Input: input, text: text, hosts: map[string]map[string][]string{}, folded: map[*Column][]string{},
		program: Program{Reads: map[string]*Read{}, Replacements: map[string]map[string]string{}}}
	ast.Walk(tree, func(node ast.Node) bool {
		if operation, ok := node.(*ast.BinaryExpr); ok && operation.Op == ast.OpMod {
			c.remainders = append(c.remainders, c.operands(operation))
		}
		if literal, ok := node.(*ast.Literal); ok && literal.Kind == ast.LitString {
			c.texts = append(c.texts, names.Fold(literal.Value))
		}
		return true
	})
	result := c.selection(tree, &scope{})
	values := result.values()
	for i, column := range result.columns {
		c.program.Columns = append(c.program.Columns, column.name)
		c.program.Types = append(c.program.Types, values[i].resultType())
	}
	c.program.SQL = result.render()
	c.checkNewYear()
	if c.checkYearless(); c.err != nil {
		return nil, c.err
	}
	c.program.NamesakeChecks = c.namesakeChecks()
	c.finishScans(tree)
	if input.Facts != nil {
		c.program.GapChecks, c.program.NullChecks = c.gapChecks(), c.nullChecks()
		c.program.CurrencyCheck = c.currencyCheck(values)
		c.program.LabelCheck = c.labelCheck(result, values)
	}
	return &c.program, nil
}

// fail notes a refusal, and returns a value to go on with.
func (c *compiler) fail(err error) value {
	if c.err == nil {
		c.err = err
	}
	return null()
}

// spend counts SQL that was written, and drops it once there is too much.
func (c *compiler) spend(sql string) string {
	if c.work += len(sql); len(sql) > maxRewrittenBytes || c.work > maxWorkBytes {
		return c.tooDeep().sql
	}
	return sql
}

func (c *compiler) tooDeep() value {
	return c.fail(refusal.TooCostly.New("The SQL nests too deeply.").Then("Move inner parts into WITH, and list values with IN."))
}

// refuseIf returns SQL that stops the statement where the condition holds, and otherwise is sql.
func (c *compiler) refuseIf(condition string, err error, sql string) string {
	c.program.Refusals = append(c.program.Refusals, err)
	return fmt.Sprintf("CASE WHEN %s THEN refuse(%d) ELSE %s END", condition, len(c.program.Refusals)-1, sql)
}

// noteIf returns SQL that adds a note to the result where the condition holds, and in any case is sql.
func (c *compiler) noteIf(condition, note, sql string) string {
	c.program.Remarks = append(c.program.Remarks, note)
	return fmt.Sprintf("CASE WHEN remark(%d, %s) THEN %s END", len(c.program.Remarks)-1, condition, sql)
}

func (c *compiler) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); len(c.program.Notes) < maxNotes && !slices.Contains(c.program.Notes, note) {
		c.program.Notes = append(c.program.Notes, note)
	}
}

// zone marks the answer as one that depends on the zone.
func (c *compiler) zone() *time.Location {
	if c.program.Zone == nil {
		zone, err := c.Zone()
		if c.program.Zone = zone; err != nil {
			c.fail(err)
			c.program.Zone = time.UTC
		}
	}
	return c.program.Zone
}

// newName returns a quoted name that no table or column has.
func (c *compiler) newName() string {
	c.names++
	return fmt.Sprintf(`"#%d"`, c.names)
}

func (c *compiler) source(node ast.Node) string { return c.text[node.Pos():node.End()] }

// written quotes a part of the statement in a message.
func (c *compiler) written(node ast.Node) string { return fault.Clip(c.source(node), 80) }

// Quote writes a name for SQL.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func quoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
