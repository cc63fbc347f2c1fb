package writes_test

import (
	"testing"

	"scalepad-mcp/internal/fault"
)

func TestForEachSendsNothingUnlessItFindsTheExpectedRows(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, goals := r.unasked(), r.Data().Goals
	rename := func(where string) object {
		arguments := forEach("SELECT goal_id FROM goals WHERE "+where, step("lm_goals_update", object{"id": "{{row.goal_id}}", "title": "Renamed"}))
		arguments["for_each"].(object)["expect"] = 1
		return arguments
	}
	s.fails("write", rename("goal_id IN ('"+goals[0].ID+"', '"+goals[1].ID+"')"), fault.InvalidArguments, "2 rows", goals[0].ID, goals[1].ID)
	s.fails("write", rename("title LIKE '%no such goal%'"), fault.InvalidArguments, "0 rows")
	r.expectWrites(0)
	s.ok("write", rename("goal_id = '"+goals[0].ID+"'"))
	if r.expectWrites(1); goals[0].Title != "Renamed" {
		t.Errorf("the goal is still %q", goals[0].Title)
	}
}
