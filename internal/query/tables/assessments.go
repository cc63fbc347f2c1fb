package tables

import (
	"context"
	"iter"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/richtext"
)

func assessmentsTable() *Table {
	return &Table{
		Name: "assessments", Row: "assessment of a client in Lifecycle Manager", Key: "assessment_id", Label: "title",
		products: catalog.Domains(catalog.LifecycleManager),
		rows:     lifecycleList("scalepad_lm_assessments_list").rows,
		Note:     "An assessment of several sites is one row. For ControlMap's score, use compliance.",
		Columns: ofClients(
			id("assessment_id", "id", "Lifecycle Manager's id"),
			text("title", "title", "Its title").main(),
			label("status", "status", "Where it stands", "in_progress", "completed").main(),
			number("score", "overall_score", "Lifecycle Manager's overall score").main(),
			dueDay("evaluated_on", "evaluated_at", "The day of the evaluation").main(),
			user("evaluator", "evaluate_user_id", "Who at the MSP does it"),
			integer("question_count", "question_count", "Questions in it"),
			integer("answered_count", "question_answered_count", "Questions that have an answer"),
			computed(PrivateColumn, Boolean, "Not completed, so not for the client yet", func(r *row) any { return r.word("status") != "completed" }),
			moment("updated_at", "updated_at", "Its last change").drifts(),
		),
	}
}

func notesTable() *Table {
	return &Table{
		Name: "notes", Row: "note that the MSP keeps on a client", Key: "note_id", Label: "title", Internal: true, rows: noteRows,
		products: catalog.Domains(catalog.LifecycleManager),
		Note:     "Archived notes are left out.",
		Columns: ofClients(
			id("note_id", "note_id", "Lifecycle Manager's id"),
			text("title", "title", "Null if it has none").nullIs(NotApplicable).main(),
			computed("text", Text, "Its words, without formatting; search it with LIKE", func(r *row) any {
				return orNull(richtext.Plain(r.text("description_json")))
			}).main(),
			text("author", "created_by.label", "Who wrote it"),
			flag("is_pinned", "is_pinned", "Pinned in Lifecycle Manager"),
			moment("created_at", "created_at", "When it was written").main(),
			moment("updated_at", "updated_at", "Its last change").drifts(),
		),
	}
}

// noteRows drops archived notes itself, as ScalePad does not say whether its list has them.
func noteRows(ctx context.Context, l *loading) (iter.Seq[*row], error) {
	notes, err := l.list(ctx, lifecycleList("scalepad_lm_notes_list").narrowed(byOneFilter), nil)
	return func(yield func(*row) bool) {
		for note := range notes {
			if note.flag("is_archived") != true && !yield(note) {
				return
			}
		}
	}, err
}
