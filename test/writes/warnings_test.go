package writes_test

import (
	"fmt"
	"strings"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox/msp"
)

func lacks(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if strings.Contains(text, word) {
			t.Errorf("%q is in:\n%.3000s", word, text)
		}
	}
}

func TestAHeadlineCountsRecordsAndNotSteps(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, quote := r.unasked(), draft(r.Data())
	rename := func(name string) object {
		return step("quoter_quotes_sections_update", object{"quote_id": quote.ID, "section_id": "{{step1.sections.-1.id}}", "name": name})
	}
	contains(t, s.planOf(step("quoter_quotes_create_section", object{"quote_id": quote.ID, "items": []object{{"name": "Ours"}}}), rename("A"), rename("B")),
		"change 1 quote section.")

	initiative := r.Data().Initiatives[0].ID
	apply := func(template string) object {
		return step("lm_initiatives_template_apply", object{"initiative_id": initiative, "initiative_template_id": template})
	}
	contains(t, s.planOf(apply("t1"), apply("t2")), "action items in 1 record.")
}

func TestAPlanNamesTheAgreementOfAnItemOrAComment(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	r.answer("GET /cs/v1/agreements/a1", `{"agreement":{"id":"a1","name":"Fibre","line_items":[{"agreement_item_id":"i1","name":"Line rental"}]}}`)
	contains(t, r.unasked().planOf(step("lm_agreements_items_delete", object{"agreement_id": "a1", "agreement_item_id": "i1"})), `agreement_id: "Fibre"`)
	contains(t, r.unasked().planOf(comment("Agreement", "a1")), `entity_id: "Fibre"`)
}

func TestAPlanDoesNotWarnOfANoteThatAnEarlierStepMoves(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	from, to := r.Data().Meetings[0].ID, r.Data().Meetings[1].ID
	r.answer("GET /cs/v1/meetings/"+from+"/notes", `{"data":[{"note_id":"old","title":"Minutes"}]}`)
	r.answer("GET /cs/v1/notes/old", `{"note_id":"old","title":"Minutes","linked_item":{"id":"`+from+`","title":"Kickoff"}}`)
	attach := func(meeting, note string) object {
		return step("lm_meetings_notes_attach", object{"meeting_id": meeting, "note_id": note})
	}
	const warning = `may replace the meeting's link to its note "Minutes"`
	s := r.plain()
	contains(t, s.planOf(attach(from, "new"), attach(to, "old")), warning)
	lacks(t, s.planOf(attach(to, "old"), attach(from, "new")), warning)
	lacks(t, s.planOf(step("lm_notes_delete", object{"id": "old"}), attach(from, "new")), warning)
}

func TestADeleteDoesNotCountWhatAnEarlierStepMovesAway(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, other, goal, initiatives := r.plain(), r.unasked(), r.Data().Goals[0], r.Data().Initiatives
	r.Edit(func(data *msp.MSP) { data.Links = []msp.Link{{goal.ID, initiatives[0].ID}} })
	write := batch(step("lm_initiatives_goals_detach", object{"initiative_id": initiatives[0].ID, "goal_id": goal.ID}), step("lm_goals_delete", object{"id": goal.ID}))
	offer := s.ok("write", write)
	lacks(t, offer.Get("plan").Str, "unlinked with it")
	r.Edit(func(data *msp.MSP) { data.Links = append(data.Links, msp.Link{goal.ID, initiatives[1].ID}) })
	s.fails("write", confirm(offer), fault.NotConfirmed, "initiatives (1)")

	for _, move := range []object{{"category_id": r.Data().Quoter["categories"][0]["id"]}, {"category": "Hardware"}} {
		category := other.ok("quoter_categories_create", object{"name": "Old"}).Get("id").Str
		move["id"] = other.ok("quoter_items_create", object{"name": "Ours", "category_id": category}).Get("id").Str
		remove := step("quoter_categories_delete", object{"id": category})
		contains(t, s.planOf(remove), "items (1)")
		offer = s.ok("write", batch(step("quoter_items_update", move), remove))
		lacks(t, offer.Get("plan").Str, "unlinked with it")
		s.ok("write", confirm(offer))
	}
}

func TestADeletesPlanSaysWhatIsNotCheckedAfterTheWait(t *testing.T) {
	t.Parallel()
	for n, want := range map[int][]string{
		3:  nil,
		6:  {"in 6 records, newly added action items, ", "comments"},
		21: {"in 21 records, newly added action items, ", "in 21 records, an edit that moves neither the listed values nor the edit date"},
	} {
		r := newRig(t, 3)
		ids := r.unasked().ok("write", r.creates("Old", n)).Get("created")
		plan := r.plain().ok("write", forEach("SELECT value AS id FROM json_each('"+ids.Raw+"')", step("lm_initiatives_delete", object{"id": "{{row.id}}"}))).Get("plan").Str
		_, warning, warns := strings.Cut(plan, "Not checked again after approval")
		if contains(t, warning, want...); warns != (want != nil) || strings.Contains(warning, "edit date") != (n > 20) {
			t.Error(n, plan)
		}
	}
}

func TestAnItemsCategoryMayBeGivenByNameAlone(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	s.fails("quoter_items_create", object{"name": "Ours", "category": "No such thing"}, fault.NotFound, "No category")
	r.expectWrites(0)
	category := r.Data().Quoter["categories"][1]
	made := s.ok("quoter_items_create", object{"name": "Ours", "category": strings.ToLower(fmt.Sprint(category["name"]))})
	if got := made.Get("category_id").Str; got != category["id"] {
		t.Errorf("the category is %s, want %s", got, category["id"])
	}
}

func TestAPlanSaysIntoWhichCurrencyAPriceIsCopied(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, existing := r.unasked(), draft(r.Data())
	name, _, client := r.firstContact()
	quote, line := object{"client": client, "contact": name, "template_id": "Standard quote"}, object{"item": "MW-FW60", "quantity_decimal": 1}
	planOf := func(line object) string { return s.planOf(quoteOf(quote, line)["steps"].([]object)...) }
	lacks(t, planOf(line), "exchange rate")
	quote["currency_iso"] = "JPY"
	contains(t, planOf(line), "as amounts in JPY, with no exchange rate")
	lacks(t, planOf(object{"item": "MW-FW60", "quantity_decimal": 1, "unit_price_decimal": 200000, "unit_cost_decimal": 150000}), "exchange rate")

	r.Edit(func(*msp.MSP) { existing.Currency = "EUR" })
	add := object{"quote_id": existing.ID, "section_id": existing.Sections[0].ID, "items": []object{line}}
	contains(t, s.planOf(step("quoter_quotes_update", object{"quote_id": existing.ID, "currency_iso": "GBP"}), step("quoter_quotes_create_section_line_item", add)), "as amounts in GBP")
	contains(t, s.ok("quoter_quotes_create_section_line_item", add).Raw, "as amounts in EUR")
}
