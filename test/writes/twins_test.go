package writes_test

import (
	"testing"

	"scalepad-mcp/internal/fault"
)

func TestANameBesideAnIDFieldIsResolved(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	first, second := s.category("Parts", s.category("Desks", nil)), s.category("Parts", s.category("Racks", nil))
	item, child := s.ok("quoter_items_create", object{"name": "Ours", "category_id": second}).Get("id").Str, s.category("Rails", second)
	expect := func(got, want string) {
		t.Helper()
		if got != want {
			t.Errorf("the id is %s, want %s", got, want)
		}
	}
	expect(s.ok("quoter_items_update", object{"id": item, "category": "Parts", "price_decimal": "12"}).Get("category_id").Str, second)
	expect(s.ok("quoter_categories_update", object{"id": child, "parent_category": "parts"}).Get("parent_category_id").Str, second)
	expect(s.ok("quoter_items_update", object{"id": item, "category": first}).Get("category_id").Str, first)

	s.ok("write", batch(step("quoter_categories_create", object{"name": "Cables"}), step("quoter_items_update", object{"id": item, "category": "Cables"})))
	r.requests()
	s.fails("quoter_items_update", object{"id": item, "category": "Parts"}, fault.InvalidArguments, first, second, "Desks", "Racks")
	s.fails("quoter_categories_create", object{"name": "Screws", "parent_category": "Parts"}, fault.InvalidArguments, "Desks", "Racks")
	contains(t, s.ok("write", object{"dry_run": true, "steps": []object{step("quoter_items_update", object{"id": item, "manufacturer": "Nobody"})}}).Raw, "No manufacturer is called")
	s.fails("write", batch(step("quoter_categories_create", object{"name": "Desks"}), step("quoter_items_update", object{"id": item, "category": "Desks"})),
		fault.InvalidArguments, "{{step1.id}}")
	r.expectWrites(0)
}
