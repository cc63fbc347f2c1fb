// Package richtext turns Markdown into the ProseMirror JSON of ScalePad's rich-text fields, and that JSON back into text.
package richtext

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"scalepad-mcp/internal/value/jsonvalue"
)

// The limits of Markdown. Each line and each mark costs some 70 bytes of JSON.
const (
	MaxLines = 10000
	MaxBytes = 1 << 20
	MaxDepth = 24 // of lists, quotes and marks inside each other
)

// node is a node or a mark of a document. ScalePad does not publish its schema, so the types are those of Tiptap's starter kit.
type node struct {
	Attrs   map[string]any `json:"attrs,omitempty"`
	Content []node         `json:"content,omitempty"`
	Marks   []node         `json:"marks,omitempty"`
	Text    string         `json:"text,omitempty"`
	Type    string         `json:"type"`
}

// Document keeps a text that is a ProseMirror document already, and reads any other as Markdown. Blank text gives "".
func Document(text string) (string, error) {
	switch {
	case isJSON(text) && !json.Valid([]byte(text)):
		return "", errors.New("is broken JSON; send Markdown or a ProseMirror document")
	case isJSON(text):
		return text, nil
	case max(strings.Count(text, "\n"), strings.Count(text, "\r")) > MaxLines:
		return "", fmt.Errorf("has more lines than the limit of %d", MaxLines)
	case len(text) > MaxBytes:
		return "", fmt.Errorf("has more bytes than the limit of %d", MaxBytes)
	}
	blocks, err := fromMarkdown(text)
	if err != nil || len(blocks) == 0 {
		return "", err
	}
	return string(jsonvalue.Encode(node{Type: "doc", Content: blocks})), nil
}

func isJSON(text string) bool {
	opening, _, hasName := strings.Cut(text, `"`)
	return hasName && strings.TrimSpace(opening) == "{"
}

// Plain returns a document's words, with a line for each paragraph. A node without text, such as
// an image, stands as its type in brackets. Text that is not a document is returned as it is.
func Plain(document string) string {
	root, isDocument := parse(document)
	if !isDocument {
		return document
	}
	var text strings.Builder
	root.writePlain(&text)
	return strings.TrimSpace(text.String())
}

func parse(document string) (root node, isDocument bool) {
	isDocument = isJSON(document) && json.Unmarshal([]byte(document), &root) == nil && root.Type != ""
	return root, isDocument
}

// kind is the same for the spellings of Tiptap and of ProseMirror's own schema.
func (n node) kind() string { return strings.ToLower(strings.ReplaceAll(n.Type, "_", "")) }

func (n node) writePlain(text *strings.Builder) {
	switch kind := n.kind(); kind {
	case "text":
		text.WriteString(n.Text)
	case "listitem":
		text.WriteString("- ")
	case "paragraph", "heading", "codeblock", "hardbreak":
		defer text.WriteString("\n")
	default:
		if len(n.Content) == 0 && kind != "doc" {
			text.WriteString("[" + n.Type + "]")
		}
	}
	for _, child := range n.Content {
		child.writePlain(text)
	}
}
