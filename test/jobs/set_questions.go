package main

import (
	"slices"
	"strings"

	"scalepad-mcp/internal/sandbox/msp"
)

// The questions set only reads, and covers all five products.

func clientQuestions(w world) []job {
	contract := w.activeContracts(hale)[0]
	server := w.device("LAR3-SRV-001")
	oldest := slices.MinFunc(w.tickets(hale, stillOpen), func(a, b *msp.Ticket) int { return a.OpenedAt.Compare(b.OpenedAt) })
	network := w.initiative(brightwater, "Network upgrade")
	return []job{
		question("How many workstations does Nettlecombe Accounting have?", countOfDevices(w.devices(nettlecombe, workstation))),
		question("What OS is LAR3-SRV-001 on, and how much RAM has it got?", says(strings.TrimSuffix(server.OS, " Standard")), about(0, float64(server.RAMBytes>>30))),
		question("Which Brightwater servers or VMs are still running Server 2016?",
			w.theseDevices(w.devices(brightwater, func(d *msp.Device) bool { return strings.Contains(d.OS, "2016") }))),
		question("How many Larkspur Dental Group devices come off warranty between today and "+w.spoken(180)+"?",
			countOfDevices(w.devices(larkspurGroup, func(d *msp.Device) bool { return w.within(d.WarrantyEndsAt, 180) }))),
		question("How many machines at Heronmere have a disk that's more than 85% full?",
			countOfDevices(w.devices(heronmere, func(d *msp.Device) bool { return 100*d.UsedBytes > 85*d.DiskBytes }))),
		question("When was Hale, Ng's oldest still-open ticket raised, and what's it about?", date(oldest.OpenedAt), says(oldest.Summary)),
		question("How many tickets did Cafe Meridien raise last month?", count(len(w.tickets(cafe, func(t *msp.Ticket) bool { return w.lastMonth(t.OpenedAt) })))),
		question("When does Hale Ng's managed services contract end, and what's it worth a month?", date(contract.EndsAt), money(monthlyCents(contract))),
		question("Who's the owner over at Thistledown Foods? I need their email.", says(w.Clients[thistledown].Contacts[0].Email)),
		question("Who on our side is the account manager for Quarrystone Clinic?", says(w.Clients[quarrystone].Owner.Name())),
		question("What date was our last business review with Lowenford scheduled for?", date(w.meeting(lowenford, false).StartsAt)),
		question("What's the budget on Brightwater's network upgrade, and where does it stand?", money(float64(network.Budget[0].Cents)), says("in progress", "InProgress")),
		question("How many action items do we still have open for Larkspur Dental, the one that isn't the Group?", count(len(w.openTasks(larkspur, always)))),
		question("What's O'Rourke Freight's compliance score?", about(0.5, w.compliance(orourke).Score)),
		question("How many risks on Brightwater's register are neither closed nor remediated?", count(len(those(w.compliance(brightwater).Risks, (*msp.Risk).Open)))),
		question("How many of Heronmere's controls are fully implemented, out of how many?",
			count(len(those(w.compliance(heronmere).Controls, func(e *msp.Entry) bool { return e.Status == "Implemented" }))), count(len(w.compliance(heronmere).Controls))),
		question("Which machines at Clinique Sainte-Therese failed their last backup?", w.theseDevices(w.backedUp(clinique, failed),
			w.backedUp(clinique, func(b *msp.Backup) bool { return !b.PendingOn.IsZero() })...)),
		question("How many backup jobs do we have in Backup Radar for Larkspur Dental Group, counting any that aren't matched to a device?",
			count(len(w.backups(larkspurGroup, always)))),
		question("Which quotes are with Underbough Insurance waiting for an answer, sent or published? Just those quote numbers.",
			exactly(each(w.Quotes, quoteNumber), each(w.quotes(underbough, awaitsReply), quoteNumber))),
		question("How many of Brightwater's Microsoft 365 users last signed in more than 90 days ago? Skip the ones with no sign-in date.",
			count(len(w.premiumSeats(brightwater, func(s *msp.Seat) bool { return !s.LastActiveAt.IsZero() && s.LastActiveAt.Before(w.day(-90)) })))),
	}
}

func businessQuestions(w world) []job {
	inDollars := those(w.activeContracts(everyone), func(c *msp.Contract) bool { return c.Client.Currency == "USD" })
	revenue := func(client int) float64 {
		return sum(those(inDollars, func(c *msp.Contract) bool { return w.is(client, c.Client) }), monthlyCents)
	}
	hours := func(client int) float64 { return sum(w.tickets(client, always), hoursWorked) }
	closed := w.tickets(everyone, func(t *msp.Ticket) bool { return w.lastMonth(t.ClosedAt) })
	won, lost := w.quotes(everyone, (*msp.Quote).Won), w.quotes(everyone, func(q *msp.Quote) bool { return q.Stage == msp.Lost })
	overdue := sum(w.inControlMap(), func(c *msp.Client) float64 { return float64(len(those(c.ControlMap.Actions, w.overdueRemediation))) })
	goalsOff := those(w.Goals, func(g *msp.Goal) bool { return g.Status == "OffTrack" && !g.Archived })
	laptop := w.Products[4]
	return []job{
		question("How many physical servers do we look after in total?", countOfDevices(w.devices(everyone, func(d *msp.Device) bool { return d.Type == msp.Server }))),
		question("Across the whole base, how many workstations are out of warranty? Don't count the ones with no date.",
			countOfDevices(w.devices(everyone, func(d *msp.Device) bool { return workstation(d) && w.past(d.WarrantyEndsAt) }))),
		question("How many devices last checked in more than 30 days ago, all clients? Leave out any with no check-in date.",
			countOfDevices(w.devices(everyone, func(d *msp.Device) bool { return !d.CheckedInAt.IsZero() && d.CheckedInAt.Before(w.day(-30)) }))),
		question("How many Macs are we supporting?", countOfDevices(w.devices(everyone, func(d *msp.Device) bool { return strings.HasPrefix(d.OS, "macOS") }))),
		question("How many open tickets have nobody assigned?", count(len(w.tickets(everyone, func(t *msp.Ticket) bool { return stillOpen(t) && t.Owner == nil })))),
		question("Which client have we logged the most ticket hours on, all time, and how many hours is that?", w.topClient(hours), about(0.5, w.most(hours))),
		question("Of all the tickets with a close date last month, cancelled included, how many missed the resolution SLA?",
			count(len(those(closed, func(t *msp.Ticket) bool { return t.Late })))),
		question("Who's our biggest US dollar client by monthly recurring revenue, and how much is it?", w.topClient(revenue), money(w.most(revenue))),
		question("Whose contract named Managed Services has expired? Only that contract, not the backup or security ones.",
			w.theseClients(those(w.Clients, func(c *msp.Client) bool { return c.Contracts[0].Status == "EXPIRED" }))),
		question("How many sales opportunities are still in play, so not won or lost?", count(len(those(w.Opportunities, (*msp.Opportunity).Active)))),
		question("Which clients have a goal that's marked off track? Not the at-risk or archived ones.",
			w.theseClients(each(goalsOff, func(g *msp.Goal) *msp.Client { return g.Client }))),
		question("How many client meetings do we have from today through "+w.spoken(30)+"?",
			count(len(those(w.Meetings, func(m *msp.Meeting) bool { return w.within(m.StartsAt, 30) })))),
		question("Which clients are using more Business Premium seats than they've bought?", w.theseClients(
			each(those(w.premiumLicences(everyone), func(l *msp.Licence) bool { return l.Used > l.Capacity }), func(l *msp.Licence) *msp.Client { return l.Client }))),
		question("Which clients are scoring under 50% on compliance?", w.theseClients(those(w.inControlMap(), func(c *msp.Client) bool { return c.ControlMap.Score < 50 }))),
		question("How many ControlMap action items are past their due date and unfinished, over all clients? Not-applicable ones don't count.", about(0, overdue)),
		question("How many backup jobs failed on their most recent run, everyone included? Failures only, not warnings.", count(len(w.backups(everyone, failed)))),
		question("Which clients aren't in Backup Radar at all?", w.theseClients(those(w.Clients, func(c *msp.Client) bool { return !c.InBackupRadar }))),
		question("What's our win rate on quotes, by count: won out of won plus lost?", percent(len(won), len(won)+len(lost))),
		question("How many quotes are still sitting in draft?", count(len(w.quotes(everyone, func(q *msp.Quote) bool { return q.Stage == msp.Draft })))),
		question("What do we sell the Stride 14 laptop for in Quoter, and what does it cost us?", money(float64(laptop.PriceCents)), money(float64(laptop.CostCents))),
	}
}
