package tables

import "scalepad-mcp/internal/scalepad/catalog"

// LinkedProduct returns the product that a column is read from, or zero if it comes with the table's own records.
func (c Column) LinkedProduct() catalog.Domain {
	if c.link == nil {
		return 0
	}
	return c.link.product
}

// IsZoned reports whether a column's values depend on the caller's time zone.
func (c Column) IsZoned() bool { return c.zoned }
