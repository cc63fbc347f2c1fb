package write

import (
	"context"
	"fmt"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/apply"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/plan"
)

// replans reports whether a resume asks for something that the write's own approval does not cover.
func (p *Pipeline) replans(ctx context.Context, c apply.Call, request Request) (bool, error) {
	w, err := p.journal.Load(request.Resume)
	if err != nil {
		return false, err
	}
	if len(request.Steps) > 0 && (w.StepsKey != request.stepsKey() || w.Has(journal.Changed) || w.LacksCredentials()) {
		return true, nil
	}
	if request.ForEach != nil && w.RowsKey != request.rowsKey() && w.RowsKey != "" {
		return false, fault.Invalid("%s keeps the rows of its own for_each, so it cannot be resumed with another. Nothing was sent.", w.ID).
			Then("Give resume alone to finish those rows, or leave it out for a new write.")
	}
	if !request.Again || !w.Has(journal.Unknown) {
		return false, nil
	}
	w, err = p.applier.Settled(ctx, c, w.ID)
	return err == nil && w.Has(journal.Unknown), err
}

// replan plans the rest of an earlier write anew: with mended steps, and with again, also the steps whose outcome is unknown.
func replan(ctx context.Context, planner *plan.Planner, w *journal.Write, request Request) (*plan.Plan, error) {
	if err := apply.CheckOpen(w); err != nil {
		return nil, err
	}
	resent, earlier := 0, map[journal.Position][]*journal.Target{}
	for at, step := range w.Steps() {
		if !step.MayHaveChanged() && w.Undoes == "" { // an undo has Expects for this
			earlier[at] = step.Targets
		}
		resends := step.Status == journal.Unknown && request.Again
		if resends {
			resent++
		}
		if resends || step.Status == journal.NotTried || step.Status == journal.Failed && !step.Partly {
			// The new plan reads the record anew, and an undo must still leave what has changed since its first plan.
			if w.Undoes != "" && step.Expects == nil && len(step.Targets) == 1 {
				step.Expects = step.Targets[0].Before
			}
			*step = journal.Step{Request: step.Request, HasCredentials: step.HasCredentials, SentBefore: step.SentBefore || resends, Status: journal.NotTried}
		}
	}
	if len(request.Steps) > 0 {
		if err := mend(w, request); err != nil {
			return nil, err
		}
	}
	planned, err := planner.Make(ctx, w)
	if err != nil {
		return nil, err
	}
	planned.Resent = resent
	planned.NoteOvertaken(earlier)
	return planned, nil
}

// planRest plans, for a dry run, what the same call would still send of the write that it began.
func planRest(ctx context.Context, planner *plan.Planner, w *journal.Write) (*plan.Plan, error) {
	rows := map[journal.Status]int{}
	for _, row := range w.Rows {
		status := row.Status()
		rows[status]++
		for _, step := range row.Steps[row.Next():] {
			switch {
			case step.Status != journal.NotTried && step.Status != journal.Failed:
			case status == journal.Changed:
				step.Status = journal.Changed
			default:
				step.Status = journal.NotTried
			}
		}
	}
	notes := []string{fmt.Sprintf(`The same call began %s, in which %d of %d rows are done. It would carry that write on, so this shows only what is left of its original rows. `+
		`For a new write, add "again": true.`, w.ID, rows[journal.Done], len(w.Rows))}
	if n := rows[journal.Unknown]; n > 0 {
		notes = append(notes, fmt.Sprintf("Not shown: the requests with an unknown outcome (%d). They are looked up first, and the rest of each row waits for that.", n))
	}
	if n := rows[journal.Changed]; n > 0 {
		notes = append(notes, fmt.Sprintf("Not shown, and not sent: the rows whose records changed after the first plan (%d).", n))
	}
	w.Notes = append(notes, w.Notes...)
	earlier := map[journal.Position][]*journal.Target{}
	for at, step := range w.Steps() {
		earlier[at] = step.Targets
	}
	planned, err := planner.Make(ctx, w)
	if err == nil {
		planned.NoteHeldBack(earlier)
	}
	return planned, err
}

// mend puts the request's steps in the place of those of w that are neither done nor unknown.
func mend(w *journal.Write, request Request) error {
	if w.Undoes != "" {
		return fault.Invalid("An undo has no steps to mend.").Then("Give resume alone.")
	}
	sent, unsent := 0, make([]int, len(request.Steps)) // by step: the rows that may have sent it with other arguments
	isUsed := make([]bool, len(request.Steps))         // by step: a row has sent it as given, or is still to send it
	for _, row := range w.Rows {
		steps := newSteps(request.Steps)
		if len(steps) < len(row.Steps) {
			return fault.Invalid("%s has %d steps, and only %d are given.", w.ID, len(row.Steps), len(steps)).
				Then("Give all the steps in their order. Those that are done are not sent again.")
		}
		for n := range steps {
			if n >= len(row.Steps) || row.Steps[n].Status != journal.Done && row.Steps[n].Status != journal.Unknown {
				isUsed[n] = isUsed[n] || n >= len(row.Steps) || row.Steps[n].Status != journal.Skipped || row.Steps[n].When != steps[n].When
				continue
			}
			old := row.Steps[n]
			if catalog.ShortName(old.Tool) != catalog.ShortName(steps[n].Tool) {
				return fault.Invalid("Step %d has been sent as %s, so it cannot be another tool.", n+1, old.Tool).Then("Give all the steps in their order.")
			}
			isUsed[n] = isUsed[n] || old.TemplateKey == steps[n].TemplateKey || old.TemplateKey == "" // without a key, only a note can warn
			if old.TemplateKey != steps[n].TemplateKey {
				unsent[n]++
			}
			steps[n] = old
			sent++
		}
		row.Steps = steps
	}
	w.StepsKey, w.Single, w.Notes = request.stepsKey(), false, nil
	if sent > 0 {
		w.Notes = []string{fmt.Sprintf("The requests that had been sent (%d) stay as they were: mended steps apply only to the rest.", sent)}
	}
	for n, rows := range unsent {
		switch {
		case rows == 0:
		case isUsed[n]:
			w.Notes = append(w.Notes, fmt.Sprintf("Step %d is not sent as now given in %d of the %d rows, which had sent their step %d before.", n+1, rows, len(w.Rows), n+1))
		default:
			return fault.Invalid("Step %d has already been sent with other arguments, so the step given in its place would never be sent. Nothing was sent.", n+1).
				Then("Give all the steps in their order, with those that were sent unchanged, and new ones after them. To replace a step whose outcome is unknown, check ScalePad and add again.")
		}
	}
	if request.ForEach != nil {
		w.Notes = append(w.Notes, "for_each was not run again: the rows are those of the first call.")
	}
	return nil
}
