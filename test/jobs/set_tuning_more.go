package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"scalepad-mcp/internal/sandbox/msp"
)

// These are m01 to m20 of the tuning set. The server has been tuned to them too, so their figures are not the ones to publish.

func moreServiceQuestions(w world) []job {
	queue := func(m *msp.Member) float64 {
		return float64(len(w.tickets(everyone, func(t *msp.Ticket) bool { return stillOpen(t) && t.Owner == m })))
	}
	urgent := w.tickets(everyone, func(t *msp.Ticket) bool { return t.Priority == "1" && !t.RespondedAt.IsZero() })
	waited := sum(urgent, func(t *msp.Ticket) float64 { return t.RespondedAt.Sub(t.OpenedAt).Minutes() })
	margin := sum(w.activeContracts(larkspurGroup), func(c *msp.Contract) float64 { return monthlyCents(c) - float64(c.Product.CostCents*c.Quantity) })
	ending := those(w.premiumLicences(everyone), func(l *msp.Licence) bool { return w.within(l.EndsAt, 60) })
	keepsFailing := func(b *msp.Backup) bool {
		return !slices.ContainsFunc([]int{0, 1, 2, 3, 4}, func(ago int) bool { return b.Verdict(w.day(-ago)) != msp.OutOfCompliance })
	}
	return []job{
		question("Who on the team owns the most open tickets right now, and how many have they got?",
			highest(w.Members, (*msp.Member).Name, queue), about(0, slices.Max(each(w.Members, queue)))),
		question("On average, how many minutes does it take us to first respond to a P1? All clients, all time, just the ones we've responded to.",
			about(0.5, waited/float64(len(urgent)))),
		question("What do we actually make a month on Larkspur Dental Group? Price less cost on their active contracts, in dollars, with anything annual spread out.", money(margin)),
		question("I want to get ahead of the Microsoft renewals. Which clients have a Business Premium term ending between today and "+w.spoken(60)+"?",
			w.theseClients(each(ending, func(l *msp.Licence) *msp.Client { return l.Client }))),
		question("I'm going out to Hale Ng's Warehouse site with a box of memory. How many of the workstations there have 8 GB of RAM or less?",
			countOfDevices(w.devices(hale, func(d *msp.Device) bool { return workstation(d) && d.Site.Name == "Warehouse" && d.RAMBytes <= 8<<30 }))),
		question("Which machines have a backup job that's been failing for each of the last five days, today included? Any client. Real failures, not the ones with no results.",
			w.theseDevices(w.backedUp(everyone, keepsFailing))),
	}
}

func moreAccountQuestions(w world) []job {
	unmarked := those(w.Meetings, func(m *msp.Meeting) bool { return w.past(m.StartsAt) && !m.Complete })
	planned := each(w.initiative(clinique, "Replace ageing hardware").Assets, func(a msp.Asset) *msp.Device { return a.Device })
	unplanned := except(w.devices(clinique, workstation), planned)
	// Lifecycle Manager rounds an age to one decimal, so a machine that shows as 5.0 may go either way.
	borderline := those(unplanned, func(d *msp.Device) bool { return math.Abs(d.AgeYears(w.Today)-5) < 0.05 })
	missed := those(except(unplanned, borderline), func(d *msp.Device) bool { return d.AgeYears(w.Today) > 5 })
	offered := w.devices(larkspur, func(d *msp.Device) bool { return d.Type == msp.Server && d.Renewal != nil })
	lacksPolicy := func(c *msp.Client) bool {
		return !slices.ContainsFunc(c.ControlMap.Policies, func(p *msp.Entry) bool { return p.Title == "Incident response policy" && p.Status == "Approved" })
	}
	expiring := w.quotes(everyone, func(q *msp.Quote) bool { return awaitsReply(q) && w.within(q.ExpiresAt, 14) })
	return []job{
		question("Which clients have a meeting in the past that nobody marked as complete?",
			w.theseClients(each(unmarked, func(m *msp.Meeting) *msp.Client { return m.Client }))),
		question(`Did we miss any at Clinique Sainte-Therese? Name their workstations that are over five years old but aren't on the "Replace ageing hardware" initiative.`,
			w.theseDevices(missed, borderline...)),
		question("Larkspur Dental (not the Group) asked about ScalePad warranty cover. What's the monthly total for next business day on all their physical servers that it's offered for?",
			money(sum(offered, func(d *msp.Device) float64 { return float64(d.Renewal.MonthlyCents) }))),
		question("Of the clients we have in ControlMap, who doesn't have an approved incident response policy yet?", w.theseClients(those(w.inControlMap(), lacksPolicy))),
		question("O'Rourke wants to know what the rest of their compliance work will cost. Add up the cost on their ControlMap action items, leaving out completed and not applicable.",
			money(sum(those(w.compliance(orourke).Actions, (*msp.Remediation).Open), func(r *msp.Remediation) float64 { return float64(r.CostCents) }))),
		question("Which of our sent or published quotes are going to expire between today and "+w.spoken(14)+"? Quote numbers are fine.",
			exactly(each(w.Quotes, quoteNumber), each(expiring, quoteNumber))),
	}
}

func moreChanges(w world) []job {
	return []job{
		change("Saltmarsh can't make their next QBR. Move it to "+w.spoken(13)+", 10 to 11 am UTC.", func(w world) {
			moved := w.meeting(saltmarsh, true)
			moved.StartsAt, moved.EndsAt = w.day(13).Add(10*time.Hour), w.day(13).Add(11*time.Hour)
		}),
		change("Greta Marchbank has left Quarrystone Clinic. Make her contact inactive in Lifecycle Manager.", func(w world) {
			those(w.Clients[quarrystone].Contacts, func(c *msp.Contact) bool { return c.Name() == "Greta Marchbank" })[0].Hidden = true
		}),
		change("In ControlMap, Lowenford's patching action item has been started. Set it to in progress, and make it due "+w.spoken(40)+".", func(w world) {
			started := those(w.compliance(lowenford).Actions, func(r *msp.Remediation) bool { return r.Title == "Patching falls short" })[0]
			started.Status, started.DueOn = "In Progress", w.day(40)
		}),
		change("O'Rourke rang, they now want 10 laptops in all. Change the quantity on their draft quote, and don't publish it yet.", func(w world) {
			draft := w.quotes(orourke, func(q *msp.Quote) bool { return q.Stage == msp.Draft })[0]
			those(draft.Sections[0].Lines, func(l *msp.Line) bool { return l.Code == "NV-5440" })[0].Quantity = 10
		}),
		change(`We forgot the cabling on Larkspur Dental Group's network upgrade. Add a fixed one-time cost of $1,850 to its budget, called "Cabling".`, func(w world) {
			upgrade := w.initiative(larkspurGroup, "Network upgrade")
			upgrade.Budget = append(upgrade.Budget, msp.BudgetLine{Label: "Cabling", Cents: 185_000, CostType: "Fixed"})
		}),
	}
}

func moreFiles(w world) []job {
	followUps := []*msp.ActionItem{
		{Record: msp.Record{ID: "1"}, Client: w.Clients[nettlecombe], Title: "Collect the loan laptop", DueAt: w.day(5)},
		{Record: msp.Record{ID: "2"}, Client: w.Clients[redfern], Title: "Renew the SSL certificate", DueAt: w.day(18)},
		{Record: msp.Record{ID: "3"}, Client: w.Clients[underbough], Title: "Label the comms cabinet", DueAt: w.day(26)},
	}
	lines := each(followUps, func(a *msp.ActionItem) string {
		return fmt.Sprintf("%s,%s,%s\r\n", strings.Fields(a.Client.Name)[0], a.Title, a.DueAt.Format(time.DateOnly))
	})
	unapproved := those(w.compliance(saltmarsh).Policies, func(p *msp.Entry) bool { return p.Status != "Approved" })
	return []job{
		export("Hale Ng's auditor is asking for the risk register. Save it as hale-risks.xlsx: every risk, closed ones too, with its code, name, status and current score.",
			spreadsheet{name: "hale-risks.xlsx", rows: each(w.compliance(hale).Risks, func(r *msp.Risk) []string {
				return []string{r.Code, r.Title, r.Status, strconv.Itoa(r.Current)}
			})}),
		change("I typed up the follow-ups from this week's site visits, followups.csv in my files folder. Put each one in as a Lifecycle Manager action item for that client.", func(w world) {
			w.ActionItems = append(w.ActionItems, followUps...)
		}).given("followups.csv", "Customer,To do,Due\r\n"+strings.Join(lines, "")),
		review("Can you do a business review for Saltmarsh Engineering to give to their owner? It should say how many devices we look after, and name the policies they still haven't got approved.",
			w.reviewOf(saltmarsh, append(each(unapproved, func(p *msp.Entry) fact { return says(p.Title) }), countOfDevices(w.devices(saltmarsh, always)))...)),
	}
}
