package files_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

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

// snapshotReads returns a fault without an effect for each route and each product that a snapshot reads.
func snapshotReads(t *testing.T) map[string]sandbox.Fault {
	t.Helper()
	a, reads := newTangledAccount(t), map[string]sandbox.Fault{}
	a.snapshot(t, 0)
	for _, request := range a.Requests() {
		reads[request.Route], reads[request.Product] = sandbox.Fault{Route: request.Route}, sandbox.Fault{Product: request.Product}
	}
	return reads
}

func TestARefusedReadLeavesNoChanges(t *testing.T) {
	t.Parallel()
	for name, refusal := range snapshotReads(t) {
		for _, refusal.Status = range []int{http.StatusPaymentRequired, http.StatusForbidden} {
			refusal := refusal
			t.Run(fmt.Sprint(name, " ", refusal.Status), func(t *testing.T) {
				t.Parallel()
				a := newTangledAccount(t)
				for range 2 { // in the first snapshot, and in a later one
					mend := a.Inject(refusal)
					exit := harness.Run(t, a.env, "", "snapshot")
					if isFailure := refusal.Status == http.StatusForbidden; isFailure != (exit.Code == 1) {
						t.Errorf("only a 403 should fail the snapshot: %v", exit)
					}
					mend()
					a.snapshot(t, 0)
				}
				if got := a.changes(t, nil); got != "[]" {
					t.Errorf("got the changes %s", got)
				}
			})
		}
	}
}

func TestAChangeKeepsItsNameWhileThatCannotBeRead(t *testing.T) {
	t.Parallel()
	a := newAccount(t, 1)
	a.snapshot(t, 0)
	a.Edit(func(m *msp.MSP) { m.Seats[0].MFA = !m.Seats[0].MFA })
	a.Inject(sandbox.Fault{Route: "/core/v1/contacts", Status: http.StatusForbidden})
	a.snapshot(t, 1)
	if got := a.changes(t, nil); gjson.Get(got, `#(3=="has_mfa").1`).Str == "" {
		t.Errorf("got the changes %s", got)
	}
}

func TestADeviceThatGoesDuringASnapshotHasNoOtherChange(t *testing.T) {
	t.Parallel()
	a := newAccount(t, 1)
	a.snapshot(t, 0)
	gone := a.Data().Clients[0].Devices[0]
	// The delay lets Core's list be read first.
	a.Inject(sandbox.Fault{Route: "/app/v1/assets/hardware", Times: 1, Delay: 300 * time.Millisecond, Edit: func(m *msp.MSP) { m.RemoveDevice(gone) }})
	a.snapshot(t, 0)
	a.snapshot(t, 0)
	if got := gjson.Get(a.changes(t, nil), `#(0=="devices")#.[1,2]`).Raw; got != `[["`+gone.Name+`","removed"]]` {
		t.Errorf("got the changes %s", got)
	}
}

// unmatch makes the first two clients namesakes whose ids differ between the products.
func unmatch(m *msp.MSP) {
	m.Clients[0].LifecycleID, m.Clients[1].LifecycleID, m.Clients[1].Name = "lm-a", "lm-b", m.Clients[0].Name
}

func TestARefusedReadOfAnUnmatchedClientRemovesNothing(t *testing.T) {
	t.Parallel()
	a := newAccount(t, 1)
	a.Edit(func(m *msp.MSP) {
		unmatch(m)
		for _, client := range m.Clients[:2] {
			if client.ControlMap != nil {
				client.ControlMap.ClientID = "cm-" + client.LifecycleID
			}
		}
	})
	a.snapshot(t, 0)
	a.Inject(sandbox.Fault{PathContains: "/cm-lm-", Status: http.StatusForbidden})
	a.snapshot(t, 1)
	if got := a.changes(t, nil); strings.Contains(got, `"removed"`) {
		t.Errorf("got the changes %s", got)
	}
}

func TestAClientThatIsMatchedLaterGetsItsEarlierChanges(t *testing.T) {
	t.Parallel()
	a := newAccount(t, 1)
	client, ownName := a.Data().Clients[0], a.Data().Clients[1].Name
	initiatives := a.Data().Initiatives
	initiative := initiatives[slices.IndexFunc(initiatives, func(i *msp.Initiative) bool { return i.Client == client })]
	for _, edit := range []func(*msp.MSP){unmatch, func(*msp.MSP) { initiative.Name = "Renamed" }, func(m *msp.MSP) { m.Clients[1].Name = ownName }} {
		a.Edit(edit)
		a.snapshot(t, 0)
	}
	got := harness.Run(t, a.env, "", "call", "scalepad_query", `{"sql":"SELECT client_id, after FROM changes WHERE table_name = 'initiatives'"}`).Stdout
	if gjson.Get(got, "rows").Raw != `[["`+client.ID+`","Renamed"]]` {
		t.Errorf("got %s", got)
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
