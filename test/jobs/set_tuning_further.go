package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/sandbox/msp"
)

// These are f01 to f20 of the tuning set. The server has been tuned to them too, so their figures are not the ones to publish.

func furtherQuestions(w world) []job {
	quiet := func(b *msp.Backup) bool { return !b.LastAt.IsZero() && b.LastAt.Before(w.day(-14)) }
	neverRan := func(b *msp.Backup) bool { return b.LastAt.IsZero() }
	dated := w.devices(orourke, func(d *msp.Device) bool { return workstation(d) && !d.PurchasedAt.IsZero() })
	meanAge := func(devices []*msp.Device) float64 {
		return sum(devices, func(d *msp.Device) float64 { return d.AgeYears(w.Today) }) / float64(len(devices))
	}
	actions := w.compliance(hale).Actions
	actionCode := func(r *msp.Remediation) string { return r.Code }
	booked := each(those(w.Meetings, func(m *msp.Meeting) bool { return m.StartsAt.After(w.Today) }), func(m *msp.Meeting) *msp.Client { return m.Client })
	return []job{
		question("Who's got the most Windows 10 boxes left for us to upgrade, and how many?",
			w.topClient(func(c int) float64 { return float64(len(w.devices(c, onWindows10))) }),
			countOfDevices(w.devices(mostOnWindows10(w), onWindows10))),
		question("Which machines have a backup that used to report in but hasn't sent any result for over two weeks? All clients.",
			w.theseDevices(w.backedUp(everyone, quiet), w.backedUp(everyone, neverRan)...)),
		question("How many P1 and P2 tickets are still open, in total?",
			count(len(w.tickets(everyone, func(t *msp.Ticket) bool { return stillOpen(t) && (t.Priority == "1" || t.Priority == "2") })))),
		question("What's the average age of ORourke Freight's workstations, in years to one decimal?", about(0.06, meanAge(dated), meanAge(those(dated, visible)))),
		question("What are we billing Redfern Vale per month over all their active contracts? Spread the annual ones.",
			money(sum(w.activeContracts(redfern), monthlyCents)), says("CAD", "Canadian", "CA", "C")),
		question("What have we won in Quoter altogether, in one-time dollars? Just the USD quotes.",
			money(sum(w.quotes(everyone, func(q *msp.Quote) bool { return q.Won() && q.Currency == "USD" }), oneTimeCents))),
		question("Which of Hale Ng's ControlMap action items are past due and not finished? Codes please.",
			exactly(each(actions, actionCode), each(those(actions, w.overdueRemediation), actionCode))),
		question("Which clients have no upcoming meeting on the books?", w.theseClients(except(w.Clients, booked))),
		question("Across all clients, how many Microsoft 365 admin accounts are without MFA?",
			count(len(w.premiumSeats(everyone, func(s *msp.Seat) bool { return s.Admin && !s.MFA })))),
		question("How many of the Corner Pharmacy's devices, of any type, have a warranty that has already run out?",
			countOfDevices(w.devices(pharmacy, func(d *msp.Device) bool { return w.past(d.WarrantyEndsAt) }))),
		question("When did LOW12-SRV-041 last get a good backup?",
			date(w.backups(lowenford, func(b *msp.Backup) bool { return b.DeviceName == "LOW12-SRV-041" })[0].LastAt)),
		question("How many tickets did Otis Rookwood own that got closed last month, cancelled ones included?",
			count(len(w.tickets(everyone, func(t *msp.Ticket) bool { return t.Owner == w.member("Otis Rookwood") && w.lastMonth(t.ClosedAt) })))),
	}
}

func mostOnWindows10(w world) int {
	counts := each(w.Clients, func(c *msp.Client) int { return len(those(c.Devices, onWindows10)) })
	return slices.Index(counts, slices.Max(counts))
}

func furtherChanges(w world) []job {
	year := w.Today.Year() + 1
	return []job{
		change("Vera Dunmarrow is going on leave. Hand all her open Lifecycle Manager action items to Otis Rookwood.", func(w world) {
			for _, task := range w.openTasks(everyone, func(a *msp.ActionItem) bool { return slices.Contains(a.Assignees, w.member("Vera Dunmarrow")) }) {
				task.Assignees = []*msp.Member{w.member("Otis Rookwood")}
			}
		}),
		change("Larkspur Dental Group's cyber insurance goal is back on track, can you update it?", func(w world) {
			those(w.Goals, func(g *msp.Goal) bool { return w.is(larkspurGroup, g.Client) })[0].Status = "OnTrack"
		}),
		change(fmt.Sprintf(`Add "Firewall replacement" to Juniper Row's roadmap for Q2 %d, high priority.`, year), func(w world) {
			w.Initiatives = append(w.Initiatives, &msp.Initiative{
				Client: w.Clients[juniper], Name: "Firewall replacement", Priority: "High", Schedule: msp.QuarterOf(time.Date(year, time.April, 1, 0, 0, 0, 0, time.UTC)),
			})
		}),
		change("Found the invoice for Hale Ng's DC01. It was bought on "+w.spoken(-800)+", please fix the purchase date.", func(w world) {
			w.devices(hale, func(d *msp.Device) bool { return d.Name == "DC01" })[0].PurchasedAt = w.day(-800)
		}),
		change("We decommissioned BRI1-VM-187 two months ago. Retire its job in Backup Radar so it stops showing red.", func(w world) {
			w.Backups = except(w.Backups, w.backups(brightwater, func(b *msp.Backup) bool { return b.DeviceName == "BRI1-VM-187" }))
		}),
	}
}

func furtherFiles(w world) []job {
	unprotected := w.devices(cafe, func(d *msp.Device) bool { return d.Antivirus == "DISABLED" && visible(d) })
	return []job{
		export("Export the quotes that are sent or published and still open to open-quotes.xlsx, one row each, with the quote number, one-time total and currency.",
			spreadsheet{name: "open-quotes.xlsx", rows: each(w.quotes(everyone, awaitsReply), func(q *msp.Quote) []string {
				return []string{q.Number, msp.Decimal(int(oneTimeCents(q))), q.Currency}
			})}),
		change("Our distributor's new costs are in costs.csv in my files folder. Update our cost on those items in Quoter, and leave the sell prices alone.", func(w world) {
			w.item("NV-5440")["cost_decimal"], w.item("NV-R650")["cost_decimal"], w.item("MW-FW60")["cost_decimal"] = "879", "5410.5", "940"
		}).given("costs.csv", strings.Join([]string{"Item Code,Dealer Cost", "NV-5440,$879.00", `NV-R650,"$5,410.50"`, "MW-FW60,$940.00", ""}, "\r\n")),
		review("I'm seeing Cafe Meridien next week. Make a business review I can leave with them, and include a list of the machines where antivirus is disabled.",
			w.reviewOf(cafe, append(each(unprotected, func(d *msp.Device) fact { return says(d.Name) }), countOfDevices(w.devices(cafe, always)))...)),
	}
}
