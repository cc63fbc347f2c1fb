package sheet

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unique"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"
	"golang.org/x/text/currency"
)

// numberFormat is what a cell's style says about its number.
type numberFormat struct {
	isDate    bool
	isTime    bool // a time of day or a duration, which is stored in days
	isPercent bool
	digits    int // it is padded with zeros to this many, as a postcode or a serial number is
	marks     unique.Handle[marks]
}

// marks are what a workbook shows beside a number. Every cell has room for them, so it holds only a handle.
type marks struct {
	currency string // a sign such as € or CA$, or a code such as CAD
	unit     string // any other text, such as GB or /mo
	hides    string // the part of a date that is not shown: "day" or "year"
}

func (c cell) shown() marks {
	if c.marks == (unique.Handle[marks]{}) {
		return marks{}
	}
	return c.marks.Value()
}

var currencyPatterns = lazyPatterns(
	`\[\$([^\]-]*)-?([^\]]*)\]`, // [$€-407] is the euro, and [$-409] only a language
	`[A-Z]*\p{Sc}`,
)

// letterSigns are currency signs made of letters. They count only in a format: in a cell, R 100 could be a model.
const letterSigns = " Kr R RM Rp Rs Kč Ft lei "

// currencyOf finds the currency in a format such as [$CAD] 0.00 or 0.00 "€". A code is more exact than a sign.
func currencyOf(code string) string {
	patterns, tagged := currencyPatterns(), ""
	for _, parts := range patterns[0].FindAllStringSubmatch(code, -1) {
		if tagged = cmp.Or(tagged, strings.TrimSpace(parts[1])); tagged == "$" {
			tagged = dollarOf(parts[2])
		}
	}
	code = strings.ReplaceAll(patterns[0].ReplaceAllString(code, " "), `\`, "")
	sign := patterns[1].FindString(strings.ReplaceAll(code, `"`, ""))
	for word := range strings.FieldsFuncSeq(code, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if isISOCode(word) || tagged == "" && (isCurrency(word) || sign == "" && isAmong(word, letterSigns)) {
			return word
		}
	}
	return cmp.Or(tagged, sign)
}

func isISOCode(word string) bool {
	unit, err := currency.ParseISO(word)
	return err == nil && unit.String() == word // ParseISO also takes lower case, as in "all"
}

// dollarOf spells the dollar of a locale, such as 1009, as people type it. The dollar of a locale not listed here keeps its tag.
// The US locale, 409, gives a bare $: Excel puts it on plain dollar cells whichever dollar the user means.
func dollarOf(locale string) string {
	switch locale = strings.ToUpper(strings.TrimLeft(locale, "0")); locale {
	case "", "409", "EN-US":
		return "$"
	case "1009", "C0C", "EN-CA", "FR-CA":
		return "CA$"
	case "C09", "EN-AU":
		return "A$"
	case "1409", "EN-NZ":
		return "NZ$"
	default:
		return "[$$-" + locale + "]"
	}
}

func (b *workbook) readStyles(part string) error {
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []format `xml:"numFmts>numFmt"`
		OfCell []format `xml:"cellXfs>xf"`
	}
	if err := b.decode(part, &styles); err != nil {
		return err
	}
	custom := map[int]numberFormat{}
	for _, next := range styles.Custom {
		custom[next.ID] = customFormat(next.Code)
	}
	for _, style := range styles.OfCell {
		format, isCustom := custom[style.ID]
		if !isCustom {
			format = builtInFormat(style.ID)
		}
		b.formats = append(b.formats, format)
	}
	return nil
}

// builtInFormat follows the numbering of ECMA-376. The dates from 27 on are East Asian ones.
func builtInFormat(id int) numberFormat {
	var mark unique.Handle[marks]
	if 5 <= id && id <= 8 || id == 42 || id == 44 { // Currency and Accounting, which show $ unless the workbook spells them out
		mark = unique.Make(marks{currency: "$"})
	}
	if hides := map[int]string{16: "year", 17: "day"}[id]; hides != "" { // d-mmm and mmm-yy
		mark = unique.Make(marks{hides: hides})
	}
	return numberFormat{
		marks:     mark,
		isDate:    14 <= id && id <= 17 || id == 22 || 27 <= id && id <= 36 || 50 <= id && id <= 58,
		isPercent: id == 9 || id == 10,
		isTime:    18 <= id && id <= 21 || 45 <= id && id <= 47,
	}
}

func customFormat(code string) (format numberFormat) {
	const longest = 255 // that Excel takes
	if len(code) > longest {
		return format
	}
	if strings.Trim(code, `0-\ `) == "" {
		format.digits = strings.Count(code, "0")
	}
	parser := nfp.NumberFormatParser()
	sections, shown := parser.Parse(code), marks{currency: currencyOf(code)}
	if len(sections) > 0 && !scaling()[0].MatchString(code) {
		shown.unit = unitOf(sections[0], shown.currency)
	}
	if shown != (marks{}) {
		format.marks = unique.Make(shown)
	}
	var showsDay, showsYear bool
	for _, section := range sections {
		for _, token := range section.Items {
			if token.TType == nfp.TokenTypeDateTimes {
				showsDay, showsYear = showsDay || strings.ContainsAny(token.TValue, "dD"), showsYear || strings.ContainsAny(token.TValue, "yY")
			}
			isClock := token.TType == nfp.TokenTypeDateTimes || token.TType == nfp.TokenTypeElapsedDateTimes
			format.isDate = format.isDate || isClock && (strings.ContainsAny(token.TValue, "dDyY") || len(token.TValue) > 2 && strings.EqualFold(token.TValue[:3], "mmm"))
			format.isPercent = format.isPercent || token.TType == nfp.TokenTypePercent
			format.isTime = format.isTime || isClock && strings.ContainsAny(token.TValue, "hHsS")
		}
	}
	switch {
	case !format.isDate:
	case !showsDay:
		format.marks = unique.Make(marks{hides: "day"})
	case !showsYear:
		format.marks = unique.Make(marks{hides: "year"})
	}
	return format
}

// scaling matches a format such as 0.0,,"M". Its text only undoes its commas, as the cell holds the whole number.
var scaling = lazyPatterns(`[0#],+(?:[^0#,]|$)`)

// unitOf returns the text that a format writes round a number, apart from its currency and from punctuation.
func unitOf(section nfp.Section, sign string) string {
	var text strings.Builder
	for _, token := range section.Items {
		if token.TType == nfp.TokenTypeLiteral {
			text.WriteString(token.TValue)
		}
	}
	unit := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Sc, r) {
			return -1
		}
		return r
	}, strings.Replace(text.String(), sign, "", 1))
	if !strings.ContainsFunc(unit, func(r rune) bool { return unicode.IsLetter(r) || r == '%' }) {
		return ""
	}
	return strings.Trim(unit, " \u00a0()-+.")
}

// spellUnits writes each number's unit into its cell if the column has several, so that 500 GB and 2 TB are text, as in a CSV file.
func (c *cellColumn) spellUnits() {
	isNumber := func(r row) bool { return r.at(c.position).plain && !isZero(r.at(c.position).text) }
	first := slices.IndexFunc(c.rows, func(r row) bool { return r.at(c.position).shown().unit != "" && isNumber(r) })
	if first < 0 {
		return
	}
	unit := c.cell(first).shown().unit
	if !slices.ContainsFunc(c.rows, func(r row) bool { return isNumber(r) && !strings.EqualFold(r.at(c.position).shown().unit, unit) }) {
		return
	}
	for i := range c.rows {
		if shown := c.cell(i).shown(); shown.unit != "" {
			c.rows[i].set(c.position, cell{text: shown.currency + c.cell(i).text + " " + shown.unit})
		}
	}
}

// cell gives a stored number the meaning that its format shows.
func (f numberFormat) cell(raw string, from1904 bool) cell {
	const lastDay, secondsPerDay, tooLong = 2_958_465, 24 * 60 * 60, 1e15 // the last day is 9999-12-31
	number, err := strconv.ParseFloat(strings.TrimSpace(raw), 64)
	switch {
	case err != nil:
		return cell{text: raw}
	case f.isDate && 1 <= number && number <= lastDay:
		when, _ := excelize.ExcelDateToTime(number, from1904) // it fails only below zero
		date := cell{text: strings.TrimSuffix(when.Round(time.Second).Format(time.DateTime), " 00:00:00"), plain: true}
		if (cell{marks: f.marks}).shown().hides != "" {
			date.marks = f.marks
		}
		return date
	case f.isTime && 0 <= number && number <= lastDay:
		seconds := int64(math.Round(number * secondsPerDay))
		return cell{text: strings.TrimSuffix(fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60), ":00")}
	case math.Abs(number) >= tooLong: // written out in full, it would pass for a code whose digits are all there
		return cell{text: strconv.FormatFloat(number, 'E', -1, 64), plain: true}
	}
	if len(raw) > exactDigits || !isPlainNumber(raw) { // a workbook stores 17 digits, of which 15 are meant: 0.1 + 0.2 is 0.3
		number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', exactDigits, 64), 64)
		raw = strconv.FormatFloat(number, 'f', -1, 64)
	} else if strings.Contains(raw, ".") {
		raw = withoutTrailingZeros(raw)
	}
	if number >= 0 && len(raw) < f.digits {
		raw = strings.Repeat("0", f.digits-len(raw)) + raw
	}
	return cell{text: raw, plain: true, marks: f.marks, isPercent: f.isPercent}
}
