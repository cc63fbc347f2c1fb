package catalog

import (
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/schema"
)

// Operation says how a tool's arguments become a request, and what comes back.
type Operation struct {
	ID    string `json:"id"`
	Tag   string `json:"tag"`
	Notes string `json:"notes,omitempty"`

	// Input is what the arguments are checked against. Those that are not Params belong to the Body.
	Input   *schema.Schema `json:"input"`
	Params  []Param        `json:"params,omitempty"`
	Body    Body           `json:"body,omitempty"`
	Filters []Filter       `json:"filters,omitempty"`
	Sort    []string       `json:"sort,omitempty"` // empty where the fields are not known

	// LeavesOut says which records a list omits by default. Its key is the filter or argument that includes them.
	LeavesOut map[string]string `json:"leaves_out,omitempty"`

	// OpenFilter marks ControlMap's searches, whose filter fields nobody has documented.
	OpenFilter     bool           `json:"open_filter,omitempty"`
	MaxPageSize    int            `json:"max_page_size,omitempty"` // 0 where ScalePad takes no page size
	MaxUploadBytes int            `json:"max_upload_bytes,omitempty"`
	Defaults       map[string]any `json:"defaults,omitempty"`
	Legacy         Legacy         `json:"legacy,omitzero"`

	// Records is the path of the answer's list, such as "data" or "risks.data".
	// It is empty for one object, and AnyList where the contract does not say.
	Records   string   `json:"records,omitempty"`
	Fields    []Field  `json:"fields,omitempty"`     // of one record
	FileTypes []string `json:"file_types,omitempty"` // where the answer is a file
	Empty     bool     `json:"empty,omitempty"`      // a success has no body

	Write *Write `json:"write,omitempty"` // nil for a read

	// Token marks the two operations that fetch Quoter's token, which the client does with the bound credentials.
	Token TokenUse `json:"token,omitempty"`
}

// Paths returns the dotted path of each field and of the objects that hold it, without the [] that marks an array.
func (o *Operation) Paths() []string {
	var paths []string
	for _, field := range o.Fields {
		for path := strings.ReplaceAll(field.Path, "[]", ""); path != ""; path = path[:max(strings.LastIndexByte(path, '.'), 0)] {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Pages reports whether ScalePad takes a cursor, which a few lists do without taking a page size.
func (o *Operation) Pages() bool {
	return o.MaxPageSize > 0 || slices.ContainsFunc(o.Params, func(param Param) bool { return param.Name == CursorArg })
}

// AnyList is the Records of an answer whose list has to be looked for.
const AnyList = "*"

// Arguments that mean the same on every tool that takes them.
const (
	FilterArg   = "filter"
	SortArg     = "sort"
	SelectArg   = "select"
	CursorArg   = "cursor"
	PageSizeArg = "page_size"
	ItemsArg    = "items"
	FileArg     = "file"
	FileNameArg = "file_name"
	FilePathArg = "file_path"
)

// Param is an argument that goes into the URL.
type Param struct {
	Name string `json:"name"`
	Wire string `json:"wire"` // as the contract spells it
	Path bool   `json:"path,omitempty"`

	// Reserved holds the values that would turn the path into another operation's.
	Reserved []string `json:"reserved,omitempty"`
}

// Body is the form of a request's body; empty for none.
type Body string

// The forms of a body.
const (
	ObjectBody         Body = "object"
	OptionalObjectBody Body = "optional-object" // left out when it has no field
	ArrayBody          Body = "array"           // the items argument
	UploadBody         Body = "upload"          // multipart, with one part named file
)

// Filter is one field of the filter argument.
type Filter struct {
	Field     string         `json:"field"`
	Operators []string       `json:"operators,omitempty"` // empty where they are not known: a value goes bare
	Value     *schema.Schema `json:"value"`
	Required  bool           `json:"required,omitempty"`
	Repeats   bool           `json:"repeats,omitempty"`
	InBody    bool           `json:"in_body,omitempty"` // personal data, which ScalePad keeps out of URLs
	Ignored   bool           `json:"ignored,omitempty"` // ScalePad accepts it and does nothing
}

// Legacy maps the TypeScript server's arguments that the contract no longer has.
type Legacy struct {
	Renamed  map[string][]string `json:"renamed,omitempty"`  // to the first of these arguments that the call does not give
	Rerouted map[string]string   `json:"rerouted,omitempty"` // to the tool that takes it now
	Retired  map[string]string   `json:"retired,omitempty"`  // refused, for this reason
}

// Field is one value of a record. A path goes through objects with dots, and into arrays with [].
type Field struct {
	Path   string   `json:"path"`
	Type   string   `json:"type,omitempty"`
	Format string   `json:"format,omitempty"`
	Remark string   `json:"remark,omitempty"`
	Enum   []string `json:"enum,omitempty"`
}

// TokenUse says what a token operation does with Quoter's cached token.
type TokenUse string

// The uses of the token.
const (
	EnsureToken TokenUse = "ensure"
	RenewToken  TokenUse = "renew"
)
