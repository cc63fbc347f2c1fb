package writes_test

import (
	"strings"
	"testing"

	"scalepad-mcp/internal/fault"
)

func TestANameIsRestoredThroughItsID(t *testing.T) {
	t.Parallel()
	s := newRig(t, 3).unasked()
	category := func(name string, parent any) string {
		return s.ok("quoter_categories_create", object{"name": name, "parent_category_id": parent}).Get("id").Str
	}
	category("Accessories", category("Desks", nil))
	second := category("Accessories", category("Racks", nil))
	other := category("Other", nil)
	item := s.ok("quoter_items_create", object{"name": "Rail kit", "category_id": second}).Get("id").Str
	child := category("Rails", second)
	byName := func(name string) object { return step("quoter_items_update", object{"id": item, "category": name}) }
	byID := step("quoter_items_update", object{"id": item, "category_id": other})
	for name, call := range map[string]object{
		"another name":       batch(byName("Desks")),
		"two names":          batch(byName("Desks"), byName("Racks")),
		"a name, then an id": batch(byName("Desks"), byID),
		"an id, then a name": batch(byID, byName("Desks")),
		"a parent":           batch(step("quoter_categories_update", object{"id": child, "parent_category": "Desks"})),
	} {
		if undone := s.undo(s.ok("write", call)); undone.Get("notes").Exists() {
			t.Errorf("%s: the undo says %s", name, undone.Get("notes").Raw)
		}
		got, parent := s.ok("quoter_items_get", object{"id": item}).Get("category_id").Str, s.ok("quoter_categories_get", object{"id": child}).Get("parent_category_id").Str
		if got != second || parent != second {
			t.Fatalf("%s: the category is %s and the parent %s, want %s", name, got, parent, second)
		}
	}

	receipt := s.ok("write", batch(byName("Desks")))
	s.ok("quoter_items_update", object{"id": item, "category_id": category("Desks", other)})
	s.fails("write", object{"undo": receipt.Get("write_id").Str}, fault.InvalidArguments, "since changed its category")
}

func TestAFieldThatCannotBeClearedAgainHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, quoter := r.unasked(), r.Data().Quoter
	id := s.ok("quoter_items_create", object{"name": "Rail kit", "category_id": quoter["categories"][0]["id"], "price_decimal": "50"}).Get("id").Str
	update := step("quoter_items_update", object{"id": id, "manufacturer": quoter["manufacturers"][0]["name"], "price_decimal": "70"})
	contains(t, s.planOf(update), "This can be undone, apart from manufacturer.")
	contains(t, s.undo(s.ok("write", batch(update))).Raw, "its manufacturer cannot be cleared again")
	if got := s.ok("quoter_items_get", object{"id": id}).Get("price_decimal").Str; got != "50" {
		t.Errorf("the price is %s, want 50", got)
	}
}

func TestAMemberOfAnObjectIsErasedByNullAndByUndo(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, id := r.unasked(), r.Data().Quoter["contacts"][0]["id"]
	address := func(members object) object {
		return step("quoter_contacts_update", object{"id": id, "billing_address": members})
	}
	expect := func(want string) {
		t.Helper()
		held := s.ok("quoter_contacts_get", object{"id": id}).Get("billing_address")
		if got := strings.Join([]string{held.Get("address_line_1").Str, held.Get("address_line_2").Str, held.Get("city").Str}, "|"); got != want {
			t.Errorf("the address is %s, want %s", got, want)
		}
	}
	s.ok("write", batch(address(object{"address_line_1": "1 Dock", "city": "Hull"})))
	s.undo(s.ok("write", batch(address(object{"address_line_1": "9 Quay", "address_line_2": "Suite 4"}))))
	expect("1 Dock||Hull")

	s.ok("write", batch(address(object{"address_line_2": "Suite 4"})))
	for want, members := range map[string]object{
		"9 Quay||Hull": {"address_line_1": "9 Quay", "address_line_2": nil, "city": ""},
		"1 Dock||Hull": {"address_line_2": nil},
	} {
		contains(t, s.planOf(address(members)), "Erases part of billing_address in 1 record.", `removes {address_line_2: "Suite 4"}`)
		receipt := s.ok("write", batch(address(members)))
		expect(want)
		s.undo(receipt)
		expect("1 Dock|Suite 4|Hull")
	}
}

func TestARenameThatOnlyTrimsIsUndone(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	id := s.ok("lm_initiatives_create", object{"client_key": object{"id": r.Data().Clients[0].LifecycleID}, "name": "Backups "}).Get("id").Str
	s.undo(s.ok("lm_initiatives_update", object{"id": id, "name": "Backups"}))
	contains(t, s.ok("lm_initiatives_get", object{"id": id}).Raw, `"name":"Backups "`)
}

func TestANullMemberAloneLeavesTheRestOfItsObject(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, id := r.unasked(), r.Data().Initiatives[0].ID
	s.ok("lm_initiatives_update", object{"id": id, "estimated_hours": object{"minimum": 4, "maximum": 8}})
	s.ok("lm_initiatives_update", object{"id": id, "estimated_hours": object{"maximum": nil}})
	if hours := s.ok("lm_initiatives_get", object{"id": id}).Get("initiative.estimated_hours"); hours.Get("minimum").Int() != 4 || hours.Get("maximum").Int() == 8 {
		t.Errorf("the estimate is %s, want only the minimum of 4", hours.Raw)
	}
}

func TestARepeatedUndoSaysThatItDidNotLookAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, first, second := r.unasked(), r.Data().Initiatives[0], r.Data().Initiatives[1]
	rename := func(id, name string) object { return step("lm_initiatives_update", object{"id": id, "name": name}) }
	old := second.Name
	ours := s.ok("write", batch(rename(first.ID, "A"), rename(second.ID, "B")))
	theirs := s.ok("write", batch(rename(second.ID, "C")))
	s.undo(ours)
	s.undo(theirs)
	contains(t, s.undo(ours).Get("notes.0").Str, "result of the earlier undo", `To look again, add "again": true`)
	if s.ok("write", object{"undo": ours.Get("write_id").Str, "again": true}); second.Name != old {
		t.Errorf("the name is %q, want %q", second.Name, old)
	}
}
