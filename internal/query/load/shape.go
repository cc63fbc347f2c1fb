package load

import (
	"iter"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// MaxFields bounds a Shape, as a record's keys may be data.
const MaxFields = 1000

// Separator joins the keys of a path. Unlike a dot, no real key holds it.
const Separator = "\x1f"

// Kinds is the set of the sorts of value that a field was seen to hold. Null is none of them.
type Kinds uint16

// The sorts of value that decide a column's type.
const (
	Text  Kinds = 1 << iota
	Blank       // "", which counts as null in a column of numbers or dates
	Date
	Timestamp
	Integer
	LongInteger // a float would change its digits
	HugeInteger // 64 bits cannot hold it
	Fraction
	Boolean
	Array
	Object
)

// Field is a place in a record, reached through objects. A record that is not an object has one field, with an empty path.
type Field struct {
	Path  string
	Kinds Kinds
}

// Shape lists the fields that some records hold, in the order of their first appearance.
type Shape struct {
	Fields   []Field
	Overflow bool // there were more than MaxFields

	positions map[string]int
}

// Observe adds a record's fields.
func (s *Shape) Observe(record gjson.Result) {
	walk(record, func(path []byte, value gjson.Result) bool {
		if position, known := s.positions[string(path)]; known {
			s.Fields[position].Kinds |= kindOf(value)
			return true
		}
		return s.Add(Field{Path: string(path), Kinds: kindOf(value)})
	})
}

// Add merges one field into the shape, and reports whether there was room for it.
func (s *Shape) Add(field Field) bool {
	if position, known := s.positions[field.Path]; known {
		s.Fields[position].Kinds |= field.Kinds
		return true
	}
	if len(s.Fields) == MaxFields {
		s.Overflow = true
		return false
	}
	if s.positions == nil {
		s.positions = map[string]int{}
	}
	s.positions[field.Path] = len(s.Fields)
	s.Fields = append(s.Fields, field)
	return true
}

// Merge adds the fields of another shape.
func (s *Shape) Merge(other Shape) {
	s.Overflow = s.Overflow || other.Overflow
	for _, field := range other.Fields {
		s.Add(field)
	}
}

// Paths yields the path of every field.
func (s *Shape) Paths() iter.Seq[string] { return maps.Keys(s.positions) }

func kindOf(value gjson.Result) Kinds {
	switch value.Type {
	case gjson.String:
		return kindOfText(value.Str)
	case gjson.Number:
		return kindOfNumber(value.Raw)
	case gjson.True, gjson.False:
		return Boolean
	case gjson.JSON:
		if value.IsArray() {
			return Array
		}
		return Object
	default:
		return 0
	}
}

func kindOfText(text string) Kinds {
	const dateLength = len(time.DateOnly)
	switch {
	case text == "":
		return Blank
	case len(text) < dateLength || text[4] != '-' || text[7] != '-' || strings.Trim(text[:dateLength], "0123456789-") != "":
		return Text
	case len(text) == dateLength:
		return Date
	case len(text) >= len(time.DateTime) && (text[dateLength] == 'T' || text[dateLength] == ' '):
		return Timestamp
	default:
		return Text
	}
}

func kindOfNumber(digits string) Kinds {
	const exactInFloat = 15
	if strings.ContainsAny(digits, ".eE") {
		return Fraction
	}
	if len(digits) <= exactInFloat {
		return Integer
	}
	if _, err := strconv.ParseInt(digits, 10, 64); err != nil {
		return HugeInteger
	}
	return LongInteger
}

// walk visits a record's fields, and goes into an object where visit returns true.
func walk(record gjson.Result, visit func(path []byte, value gjson.Result) bool) {
	if !record.IsObject() {
		visit(nil, record)
		return
	}
	walkObject(record, make([]byte, 0, 128), visit)
}

func walkObject(object gjson.Result, prefix []byte, visit func([]byte, gjson.Result) bool) {
	object.ForEach(func(key, value gjson.Result) bool {
		path := append(prefix, key.Str...) //nolint:gocritic // siblings share the prefix's array in turn
		if visit(path, value) && value.IsObject() {
			walkObject(value, append(path, Separator...), visit)
		}
		return true
	})
}

// Picker returns a function that finds the values at these paths in one pass
// over a record, and stores each at values[places[path]]. An absent one is left unchanged.
func Picker(places map[string]int) func(record gjson.Result, values []gjson.Result) {
	parents := Parents(maps.Keys(places))
	return func(record gjson.Result, values []gjson.Result) {
		walk(record, func(path []byte, value gjson.Result) bool {
			if place, wanted := places[string(path)]; wanted {
				values[place] = value
			}
			return value.Type == gjson.JSON && parents[string(path)]
		})
	}
}

// Parents returns the paths of the objects that these paths lead through.
func Parents(paths iter.Seq[string]) map[string]bool {
	parents := map[string]bool{}
	for path := range paths {
		for end := strings.LastIndex(path, Separator); end >= 0; end = strings.LastIndex(path[:end], Separator) {
			parents[path[:end]] = true
		}
	}
	return parents
}
