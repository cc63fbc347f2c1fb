// Package schema checks a tool's arguments against their type, and coerces
// a value, such as "10" for 10, wherever its meaning is beyond doubt.
package schema

import (
	"slices"
	"time"

	"scalepad-mcp/internal/value/spelling"
)

// The JSON types that a Schema can name.
const (
	String  = "string"
	Integer = "integer"
	Number  = "number"
	Boolean = "boolean"
	Array   = "array"
	Object  = "object"
)

// The formats of a string that Conform knows. The last six are not JSON Schema's.
const (
	Date     = "date"
	DateTime = "date-time"
	UUID     = "uuid"
	List     = "list"      // names joined by commas
	ID       = "id"        // may come as a number
	Moment   = "moment"    // a date or a timestamp, where the contract does not say which
	Until    = "until"     // the timestamp that ends a period, so a date stands for its last moment
	Day      = "day"       // a calendar day that ScalePad writes as midnight UTC, and that no time zone shifts
	RichText = "rich-text" // a ProseMirror document as JSON text
)

// Schema is the part of JSON Schema that ScalePad's contract uses. With no Type and no AnyOf it takes any value.
type Schema struct {
	Type        string             `json:"type,omitempty"`
	Format      string             `json:"format,omitempty"`
	Description string             `json:"description,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Synonyms    map[string]string  `json:"synonyms,omitempty"` // values by their other spellings, folded
	Nullable    bool               `json:"nullable,omitempty"`
	Due         bool               `json:"due,omitempty"` // a timestamp that the tables read as a day: see IsDayMarker
	Minimum     *float64           `json:"minimum,omitempty"`
	Maximum     *float64           `json:"maximum,omitempty"`
	MinLength   int                `json:"minLength,omitempty"`
	MaxLength   int                `json:"maxLength,omitempty"`
	MinItems    int                `json:"minItems,omitempty"`
	MaxItems    int                `json:"maxItems,omitempty"`
	Items       *Schema            `json:"items,omitempty"`
	Properties  map[string]*Schema `json:"properties,omitzero"`
	Required    []string           `json:"required,omitempty"`
	Values      *Schema            `json:"additionalProperties,omitempty"`
	AnyOf       []*Schema          `json:"anyOf,omitempty"`

	// A recursive type is written out once, with an Anchor; a Ref inside it stands for it again.
	Anchor string `json:"$anchor,omitempty"`
	Ref    string `json:"$ref,omitempty"`
}

// Zone returns the time zone of a caller's days. It may take a request, so it is called only when a value depends on it.
type Zone func() *time.Location

// UTC is the Zone of values that belong to no caller.
func UTC() *time.Location { return time.UTC }

// IsTimestamp reports whether ScalePad takes the value as a timestamp.
func (s *Schema) IsTimestamp() bool {
	return s.Format == DateTime || s.Format == Until || s.Format == Day
}

// TakesEmptyText reports whether "" is a valid value, and so a way to clear the field.
func (s *Schema) TakesEmptyText() bool {
	return s.Type == String && s.Enum == nil && s.MinLength == 0 && (s.Format == "" || s.Format == RichText)
}

// MakeOptional stops requiring an object's field. It copies the list of required fields, which schemas may share.
func (s *Schema) MakeOptional(name string) {
	s.Required = slices.DeleteFunc(slices.Clone(s.Required), func(required string) bool { return required == name })
}

// ZoneOf returns the zone in which a date for this timestamp is read: the caller's, unless the value is a Day.
func (s *Schema) ZoneOf(callers Zone) Zone {
	if s.Format == Day {
		return UTC
	}
	return callers
}

// Deferred stands for a value that is not known yet, such as an earlier step's result. It fits every schema.
type Deferred string

// Has reports whether the object has a field of this name, in any spelling that Conform accepts.
func (s *Schema) Has(name string) bool {
	_, matches := spelling.Match(name, s.names())
	return matches
}
