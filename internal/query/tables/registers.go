package tables

import (
	"slices"

	"scalepad-mcp/internal/scalepad/catalog"
)

// entryTable declares one of ControlMap's registers whose entries have a code, a status and an owner.
// progress is the register's name in a client's health, where a total of 0 saves the request.
func entryTable(table Table, tool string, arguments map[string]any, progress string) *Table {
	table.products = catalog.Domains(catalog.ControlMap)
	table.Note = "It takes a request for each client in ControlMap, so filter by client where you can."
	table.rows = register(tool, arguments, func(_ *loading, health *row) bool { return health.text("work_progress."+progress+".total") == "0" })
	table.Columns = ofClients(slices.Concat(
		[]Column{id(table.Key, "id", "ControlMap's id"), text("code", "code", "Unique only within its client").numbered().main()},
		table.Columns,
		[]Column{
			computed("owner", Text, "Who has it", func(r *row) any { return orNull(r.text("owner.name", "owner.email", "owner")) }).main(),
			moment("updated_at", "updated_at", "Its last change").drifts(),
		},
	)...)
	return &table
}

func policiesTable() *Table {
	return entryTable(Table{
		Name: "policies", Row: "policy of a client in ControlMap", Key: "policy_id", Label: "title",
		Columns: []Column{
			computed("title", Text, "Its title", func(r *row) any { return orNull(r.text("title", "name")) }).main(),
			// No values are listed, since a listed draft is kept from the client, and these drafts are the client's own.
			label("status", "status", "In ControlMap's words, such as draft, in_review or approved").main(),
			dueDay("review_on", "review_date", "Its review date").main(),
		},
	}, "scalepad_cm_policies_search", nil, "policies")
}

func controlsTable() *Table {
	return entryTable(Table{
		Name: "controls", Row: "control of a client in ControlMap", Key: "control_id", Label: "name",
		Columns: []Column{
			computed("name", Text, "Its name", func(r *row) any { return orNull(r.text("name", "title")) }).main(),
			label("status", "status", "How far it is in place",
				"implemented", "partially_implemented", "not_implemented", "alternative_implementation", "in_progress/planned").main(),
		},
	}, "scalepad_cm_controls_search", nil, "controls")
}

func evidenceTable() *Table {
	return entryTable(Table{
		Name: "evidence", Row: "piece of evidence that a client keeps in ControlMap", Key: "evidence_id", Label: "title",
		Columns: []Column{
			text("title", "title", "Its title").main(),
			label("status", "status", "In ControlMap's words, such as not_started, in_progress or completed").main(),
		},
	}, "scalepad_cm_evidence_search", map[string]any{"fetch_items": true}, "evidence") // without fetch_items, only a summary comes
}
