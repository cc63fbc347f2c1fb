package msp

import "time"

// SKU is a SaaS product.
type SKU struct {
	ID, Name, Code string
	Free           bool
	Trial          bool
	Unlimited      bool // its capacity is a placeholder
}

// Paid reports whether its seats cost money.
func (s *SKU) Paid() bool { return !s.Free && !s.Trial }

// Licence is one client's pool of seats for one SKU.
type Licence struct {
	Record
	LifecycleID    string // Lifecycle Manager's id, which is not Core's
	SubscriptionID string
	Client         *Client
	SKU            *SKU
	Suspended      bool
	Unreported     bool // both counts are null
	Capacity       int
	Used           int
	AutoRenews     bool
	EndsAt         time.Time
}

// Seat is one person's use of a licence. A pool's Used also counts people who are not listed.
type Seat struct {
	Record
	Licence      *Licence
	Contact      *Contact
	LastActiveAt time.Time
	MFA          bool
	Admin        bool
}

func skus() []*SKU {
	return []*SKU{
		{ID: "sku-business-premium", Name: "Microsoft 365 Business Premium", Code: "SPB"},
		{ID: "sku-flow-free", Name: "Microsoft Power Automate Free", Code: "FLOW_FREE", Free: true, Unlimited: true},
		{ID: "sku-business-basic", Name: "Microsoft 365 Business Basic", Code: "O365_BUSINESS_ESSENTIALS"},
		{ID: "sku-teams-exploratory", Name: "Microsoft Teams Exploratory", Code: "TEAMS_EXPLORATORY", Free: true},
		{ID: "sku-e5-trial", Name: "Microsoft 365 E5 Trial", Code: "SPE_E5", Trial: true},
		{ID: "sku-audio", Name: "Microsoft 365 Audio Conferencing Pay-Per-Minute", Code: "MCOMEETACPEA", Unlimited: true},
		{ID: "sku-exchange", Name: "Exchange Online (Plan 1)", Code: "EXCHANGESTANDARD"},
	}
}

func (m *MSP) addLicences(client *Client) {
	for n, sku := range skus() {
		if n > 0 && client.index > 0 && m.dice.percent(50) {
			continue
		}
		licence := &Licence{
			Record: m.pastRecord(900), LifecycleID: m.NewID(), SubscriptionID: m.NewID(), Client: client, SKU: sku,
			Used: len(client.Contacts), AutoRenews: m.dice.percent(70),
		}
		if n > 0 {
			licence.Used = m.dice.IntN(len(client.Contacts)/2 + 1)
			licence.Suspended, licence.Unreported = m.dice.percent(5), m.dice.percent(3)
		}
		switch {
		case sku.Unlimited:
			licence.Capacity = pick(m, 10_000, 1_000_000)
		case !sku.Paid():
			licence.Capacity = licence.Used + 100
		default:
			// Now and then more seats are in use than were bought.
			licence.Capacity = max(licence.Used+pick(m, 0, 0, 0, 1, 2, 5, 12, -1), 1)
			licence.EndsAt = orMissing(m, m.day(m.dice.between(5, 360)), 10)
		}
		m.Licences = append(m.Licences, licence)
		if n == 0 {
			m.addSeats(licence)
		}
	}
}

func (m *MSP) addSeats(licence *Licence) {
	for n, contact := range licence.Client.Contacts {
		m.Seats = append(m.Seats, &Seat{
			Record: m.pastRecord(600), Licence: licence, Contact: orMissing(m, contact, 4), Admin: n == 0, MFA: m.dice.percent(85),
			LastActiveAt: orMissing(m, m.moment(-pick(m, 1, 1, 1, 2, 3, 6, 20, 140)), 4),
		})
	}
}
