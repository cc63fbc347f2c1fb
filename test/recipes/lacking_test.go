package recipes_test

import (
	"strings"
	"testing"
	"time"
)

func TestAMissingValueIsNullAndCounted(t *testing.T) {
	t.Parallel()
	opened := `"timeline":{"created_at":"` + time.Now().AddDate(0, 0, -3).UTC().Format(time.RFC3339) + `"}`
	const stray = `{"id":"9","client":{"id":"gone","name":"Gone"},`
	const priced = `"status":"ACTIVE","term":{"billing_period":"MONTHLY"},"total_price":{"amount":100,"iso_currency_code":"USD"}`
	session := serve(t, lists{
		"/core/v1/clients": {`{"id":"c1","name":"Acme"}`},
		"/tickets": append(owned(`"id":"1","status":{"current":"CLOSED"},`+opened, `"id":"2","status":{"current":"NEW"},"category":"MALWARE",`+opened),
			stray+`"status":{"current":"NEW"},"category":"MALWARE","duration":{"minutes_worked":60},`+opened+`}`),
		"/service/contracts": append(owned(`"id":"1",`+priced), stray+priced+`}`),
		"/hardware":          owned(`"id":"1","purchased_at":"2099-01-01T00:00:00Z"`),
		"/app/v1/tasks":      owned(`"engagement_action_id":"1","is_completed":true`, `"engagement_action_id":"2","is_completed":false`),
	})
	for _, test := range []struct{ sql, rows, note string }{
		{"SELECT sum(hours_worked) FROM tickets", "[[1]]", "leaves out 2 rows of tickets, as ScalePad has no hours_worked"},
		{"SELECT count(*) FROM tickets WHERE category = 'malware'", "[[2]]", "1 row of tickets that may meet them, as ScalePad has no category"},
		{"SELECT avg(hours_to_resolve) FROM tickets", "[[null]]", "closed tickets that have no hours_to_resolve, which a filter or total on it leaves out: up to 1."},
		{"SELECT max(closed_at) FROM tickets", "[[null]]", "closed tickets that have no closed_at, which a filter or total on it leaves out: up to 1."},
		{"SELECT max(closed_at) FROM tickets WHERE is_open", "[[null]]", ""},
		{"SELECT count(*) FROM tasks WHERE done_at > '2020-01-01'", "[[0]]", "completed tasks that have no done_at, which a filter or total on it leaves out: up to 1."},
		{"SELECT sum(monthly_revenue) FROM clients", "[[100]]", "active contracts that have no listed client, which the totals in clients leave out: 1."},
		{"SELECT sum(open_tickets) FROM clients", "[[1]]", "open tickets that have no listed client, which the totals in clients leave out: 1."},
		{"SELECT tickets_90_days, hours_90_days FROM clients", "[[2,null]]", "recent tickets that have no listed client, which the totals in clients leave out: 1."},
		{"SELECT open_tickets FROM clients WHERE client = 'Acme'", "[[1]]", ""},
		{"SELECT purchased_on, age_years FROM devices", `[["2099-01-01",null]]`, ""},
	} {
		got := ask(t, session, map[string]string{"sql": test.sql})
		notes := got.Get("notes").Raw
		if got.Get("rows").Raw != test.rows || !strings.Contains(notes, test.note) || test.note == "" && notes != "" {
			t.Errorf("%s: got %s, want %s and the note %q", test.sql, got, test.rows, test.note)
		}
	}
}
