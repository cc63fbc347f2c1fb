package writes_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

func TestBlanksEraseOnlyWhenTheyAreMeantTo(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, task := r.plain(), r.Data().ActionItems[0]
	r.Edit(func(*msp.MSP) { task.DueAt = time.Date(2027, 3, 15, 9, 0, 0, 0, time.UTC) })
	before := *task
	receipt := s.ok("lm_action_items_update", object{"id": task.ID, "update_payload": object{"title": "New", "due_at": nil, "description_json": "", "assigned_user_keys": "[]"}})
	if task.Title != "New" || task.DueAt != before.DueAt || task.Description != before.Description || len(task.Assignees) != len(before.Assignees) {
		t.Errorf("was %+v, is %+v", before, task)
	}
	contains(t, receipt.Get("_notes").Raw, "assigned_user_keys, description_json and due_at")

	client := complianceClient(r.Data())
	risk, was := client.Risks[0], *client.Risks[0]
	s.ok("cm_risks_update", object{"client_id": client.ClientID, "risk_id": risk.ID, "status": "Closed", "title": "", "code": "", "owner_email": ""})
	if risk.Status != "Closed" || risk.Title != was.Title || risk.Code != was.Code || risk.Owner != was.Owner {
		t.Errorf("was %+v, is %+v", was, risk)
	}

	r.requests()
	s.fails("lm_initiatives_budget_update", object{"id": r.Data().Initiatives[0].ID}, fault.InvalidArguments, "given nothing")
	s.fails("lm_action_items_update", object{"id": task.ID, "due_at": "2027-01-05", "clear": "due_at"}, fault.InvalidArguments, "in clear too")
	s.fails("lm_action_items_update", object{"id": "gone", "title": "x"}, fault.NotFound, "would erase assigned_user_keys, description_json and due_at")
	var token string
	for _, arguments := range []object{{"id": task.ID, "due_at": nil}, {"id": task.ID, "title": "Newer", "clear": []string{"dueAt"}}} {
		offer := s.ok("lm_action_items_update", arguments)
		contains(t, offer.Get("plan").Str, "Erases due_at in 1 record.", `due_at: "2027-03-15 09:00 UTC" → (erased)`)
		token = offer.Get("confirm").Str
	}
	r.expectWrites(0)
	if s.ok("write", object{"confirm": token}); !task.DueAt.IsZero() || task.Title != "Newer" || task.Description != before.Description {
		t.Errorf("is %+v", task)
	}
}

func complianceClient(data *msp.MSP) *msp.Compliance {
	for _, client := range data.Clients {
		if c := client.ControlMap; c != nil && len(c.Risks) > 0 && len(c.Actions) > 0 {
			return c
		}
	}
	return nil
}

func TestADeleteWaitsForItsToken(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, goal := r.plain(), r.Data().Goals[0]
	offer := s.ok("lm_goals_delete", object{"id": goal.ID})
	contains(t, offer.Get("plan").Str, "Delete 1 goal at 1 client.", goal.Title, goal.Client.Name, "new id")
	token := offer.Get("confirm").Str
	s.fails("write", object{"resume": token}, fault.NotFound)
	s.fails("write", object{"confirm": token, "steps": []any{step("lm_goals_delete", object{"id": "other"})}}, fault.NotConfirmed)
	r.expectWrites(0)
	for _, want := range []int{1, 0} {
		s.ok("write", object{"confirm": token})
		r.expectWrites(want)
	}
}

func TestAQuestionGivesTheTrueTotalsAndNames(t *testing.T) {
	t.Parallel()
	r := newRig(t, 60)
	var ids []string
	clients := map[*msp.Client]bool{}
	for _, agreement := range r.Data().Agreements {
		if agreement.Contract != nil && len(ids) < 97 {
			ids, clients[agreement.Client] = append(ids, agreement.ID), true
		}
	}
	for _, era := range harness.Eras() {
		var question string
		s := r.asked(era, func(asked string) bool { question = asked; return false })
		s.fails("lm_agreements_bulk_delete", object{"agreement_ids": ids}, fault.NotConfirmed, "MCP_CONFIRM")
		contains(t, question, fmt.Sprintf("Delete 97 agreements at %d clients. This cannot be undone.", len(clients)), r.Data().Agreements[0].Client.Name, "and 77 more agreements")
		if reads, writes := r.requests(); reads > 3 || writes > 0 {
			t.Errorf("%d reads and %d writes", reads, writes)
		}
	}
}

func TestAPlanOf500RowsReadsListsAndCountsEveryErasure(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	r.Edit(func(data *msp.MSP) {
		model := *data.ActionItems[0]
		for data.ActionItems = nil; len(data.ActionItems) < 500; {
			model.Record, model.DueAt = data.NewRecord(), data.Today
			data.ActionItems = append(data.ActionItems, new(model))
		}
	})
	call := forEach("SELECT task_id, CASE WHEN row_number() OVER () <= 30 THEN '2027-05-01' END AS due FROM tasks",
		step("lm_action_items_update", object{"id": "{{row.task_id}}", "due_at": "{{row.due}}"}))
	call["dry_run"], call["save_as"] = true, "plan.csv"
	shown := r.plain().ok("write", call)
	contains(t, shown.Get("plan").Str, "Change 500 action items at 1 client.", "Erases due_at in 470 records.", "and 480 more rows")
	if reads, writes := r.requests(); reads > 15 || writes > 0 {
		t.Errorf("%d reads and %d writes", reads, writes)
	} else {
		t.Logf("%d reads, with those of the query", reads)
	}
	saved, err := os.ReadFile(filepath.Join(r.env["MCP_FILES_DIR"], "plan.csv"))
	if lines := strings.Count(string(saved), "\n"); err != nil || lines != 501 || strings.Count(string(saved), "(erased)") != 470 {
		t.Errorf("%d lines, %v:\n%.500s", lines, err, saved)
	}
}

func TestAPlanShowsMoneyInUnitsAndWhatAListLoses(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	initiative := r.Data().Initiatives[0]
	for currency, want := range map[string]string{"USD": "12,345.67 USD", "JPY": "1,234,567 JPY"} {
		r.Edit(func(*msp.MSP) {
			initiative.Client.Currency, initiative.Name = currency, "a\n2. Delete \u202e"
			initiative.Budget = []msp.BudgetLine{{ID: "1", Label: "Switch", Cents: 5, CostType: "Fixed"}}
		})
		offer := r.plain().ok("lm_initiatives_budget_update", object{"id": initiative.ID, "budget_line_items": []any{object{"label": "PCs", "cost_subunits": 1234567, "cost_type": "Fixed"}}})
		contains(t, offer.Get("plan").Str, "cost: "+want, "Erases items of budget_line_items in 1 record.", `removes {label: "Switch", cost: `, `"a\n2. Delete \u202e"`)
	}
}

func TestRowsThatClashAreRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, id := r.unasked(), r.Data().Initiatives[0].ID
	budget := step("lm_initiatives_budget_update", object{"id": id, "budget_line_items": []any{object{"label": "Line {{row.n}}", "cost_subunits": 1, "cost_type": "Fixed"}}})
	s.fails("write", forEach(numbers(3), budget), fault.InvalidArguments, "Rows 1 and 2 each set budget_line_items")
	s.fails("write", forEach(numbers(6), step("quoter_suppliers_create", object{"name": "Same"})), fault.InvalidArguments, "identical")
	s.fails("write", forEach(numbers(2), step("lm_initiatives_delete", object{"id": id})), fault.InvalidArguments, "one deletes it")
	r.expectWrites(0)
	s.ok("write", object{"for_each": object{"sources": []any{}, "sql": ""}, "steps": []any{step("quoter_suppliers_create", object{"name": "Same"})}})
	r.expectWrites(1)
}

func TestACreateThatRepeatsARecordIsPointedOut(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, item, initiative := r.plain(), r.Data().Quoter["items"][0], r.Data().Initiatives[0]
	offer := s.ok("quoter_items_create", object{"name": "Another name", "code": item["code"], "category_id": item["category_id"]})
	contains(t, offer.Get("plan").Str, "Duplicates: 1 record", fmt.Sprintf("repeats the code %q of %q", item["code"], item["name"]))
	offer = s.ok("lm_initiatives_create", object{"client_key": initiative.Client.LifecycleID, "name": strings.ToUpper(initiative.Name)})
	contains(t, offer.Get("plan").Str, "repeats the name", initiative.Client.Name)
	r.expectWrites(0)
}

func TestARowThatChangesDuringTheQuestionIsNotSent(t *testing.T) {
	t.Parallel()
	for _, rows := range []int{2, 8} { // read one by one, and from the list
		r := newRig(t, 15)
		initiatives, count := r.Data().Initiatives[:rows], len(r.Data().Initiatives)
		var ids []string
		for _, initiative := range initiatives {
			ids, initiative.Archived = append(ids, initiative.ID), false
		}
		kept := initiatives[1]
		s := r.asked(harness.Era2025, func(string) bool {
			r.Edit(func(*msp.MSP) { kept.Name = "Needed after all" })
			return true
		})
		got := s.fails("write", forEach("SELECT value AS id FROM json_each('"+encode(ids)+"')", step("lm_initiatives_delete", object{"id": "{{row.id}}"})), fault.NotConfirmed, "was changed")
		if counts := got.Get("details.rows").Raw; counts != fmt.Sprintf(`{"changed":1,"done":%d}`, rows-1) || len(r.Data().Initiatives) != count-rows+1 {
			t.Errorf("%s", got)
		}
	}
}

func TestForEachNeverUsesAnEarlierLoad(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, sql := r.unasked(), "SELECT initiative_id FROM initiatives WHERE priority = 'High'"
	if s.ok("query", object{"sql": sql}).Get("rows.#").Int() == 0 {
		t.Fatal("no initiative has a high priority")
	}
	r.Edit(func(data *msp.MSP) {
		for _, initiative := range data.Initiatives {
			initiative.Priority = "Low"
		}
	})
	s.Call(t, "scalepad_write", forEach(sql, step("lm_initiatives_delete", object{"id": "{{row.initiative_id}}"})))
	r.expectWrites(0)
}

func TestTwoUpdatesOfOneRecordAtOnceBothHold(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, task := r.unasked(), r.Data().ActionItems[0]
	r.Inject(sandbox.Fault{Method: "PUT", Delay: 50 * time.Millisecond})
	done := make(chan error)
	for _, arguments := range []object{{"id": task.ID, "title": "Both"}, {"id": task.ID, "description_json": "## Plan\n- **Swap** the firewall"}} {
		go func() {
			_, err := s.Try(t.Context(), "scalepad_lm_action_items_update", arguments)
			done <- err
		}()
	}
	if a, b := <-done, <-done; a != nil || b != nil || task.Title != "Both" || gjson.Get(task.Description, "content.#.type").Raw != `["heading","bulletList"]` {
		t.Errorf("%v, %v: %+v", a, b, task)
	}
}

func TestFailuresInsideASuccessAreFailures(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	r.unasked().fails("lm_contacts_bulk_update", object{"contact_ids": []string{r.Data().Contacts[0].ID, "gone"}, "is_inactive": true}, fault.Rejected, "of its 2 records", "not_found", "write_id")
}

// The example of the guide, so that the guide is tested too.
func TestTheGuidesBatch(t *testing.T) {
	t.Parallel()
	guide, err := os.ReadFile(filepath.Join(harness.Root(t), "docs", "changes.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(guide), "```json")
	example, _, _ = strings.Cut(example, "```")
	r := newRig(t, 15)
	s, start := r.plain(), snapshot(r.Data())
	offer := s.ok("write", example)
	receipt, whole := s.ok("write", object{"confirm": offer.Get("confirm").Str}), 0
	for _, made := range r.Data().Initiatives {
		if strings.HasPrefix(made.Name, fmt.Sprintf("Retire Windows 10 on %d ", len(made.Assets))) && made.Schedule.Quarter == 3 && len(made.Budget) == 1 {
			whole++
		}
	}
	if whole < 5 || int(receipt.Get("created.#").Int()) != whole || int(offer.Get("rows").Int()) != whole {
		t.Errorf("%d are whole: %s", whole, receipt)
	}
	s.ok("write", object{"confirm": s.undo(receipt).Get("confirm").Str})
	expectSame(t, "the guide's batch", start, snapshot(r.Data()))
}

func TestAWriteByFilterNamesWhatItMatches(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	offer := r.plain().ok("br_backups_retire", object{"client_id": r.Data().Clients[0].ID, "reason": "Gone"})
	contains(t, offer.Get("plan").Str, "Run br_backups_retire 1 time at 1 client. This cannot be undone.")
	jobs := len(r.Data().Backups)
	r.unasked().ok("br_backups_retire", object{"client_id": r.Data().Clients[0].ID, "reason": "Gone"})
	contains(t, offer.Get("plan").Str, fmt.Sprintf("! matches %d backup jobs: ", jobs-len(r.Data().Backups)))
}
