package names_test

import (
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"scalepad-mcp/internal/value/names"
)

func TestFold(t *testing.T) {
	for want, spellings := range map[string][]string{
		"cafe meridien":  {"CAFÉ MÉRIDIEN", "Cafe\u0301 Me\u0301ridien", " café\u00a0\u2009méridien\t", "Ｃａｆｅ Meridien\u200b"},
		"sainte-therese": {"Sainte-Thérèse", "Sainte‑Therese", "sainte–therese"},
		"o'neill":        {"O’Neill", "O´Neill", "O`Neill", "OʼNEILL"},
		"soren lodz":     {"SØREN ŁÓDŹ"},
		"strasse":        {"Straße", "STRAẞE"},
		"istanbul":       {"İSTANBUL", "ıstanbul"},
		"":               {"", " \u00a0"},
	} {
		for _, spelling := range spellings {
			if got := names.Fold(spelling); got != want {
				t.Errorf("Fold(%q) = %q, want %q", spelling, got, want)
			}
		}
	}
}

func TestFoldKeepsDifferentNamesApart(t *testing.T) {
	for _, pair := range [][2]string{{"Acme North", "AcmeNorth"}, {"バス", "ハス"}, {"कुल", "कल"}, {"A&B", "A B"}} {
		if names.Fold(pair[0]) == names.Fold(pair[1]) {
			t.Errorf("%q and %q fold to one name", pair[0], pair[1])
		}
	}
}

func FuzzFoldIgnoresCaseFormAndSpaces(f *testing.F) {
	for _, seed := range []string{"Café  Méridien", "O´Neill", "İSTANBUL", "ΟΔΟΣ", "バス", "Ǿ"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		name = strings.ToValidUTF8(name, "") // as it is once read from JSON
		want := names.Fold(name)
		for _, spelling := range []string{want, strings.ToLower(name), norm.NFC.String(name), norm.NFD.String(name), " " + name + "\r\n"} {
			if got := names.Fold(spelling); got != want {
				t.Errorf("%+q folds to %+q, but %+q to %+q", name, want, spelling, got)
			}
		}
	})
}
