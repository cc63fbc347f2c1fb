package richtext

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/value/jsonvalue"
)

// Markdown writes a document with its formatting and the addresses of its links, to be shown or compared. What Markdown
// has no sign for stands as a tag, such as <underline>. Text that is not a document is returned as it is.
func Markdown(document string) string {
	root, isDocument := parse(document)
	if !isDocument {
		return document
	}
	var text strings.Builder
	root.writeBlock(&text, "", "")
	return strings.TrimRight(text.String(), "\n")
}

// writeBlock starts the block's first line with first, and its other lines with rest.
func (n node) writeBlock(text *strings.Builder, first, rest string) {
	marker := func(int) string { return "" }
	switch kind := n.kind(); kind {
	case "paragraph", "heading", "codeblock", "text":
		text.WriteString(first + n.line() + "\n")
		return
	case "horizontalrule":
		text.WriteString(first + "---\n")
		return
	case "doc", "listitem":
	case "blockquote":
		first, rest = first+"> ", rest+"> "
	case "bulletlist":
		marker = func(int) string { return "- " }
	case "orderedlist":
		start, given := n.Attrs["start"].(float64)
		if !given {
			start = 1
		}
		marker = func(i int) string { return fmt.Sprintf("%d. ", int(start)+i) }
	default:
		text.WriteString(first + n.tag() + "\n")
		first = rest
	}
	for i, child := range n.Content {
		// The cut keeps the output of a deeply nested document from growing with the square of its size.
		indent := rest + strings.Repeat(" ", len(marker(i)))
		child.writeBlock(text, first+marker(i), indent[:min(len(indent), 4*MaxDepth)])
		first = rest
	}
}

// line writes a block of text. Neighbours with the same marks are joined, as an editor may split them anywhere.
func (n node) line() string {
	var text strings.Builder
	var opened, closing string
	children := n.Content
	if n.kind() == "text" {
		children = []node{n}
	}
	for _, child := range children {
		if opens, closes := child.signs(); opens != opened || closes != closing {
			text.WriteString(closing + opens)
			opened, closing = opens, closes
		}
		switch child.kind() {
		case "text":
			text.WriteString(child.Text)
		case "hardbreak":
			text.WriteString("\n")
		default:
			text.WriteString(child.tag() + child.line())
		}
	}
	text.WriteString(closing)
	switch level, _ := n.Attrs["level"].(float64); {
	case n.kind() == "codeblock":
		language, _ := n.Attrs["language"].(string)
		return "```" + language + "\n" + text.String() + "\n```"
	case n.kind() == "heading":
		return strings.Repeat("#", int(min(max(level, 1), 6))) + " " + n.styleTag() + text.String()
	case n.kind() == "paragraph":
		return n.styleTag() + text.String()
	default:
		return text.String()
	}
}

// signs returns what stands before and after a text for its marks.
func (n node) signs() (opens, closes string) {
	for _, mark := range slices.SortedFunc(slices.Values(n.Marks), func(a, b node) int { return strings.Compare(a.Type, b.Type) }) {
		sign := map[string]string{"bold": "**", "strong": "**", "italic": "*", "em": "*", "code": "`"}[mark.kind()]
		switch {
		case sign != "":
			opens, closes = opens+sign, sign+closes
		case mark.kind() == "link":
			opens, closes = opens+"[", fmt.Sprintf("](%v)", mark.Attrs["href"])+closes
		default:
			opens, closes = opens+mark.tag(), "</"+mark.Type+">"+closes
		}
	}
	return opens, closes
}

// tag writes a node's type, and those of its attributes that an editor does not add by itself.
func (n node) tag() string {
	var tag strings.Builder
	for _, name := range slices.Sorted(maps.Keys(n.Attrs)) {
		value := string(jsonvalue.Encode(n.Attrs[name]))
		isDefault := slices.Contains([]string{"null", `""`, "0", "false", `"left"`, `"ltr"`}, value)
		isTextBlock := n.kind() == "heading" || n.kind() == "paragraph"
		if !isDefault && (!isTextBlock || name != "level" && name != "id") {
			tag.WriteString(" " + name + "=" + value)
		}
	}
	return "<" + n.Type + tag.String() + ">"
}

// styleTag is the tag of a paragraph or a heading that has a style of its own, such as being centred.
func (n node) styleTag() string {
	if tag := n.tag(); tag != "<"+n.Type+">" {
		return tag
	}
	return ""
}
