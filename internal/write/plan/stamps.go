package plan

import (
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// stampsLost names the values that ScalePad set by itself, and that the step destroys. No write can send them, so no undo brings them back.
// A delete destroys them all. An update destroys those of the state that it sets or leaves, as is_completed does completed_at.
func (s Step) stampsLost(target *journal.Target, current record.Record) (lost []string) {
	stamps := current.Stamps()
	if s.Write.Action == catalog.Deletes {
		return slices.Concat(slices.Sorted(maps.Keys(stamps)), current.Unwritable())
	}
	for _, name := range slices.Sorted(maps.Keys(stamps)) {
		if slices.ContainsFunc(s.Replaced(), func(field catalog.WriteField) bool {
			state := field.Name()
			if old, isText := target.Before[field.Path].(string); isText && strings.HasSuffix(state, "status") && !record.Same(old, s.After(field)) {
				state = strings.ToLower(old)
			}
			return strings.Contains(state, stamps[name])
		}) {
			lost = append(lost, name)
		}
	}
	return lost
}

// noteStamps notes what the undo of a step cannot bring back.
func (r *reversal) noteStamps(d *done) {
	for _, name := range d.target.Stamps {
		r.stamps[name] = true
	}
}

func stampsNote(stamps map[string]bool) string {
	return "This does not bring back the old " + list(slices.Sorted(maps.Keys(stamps))) + ", which only ScalePad can set."
}
