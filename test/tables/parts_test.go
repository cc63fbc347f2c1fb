package tables_test

import (
	"fmt"
	"strings"
	"testing"

	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
)

func TestOnlyTheQuotesAskedAboutAreRead(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 8, Devices: 40}, nil)
	first, prospect := r.currentQuotes()[0], r.currentQuotes()[1]
	r.box.Edit(func(*msp.MSP) {
		prospect.Client, prospect.ClientID, prospect.ClientName, prospect.Initiative = nil, "cli_new", "Newcomer Bakery", nil
	})
	for where, isWanted := range map[string]func(*msp.Quote) bool{
		"quote_id = " + quoted(first.ID):                          func(q *msp.Quote) bool { return q == first },
		"quote_number = " + quoted(first.Number):                  func(q *msp.Quote) bool { return q == first },
		"client = " + quoted(first.Client.Name):                   func(q *msp.Quote) bool { return q.Client == first.Client },
		"client = 'newcomer bakery'":                              func(q *msp.Quote) bool { return q == prospect },
		"quoted_at >= " + quoted(stamp(first.CreatedAt).(string)): func(q *msp.Quote) bool { return !q.CreatedAt.Before(first.CreatedAt) },
		"is_open":       (*msp.Quote).Open,
		"stage = 'Won'": (*msp.Quote).Won,
	} {
		quotes, lines := those(r.currentQuotes(), isWanted), 0
		for _, quote := range quotes {
			lines += len(quote.Sections[0].Lines)
		}
		got := r.askAfresh(t, "SELECT count(*) FROM quote_lines WHERE "+where).Get("rows.0.0").Int()
		if reads := strings.Count(r.routes(), "/quotes/{"); int(got) != lines || reads != len(quotes) || lines == 0 {
			t.Errorf("%s: %d lines from %d quotes, want %d from %d", where, got, reads, lines, len(quotes))
		}
	}
}

func TestBudgetLinesAndControlsThatTheSandboxLacks(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 4, Devices: 20}, nil)
	r.box.Edit(func(m *msp.MSP) {
		m.Initiatives[0].Budget = []msp.BudgetLine{{Label: "a", Cents: 250, CostType: "PerUnit", Units: 3}, {Label: "b", Cents: 100, CostType: "PerSite"}}
		m.Initiatives[0].Recurring = []msp.BudgetLine{{Label: "c", Cents: 1200, CostType: "Fixed", Frequency: "Yearly"}, {Label: "d", CostType: "Fixed", Frequency: "Weekly"}}
		m.Clients[0].ControlMap.Controls[0].Status = "In progress / Planned"
	})
	r.want(t, "SELECT label, item_id, amount, total, billing_period FROM budget_lines WHERE initiative_id = "+quoted(r.data.Initiatives[0].ID)+" ORDER BY 1",
		[]any{"a", nil, 2.5, 7.5, "one_time"}, []any{"b", nil, 1, nil, "one_time"}, []any{"c", nil, 12, 12, "annual"}, []any{"d", nil, 0, 0, nil})
	for _, spelled := range []string{"in_progress/planned", "In progress / Planned"} {
		r.want(t, "SELECT status FROM controls WHERE status = "+quoted(spelled), []any{"in_progress/planned"})
	}
	absent := those(r.data.Clients, func(c *msp.Client) bool { return c.ControlMap == nil })[0]
	for _, table := range []string{"policies", "controls", "evidence"} {
		if got := r.ask(t, "SELECT count(*) FROM "+table).Get("not_covered").Raw; !strings.Contains(got, absent.Name) {
			t.Errorf("%s: not_covered is %s, want %s", table, got, absent.Name)
		}
	}
}

func TestTheNotesOfSeveralClients(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 4, Devices: 4}, nil)
	r.want(t, fmt.Sprintf("SELECT count(*) FROM notes WHERE client_id IN ('%s', '%s')", r.data.Clients[0].ID, r.data.Clients[1].ID), []any{2})
}

func TestOutsidersSeeNoCostsNotesOrDraftsInLines(t *testing.T) {
	t.Parallel()
	engine, caller, box := startEngine(t, sandbox.Options{Clients: 1, Devices: 20})
	const secret = "Not for them"
	box.Edit(func(m *msp.MSP) {
		m.Initiatives[0].Internal, m.Initiatives[0].Budget[0].Label = true, secret
		m.Initiatives[1].Status, m.Initiatives[1].Budget[0].Label = "Draft", secret
		m.Quotes[0].Stage, m.Quotes[0].Superseded, m.Quotes[0].Sections[0].Lines[0].Name = msp.Draft, false, secret
		m.Assessments[0].Answered, m.Assessments[0].Title = 1, secret
		m.Clients[0].ControlMap.Policies[0].Status = "Draft"
	})
	session := engine.Open(caller, query.Options{})
	defer session.Close()
	insider := session.ForClient(box.Data().Clients[0].ID)
	for _, sql := range []string{"SELECT label FROM budget_lines", "SELECT name FROM quote_lines", "SELECT title FROM assessments"} {
		if own, shared := fmt.Sprint(mustSelect(t, insider, sql).Rows), fmt.Sprint(mustSelect(t, insider.ForOutsiders(), sql).Rows); !strings.Contains(own, secret) || strings.Contains(shared, secret) {
			t.Errorf("%s gives the MSP %s, and the client %s", sql, own, shared)
		}
	}
	for _, sql := range []string{"SELECT unit_cost FROM quote_lines", "SELECT text FROM notes"} {
		if _, err := insider.ForOutsiders().Select(t.Context(), sql); err == nil || !strings.Contains(err.Error(), "must not see") {
			t.Errorf("%s: got %v, want a refusal", sql, err)
		}
	}
	if got, want := mustSelect(t, insider.ForOutsiders(), "SELECT title FROM policies").Total, len(box.Data().Clients[0].ControlMap.Policies); got != want {
		t.Errorf("the client sees %d of its %d policies", got, want)
	}
}
