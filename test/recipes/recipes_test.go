package recipes_test

import (
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/tool/recipes"
	"scalepad-mcp/test/harness"
)

// Users have copied these queries from the docs of a release, so they must keep running.
func TestDocumentedQueriesOverSourcesStillRun(t *testing.T) {
	t.Parallel()
	calls, err := os.ReadFile("testdata/source-queries.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	box, env := start(t, sandbox.Options{Clients: 20, Devices: 1000})
	session := harness.StartStdio(t, env, harness.Client{})
	var answer gjson.Result
	for call := range strings.Lines(string(calls)) {
		if answer = gjson.Parse(session.Call(t, recipes.Tool, call).Text); !answer.Get("complete").Bool() || answer.Get("rows.#").Int() == 0 {
			t.Errorf("got %.500s for %s", answer, call)
		}
	}

	// The last one lists the servers whose id no job bears.
	want := count(box.Data().Devices, func(d *msp.Device) bool {
		return (d.Type == msp.Server || d.Type == msp.Virtual) && count(box.Data().Backups, func(b *msp.Backup) bool { return b.Matched && b.DeviceID == d.ID }) == 0
	})
	if got := int(answer.Get("rows.#").Int()); got != want {
		t.Errorf("got %d servers, want %d", got, want)
	}
}

func TestServersWithoutBackupOverTheWholeBusiness(t *testing.T) {
	t.Parallel()
	const pageSize, maxBytes = 200, 3000
	box, env := start(t, sandbox.Options{RateLimit: 50})
	data, session := box.Data(), harness.StartStdio(t, env, harness.Client{})
	answer := ask(t, session, recipes.Named("servers-without-backup").Arguments())

	pages := func(records int) int { return (records + pageSize - 1) / pageSize }
	servers := count(data.Devices, func(d *msp.Device) bool { return d.Type == msp.Server || d.Type == msp.Virtual })
	// Backups have no dates, so all their pages but the last are read twice. Two counts tell of devices without a type.
	fewest := pages(len(data.Clients)) + pages(servers) + 2*pages(len(data.Backups)) - 1 + 2
	if len(data.Devices) != 12_000 || box.RequestCount() != fewest || len(answer.Raw) > maxBytes {
		t.Errorf("%d devices took %d requests and %d bytes; want 12,000, %d and at most %d", len(data.Devices), box.RequestCount(), len(answer.Raw), fewest, maxBytes)
	}
	if ask(t, session, recipes.Named("backup-status").Arguments()); box.RequestCount() != fewest {
		t.Errorf("the follow-up made %d requests", box.RequestCount()-fewest)
	}
}

func TestSearchLeadsToAnAnswer(t *testing.T) {
	t.Parallel()
	_, env := start(t, sandbox.Options{Clients: 5})
	session := harness.StartStdio(t, env, harness.Client{})
	search := func(words string) gjson.Result {
		return gjson.Parse(session.OK(t, "scalepad_search", map[string]string{"query": words}))
	}
	found := search("laptops out of warranty")
	expect(t, found, map[string]any{"@keys": []string{"queries", "tables", "tools", "note"}, "tables.0.name": "devices", "tools.#": 4})
	if rows := ask(t, session, map[string]string{"sql": found.Get("queries.0.sql").Str}).Get("rows.#").Int(); rows == 0 || len(found.Raw) > 2000 {
		t.Errorf("got %d rows from a search of %d bytes: %s", rows, len(found.Raw), found)
	}
	for _, words := range []string{"zzyzx", "who has unpaid invoices?"} {
		if found := search(words); !strings.HasPrefix(found.Get("note").Str, "Nothing fits") || found.Get("queries").Exists() || !found.Get("tools").IsArray() {
			t.Errorf("%s: got %s", words, found)
		}
	}
}
