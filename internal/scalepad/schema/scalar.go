package schema

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"scalepad-mcp/internal/value/dates"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/richtext"
	"scalepad-mcp/internal/value/spelling"
)

// maxDigits bounds a number's length and exponent, so that 1e999999999 is never written out.
const maxDigits = 64

// Text returns a string, number or boolean as it goes into a URL, with numbers in plain digits.
func Text(value any) (string, bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case Deferred:
		return string(value), true
	case bool:
		return strconv.FormatBool(value), true
	case json.Number:
		if !strings.ContainsAny(string(value), "eE") {
			return string(value), true
		}
		return Digits(string(value))
	case int, int64, float64:
		return Digits(fmt.Sprint(value))
	default:
		return "", false
	}
}

// Texts returns a checked array's items, or a lone value, as they go into a URL.
func Texts(value any) []string {
	items, isArray := value.([]any)
	if !isArray {
		items = []any{value}
	}
	var texts []string
	for _, item := range items {
		if text, ok := Text(item); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// Digits rewrites a decimal number without exponent or needless zeros, and never through a float.
func Digits(text string) (string, bool) {
	if _, err := strconv.ParseInt(text, 10, 64); err == nil && text[0] >= '1' {
		return text, true
	}
	_, exponent, hasExponent := strings.Cut(strings.ToLower(text), "e")
	power, err := strconv.Atoi(exponent)
	if len(text) > maxDigits || strings.TrimLeft(text, "0123456789+-.eE") != "" ||
		hasExponent && (err != nil || max(power, -power) > maxDigits) {
		return "", false
	}
	number, ok := new(big.Rat).SetString(text)
	if !ok {
		return "", false
	}
	places, _ := number.FloatPrec()
	digits := number.FloatString(places)
	return digits, len(digits) <= maxDigits
}

func (s *Schema) number(value any) (any, error) {
	text, _ := Text(value)
	digits, ok := Digits(strings.TrimSpace(text))
	switch {
	case !ok:
		return nil, errors.New("is not a number; write digits, with a point before any fraction")
	case s.Type == Integer && strings.Contains(digits, "."):
		return nil, errors.New("is not a whole number")
	}
	size, _ := strconv.ParseFloat(digits, 64) // only compared; the digits are what is sent
	switch {
	case s.Minimum != nil && size < *s.Minimum:
		return nil, fmt.Errorf("is below the minimum of %v", *s.Minimum)
	case s.Maximum != nil && size > *s.Maximum:
		return nil, fmt.Errorf("is above the maximum of %v", *s.Maximum)
	}
	return json.Number(digits), nil
}

func boolean(value any) (any, error) {
	text, _ := Text(value)
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "1":
		return true, nil
	case "false", "no", "0":
		return false, nil
	default:
		return nil, errors.New("is neither true nor false")
	}
}

func (s *Schema) text(value any, zone Zone) (any, error) {
	text, ok := Text(value)
	switch value := value.(type) {
	case json.Number:
		if s.Format == ID {
			text, ok = Digits(text)
		}
	case []any:
		text, ok = joinList(value)
		ok = ok && s.Format == List
	case map[string]any:
		text, ok = string(jsonvalue.Encode(value)), s.Format == RichText
	}
	if !ok {
		return nil, errors.New("is not a string")
	}
	if s.Synonyms != nil {
		text = cmp.Or(s.Synonyms[spelling.Fold(text)], text)
	}
	if len(s.Enum) > 0 {
		return s.choice(text)
	}
	given := text
	text, err := s.formatted(given, zone)
	if s.Due {
		text = onGivenDay(given, text)
	}
	switch length := utf8.RuneCountInString(text); {
	case err != nil:
		return nil, err
	case length < s.MinLength:
		return nil, fmt.Errorf("is shorter than %d characters", s.MinLength)
	case s.MaxLength > 0 && length > s.MaxLength:
		return nil, fmt.Errorf("has %d characters; the limit is %d", length, s.MaxLength)
	}
	return text, nil
}

func joinList(items []any) (string, bool) {
	texts := make([]string, len(items))
	for i, item := range items {
		var ok bool
		if texts[i], ok = Text(item); !ok {
			return "", false
		}
	}
	return strings.Join(texts, ","), true
}

func (s *Schema) choice(text string) (any, error) {
	if match, ok := spelling.Match(text, s.Enum); ok {
		return match, nil
	}
	// The nearest spelling can mean the opposite, as ACTIVE does for inactive, so a short list is given whole.
	if len(s.Enum) <= 2*spelling.MaxChoices {
		return nil, fmt.Errorf("is not a valid value; use one of %s", strings.Join(s.Enum, ", "))
	}
	return nil, fmt.Errorf("is not a valid value; %s", spelling.Suggest(text, s.Enum))
}

func (s *Schema) formatted(text string, zone Zone) (string, error) {
	switch s.Format {
	case Date:
		moment, _, err := dates.Parse(text)
		return moment.Format(time.DateOnly), err
	case DateTime, Until, Day:
		return s.timestamp(text, zone)
	case Moment:
		return moment(text, zone)
	case ID:
		return strings.TrimSpace(text), nil
	case UUID:
		id, err := uuid.Parse(strings.TrimSpace(text))
		if err != nil {
			return "", errors.New("is not a UUID")
		}
		return id.String(), nil
	case List:
		return tidyList(text), nil
	case RichText:
		return richtext.Document(text)
	default:
		return text, nil
	}
}

// timestamp reads a date, or a time without a zone, in the caller's zone. A date is its day's start, or for Until its end.
func (s *Schema) timestamp(text string, zone Zone) (string, error) {
	moment, precision, err := dates.Parse(text)
	if day := dates.DayOf(moment); s.Format == Day && !day.Equal(dates.DayOf(moment.UTC())) {
		moment = day // ScalePad takes the day in UTC, which would turn midnight in Sydney into the day before
	}
	if err != nil || precision == dates.Instant {
		return moment.Format(time.RFC3339Nano), err
	}
	moment = dates.In(moment, s.ZoneOf(zone)())
	if precision == dates.Day && s.Format == Until {
		moment = dates.EndOfDay(moment)
	}
	return moment.UTC().Format(time.RFC3339Nano), nil
}

// IsDayMarker reports whether a moment is written as 00:00:00 or 23:59:59 UTC. In a due date these stand for the UTC day, in any time zone.
func IsDayMarker(moment time.Time) bool {
	_, offset := moment.Zone()
	clock := moment.Format(time.TimeOnly)
	return offset == 0 && (clock == "00:00:00" || clock == "23:59:59")
}

// onGivenDay keeps a due date on the day that the caller wrote. 17:00 in Los Angeles can be midnight UTC,
// which would be read back as the next day, so such a time is moved by one second.
func onGivenDay(given, formatted string) string {
	moment, err := time.Parse(time.RFC3339Nano, formatted)
	if moment = moment.UTC(); err != nil || !IsDayMarker(moment) {
		return formatted
	}
	switch written, _, _ := dates.Parse(given); {
	case dates.DayOf(written).Equal(dates.DayOf(moment)):
	case moment.Hour() == 0:
		moment = moment.Add(time.Second)
	default:
		moment = moment.Add(-time.Second)
	}
	return moment.Format(time.RFC3339Nano)
}

// moment rewrites a date or timestamp as ISO 8601. It refuses an ambiguous one, and leaves other text for ScalePad to judge.
func moment(text string, zone Zone) (string, error) {
	switch parsed, precision, err := dates.Parse(text); {
	case errors.Is(err, dates.ErrAmbiguous):
		return "", err
	case precision == dates.Day, precision == dates.LocalTime && parsed.Equal(parsed.Truncate(24*time.Hour)):
		return parsed.Format(time.DateOnly), nil // a midnight with no zone is how programs write a day
	case precision == dates.LocalTime:
		return dates.In(parsed, zone()).Format(time.RFC3339Nano), nil
	case precision == dates.Instant:
		return parsed.Format(time.RFC3339Nano), nil
	default:
		return text, nil
	}
}

// tidyList drops a list's empty items and the spaces round its commas. It also takes a JSON array as text.
func tidyList(text string) string {
	if items, ok := jsonvalue.Embedded(text).([]any); ok {
		if joined, ok := joinList(items); ok {
			text = joined
		}
	}
	names := strings.Split(text, ",")
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
	}
	return strings.Join(slices.DeleteFunc(names, func(name string) bool { return name == "" }), ",")
}
