package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/richtext"
	"scalepad-mcp/internal/write/record"
)

// How much of one value the plan's text shows. Each is clipped by itself, so that a long one cannot hide the next.
const (
	shownCharacters = 400
	shownItems      = 10
)

// itemLine starts each object of a field's list.
const itemLine = "\n    - "

// hidden stands for a credential.
const hidden = "(hidden)"

// style writes values for people.
type style struct {
	currency string
	zone     *time.Location
	labels   map[string]string // users' emails and records' names, by id
	field    *schema.Schema    // of the argument that is shown, if that is known
	whole    bool              // for a spreadsheet's cell: nothing is clipped, and a lone text is not quoted
}

var isPlainReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\{\{step\d+\.[\w.]+\}\}$`) })

// show writes a value in quotes, so that it cannot pass for our own words.
func show(value any) string { return style{}.inner("", value) }

func (s style) value(name string, value any) string {
	if text, isText := value.(string); isText && s.whole {
		return s.text(text)
	}
	if items, _ := value.([]any); s.needsLines(items) {
		return itemLine + strings.Join(s.each(items), itemLine)
	}
	return s.inner(name, value)
}

// needsLines reports whether a list holds objects, which are shown one to a line. A key with one member is not such an object.
func (s style) needsLines(items []any) bool {
	return !s.whole && slices.ContainsFunc(items, func(item any) bool {
		object, _ := item.(map[string]any)
		return len(object) > 1
	})
}

// contrast words an old value and its new one, clipped so that their difference still shows.
// newCurrency is that of the new value, if the write gives one.
func (s style) contrast(name string, before, after any, newCurrency string) (was, is string) {
	var same string
	oldText, _ := before.(string)
	newText, _ := after.(string)
	oldItems, _ := before.([]any)
	newItems, _ := after.([]any)
	switch shared := sharedStart(s.text(oldText), s.text(newText)) - shownCharacters/10; {
	case s.whole:
	case shared > shownCharacters/2:
		same = fmt.Sprintf("%d characters as before, then ", shared)
		before, after = string([]rune(s.text(oldText))[shared:]), string([]rune(s.text(newText))[shared:])
	case min(len(oldItems), len(newItems)) > 0 && max(len(oldItems), len(newItems)) > shownItems:
		before = changedFirst(oldItems, newItems, record.Equal)
		after = changedFirst(newItems, oldItems, func(sent, held any) bool { return record.Equal(held, sent) })
	}
	was = same + s.value(name, before)
	s.currency = cmp.Or(newCurrency, s.currency)
	return was, same + s.value(name, after)
}

// sharedStart counts the characters with which both texts begin.
func sharedStart(a, b string) (n int) {
	for x, y := []rune(a), []rune(b); n < min(len(x), len(y)) && x[n] == y[n]; {
		n++
	}
	return n
}

// changedFirst moves to the front the items for which the other list has no equal.
func changedFirst(items, others []any, equal func(item, other any) bool) []any {
	var changed, kept []any
	byIdentity := map[string][]any{}
	for _, other := range others {
		byIdentity[record.Identity(other)] = append(byIdentity[record.Identity(other)], other)
	}
	for _, item := range items {
		if slices.ContainsFunc(byIdentity[record.Identity(item)], func(other any) bool { return equal(item, other) }) {
			kept = append(kept, item)
		} else {
			changed = append(changed, item)
		}
	}
	return append(changed, kept...)
}

func (s style) inner(name string, value any) string {
	switch value := value.(type) {
	case nil:
		return "(empty)"
	case schema.Deferred:
		if text := string(value); !isPlainReference().MatchString(text) { // it may hold a record's text too
			return s.inner(name, text)
		}
		return string(value)
	case string:
		text := s.text(value)
		if runes := []rune(text); len(runes) > shownCharacters && !s.whole {
			return fmt.Sprintf("%s… and %d more characters", plain(string(jsonvalue.Encode(string(runes[:shownCharacters])))), len(runes)-shownCharacters)
		}
		return plain(string(jsonvalue.Encode(text)))
	case json.Number:
		if strings.HasSuffix(name, "_subunits") {
			return s.money(value)
		}
		return string(value)
	case []any:
		return "[" + s.items(value) + "]"
	case map[string]any:
		if id, _ := value["id"].(string); len(value) == 1 && s.labels[id] != "" {
			return s.inner(name, id)
		}
		var fields []string
		for _, name := range slices.Sorted(maps.Keys(value)) {
			switch field := plain(label(name)) + ": " + s.inner(name, value[name]); {
			case value[name] == nil:
			case name == "name" || name == "label" || name == "title":
				fields = slices.Insert(fields, 0, field)
			default:
				fields = append(fields, field)
			}
		}
		return "{" + strings.Join(fields, ", ") + "}"
	default:
		return fmt.Sprint(value)
	}
}

func (s style) items(items []any) string { return strings.Join(s.each(items), ", ") }

func (s style) each(items []any) (shown []string) {
	for i, item := range items {
		if i == shownItems && !s.whole {
			shown = append(shown, fmt.Sprintf("… and %d more", len(items)-i))
			break
		}
		shown = append(shown, s.inner("", item))
	}
	return shown
}

// text gives rich text as Markdown, an id as its label, and a moment in the user's zone.
func (s style) text(text string) string {
	moment, err := time.Parse(time.RFC3339Nano, text)
	switch {
	case s.labels[text] != "":
		return s.labels[text]
	case err != nil || s.zone == nil:
		return richtext.Markdown(text)
	case s.isDay(moment):
		return moment.UTC().Format(time.DateOnly)
	default:
		return moment.In(s.zone).Format("2006-01-02 15:04 MST")
	}
}

// isDay reports whether a timestamp stands for a whole UTC day. It follows the tables, so that a plan shows the day that a query gave.
func (s style) isDay(moment time.Time) bool {
	switch {
	case s.field == nil:
		return false
	case s.field.Due:
		return schema.IsDayMarker(moment)
	default:
		return s.field.Format != schema.DateTime && (schema.IsDayMarker(moment) || moment.Equal(moment.Truncate(24*time.Hour)))
	}
}

// money writes minor units as major ones, such as "1,200.00 USD".
func (s style) money(minor json.Number) string {
	digits, negative := strings.CutPrefix(string(minor), "-")
	if strings.Trim(digits, "0123456789") != "" {
		return string(minor) + " in minor units"
	}
	places := record.Decimals(s.currency)
	digits = strings.Repeat("0", max(places+1-len(digits), 0)) + digits
	point := len(digits) - places
	amount := strings.TrimSuffix(digits[:point]+"."+digits[point:], ".")
	for at := point - 3; at > 0; at -= 3 {
		amount = amount[:at] + "," + amount[at:]
	}
	if negative {
		amount = "-" + amount
	}
	if s.currency == "" {
		return fmt.Sprintf("%s (%s in a currency without cents)", amount, minor)
	}
	return amount + " " + plain(s.currency)
}

// label drops the unit from the name of an amount, which is shown in major units.
func label(name string) string { return strings.TrimSuffix(name, "_subunits") }

// plain escapes invisible and control characters, such as a line break or a change of text direction.
func plain(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}

// list joins words as "a, b and c".
func list(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}

// count writes "1 goal" or "2 policies".
func count(n int, noun string) string {
	switch stem, endsInY := strings.CutSuffix(noun, "y"); {
	case n == 1:
	case endsInY:
		noun = stem + "ies"
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
