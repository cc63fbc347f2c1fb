package query

import (
	"cmp"
	"context"
	"slices"
	"time"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/query/sqldb"
	"scalepad-mcp/internal/report/sheet"
	"scalepad-mcp/internal/value/jsonvalue"
)

// savedPreviewRows is how many rows of a saved file its result shows, and savedPreviewBytes the room that they may take.
const (
	savedPreviewRows  = 3
	savedPreviewBytes = 800
)

// saved is the result of a query that has save_as.
type saved struct {
	call.Delivery
	Columns   []string `json:"columns"`
	TotalRows int      `json:"total_rows"`
	FirstRows [][]any  `json:"first_rows,omitempty"`
	Basis
}

// Save writes every row of the answer to a spreadsheet, which is saved for a local caller and attached for a remote one.
func (e *Engine) Save(ctx context.Context, caller access.Caller, query Query, saveAs string, progress Progress) (call.Result, error) {
	target, err := sheet.ParseTarget(saveAs)
	if err != nil {
		return call.Result{}, err
	}
	session := e.OpenFor(caller, query, progress).Explaining()
	defer session.Close()
	claim := e.exec.Memory().Claim(caller.Credentials.Fingerprint())
	defer claim.Release()

	var report saved
	var zone *time.Location
	var writer *sheet.Writer
	begin := func(columns []ResultColumn) {
		kinds := sheetColumns(columns)
		if slices.ContainsFunc(kinds, func(column sheet.Column) bool { return column.Kind == sheet.Moment }) {
			zone = session.tables.Zone(ctx)
		}
		writer = sheet.NewWriter(target, kinds, zone)
	}
	defer func() {
		if writer != nil {
			writer.Close()
		}
	}()
	result, err := session.Stream(ctx, query, func(columns []ResultColumn, row []any) error {
		if writer == nil {
			begin(columns)
		}
		if writer.Rows() < savedPreviewRows && len(jsonvalue.Encode(report.FirstRows))+len(jsonvalue.Encode(row)) < savedPreviewBytes {
			report.FirstRows = append(report.FirstRows, slices.Clone(row))
		}
		if err := writer.Add(row); err != nil {
			return err
		}
		return claim.Resize(writer.Memory())
	})
	if err != nil {
		return call.Result{}, err
	}
	if writer == nil {
		begin(result.Columns)
	}
	data, err := writer.Bytes()
	if err = cmp.Or(session.tables.ZoneErr(), err); err != nil {
		return call.Result{}, err
	}
	result.add(Coverage{Notes: writer.Notes(), Zone: zone})
	report.Columns, report.TotalRows, report.Basis = result.raw.Columns, writer.Rows(), result.Basis()
	var attached []call.File
	report.Delivery, attached, err = e.exec.Deliver(caller, call.File{Name: target.Name, MediaType: target.MediaType, Data: data})
	return call.Result{Text: jsonvalue.Encode(report), Files: attached}, err
}

func sheetColumns(columns []ResultColumn) []sheet.Column {
	kinds := sheetKinds()
	kinds[sqldb.Time] = sheet.Moment
	converted := make([]sheet.Column, len(columns))
	for i, column := range columns {
		converted[i] = sheet.Column{Name: column.Name, Kind: kinds[column.Type]}
	}
	return converted
}
