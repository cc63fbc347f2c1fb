package tables

import (
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/value/spelling"
)

// The functions here declare a column from a field of the record, and the methods add to a declaration.

func computed(name string, typ Type, meaning string, value func(*row) any) Column {
	return Column{Name: name, Type: typ, Meaning: meaning, value: value}
}

func id(name, path, meaning string) Column {
	return computed(name, ID, meaning, func(r *row) any { return orNull(r.text(path)) })
}

func text(name, path, meaning string) Column {
	return computed(name, Text, meaning, func(r *row) any { return orNull(r.text(path)) })
}

// label is a status or the like, spelled in lower case with underscores. A value that is not known passes through.
func label(name, path, meaning string, values ...string) Column {
	known := make(map[string]string, len(values))
	for _, value := range values {
		known[spelling.Fold(value)] = value
	}
	column := computed(name, Text, meaning, func(r *row) any {
		given := r.text(path)
		if value, found := known[spelling.Fold(given)]; found {
			return value
		}
		return orNull(snakeCase(given))
	})
	column.Values, column.Open, column.Null = values, true, Untold
	return column
}

// ownLabel is a label in the MSP's own words, where a capital starts no new word: SharePoint is sharepoint.
func ownLabel(name, path, meaning string) Column {
	column := computed(name, Text, meaning, func(r *row) any { return orNull(snakeCase(strings.ToLower(r.text(path)))) })
	column.Open, column.Null = true, Untold
	return column
}

// state is a column whose every value is one of ours.
func state(name, meaning string, value func(*row) any, values ...string) Column {
	column := computed(name, Text, meaning, value)
	column.Values = values
	return column
}

func flag(name, path, meaning string) Column {
	return computed(name, Boolean, meaning, func(r *row) any { return r.flag(path) })
}

func integer(name, path, meaning string) Column {
	return computed(name, Integer, meaning, func(r *row) any {
		if value, found := r.number(path); found {
			return int64(value)
		}
		return nil
	})
}

func number(name, path, meaning string) Column {
	return computed(name, Number, meaning, func(r *row) any { return r.divided(path, 1) })
}

func money(name, path, meaning string) Column {
	return computed(name, Money, meaning, func(r *row) any { return r.divided(path, 1) })
}

func currency(paths ...string) Column {
	return computed(CurrencyColumn, Text, "ISO code of the row's amounts", func(r *row) any { return orNull(r.currency(paths...)) }).nullIs(Untold)
}

func moment(name, path, meaning string) Column {
	return computed(name, Moment, meaning, func(r *row) any { return momentText(r.moment(path)) })
}

// date is a day of the calendar, which no time zone shifts.
func date(name, path, meaning string) Column {
	return computed(name, Day, meaning, func(r *row) any { return orNull(r.date(path)) })
}

// localDay is the day on which a moment falls in the caller's time zone.
func localDay(name, path, meaning string) Column {
	return computed(name, Day, meaning, func(r *row) any { return orNull(r.localDay(path)) }).inZone()
}

// dueDay is a date if ScalePad wrote it as one, and otherwise a localDay.
func dueDay(name, path, meaning string) Column {
	return computed(name, Day, meaning, func(r *row) any { return orNull(r.dueDay(path)) }).inZone()
}

func (c Column) main() Column     { c.Main = true; return c }
func (c Column) internal() Column { c.Internal = true; return c }
func (c Column) guarded() Column  { c.Guarded = true; return c }
func (c Column) ranked() Column   { c.Ranked = true; return c }
func (c Column) numbered() Column { c.Numbered = true; return c }
func (c Column) periods() Column  { c.Periods = true; return c }
func (c Column) fiscal() Column   { c.Periods, c.Fiscal = true, true; return c }
func (c Column) listed() Column   { c.Listed = true; return c }
func (c Column) hosts() Column    { c.Hosts = true; return c }
func (c Column) drifts() Column   { c.Drifts = true; return c }
func (c Column) costly() Column   { c.readsMore = true; return c }
func (c Column) inZone() Column   { c.zoned = true; return c }

func (c Column) mayBeUnmatched() Column { c.Unmatched = true; return c }

func (c Column) brands() Column { c.Brands = true; return c }

func (c Column) alsoIn(name string) Column { c.AlsoIn = name; return c }

func (c Column) withSynonyms(values ...string) Column { c.Synonyms = values; return c }

// perPeriod marks an amount that is for one of its row's billing periods.
func (c Column) perPeriod() Column { c.Period = "billing_period"; return c }

func (c Column) nullIs(null Null) Column { c.Null = null; return c }

// expectedOf says that a null is plain except in some rows, such as the won_at of a quote that is won. Answers count those rows.
func (c Column) expectedOf(kind string, holds func(*row) bool, filter map[string]any) Column {
	c.Null, c.expected = NotApplicable, &expectation{kind, holds, filter}
	return c
}

// orFrom names the moment that gives a passed column its value where its own field is missing.
func (c Column) orFrom(field string) Column { c.fallback = field; return c }

// via makes the column read the record that the link finds. It is null where there is none.
func (c Column) via(link *link) Column { c.link = link; return c }

// then adjusts a linked column's value, with the table's own record as a second input.
func (c Column) then(finish func(own *row, linked any) any) Column { c.finish = finish; return c }

// passedAs names the filter of ScalePad's that holds this column's value. A filter also drops the records that lack the field,
// so only long lists have one, and noteDropped counts what it dropped.
func (c Column) passedAs(field string) Column {
	typ, known := c.Type, c.Values
	c.field = field
	switch typ {
	case Moment:
		c.anyValue = []any{anyMoment()}
	case Boolean:
		c.anyValue = []any{true, false}
	default:
		c.anyValue = []any{anyOf(known)}
	}
	c.pass = func(filter Filter) (string, any) {
		switch {
		case typ == Moment:
			return field, bounds(filter)
		case typ == Boolean && len(filter.OneOf) == 1:
			return field, filter.OneOf[0] == "true"
		case len(filter.OneOf) > 0 && allAmong(filter.OneOf, known): // ScalePad refuses a value that it does not know
			return field, anyOf(filter.OneOf)
		default:
			return "", nil
		}
	}
	return c
}

// passedWhenTrue names the label that decides this boolean, with the values that make it true and false.
func (c Column) passedWhenTrue(field string, yes, no []string) Column {
	c.field, c.anyValue = field, []any{anyOf(slices.Concat(yes, no))}
	c.pass = func(filter Filter) (string, any) {
		if slices.Equal(filter.OneOf, []string{"true"}) {
			return field, anyOf(yes)
		}
		return "", nil
	}
	return c
}

// bounds widens the range to whole hours, so that "the last 30 days" is the same read when it is asked again.
func bounds(filter Filter) any {
	limits := map[string]any{}
	if !filter.From.IsZero() {
		limits["gte"] = momentText(filter.From.Truncate(time.Hour))
	}
	if !filter.To.IsZero() {
		limits["lt"] = momentText(filter.To.Truncate(time.Hour).Add(time.Hour))
	}
	if len(limits) == 0 {
		return nil
	}
	return limits
}

// anyOf is sorted, so that one set of values is one read in the cache.
func anyOf(values []string) map[string]any {
	var members []any
	for _, value := range slices.Compact(slices.Sorted(slices.Values(values))) {
		members = append(members, value)
	}
	return map[string]any{"in": members}
}

func allAmong(values, known []string) bool {
	return !slices.ContainsFunc(values, func(value string) bool { return !slices.Contains(known, value) })
}
