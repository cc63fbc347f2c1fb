package writes_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

// update changes one field of one of the sandbox's records.
type update struct {
	tool      string
	record    any
	arguments object
	changes   string // the start of the paths in the record that may differ
}

// updates has each update that the sandbox keeps, on records chosen by pick.
func updates(data *msp.MSP, pick func(n int) int, text string) []update {
	initiative, goal, meeting := choose(pick, data.Initiatives), choose(pick, data.Goals), choose(pick, data.Meetings)
	task, note, device := choose(pick, data.ActionItems), choose(pick, data.Notes), choose(pick, data.Clients[0].Devices)
	agreement := choose(pick, slices.DeleteFunc(slices.Clone(data.Agreements), func(a *msp.Agreement) bool { return a.Contract != nil }))
	cm, user, n := complianceClient(data), data.NewID(), 2+pick(900)
	risk, action, quote := choose(pick, cm.Risks), choose(pick, cm.Actions), draft(data)
	section, line := quote.Sections[0], quote.Sections[0].Lines[0]
	for _, member := range data.Members {
		if member != initiative.Owner {
			user = member.UserID
		}
	}
	other := func(held string, a, b string) string { return map[bool]string{true: b, false: a}[held == a] }
	cost := object{"label": text, "cost_subunits": n, "cost_type": "Fixed"}
	all := []update{
		{"lm_initiatives_update", initiative, object{"id": initiative.ID, "name": text}, ".Name"},
		{"lm_initiatives_update", initiative, object{"id": initiative.ID, "executive_summary_json": text}, ".Summary"},
		{"lm_initiatives_status_update", initiative, object{"id": initiative.ID, "status": other(initiative.Status, "OnHold", "Approved")}, ".Status"},
		{"lm_initiatives_priority_update", initiative, object{"id": initiative.ID, "priority": other(initiative.Priority, "High", "Low")}, ".Priority"},
		{"lm_initiatives_assigned_user_update", initiative, object{"initiative_id": initiative.ID, "assigned_user_id": user}, ".Owner"},
		{"lm_initiatives_schedule_update", initiative, object{"id": initiative.ID, "fiscal_quarter": object{"year": 2100 + n, "quarter": 2}}, ".Schedule"},
		{"lm_initiatives_budget_update", initiative, object{"id": initiative.ID, "budget_line_items": []any{cost}}, ".Budget"},
		{"lm_initiatives_recurring_update", initiative, object{"id": initiative.ID, "recurring_line_items": []any{object{"label": text, "cost_subunits": n, "cost_type": "Fixed", "frequency": "Monthly"}}}, ".Recurring"},
		{"lm_goals_update", goal, object{"id": goal.ID, "title": text}, ".Title"},
		{"lm_goals_status_update", goal, object{"id": goal.ID, "status": other(goal.Status, "AtRisk", "OnHold")}, ".Status"},
		{"lm_goals_schedule_update", goal, object{"id": goal.ID, "target_period": object{"type": "PeriodYear", "year": 2100 + n}}, ".Year .Half .Quarter"},
		{"lm_meetings_update", meeting, object{"id": meeting.ID, "agenda_json": text}, ".Agenda"},
		{"lm_meetings_update_v2", meeting, object{"id": meeting.ID, "ends_at": meeting.EndsAt.Add(time.Hour)}, ".EndsAt"},
		{"lm_meetings_completion_status_update", meeting, object{"id": meeting.ID, "is_completed": !meeting.Complete}, ".Complete"},
		{"lm_action_items_update", task, object{"id": task.ID, "title": text}, ".Title"},
		{"lm_action_items_update", task, object{"id": task.ID, "due_at": "2031-03-15"}, ".DueAt"},
		{"lm_action_items_pin_update", task, object{"id": task.ID, "is_pinned": !task.Pinned}, ".Pinned"},
		{"lm_action_items_completion_status_update", task, object{"id": task.ID, "is_completed": task.CompletedAt.IsZero()}, ".CompletedAt"},
		{"lm_notes_update", note, object{"id": note.ID, "title": text}, ".Title"},
		{"lm_notes_update", note, object{"id": note.ID, "description_json": text}, ".Text"},
		{"lm_notes_archive_status_update", note, object{"id": note.ID, "is_archived": !note.Archived}, ".Archived"},
		{"lm_agreements_update", agreement, object{"agreement_id": agreement.ID, "title": text}, ".Name"},
		{"lm_agreements_hidden_status_update", agreement, object{"agreement_id": agreement.ID, "is_hidden": !agreement.Hidden}, ".Hidden"},
		{"lm_hardware_overrides_update", device, object{"hardware_asset_id": device.ID, "warranty_expiry_date": "2040-01-31"}, ".WarrantyEndsAt"},
		{"lm_hardware_overrides_update", device, object{"hardware_asset_id": device.ID, "replacement_due_date": "2041-01-31"}, ".ReplacementDueAt"},
		{"lm_hardware_visibility_update", device, object{"hardware_keys": device.ID, "is_hidden": !device.Hidden}, ".Hidden"},
		{"cm_risks_update", risk, object{"client_id": cm.ClientID, "risk_id": risk.ID, "title": text}, ".Entry.Title"},
		{"cm_action_items_update", action, object{"client_id": cm.ClientID, "action_item_id": action.ID, "corrective_action": text}, ".Action"},
		{"quoter_quotes_update", quote, object{"quote_id": quote.ID, "name": text}, ".Name"},
		{"quoter_quotes_sections_update", section, object{"quote_id": quote.ID, "section_id": section.ID, "name": text}, ".Name"},
		{"quoter_quotes_update_line_item", line, object{"quote_id": quote.ID, "section_id": section.ID, "line_item_id": line.ID, "unit_price_decimal": fmt.Sprint(n, ".25")}, ".PriceCents"},
	}
	for _, kind := range []string{"categories", "item-groups", "item-option-values", "item-options", "items", "manufacturers", "suppliers"} {
		row := choose(pick, data.Quoter[kind])
		all = append(all, update{"quoter_" + strings.ReplaceAll(kind, "-", "_") + "_update", row, object{"id": row["id"], "name": text}, ".name"})
	}
	tier := choose(pick, data.Quoter["item-tiers"])
	return append(all, update{"quoter_item_tiers_update", tier, object{"id": tier["id"], "price_decimal": fmt.Sprint(n, ".25")}, ".price_decimal"})
}

// withoutUndo has the other updates that the sandbox keeps, whose old values ScalePad may not give.
func withoutUndo(data *msp.MSP) []update {
	cm, device, contact, buyer := complianceClient(data), data.Devices[0], data.Contacts[0], data.Quoter["contacts"][0]
	return []update{
		{"lm_hardware_replacement_cost_update", device, object{"hardware_keys": device.ID, "cost": 77}, ".ReplacementCost"},
		{"lm_contacts_hidden_status_update", contact, object{"contact_id": contact.ID, "is_hidden": true}, ".Hidden"},
		{"cm_controls_update", cm.Controls[0], object{"client_id": cm.ClientID, "control_id": cm.Controls[0].ID, "name": "New"}, ".Title"},
		{"cm_evidence_update", cm.Evidence[0], object{"client_id": cm.ClientID, "evidence_id": cm.Evidence[0].ID, "title": "New"}, ".Title"},
		{"cm_policies_update", cm.Policies[0], object{"client_id": cm.ClientID, "policy_id": cm.Policies[0].ID, "title": "New"}, ".Title"},
		{"quoter_contacts_update", buyer, object{"id": buyer["id"], "title": "New"}, ".title"},
	}
}

// variedRig has some agreements that were entered by hand, as only those can be made again.
func variedRig(t *testing.T) *rig {
	r := newRig(t, 15)
	r.Edit(func(data *msp.MSP) {
		for i, agreement := range data.Agreements[:4] {
			agreement.Contract, agreement.Category, agreement.Description, agreement.Impact, agreement.SeatCents = nil, "Lease", "Third floor", "High", 250
			agreement.Devices, agreement.Hidden, agreement.NotifyDays = agreement.Client.Devices[:i], i == 1, 45
		}
	})
	return r
}

func choose[T any](pick func(int) int, from []T) T { return from[pick(len(from))] }

func draft(data *msp.MSP) *msp.Quote {
	return data.Quotes[slices.IndexFunc(data.Quotes, func(q *msp.Quote) bool { return q.Stage == "draft" && !q.Superseded && len(q.Sections) > 0 })]
}

func TestEveryUpdateChangesOnlyItsField(t *testing.T) {
	t.Parallel()
	r := variedRig(t)
	s := r.unasked()
	values := func(record any) map[string]string {
		if contact, isContact := record.(*msp.Contact); isContact {
			return valuesOf(*contact)
		}
		return valuesOf(record)
	}
	for i := range slices.Concat(updates(r.Data(), func(int) int { return 0 }, ""), withoutUndo(r.Data())) {
		u := slices.Concat(updates(r.Data(), func(int) int { return 0 }, fmt.Sprint("Text ", i)), withoutUndo(r.Data()))[i]
		before := values(u.record)
		s.ok(u.tool, u.arguments)
		after, changed := values(u.record), false
		for path := range merge(before, after) {
			if before[path] == after[path] {
				continue
			}
			if changed = true; !slices.ContainsFunc(strings.Fields(u.changes), func(start string) bool { return strings.HasPrefix(path, start) }) {
				t.Errorf("%s %v changed %s from %s to %s", u.tool, u.arguments, path, before[path], after[path])
			}
		}
		if !changed {
			t.Errorf("%s %v changed nothing", u.tool, u.arguments)
		}
	}
}

func merge(a, b map[string]string) map[string]string {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return both
}

// others has creates and links.
func others(data *msp.MSP, pick func(n int) int, text string) (all []object) {
	initiative, cm, quote := choose(pick, data.Initiatives), complianceClient(data), draft(data)
	client, device, goal := initiative.Client.LifecycleID, choose(pick, initiative.Client.Devices), choose(pick, data.Goals)
	category := data.Quoter["categories"][0]["id"]
	assets := object{"initiative_id": initiative.ID, "hardware_keys": []string{device.ID, initiative.Client.Devices[0].ID}}
	all = []object{
		step("lm_goals_create", object{"client_key": client, "title": text, "description": text}),
		step("lm_meetings_create", object{"client_key": client, "title": text}),
		step("lm_action_items_create", object{"client_key": client, "title": text, "assigned_user_ids": data.Members[0].Email}),
		step("lm_notes_create", object{"client_key": client, "description_json": text}),
		step("cm_risks_create", object{"client_id": cm.ClientID, "name": text}),
		step("cm_action_items_create", object{"client_id": cm.ClientID, "weakness_name": text, "priority": "High", "currency": "USD"}),
		step("quoter_items_create", object{"name": text, "category_id": category, "price_decimal": "10"}),
		step("quoter_quotes_create_section", object{"quote_id": quote.ID, "items": []object{{"name": text}, {"name": text + " too"}}}),
		step("quoter_quotes_create_section_line_item", object{"quote_id": quote.ID, "section_id": quote.Sections[0].ID,
			"items": object{"name": text, "category": category, "quantity_decimal": "2", "unit_price_decimal": "5"}}),
		step("quoter_quotes_create", object{"name": text, "template_id": quote.TemplateID, "contact": object{"email": data.Quoter["contacts"][0]["billing_email"], "client_name": "A client"}}),
		step("lm_initiatives_assets_attach", assets), step("lm_initiatives_assets_detach", assets),
		step("lm_initiatives_archive", object{"initiative_id": initiative.ID}), step("lm_goals_restore", object{"goal_id": goal.ID}),
		step("lm_initiatives_goals_attach", object{"initiative_id": initiative.ID, "goal_id": goal.ID}),
		step("lm_meetings_user_attendees_add", object{"id": choose(pick, data.Meetings).ID, "user_keys": choose(pick, data.Members).Email}),
	}
	for _, link := range data.Links {
		if i := slices.IndexFunc(data.Initiatives, func(i *msp.Initiative) bool { return slices.Contains(link[:], i.ID) }); i >= 0 && slices.Contains(link[:], goal.ID) {
			all = append(all, step("lm_goals_initiatives_detach", object{"goal_id": goal.ID, "initiative_id": data.Initiatives[i].ID}))
		}
	}
	return all
}

func deletes(data *msp.MSP, pick func(n int) int) (all []object) {
	cm := complianceClient(data)
	for tool, id := range map[string]string{
		"initiatives": choose(pick, data.Initiatives).ID, "goals": choose(pick, data.Goals).ID, "meetings": choose(pick, data.Meetings).ID,
		"action_items": choose(pick, data.ActionItems).ID, "notes": choose(pick, data.Notes).ID,
	} {
		all = append(all, step("lm_"+tool+"_delete", object{"id": id}))
	}
	slices.SortFunc(all, func(a, b object) int { return strings.Compare(encode(a), encode(b)) })
	var manual []string
	for _, agreement := range data.Agreements {
		if agreement.Contract == nil && len(manual) < 2 {
			manual = append(manual, agreement.ID)
		}
	}
	return append(all, step("lm_agreements_bulk_delete", object{"agreement_ids": manual}),
		step("cm_risks_delete", object{"client_id": cm.ClientID, "risk_id": choose(pick, cm.Risks).ID}),
		step("quoter_item_tiers_delete", object{"id": choose(pick, data.Quoter["item-tiers"])["id"]}),
		step("quoter_item_option_values_delete", object{"id": choose(pick, data.Quoter["item-option-values"])["id"]}))
}

// unlink removes the links of the record that a step deletes. A record that is made again has a new id and no links, so it is given none to lose.
func (r *rig) unlink(deletion object) {
	id, _ := deletion["arguments"].(object)["id"].(string)
	r.Edit(func(data *msp.MSP) {
		data.Links = slices.DeleteFunc(data.Links, func(link msp.Link) bool { return slices.Contains(link[:], id) })
	})
}

func TestRandomBatchesAreUndone(t *testing.T) {
	t.Parallel()
	r, dice := variedRig(t), rand.New(rand.NewPCG(4, 11))
	s := r.unasked()
	for round := range harness.Volume(80) {
		var steps []object
		used := map[string]bool{}
		add := func(s object) {
			if tool := s["tool"].(string); !used[tool] {
				used[tool], steps = true, append(steps, s)
			}
		}
		for n := range 1 + dice.IntN(4) {
			text := fmt.Sprintf("Zoë's \"%d.%d\" {x}", round, n)
			if u := choose(dice.IntN, updates(r.Data(), dice.IntN, text)); dice.IntN(3) > 0 {
				add(step(u.tool, u.arguments))
			} else {
				add(choose(dice.IntN, others(r.Data(), dice.IntN, text)))
			}
		}
		if dice.IntN(3) == 0 {
			deletion := choose(dice.IntN, deletes(r.Data(), dice.IntN))
			r.unlink(deletion)
			add(deletion)
		}
		start := snapshot(r.Data())
		receipt := s.ok("write", batch(steps...))
		if undone := s.Call(t, "scalepad_write", object{"undo": receipt.Get("write_id").Str}); undone.Note != fault.OK && !strings.Contains(undone.Text, "changed nothing") {
			t.Fatalf("%s\n%s", encode(steps), undone.Text)
		} else {
			expectSame(t, encode(steps)+"\n"+undone.Text, start, snapshot(r.Data()))
		}
	}
}

func TestUndoLeavesAndNamesWhatSomeoneHasChangedSince(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, task := r.unasked(), r.Data().ActionItems[0]
	due := task.DueAt
	receipt := s.ok("lm_action_items_update", object{"id": task.ID, "title": "Ours", "due_at": "2031-01-01"})
	r.Edit(func(*msp.MSP) { task.Title = "Theirs" })
	if contains(t, s.undo(receipt).Raw, "since changed its title"); task.Title != "Theirs" || task.DueAt != due {
		t.Errorf("%+v", task)
	}

	receipt = s.ok("write", r.creates("Undone", 8))
	worked := r.Data().Initiatives[len(r.Data().Initiatives)-1]
	r.Edit(func(*msp.MSP) {
		worked.Budget = []msp.BudgetLine{{ID: "1", Label: "Their work", Cents: 5, CostType: "Fixed"}}
	})
	contains(t, s.undo(receipt).Raw, worked.Name, "since changed its line_items")
	if byName, whole := r.made("Undone"); len(byName) != 1 || whole != 1 {
		t.Errorf("left: %v", byName)
	}
	r.requests()
	s.undo(receipt)
	s.fails("write", object{"resume": receipt.Get("write_id").Str}, fault.InvalidArguments, "undone")
	r.expectWrites(0)
}

func TestUndoRestoresACodeThatReadsAsTheSameNumber(t *testing.T) {
	t.Parallel()
	r := newRig(t, 2)
	s, id := r.unasked(), r.Data().Quoter["items"][0]["id"]
	s.ok("quoter_items_update", object{"id": id, "code": "5.10"})
	s.undo(s.ok("quoter_items_update", object{"id": id, "code": "5.1"}))
	if code := s.ok("quoter_items_get", object{"id": id}).Get("code").Str; code != "5.10" {
		t.Errorf("the code is %q", code)
	}
}
