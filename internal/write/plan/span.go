package plan

import (
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
)

// checkSpan refuses an update that would make a record end before it starts, or move an appointment without its end.
// held returns a field's current value.
func (s Step) checkSpan(held func(catalog.WriteField) any) error {
	start, hasStart := s.fieldEnding("starts_at", "start_at", "target_start_date")
	end, hasEnd := s.fieldEnding("ends_at", "end_at", "target_end_date")
	if s.Write.Action != catalog.Updates || !hasStart || !hasEnd {
		return nil
	}
	oldStart, oldEnd := moment(held(start)), moment(held(end))
	newStart, newEnd := moment(s.After(start)), moment(s.After(end))
	// Times that travel as a pair are an appointment's. It has a length, and a start that leaves its old slot means a move.
	isSlot, length := start.With != "" && !oldStart.IsZero(), oldEnd.Sub(oldStart)
	switch {
	case s.keeps(end) && !newStart.IsZero() && !oldEnd.IsZero() && !newStart.Equal(oldStart):
		if isSlot && (!newStart.Before(oldEnd) || !s.Exact && newStart.Add(length).Before(oldStart)) {
			return fault.Invalid("This moves the %s's %s, but its %s would stay %s.", s.noun(), start.Name(), end.Name(), oldEnd.Format(time.RFC3339)).
				Then("Give %s too: %s keeps its length.", end.Name(), newStart.Add(length).Format(time.RFC3339))
		}
		if newStart.After(oldEnd) {
			return s.errEndsFirst(end, held(end))
		}
	case s.keeps(start) && !newEnd.IsZero() && !newEnd.Equal(oldEnd) && newEnd.Before(oldStart):
		return s.errEndsFirst(start, held(start))
	case !s.Exact && !newEnd.IsZero() && newEnd.Before(newStart) && (!newStart.Equal(oldStart) || !newEnd.Equal(oldEnd)):
		return fault.Invalid("The %s would end before it starts: its %s is before its %s.", s.noun(), end.Name(), start.Name())
	}
	return nil
}

// otherEnd returns the path of the end that goes with a start, or of the start that goes with an end. It is empty for any other field.
func otherEnd(write *catalog.Write, field catalog.WriteField) string {
	for _, pair := range [][]string{
		{"planned_start_date", "planned_end_date"}, {"actual_start_date", "actual_end_date"},
		{"billing_start_at", "end_at"}, {"start_at", "end_at"}, {"start_date", "end_date"},
	} {
		if at := slices.Index(pair, field.Name()); at >= 0 {
			if other, exists := write.Field(pair[1-at]); exists {
				return other.Path
			}
		}
	}
	return ""
}

func (s Step) errEndsFirst(kept catalog.WriteField, value any) error {
	return fault.Invalid("The %s would end before it starts, because its %s stays %s.", s.noun(), kept.Name(), show(value)).Then("Give %s too.", kept.Name())
}

func (s Step) fieldEnding(suffixes ...string) (catalog.WriteField, bool) {
	for _, field := range s.Write.Fields {
		if slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(field.Path, suffix) }) {
			return field, true
		}
	}
	return catalog.WriteField{}, false
}

// moment reads a time or a day. It is zero for anything else.
func moment(value any) time.Time {
	text, _ := value.(string)
	at, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		at, _ = time.Parse(time.DateOnly, text)
	}
	return at
}
