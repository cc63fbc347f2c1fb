package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/sandbox/msp"
)

// These are r01 to r20 of the tuning set: the routine jobs of an MSP's week.

func routineDeskQuestions(w world) []job {
	withVendor := w.tickets(everyone, func(t *msp.Ticket) bool { return t.Status == "WAITING_VENDOR" })
	lastMonths := w.tickets(hale, func(t *msp.Ticket) bool { return w.lastMonth(t.OpenedAt) })
	unprotected := w.devices(juniper, func(d *msp.Device) bool { return workstation(d) && d.Antivirus == "DISABLED" })
	laptop := w.devices(quarrystone, func(d *msp.Device) bool {
		return visible(d) && d.User != nil && strings.HasSuffix(d.Model.Description, "laptop") && d.WarrantyEndsAt.After(w.day(30))
	})[0]
	return []job{
		question("How many tickets are sitting in waiting-on-vendor right now, across all our clients?", count(len(withVendor))),
		question("Hale, Ng & Co felt busy last month. How many tickets did they open in that calendar month, whatever their status now, and how many hours have we put into those in total?",
			count(len(lastMonths)), about(0.05, sum(lastMonths, hoursWorked))),
		question("I'm sending a tech out to Juniper Row tomorrow. Which of their workstations show antivirus as disabled?", w.theseDevices(unprotected)),
		question(fmt.Sprintf("Quarrystone Clinic just rang about a dead screen on %s. Whose laptop is that, and when does its warranty run out?", laptop.Name),
			says(laptop.User.Name()), date(laptop.WarrantyEndsAt)),
		question("Which machines at Larkspur Dental Group have a backup job that failed on its last run? Only real failures, I don't need the warnings.",
			w.theseDevices(w.backedUp(larkspurGroup, failed))),
	}
}

func routineAccountQuestions(w world) []job {
	next := w.meeting(nettlecombe, true)
	lapsing := those(w.contractsEnding(90), func(c *msp.Contract) bool { return !c.AutoRenews })
	overused := those(w.premiumLicences(everyone), func(l *msp.Licence) bool { return l.Used > l.Capacity })
	expiring := w.quotes(everyone, func(q *msp.Quote) bool { return awaitsReply(q) && w.within(q.ExpiresAt, 14) })
	offTrack := those(w.Goals, func(g *msp.Goal) bool { return g.Status == "OffTrack" && !g.Archived })
	return []job{
		question("When's our next QBR with Nettlecombe, and who from our side is down to attend?", date(next.StartsAt), says(next.Users[0].Name())),
		question("Which clients have an active contract that runs out in the next 90 days and isn't set to auto-renew?",
			w.theseClients(each(lapsing, func(c *msp.Contract) *msp.Client { return c.Client }))),
		question("I'm doing the licence true-up. Which clients are using more Microsoft 365 Business Premium seats than they've bought?",
			w.theseClients(each(overused, func(l *msp.Licence) *msp.Client { return l.Client }))),
		question("I want to chase quotes before they lapse. Which of our sent or published quotes expire in the next two weeks? Give me the quote numbers.",
			exactly(each(w.quotes(everyone, always), quoteNumber), each(expiring, quoteNumber))),
		question("For Monday's account managers' meeting: which clients have a goal that's marked off track? Leave out the ones that are only at risk.",
			w.theseClients(each(offTrack, func(g *msp.Goal) *msp.Client { return g.Client }))),
	}
}

func routineComplianceQuestions(w world) []job {
	policies := w.compliance(lowenford).Policies
	topic := func(p *msp.Entry) string { return strings.TrimSuffix(p.Title, " policy") }
	unapproved := those(policies, func(p *msp.Entry) bool { return p.Status != "Approved" })
	score := func(c *msp.Client) float64 { return c.ControlMap.Score }
	return []job{
		question("Lowenford's auditor is coming in soon. Which of their policies in ControlMap still aren't approved? Just name those.",
			exactly(each(policies, topic), each(unapproved, topic))),
		question("Of the clients we have in ControlMap, who's got the worst compliance score, and what is it?",
			highest(w.inControlMap(), clientName, func(c *msp.Client) float64 { return -score(c) }), about(0.5, slices.Min(each(w.inControlMap(), score)))),
	}
}

func routineChanges(w world) []job {
	return []job{
		change("Zoë did the test restore for Quarrystone Clinic today. Can you tick that action item off?", func(w world) {
			w.openTasks(quarrystone, func(a *msp.ActionItem) bool { return a.Title == "Test a restore" })[0].CompletedAt = w.Today
		}),
		change("Clinique Sainte-Thérèse said yes to the multi-factor rollout. Mark it approved on their roadmap and make it high priority.", func(w world) {
			rollout := w.initiative(clinique, "Roll out multi-factor sign-in")
			rollout.Status, rollout.Priority = "Approved", "High"
		}),
		change(fmt.Sprintf(`Add an action item for Saltmarsh Engineering in Lifecycle Manager: "Collect the leavers' laptops". Give it to Greta Lindqvale, due %s.`, w.spoken(10)), func(w world) {
			w.ActionItems = append(w.ActionItems, &msp.ActionItem{
				Record: msp.Record{ID: w.NewID()}, Client: w.Clients[saltmarsh], Title: "Collect the leavers' laptops",
				Assignees: []*msp.Member{w.member("Greta Lindqvale")}, DueAt: w.day(10),
			})
		}),
		change("We've closed the patching gap at Pennywhistle Builders. Set their ControlMap action item for it to completed.", func(w world) {
			those(w.compliance(pennywhistle).Actions, func(r *msp.Remediation) bool { return r.Title == "Patching falls short" })[0].Status = "Completed"
		}),
		change("The distributor has raised the price of the Meshwright Gate 60 firewall. In the Quoter catalogue, make our cost $975 and the sell price $1,425. Leave existing quotes as they are.", func(w world) {
			firewall := w.item("MW-FW60")
			firewall["cost_decimal"], firewall["price_decimal"] = msp.Decimal(97_500), msp.Decimal(142_500)
		}),
	}
}

func routineFiles(w world) []job {
	lowOnMemory := w.devices(heronmere, func(d *msp.Device) bool { return workstation(d) && d.RAMBytes < 16<<30 })
	upgradeRow := func(d *msp.Device) []string { return []string{d.Name, d.Serial, d.OS} }

	servers := func(w world) []*msp.Device {
		return w.devices(thistledown, func(d *msp.Device) bool { return d.Type == msp.Server && visible(d) })
	}
	coveredUntil := func(n int) time.Time { return w.day(730 + 15*n) }
	var confirmation strings.Builder
	confirmation.WriteString("Serial number,Product,Cover ends\n")
	for n, d := range servers(w) {
		fmt.Fprintf(&confirmation, "%s,%s,%s\n", d.Serial, d.Model.Description, coveredUntil(n).Format(time.DateOnly))
	}

	planned := w.initiatives(pennywhistle, func(i *msp.Initiative) bool { return i.Status == "Approved" || i.Status == "Proposed" })
	onThePage := append(each(planned, func(i *msp.Initiative) fact { return says(i.Name) }),
		countOfDevices(w.devices(pennywhistle, always)), about(0.5, w.compliance(pennywhistle).Score))

	return []job{
		export("Heronmere Insurance want a price for memory upgrades. Save me heronmere-memory.xlsx with their workstations that have less than 16 GB of RAM: device name, serial number and operating system.",
			deviceSheet("heronmere-memory.xlsx", lowOnMemory, upgradeRow)),
		change("Thistledown Foods extended the cover on their servers, and the vendor's confirmation is in extended-cover.csv. Please update the warranty end dates in ScalePad to match.", func(w world) {
			for n, d := range servers(w) {
				d.WarrantyEndsAt = coveredUntil(n)
			}
		}).given("extended-cover.csv", confirmation.String()),
		review("I've got the QBR with Pennywhistle Builders coming up. Put together a review as an HTML page that I can hand to their owner. It should cover how many devices they have in all, their compliance score, and the projects that are approved or proposed on their roadmap.",
			w.reviewOf(pennywhistle, onThePage...)),
	}
}
