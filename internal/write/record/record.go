// Package record reads the records that a write is about, fresh from ScalePad, and compares their values with a write's.
package record

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/money"
)

// Ref names one record.
type Ref struct {
	Kind      *catalog.Record
	ID        string
	Arguments map[string]any // of the write, for a record that lives under another
	Rest      bool           // the values of Kind.Rest are wanted too
}

// Key is the same for refs to one record.
func (r Ref) Key() string {
	source := cmp.Or(r.Kind.One, r.Kind.All)
	return r.Kind.Identity() + " " + r.ID + string(jsonvalue.Encode(r.fill(source.Arguments)))
}

// FieldKey is the same for the fields, of any tools, that set one value of one record.
func (r Ref) FieldKey(field catalog.WriteField) string {
	return r.Key() + "\n" + cmp.Or(field.From, field.Listed, field.Path)
}

// AnswerKey is the same for refs to records that one answer holds, such as a quote's sections and lines.
func (r Ref) AnswerKey() string {
	return r.Kind.One.Tool + string(jsonvalue.Encode(r.fill(r.Kind.One.Arguments)))
}

// fill replaces a source's placeholders.
func (r Ref) fill(template map[string]any) map[string]any {
	filled := map[string]any{}
	for name, value := range template {
		text, _ := value.(string)
		inner, isObject := value.(map[string]any)
		switch argument, isPlaceholder := strings.CutPrefix(text, "$"); {
		case isObject:
			filled[name] = r.fill(inner)
		case text == "$id":
			filled[name] = r.ID
		case isPlaceholder:
			filled[name] = r.Arguments[argument]
		default:
			filled[name] = value
		}
	}
	return filled
}

// Record is one record as it was read, or the reason why it could not be.
type Record struct {
	Err    error
	Listed bool // it is a row of a list, which may hold fewer fields

	kind   *catalog.Record
	own    gjson.Result
	answer gjson.Result // the whole answer, as a few fields stand beside the record
}

// Within returns the records of a kind that an answer of its own read holds.
func Within(kind *catalog.Record, answer string) (records []Record) {
	for _, own := range gjson.Get(answer, kind.One.At).Array() {
		records = append(records, Record{kind: kind, own: own})
	}
	return records
}

// InAnswer finds a record in the answer of a write, and reports false if the answer does not show it.
func InAnswer(ref Ref, answer string) (Record, bool) {
	source, whole := cmp.Or(ref.Kind.One, ref.Kind.All), gjson.Parse(answer)
	for _, own := range append(whole.Get(source.At).Array(), whole) {
		found := Record{kind: ref.Kind, own: own, Listed: ref.Kind.One == nil}
		if (source.Key == "" || own.Get(source.Key).String() == ref.ID) && found.isRecognised() {
			return found, true
		}
	}
	return Record{}, false
}

// InitialValues returns a new record's writable values by path, from the answer of its create.
// An answer that holds only an id, as standalone Quoter's does for a quote, tells none of them.
func InitialValues(op *catalog.Operation, answer string) map[string]any {
	kind := op.Write.Record
	made := Record{kind: kind, own: gjson.Parse(answer)}
	if kind.One != nil && kind.One.Key == "" && kind.One.At != "" {
		made.own = made.own.Get(kind.One.At)
	}
	if !made.isRecognised() {
		return nil
	}
	return made.Values(op.Paths())
}

// Values returns the record's writable values by path. One that is among the promised paths, and left out, is blank.
func (r Record) Values(promised []string) map[string]any {
	values := map[string]any{}
	for _, path := range r.kind.Watch {
		if value, held := r.Decoded(path); held || slices.Contains(promised, path) {
			values[path] = value
		}
	}
	return values
}

// Decoded returns the value at a path, and whether the record has the path.
func (r Record) Decoded(path string) (any, bool) {
	value, err := jsonvalue.Decode([]byte(r.Get(path).Raw))
	return value, err == nil
}

// Fits reports whether the record may hold every member of an item that was sent, as far as it has members of the same names.
func (r Record) Fits(item any) bool {
	members, _ := item.(map[string]any)
	for name, sent := range members {
		if held, has := r.Decoded(name); has && Differs(held, sent) {
			return false
		}
	}
	return true
}

// Get returns the value at a path.
func (r Record) Get(path string) gjson.Result {
	if path == "" {
		return gjson.Result{}
	}
	if value := r.own.Get(path); value.Exists() {
		return value
	}
	return r.answer.Get(path)
}

// Name returns what the record is called.
func (r Record) Name() string {
	if r.Listed {
		return r.Get(r.kind.All.Name).String()
	}
	return r.Get(r.kind.Name).String()
}

// Edited returns when a row of a list was last edited, if the list is relied on for that.
func (r Record) Edited() string {
	if !r.Listed {
		return ""
	}
	return r.Get(r.kind.Edited).String()
}

// IsInSeries reports whether the record, read by itself, is one of a recurring series.
func (r Record) IsInSeries() bool {
	return slices.ContainsFunc(r.kind.InSeries, func(path string) bool { return r.Get(path).Type != gjson.Null })
}

// ID returns the id of a record that was found among others.
func (r Record) ID() gjson.Result { return r.Get(cmp.Or(r.kind.All, r.kind.One).Key) }

// Hash changes with any value that a write can change. Before a delete, Contents is compared too.
func (r Record) Hash() string {
	hash := sha256.New()
	for _, path := range r.kind.Watch {
		value, _ := r.Decoded(path) // decoded, so that the order of names does not count
		hash.Write(append(jsonvalue.Encode(value), '\n'))
	}
	return fmt.Sprintf("%.12x", hash.Sum(nil))
}

// isRecognised reports whether the answer is such a record at all. One that is not must never pass for a record with blank fields.
func (r Record) isRecognised() bool {
	for _, path := range r.kind.Watch {
		if !strings.HasPrefix(path, "{") && r.Get(path).Exists() {
			return true
		}
	}
	return r.Name() != "" || len(r.kind.Watch) == 0 && r.own.IsObject()
}

// Value returns a field's current value in the form that the write takes, and whether it is known.
func (r Record) Value(op *catalog.Operation, field catalog.WriteField) (any, bool) {
	path := field.From
	if r.Listed {
		path = field.Listed
	}
	held := r.Get(path)
	switch {
	case r.Err != nil, path == "", !held.Exists() && (field.Unsure || field.Required && field.Blank == nil):
		return nil, false
	case held.Type == gjson.Null:
		return nil, true
	case field.Major:
		minor := held.Float() * math.Pow10(Decimals(r.Get(r.kind.Currency).Str))
		return json.Number(strconv.FormatFloat(math.Round(minor), 'f', 0, 64)), true
	case field.Day && len(held.Str) > len(time.DateOnly):
		return held.Str[:len(time.DateOnly)], true
	}
	value, err := jsonvalue.Decode([]byte(held.Raw))
	shape := op.Argument(field.Path)
	value, fits := asText(shape, shape.Project(value))
	return value, err == nil && fits
}

// asText turns an object into its email or name where a write takes only a text, as ControlMap does for an owner or a team.
// It reports false if the object has neither, as no write could then send the value back.
func asText(shape *schema.Schema, value any) (_ any, fits bool) {
	switch value := value.(type) {
	case map[string]any:
		if shape.Type != schema.String {
			break
		}
		for _, member := range []string{"email", "name"} {
			if text, _ := value[member].(string); text != "" {
				return text, true
			}
		}
		return nil, false
	case []any:
		if shape.Items == nil {
			break
		}
		items := make([]any, len(value))
		for i, item := range value {
			if items[i], fits = asText(shape.Items, item); !fits {
				return nil, false
			}
		}
		return items, true
	}
	return value, true
}

// Decimals returns how many decimal places a currency's minor unit is. It is 2 for an unknown one.
func Decimals(code string) int { return money.Digits(code) }
