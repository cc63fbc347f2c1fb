package richtext_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/value/richtext"
)

// outline writes a document as type(children), and a text as its marks and words.
func outline(node gjson.Result) string {
	if node.Get("type").Str == "text" {
		var marks strings.Builder
		for _, mark := range node.Get("marks").Array() {
			marks.WriteString(mark.Get("type").Str + mark.Get("attrs.href").Str + ":")
		}
		return marks.String() + node.Get("text").Str
	}
	var children []string
	for _, child := range node.Get("content").Array() {
		children = append(children, outline(child))
	}
	return node.Get("type").Str + node.Get("attrs.level").Raw + node.Get("attrs.start").Raw + "(" + strings.Join(children, "|") + ")"
}

func TestMarkdownBecomesNodes(t *testing.T) {
	for markdown, want := range map[string]string{
		"## Plan\n- **Swap** the firewall": "heading2(Plan)|bulletList(listItem(paragraph(bold:Swap| the firewall)))",
		"3. a\n   - *b*\n4.":               "orderedList3(listItem(paragraph(a)|bulletList(listItem(paragraph(italic:b))))|listItem(paragraph()))",
		"> see **`ping`**\n\n---":          "blockquote(paragraph(see |code:ping))|horizontalRule()",
		"```\na *b*\n```":                  "codeBlock(a *b*)",
		"[docs](https://example.com/a)":    "paragraph(linkhttps://example.com/a:docs)",
		"[x](javascript:alert(1))":         "paragraph([x](javascript:alert(1)))",
		`C:\Temp is *full*, 2 \* 3`:        `paragraph(C:\Temp is |italic:full|, 2 * 3)`,
		"C:\\Temp\nsnake\\_case":           `paragraph(C:\Temp)|paragraph(snake_case)`,
		`2 \* 3`:                           "paragraph(2 * 3)",
	} {
		document, err := richtext.Document(markdown)
		if got := outline(gjson.Parse(document)); err != nil || got != "doc("+want+")" {
			t.Errorf("%q: got %s, %v", markdown, got, err)
		}
	}
}

func TestPlainTextStaysAsItIs(t *testing.T) {
	for _, text := range []string{
		`Copy \\nas01\share\a_b_c.txt to C:\Temp`, "<b>x</b> & <sam@example.com> &amp; <!-- y -->", "[1]: see below",
		"Call Zoë\nthen 東京", "#4521 costs $5 * 3 = $15!", "Totals\n======", "{",
		`Exclude D:\Backups\*.tmp, C:\*.log and C:\Program Files (x86)\_old`, `D:\_archive\#recycle`, `\\fs01\_share\[2026]`, `%TEMP%\app\*`,
		`C:\Users\*\AppData\*`, "Skip *.tmp;*.log", "*.*", "*@a.example;*@b.example", "2*3*4 and ab*cd*ef",
	} {
		document, err := richtext.Document(strings.ReplaceAll(text, "\n", "\r\n"))
		if got := richtext.Plain(document); err != nil || got != text {
			t.Errorf("%q came back as %q, %v", text, got, err)
		}
	}
}

func TestAnImageIsNotBlank(t *testing.T) {
	for document, want := range map[string]string{
		`{"type":"doc","content":[{"type":"image"}]}`:     "[image]",
		`{"type":"doc","content":[{"type":"paragraph"}]}`: "",
	} {
		if got := richtext.Plain(document); got != want {
			t.Errorf("%s: got %q", document, got)
		}
	}
}

func TestFormattingIsShownAndAnEditorsDefaultsAreNot(t *testing.T) {
	const markdown = "## Plan\n3. **Swap** the [firewall](https://example.com/a)\n   - *b*\n> `c`"
	if document, _ := richtext.Document(markdown); richtext.Markdown(document) != markdown {
		t.Errorf("got %q", richtext.Markdown(document))
	}
	for paragraph, want := range map[string]string{
		`"attrs":{"textAlign":"left","id":"p1"},"content":[{"type":"text","text":"a","marks":[{"type":"bold"}]},{"type":"text","text":"b","marks":[{"type":"bold"}]}]`: "**ab**",
		`"attrs":{"textAlign":"center"},"content":[{"type":"text","text":"a","marks":[{"type":"underline"}]}]`:                                                         `<paragraph textAlign="center"><underline>a</underline>`,
		`"content":[{"type":"mention","attrs":{"id":"u1"}}]`:                                                                                                           `<mention id="u1">`,
	} {
		if got := richtext.Markdown(`{"type":"doc","content":[{"type":"paragraph",` + paragraph + `},{"type":"paragraph"}]}`); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestMarkdownPastALimitIsRefused(t *testing.T) {
	for _, text := range []string{
		strings.Repeat("> ", richtext.MaxDepth+1) + "a", strings.Repeat("a\n", richtext.MaxLines+1), strings.Repeat("a", richtext.MaxBytes+1),
		strings.Repeat("a\r", richtext.MaxLines+1), "[" + strings.Repeat("*a* ", 1000) + "](https://example.com/" + strings.Repeat("a", 2000) + ")",
	} {
		if _, err := richtext.Document(text); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%.20q: %v", text, err)
		}
	}
}
