package call

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/call/page"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/filter"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/spelling"
)

// ScalePad answers a filter value that it does not know with no records, and some filters' values are not documented.
// So where such a value finds nothing, the list is read once more without it, to tell a wrong value from an empty result.

// takesUndocumentedWords reports whether a filter takes a client's name, or one of a few words that the contract does not list.
func (c *Call) takesUndocumentedWords(field catalog.Filter) bool {
	last := field.Field[strings.LastIndex(field.Field, ".")+1:]
	isWord := slices.Contains([]string{"stage", "status", "type", "category", "lifecycle"}, last)
	list := directoryOf(c.tool.Domain)
	isName := field.Field == "client.name" || c.tool.Name == list.tool && field.Field == list.name
	return field.Value.Enum == nil && !field.Required && (isWord || isName)
}

// unmatched returns, one by one, the guessed values that none of the records has.
func (c *Call) unmatched(records iter.Seq[string]) (missing []filter.Condition) {
	for _, condition := range c.guessed {
		for _, value := range condition.Values {
			single := filter.Condition{Field: condition.Field, Operator: condition.Operator, Values: []string{value}}
			if !anyMatch(records, single) && !lacksField(records, single) {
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
func (e *Executor) ExplainUnmatched(ctx context.Context, c *Call, records iter.Seq[string]) (note string, err error) {
	missing := c.unmatched(records)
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
			among := "The list has"
			if all.Next != "" {
				among = fmt.Sprintf("Its first %d records have", len(all.Records))
			}
			note = fmt.Sprintf("No record has %s %s. %s %s.", wanted.Field, value, among, values)
		}
	}
	return note, nil
}

// explainFirstPage is ExplainUnmatched for a plain call. Where more pages follow, a value that the first lacks is asked for alone.
func (e *Executor) explainFirstPage(ctx context.Context, c *Call, body []byte) (err error) {
	const maxAskedAlone = 10
	if c.guessed == nil || c.view.From.Upstream != "" {
		return nil
	}
	list, isList := page.Find(string(body), c.view.Records)
	if !isList {
		return nil
	}
	records := slices.Clip(list.Records)
	if list.Next != "" {
		missing := c.unmatched(slices.Values(records))
		if len(missing) > maxAskedAlone || c.tool.Operation().OpenFilter {
			return nil
		}
		for _, wanted := range missing {
			alone := c.clone()
			alone.filters = append(slices.DeleteFunc(alone.filters, func(sent filter.Condition) bool { return sent.Field == wanted.Field }), wanted)
			alone.pageSize = 1
			found, err := e.Page(ctx, alone, "")
			if err != nil {
				return err
			}
			records = append(records, found.Records...)
		}
	}
	before := c.Notes().size()
	c.noMatch, err = e.ExplainUnmatched(ctx, c, slices.Values(records))
	c.view.Limit -= c.Notes().size() - before
	return err
}

// valuesOf lists a few of the values that the records have in a condition's field, the nearest to its own first.
func valuesOf(records []string, wanted filter.Condition) (listed string, hasField bool) {
	const maxListed = 10
	matcher, seen := wanted.Matcher(wanted.Field), map[string]bool{}
	for _, record := range records {
		value := matcher.Value(record)
		if hasField = hasField || value.Exists(); value.Type != gjson.Null {
			seen[fault.Clip(value.String(), 40)] = true
		}
	}
	values := slices.Sorted(maps.Keys(seen))
	near := spelling.Nearest(wanted.Values[0], values)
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
