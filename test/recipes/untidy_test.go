package recipes_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/tool/recipes"
	"scalepad-mcp/test/harness"
)

// lists holds records that the contract allows and the sandbox never sends, by the end of their path.
type lists map[string][]string

// serve answers each list in one page, and any other with no records.
func serve(t *testing.T, all lists) *harness.Session {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page := `{"data":[]}`
		for path, records := range all {
			if strings.HasSuffix(r.URL.Path, path) {
				page = fmt.Sprintf(`{"data":[%s],"total_count":%d}`, strings.Join(records, ","), len(records))
			}
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, page)
	}))
	t.Cleanup(server.Close)
	return harness.StartStdio(t, harness.Env{"SCALEPAD_API_KEY": "key", "SCALEPAD_BASE_URL": server.URL, "QUOTER_BASE_URL": server.URL}, harness.Client{})
}

// owned makes records of the client Acme from their other members.
func owned(members ...string) (records []string) {
	for _, next := range members {
		records = append(records, `{"client":{"id":"c1","client_id":"c1","name":"Acme","label":"Acme"},`+next+`}`)
	}
	return records
}

func TestRecipesOnRecordsThatTheSandboxLacks(t *testing.T) {
	t.Parallel()
	const old = `"purchased_at":"2015-01-01T00:00:00Z"`
	for _, test := range []struct {
		recipe string
		lists  lists
		want   string
	}{
		{"backup-status", lists{
			"/hardware": owned(`"id":"1","name":"OK","type":"SERVER"`, `"id":"2","name":"BLANK","type":"SERVER"`, `"id":"3","name":"BARE","type":"Virtual"`),
			"/devices": owned(`"device_id":"1","history":[{"sla_status":"PENDING"},{"date":"2020-01-01","sla_status":"in compliance"}]`,
				`"device_id":"","br_device_name":"blank.corp.local","history":[{"date":"2020-01-01","sla_status":"At Risk"}]`),
		}, `[["Acme","failing",1,"BLANK"],["Acme","none",1,"BARE"]]`},
		{"warranties-undated", lists{
			"/hardware": owned(`"id":"1"`, `"id":"2","type":"SERVER","warranty_expires_at":""`, `"id":"3","type":"virtual"`),
		}, `[["Acme",2,1]]`},
		{"old-machines", lists{
			"/hardware": owned(old+`,"id":"1","type":"Workstation"`, old+`,"id":"2","type":"Network"`,
				old+`,"id":"3","type":"server","latest_initiative":{"name":"Swap","status":"DECLINED","count":1}`,
				old+`,"id":"4","type":"server","latest_initiative":{"name":"Swap","status":"Approved","count":1}`),
		}, `[["Acme",2,"2015-01-01"]]`},
		{"windows-10", lists{
			"/hardware": owned(`"id":"1","software":{"operating_system":"Microsoft Windows® 10 Pro"}`, `"id":"2","software":{"operating_system":""}`,
				`"id":"3","software":{"operating_system":"Windows 11 Pro 10.0.22631"}`, `"id":"4","software":{"operating_system":"Win10"}`),
		}, `[["Acme",2]]`},
		{"unused-seats", lists{
			"/saas": owned(`"status":"unknown","is_free":false,"is_trial":false,"is_unlimited_capacity":false,"pool":{"capacity":5,"utilized":1}`,
				`"status":"enabled","pool":{"capacity":3,"utilized":1}`, `"status":"Suspended","pool":{"capacity":9,"utilized":0}`),
		}, `[["Acme",6]]`},
		{"quotes-expiring", lists{
			"/quotes": owned(`"id":"1","stage":"sent","expired_at":"2020-01-10T07:59:59Z"`),
		}, `[]`},
		{"overdue-actions", lists{
			"/tasks": owned(`"is_completed":false,"due_at":"2020-01-01T00:00:00Z"`, `"is_completed":false,"due_at":""`),
		}, `[["Acme",1,1,"2020-01-01"]]`},
	} {
		test.lists["/core/v1/clients"] = []string{`{"id":"c1","name":"Acme"}`}
		got := ask(t, serve(t, test.lists), recipes.Named(test.recipe).Arguments()).Get("rows").Raw
		if got != test.want {
			t.Errorf("%s: got %s, want %s", test.recipe, got, test.want)
		}
	}
}

func TestRecipesSayWhatMissingValuesLeaveOut(t *testing.T) {
	t.Parallel()
	session := serve(t, lists{
		"/core/v1/clients": {`{"id":"c1","name":"Acme"}`},
		"/hardware": owned(`"id":"1","type":"Workstation","purchased_at":"2015-01-01T00:00:00Z","software":{"operating_system":"Windows 10 Pro"}`,
			`"id":"2","type":"Workstation"`),
		"/initiatives": owned(`"id":"1","status":"New","fiscal_quarter":{"year":2027,"quarter":4}`),
	})
	for recipe, want := range map[string]string{
		"old-machines":   "1 row of devices that may meet them, as ScalePad has no age_years for",
		"windows-10":     "1 row of devices that may meet them, as ScalePad has no os for",
		"roadmap-budget": "a fiscal_quarter but no dates",
	} {
		if got := ask(t, session, recipes.Named(recipe).Arguments()).Get("notes").Raw; !strings.Contains(got, want) {
			t.Errorf("%s: got the notes %s, want %q", recipe, got, want)
		}
	}
}

func TestTextThatStandsForNumbersAndTimesIsOrderedAsThose(t *testing.T) {
	t.Parallel()
	ticket := func(number, clock string) string {
		return `"id":"` + number + `","record_lineage":[{"source_record_id":"` + number + `"}],"timeline":{"created_at":"2027-03-31T` + clock + `:00Z"}`
	}
	session := serve(t, lists{
		"/core/v1/clients": {`{"id":"c1","name":"Acme"}`},
		"/tickets":         owned(ticket("998", "07:30"), ticket("999", "09:00"), ticket("1000", "18:00")),
		"/initiatives":     owned(`"id":"1","target_start_date":"2026-10-01T00:00:00Z"`, `"id":"2","target_start_date":"2027-01-01T00:00:00Z"`, `"id":"3"`),
		"/goals":           owned(`"id":"1","period":{"year":2027,"half":1}`, `"id":"2","period":{"year":2027,"half":2}`),
	})
	for sql, want := range map[string]string{
		`SELECT number FROM tickets ORDER BY number DESC LIMIT 2`:                                        `[["1000"],["999"]]`,
		`SELECT min(number), max(number), sum(number > '998'), sum(number = '999') FROM tickets`:         `[["998","1000",2,1]]`,
		`SELECT number FROM tickets WHERE time(opened_at) BETWEEN '8:00' AND '5 PM'`:                     `[["999"]]`,
		`SELECT quarter FROM initiatives WHERE quarter BETWEEN '2027-01-01' AND '2027-03-31'`:            `[["2027-Q1"]]`,
		`SELECT sum(quarter >= 'Q1 2027'), sum(quarter <= '2027'), sum(quarter < 2027) FROM initiatives`: `[[1,2,1]]`,
		`SELECT period FROM goals WHERE period <= '2027-06-30'`:                                          `[["2027-H1"]]`,
		`SELECT date('2027-03-31', '-1 month', 'start of month'), date('2027-03-31', -1 || ' months'), date('2028-02-29', '+1 year'),
			date('2027-03-31', '-1 month', 'ceiling'), date('2027-03-31', '-1 month', 1 || ' days')`: `[["2027-02-01","2027-02-28","2029-02-28","2027-03-03","2027-03-01"]]`,
	} {
		if got := ask(t, session, map[string]string{"sql": sql}).Get("rows").Raw; got != want {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
}

func TestAFiscalYearThatStartsInJulyIsKeptApartFromTheCalendar(t *testing.T) {
	t.Parallel()
	const january = `{"client":{"id":"c2","client_id":"c2","label":"Bolt"},`
	session := serve(t, lists{
		"/core/v1/clients": {`{"id":"c1","name":"Acme"}`, `{"id":"c2","name":"Bolt"}`},
		"/app/v1/clients":  append(owned(`"fiscal_year_start_month":7`), january+`"fiscal_year_start_month":1}`),
		"/initiatives": append(owned(
			`"id":"july","status":"New","fiscal_quarter":{"year":2027,"quarter":1},"target_start_date":"2026-07-01T00:00:00Z"`,
			`"id":"january","status":"New","fiscal_quarter":{"year":2027,"quarter":3},"target_start_date":"2027-01-01T00:00:00Z"`,
			`"id":"undated","status":"New","fiscal_quarter":{"year":2027,"quarter":4}`),
			january+`"id":"bolt","status":"New","fiscal_quarter":{"year":2027,"quarter":1}}`),
	})
	for sql, want := range map[string]string{
		`SELECT initiative_id FROM initiatives WHERE quarter = quarter_of('2027-02-10') ORDER BY 1`: `[["bolt"],["january"]]`,
		`SELECT initiative_id FROM initiatives WHERE quarter < '2027-01-01'`:                        `[["july"]]`,
		`SELECT quarter, count(*) FROM initiatives GROUP BY 1 ORDER BY 1`:                           `[[null,1],["2026-Q3",1],["2027-Q1",2]]`,
		`SELECT initiative_id FROM initiatives WHERE fiscal_quarter = '2027-Q1' ORDER BY 1`:         `[["bolt"],["july"]]`,
		`SELECT count(*) FROM initiatives WHERE fiscal_quarter >= 'Q3 2027'`:                        `[[2]]`,
	} {
		if got := ask(t, session, map[string]string{"sql": sql}).Get("rows").Raw; got != want {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
	for _, test := range []string{"= quarter_of(today())", "BETWEEN '2027-01-01' AND '2027-03-31'", "IN (quarter_of(today()), '2027-Q4')", "> starts_on"} {
		result := session.Call(t, "scalepad_query", map[string]string{"sql": "SELECT name FROM initiatives WHERE fiscal_quarter " + test})
		if !strings.Contains(result.Text, "Compare quarter or starts_on") {
			t.Errorf("fiscal_quarter %s: got %s, want a refusal", test, result.Text)
		}
	}
	expect(t, briefOf(t, session, "Acme"), map[string]any{"sections.roadmap.data.live.#.fiscal_quarter": []string{"2027-Q1", "2027-Q3", "2027-Q4"}})
}

func TestBriefOnRecordsThatTheSandboxLacks(t *testing.T) {
	t.Parallel()
	session := serve(t, lists{
		"/core/v1/clients": {`{"id":"c1","name":"Acme"}`, `{"id":"C1"}`},
		"/initiatives":     owned(`"id":"1","status":"DECLINED"`, `"id":"2","status":"completed"`, `"id":"3","status":"New"`),
		"/devices": owned(`"br_job_name":"Nightly","history":[{"sla_status":"pending"},{"date":"2020-01-01","sla_status":"IN COMPLIANCE"}]`,
			`"br_job_name":"New","history":[{"date":"2020-01-01","sla_status":"Pending"}]`),
		"/tickets": owned(`"id":"1","timeline":{"created_at":"2020-01-02T00:00:00Z"}`),
		"/quotes":  {`{"id":"1","client":null}`},
	})
	answer := gjson.Parse(session.OK(t, briefTool, map[string]string{"client": "c1", "from": "2020-01-01"}))
	expect(t, answer.Get("sections"), map[string]any{
		"roadmap.data.live.#.id":                     []string{"3"},
		"backups.data.jobs_by_latest_status":         map[string]int{"In Compliance": 1, "Pending": 1},
		"backups.data.[not_in_compliance]":           []any{},
		"tickets.data.opened_in_period":              1,
		"tickets.data.[hours_worked_on_those]":       []any{},
		"[devices,action_items,agreements].#.status": []string{"not_enrolled", "not_enrolled", "not_enrolled"},
	})
	expect(t, briefOf(t, session, "C1"), map[string]any{"client.id": "C1", "sections.quotes.status": "unmatched"})

	enrolled := serve(t, lists{"/core/v1/clients": {`{"id":"c1","name":"Acme"}`}, "/app/v1/clients": owned(`"is_starred":false`)})
	expect(t, briefOf(t, enrolled, "acme"), map[string]any{"sections.devices.status": "data", "sections.devices.data.total": 0})
	if result := enrolled.Call(t, briefTool, `{"client":"Zed"}`); result.Note != fault.NotFound || !strings.Contains(result.Text, "Core: No client") {
		t.Errorf("got %s, want it to say whose list lacks the client", result.Text)
	}
}

func TestTicketsThatADateFilterDropsAreCounted(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page := `{"data":[],"total_count":0}`
		switch {
		case r.URL.Path == "/core/v1/clients":
			page = `{"data":[{"id":"c1","name":"Acme"}],"total_count":1}`
		case strings.HasSuffix(r.URL.Path, "/tickets") && !strings.Contains(r.URL.RawQuery, "filter%5Btimeline.created_at"):
			page = `{"data":[{"id":"t","client":{"id":"c1"},"status":{"current":"CLOSED"}}],"total_count":1}`
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, page)
	}))
	t.Cleanup(server.Close)
	session := harness.StartStdio(t, harness.Env{"SCALEPAD_API_KEY": "key", "SCALEPAD_BASE_URL": server.URL, "QUOTER_BASE_URL": server.URL}, harness.Client{})
	want := []string{"Rows of tickets that have no opened_at, which a filter or total on it leaves out: up to 1."}
	expect(t, ask(t, session, map[string]string{"sql": "SELECT tickets_90_days FROM clients"}), map[string]any{"notes": want})
	expect(t, briefOf(t, session, "Acme"), map[string]any{"sections.tickets.notes": want})
}

func TestWindows10IsFoundAsRMMsWriteIt(t *testing.T) {
	t.Parallel()
	systems := map[string]bool{
		"Windows 10 Pro": true, "Microsoft Windows 10 Enterprise LTSC 2021 x64": true, "Microsoft® Windows® 10 Pro": true, "Windows(R) 10": true,
		"Win 10": true, "win10 pro 22H2": true, "WINDOWS_10_PRO": true, "Windows10": true, "W10 Pro": true,
		"Windows 10.0.19045": true, "Microsoft Windows NT 10.0.17763.0": true, "10 Professional x64 Edition Build 19045": true, "Windows 10 Pro 10.0.19045.5247": true,

		"Windows 10.0.22631": false, "Windows 10 Pro (Build 22621)": false, "Windows 10 Pro 23H2": false, "Windows 11 Pro 10.0.26100": false, "Win 11": false,
		"Windows Server 2019 10.0.17763": false, "Windows 10.0.20348": false, "macOS 10.15": false, "Darwin 10": false, "Windows 7": false,
	}
	devices := []string{`"id":"server","name":"a server","type":"Server","software":{"operating_system":"Windows 10.0.17763"}`}
	for os := range systems {
		devices = append(devices, fmt.Sprintf(`"id":%q,"name":%[1]q,"type":"Workstation","software":{"operating_system":%[1]q}`, os))
	}
	session := serve(t, lists{"/core/v1/clients": {`{"id":"c1","name":"Acme"}`}, "/hardware": owned(devices...)})
	sql := strings.NewReplacer("client, count(*) AS devices", "name", "GROUP BY client ORDER BY devices DESC", "").Replace(recipes.Named("windows-10").SQL())
	for _, row := range ask(t, session, map[string]string{"sql": sql}).Get("rows").Array() {
		if name := row.Get("0").Str; !systems[name] {
			t.Errorf("%s counts as Windows 10", name)
		}
		delete(systems, row.Get("0").Str)
	}
	for os, isMissed := range systems {
		if isMissed {
			t.Errorf("%s is missed", os)
		}
	}
}
