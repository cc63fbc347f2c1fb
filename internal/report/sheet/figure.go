package sheet

import (
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/xuri/excelize/v2"

	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/dates"
)

// readings are the two ways in which countries would read a cell: a number with a decimal point and with a decimal comma,
// or a date with the month first and with the day first. A reading is empty where the text cannot be meant that way.
type readings [2]string

func (r readings) isValid() bool { return r != readings{} }

func (r readings) isAmbiguous() bool { return r[0] != "" && r[1] != "" && r[0] != r[1] }

// by returns the only reading, or else the one that the convention chooses.
func (r readings) by(inUse convention) string {
	if r[0] == "" || r[1] != "" && !inUse[0] {
		return r[1]
	}
	return r[0]
}

// figure is a cell read as a number or a date.
type figure struct {
	readings
	unit     string // a number's currency
	isAmount bool   // it has a fraction, a currency or a percent sign, as no code or model number would
}

const currencySigns = "$€£¥₹"

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// isPlainNumber recognises 12 and 12.5, which is how most cells are written.
func isPlainNumber(text string) bool {
	whole, fraction, hasPoint := strings.Cut(text, ".")
	return isDigits(whole) && (len(whole) == 1 || whole[0] != '0') && len(whole) <= exactDigits && (!hasPoint || isDigits(fraction))
}

// withoutTrailingZeros takes a number that has a decimal point.
func withoutTrailingZeros(number string) string {
	return strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
}

// readPlainNumber reads the usual cell without regular expressions. It declines 1.234, where the point could mark thousands.
func readPlainNumber(c cell) (read figure, isRead bool) {
	_, fraction, hasPoint := strings.Cut(c.text, ".")
	if !isPlainNumber(c.text) || len(fraction) == len("000") && !c.plain {
		return figure{}, false
	}
	read = figure{readings: readings{c.text, c.text}, isAmount: hasPoint}
	if hasPoint {
		read.readings = readings{withoutTrailingZeros(c.text)}
	}
	return read, true
}

// numberPatterns are compiled on first use, as most runs read no file.
var numberPatterns = lazyPatterns(
	`^(?:(\d+|[1-9]\d{0,2}(?:[, ']\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d*))?|()\.(\d+))([eE][+-]\d+|e\d+)?$`,
	`^(?:(\d+|[1-9]\d{0,2}(?:[. ']\d{3})+)(?:,(\d+))?|(),(\d+))([eE][+-]\d+)?$`,
	`^([^\d.,]*?) ?([\d.,](?:[\d.,' eE+-]*\d)?\.?) ?([^\d.,]*)$`,
)

// readNumber takes "1,234.50", "1.234,50 €", "($12)" and "15%". Digits with a leading zero, or more of them than a
// spreadsheet keeps, are a code and no number.
func readNumber(c cell) figure {
	const longest = 48
	if len(c.text) > longest {
		return figure{}
	}
	if !strings.ContainsAny(c.text, "0123456789") {
		return readAccountingZero(c.text)
	}
	read, isRead := readPlainNumber(c)
	if !isRead {
		read = readWrittenNumber(c)
	}
	if c.plain && read.isValid() {
		read.readings[1] = read.readings[0]
	}
	if sign := c.shown().currency; sign != "" {
		read.unit, read.isAmount = sign, true
	}
	return read
}

// readAccountingZero takes a dash beside a currency, as in "$ -", which is how the accounting format shows 0.
func readAccountingZero(text string) figure {
	for _, dash := range []string{"-", "–", "—"} {
		if before, after, found := strings.Cut(text, dash); found {
			if unit := strings.TrimSpace(before + after); unit != "" && isCurrency(unit) {
				return figure{readings: readings{"0", "0"}, unit: unit, isAmount: true}
			}
		}
	}
	return figure{}
}

func readWrittenNumber(c cell) figure {
	if _, err := netip.ParseAddr(c.text); err == nil { // the points of 192.168.100.200 mark no thousands
		return figure{}
	}
	const shortestPhone = 8
	if digits, hasPlus := strings.CutPrefix(strings.Map(dropping(" "), c.text), "+"); hasPlus && len(digits) >= shortestPhone && isDigits(digits) {
		return figure{} // a telephone number, which needs its plus
	}
	text := strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case r == '−' || r == '–':
			return '-'
		case r == '’':
			return '\''
		}
		return r
	}, c.text)
	patterns := numberPatterns()
	parts := patterns[2].FindStringSubmatch(text)
	if parts == nil {
		return figure{}
	}
	around := parts[1] + parts[3]
	read := figure{unit: strings.Map(dropping("()+-% "), around)}
	if !isCurrency(read.unit) || strings.Count(around, "-") > 1 || strings.Count(around, "(") != strings.Count(around, ")") {
		return figure{}
	}
	read.isAmount = read.unit != "" || strings.ContainsAny(text, ".,%")
	for i, pattern := range patterns[:2] {
		digits := pattern.FindStringSubmatch(parts[2])
		if digits == nil {
			continue
		}
		whole, fraction, exponent := strings.Map(dropping("., '"), digits[1]), digits[2]+digits[4], digits[5]
		if len(whole) > 1 && whole[0] == '0' || len(whole) > exactDigits {
			return figure{}
		}
		if strings.Contains(around, "%") && exponent == "" {
			exponent = "e-2"
		}
		number := "0" + whole + "." + fraction + "0" + exponent
		if strings.ContainsAny(around, "-(") {
			number = "-" + number
		}
		read.readings[i], _ = schema.Digits(number)
	}
	return read
}

func dropping(characters string) func(rune) rune {
	return func(r rune) rune {
		if strings.ContainsRune(characters, r) {
			return -1
		}
		return r
	}
}

// isCurrency takes no unit, a sign such as € or US$, and the codes of the currencies that MSPs bill in.
// Any three letters would make a model such as "TOP 500" an amount.
func isCurrency(unit string) bool {
	if sign := []rune(strings.TrimLeft(unit, "ACHKNRSUZ")); len(sign) == 1 && strings.ContainsRune(currencySigns, sign[0]) {
		return true
	}
	return unit == "" || slices.Contains(strings.Fields("USD CAD AUD NZD EUR GBP CHF JPY SEK NOK DKK PLN ZAR INR SGD kr zł"), unit)
}

var datePatterns = lazyPatterns(
	`^(.*?\d)(?:,| at| -)?[ T]+(\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?) ?([AaPp]\.?[Mm]\.?)?$`,
	`^(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d\d|\d{4})$`,
)

// readDate takes what dates.Parse does, and what spreadsheets write besides: 3/4/27, 15-Mar-27 and 3/4/2027 2:30 PM.
func readDate(c cell) figure {
	if len(c.text) < len("1/2/27") || !strings.ContainsAny(c.text, "0123456789") || strings.Trim(c.text, "0123456789") == "" {
		return figure{}
	}
	if parsed, isISO := dates.ParseLayouts(c.text, time.DateOnly, time.DateTime); isISO { // the usual forms, before the costly search
		reading := strings.TrimSuffix(parsed.Format("2006-01-02T15:04:05"), "T00:00:00")
		return figure{readings: readings{reading, reading}}
	}
	patterns := datePatterns()
	date, clock := strings.Join(strings.Fields(c.text), " "), "" // exports put a no-break space before PM
	if parts := patterns[0].FindStringSubmatch(date); parts != nil {
		parsed, isClock := dates.ParseLayouts(parts[2]+strings.ToUpper(strings.ReplaceAll(parts[3], ".", "")), "15:04", "15:04:05", "3:04PM", "3:04:05PM")
		if !isClock {
			return figure{}
		}
		date, clock = parts[1], parsed.Format("T15:04:05")
	}
	if parts := patterns[1].FindStringSubmatch(date); parts != nil {
		var read figure
		for i, order := range []string{"1/2/", "2/1/"} {
			if parsed, isDate := dates.ParseLayouts(strings.Join(parts[1:], "/"), order+"2006", order+"06"); isDate {
				read.readings[i] = parsed.Format(time.DateOnly) + clock
			}
		}
		if strings.Contains(date, ".") && len(parts[3]) == len("06") && len(parts[1]+parts[2]) < len("0102") {
			return figure{} // a version, such as 1.2.10
		}
		return read
	}
	parsed, precision, err := dates.Parse(date)
	if err != nil {
		var isDate bool
		if parsed, isDate = dates.ParseLayouts(date, "2-Jan-06", "2 Jan 06"); !isDate {
			return figure{}
		}
	}
	reading := parsed.Format(time.DateOnly) + clock
	switch precision {
	case dates.Instant:
		reading = parsed.Format(time.RFC3339Nano)
	case dates.LocalTime:
		reading = parsed.Format("2006-01-02T15:04:05")
	default:
	}
	return figure{readings: readings{reading, reading}}
}

// readDayNumber reads a spreadsheet's number for a day from 1970 to 2099. Its fraction is the time of day.
func readDayNumber(c cell) figure {
	number, err := strconv.ParseFloat(c.text, 64)
	if err != nil || !(25569 <= number && number < 73051) {
		return figure{}
	}
	when, _ := excelize.ExcelDateToTime(number, false) // it fails only below zero
	reading := when.Round(time.Second).Format("2006-01-02T15:04:05")
	return figure{readings: readings{reading, reading}}
}

func lazyPatterns(patterns ...string) func() []*regexp.Regexp {
	return sync.OnceValue(func() (compiled []*regexp.Regexp) {
		for _, pattern := range patterns {
			compiled = append(compiled, regexp.MustCompile(pattern))
		}
		return compiled
	})
}
