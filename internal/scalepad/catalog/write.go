package catalog

import (
	"encoding/json"
	"strings"

	"scalepad-mcp/internal/scalepad/schema"
)

// ClearArg names the fields that an update erases.
const ClearArg = "clear"

// RestPath starts the path of a value that Record.Rest gives.
const RestPath = "rest."

// Action is what a write does to its record.
type Action string

// The actions. Any other write, such as sending an email, has none.
const (
	Creates Action = "create"
	Updates Action = "update"
	Deletes Action = "delete"
	Links   Action = "link"   // adds members to a set
	Unlinks Action = "unlink" // takes members out of one
)

// Write says what a write reads first, what it keeps, and what reverses it.
type Write struct {
	Action Action  `json:"action,omitempty"`
	Record *Record `json:"record,omitempty"` // the kind that it makes or changes

	// Target is the argument that holds the record's id, or a list of ids. It is empty for a create.
	Target string `json:"target,omitempty"`
	// Client is the argument that names the client, if one does.
	Client string       `json:"client,omitempty"`
	Fields []WriteField `json:"fields,omitempty"`
	// Forms are groups of fields that say the same thing in different ways. A request holds one group.
	Forms [][]string `json:"forms,omitempty"`
	// Implies gives, for a field of one form, the values that ScalePad then gives to fields of another.
	Implies map[string]map[string]any `json:"implies,omitempty"`
	// Overrides says that the fields hide synced values, and that clearing one brings the synced value back.
	Overrides bool `json:"overrides,omitempty"`
	// Upserts is the argument that names an item inside the record, whose Fields the write then replaces. Without it, an item is added.
	Upserts string `json:"upserts,omitempty"`
	// Erases names what the write removes that its fields do not show.
	Erases string `json:"erases,omitempty"`

	// Series gives the arguments that make the write reach a whole series of records, which no undo restores.
	// An empty value stands for any.
	Series map[string]string `json:"series,omitempty"`
	// Alone gives the arguments that keep any other update of a record in a series to that record.
	Alone map[string]any `json:"alone,omitempty"`
	// UndoLoses names what an undo of the write does not bring back: always, or only if the argument UndoLosesWith is given.
	UndoLoses     string `json:"undo_loses,omitempty"`
	UndoLosesWith string `json:"undo_loses_with,omitempty"`
	// Fills names one of the record's Dependents to which the write adds without giving the new ids.
	Fills string `json:"fills,omitempty"`

	// Matches finds the records of a write that picks them by filters.
	Matches *Matches `json:"matches,omitempty"`

	// Member is the argument that a link adds or removes, and Members reads the set.
	Member  string  `json:"member,omitempty"`
	Members *Source `json:"members,omitempty"`
	// Sole reads the links that this one may replace, as a record has only one of them.
	Sole []SoleLink `json:"sole,omitempty"`

	// Reverse is the delete of a create, the create of a delete, or the opposite of a link.
	Reverse string `json:"reverse,omitempty"`
	// NewID is the path of the id in a create's answer.
	NewID string `json:"new_id,omitempty"`
	// KnownBy maps the arguments that tell a create's record from others of its name to their paths in the record's own answer.
	// It is for values that the list's rows lack.
	KnownBy map[string]string `json:"known_by,omitempty"`
	// Several marks a create that makes a record for each of its items, and answers with what Record.One reads.
	Several bool `json:"several,omitempty"`
	// Brief gives the members of a large new record that the receipt of a batch shows.
	Brief []string `json:"brief,omitempty"`
	// Outcomes is the path of an answer's list that gives a status for each target.
	Outcomes string `json:"outcomes,omitempty"`
	// Confidential says that the answer holds a secret or a signed address, and so is never stored.
	Confidential bool `json:"confidential,omitempty"`
	// Users lists the account's users, for a write that names one. Records hold their ids, and people know their emails.
	Users *Source `json:"users,omitempty"`
	// Alias reads a member of a link by its id. Its Name is the path of the email or unique_key that the link takes instead.
	Alias *Source `json:"alias,omitempty"`
	// Lookups are the lists in which its arguments may name a record.
	Lookups []Lookup `json:"lookups,omitempty"`
	// Credentials is the argument that holds a credential, which is never stored or shown.
	Credentials string `json:"credentials,omitempty"`

	// Types gives, by an amount's path in an update's arguments, the path of the type that can make it a percentage.
	Types map[string]string `json:"types,omitempty"`
	// Governs is set on the update of a family's parent, and Under on a write of one of its children.
	Governs *Family `json:"governs,omitempty"`
	Under   *Child  `json:"under,omitempty"`
}

// WriteField is one value that a write stores.
type WriteField struct {
	Path string `json:"path"` // in the arguments; at most one dot

	// From and Listed are the paths, in gjson's syntax, of its current value in the record's
	// own answer and in a row of its list. Each is empty where that answer lacks it.
	From   string `json:"from,omitempty"`
	Listed string `json:"listed,omitempty"`
	Unsure bool   `json:"unsure,omitempty"` // a record without the path may still have a value
	Day    bool   `json:"day,omitempty"`    // it is read as a timestamp and written as a date
	Major  bool   `json:"major,omitempty"`  // it is read in major units of money and written in minor ones

	// Twin is the path of the field that takes by id what this one takes by name. Records may share a name, so an undo sends the id.
	Twin string `json:"twin,omitempty"`

	// Ties holds, for an amount, the paths of the fields that give it its meaning, such as its period. For one of those, it holds the amounts'.
	Ties  []string `json:"ties,omitempty"`
	Unset string   `json:"unset,omitempty"` // the value that a blank in a tied field stands for
	// ItemAmount names the amount in each item of a list, and ItemUnits the members beside it that give it its meaning.
	ItemAmount string   `json:"item_amount,omitempty"`
	ItemUnits  []string `json:"item_units,omitempty"`

	Resend   bool            `json:"resend,omitempty"`   // ScalePad erases or refuses it if it is left out
	Adds     bool            `json:"adds,omitempty"`     // a list whose items are changed or added, while the others stay
	With     string          `json:"with,omitempty"`     // it must be sent whenever this field is
	Required bool            `json:"required,omitempty"` // by ScalePad, though perhaps not by the tool
	Blank    json.RawMessage `json:"blank,omitempty"`    // the value that erases it; empty where none does
}

// Name returns the field's name without the payload object round it.
func (f WriteField) Name() string { return f.Path[strings.LastIndexByte(f.Path, '.')+1:] }

// Readable reports whether ScalePad gives the field's current value.
func (f WriteField) Readable() bool { return f.From != "" || f.Listed != "" }

// Record is a kind of record, and how to read it.
type Record struct {
	Noun string  `json:"noun"`
	One  *Source `json:"one,omitempty"`
	All  *Source `json:"all,omitempty"`
	// Rest is a list of the record's client whose rows hold more of its values, at paths that start with RestPath.
	// It serves where the list has other ids than the write takes, so its Key is a path in the record too.
	Rest *Source `json:"rest,omitempty"`

	// Paths in the record. Each may be empty.
	Name       string `json:"name,omitempty"`
	ClientID   string `json:"client_id,omitempty" yaml:"client_id"`
	ClientName string `json:"client_name,omitempty" yaml:"client_name"`
	Currency   string `json:"currency,omitempty"`

	// Watch holds the paths that writes can change. A record in which one differs has been changed.
	Watch []string `json:"watch,omitempty"`
	// Fresh gives, for the paths that show that someone has worked on a new record, the values that it starts with besides a blank.
	Fresh map[string][]string `json:"fresh,omitempty"`
	// Dependents read what is deleted or unlinked together with the record. Only creates and deletes have them.
	Dependents []Dependent `json:"dependents,omitempty"`
	// Unseen names what is deleted together with the record, and has no read.
	Unseen []string `json:"unseen,omitempty"`
	// InSeries holds the paths of which one has a value if the record recurs. Such a record cannot be made again.
	InSeries []string `json:"in_series,omitempty" yaml:"in_series"`
	// ListLacks says that the list's rows lack something that a delete must know. If Edited, the path of
	// the time of a row's last edit, is set, they lack only values. Only deletes have these two.
	ListLacks bool   `json:"list_lacks,omitempty"`
	Edited    string `json:"edited,omitempty"`
	// Parts are the writes that finish a record which has been made again.
	Parts []string `json:"parts,omitempty"`
	// Defaulted are the fields that a create fills in by itself, and a part must clear if the record had none.
	Defaulted []string `json:"defaulted,omitempty"`
	// InnerIDs are the ids inside its lists, which a record that is made again gets anew.
	InnerIDs []string `json:"inner_ids,omitempty" yaml:"inner_ids"`
	// RemadeIf gives the values without which a deleted record cannot be made again.
	RemadeIf map[string]string `json:"remade_if,omitempty" yaml:"remade_if"`
	// Loses names what a record that is made again no longer has. For a delete, it includes every field that is not read or not sent again.
	Loses string `json:"loses,omitempty"`
}

// Source is a read that gives records. In its Arguments, "$id" stands for the
// record's id, and any other "$name" for the write's argument of that name.
type Source struct {
	Tool      string         `json:"tool"`
	Arguments map[string]any `json:"arguments,omitempty"`
	At        string         `json:"at,omitempty"`   // the path of the record, or of the records, in the answer or in each row of a list
	Key       string         `json:"key,omitempty"`  // the path of the id, where there are several records
	Name      string         `json:"name,omitempty"` // the path of the name in a list's rows
}

// Matches is a list of all the records that a write's filters choose among. Its Name words one of them.
type Matches struct {
	Noun   string `json:"noun"`
	Source `yaml:",inline"`
	// By gives each filter's paths in a row. The first that has a value must equal the filter's, ignoring case. A filter without paths cannot be checked.
	By map[string][]string `json:"by"`
}

// Dependent is a list of things that belong to a record or point to it, such as its comments. "$id" may stand in its At too.
type Dependent struct {
	What   string `json:"what"` // in the plural
	Source `yaml:",inline"`
}

// SoleLink is a link of which a record has at most one, such as a meeting's note. Key and Name are those of the record at its other end.
type SoleLink struct {
	What      string `json:"what"`
	Of        string `json:"of"` // the argument that names the record
	RemovedBy string `json:"removed_by" yaml:"removed_by"`
	Source    `yaml:",inline"`
}

// Field finds a field by its path or its name.
func (w *Write) Field(name string) (WriteField, bool) {
	for _, field := range w.Fields {
		if field.Path == name || field.Name() == name {
			return field, true
		}
	}
	return WriteField{}, false
}

// Argument returns the schema of the argument at a field's path.
func (o *Operation) Argument(path string) *schema.Schema {
	found := o.Input
	for name := range strings.SplitSeq(path, ".") {
		if found = found.Flat().Properties[name]; found == nil {
			return &schema.Schema{}
		}
	}
	return found
}

// Edits reports whether the write can replace the values of its fields, so that a blank could erase one.
func (w *Write) Edits() bool { return w.Action == Updates || w.Upserts != "" }

// Reversible reports whether the write can be undone, provided that its record could be read.
func (w *Write) Reversible() bool {
	if w.Action != Updates {
		return w.Reverse != ""
	}
	return w.ShowsOldValues() && w.Erases == ""
}

// ShowsOldValues reports whether a plan can show what the write replaces.
func (w *Write) ShowsOldValues() bool {
	for _, field := range w.Fields {
		if w.Action == Updates && field.Readable() && field.Path != w.Client {
			return true
		}
	}
	return w.Action == Deletes && w.Record != nil && (w.Record.One != nil || w.Record.All != nil)
}

// Holds reports whether a dependent list stands in the record's own answer, and so costs no further request.
func (r *Record) Holds(list Dependent) bool { return r.One != nil && list.Tool == r.One.Tool }

// Identity is the same for every write's view of one kind of record.
func (r *Record) Identity() string {
	if r.One != nil {
		return r.One.Tool + " " + r.Noun
	}
	return r.All.Tool + " " + r.Noun
}
