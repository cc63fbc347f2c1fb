package typed

import (
	"iter"
	"time"

	"github.com/tidwall/gjson"
)

// Type says what a column's values mean, and so how they compare.
type Type string

// The types, as scalepad_describe names them.
const (
	ID      Type = "id"      // text that compares exactly
	Text    Type = "text"    // text that compares as names do, through names.Fold
	Day     Type = "day"     // YYYY-MM-DD, which no zone shifts. A timestamp that is given for one is cut to its date
	Moment  Type = "moment"  // an RFC 3339 timestamp
	Time    Type = "time"    // days if every value is a date or midnight UTC, and else moments
	Integer Type = "integer" // a fraction that turns up here is kept
	Number  Type = "number"
	Money   Type = "money" // a number in major units, with Column.Currency
	Boolean Type = "boolean"
	JSON    Type = "json"
)

// Set says what is known of the values that a text column can hold.
type Set uint8

// SQL that compares a column with a value outside its set is mended or refused.
const (
	Any      Set = iota // free text
	Closed              // Column.Values and no other
	Observed            // Column.Values, and whatever else the rows hold
)

// Null says what a null in a column stands for, and so when the reader must hear of it.
type Null uint8

// The kinds of null.
const (
	Ignored   Null = iota // there is no such value, as an open ticket has no closing date
	Unknown               // it could be any value
	Blank                 // no text: it equals none, and differs from each
	Never                 // it would come before every date
	Endless               // it would come after every date
	Undecided             // a verdict that is not in yet. A filter or an average rightly passes over it, but a tally could take it for false
)

// Gap is a part of a table that is not known for some clients. Such a table has the columns client_id and client.
type Gap struct {
	Columns []string // none if whole rows may be missing
	Clients []Client
}

// Client is a row's client, as its table names it.
type Client struct{ ID, Name string }

// Table is a named set of rows.
type Table struct {
	Name    string
	Columns []Column
	Keys    [][]string // sets of columns that no two rows share
	Gaps    []Gap
	Copies  string // the table of whose rows this one holds copies, if any
	Open    bool   // not loaded yet, so its rows may add columns and change their types

	// FilteredBy names the columns whose conditions may have kept rows from being loaded, so that the rest do not show every value.
	FilteredBy []string

	// Meant, if set, returns the column that a name stands for when no table has that name, or "".
	Meant func(name string) string

	// Version names the rows. While a tenant's table keeps its Name and Version, what was built is kept,
	// and Rows is not called again unless more columns are needed. Without one, nothing is kept.
	Version string

	// Rows yields the values of the wanted columns, in that order. It may reuse the slice, and may be called again.
	Rows func(wanted []int) iter.Seq[[]gjson.Result]
}

// Column is a table's column. Names are unique in a table, whatever their letter case.
type Column struct {
	Name    string
	Type    Type
	Meaning string // in a sentence, which a refusal may quote

	Currency string // the column that holds this amount's currency. It is read whenever this one is
	Code     string // the currency of every row, where no column holds it
	Period   string // the column that says for which billing period this amount is, if rows differ in that
	Null     Null
	Set      Set
	Values   []string

	// SnakeCase says that the values join their words with underscores, where the SQL may have spaces or hyphens.
	SnakeCase bool

	// Brands says that the values name makers or systems, whose spellings compare through brands.Key.
	Brands bool

	// Hosts says that the values are host names, which people write with or without their domain.
	Hosts bool

	// PerClient says that a value names a machine, person or record only within its client.
	PerClient bool

	// Label says that the values are what a client's records are called, which other clients' may be too.
	Label bool

	// Unmatched says that a null id may stand for a record that exists, but was not recognised.
	Unmatched bool

	// AlsoIn names a column that says the same in other words, and that a LIKE on this one searches too.
	AlsoIn string

	// Listed says that a value may be several names, separated by commas.
	Listed bool

	// Numbered says that the values are numbers or hold one, as RSK-9 does, and are ordered by it.
	Numbered bool

	// Varied is set if the rows hold values of different fields, which compare as the numbers or dates that they are.
	Varied *Varied

	// Periods says that the values are years, halves or quarters, such as 2027-Q1, and are ordered against dates as such.
	Periods bool

	// Fiscal says that those periods are of a year that may start in any month, so they cannot be compared with dates.
	Fiscal bool

	// Names returns every name that the column can hold, such as the account's clients. It is called only if the
	// SQL compares the column with text. Part of one name is mended to the whole; any other is refused, with candidates.
	Names func() ([]string, error)

	// OwnIDs is set if the column holds a product's own ids of clients, which are not always Core's.
	OwnIDs *OwnIDs

	// Synonyms are those of Values that people use for one another when a record has ended. Their table has the column is_open.
	Synonyms []string

	// Cautions holds, by value, a note for a statement that names that value.
	Cautions map[string]string

	// Ranked says that Values go from the highest to the lowest, as priorities do.
	Ranked bool

	// HasUnlisted says that rows which were not loaded hold values beyond the Set, and that those are not known.
	HasUnlisted bool

	// Handwritten says that the column is a spreadsheet's, whose text may hold numbers and dates in any spelling.
	Handwritten bool

	// HoldsFigures says that some of that text is dates or amounts, which the alphabet does not put in order.
	HoldsFigures bool

	// Eager builds the column with its table although the statement does not read it, so that a follow-up finds it.
	Eager bool

	// Version names the values, where they can change while the table's Version does not.
	Version string
}

// OwnIDs says how one product's ids of clients compare with others.
type OwnIDs struct {
	Product string
	ToCore  func() (map[string]string, error) // only the ids that differ; called only if the SQL compares them
}

// Facts is what the rows showed of a column.
type Facts struct {
	Rows, Nulls int

	// Plain says that SQLite's own collations order the values rightly:
	// each text is builtin.IsPlain, or each moment is in UTC and spelt alike.
	Plain bool
	Days  bool // each value of a Time column is a date or midnight UTC

	Values []string // the distinct texts, unless there are Many
	Many   bool
	Twins  bool // two of the Values are one name
}

// Input is all that a statement is compiled against.
type Input struct {
	Tables []Table
	Facts  map[string]map[string]*Facts                 // by table and column; nil until the rows are in
	Texts  func(table, column string) ([]string, error) // the texts of a column's rows; nil until the rows are in
	Now    time.Time
	Zone   func() (*time.Location, error)
}

// Program is a statement as SQLite should run it.
type Program struct {
	SQL      string
	Columns  []string
	Types    []Type // empty where it is not known
	Reads    map[string]*Read
	Indexes  []Index
	Refusals []error        // for the SQL's calls of refuse(n)
	Remarks  []string       // for its calls of remark(n, condition)
	Zone     *time.Location // nil unless the answer depends on it
	Notes    []string

	Replacements map[string]map[string]string // for the SQL's calls of replaced(text, name)

	Precheck       string // a SELECT of constants to run first, which may refuse or remark
	GapChecks      []GapCheck
	NullChecks     []NullCheck
	NamesakeChecks []NamesakeCheck
	MatchChecks    []MatchCheck
	CurrencyCheck  *CurrencyCheck
	LabelCheck     string // a SELECT of the name of a result's column whose amounts are not in the currency beside them
}

// CurrencyCheck finds the currencies of a result's amounts.
type CurrencyCheck struct {
	Codes []string // all that its tables have
	SQL   []string // SELECTs of those in the rows that matter; none if there is only one code
}

// GapCheck is a SELECT of the names of a gap's clients that one mention of its table is about.
type GapCheck struct {
	Table string
	Gap   int // its position in Table.Gaps
	SQL   string
}

// NullCheck is a SELECT of how many rows count for nothing because of a null, and then of how many have one in each column.
type NullCheck struct {
	Table   string
	Columns []string
	Effect  string // a sentence's start, with a %s for the rows
	SQL     string

	Handwritten bool // the nulls are a file's blank cells
}

// Read is what a program needs of one table.
type Read struct {
	Columns []int         // by position, in order
	Scans   [][]Condition // for each mention of the table, what a row must meet to matter there
	Limit   int           // if above 0, any this many rows will do
}

// Condition restricts a column. Its values and bounds are constant SQL, and the bounds are inclusive.
type Condition struct {
	Column   int
	Values   []string
	From, To string
}

// Index would serve a join or a correlated subquery.
type Index struct {
	Table    string
	Keys     string // as CREATE INDEX lists them
	Computed bool   // a key is more than a column, so it may depend on the zone
}
