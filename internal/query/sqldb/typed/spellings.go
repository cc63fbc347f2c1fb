package typed

import (
	"slices"
	"strings"

	"scalepad-mcp/internal/query/sqldb/refusal"
	"scalepad-mcp/internal/value/clients"
	"scalepad-mcp/internal/value/names"
)

// alignClientNames lets a client equal its other spellings, such as those in a user's own list.
func (c *compiler) alignClientNames(a, b value) (_, _ value) {
	switch {
	case !areLooseTexts(a, b):
	case a.isClient() && !b.isClient():
		b = c.asClient(b, a.origin)
	case b.isClient() && !a.isClient():
		a = c.asClient(a, b.origin)
	}
	return a, b
}

func areLooseTexts(a, b value) bool {
	return a.typ == Text && b.typ == Text && a.role != exact && b.role != exact
}

func (m meaning) isClient() bool { return m.origin != nil && m.origin.Names != nil }

// checkCompound refuses an EXCEPT or INTERSECT whose sides spell a client or a host differently, as those compare text as it is.
func (c *compiler) checkCompound(r *relation) {
	for i, op := range r.ops {
		if op.Op == "UNION" || len(r.cores) <= i+1 {
			continue
		}
		for position := range r.columns {
			options := r.options(position)
			left, right := options[0], options[i+1]
			c.noteFillers(left, right)
			c.noteNearMatches(left, right)
			c.noteNearMatches(right, left)
			c.pair(left, right, false)
			if op.Op == "EXCEPT" {
				c.seekIn(right)
			}
			if a, b := c.alignClientNames(left, right); a.sql != left.sql || b.sql != right.sql || c.matchByHost(left, right) {
				c.fail(refusal.Value.New("%s would not match the names that its two sides spell differently.", op.Op).
					Then("Write WHERE name IN (SELECT …) or NOT IN, which match them."))
			}
		}
	}
}

// textsOf returns the texts from which a value's rows are made, or nil if they are not known.
func (c *compiler) textsOf(v value) (found []string) {
	switch {
	case v.isString():
		return []string{*v.literal}
	case v.listed != nil:
		return v.listed
	}
	for _, column := range v.madeOf {
		found = append(found, c.textsIn(column)...)
	}
	return found
}

func (c *compiler) textsIn(column *origin) []string {
	found, err := c.Texts(column.table.Name, column.Name)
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

// asClient reads "Acme, Inc." in a column as the client Acme, by the rule that matches clients across products.
// The names that fit no client get a note, since a join would drop their rows unseen.
func (c *compiler) asClient(v value, client *origin) value {
	if v.madeOf == nil || v.listed != nil { // member and members check what the statement spells out
		return v
	}
	known, _ := c.known(client)
	isKnown, byKey := map[string]bool{}, map[string][]string{}
	for _, name := range known {
		isKnown[names.Fold(name)], byKey[clients.Key(name)] = true, append(byKey[clients.Key(name)], name)
	}
	var corrected []string
	replacements := map[string]string{}
	for _, column := range v.madeOf {
		if column.Names != nil {
			continue
		}
		var strangers []string
		for _, text := range slices.Compact(slices.Sorted(slices.Values(c.textsIn(column)))) {
			switch meant := byKey[clients.Key(text)]; {
			case isKnown[names.Fold(text)]:
			case len(meant) == 1:
				corrected, replacements[names.Fold(text)] = append(corrected, text), meant[0]
			default:
				strangers = append(strangers, text)
			}
		}
		if strangers != nil {
			c.note("%s.%s has names that, as written, match no client: %s.%s", column.table.Name, column.Name, quoted(strangers, maxListedValues/3), likelyClients(strangers, known))
		}
	}
	if corrected == nil {
		return v
	}
	c.note("Matched to a client, apart from punctuation or a suffix such as LLC: %s.", quoted(corrected, maxListedValues/6))
	return c.replaced(Text, apply(Text, "fold", v), c.newName(), replacements)
}

// noteSplitClients tells of a source's column of clients that a GROUP BY or DISTINCT would split, as it has both "Acme" and "Acme, LLC",
// or "Acme:Cabling", which is how QuickBooks writes a customer's job.
func (c *compiler) noteSplitClients(key value) {
	if len(key.madeOf) != 1 || key.isReworded {
		return
	}
	column := key.madeOf[0]
	if column.Names != nil || !column.isHeadedClient() {
		return
	}
	first := map[string]string{}
	var split []string
	for _, text := range slices.Sorted(slices.Values(c.textsIn(column))) {
		customer, _, _ := strings.Cut(text, ":")
		client := clients.Key(customer)
		if other, isSeen := first[client]; !isSeen {
			first[client] = text
		} else if names.Fold(other) != names.Fold(text) {
			split = append(split, other, text)
		}
	}
	if split != nil {
		c.note("%s.%s spells what may be one client in several ways, which are grouped apart: %s. Give them one name with CASE.",
			column.table.Name, column.Name, quoted(split, maxListedValues/3))
	}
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
