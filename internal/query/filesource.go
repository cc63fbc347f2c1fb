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
	return nil
}

// isAmount reports whether a number beside a currency column is money. It is, unless its heading says that it counts something.
func isAmount(words []string) bool {
	const (
		money  = "amount arr balance budget charge cost fee margin mrr paid payment per price profit rate revenue spend subtotal total value"
		counts = "count day device endpoint hour item licence license minute month number qty quantity seat term ticket unit user year"
	)
	hasOneOf := func(list string, words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(strings.Fields(list), strings.TrimSuffix(word, "s")) })
	}
	endsInCount := hasOneOf(counts, words[len(words)-1]) && (words[0] == "total" || words[0] == "paid") && len(words) == 2 // total_seats
	isRatio := hasOneOf("fx pct percent", words...) || hasOneOf("exchange conversion", words...) && hasOneOf("rate", words...)
	return !endsInCount && !isRatio && (hasOneOf(money, words...) || !hasOneOf(counts, words...))
}

// sheetCurrency returns the column that holds the currency of a file's amount, or else the code that the amount names itself.
// A sum over several currencies is then refused.
func (src *source) sheetCurrency(amount column) (name, code string) {
	words := strings.Split(amount.Name, "_")
	at := slices.IndexFunc(src.sheet.Columns, func(read sheet.ReadColumn) bool { return read.Name == amount.Name })
	if at >= 0 && src.sheet.Columns[at].Currency != "" {
		return "", src.sheet.Columns[at].Currency
	}
	if amount.Type != sqldb.Number || !isAmount(words) {
		return "", ""
	}
	isCurrency := func(word string) bool {
		return slices.Contains([]string{"currency", "currencycode", "ccy", "curr", "cur"}, word)
	}
	qualifiers := func(other sheet.ReadColumn) []string {
		return slices.DeleteFunc(strings.Split(other.Name, "_"), func(word string) bool { return isCurrency(word) || word == "code" })
	}
	candidates := slices.DeleteFunc(slices.Clone(src.sheet.Columns), func(other sheet.ReadColumn) bool {
		return other.Kind != sheet.Text || other.Doubt != nil || !slices.ContainsFunc(strings.Split(other.Name, "_"), isCurrency)
	})
	// Of several, the amount's own comes first, then the plain one, then one whose rows differ.
	for _, fits := range []func(sheet.ReadColumn) bool{
		func(other sheet.ReadColumn) bool {
			own := qualifiers(other)
			return len(own) > 0 && !slices.ContainsFunc(own, func(word string) bool { return !slices.Contains(words, word) })
		},
		func(other sheet.ReadColumn) bool { return len(qualifiers(other)) == 0 },
		src.varies,
		func(sheet.ReadColumn) bool { return true },
	} {
		if at := slices.IndexFunc(candidates, fits); at >= 0 {
			return candidates[at].Name, ""
		}
	}
	return "", ""
}

func (src *source) varies(column sheet.ReadColumn) bool {
	for row := range src.sheet.Len {
		if column.Value(row) != column.Value(0) {
			return true
		}
	}
	return false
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
