package plan

import (
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/journal"
)

// laterUses indexes the steps of later writes that still stand, by the ids that they name, in lower case.
type laterUses map[string][]journal.Sent

func usesOf(later []journal.Sent) laterUses {
	uses := laterUses{}
	for _, sent := range later {
		if sent.Undone || sent.Undoes != "" {
			continue
		}
		named := Step{Step: sent.Step}.Named()
		eachText("", sent.Arguments, func(name, text string) {
			if strings.HasSuffix(name, "_key") || strings.HasSuffix(name, "_keys") {
				named = append(named, strings.ToLower(text))
			}
		})
		for _, id := range slices.Compact(slices.Sorted(slices.Values(named))) {
			uses[id] = append(uses[id], sent)
		}
	}
	return uses
}

// writesOn returns the later writes that name the record which a step made or changed.
func (u laterUses) writesOn(d *done) (writeIDs []string) {
	ref, known := d.ref()
	if !known || d.Tool.Domain == catalog.ControlMap { // its ids are small numbers, which records of other kinds share
		return nil
	}
	for _, sent := range u[strings.ToLower(ref.ID)] {
		if sent.SentAt.After(d.SentAt) {
			writeIDs = append(writeIDs, sent.WriteID)
		}
	}
	return writeIDs
}
