package sheet

import (
	"slices"
	"strings"
)

// noteRepeats tells of a document's total that stands on each of its lines, as "Invoice Total" does beside "Invoice No".
func (c *cellColumn) noteRepeats(columns []*cellColumn) {
	const totalWords, documentWords = " total subtotal amount balance value ", " invoice order quote bill po contract agreement "
	words := c.words()
	if c.kind != Number || !hasWord(totalWords, words...) {
		return
	}
	for _, key := range columns {
		document, rest, _ := strings.Cut(key.name, "_")
		namesDocument := isAmong(document, documentWords) && (rest == "" || isAmong(rest, " no num number id ref name "))
		if namesDocument && slices.Contains(words, document) && c.repeatsWith(key) {
			c.addNote("is repeated on each row of one " + key.name + ", so a sum of the rows counts it more than once: take it once for each " + key.name)
			return
		}
	}
}

// repeatsWith reports whether some rows share a key, and all that do have the same value.
func (c *cellColumn) repeatsWith(key *cellColumn) (repeats bool) {
	byKey := map[string]string{}
	for i := range c.rows {
		id, value := key.cell(i).text, c.cell(i).text
		if isPlaceholder(id) || isPlaceholder(value) {
			continue
		}
		first, isSeen := byKey[id]
		if isSeen && first != value {
			return false
		}
		byKey[id], repeats = value, repeats || isSeen
	}
	return repeats
}
