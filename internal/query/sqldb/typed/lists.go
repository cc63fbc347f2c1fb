package typed

import (
	"slices"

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
				c.note("No row of %s has %s %s, which is only a part of %s.", from.table.Name, from.Name, quoted([]string{text}, 1), quoted(unlisted[at:at+1], 1))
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
