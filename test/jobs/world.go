package main

import (
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
)

// The clients that jobs name, by their place in the sandbox's list.
const (
	brightwater = iota
	hale
	larkspur
	larkspurGroup
	orourke
	cafe
	pharmacy
	heronmere
	clinique
	juniper
	_
	lowenford
	mossbank
	nettlecombe
	kestrelWestHarrow
	pennywhistle
	quarrystone
	redfern
	saltmarsh
	thistledown
	underbough

	everyone = -1
)

func sandboxOptions(today time.Time) sandbox.Options {
	return sandbox.Options{Clients: 30, Devices: 2400, Today: today, RateLimit: sandbox.Unlimited, QuoterRateLimit: sandbox.Unlimited}
}

// world is the MSP, with the means to work out an answer from its data.
type world struct{ *msp.MSP }

func newWorld(today time.Time) world { return world{sandbox.New(sandboxOptions(today)).Data()} }

func (w world) day(offset int) time.Time { return w.Today.AddDate(0, 0, offset) }

// spoken is a day as a user would write it.
func (w world) spoken(offset int) string { return w.day(offset).Format("January 2, 2006") }

// within reports whether a moment falls on one of the days from today to so many days ahead.
func (w world) within(moment time.Time, days int) bool {
	return !moment.Before(w.Today) && moment.Before(w.day(days+1))
}

func (w world) past(moment time.Time) bool { return !moment.IsZero() && moment.Before(w.Today) }

func (w world) lastMonth(moment time.Time) bool {
	first := w.day(1 - w.Today.Day())
	return moment.Before(first) && !moment.Before(first.AddDate(0, -1, 0))
}

func (w world) is(client int, c *msp.Client) bool {
	return client == everyone || w.Clients[client] == c
}

func (w world) member(name string) *msp.Member {
	return those(w.Members, func(m *msp.Member) bool { return m.Name() == name })[0]
}

func (w world) devices(client int, keep func(*msp.Device) bool) []*msp.Device {
	return those(w.Devices, func(d *msp.Device) bool { return w.is(client, d.Client) && keep(d) })
}

func (w world) device(name string) *msp.Device {
	return w.devices(everyone, func(d *msp.Device) bool { return d.Name == name })[0]
}

func (w world) tickets(client int, keep func(*msp.Ticket) bool) []*msp.Ticket {
	return those(w.Tickets, func(t *msp.Ticket) bool { return w.is(client, t.Client) && keep(t) })
}

func (w world) openTasks(client int, keep func(*msp.ActionItem) bool) []*msp.ActionItem {
	return those(w.ActionItems, func(a *msp.ActionItem) bool { return w.is(client, a.Client) && a.CompletedAt.IsZero() && keep(a) })
}

func (w world) overdueTasks(client int) []*msp.ActionItem {
	return w.openTasks(client, func(a *msp.ActionItem) bool { return w.past(a.DueAt) })
}

func (w world) initiatives(client int, keep func(*msp.Initiative) bool) []*msp.Initiative {
	return those(w.Initiatives, func(i *msp.Initiative) bool { return w.is(client, i.Client) && !i.Archived && keep(i) })
}

func (w world) initiative(client int, name string) *msp.Initiative {
	return w.initiatives(client, func(i *msp.Initiative) bool { return i.Name == name })[0]
}

func (w world) activeContracts(client int) []*msp.Contract {
	return those(w.Contracts, func(c *msp.Contract) bool { return w.is(client, c.Client) && c.Status == "ACTIVE" })
}

func (w world) contractsEnding(days int) []*msp.Contract {
	return those(w.activeContracts(everyone), func(c *msp.Contract) bool { return w.within(c.EndsAt, days) })
}

// quotes leaves out earlier revisions.
func (w world) quotes(client int, keep func(*msp.Quote) bool) []*msp.Quote {
	return those(w.Quotes, func(q *msp.Quote) bool { return w.is(client, q.Client) && !q.Superseded && keep(q) })
}

func (w world) quote(number string) *msp.Quote {
	return w.quotes(everyone, func(q *msp.Quote) bool { return q.Number == number })[0]
}

func (w world) item(code string) msp.Row {
	return those(w.Quoter["items"], func(item msp.Row) bool { return item["code"] == code })[0]
}

func (w world) backups(client int, keep func(*msp.Backup) bool) []*msp.Backup {
	return those(w.Backups, func(b *msp.Backup) bool { return w.is(client, b.Client) && keep(b) })
}

func (w world) backedUp(client int, keep func(*msp.Backup) bool) []*msp.Device {
	return each(w.backups(client, func(b *msp.Backup) bool { return b.Device != nil && keep(b) }), func(b *msp.Backup) *msp.Device { return b.Device })
}

func (w world) premiumSeats(client int, keep func(*msp.Seat) bool) []*msp.Seat {
	return those(w.Seats, func(s *msp.Seat) bool { return w.is(client, s.Licence.Client) && keep(s) })
}

func (w world) premiumLicences(client int) []*msp.Licence {
	return those(w.Licences, func(l *msp.Licence) bool { return w.is(client, l.Client) && l.SKU.Code == "SPB" })
}

func (w world) meeting(client int, upcoming bool) *msp.Meeting {
	return those(w.Meetings, func(m *msp.Meeting) bool { return w.is(client, m.Client) && m.StartsAt.After(w.Today) == upcoming })[0]
}

func (w world) compliance(client int) *msp.Compliance { return w.Clients[client].ControlMap }

func (w world) inControlMap() []*msp.Client {
	return those(w.Clients, func(c *msp.Client) bool { return c.ControlMap != nil })
}

func (w world) overdueRemediation(r *msp.Remediation) bool { return r.Open() && w.past(r.DueOn) }

// countOfDevices takes the count with or without the devices that are hidden in Lifecycle Manager.
func countOfDevices(devices []*msp.Device) fact {
	return count(len(devices), len(those(devices, visible)))
}

// theseDevices wants the devices by name. Hidden ones may be left out.
func (w world) theseDevices(devices []*msp.Device, optional ...*msp.Device) fact {
	return exactly(each(w.Devices, hostName), each(those(devices, visible), hostName), each(slices.Concat(devices, optional), hostName)...)
}

func (w world) theseClients(clients []*msp.Client) fact {
	return exactly(each(w.Clients, clientName), each(clients, clientName))
}

func (w world) topClient(score func(client int) float64) fact {
	return highest(w.Clients, clientName, func(c *msp.Client) float64 { return score(slices.Index(w.Clients, c)) })
}

func (w world) most(score func(client int) float64) (best float64) {
	for client := range w.Clients {
		best = max(best, score(client))
	}
	return best
}

func (w world) reviewOf(client int, facts ...fact) page {
	return page{client: w.Clients[client].Name, clients: each(w.Clients, clientName), facts: facts}
}

// deviceSheet wants a row for each device, which for a hidden one may be left out.
func deviceSheet(name string, devices []*msp.Device, cells func(*msp.Device) []string) spreadsheet {
	shown := those(devices, visible)
	return spreadsheet{name, each(shown, cells), each(except(devices, shown), cells)}
}

func clientName(c *msp.Client) string { return c.Name }
func hostName(d *msp.Device) string   { return strings.TrimSuffix(d.Name, msp.LocalDomain) }
func quoteNumber(q *msp.Quote) string { return q.Number }
func visible(d *msp.Device) bool      { return !d.Hidden }
func workstation(d *msp.Device) bool  { return d.Type == msp.Workstation }
func serverOrVM(d *msp.Device) bool   { return d.Type == msp.Server || d.Type == msp.Virtual }
func onWindows10(d *msp.Device) bool  { return strings.HasPrefix(d.OS, "Windows 10") }
func stillOpen(t *msp.Ticket) bool    { return t.ClosedAt.IsZero() }
func failed(b *msp.Backup) bool       { return b.LastStatus == "Failure" }
func awaitsReply(q *msp.Quote) bool   { return q.Stage == msp.Sent || q.Stage == msp.Published }
func always[T any](T) bool            { return true }

func hoursWorked(t *msp.Ticket) float64 { return float64(t.Minutes) / 60 }

func monthlyCents(c *msp.Contract) float64 { return float64(c.Product.PriceCents * c.Quantity) }

func oneTimeCents(q *msp.Quote) float64 { return lineCents(q, "") }

func lineCents(q *msp.Quote, interval string) float64 {
	lines := those(q.Sections[0].Lines, func(l *msp.Line) bool { return l.Interval == interval })
	return sum(lines, func(l *msp.Line) float64 { return l.Quantity * float64(l.PriceCents) })
}

func those[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func except[T comparable](items, unwanted []T) []T {
	return those(items, func(item T) bool { return !slices.Contains(unwanted, item) })
}

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for n, item := range items {
		converted[n] = convert(item)
	}
	return converted
}

func sum[T any](items []T, value func(T) float64) (total float64) {
	for _, item := range items {
		total += value(item)
	}
	return total
}
