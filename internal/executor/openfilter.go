package executor

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/catalog"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/schema"
	"scalepad-mcp/internal/shape"
)

// tidyOpenFilter readies the filter of a ControlMap search. Nobody has documented its fields, so it is
// passed on as it is, and checkFiltered looks at what comes back.
func (c *Call) tidyOpenFilter() error {
	given, _ := c.take(catalog.FilterArg).(map[string]any)
	used, err := usedFilters(given, 0)
	if err != nil || len(used) == 0 {
		return err
	}
	for _, field := range sortedKeys(used) {
		if _, err := parseTerms(used[field]); err != nil {
			return fault.From(err).In("filter %s", schema.Quote(field))
		}
	}
	c.arguments[catalog.FilterArg] = used
	return nil
}

// checkFiltered fails where the records show that ScalePad ignored a filter, or cannot show that it applied it.
func (c *Call) checkFiltered(body []byte) error {
	filters, _ := c.arguments[catalog.FilterArg].(map[string]any)
	if len(filters) == 0 {
		return nil
	}
	list, ok := shape.Find(string(body), c.view.Records)
	if !ok {
		return fault.New(fault.Rejected, "The answer holds no records, so there is no telling whether ScalePad applied the filter.").Then("Ask for the records. %s", useQuery)
	}
	for _, field := range sortedKeys(filters) {
		terms, _ := parseTerms(filters[field]) // checked by tidyOpenFilter
		for _, record := range list.Records {
			value := lookUp(gjson.Parse(record), strings.Split(field, "."))
			if !slices.ContainsFunc(terms, func(t term) bool { return !t.holds(value) }) {
				continue
			}
			problem := "ScalePad ignored the filter %s: it returned records that do not match."
			if !value.Exists() {
				problem = "The records have no field %s, so there is no telling whether ScalePad applied that filter."
			}
			return fault.New(fault.Rejected, problem, schema.Quote(field)).Then("Search without it. %s", useQuery)
		}
	}
	return nil
}

func lookUp(value gjson.Result, path []string) gjson.Result {
	for _, name := range path {
		if value.IsArray() {
			value = value.Get("#." + gjson.Escape(name))
		} else {
			value = value.Get(gjson.Escape(name))
		}
	}
	return value
}

// holds reports whether a record's value meets the term. An object or array does if anything in it does,
// as an owner is asked for by email and returned as an object.
func (t term) holds(value gjson.Result) bool {
	if t.operator == opNull {
		wanted, _ := schema.Text(t.values[0])
		return (value.Type == gjson.Null) == strings.EqualFold(wanted, "true")
	}
	if value.Type == gjson.JSON {
		for _, inner := range value.ForEach {
			if t.holds(inner) {
				return true
			}
		}
		return false
	}
	return value.Type != gjson.Null && slices.ContainsFunc(t.values, func(wanted any) bool {
		text, _ := schema.Text(wanted)
		return t.compares(strings.ToLower(value.String()), strings.ToLower(text))
	})
}

func (t term) compares(have, want string) bool {
	switch order := compare(have, want); t.operator {
	case opContains:
		return strings.Contains(have, want)
	case opAfter:
		return order > 0
	case opAtLeast:
		return order >= 0
	case opBefore:
		return order < 0
	case opAtMost:
		return order <= 0
	default:
		return order == 0
	}
}

// compare orders two values as numbers, as times or as text. A date is compared with a timestamp's day.
func compare(have, want string) int {
	haveNumber, haveIsNumber := schema.Digits(have)
	wantNumber, wantIsNumber := schema.Digits(want)
	if haveIsNumber && wantIsNumber {
		a, _ := new(big.Rat).SetString(haveNumber)
		b, _ := new(big.Rat).SetString(wantNumber)
		return a.Cmp(b)
	}
	if wantTime, precision, err := schema.ParseTime(want); err == nil {
		if haveTime, _, err := schema.ParseTime(have); err == nil {
			if precision == schema.Day {
				haveTime = haveTime.Truncate(24 * time.Hour)
			}
			return haveTime.Compare(wantTime)
		}
	}
	return cmp.Compare(schema.Fold(have), schema.Fold(want))
}
