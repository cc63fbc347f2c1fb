package msp

import (
	"fmt"
	"strconv"
	"time"
)

// Compliance is one client's part of ControlMap.
type Compliance struct {
	ClientID string // ControlMap's id of the client, which for most is Core's
	TenantID string
	Score    float64 // percent
	Risks    []*Risk
	Actions  []*Remediation
	Controls []*Entry
	Evidence []*Entry
	Policies []*Entry

	lastCode map[string]int
}

// Entry is a control, a piece of evidence or a policy, and what risks and action items share with those.
type Entry struct {
	ID          int
	Code        string // unique only within the client
	Title       string
	Description string
	Status      string
	Owner       *Member
	UpdatedAt   time.Time
	ReviewOn    time.Time // of a policy
}

// Key returns the id as it stands in a path.
func (e *Entry) Key() string { return strconv.Itoa(e.ID) }

// Risk is one entry of a risk register.
type Risk struct {
	Entry
	Department, Category string
	BusinessImpact       string
	Inherent, Current    int // scores from 1 to 25
	CreatedAt            time.Time
}

// Open reports whether the risk still stands.
func (r *Risk) Open() bool { return r.Status != "Remediated" && r.Status != "Closed" }

// RiskLabel names a score: Low, Medium, High or Severe.
func RiskLabel(score int) string {
	switch {
	case score >= 20:
		return "Severe"
	case score >= 12:
		return "High"
	case score >= 6:
		return "Medium"
	}
	return "Low"
}

// Remediation is a ControlMap action item.
type Remediation struct {
	Entry
	Priority, Action string
	Milestones       string
	Currency         string
	Hours, CostCents int
	DueOn            time.Time
}

// Open reports whether work remains to be done.
func (r *Remediation) Open() bool { return r.Status != "Completed" && r.Status != "Not Applicable" }

// NewEntry returns an entry with a new id, and the client's next code with that prefix.
func (m *MSP) NewEntry(compliance *Compliance, prefix string) Entry {
	compliance.lastCode[prefix]++
	return Entry{ID: 4_000_000 + m.dice.number(), Code: fmt.Sprint(prefix, "-", compliance.lastCode[prefix]), UpdatedAt: m.Today}
}

func (m *MSP) addCompliance(client *Client) {
	if inTurn(client.index, false, false, true, true, false, true, true) {
		return
	}
	c := &Compliance{ClientID: client.ID, TenantID: slug(clientName(client.index)), Score: float64(m.dice.between(280, 970)) / 10, lastCode: map[string]int{}}
	client.ControlMap = c
	entry := func(prefix, title string, statuses ...string) Entry {
		made := m.NewEntry(c, prefix)
		made.Title, made.Description, made.Status = title, title+", as recorded at the last assessment.", pick(m, statuses...)
		made.Owner, made.UpdatedAt = orMissing(m, pick(m, m.Members...), 20), m.moment(-m.dice.between(1, 90))
		return made
	}
	topics := []string{"Access control", "Backup and recovery", "Patching", "Incident response", "Vendor oversight", "Staff training", "Encryption", "Logging"}
	for n, topic := range topics {
		c.Controls = append(c.Controls, new(entry("CTL", topic, "Implemented", "Implemented", "Partially Implemented", "Not Implemented")))
		c.Evidence = append(c.Evidence, new(entry("EV", topic+" report", "Completed", "In Progress", "Not Started")))
		if n < 5 {
			c.Policies = append(c.Policies, new(entry("POL", topic+" policy", "Approved", "Approved", "In Review", "Draft")))
			c.Policies[n].ReviewOn = m.day(70*n - 11*(client.index%9) - 20)
		}
	}
	// The largest client's registers run over several pages.
	size := min(3+len(client.Devices)/20, 40)
	for n := range size {
		title := inTurn(n, "Ransomware", "Unsupported systems", "Phishing", "Lost laptop", "Untested restores", "Shared admin accounts", "Supplier breach")
		c.Risks = append(c.Risks, m.assess(entry("RSK", title, "Not Assessed", "Assessed", "Assessed", "Needs Remediation", "Remediation in progress", "Remediated", "Closed")))
		c.Actions = append(c.Actions, &Remediation{
			Entry:    entry("AI", inTurn(n, topics...)+" falls short", "Not Started", "In Progress", "Review", "Completed", "Completed", "Not Applicable"),
			Priority: pick(m, "Critical", "High", "Medium", "Low", ""), Action: orMissing(m, "Close the gap and file evidence.", 20),
			Hours: m.dice.IntN(24), CostCents: 25_000 * m.dice.IntN(12), Currency: "USD", DueOn: orMissing(m, m.day(m.dice.between(-60, 150)), 20),
		})
	}
}

func (m *MSP) assess(entry Entry) *Risk {
	impact, likelihood := m.dice.between(2, 5), m.dice.between(2, 5)
	return &Risk{
		Entry: entry, Department: pick(m, "IT", "Finance", "Operations"), Category: pick(m, "Security", "Availability", "Third party"),
		BusinessImpact: "Work could stop for days.", Inherent: impact * likelihood, Current: impact * (likelihood - m.dice.IntN(2)),
		CreatedAt: m.moment(-m.dice.between(91, 500)),
	}
}
