package msp

import (
	"fmt"
	"strings"
	"time"
	"unicode"
)

// Person is a name with contact details.
type Person struct {
	First, Last  string
	Title        string
	Email, Phone string
}

// Name returns the full name.
func (p Person) Name() string { return p.First + " " + p.Last }

// Member is one of the MSP's own staff.
type Member struct {
	Record
	Person
	UserID      string // Lifecycle Manager's id, which is not Core's
	HiredAt     time.Time
	Manager     *Member
	HourlyCents int
}

// Client is one of the MSP's customers. Its Record holds Core's id, which Backup Radar shares.
type Client struct {
	Record
	LifecycleID string // Lifecycle Manager's id, which for most clients is Core's
	Unlicensed  bool   // it has no Lifecycle Manager licence
	Currency    string // of its contracts and budgets
	Name        string // not unique
	Lifecycle   string
	Domain      string
	Segment     *Label
	Vertical    *Label
	Owner       *Member // its account manager
	Sites       []*Site // the first is its billing address
	Contacts    []*Contact
	Devices     []*Device
	Contracts   []*Contract

	InBackupRadar bool
	ControlMap    *Compliance // nil for a client outside ControlMap

	index int
	code  string // starts its devices' names
}

// SubunitRatio is how many of a currency's smallest unit make one whole unit.
func SubunitRatio(currency string) int {
	if currency == "JPY" {
		return 1
	}
	return 100
}

// Units turns an amount in a currency's smallest unit into whole units.
func Units(subunits int, currency string) float64 {
	return float64(subunits) / float64(SubunitRatio(currency))
}

// Label is one entry of a short list that the MSP keeps, such as its segments.
type Label struct{ ID, Name string }

// Site is one of a client's locations.
type Site struct {
	Record
	LifecycleID         string // Lifecycle Manager's id, which is not Core's
	Client              *Client
	Name                string
	Street, City        string
	PostalCode          string
	Latitude, Longitude float64
	H3Cell              int64 // odd and above 2^53, so that a float cannot hold it
}

// Contact is a person at a client.
type Contact struct {
	Record
	Person
	Client *Client
	Hidden bool // made inactive in Lifecycle Manager
}

// Domain is the MSP's own.
const Domain = "lanternfield-it.example"

func (m *MSP) hireMembers() {
	for index := range 14 {
		member := &Member{
			Record: m.pastRecord(1500), Person: m.person(index, Domain), UserID: m.NewID(),
			HiredAt: orMissing(m, m.day(-m.dice.between(60, 3600)), 15), HourlyCents: 50 * m.dice.between(70, 190),
		}
		member.Title = "Managing Director"
		if index > 0 {
			member.Title = inTurn(index, "Service Desk Technician", "Account Manager", "vCIO", "Systems Engineer")
			member.Manager = m.Members[0]
		}
		m.Members = append(m.Members, member)
	}
}

// person returns the nth person at a domain, with an email address that is unique there.
func (m *MSP) person(n int, domain string) Person {
	first := pick(m, "Ada", "Bram", "Carys", "Dev", "Elif", "Femi", "Greta", "Hiro", "Imani", "Jonas", "Kaia", "Luis",
		"Mirela", "Noor", "Otis", "Priya", "Quinn", "Renée", "Soren", "Tamsin", "Umar", "Vera", "Wen", "Zoë")
	last := pick(m, "Ashgrove", "Birkfell", "Coldwater", "Dunmarrow", "Eastwick", "Farrowby", "Glenhollow", "Hartsell",
		"Inchcombe", "Jessamy", "Kettleby", "Lindqvale", "Marchbank", "Norcliff", "O'Dwyre", "Pellworth", "Rookwood")
	return Person{
		First: first, Last: last,
		Email: fmt.Sprintf("%s.%s%d@%s", slug(first), slug(last), n+1, domain),
		Phone: fmt.Sprintf("+1-614-555-01%02d", m.dice.IntN(100)),
	}
}

// slug keeps a name's ASCII letters and digits, in lower case.
func slug(name string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// clientName returns a unique name. The first few are ones that trip up searches and filters.
func clientName(index int) string {
	awkward := []string{
		"Brightwater Logistics", "Hale, Ng & Co", "Larkspur Dental", "Larkspur Dental Group",
		"O'Rourke Freight", "Café Méridien", `The "Corner" Pharmacy`,
	}
	if index < len(awkward) {
		return awkward[index]
	}
	places := []string{
		"Alderbrook", "Bramblegate", "Cinderhill", "Dovetail", "Elmstead", "Foxhollow", "Gorsefield", "Heronmere",
		"Ironbark", "Juniper Row", "Kestrel Point", "Lowenford", "Mossbank", "Nettlecombe", "Oakhaven", "Pennywhistle",
		"Quarrystone", "Redfern Vale", "Saltmarsh", "Thistledown", "Underbough", "Vantry", "Willowmere", "Yarrowfield",
		"Amberlock", "Bellwether Bay", "Copperkettle", "Driftway", "Emberton",
	}
	trades := []string{
		"Accounting", "Architects", "Builders", "Clinic", "Credit Union", "Engineering", "Foods", "Insurance",
		"Law", "Manufacturing", "Motors", "Property", "School",
	}
	name := inTurn(index, places...) + " " + inTurn(index, trades...)
	if round := index / (len(places) * len(trades)); round > 0 {
		name += fmt.Sprint(" ", round+1)
	}
	return name
}

func (m *MSP) addClient(index, devices int) *Client {
	name := clientName(index)
	domain := slug(name) + ".example"
	if !m.plan.Tidy {
		name = untidyName(index)
	}
	client := &Client{
		Record: m.pastRecord(1800), Name: name, Domain: domain, Currency: "USD",
		Lifecycle: "CUSTOMER", Owner: orMissing(m, pick(m, m.Members[1:]...), 8),
		Segment:  inTurn(index, &Label{"segment-gold", "Gold"}, &Label{"segment-silver", "Silver"}, &Label{"segment-bronze", "Bronze"}, nil),
		Vertical: inTurn(index, &Label{"vertical-services", "Services"}, nil, &Label{"vertical-health", "Health"}),
		index:    index, code: fmt.Sprintf("%.3s%d", strings.ToUpper(slug(name)), index+1),
	}
	client.LifecycleID = client.ID
	if index%25 == 24 {
		client.Lifecycle = "PROSPECT"
	}
	for n := range min(1+devices/120, 4) {
		m.addSite(client, inTurn(n, "Head Office", "Warehouse", "North Branch", "South Branch"))
	}
	for n := range min(2+devices/4, 250) {
		contact := &Contact{Record: m.pastRecord(1200), Person: m.person(n, client.Domain), Client: client}
		contact.Title = "Owner"
		if n > 0 {
			contact.Title = pick(m, "Office Manager", "Bookkeeper", "Director, Operations", "Associate", "Receptionist", "")
			contact.Email, contact.Phone = orMissing(m, contact.Email, 4), orMissing(m, contact.Phone, 30)
		}
		client.Contacts = append(client.Contacts, contact)
	}
	m.Contacts = append(m.Contacts, client.Contacts...)
	m.Clients = append(m.Clients, client)
	return client
}

func (m *MSP) addSite(client *Client, name string) {
	site := &Site{
		Record: m.pastRecord(1500), LifecycleID: m.NewID(), Client: client, Name: name,
		Street:     fmt.Sprintf("%d %s", m.dice.between(10, 980), pick(m, "Tallow Lane", "Millrace Road", "Orchard Way", "Foundry Street")),
		City:       pick(m, "Port Ansel", "Marrowdale", "East Tolliver", "Wrenfield"),
		PostalCode: fmt.Sprint(m.dice.between(43000, 43999)),
		Latitude:   float64(m.dice.between(395_000, 409_999)) / 1e4, Longitude: -float64(m.dice.between(820_000, 839_999)) / 1e4,
		H3Cell: 617_700_000_000_000_001 + 2*m.dice.Int64N(1e13),
	}
	client.Sites = append(client.Sites, site)
	m.Sites = append(m.Sites, site)
}
