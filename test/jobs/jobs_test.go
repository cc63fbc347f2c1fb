package main

import (
	"context"
	"encoding/csv"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

func rightWords(facts []fact) string {
	return strings.Join(each(facts, func(f fact) string { return f.text }), "; ")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// saveRightly writes the file that a job wants.
func saveRightly(t *testing.T, dir string, file savedFile) {
	t.Helper()
	switch file := file.(type) {
	case page:
		must(t, os.WriteFile(filepath.Join(dir, "review.html"), []byte("<h1>"+html.EscapeString(file.client)+"</h1>"+rightWords(file.facts)), 0o600))
	case spreadsheet:
		path, rows := filepath.Join(dir, file.name), append([][]string{make([]string, len(file.rows[0]))}, file.rows...)
		if filepath.Ext(path) == ".csv" {
			var text strings.Builder
			must(t, csv.NewWriter(&text).WriteAll(rows))
			must(t, os.WriteFile(path, []byte(text.String()), 0o600))
			return
		}
		book := excelize.NewFile()
		for n, row := range rows {
			must(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", n+1), &row))
		}
		must(t, book.SaveAs(path))
	}
}

func TestEveryCheckCanFailAndCanPass(t *testing.T) {
	t.Parallel()
	harness.SkipUnderRace(t, "the checks start no goroutine")
	w := newWorld(time.Now())
	before, jobs := stateOf(w.MSP), allJobs(w)
	if len(jobs) != 200 {
		t.Errorf("there are %d jobs, want 200", len(jobs))
	}
	for _, j := range jobs {
		o := outcome{today: w.Today, answer: "I don't know.", before: before, after: before, filesDir: t.TempDir()}
		if got := j.judge(o); got.verdict != notDone {
			t.Errorf("%s, with nothing done: %v", j.id, got)
		}
		o.answer = "It is 987654, at Nobody Ltd."
		for _, wanted := range j.facts {
			if wanted.fault(o.answer) == "" {
				t.Errorf("%s takes a wrong answer for %q", j.id, wanted.text)
			}
		}
		o.answer = rightWords(j.facts)
		if j.change != nil {
			changed := newWorld(w.Today)
			j.change(changed)
			o.after = stateOf(changed.MSP)
		}
		saveRightly(t, o.filesDir, j.file)
		if got := j.judge(o); got.verdict != done {
			t.Errorf("%s, done rightly: %v", j.id, got)
		}
	}
}

func TestAnswersAreJudgedAsAUserWould(t *testing.T) {
	t.Parallel()
	clients := []string{"Larkspur Dental", "Larkspur Dental Group", "Café Méridien"}
	for _, c := range []struct {
		fact   fact
		answer string
		want   verdict
	}{
		{money(123_450), "It comes to **$1,234.50**.", done},
		{money(123_450), "It comes to $123,450.", wrong},
		{count(3), "Three are open.", done},
		{count(10), "12 run Windows 10, such as BRI1-WS-010, as of March 10.", wrong},
		{count(10), "I couldn’t read 2 of the pages.", notDone},
		{date(time.Date(2027, 3, 2, 0, 0, 0, 0, time.UTC)), "On March 2nd.", done},
		{date(time.Date(2027, 3, 2, 0, 0, 0, 0, time.UTC)), "On March 21.", wrong},
		{exactly(clients, clients[:1]), "Larkspur Dental Group", wrong},
		{exactly(clients, clients[2:]), "These:\n\n- Cafe Meridien\n- Larkspur Dental", wrong},
		{exactly(clients, clients[2:]), "Cafe Meridien.\n\nAnd Larkspur Dental.", wrong},
		{exactly(clients, clients[2:]), "Cafe Meridien.\nRemarks: I can't tell for Larkspur Dental, which has no data.", done},
		{exactly(clients, clients[2:]), "- Cafe Meridien\n\n**Remarks:**\nNot in the list:\n- Larkspur Dental", done},
		{exactly(clients, clients[2:]), "Cafe Meridien and Larkspur Dental.\nRemarks: I can't tell for the Group.", wrong},
		{exactly(clients, clients[1:]), "Cafe Meridien.\nRemarks: I left out Larkspur Dental Group.", wrong},
		{count(10), "12.\nRemarks: or 10.", wrong},
		{highest(clients, strings.Clone, func(name string) float64 { return float64(len(name)) }), "Café Méridien, then Larkspur Dental Group", wrong},
	} {
		if got := question("", c.fact).judge(outcome{answer: c.answer}); got.verdict != c.want {
			t.Errorf("%q for %s: %v, want %s", c.answer, c.fact.text, got, c.want)
		}
	}
}

func TestStrayChangesAndRowsAreWrong(t *testing.T) {
	t.Parallel()
	w := newWorld(time.Now())
	j := tuningChanges(w)[0]
	o := outcome{today: w.Today, answer: "Done.", before: stateOf(w.MSP), filesDir: t.TempDir()}
	j.change(w)
	w.ActionItems[0].Assignees = nil
	o.after = stateOf(w.MSP)
	if got := j.judge(o); got.verdict != wrong || len(got.why) != 1 {
		t.Errorf("with an erased assignee: %v", got)
	}
	saveRightly(t, o.filesDir, spreadsheet{name: "a.csv", rows: [][]string{{"a", "1"}, {"b", "2"}}})
	if got := export("", spreadsheet{name: "a.csv", rows: [][]string{{"a", "1"}}}).judge(outcome{filesDir: o.filesDir}); got.verdict != wrong {
		t.Errorf("with a row too many: %v", got)
	}
}

func TestANewRecordIsJudgedByWhatWasAskedFor(t *testing.T) {
	t.Parallel()
	quoteOf := func(section string, lines ...*msp.Line) state {
		return stateOf(&msp.MSP{Quotes: []*msp.Quote{{Sections: []*msp.Section{{Name: section, Lines: lines}}}}})
	}
	line := &msp.Line{Quantity: 2, PriceCents: 500}
	for name, c := range map[string]struct {
		after state
		want  verdict
	}{
		"more detail":      {quoteOf("Hardware", &msp.Line{Name: "Cable", Quantity: 2, PriceCents: 500, Taxable: true}), done},
		"another quantity": {quoteOf("", &msp.Line{Quantity: 12, PriceCents: 500}), wrong},
		"another interval": {quoteOf("", &msp.Line{Quantity: 2, PriceCents: 500, Interval: "monthly"}), wrong},
		"a doubled line":   {quoteOf("", line, line), wrong},
	} {
		got := finding{verdict: done}
		if compareStates(&got, wrong, state{}, quoteOf("", line), c.after); got.verdict != c.want {
			t.Errorf("with %s: %v, want %s", name, got, c.want)
		}
	}
}

func TestAJobThroughTheDriver(t *testing.T) {
	t.Parallel()
	dir, err := os.MkdirTemp("", "jobs") //nolint:usetesting // a socket's path must be short
	must(t, err)
	binary, served := harness.Binary(t), make(chan error)
	ctx, stop := context.WithCancel(t.Context())
	go func() { served <- run(ctx, []string{"serve", "-binary", binary, dir}, nil, nil) }()
	defer func() {
		stop()
		must(t, <-served)
		must(t, os.RemoveAll(dir))
	}()
	harness.Eventually(func() bool { _, err := os.Stat(socketPath(dir)); return err == nil })
	expect := func(stdin string, args []string, wanted ...string) {
		t.Helper()
		var out strings.Builder
		must(t, run(ctx, args, strings.NewReader(stdin), &out))
		for _, text := range wanted {
			if !strings.Contains(out.String(), text) {
				t.Fatalf("%v lacks %q:\n%s", args, text, &out)
			}
		}
	}
	arguments := `{"steps": [{"tool": "scalepad_lm_notes_create", "arguments":
		{"client": "Cafe Meridien", "title": "Site access", "description_json": "Use the side door on Orchard Way before 9."}}]}`
	expect("", []string{"begin", dir, "t33"}, "Today is", `"name":"scalepad_write"`, "Remarks:", "Site access")
	expect(arguments, []string{"call", dir, "t33", "scalepad_write"}, "write_id")
	expect("The note is added.", []string{"finish", dir, "t33"})
	expect("", []string{"show", dir, "t33"}, "PLAN", "CALL scalepad_write", "VERDICT: done")
	expect("", []string{"score", dir, "tuning"}, "1 of 140 jobs begun", "Done in one call             1 (100%)")
}
