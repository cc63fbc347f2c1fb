// Package builtin adds to SQLite the functions and collations that package typed writes into SQL.
package builtin

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/stats"
	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/query/sqldb/refusal"
	"scalepad-mcp/internal/value/names"
)

// MaxValueBytes bounds a text. More would let a single function call outlast a statement's time.
const MaxValueBytes = 64 << 10

// Env is what the functions of one connection share. Its fields may be set until the statement starts.
type Env struct {
	Zone         *time.Location
	Refusals     []error                      // refuse(n) stops the statement with the nth
	Remarked     map[int]bool                 // holds n once remark(n, condition) has met a true condition
	Replacements map[string]map[string]string // by the name of the list, and the text to replace
	Stop         func(error)
	Stopped      func() bool

	spans    cache[span]
	brands   cache[string]
	numerals cache[string]
	sizes    cache[float64]
	folded   cache[string]
	pattern  *regexp.Regexp
	memo     memo

	notNumbers, notDates words
}

type (
	function     = func(call sqlite3.Context, args ...sqlite3.Value)
	textFunction = func(call sqlite3.Context, args []string)
)

// Register adds everything to a connection.
func (e *Env) Register(conn *sqlite3.Conn) error {
	errs := []error{
		conn.CreateCollation(Moments, e.compareMoments), conn.CreateCollation(Names, e.compareNames), conn.CreateCollation(Brands, e.compareBrands),
		conn.CreateCollation(Numerals, e.compareNumerals), conn.CreateCollation(Values, e.compareValues), stats.Register(conn),
	}
	errs = append(errs, registerRowSets(conn)...)
	add := func(name string, arity int, flags sqlite3.FunctionFlag, work function) {
		errs = append(errs, conn.CreateFunction(name, arity, flags, work))
	}
	const pure = sqlite3.DETERMINISTIC | sqlite3.INNOCUOUS
	add("refuse", 1, 0, func(call sqlite3.Context, args ...sqlite3.Value) { e.fail(call, e.Refusals[args[0].Int()]) })
	add("remark", 2, 0, e.remark)
	add("quotient", 2, pure, quotient)
	add("integral", 1, pure, integral)
	add("memo_has", -1, 0, e.memo.has)
	add("memo_get", -1, 0, e.memo.get)
	add("memo_put", -1, 0, e.memo.put)
	add("wall_clock", 1, pure, e.wallClock)
	add("day_or_moment", 1, pure, e.dayOrMoment)
	add("number_in", 1, pure, e.numberIn)

	trimWith := func(trim func(text, cutset string) string) textFunction {
		return func(call sqlite3.Context, args []string) { call.ResultText(trim(args[0], args[1])) }
	}
	for _, next := range []struct {
		name  string
		arity int
		work  textFunction
	}{
		// SQLite's own take quadratic time without looking for an interrupt, so they could run for minutes.
		{"trim", 2, trimWith(strings.Trim)}, {"ltrim", 2, trimWith(strings.TrimLeft)}, {"rtrim", 2, trimWith(strings.TrimRight)},
		{"instr", 2, instr}, {"replace", 3, replace},

		{"fold", 1, func(call sqlite3.Context, args []string) { call.ResultText(e.fold([]byte(args[0]))) }},
		{"host_of", 1, func(call sqlite3.Context, args []string) { call.ResultText(names.Host(e.fold([]byte(args[0])))) }},
		{"dns_name", 1, func(call sqlite3.Context, args []string) { // without a logon domain, as in corp\nas, or the $ of nas$
			call.ResultText(strings.TrimSuffix(e.fold([]byte(args[0][strings.LastIndex(args[0], `\`)+1:])), "$"))
		}},
		{"replaced", 2, func(call sqlite3.Context, args []string) {
			call.ResultText(cmp.Or(e.Replacements[args[1]][args[0]], args[0]))
		}},
		{"regexp", 2, e.matches}, {"split_part", 3, splitPart}, {"substring_index", 3, substringIndex}, {"array_to_string", 2, arrayToString},
		{"date_shift", 3, e.dated(shift)}, {"date_start", 2, e.dated(startOf)}, {"date_field", 2, e.dated(field)},
		{"date_text", 2, e.dated(layOut)}, {"epoch_of", 1, e.dated(e.epoch)},
		{"boundaries_between", 3, e.between(boundaries)}, {"whole_units_between", 3, e.between(wholeUnits)},
	} {
		add(next.name, next.arity, pure, e.onText(next.work))
	}
	return errors.Join(errs...)
}

// Called lists the functions that only package typed may write.
const Called = "refuse remark quotient integral memo_has memo_get memo_put wall_clock day_or_moment number_in fold host_of dns_name replaced regexp " +
	"date_shift date_start date_field date_text epoch_of boundaries_between whole_units_between row_set row_set_union row_sets_overlap"

// remark is always true, so that the SQL goes on either way.
func (e *Env) remark(call sqlite3.Context, args ...sqlite3.Value) {
	if args[1].Bool() {
		e.Remarked[args[0].Int()] = true
	}
	call.ResultBool(true)
}

func (e *Env) fail(call sqlite3.Context, err error) {
	e.Stop(err)
	call.ResultError(sqlite3.INTERRUPT)
}

// onText gives null for a null argument, as SQLite's own functions do.
func (e *Env) onText(work textFunction) function {
	return func(call sqlite3.Context, values ...sqlite3.Value) {
		if e.Stopped() {
			call.ResultError(sqlite3.INTERRUPT)
			return
		}
		args := make([]string, len(values))
		for i, value := range values {
			if value.Type() == sqlite3.NULL {
				return
			}
			args[i] = value.Text()
		}
		work(call, args)
	}
}

// quotient divides without dropping the fraction. A whole result of whole numbers stays an integer.
func quotient(call sqlite3.Context, args ...sqlite3.Value) {
	dividend, divisor := args[0], args[1]
	switch {
	case dividend.Type() == sqlite3.NULL || divisor.Float() == 0:
	case dividend.NumericType() == sqlite3.INTEGER && divisor.NumericType() == sqlite3.INTEGER && dividend.Int64()%divisor.Int64() == 0:
		call.ResultInt64(dividend.Int64() / divisor.Int64())
	default:
		call.ResultFloat(dividend.Float() / divisor.Float())
	}
}

// integral makes an integer of a rounded number, unless it is too large for one.
func integral(call sqlite3.Context, args ...sqlite3.Value) {
	if args[0].Type() == sqlite3.FLOAT && math.Abs(args[0].Float()) < math.MaxInt64 {
		call.ResultInt64(int64(math.Round(args[0].Float())))
		return
	}
	call.ResultValue(args[0])
}

func instr(call sqlite3.Context, args []string) {
	position := 0
	if before, _, found := strings.Cut(args[0], args[1]); found {
		position = utf8.RuneCountInString(before) + 1
	}
	call.ResultInt(position)
}

func replace(call sqlite3.Context, args []string) {
	text, old, replacement := args[0], args[1], args[2]
	switch {
	case old == "":
		call.ResultText(text)
	case len(text)+strings.Count(text, old)*(len(replacement)-len(old)) > MaxValueBytes:
		call.ResultError(sqlite3.TOOBIG)
	default:
		call.ResultText(strings.ReplaceAll(text, old, replacement))
	}
}

// splitPart counts the parts from 1, or from the end with a negative number.
func splitPart(call sqlite3.Context, args []string) {
	parts, position := strings.Split(args[0], args[1]), int(number(args[2]))
	if position < 0 {
		position += len(parts) + 1
	}
	if position < 1 || position > len(parts) {
		call.ResultText("")
		return
	}
	call.ResultText(parts[position-1])
}

// substringIndex keeps the first parts, or the last with a negative number.
func substringIndex(call sqlite3.Context, args []string) {
	parts, count := strings.Split(args[0], args[1]), int(number(args[2]))
	if count < 0 {
		parts = parts[max(len(parts)+count, 0):]
	} else {
		parts = parts[:min(count, len(parts))]
	}
	call.ResultText(strings.Join(parts, args[1]))
}

// arrayToString joins the items of a JSON array, and passes over its nulls.
func arrayToString(call sqlite3.Context, args []string) {
	var items []string
	for _, item := range gjson.Parse(args[0]).Array() {
		if item.Type != gjson.Null {
			items = append(items, item.String())
		}
	}
	if len(items)*len(args[1]) > MaxValueBytes {
		call.ResultError(sqlite3.TOOBIG)
		return
	}
	call.ResultText(strings.Join(items, args[1]))
}

// MaxPatternBytes bounds the pattern of LIKE, GLOB and REGEXP.
const MaxPatternBytes = 100

// matches is REGEXP, which like LIKE ignores letter case.
func (e *Env) matches(call sqlite3.Context, args []string) {
	if source := "(?i)" + args[0]; e.pattern == nil || e.pattern.String() != source {
		pattern, err := regexp.Compile(source)
		if err != nil || len(args[0]) > MaxPatternBytes {
			e.fail(call, refusal.Syntax.New("REGEXP takes a pattern of RE2's syntax, of at most %d bytes.", MaxPatternBytes))
			return
		}
		e.pattern = pattern
	}
	call.ResultBool(e.pattern.MatchString(args[1]))
}
