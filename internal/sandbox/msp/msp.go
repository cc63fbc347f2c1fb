// Package msp holds a fictional managed service provider as plain Go values,
// and makes it from a seed. Throughout, a zero time, an empty string or a nil
// pointer stands for a null in the API, and money is in the smallest unit of
// its currency: cents, but whole yen for a client who pays in yen.
package msp

import "time"

// Plan says which MSP to make.
type Plan struct {
	Clients int // at least one
	Devices int
	Tickets int // 0 gives about one for every three devices
	Seed    uint64
	Today   time.Time // midnight, UTC

	Tidy            bool // leaves out the flaws that untidy.go adds
	BackupIDsDiffer bool // Backup Radar's device_id is not Core's
	TimeZone        string
}

// MSP is everything that ScalePad knows about the provider.
type MSP struct {
	Today   time.Time
	Account Account

	Members       []*Member
	Clients       []*Client
	Sites         []*Site
	Contacts      []*Contact
	Devices       []*Device
	Products      []*Product
	Contracts     []*Contract
	Tickets       []*Ticket
	Opportunities []*Opportunity
	Licences      []*Licence
	Seats         []*Seat

	Agreements  []*Agreement
	Initiatives []*Initiative
	Goals       []*Goal
	Meetings    []*Meeting
	ActionItems []*ActionItem
	Notes       []*Note
	Assessments []*Assessment
	Links       []Link
	Comments    []Row // on any record, as the API gives them

	Backups []*Backup

	Quotes []*Quote         // every revision
	Quoter map[string][]Row // the catalogue, templates and contacts, by their path: "items", "item-tiers"

	plan    Plan
	dice    dice
	deleted map[string]bool // ids
}

// Account is the MSP's own settings in Lifecycle Manager.
type Account struct {
	Name, Website string
	BrandColor    string // #RRGGBB
	TimeZone      string // an IANA name
	HasLogo       bool
}

// Record is what most records share.
type Record struct {
	ID        string
	SourceID  string // its number in the PSA or RMM that it came from
	CreatedAt time.Time
	UpdatedAt time.Time
}

// Key returns the id.
func (r *Record) Key() string { return r.ID }

// New makes the MSP that the plan describes.
func New(plan Plan) *MSP {
	m := &MSP{Today: plan.Today, plan: plan, dice: newDice(plan.Seed), deleted: map[string]bool{}}
	m.Account = Account{Name: "Lanternfield IT", Website: "https://" + Domain, BrandColor: "#0F766E", TimeZone: plan.TimeZone, HasLogo: true}
	tickets := shareOut(plan.Tickets, plan.Clients)
	m.hireMembers()
	m.stockProducts()
	m.stockQuoter()
	for index, devices := range shareOut(plan.Devices, plan.Clients) {
		client := m.addClient(index, devices)
		m.addDevices(client, devices)
		m.addContracts(client)
		m.addTickets(client, tickets[index])
		m.addOpportunities(client)
		m.addLicences(client)
		m.addRoadmap(client)
		m.addAssessment(client)
		m.addCompliance(client)
		m.addQuotes(client)
	}
	m.addBackups()
	if !plan.Tidy {
		m.addFlaws()
	}
	m.syncAgreements()
	return m
}

// MarkDeleted remembers that a record existed.
func (m *MSP) MarkDeleted(id string) { m.deleted[id] = true }

// WasDeleted reports whether MarkDeleted was given the id.
func (m *MSP) WasDeleted(id string) bool { return m.deleted[id] }

// shareOut gives each client its number of devices or tickets: a few large clients, and many small ones.
func shareOut(items, clients int) []int {
	weight := func(index int) float64 { return 1 / float64(index+6) }
	var total float64
	for index := range clients {
		total += weight(index)
	}
	shares := make([]int, clients)
	left := items
	for index := range shares {
		shares[index] = int(float64(items) * weight(index) / total)
		left -= shares[index]
	}
	shares[0] += left
	return shares
}

// NewID returns an id that nothing has yet.
func (m *MSP) NewID() string { return m.dice.uuid() }

// NewRecord returns the shared part of a record that is made now.
func (m *MSP) NewRecord() Record {
	return Record{ID: m.NewID(), CreatedAt: m.Today, UpdatedAt: m.Today}
}

// pastRecord returns the shared part of a record that was made up to maxAge days ago.
func (m *MSP) pastRecord(maxAge int) Record {
	age := m.dice.between(1, maxAge)
	return Record{ID: m.NewID(), SourceID: m.dice.serial(), CreatedAt: m.moment(-age), UpdatedAt: m.day(-m.dice.IntN(min(age, 30)))}
}

// day is midnight, offset days from today.
func (m *MSP) day(offset int) time.Time {
	return m.Today.Add(time.Duration(offset) * 24 * time.Hour)
}

// moment is some time in working hours, offset days from today.
func (m *MSP) moment(offset int) time.Time {
	return m.day(offset).Add(time.Duration(m.dice.between(8*60, 18*60)) * time.Minute)
}
