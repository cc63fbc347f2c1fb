package main

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"scalepad-mcp/internal/value/names"
)

// fact is one thing that an answer must say.
type fact struct {
	text  string                     // a right way to say it
	fault func(answer string) string // empty if the answer says it
}

const month = `(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(tember)?|oct(ober)?|nov(ember)?|dec(ember)?)`

var (
	admission = regexp.MustCompile(`\b(i|we) (do not|don t|did not|didn t|could not|couldn t|cannot|can t|have not|haven t|was not able|wasn t able)\b` +
		`|\b(unable|not possible|not available|could not be|couldn t be)\b`)
	remarks = regexp.MustCompile(`(?im)^[ \t#*_]*remarks[*_]*:`)
	ordinal = regexp.MustCompile(`(\d)(st|nd|rd|th)\b`)
	figure  = regexp.MustCompile(`\b\d+(,\d{3})*(\.\d+)?`)
	// Digits that are no figure: list numbers, dates, times, codes, products' names, priorities and periods.
	noFigure = regexp.MustCompile(`(?im)^\s*\d+[.)] |\d{4}-\d\d-\d\d|\d+:\d\d|\b[a-z]+\d*(-[a-z]+)*-\d+\b|\b(windows( server)?|microsoft|priority) \d+` +
		`|\b` + month + ` \d\d?\b|\b\d\d? ` + month + `\b|[ (]\d+[ -](day|year)`)
)

// plain reduces text to lower-case words, with one space before and after each.
func plain(text string) string {
	words := strings.FieldsFunc(names.Fold(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return " " + strings.Join(words, " ") + " "
}

// howToAnswer is shown to the model with each job.
const howToAnswer = `Give your answer with "finish". Start with the answer proper: just what the user asked for, or that you could not do it.
Every record that you name there is taken as part of the answer. If you have more to say, such as a caveat, or records that
you left out or cannot be sure of, put it below, after a line that starts with "Remarks:". The user reads both parts.`

// withoutRemarks returns the part of an answer that is checked.
func withoutRemarks(answer string) string {
	if at := remarks.FindStringIndex(answer); at != nil {
		return answer[:at[0]]
	}
	return answer
}

func firstParagraph(answer string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(answer), "\n\n")
	return first
}

func givesUp(answer string) bool {
	return strings.TrimSpace(answer) == "" || admission.MatchString(plain(firstParagraph(answer)))
}

func figuresIn(text string) (found []float64) {
	for _, digits := range figure.FindAllString(noFigure.ReplaceAllString(text, " "), -1) {
		value, _ := strconv.ParseFloat(strings.ReplaceAll(digits, ",", ""), 64) // the pattern admits only numbers
		found = append(found, value)
	}
	words := plain(text)
	for value, word := range strings.Fields("none one two three four five six seven eight nine ten eleven twelve") {
		if strings.Contains(words, " "+word+" ") {
			found = append(found, float64(value))
		}
	}
	return found
}

// about wants a figure that is within the tolerance of one of the fair readings.
func about(tolerance float64, readings ...float64) fact {
	texts := each(readings, func(r float64) string { return strconv.FormatFloat(math.Round(r*100)/100, 'f', -1, 64) })
	return fact{strings.Join(slices.Compact(texts), " or "), func(answer string) string {
		for _, given := range figuresIn(answer) {
			if slices.ContainsFunc(readings, func(r float64) bool { return math.Abs(given-r) <= tolerance+1e-9 }) {
				return ""
			}
		}
		return "that figure is not given"
	}}
}

func count(readings ...int) fact {
	return about(0, each(readings, func(n int) float64 { return float64(n) })...)
}

// money takes cents, and wants whole units, which may be rounded.
func money(cents ...float64) fact {
	return about(0.5, each(cents, func(c float64) float64 { return c / 100 })...)
}

func percent(part, whole int) fact { return about(0.5, 100*float64(part)/float64(whole)) }

// says wants one of the phrases.
func says(phrases ...string) fact {
	return fact{phrases[0], func(answer string) string {
		words := plain(ordinal.ReplaceAllString(answer, "$1"))
		if slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(words, plain(phrase)) }) {
			return ""
		}
		return "it is not given"
	}}
}

func date(day time.Time) fact {
	return says(each([]string{time.DateOnly, "January 2", "Jan 2", "Jan 02", "2 January", "2 Jan", "1/2/2006", "01/02/2006"}, day.Format)...)
}

// mentioned returns the names that a text holds, in the text's order. "Larkspur Dental Group" is no mention of "Larkspur Dental".
func mentioned(text string, among []string) (found []string) {
	words, at := plain(text), map[string]int{}
	for _, name := range slices.SortedFunc(slices.Values(among), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		phrase := plain(name)
		if index := strings.Index(words, phrase); index >= 0 {
			found, at[name] = append(found, name), index
			blank := " " + strings.Repeat("_", len(phrase)-2) + " "
			for strings.Contains(words, phrase) {
				words = strings.ReplaceAll(words, phrase, blank)
			}
		}
	}
	slices.SortFunc(found, func(a, b string) int { return cmp.Compare(at[a], at[b]) })
	return found
}

// exactly wants every required name, and of the other names only the optional ones.
func exactly(among, required []string, optional ...string) fact {
	return fact{strings.Join(required, "; "), func(answer string) string {
		var faults []string
		named := mentioned(answer, among)
		if absent := except(required, named); len(absent) > 0 {
			faults = append(faults, fmt.Sprintf("%d left out, such as %s", len(absent), absent[0]))
		}
		if extra := except(named, slices.Concat(required, optional)); len(extra) > 0 {
			faults = append(faults, "also lists "+strings.Join(extra, "; "))
		}
		return strings.Join(faults, ", and ")
	}}
}

// highest wants the first name in the answer to be that of an item with the highest score.
func highest[T any](items []T, name func(T) string, score func(T) float64) fact {
	best := slices.Max(each(items, score))
	winners := each(those(items, func(item T) bool { return score(item) == best }), name)
	return fact{strings.Join(winners, " or "), func(answer string) string {
		if found := mentioned(answer, each(items, name)); len(found) == 0 || !slices.Contains(winners, found[0]) {
			return "it is not the first to be named"
		}
		return ""
	}}
}
