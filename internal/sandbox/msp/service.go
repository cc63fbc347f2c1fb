package msp

import (
	"fmt"
	"time"
)

// Product is something that the MSP sells.
type Product struct {
	Record
	Code, Name            string
	Category              string
	CostCents, PriceCents int
	Monthly               bool
}

// Contract is a PSA contract in Core. Its money is in its client's currency.
type Contract struct {
	Record
	AgreementID string // of the Agreement that is made from it
	Client      *Client
	Name        string
	Type        string
	Status      string // ACTIVE, EXPIRED or CANCELLED
	Annual      bool   // billed by the year, else by the month
	AutoRenews  bool
	StartsAt    time.Time
	EndsAt      time.Time // zero for one that runs until cancelled
	Parent      *Contract
	Product     *Product
	Quantity    int
}

// PriceCents is the price of one billing period.
func (c *Contract) PriceCents() int { return c.Product.PriceCents * c.Units() }

// Units is how many of the product one billing period is charged for.
func (c *Contract) Units() int {
	if c.Annual {
		return 12 * c.Quantity
	}
	return c.Quantity
}

// Ticket is a request for service. The dates in its Record are those of ScalePad's copy.
type Ticket struct {
	Record
	LifecycleID string  // Lifecycle Manager's id, which is not Core's
	Client      *Client // nil only for one that AddTicket was told to give none
	Contact     *Contact
	Contract    *Contract
	Owner       *Member
	Board       string
	Summary     string
	Category    string
	Status      string // empty for a few
	Priority    string
	OpenedAt    time.Time
	RespondedAt time.Time
	ClosedAt    time.Time // zero while open
	Minutes     int       // worked
	Late        bool      // resolved outside the SLA
}

// Opportunity is a possible sale.
type Opportunity struct {
	Record
	Client      *Client
	Owner       *Member
	Title       string
	Stage       string
	Probability int
}

// Active reports whether the sale is neither won nor lost.
func (o *Opportunity) Active() bool { return o.Stage != "Won" && o.Stage != "Lost" }

func (m *MSP) stockProducts() {
	for _, product := range []Product{
		{Code: "MS-SEAT", Name: "Managed workstation", Category: "Managed Services", PriceCents: 6500, Monthly: true},
		{Code: "MS-BACKUP", Name: "Managed backup", Category: "Managed Services", PriceCents: 12_000, Monthly: true},
		{Code: "MS-EDR", Name: "Endpoint detection and response", Category: "Security", PriceCents: 850, Monthly: true},
		{Code: "NET-FIBRE", Name: "Fibre internet, 500 Mbit", Category: "Network", PriceCents: 24_900, Monthly: true},
		{Code: "NV-5440", Name: "Norvane Stride 14 laptop", Category: "Hardware", PriceCents: 125_000},
		{Code: "NV-R650", Name: "Norvane Rackline 650 server", Category: "Hardware", PriceCents: 780_000},
		{Code: "MW-FW60", Name: "Meshwright Gate 60 firewall", Category: "Network", PriceCents: 135_000},
		{Code: "PS-HOUR", Name: "Project labour, per hour", Category: "Professional Services", PriceCents: 16_500},
	} {
		product.Record, product.CostCents = m.pastRecord(900), product.PriceCents*68/100
		m.Products = append(m.Products, &product)
	}
}

func (m *MSP) addContracts(client *Client) {
	for n := range m.dice.between(2, 4) {
		contract := &Contract{
			Record: m.pastRecord(1000), AgreementID: m.NewID(), Client: client, Product: m.Products[n],
			Name:   inTurn(n, "Managed Services", "Backup and Recovery", "Security Add-on", "Internet Circuit"),
			Type:   inTurn(n, "MANAGED_SERVICES", "MANAGED_SERVICES", "MANAGED_SERVICES", "3RD_PARTY"),
			Status: "ACTIVE", Annual: m.dice.percent(25), AutoRenews: m.dice.percent(60),
			Quantity: inTurn(n, len(client.Devices)*2/3+1, len(client.Devices)/10+1, len(client.Devices)*2/3+1, 1),
		}
		ends := m.day(m.dice.between(-90, 540))
		contract.StartsAt, contract.EndsAt = ends.AddDate(-pick(m, 2, 3), 0, 0), orMissing(m, ends, 15)
		if !contract.EndsAt.IsZero() && ends.Before(m.Today) {
			contract.Status = "EXPIRED"
		} else if m.dice.percent(5) {
			contract.Status = "CANCELLED"
		}
		if n == 2 {
			contract.Parent = client.Contracts[0]
		}
		client.Contracts = append(client.Contracts, contract)
	}
	m.Contracts = append(m.Contracts, client.Contracts...)
}

func (m *MSP) addTickets(client *Client, planned int) {
	count, oldest := planned, 3*365
	if m.plan.Tickets == 0 {
		count, oldest = min(3+len(client.Devices)/3, 400), 365
	}
	problems := []struct{ summary, category string }{
		{"Laptop will not start", "WORKSTATION_INCIDENT"},
		{"Set up a new starter", "USER_CREATION"},
		{"Password reset", "USER_ACCESS_MODIFICATION"},
		{"Wi-Fi drops in the meeting room", "WIFI_INCIDENT"},
		{"Nightly backup failed", "BACKUP_FAILURE"},
		{"Printer offline", "SHARED_PERIPHERAL_INCIDENT"},
		{"Suspicious email reported", "MALWARE"},
		{"Install accounting software", "SOFTWARE_REQUEST"},
		{"Server disk nearly full", "SERVER_INCIDENT"},
		{"Question about an invoice", ""},
	}
	for range count {
		problem, age := pick(m, problems...), m.dice.between(1, pick(m, 30, 200, oldest))
		ticket := &Ticket{
			Record: m.pastRecord(age), LifecycleID: m.NewID(), Client: client, Contact: orMissing(m, pick(m, client.Contacts...), 10),
			Contract: orMissing(m, client.Contracts[0], 20), Board: pick(m, "Service Desk", "Service Desk", "Alerts", "Projects"),
			Summary: problem.summary, Category: problem.category, Status: "NEW",
			Priority: pick(m, "1", "2", "3", "3", "3", "4", "4", "5", "UNASSIGNED"), OpenedAt: m.moment(-age),
		}
		// Tickets that are older than the client's record were all synced when that was made.
		ticket.CreatedAt = later(ticket.OpenedAt, client.CreatedAt)
		ticket.UpdatedAt = later(ticket.UpdatedAt, ticket.CreatedAt)
		if age > 3 || m.dice.percent(50) {
			m.work(ticket, age)
		}
		m.Tickets = append(m.Tickets, ticket)
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func (m *MSP) work(ticket *Ticket, age int) {
	ticket.Owner = pick(m, m.Members[1:]...)
	ticket.RespondedAt = ticket.OpenedAt.Add(time.Duration(m.dice.between(2, 180)) * time.Minute)
	ticket.Minutes = 15 * m.dice.between(1, 16)
	ticket.Status = pick(m, "ASSIGNED", "IN_PROGRESS", "IN_PROGRESS", "WAITING_CLIENT", "WAITING_VENDOR", "ESCALATED")
	if took := m.dice.between(1, 9); took < age && m.dice.percent(95) {
		ticket.Status = pick(m, "CLOSED", "CLOSED", "CLOSED", "CLOSED", "CLOSED", "COMPLETED", "COMPLETED", "CANCELLED")
		ticket.ClosedAt, ticket.Late = m.moment(took-age), took > 7
	}
}

func (m *MSP) addOpportunities(client *Client) {
	for range (client.index + 1) % 3 {
		stage := m.dice.IntN(5)
		m.Opportunities = append(m.Opportunities, &Opportunity{
			Record: m.pastRecord(240), Client: client, Owner: client.Owner,
			Title: fmt.Sprintf("%s for %s", pick(m, "Server refresh", "Security bundle", "Office move", "Phone system"), client.Name),
			Stage: inTurn(stage, "Qualifying", "Proposal", "Negotiation", "Won", "Lost"), Probability: inTurn(stage, 20, 50, 75, 100, 0),
		})
	}
}
