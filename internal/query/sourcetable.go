package query

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/query/sqldb"
	"scalepad-mcp/internal/query/sqldb/typed"
	"scalepad-mcp/internal/scalepad/catalog"
)

// ownIDs is nil for a product whose ids of clients are Core's.
func (s *Session) ownIDs(ctx context.Context, product catalog.Domain) *typed.OwnIDs {
	if product == catalog.Core || product == catalog.BackupRadar {
		return nil
	}
	return &typed.OwnIDs{Product: product.Title(), ToCore: sync.OnceValues(func() (map[string]string, error) { return s.tables.CoreIDs(ctx, product) })}
}

func (c column) holdsClientID() bool {
	return slices.Contains([]string{"client_id", "filter_client_id", "client.id", "client.client_id"}, strings.ReplaceAll(c.path, load.Separator, "."))
}

// table presents a source to SQL. Until it is loaded, it has the contract's columns and no rows.
func (src *source) table(isLoaded bool) sqldb.Table {
	table := sqldb.Table{Name: src.Name, Rows: src.rows, Open: !isLoaded}
	for _, column := range src.layout.columns {
		declared := sqldb.Column{Name: column.Name, Type: column.Type, Currency: src.layout.currencyOf(column)}
		if src.sheet != nil {
			src.declareAmount(&declared)
			declared.Handwritten = true
		}
		if column.holdsClientID() {
			declared.OwnIDs = src.ownIDs
		}
		if column.Enum != nil && column.Type == sqldb.Text {
			declared.Set, declared.Values = sqldb.Observed, column.Enum
		}
		table.Columns = append(table.Columns, declared)
	}
	if src.sheet != nil {
		table.Rows, table.Open, table.Meant = src.sheetRows, false, src.sheet.Meant
	} else if isLoaded {
		version := sha256.New()
		fmt.Fprintln(version, src.tool.Name, src.forEachResult.Columns)
		for _, next := range src.reads {
			fmt.Fprintln(version, next.set.Version, string(next.row), next.moved)
		}
		table.Version = hex.EncodeToString(version.Sum(nil))
	}
	return table
}

func (src *source) rows(wanted []int) iter.Seq[[]gjson.Result] {
	inRow, inRecord := map[string]int{}, map[string]int{}
	for place, position := range wanted {
		if column := src.layout.columns[position]; column.forEach {
			inRow[column.path] = place
		} else {
			inRecord[column.path] = place
		}
	}
	pickRow, pickRecord := load.Picker(inRow), load.Picker(inRecord)

	return func(yield func([]gjson.Result) bool) {
		shared, values := make([]gjson.Result, len(wanted)), make([]gjson.Result, len(wanted))
		for _, next := range src.reads {
			pickRow(gjson.ParseBytes(next.row), shared)
			for record := range next.records {
				copy(values, shared)
				pickRecord(record, values)
				if !yield(values) {
					return
				}
			}
		}
	}
}
