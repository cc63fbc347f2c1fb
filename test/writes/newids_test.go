package writes_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
)

func (s session) category(name string, parent any) string {
	s.t.Helper()
	return s.ok("quoter_categories_create", object{"name": name, "parent_category_id": parent}).Get("id").Str
}

func (s session) expectItem(id, want string) {
	s.t.Helper()
	if got := s.ok("quoter_items_get", object{"id": id}).Get("[category,price_decimal]").Raw; got != want {
		s.t.Errorf("the item has %s, want %s", got, want)
	}
}

func TestUndoMovesItemsBackIntoACategoryThatItMakesAgain(t *testing.T) {
	t.Parallel()
	s := newRig(t, 3).unasked()
	old := s.category("Old", nil)
	var items []string
	var steps []object
	for i, move := range []object{{"category": "Hardware"}, {"category_id": s.category("New", nil)}} {
		items = append(items, s.ok("quoter_items_create", object{"name": fmt.Sprint("Ours ", i), "category_id": old, "price_decimal": "10"}).Get("id").Str)
		move["id"], move["price_decimal"] = items[i], "99"
		steps = append(steps, step("quoter_items_update", move))
	}
	undone := s.undo(s.ok("write", batch(append(steps, step("quoter_categories_delete", object{"id": old}))...)))
	for _, id := range items {
		s.expectItem(id, `["Old","10"]`)
	}
	s.undo(undone)
	s.expectItem(items[0], `["Hardware","99"]`)
}

func TestUndoMakesAChildAgainUnderItsNewParent(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	expectFamily := func(child, parent string) {
		t.Helper()
		if got := s.ok("quoter_categories_list", object{}).Get(`data.#(name=="` + child + `").parent_category`).Str; got != parent {
			t.Errorf("the parent of %s is %q, want %s", child, got, parent)
		}
	}
	remove := func(id string) object { return step("quoter_categories_delete", object{"id": id}) }
	parent := s.category("Racks", nil)
	s.undo(s.ok("write", batch(remove(s.category("Rails", parent)), remove(parent))))
	expectFamily("Rails", "Racks")

	// In separate rows, the parent's delete may be refused until the child has gone.
	parent = s.category("Desks", nil)
	rows := forEach(fmt.Sprintf("SELECT '%s' AS id UNION ALL SELECT '%s'", s.category("Legs", parent), parent), remove("{{row.id}}"))
	r.Inject(sandbox.Fault{Method: http.MethodDelete, Status: http.StatusUnprocessableEntity, Times: 1})
	s.Call(t, "scalepad_write", rows)
	s.Call(t, "scalepad_write", rows)
	id := s.ok("query", object{"sql": "SELECT write_id FROM writes WHERE row_count = 2 AND undoes IS NULL"}).Get("rows.0.0").Str
	s.ok("write", object{"resume": id})
	s.ok("write", object{"undo": id})
	expectFamily("Legs", "Desks")
}

func TestUndoLinksAGoalThatItMakesAgain(t *testing.T) {
	t.Parallel()
	for _, end := range []string{"lm_initiatives_goals", "lm_goals_initiatives"} {
		r := newRig(t, 3)
		s, initiative := r.unasked(), r.Data().Initiatives[0]
		goal := s.ok("lm_goals_create", object{"client_key": initiative.Client.LifecycleID, "title": "Ours"}).Get("id").Str
		link := object{"initiative_id": initiative.ID, "goal_id": goal}
		s.ok(end+"_attach", link)
		remade := s.undo(s.ok("write", batch(step(end+"_detach", link), step("lm_goals_delete", object{"id": goal})))).Get("steps.0.result.id").Str
		if !slices.ContainsFunc(r.Data().Links, func(link msp.Link) bool {
			return slices.Contains(link[:], remade) && slices.Contains(link[:], initiative.ID)
		}) {
			t.Errorf("%s: the goal %s is not linked", end, remade)
		}
	}
}

func TestAFailedUndoAdvisesOnlyWhatItAccepts(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	old := s.category("Old", nil)
	item := s.ok("quoter_items_create", object{"name": "Ours", "category_id": old, "price_decimal": "10"}).Get("id").Str
	receipt := s.ok("write", batch(step("quoter_items_update", object{"id": item, "category": "Hardware", "price_decimal": "99"}), step("quoter_categories_delete", object{"id": old})))
	r.Inject(sandbox.Fault{Method: http.MethodPatch, Status: http.StatusUnprocessableEntity, Times: 1})
	failure := s.fails("write", undoOf(receipt), fault.Rejected, "resume")
	lacks(t, failure.Raw, "mended", "Mend")
	r.unasked().ok("write", object{"resume": failure.Get("details.resume").Str})
	s.expectItem(item, `["Old","10"]`)
}

func TestUndoSendsNoIDThatALaterWriteDeleted(t *testing.T) {
	t.Parallel()
	s := newRig(t, 3).unasked()
	old := s.category("Old", nil)
	item := s.ok("quoter_items_create", object{"name": "Ours", "category_id": old, "price_decimal": "10"}).Get("id").Str
	moved := s.ok("quoter_items_update", object{"id": item, "category_id": s.category("New", nil), "price_decimal": "99"})
	s.undo(s.ok("quoter_categories_delete", object{"id": old}))
	contains(t, s.undo(moved).Raw, "its old category_id was deleted by a later write")
	s.expectItem(item, `["New","10"]`)
}
