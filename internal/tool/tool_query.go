package tool

import (
	"context"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/query/history"
	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/report/sheet"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
)

// sqlGuide follows the list of tables. It holds what the names of the columns do not say.
func sqlGuide() string {
	return `
All but staff, catalog_items and quote_templates have client_id and client (its name). _on is a day, _at a moment, in the user's zone. Money is in major units: group sums by currency.
Servers: ` + tables.IsServer() + `. Match os, product, attendees and assignees with LIKE. devices.initiative is a live one's name, or null. Hidden rows are included; archived initiatives and goals are not.
Ticket priority 1 is the most urgent. Share of SLAs met: avg(resolution_in_sla). Revenue and renewals: contracts (monthly_* spread any billing period, and are 0 unless active); agreements repeat them, with third parties'. ` +
		`Pipeline: quotes (current revisions). A failing backup failed, warned or went silent. backup_days has one row per client and day. initiatives.quarter is like '2027-Q1'. attention is the morning's list, already ranked: use LIMIT.
Functions: today(), date(today(),'+90 days'), days_between(from,to), month_of(d), quarter_of(d), quarter_start(n) (0 is this quarter, -1 the last).
Not in ScalePad: a ticket's device, licence prices, a device's price, invoices, opportunity amounts, CSAT.`
}

func queryTool() declaration {
	return declaration{
		name:        "scalepad_query",
		description: "Use this first for any question: one SQLite SELECT over ready tables that join all five products.",
		input: `{
			"type": "object",
			"properties": {
				"sql": {"type": "string", "description": ` + string(jsonvalue.Encode("Tables and main columns (guess others: an error lists them):\n"+tables.Summary(append(tables.All(), history.Table()))+sqlGuide())) + `},
				"save_as": {"type": "string", "description": "name.xlsx or .csv: save every row as a file"},
				"sources": {
					"type": "array",
					"description": "More tables: a file, pasted rows, or a read whose data no table has",
					"items": {
						"type": "object",
						"properties": {
							"name": {"type": "string"},
							"file": {"type": "string", "description": "A CSV or XLSX in the user's files folder. Guess its columns: an error lists them"},
							"text": {"type": "string", "description": "Pasted rows"},
							"header": {"type": "boolean"},
							"hidden_rows": {"type": "boolean"},
							"sheet": {"type": "string"},
							"formats": {"type": "object", "description": "Only if an error asks", "additionalProperties": {"type": "string", "enum": ` + string(jsonvalue.Encode(sheet.Formats())) + `}},
							"tool": {"type": "string", "description": "A read; nested fields become columns such as client_name"},
							"arguments": {"type": "object"},
							"for_each": {"type": "string", "description": "A SELECT. The read runs once per row, with its columns as arguments"}
						},
						"required": ["name"]
					}
				},
				"refresh": {"type": "boolean", "description": "Load again; data is kept 5 minutes"}
			},
			"required": ["sql"]
		}`,
		annotations: `{"readOnlyHint": true}`,
		needs:       catalog.Read,
		run:         (*Registry).query,
	}
}

func (t *Registry) query(ctx context.Context, request Request, args arguments) (call.Result, error) {
	if saveAs := args.text("save_as"); saveAs != "" {
		asked := queryOf(args)
		asked.Refresh = asked.Refresh && !isReadingLink(ctx) // the first call has loaded the rows that its file is to hold
		return t.engine.Save(ctx, request.Caller, asked, saveAs, request.Progress)
	}
	text, err := t.engine.Answer(ctx, request.Caller, queryOf(args), request.Progress)
	return call.Result{Text: text}, err
}

func queryOf(args arguments) query.Query {
	asked := query.Query{SQL: args.text("sql"), Refresh: args.flag("refresh")}
	for _, source := range args.objects("sources") {
		formats := map[string]string{}
		for column := range source.object("formats") {
			formats[column] = source.object("formats").text(column)
		}
		asked.Sources = append(asked.Sources, query.Source{
			Name: source.text("name"), Tool: source.text("tool"), Arguments: source.object("arguments"), ForEach: source.text("for_each"),
			File: source.text("file"), Text: source.text("text"), Sheet: source.text("sheet"), Formats: formats,
			Header: source.choice("header"), HiddenRows: source.choice("hidden_rows"),
		})
	}
	return asked
}
