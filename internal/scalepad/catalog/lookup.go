package catalog

// Lookup is a list in which a write's argument may name a record, in place of its id or email.
// The Source's Name is the path of a row's name, and its Key that of the value which ScalePad takes.
type Lookup struct {
	Noun   string `json:"noun"`
	Source `yaml:",inline"`

	// Argument is where the name may stand, at any depth. If it takes an object, Member is where the value goes in that.
	Argument string `json:"argument" yaml:"-"`
	Member   string `json:"member,omitempty" yaml:"-"`

	Code   string `json:"code,omitempty"`   // the path of a second name, which must be given whole
	Client string `json:"client,omitempty"` // the path of the name of a row's client

	// Copies makes Argument one of our own. It gives the fields beside it that the row fills in, unless they are given, with their paths.
	Copies map[string]string `json:"copies,omitempty"`
	// Per gives, for a copy that holds only with the row's own value of another, that other's name. A price holds for one interval.
	Per map[string]string `json:"per,omitempty"`
	// Needs gives, by path, the values that a row must have for the copies in Per to hold at all.
	Needs map[string]string `json:"needs,omitempty"`
	// Shares gives the copies that a row may hold as a percentage of another.
	Shares map[string]Share `json:"shares,omitempty"`
}

// Share says that a copy is a percentage of the copy Of, in a row that has "percentage" at the path Type.
type Share struct {
	Type string `json:"type"`
	Of   string `json:"of"`
}
