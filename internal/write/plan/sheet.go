package plan

import (
	"cmp"
	"strings"

	"scalepad-mcp/internal/report/sheet"
)

// Sheet returns the whole plan as a spreadsheet, with a line for each field of each record.
func (p *Plan) Sheet(target sheet.Target) ([]byte, error) {
	columns := []sheet.Column{{Name: "row", Kind: sheet.Number}, {Name: "step", Kind: sheet.Number}}
	for _, name := range []string{"action", "tool", "client", "record", "id", "field", "before", "after", "removes", "note"} {
		columns = append(columns, sheet.Column{Name: name, Kind: sheet.Text})
	}
	writer := sheet.NewWriter(target, columns, p.zone)
	defer writer.Close()
	for _, step := range p.steps {
		for _, record := range step.Targets {
			changes := p.changes(step, record, true)
			if changes == nil {
				changes = []change{{}}
			}
			for _, c := range changes {
				if c.isNone {
					c.after = "(no change)"
				}
				notes := p.remarks(step, record)
				if c.ties != "" {
					notes = append([]string{c.ties}, notes...)
				}
				if err := writer.Add([]any{
					step.At.Row + 1, step.At.Step + 1, step.Tool.Effect.String(), step.Tool.Name, cmp.Or(record.Client, record.ClientID), record.Name, record.ID,
					c.field, c.before, c.after, c.removes, strings.Join(notes, "; "),
				}); err != nil {
					return nil, err
				}
			}
		}
	}
	return writer.Bytes()
}
