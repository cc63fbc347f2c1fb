package plan

import (
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/record"
)

// ScalePad may store another value than it was sent, such as a rounded price, or 0.00 for a cleared cost. That is the update's own work.

// StoredValues returns the step's Stored, given its answer.
func (s Step) StoredValues(answer string) map[string]any {
	if s.Write.Action != catalog.Updates || s.Confidential || len(s.Targets) != 1 {
		return nil
	}
	ref, readable := s.Ref(s.Targets[0])
	if !readable {
		return nil
	}
	shown, isShown := record.InAnswer(ref, answer)
	if !isShown {
		return nil
	}
	stored := map[string]any{}
	for _, field := range s.Given() {
		// A blank may only mean that the answer leaves the field out.
		if value, known := shown.Value(s.Op, field); known && !record.IsBlank(value) && (record.Number(value) != nil || !record.Same(value, s.After(field))) {
			stored[field.Path] = value
		}
	}
	return stored
}

// stored returns a field's value as the update's answer showed it.
func (d *done) stored(field catalog.WriteField) (any, bool) {
	values := d.Stored
	if values == nil { // an older version may have kept the answer
		values = d.StoredValues(d.Answer)
	}
	value, isShown := values[field.Path]
	return value, isShown
}

// isAsStored reports whether a field holds what ScalePad made of the value that was sent.
func (d *done) isAsStored(field catalog.WriteField, held, sent any) bool {
	if stored, isShown := d.stored(field); isShown {
		return record.Same(held, stored)
	}
	return record.IsRounded(held, sent)
}
