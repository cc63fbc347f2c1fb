package writes_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

func cost(label string, cents int) object {
	return object{"label": label, "cost_subunits": cents, "cost_type": "Fixed"}
}

// budgeted gives the first initiative two lines, and returns a step that edits them.
func (r *rig) budgeted() func(edit object) object {
	initiative := r.Data().Initiatives[0]
	r.Edit(func(*msp.MSP) {
		initiative.Budget = []msp.BudgetLine{{ID: "line-1", Label: "Switch", Cents: 100, CostType: "PerUnit", Units: 3}, {ID: "line-2", Label: "Labour", Cents: 200, CostType: "Fixed"}}
	})
	return func(edit object) object {
		return step("lm_initiatives_budget_update", object{"id": initiative.ID, "budget_line_items": edit})
	}
}

func (r *rig) expectBudget(want string) {
	r.t.Helper()
	var lines []string
	r.Edit(func(data *msp.MSP) {
		for _, line := range data.Initiatives[0].Budget {
			lines = append(lines, fmt.Sprint(line.Label, " ", line.Cents*max(line.Units, 1)))
		}
	})
	if got := strings.Join(lines, ", "); got != want {
		r.t.Errorf("the budget is %q, want %q", got, want)
	}
}

func TestAListIsEditedInOneCallAndRestored(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, edit := r.unasked(), r.budgeted()
	for _, test := range []struct {
		edit       object
		want, plan string
	}{
		{object{"add": []object{cost("Cabling", 50)}}, "Switch 300, Labour 200, Cabling 50", `"Cabling"`},
		{object{"change": object{"label": "switch", "cost_subunits": 150}}, "Switch 450, Labour 200", "1.50"},
		{object{"change": object{"item_id": "line-2", "label": "Work"}}, "Switch 300, Work 200", `"Work"`},
		{object{"remove": []string{"Labour"}}, "Switch 300", "removes"},
		{object{"remove": []string{"Labour", "Switch"}}, "", "(erased)"},
	} {
		r.budgeted()
		receipt := s.ok("write", batch(edit(test.edit)))
		contains(t, receipt.Get("plan").Str, `"Switch"`, `"Labour"`, test.plan)
		r.expectBudget(test.want)
		s.undo(receipt)
		r.expectBudget("Switch 300, Labour 200")
	}
}

func TestAnEditThatFitsNoItemOrSeveralSendsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, edit := r.plain(), r.budgeted()
	s.fails("write", batch(edit(object{"remove": "Lab"})), fault.InvalidArguments, "0 items", "Labour", "line-2")
	s.fails("write", batch(edit(object{"add": []object{}})), fault.InvalidArguments, "no items")
	s.fails("write", batch(edit(object{"add": object{"label": "Cabling"}})), fault.InvalidArguments, "cost_subunits is required")
	s.fails("write", forEach(numbers(2), edit(object{"add": cost("Part {{row.n}}", 1)})), fault.InvalidArguments, "overwrite")
	offer := s.ok("write", batch(edit(object{"add": cost("Labour", 1)})))
	contains(t, offer.Get("plan").Str, `repeats the item "Labour"`)
	r.expectWrites(0)
	s.ok("write", object{"confirm": offer.Get("confirm").Str})
	s.fails("write", batch(edit(object{"remove": "Labour"})), fault.InvalidArguments, "2 items")
	r.expectBudget("Switch 300, Labour 200, Labour 1")
}

func TestAnItemIsAddedOnceThoughAnAnswerIsLost(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	edit := r.budgeted()
	r.Inject(sandbox.Fault{Method: http.MethodPut, Drop: true, Times: 1})
	contains(t, r.unasked().ok("write", batch(edit(object{"add": cost("Cabling", 50)}))).Raw, "the change was made")

	r.failNext(http.MethodPut)
	rack := batch(edit(object{"add": cost("Rack", 70)}))
	r.unasked().fails("write", rack, fault.OutcomeUnknown)
	r.unasked().ok("write", rack)
	r.expectBudget("Switch 300, Labour 200, Cabling 50, Rack 70")
}

func TestAnEditKeepsWhatSomeoneAddsAfterItsPlan(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	edit, colleague := r.budgeted(), r.colleague()
	s := r.asked(harness.Eras()[0], func(string) bool {
		colleague.ok("write", batch(edit(object{"add": cost("Theirs", 9)})))
		return true
	})
	s.fails("write", batch(edit(object{"add": cost("Ours", 50)})), fault.NotConfirmed, "was changed")
	r.expectBudget("Switch 300, Labour 200, Theirs 9")
}

func TestAnAssigneeIsAddedAndRemovedByEmail(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	users := s.ok("lm_active_users_list", object{}).Get("data.#.email").Array()
	id := s.ok("lm_action_items_create", object{"client": r.Data().Clients[0].Name, "title": "Ours", "assigned_user_ids": users[0].Str}).Get("id").Str
	for _, test := range []struct {
		edit object
		want int
	}{
		{object{"add": []string{users[0].Str, users[1].Str}}, 2},
		{object{"remove": users[0].Str}, 1},
		{object{"remove": object{"email": users[1].Str}}, 0},
	} {
		s.ok("lm_action_items_update", object{"id": id, "title": fmt.Sprint("Ours ", test.want), "assigned_user_keys": test.edit})
		r.Edit(func(data *msp.MSP) {
			if got := len(data.ActionItems[len(data.ActionItems)-1].Assignees); got != test.want {
				t.Errorf("after %v it has %d assignees, want %d", test.edit, got, test.want)
			}
		})
	}
}

// loseUnread applies the next update, loses its answer, and fails the reads that would find that out.
func (r *rig) loseUnread(arguments object) (session, object) {
	r.t.Helper()
	removals := make(chan func(), 2)
	s := r.asked(harness.Eras()[0], func(string) bool {
		removals <- r.Inject(sandbox.Fault{Method: http.MethodPut, Applied: true, Status: http.StatusBadGateway})
		removals <- r.Inject(sandbox.Fault{Method: http.MethodGet, Status: http.StatusBadGateway, Skip: 1})
		return true
	})
	id := s.fails("write", arguments, fault.OutcomeUnknown).Get("details.write_id").Str
	(<-removals)()
	(<-removals)()
	return r.unasked(), object{"undo": id}
}

func TestALostEditIsJudgedByItsOwnItems(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		ours, theirs object
		isKnown      bool
		want         string
	}{
		"added":         {object{"add": cost("Cabling", 50)}, object{"change": cost("Labour", 250)}, true, "Switch 300, Labour 250, Cabling 50"},
		"removed":       {object{"remove": "Labour"}, object{"add": cost("Rack", 7)}, true, "Switch 300, Rack 7"},
		"changed":       {object{"change": cost("Labour", 9)}, object{"remove": "Switch"}, true, "Labour 9"},
		"then repriced": {object{"add": cost("Cabling", 50)}, object{"change": cost("Cabling", 60)}, false, "Switch 300, Labour 200, Cabling 60"},
		"then put back": {object{"remove": "Labour"}, object{"add": cost("Labour", 1)}, false, "Switch 300, Labour 1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, 3)
			edit := r.budgeted()
			s, undo := r.loseUnread(batch(edit(test.ours)))
			r.colleague().ok("write", batch(edit(test.theirs)))
			r.requests()
			if test.isKnown {
				contains(t, s.ok("write", batch(edit(test.ours))).Raw, "the change was made")
				s.fails("write", undo, fault.InvalidArguments, "someone has since changed")
			} else {
				s.fails("write", batch(edit(test.ours)), fault.OutcomeUnknown)
				s.fails("write", undo, fault.InvalidArguments, "it is not known whether")
			}
			r.expectWrites(0)
			r.expectBudget(test.want)
		})
	}
}

func TestALostUpdateStaysUnknownIfItsRecordHasAThirdValue(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	priority := func(value string) object {
		return batch(step("lm_initiatives_priority_update", object{"id": r.Data().Initiatives[0].ID, "priority": value}))
	}
	r.colleague().ok("write", priority("Low"))
	s, undo := r.loseUnread(priority("High"))
	r.colleague().ok("write", priority("Medium"))
	r.requests()
	s.fails("write", priority("High"), fault.OutcomeUnknown)
	s.fails("write", undo, fault.InvalidArguments, "it is not known whether")
	r.expectWrites(0)
}

func TestAContactAttendeeIsKnownByEmailOrID(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, client := r.unasked(), r.Data().Clients[0]
	contacts := slices.DeleteFunc(slices.Clone(r.Data().Contacts), func(c *msp.Contact) bool { return c.Client != client || c.Email == "" })
	key := func(n int) object {
		return object{"email": contacts[n].Email, "client_key": object{"id": client.LifecycleID}}
	}
	id := s.ok("lm_meetings_create", object{"client": client.Name, "title": "Ours", "contact_attendee_keys": []object{key(0)}}).Get("id").Str
	for _, test := range []struct {
		edit   object
		isLost bool
		want   int
	}{
		{object{"add": key(0)}, false, 1},
		{object{"add": key(1)}, true, 2},
		{object{"remove": key(0)}, false, 1},
		{object{"add": contacts[0].ID}, false, 2},
		{object{"remove": contacts[1].ID}, false, 1},
		{object{"remove": contacts[0].Email}, false, 0},
	} {
		if test.isLost {
			r.Inject(sandbox.Fault{Method: http.MethodPut, Drop: true, Times: 1})
		}
		s.ok("lm_meetings_update", object{"id": id, "contact_attendee_keys": test.edit})
		r.Edit(func(data *msp.MSP) {
			if got := len(data.Meetings[len(data.Meetings)-1].Contacts); got != test.want {
				t.Errorf("after %v it has %d contacts, want %d", test.edit, got, test.want)
			}
		})
	}
}

func TestAnEditOfAListThatThePlanCannotKnowSendsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, edit, client := r.unasked(), r.budgeted(), r.Data().Clients[0].Name
	users := s.ok("lm_active_users_list", object{}).Get("data.#.email").Array()
	s.fails("write", batch(
		step("lm_action_items_create", object{"client": client, "title": "Ours", "assigned_user_ids": users[0].Str}),
		step("lm_action_items_update", object{"id": "{{step1.id}}", "assigned_user_keys": object{"add": users[1].Str}})), fault.InvalidArguments, "not known yet")
	s.fails("write", batch(
		step("lm_meetings_create", object{"client": client, "title": "Ours", "external_attendees": []string{"a@b.example"}}),
		step("lm_meetings_update", object{"id": "{{step1.id}}", "external_attendees": object{"add": "c@b.example"}})), fault.InvalidArguments, "Step 1 also sets")
	s.fails("write", forEach(numbers(2), edit(object{"add": cost("Cabling", 50)})), fault.InvalidArguments, "Rows 1 and 2 are identical")
	r.expectWrites(0)

	s.ok("write", batch(
		step("lm_initiatives_create", object{"client": client, "name": "Ours"}),
		step("lm_initiatives_budget_update", object{"id": "{{step1.id}}", "budget_line_items": object{"add": cost("Cabling", 50)}})))
}

func TestABlankBesideAChangeOfAnItemIsIgnored(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	edit := r.budgeted()
	receipt := r.plain().ok("write", batch(edit(object{"change": object{"label": "Switch", "cost_subunits": 150, "unit_count": nil, "item_id": "", "cost_type": ""}})))
	contains(t, receipt.Get("notes").Raw, "keeps its unit_count")
	r.expectBudget("Switch 450, Labour 200")
}

func TestAResumeDoesNotReverseALaterCorrection(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	priority := func(value string) object {
		return batch(step("lm_initiatives_priority_update", object{"id": r.Data().Initiatives[0].ID, "priority": value}))
	}
	r.colleague().ok("write", priority("Low"))
	s, undo := r.loseUnread(priority("High"))
	s.ok("write", priority("Low"))
	r.requests()
	s.fails("write", object{"resume": undo["undo"]}, fault.OutcomeUnknown)
	r.expectWrites(0)
}
