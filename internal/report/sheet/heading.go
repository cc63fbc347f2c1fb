package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"scalepad-mcp/internal/value/names"
	"scalepad-mcp/internal/value/spelling"
)

// A cell that is made only of these words is a heading, and not a client's or a person's name.
const (
	// fieldWords name a field, and are hardly ever its value.
	fieldWords = " address age agreement amount asset assignee board brand budget category city client code company contact contract cost count country " +
		"currency customer date department device domain due email expiration expiry host hostname id initiative ip item key label licence license " +
		"location make manufacturer model mpn name number org organisation organization os part person price priority product qty quantity quarter " +
		"region role seat segment serial site sku sn state status subject supplier tag task team tenant ticket tier title type username value vendor version zip "
	// everydayWords also make up values, such as "Active", "Owner" and "New server".
	everydayWords = " account active billing business comment computer description display e end first full group hardware job last level logon machine mail " +
		"mobile monthly n new no note of old operating owner phone primary principal project risk s server service start summary system technician " +
		"text total unit user warranty workstation "
)

func wordsOf(heading string) []string {
	return strings.FieldsFunc(names.Fold(heading), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) })
}

var camelCase = lazyPatterns(`(\p{Ll}{2})(\p{Lu})`)

// headingWordsOf also splits "deviceName", and reads the sign in "Invoice #" as a word. In "Seats #" it stands for a count.
func headingWordsOf(heading string) []string {
	if rest, isNumber := strings.CutSuffix(heading, "#"); isNumber && rest != "" && !strings.HasSuffix(strings.TrimSpace(rest), "s") {
		heading = rest + " number"
	}
	return wordsOf(camelCase()[0].ReplaceAllString(heading, "$1 $2"))
}

// isAmong finds a word, or its singular, in a list that has a space on both sides of each.
func isAmong(word, list string) bool {
	forms := []string{word, strings.TrimSuffix(word, "s"), strings.TrimSuffix(word, "es"), strings.Replace(word+" ", "ies ", "y", 1)}
	return slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(list, " "+form+" ") })
}

// isHeading recognises "Client name", "Companies", "unit_price", "Practice ID" and "Serials to check".
func isHeading(text string) bool {
	words := headingWordsOf(text)
	if at := slices.Index(words, "to"); at > 0 && strings.HasSuffix(words[at-1], "s") {
		words = words[:at]
	}
	if len(words) == 2 && isAmong(words[1], " id name number date ") {
		return true
	}
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !isAmong(word, fieldWords) && !isAmong(word, everydayWords) })
}

// isFieldName recognises a heading that could not well be a value: "Status" is one, and "Active" is not.
func isFieldName(text string) bool {
	return isHeading(text) && slices.ContainsFunc(headingWordsOf(text), func(word string) bool { return isAmong(word, fieldWords) })
}

// isSurelyHeader reports whether the row cannot be the first record of a list that has no header.
// It must have the name of a field that its column does not repeat, or a word above a column of figures and no figure of its own.
func (r row) isSurelyHeader(below []row) bool {
	const sampled = 50
	below = below[:min(len(below), sampled)]
	isValue := func(c cell) bool { return c.isFigure() || isTruthWord(c.text) || strings.Contains(c.text, "@") }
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
		if isFieldName(own.text) && inColumn(func(c cell) bool { return isFieldName(c.text) }) == 0 {
			return true
		}
		standsOut = standsOut || !isCode(own.text) && inColumn(isValue)*2 > inColumn(func(c cell) bool { return c.text != "" })
	}
	return standsOut && values == 0 || r.count(func(c cell) bool { return isHeading(c.text) }) == r.filled()
}

// sqlName makes a heading an SQL name. It is empty for a heading with no letter or digit.
func sqlName(heading string) string {
	name := strings.Join(headingWordsOf(heading), "_")
	if name != "" && '0' <= name[0] && name[0] <= '9' {
		return "column_" + name
	}
	return name
}

// columnNames numbers all the headings that would share a name, such as "Price ($)" and "Price (€)", so that price picks neither.
func columnNames(header row, positions []int) []string {
	bases, uses := make([]string, len(positions)), map[string]int{}
	for i, position := range positions {
		bases[i] = cmp.Or(sqlName(header.at(position).text), fmt.Sprintf("column_%d", position+1))
		uses[bases[i]]++
	}
	named := slices.Clone(bases)
	for i, base := range bases {
		for n := 1; uses[base] > 1 && named[i] == base; n++ {
			if numbered := fmt.Sprintf("%s_%d", base, n); !slices.Contains(named, numbered) {
				named[i] = numbered
			}
		}
	}
	return named
}

// Meant returns the one column that a name stands for, or "". It takes the heading as the file has it,
// and the guesses of someone who has not seen the file: serial for "Serial No", and client_name for "Client" or "Customer".
// It never takes a thing's number for its name, or its name for its number.
func (t *Table) Meant(name string) string {
	name = spelling.Fold(sqlName(name))
	if same := slices.DeleteFunc(t.Names(), func(own string) bool { return spelling.Fold(own) != name }); len(same) == 1 {
		return same[0]
	}
	thing, isNumber := thingOf(name)
	alike := slices.DeleteFunc(t.Names(), func(own string) bool { other, _ := thingOf(spelling.Fold(own)); return other != thing })
	if len(alike) == 0 {
		return t.synonym(name)
	} else if len(alike) > 1 {
		return ""
	}
	if _, holdsNumber := thingOf(spelling.Fold(alike[0])); holdsNumber != isNumber {
		return ""
	}
	return alike[0]
}

// synonyms holds a line of headings for each thing that people call by several names. A column with a word that starts like one after the colon is a rival:
// beside "Shipping Cost", "Dealer Cost" is not the only cost.
const synonyms = `client client_name customer customer_name company company_name organization organisation: client customer compan organi account
email email_address work_email business_email: email mail
code item_code product_code: code sku part
cost our_cost dealer_cost new_cost: cost
title task to_do action_item: title task todo action subject name summary
due due_date due_on due_at due_by deadline: due deadline
end_date new_end_date expiry expiry_date expires warranty_end warranty_end_date warranty_ends_on warranty_expiry warranty_expiry_date: end expir warranty`

// synonym returns the column that has another of a folded name's headings, if no other column could be meant.
func (t *Table) synonym(name string) string {
	for line := range strings.Lines(synonyms) {
		headings, marks, _ := strings.Cut(line, ":")
		isHeading := func(name string) bool {
			_, isListed := spelling.Match(name, strings.Fields(headings))
			return isListed
		}
		if !isHeading(name) {
			continue
		}
		rivals := slices.DeleteFunc(t.Names(), func(own string) bool {
			return !slices.ContainsFunc(strings.Fields(marks), func(mark string) bool {
				return strings.HasPrefix(spelling.Fold(own), mark) || strings.Contains(own, "_"+mark)
			})
		})
		if len(rivals) == 1 && isHeading(rivals[0]) {
			return rivals[0]
		}
	}
	return ""
}

// thingOf returns what a folded name is about, and whether it stands for that thing's number rather than its name.
func thingOf(name string) (thing string, isNumber bool) {
	if name == "sn" {
		return "serial", true
	}
	for _, ending := range []string{"number", "num", "no", "nr", "name"} {
		if rest, found := strings.CutSuffix(name, ending); found && len(rest) > 2 {
			return rest, ending != "name"
		}
	}
	return name, slices.ContainsFunc(strings.Fields("serial tag phone mobile fax sku imei"), func(code string) bool { return strings.HasSuffix(name, code) })
}
