package tool

import (
	"strings"

	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/scalepad/catalog"
)

// maxOutlineBytes bounds each part of an outline. A longer part is left to scalepad_describe.
const maxOutlineBytes = 600

// outline is enough of an operation's description to call it.
type outline struct {
	Arguments string `json:"arguments,omitempty"`
	Columns   string `json:"columns,omitempty"` // of a read, as a query's source
	Notes     string `json:"notes,omitempty"`
}

func outlineOf(tool *catalog.Tool) outline {
	op := tool.Operation()
	var columns []string
	if tool.Effect == catalog.Read && op.FileTypes == nil {
		for _, column := range query.Columns(tool) {
			columns = append(columns, column.Name)
		}
	}
	ifShort := func(part string) string {
		if len(part) > maxOutlineBytes {
			return "see scalepad_describe"
		}
		return part
	}
	return outline{ifShort(tool.Outline()), ifShort(strings.Join(columns, " ")), ifShort(op.Notes)}
}
