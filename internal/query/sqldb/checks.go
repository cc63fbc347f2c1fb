package sqldb

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"scalepad-mcp/internal/query/sqldb/typed"
)

var errCheckTooLong = errors.New("the check takes too long")

// check tells what gaps, nulls and currencies did to an answer. Where a check fails or takes too long, the result assumes the worst.
func (db *database) check(program *typed.Program, result *Result) {
	db.env.Stop = func(error) {} // a check may meet a row that the statement did not, and that is no reason to refuse it
	for i, note := range program.Remarks {
		if db.env.Remarked[i] && !slices.Contains(result.Notes, note) {
			result.Notes = append(result.Notes, note)
		}
	}
	result.Notes = append(result.Notes, db.env.ConversionNotes()...)
	db.checkGaps(program, result)
	db.checkNulls(program, result)
	db.checkNamesakes(program, result)
	for _, check := range program.MatchChecks {
		_ = db.runCheck(check.SQL, func(*sqlite3.Stmt) { result.Notes = append(result.Notes, check.Note) })
	}
	if program.CurrencyCheck != nil {
		db.checkCurrencies(program.CurrencyCheck, result)
	}
	if program.LabelCheck != "" {
		_ = db.runCheck(program.LabelCheck, func(row *sqlite3.Stmt) {
			result.Mislabelled = row.ColumnText(0)
			result.Notes = append(result.Notes, fmt.Sprintf("In some rows %.60s is not in the currency beside it. Select its own table's currency.", result.Mislabelled))
		})
	}
}

func (db *database) checkGaps(program *typed.Program, result *Result) {
	result.Touched = map[string][][]string{}
	for _, check := range program.GapChecks {
		gaps := db.tables[check.Table].Gaps
		if result.Touched[check.Table] == nil {
			result.Touched[check.Table] = make([][]string, len(gaps))
		}
		names := &result.Touched[check.Table][check.Gap]
		if err := db.runCheck(check.SQL, func(row *sqlite3.Stmt) { *names = append(*names, row.ColumnText(0)) }); err != nil {
			for _, client := range gaps[check.Gap].Clients {
				*names = append(*names, client.Name)
			}
		}
	}
}

func (db *database) checkCurrencies(check *typed.CurrencyCheck, result *Result) {
	const maxListed = 30
	var found []string
	isSure := check.SQL != nil
	for _, sql := range check.SQL {
		isSure = db.runCheck(sql, func(row *sqlite3.Stmt) { found = append(found, row.ColumnText(0)) }) == nil && isSure
	}
	result.Currencies = slices.DeleteFunc(slices.Clone(check.Codes), func(code string) bool { return isSure && !slices.Contains(found, code) })
	switch codes := result.Currencies; {
	case len(codes) == 1:
		result.Notes = append(result.Notes, fmt.Sprintf("Amounts are in %.20s.", codes[0]))
	case len(codes) > 1:
		result.Notes = append(result.Notes, fmt.Sprintf("The rows have amounts in %s. Select currency to see which each is in.", strings.Join(codes[:min(len(codes), maxListed)], ", ")))
	}
}

func (db *database) checkNulls(program *typed.Program, result *Result) {
	var told []string
	for _, check := range program.NullChecks {
		rows, columns := "some rows", check.Columns
		_ = db.runCheck(check.SQL, func(row *sqlite3.Stmt) {
			if rows, columns = row.ColumnText(0)+" rows", nil; row.ColumnInt(0) == 1 {
				rows = "1 row"
			}
			for i, name := range check.Columns {
				if row.ColumnInt(i+1) > 0 {
					columns = append(columns, name)
				}
			}
		})
		missing := strings.Join(columns, " or ")
		if subject := check.Table + "." + missing; missing != "" && !slices.Contains(told, subject) {
			told = append(told, subject)
			cause := ", as ScalePad has no %s for them."
			if check.Handwritten {
				cause = ", as their %s is blank. To count them, give blanks a value with coalesce()."
			}
			result.NullNotes = append(result.NullNotes, fmt.Sprintf(check.Effect+cause, rows+" of "+check.Table, missing))
		}
	}
}

func (db *database) checkNamesakes(program *typed.Program, result *Result) {
	for _, check := range program.NamesakeChecks {
		note := check.Note(func(sql string, each func(name, client string)) {
			// Only a subquery's list can fail, and the lists of the tables behind it stand in for it.
			_ = db.runCheck(sql, func(row *sqlite3.Stmt) { each(row.ColumnText(0), row.ColumnText(1)) })
		})
		if note != "" && !slices.Contains(result.Notes, note) {
			result.Notes = append(result.Notes, note)
		}
	}
}

// runCheck allows a check about as much work as a few passes over the tables take. It counts steps, so that load changes no answer.
func (db *database) runCheck(sql string, each func(*sqlite3.Stmt)) error {
	const pollsForAnyCheck, pollsPerRow = 5000, 3
	db.lastPoll = db.polls + pollsForAnyCheck + pollsPerRow*db.rowsRead()
	prepared, err := db.prepare(sql)
	if err != nil {
		return err
	}
	defer prepared.Close()
	for prepared.Step() {
		each(prepared)
	}
	return prepared.Err()
}

func (db *database) rowsRead() (rows int) {
	for _, table := range db.tables {
		for _, facts := range table.facts {
			rows += facts.Rows
			break
		}
	}
	return rows
}
