package write

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/value/jsonvalue"
)

// How much a refusal shows of the rows, or of the records to choose among.
const (
	shownRows    = 10
	shownRecords = 20
	shownBytes   = 2000
)

// These only choose which records a refusal shows, so they need not understand every SELECT.
var (
	tableInSQL  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\b(?:from|join)\s+(\w+)`) })
	clientInSQL = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\bclient\s*(?:=|like)\s*'(?:[^']|'')*'`) })
)

// unexpectedRows refuses a for_each that found too many rows or too few, with what the next call needs to choose the right ones.
func (p *Pipeline) unexpectedRows(ctx context.Context, caller access.Caller, request Request, rows []map[string]any, caveats []string) error {
	refusal := fault.Invalid("for_each gave %d rows, and expect is %d. Nothing was sent.", len(rows), *request.Expect)
	refusal.Message = strings.Join(append([]string{refusal.Message}, caveats...), " ")
	rows = rows[:min(len(rows), shownRows)]
	table, records := p.recordsToChoose(ctx, caller, request, rows)
	switch {
	case len(rows) == 0 && records == "":
		return refusal.Then("Look for the record with scalepad_query.")
	case len(rows) == 0:
		return refusal.Then("If one of these %s is surely meant, select it by its id. Otherwise ask the user. %s", table, records)
	case records != "" && len(rows[0]) == 1:
		return refusal.Then("Choose among them, or ask the user. They begin: %s", records)
	}
	refusal = refusal.Then("Choose among them, or ask the user. They begin: %s", fault.Clip(string(jsonvalue.Encode(rows)), shownBytes))
	if records != "" {
		return refusal.Also("In %s those are: %s", table, records)
	}
	return refusal
}

// recordsToChoose names the records whose ids the rows hold. Without rows, it lists those of the query's client, if they are few.
func (p *Pipeline) recordsToChoose(ctx context.Context, caller access.Caller, request Request, rows []map[string]any) (name, records string) {
	table := p.chosenTable(request)
	if table == nil {
		return "", ""
	}
	columns, conditions := []string{table.Key, table.Label}, []string{"1 = 1"}
	for _, column := range table.Columns {
		switch client := clientInSQL().FindString(request.ForEach.SQL); {
		case column.Name == "client" && client != "":
			conditions = append(conditions, client)
		case column.Name == "client" && len(rows) == 0:
			return "", "" // every client's records would be too many, and slow to load
		case slices.Contains([]string{"client", "status", "stage", "is_done", "starts_at", "due_on", "quarter", "serial"}, column.Name) && column.Name != table.Label:
			columns = append(columns, column.Name)
		}
	}
	var ids []string
	for _, row := range rows {
		if row[table.Key] == nil {
			return "", ""
		}
		ids = append(ids, "'"+strings.ReplaceAll(fmt.Sprint(row[table.Key]), "'", "''")+"'")
	}
	if ids != nil {
		conditions = append(conditions, table.Key+" IN ("+strings.Join(ids, ", ")+")")
	}
	sql := fmt.Sprintf("SELECT %s FROM %s WHERE %s LIMIT %d", strings.Join(columns, ", "), table.Name, strings.Join(conditions, " AND "), shownRecords+1)
	ctx, cancel := query.BeforeDeadline(ctx)
	defer cancel()
	answer, err := p.engine.Answer(ctx, caller, query.Query{SQL: sql}, nil)
	records = gjson.GetBytes(answer, "{columns,rows}").Raw
	if n := gjson.Get(records, "rows.#").Int(); err != nil || n == 0 || n > shownRecords || len(records) > shownBytes {
		return "", "" // the refusal stands without them
	}
	return table.Name, records
}

// chosenTable returns the first table of the query whose id the steps use, or else its first table.
func (p *Pipeline) chosenTable(request Request) *tables.Table {
	var first *tables.Table
	all, steps := p.engine.Tables(), string(jsonvalue.Encode(request.Steps))
	for _, match := range tableInSQL().FindAllStringSubmatch(request.ForEach.SQL, -1) {
		at := slices.IndexFunc(all, func(table *tables.Table) bool { return strings.EqualFold(table.Name, match[1]) })
		switch {
		case at < 0 || all[at].Key == "" || all[at].Label == "":
		case strings.Contains(steps, "row."+all[at].Key):
			return all[at]
		case first == nil:
			first = all[at]
		}
	}
	return first
}
