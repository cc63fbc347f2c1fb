package tables_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

func (r *rig) wantRefusal(t *testing.T, arguments object, words string) {
	t.Helper()
	if got := r.Call(t, queryTool, arguments); got.Note == "" || !strings.Contains(got.Text, words) {
		t.Errorf("%v: got %.300s, want a refusal with %q", arguments["sql"], got.Text, words)
	}
}

func TestARealStatusThatTheseRowsLackGivesNoRows(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 3, Devices: 30}, nil)
	r.box.Edit(func(m *msp.MSP) {
		m.AddTicket(m.Clients[0], m.Today).Status = "PARKED"
		those(m.Initiatives, func(i *msp.Initiative) bool { return i.Client == m.Clients[0] && !i.Archived })[0].Status = "Parked"
	})
	other := quoted(r.data.Clients[1].Name)
	for _, table := range []string{"tickets", "initiatives"} {
		r.want(t, "SELECT count(*) FROM "+table+" WHERE status = 'Parked' AND client = "+other, []any{0})
		r.wantRefusal(t, object{"sql": "SELECT count(*) FROM " + table + " WHERE status = 'open' AND client = " + other}, "in_progress")
	}
}

func TestOutsidersSeeNoTraceOfAnInternalInitiative(t *testing.T) {
	t.Parallel()
	engine, caller, box := startEngine(t, sandbox.Options{Clients: 1, Devices: 40})
	const secret = "Raise their prices"
	box.Edit(func(m *msp.MSP) {
		for _, initiative := range m.Initiatives {
			initiative.Internal, initiative.Name, initiative.Status, initiative.Archived = true, secret, "Approved", false
		}
		m.ActionItems[0].Title = "Draft the letter: " + secret
		m.Links = append(m.Links, msp.Link{m.Initiatives[0].ID, m.ActionItems[0].ID})
	})
	for _, sweep := range []bool{false, true} {
		session := engine.Open(caller, query.Options{Sweep: sweep})
		defer session.Close()
		insider := session.ForClient(box.Data().Clients[0].ID)
		for _, table := range []string{"devices", "tasks", "initiatives"} {
			// The insider asks first, so that what was built for them is there to be reused.
			if rows := fmt.Sprint(mustSelect(t, insider, "SELECT * FROM "+table).Rows); !strings.Contains(rows, secret) {
				t.Errorf("%s does not show the initiative to the MSP", table)
			}
			if rows := fmt.Sprint(mustSelect(t, insider.ForOutsiders(), "SELECT * FROM "+table).Rows); strings.Contains(rows, secret) {
				t.Errorf("%s shows the initiative to its client", table)
			}
		}
		unlinked := mustSelect(t, insider, "SELECT title FROM tasks WHERE initiative_id IS NULL").Total
		if got := mustSelect(t, insider.ForOutsiders(), "SELECT title FROM tasks").Total; got != unlinked {
			t.Errorf("the client sees %d tasks, want the %d that have no initiative", got, unlinked)
		}
	}
}

func TestATablesClientIDWorksInEveryProduct(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 8, Devices: 160}, harness.Env{"MCP_CONFIRM": "none", "MCP_STATE_DIR": t.TempDir()})
	inLifecycle, inControlMap := r.data.Clients[4], r.data.Clients[7]
	if inLifecycle.LifecycleID == inLifecycle.ID || inControlMap.ControlMap.ClientID == inControlMap.ID {
		t.Fatal("the sandbox's ids no longer differ")
	}
	for _, test := range []struct{ tool, argument, table, id string }{
		{"lm_hardware_list", "client_id", "devices", inLifecycle.ID},
		{"lm_meetings_list", "filter_client_id", "meetings", inLifecycle.ID},
		{"cm_risks_search", "client_id", "risks", inControlMap.ID},
	} {
		want := r.ask(t, "SELECT count(*) FROM "+test.table+" WHERE client_id = "+quoted(test.id)).Get("rows.0.0").Int()
		each := "SELECT client_id AS " + test.argument + " FROM clients WHERE client_id = " + quoted(test.id)
		got := r.OK(t, queryTool, object{"sql": "SELECT count(*) FROM t", "sources": []any{object{"name": "t", "tool": "scalepad_" + test.tool, "for_each": each}}})
		if gjson.Get(got, "rows.0.0").Int() != want || want == 0 {
			t.Errorf("%s: got %s, want %d and not 0", test.tool, got, want)
		}
		if got := r.OK(t, "scalepad_"+test.tool, object{test.argument: test.id}); !strings.Contains(got, fmt.Sprintf(`"total_count":%d`, want)) {
			t.Errorf("%s, called by itself: got %.200s, want %d records", test.tool, got, want)
		}
	}

	r.OK(t, "scalepad_write", object{
		"for_each": object{"sql": "SELECT client_id FROM clients"},
		"steps":    []any{object{"tool": "scalepad_lm_initiatives_create", "arguments": object{"client_key": object{"id": "{{row.client_id}}"}, "name": "Insurance review"}}},
	})
	r.want(t, "SELECT count(DISTINCT client_id) FROM initiatives WHERE name = 'Insurance review'", []any{8})
}

func TestARefusedReadIsNotTakenForAnUncoveredClient(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 4, Devices: 20}, nil)
	r.box.Inject(sandbox.Fault{PathContains: "risks/search", Status: http.StatusForbidden})
	if answer := r.ask(t, "SELECT count(*) FROM risks"); !strings.Contains(answer.Get("not_covered").Raw, "refused the read for: ") {
		t.Errorf("got %s", answer)
	}
}

func TestPastedRowsJoinTheTables(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 2, Devices: 20}, nil)
	r.box.Edit(func(m *msp.MSP) { m.Devices[0].Serial, m.Devices[1].Serial = "00123", "ab-77" })
	pasted := func(sql string) object {
		return object{"sql": sql, "sources": []any{object{"name": "list", "text": "Serial No,Seats,Insured,Price,Currency\n00123,10,Yes,5,USD\n AB-77 ,9,No,700,JPY\n123,n/a,yes,2,USD\n"}}}
	}
	for sql, want := range map[string]string{
		"SELECT serial_no FROM list JOIN devices ON serial = serial_no ORDER BY 1":       `[["00123"],["AB-77"]]`,
		"SELECT serial_no FROM list WHERE serial_no NOT IN (SELECT serial FROM devices)": `[["123"]]`,
		"SELECT serial_no FROM list WHERE seats > 9":                                     `[["00123"]]`,
		"SELECT sum(insured), sum(insured = 'No') FROM list":                             `[[2,1]]`,
		"SELECT currency, sum(price) FROM list GROUP BY 1 ORDER BY 1":                    `[["JPY",700],["USD",7]]`,
	} {
		if got := r.OK(t, queryTool, pasted(sql)); gjson.Get(got, "rows").Raw != want {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
	r.wantRefusal(t, pasted("SELECT sum(price) FROM list"), "currencies")
}

func TestQuestionsThatOnceWentWrong(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 6, Devices: 200}, harness.Env{"MCP_CONFIRM": "none", "MCP_STATE_DIR": t.TempDir()})
	r.box.Edit(func(m *msp.MSP) { m.Clients[1].Name = "Hôtel Sainte-Thérèse" })
	r.want(t, "SELECT client FROM clients WHERE client = 'hotel sainte-therese'", []any{"Hôtel Sainte-Thérèse"})
	source := object{"name": "t", "tool": "scalepad_core_clients_list"}
	if got := r.OK(t, queryTool, object{"sql": "SELECT count(*) FROM t WHERE name = 'HÔTEL SAINTE-THÉRÈSE'", "sources": []any{source}}); gjson.Get(got, "rows.0.0").Int() != 1 {
		t.Errorf("a source's accented name: %s", got)
	}
	r.wantRefusal(t, object{"sql": "SELECT sum(monthly_revenue) FROM contracts"}, "currencies")

	// Windows and subqueries over a join that repeats no row are not refused.
	r.want(t, "SELECT DISTINCT count(*) OVER () FROM devices JOIN clients USING (client_id)", []any{200})
	r.want(t, "WITH d AS (SELECT * FROM devices), c AS (SELECT * FROM clients) SELECT count(*) FROM d JOIN c USING (client_id)", []any{200})
	r.want(t, "SELECT DISTINCT sum(count(*)) OVER () FROM devices JOIN clients USING (client_id) GROUP BY client_id", []any{200})
	r.wantRefusal(t, object{"sql": "SELECT sum(device_count) OVER () FROM devices JOIN clients USING (client_id)"}, "more than once")

	// A record that comes twice during a load counts once, by its own key.
	r.box.Edit(func(m *msp.MSP) {
		for i := range 250 {
			task := *m.ActionItems[0]
			task.ID = fmt.Sprint("extra-", i)
			m.ActionItems = append(m.ActionItems, &task)
		}
	})
	remove := r.box.Inject(sandbox.Fault{Route: "/app/v1/tasks", RepeatRecord: true, Edit: func(m *msp.MSP) {
		for _, task := range m.ActionItems {
			task.Title += "!"
		}
	}})
	r.want(t, "SELECT count(*) FROM tasks", []any{len(r.data.ActionItems)})
	remove()

	const live = "SELECT count(*) FROM initiatives WHERE status IN ('in_progress', 'on_hold')"
	before := r.ask(t, live).Get("rows.0.0").Int()
	r.OK(t, "scalepad_write", object{
		"for_each": object{
			"sources": []any{object{"name": "t", "tool": "scalepad_lm_initiatives_list_v2"}},
			"sql":     "SELECT id FROM t WHERE status NOT IN ('New', 'Proposed', 'Approved', 'In Progress', 'On Hold')",
		},
		"steps": []any{object{"tool": "scalepad_lm_initiatives_delete", "arguments": object{"id": "{{row.id}}"}}},
	})
	if r.want(t, live, []any{before}); before == 0 {
		t.Error("no initiative was in progress")
	}
	r.want(t, "SELECT count(*) FROM initiatives WHERE NOT is_live", []any{0})
}

func TestATablesClientServesAsTheClientArgument(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 16, Devices: 160}, nil)
	namesake, withOwnID := r.data.Clients[14], r.data.Clients[4]
	for asked, want := range map[string]string{r.shownName(namesake): namesake.LifecycleID, withOwnID.ID: withOwnID.LifecycleID} {
		if got := r.OK(t, "scalepad_lm_goals_list", object{"client": asked}); gjson.Get(got, "_client.id").Str != want {
			t.Errorf("%s: got %.200s, want the client %s", asked, got, want)
		}
	}
}

func TestAClientWithNoRoadmapStillHasItsDevicesAges(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 150, Devices: 12000}, nil) // a smaller account has no unlicensed client without initiatives
	gaps := r.ask(t, "SELECT count(*) FROM devices WHERE initiative IS NULL AND age_years > 5").Get("not_covered").Raw
	if !strings.Contains(gaps, `"devices.initiative: `) {
		t.Errorf("want only the column initiative to be in doubt, got %s", gaps)
	}
}
