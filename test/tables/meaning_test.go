package tables_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
)

func TestASourcesOwnClientIDJoinsTheTables(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 8, Devices: 80}, nil)
	r.box.Edit(func(m *msp.MSP) {
		m.Quotes = those(m.Quotes, func(quote *msp.Quote) bool { return quote.ClientID != "" && !quote.Unlinked && !quote.Superseded })
	})
	for _, test := range []struct {
		source object
		table  string
	}{
		{object{"tool": "scalepad_lm_meetings_list"}, "meetings"},
		{object{"tool": "scalepad_quoter_quotes_list"}, "quotes"},
		{object{"tool": "scalepad_cm_risks_search", "for_each": "SELECT tenant_id AS client_id FROM compliance"}, "risks"},
	} {
		test.source["name"] = "t"
		for _, sql := range []string{
			"SELECT c.client, count(*) FROM %s JOIN clients c USING (client_id) GROUP BY 1 ORDER BY 1",
			"SELECT client FROM clients WHERE client_id IN (SELECT client_id FROM %s) ORDER BY 1",
			"SELECT count(*) FROM %s WHERE client_id IN (" + quoted(r.data.Clients[4].ID) + ", " + quoted(r.data.Clients[7].ID) + ")",
		} {
			want := r.ask(t, fmt.Sprintf(sql, test.table)).Get("rows").Raw
			got := r.OK(t, queryTool, object{"sql": fmt.Sprintf(sql, "t"), "sources": []any{test.source}})
			if gjson.Get(got, "rows").Raw != want || want == "[]" || want == "[[0]]" {
				t.Errorf("%s, for %s\n got %.400s\nwant %s", sql, test.table, got, want)
			}
		}
	}
}

func TestARenewedContractEarnsByTheLinesThatRunToday(t *testing.T) {
	t.Parallel()
	const ended, begun = `"ends_at":"2020-12-31T00:00:00Z"`, `"starts_at":"2021-01-01T00:00:00Z"`
	var contracts []string
	for id, terms := range map[string][2]string{"added": {"", begun}, "dropped": {ended, `"ends_at":"2021-03-31T00:00:00Z"`}, "replaced": {ended, begun}} {
		contracts = append(contracts, `{"id":"`+id+`","status":"ACTIVE","term":{"billing_period":"MONTHLY","is_auto_renew":true,`+ended+`},
			"pricing_item_total_price":{"amount":1400,"iso_currency_code":"USD"},
			"contract_pricings":[{"total_price":{"amount":1000},"term":{`+terms[0]+`}},{"total_price":{"amount":400},"term":{`+terms[1]+`}}]}`)
	}
	r := startRewritten(t, "UTC", rewrites{"/service/contracts": only(t, "["+strings.Join(contracts, ",")+"]")})
	r.want(t, "SELECT monthly_revenue, price FROM contracts ORDER BY contract_id", []any{1400, 1400}, []any{1000, 1000}, []any{nil, nil})
}

func TestAContractEarnsOnlyWithinItsTerm(t *testing.T) {
	t.Parallel()
	var contracts []string
	for id, term := range map[string]string{
		"lapsed": `"ends_at":"2020-01-31T00:00:00Z","is_auto_renew":false`, "unsaid": `"ends_at":"2020-01-31T00:00:00Z"`,
		"renewed": `"ends_at":"2020-01-31T00:00:00Z","is_auto_renew":true`, "future": `"starts_at":"2190-01-01T00:00:00Z"`, "open": `"ends_at":null`,
	} {
		contracts = append(contracts, `{"id":"`+id+`","name":"`+id+`","status":"ACTIVE","total_price":{"amount":100,"iso_currency_code":"USD"},"term":{"billing_period":"MONTHLY",`+term+`}}`)
	}
	r := startRewritten(t, "UTC", rewrites{"/contracts": only(t, "["+strings.Join(contracts, ",")+"]")})
	r.want(t, "SELECT name, is_active, monthly_revenue FROM contracts ORDER BY name",
		[]any{"future", false, 0}, []any{"lapsed", false, 0}, []any{"open", true, 100}, []any{"renewed", true, 100}, []any{"unsaid", nil, nil})
	r.want(t, "SELECT what FROM attention WHERE kind = 'contract_ending' AND record_id = 'lapsed'", []any{"lapsed ended on 2020-01-31, and is not set to renew"})
	r.want(t, "SELECT what FROM attention WHERE kind = 'contract_ending' AND record_id = 'unsaid'", []any{"unsaid ended on 2020-01-31, and whether it renews is not known"})
}

func TestAnAgreementIsActiveUntilItEnds(t *testing.T) {
	t.Parallel()
	var agreements []string
	for id, fields := range map[string]string{
		"ended": `"end_at":"2020-01-31T00:00:00Z"`, "endless": `"end_at":null`, "running": `"end_at":"2190-01-31T00:00:00Z"`,
		"renewed": `"end_at":"2020-01-31T00:00:00Z","is_auto_renew":true`, "budgeted": `"end_at":"2020-01-31T00:00:00Z","should_budget_past_end_date":true`,
		"future": `"start_at":"2190-01-01T00:00:00Z"`,
	} {
		agreements = append(agreements, `{"id":"`+id+`","status":"Active",`+fields+`}`)
	}
	r := startRewritten(t, "UTC", rewrites{"/agreements": only(t, "["+strings.Join(agreements, ",")+"]")})
	r.want(t, "SELECT agreement_id, is_active FROM agreements ORDER BY 1",
		[]any{"budgeted", true}, []any{"ended", false}, []any{"endless", true}, []any{"future", false}, []any{"renewed", true}, []any{"running", true})
}

func TestAPatternNamesTheClientsThatItMixes(t *testing.T) {
	t.Parallel()
	r := startRewritten(t, "UTC", rewrites{"/core/v1/clients": only(t, `[{"id":"a","name":"Acme"},{"id":"b","name":"Acme Dental"}]`)})
	for pattern, want := range map[string]string{"%acme%": `["'%acme%' matches 'Acme', 'Acme Dental'."]`, "%dental%": ""} {
		if got := r.ask(t, "SELECT count(*) FROM clients WHERE client LIKE "+quoted(pattern)).Get("notes").Raw; got != want {
			t.Errorf("%s: notes are %s, want %s", pattern, got, want)
		}
	}
}

func TestStaffWithOneNameStayApart(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 6, Devices: 120}, nil)
	questions := []string{"SELECT count(DISTINCT technician) FROM tickets", "SELECT count(DISTINCT name) FROM staff", "SELECT count(DISTINCT owner) FROM initiatives", "SELECT count(DISTINCT account_owner) FROM clients"}
	var want []string
	for _, sql := range questions {
		want = append(want, r.ask(t, sql).Get("rows").Raw)
	}
	r.box.Edit(func(m *msp.MSP) {
		for _, member := range m.Members {
			member.First, member.Last = "Sam", "Lee"
		}
	})
	for i, sql := range questions {
		if got := r.askAfresh(t, sql).Get("rows").Raw; got != want[i] || got == "[[1]]" {
			t.Errorf("%s: got %s, want %s", sql, got, want[i])
		}
	}
	r.wantRefusal(t, object{"sql": "SELECT count(*) FROM tickets WHERE technician = 'Sam Lee'"}, "Sam Lee (")
}

func TestARealStatusIsNotRefusedOnALongTable(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 3, Devices: 30, Tickets: 5200}, nil)
	sql := "SELECT count(*) FROM tickets WHERE status = 'Parked' AND is_open AND client = " + quoted(r.data.Clients[1].Name)
	r.box.Edit(func(m *msp.MSP) {
		for _, ticket := range m.Tickets {
			ticket.Status = "CLOSED"
		}
	})
	r.wantRefusal(t, object{"sql": sql}, "No row of tickets has status")
	r.box.Edit(func(m *msp.MSP) { m.AddTicket(m.Clients[0], m.Today).Status = "PARKED" })
	r.want(t, sql, []any{0})
	r.wantRefusal(t, object{"sql": strings.Replace(sql, "Parked", "open", 1)}, "is_open")
}

func TestSQLMeansWhatItsAuthorDid(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 6, Devices: 120}, nil)
	r.box.Edit(func(m *msp.MSP) {
		for i, initiative := range m.Initiatives {
			initiative.Priority = []string{"High", "Medium", "Low", "None"}[i%4]
		}
	})
	for _, order := range []string{"priority", "priority DESC", "1"} {
		r.want(t, "SELECT DISTINCT priority FROM initiatives ORDER BY "+order+" LIMIT 3", []any{"high"}, []any{"medium"}, []any{"low"})
	}
	for _, sql := range []string{
		"SELECT DISTINCT coalesce(priority, 'none') AS p FROM initiatives ORDER BY p DESC",
		"SELECT priority FROM initiatives UNION SELECT priority FROM initiatives ORDER BY 1 DESC",
	} {
		r.want(t, sql, []any{"high"}, []any{"medium"}, []any{"low"}, []any{"none"})
	}
	const lowestFirst = "ORDER BY field(priority, 'none', 'low', 'medium', 'high')"
	r.wantRefusal(t, object{"sql": "SELECT priority FROM initiatives ORDER BY priority ASC"}, lowestFirst)
	r.want(t, "SELECT priority FROM initiatives "+lowestFirst+" LIMIT 1", []any{"none"})
	r.want(t, "SELECT max(priority) FROM initiatives WHERE priority <> 'high'", []any{"medium"})
	r.wantRefusal(t, object{"sql": "SELECT client, status, count(*) FROM tickets GROUP BY client"}, "several values")
	r.want(t, "SELECT count(*) FROM (SELECT client_id, client, count(*) FROM devices GROUP BY client_id)", []any{6})
}

func TestUntidyValuesGiveTheTrueAnswerOrSayWhyNot(t *testing.T) {
	t.Parallel()
	contract := func(id, amount, code, period string) string {
		return `{"id":"` + id + `","status":" Active ","total_price":{"amount":` + amount + `,"iso_currency_code":"` + code + `"},"term":{"billing_period":` + period + `,"ends_at":"0001-01-01T00:00:00"}}`
	}
	r := startRewritten(t, "Australia/Sydney", rewrites{
		"/core/v1/assets/hardware": only(t, `[{"id":"1","name":"A","type":"SERVER","location_name":"Depot"},{"id":"1","name":"A","type":"SERVER","location_name":"Depot"},
			{"id":"2","name":"B","type":"server","location_name":"Depot Inc.","configuration":{"ram_bytes":"4294967296"}},{"id":"3","name":"C","location_name":" DEPOT "}]`),
		"/contracts": only(t, "["+strings.Join([]string{
			contract("1", `"100.50"`, "usd ", `"monthly"`), contract("2", "1200", "USD", `"ANNUAL"`), contract("3", "70", "USD", `"FORTNIGHTLY"`), contract("4", "null", "USD", "null"),
		}, ",")+"]"),
		"/tickets": only(t, `[{"id":"1","status":{"current":"closed "},"priority":{"current":2},"timeline":{"created_at":"2026-03-31T13:00:00Z"}},
			{"id":"2","status":{"current":"NEW"},"priority":{"current":"1.0"},"timeline":{"created_at":"2026-03-31T23:59:59.999+11:00"}},{"id":"3","status":null,"timeline":{}}]`),
	})
	r.wantRefusal(t, object{"sql": "SELECT count(*) FROM devices WHERE site = 'depot'"}, "would miss 'Depot Inc.'")
	r.wantRefusal(t, object{"sql": "SELECT count(*) FROM devices WHERE site <> 'Depot Inc'"}, "'Depot'")
	for _, test := range []struct{ sql, rows, note string }{
		{"SELECT count(*) FROM devices WHERE NOT hidden", "[[3]]", ""},
		{"SELECT count(*) FROM devices WHERE site IN ('depot', 'Depot Inc.')", "[[3]]", ""},
		{"SELECT count(*) FROM devices WHERE site = 'depot' COLLATE NOCASE", "[[2]]", ""},
		{"SELECT name FROM devices WHERE ram_gb < 8", `[["B"]]`, "2 rows of devices"},
		{"SELECT count(*) FROM devices WHERE type <> 'server'", "[[0]]", "1 row of devices"},
		{"SELECT sum(monthly_revenue) FROM contracts", "[[200.5]]", "2 rows of contracts"},
		{"SELECT quarter_of(opened_at) FROM tickets WHERE opened_at >= '2026-01' ORDER BY ticket_id", `[["2026-Q2"],["2026-Q1"]]`, "1 row of tickets"},
		{"SELECT count(*) FROM tickets WHERE priority <= 2", "[[2]]", ""},
		{"SELECT sum(NOT is_open) FROM tickets", "[[1]]", "1 row of tickets"},
	} {
		if got := r.ask(t, test.sql); got.Get("rows").Raw != test.rows || !strings.Contains(got.Get("notes").Raw, test.note) || test.note == "" && got.Get("notes").Exists() {
			t.Errorf("%s: got %s, want %s and a note with %q", test.sql, got, test.rows, test.note)
		}
	}
}
