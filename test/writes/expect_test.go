package writes_test

import (
	"net/http"
	"strings"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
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

func TestAWriteSaysWhatItsQueryWouldSayOfItsRows(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s := r.plain()
	prioritise := step("lm_initiatives_priority_update", object{"id": "{{row.initiative_id}}", "priority": "High"})
	const misspelt = "No row of initiatives has name 'Replace aging hardware'"

	offer := s.ok("write", forEach("SELECT initiative_id FROM initiatives WHERE name <> 'Replace aging hardware'", prioritise))
	contains(t, offer.Get("plan").Str, misspelt)
	contains(t, s.ok("write", object{"confirm": offer.Get("confirm").Str}).Get("notes").Raw, misspelt)

	contains(t, s.ok("write", forEach("SELECT initiative_id FROM initiatives WHERE name = 'Replace aging hardware'", prioritise)).Get("notes").Raw, misspelt)

	unprotected := forEach("SELECT client FROM devices WHERE backup = 'none' GROUP BY client", step("lm_initiatives_create", object{"client": "{{row.client}}", "name": "Back up"}))
	contains(t, s.ok("write", unprotected).Raw, "the clients that Backup Radar does not cover")

	fromSheet := forEach("SELECT name FROM list", step("quoter_suppliers_create", object{"name": "{{row.name}}"}))
	fromSheet["for_each"].(object)["sources"] = []object{{"name": "list", "text": "name,spend\nAcme,1\nBolt,2\nTotal,3\n"}}
	contains(t, s.ok("write", fromSheet).Get("plan").Str, "Left out of list")
}

func TestAClientWhoseReadFailedStopsOnlyAWriteWhoseQueryConcernsIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s := r.unasked()
	clients := s.ok("query", object{"sql": "SELECT DISTINCT client FROM risks ORDER BY client LIMIT 2"}).Get("rows.#.0").Array()
	broken, other := clients[0].Str, clients[1].Str
	r.requests()
	s.ok("cm_risks_list_departments", object{"client": broken})
	sent := r.Requests()
	ofClient, _, _ := strings.Cut(sent[len(sent)-1].Path, "/risks")
	r.Inject(sandbox.Fault{PathContains: ofClient + "/risks", Status: http.StatusForbidden})
	review := func(where string) object {
		return forEach("SELECT DISTINCT client FROM risks"+where, step("lm_initiatives_create", object{"client": "{{row.client}}", "name": "Review the risks"}))
	}
	for _, where := range []string{"", " WHERE client = '" + broken + "'", " WHERE client <> '" + other + "'"} {
		s.fails("write", review(where), fault.Incomplete, "The rows cannot be trusted", broken)
	}
	r.expectWrites(0)
	s.ok("write", review(" WHERE client = '"+other+"'"))
	r.expectWrites(1)
	s.ok("write", review(" WHERE client <> '"+broken+"'"))
}
