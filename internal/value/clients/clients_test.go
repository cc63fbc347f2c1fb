package clients_test

import (
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/value/clients"
	"scalepad-mcp/internal/value/names"
)

func TestAPartOfANameBeginsAWord(t *testing.T) {
	var all []clients.Client
	for i, name := range []string{"Grace Dental", "Williams Roofing", "AMS Freight", "St. Mary’s School", "Hale, Ng & Co", "Sainte-Thérèse (Est)", "株式会社山田商事", ""} {
		all = append(all, clients.Client{ID: string(rune('0' + i)), Name: name})
	}
	for asked, want := range map[string]string{
		"dent": "0", "AMS": "2", "st marys": "3", "Hale Ng and Co": "4", "sainte therese": "5", "est": "5", "山田": "6",
		"Ace Dental": "", "liam": "", ".": "",
	} {
		got, err := clients.Choose(all, asked, clients.Partial)
		if got.ID != want || want == "" && fault.KindOf(err) != fault.NotFound {
			t.Errorf("%q chose %+v (%v), want the id %q", asked, got, err, want)
		}
	}
}

func TestCounterpart(t *testing.T) {
	ours := []clients.Client{{ID: "same", Name: "Alder"}, {ID: "a", Name: "Birch, LLC"}, {ID: "b", Name: "Twin"}, {ID: "c", Name: "Twin"}, {ID: "d"}}
	theirs := []clients.Client{{ID: "same", Name: "Birch"}, {ID: "x", Name: "BIRCH"}, {ID: "y", Name: "Twin"}, {ID: "z"}}
	for id, want := range map[string]string{"same": "same", "a": "x", "d": "d", "unknown": "unknown"} {
		if got, err := clients.Counterpart(ours, theirs, id); err != nil || got != want {
			t.Errorf("%s is %s (%v), want %s", id, got, err, want)
		}
	}
	if got, err := clients.Counterpart(ours, theirs, "b"); err == nil {
		t.Errorf("one of two clients of one name is %s", got)
	}
}

func FuzzAWriteNeedsTheWholeNameAndOrderDoesNotMatter(f *testing.F) {
	f.Add("Acme", "Acme LLC", "acme")
	f.Add("Acme", "ACME", "Acme")
	f.Add("Acme North", "Acme South", "north")
	f.Fuzz(func(t *testing.T, first, second, asked string) {
		a, b := clients.Client{ID: "#1", Name: first}, clients.Client{ID: "#2", Name: second}
		read, _ := clients.Choose([]clients.Client{a, b}, asked, clients.Partial)
		if reversed, _ := clients.Choose([]clients.Client{b, a}, asked, clients.Partial); reversed != read {
			t.Errorf("%q chose %+v, and in the other order %+v", asked, read, reversed)
		}
		written, err := clients.Choose([]clients.Client{a, b}, asked, clients.Whole)
		isWholeName := names.Fold(asked) == names.Fold(written.Name) && names.Fold(first) != names.Fold(second)
		if err == nil && (written != read || !isWholeName && names.Fold(asked) != written.ID) {
			t.Errorf("%q chose %+v for a write, and %+v for a read", asked, written, read)
		}
	})
}
