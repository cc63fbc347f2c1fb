package typed

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"scalepad-mcp/internal/query/sqldb/builtin"
)

// Types that only expressions have.
const (
	unknown   Type = ""
	nothing   Type = "null"
	condition Type = "condition" // 1 or 0
	period    Type = "period"    // a month or quarter, such as 2027-03 or 2027-Q1
	midnight  Type = "midnight"  // a day, written as midnight UTC
)

// role is what a value stands for, where its type does not tell.
type role uint8

const (
	noRole    role = iota
	datePart       // a year, month or the like, as a number or as digits
	rowNumber      // a rank or a row's number
	julianDay
	unixTime
	duration // in days
	opening  // the first day of a period, which as a bound means its first moment
	wallTime // a moment written without its zone
	quotient // of two integers, with its fraction
	coreID   // a client's id, turned into Core's
	exact    // text under a COLLATE of the author's own
)

// value is a compiled expression.
type value struct {
	sql string // needs no brackets round it
	meaning

	literal   *string // the text of a string or number as written, or "1" or "0" for a boolean
	uncased   *string // the text of a string under COLLATE NOCASE
	refs      []ref   // the columns that it reads
	direct    bool    // it is refs[0] and no more
	aggregate bool
	varies    bool // it holds a subquery, a window or random(), so it is no constant

	// These return SQL in the value's own scope, and may add a hidden column to a subquery. Nil is not known.
	currency func() string
	row      func() string   // identifies the row from which the value comes
	terms    []func() string // identify the rows of amounts that it adds together. One that comes twice is likely a mistake
	members  func() string   // numbers the set of rows that a group added up, if other groups may hold some of them
	merged   func() string   // is true where a DISTINCT has made one of several rows' amounts

	owners []ref // those of refs that row is about, where the others only choose whether it counts

	billing   *billing
	dated     *dated  // what date arithmetic needs to know of how it was made
	coarsened *ref    // the column of which it is the day, month or quarter
	months    int     // the length of a period, if it is known
	implies   implied // what holds wherever it is true
}

// meaning is what is known about a value's type and source. It is kept when a subquery passes the value on.
type meaning struct {
	typ      Type
	role     role
	plain    bool     // as in Facts
	origin   *origin  // the column whose values it holds
	codes    []string // the currencies that it can be in, once the rows are in
	tables   []*Table // those whose amounts it is made of
	listed   []string // all the texts that it can be, if the statement lists them
	repeated bool     // a join may have repeated the row from which it comes

	madeOf      []*origin // the text columns that it holds or is made from, on any side of a UNION or a CASE
	isReworded  bool      // a function has changed their texts
	partlyMoney bool      // one side of a UNION gives amounts, and another gives other numbers

	formats       string   // formattedDate or formattedNumber, if it is text that is not in the order of that
	calendarNames []string // all that it can be, if it is the name of a date's month or day

	cyclic
}

type origin struct {
	*Column
	table    *Table
	facts    *Facts
	defaults []string // all that was added to the values, if that is known
	altered  bool     // a function has changed or added to the values
}

// ref is one use of a column. Where that only passes on a table's column, base says which.
type ref struct {
	item   *item
	column int
	sql    string
	base   *ref
	set    *origin // if the column holds text from a set of values

	periods []*item // the mentions of tables from whose billing period the column is made

	isAggregated bool // it is read only inside aggregates
}

func null() value { return value{sql: "NULL", meaning: meaning{typ: nothing, plain: true}} }

func textValue(text string) value {
	return value{sql: quoteText(text), literal: &text, meaning: meaning{typ: Text, plain: builtin.IsPlain(text)}}
}

func numberValue(digits string) value {
	number := value{sql: "(" + digits + ")", literal: &digits, meaning: meaning{typ: Number}}
	if _, err := strconv.ParseInt(digits, 10, 64); err == nil {
		number.typ = Integer
	}
	return number
}

func booleanValue(truth bool) value {
	result := numberValue("0")
	if truth {
		result = numberValue("1")
	}
	result.typ = condition
	return result
}

// derive makes a value of others. The format takes the SQL of each.
func derive(typ Type, format string, parts ...value) value {
	sqls := make([]any, len(parts))
	for i, part := range parts {
		sqls[i] = part.sql
	}
	return combine(typ, fmt.Sprintf(format, sqls...), parts...)
}

// combine makes a value whose SQL is written already.
func combine(typ Type, sql string, parts ...value) value {
	result := value{sql: sql, meaning: meaning{typ: typ, plain: true}}
	for _, part := range parts {
		for _, read := range part.refs {
			if at := slices.IndexFunc(result.refs, func(known ref) bool { return known.sql == read.sql }); at < 0 {
				result.refs = append(result.refs, read)
			} else if !read.isAggregated {
				result.refs[at].isAggregated = false
			}
		}
		if typ == Text && part.madeOf != nil {
			result.madeOf, result.isReworded = joinOrigins(result.madeOf, part.madeOf), true
		}
		if result.cyclic = result.with(part.cyclic); typ == Text {
			result.stray = cmp.Or(result.stray, strayIn(part))
		}
		result.aggregate = result.aggregate || part.aggregate
		result.varies = result.varies || part.varies
		result.plain = result.plain && (part.plain || part.isNumeric() || part.isDate() || part.literal != nil && builtin.IsPlain(strings.TrimSpace(*part.literal)))
	}
	result.plain = result.plain && typ != Moment
	return result
}

func apply(typ Type, function string, args ...value) value {
	return combine(typ, function+"("+joinSQL(args)+")", args...)
}

func joinSQL(values []value) string {
	sqls := make([]string, len(values))
	for i, next := range values {
		sqls[i] = next.sql
	}
	return strings.Join(sqls, ", ")
}

func (v value) as(role role) value {
	v.role = role
	return v
}

// amountOf makes v an amount in the currency, and from the row, of those parts that are amounts.
func (v value) amountOf(parts ...value) value {
	var rows []value
	for _, part := range parts {
		if part.currency != nil && v.currency == nil {
			v.currency = part.currency
		}
		v.billing, v.tables = cmp.Or(v.billing, part.billing), joinTables(v.tables, part.tables)
		v.terms = slices.Concat(v.terms, part.terms)
		if v.terms = v.terms[:min(len(v.terms), maxTerms)]; v.merged == nil {
			v.merged = part.merged
		}
		if v.codes = slices.Concat(v.codes, part.codes); len(part.refs) > 0 && part.typ != condition {
			rows = append(rows, part)
		}
	}
	slices.Sort(v.codes)
	v.codes = slices.Compact(v.codes)
	switch {
	case len(rows) == 0:
	case slices.ContainsFunc(parts, func(part value) bool { return part.aggregate && part.row == nil && !part.isTruth() }): // it belongs to its group
	case len(rows) == 1 || combine(unknown, "", rows...).soleItem() != nil:
		own := rows[max(slices.IndexFunc(rows, func(part value) bool { return !part.varies }), 0)]
		if v.row, v.repeated, v.members = own.row, own.repeated, own.members; len(rows) == 1 && !own.varies {
			v.owners = own.rowRefs()
		}
	default:
		return v.fromPair(rows...)
	}
	return v
}

// soleItem returns the item of a FROM whose columns are all that the value reads.
func (v value) soleItem() *item {
	if len(v.refs) == 0 || slices.ContainsFunc(v.refs, func(read ref) bool { return read.item != v.refs[0].item }) {
		return nil
	}
	return v.refs[0].item
}

func (v value) isConstant() bool { return len(v.refs) == 0 && !v.aggregate && !v.varies }

func (v value) isString() bool { return v.literal != nil && v.typ == Text }

func (m meaning) isDate() bool {
	return m.typ == Day || m.typ == Moment || m.typ == Time || m.typ == midnight || m.typ == period
}

func (m meaning) isNumbered() bool { return m.typ == Text && m.origin != nil && m.origin.Numbered }

func (m meaning) isTruth() bool { return m.typ == Boolean || m.typ == condition }

func (m meaning) isNumeric() bool {
	return m.typ == Integer || m.typ == Number || m.typ == Money || m.isTruth()
}

func (m meaning) resultType() Type {
	if m.role == wallTime {
		return Text
	}
	if m.typ == Money && m.partlyMoney {
		return Number
	}
	switch m.typ {
	case nothing:
		return unknown
	case condition:
		return Integer
	case period:
		return Text
	case midnight:
		return Time
	}
	return m.typ
}

// either gives the meaning of a value that is one of several, as in CASE, coalesce() or UNION.
func either(options ...value) meaning {
	result := null().meaning
	isDate := slices.ContainsFunc(options, value.isDate)
	for _, option := range options {
		next := option.meaning
		if option.isString() && isDate {
			if _, err := time.Parse(time.DateOnly, *option.literal); err == nil {
				next.typ = Day
			}
		}
		switch {
		case next.typ == nothing:
		case result.typ == nothing:
			result = next
		case option.literal != nil && next.isNumeric() && result.isNumeric() && !result.isTruth():
			result.typ = commonType(result, next) // a default of 0 leaves an amount or a duration what it is
		default:
			before := result.origin
			if result = merge(result, next); result.origin != nil && option.isString() && (!before.altered || before.defaults != nil) {
				result.origin.defaults = append(slices.Clip(before.defaults), *option.literal)
			}
		}
	}
	return result
}

func merge(a, b meaning) meaning {
	merged := meaning{typ: commonType(a, b), plain: a.plain && b.plain, codes: slices.Concat(a.codes, b.codes)}
	merged.partlyMoney, merged.tables = a.partlyMoney || b.partlyMoney, joinTables(a.tables, b.tables)
	if merged.cyclic = merged.with(a.cyclic).with(b.cyclic); a.cycle == b.cycle && a.added == b.added && a.packed == b.packed {
		merged.cycle, merged.added, merged.packed = a.cycle, a.added, a.packed
	}
	merged.madeOf, merged.isReworded = joinOrigins(a.madeOf, b.madeOf), a.isReworded || b.isReworded
	merged.formats = cmp.Or(a.formats, b.formats)
	merged.plain = merged.plain && merged.typ != Moment && merged.typ != Time
	slices.Sort(merged.codes)
	if merged.codes = slices.Compact(merged.codes); a.role == b.role {
		merged.role = a.role
	}
	switch {
	case a.origin == nil:
	case b.origin == nil:
		altered := *a.origin
		altered.altered, altered.defaults, merged.origin = true, nil, &altered
	case a.typ == Text && b.typ == Text:
		merged.origin = mergeOrigins(a.origin, b.origin)
	}
	return merged
}

func commonType(a, b meaning) Type {
	has := func(typ Type) bool { return a.typ == typ || b.typ == typ }
	switch numeric := a.isNumeric() && b.isNumeric(); {
	case a.typ == b.typ:
		return a.typ
	case a.isTruth() && b.isTruth():
		return Boolean
	case numeric && has(Money):
		return Money
	case numeric && has(Number):
		return Number
	case numeric:
		return Integer
	case a.isDate() && b.isDate() && (has(midnight) || has(Time)):
		return Time
	case a.isDate() && b.isDate():
		return Moment
	case has(Text) && !a.isNumeric() && !b.isNumeric():
		return Text
	}
	return unknown
}

// sorted returns the value's SQL with the collation that orders it.
func (v value) sorted() string { return v.sql + v.order() }

func (m meaning) order() string {
	switch {
	case m.role == exact:
	case m.isBrand():
		return " COLLATE " + builtin.Brands
	case m.isVaried():
		return " COLLATE " + builtin.Values
	case m.isNumbered():
		return " COLLATE " + builtin.Numerals
	case m.typ == Text && m.plain:
		return " COLLATE NOCASE"
	case m.typ == Text:
		return " COLLATE " + builtin.Names
	case (m.typ == Moment || m.typ == Time) && !m.plain:
		return " COLLATE " + builtin.Moments
	}
	return ""
}

// grouping returns the cheapest collation that tells which values are the same.
func (m meaning) grouping() string {
	switch from := m.origin; {
	case m.typ != Text:
		return ""
	case m.role != exact && !m.isBrand() && from != nil && !from.altered && from.facts != nil && !from.facts.Many && !from.facts.Twins:
		return " COLLATE NOCASE"
	}
	return m.order()
}

func integerValue(number int) value { return numberValue(strconv.Itoa(number)) }
