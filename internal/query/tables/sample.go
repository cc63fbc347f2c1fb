package tables

import (
	"context"
	"errors"
	"slices"

	"scalepad-mcp/internal/query/load"
)

var errNotCached = errors.New("the read is not in the cache")

// cachedAccount makes no request.
type cachedAccount struct{ Account }

func (a cachedAccount) Read(ctx context.Context, tool string, arguments map[string]any) (*load.Set, error) {
	if !a.Loaded(ctx, tool, arguments) {
		return nil, errNotCached
	}
	return a.Account.Read(ctx, tool, arguments)
}

// Cached returns every row of a table if the reads behind these columns are all in the cache, and otherwise nil.
func (s *Session) Cached(ctx context.Context, table *Table, request Request) *Loaded {
	cached := NewSession(cachedAccount{s.account}, s.memo.Memo)
	cached.now = s.now
	loaded, _ := cached.Load(ctx, table, Request{Columns: request.Columns, ForOutsiders: request.ForOutsiders}) // a fault shows in the load that follows
	return loaded
}

// longLists are the own reads of the tables that are long.
func longLists() map[string]list {
	return map[string]list{"devices": coreHardware(), "tickets": ticketList(), "contacts": contactList(), "saas_users": saasUserList()}
}

// IsQuick reports whether a whole table takes only a few requests.
func (s *Session) IsQuick(ctx context.Context, table *Table) bool {
	const fewRecords = 5000
	if !table.isLong {
		return table.PartOf == ""
	}
	count, err := s.account.Count(ctx, longLists()[table.Name].tool, nil)
	return err == nil && 0 <= count && count <= fewRecords
}

// HasUnlisted reports whether ScalePad's counts show that a long table has rows with none of a column's listed values.
func (s *Session) HasUnlisted(ctx context.Context, table *Table, name string) bool {
	column, from := table.Column(name), longLists()[table.Name]
	if !table.isLong || column.pass == nil || column.Null == NotApplicable {
		return false
	}
	field, listed := column.pass(Filter{Column: name, OneOf: column.Values})
	all, err := s.account.Count(ctx, from.tool, nil)
	if err != nil {
		return false
	}
	known, err := s.account.Count(ctx, from.tool, from.argumentsFor(map[string]any{field: listed}))
	return err == nil && known < all
}

// sample answers SELECT … LIMIT n without loading the whole table. It returns nil where it cannot.
// Linked columns need every record matched, which is cheap only if that was done before.
func (s *Session) sample(ctx context.Context, table *Table, request Request) (*Loaded, error) {
	const maxSample = 25
	if request.Limit < 1 || request.Limit > maxSample || len(request.Filters) > 0 || !table.isLong {
		return nil, nil
	}
	// Linked columns need every record matched, which is cheap only if that has been done.
	isLinked := slices.ContainsFunc(request.Columns, func(name string) bool { return table.Column(name).link != nil })
	if whole := s.Cached(ctx, table, request); whole != nil && (!isLinked || s.memo.wasBuilt(whole, request.Columns)) {
		return whole, nil
	}

	clients, err := s.Clients(ctx)
	size := func(c *Client) int { return int(c.record.Get("num_hardware_assets").Int()) }
	clients = slices.DeleteFunc(slices.Clone(clients), func(c *Client) bool { return size(c) < 4*maxSample })
	if len(clients) == 0 {
		return nil, err
	}
	smallest := slices.MinFunc(clients, func(a, b *Client) int { return size(a) - size(b) })
	limit := request.Limit
	request.Limit, request.Filters = 0, []Filter{{Column: ClientIDColumn, OneOf: []string{smallest.ID}}}
	loaded, err := s.Load(ctx, table, request)
	if err != nil {
		return nil, err
	}
	rows, _ := remember(s.memo, "rows in the sample "+loaded.Version, nil, func() (count int, _ error) {
		for range loaded.Rows(nil) {
			if count++; count == maxSample {
				break
			}
		}
		return count, nil
	})
	if rows < limit {
		return nil, nil
	}
	return loaded, nil
}

// noteBuilt records that every row of these columns was worked out, so SQL has most likely kept them.
func (m tenantMemo) noteBuilt(loaded *Loaded, columns []string) {
	if len(columns) > 0 {
		m.keep("built "+loaded.Version, loaded.versionsOf(columns))
	}
}

func (m tenantMemo) wasBuilt(loaded *Loaded, columns []string) bool {
	built, _ := m.get("built " + loaded.Version).([]string)
	return allAmong(loaded.versionsOf(columns), built)
}

func (loaded *Loaded) versionsOf(columns []string) (versions []string) {
	for _, name := range columns {
		versions = append(versions, name+" "+loaded.Columns[name])
	}
	return versions
}
