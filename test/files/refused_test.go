package files_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

// newTangledAccount has clients that only ScalePad's own links can match: their ids differ between products, and two share a name.
func newTangledAccount(t *testing.T) account {
	t.Helper()
	a := newAccount(t, 1)
	a.Edit(func(data *msp.MSP) {
		data.Clients[0].LifecycleID = "another-id"
		data.Clients[1].Name = data.Clients[2].Name
	})
	return a
}

func TestARefusedMatchLeavesNoChanges(t *testing.T) {
	t.Parallel()
	for name, refusal := range map[string]sandbox.Fault{
		"all of Core":          {Product: "core"},
		"Core's clients, once": {Route: "/core/v1/clients", Times: 1},
		"the quotes' links":    {Route: "/cs/v1/quotes"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := newTangledAccount(t)
			a.snapshot(t, 0)
			refusal.Status = http.StatusForbidden
			mend := a.Inject(refusal)
			a.snapshot(t, 1)
			mend()
			a.snapshot(t, 0)
			if got := a.changes(t, nil); got != "[]" {
				t.Errorf("got the changes %s", got)
			}
		})
	}
}

func TestARefusedMatchIsNotAnUnmatchedRecord(t *testing.T) {
	t.Parallel()
	a := newTangledAccount(t)
	ask := func(sql string) string {
		return harness.Run(t, a.env, "", "call", "scalepad_query", `{"sql":"`+sql+`"}`).Stdout
	}
	a.Inject(sandbox.Fault{Route: "/cs/v1/quotes", Status: http.StatusForbidden})
	for _, sql := range []string{"SELECT count(*) FROM data_gaps WHERE kind = 'unmatched_quote'", "SELECT count(*) FROM quotes WHERE matched_by = 'none'"} {
		if got := ask(sql); gjson.Get(got, "rows").Raw != "[[0]]" || !strings.Contains(got, "Lifecycle Manager refused") || strings.Contains(got, "several clients share") {
			t.Errorf("%s: got %s", sql, got)
		}
	}
	a.Inject(sandbox.Fault{Route: "/core/v1/clients", Status: http.StatusForbidden})
	if got := ask("SELECT kind FROM data_gaps"); gjson.Get(got, "status").Int() != http.StatusForbidden || !strings.Contains(got, "Core does not allow") {
		t.Errorf("without Core's clients: got %s", got)
	}
	brief := harness.Run(t, a.env, "", "call", "scalepad_client_brief", `{"client":"another-id"}`).Stdout
	if got := gjson.Get(brief, "sections.[tickets.status,roadmap.status]").Raw; got != `["error","data"]` {
		t.Errorf("the brief should lose only Core's sections: got %s", brief)
	}
}
