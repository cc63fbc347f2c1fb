package sheet

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"scalepad-mcp/internal/value/names"
	"scalepad-mcp/internal/value/spelling"
)

// headingWords are words that head columns. A cell made only of them is a heading, and not a client's or a person's name.
const headingWords = " account active address age agreement amount asset assignee billing board brand budget business category city client code comment " +
	"company computer contact contract cost count country currency customer date department description device display domain due e email end " +
	"first full group hardware host hostname id initiative ip item job key label last level licence license location machine mail make manufacturer " +
	"mobile model monthly mpn n name new no note number of old org organisation organization os owner part person phone price primary priority " +
	"product project qty quantity quarter region risk role s segment serial server service site sku sn start state status subject summary supplier " +
	"system tag task text ticket tier title total type unit user username value vendor version warranty zip "

func wordsOf(heading string) []string {
	return strings.FieldsFunc(names.Fold(heading), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) })
}

// isHeading recognises "Client name", "Companies" and "unit_price".
func isHeading(text string) bool {
	words := wordsOf(text)
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool {
		forms := []string{word, strings.TrimSuffix(word, "s"), strings.TrimSuffix(word, "es"), strings.Replace(word+" ", "ies ", "y", 1)}
		return !slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(headingWords, " "+form+" ") })
	})
}

// isSurelyHeader reports whether the row cannot be the first record of a list that has no header.
// It must have a usual heading that its column does not repeat, or a word above a column of figures and no figure of its own.
func (r row) isSurelyHeader(below []row) bool {
	const sampled = 50
	below = below[:min(len(below), sampled)]
	isValue := func(c cell) bool { return c.isFigure() || readBoolean(c).isValid() || strings.Contains(c.text, "@") }
	standsOut, values := false, r.count(isValue)
	for position, own := range r.cells {
		inColumn := func(fits func(cell) bool) (count int) {
			for _, next := range below {
				if fits(next.at(position)) {
					count++
				}
			}
			return count
		}
		if isPlaceholder(own.text) || isValue(own) || inColumn(func(c cell) bool { return c.text == own.text })*2 > len(below) {
			continue
		}
		if isHeading(own.text) && inColumn(func(c cell) bool { return isHeading(c.text) }) == 0 {
			return true
		}
		standsOut = standsOut || !isCode(own.text) && inColumn(isValue)*2 > inColumn(func(c cell) bool { return c.text != "" })
	}
	return standsOut && values == 0 || r.count(func(c cell) bool { return isHeading(c.text) }) == r.filled()
}

// columnName makes a heading an SQL name that is not taken yet.
func columnName(heading string, position int, taken []string) string {
	base := strings.Join(wordsOf(heading), "_")
	switch {
	case base == "":
		base = fmt.Sprintf("column_%d", position+1)
	case '0' <= base[0] && base[0] <= '9':
		base = "column_" + base
	}
	name := base
	for n := 2; slices.Contains(taken, name); n++ {
		name = fmt.Sprintf("%s_%d", base, n)
	}
	return name
}

// Meant returns the one column that a name stands for, or "". It takes the heading as the file has it,
// and the guesses of someone who has not seen the file: serial for "Serial No", and client_name for "Client".
func (t *Table) Meant(name string) string {
	bare := func(name string) string {
		name = spelling.Fold(name)
		for _, ending := range []string{"number", "num", "no", "nr", "name"} {
			if rest, found := strings.CutSuffix(name, ending); found && len(rest) > 2 {
				return rest
			}
		}
		if name == "sn" {
			return "serial"
		}
		return name
	}
	name = columnName(name, -1, nil)
	for _, key := range []func(string) string{spelling.Fold, bare} {
		found := slices.DeleteFunc(t.Names(), func(own string) bool { return key(own) != key(name) })
		if len(found) == 1 {
			return found[0]
		}
	}
	return ""
}
