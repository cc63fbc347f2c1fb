package writes_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
)

func confirm(offer gjson.Result) object { return object{"confirm": offer.Get("confirm").Str} }

func (r *rig) giveBudget(initiative *msp.Initiative, label string) {
	r.Edit(func(*msp.MSP) {
		initiative.Budget = append(initiative.Budget, msp.BudgetLine{ID: label, Label: label, Cents: 5, CostType: "Fixed"})
	})
}

func TestEveryStepOnARecordIsCheckedAfterAWait(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s := r.plain()
	for i, last := range []func(id string) object{
		func(id string) object { return step("lm_initiatives_budget_update", budget(id)) },
		func(id string) object { return step("lm_initiatives_delete", object{"id": id}) },
	} {
		initiative := r.Data().Initiatives[i]
		rename := func(name string) object {
			return step("lm_initiatives_update", object{"id": initiative.ID, "name": name})
		}
		write := batch(rename("First"), rename("Second"), last(initiative.ID))
		r.giveBudget(initiative, "Old")
		offer := s.ok("write", write)
		r.giveBudget(initiative, "Theirs")
		s.fails("write", confirm(offer), fault.NotConfirmed, "was changed")
		r.expectWrites(0)
		s.ok("write", confirm(s.ok("write", write)))
		r.expectWrites(3)
	}
}

func TestADeleteLeavesARecordThatGainedSomethingDuringTheWait(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, other, goal, quote := r.plain(), r.unasked(), r.Data().Goals[0], draft(r.Data())
	for want, test := range map[string]struct{ ours, theirs object }{
		"comments (1)": {step("lm_goals_delete", object{"id": goal.ID}), comment("Goal", goal.ID)},
		"lines (1)": {step("quoter_quotes_delete", object{"quote_id": quote.ID}), step("quoter_quotes_create_section_line_item", object{
			"quote_id": quote.ID, "section_id": quote.Sections[0].ID,
			"items": object{"name": "Theirs", "category": r.Data().Quoter["categories"][0]["id"], "quantity_decimal": "2", "unit_price_decimal": "5"},
		})},
	} {
		offer := s.ok("write", batch(test.ours))
		other.ok("write", batch(test.theirs))
		s.fails("write", confirm(offer), fault.NotConfirmed, want)
		r.expectWrites(1)
		s.ok("write", confirm(s.ok("write", batch(test.ours))))
		r.expectWrites(1)
	}
}

func TestADeleteOfManyForGoodDoesNotRelyOnTheListsDates(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, model := r.plain(), draft(r.Data())
	var quotes []*msp.Quote
	var ids []string
	r.Edit(func(data *msp.MSP) {
		for n := range 25 {
			quote := new(*model)
			quote.ID, quote.UUID, quote.Number = data.QuoterID("quot"), data.NewID(), fmt.Sprint(90000+n)
			quotes, ids, data.Quotes = append(quotes, quote), append(ids, quote.ID), append(data.Quotes, quote)
		}
	})
	offer := s.ok("write", forEach("SELECT value AS id FROM json_each('"+encode(ids)+"')", step("quoter_quotes_delete", object{"quote_id": "{{row.id}}"})))
	r.Edit(func(*msp.MSP) {
		quotes[23].Notes = "Keep this"
		quotes[24].Sections = append(slices.Clip(model.Sections), &msp.Section{Record: msp.Record{ID: "theirs"}, Name: "Theirs"})
	})
	s.fails("write", confirm(offer), fault.NotConfirmed, `"changed":2`, `"done":23`)
}

func TestADeleteThatIsSentAgainLeavesWorkDoneSince(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s := r.plain()
	for i, status := range []int{http.StatusConflict, http.StatusBadGateway} {
		for n, edited := range []bool{false, true} {
			initiative := r.Data().Initiatives[2*i+n]
			offer := s.ok("lm_initiatives_delete", object{"id": initiative.ID})
			mend := r.Inject(sandbox.Fault{Method: http.MethodDelete, Status: status})
			s.Call(t, "scalepad_write", confirm(offer))
			if mend(); edited {
				r.giveBudget(initiative, "Theirs")
			}
			result := s.Call(t, "scalepad_write", object{"resume": offer.Get("confirm").Str})
			if slices.Contains(r.Data().Initiatives, initiative) != edited {
				t.Errorf("after %d, edited %v: %s", status, edited, result.Text)
			}
		}
	}
}

func TestAResumeAppliesNoTemplateOverSomeonesBudget(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.plain()
	for _, edited := range []bool{false, true} {
		write := batch(step("lm_initiatives_create", object{"client_key": r.Data().Clients[0].LifecycleID, "name": fmt.Sprint(edited)}),
			step("lm_initiatives_template_apply", object{"initiative_id": "{{step1.id}}", "initiative_template_id": "t1"}))
		mend := r.Inject(sandbox.Fault{PathContains: "/apply", Status: http.StatusConflict})
		s.fails("write", write, fault.Rejected)
		mend()
		if r.requests(); edited {
			r.giveBudget(r.newest(), "Theirs")
			s.fails("write", write, fault.NotConfirmed, "line_items")
			r.expectWrites(0)
		} else {
			s.ok("write", write)
			r.expectWrites(1)
		}
	}
}

func TestUndoLeavesACustomFieldThatSomeoneHasFilledIn(t *testing.T) {
	t.Parallel()
	for field, want := range map[string]string{"f1": "since added values on devices (1)", "f2": "Delete custom field"} {
		r := newRig(t, 2)
		r.answer("POST /app/v1/assets/hardware/custom-fields", `{"hardware_custom_field_id":"f1"}`)
		r.answer("GET /app/v1/assets/hardware/custom-fields", `{"data":[{"hardware_custom_field_id":"f1","name":"Tag","type":"Text"}]}`)
		r.answer("GET /app/v1/assets/hardware", `{"data":[{"id":"d0","custom_fields":null},
			{"id":"d1","custom_fields":[{"type":"Text","text_value":"Ours","hardware_custom_field_id":"f1"}]},
			{"id":"d2","custom_fields":[{"type":"Text","text_value":"A-17","hardware_custom_field_id":"`+field+`"}]}]}`)
		s := r.unasked()
		made := s.ok("write", batch(step("lm_hardware_custom_fields_create", object{"name": "Tag", "type": "Text"}),
			step("lm_hardware_custom_fields_values_assign", object{"hardware_custom_field_id": "{{step1.hardware_custom_field_id}}",
				"hardware_keys": "d1", "value": object{"type": "Text", "text_value": "Ours"}})))
		contains(t, s.Call(t, "scalepad_write", object{"undo": made.Get("write_id").Str, "dry_run": true}).Text, want)
	}
}

func TestADeleteLeavesARecordThatLostSomethingDuringTheWait(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, other := r.plain(), r.unasked()
	for name, remove := range map[string]func(*msp.Quote){
		"notes": func(quote *msp.Quote) { quote.Notes = "" },
		"line":  func(quote *msp.Quote) { section := lastOf(quote.Sections); section.Lines = section.Lines[:1] },
	} {
		other.ok("write", r.wholeQuote(name))
		quote := r.quoteNamed(name)
		other.ok("write", batch(r.addLine(quote.ID, lastOf(quote.Sections).ID)))
		r.Edit(func(*msp.MSP) { quote.Notes = "Old" })
		write := batch(step("quoter_quotes_delete", object{"quote_id": quote.ID}))
		offer := s.ok("write", write)
		r.Edit(func(*msp.MSP) { remove(quote) })
		r.requests()
		s.fails("write", confirm(offer), fault.NotConfirmed, "was changed")
		r.expectWrites(0)
		s.ok("write", confirm(s.ok("write", write)))
	}
}

func TestLinkedRecordsAreDeletedByOneWrite(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, other, client := r.plain(), r.unasked(), r.Data().Clients[0].LifecycleID
	task := other.ok("lm_action_items_create", object{"title": "Ours", "client_key": client}).Get("id").Str
	initiative := other.ok("lm_initiatives_create", object{"name": "Ours", "client_key": client}).Get("id").Str
	other.ok("lm_initiatives_action_items_attach", object{"initiative_id": initiative, "action_item_id": task})
	s.ok("write", confirm(s.ok("write", batch(step("lm_initiatives_delete", object{"id": initiative}), step("lm_action_items_delete", object{"id": task})))))
}
