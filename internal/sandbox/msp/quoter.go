package msp

import (
	"fmt"
	"strings"
	"time"
)

// Row is a record of Quoter's catalogue or contacts, as the hosted API shows it.
type Row = map[string]any

// Quoter's stages. Live programs show the last five; the words for an open quote are a guess.
const (
	Draft        = "draft"
	Published    = "published"
	Sent         = "sent"
	WonAccepted  = "won-accepted"
	WonOrdered   = "won-ordered"
	WonFulfilled = "won-fulfilled"
	Lost         = "lost"
	Expired      = "expired"
)

// Quote is one revision of a quote in Quoter. Its money is always in hundredths.
type Quote struct {
	Record
	LifecycleID  string // Lifecycle Manager's id, which is not Quoter's
	UUID         string
	Number       string
	CustomNumber string
	Name         string
	Stage        string
	Superseded   bool // a later revision has the same Number, so primary is false
	Unlinked     bool // the API shows a null client, and ClientName only as billing_organization
	TemplateID   string
	Currency     string
	Comments     string
	Notes        string
	Contact      Row
	Owner        *Member
	Client       *Client // whom it is really for; nil if that is no client in Core
	ClientID     string  // Quoter's own id and spelling of the client
	ClientName   string
	Initiative   *Initiative
	ExpiresAt    time.Time
	WonAt        time.Time
	Sections     []*Section
}

// Won reports whether the customer accepted the quote.
func (q *Quote) Won() bool { return strings.HasPrefix(q.Stage, "won-") }

// Open reports whether the quote is neither won, lost nor expired. A draft is open.
func (q *Quote) Open() bool { return q.Stage == Draft || q.Stage == Published || q.Stage == Sent }

// Section is a group of a quote's lines.
type Section struct {
	Record
	Name  string
	Lines []*Line
}

// Line is one line of a quote.
type Line struct {
	Record
	Name, Description      string
	Code, SKU              string
	Category               Row
	Manufacturer, Supplier Row
	Quantity               float64
	PriceCents, CostCents  int
	Interval               string // empty for a one-time line
	Taxable                bool
	DiscountType           string  // amount or percentage
	Discount               float64 // in whole currency units, or percent
}

// QuoterID returns a new id in Quoter's style, such as quot_….
func (m *MSP) QuoterID(prefix string) string { return prefix + "_" + m.dice.hex(12) }

// AddRow gives a row its id and dates, and adds it to one of Quoter's lists.
func (m *MSP) AddRow(list, idPrefix string, row Row, createdAt time.Time) Row {
	row["id"] = m.QuoterID(idPrefix)
	row["record_created_at"], row["record_updated_at"] = createdAt.Format(time.RFC3339), createdAt.Format(time.RFC3339)
	m.Quoter[list] = append(m.Quoter[list], row)
	return row
}

// Decimal writes cents as Quoter does: whole units, in a string.
func Decimal(cents int) string { return fmt.Sprintf("%.2f", float64(cents)/100) }

func (m *MSP) seedRow(list, idPrefix string, row Row) Row {
	return m.AddRow(list, idPrefix, row, m.moment(-m.dice.between(200, 700)))
}

func (m *MSP) stockQuoter() {
	m.Quoter = map[string][]Row{}
	for _, title := range []string{"Standard quote", "Hardware refresh", "Managed services proposal"} {
		m.seedRow("quote-templates", "tmpl", Row{"title": title, "slug": slug(title)})
	}
	supplier := m.seedRow("suppliers", "sup", Row{"name": "Cloudharbour Distribution"})
	m.seedRow("suppliers", "sup", Row{"name": "Tern & Tide Wholesale"})
	m.seedRow("manufacturers", "manu", Row{"name": "Norvane"})
	m.seedRow("manufacturers", "manu", Row{"name": "Meshwright"})
	categories := map[string]Row{}
	for _, product := range m.Products {
		if categories[product.Category] == nil {
			categories[product.Category] = m.seedRow("categories", "cat", Row{"name": product.Category, "parent_category": nil, "parent_category_id": nil})
		}
		m.stockItem(product, categories[product.Category], supplier)
	}
	for _, parent := range []string{"Hardware", "Network"} {
		m.seedRow("categories", "cat", Row{"name": "Accessories", "parent_category": parent, "parent_category_id": categories[parent]["id"]})
	}
	laptop := m.Quoter["items"][4]["id"]
	group := m.seedRow("item-groups", "igrp", Row{"name": "Resellers"})
	m.seedRow("item-group-item-assignments", "igia", Row{"item_group_id": group["id"], "item_id": laptop})
	option := m.seedRow("item-options", "iopt", Row{"item_id": laptop, "name": "Memory", "required": true, "sort_order": 1})
	for n, size := range []string{"16 GB", "32 GB"} {
		m.seedRow("item-option-values", "iov", Row{
			"item_id": laptop, "item_option_id": option["id"], "name": size, "code": slug(size), "price_decimal": Decimal(12_000 * n), "sort_order": n + 1,
		})
	}
	m.seedRow("item-tiers", "tier", Row{"item_id": laptop, "lower_boundary": 10, "price_decimal": "1190"})
}

func (m *MSP) stockItem(product *Product, category, supplier Row) {
	item := m.seedRow("items", "item", Row{
		"name": product.Name, "code": product.Code, "sku": "CH-" + product.Code, "description": nil, "internal_note": nil,
		"category": category["name"], "category_id": category["id"], "supplier": supplier["name"], "supplier_id": supplier["id"],
		"manufacturer": nil, "manufacturer_id": nil, "pricing_scheme": "per_unit", "cost_type": "amount",
		"price_decimal": Decimal(product.PriceCents), "cost_decimal": Decimal(product.CostCents),
		"recurring": product.Monthly, "recurring_interval": nil, "taxable": true, "allow_decimal_quantities": product.Code == "PS-HOUR",
	})
	if product.Monthly {
		item["recurring_interval"] = "monthly"
	}
	for _, maker := range m.Quoter["manufacturers"] {
		if strings.HasPrefix(product.Name, fmt.Sprint(maker["name"])) {
			item["manufacturer"], item["manufacturer_id"] = maker["name"], maker["id"]
		}
	}
}

// addQuotes leaves every fourth client out of Quoter, and spells some others' names its own way.
func (m *MSP) addQuotes(client *Client) {
	if client.index%4 == 3 {
		return
	}
	name := inTurn(client.index, client.Name, client.Name, strings.ToUpper(client.Name), client.Name, client.Name+", LLC", client.Name, client.Name+" Inc.")
	buyer, site, clientID := client.Contacts[0], client.Sites[0], m.QuoterID("cli")
	contact := m.seedRow("contacts", "cont", Row{
		"client": Row{"id": clientID, "name": name}, "billing_organization": name, "title": buyer.Title,
		"billing_email": buyer.Email, "billing_first_name": buyer.First, "billing_last_name": buyer.Last, "billing_work_phone": buyer.Phone,
		"billing_address": Row{"address_line_1": site.Street, "city": site.City, "state_prov_code": "OH", "postal_code": site.PostalCode, "country_code": "US"},
	})
	for n := range inTurn(client.index, 6, 2, 1, 0, 3) {
		quote := m.draftQuote(contact)
		quote.Client, quote.ClientID, quote.ClientName = client, clientID, name
		quote.Stage = inTurn(client.index+n, Draft, Sent, WonAccepted, Lost, Published, Expired)
		if last := len(m.Initiatives) - 1; n == 0 && m.Initiatives[last].Client == client {
			quote.Initiative = m.Initiatives[last]
		}
		switch quote.Stage {
		case WonAccepted:
			quote.Stage, quote.WonAt = inTurn(len(m.Quotes), WonAccepted, WonOrdered, WonFulfilled), quote.UpdatedAt
		case Expired:
			quote.ExpiresAt = quote.UpdatedAt
		case Sent, Published:
			quote.ExpiresAt = orMissing(m, m.day(m.dice.between(3, 45)), 20)
		}
		m.Quotes = append(m.Quotes, quote)
	}
}

func (m *MSP) draftQuote(contact Row) *Quote {
	quote := &Quote{
		Record: m.pastRecord(200), LifecycleID: m.NewID(), Number: fmt.Sprint(1001 + len(m.Quotes)), Currency: "USD",
		Contact: contact, Owner: pick(m, m.Members[1:]...), TemplateID: fmt.Sprint(m.Quoter["quote-templates"][0]["id"]),
	}
	quote.ID, quote.UUID = m.QuoterID("quot"), quote.ID
	section := &Section{Record: Record{ID: m.QuoterID("qsec")}, Name: "Products and services"}
	for _, product := range []*Product{pick(m, m.Products[4:7]...), m.Products[7], pick(m, m.Products[:4]...)} {
		line := &Line{
			Record: Record{ID: m.QuoterID("qli")}, Name: product.Name, Code: product.Code, Taxable: true,
			Quantity: float64(m.dice.between(1, 8)), PriceCents: product.PriceCents, CostCents: product.CostCents,
		}
		for _, category := range m.Quoter["categories"] {
			if category["name"] == product.Category {
				line.Category = category
			}
		}
		if product.Monthly {
			line.Interval = "monthly"
		}
		section.Lines = append(section.Lines, line)
	}
	quote.Name, quote.Sections = section.Lines[0].Name+", installed", []*Section{section}
	return quote
}
