package writes_test

import (
	"testing"

	"scalepad-mcp/internal/fault"
)

func TestAMeetingIsNotMovedWithoutItsEnd(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s := r.unasked()
	id := s.ok("lm_meetings_create", object{"client_key": object{"id": r.Data().Clients[0].LifecycleID}, "title": "Ours",
		"starts_at": "2030-03-12T14:00:00Z", "ends_at": "2030-03-12T15:00:00Z"}).Get("id").Str
	r.requests()
	s.fails("lm_meetings_update", object{"id": id, "starts_at": "2030-03-19T14:00:00Z"}, fault.InvalidArguments, "2030-03-19T15:00:00Z keeps its length")
	s.fails("lm_meetings_update", object{"id": id, "starts_at": "2030-03-05T14:00:00Z"}, fault.InvalidArguments, "2030-03-05T15:00:00Z keeps its length")
	s.fails("lm_meetings_update", object{"id": id, "ends_at": "2030-03-12T13:00:00Z"}, fault.InvalidArguments, "end before it starts")
	s.fails("lm_meetings_update", object{"id": id, "starts_at": "2030-03-19T14:00:00Z", "ends_at": "2030-03-12T15:00:00Z"}, fault.InvalidArguments, "end before it starts")
	r.expectWrites(0)

	s.undo(s.ok("lm_meetings_update", object{"id": id, "starts_at": "2030-03-12T14:50:00Z"}))
	s.ok("lm_meetings_update", object{"id": id, "starts_at": "2030-03-12T13:30:00Z"})
	s.ok("write", batch(step("lm_meetings_update", object{"id": id, "ends_at": "2030-03-19T15:00:00Z"}),
		step("lm_meetings_update", object{"id": id, "starts_at": "2030-03-19T14:00:00Z"})))
	contains(t, s.ok("lm_meetings_get", object{"id": id}).Get("meeting.[starts_at,ends_at]").Raw, "2030-03-19T14:00", "2030-03-19T15:00")
}

func TestAnUndoLeavesALengthenedMeetingAndRestoresTheRest(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s := r.unasked()
	id := s.ok("lm_meetings_create", object{"client_key": object{"id": r.Data().Clients[0].LifecycleID}, "title": "Ours",
		"starts_at": "2030-03-12T14:00:00Z", "ends_at": "2030-03-12T15:00:00Z"}).Get("id").Str
	receipt := s.ok("write", batch(step("lm_meetings_update", object{"id": id, "title": "Renamed"}),
		step("lm_meetings_update", object{"id": id, "starts_at": "2030-03-19T14:00:00Z", "ends_at": "2030-03-19T15:00:00Z"})))
	s.ok("lm_meetings_update", object{"id": id, "ends_at": "2030-03-19T16:00:00Z"})
	contains(t, s.undo(receipt).Raw, "someone has since changed its ends_at")
	contains(t, s.ok("lm_meetings_get", object{"id": id}).Get("meeting.[title,starts_at,ends_at]").Raw, "Ours", "2030-03-19T14:00", "2030-03-19T16:00")
}
