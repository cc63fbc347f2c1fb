package query

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/files"
	"scalepad-mcp/internal/memory"
	"scalepad-mcp/internal/query/sqldb"
	"scalepad-mcp/internal/query/sqldb/refusal"
	"scalepad-mcp/internal/report/sheet"
	"scalepad-mcp/internal/value/jsonvalue"
)

// bytesPerPastedByte is the most memory that a byte of pasted rows takes while they are typed, as in "1,1,1".
const bytesPerPastedByte = 48

// bytesPerCell is what even an empty cell takes. A short row has one for each column, however few bytes it came in.
const bytesPerCell = 16

// planRows reads a source that is a file or pasted rows. It needs no request, so nothing is left to load later.
func (s *Session) planRows(ctx context.Context, src *source) (err error) {
	if src.Tool != "" || src.File != "" && src.Text != "" || len(src.Arguments) > 0 || src.ForEach != "" {
		return fault.Invalid("Give one of tool, file and text. Only a tool takes arguments and for_each.")
	}
	data := []byte(src.Text)
	switch {
	case src.File == "":
		err = memory.Charge(ctx, bytesPerPastedByte*len(data))
	case s.caller.IsLocal():
		data, err = files.Read(s.engine.filesDir, src.File, sheet.MaxFileBytes+1)
	default:
		err = fault.Invalid("file works only on stdio and at the command line.").Then("Paste the rows as text.")
	}
	if err != nil {
		return err
	}
	zone := sync.OnceValue(func() *time.Location {
		src.coverage.Zone = s.tables.Zone(ctx)
		return src.coverage.Zone
	})
	if src.sheet, err = sheet.Read(data, sheet.Options{Sheet: src.Sheet, Formats: src.Formats, Zone: zone, Header: src.Header, HiddenRows: src.HiddenRows}); err != nil {
		return err
	}
	if err := memory.Charge(ctx, bytesPerCell*src.sheet.Len*len(src.sheet.Columns)); err != nil {
		return err
	}
	for _, read := range src.sheet.Columns {
		src.layout.columns = append(src.layout.columns, column{Column: Column{Name: read.Name, Type: typeOfKind(read.Kind)}})
	}
	if skipped := src.sheet.Skipped; len(skipped) > 0 {
		src.coverage.Notes = append(src.coverage.Notes, "Left out of "+src.Name+": "+strings.Join(skipped, "; ")+".")
	}
	if unlike := src.sheet.Unlike; len(unlike) > 0 {
		src.coverage.Notes = append(src.coverage.Notes, "Read as records of "+src.Name+", but unlike the others: "+strings.Join(unlike, "; ")+
			". Counts and sums include them. If they are no records, leave them out with WHERE.")
	}
	return nil
}

// declareAmount says in which currency and for which billing period a file's amount is. A sum over several of either is then refused.
// It also says whether a column of text holds amounts or dates.
func (src *source) declareAmount(declared *sqldb.Column) {
	for _, read := range src.sheet.Columns {
		if read.Name == declared.Name {
			declared.Currency, declared.Code, declared.Period = read.Currency, read.Code, read.Period
			declared.HoldsFigures, declared.Numbered = read.HoldsFigures, read.HoldsVersions
		}
	}
}

// sheetKinds pairs the kinds of a spreadsheet's columns with SQL's types. Every other type is text.
func sheetKinds() map[sqldb.Type]sheet.Kind {
	return map[sqldb.Type]sheet.Kind{
		sqldb.Number: sheet.Number, sqldb.Money: sheet.Money, sqldb.Day: sheet.Day, sqldb.Moment: sheet.Moment, sqldb.Boolean: sheet.Boolean,
	}
}

func typeOfKind(kind sheet.Kind) (found sqldb.Type) {
	for sqlType, paired := range sheetKinds() {
		if paired == kind {
			found = sqlType
		}
	}
	return cmp.Or(found, sqldb.Text)
}

// checkHeader refuses a file whose first line may be a record. SQL that calls a column by its heading settles that it is the header.
func (src *source) checkHeader(query Query) error {
	if src.sheet == nil || src.sheet.HeaderDoubt == nil {
		return nil
	}
	isHeading := func(name string) bool { return src.sheet.Meant(name) != "" && !strings.HasPrefix(name, "column_") }
	statements := []string{query.SQL}
	for _, other := range query.Sources {
		statements = append(statements, other.ForEach)
	}
	for _, sql := range statements {
		if parsed, err := sqldb.Parse(sql); err == nil && parsed.HasName(isHeading) {
			return nil
		}
	}
	return src.sheet.HeaderDoubt
}

// withFirstRows adds each file's first row to the refusal of an unknown column, so that the next call needs no look at the file.
func withFirstRows(err error, sources []*source) error {
	const mostColumns, mostBytes = 45, 40
	if reason, _ := refusal.Of(err); err == nil || reason != refusal.Column {
		return err
	}
	for _, src := range sources {
		if src.sheet == nil || src.sheet.Len == 0 {
			continue
		}
		var pairs []string
		for _, column := range src.sheet.Columns[:min(len(src.sheet.Columns), mostColumns)] {
			pairs = append(pairs, column.Name+" = "+fault.Clip(string(jsonvalue.Encode(column.Value(0))), mostBytes))
		}
		err = fault.From(err).Also("%s has %d rows, and the first is: %s.", src.Name, src.sheet.Len, strings.Join(pairs, ", "))
	}
	return err
}

// checkDoubts refuses SQL that reads a file's column whose meaning is not certain. The file's other columns can be used.
// It also keeps the notes of the columns that are read.
func checkDoubts(sources []*source, uses map[string]sqldb.Use) error {
	for _, src := range sources {
		if src.sheet == nil {
			continue
		}
		for _, read := range src.sheet.Columns {
			switch {
			case !slices.Contains(uses[src.Name].Columns, read.Name):
			case read.Doubt != nil:
				return fault.From(read.Doubt).In("source %s", jsonvalue.Quote(src.Name))
			case read.Note != "":
				src.coverage.Notes = appendNew(src.coverage.Notes, src.Name+"."+read.Name+" "+read.Note+".")
			}
		}
	}
	return nil
}

func (src *source) sheetRows(wanted []int) iter.Seq[[]gjson.Result] {
	return func(yield func([]gjson.Result) bool) {
		cells := make([]gjson.Result, len(wanted))
		for row := range src.sheet.Len {
			for i, position := range wanted {
				cells[i] = sqldb.Cell(src.sheet.Columns[position].Value(row))
			}
			if !yield(cells) {
				return
			}
		}
	}
}
