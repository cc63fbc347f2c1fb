package writes_test

import (
	"net/http"
	"strings"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

// priced is a draft quote in USD whose first line costs 100.
type priced struct {
	session
	quote *msp.Quote
}

func (r *rig) priced() priced {
	q := priced{r.unasked(), draft(r.Data())}
	q.ok("write", batch(q.currency("USD"), q.price(0, "100")))
	return q
}

func (q priced) currency(code string) object {
	return step("quoter_quotes_update", object{"quote_id": q.quote.ID, "currency_iso": code})
}

func (q priced) price(line int, amount string) object {
	section := q.quote.Sections[0]
	return step("quoter_quotes_update_line_item", object{"quote_id": q.quote.ID, "section_id": section.ID, "line_item_id": section.Lines[line].ID, "unit_price_decimal": amount})
}

func (q priced) expect(want string) {
	q.t.Helper()
	quote := q.ok("quoter_quotes_get", object{"quote_id": q.quote.ID})
	if got := quote.Get("sections.0.line_items.0.unit_price_decimal").Str + " " + quote.Get("currency_iso").Str; got != want {
		q.t.Errorf("the line costs %s, want %s", got, want)
	}
}

func TestAParentsQualifierWaitsForApproval(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	q, s := r.priced(), r.plain()
	item := q.item("TIERED", object{"pricing_scheme": "tiered_volume"})
	q.ok("quoter_item_tiers_create", object{"item_id": item, "lower_boundary": 10, "price_decimal": "20"})
	r.requests()
	for children, change := range map[string]object{
		"lines":   q.currency("CAD"),
		"tiers":   s.setItem(item, object{"recurring_interval": "annually", "price_decimal": "240"}),
		"budgets": step("lm_account_settings_update", object{"display_currency": "JPY"}),
	} {
		contains(t, s.ok("write", batch(change)).Raw, `"confirm"`, "Amounts are not converted", "keeps the amounts of its "+children)
	}
	r.expectWrites(0)
	s.ok("write", batch(q.currency("USD")))
	r.expectWrites(1)
}

func TestUndoKeepsAQuotesCurrencyAndItsLinesTogether(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	q := r.priced()
	cad, rise := q.currency("CAD"), q.price(0, "135")
	for _, c := range []struct {
		ours   []object
		theirs object
		want   string
	}{
		{[]object{cad}, nil, "100.00 USD"},
		{[]object{cad, rise}, nil, "100.00 USD"},
		{[]object{rise, cad}, nil, "100.00 USD"},
		{[]object{cad}, q.price(0, "140"), "140.00 CAD"},
		{[]object{cad, rise}, q.price(0, "140"), "140.00 CAD"},
		{[]object{cad, rise}, q.price(1, "7"), "135.00 CAD"},
		{[]object{rise, cad}, q.price(1, "8"), "135.00 CAD"},
		{[]object{rise}, q.currency("GBP"), "135.00 GBP"},
	} {
		q.ok("write", batch(q.currency("USD"), q.price(0, "100")))
		receipt := q.ok("write", batch(c.ours...))
		if c.theirs == nil {
			q.undo(receipt)
		} else {
			q.ok("write", batch(c.theirs))
			q.fails("write", object{"undo": receipt.Get("write_id").Str}, fault.InvalidArguments, "goes with")
		}
		q.expect(c.want)
	}
}

func TestAWaitingUndoOfACurrencyIsHeldBackByANewPrice(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	q := r.priced()
	receipt := q.ok("write", batch(q.currency("CAD")))
	s := r.asked(harness.Era2025, func(string) bool { q.ok("write", batch(q.price(0, "140"))); return true })
	s.Call(t, "scalepad_write", object{"undo": receipt.Get("write_id").Str})
	q.expect("140.00 CAD")
}

func TestAWaitingLineIsHeldBackIfTheCurrencyChanges(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	q, s := r.priced(), r.plain()
	for _, child := range []object{q.price(0, "120"), step(addLines, r.lineIn(q.quote.ID, q.quote.Sections[0].ID, "New", "1"))} {
		q.ok("write", batch(q.currency("USD")))
		offer := s.ok("write", forEach(numbers(1), child))
		contains(t, offer.Get("plan").Str, `its quote has currency_iso "USD"`)
		q.ok("write", batch(q.currency("GBP")))
		r.requests()
		contains(t, s.Call(t, "scalepad_write", object{"confirm": offer.Get("confirm").Str}).Text, "the currency_iso of its quote was changed")
		r.expectWrites(0)
	}
	offer := s.ok("write", batch(q.currency("CAD"), q.price(0, "135")))
	contains(t, offer.Get("plan").Str, `its quote has currency_iso "CAD"`)
	s.ok("write", object{"confirm": offer.Get("confirm").Str})
	q.expect("135.00 CAD")
}

func TestAnItemsPeriodStaysWithItsTiersAndOptionValues(t *testing.T) {
	t.Parallel()
	s := newRig(t, 3).unasked()
	for _, tools := range []string{"quoter_item_tiers", "quoter_item_option_values"} {
		item := s.item(tools, object{"pricing_scheme": "tiered_volume"})
		child := object{"item_id": item, "lower_boundary": 10, "price_decimal": "20"}
		if strings.HasSuffix(tools, "values") {
			option := s.ok("quoter_item_options_create", object{"item_id": item, "name": "Size"}).Get("id").Str
			child = object{"item_option_id": option, "name": "Large", "price_decimal": "20"}
		}
		contains(t, s.planOf(step(tools+"_create", child)), `recurring_interval "monthly")`)
		id := s.ok(tools+"_create", child).Get("id").Str
		receipt := s.ok("write", batch(s.setItem(item, object{"recurring_interval": "annually"}), s.setItem(item, object{"price_decimal": "240"})))
		s.ok(tools+"_update", object{"id": id, "price_decimal": "216"})
		s.fails("write", object{"undo": receipt.Get("write_id").Str}, fault.InvalidArguments, "tiers and option values, which someone has since changed")
	}
}

func TestABudgetIsNotRestoredIntoAnotherCurrency(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, edit := r.unasked(), r.budgeted()
	receipt := s.ok("write", batch(edit(object{"change": object{"label": "Labour", "cost_subunits": 300}})))
	r.Edit(func(data *msp.MSP) { data.Initiatives[0].Client.Currency = "CHF" })
	s.fails("write", object{"undo": receipt.Get("write_id").Str}, fault.InvalidArguments, "goes with its currency")
}

func TestAListItemsNewUnitWaitsForApproval(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, edit := r.plain(), r.budgeted()
	contains(t, s.ok("write", batch(edit(object{"change": object{"label": "Switch", "cost_type": "Fixed"}}))).Raw, `"confirm"`, "under the new cost_type")
	r.expectBudget("Switch 300, Labour 200")
	recurring := func(items any) object {
		return batch(step("lm_initiatives_recurring_update", object{"id": r.Data().Initiatives[0].ID, "recurring_line_items": items}))
	}
	r.unasked().ok("write", recurring([]object{{"label": "Care", "cost_subunits": 100, "cost_type": "Fixed", "frequency": "Monthly"}}))
	contains(t, s.ok("write", recurring(object{"change": object{"label": "Care", "frequency": "Yearly"}})).Raw, `"confirm"`, "under the new frequency")
}

func TestARowsBlankCellErasesNothingBesideAnUnchangedValue(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, edit := r.unasked(), r.budgeted()
	s.ok("write", forEach("SELECT 100 AS cost, NULL AS n", edit(object{"change": object{"label": "Switch", "cost_subunits": "{{row.cost}}", "unit_count": "{{row.n}}"}})))
	r.expectBudget("Switch 300, Labour 200")

	id := s.ok("lm_action_items_create", object{"client": r.Data().Clients[0].Name, "title": "Same", "due_at": "2027-03-01"}).Get("id").Str
	call := forEach("SELECT 'Same' AS title, NULL AS blank", step("lm_action_items_update",
		object{"id": id, "title": "{{row.title}}", "due_at": "{{row.blank}}", "assigned_user_keys": []object{{"email": "{{row.blank}}"}}}))
	contains(t, s.ok("write", call).Get("notes").Raw, "keep their values: assigned_user_keys and due_at")
}

func TestATemplatesNewBudgetModelWaitsForApproval(t *testing.T) {
	t.Parallel()
	s := newRig(t, 3).plain()
	id := s.ok("lm_initiative_templates_create", object{"initiative_template": object{"name": "Refresh", "budget_model": "flat", "action_items": []string{},
		"recurring_line_items": []object{}, "budget_line_items": []object{{"label": "PC", "cost_subunits": 100, "cost_type": "Fixed"}}}}).Get("initiative_template_id").Str
	offer := s.ok("lm_initiative_templates_update", object{"initiative_template_id": id, "initiative_template": object{"budget_model": "per_user"}})
	contains(t, offer.Raw, `"confirm"`, "under the new budget_model")
}

func TestAWaitingCurrencyIsHeldBackByANewLine(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	q, s := r.priced(), r.plain()
	offer := s.ok("write", forEach(numbers(1), q.price(0, "135"), q.currency("CAD")))
	q.ok("write", batch(step(addLines, r.lineIn(q.quote.ID, q.quote.Sections[0].ID, "New", "1"))))
	s.fails("write", object{"confirm": offer.Get("confirm").Str}, fault.NotConfirmed, "the amounts of the lines of")
	q.expect("100.00 USD")
}

// tiered makes a monthly item with two tiers, and a call that makes it annual with a row for each tier.
func (s session) tiered(code string) (item string, tiers []string, annual object) {
	item = s.item(code, object{"pricing_scheme": "tiered_volume"})
	for _, from := range []int{10, 50} {
		tiers = append(tiers, s.ok("quoter_item_tiers_create", object{"item_id": item, "lower_boundary": from, "price_decimal": "20"}).Get("id").Str)
	}
	return item, tiers, forEach("SELECT '"+tiers[0]+"' AS id UNION ALL SELECT '"+tiers[1]+"'",
		s.setItem(item, object{"recurring_interval": "annually", "price_decimal": "240"}),
		step("quoter_item_tiers_update", object{"id": "{{row.id}}", "price_decimal": "216"}))
}

func TestAWaitingFamilyIsHeldBackWhole(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	other, s := r.unasked(), r.plain()
	for _, way := range []string{"forward", "undo"} {
		for _, edit := range []string{"tier", "new", "deleted", "item", "none"} {
			item, tiers, call := other.tiered(way + edit)
			if way == "undo" {
				call = object{"undo": other.ok("write", call).Get("write_id").Str}
			}
			confirm := object{"confirm": s.ok("write", call).Get("confirm").Str}
			switch edit {
			case "tier":
				other.ok("quoter_item_tiers_update", object{"id": tiers[0], "price_decimal": "19"})
			case "new":
				other.ok("quoter_item_tiers_create", object{"item_id": item, "lower_boundary": 100, "price_decimal": "18"})
			case "deleted":
				other.ok("quoter_item_tiers_delete", object{"id": tiers[1]})
			case "item":
				other.ok("write", batch(other.setItem(item, object{"price_decimal": "7"})))
			default:
				s.ok("write", confirm)
				continue
			}
			r.requests()
			refusal := s.fails("write", confirm, fault.NotConfirmed, "after the plan read it")
			if _, writes := r.requests(); writes != 0 || strings.Contains(refusal.Raw, "disagree") {
				t.Errorf("%s, %s: %d writes were sent: %s", way, edit, writes, refusal.Raw)
			}
		}
	}
}

func TestAReceiptWarnsOfAHalfSentFamily(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	item, tiers, _ := s.tiered("HALF")
	r.Inject(sandbox.Fault{Method: http.MethodPatch, PathContains: tiers[0], Status: http.StatusUnprocessableEntity})
	contains(t, s.Call(t, "scalepad_write", batch(s.setItem(item, object{"recurring_interval": "annually", "price_decimal": "240"}),
		step("quoter_item_tiers_update", object{"id": tiers[0], "price_decimal": "216"}))).Text,
		"the recurring_interval of", "the amounts of its tiers and option values may now disagree")
}

func TestAnItemInTwoRowsIsCountedOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	item, _, _ := s.tiered("TWICE")
	offer := r.plain().ok("write", forEach(numbers(2), s.setItem(item, object{"recurring_interval": "annually"}))).Raw
	if contains(t, offer, "Amounts are not converted"); strings.Contains(offer, "the like holds") {
		t.Errorf("one item counts as two: %s", offer)
	}
}

func TestALabelInAnotherCaseOnlyFindsItsItem(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, edit := r.unasked(), r.budgeted()
	s.ok("write", batch(edit(object{"change": object{"label": "LABOUR", "cost_subunits": 250}})))
	r.expectBudget("Switch 300, Labour 250")
	erase := func(label string) string {
		return s.planOf(edit(object{"change": object{"label": label, "unit_count": nil}}))
	}
	if got, want := erase("SWITCH"), erase("Switch"); got != want {
		t.Errorf("the plan is %s, want %s", got, want)
	}
	s.ok("write", batch(edit(object{"change": object{"label": "LABOUR"}})))
	r.expectBudget("Switch 300, LABOUR 250")
}

func TestAFamilyThatCannotBeReadIsLeftToAResume(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	_, _, call := r.unasked().tiered("UNREAD")
	s := r.plain()
	id := s.ok("write", call).Get("confirm").Str
	r.Inject(sandbox.Fault{Method: http.MethodGet, PathContains: "item-option-values", Status: http.StatusUnprocessableEntity, Times: 1})
	r.requests()
	contains(t, s.Call(t, "scalepad_write", object{"confirm": id}).Text, "tiers and option values first")
	r.expectWrites(0)
	s.ok("write", object{"resume": id})
}
