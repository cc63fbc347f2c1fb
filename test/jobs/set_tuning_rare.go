package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/sandbox/msp"
)

// These tuning jobs repeat none of the others, so they lean to less common requests.

func rareServiceQuestions(w world) []job {
	stale := w.tickets(everyone, func(t *msp.Ticket) bool { return stillOpen(t) && t.OpenedAt.Before(w.day(-30)) })
	recent := w.tickets(larkspurGroup, func(t *msp.Ticket) bool { return !t.OpenedAt.Before(w.day(-90)) })
	subjects := slices.Compact(slices.Sorted(slices.Values(each(recent, func(t *msp.Ticket) string { return t.Summary }))))
	repeats := func(subject string) float64 {
		return float64(len(those(recent, func(t *msp.Ticket) bool { return t.Summary == subject })))
	}
	broken := w.backups(mossbank, func(b *msp.Backup) bool { return b.DeviceName == "MOS13-VM-027" && failed(b) })[0]
	since := w.Today
	for broken.Verdict(since.AddDate(0, 0, -1)) == msp.OutOfCompliance {
		since = since.AddDate(0, 0, -1)
	}
	servers := w.devices(larkspur, func(d *msp.Device) bool { return d.Type == msp.Server && !d.PurchasedAt.IsZero() })
	oldest := slices.MinFunc(servers, func(a, b *msp.Device) int { return a.PurchasedAt.Compare(b.PurchasedAt) })
	evidence := w.compliance(lowenford).Evidence
	code := func(e *msp.Entry) string { return e.Code }
	return []job{
		question("I'm clearing out the backlog. How many tickets raised before "+w.spoken(-30)+" still haven't been closed, and how many of those are waiting on the client?",
			count(len(stale)), count(len(those(stale, func(t *msp.Ticket) bool { return t.Status == "WAITING_CLIENT" })))),
		question("Noor Ashgrove is leaving O'Rourke on Friday. Which machines are assigned to her, so we know what to collect?",
			w.theseDevices(w.devices(orourke, func(d *msp.Device) bool { return d.User != nil && d.User.Name() == "Noor Ashgrove" }))),
		question("What does Larkspur Dental Group keep calling us about? Of their tickets raised on or after "+w.spoken(-90)+", which subject line comes up most, and how many times?",
			highest(subjects, strings.Clone, repeats), about(0, slices.Max(each(subjects, repeats)))),
		question("Mossbank's asking how long that failing backup on MOS13-VM-027 has been broken. Going by Backup Radar's daily history, what date did its current out-of-compliance streak start?", date(since)),
		question("what's the oldest physical server at Larkspur Dental (not the Group), and when was it bought?",
			highest(servers, hostName, func(d *msp.Device) float64 { return d.AgeYears(w.Today) }), date(oldest.PurchasedAt)),
		question("Lowenford's audit is coming up. Which of their evidence items in ControlMap aren't completed yet? The codes will do.",
			exactly(each(evidence, code), each(those(evidence, func(e *msp.Entry) bool { return e.Status != "Completed" }), code))),
	}
}

func rareAccountQuestions(w world) []job {
	hours := sum(w.tickets(hale, func(t *msp.Ticket) bool { return w.lastMonth(t.OpenedAt) }), hoursWorked)
	unsold := those(w.Clients, func(c *msp.Client) bool {
		return !slices.ContainsFunc(c.Contracts, func(k *msp.Contract) bool { return k.Name == "Security Add-on" && k.Status == "ACTIVE" })
	})
	customers := those(unsold, func(c *msp.Client) bool { return c.Lifecycle == "CUSTOMER" })
	planned := w.initiatives(pennywhistle, func(i *msp.Initiative) bool { return i.Status == "Approved" || i.Status == "Proposed" })
	attended := those(w.Meetings, func(m *msp.Meeting) bool {
		return w.within(m.StartsAt, 21) && slices.Contains(m.Users, w.member("Greta Lindqvale"))
	})
	sent := w.quotes(hale, awaitsReply)[0]
	margin := sum(those(sent.Sections[0].Lines, func(l *msp.Line) bool { return l.Interval == "" }), func(l *msp.Line) float64 {
		return l.Quantity * float64(l.PriceCents-l.CostCents)
	})
	closing := those(w.Opportunities, func(o *msp.Opportunity) bool { return o.Stage == "Negotiation" })
	return []job{
		question("What's our effective hourly rate on Hale Ng? Take what their active contracts bill a month, over the hours logged on the tickets they raised last month.",
			money(sum(w.activeContracts(hale), monthlyCents)/hours)),
		question("I want to run a security push this quarter. Which clients don't have an active Security Add-on contract with us?",
			exactly(each(w.Clients, clientName), each(customers, clientName), each(unsold, clientName)...)),
		question("Pennywhistle need a number for their budget. What do the approved and proposed initiatives on their roadmap come to altogether, one-time costs only?",
			money(sum(planned, budgetCents))),
		question("Our Greta Lindqvale wants to book some time off. Which clients' meetings is she down to attend between today and "+w.spoken(21)+"?",
			w.theseClients(each(attended, func(m *msp.Meeting) *msp.Client { return m.Client }))),
		question("Hale Ng are haggling over the server quote we sent them. How much margin have we got in the one-time part of the latest version, in dollars?", money(margin)),
		question("For the sales meeting: which clients have an opportunity at the negotiation stage?",
			w.theseClients(each(closing, func(o *msp.Opportunity) *msp.Client { return o.Client }))),
	}
}

func budgetCents(i *msp.Initiative) float64 {
	return sum(i.Budget, func(line msp.BudgetLine) float64 {
		if line.CostType == "PerAsset" {
			return float64(line.Cents * len(i.Assets))
		}
		return float64(line.Cents)
	})
}

func rareChanges(w world) []job {
	const rollout = "Roll out multi-factor sign-in"
	later := msp.QuarterOf(w.initiative(heronmere, rollout).Schedule.To.AddDate(0, 0, 1))
	return []job{
		change(`Brightwater's last QBR did go ahead, so mark it complete. And give them a Lifecycle Manager action item, "Send the meeting notes", due `+w.spoken(4)+".", func(w world) {
			w.meeting(brightwater, false).Complete = true
			w.ActionItems = append(w.ActionItems, &msp.ActionItem{Client: w.Clients[brightwater], Title: "Send the meeting notes", DueAt: w.day(4)})
		}),
		change(fmt.Sprintf("Heronmere's MFA project is slipping. Move it to Q%d %d on their roadmap.", later.Quarter, later.Year), func(w world) {
			w.initiative(heronmere, rollout).Schedule = later
		}),
		change("Start a quote for Dev Eastwick at Brightwater on the standard template: 2 of the Gate 60 firewalls and 6 hours of project labour, at our catalogue prices. Leave it as a draft.", func(w world) {
			firewall, labour, earlier := w.Products[6], w.Products[7], w.quote("1002")
			lines := []*msp.Line{{Quantity: 2, PriceCents: firewall.PriceCents}, {Quantity: 6, PriceCents: labour.PriceCents}}
			w.Quotes = append(w.Quotes, &msp.Quote{
				Stage: msp.Draft, Currency: "USD", Contact: earlier.Contact, TemplateID: earlier.TemplateID, Sections: []*msp.Section{{Lines: lines}},
			})
		}),
		change(`Spotted something on site at Saltmarsh. Put "No cooling in the server room" on their risk register, with Otis Rookwood as the owner.`, func(w world) {
			register := w.compliance(saltmarsh)
			register.Risks = append(register.Risks, &msp.Risk{Entry: msp.Entry{Title: "No cooling in the server room", Owner: w.member("Otis Rookwood")}})
		}),
		change("Quarrystone agreed to replace QUA17-WS-002 and QUA17-WS-005. Add those two to their ageing hardware initiative.", func(w world) {
			refresh := w.initiative(quarrystone, "Replace ageing hardware")
			for _, name := range []string{"QUA17-WS-002", "QUA17-WS-005"} {
				refresh.Assets = append(refresh.Assets, msp.Asset{Device: w.device(name), Role: "Replacement"})
			}
		}),
	}
}

func rareFiles(w world) []job {
	recycled := []string{"LAR4-WS-022", "LAR4-WS-035", "LAR4-WS-063", "LAR4-PRN-030"}
	certificate := each(recycled, func(name string) string {
		return fmt.Sprintf("%s,%s,%s\r\n", w.device(name).Model.Manufacturer, w.device(name).Serial, w.day(-3).Format(time.DateOnly))
	})
	expiring := w.devices(nettlecombe, func(d *msp.Device) bool { return visible(d) && w.within(d.WarrantyEndsAt, 180) })
	return []job{
		export("Heronmere's insurer wants proof of backups. Save heronmere-backups.xlsx with a row for every backup job they have: the machine, the job's name and its last result.",
			spreadsheet{name: "heronmere-backups.xlsx", rows: each(w.backups(heronmere, always), func(b *msp.Backup) []string {
				return []string{strings.TrimSuffix(b.DeviceName, msp.LocalDomain), b.Job, b.LastStatus}
			})}),
		change("The recycler took away some of Larkspur Dental Group's old kit. Their list is collected.csv in my files folder. Hide those devices in Lifecycle Manager.", func(w world) {
			for _, name := range recycled {
				w.device(name).Hidden = true
			}
		}).given("collected.csv", "Make,S/N,Collected\r\n"+strings.Join(certificate, "")),
		review("Get me a business review ready to hand to Nettlecombe. I want it to show our open action items for them, and to name the devices whose warranty runs out between today and "+w.spoken(180)+".",
			w.reviewOf(nettlecombe, slices.Concat(
				each(w.openTasks(nettlecombe, always), func(a *msp.ActionItem) fact { return says(a.Title) }),
				each(expiring, func(d *msp.Device) fact { return says(hostName(d)) }))...)),
	}
}
