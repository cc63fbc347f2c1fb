package tables

import (
	"slices"
	"strings"
	"testing"

	"scalepad-mcp/internal/memory"
	"scalepad-mcp/internal/scalepad/catalog"
)

func TestAClientsPageNamesNoLookalike(t *testing.T) {
	for _, forOutsiders := range []bool{false, true} {
		l := &loading{
			Session: &Session{memo: tenantMemo{Memo: NewMemo(memory.New(1 << 20))}}, trail: &trail{},
			scope: scope{{ID: "c1", given: "The Acme Co."}}, forOutsiders: forOutsiders,
		}
		l.noteLookalikes(catalog.Quoter, "quotes", nil, slices.Values([]unmatchedOwner{{name: "Acme-Foods"}, {name: "Acmed"}, {}}))
		if len(l.notes) != 1 || !strings.Contains(l.notes[0], ": 1") || strings.Contains(l.notes[0], "Foods") == forOutsiders {
			t.Errorf("for outsiders %t: notes are %q", forOutsiders, l.notes)
		}
	}
}
