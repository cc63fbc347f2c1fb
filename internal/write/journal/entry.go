package journal

import (
	"crypto/rand"
	"iter"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/fault"
)

// The JSON names in this file are part of the stored format.

// Write is one approved call and how far it has got.
type Write struct {
	ID       string    `json:"-"`
	Key      string    `json:"-"` // the same for calls that ask for the same thing
	Summary  string    `json:"-"` // the plan's heading
	Undoes   string    `json:"-"` // the write that this one reverses
	ClosedBy string    `json:"-"` // the write that undid or replaced this one
	Started  time.Time `json:"-"`
	Updated  time.Time `json:"-"`
	Answered bool      `json:"-"` // the caller got the receipt of the finished write
	Rows     []*Row    `json:"-"`

	StepsKey string   `json:"steps_key,omitempty"` // the same for calls with the same steps
	RowsKey  string   `json:"rows_key,omitempty"`  // the same for calls with the same for_each
	Single   bool     `json:"single,omitempty"`    // a call of one of ScalePad's tools by its own name
	ForEach  bool     `json:"for_each,omitempty"`
	Notes    []string `json:"notes,omitempty"`   // for the receipt
	Caveats  []string `json:"caveats,omitempty"` // what the query of for_each said about its rows
	Files    string   `json:"files,omitempty"`   // a hash of the files that for_each read
	Leaves   bool     `json:"leaves,omitempty"`  // an undo that does not reverse all of its write

	UserApproved bool `json:"user_approved,omitempty"` // the user was shown its latest plan, and said yes
}

// NewID returns an id for a write. It is also the token that confirms the write's plan.
func NewID() string { return "w" + strings.ToLower(rand.Text()[:15]) }

// Row is steps that run in order. A write without for_each has one, unless it is an undo.
type Row struct {
	Values map[string]any
	Steps  []*Step
}

// Request is a tool and its arguments.
type Request struct {
	Tool     string         `json:"tool"`
	Template map[string]any `json:"template,omitempty"` // arguments that may hold references
	Literal  map[string]any `json:"literal,omitempty"`  // arguments that came from a record, in which braces are only text
	When     string         `json:"when,omitempty"`     // a reference to the column that says whether a row runs it
	// TemplateKey is a hash of Template, which is not stored once the step is done. Older versions wrote none.
	TemplateKey string `json:"template_key,omitempty"`

	// NewIDs is set on a step of an undo whose Literal names records that its row makes again.
	// It maps their old ids, in lower case, to the references to their new ones.
	NewIDs map[string]string `json:"new_ids,omitempty"`

	Exact       bool `json:"exact,omitempty"`        // an object replaces the old one, and is not laid over it
	IfDifferent bool `json:"if_different,omitempty"` // skip it if the record has these values by then

	// Reverses is set on the delete that undoes a create. It is not sent if someone has worked on the record since.
	Reverses *Creation `json:"reverses,omitempty"`
	// Expects is set on an undo's update that clears a date, that is planned anew, or whose record the plan had no time to read.
	// It is not sent unless the record has these values.
	Expects map[string]any `json:"expects,omitempty"`
}

// Creation is a record that a step of the undone write created.
type Creation struct {
	Row  int    `json:"row"`
	Step int    `json:"step"`
	ID   string `json:"id"`
}

// Status is how far a step, or a row, has got.
type Status string

// The statuses. A step is Unknown from just before it is sent until its answer is recorded.
const (
	NotTried   Status = "not_tried"
	Unknown    Status = "unknown"
	Done       Status = "done"
	Failed     Status = "failed"     // ScalePad did not apply it
	Changed    Status = "changed"    // its record changed after the plan, so it was not sent
	Skipped    Status = "skipped"    // its When is false in this row
	Unfinished Status = "unfinished" // of a row: some steps are done, and the next is not tried
)

// Step is one request to ScalePad.
type Step struct {
	Request
	Status Status `json:"-"`
	NewID  string `json:"-"` // of the record that it created

	// Arguments are the checked ones: as planned, and once sent, with earlier steps' results filled in.
	Arguments map[string]any `json:"arguments,omitempty"`
	Digest    string         `json:"digest,omitempty"`   // of what the plan showed and is known in advance
	Deferred  []string       `json:"deferred,omitempty"` // the arguments that wait for an earlier step's result
	File      string         `json:"file,omitempty"`     // the name and size of an upload
	Targets   []*Target      `json:"targets,omitempty"`

	// Withheld names the arguments that hold a secret, and so are not stored.
	Withheld []string `json:"withheld,omitempty"`
	// HasCredentials says that the caller gave that secret, so the template and the row's values are not stored either.
	HasCredentials bool `json:"has_credentials,omitempty"`

	// Existing holds the ids of the records that looked like a create's before it was sent. It is nil if they could not be read.
	Existing []string `json:"existing"`
	// Initial holds the values that a created record started with, by their path in it, as far as the answer or a read showed them.
	Initial map[string]any `json:"born,omitempty"`
	// ReadBack says that the created record was read just after it was made, so Initial is whole and holds nobody else's edit.
	ReadBack bool `json:"read_back,omitempty"`
	// Made holds the records of a create that makes several, as its answer showed them.
	Made []*Target `json:"made,omitempty"`
	// Members holds the members that a link's list had before it was sent, apart from those that it surely does not name.
	// It is nil if they could not be read.
	Members []any `json:"members"`
	// Moved is written only by older versions. It is not used, as it may hold members that someone else moved.
	Moved []any `json:"moved,omitzero"`
	// Held holds the values that an update left, by field path. They are read just after the step,
	// and only where ScalePad may word them otherwise than the request does, or a cleared override shows the synced value.
	Held map[string]any `json:"held,omitempty"`
	// Stored holds, by field path, the numbers that an update's own answer showed, and the other values that it showed otherwise than they were sent.
	// Older versions wrote none.
	Stored map[string]any `json:"stored,omitempty"`

	// Above is the parent under whose qualifiers the step sets or deletes an amount.
	// Below holds the amounts of the children of a record whose qualifier it changes. Each is nil if it was not read.
	Above *Parent           `json:"above,omitempty"`
	Below map[string]string `json:"below,omitzero"`

	// SentBefore says that the step was sent with no known outcome, and then planned anew.
	SentBefore bool `json:"sent_before,omitempty"`

	// SettledLater says that only a later call found the step's change, which someone else may have made meanwhile.
	SettledLater bool `json:"settled_later,omitempty"`

	SentAt       time.Time    `json:"sent_at,omitzero"`
	FailedAt     time.Time    `json:"failed_at,omitzero"`
	Settled      bool         `json:"settled,omitempty"` // its answer was lost, and a read showed that it was applied
	Partly       bool         `json:"partly,omitempty"`  // it failed for only some of its records
	Answer       string       `json:"answer,omitempty"`
	Confidential bool         `json:"confidential,omitempty"` // the answer is not stored
	Failure      *fault.Error `json:"failure,omitempty"`
}

// Parent is a record with the values, such as its currency, that give meaning to its children's amounts.
type Parent struct {
	ID         string         `json:"id"`
	Qualifiers map[string]any `json:"qualifiers"`
}

// Target is a record that a step makes, changes or deletes.
type Target struct {
	ID       string `json:"id,omitempty"`
	Name     string `json:"name,omitempty"`
	ClientID string `json:"client_id,omitempty"`
	Client   string `json:"client,omitempty"`
	Currency string `json:"currency,omitempty"`

	Deferred bool   `json:"deferred,omitempty"` // its id comes from an earlier step
	New      bool   `json:"-"`                  // that step creates it, so it has nothing to lose; only a plan needs this
	Seen     string `json:"seen,omitempty"`     // a hash of the record as the plan read it; empty if it did not
	Missing  bool   `json:"missing,omitempty"`  // the plan looked for it and did not find it
	Listed   bool   `json:"listed,omitempty"`   // the plan read it from a list
	Edited   string `json:"edited,omitempty"`   // when that list said that a record to delete was last edited

	// Contents digests a whole record: one to delete as the plan read it, or a created one when its row ended or stopped.
	// AtFirst digests a created one before the row's later steps. It is dropped once Contents accounts for all that has
	// happened since, so where it remains, someone's edit may hide among the row's own. Older versions wrote neither.
	Contents map[string]string `json:"contents,omitempty"`
	AtFirst  map[string]string `json:"at_first,omitempty"`
	// Theirs holds the paths in a created record that someone changed while its row was stopped.
	Theirs []string `json:"theirs,omitempty"`
	// Initial is the Step's Initial for one of the records of a create that makes several.
	Initial map[string]any `json:"born,omitempty"`

	Holds map[string]int `json:"holds,omitempty"` // the sizes of the dependent lists of a record to delete, as far as the plan read them
	// Matched counts, by name, the records that the plan showed a write's filters to choose. It is nil if they were not read.
	Matched map[string]int `json:"matched,omitzero"`
	// Displaces words, by their kind, the links that the plan showed a link to replace.
	Displaces map[string]string `json:"displaces,omitempty"`

	// Stamps names the values that the step destroys and no write can set, such as when a task was completed.
	Stamps []string `json:"stamps,omitempty"`

	Before map[string]any `json:"before,omitempty"` // the values that an update replaces and those tied to them, by field path
	After  map[string]any `json:"-"`                // the lists that replace those, with people named by id as in Before; only a plan needs this
	Left   map[string]any `json:"left,omitempty"`   // all the writable values of a created record when its row ended or stopped, by their path in it
	Remake []Request      `json:"remake,omitempty"` // the create and the writes after it that make a deleted record again
	Final  bool           `json:"final,omitempty"`  // the plan said that its deletion or creation cannot be undone
}

// Position counts a step's row and its place in that row, both from 0.
type Position struct{ Row, Step int }

// Steps yields every step, row by row.
func (w *Write) Steps() iter.Seq2[Position, *Step] {
	return func(yield func(Position, *Step) bool) {
		for r, row := range w.Rows {
			for n, step := range row.Steps {
				if !yield(Position{r, n}, step) {
					return
				}
			}
		}
	}
}

// Has reports whether any step has this status.
func (w *Write) Has(status Status) bool {
	for _, step := range w.Steps() {
		if step.Status == status {
			return true
		}
	}
	return false
}

// IsDone reports whether every step is done.
func (w *Write) IsDone() bool {
	return !w.Has(NotTried) && !w.Has(Unknown) && !w.Has(Failed) && !w.Has(Changed)
}

// HasRowsToSend reports whether a resume has anything to carry on. It does not send a row whose record has changed.
func (w *Write) HasRowsToSend() bool {
	return slices.ContainsFunc(w.Rows, func(row *Row) bool { return row.Status() != Done && row.Status() != Changed })
}

// MayHaveChanged reports whether the step was applied, or may have been, to any record.
func (s *Step) MayHaveChanged() bool { return s.Status == Done || s.Status == Unknown || s.Partly }

// MayHaveArrived also holds for a step that is to be sent again because no read could tell whether it was applied.
func (s *Step) MayHaveArrived() bool {
	return s.MayHaveChanged() || s.Status == NotTried && !s.SentAt.IsZero()
}

// MayHaveChanged reports whether any step has changed a record, or may have.
func (w *Write) MayHaveChanged() bool { return w.RowsBegun() > 0 }

// RowsBegun counts the rows that have changed a record, or may have.
func (w *Write) RowsBegun() (rows int) {
	for _, row := range w.Rows {
		if slices.ContainsFunc(row.Steps, (*Step).MayHaveChanged) {
			rows++
		}
	}
	return rows
}

// LastChange returns when the write last sent a step that may have been applied, or else when it started.
func (w *Write) LastChange() time.Time {
	last := w.Started
	for _, step := range w.Steps() {
		if step.MayHaveChanged() && step.SentAt.After(last) {
			last = step.SentAt
		}
	}
	return last
}

// LacksCredentials reports whether a step that is still to be sent was stored without its credentials.
func (w *Write) LacksCredentials() bool {
	for _, step := range w.Steps() {
		if step.HasCredentials && step.Template == nil && !step.MayHaveChanged() {
			return true
		}
	}
	return false
}

// OpenValues returns the row's values, or nil if a credential may be among them.
func (r *Row) OpenValues() map[string]any {
	if slices.ContainsFunc(r.Steps, func(step *Step) bool { return step.HasCredentials }) {
		return nil
	}
	return r.Values
}

// Next returns the place of the row's first step that is neither done nor skipped, which is past the end if all are.
func (r *Row) Next() int {
	for n, step := range r.Steps {
		if step.Status != Done && step.Status != Skipped {
			return n
		}
	}
	return len(r.Steps)
}

// Status returns the status of the row as a whole.
func (r *Row) Status() Status {
	switch next := r.Next(); {
	case next == len(r.Steps):
		return Done
	case r.Steps[next].Status == NotTried && slices.ContainsFunc(r.Steps, (*Step).MayHaveChanged):
		return Unfinished
	default:
		return r.Steps[next].Status
	}
}
