package history

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
)

// tracked names the tables that a snapshot reads. Tickets are left out, as they carry their own dates,
// and so are the tables that are worked out from others.
func tracked() map[catalog.Domain][]string {
	return map[catalog.Domain][]string{
		catalog.Core:             {"clients", "devices", "contracts", "contacts", "staff", "saas_users", "opportunities"},
		catalog.LifecycleManager: {"agreements", "licenses", "initiatives", "goals", "meetings", "tasks"},
		catalog.ControlMap:       {"compliance", "risks", "compliance_actions"},
		catalog.BackupRadar:      {"backups"},
		catalog.Quoter:           {"quotes", "catalog_items"},
	}
}

// Summary says what a snapshot found.
type Summary struct {
	Records int               `json:"records"`
	Added   int               `json:"added"`
	Removed int               `json:"removed"`
	Changed int               `json:"changed_fields"`
	Started []string          `json:"started,omitempty"` // tables that had no history yet
	Absent  []string          `json:"absent,omitempty"`  // tables of a product that the account or the caller lacks
	Failed  map[string]string `json:"failed,omitempty"`  // tables that could not be read, and stay as they were
	Partial map[string]string `json:"partial,omitempty"` // tables of which a part was refused, and stays as it was
}

// reading is all that a snapshot read, before any of it is stored.
type reading struct {
	takenAt time.Time // in the user's zone
	clients clientNames
	tables  []*tableReading
}

type tableReading struct {
	*tables.Table
	product catalog.Domain
	records map[recordKey]*record
	gaps    []tables.Gap

	archived   map[recordKey]*record // they count as removed, but may have changed first
	overlooked map[string]bool       // the ids that are not among records, but are not known to be gone
}

type recordKey struct{ id, clientID string }

type record struct {
	name, client string
	fields       []byte // a JSON object of text and nulls
}

// Snapshot reads the tables afresh, and records how they differ from the last snapshot. It stores all of that or nothing.
func (h *History) Snapshot(ctx context.Context, caller access.Caller, progress query.Progress) (*Summary, error) {
	summary := &Summary{Failed: map[string]string{}, Partial: map[string]string{}}
	read, err := h.read(ctx, caller, progress, summary)
	if err == nil {
		err = h.confirmRemovals(ctx, caller, read, summary)
	}
	if err != nil {
		return nil, err
	}
	return summary, h.store(ctx, read, summary)
}

func (h *History) read(ctx context.Context, caller access.Caller, progress query.Progress, summary *Summary) (*reading, error) {
	session := h.engine.Open(caller, query.Options{Refresh: true, Progress: progress})
	defer session.Close()
	read := &reading{takenAt: session.Today(ctx)}
	var err error
	if read.clients, err = readClients(ctx, session); err != nil {
		return nil, err
	}
	for product := range catalog.AllDomains.All() {
		for _, name := range tracked()[product] {
			table := &tableReading{Table: tables.Find(h.engine.Tables(), name), product: product}
			switch err := table.read(ctx, session); {
			case ctx.Err() != nil:
				return nil, ctx.Err()
			case err == nil:
				read.tables = append(read.tables, table)
				if refused := table.refusals(); refused != "" {
					summary.Partial[name] = refused
				}
			case fault.KindOf(err) == fault.NotSubscribed, fault.KindOf(err) == fault.DomainDisabled:
				summary.Absent = append(summary.Absent, name)
			default:
				summary.Failed[name] = fault.From(err).Message
			}
		}
	}
	return read, nil
}

// matchedBy is the column that says how a record was matched to another product's.
const matchedBy = "matched_by"

// columnNames returns the columns to read. It leaves out those that change while the record does not: its age and its initiative's name.
func (t *tableReading) columnNames() (names []string) {
	for _, column := range t.Columns {
		if !column.Drifts && column.Name != "initiative" {
			names = append(names, column.Name)
		}
	}
	return names
}

func (t *tableReading) selectAll(ctx context.Context, session *query.Session) (map[recordKey]*record, []tables.Gap, error) {
	names, records := t.columnNames(), map[recordKey]*record{}
	statement := query.Query{SQL: fmt.Sprintf(`SELECT "%s" FROM %s`, strings.Join(names, `", "`), t.Name)}
	result, err := session.Stream(ctx, statement, func(_ []query.ResultColumn, row []any) error {
		t.add(records, names, row)
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	return records, slices.Clone(result.Gaps), nil
}

func (t *tableReading) read(ctx context.Context, session *query.Session) (err error) {
	if t.records, t.gaps, err = t.selectAll(ctx, session); err == nil && t.Name == "initiatives" {
		t.archived, _, err = t.selectAll(ctx, session.Archived())
	}
	if err != nil {
		return err
	}
	// Without its own product a table lists another's records, which are not the ones that were stored.
	for i, gap := range t.gaps {
		switch {
		case t.CoreStandsIn && gap.Reason == tables.NotEnrolled:
			t.gaps[i].Columns, t.gaps[i].Empty = nil, nil
			t.forget(gap.Clients)
		case gap.Product != t.product || len(gap.Clients) > 0:
		case gap.Reason == tables.NotSubscribed:
			return fault.New(fault.NotSubscribed, "%s", query.GapText(gap))
		case gap.Reason == tables.DomainOff:
			return fault.New(fault.DomainDisabled, "%s", query.GapText(gap))
		}
	}
	if at := slices.IndexFunc(t.gaps, func(gap tables.Gap) bool { return len(gap.Columns)+len(gap.Clients) == 0 }); at >= 0 {
		return fault.New(fault.Incomplete, "%s", query.GapText(t.gaps[at]))
	}
	return nil
}

// forget drops what was read of these clients.
func (t *tableReading) forget(clients []*tables.Client) {
	isTheirs := map[string]bool{}
	for _, client := range clients {
		isTheirs[client.ID] = true
	}
	maps.DeleteFunc(t.records, func(key recordKey, _ *record) bool { return isTheirs[key.clientID] })
}

// refusedClients returns the ids of the clients whose records ScalePad refused to give.
func (t *tableReading) refusedClients() []string {
	ids := []string{}
	for _, gap := range t.gaps {
		for _, client := range gap.Clients {
			if gap.Reason == tables.Failed && len(gap.Columns) == 0 {
				ids = append(ids, client.ID)
			}
		}
	}
	return ids
}

// refusals says which clients or columns ScalePad refused to give, or nothing.
func (t *tableReading) refusals() string {
	var sentences []string
	for _, gap := range t.gaps {
		if gap.Reason == tables.Failed {
			sentences = append(sentences, query.GapText(gap))
		}
	}
	return strings.Join(sentences, " ")
}

func (t *tableReading) add(records map[recordKey]*record, names []string, row []any) {
	fields := make(map[string]*string, len(names))
	for i, name := range names {
		if fields[name] = nil; row[i] != nil {
			fields[name] = new(fmt.Sprint(row[i]))
		}
	}
	text := func(name string) string {
		if value := fields[name]; value != nil {
			return *value
		}
		return ""
	}
	key := recordKey{text(t.Key), text(tables.ClientIDColumn)}
	if key.id == "" || records[key] != nil {
		return
	}
	found := &record{name: text(t.Label), client: text(tables.ClientColumn)}
	t.dropUnknown(fields, text(matchedBy) == "none")
	delete(fields, matchedBy)
	delete(fields, t.Key)
	delete(fields, tables.ClientIDColumn)
	if t.Key != tables.ClientIDColumn { // a client's new name is one change, not one for each of its records
		delete(fields, tables.ClientColumn)
	}
	found.fields = jsonvalue.Encode(fields)
	records[key] = found
}

// dropUnknown removes the fields that another product could not give, so that they are no change. The products are read
// one after the other, and each learns of a new or removed device in its own time. A record without a match can still be known to be hidden.
func (t *tableReading) dropUnknown(fields map[string]*string, isUnmatched bool) {
	maps.DeleteFunc(fields, func(name string, value *string) bool {
		product, is := t.Column(name).LinkedProduct(), func(text string) bool { return value != nil && *value == text }
		return product != 0 && (is("unknown") || isUnmatched && product == t.Column(matchedBy).LinkedProduct() && !is("true"))
	})
}

// isWithheld reports whether a client must not see a record with these fields. That includes one of which it is not known whether it is hidden.
func (t *tableReading) isWithheld(fields map[string]*string) bool {
	return t.Internal || slices.ContainsFunc(t.Withheld(), func(mark tables.Mark) bool {
		value, isKnown := fields[mark.Column]
		return value != nil && *value == fmt.Sprint(mark.Value) || !isKnown && slices.ContainsFunc(t.gaps, tables.Gap.MayHoldHidden)
	})
}

// unknown returns the columns that could not be read for a client, and whether some of its rows may be missing.
func (t *tableReading) unknown(clientID string) (columns []string, mayLackRows bool) {
	isClient := func(client *tables.Client) bool { return client.ID == clientID }
	for _, gap := range t.gaps {
		if len(gap.Clients) == 0 || slices.ContainsFunc(gap.Clients, isClient) {
			columns, mayLackRows = append(columns, gap.Columns...), mayLackRows || len(gap.Columns) == 0 && !slices.ContainsFunc(gap.Empty, isClient)
		}
	}
	return columns, mayLackRows
}
