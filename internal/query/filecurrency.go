package query

import (
	"slices"
	"strings"

	"scalepad-mcp/internal/query/sqldb"
	"scalepad-mcp/internal/report/sheet"
)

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
