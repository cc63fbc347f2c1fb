package call

import (
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/filter"
	"scalepad-mcp/internal/scalepad/quoter"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/dates"
	"scalepad-mcp/internal/value/jsonvalue"
)

// addConditions checks what the caller gave for one field of the filter, and adds it to the call.
func (c *Call) addConditions(field catalog.Filter, value any, zone schema.Zone) error {
	switch {
	case value == nil && field.Required:
		return fault.Invalid("The filter %s is required.", field.Field)
	case value == nil:
		return nil
	}
	terms, err := parseTerms(value)
	if err != nil {
		return fault.From(err).In("filter %s", field.Field)
	}
	return c.addTerms(field, terms, zone)
}

func (c *Call) addTerms(field catalog.Filter, terms []term, zone schema.Zone) error {
	if field.Ignored {
		return fault.Invalid("ScalePad accepts the filter %s here, but ignores it.", field.Field).Then(useQuery)
	}
	if field.Repeats || c.isSource {
		terms = spanDay(field, terms)
	}
	for _, term := range repeatIDs(field, terms) {
		condition, err := conditionOf(field, term, zone)
		if err != nil {
			return err
		}
		if looksForValue(condition.Operator) {
			condition = c.guess(field, condition)
		}
		c.filters = append(c.filters, condition)
	}
	return c.checkConditions(field)
}

// guess records the filter values that ScalePad may not know, for ExplainUnmatched. It also expands a Quoter stage, such as won, into its parts.
func (c *Call) guess(field catalog.Filter, condition filter.Condition) filter.Condition {
	if c.tool.Domain == catalog.Quoter && field.Field == "stage" && condition.Operator != filter.Contains {
		if stages := quoter.Stages(condition.Values); len(stages) > len(condition.Values) {
			others := slices.DeleteFunc(slices.Clone(condition.Values), func(value string) bool { return len(quoter.Stages([]string{value})) > 1 })
			if len(others) > 0 {
				c.guess(field, filter.Condition{Field: field.Field, Operator: filter.In, Values: others})
			}
			condition.Operator, condition.Values = filter.In, stages
			return condition
		}
	}
	// Only a paged list or a search holds the records that its filter tests. A budget's summary, for one, holds totals.
	if op := c.tool.Operation(); (op.MaxPageSize > 0 || op.OpenFilter) && takesUndocumentedWords(field) {
		c.guessed = append(slices.Clip(c.guessed), condition)
	}
	return condition
}

// spanDay reads "equals this date", on a timestamp, as the range of that day.
func spanDay(field catalog.Filter, terms []term) []term {
	if len(terms) != 1 || !field.Value.IsTimestamp() {
		return terms
	}
	only := terms[0]
	text, _ := only.values[0].(string)
	if _, precision, _ := dates.Parse(text); precision == dates.Day && len(only.values) == 1 && (only.operator == filter.Bare || only.operator == filter.Equal) {
		return []term{{filter.AtLeast, only.values}, {filter.AtMost, only.values}}
	}
	return terms
}

// repeatIDs sends a list of ids as one condition each, where the filter has no in but repeats.
func repeatIDs(field catalog.Filter, terms []term) []term {
	if !field.Repeats || field.Value.Format != schema.ID || slices.Contains(field.Operators, string(filter.In)) {
		return terms
	}
	var repeated []term
	for _, given := range terms {
		for _, value := range given.values {
			repeated = append(repeated, term{given.operator, []any{value}})
		}
	}
	return repeated
}

func conditionOf(field catalog.Filter, term term, zone schema.Zone) (filter.Condition, error) {
	operator, err := operatorFor(field, term)
	if err != nil {
		return filter.Condition{}, err
	}
	condition := filter.Condition{Field: field.Field, Operator: operator, Values: make([]string, len(term.values))}
	kind, name := field.Value, "filter "+field.Field
	switch operator {
	case filter.Null:
		kind = &schema.Schema{Type: schema.Boolean}
	case filter.Contains:
		kind = &schema.Schema{Type: schema.String}
	default:
		condition.Timestamp = kind.IsTimestamp()
	}
	for i, value := range term.values {
		switch {
		case blank(value):
			err = fault.Invalid("The %s has an empty value.", name)
		case condition.Timestamp:
			condition.Values[i], err = timestamp(name, operator, value, kind.ZoneOf(zone))
		default:
			condition.Values[i], err = plainValue(name, kind, value)
		}
		if err != nil {
			return filter.Condition{}, err
		}
	}
	return condition, nil
}

// operatorFor picks the operator to send. It is Bare for a plain value where the field's operators are not known.
func operatorFor(field catalog.Filter, term term) (filter.Operator, error) {
	takes := func(operator filter.Operator) bool {
		return field.Operators == nil || slices.Contains(field.Operators, string(operator))
	}
	operator := term.operator
	switch lone := len(term.values) == 1; {
	case operator == filter.Bare && field.Operators == nil:
		return filter.Bare, nil
	case operator == filter.Bare && takes(filter.Equal), operator == filter.In && lone && !takes(filter.In):
		operator = filter.Equal
	case operator == filter.Bare, operator == filter.Equal && !takes(filter.Equal):
		operator = filter.In
	}
	if !takes(operator) {
		return "", fault.Invalid("The filter %s does not take %s; its operators are %s.", field.Field, term.describe(), strings.Join(field.Operators, ", ")).
			Then(`Write "%s:VALUE". %s`, field.Operators[0], useQuery)
	}
	return operator, nil
}

func plainValue(name string, kind *schema.Schema, value any) (string, error) {
	mended, err := kind.Conform(name, value, schema.Reading)
	if err != nil {
		return "", err
	}
	text, _ := schema.Text(mended)
	if !filter.Writable(text) {
		return "", fault.Invalid("%s: ScalePad does not say how a quoted value holds a backslash.", name).
			Then("Match a part of it with cont:, or use scalepad_query.")
	}
	return text, nil
}

// timestamp reads a date as its whole day in the zone, so each bound takes the end that includes or excludes all of that day.
func timestamp(name string, operator filter.Operator, value any, zone schema.Zone) (string, error) {
	text, _ := schema.Text(value)
	moment, precision, err := dates.Parse(text)
	switch {
	case err != nil:
		return "", fault.Invalid("%s: %s %v.", name, jsonvalue.Quote(value), err)
	case precision == dates.Instant:
	case precision == dates.LocalTime, operator == filter.AtLeast, operator == filter.Before:
		moment = dates.In(moment, zone())
	case operator == filter.AtMost, operator == filter.After:
		moment = dates.EndOfDay(dates.In(moment, zone()))
	default:
		return "", fault.Invalid("%s: no timestamp equals a whole day.", name).Then("Give a bound, such as gt:%s, or use scalepad_query.", moment.Format(time.DateOnly))
	}
	return moment.UTC().Format(time.RFC3339Nano), nil
}
