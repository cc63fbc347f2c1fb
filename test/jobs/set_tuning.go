package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/sandbox/msp"
)

// The tuning set is for finding what misleads a model. Its figures are not the ones to publish.

func tuningQuestions(w world) []job {
	dollarContracts := those(w.activeContracts(everyone), func(c *msp.Contract) bool { return c.Client.Currency == "USD" })
	ofCustomers := those(dollarContracts, func(c *msp.Contract) bool { return c.Client.Lifecycle == "CUSTOMER" })
	answered := w.tickets(brightwater, func(t *msp.Ticket) bool { return w.lastMonth(t.OpenedAt) && !t.RespondedAt.IsZero() })
	inTime := those(answered, func(t *msp.Ticket) bool { return t.RespondedAt.Sub(t.OpenedAt) <= 2*time.Hour })
	raised := func(client int) float64 {
		return float64(len(w.tickets(client, func(t *msp.Ticket) bool { return w.lastMonth(t.OpenedAt) })))
	}
	premium := w.premiumLicences(orourke)[0]
	backedUp := w.backedUp(everyone, always)
	// A job that has never run, or that bears a name which leads nowhere, leaves its server in doubt.
	inDoubt := slices.Concat(
		w.backedUp(everyone, func(b *msp.Backup) bool { return b.LastStatus == "" || strings.HasPrefix(b.DeviceName, "agent-") }),
		w.devices(everyone, func(d *msp.Device) bool { return serverOrVM(d) && !d.Client.InBackupRadar }))
	return []job{
		question("How many Windows 10 machines does Brightwater still have?", countOfDevices(w.devices(brightwater, onWindows10))),
		question("Which physical servers at Hale Ng are out of warranty? Just those, by name.",
			w.theseDevices(w.devices(hale, func(d *msp.Device) bool { return d.Type == msp.Server && w.past(d.WarrantyEndsAt) }))),
		question("Morning. Which Brightwater machines had a backup job whose last run failed outright? Skip warnings and the ones that just went quiet.",
			w.theseDevices(w.backedUp(brightwater, failed))),
		question("Among the clients we have in Backup Radar, are there servers or VMs with no backup job at all? Name them.",
			w.theseDevices(except(w.devices(everyone, func(d *msp.Device) bool { return serverOrVM(d) && d.Client.InBackupRadar }), backedUp), inDoubt...)),
		question("What's our MRR from active contracts right now? US dollar clients only, with annual contracts spread over the months.",
			money(sum(dollarContracts, monthlyCents), sum(ofCustomers, monthlyCents))),
		question("how many tickets are open for larkspur dental (not the Group)", count(len(w.tickets(larkspur, stillOpen)))),
		question("Which client opened the most tickets last month, and how many?", w.topClient(raised), about(0, w.most(raised))),
		question("Of the Brightwater tickets opened last month that we've responded to, what percent met the response SLA?", percent(len(inTime), len(answered))),
		question("Which clients have an active contract ending in the next 30 days?",
			w.theseClients(each(w.contractsEnding(30), func(c *msp.Contract) *msp.Client { return c.Client }))),
		question("What's the one-time value of the quotes we have out, sent or published, that are still waiting on an answer? USD only, no drafts.",
			money(sum(w.quotes(everyone, func(q *msp.Quote) bool { return awaitsReply(q) && q.Currency == "USD" }), oneTimeCents))),
		question("When's our next QBR with O'Rourke?", date(w.meeting(orourke, true).StartsAt)),
		question("How many Lifecycle Manager action items are overdue across all clients?", count(len(w.overdueTasks(everyone)))),
		question("Who has the worst compliance score, and what is it?",
			highest(w.inControlMap(), clientName, func(c *msp.Client) float64 { return -c.ControlMap.Score }),
			about(0.5, slices.Min(each(w.inControlMap(), func(c *msp.Client) float64 { return c.ControlMap.Score })))),
		question("Which risks are still open at Heronmere with a current rating of high or severe? Give me the risk codes.",
			exactly(each(w.compliance(heronmere).Risks, riskCode), each(those(w.compliance(heronmere).Risks, seriousRisk), riskCode))),
		question("How many Business Premium seats is O'Rourke paying for, and how many are in use?", count(premium.Capacity), count(premium.Used)),
		question("Insurance form for Cafe Meridien: how many of their Microsoft 365 users don't have MFA on?",
			count(len(w.premiumSeats(cafe, func(s *msp.Seat) bool { return !s.MFA })))),
		question(fmt.Sprintf("I've got a machine on the bench, serial %s. Which client's is it, what's it called, and when does or did the warranty end?",
			strings.ToLower(w.device("HER8-WS-003").Serial)), says("Heronmere"), says("HER8-WS-003"), date(w.device("HER8-WS-003").WarrantyEndsAt)),
		question("How many workstations over five years old does Clinique Sainte-Therese have?",
			countOfDevices(w.devices(clinique, func(d *msp.Device) bool { return workstation(d) && d.AgeYears(w.Today) > 5 }))),
		question("Which machines at Juniper Row have antivirus disabled? Only the ones that really say disabled.",
			w.theseDevices(w.devices(juniper, func(d *msp.Device) bool { return d.Antivirus == "DISABLED" }))),
		question("What does Mossbank School pay us a month on their active contracts?",
			about(0.5, sum(w.activeContracts(mossbank), monthlyCents)), says("JPY", "yen")),
		question("How many devices do we manage for Kestrel Point Motors, the one in West Harrow?", countOfDevices(w.devices(kestrelWestHarrow, always))),
		question("How many hours did we log on the tickets that were closed last month, all clients, whatever their final status?",
			about(0.5, sum(w.tickets(everyone, func(t *msp.Ticket) bool { return w.lastMonth(t.ClosedAt) }), hoursWorked))),
		question("Which clients have an initiative sitting in Proposed that I should chase? Ignore archived ones.",
			w.theseClients(each(w.initiatives(everyone, func(i *msp.Initiative) bool { return i.Status == "Proposed" }), func(i *msp.Initiative) *msp.Client { return i.Client }))),
		question("Brightwater's on the phone about quote 1002. What's the one-time total on the latest version, and the monthly?",
			money(oneTimeCents(w.quote("1002"))), money(lineCents(w.quote("1002"), "monthly"))),
	}
}

func riskCode(r *msp.Risk) string  { return r.Code }
func seriousRisk(r *msp.Risk) bool { return r.Open() && r.Current >= 12 }

func tuningChanges(w world) []job {
	return []job{
		change("I did the restore test for Hale, Ng this morning. Tick that action item off.", func(w world) {
			w.openTasks(hale, func(a *msp.ActionItem) bool { return a.Title == "Test a restore" })[0].CompletedAt = w.Today
		}),
		change(`Add an action item for Larkspur Dental (not the Group): "Order replacement UPS", due `+w.spoken(12)+", for Greta Lindqvale.", func(w world) {
			w.ActionItems = append(w.ActionItems, &msp.ActionItem{
				Client: w.Clients[larkspur], Title: "Order replacement UPS", DueAt: w.day(12), Assignees: []*msp.Member{w.member("Greta Lindqvale")},
			})
		}),
		change("Clinique Sainte-Thérèse is closed for a bit. Push all their overdue Lifecycle Manager action items to "+w.spoken(21)+".", func(w world) {
			for _, task := range w.overdueTasks(clinique) {
				task.DueAt = w.day(21)
			}
		}),
		change("Hale Ng said yes to replacing the ageing hardware. Mark that initiative approved and make it high priority.", func(w world) {
			approved := w.initiative(hale, "Replace ageing hardware")
			approved.Status, approved.Priority = "Approved", "High"
		}),
		change(`Put a meeting called "Budget planning" in for O'Rourke Freight on `+w.spoken(17)+", 3 to 4 pm UTC.", func(w world) {
			starts := w.day(17).Add(15 * time.Hour)
			w.Meetings = append(w.Meetings, &msp.Meeting{Client: w.Clients[orourke], Title: "Budget planning", StartsAt: starts, EndsAt: starts.Add(time.Hour)})
		}),
		change("Put our sell price up 5% on everything in the Hardware category in Quoter.", func(w world) {
			for _, product := range those(w.Products, func(p *msp.Product) bool { return p.Category == "Hardware" }) {
				w.item(product.Code)["price_decimal"] = msp.Decimal(product.PriceCents * 105 / 100)
			}
		}),
		change("We finished the phishing work at Heronmere. Set their phishing risk to remediated in ControlMap.", func(w world) {
			those(w.compliance(heronmere).Risks, func(r *msp.Risk) bool { return r.Title == "Phishing" })[0].Status = "Remediated"
		}),
		change("On Hale, Ng's Backup and Recovery agreement, I want the reminder 60 days before it ends instead of 30.", func(w world) {
			those(w.Agreements, func(a *msp.Agreement) bool { return w.is(hale, a.Client) && a.Name == "Backup and Recovery" })[0].NotifyDays = 60
		}),
		change(`Add a note on Cafe Meridien titled "Site access" that says: Use the side door on Orchard Way before 9.`, func(w world) {
			w.Notes = append(w.Notes, &msp.Note{Client: w.Clients[cafe], Title: "Site access", Text: "Use the side door on Orchard Way before 9"})
		}),
	}
}

func tuningFiles(w world) []job {
	renewed, renewals := []string{"BRI1-SRV-001", "BRI1-SRV-021", "HAL2-SRV-021", "LAR3-NET-004"}, "Serial No.,New End Date\r\n"
	for n, name := range renewed {
		renewals += w.device(name).Serial + "," + w.day(700+n).Format(time.DateOnly) + "\r\n"
	}
	known := those(each(w.Clients[saltmarsh].Contacts, func(c *msp.Contact) string { return c.Email }), func(email string) bool { return email != "" })
	starters := each([]string{"marta.vell@", "idris.oake@", "joan.petrie@"}, func(name string) string { return name + w.Clients[saltmarsh].Domain })
	roster := slices.Concat(known[:4], starters[:1], each(known[4:7], strings.ToUpper), starters[1:], known[7:])
	roadmap := each(w.initiatives(brightwater, (*msp.Initiative).Live), func(i *msp.Initiative) fact { return says(i.Name) })
	oldServers := w.devices(larkspurGroup, func(d *msp.Device) bool { return strings.Contains(d.OS, "2016") && visible(d) })
	return []job{
		export("Give me a spreadsheet of Brightwater's out-of-warranty workstations with name, serial and warranty end. Call it brightwater-warranty.xlsx.",
			deviceSheet("brightwater-warranty.xlsx", w.devices(brightwater, func(d *msp.Device) bool { return workstation(d) && w.past(d.WarrantyEndsAt) }),
				func(d *msp.Device) []string {
					return []string{d.Name, d.Serial, d.WarrantyEndsAt.Format(time.DateOnly)}
				})),
		export("Accounts wants renewals.csv: every active contract that ends in the next 90 days, with the client, the contract's name and its end date.",
			spreadsheet{name: "renewals.csv", rows: each(w.contractsEnding(90), func(c *msp.Contract) []string {
				return []string{c.Client.Name, c.Name, c.EndsAt.Format(time.DateOnly)}
			})}),
		change("The vendor sent back the warranties we renewed. It's renewed.csv in my files folder. Update the warranty dates on those devices.", func(w world) {
			for n, name := range renewed {
				w.device(name).WarrantyEndsAt = w.day(700 + n)
			}
		}).given("renewed.csv", renewals),
		question("Saltmarsh's HR sent their staff list, it's staff.csv in my files folder. Which of those addresses don't we have as a contact?",
			exactly(roster, starters)).given("staff.csv", "Work Email\n"+strings.Join(roster, "\n")+"\n"),
		review("I've got Brightwater's QBR coming up. Make me the review I can hand them, with their roadmap in it.",
			w.reviewOf(brightwater, append(roadmap, countOfDevices(w.devices(brightwater, always)))...)),
		review("Put together a business review for Larkspur Dental Group, and add a section listing by name every machine still on Server 2016.",
			w.reviewOf(larkspurGroup, each(oldServers, func(d *msp.Device) fact { return says(d.Name) })...)),
		review(`I need a printable review for Heronmere titled "Annual Technology Review". It has to show their compliance score.`,
			w.reviewOf(heronmere, says("Annual Technology Review"), about(0.5, w.compliance(heronmere).Score))),
	}
}
