package writes_test

import (
	"fmt"
	"net/http"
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
		{object{"change": object{"label": "switch", "cost_subunits": 150}}, "switch 450, Labour 200", "1.50"},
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
