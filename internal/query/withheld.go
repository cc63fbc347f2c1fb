package query

import (
	"context"
	"slices"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/sqldb"
	"scalepad-mcp/internal/query/tables"
)

// checkHidden keeps hidden records off a client's page where the table's own columns cannot. It refuses a table of which it is
// not known which rows are hidden, and drops the history of records that were hidden after the last snapshot.
func (s *Session) checkHidden(ctx context.Context, table *tables.Table, use sqldb.Use, loaded *tables.Loaded) error {
	if at := slices.IndexFunc(loaded.Gaps, tables.Gap.MayHoldHidden); at >= 0 {
		return errHiddenUnknown(loaded.Gaps[at])
	}
	// Any other gap in hidden is that of an account or client without Lifecycle Manager, which lacks nothing for it.
	loaded.Gaps = slices.DeleteFunc(loaded.Gaps, tables.Gap.IsOnlyOfHidden)
	if table.Name != "changes" {
		return nil
	}
	changed, withheld := map[any]bool{}, map[any]bool{}
	for row := range loaded.Rows([]string{"table_name"}) {
		changed[row[0]] = true
	}
	insider := *s
	insider.outsiders = false
	for _, source := range s.engine.declared() {
		if !changed[source.Name] || slices.ContainsFunc(use.Filters, func(filter sqldb.Filter) bool {
			return filter.Column == "table_name" && len(filter.Values) > 0 && !slices.Contains(filter.Values, source.Name)
		}) {
			continue
		}
		for _, mark := range source.Withheld() {
			columns := []string{source.Key, mark.Column}
			current, err := insider.loadTable(ctx, source, sqldb.Use{Columns: columns})
			if fault.KindOf(err) == fault.NotSubscribed { // the last snapshot is then the last word
				continue
			}
			if err != nil {
				return err
			}
			for row := range current.Rows(columns) {
				withheld[row[0]] = withheld[row[0]] || row[1] == mark.Value
			}
		}
	}
	keepOnly(loaded, "record_id", "", func(id any) bool { return !withheld[id] })
	return nil
}

func errHiddenUnknown(gap tables.Gap) error {
	const message = "It is left off a client's page: only Lifecycle Manager knows which rows are hidden from the client, and it %s."
	if gap.Reason == tables.DomainOff {
		return fault.New(fault.DomainDisabled, message, "is switched off here")
	}
	return fault.New(fault.Upstream, message, "refused the read")
}
