package record

import (
	"bytes"
	"math/big"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/richtext"
)

// likeness is the result of a comparison. That of a list or an object is the lowest of its items'.
type likeness uint8

const (
	different likeness = iota
	unsure             // such as a user's id and an email address
	equal
)

// Equal reports whether a record surely holds the value that was sent, however ScalePad spells it.
func Equal(held, sent any) bool { return compare(held, sent) == equal }

// Same is Equal for two readings of a record, of which neither may hold more than the other.
func Same(a, b any) bool { return Equal(a, b) && Equal(b, a) }

// Unchanged is Same, except that it tells a text such as the code 5.10 from 5.1.
func Unchanged(now, before any) bool {
	text, _ := now.(string)
	if _, isNumber := schema.Digits(text); isNumber && text != "" {
		return before == text
	}
	return Same(now, before)
}

// Identical makes no allowance for spelling or order.
func Identical(a, b any) bool {
	return call.IsBlank(a) && call.IsBlank(b) || bytes.Equal(jsonvalue.Encode(a), jsonvalue.Encode(b))
}

// Differs reports whether a record surely holds another value than the one that was sent.
func Differs(held, sent any) bool { return compare(held, sent) == different }

// IsRounded reports whether held is the number that was sent, rounded to held's places. A half may go either way.
// It counts at least two places, as 170 in the place of 170.4 is more likely someone's edit.
func IsRounded(held, sent any) bool {
	heldNumber, sentNumber := Number(held), Number(sent)
	if heldNumber == nil || sentNumber == nil {
		return false
	}
	text, _ := schema.Text(held)
	_, fraction, _ := strings.Cut(text, ".")
	half, _ := new(big.Rat).SetString("0." + strings.Repeat("0", max(len(fraction), 2)) + "5")
	gap := heldNumber.Sub(heldNumber, sentNumber)
	return gap.Abs(gap).Cmp(half) <= 0
}

// Number returns the number that a value is or spells, or nil.
func Number(value any) *big.Rat {
	text, _ := schema.Text(value)
	digits, isNumber := schema.Digits(text)
	if !isNumber {
		return nil
	}
	number, _ := new(big.Rat).SetString(digits)
	return number
}

// IsBlank reports whether a value holds nothing. Rich text without words is blank too.
func IsBlank(value any) bool {
	if text, isText := value.(string); isText {
		value = richtext.Plain(text)
	}
	return call.IsBlank(value)
}

func compare(held, sent any) likeness {
	if heldBlank, sentBlank := IsBlank(held), IsBlank(sent); heldBlank || sentBlank {
		return likenessOf(heldBlank == sentBlank)
	}
	switch sent := sent.(type) {
	case []any:
		held, _ := held.([]any)
		return compareLists(held, sent)
	case map[string]any:
		held, _ := held.(map[string]any)
		return compareObjects(held, sent)
	}
	heldText, isScalar := schema.Text(held)
	sentText, _ := schema.Text(sent)
	if !isScalar {
		return unsure
	}
	return compareTexts(strings.TrimSpace(heldText), strings.TrimSpace(sentText))
}

func likenessOf(same bool) likeness {
	if same {
		return equal
	}
	return different
}

// compareObjects looks only at the fields that were sent, as ScalePad adds its own.
func compareObjects(held, sent map[string]any) likeness {
	isKey := len(held) == 1 && (held["id"] != nil || held["unique_key"] != nil)
	result := equal
	for name, value := range sent {
		switch _, has := held[name]; {
		case IsBlank(value):
		case !has && isKey:
			result = min(result, unsure)
		default:
			result = min(result, compare(held[name], value))
		}
	}
	return result
}

// compareLists ignores the order.
func compareLists(held, sent []any) likeness {
	if len(held) != len(sent) {
		return different
	}
	result, left := equal, slices.Clone(held)
	for _, item := range sent {
		at := slices.IndexFunc(left, func(other any) bool { return compare(other, item) == equal })
		if at < 0 {
			at, result = slices.IndexFunc(left, func(other any) bool { return compare(other, item) == unsure }), unsure
		}
		if at < 0 {
			return different
		}
		left[at] = left[0]
		left = left[1:]
	}
	return result
}

func compareTexts(held, sent string) likeness {
	if held == sent {
		return equal
	}
	if heldDigits, isNumber := schema.Digits(held); isNumber && strings.Contains(held+sent, ".") {
		sentDigits, _ := schema.Digits(sent)
		return likenessOf(heldDigits == sentDigits)
	}
	heldTime, heldErr := time.Parse(time.RFC3339Nano, held)
	sentTime, sentErr := time.Parse(time.RFC3339Nano, sent)
	switch {
	case heldErr == nil && sentErr == nil:
		return likenessOf(heldTime.Unix() == sentTime.Unix())
	case heldErr == nil:
		return likenessOf(heldTime.Format(time.DateOnly) == sent)
	case sentErr == nil:
		return likenessOf(sentTime.Format(time.DateOnly) == held)
	default:
		return likenessOf(richtext.Markdown(held) == richtext.Markdown(sent))
	}
}

// Identity names an item of a list, so that it is known again with other values: a line by its label, a key by its id.
func Identity(item any) string {
	if object, isObject := item.(map[string]any); isObject {
		for _, name := range []string{"label", "name", "title", "id"} {
			if text, has := schema.Text(object[name]); has {
				return text
			}
		}
	}
	if text, isScalar := schema.Text(item); isScalar {
		return text
	}
	return string(jsonvalue.Encode(item))
}

// Without returns the items of a list that another lacks. Items of one identity count one by one.
func Without(items, others []any) (missing []any) {
	held := map[string]int{}
	for _, other := range others {
		held[Identity(other)]++
	}
	for _, item := range items {
		if held[Identity(item)]--; held[Identity(item)] < 0 {
			missing = append(missing, item)
		}
	}
	return missing
}

// Items returns a list's items, or a lone value as one.
func Items(value any) []any {
	if items, isList := value.([]any); isList || value == nil {
		return items
	}
	return []any{value}
}
