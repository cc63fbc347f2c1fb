package writes_test

import (
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

func comment(kind, id string) object {
	return step("lm_comments_create", object{"entity_type": kind, "entity_id": id, "body_json": "Agreed"})
}

// Each record is made twice, with additions of the write's own. The first is undone. To the second, someone adds more.
func TestUndoOfACreateLeavesLaterWorkAndOnlyThat(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	const made = "{{step1.id}}"
	s, data := r.unasked(), r.Data()
	goal, quote, category := data.Goals[0], draft(data), data.Quoter["categories"][0]["id"]
	client, devices := goal.Client.LifecycleID, goal.Client.Devices
	initiative := step("lm_initiatives_create", object{"client_key": client, "name": "Ours"})
	task := step("lm_action_items_create", object{"client_key": client, "title": "Ours", "assigned_user_ids": data.Members[0].Email})
	item := step("quoter_items_create", object{"name": "Ours", "category_id": category})
	newQuote := step("quoter_quotes_create", object{"name": "Ours", "template_id": quote.TemplateID, "contact": object{"email": data.Quoter["contacts"][0]["billing_email"], "client_name": "A client"}})
	section := step("quoter_quotes_create_section", object{"quote_id": made, "items": []object{{"name": "Ours"}}})
	line := func(quote, section, name string) object {
		return step("quoter_quotes_create_section_line_item", object{"quote_id": quote, "section_id": section,
			"items": object{"name": name, "category": category, "quantity_decimal": "2", "unit_price_decimal": "5"}})
	}
	asset := func(id string, n int) object {
		return step("lm_initiatives_assets_attach", object{"initiative_id": id, "hardware_keys": devices[n].ID})
	}
	result := func(receipt gjson.Result, path string) string { return receipt.Get("steps." + path).Str }
	for _, test := range []struct {
		want  string
		ours  []object
		later func(id string, receipt gjson.Result) object
	}{
		{"added comments (1)", []object{initiative, comment("Initiative", made)}, func(id string, _ gjson.Result) object { return comment("Initiative", id) }},
		{"added assets (1)", []object{initiative, asset(made, 0)}, func(id string, _ gjson.Result) object { return asset(id, 1) }},
		{"added action items (1)", []object{initiative, step("lm_goals_initiatives_attach", object{"goal_id": goal.ID, "initiative_id": made})}, func(id string, _ gjson.Result) object {
			return step("lm_initiatives_action_items_attach", object{"initiative_id": id, "action_item_id": data.ActionItems[0].ID})
		}},
		{"added goals (1)", []object{task}, func(id string, _ gjson.Result) object {
			return step("lm_goals_action_items_attach", object{"goal_id": goal.ID, "action_item_id": id})
		}},
		{"changed its assigned_user_ids", []object{task}, func(id string, _ gjson.Result) object {
			return step("lm_action_items_update", object{"id": id, "assigned_user_keys": data.Members[1].Email})
		}},
		{"changed its description_json", []object{step("lm_notes_create", object{"client_key": client, "description_json": "Swap it"})}, func(id string, _ gjson.Result) object {
			return step("lm_notes_update", object{"id": id, "description_json": "[Swap](https://example.com/how) it"})
		}},
		{"changed its description", []object{step("lm_goals_create", object{"client_key": client, "title": "Ours", "description": "Swap it"})}, func(id string, _ gjson.Result) object {
			return step("lm_goals_update", object{"id": id, "description_json": "## Swap it"})
		}},
		{"added item options (1)", []object{item, step("quoter_item_options_create", object{"item_id": made, "name": "Ours"})}, func(id string, _ gjson.Result) object {
			return step("quoter_item_options_create", object{"item_id": id, "name": "Theirs"})
		}},
		{"worked on its item option", []object{item, step("quoter_item_options_create", object{"item_id": made, "name": "Ours"})}, func(_ string, receipt gjson.Result) object {
			return step("quoter_item_options_update", object{"id": result(receipt, "1.result.id"), "description": "Theirs"})
		}},
		{"worked on its quote section", []object{newQuote, section, line(made, "{{step2.sections.0.id}}", "Ours")}, func(id string, receipt gjson.Result) object {
			return line(id, result(receipt, "2.result.sections.0.id"), "Theirs")
		}},
		{"worked on its quote line", []object{newQuote, section, line(made, "{{step2.sections.0.id}}", "Ours")}, func(id string, receipt gjson.Result) object {
			section := s.quoteIn(receipt).Get("sections.0")
			return step("quoter_quotes_update_line_item", object{"quote_id": id, "section_id": section.Get("id").Str, "line_item_id": section.Get("line_items.0.id").Str, "unit_price_decimal": "7"})
		}},
	} {
		start := snapshot(data)
		s.undo(s.ok("write", batch(test.ours...)))
		expectSame(t, test.want, start, snapshot(data))

		receipt := s.ok("write", batch(test.ours...))
		s.ok("write", batch(test.later(result(receipt, "0.result.id"), receipt)))
		r.requests()
		contains(t, s.Call(t, "scalepad_write", object{"undo": receipt.Get("write_id").Str}).Text, "someone has since "+test.want)
		if id := result(receipt, "0.result.id"); slices.ContainsFunc(r.Requests(), func(sent sandbox.Request) bool {
			return sent.Method == http.MethodDelete && path.Base(sent.Path) == id && !strings.Contains(sent.Path, "/goals/"+goal.ID)
		}) {
			t.Errorf("%s: it was deleted", test.want)
		}
	}
}

func TestALargeUndoChecksEachRecordJustBeforeItIsDeleted(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, other := r.plain(), r.unasked()
	receipt := other.ok("write", r.creates("Late", 6))
	offer, ids := s.undo(receipt), receipt.Get("created").Array()
	other.ok("write", batch(comment("Initiative", ids[0].Str), step("lm_initiatives_update", object{"id": ids[1].Str, "executive_summary_json": "Theirs"})))
	r.Inject(sandbox.Fault{Method: http.MethodGet, PathContains: ids[2].Str + "/attachments", Status: http.StatusForbidden})
	result := s.Call(t, "scalepad_write", object{"confirm": offer.Get("confirm").Str}).Text
	contains(t, result, `{"changed":2,"done":3,"failed":1}`, "added comments (1)", "changed its executive_summary", "reading its attachments")
	r.expectMadeOnce("Late", 3)
}

func TestAnUndoTooLargeToReadInOneCallStillLeavesLaterWork(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, devices := r.unasked(), r.Data().Clients[0].Devices
	was := devices[0].WarrantyEndsAt
	receipt := s.ok("write", forEach("SELECT value AS id FROM json_each('"+encode([]string{devices[0].ID, devices[1].ID})+"')",
		step("lm_hardware_overrides_update", object{"hardware_asset_id": "{{row.id}}", "warranty_expiry_date": "2040-01-31"})))
	s.ok("lm_hardware_overrides_update", object{"hardware_asset_id": devices[1].ID, "warranty_expiry_date": "2041-01-31"})
	// The rate limit holds up the plan's reads for longer than a call lasts.
	remove := r.Inject(sandbox.Fault{Route: "/app/v1/assets/hardware/overview", Status: http.StatusTooManyRequests, RetryAfter: time.Second})
	hurried := r.start(harness.Env{"MCP_CALL_TIMEOUT": "3s"}, harness.Client{})
	offer := hurried.undo(receipt)
	remove()
	result := hurried.Call(t, "scalepad_write", object{"confirm": offer.Get("confirm").Str})
	for range 5 {
		if !strings.Contains(result.Text, `{"changed":1,"done":1}`) { // a loaded machine needs several calls
			result = s.Call(t, "scalepad_write", object{"resume": offer.Get("confirm").Str})
		}
	}
	if contains(t, result.Text, "since changed its warranty_expiry_date"); !devices[0].WarrantyEndsAt.Equal(was) || devices[1].WarrantyEndsAt.Year() != 2041 {
		t.Error(devices[0].WarrantyEndsAt, devices[1].WarrantyEndsAt)
	}
}

func TestUndoLeavesAnAssessmentThatHasBeenAnswered(t *testing.T) {
	t.Parallel()
	for want, question := range map[string]string{
		"Delete assessment":   `"criteria_list":[{"is_selected":false}],"public_comment":null`,
		"answers (1)":         `"criteria_list":[{"is_selected":false},{"is_selected":true}]`,
		"public comments (1)": `"criteria_list":[],"public_comment":{"comment_json":"Theirs"}`,
	} {
		r := newRig(t, 2)
		r.answer("GET /cs/v1/assessments/{id}", `{"assessment":{"id":"a1","title":"Ours","status":"InProgress","category_list":[{"question_list":[{"assessment_question_id":"q1",`+question+`}]}]}}`)
		s := r.unasked()
		made := s.ok("lm_assessments_create", object{"client_key": r.Data().Clients[0].LifecycleID, "title": "Ours", "assessment_template_id": "t1",
			"evaluate_at": "2027-01-04", "evaluate_user_id": r.Data().Members[0].UserID})
		contains(t, s.Call(t, "scalepad_write", object{"undo": made.Get("write_id").Str, "dry_run": true}).Text, want)
	}
}

func TestADeletesPlanNamesWhatGoesWithTheRecord(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, goal := r.plain(), r.Data().Goals[0]
	r.Edit(func(data *msp.MSP) { data.Links = []msp.Link{{goal.ID, data.Initiatives[0].ID}} })
	s.ok("write", batch(comment("Goal", goal.ID)))
	contains(t, s.planOf(step("lm_goals_delete", object{"id": goal.ID})), "! deleted or unlinked with it: comments (1) and initiatives (1)")
	contains(t, s.ok("write", forEach("SELECT initiative_id AS id FROM initiatives", step("lm_initiatives_delete", object{"id": "{{row.id}}"}))).Get("plan").Str,
		"deleted or unlinked with them: action items, ", "attachments, comments")
}
