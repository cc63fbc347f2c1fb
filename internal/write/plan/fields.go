package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// This file says which fields a step sets, keeps and erases, and completes its request with those that it keeps.

// NeedsRecord reports whether Complete needs the current record.
func (s Step) NeedsRecord() bool { return s.ResendsValues() || s.Write.Alone != nil }

// ResendsValues reports whether the request repeats values of the record that the step was not given.
func (s Step) ResendsValues() bool {
	return len(s.Kept()) > 0 || s.EditsList() || s.Write.Action == catalog.Updates && slices.ContainsFunc(s.Given(), s.givesPartOf)
}

// Given returns the fields that the step sets.
func (s Step) Given() []catalog.WriteField {
	return slices.DeleteFunc(slices.Clone(s.Write.Fields), func(field catalog.WriteField) bool {
		_, given := call.Value(s.Arguments, field.Path)
		return !given || field.Path == s.Write.Client
	})
}

// After returns the value that the step gives a field.
func (s Step) After(field catalog.WriteField) any {
	value, _ := call.Value(s.Arguments, field.Path)
	return value
}

// Matches reports whether a field surely holds the value that the step gives it. Of an object, only the given members count, and a null one must be gone.
func (s Step) Matches(field catalog.WriteField, held, after any) bool {
	given, _ := after.(map[string]any)
	if len(given) == 0 || s.Op.Argument(field.Path).IsKey() {
		return record.Equal(held, after)
	}
	members, _ := held.(map[string]any)
	for name, value := range given {
		if value == nil && !record.IsBlank(members[name]) {
			return false
		}
	}
	return record.IsBlank(after) || record.Equal(held, after)
}

// Replaced returns the fields whose old values an update overwrites: those given with their twins, or all the forms of one value.
func (s Step) Replaced() []catalog.WriteField {
	switch {
	case s.Write.Action != catalog.Updates:
		return nil
	case s.Write.Forms != nil:
		return s.Write.Fields
	}
	fields := s.Given()
	for _, field := range s.Given() {
		if _, given := call.Value(s.Arguments, field.Twin); field.Twin != "" && !given {
			fields = append(fields, s.restoredBy(field))
		}
	}
	return fields
}

// restoredBy returns the field through which an undo sets a field again: its twin, or itself.
func (s Step) restoredBy(field catalog.WriteField) catalog.WriteField {
	if twin, exists := s.Write.Field(field.Twin); exists {
		return twin
	}
	return field
}

// Kept returns the fields that an update was not given, but must send with their current values, or ScalePad would erase them.
func (s Step) Kept() []catalog.WriteField {
	form := s.Op.Input.FormOf(s.Arguments)
	return slices.DeleteFunc(slices.Clone(s.Write.Fields), func(field catalog.WriteField) bool {
		_, given := call.Value(s.Arguments, field.Path)
		_, partnerGiven := s.Arguments[field.With]
		return given || !field.Resend && !partnerGiven || form != nil && !form.Has(field.Path)
	})
}

// NoteBefore records in the target the values that the step will replace, and those that are tied to them.
func (s Step) NoteBefore(target *journal.Target, current record.Record) {
	for _, field := range s.Watched() {
		if value, known := current.Value(s.Op, field); known {
			if target.Before == nil {
				target.Before = map[string]any{}
			}
			target.Before[field.Path] = value
		}
	}
	if current.Err == nil && s.Write.Reversible() {
		target.Stamps = s.stampsLost(target, current)
	}
}

// Complete adds to an update what it must not lose: the fields that it was not given, from the
// current record, the members of an object that it gives only in part, and the arguments that keep it from the rest of a series.
func (s Step) Complete(prepared *call.Call, current record.Record) (*call.Call, error) {
	values := map[string]any{}
	var unknown []catalog.WriteField
	for _, field := range s.Kept() {
		switch value, known := current.Value(s.Op, field); {
		case !known:
			unknown = append(unknown, field)
		case s.Op.Input.AnyOf != nil && !field.Required && call.IsBlank(value): // it may belong to another form of the record
		case value != nil:
			values[field.Path] = value
		case field.Required, field.With != "":
			values[field.Path] = call.BlankOf(field)
		}
	}
	if unknown != nil {
		return nil, errWouldErase(unknown, current.Err)
	}
	if err := s.checkKept(func(field catalog.WriteField) any {
		value, _ := current.Value(s.Op, field)
		return value
	}); err != nil {
		return nil, err
	}
	if err := s.checkTypes(s.Targets[0]); err != nil { // the plan may not have read the record
		return nil, err
	}
	for _, field := range s.Given() {
		if merged, isPartial := s.merged(field, s.Targets[0]); isPartial {
			values[field.Path] = merged
		}
	}
	if s.Write.Alone != nil && !s.reachesSeries() && (current.Err != nil || current.IsInSeries()) {
		maps.Copy(values, s.Write.Alone)
	}
	return prepared.With(values)
}

// checkKept refuses an update whose new values contradict those that it keeps. held returns a field's current value.
func (s Step) checkKept(held func(catalog.WriteField) any) error {
	return cmp.Or(s.checkSpan(held), s.checkTotal(held))
}

func (s Step) keeps(field catalog.WriteField) bool {
	return slices.ContainsFunc(s.Kept(), func(kept catalog.WriteField) bool { return kept.Path == field.Path })
}

// givesPartOf reports whether the step gives only some members of an object. Keys, unions and an undo's values are sent as given.
func (s Step) givesPartOf(field catalog.WriteField) bool {
	given, isObject := s.After(field).(map[string]any)
	shape := s.Op.Argument(field.Path)
	if !isObject || s.Exact || len(s.Targets) > 1 || s.erasesWhole(field) || shape.IsKey() {
		return false
	}
	for name := range shape.Properties {
		if call.IsBlank(given[name]) {
			return true
		}
	}
	return false
}

// erasesWhole reports whether the step gives a field a blank. An object of nulls erases only those members.
func (s Step) erasesWhole(field catalog.WriteField) bool {
	members, _ := s.After(field).(map[string]any)
	return record.IsBlank(s.After(field)) && len(members) == 0
}

// merged lays an object's given members over its old ones, and reports whether it did. A null erases its member, and any other blank is ignored.
func (s Step) merged(field catalog.WriteField, target *journal.Target) (any, bool) {
	given, _ := s.After(field).(map[string]any)
	old, known := target.Before[field.Path].(map[string]any)
	if !known || !s.givesPartOf(field) {
		return s.After(field), false
	}
	merged := maps.Clone(old)
	for name, value := range given {
		if value == nil || !call.IsBlank(value) {
			merged[name] = value
		}
	}
	return merged, true
}

func errWouldErase(fields []catalog.WriteField, cause error) error {
	var names []string
	for _, field := range fields {
		names = append(names, field.Name())
	}
	message := fmt.Sprintf("ScalePad replaces the whole record, so this would erase %s, whose current values cannot be read.", list(names))
	if cause == nil {
		return fault.Invalid("%s", message).Then(`Give them values, or name them in "clear".`)
	}
	refusal := *fault.From(cause)
	refusal.Message += " " + message
	return &refusal
}
