package recipes_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/tool/recipes"
	"scalepad-mcp/test/harness"
)

func within(moment, from, until time.Time) bool { return !moment.Before(from) && moment.Before(until) }

func past(moment, today time.Time) bool { return !moment.IsZero() && moment.Before(today) }

// figuresOf works a brief out from the sandbox's typed data, by path, for UTC and the default period.
func figuresOf(data *msp.MSP, client *msp.Client) map[string]any {
	thisQuarter := msp.QuarterOf(data.Today).From
	from, previous := thisQuarter.AddDate(0, -3, 0), thisQuarter.AddDate(0, -6, 0)
	want := map[string]any{"client.id": client.ID, "period.from": from.Format(time.DateOnly), "period.previous.from": previous.Format(time.DateOnly)}
	put := func(section, path string, value any) { want["sections."+section+".data."+path] = value }
	tally := func(section, name, label string) {
		path := "sections." + section + ".data." + name + "." + label
		sofar, _ := want[path].(int)
		want[path] = sofar + 1
	}

	put("devices", "total", count(client.Devices, func(d *msp.Device) bool { return !d.Hidden }))
	put("inventory", "total", len(client.Devices))
	for _, d := range client.Devices {
		tally("inventory", "by_type", d.Type)
		if !d.Hidden && past(d.PurchasedAt, data.Today.AddDate(-5, 0, 1)) {
			tally("devices", "by_age", "5_years_or_more")
		}
		switch {
		case d.Hidden:
		case d.WarrantyEndsAt.IsZero():
			tally("devices", "by_warranty", map[bool]string{true: "not_applicable", false: "no_date"}[d.Type == msp.Virtual])
		case d.WarrantyEndsAt.Before(data.Today):
			tally("devices", "by_warranty", "expired")
		case d.WarrantyEndsAt.Before(data.Today.AddDate(0, 0, 91)):
			tally("devices", "by_warranty", "ends_within_90_days")
		}
	}

	tickets := those(data.Tickets, func(t *msp.Ticket) bool { return t.Client == client })
	jobs := those(data.Backups, func(b *msp.Backup) bool { return b.Client == client })
	quotes := those(data.Quotes, func(q *msp.Quote) bool { return q.Client == client && !q.Superseded })
	tasks := those(data.ActionItems, func(a *msp.ActionItem) bool { return a.Client == client })
	for prefix, start := range map[string]time.Time{"": from, "previous_period.": previous} {
		inPeriod := func(at time.Time) bool { return within(at, start, start.AddDate(0, 3, 0)) }
		opened := those(tickets, func(t *msp.Ticket) bool { return inPeriod(t.OpenedAt) })
		put("tickets", prefix+"opened_in_period", len(opened))
		put("tickets", prefix+"resolution_sla.missed", count(opened, func(t *msp.Ticket) bool { return t.Late && !t.ClosedAt.IsZero() }))
		put("action_items", prefix+"completed_in_period", count(tasks, func(a *msp.ActionItem) bool { return inPeriod(a.CompletedAt) }))
		if len(quotes) > 0 {
			put("quotes", prefix+"won_in_period", count(quotes, func(q *msp.Quote) bool { return inPeriod(q.WonAt) }))
		}
		var good, judged int
		for on := start; inPeriod(on); on = on.AddDate(0, 0, 1) {
			good += count(jobs, func(b *msp.Backup) bool { return b.Verdict(on) == msp.InCompliance })
			judged += count(jobs, func(b *msp.Backup) bool { return b.Verdict(on) != msp.Pending })
		}
		if judged > 0 {
			put("backups", prefix+"in_compliance_percent_over_those", math.Round(1000*float64(good)/float64(judged))/10)
		}
	}
	put("tickets", "open_now", count(tickets, func(t *msp.Ticket) bool { return t.ClosedAt.IsZero() && t.Status != "" }))
	put("action_items", "open", count(tasks, func(a *msp.ActionItem) bool { return a.CompletedAt.IsZero() }))
	if len(quotes) > 0 {
		put("quotes", "total", len(quotes))
	}
	if len(jobs) > 0 {
		put("backups", "jobs", len(jobs))
	}

	endingSoon := count(client.Contracts, func(c *msp.Contract) bool {
		return c.Status == "ACTIVE" && within(c.EndsAt, data.Today, data.Today.AddDate(0, 0, 181))
	})
	put("agreements", "ending_within_180_days", endingSoon)
	put("contracts", "ending_within_180_days", endingSoon)
	for _, initiative := range those(data.Initiatives, func(i *msp.Initiative) bool { return i.Client == client && !i.Archived }) {
		tally("roadmap", "by_status", initiative.Status)
	}
	if register := client.ControlMap; register != nil {
		put("compliance", "score", register.Score)
		put("compliance", "actions_overdue", count(register.Actions, func(a *msp.Remediation) bool { return a.Open() && past(a.DueOn, data.Today) }))
		for _, action := range register.Actions {
			tally("compliance", "actions_by_status", action.Status)
		}
		for _, risk := range those(register.Risks, (*msp.Risk).Open) {
			tally("risks", "open_by_level", msp.RiskLabel(risk.Current))
		}
	}
	return want
}

// These clients have another id in Lifecycle Manager, euros, no licence, another id in ControlMap, accents, and yen.
func TestBriefsOfUntidyClients(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 15, Devices: 600})
	data, session := box.Data(), harness.StartStdio(t, env.With(harness.Env{"MCP_TIME_ZONE": "UTC"}), harness.Client{})
	for _, i := range []int{4, 5, 6, 7, 8, 12} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			expect(t, briefOf(t, session, data.Clients[i].Name), figuresOf(data, data.Clients[i]))
		})
	}
}

func TestBriefIsRightOrSaysWhatItLeavesOut(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 15, Devices: 600})
	data := box.Data()
	client, twin, otherTwin := data.Clients[0], data.Clients[10], data.Clients[14]
	box.Edit(func(*msp.MSP) {
		data.Clients[8].Name, client.Name = client.Name, "Clinique Sainte-Thérèse"
		for i, device := range client.Devices {
			device.Hidden = i < 3
			if i < 8 {
				device.WarrantyEndsAt = time.Time{}
			}
		}
		ticket := those(data.Tickets, func(t *msp.Ticket) bool { return t.Client == client })[0]
		ticket.Status, ticket.ClosedAt = "", time.Time{}
		for i, quote := range those(data.Quotes, func(q *msp.Quote) bool { return !q.Superseded })[:4] {
			quote.Client, quote.ClientName, quote.Unlinked = client, "Clinique Sainte-Therese, LLC", true
			if i == 0 {
				quote.Client, quote.ClientName = twin, twin.Name
			}
		}
		for _, quote := range those(data.Quotes, func(q *msp.Quote) bool { return q.Client == client }) {
			quote.ClientName, quote.Unlinked = "Clinique Sainte-Therese, LLC", true
		}
	})
	session := harness.StartStdio(t, env.With(harness.Env{"MCP_TIME_ZONE": "UTC"}), harness.Client{})

	answer := briefOf(t, session, "Sainte-Therese")
	expect(t, answer, figuresOf(data, client))
	undated := ask(t, session, recipes.Named("warranties-undated").ForClient(client.Name).Arguments()).Get("rows.0.1").Int()
	expect(t, answer.Get("sections"), map[string]any{"devices.data.hidden_left_out": 3, "devices.data.by_warranty.no_date": undated})
	if notes := answer.Get("sections.tickets.notes").Raw; !strings.Contains(notes, "have no is_open") {
		t.Errorf("got the notes %s, want a word on the ticket with no status", notes)
	}

	if result := session.Call(t, briefTool, map[string]string{"client": twin.Name}); !strings.Contains(result.Text, twin.ID) || !strings.Contains(result.Text, otherTwin.ID) {
		t.Errorf("got %.300s, want both namesakes as candidates", result.Text)
	}

	// Without Lifecycle Manager's links, quotes go by name.
	session = harness.StartStdio(t, env.With(harness.Env{"MCP_DOMAINS": "core,quoter"}), harness.Client{})
	expect(t, briefOf(t, session, client.ID).Get("sections.quotes.data"), map[string]any{"matched_by": "client name", "total": answer.Get("sections.quotes.data.total").Int()})
	quotes := briefOf(t, session, otherTwin.Name+" ("+otherTwin.Sites[0].City+")").Get("sections.quotes")
	if quotes.Get("status").Str != "unmatched" || !strings.Contains(quotes.Get("notes").Raw, "several clients share") {
		t.Errorf("got %s, want no quote of its namesake's, and a word on those in doubt", quotes)
	}
}

func TestBriefInSydneyWithAgeAndRefresh(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 3})
	data, client := box.Data(), box.Data().Clients[0]
	own := those(data.Tickets, func(t *msp.Ticket) bool { return t.Client == client })
	open := func(ticket *msp.Ticket, at string) {
		box.Edit(func(*msp.MSP) { ticket.OpenedAt, _ = time.Parse(time.RFC3339, at) })
	}
	open(own[0], "2019-12-31T14:00:00Z") // 1 January in Sydney
	open(own[1], "2020-03-31T14:00:00Z") // 1 April there
	open(own[2], "2019-12-31T13:00:00Z") // the first moment of the year there
	open(own[3], "2019-12-31T12:59:00Z")
	session := harness.StartStdio(t, env.With(harness.Env{"MCP_TIME_ZONE": "Australia/Sydney"}), harness.Client{})
	brief := func(refresh bool) gjson.Result {
		return gjson.Parse(session.OK(t, briefTool, map[string]any{"client": client.ID, "from": "2020-01-01", "to": "2020-03-31", "refresh": refresh}))
	}
	const opened = "sections.tickets.data.opened_in_period"
	expect(t, brief(false), map[string]any{
		"time_zone": "Australia/Sydney", opened: 2, "sections.tickets.data.previous_period.opened_in_period": 1,
		"period.previous": map[string]string{"from": "2019-10-01", "to": "2019-12-31"},
	})

	open(own[4], "2020-02-01T00:00:00Z")
	box.ResetRequests()
	if !harness.Eventually(func() bool { return brief(false).Get("age_seconds").Int() > 0 }) {
		t.Error("a brief from the cache gives no age")
	}
	if expect(t, brief(false), map[string]any{opened: 2}); box.RequestCount() > 0 {
		t.Errorf("asking again made requests: %v", box.Requests()[0])
	}
	expect(t, brief(true), map[string]any{opened: 3})
}

func TestBriefCarriesOnAfterItsTimeRanOut(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 3})
	session := harness.StartStdio(t, env.With(harness.Env{"MCP_CALL_TIMEOUT": "3s"}), harness.Client{})
	request := map[string]any{"client": box.Data().Clients[0].ID, "refresh": true}
	box.Inject(sandbox.Fault{Product: "controlmap", Delay: 2 * time.Second}) // its two reads in a row cannot end within one call

	var statuses []string
	for len(statuses) < 10 && !slices.Contains(statuses, "data") {
		statuses = append(statuses, gjson.Get(session.Call(t, briefTool, request).Text, "sections.risks.status").Str)
	}
	if statuses[0] == "data" || !slices.Contains(statuses, "data") {
		t.Errorf("got the statuses %q, want error and then data", statuses)
	}
}
