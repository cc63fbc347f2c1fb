package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/sandbox/msp"
)

// These tuning jobs are the commonest requests of a service desk and an account manager.

func plainDeskQuestions(w world) []job {
	machine := w.device("LAR3-WS-028")
	failing := each(w.backups(everyone, failed), func(b *msp.Backup) *msp.Client { return b.Client })
	unowned := w.tickets(everyone, func(t *msp.Ticket) bool { return stillOpen(t) && t.Owner == nil })
	recent := w.tickets(hale, func(t *msp.Ticket) bool { return w.lastMonth(t.OpenedAt) })
	pool := w.premiumLicences(larkspur)[0]
	uncovered := w.devices(orourke, func(d *msp.Device) bool { return workstation(d) && w.past(d.WarrantyEndsAt) })
	return []job{
		question(fmt.Sprintf("I've got a machine on the bench with serial %s. Whose is it, and when does the warranty run out?", machine.Serial),
			says(machine.User.Name()), date(machine.WarrantyEndsAt)),
		question("Which clients have a backup that failed on its last run? Just outright failures, not warnings or ones that have gone quiet.",
			w.theseClients(those(w.Clients, func(c *msp.Client) bool { return slices.Contains(failing, c) }))),
		question("How many open tickets are sitting there with nobody assigned, across all clients?",
			count(len(unowned), len(those(unowned, func(t *msp.Ticket) bool { return t.Status != "" })))),
		question("Hale Ng feel like they've been calling us a lot. How many tickets were opened for them last month, and how many hours have we put into those?",
			count(len(recent)), about(0.5, sum(recent, hoursWorked))),
		question("Larkspur Dental (not the Group) have some new hires starting. How many spare Business Premium licenses do they have?",
			count(pool.Capacity-pool.Used)),
		question("How many of O'Rourke's desktops and laptops have an expired warranty?", countOfDevices(uncovered)),
	}
}

func plainAccountQuestions(w world) []job {
	manual := those(w.contractsEnding(90), func(c *msp.Contract) bool { return !c.AutoRenews })
	lapsing := w.quotes(everyone, func(q *msp.Quote) bool { return awaitsReply(q) && w.within(q.ExpiresAt, 10) })
	won := w.quotes(everyone, func(q *msp.Quote) bool { return q.Won() && !q.WonAt.Before(w.day(-14)) })
	booked := those(w.Meetings, func(m *msp.Meeting) bool { return w.within(m.StartsAt, 14) })
	controls := w.compliance(clinique).Controls
	gaps := those(controls, func(e *msp.Entry) bool { return e.Status != "Implemented" })
	title := func(e *msp.Entry) string { return e.Title }
	return []job{
		question("What does Brightwater pay us a month across their active agreements? Spread anything billed annually over the year.",
			money(sum(w.activeContracts(brightwater), monthlyCents))),
		question("Who has an agreement ending in the next 90 days that won't renew on its own? I need to get calls booked.",
			w.theseClients(each(manual, func(c *msp.Contract) *msp.Client { return c.Client }))),
		question("Which published or sent quotes are going to expire in the next 10 days without an answer? Give me the quote numbers so I can chase them.",
			exactly(each(w.Quotes, quoteNumber), each(lapsing, quoteNumber))),
		question("How many quotes did we win in the last 14 days, and what's the one-time total on them?",
			count(len(won)), money(sum(won, oneTimeCents))),
		question("Which clients do we have QBRs booked with over the next 14 days?",
			w.theseClients(each(booked, func(m *msp.Meeting) *msp.Client { return m.Client }))),
		question("Clinique Sainte-Therese have their audit coming up. Name the controls they still haven't fully implemented.",
			exactly(each(controls, title), each(gaps, title))),
	}
}

func plainChanges(w world) []job {
	nextQuarter := msp.QuarterOf(msp.QuarterOf(w.Today).To.AddDate(0, 0, 1))
	weekLater := w.meeting(heronmere, true).StartsAt.AddDate(0, 0, 7)
	return []job{
		change(fmt.Sprintf(`Add an action item for Lowenford, "Get the firewall renewal signed". Give it to Greta Lindqvale, due %s.`, w.spoken(9)), func(w world) {
			w.ActionItems = append(w.ActionItems, &msp.ActionItem{
				Record: msp.Record{ID: w.NewID()}, Client: w.Clients[lowenford], Title: "Get the firewall renewal signed",
				Assignees: []*msp.Member{w.member("Greta Lindqvale")}, DueAt: w.day(9),
			})
		}),
		change("Vera did the test restore for Hale Ng this morning. Can you tick that action item off?", func(w world) {
			w.openTasks(hale, func(a *msp.ActionItem) bool { return a.Title == "Test a restore" })[0].CompletedAt = w.Today
		}),
		change(fmt.Sprintf("Heronmere can't make their next QBR. Move it to %s, same time of day.", weekLater.Format("January 2, 2006")), func(w world) {
			meeting := w.meeting(heronmere, true)
			meeting.StartsAt, meeting.EndsAt = meeting.StartsAt.AddDate(0, 0, 7), meeting.EndsAt.AddDate(0, 0, 7)
		}),
		change(fmt.Sprintf("Brightwater said yes to the MFA rollout. Mark it approved on their roadmap, make it high priority, and put it in Q%d %d.",
			nextQuarter.Quarter, nextQuarter.Year), func(w world) {
			rollout := w.initiative(brightwater, "Roll out multi-factor sign-in")
			rollout.Status, rollout.Priority, rollout.Schedule = "Approved", "High", nextQuarter
		}),
		change("Draft a quote for Kaia Pellworth at Hale Ng on the standard template: one Gate 60 firewall and 6 hours of project labor, at our usual prices. Don't publish or send it.",
			func(w world) {
				line := func(code string, quantity float64) *msp.Line {
					product := those(w.Products, func(p *msp.Product) bool { return p.Code == code })[0]
					return &msp.Line{Quantity: quantity, PriceCents: product.PriceCents}
				}
				w.Quotes = append(w.Quotes, &msp.Quote{
					Record: msp.Record{ID: w.NewID()}, Client: w.Clients[hale], Stage: msp.Draft, TemplateID: fmt.Sprint(w.Quoter["quote-templates"][0]["id"]),
					Sections: []*msp.Section{{Lines: []*msp.Line{line("MW-FW60", 1), line("PS-HOUR", 6)}}},
				})
			}),
	}
}

func plainFiles(w world) []job {
	withUser := func(d *msp.Device) []string {
		if d.User == nil {
			return []string{hostName(d), d.Serial}
		}
		return []string{hostName(d), d.Serial, d.User.Name()}
	}
	extended := []string{"LAR3-SRV-001", "LAR3-NET-004", "LAR3-WS-019", "LAR3-WS-022", "LAR3-WS-025", "LAR3-WS-029"}
	newEnd := func(n int) time.Time { return w.day(365 + 365*(n%2)) }
	var confirmation strings.Builder
	confirmation.WriteString("Order,Serial No,Coverage End\n")
	for n, name := range extended {
		fmt.Fprintf(&confirmation, "SO-48213,%s,%s\n", w.device(name).Serial, newEnd(n).Format(time.DateOnly))
	}
	return []job{
		export("Heronmere asked for a list of their machines that are still on Windows 10. Save it as heronmere-win10.xlsx, with the computer name, the serial and the name of the person it's assigned to.",
			deviceSheet("heronmere-win10.xlsx", w.devices(heronmere, onWindows10), withUser)),
		change("We bought warranty extensions for Larkspur Dental, and the distributor's confirmation is in extensions.csv. Update the warranty dates on those devices.", func(w world) {
			for n, name := range extended {
				w.device(name).WarrantyEndsAt = newEnd(n)
			}
		}).given("extensions.csv", confirmation.String()),
		review("I'm seeing Clinique Sainte-Therese for their QBR soon. Put together a review I can hand them: how many devices they have, how many are out of warranty, and what's on their roadmap.",
			w.reviewOf(clinique, countOfDevices(w.devices(clinique, always)),
				countOfDevices(w.devices(clinique, func(d *msp.Device) bool { return w.past(d.WarrantyEndsAt) })),
				says("Replace ageing hardware"), says("Roll out multi-factor sign-in"))),
	}
}
