package write

import (
	"context"
	"iter"
	"slices"
	"time"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/journal"
)

// Table declares the table writes.
func Table() *tables.Table {
	return &tables.Table{
		Name: "writes", Row: "write made on this machine in the last 30 days", Key: "write_id", Label: "summary", Internal: true,
		Note: "Only on stdio and at the command line. scalepad_write takes a write_id as undo or resume.",
		Columns: []tables.Column{
			{Name: "write_id", Type: tables.ID, Main: true, Meaning: "the id in the write's receipt"},
			{Name: "started_at", Type: tables.Moment, Main: true, Meaning: "when it was approved"},
			{Name: "summary", Type: tables.Text, Main: true, Meaning: "the totals of its plan"},
			{Name: "status", Type: tables.Text, Main: true, Meaning: "unknown if an answer was lost or is awaited; failed if any step did", Values: []string{"done", "unfinished", "failed", "unknown", "undone", "partly_undone"}},
			{Name: "tools", Type: tables.Text, Meaning: "the tools of its steps, joined by commas"},
			{Name: "row_count", Type: tables.Integer, Meaning: "1, unless it had for_each or is an undo"},
			{Name: "steps_done", Type: tables.Integer, Meaning: "requests that were applied, in all rows"},
			{Name: "steps_failed", Type: tables.Integer, Meaning: "requests that ScalePad refused, or whose record had changed"},
			{Name: "steps_unknown", Type: tables.Integer, Meaning: "requests that may have been applied"},
			{Name: "steps_left", Type: tables.Integer, Meaning: "requests that have not been sent"},
			{Name: "created_ids", Type: tables.Text, Meaning: "a JSON array of the ids of the records that it created"},
			{Name: "undoes", Type: tables.ID, Meaning: "the write that it reverses"},
			{Name: "undone_by", Type: tables.ID, Meaning: "the write that reverses it"},
		},
	}
}

// mayRead lets the operator read the journal, under MCP_READ_ONLY too. Anyone else gets the refusal of a write.
func mayRead(caller access.Caller) error {
	if caller.IsLocal() {
		return nil
	}
	return caller.Allow(catalog.Update)
}

// List returns the account's writes, the latest first.
func (p *Pipeline) List(caller access.Caller) ([]journal.Listing, error) {
	if err := mayRead(caller); err != nil {
		return nil, err
	}
	return p.journal.List()
}

// Load returns one write with its steps.
func (p *Pipeline) Load(caller access.Caller, id string) (*journal.Write, error) {
	if err := mayRead(caller); err != nil {
		return nil, err
	}
	return p.journal.Load(id)
}

func (p *Pipeline) openTable(_ context.Context, caller access.Caller, _ []tables.Filter) (iter.Seq[[]any], error) {
	list, err := p.List(caller)
	orNull := func(id string) any {
		if id == "" {
			return nil
		}
		return id
	}
	var rows [][]any
	for _, w := range list {
		rows = append(rows, []any{
			w.ID, w.Started.UTC().Format(time.RFC3339Nano), w.Summary, w.Status(), w.Tools, int64(w.Rows),
			int64(w.Done), int64(w.Failed), int64(w.Unknown), int64(w.StepsToSend), w.CreatedIDs, orNull(w.Undoes), orNull(w.UndoneBy),
		})
	}
	return slices.Values(rows), err
}
