package catalog

// Family is a parent record whose fields give meaning to the amounts of other records, as a quote's currency does to its lines.
type Family struct {
	Noun       string   `json:"noun"`       // of the parent
	Qualifiers []string `json:"qualifiers"` // the names of those fields, in its updates and in its record
	Read       *Source  `json:"read,omitempty"`

	Children string   `json:"children"`          // in the plural
	Lists    []Source `json:"lists,omitempty"`   // they read all the children; without any, those cannot be checked
	Amounts  []string `json:"amounts,omitempty"` // their paths in a child
}

// Child says how a write finds the parent of the record that it makes, changes or deletes.
type Child struct {
	Family `yaml:"-"`
	// Parent is the argument that holds the parent's id. With Via, it is the id's path in what that reads.
	Parent string  `json:"parent"`
	Via    *Source `json:"via,omitempty"`
}
