package builtin

import (
	"bytes"
	"cmp"
	"math"
	"strings"
	"time"

	"scalepad-mcp/internal/query/sqldb/refusal"
	"scalepad-mcp/internal/value/brands"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/names"
)

// The collations.
const (
	Names    = "names"    // orders text as names.Fold leaves it
	Brands   = "brands"   // orders text as brands.Key leaves it
	Numerals = "numerals" // as Names, but a run of digits goes by its number, so that 999 comes before 1000
	Values   = "by_value" // as Names, but texts that are numbers come first, in the order of their size
	Moments  = "moments"  // orders text by the time that it means; a day, month, quarter or year equals every moment in it
)

// cache spares a collation the work on short texts that it has seen.
type cache[T any] map[string]T

func (c *cache[T]) get(text []byte, work func(string) T) T {
	const maxEntries, maxText = 8192, 200
	result, found := (*c)[string(text)]
	if !found {
		if *c == nil || len(*c) == maxEntries {
			*c = cache[T]{}
		}
		if result = work(string(text)); len(text) <= maxText {
			(*c)[string(text)] = result
		}
	}
	return result
}

// IsPlain reports whether names.Fold changes no more in a text than the letter case of A to Z.
// SQLite's NOCASE, which is much faster, then does the work of Names.
func IsPlain[T string | []byte](text T) bool {
	previous := byte(' ')
	for i := range len(text) {
		next := text[i]
		if next < ' ' || next > '~' || next == '`' || next == ' ' && previous == ' ' {
			return false
		}
		previous = next
	}
	return len(text) == 0 || previous != ' '
}

func (e *Env) fold(text []byte) string { return e.folded.get(text, names.Fold) }

func (e *Env) compareNames(a, b []byte) int {
	if bytes.Equal(a, b) {
		return 0
	}
	if !IsPlain(a) || !IsPlain(b) {
		return strings.Compare(e.fold(a), e.fold(b))
	}
	for i := range min(len(a), len(b)) {
		if order := cmp.Compare(lower(a[i]), lower(b[i])); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a), len(b))
}

func (e *Env) compareBrands(a, b []byte) int {
	return strings.Compare(e.brands.get(a, brands.Key), e.brands.get(b, brands.Key))
}

func (e *Env) compareNumerals(a, b []byte) int {
	return cmp.Or(strings.Compare(e.numerals.get(a, PadNumbers), e.numerals.get(b, PadNumbers)), e.compareNames(a, b))
}

func (e *Env) compareValues(a, b []byte) int {
	size := func(text string) float64 {
		if IsNumber(text) {
			return number(text)
		}
		return math.Inf(1)
	}
	return cmp.Or(cmp.Compare(e.sizes.get(a, size), e.sizes.get(b, size)), e.compareNames(a, b))
}

// PadNumbers folds a text, and gives its runs of digits one width.
func PadNumbers(text string) string {
	const width = 20
	var padded strings.Builder
	for rest := names.Fold(text); rest != ""; {
		digits := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
		if digits > 0 {
			padded.WriteString(strings.Repeat("0", max(width-digits, 0)))
		}
		padded.WriteString(rest[:max(digits, 1)])
		rest = rest[max(digits, 1):]
	}
	return padded.String()
}

func lower(letter byte) byte {
	if 'A' <= letter && letter <= 'Z' {
		return letter + 'a' - 'A'
	}
	return letter
}

type span struct {
	first, last time.Time
	err         error
}

func (e *Env) compareMoments(a, b []byte) int {
	if len(a) == 0 || len(b) == 0 {
		return cmp.Compare(len(a), len(b))
	}
	switch left, right := e.span(a), e.span(b); {
	case left.last.Before(right.first):
		return -1
	case left.first.After(right.last):
		return 1
	default:
		return 0
	}
}

// span stops the statement at a text that is no date.
func (e *Env) span(text []byte) span {
	var moment time.Time
	if text[len(text)-1] == 'Z' && moment.UnmarshalText(text) == nil {
		return span{first: moment, last: moment}
	}
	found := e.spans.get(text, func(text string) (parsed span) {
		parsed.first, parsed.last, parsed.err = Span(text, e.Zone)
		return parsed
	})
	if found.err != nil {
		e.Stop(NotADate(string(text), found.err))
	}
	return found
}

// NotADate refuses a text that stands where a date must.
func NotADate(text string, why error) error {
	return refusal.Dates.New("The SQL takes %s for a date, but it %v.", jsonvalue.Quote(text), why).
		Then("Write a date as '2027-03-31', today() - 30 or quarter_start(-1), and a month as '2027-03'.")
}
