package richtext

import (
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/util"
)

// newParser leaves out HTML, link definitions and underlined headings, each of which would swallow or restyle plain text.
func newParser() parser.Parser {
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(
			util.Prioritized(parser.NewThematicBreakParser(), 1),
			util.Prioritized(parser.NewListParser(), 2),
			util.Prioritized(parser.NewListItemParser(), 3),
			util.Prioritized(parser.NewCodeBlockParser(), 4),
			util.Prioritized(parser.NewATXHeadingParser(), 5),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 6),
			util.Prioritized(parser.NewBlockquoteParser(), 7),
			util.Prioritized(parser.NewParagraphParser(), 8),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 1),
			util.Prioritized(parser.NewLinkParser(), 2),
			util.Prioritized(parser.NewEmphasisParser(), 3),
		),
	)
}

type converter struct {
	source    []byte
	inPath    bool // the current line has had the start of a Windows path
	last      byte // the last one of the current line so far, or 0
	tooDeep   bool
	linkBytes int // of link addresses, each of which is repeated on every text of its label
}

func fromMarkdown(text string) ([]node, error) {
	c := converter{
		source: []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text) + "\n"), // the parser can drop the end of a last line that has no break
	}
	blocks := c.blocks(newParser().Parse(c.source), 0)
	if c.tooDeep {
		return nil, fmt.Errorf("nests deeper than the limit of %d levels", MaxDepth)
	}
	if c.linkBytes > MaxBytes {
		return nil, fmt.Errorf("has links that come to more bytes than the limit of %d", MaxBytes)
	}
	return blocks, nil
}

func (c *converter) blocks(parent ast.Node, depth int) (blocks []node) {
	if c.tooDeep = c.tooDeep || depth > MaxDepth; c.tooDeep {
		return nil
	}
	for child := range parent.Children() {
		switch child := child.(type) {
		case *ast.Heading:
			blocks = append(blocks, node{Type: "heading", Attrs: map[string]any{"level": child.Level}, Content: slices.Concat(c.lines(child)...)})
		case *ast.List:
			list := node{Type: "bulletList", Content: c.blocks(child, depth)}
			if child.IsOrdered() {
				list.Type, list.Attrs = "orderedList", map[string]any{"start": child.Start}
			}
			blocks = append(blocks, list)
		case *ast.ListItem:
			blocks = append(blocks, node{Type: "listItem", Content: startingWithParagraph(c.blocks(child, depth+1))})
		case *ast.Blockquote:
			blocks = append(blocks, node{Type: "blockquote", Content: startingWithParagraph(c.blocks(child, depth+1))})
		case *ast.CodeBlock:
			code := node{Type: "codeBlock", Content: appendText(nil, strings.TrimSuffix(child.Value.Str(c.source), "\n"), nil)}
			if language := child.Info.Str(c.source); language != "" {
				code.Attrs = map[string]any{"language": language}
			}
			blocks = append(blocks, code)
		case *ast.ThematicBreak:
			blocks = append(blocks, node{Type: "horizontalRule"})
		default:
			// Plain text keeps its lines: each is a paragraph.
			for _, line := range c.lines(child) {
				blocks = append(blocks, node{Type: "paragraph", Content: line})
			}
		}
	}
	return blocks
}

// startingWithParagraph gives a container the first child that ProseMirror requires of it.
func startingWithParagraph(blocks []node) []node {
	if len(blocks) > 0 && blocks[0].Type == "paragraph" {
		return blocks
	}
	return slices.Insert(blocks, 0, node{Type: "paragraph"})
}

func (c *converter) lines(block ast.Node) [][]node {
	c.startLine()
	return c.inline([][]node{nil}, block, nil, 0)
}

// inline adds the parent's text to the last line, and starts a new line at each break.
func (c *converter) inline(lines [][]node, parent ast.Node, marks []node, depth int) [][]node {
	if c.tooDeep = c.tooDeep || depth > MaxDepth; c.tooDeep {
		return lines
	}
	add := func(text string, marks []node) {
		for _, mark := range marks {
			address, _ := mark.Attrs["href"].(string)
			c.linkBytes += len(address)
		}
		if c.linkBytes <= MaxBytes {
			lines[len(lines)-1] = appendText(lines[len(lines)-1], text, marks)
		}
	}
	link := func(label ast.Node, address, title string) {
		if title == "" && isLinkable(label, address) && !hasMark(marks, "link") {
			lines = c.inline(lines, label, withMark(marks, node{Type: "link", Attrs: map[string]any{"href": address}}), depth+1)
			return
		}
		// What a link mark cannot hold stays as it was written.
		if title != "" {
			address += ` "` + title + `"`
		}
		add("[", marks)
		lines = c.inline(lines, label, marks, depth+1)
		add("]("+address+")", marks)
	}
	for child := range parent.Children() {
		switch child := child.(type) {
		case *ast.Text:
			if add(c.unescape(child.Value.Str(c.source)), marks); child.SoftLineBreak() || child.HardLineBreak() {
				c.startLine()
				lines = append(lines, nil)
			}
		case *ast.CodeSpan:
			add(child.Value.Value(c.source), []node{{Type: "code"}}) // code takes no other mark
		case *ast.Strong:
			lines = c.inline(lines, child, withMark(marks, node{Type: "bold"}), depth+1)
		case *ast.Emphasis:
			if c.isWildcard(child) {
				add("*", marks)
				lines = c.inline(lines, child, marks, depth+1)
				add("*", marks)
				continue
			}
			lines = c.inline(lines, child, withMark(marks, node{Type: "italic"}), depth+1)
		case *ast.Link:
			link(child, child.Destination.Str(c.source), child.Title.Str(c.source))
		case *ast.Image:
			link(child, child.Destination.Str(c.source), child.Title.Str(c.source))
		}
	}
	return lines
}

func (c *converter) startLine() { c.inPath, c.last = false, 0 }

// unescape drops the backslash before a sign of Markdown. It stays where it separates the parts of a Windows path, as in D:\Logs\*.tmp.
func (c *converter) unescape(text string) string {
	var out strings.Builder
	for i := range len(text) {
		if text[i] == '\\' {
			rest := text[i+1:]
			isSign := rest != "" && strings.ContainsAny(rest[:1], "*_`#[]")
			followsDrive := c.last == ':' && i >= 2 && isAlphanumeric(text[i-2]) && (i == 2 || !isAlphanumeric(text[i-3]))
			c.inPath = c.inPath || followsDrive || !isSign && rest != "" && (isAlphanumeric(rest[0]) || rest[0] == '\\')
			if isSign && (!c.inPath || c.last == ' ') {
				continue
			}
		}
		c.last = text[i]
		out.WriteByte(text[i])
	}
	return out.String()
}

// isWildcard reports whether the asterisks round a text are its own, as in *.tmp;*.log, 2*3*4 or C:\Users\a*\b*.
func (c *converter) isWildcard(emphasis ast.Node) bool {
	_, followsText := emphasis.PreviousSibling().(*ast.Text)
	if followsText && isAlphanumeric(c.last) {
		return true
	}
	first, isText := emphasis.FirstChild().(*ast.Text)
	return isText && strings.IndexAny(first.Value.Str(c.source), ".@") == 0
}

func isAlphanumeric(b byte) bool {
	return '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

// isLinkable reports whether the address is safe to open, and the label has text that can carry a mark, which code cannot.
func isLinkable(label ast.Node, address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && slices.Contains([]string{"http", "https", "mailto"}, parsed.Scheme) && hasText(label)
}

func hasText(parent ast.Node) bool {
	for child := range parent.Children() {
		if text, isText := child.(*ast.Text); isText && !text.Value.IsEmpty() || hasText(child) {
			return true
		}
	}
	return false
}

func hasMark(marks []node, kind string) bool {
	return slices.ContainsFunc(marks, func(held node) bool { return held.Type == kind })
}

func withMark(marks []node, mark node) []node {
	if hasMark(marks, mark.Type) {
		return marks
	}
	return append(slices.Clip(marks), mark)
}

// appendText joins short neighbours that have the same marks. ProseMirror refuses an empty text node.
func appendText(line []node, text string, marks []node) []node {
	const longestJoined = 4096 // joining without a bound would take quadratic time
	if text == "" {
		return line
	}
	if last := len(line) - 1; last >= 0 && len(line[last].Text) < longestJoined && reflect.DeepEqual(line[last].Marks, marks) {
		line[last].Text += text
		return line
	}
	return append(line, node{Type: "text", Text: text, Marks: marks})
}
