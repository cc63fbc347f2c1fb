package msp

import (
	"encoding/json"
	"slices"
	"time"
)

// Initiative is a project on a client's roadmap.
type Initiative struct {
	Record
	Client    *Client
	Owner     *Member
	Name      string
	Summary   string // ProseMirror JSON
	Status    string
	Priority  string
	Archived  bool
	Internal  bool
	ContactID string
	Schedule  Schedule
	Budget    []BudgetLine // one-time costs
	Recurring []BudgetLine
	Assets    []Asset

	MinHours, MaxHours, ActualHours float64
}

// Live reports whether the initiative may still be carried out.
func (i *Initiative) Live() bool {
	return !i.Archived && i.Status != "Declined" && i.Status != "Completed"
}

// Schedule is when an initiative is planned for. The zero value is unscheduled.
type Schedule struct {
	Year, Quarter int
	From, To      time.Time
	Precision     string
}

// QuarterOf returns the schedule for the calendar quarter that holds a day.
func QuarterOf(day time.Time) Schedule {
	quarter := (int(day.Month()) + 2) / 3
	from := time.Date(day.Year(), time.Month(3*quarter-2), 1, 0, 0, 0, 0, time.UTC)
	return Schedule{day.Year(), quarter, from, from.AddDate(0, 3, -1), "Quarter"}
}

// BudgetLine is one cost of an initiative.
type BudgetLine struct {
	ID, Label string
	Cents     int
	CostType  string // Fixed, PerAsset, PerUnit or PerUser
	Units     int
	ProductID string
	Frequency string // of a recurring cost: Monthly or Yearly
}

// Asset is a device on an initiative.
type Asset struct {
	Device   *Device
	Role     string // Replacement or Related
	BySerial bool   // listed by serial number, model and manufacturer, without Core's id
}

// Goal is something that a client wants to achieve.
type Goal struct {
	Record
	Client              *Client
	Author              *Member
	Title, Status       string
	Description         string // ProseMirror JSON
	ContactID           string
	Archived            bool
	Year, Half, Quarter int // at most one of Half and Quarter is set
}

// Meeting is a meeting with a client.
type Meeting struct {
	Record
	Client           *Client
	Owner            *Member
	Title, Type      string
	Agenda           string // ProseMirror JSON
	StartsAt, EndsAt time.Time
	Complete         bool
	Users            []*Member
	Contacts         []*Contact
	Guests           []string
}

// ActionItem is a task in Lifecycle Manager.
type ActionItem struct {
	Record
	Client      *Client
	Author      *Member
	Assignees   []*Member
	Title       string
	Description string // ProseMirror JSON
	DueAt       time.Time
	CompletedAt time.Time // zero while open
	Pinned      bool
}

// Note is a note about a client.
type Note struct {
	Record
	Client   *Client
	Author   *Member
	Title    string
	Text     string // ProseMirror JSON
	Archived bool
}

// Link joins two of the records above, by id and in no particular order.
type Link [2]string

// Linked reports whether two records are linked.
func (m *MSP) Linked(a, b string) bool {
	return slices.Contains(m.Links, Link{a, b}) || slices.Contains(m.Links, Link{b, a})
}

// Paragraph returns plain text as ProseMirror JSON.
func Paragraph(text string) string {
	quoted, _ := json.Marshal(text) // a string always marshals
	return `{"type":"doc","content":[{"type":"paragraph","content":[{"type":"text","text":` + string(quoted) + `}]}]}`
}

func (m *MSP) addRoadmap(client *Client) {
	if client.index%10 == 9 {
		return
	}
	var initiative *Initiative
	for n := range inTurn(client.index, 5, 3, 2, 4, 1, 3) {
		initiative = m.addInitiative(client, n)
	}
	goal := &Goal{
		Record: m.pastRecord(300), Client: client, Author: m.Members[2], Description: Paragraph("Agreed at the annual review."),
		Title:  pick(m, "Qualify for cyber insurance", "Halve unplanned downtime", "Open a second office", "Support hybrid work"),
		Status: pick(m, "OnTrack", "OnTrack", "AtRisk", "OffTrack", "OnHold", "Complete"), Archived: client.index%12 == 7,
		Year: m.Today.Year(), Quarter: m.dice.IntN(5),
	}
	m.Goals = append(m.Goals, goal)
	review := m.addReview(client, -m.dice.between(10, 100))
	m.addReview(client, m.dice.between(2, 80))
	m.Links = append(m.Links, Link{initiative.ID, goal.ID}, Link{initiative.ID, review.ID})
	for n := range m.dice.between(2, 6) {
		if item := m.addActionItem(client); n == 0 {
			m.Links = append(m.Links, Link{item.ID, initiative.ID}, Link{item.ID, review.ID})
		}
	}
	m.Notes = append(m.Notes, &Note{
		Record: m.pastRecord(200), Client: client, Author: m.Members[1], Title: orMissing(m, "Account notes", 10), Archived: client.index%8 == 5,
		Text: Paragraph(pick(m, "The budget is set in the autumn.", "They prefer calls to email.", "The office lease ends next year.")),
	})
}

func (m *MSP) addInitiative(client *Client, n int) *Initiative {
	initiative := &Initiative{
		Record: m.pastRecord(300), Client: client, Owner: pick(m, m.Members[1:]...), Summary: Paragraph("Raised at the last review."),
		Name:     inTurn(n, "Replace ageing hardware", "Roll out multi-factor sign-in", "Hardware refresh, wider scope", "Network upgrade", "Move files to the cloud"),
		Status:   inTurn(client.index+n, "Approved", "Proposed", "Declined", "InProgress", "New", "Completed", "OnHold", "Draft"),
		Priority: pick(m, "None", "Low", "Medium", "High"), Archived: client.index%7 == 4 && n == 0,
		Schedule: orMissing(m, QuarterOf(m.day(m.dice.between(-90, 450))), 20),
		Budget:   []BudgetLine{{ID: m.NewID(), Label: "Project labour", Cents: 16_500 * m.dice.between(4, 60), CostType: "Fixed"}},
	}
	// The two hardware initiatives share some devices, so a device's latest one may be dead while an older one is live.
	if n == 0 || n == 2 {
		initiative.Budget = append(initiative.Budget, BudgetLine{ID: m.NewID(), Label: "Replacement device", Cents: 125_000, CostType: "PerAsset"})
		for _, device := range client.Devices {
			if device.AgeYears(m.Today) > 5 && m.dice.percent(60) {
				initiative.Assets = append(initiative.Assets, Asset{device, "Replacement", m.dice.percent(8)})
			}
		}
	}
	if n == 1 {
		initiative.Recurring = []BudgetLine{{ID: m.NewID(), Label: "Authenticator licence", Cents: 300, CostType: "PerUser", Frequency: "Monthly"}}
	}
	initiative.CreatedAt = m.moment(-300 + 40*n + m.dice.IntN(30))
	m.Initiatives = append(m.Initiatives, initiative)
	return initiative
}

func (m *MSP) addReview(client *Client, offset int) *Meeting {
	starts := m.moment(offset).Truncate(time.Hour)
	meeting := &Meeting{
		Record: m.pastRecord(120), Client: client, Owner: client.Owner, Title: "Quarterly business review", Type: "BusinessReview",
		Agenda: Paragraph("Service, risks and roadmap."), StartsAt: starts, EndsAt: starts.Add(time.Hour),
		Complete: offset < 0 && m.dice.percent(85), Users: []*Member{pick(m, m.Members...)}, Contacts: []*Contact{client.Contacts[0]},
	}
	m.Meetings = append(m.Meetings, meeting)
	return meeting
}

func (m *MSP) addActionItem(client *Client) *ActionItem {
	item := &ActionItem{
		Record: m.pastRecord(120), Client: client, Author: m.Members[1], Description: Paragraph("Follow up from the review."),
		Title: pick(m, "Send the refresh quote", "Confirm the budget", "Review admin accounts", "Book the site visit", "Test a restore"),
		DueAt: orMissing(m, m.day(m.dice.between(-45, 60)), 15),
	}
	if m.dice.percent(85) {
		item.Assignees = []*Member{pick(m, m.Members...)}
	}
	if m.dice.percent(35) {
		item.CompletedAt = item.UpdatedAt
	}
	m.ActionItems = append(m.ActionItems, item)
	return item
}
