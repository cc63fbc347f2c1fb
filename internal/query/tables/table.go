// Package tables models an MSP's business as tables. It declares each column, holds each business
// rule once, matches records across products, and loads only the reads behind the columns asked for.
package tables

import (
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/scalepad/catalog"
)

// Type is the kind of a column's values. A value is nil, or of the Go type named here.
type Type string

// The types, as scalepad_describe names them.
const (
	ID      Type = "id"      // string
	Text    Type = "text"    // string
	Day     Type = "day"     // string, YYYY-MM-DD
	Moment  Type = "moment"  // string, RFC 3339 in UTC
	Integer Type = "integer" // int64
	Number  Type = "number"  // float64
	Money   Type = "money"   // float64, in major units of the row's CurrencyColumn
	Boolean Type = "boolean" // bool
)

// Null says what a null in a column stands for.
type Null uint8

// The kinds of null. Whatever is declared, SQL takes a null text or id for a blank, unless it is Untold.
const (
	NotKnown      Null = iota
	NotApplicable      // as an open ticket has no closing date
	Never              // the latest of something that has not happened
	Endless            // the end of something that has none
	Untold             // a text that every record has, and that ScalePad may leave out
)

// The columns that mean the same in every table that has them.
const (
	ClientIDColumn = "client_id"
	ClientColumn   = "client"
	CurrencyColumn = "currency"
	PrivateColumn  = "is_internal" // true in a row that its client must not see
)

// Table declares a table.
type Table struct {
	Name         string
	Row          string // what one row stands for
	Note         string // what a reader could otherwise get wrong
	Copies       string // the table of whose rows this one holds copies, if any
	Key          string // the column that holds the record's id
	Label        string // the column by which a person knows the record
	Internal     bool   // the whole table is the MSP's own business, and not for a client's eyes
	Derived      bool   // its rows are worked out from other tables
	OnePerClient bool   // no client has two rows
	Prospects    bool   // some rows are for clients that Core lacks, and users ask for those by name
	Strays       bool   // it shows clients that Core lacks, so it is loaded before a client's name is refused
	CoreStandsIn bool   // for a client that its product does not cover, it has Core's records, under other ids
	PartOf       string // the table whose records hold its rows, where each of those takes a request
	Columns      []Column

	products catalog.Domains // its rows come from one of these; zero for any
	isLong   bool            // a large account has hundreds of pages of it

	// rows reads the table's own records. Links add the columns that come from other reads.
	rows func(context.Context, *loading) (iter.Seq[*row], error)
	// archivedRows reads the records that rows leaves out for being archived. It is nil if nothing needs them.
	archivedRows func(context.Context, *loading) (iter.Seq[*row], error)
}

// Archive returns a table of the same name and columns that has only the archived records, or nil if the table declares none.
func (t *Table) Archive() *Table {
	if t.archivedRows == nil {
		return nil
	}
	archive := *t
	archive.rows, archive.archivedRows = t.archivedRows, nil
	return &archive
}

// Column declares a column.
type Column struct {
	Name     string
	Type     Type
	Meaning  string
	Null     Null
	Values   []string // the values that are known
	Open     bool     // rows may hold other values too, as ScalePad or the MSP can add some
	Synonyms []string // values that people use for one another when a record has ended, so SQL that names only one gets a note

	// Cautions holds, by value, a note for a statement that names that value.
	Cautions map[string]string

	Ranked    bool   // Values go from the highest to the lowest
	Numbered  bool   // a number, or a code that holds one, which SQL orders by that number
	Periods   bool   // years, halves or quarters, which SQL orders against dates
	Fiscal    bool   // periods of a client's own year, which SQL refuses to compare with dates
	Brands    bool   // names of makers or systems, whose spellings SQL takes as equal
	Hosts     bool   // host names, which SQL matches with or without their domain
	AlsoIn    string // a column that says the same in other words, and that LIKE searches too
	Listed    bool   // several names, separated by commas, which SQL refuses to equate with one of them
	Period    string // the column that says for which billing period this amount is
	Main      bool   // named in the short list that a model always sees
	Internal  bool   // the MSP's own costs, margins or judgements, which a client must not see
	Guarded   bool   // some values name a record that a client must not see. Request.ForOutsiders leaves those out
	Unmatched bool   // a null id may stand for a record that was not recognised, so an anti-join gets a note
	Drifts    bool   // changes with time or daily use, so history should ignore it

	// VariesBy names the columns that say of which field this one holds a value, in a table that has values of many.
	// SQL compares them as numbers or dates, refuses a sum of several fields or currencies, and gives any other sum SumNote.
	VariesBy []string
	SumNote  string

	value     func(*row) any
	zoned     bool  // its value depends on the time zone, or on today's date
	link      *link // value reads the linked record, not the table's own
	readsMore bool  // than the other columns of its table or link
	finish    func(own *row, linked any) any
	field     string                                 // by which ScalePad filters on its value
	pass      func(Filter) (field string, value any) // a filter of ScalePad's that keeps every row that this one keeps
	anyValue  []any                                  // conditions on field, one of which every value passes
	fallback  string                                 // a moment's field that gives the column a value where field has none
	expected  *expectation
}

// Filter is a condition that every wanted row meets. It only saves requests: Load may return other rows too.
type Filter struct {
	Column string
	OneOf  []string  // booleans are "true" and "false"
	From   time.Time // inclusive bounds of a moment; zero for none
	To     time.Time
}

// All returns the tables, in the order in which they are listed.
func All() []*Table {
	return []*Table{
		clientsTable(), devicesTable(), backupsTable(), backupDaysTable(), warrantyOffersTable(),
		ticketsTable(), contractsTable(), agreementsTable(), licensesTable(), saasUsersTable(),
		initiativesTable(), budgetLinesTable(), goalsTable(), meetingsTable(), tasksTable(), assessmentsTable(), notesTable(),
		quotesTable(), quoteLinesTable(), opportunitiesTable(), catalogItemsTable(), quoteTemplatesTable(),
		complianceTable(), risksTable(), complianceActionsTable(), policiesTable(), controlsTable(), evidenceTable(),
		contactsTable(), staffTable(), attentionTable(), dataGapsTable(),
	}
}

// Names returns the names of All.
func Names() []string {
	var names []string
	for _, table := range All() {
		names = append(names, table.Name)
	}
	return names
}

// Find returns the table of that name in any letter case, or nil.
func Find(among []*Table, name string) *Table {
	if i := slices.IndexFunc(among, func(t *Table) bool { return strings.EqualFold(t.Name, name) }); i >= 0 {
		return among[i]
	}
	return nil
}

// Column returns the column of that name, or nil.
func (t *Table) Column(name string) *Column {
	if i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name }); i >= 0 {
		return &t.Columns[i]
	}
	return nil
}

// IsWorthKeeping reports whether a column should be built before it is asked for, so that a follow-up need not wait for it.
// That pays only in a long table. A ticket's summary is left out, as it would double the size.
func (t *Table) IsWorthKeeping(column *Column) bool {
	return t.isLong && (column.Main || column.Name == ClientColumn) && column.Name != "summary"
}

// IsWithin reports whether the table can have rows for a caller who may read these products.
func (t *Table) IsWithin(domains catalog.Domains) bool {
	return t.products == 0 || t.products&domains != 0
}

// IsAboutClients reports whether each row belongs to a client.
func (t *Table) IsAboutClients() bool { return t.Column(ClientIDColumn) != nil }

// ofClients puts the two columns that name the client in front of the others.
func ofClients(columns ...Column) []Column {
	return append([]Column{
		computed(ClientIDColumn, ID, "Core's id of the client; null if the record matches no one client there", func(r *row) any { return orNull(r.client.ID) }),
		computed(ClientColumn, Text, "The client's name, made distinct where two share one", func(r *row) any { return orNull(r.client.Name) }),
	}, columns...)
}
