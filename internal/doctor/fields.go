package doctor

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/dates"
	"scalepad-mcp/internal/value/spelling"
)

// comparison is how a page's records differ from the contract. Its paths and words may be the account's own text.
type comparison struct {
	absent   map[string][]string        // by the path of an object: the contract's members that no such object had
	added    map[string]map[string]bool // likewise, the members that the contract lacks
	mistyped map[string]string          // by path: what came, and what was expected
	newWords map[string]map[string]bool // by path: the values outside the contract's set
	types    map[string]string          // by path: the contract's, or what came for a new member
	unions   map[string]bool            // the objects whose members depend on their type, so that some are always absent
}

// successors returns the new members that an absent one may have become: those that share
// a word with it or, where one member went and one of the same type came, that one.
func (c comparison) successors(parent, old string) map[string]bool {
	if c.unions[parent] {
		return nil
	}
	found, oldWords := map[string]bool{}, strings.Split(old, "_")
	for name := range c.added[parent] {
		sharesWord := slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool { return len(word) > len("at") && slices.Contains(oldWords, word) })
		isSwap := len(c.added[parent]) == 1 && len(c.absent[parent]) == 1 && fits(c.types[join(parent, name)], c.types[join(parent, old)])
		if sharesWord || spelling.Fold(name) == spelling.Fold(old) || isSwap {
			found[name] = true
		}
	}
	return found
}

// comparer walks records beside the contract's fields.
type comparer struct {
	comparison
	fields  map[string]catalog.Field
	members map[string]map[string]bool // by the path of an object: the contract's members
	seen    map[string]map[string]bool // likewise, those that came
	words   *vocabulary
}

func compare(fields []catalog.Field, records []gjson.Result, words *vocabulary) comparison {
	c := comparer{
		comparison: comparison{
			absent: map[string][]string{}, added: map[string]map[string]bool{}, mistyped: map[string]string{}, newWords: map[string]map[string]bool{},
			types: map[string]string{}, unions: map[string]bool{},
		},
		fields: map[string]catalog.Field{}, members: map[string]map[string]bool{}, seen: map[string]map[string]bool{}, words: words,
	}
	for _, field := range fields {
		c.fields[field.Path], c.types[field.Path] = field, field.Type
		parent := ""
		for step := range strings.SplitSeq(field.Path, ".") {
			addTo(c.members, parent, strings.TrimRight(step, "[]"))
			parent = join(parent, step)
		}
	}
	for parent := range c.members {
		c.types[parent] = schema.Object
		for above := parent; above != ""; above = above[:max(strings.LastIndexByte(above, '.'), 0)] {
			c.unions[parent] = c.unions[parent] || strings.HasPrefix(c.fields[join(above, "type")].Remark, "type ")
		}
	}
	for _, record := range records {
		c.walk("", record)
	}
	for path, seen := range c.seen {
		for _, name := range slices.Sorted(maps.Keys(c.members[path])) {
			if !seen[name] {
				c.absent[path] = append(c.absent[path], name)
			}
		}
	}
	return c.comparison
}

func (c *comparer) walk(path string, value gjson.Result) {
	field, members := c.fields[path], c.members[path]
	switch got, expected := typeOf(value), c.types[path]; {
	case value.Type == gjson.Null:
	case !fits(got, expected):
		c.mistyped[cmp.Or(path, "each record")] = got + ", not " + expected
	case members != nil: // an object without members in the contract may be a map, whose keys are the account's own
		for name, member := range value.ForEach {
			if addTo(c.seen, path, name.Str); members[name.Str] {
				c.walk(join(path, name.Str), member)
			} else {
				addTo(c.added, path, name.Str)
				c.types[join(path, name.Str)] = cmp.Or(typeOf(member), c.types[join(path, name.Str)])
			}
		}
	case value.IsArray():
		for _, item := range value.ForEach {
			c.walk(path+"[]", item)
		}
	case value.Str != "":
		c.checkText(field, value.Str)
	}
}

func (c *comparer) checkText(field catalog.Field, text string) {
	isSame := func(known string) bool { return known == text || spelling.Fold(known) == spelling.Fold(text) }
	switch {
	case field.Format != "":
		if _, _, err := dates.Parse(text); err != nil {
			c.mistyped[field.Path] = "text that is no date"
		}
	case len(field.Enum) == 0 || slices.ContainsFunc(field.Enum, isSame):
	case strings.Contains(field.Remark, "own value"): // the contract expects the MSP's own words here
		c.words.learnName(text)
	default:
		addTo(c.newWords, field.Path, text)
	}
}

// fits reports whether a value has the expected type. An empty type, for a null or an untyped field, fits any.
func fits(got, expected string) bool {
	return got == "" || expected == "" || got == expected || got == schema.Integer && expected == schema.Number
}

func typeOf(value gjson.Result) string {
	switch {
	case value.Type == gjson.Null:
		return ""
	case value.IsObject():
		return schema.Object
	case value.IsArray():
		return schema.Array
	case value.IsBool():
		return schema.Boolean
	case value.Type == gjson.String:
		return schema.String
	case value.Num == float64(value.Int()):
		return schema.Integer
	default:
		return schema.Number
	}
}

func join(parent, name string) string { return strings.TrimPrefix(parent+"."+name, ".") }

// addTo adds a text to the set under key. It copies both, as they would otherwise keep their whole page in memory.
func addTo(sets map[string]map[string]bool, key, text string) {
	if sets[key] == nil {
		sets[key] = map[string]bool{}
	}
	if !sets[key][text] {
		sets[strings.Clone(key)][strings.Clone(text)] = true
	}
}
