package plan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// namedLeft is how many of the things that an undo leaves are named. The rest are counted.
const namedLeft = 20

// Undo plans the reversal of a write, as w. It leaves, and names, what cannot be reversed or has been changed since.
// earlier is an undo of the same write that still stands, or an empty write.
// later holds what other writes have sent since the write began.
func (p *Planner) Undo(ctx context.Context, original, earlier, w *journal.Write, later []journal.Sent) (*Plan, error) {
	reversals, err := p.reverse(ctx, original, earlier.ID, later, nil)
	if err != nil {
		return nil, err
	}
	if held := p.heldFamilies(ctx, reversals); len(held) > 0 { // the reader repeats no request
		if reversals, err = p.reverse(ctx, original, earlier.ID, later, held); err != nil {
			return nil, err
		}
	}
	var left, unchecked []string
	losses, stamps := map[string]bool{}, map[string]bool{}
	for _, r := range reversals {
		if r.err != nil {
			return nil, fault.From(r.err).Also("Nothing was sent.")
		}
		if left = append(left, r.left...); r.steps != nil {
			w.Rows = append(w.Rows, &journal.Row{Steps: r.steps})
		}
		unchecked = append(unchecked, r.unchecked...)
		maps.Copy(losses, r.losses)
		maps.Copy(stamps, r.stamps)
	}
	if left = slices.Compact(left); len(left) > namedLeft { // rows of one record give the same reason
		left = append(left[:namedLeft], fmt.Sprintf("Left as they are: %d more.", len(left)-namedLeft))
	}
	if len(unchecked) > namedLeft {
		unchecked = append(unchecked[:namedLeft], fmt.Sprintf("Not fully checked either: %d more.", len(unchecked)-namedLeft))
	}
	// What an unfinished undo has changed so far looks like someone else's work, and only that undo can finish it.
	if earlier.HasRowsToSend() {
		resume := fmt.Sprintf(`To finish it, call scalepad_write with {"resume":%q}.`, earlier.ID)
		if w.Rows == nil {
			return nil, fault.Invalid("The undo %s of %s is not finished, and a new one can do nothing more. Nothing was sent.", earlier.ID, original.ID).Then("%s", resume)
		}
		if left != nil {
			left = append(left, "The earlier undo "+earlier.ID+" is not finished, and may itself have made such a change. "+resume)
		}
	}
	if w.Rows == nil {
		if left == nil && slices.ContainsFunc(reversals, func(r *reversal) bool { return r.foundDeleted }) {
			left = []string{"What it created has been deleted. If an undo of that delete made it again, the new record has another id, and stays until it is deleted by that id."}
		}
		return nil, fault.Invalid("There is nothing of %s to undo. %s", original.ID, cmp.Or(strings.Join(left, " "), "It changed nothing that still stands."))
	}
	if w.Undoes, w.ForEach, w.Notes, w.Leaves = original.ID, len(w.Rows) > 1, slices.Concat(left, unchecked), left != nil; len(losses) > 0 {
		w.Notes = append(w.Notes, remadeNote(losses))
	}
	if len(stamps) > 0 {
		w.Notes = append(w.Notes, stampsNote(stamps))
	}
	plan, err := p.Make(ctx, w)
	if err == nil {
		nameClients(w, original)
	}
	return plan, err
}

// reverse builds the rows of an undo. held is what heldFamilies returns.
func (p *Planner) reverse(ctx context.Context, original *journal.Write, earlierUndo string, later []journal.Sent, held map[string]string) ([]*reversal, error) {
	var reversals []*reversal
	for row := range original.Rows {
		more, err := p.reversals(ctx, original, row)
		if err != nil {
			return nil, err
		}
		reversals = append(reversals, more...)
	}
	reversals = joinDependent(reversals)
	if err := p.readForUndo(ctx, reversals); err != nil {
		return nil, err
	}
	p.followMembers(ctx, reversals)
	deleted, uses := p.deletedAmong(later), usesOf(later)
	record.Each(len(reversals), func(i int) {
		reversals[i].readsLists, reversals[i].deletedSince, reversals[i].later = len(reversals) <= maxInspected, deleted, uses
		reversals[i].held = held
		reversals[i].build(ctx, earlierUndo)
	})
	return reversals, nil
}

// nameClients gives an undo the clients' names that its write had. It sends their ids, and most of ControlMap's records name no client.
func nameClients(undo, original *journal.Write) {
	names := map[string]string{}
	for _, step := range original.Steps() {
		for _, target := range step.Targets {
			if target.ClientID != "" && target.Client != "" {
				names[target.ClientID] = target.Client
			}
		}
	}
	for _, step := range undo.Steps() {
		for _, target := range step.Targets {
			target.Client = cmp.Or(target.Client, names[target.ClientID])
		}
	}
}

// done is what one step did to one record.
type done struct {
	Step
	target  *journal.Target
	current record.Record // as it is now, if that matters
	unread  bool          // there was no time to read it, so it is checked just before it is changed
	isLeft  bool          // the undo leaves some of it
	lists   []*listChange // what it did to the lists that links have changed
}

// reversal builds one row of an undo.
type reversal struct {
	*Planner
	done       []*done // in the order in which they were sent
	readsLists bool    // the undo is small enough for its plan to read every dependent list

	deletedSince map[string]bool // the ids, in lower case, of the records that other writes have deleted
	later        laterUses
	held         map[string]string // by family: what keeps its qualifiers and amounts from being restored
	foundDeleted bool              // a record that the row created no longer exists

	workedOn  []*done // the created records that are left for someone's later work
	steps     []*journal.Step
	left      []string          // a sentence for each thing that it does not undo
	unchecked []string          // a sentence for each record that it cannot check for someone's later work
	losses    map[string]bool   // the Loses of the records that it makes again
	stamps    map[string]bool   // the Stamps of the records that it restores or makes again
	remadeAs  map[string]string // by record: the reference to the id that it gets again
	newIDs    map[string]string // the same, by deletedID
	gone      map[string]bool   // by deletedID: the records that it does not make again
	restored  map[string]any    // by field: its value once the steps so far have run
	dates     map[string]*date  // by device and field
	err       error
}

// reversals turns the applied steps of one row into rows of the undo.
// A single step on several records gets a row for each, so that one failure holds up no other.
func (p *Planner) reversals(ctx context.Context, w *journal.Write, row int) (reversals []*reversal, err error) {
	var steps []Step
	for n, stored := range w.Rows[row].Steps {
		step, err := Bind(ctx, p.exec, p.caller, w, journal.Position{Row: row, Step: n})
		if err != nil {
			return nil, err
		}
		if stored.MayHaveChanged() {
			steps = append(steps, step)
		}
	}
	for _, step := range steps {
		targets := step.Targets
		if step.Made != nil {
			targets = step.Made
		}
		for _, target := range targets {
			if len(steps) == 1 || reversals == nil {
				reversals = append(reversals, &reversal{
					Planner: p, losses: map[string]bool{}, stamps: map[string]bool{}, remadeAs: map[string]string{}, newIDs: map[string]string{},
					gone: map[string]bool{}, restored: map[string]any{}, dates: map[string]*date{},
				})
			}
			last := reversals[len(reversals)-1]
			last.done = append(last.done, &done{Step: step, target: target})
		}
	}
	return reversals, nil
}

// madeID returns the id of the record that the step created, or "".
func (d *done) madeID() string {
	if d.Write.Several {
		return d.target.ID
	}
	return d.NewID
}

// isUnder reports whether the step changed the record that made created, or something inside it.
func (d *done) isUnder(made *done) bool {
	return made.madeID() != "" && slices.ContainsFunc(d.Op.Params, func(param catalog.Param) bool {
		return param.Path && param.Name != d.Write.Client && record.Identity(d.Arguments[param.Name]) == made.madeID() && d.mayName(param.Name, made.Step)
	})
}

// isOn reports whether the step's own record is the one that made created.
func (d *done) isOn(made *done) bool {
	return d.target.ID == made.madeID() && d.mayName(d.Write.Target, made.Step)
}

// ref names the record that the step made or changed.
func (d *done) ref() (record.Ref, bool) {
	if d.Write.Action == catalog.Creates {
		return record.Ref{Kind: d.Write.Record, ID: d.madeID(), Arguments: d.Arguments}, d.Write.Record != nil && d.madeID() != ""
	}
	return d.Ref(d.target)
}

func (p *Planner) readForUndo(ctx context.Context, reversals []*reversal) error {
	ctx, cancel := withinReadingTime(ctx)
	defer cancel()
	created := record.ByItself // a list may hide later work
	if len(reversals) > ShownRows {
		created = record.Cheapest
	}
	var wanted []record.Wanted
	var waiting []*done
	for _, r := range reversals {
		for _, d := range r.done {
			ref, readable := d.ref()
			switch {
			case !readable || !d.isReversible():
			case d.lacksReadBack(): // the plan shows its values
				wanted, waiting = append(wanted, record.Wanted{Ref: ref, Route: record.ByItself}), append(waiting, d)
			case d.Write.Action == catalog.Creates:
				wanted, waiting = append(wanted, record.Wanted{Ref: ref, Route: created}), append(waiting, d)
			case d.Write.Action == catalog.Updates && !r.goesWithParent(d):
				wanted, waiting = append(wanted, record.Wanted{Ref: ref, Route: Route(d.Replaced())}), append(waiting, d)
			}
		}
	}
	for i, current := range p.reader.All(ctx, wanted) {
		kind := fault.KindOf(current.Err)
		waiting[i].unread = kind == fault.Timeout || kind == fault.RateLimited
		if !waiting[i].unread && kind != fault.OK && kind != fault.NotFound && kind != fault.InvalidArguments && fault.From(current.Err).Status != 403 {
			return fault.From(current.Err).In("reading %s", waiting[i].subject(waiting[i].target)).Also("Nothing was sent.")
		}
		waiting[i].current = current
	}
	return nil
}

// goesWithParent reports whether the step worked on or inside a record that its row created, so that deleting that record undoes it.
func (r *reversal) goesWithParent(d *done) bool {
	return slices.ContainsFunc(r.done, func(other *done) bool { return other.isReversible() && d.isUnder(other) })
}

func (r *reversal) build(ctx context.Context, earlierUndo string) {
	for _, d := range slices.Backward(r.done) {
		switch {
		case d.Write.Action == catalog.Creates && d.Status == journal.Done && d.isReversible():
			r.delete(ctx, d)
		case r.goesWithParent(d):
		case d.Status == journal.Unknown:
			r.leave(d, "it is not known whether "+catalog.ShortName(d.Tool.Name)+" was applied")
		case d.reachesSeries():
			r.leave(d, "a change to a whole series cannot be undone")
		case !d.isReversible() || d.Write.Action == catalog.Creates:
			r.leave(d, catalog.ShortName(d.Tool.Name)+" cannot be undone")
		case d.Write.Action == catalog.Deletes && earlierUndo != "": // no read can tell whether it has been made again
			r.leave(d, "the earlier undo "+earlierUndo+" covers it")
		case d.Write.Action == catalog.Deletes:
			r.remake(d)
		case d.Write.Overrides:
			r.noteDates(d)
		case d.Write.Action == catalog.Updates:
			r.restore(ctx, d)
		}
		if id := d.deletedID(); id != "" && d.Status == journal.Done && r.newIDs[id] == "" {
			r.gone[id] = true
		}
		if links := d.displacedLinks(); links != nil {
			r.left = append(r.left, "For "+d.subject(d.target)+", this does not bring back "+list(links)+".")
		}
		for _, change := range d.lists {
			r.relink(change)
		}
	}
	r.restoreDates(earlierUndo)
	if at := slices.IndexFunc(r.done, func(d *done) bool { return d.SettledLater && !r.goesWithParent(d) }); at >= 0 && r.steps != nil {
		r.unchecked = append(r.unchecked, "The answer for "+cmp.Or(r.done[at].subject(r.done[at].target), "a record")+
			" was lost, and the change was found only later. If someone else made it, this reverses their work.")
	}
}

func (r *reversal) leave(d *done, why string) {
	d.isLeft = true
	text := "Left as it is: " + cmp.Or(d.subject(d.target), "a record") + ", because " + why + "."
	if writes := r.later.writesOn(d); writes != nil && strings.Contains(why, "someone has since") {
		text += " That may be the work of your later " + someOf(writes) + ", which would have to be undone first."
	}
	r.left = append(r.left, text)
}

// add appends a step on the same record as d. Path arguments that values lacks, such as a parent's id, are taken from d.
func (r *reversal) add(d *done, toolName string, values map[string]any) *journal.Step {
	tool, err := r.exec.Find(r.caller, toolName)
	if err != nil {
		r.err = err
		return &journal.Step{}
	}
	op, request := tool.Operation(), journal.Request{Tool: tool.Name, Literal: values, Exact: true}
	for _, param := range op.Params {
		if _, set := values[param.Name]; param.Path && !set {
			values[param.Name] = d.Arguments[param.Name]
		}
	}
	if ref, readable := d.ref(); op.Write.Target != "" && readable {
		if values[op.Write.Target] = ref.ID; r.remadeAs[ref.Key()] != "" {
			delete(values, op.Write.Target)
			request.Template = map[string]any{op.Write.Target: r.remadeAs[ref.Key()]}
		}
	}
	return r.push(request)
}

func (r *reversal) remake(d *done) {
	ref, _ := d.ref()
	if d.target.Remake == nil {
		r.leave(d, "it cannot be made again")
		return
	}
	if with := r.held[d.family()]; with != "" {
		r.leave(d, "its amounts go with "+with)
		return
	}
	if r.namesGone(d.target.Remake[0].Literal) {
		r.leave(d, "a record that it belonged to is not made again")
		return
	}
	if r.namesDeletedSince(d.target.Remake[0].Literal) {
		r.leave(d, "a record that it belonged to"+deletedByAnother)
		return
	}
	r.noteStamps(d)
	r.losses[d.Write.Record.Loses] = true
	for i, request := range d.target.Remake {
		tool, err := r.exec.Find(r.caller, request.Tool)
		if err != nil {
			r.err = err
			return
		}
		if write := tool.Operation().Write; i == 0 {
			r.remadeAs[ref.Key()] = fmt.Sprintf("{{step%d.%s}}", len(r.steps)+1, write.NewID)
		} else {
			request.Template = map[string]any{write.Target: r.remadeAs[ref.Key()]}
		}
		r.push(request)
	}
	r.newIDs[d.deletedID()] = r.remadeAs[ref.Key()]
}
