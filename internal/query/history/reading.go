package history

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/dates"
	"scalepad-mcp/internal/value/jsonvalue"
)

// tableReading is one table as a snapshot read it.
type tableReading struct {
	*tables.Table
	product catalog.Domain
	records map[recordKey]*record
	gaps    []tables.Gap

	givenNames map[string]string // by id, in the table of clients

	lastReadAt time.Time // when an earlier snapshot last read all of it
	hasNewZone bool      // its days are in another time zone than when it was last read

	archived     map[recordKey]*record // they count as removed, but may have changed first
	overlooked   map[string]bool       // the ids that are not among records, but are not known to be gone
	isIncomplete bool                  // some changes of any client could not be recorded
}

type recordKey struct{ id, clientID string }

type record struct {
	name, client string
	fields       []byte // a JSON object of text and nulls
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
	if t.Label == tables.ClientColumn {
		clients, err := session.Clients(ctx)
		if err != nil {
			return err
		}
		t.givenNames = make(map[string]string, len(clients))
		for _, client := range clients {
			t.givenNames[client.ID] = client.GivenName()
		}
	}
	t.records, t.gaps, err = t.selectAll(ctx, session)
	if archive := t.Archive(); err == nil && archive != nil {
		t.archived, _, err = t.selectAll(ctx, session.WithTable(archive))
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

// everyClient stands for all in a list of clients' ids.
const everyClient = "*"

// missedClients returns the ids of the clients whose records were not read whole.
func (t *tableReading) missedClients() []string {
	if t.isIncomplete {
		return []string{everyClient}
	}
	ids := []string{}
	for _, gap := range t.gaps {
		if gap.Reason != tables.Failed {
			continue
		}
		if len(gap.Clients) == 0 {
			return []string{everyClient}
		}
		for _, client := range gap.Clients {
			ids = append(ids, client.ID)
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
	if name, isClient := t.givenNames[key.id]; isClient {
		fields[givenName] = &name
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

// stateColumn returns the column that says whether a piece of work is finished, if the work was made since the last snapshot,
// as it may have been done at once. It is empty for an older record, such as one that was unarchived or has moved.
func (t *tableReading) stateColumn(fields map[string]*string) string {
	if fields["created_at"] == nil {
		return ""
	}
	if created, _, err := dates.Parse(*fields["created_at"]); err != nil || created.Before(t.lastReadAt) {
		return ""
	}
	return map[string]string{"tasks": "is_done", "initiatives": "status", "risks": "is_open"}[t.Name]
}
