package typed

import (
	"slices"
	"strings"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/sqldb/refusal"
	"scalepad-mcp/internal/value/clients"
	"scalepad-mcp/internal/value/names"
	"scalepad-mcp/internal/value/spelling"
)

const maxListedValues = 30

// known returns the values that a column is known to hold, and whether it can hold no other.
func (c *compiler) known(from *origin) (values []string, complete bool) {
	if from.Names != nil {
		values, err := from.Names()
		if err != nil {
			c.fail(err)
		}
		return values, err == nil
	}
	return from.values(), from.Set == Closed || from.facts != nil && !from.facts.Many
}

func (from *origin) values() []string {
	values := slices.Clone(from.Values)
	if from.facts != nil {
		for _, seen := range from.facts.Values {
			if !slices.Contains(from.Values, seen) {
				values = append(values, seen)
			}
		}
	}
	return values
}

func (from *origin) isSet() bool { return from.Set != Any || from.Names != nil }

// listing is a sentence with a column's values, or empty if it has no set.
func (from *origin) listing() string {
	if from == nil || from.Set == Any {
		return ""
	}
	return " The values of " + from.Name + " are " + quoted(from.values(), maxListedValues) + "."
}

// explanation says what a column's values mean, or is empty.
func (from *origin) explanation() string {
	if from == nil || from.Meaning == "" {
		return ""
	}
	return " " + from.Name + ": " + from.Meaning
}

func quoted(values []string, most int) string {
	texts := make([]string, len(values))
	for i, text := range values {
		texts[i] = quoteText(fault.Clip(text, 80))
	}
	return list(texts, most)
}

// member returns the column's own spelling of the value that a literal means.
// If the column has a fixed set of values and the literal means none of them, it refuses.
func (c *compiler) member(op string, column, literal value) value {
	from, text, isAlone := column.origin, *literal.literal, literal.uncased != nil
	switch {
	case from == nil || text == "":
		return literal
	case isOrdering(op):
		if from.Set != Any && !from.altered && !slices.ContainsFunc(from.values(), isDigits) && (literal.isNumeric() || len(text) > 1) {
			return c.fail(refusal.Value.New("%s is text, so %s would go by the alphabet.", from.Name, op).Then("List the values that you mean with IN (…).%s", from.listing()))
		}
		return literal
	}
	if from.SnakeCase && from.Set == Any && !from.altered {
		text = underscored(strings.TrimSpace(text))
		literal = textValue(text)
	}
	values, complete := c.known(from)
	c.noteNewValues(from)
	c.noteSynonyms(from, names.Fold(text))
	if caution := from.Cautions[names.Fold(text)]; caution != "" {
		c.note("%s", caution)
	}
	for stage, matches := range matchers(text, from) {
		if stage > 0 && !complete && from.Set != Observed {
			break
		}
		switch found := slices.DeleteFunc(slices.Clone(values), func(known string) bool { return !matches(known) }); {
		case stage == 0 && len(found) > 0 && from.altered:
			return literal
		case stage == 0 && len(found) == 1:
			c.checkVariants(from, text, values, isAlone)
			return textValue(found[0])
		case stage == 0 && len(found) > 1:
			c.checkVariants(from, text, values, isAlone)
			literal.literal = nil // no one spelling can be passed on as a filter
			return literal
		case len(found) == 0 || !complete:
		case len(found) == 1 && (!from.altered || stage == 1):
			c.note("%s was read as %s.", quoted([]string{text}, 1), quoted(found, 1))
			c.checkVariants(from, found[0], values, isAlone)
			return textValue(found[0])
		case from.isSet() && !from.altered:
			return c.fail(refusal.Value.New("%s could be several values of %s.", quoted([]string{text}, 1), from.Name).Then("Choose from %s.", quoted(found, maxListedValues)))
		}
	}
	switch {
	case !complete || from.altered && (from.defaults == nil || slices.ContainsFunc(from.defaults, matchers(text, from)[0])):
	case from.HasUnlisted && flagFor(from, text) == "" && len(spelling.Nearest(text, values)) == 0 &&
		!slices.ContainsFunc(values, func(known string) bool { return among(wordsOf(known), wordsOf(names.Fold(text))) }):
		c.note("None of these rows of %s has %s %s.%s", from.table.Name, from.Name, quoted([]string{text}, 1), from.listing())
	case from.isSet() && (!from.altered || from.Set != Observed):
		return c.fail(unknownValue(from, text, values))
	case !from.altered && slices.ContainsFunc(values, holdsWords(text)): // os = 'Windows 10', where the rows have Windows 10 Pro
		holding := slices.DeleteFunc(slices.Clone(values), func(known string) bool { return !holdsWords(text)(known) })
		return c.fail(refusal.Value.New("%s, which is only a part of %s.", from.lacks(text), quoted(holding, maxListedValues/3)).
			Then("Write %s LIKE %s, or a whole value.", from.Name, quoted([]string{"%" + text + "%"}, 1)))
	case len(values) > 0:
		c.note("%s. %s", from.lacks(text), alternatives(text, values))
	}
	return literal
}

// lacks begins a sentence which says that the loaded rows do not have a value.
func (from *origin) lacks(text string) string {
	rows := from.table.Name
	if slices.ContainsFunc(from.table.FilteredBy, func(name string) bool { return name != from.Name }) {
		rows += " that meets the other conditions"
	}
	return "No row of " + rows + " has " + from.Name + " " + quoted([]string{text}, 1)
}

// noteSynonyms tells of values that mean much the same as the one that the SQL names, unless it names those too.
func (c *compiler) noteSynonyms(from *origin, text string) {
	if !slices.Contains(from.Synonyms, text) {
		return
	}
	if others := slices.DeleteFunc(slices.Clone(from.Synonyms), func(other string) bool {
		return other == text || slices.Contains(c.texts, other)
	}); len(others) > 0 {
		c.note("%s %s does not take in %s, which can mean the same. Name them all with IN, or use is_open.", from.Name, quoted([]string{text}, 1), quoted(others, maxListedValues))
	}
}

// checkVariants refuses an equality with free text that would miss what is likely the same thing, as 'Dell' misses 'Dell Inc.'.
// A value that only contains the text, as 'New York' does 'York', gets a note. Those that the statement names are allowed for.
func (c *compiler) checkVariants(from *origin, text string, values []string, isAlone bool) {
	if from.isSet() || isAlone {
		return
	}
	folded, key := from.key(text), clients.Key(text)
	var variants, others []string
	for _, known := range values {
		switch other := from.key(known); {
		case other == folded || slices.Contains(c.texts, other) || slices.Contains(c.texts, names.Fold(known)):
		case strings.HasPrefix(other, folded+" ") || strings.HasPrefix(other, folded+":") || clients.Key(known) == key && !strings.ContainsAny(key, "0123456789"):
			variants = append(variants, known)
		case among(other, folded):
			others = append(others, known)
		}
	}
	asked := quoted([]string{text}, 1)
	switch {
	case len(variants) > 0:
		c.fail(refusal.Value.New("%s = %s would miss %s.", from.Name, asked, quoted(variants, maxListedValues/3)).
			Then("List all that you mean with IN (…), or use LIKE. For that value alone, write %s COLLATE NOCASE.", asked))
	case len(others) > 0:
		c.note("%s = %s leaves out %s, which LIKE would find.", from.Name, asked, quoted(others, maxListedValues/6))
	}
}

// checkListed refuses to equate a column of lists with one name, if that would miss the rows that have it beside others.
func (c *compiler) checkListed(column, other value) {
	from := column.origin
	if from == nil || !from.Listed || from.facts == nil || column.role == exact || other.role == exact || other.typ != Text || other.origin != nil && other.origin.Listed {
		return
	}
	name, pattern := "", "'%' || the_name || '%'"
	if other.literal != nil {
		if name, pattern = names.Fold(*other.literal), quoted([]string{"%" + *other.literal + "%"}, 1); name == "" {
			return
		}
	}
	isMissed := func(known string) bool {
		known = names.Fold(known)
		return strings.Contains(known, ", ") && (name == "" || known != name && strings.Contains(", "+known+", ", ", "+name+", "))
	}
	if from.facts.Many || slices.ContainsFunc(from.facts.Values, isMissed) {
		c.fail(refusal.Value.New("%s can hold several names, so = or IN would miss the rows that have more than one.", from.Name).
			Then("Write %s LIKE %s. For rows with that name alone, add COLLATE BINARY to the comparison.", from.Name, pattern))
	}
}

func underscored(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '-' }), "_")
}

// noteNewValues names the values that rows hold beyond a column's set, as the SQL's author cannot have allowed for them.
func (c *compiler) noteNewValues(from *origin) {
	if from.Set != Observed || from.facts == nil {
		return
	}
	unlisted := slices.DeleteFunc(slices.Clone(from.facts.Values), func(seen string) bool {
		return slices.ContainsFunc(from.Values, func(known string) bool { return names.Fold(known) == names.Fold(seen) })
	})
	if len(unlisted) > 0 {
		c.note("Besides its listed values, %s.%s holds %s.", from.table.Name, from.Name, quoted(unlisted, maxListedValues/3))
	}
}

// matchers returns tests of whether a text means a value, from the strictest to the loosest.
func matchers(text string, from *origin) []func(known string) bool {
	folded := from.key(text)
	squeezed := squeeze(folded)
	ways := []func(string) bool{func(known string) bool { return from.key(known) == folded }}
	if strings.ContainsAny(folded, "0123456789") && !from.isSet() { // 1.10 is not 11.0, nor PC-1-12 PC-11-2
		return ways
	}
	ways = append(ways, func(known string) bool { return squeeze(names.Fold(known)) == squeezed })
	switch {
	case from.Names != nil:
		key, words := clients.Key(text), " "+wordsOf(folded)+" "
		ways = append(ways, func(known string) bool { return clients.Key(known) == key }, func(known string) bool { return strings.Contains(" "+wordsOf(names.Fold(known))+" ", words) })
	case from.Set != Any:
		ways = append(ways, func(known string) bool {
			known = squeeze(names.Fold(known))
			return known+"s" == squeezed || known == squeezed+"s"
		})
	}
	return ways
}

// holdsWords returns a test of whether a value has the text in it, as whole words.
func holdsWords(text string) func(known string) bool {
	words := names.Fold(text)
	return func(known string) bool { return among(names.Fold(known), words) }
}

func wordsOf(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" _-.,()", r) }), " ")
}

func squeeze(text string) string { return strings.ReplaceAll(wordsOf(text), " ", "") }

func alternatives(text string, values []string) string {
	near := spelling.Nearest(text, values)
	switch {
	case len(values) <= maxListedValues:
		return "The values are " + quoted(values, maxListedValues) + "."
	case len(near) > 0:
		return "The nearest are " + quoted(near, len(near)) + "."
	}
	return "The values include " + quoted(values, maxListedValues/3) + "."
}

func unknownValue(from *origin, text string, values []string) error {
	message := "%s.%s is never %s."
	if from.Set == Observed || from.Names != nil {
		message = "No row of %s has %s %s."
	}
	advice := alternatives(text, values)
	if flag := flagFor(from, text); flag != "" {
		advice = "Write WHERE " + flag + ". " + advice
	}
	return refusal.Value.New(message, from.table.Name, from.Name, quoted([]string{text}, 1)).Then("%s", advice)
}

// flagFor returns the boolean column that a value stands for, such as is_open for status = 'open'. It is empty if there is none.
func flagFor(from *origin, text string) string {
	for _, other := range from.table.Columns {
		if other.Type == Boolean && other.Name == "is_"+names.Fold(text) {
			return other.Name
		}
	}
	return ""
}
