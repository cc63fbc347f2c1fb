package typed

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"scalepad-mcp/internal/value/names"
)

// listedIn returns the texts that a column can hold, if the statement itself lists them all, as VALUES ('a'), ('b') does.
func listedIn(options []value) (texts []string) {
	for _, option := range options {
		switch {
		case option.isString():
			texts = append(texts, *option.literal)
		case option.listed != nil:
			texts = append(texts, option.listed...)
		case option.typ != nothing:
			return nil
		}
	}
	return union(texts, nil)
}

// listedInArray returns the meaning of the items of a JSON array of texts that the statement spells out. It is nil for any other value.
func listedInArray(array value) *meaning {
	var texts []string
	if !array.isString() || json.Unmarshal([]byte(*array.literal), &texts) != nil || len(texts) == 0 {
		return nil
	}
	return &meaning{typ: Text, listed: union(texts, nil)}
}

// constantText works out lower('Acme'), 'Ac' || 'me' and the like, so that the text is checked as a literal is.
func constantText(operation string, args ...value) (value, bool) {
	var joined strings.Builder
	for _, part := range args {
		if !part.isString() {
			return value{}, false
		}
		joined.WriteString(*part.literal)
	}
	text := joined.String()
	switch isOne := len(args) == 1; {
	case operation == "||" || operation == "concat" && len(args) > 0:
		return textValue(text), true
	case operation == "trim" && isOne:
		return textValue(strings.Trim(text, " ")), true
	case operation == "lower" && isOne:
		return textValue(mapASCII(unicode.ToLower, text)), true
	case operation == "upper" && isOne:
		return textValue(mapASCII(unicode.ToUpper, text)), true
	}
	return value{}, false
}

// mapASCII leaves other letters alone, as SQLite's lower() and upper() do.
func mapASCII(change func(rune) rune, text string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return r
		}
		return change(r)
	}, text)
}

// members checks and corrects each text of a listed column that is compared with a table's, as member does for one literal.
// A name that is no client's gets only a note, since the question may be which of the names are clients.
func (c *compiler) members(column, listed value) value {
	from := column.origin
	known, complete := c.known(from)
	if !complete {
		return listed
	}
	unlisted := slices.DeleteFunc(slices.Clone(known), func(text string) bool { return slices.Contains(listed.listed, text) })
	var strangers []string
	corrections, parts := "", []value{listed}
	for _, text := range listed.listed {
		isKnown := slices.ContainsFunc(matchers(text, from), func(matches func(string) bool) bool { return slices.ContainsFunc(known, matches) })
		switch {
		case isKnown:
		case from.Names != nil:
			strangers = append(strangers, text)
			continue
		case !from.isSet(): // a lookup may have more entries than the rows need
			if at := slices.IndexFunc(unlisted, holdsWords(text)); at >= 0 {
				c.note("%s, which is only a part of %s.", from.lacks(text), quoted(unlisted[at:at+1], 1))
			}
			continue
		}
		if meant := c.member("=", column, textValue(text)); meant.literal != nil && names.Fold(*meant.literal) != names.Fold(text) {
			corrections, parts = corrections+" WHEN "+quoteText(text)+" THEN "+meant.sql, append(parts, meant)
		}
	}
	if strangers != nil {
		c.note("The list of clients has no %s. %s", quoted(strangers, maxListedValues/3), alternatives(strangers[0], known))
	}
	if corrections == "" {
		return listed
	}
	return combine(Text, "CASE "+listed.sql+corrections+" ELSE "+listed.sql+" END", parts...)
}

// lists reports whether one of the relation's columns lists all of these texts.
func (r *relation) lists(texts []string) bool {
	for position, column := range r.cores[0].outputs {
		if column.compiled != nil && holdsAll(listedIn(r.options(position)), texts) {
			return true
		}
	}
	return false
}

func holdsAll(list, texts []string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool {
		return !slices.ContainsFunc(list, func(listed string) bool { return names.Fold(listed) == names.Fold(text) })
	})
}
