package main

import (
	"fmt"
	"slices"
	"strings"

	"scalepad-mcp/internal/sandbox/msp"
)

// The measured set gives the figures to publish. Its author did not see the server, and read the other sets so as not to repeat them.
// Once the server has been tuned to these jobs, they belong in the tuning set, and new ones must be written.

func measuredJobs(w world) []job {
	return slices.Concat(measuredDeskQuestions(w), measuredAccountQuestions(w), measuredQuoteQuestions(w), measuredChanges(w), measuredFiles(w))
}

func measuredDeskQuestions(w world) []job {
	opened := w.tickets(everyone, func(t *msp.Ticket) bool { return w.lastMonth(t.OpenedAt) })
	alerts := those(opened, func(t *msp.Ticket) bool { return t.Board == "Alerts" })
	callers := w.Clients[quarrystone].Contacts
	calls := func(c *msp.Contact) float64 {
		return float64(len(w.tickets(quarrystone, func(t *msp.Ticket) bool { return t.Contact == c })))
	}
	outdated := w.devices(mossbank, func(d *msp.Device) bool { return serverOrVM(d) && d.Definitions == "OUTOFDATE" })
	warehouse := those(w.Clients[larkspurGroup].Sites, func(s *msp.Site) bool { return s.Name == "Warehouse" })[0]
	return []job{
		question("I think monitoring noise is swamping the desk. Of all the tickets opened last calendar month, whatever their status now, what percentage are on the Alerts board?",
			percent(len(alerts), len(opened))),
		question("Quarrystone Clinic asked who could do with some training. Which one of their people is the contact on the most tickets, all time, and on how many?",
			highest(callers, (*msp.Contact).Name, calls), about(0, slices.Max(each(callers, calls)))),
		question("It's maintenance night at Mossbank School. Which of their servers and VMs report their antivirus definitions as out of date? Skip the unknowns.",
			w.theseDevices(outdated)),
		question("I'm shipping a switch to Larkspur Dental Group's warehouse. What's the address there, with the zip?",
			says(warehouse.Street), says(warehouse.City), says(warehouse.PostalCode)),
		question("Underbough Insurance want to know what would survive a fire. Which of their machines have an off-site copy job in Backup Radar? Name just those.",
			w.theseDevices(w.backedUp(underbough, func(b *msp.Backup) bool { return b.Job == "Off-site copy" }))),
	}
}

func measuredAccountQuestions(w world) []job {
	gold := those(w.Clients, func(c *msp.Client) bool { return c.Segment != nil && c.Segment.Name == "Gold" })
	customers := those(gold, func(c *msp.Client) bool { return c.Lifecycle == "CUSTOMER" })
	unfinished := those(w.Assessments, func(a *msp.Assessment) bool { return !a.Complete() })
	spare := those(w.Licences, func(l *msp.Licence) bool {
		return l.SKU.Code == "EXCHANGESTANDARD" && !l.Unreported && l.Capacity-l.Used >= 5
	})
	billed := those(spare, func(l *msp.Licence) bool { return !l.Suspended && l.Client.Lifecycle == "CUSTOMER" })
	holder := func(l *msp.Licence) string { return l.Client.Name }
	overdue := sum(w.inControlMap(), func(c *msp.Client) float64 {
		return float64(len(those(c.ControlMap.Policies, func(p *msp.Entry) bool { return w.past(p.ReviewOn) })))
	})
	note := those(w.Notes, func(n *msp.Note) bool { return w.is(redfern, n.Client) })[0]
	_, season, _ := strings.Cut(plain(note.Text), " budget is set in the ")
	return []job{
		question("We're inviting our top tier to a dinner. Which clients are in the Gold segment?",
			exactly(each(w.Clients, clientName), each(customers, clientName), each(gold, clientName)...)),
		question("Which clients have a Lifecycle Manager assessment that we started and never finished?",
			w.theseClients(each(unfinished, func(a *msp.Assessment) *msp.Client { return a.Client }))),
		question("I'm looking for savings to bring to clients. Who has five or more Exchange Online Plan 1 licences bought but not in use?",
			exactly(each(w.Clients, clientName), each(billed, holder), each(spare, holder)...)),
		question("I'm about to pitch a project to Redfern Vale. Do our notes on them say what time of year they set their budget?", says(strings.Fields(season)[0], "fall")),
		question("I need to block out time for policy reviews. Over all our ControlMap clients, how many policies are past their review date? Count them whatever their status.",
			about(0, overdue)),
	}
}

func measuredQuoteQuestions(w world) []job {
	firewalls := func(q *msp.Quote) float64 {
		return sum(those(q.Sections[0].Lines, func(l *msp.Line) bool { return l.Code == "MW-FW60" }), func(l *msp.Line) float64 { return l.Quantity })
	}
	accepted := w.quotes(everyone, func(q *msp.Quote) bool { return q.Stage == msp.WonAccepted })
	return []job{
		question("The Gate 60 firewall is going on backorder. If every sent or published quote came in, latest versions only, how many of those firewalls would we need?",
			about(0, sum(w.quotes(everyone, awaitsReply), firewalls))),
		question("I'm doing the purchasing today. Which won quotes are still at accepted, so not yet ordered or fulfilled? Quote numbers, please.",
			exactly(each(w.Quotes, quoteNumber), each(accepted, quoteNumber))),
	}
}

func measuredChanges(w world) []job {
	year := w.Today.Year() + 1
	return []job{
		change(fmt.Sprintf(`Thistledown Foods have settled on a goal: "Pass the supplier security audit", for Q3 %d. Put it in Lifecycle Manager for them.`, year), func(w world) {
			w.Goals = append(w.Goals, &msp.Goal{
				Record: msp.Record{ID: w.NewID()}, Client: w.Clients[thistledown], Title: "Pass the supplier security audit", Year: year, Quarter: 3,
			})
		}),
		change("Our vCIO Otis Rookwood is coming along to Underbough's next QBR too. Add him as an attendee.", func(w world) {
			next := w.meeting(underbough, true)
			next.Users = append(next.Users, w.member("Otis Rookwood"))
		}),
		change("Some of Heronmere's risks in ControlMap have no owner. Give those to Elif Coldwater, except any that are already closed or remediated.", func(w world) {
			for _, risk := range those(w.compliance(heronmere).Risks, func(r *msp.Risk) bool { return r.Open() && r.Owner == nil }) {
				risk.Owner = w.member("Elif Coldwater")
			}
		}),
		change(`We've started selling an access point. Add "Meshwright Halo 6 access point" to the Quoter catalogue under Network, code MW-AP6. It costs us $185 and sells for $279, one-time.`, func(w world) {
			// The row has no id, since the new item would have to match it.
			w.Quoter["items"] = append(w.Quoter["items"], msp.Row{
				"name": "Meshwright Halo 6 access point", "code": "MW-AP6", "category_id": w.item("MW-FW60")["category_id"],
				"cost_decimal": msp.Decimal(18_500), "price_decimal": msp.Decimal(27_900),
			})
		}),
		change(fmt.Sprintf(`Pennywhistle Builders signed for a copier with an outside vendor, and I want it tracked. Add a third-party agreement in Lifecycle Manager called "Copier lease": $240 a month, from %s to %s.`,
			w.spoken(7), w.spoken(737)), func(w world) {
			w.Agreements = append(w.Agreements, &msp.Agreement{
				Record: msp.Record{ID: w.NewID()}, Client: w.Clients[pennywhistle], Name: "Copier lease", ThirdParty: true,
				Cycle: "Monthly", CostCents: 24_000, StartsAt: w.day(7), EndsAt: w.day(737),
			})
		}),
	}
}

func measuredFiles(w world) []job {
	contactRow := func(c *msp.Contact) []string { return []string{c.First, c.Last, c.Title, c.Email, c.Phone} }

	misbilledSeats := map[int]int{heronmere: 3, nettlecombe: -2, saltmarsh: 1}
	var misbilled []*msp.Client
	var invoice strings.Builder
	invoice.WriteString("Customer,Product,Seats billed\n")
	for _, client := range []int{brightwater, heronmere, juniper, lowenford, nettlecombe, pennywhistle, saltmarsh, underbough} {
		licence := w.premiumLicences(client)[0]
		fmt.Fprintf(&invoice, "%s,%s,%d\n", licence.Client.Name, licence.SKU.Name, licence.Capacity+misbilledSeats[client])
		if misbilledSeats[client] != 0 {
			misbilled = append(misbilled, licence.Client)
		}
	}

	goal := those(w.Goals, func(g *msp.Goal) bool { return w.is(mossbank, g.Client) })[0]
	assessment := those(w.Assessments, func(a *msp.Assessment) bool { return w.is(mossbank, a.Client) })[0]
	onThePage := []fact{says(goal.Title), about(0.5, assessment.Score)}
	for _, contract := range w.activeContracts(mossbank) {
		onThePage = append(onThePage, says(contract.Name), date(contract.EndsAt))
	}

	return []job{
		export("Redfern Vale have offered to check our contact list for them. Save it as redfern-contacts.xlsx: everyone we have there, with name, job title, email and phone.",
			spreadsheet{name: "redfern-contacts.xlsx", rows: each(w.Clients[redfern].Contacts, contactRow)}),
		question("The distributor's Microsoft bill is in seats-invoice.csv in my files folder. For which clients on it do the seats billed differ from the number of licences ScalePad says they've bought? Name only those.",
			w.theseClients(misbilled)).given("seats-invoice.csv", invoice.String()),
		review("I'm meeting the head of Mossbank School to plan next year. Make me a business review to hand over, with the goal they're working towards, their score on our technology alignment assessment, and each active agreement with its end date.",
			w.reviewOf(mossbank, onThePage...)),
	}
}
