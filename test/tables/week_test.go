package tables_test

import (
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
)

// wantNotes checks that each statement's notes hold a text. For an empty text, there must be no notes.
func (r *rig) wantNotes(t *testing.T, notes map[string]string) {
	t.Helper()
	for _, sql := range slices.Sorted(maps.Keys(notes)) { // a note can depend on what an earlier statement loaded
		if got, want := r.ask(t, sql).Get("notes").Raw, notes[sql]; !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: notes are %s, want %q", sql, got, want)
		}
	}
}

func TestATicketThatClosesBetweenTwoReadsCountsOnce(t *testing.T) {
	t.Parallel()
	var reads atomic.Int32
	r := startRewritten(t, "UTC", rewrites{"/tickets": func([]any) []any {
		timeline := object{"resolved_at": "2026-06-02T00:00:00Z"}
		if reads.Add(1) > 1 {
			timeline["closed_at"] = "2026-06-03T00:00:00Z"
		}
		return []any{object{"id": "t1", "timeline": timeline}}
	}})
	r.want(t, "SELECT count(*) FROM tickets WHERE closed_at >= '2026-06-01'", []any{1})
}

func TestAggregatesTellOfTheRowsThatTheyPassOver(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 4, Devices: 80, Tidy: true}, nil)
	r.box.Edit(func(m *msp.MSP) {
		for i := range 3 {
			ticket := m.AddTicket(m.Clients[0], m.Today.AddDate(0, 0, -2))
			if ticket.Summary, ticket.ClosedAt = "Ours", (time.Time{}); i == 0 {
				ticket.Status, ticket.ClosedAt = "CLOSED", m.Today.AddDate(0, 0, -1)
			}
		}
		m.Backups[0].LastStatus, m.Backups[0].TroubleDays = "Failure", 60
		for i, seat := range m.Seats {
			if seat.Contact = m.Contacts[0]; i == 0 {
				seat.Contact = nil
			}
		}
	})
	const ours = " FROM tickets WHERE summary = 'Ours'"
	r.wantNotes(t, map[string]string{
		"SELECT sum(CASE WHEN resolution_in_sla THEN 1 ELSE 0 END) / count(*)" + ours:    "ELSE to 2 rows",
		"SELECT CASE WHEN resolution_in_sla = false THEN 'missed' ELSE 'met' END" + ours: "ELSE to 2 rows",
		"SELECT count(*) FILTER (WHERE resolution_in_sla) / count(*)" + ours:             "leaves out 2 rows",
		"SELECT count(*), sum(resolution_in_sla)" + ours:                                 "leaves out 2 rows",
		"SELECT sum(resolution_in_sla::int) / count(*)" + ours:                           "leaves out 2 rows",
		"SELECT avg(resolution_in_sla)" + ours:                                           "",
		"SELECT count(*)" + ours + " AND NOT resolution_in_sla":                          "",

		"SELECT client FROM backups GROUP BY 1 HAVING min(last_good_on) >= today() - 2": "has no last_good_on",
		"SELECT max(days_between(last_good_on, today())) FROM backups":                  "has no last_good_on",
		"SELECT max(last_good_on) FROM backups":                                         "",

		"SELECT count(DISTINCT contact_id) FROM saas_users": "leaves out 1 row of saas_users",
		"SELECT count(DISTINCT product) FROM saas_users":    "",
	})
}

func TestAFilteredLoadDoesNotSpeakForTheWholeTable(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 4, Devices: 80, Tidy: true}, nil)
	r.box.Edit(func(m *msp.MSP) { m.AddTicket(m.Clients[0], m.Today.AddDate(0, 0, -2)).Summary = "Ours" })
	r.wantNotes(t, map[string]string{
		"SELECT count(*) FROM tickets WHERE summary = 'Ours' AND opened_at < today() - 5": "No row of tickets that meets the other conditions has summary 'Ours'",
		"SELECT count(*) FROM tickets WHERE summary = 'Theirs'":                           "No row of tickets has summary 'Theirs'",
	})
}

func TestOneWordForEndedTellsOfTheOther(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 4, Devices: 80, Tidy: true}, nil)
	r.wantNotes(t, map[string]string{
		"SELECT count(*) FROM tickets WHERE status = 'Closed'":                 "does not take in 'completed'",
		"SELECT count(*) FROM tickets WHERE status <> 'completed'":             "does not take in 'closed'",
		"SELECT count(*) FROM tickets WHERE status IN ('Closed', 'completed')": "",
		"SELECT count(*) FROM tickets WHERE status = 'cancelled'":              "",
		"SELECT count(*) FROM meetings WHERE type LIKE '%QBR%'":                "business_review",
	})
}

func TestQuotesWhoseDatesDoNotFitTheirStageAreTold(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 6, Devices: 12, Tidy: true}, nil)
	r.box.Edit(func(m *msp.MSP) {
		m.Quotes = m.Quotes[:4]
		for i, stage := range []string{msp.Sent, msp.Draft, msp.WonAccepted, msp.Lost} {
			m.Quotes[i].Stage, m.Quotes[i].ExpiresAt, m.Quotes[i].WonAt = stage, m.Today.AddDate(0, 0, -9), time.Time{}
		}
	})
	r.wantNotes(t, map[string]string{
		"SELECT count(*) FROM quotes WHERE is_open":                           "has not marked expired: 1.",
		"SELECT count(*) FROM quotes WHERE is_open AND expires_on >= today()": "",
		"SELECT count(*) FROM quotes WHERE won_at >= today() - 30":            "won quotes that have no won_at, which a filter or total on it leaves out: up to 1.",
		"SELECT count(*) FROM quotes WHERE is_won":                            "",
	})
}

func TestAYearOrHalfEqualsItsQuarters(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 12, Devices: 24}, nil)
	r.box.Edit(func(m *msp.MSP) {
		m.Goals = m.Goals[:5]
		for i, period := range [][3]int{{2031, 0, 0}, {2031, 1, 0}, {2031, 0, 2}, {2031, 0, 3}, {2032, 0, 1}} {
			m.Goals[i].Year, m.Goals[i].Half, m.Goals[i].Quarter, m.Goals[i].Archived = period[0], period[1], period[2], false
		}
	})
	for test, want := range map[string]int{
		"= '2031'": 4, "= 2031": 4, "<> '2031'": 1, "IS NOT '2031'": 1, "= '2031-H1'": 2, "= '2031-Q2'": 1,
		"IN ('2031-H2', '2032-Q1')": 2, "NOT IN ('2032')": 4,
		"= year('2031-05-05')": 4, "= strftime('%Y', '2031-05-05')": 4, "= year('2031-05-05') + 1": 1, "= extract(quarter FROM date('2031-05-05'))": 1,
		"= '2031' COLLATE BINARY": 1,
	} {
		r.want(t, "SELECT count(*) FROM goals WHERE period "+test, []any{want})
	}
}

func TestOneNameIsNotEquatedWithAListThatHoldsIt(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 8, Devices: 16, Tidy: true}, nil)
	r.box.Edit(func(m *msp.MSP) {
		m.ActionItems = m.ActionItems[:3]
		for i, name := range []string{"Ann", "Bob", "Cy"} {
			m.Members[i].First, m.Members[i].Last = name, "Lee"
		}
		m.ActionItems[0].Assignees, m.ActionItems[1].Assignees, m.ActionItems[2].Assignees = m.Members[:1], m.Members[:2], m.Members[2:3]
	})
	const count = "SELECT count(*) FROM tasks "
	for _, rest := range []string{"WHERE assignees = 'Ann Lee'", "WHERE assignees IN ('Ann Lee', 'Cy Lee')", "JOIN staff ON name = assignees"} {
		if got := r.Call(t, queryTool, map[string]any{"sql": count + rest}).Text; !strings.Contains(got, "Write assignees LIKE") {
			t.Errorf("%s: got %s, want a refusal", rest, got)
		}
	}
	for rest, want := range map[string]int{
		"WHERE assignees LIKE '%Ann Lee%'": 2, "WHERE assignees = 'Ann Lee' COLLATE BINARY": 1, "WHERE assignees = 'Cy Lee'": 1,
		"JOIN staff ON assignees LIKE '%' || name || '%'": 4,
	} {
		r.want(t, count+rest, []any{want})
	}
}

func TestTheRevenueOfEndedContractsIsNoSilentZero(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 6, Devices: 12, Tidy: true}, nil)
	r.box.Edit(func(m *msp.MSP) { m.Contracts[0].Status = "CANCELLED" })
	for rest, want := range map[string]bool{
		"WHERE status = 'cancelled'": true, "WHERE NOT is_active": true, "WHERE starts_on <= today() - 365": true,
		"": false, "WHERE is_active AND ends_on < today() + 90": false, "WHERE status = 'active'": false,
	} {
		got := r.askAfresh(t, "SELECT sum(monthly_revenue) FROM contracts "+rest).Get("notes").Raw
		if strings.Contains(got, "monthly_price has") != want {
			t.Errorf("%q: notes are %s", rest, got)
		}
	}
}
