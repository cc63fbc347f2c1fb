package call

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/call/page"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/filter"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/spelling"
)

// ScalePad answers a filter value that it does not know with no records, and some filters' values are not documented.
// So where such a value finds nothing, the list is read once more without it, to tell a wrong value from an empty result.

// takesUndocumentedWords reports whether a filter takes a name or other free text, whose spelling the caller has to guess.
func takesUndocumentedWords(field catalog.Filter) bool {
	return field.Value.Type == schema.String && field.Value.Format == "" && field.Value.Enum == nil && !field.Required
}

// MayBeUnmatched reports whether a guessed value may have found nothing, given how many records the call found.
// Any record shows that ScalePad knew a filter's only value, whatever form that has in the record.
func (c *Call) MayBeUnmatched(found int) bool {
	hasSeveral := func(sent filter.Condition) bool { return len(sent.Values) > 1 }
	return c.guessed != nil && (found == 0 || slices.ContainsFunc(slices.Concat(c.guessed, c.filters), hasSeveral))
}

// KnownValues holds the guessed filter values, each with its field, that have found records in some call of a list.
type KnownValues map[[2]string]bool

// Learn adds a call's guessed values, if the number of records that it found shows that ScalePad knew them.
func (k KnownValues) Learn(c *Call, found int) {
	if c.MayBeUnmatched(found) {
		return
	}
	for _, condition := range c.guessed {
		for _, value := range condition.Values {
			k[[2]string{condition.Field, value}] = true
		}
	}
}

// unmatched returns, one by one, the guessed values that are not known, and that none of the records has.
func (c *Call) unmatched(records iter.Seq[string], known KnownValues) (missing []filter.Condition) {
	for _, condition := range c.guessed {
		for _, value := range condition.Values {
			single := filter.Condition{Field: condition.Field, Operator: condition.Operator, Values: []string{value}}
			if !known[[2]string{condition.Field, value}] && !anyMatch(records, single) && !lacksField(records, single) {
				missing = append(missing, single)
			}
		}
	}
	return missing
}

// lacksField reports whether the records came without a condition's field, so that they cannot show what matched.
func lacksField(records iter.Seq[string], condition filter.Condition) bool {
	for record := range records {
		return !condition.Matcher(condition.Field).Value(record).Exists()
	}
	return false
}

func anyMatch(records iter.Seq[string], conditions ...filter.Condition) bool {
	matchers := make([]filter.Matcher, len(conditions))
	for i, condition := range conditions {
		matchers[i] = condition.Matcher(condition.Field)
	}
	for record := range records {
		if !slices.ContainsFunc(matchers, func(m filter.Matcher) bool { return !m.Matches(m.Value(record)) }) {
			return true
		}
	}
	return false
}

// ExplainUnmatched takes all the records that a call gave. If a guessed filter value found none of them, it returns the
// values that the list does have. It refuses where ScalePad left out records that match. The note is empty if nothing is amiss.
func (e *Executor) ExplainUnmatched(ctx context.Context, c *Call, records iter.Seq[string], known KnownValues) (note string, err error) {
	missing := c.unmatched(records, known)
	if missing == nil {
		return "", nil
	}
	wider := c.clone()
	wider.unverified, wider.pageSize = nil, 0
	delete(wider.arguments, "fields")
	if c.tool.Operation().OpenFilter {
		delete(wider.arguments, catalog.FilterArg)
	}
	wider.filters = slices.DeleteFunc(wider.filters, func(sent filter.Condition) bool {
		return slices.ContainsFunc(c.guessed, func(guess filter.Condition) bool { return guess.Field == sent.Field })
	})
	all, err := e.Page(ctx, wider, "")
	if err != nil || len(all.Records) == 0 {
		return "", err
	}

	for _, wanted := range missing {
		field, value := jsonvalue.Quote(wanted.Field), jsonvalue.Quote(wanted.Values[0])
		values, hasField := valuesOf(all.Records, wanted)
		switch {
		case !hasField && c.tool.Operation().OpenFilter:
			return "", fault.Invalid("The records have no field %s to filter by; %s", field, spelling.Suggest(wanted.Field, fieldsOf(all.Records[0])))
		case !hasField:
		case anyMatch(slices.Values(all.Records), append(slices.Clone(c.guessed), wanted)...):
			return "", fault.New(fault.Rejected, "ScalePad found no record for %s %s, although some match.", field, value).
				Then("Give the value just as the records have it: %s. %s", values, useQuery)
		case note == "" && !anyMatch(slices.Values(all.Records), wanted):
			if all.Next == "" {
				note = fmt.Sprintf("No record has %s %s. The list has %s.", wanted.Field, value, values)
				continue
			}
			if len(c.guessed) > 1 && !c.tool.Operation().OpenFilter { // the value may be right, and only no record meets every filter
				if found, err := e.askAlone(ctx, wider, wanted); err != nil {
					return "", err
				} else if len(found) > 0 {
					continue
				}
			}
			note = fmt.Sprintf("No record has %s %s in just that spelling; LIKE in scalepad_query finds parts, and ignores accents. The first %d records have %s.",
				wanted.Field, value, len(all.Records), values)
		}
	}
	return note, nil
}

// askAlone returns a record, if there is one, that a call finds with this as the only condition on its field.
func (e *Executor) askAlone(ctx context.Context, c *Call, wanted filter.Condition) ([]string, error) {
	alone := c.clone()
	alone.filters = append(slices.DeleteFunc(alone.filters, func(sent filter.Condition) bool { return sent.Field == wanted.Field }), wanted)
	alone.pageSize = 1
	found, err := e.Page(ctx, alone, "")
	if err != nil {
		return nil, err
	}
	return found.Records, nil
}

// explainFirstPage is ExplainUnmatched for a plain call. Where more pages follow, a value that the first lacks is asked for alone.
func (e *Executor) explainFirstPage(ctx context.Context, c *Call, body []byte) (err error) {
	const maxAskedAlone = 10
	searched := c.searchedText()
	if c.guessed == nil && searched == "" || c.view.From.Upstream != "" {
		return nil
	}
	list, isList := page.Find(string(body), c.view.Records)
	isFruitless := searched != "" && len(list.Records) == 0 && list.Next == ""
	if !isList || !isFruitless && !c.MayBeUnmatched(len(list.Records)) {
		return nil
	}
	records := slices.Clip(list.Records)
	if list.Next != "" {
		missing := c.unmatched(slices.Values(records), nil)
		if len(missing) > maxAskedAlone || c.tool.Operation().OpenFilter {
			return nil
		}
		for _, wanted := range missing {
			found, err := e.askAlone(ctx, c, wanted)
			if err != nil {
				return err
			}
			records = append(records, found...)
		}
	}
	before := c.Notes().size()
	c.noMatch, err = e.ExplainUnmatched(ctx, c, slices.Values(records), nil)
	if c.noMatch == "" && isFruitless {
		c.noMatch = fmt.Sprintf("Nothing was found for %s. ScalePad may match only the exact spelling, accents included. "+
			"Try a shorter part, or leave it out and use LIKE in scalepad_query, which ignores accents.", jsonvalue.Quote(searched))
	}
	c.view.Limit -= c.Notes().size() - before
	return err
}

// searchedText returns free text that a call looks for, and that no field of the records can be checked against:
// a search argument, or a filter that guess passed over. It is empty if there is none.
func (c *Call) searchedText() string {
	op := c.tool.Operation()
	if op.Records == "" {
		return ""
	}
	for _, name := range []string{"search", "q"} {
		if text, _ := c.arguments[name].(string); text != "" {
			return text
		}
	}
	for _, sent := range c.filters {
		if field, _ := filterOn(op, sent.Field); c.guessed == nil && field.Value != nil && takesUndocumentedWords(field) && looksForValue(sent.Operator) {
			return sent.Values[0]
		}
	}
	return ""
}

func looksForValue(operator filter.Operator) bool {
	return slices.Contains([]filter.Operator{filter.Bare, filter.Equal, filter.In, filter.Contains}, operator)
}

// valuesOf lists a few of the values that the records have in a condition's field, the nearest to its own first.
func valuesOf(records []string, wanted filter.Condition) (listed string, hasField bool) {
	const maxListed = 10
	matcher, seen := wanted.Matcher(wanted.Field), map[string]bool{} // true for a value that meets the condition
	for _, record := range records {
		value := matcher.Value(record)
		if hasField = hasField || value.Exists(); value.Type != gjson.Null {
			seen[fault.Clip(value.String(), 40)] = matcher.Matches(value)
		}
	}
	values := slices.Sorted(maps.Keys(seen))
	near := slices.DeleteFunc(slices.Clone(values), func(value string) bool { return !seen[value] })
	if len(near) == 0 {
		near = spelling.Nearest(wanted.Values[0], values)
	}
	values = slices.Concat(near, slices.DeleteFunc(values, func(value string) bool { return slices.Contains(near, value) }))
	listed = string(jsonvalue.Encode(append([]string{}, values[:min(len(values), maxListed)]...)))
	if len(values) > maxListed {
		listed += " and more"
	}
	return listed, hasField
}

func fieldsOf(record string) (fields []string) {
	for name := range gjson.Parse(record).ForEach {
		fields = append(fields, name.Str)
	}
	return fields
}
