package typed

import (
	"slices"
	"strings"
)

// isNameForID reports whether a client's id is compared with text that is plainly a client's name, or a word of one.
func (c *compiler) isNameForID(id value, text string) bool {
	if id.typ != ID || id.origin == nil || !strings.HasSuffix(id.origin.Name, clientIDColumn) {
		return false
	}
	if strings.Contains(text, " ") {
		return true
	}
	columns := id.origin.table.Columns
	at := slices.IndexFunc(columns, func(column Column) bool { return column.Names != nil })
	if at < 0 || strings.ContainsAny(text, "0123456789") {
		return false
	}
	known, _ := c.known(&origin{Column: &columns[at]})
	return slices.ContainsFunc(known, holdsWords(text))
}

// alignClientIDs lets a product's own id of a client equal Core's, by turning both sides into Core's.
func (c *compiler) alignClientIDs(a, b value) (_, _ value) {
	ofA, ofB := a.ownIDs(), b.ownIDs()
	if ofA == nil && ofB == nil || ofA != nil && ofB != nil && ofA.Product == ofB.Product {
		return a, b
	}
	if ofA == nil {
		ofA = ofB
	} else if ofB == nil {
		ofB = ofA
	}
	return c.asCoreID(a, ofA), c.asCoreID(b, ofB)
}

func (v value) ownIDs() *OwnIDs {
	if v.origin == nil {
		return nil
	}
	return v.origin.OwnIDs
}

// asCoreID leaves alone a table's client_id, which is Core's already, so that the table's keys and indexes still serve.
func (c *compiler) asCoreID(id value, ids *OwnIDs) value {
	if id.role == coreID || id.origin != nil && id.origin.Name == clientIDColumn && slices.ContainsFunc(id.origin.table.Columns, func(other Column) bool { return other.Names != nil }) {
		return id
	}
	toCore, err := ids.ToCore()
	if err != nil {
		return c.fail(err)
	}
	if len(toCore) == 0 {
		return id
	}
	result := c.replaced(ID, id, ids.Product, toCore).as(coreID)
	result.origin = id.origin
	return result
}
