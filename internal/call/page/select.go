package page

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/spelling"
)

// MaxSelected is how many fields select may name.
const MaxSelected = 200

// Selection is the fields to keep of each record. The nil Selection keeps all. It serves one call.
type Selection struct {
	root     node
	known    []string         // the contract's paths
	unlisted map[string]*node // the paths that the contract lacks; each must appear in some record
}

type node struct {
	children map[string]*node
	whole    bool
	seen     bool
}

// Select reads dotted paths, which pass through arrays. It mends their spelling from the known ones.
func Select(paths []string, known func() []string) (*Selection, error) {
	paths = strings.FieldsFunc(strings.Join(paths, ","), func(r rune) bool { return r == ',' })
	if len(paths) == 0 {
		return nil, nil
	}
	if len(paths) > MaxSelected {
		return nil, fault.Invalid("select names %d fields; the limit is %d.", len(paths), MaxSelected)
	}
	selection := &Selection{known: known(), unlisted: map[string]*node{}}
	for _, given := range paths {
		given = strings.ReplaceAll(strings.TrimSpace(given), "[]", "")
		names := strings.Split(given, ".")
		if len(names) > jsonvalue.MaxDepth || slices.Contains(names, "") {
			return nil, fault.Invalid(`select: %s is not a field; write names joined by dots, such as "client.name".`, jsonvalue.Quote(given))
		}
		if path, ok := spelling.Match(given, selection.known); ok {
			selection.root.add(strings.Split(path, "."))
		} else {
			selection.unlisted[given] = selection.root.add(names)
		}
	}
	return selection, nil
}

// AllowAbsent lets the selection name fields that the answer does not have.
func (s *Selection) AllowAbsent() {
	if s != nil {
		s.unlisted = nil
	}
}

func (n *node) add(names []string) *node {
	if len(names) == 0 || n.whole {
		n.whole = true
		return n
	}
	if n.children[names[0]] == nil {
		if n.children == nil {
			n.children = map[string]*node{}
		}
		n.children[names[0]] = &node{}
	}
	return n.children[names[0]].add(names[1:])
}

func (s *Selection) apply(record string) string {
	if s == nil {
		return record
	}
	return string(s.root.project(nil, gjson.Parse(record)))
}

func (n *node) project(out []byte, value gjson.Result) []byte {
	n.seen = true
	switch {
	case n.whole || value.Type != gjson.JSON:
		return append(out, value.Raw...)
	case value.IsArray():
		out = append(out, '[')
		for _, item := range value.ForEach {
			out = n.project(separate(out), item)
		}
		return append(out, ']')
	}
	out = append(out, '{')
	for name, member := range value.ForEach {
		if child := n.children[name.Str]; child != nil {
			out = child.project(appendKey(out, name.Raw), member)
		}
	}
	return append(out, '}')
}

// check refuses a field that is neither in the contract nor in any record seen, as it would read as "no value".
func (s *Selection) check(sample string) error {
	if s == nil {
		return nil
	}
	for _, path := range slices.Sorted(maps.Keys(s.unlisted)) {
		if s.unlisted[path].seen {
			continue
		}
		candidates := s.known
		for name := range gjson.Parse(sample).ForEach {
			candidates = append(candidates, name.Str)
		}
		slices.Sort(candidates)
		candidates = slices.Compact(candidates)
		return fault.Invalid("select: no record has the field %s; %s", jsonvalue.Quote(path), spelling.Suggest(path, candidates)).
			Then("Name fields of one record, such as id and not data.id. scalepad_describe lists them; without select all come back.")
	}
	return nil
}
