package richtext_test

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/value/richtext"
)

func letters(text string) string {
	sorted := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return r
		}
		return -1
	}, text))
	slices.Sort(sorted)
	return string(sorted)
}

// contents checks a node against the schema of Tiptap's starter kit, and returns its texts and addresses.
func contents(t *testing.T, node gjson.Result) string {
	const blocks = "paragraph heading bulletList orderedList blockquote codeBlock horizontalRule"
	kind, children := node.Get("type").Str, node.Get("content").Array()
	allowed := map[string]string{"doc": blocks, "blockquote": blocks, "listItem": blocks, "bulletList": "listItem", "orderedList": "listItem", "paragraph": "text", "heading": "text", "codeBlock": "text"}[kind]
	switch marks := node.Get("marks.#.type").Raw; {
	case kind == "text" && node.Get("text").Str == "", allowed != "" && allowed != "text" && len(children) == 0:
		t.Errorf("an empty %s", kind)
	case kind == "listItem" && children[0].Get("type").Str != "paragraph", strings.Contains(marks, "code") && marks != `["code"]`:
		t.Errorf("not valid: %s", node)
	}
	if href := node.Get(`marks.#(type=="link").attrs.href`); href.Exists() && !slices.Contains([]string{"http", "https", "mailto"}, strings.ToLower(strings.Split(href.Str, ":")[0])) {
		t.Errorf("a link to %s", href)
	}
	texts := []string{node.Get("text").Str, node.Get("attrs.language").Str, node.Get(`marks.#(type=="link").attrs.href`).Str}
	for _, child := range children {
		if !slices.Contains(strings.Fields(allowed), child.Get("type").Str) {
			t.Errorf("%s in %s", child, kind)
		}
		texts = append(texts, contents(t, child))
	}
	return strings.Join(texts, "")
}

// Any Markdown gives a valid document that keeps every letter, and any document can be shown.
func FuzzDocument(f *testing.F) {
	for _, seed := range []string{
		"## Plan\n- **Swap** the firewall\n\n> 1. a\n>    - *b*\n\n---", `Copy \\nas\a_b to C:\*.txt`, "a  \nb\\\nc", "\tcode\n",
		"[`ping`](https://example.com/a)", `[docs](https://example.com "the title")`, `[a](b 'c')`, "![alt](https://example.com/i.png)",
		"```powershell as admin\nGet-Item\n```", "```A", "[**a** b](mailto:c@example.com)",
		`{"type":"doc","content":[{"type":"orderedList","attrs":{"start":1e300},"content":[{"type":"heading","attrs":{"level":-1}}]}]}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		document, err := richtext.Document(text)
		shown := richtext.Markdown(document)
		if err != nil || document == text {
			return
		}
		var kept string
		if document != "" {
			kept = letters(contents(t, gjson.Parse(document)))
		}
		// A link's address stands on each of its texts, so a letter may be kept more than once.
		for letter := range strings.SplitSeq(letters(text), "") {
			_, after, found := strings.Cut(kept, letter)
			if kept = after; !found || !strings.Contains(shown, letter) {
				t.Fatalf("%q loses %q: %s", text, letter, document)
			}
		}
	})
}
