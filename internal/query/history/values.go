package history

import (
	"cmp"
	"strconv"
	"strings"

	"scalepad-mcp/internal/query/tables"
)

// This file writes and reads the old and new values of a change.

// measures names, for some tables, the column that an added or removed record counts as a change from or to 0.
// A sum of the changes to that column is then the change in its total.
func measures() map[string]string {
	return map[string]string{"clients": "monthly_revenue", "contracts": "monthly_revenue", "licenses": "seats"}
}

// measure returns a record's measure and its value, or nils if it has none.
func (t *tableReading) measure(fields map[string]*string) (field, value *string) {
	name := measures()[t.Name]
	if fields[name] == nil || *fields[name] == "0" {
		return nil, nil
	}
	return &name, storedValue(t.Column(name), fields[name], fields)
}

// storedValue puts an amount's currency after it, as in "950 USD", since the record may lose or change that later.
// The amounts that earlier releases stored have none.
func storedValue(column *tables.Column, value *string, fields map[string]*string) *string {
	if code := fields[tables.CurrencyColumn]; column.Type == tables.Money && value != nil && code != nil {
		return new(*value + " " + *code)
	}
	return value
}

// unknownCurrency keeps an amount from being added to those whose currency is known.
const unknownCurrency = "unknown"

// readValues returns two stored values of a column as the table shows them, and their currency if they are amounts.
// It takes an amount that was stored without one to be in the likely currency.
func readValues(column *tables.Column, old, current, likely any) (before, after, currency any) {
	if column == nil || column.Type != tables.Money && column.Type != tables.Number {
		return old, current, nil
	}
	before, from := readNumber(old)
	after, to := readNumber(current)
	switch code, _ := likely.(string); {
	case column.Type != tables.Money:
	case from != "" && to != "" && from != to && before != "0" && after != "0":
		currency = from + " to " + to
	case after == "0":
		currency = cmp.Or(from, to, code, unknownCurrency)
	default:
		currency = cmp.Or(to, from, code, unknownCurrency)
	}
	return before, after, currency
}

// readNumber writes out a number that is stored with an exponent, as a million is.
func readNumber(stored any) (digits any, code string) {
	text, _ := stored.(string)
	text, code, _ = strings.Cut(text, " ")
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return stored, ""
	}
	return strconv.FormatFloat(number, 'f', -1, 64), code
}
