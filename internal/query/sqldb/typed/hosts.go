package typed

import (
	"slices"
	"strings"

	"scalepad-mcp/internal/query/sqldb/builtin"
	"scalepad-mcp/internal/value/names"
)

// Two host names match if they are equal, or if one is the other without its domain. So dc01 matches dc01.alder.local
// and dc01.birch.local, but those two differ. No collation can say that, so each kind of comparison spells it out.

func (m meaning) isHost() bool {
	return !m.isReworded && slices.ContainsFunc(m.madeOf, func(column *origin) bool { return column.Hosts })
}

func areHosts(a, b value) bool {
	return areLooseTexts(a, b) && (a.isHost() || b.isHost()) && (a.isReworded || b.isReworded || len(joinOrigins(a.madeOf, b.madeOf)) > 1 || a.madeOf == nil || b.madeOf == nil)
}

// hostsOf returns the folded names of a value's rows, by their name without a domain.
func (c *compiler) hostsOf(v value) map[string][]string {
	if found, isKnown := c.hosts[v.sql]; isKnown {
		return found
	}
	found := map[string][]string{}
	for _, text := range c.textsOf(v) {
		name := names.Fold(text)
		host := names.Host(name)
		if found[host] = append(found[host], name); v.isReworded && name != host { // the function may have cut the domain off
			found[host] = append(found[host], host)
		}
	}
	c.hosts[v.sql] = found
	return found
}

// twinsOf returns those of one host's names that match a name of it without being equal to it.
func twinsOf(name string, others []string) []string {
	twins := slices.DeleteFunc(slices.Clone(others), func(other string) bool { return other == name || names.DifferInDomain(name, other) })
	slices.Sort(twins)
	return slices.Compact(twins)
}

// hostSpellings returns a literal together with the column's other names that it matches. It is nil if there are none.
func (c *compiler) hostSpellings(column, literal value) (spellings []value) {
	if literal = withoutNoCase(column, literal); !literal.isString() || !areHosts(column, literal) {
		return nil
	}
	name := names.Fold(*literal.literal)
	twins := twinsOf(name, c.hostsOf(column)[names.Host(name)])
	if len(twins) == 0 {
		return nil
	}
	c.note("%s also matches %s.", quoted([]string{*literal.literal}, 1), quoted(twins, maxListedValues/10))
	for _, twin := range twins {
		spellings = append(spellings, textValue(twin))
	}
	return append(spellings, literal)
}

// matchByHost reports whether some names of two columns match without being equal, and says so in a note.
func (c *compiler) matchByHost(a, b value) bool {
	if !areHosts(a, b) {
		return false
	}
	ofA, ofB := c.hostsOf(a), c.hostsOf(b)
	for host := range ofA {
		hasTwins := func(ours, theirs []string) bool {
			bare := slices.IndexFunc(ours, func(name string) bool { return !strings.Contains(name, ".") })
			return bare >= 0 && len(twinsOf(ours[bare], theirs)) > 0
		}
		if hasTwins(ofA[host], ofB[host]) || hasTwins(ofB[host], ofA[host]) {
			c.note("Host names match with or without their domain.")
			return true
		}
	}
	return false
}

// hostForms returns the pairs of which one is equal if two host names match.
func hostForms(a, b value) [][2]value {
	wholeA, wholeB := apply(Text, "dns_name", a), apply(Text, "dns_name", b)
	return [][2]value{{wholeA, wholeB}, {apply(Text, "host_of", a), wholeB}, {wholeA, apply(Text, "host_of", b)}}
}

// equalHosts compiles a = b, if some host names match without being equal.
func (c *compiler) equalHosts(at place, a, b value) (value, bool) {
	if spellings := c.hostSpellings(a, b); spellings != nil {
		return derive(condition, "(%s COLLATE "+builtin.Names+" IN (%s))", a, value{sql: joinSQL(spellings)}), true
	}
	if b.isConstant() || !c.matchByHost(a, b) {
		return value{}, false
	}
	matches := booleanValue(false)
	for _, pair := range hostForms(a, b) {
		matches = or(matches, derive(condition, "(%s = %s)", pair[0], pair[1]))
	}
	return and(c.compare(at, "=", apply(Text, "host_of", a), apply(Text, "host_of", b)), matches), true // the first can use an index
}
