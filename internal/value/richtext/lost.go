package richtext

import (
	"fmt"
	"slices"
	"strings"
)

// Lost names what one document has beside its words, and the one that replaces it lacks: links, images
// and the like, and each kind of formatting that is gone from words that stay. Plain text shows none of these.
func Lost(before, after string) (lost []string) {
	old, wasDocument := parse(before)
	next, isDocument := parse(after)
	if !wasDocument || !isDocument {
		return nil
	}
	seen, words := map[string]bool{}, map[string]bool{}
	next.visitParts(nil, func(part, _ string) { seen[part] = true })
	for word := range strings.FieldsSeq(Plain(after)) {
		words[trimWord(word)] = true
	}
	old.visitParts(nil, func(part, text string) {
		if !seen[part] && !slices.ContainsFunc(strings.Fields(text), func(word string) bool { return !words[trimWord(word)] }) {
			seen[part], lost = true, append(lost, part)
		}
	})
	return lost
}

func trimWord(word string) string { return strings.Trim(word, `.,;:!?()"'`) }

// visitParts calls visit for each link and each node without text, and for each kind of formatting with a text that has it.
// formats are those that the nodes round this one give it.
func (n node) visitParts(formats []string, visit func(part, text string)) {
	switch kind := n.kind(); {
	case kind == "text":
		for _, mark := range n.Marks {
			if mark.kind() == "link" {
				visit(fmt.Sprintf("link to %v", mark.Attrs["href"]), "")
			} else {
				formats = append(slices.Clip(formats), mark.format())
			}
		}
		for _, format := range formats {
			visit(format+" formatting", n.Text)
		}
	case slices.Contains([]string{"doc", "paragraph", "hardbreak", "listitem", "taskitem", "tablerow", "tablecell", "tableheader"}, kind):
	case len(n.Content) > 0:
		if !slices.Contains(formats, n.format()) {
			formats = append(slices.Clip(formats), n.format())
		}
	case kind != "heading" && kind != "codeblock" && kind != "horizontalrule":
		visit(n.tag(), "")
	}
	for _, child := range n.Content {
		child.visitParts(formats, visit)
	}
}

// format is the same for Tiptap's and ProseMirror's names of a mark or a block.
func (n node) format() string {
	switch kind := n.kind(); kind {
	case "strong":
		return "bold"
	case "em":
		return "italic"
	default:
		return kind
	}
}
