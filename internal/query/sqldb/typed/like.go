package typed

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"scalepad-mcp/internal/query/sqldb/builtin"
	"scalepad-mcp/internal/query/sqldb/refusal"
	"scalepad-mcp/internal/value/names"
)

func (c *compiler) like(at place, expr *ast.LikeExpr) value {
	subject, pattern := c.expr(at, expr.X), c.operand(at, expr.Y)
	c.checkCorrelation(at, subject, pattern)
	if strings.EqualFold(expr.Op.Name, "LIKE") && (subject.isClient() || subject.isHost() || pattern.isClient() || pattern.isHost()) && pattern.madeOf != nil && !pattern.isReworded &&
		!slices.ContainsFunc(c.textsOf(pattern), func(text string) bool { return strings.Contains(text, "%") }) {
		return c.compare(at, "=", subject, pattern) // ILIKE on a column of whole names only asks to ignore their case
	}
	result := c.match(at, expr, subject, pattern)
	if subject.origin == nil || subject.origin.AlsoIn == "" || len(subject.refs) != 1 || subject.refs[0].item.table == nil {
		c.checkOtherWords(subject)
		return result
	}
	it := subject.refs[0].item
	at.hedged = true
	return or(result, derive(condition, "(%s IS TRUE)", c.match(at, expr, c.column(it, it.find(subject.origin.AlsoIn)), pattern)))
}

// checkOtherWords refuses a search that cannot reach a column's AlsoIn, as through a subquery or a function.
func (c *compiler) checkOtherWords(subject value) {
	for _, read := range subject.refs {
		if read.base == nil || read.base.item.table == nil {
			continue
		}
		table := read.base.item.table
		if column := table.Columns[read.base.column]; column.AlsoIn != "" && !strings.Contains(strings.ToLower(c.text), column.AlsoIn) {
			c.fail(refusal.Column.New("This would search only %s.%s, and the words may be in %s.", table.Name, column.Name, column.AlsoIn).Then("Search both."))
		}
	}
}

// match compiles a LIKE, GLOB or REGEXP of one value.
func (c *compiler) match(at place, expr *ast.LikeExpr, subject, pattern value) value {
	op := strings.ToUpper(expr.Op.Name)
	var escape value
	if expr.Escape != nil {
		escape = derive(Text, " ESCAPE %s", c.expr(at, expr.Escape))
	}
	subject = asWritten(c.shown(subject), pattern)
	if op != "LIKE" {
		result := combine(condition, "("+subject.sql+" "+op+" "+pattern.sql+escape.sql+")", subject, pattern, escape)
		c.checkMatch(result, pattern)
		return result
	}

	pattern = withoutNoCase(subject, pattern)
	var tests []test
	var alike []value
	if pattern.isString() && expr.Escape == nil {
		text := *pattern.literal
		_, class, _ := strings.Cut(text, "[")
		switch {
		case len(class) > 3 && class[1] == '-' && strings.Contains(class, "]") || strings.HasPrefix(class, "^"):
			return c.fail(refusal.Other.New("LIKE knows no [a-z].").Then("Write REGEXP, as in name REGEXP '^[a-c]'."))
		case strings.Contains(text, `\_`) || strings.Contains(text, `\%`):
			escape.sql = ` ESCAPE '\'`
		case !strings.ContainsAny(text, "%_") && (subject.typ == Text || subject.isTruth()):
			return c.compare(at, "=", subject, pattern)
		case subject.origin != nil && subject.origin.isSet() && !subject.origin.altered && len(text) <= builtin.MaxPatternBytes:
			subject, pattern, tests = c.likeMember(at, subject, pattern)
		case subject.origin != nil && subject.origin.SnakeCase:
			pattern = textValue(strings.NewReplacer(" ", "_", "-", "_").Replace(text)) // in a pattern, _ is any one character
			c.checkLabel(at, subject.origin, *pattern.literal)
		case subject.isBrand() && len(text) <= builtin.MaxPatternBytes:
			alike = likeOtherwise(subject.origin, text)
			c.checkPrefix(subject.origin, text, alike)
		case subject.origin != nil:
			c.checkPrefix(subject.origin, text, nil)
			c.checkSpacing(subject.origin, text)
		}
	}
	isUnchecked, sought := subject.origin == nil, pattern
	isAlike := derive(condition, "(%s COLLATE "+builtin.Names+" IN (%s))", subject, value{sql: joinSQL(alike)})
	if subject.typ != ID && (!subject.plain || !combine(Text, "", pattern).plain) {
		subject, pattern = apply(Text, "fold", subject), apply(Text, "fold", pattern)
	}
	result := combine(condition, "("+subject.sql+" LIKE "+pattern.sql+escape.sql+")", subject, pattern, escape)
	if isUnchecked {
		c.checkMatch(result, sought)
	}
	if alike != nil {
		return or(result, isAlike)
	}
	result.implies.tests = tests
	return result
}

// checkLabel lists the MSP's own labels if a pattern matches none of them, as '%QBR%' does not match business_review.
func (c *compiler) checkLabel(at place, from *origin, pattern string) {
	if values, complete := c.known(from); complete && !at.hedged && len(values) > 0 && len(pattern) <= builtin.MaxPatternBytes && !slices.ContainsFunc(values, likeMatcher(pattern)) {
		c.note("None of these rows of %s has a %s like %s. %s", from.table.Name, from.Name, quoted([]string{pattern}, 1), alternatives(strings.Trim(pattern, "%"), values))
	}
}

// checkPrefix notes the values that a pattern such as 'Windows 10%' misses only because other words come first.
func (c *compiler) checkPrefix(from *origin, pattern string, alike []value) {
	prefix, isPrefix := strings.CutSuffix(names.Fold(pattern), "%")
	if !isPrefix || strings.Contains(prefix, "%") || slices.Contains(c.texts, "%"+prefix+"%") {
		return
	}
	words := wordsOf(prefix)
	missed := slices.DeleteFunc(from.values(), func(known string) bool {
		isAlike := slices.ContainsFunc(alike, func(found value) bool { return *found.literal == known })
		known = wordsOf(names.Fold(known))
		return isAlike || strings.HasPrefix(known, words) || !among(known, words)
	})
	if len(missed) > 0 {
		c.note("%s does not match %s, which %s would.", quoted([]string{pattern}, 1), quoted(missed, maxListedValues/10), quoted([]string{"%" + pattern}, 1))
	}
}

// checkSpacing notes the values that a pattern such as '%SOC2%' misses only because their words are divided otherwise.
func (c *compiler) checkSpacing(from *origin, pattern string) {
	sought := squeeze(names.Fold(strings.Trim(pattern, "%")))
	if !strings.HasPrefix(pattern, "%") || !strings.HasSuffix(pattern, "%") || sought == "" || len(pattern) > builtin.MaxPatternBytes {
		return
	}
	matches := likeMatcher(pattern)
	missed := slices.DeleteFunc(from.values(), func(known string) bool {
		known = names.Fold(known)
		return !spells(strings.Fields(wordsOf(known)), sought) || matches(known) || c.isMatchedByAText(known)
	})
	if len(missed) > 0 {
		c.note("%s does not match %s, whose spaces or punctuation differ.", quoted([]string{pattern}, 1), quoted(missed, maxListedValues/10))
	}
}

// spells reports whether some words in a row, joined together, are the text.
func spells(words []string, text string) bool {
	for start := range words {
		rest := text
		for _, word := range words[start:] {
			var isNext bool
			if rest, isNext = strings.CutPrefix(rest, word); !isNext {
				break
			}
			if rest == "" {
				return true
			}
		}
	}
	return false
}

func (c *compiler) isMatchedByAText(known string) bool {
	return slices.ContainsFunc(c.texts, func(text string) bool { return len(text) <= builtin.MaxPatternBytes && likeMatcher(text)(known) })
}

// opposites returns one of the values together with its negation, such as active and inactive, or two empty texts.
func opposites(values []string) (word, opposite string) {
	for _, word := range values {
		for _, not := range []string{"not_", "in", "un"} {
			if slices.Contains(values, not+word) {
				return word, not + word
			}
		}
	}
	return "", ""
}

// namesElsewhere reports whether the statement has a text other than this pattern that matches a value, and so has allowed for it.
func (c *compiler) namesElsewhere(known, pattern string) bool {
	return slices.ContainsFunc(c.texts, func(other string) bool {
		return other != names.Fold(pattern) && len(other) <= builtin.MaxPatternBytes && likeMatcher(strings.ReplaceAll(other, " ", "_"))(known)
	})
}

// likeMember checks that a pattern matches some value of a set, and lists those that it does.
func (c *compiler) likeMember(at place, subject, pattern value) (_, _ value, tests []test) {
	from, text := subject.origin, *pattern.literal
	values, complete := c.known(from)
	if !complete {
		return subject, pattern, nil
	}
	matching := func(text string) (found []string) {
		matches := likeMatcher(text)
		return slices.DeleteFunc(slices.Clone(values), func(known string) bool { return !matches(names.Fold(known)) })
	}
	found := matching(text)
	if loose := strings.ReplaceAll(text, " ", "%"); len(found) == 0 && from.Names == nil && len(matching(loose)) == 1 {
		found, pattern = matching(loose), textValue(loose)
		c.note("%s was read as %s.", quoted([]string{text}, 1), quoted(found, 1))
	}
	switch word, opposite := opposites(found); {
	case from.Names == nil && opposite != "" && strings.Trim(text, "%_") != "" && !c.namesElsewhere(opposite, text):
		c.fail(refusal.Value.New("%s matches both %s and %s.", quoted([]string{text}, 1), quoteText(word), quoteText(opposite)).Then("List the values that you mean with IN (…).%s", from.listing()))
	case len(found) > 1 && from.Names != nil:
		c.note("%s matches %s.", quoted([]string{text}, 1), quoted(found, maxListedValues/6))
	case len(found) > 0:
	case at.hedged || from.HasUnlisted:
		c.note("No %s.%s is like %s. %s", from.table.Name, from.Name, quoted([]string{text}, 1), alternatives(strings.Trim(text, "%"), values))
	default:
		c.fail(refusal.Value.New("No %s.%s is like %s.", from.table.Name, from.Name, quoted([]string{text}, 1)).Then("%s", alternatives(strings.Trim(text, "%"), values)))
	}
	if from.Set == Observed {
		return subject, pattern, nil
	}
	for _, known := range found {
		if more := impliedBy("=", subject, textValue(known)).tests; tests == nil {
			tests = more
		} else {
			tests[0].Values = append(tests[0].Values, more[0].Values...)
		}
	}
	return subject, pattern, tests
}
