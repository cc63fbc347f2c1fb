package apply

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/call/page"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/plan"
)

// maxRowValues is how many bytes of a row's values a receipt shows.
const maxRowValues = 600

// maxPlanInReceipt is the size up to which a receipt repeats its plan. A model does not see the question that the user answered.
const maxPlanInReceipt = 2000

// maxRepeatedAnswer is the size up to which a receipt shows a record whole, with its nulls, and even if a later step returns it again.
const maxRepeatedAnswer = 500

// Receipt says how far a write has got, over all the calls that worked on it.
type Receipt struct {
	OK       bool     `json:"ok"`
	WriteID  string   `json:"write_id"`
	Approved string   `json:"approved,omitempty"`
	Resume   string   `json:"resume,omitempty"`
	Summary  string   `json:"summary,omitempty"`
	Plan     string   `json:"plan,omitempty"` // a small plan, once all of it is done
	Notes    []string `json:"notes,omitempty"`

	Rows         map[journal.Status]int `json:"rows,omitempty"`       // like Problems and Created, only for a write of several rows
	StepsDone    int                    `json:"steps_done,omitempty"` // where there is no room to list them
	Steps        []stepReceipt          `json:"steps,omitempty"`
	Problems     []problem              `json:"problem_rows,omitempty"`
	MoreProblems int                    `json:"more_problem_rows,omitempty"` // that did not fit
	Created      []string               `json:"created,omitempty"`
	MoreCreated  int                    `json:"more_created,omitempty"` // the table writes has them all
}

type stepReceipt struct {
	Step     int             `json:"step"`
	Tool     string          `json:"tool,omitempty"`
	Status   journal.Status  `json:"status,omitempty"`
	Result   json.RawMessage `json:"result,omitempty"`
	Omitted  int             `json:"result_bytes_omitted,omitempty"`
	SeeStep  int             `json:"rest_in_step,omitempty"` // a later step, which returned the same record
	RowsDone *int            `json:"rows_done,omitempty"`
}

// problem is a row that was started and is not done. Its steps before Step are done, and those after it not tried.
type problem struct {
	Row    int             `json:"row"`
	Values json.RawMessage `json:"values,omitempty"`
	Record string          `json:"record,omitempty"`
	Step   int             `json:"step"`
	Status journal.Status  `json:"status"`
	Error  string          `json:"error,omitempty"`
}

// receipt ends the call: with a result if all is done, and else with an error whose Details are the *Receipt.
func (r *run) receipt(ctx context.Context) (call.Result, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	room := r.cfg.MaxResultBytes * 2 / 3 // the rest is for the error that may hold the receipt
	receipt := &Receipt{OK: r.w.IsDone(), WriteID: r.w.ID, Notes: r.remarks(room / 3)}
	if r.w.UserApproved {
		receipt.Approved = "by the user"
	}
	if receipt.OK && ctx.Err() == nil {
		r.journal.NoteReturned(r.w.ID)
	}
	switch {
	case r.w.Single && receipt.OK:
		return r.singleResult(receipt), nil
	case r.w.Single:
	case r.w.ForEach:
		receipt.Summary = fault.Clip(r.w.Summary, room/8)
		countRows(r.w, receipt, room)
	default:
		receipt.Summary = fault.Clip(r.w.Summary, room/8)
		listSteps(r.w.Rows[0], r.briefs(), receipt, room)
	}
	if receipt.OK {
		receipt.Plan = r.planText
		return call.Result{Text: jsonvalue.Encode(receipt)}, nil
	}
	return call.Result{}, r.failure(ctx, receipt)
}

// remarks returns the notes of the receipt, as many as fit.
func (r *run) remarks(room int) (notes []string) {
	if note := plan.HalfSentNote(slices.Concat(r.steps...)); note != "" {
		notes = append(notes, note)
	}
	const carriesOn = "The same call was made before, so this carries on that write and sends nothing twice. "
	switch {
	case r.repeated && r.w.ForEach && r.w.Undoes == "":
		notes = append(notes, carriesOn+`The query of for_each was not run again, so any new rows are left out. To take them in, add "again": true: that plans every row that the query then gives, even one that is done.`)
	case r.repeated && r.w.Undoes != "" && (r.w.Leaves || r.w.Has(journal.Changed)):
		notes = append(notes, `This is the result of the earlier undo, and nothing is sent twice. What it left was not looked at again, so the reasons may be out of date. To look again, add "again": true.`)
	case r.repeated:
		notes = append(notes, carriesOn+`For a new write, add "again": true.`)
	}
	var settled, withheld bool
	for _, step := range r.w.Steps() {
		settled = settled || step.Settled
		withheld = withheld || step.Confidential && step.Status == journal.Done && step.Answer == "" && r.repeated
	}
	if r.w.ForEach && r.w.Undoes == "" && slices.ContainsFunc(slices.Concat(r.steps...), func(step plan.Step) bool {
		return step.Write.Action == catalog.Updates && step.MayHaveChanged() && step.SentAt.After(r.Began) && r.wasBegunEarlier(step)
	}) {
		notes = append(notes, "Rows that were partly done were finished with the values that for_each first gave. In their records, only the fields to be set were checked for later edits.")
	}
	if settled {
		notes = append(notes, "An answer was lost, and reading ScalePad showed that the change was made.")
	}
	if withheld {
		notes = append(notes, "The answer held a secret, so it was not kept.")
	}
	if r.stop != nil && r.w.IsDone() {
		notes = append(notes, r.stop.Message)
	}
	notes = slices.Concat(notes, r.w.Notes, r.w.Caveats)
	for i, note := range notes {
		if room -= len(jsonvalue.Encode(note)); room < 0 {
			return append(notes[:i], "More notes did not fit.")
		}
	}
	return notes
}

// singleResult is ScalePad's answer with the write's id. An answer that is not an object stays as it is.
func (r *run) singleResult(receipt *Receipt) call.Result {
	if r.shaped != nil {
		return *r.shaped
	}
	fields := struct {
		WriteID  string   `json:"write_id"`
		Approved string   `json:"_approved,omitempty"`
		Remarks  []string `json:"_notes,omitempty"`
		call.Notes
	}{receipt.WriteID, receipt.Approved, receipt.Notes, r.notes}
	answer := call.Receipt([]byte(r.w.Rows[0].Steps[0].Answer), r.cfg.MaxResultBytes-len(jsonvalue.Encode(fields)))
	if answer[0] != '{' {
		return call.Result{Text: answer}
	}
	return call.Result{Text: call.Prepend(fields, answer)}
}

// failure says why the write is not done, and how to go on.
func (r *run) failure(ctx context.Context, receipt *Receipt) error {
	stop := *r.reason(ctx)
	stop.Details = receipt
	w, open := r.w, slices.ContainsFunc(r.w.Rows, func(row *journal.Row) bool { return row.Status() != journal.Done && row.Status() != journal.Changed })
	unknown := slices.DeleteFunc(slices.Concat(r.steps...), func(step plan.Step) bool { return step.Status != journal.Unknown })
	unreadable := slices.DeleteFunc(slices.Clone(unknown), canLookUp)
	switch {
	case w.Single && r.steps == nil && w.Has(journal.Unknown): // another call is sending it
		stop.Resumable = false
		return stop.Then("Make the same call again in a few minutes. It sends nothing twice.")
	case w.Single && len(unreadable) > 0:
		stop.Resumable = false
		return stop.Then(`This server cannot look it up, so ask the user to check ScalePad. If it was not made, make the same call with "again": true.`)
	case w.Single && len(unknown) > 0:
		stop.Resumable = false
		return stop.Then(`Make the same call again in a few minutes: it reads ScalePad to find out, and sends nothing twice. If it stays unknown and the user finds that it was not made, add "again": true.`)
	case w.Single || !open:
		stop.Resumable = false
		return &stop
	case stop.Kind == fault.OutcomeUnknown, stop.Kind == fault.Rejected && w.Undoes != "": // a refusal advises mending the arguments
		stop.Next = ""
	}
	receipt.Resume = w.ID
	mending := ", adding mended steps if one is wrong"
	if w.Undoes != "" { // an undo has no steps to mend
		mending = ""
	}
	next := stop.Also(`To carry on, call scalepad_write with {"resume":%q}%s. It sends nothing twice.`, w.ID, mending)
	const again = `the user finds that they were not made, {"resume":%q,"again":true} sends only those again and finishes the rest.`
	switch {
	case len(unknown) == 0:
		return next
	case len(unreadable) == len(unknown):
		return next.Also("The steps that are unknown cannot be looked up, so ask the user to check ScalePad. If "+again, w.ID)
	case len(unreadable) > 0:
		return next.Also("It can look in ScalePad for only some of the steps that are unknown. If others stay so and "+again, w.ID)
	default:
		return next.Also("It looks in ScalePad for the steps that are unknown. If some stay so after a few minutes and "+again, w.ID)
	}
}

func (r *run) reason(ctx context.Context) *fault.Error {
	waiting := slices.ContainsFunc(r.w.Rows, func(row *journal.Row) bool {
		return row.Status() == journal.NotTried || row.Status() == journal.Unfinished
	})
	switch {
	case errors.Is(ctx.Err(), context.Canceled) && waiting:
		return fault.New(fault.Cancelled, "The call was cancelled. The requests in flight were finished, and nothing more was started.")
	case r.stop != nil && r.stop.Kind != fault.Timeout:
		return r.stop
	case waiting || ctx.Err() != nil && !r.w.Single:
		return &fault.Error{Kind: fault.Incomplete, Message: "The call ran out of time before the write was done.", Resumable: r.started > 0}
	}
	for _, wanted := range []journal.Status{journal.Unknown, journal.Failed, journal.Changed} {
		for at, step := range r.w.Steps() {
			if step.Status == wanted {
				return plan.Place(r.w, at, failureOf(step))
			}
		}
	}
	return fault.New(fault.Internal, "The write stopped for no known reason.")
}

func failureOf(step *journal.Step) *fault.Error {
	if step.Failure == nil {
		return fault.New(fault.OutcomeUnknown, "The write was sent, and no answer has come.")
	}
	return step.Failure
}

// briefs returns, by id, the members to show of the large records that the write has created.
func (r *run) briefs() map[string][]string {
	briefs := map[string][]string{}
	for _, step := range slices.Concat(r.steps...) {
		if step.NewID != "" && step.Write.Brief != nil {
			briefs[step.NewID] = step.Write.Brief
		}
	}
	return briefs
}

// inBrief returns only these members of a record. A path that goes into a member keeps that member's name.
func inBrief(answer string, paths []string) string {
	members := make([]string, len(paths))
	for i, path := range paths {
		name, _, _ := strings.Cut(path, ".")
		members[i] = `"` + name + `":` + path
	}
	return withoutNulls(gjson.Get(answer, "{"+strings.Join(members, ",")+"}"))
}

func listSteps(row *journal.Row, briefs map[string][]string, receipt *Receipt, room int) {
	for n, step := range row.Steps {
		receipt.Steps = append(receipt.Steps, stepReceipt{Step: n + 1, Tool: step.Tool, Status: step.Status, Omitted: len(step.Answer)})
	}
	done := row.Next()
	if room -= len(jsonvalue.Encode(receipt)); room < 0 {
		receipt.StepsDone, receipt.Steps = done, receipt.Steps[done:min(done+1, len(row.Steps))]
		return
	}
	for n, step := range row.Steps[:done] {
		answer, later := step.Answer, 0
		if last := lastReturned(row.Steps[:done], n); last > n && len(answer) > maxRepeatedAnswer {
			answer, later = `{"id":`+gjson.Get(answer, "id").Raw+"}", last+1
		} else if paths := briefs[gjson.Get(answer, "id").Str]; paths != nil && len(answer) > maxRepeatedAnswer {
			answer = inBrief(answer, paths)
		} else if len(answer) > maxRepeatedAnswer && gjson.Valid(answer) {
			answer = withoutNulls(gjson.Parse(answer))
		}
		if share := room / (done - n); max(len(answer), len(`"result":{"ok":true}`)) <= share || share >= call.MinReceipt {
			receipt.Steps[n].Result, receipt.Steps[n].Omitted, receipt.Steps[n].SeeStep = call.Receipt([]byte(answer), share), 0, later
			room -= len(receipt.Steps[n].Result)
		}
	}
}

// withoutNulls returns a value's JSON without the members that are null, which are much of a large record.
func withoutNulls(value gjson.Result) string {
	var parts []string
	switch {
	case value.IsObject():
		for name, member := range value.ForEach {
			if member.Type != gjson.Null {
				parts = append(parts, name.Raw+":"+withoutNulls(member))
			}
		}
		return "{" + strings.Join(parts, ",") + "}"
	case value.IsArray():
		for _, item := range value.Array() {
			parts = append(parts, withoutNulls(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	default:
		return value.Raw
	}
}

// lastReturned finds the last step that returned the whole of step n's record again, as each step on a quote does.
func lastReturned(steps []*journal.Step, n int) int {
	first := gjson.Parse(steps[n].Answer)
	for last := len(steps) - 1; last > n && first.Get("id").Type == gjson.String; last-- {
		if later := gjson.Parse(steps[last].Answer); later.Get("id").Raw == first.Get("id").Raw && later.Get("@keys").Raw == first.Get("@keys").Raw {
			return last
		}
	}
	return n
}

func countRows(w *journal.Write, receipt *Receipt, room int) {
	receipt.Rows = map[journal.Status]int{journal.Done: 0}
	for _, row := range w.Rows {
		if slices.ContainsFunc(row.Steps, func(step *journal.Step) bool { return step.Status != journal.Skipped }) {
			receipt.Rows[row.Status()]++
		} else {
			receipt.Rows[journal.Skipped]++
		}
	}
	for at, step := range w.Steps() {
		if w.Undoes != "" { // its rows have different steps
			break
		}
		if at.Row == 0 {
			receipt.Steps = append(receipt.Steps, stepReceipt{Step: at.Step + 1, Tool: step.Tool, RowsDone: new(0)})
		}
		if step.Status == journal.Done {
			*receipt.Steps[at.Step].RowsDone++
		}
	}
	if len(jsonvalue.Encode(receipt)) > room/2 {
		receipt.Steps = nil // the rows' counts and problems say more
	}
	room -= len(jsonvalue.Encode(receipt)) + 100
	fits := func(entry any) bool {
		room -= len(jsonvalue.Encode(entry)) + len(",")
		return room > 0
	}
	for i, row := range w.Rows {
		if status := row.Status(); status == journal.Done || status == journal.NotTried {
			continue
		}
		if entry := problemOf(i, row); fits(entry) {
			receipt.Problems = append(receipt.Problems, entry)
		} else {
			receipt.MoreProblems++
		}
	}
	for _, step := range w.Steps() {
		if step.NewID != "" && fits(step.NewID) {
			receipt.Created = append(receipt.Created, step.NewID)
		} else if step.NewID != "" {
			receipt.MoreCreated++
		}
	}
}

func problemOf(index int, row *journal.Row) problem {
	step := row.Steps[row.Next()]
	entry := problem{Row: index + 1, Step: row.Next() + 1, Status: step.Status, Record: fault.Clip(step.Targets[0].Name, 100)}
	if values := row.OpenValues(); values != nil {
		entry.Values = json.RawMessage(page.Shrink(string(jsonvalue.Encode(values)), maxRowValues, "Too large to show."))
	}
	if step.Failure != nil {
		entry.Error = step.Failure.Message
		for _, reason := range step.Failure.Entries[:min(len(step.Failure.Entries), 1)] {
			entry.Error += " " + fault.Clip(reason.Detail, 200)
		}
	}
	return entry
}
