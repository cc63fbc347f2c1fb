package load

import (
	"context"
	"time"

	"scalepad-mcp/internal/scalepad/catalog"
)

// Read is an operation with its arguments, and the ways in which its list can be split.
type Read struct {
	Key      string // equal for equal reads
	Tool     *catalog.Tool
	Account  string // which of the tenant's credentials it uses
	Identity string // the path of a record's own key, or [several,paths]; "id" if empty
	Filtered bool   // an edit can move a record into the list, or out of it
	Page     func(ctx context.Context, part Part, cursor string) (Page, error)

	Times     []TimeField // the most promising first
	Clients   *Clients    // nil where it cannot be narrowed to some clients
	Facets    *Facets     // nil where no filter has a known set of values
	SortsByID bool
}

// Facets says how a list is divided by the values of its filters.
type Facets struct {
	List    func(ctx context.Context) ([]Facet, error) // in the order in which to use them
	SortKey string                                     // by which a part can be read from both ends
}

// Facet is a filter with some of its values.
type Facet struct {
	Field  string
	Values []string
}

// TimeField is a timestamp by which a list can be both sorted and filtered.
type TimeField struct {
	Path         string
	From, Before time.Time // the read's own bounds on it; zero for none
}

// Clients says how a list is narrowed to some clients.
type Clients struct {
	IDs    func(ctx context.Context) ([]string, error)
	AtOnce int    // how many ids one request takes
	Path   string // of the client's id in a record, where the list can be sorted by it
}

// Part is some of a read's records, in some order. The zero Part is the read as it was asked for.
type Part struct {
	// Field has one bound, From or Before, in place of the read's own bounds on it.
	Field        string
	From, Before time.Time

	Clients   []string
	Among     []Facet // each record has one of each facet's values
	Sort      string
	CountOnly bool // only the total is wanted
}

func (p Part) isWhole() bool {
	return p.Field == "" && p.Clients == nil && p.Among == nil && p.Sort == ""
}

// Page is one answer of a list.
type Page struct {
	Records []string      // JSON
	Next    string        // empty on the last page
	Total   int           // -1 where ScalePad does not say
	Skipped int           // records that were dropped from the page, as outside the read's bounds
	Took    time.Duration // at ScalePad, without the wait for the rate limit

	TotalWithSkipped int // ScalePad's own count where records may be skipped, and Total is therefore -1; otherwise 0
}
