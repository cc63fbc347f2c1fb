package apply

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/plan"
	"scalepad-mcp/internal/write/record"
)

// A new qualifier and the amounts below it are right only together. So after a wait, all the rows of a family share one check,
// which is made when the first of them is about to start. Checking all families first could use up every call's time.

// checksByRow returns the shared check of each row in a family whose qualifier is still to be sent.
// A row is held back whole, so families that share a row share their check too.
func (r *run) checksByRow(ctx context.Context) map[int]func() error {
	type group struct {
		families []plan.Family
		rows     map[int]bool
		check    func() error
	}
	groups := map[int]*group{}
	for _, family := range plan.Families(slices.Concat(r.steps...)) {
		if !family.AwaitsQualifier() {
			continue
		}
		joined := &group{families: []plan.Family{family}, rows: map[int]bool{}}
		for _, step := range family {
			if row := step.At.Row; isOpen(step) && !joined.rows[row] {
				if joined.rows[row] = true; groups[row] != nil {
					joined.families = append(joined.families, groups[row].families...)
					maps.Copy(joined.rows, groups[row].rows)
				}
			}
		}
		joined.check = sync.OnceValue(func() error { return r.checkFamilies(ctx, joined.families, slices.Sorted(maps.Keys(joined.rows))) })
		for row := range joined.rows {
			groups[row] = joined
		}
	}
	checks := map[int]func() error{}
	for row, joined := range groups {
		checks[row] = joined.check
	}
	return checks
}

func isOpen(step plan.Step) bool { return isToSend(step) || step.Status == journal.Changed }

// checkFamilies looks for anything that would stop one of these rows halfway. None of them is under way.
func (r *run) checkFamilies(ctx context.Context, families []plan.Family, rows []int) error {
	reader := record.NewReader(r.exec, r.Caller)
	var steps []plan.Step
	for _, row := range rows {
		steps = append(steps, r.steps[row]...)
	}
	errs := make([]error, len(steps))
	record.Each(len(steps), func(i int) { errs[i] = r.checkAhead(ctx, reader, steps[i]) })
	if err := cmp.Or(errs...); errors.Is(err, errChanged) {
		return familyChanged("it goes together with " + families[0].Describe() + ", and one of those records was changed or deleted")
	} else if err != nil {
		return err
	}
	for _, family := range families {
		if why, err := family.Recheck(ctx, reader); err != nil {
			return err
		} else if why != "" {
			return familyChanged(why)
		}
	}
	return nil
}

// checkAhead compares a step's records with the plan's reading before the step's turn has come.
func (r *run) checkAhead(ctx context.Context, reader *record.Reader, step plan.Step) error {
	if step.Status == journal.Changed {
		return errChanged
	}
	for _, target := range step.Targets {
		ref, readable := step.Ref(target)
		if !readable || !isToSend(step) || target.Seen == "" || target.Listed || step.RestoresDate() { // recheckListed has checked the listed ones
			continue
		}
		if current := reader.One(ctx, ref); current.Err != nil && fault.KindOf(current.Err) != fault.NotFound {
			return fault.From(current.Err).In("reading the record first")
		} else if current.Err != nil || r.hasChanged(ctx, step, target, ref, current) || r.isEdited(step, target, current) {
			return errChanged
		}
	}
	return nil
}

// passesFamilyCheck reports whether a row may start. If not, it records why. A read that failed leaves the row to a resume.
func (r *run) passesFamilyCheck(ctx context.Context, row int) bool {
	check := r.familyChecks[row]
	if check == nil {
		return true
	}
	err := check()
	if err == nil || ctx.Err() != nil {
		return err == nil
	}
	status, failure := journal.Failed, fault.From(err)
	if worked, isChanged := errors.AsType[workedOn](err); isChanged {
		status, failure = journal.Changed, worked.why
	}
	r.save(r.steps[row][r.w.Rows[row].Next()], func(s *journal.Step) { s.Status, s.Failure = status, failure })
	return false
}

func familyChanged(why string) error {
	return workedOn{fault.New(fault.NotConfirmed, "This was not sent, because %s after the plan read it.", why).Then("Make a new call for it, to see it as it is now.")}
}

// recheckFamily stops a step that would give an amount another meaning than the plan showed.
func (r *run) recheckFamily(ctx context.Context, reader *record.Reader, step plan.Step) error {
	why, err := step.RecheckFamily(ctx, reader, r.recheck, func() (sent []plan.Step) {
		r.mu.Lock()
		defer r.mu.Unlock()
		for _, row := range r.steps {
			for _, other := range row {
				if (other.Write.Governs != nil || other.Write.Under != nil) && other.MayHaveChanged() {
					other.Step = new(*other.Step) // another row may save its step meanwhile
					sent = append(sent, other)
				}
			}
		}
		return sent
	})
	if why == "" {
		return err
	}
	return familyChanged(why)
}
