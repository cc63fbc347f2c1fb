package search_test

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/tool/search"
)

type question struct {
	text    string
	fitting []string // routes
}

func questions(t testing.TB, set string) []question {
	t.Helper()
	text, err := os.ReadFile("testdata/" + set + ".tsv")
	if err != nil {
		t.Fatal(err)
	}
	var all []question
	for line := range strings.Lines(string(text)) {
		if fields := strings.Split(strings.TrimSpace(line), "\t"); !strings.HasPrefix(line, "#") {
			all = append(all, question{fields[0], fields[1:]})
		}
	}
	return all
}

func TestAFittingOperationIsAmongTheFirstFive(t *testing.T) {
	cat := catalog.Load()
	index, known := search.New(cat), routes(cat.Tools())
	for _, set := range []struct {
		name       string
		questions  []question
		showMisses bool // seeing a held-out miss would invite tuning on it
		percent    int  // the least that passes
	}{
		{"tuning", questions(t, "tuning"), true, 90},
		{"tuning-2", questions(t, "tuning-2"), true, 90},
		{"tuning-indirect", questions(t, "tuning-indirect"), true, 90},
		{"with a typo", reworded(questions(t, "tuning"), withTypo), false, 90},
		{"with a misleading name", reworded(questions(t, "tuning"), withName), false, 90},
		{"held-out", questions(t, "held-out"), false, 90},
		{"held-out-2", questions(t, "held-out-2"), false, 90},
		// Search falls well short of 90% on these, so the test only keeps it from getting worse.
		{"held-out-indirect", questions(t, "held-out-indirect"), false, 64},
	} {
		t.Run(set.name, func(t *testing.T) {
			hits, firsts := 0, 0
			for _, q := range set.questions {
				if !slices.ContainsFunc(q.fitting, func(label string) bool { return slices.Contains(known, label) }) {
					t.Errorf("no tool has any of %q", q.fitting)
				}
				found := routes(index.Find(q.text, catalog.AllDomains, firstFew))
				place := slices.IndexFunc(found, func(r string) bool { return slices.Contains(q.fitting, r) })
				if place == 0 {
					firsts++
				}
				if place >= 0 {
					hits++
				} else if set.showMisses {
					t.Logf("missed %q: found %q", q.text, found)
				}
			}
			t.Logf("of %d questions, %d among the first five and %d first", len(set.questions), hits, firsts)
			if hits == 0 || hits*100 < len(set.questions)*set.percent {
				t.Errorf("that is under %d%%", set.percent)
			}
		})
	}
}

func reworded(all []question, reword func(string, *rand.Rand) string) []question {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range all {
		all[i].text = reword(all[i].text, random)
	}
	return all
}

// withTypo makes one typo in the longest word, after its first letter.
func withTypo(text string, random *rand.Rand) string {
	word := slices.MaxFunc(strings.Fields(text), func(a, b string) int { return len(a) - len(b) })
	at := 1 + random.IntN(len(word)-2)
	this, next := word[at:at+1], word[at+1:at+2]
	slips := []string{next, this + this + next, next + this, "e" + next}
	return strings.Replace(text, word, word[:at]+slips[random.IntN(len(slips))]+word[at+2:], 1)
}

// withName adds a client whose name is made of the API's own words.
func withName(text string, random *rand.Rand) string {
	names := []string{
		"Apex Risk Advisors", "Premier Health Partners", "Sterling Asset Management", "Budget Auto Rental",
		"Precision Control Systems", "Target Software Solutions", "Main Street Hardware", "Golden Gate Contract Services",
	}
	return strings.TrimSuffix(text, "?") + " for " + names[random.IntN(len(names))]
}
