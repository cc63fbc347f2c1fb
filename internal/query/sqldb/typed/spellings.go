package typed

import (
	"maps"
	"slices"

	"scalepad-mcp/internal/value/clients"
	"scalepad-mcp/internal/value/names"
)

// alignSpellings lets a client or a host equal its other spellings, such as those in a user's own list.
func (c *compiler) alignSpellings(a, b value) (_, _ value) {
	switch {
	case a.typ != Text || b.typ != Text || a.role == exact || b.role == exact:
	case a.isClient() && !b.isClient():
		b = c.asClient(b, a.origin)
	case b.isClient() && !a.isClient():
		a = c.asClient(a, b.origin)
	case (a.isHost() || b.isHost()) && (a.origin == nil || b.origin == nil || a.origin.Column != b.origin.Column):
		return c.alignHosts(a, b)
	}
	return a, b
}

func (m meaning) isClient() bool { return m.origin != nil && m.origin.Names != nil }

func (m meaning) isHost() bool { return m.origin != nil && m.origin.Hosts }

// textsOf returns all the texts that a value can be, or nil if they are not known.
func (c *compiler) textsOf(v value) []string {
	switch {
	case v.isString():
		return c.texts // so that one replacement serves a whole IN (…)
	case v.listed != nil:
		return v.listed
	case v.origin == nil || v.origin.facts == nil:
		return nil
	case !v.origin.facts.Many:
		return v.origin.facts.Values
	}
	found, err := c.Texts(v.origin.table.Name, v.origin.Name)
	if err != nil {
		c.fail(err)
	}
	return found
}

// replaced returns a value in which each text that has a replacement is swapped for it.
func (c *compiler) replaced(typ Type, v value, name string, replacements map[string]string) value {
	c.program.Replacements[name] = replacements
	return apply(typ, "replaced", v, textValue(name))
}

// respell swaps the names that have a replacement, which is listed by their folded form.
func (c *compiler) respell(v value, replacements map[string]string) value {
	if len(replacements) == 0 || v.role == respelt {
		return v
	}
	result := c.replaced(Text, apply(Text, "fold", v), c.newName(), replacements).as(respelt)
	result.origin = v.origin
	return result
}

// asClient reads "Acme, Inc." in a column as the client Acme, by the rule that matches clients across products.
// The names that fit no client get a note, since a join would drop their rows unseen.
func (c *compiler) asClient(v value, client *origin) value {
	if v.origin == nil || v.listed != nil { // member and members check what the statement spells out
		return v
	}
	known, _ := c.known(client)
	isKnown, byKey := map[string]bool{}, map[string][]string{}
	for _, name := range known {
		isKnown[names.Fold(name)], byKey[clients.Key(name)] = true, append(byKey[clients.Key(name)], name)
	}
	var corrected, strangers []string
	replacements := map[string]string{}
	for _, text := range c.textsOf(v) {
		switch meant := byKey[clients.Key(text)]; {
		case isKnown[names.Fold(text)]:
		case len(meant) == 1:
			corrected, replacements[names.Fold(text)] = append(corrected, text), meant[0]
		default:
			strangers = append(strangers, text)
		}
	}
	if corrected != nil {
		c.note("Matched to a client, apart from punctuation or a suffix such as LLC: %s.", quoted(corrected, maxListedValues/6))
	}
	if strangers != nil {
		c.note("%s.%s has names that match no client: %s.%s", v.origin.table.Name, v.origin.Name, quoted(strangers, maxListedValues/3), likelyClients(strangers, known))
	}
	return c.respell(v, replacements)
}

// likelyClients says which clients the first few names are a part of.
func likelyClients(strangers, known []string) (sentences string) {
	for _, text := range strangers[:min(len(strangers), maxListedValues/3)] {
		holdsText := holdsWords(text)
		if found := slices.DeleteFunc(slices.Clone(known), func(name string) bool { return !holdsText(name) }); len(found) > 0 {
			sentences += " " + quoted([]string{text}, 1) + " could be " + quoted(found, maxListedValues/10) + "."
		}
	}
	return sentences
}

// alignHosts takes the domain off a name if the other side has the name only without it. Names with different domains still differ.
func (c *compiler) alignHosts(a, b value) (_, _ value) {
	ofA, ofB := c.textsOf(a), c.textsOf(b)
	if b.isString() {
		if bare, found := bareHosts([]string{*b.literal}, ofA)[names.Fold(*b.literal)]; found {
			c.note("%s was read without its domain.", quoted([]string{*b.literal}, 1))
			b = textValue(bare)
		}
	} else {
		b = c.respell(b, bareHosts(ofB, ofA))
	}
	return c.respell(a, bareHosts(ofA, ofB)), b
}

// bareHosts returns, for each host that the others name only without its domain, that shorter name.
func bareHosts(hosts, others []string) map[string]string {
	found := map[string]string{}
	for _, host := range hosts {
		if folded := names.Fold(host); names.Host(folded) != folded {
			found[folded] = names.Host(folded)
		}
	}
	if len(found) == 0 {
		return nil
	}
	isNamed := make(map[string]bool, len(others))
	for _, other := range others {
		isNamed[names.Fold(other)] = true
	}
	maps.DeleteFunc(found, func(full, bare string) bool { return isNamed[full] || !isNamed[bare] })
	return found
}
