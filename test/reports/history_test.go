package reports_test

import (
	"database/sql"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

// history is a small account with a folder for its snapshots.
type history struct {
	*sandbox.Server
	env    harness.Env
	client *msp.Client
}

func startHistory(t *testing.T) history {
	t.Helper()
	box, env := start(t, sandbox.Options{Clients: 2, Devices: 20})
	return history{box, env.With(harness.Env{"MCP_STATE_DIR": t.TempDir()}), box.Data().Clients[0]}
}

// snapshots takes one after each edit.
func (h history) snapshots(t *testing.T, edits ...func(*msp.MSP)) {
	t.Helper()
	for _, edit := range edits {
		h.Edit(edit)
		harness.Run(t, h.env, "", "snapshot")
	}
}

func (h history) addDevice(data *msp.MSP) { data.AddDevice(h.client, data.Today).Hidden = false }

func (h history) ago(days int) string {
	return h.Data().Today.AddDate(0, 0, -days).Format(time.DateOnly)
}

func (h history) inWords(days int) string {
	return h.Data().Today.AddDate(0, 0, -days).Format("2 Jan 2006")
}

// backdate says how many days ago each snapshot was taken.
func (h history) backdate(t *testing.T, days ...int) {
	t.Helper()
	for i, next := range days {
		h.alter(t, "UPDATE snapshots SET seen_on = ? WHERE id = ?", h.ago(next), i+1)
	}
}

// alter runs a statement on the history's file.
func (h history) alter(t *testing.T, statement string, arguments ...any) {
	t.Helper()
	db, err := sql.Open("sqlite3", filepath.Join(h.env["MCP_STATE_DIR"], "history.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.ExecContext(t.Context(), statement, arguments...); err != nil {
		t.Fatal(err)
	}
}

// review returns the words of the client's review of the last 60 days.
func (h history) review(t *testing.T) string {
	t.Helper()
	_, words := report(t, harness.StartStdio(t, h.env, harness.Client{}), object{"client": h.client.ID, "from": h.ago(60), "to": h.ago(1)})
	return words
}

func (h history) ask(t *testing.T, sql string) string {
	t.Helper()
	return harness.StartStdio(t, h.env, harness.Client{}).OK(t, "scalepad_query", object{"sql": sql})
}

func TestAHistorySaysWhichDaysItCovers(t *testing.T) {
	t.Parallel()
	h := startHistory(t)
	h.snapshots(t, h.addDevice, h.addDevice)
	for days, want := range map[[2]int]string{
		{61, 0}: "since " + h.inWords(60), {10, 0}: "since " + h.inWords(10), {200, 0}: "since " + h.inWords(200), {61, 30}: "from " + h.inWords(60) + " to " + h.inWords(30),
	} {
		h.backdate(t, days[:]...)
		wantAll(t, h.review(t), "changes that we have recorded "+want+".")
		wantAll(t, h.ask(t, "SELECT count(*) FROM changes WHERE seen_on >= today() - 7"), h.ago(days[0]), h.ago(days[1]))
	}
}

func TestAHistoryNamesATableThatWasNotReadWhole(t *testing.T) {
	t.Parallel()
	for name, failure := range map[string]sandbox.Fault{
		"its rows":               {Route: "/core/v1/assets/hardware"},
		"some columns":           {Route: "/app/v1/assets/hardware"},
		"the read that confirms": {Route: "/core/v1/assets/hardware", Skip: 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := startHistory(t)
			h.snapshots(t, h.addDevice, h.addDevice)
			failure.Status = http.StatusForbidden
			mend := h.Inject(failure)
			h.snapshots(t, func(data *msp.MSP) { data.RemoveDevice(h.client.Devices[0]) })
			mend()
			h.backdate(t, 40, 20, 0)
			wantAll(t, h.review(t), "Our record of devices is incomplete")
			wantAll(t, h.ask(t, "SELECT count(*) FROM changes"), "It is whole only from "+h.ago(40)+" to "+h.ago(20)+" for", "devices")

			h.backdate(t, 40, 0, 0) // a good snapshot earlier that day does not make up for it
			blocks := []object{{"heading": "Changes", "sql": "SELECT count(*) AS changes FROM changes"}}
			_, words := report(t, harness.StartStdio(t, h.env, harness.Client{}), object{"client": h.client.ID, "blocks": blocks})
			wantAll(t, words, "some figures may be missing")
		})
	}
}

func TestAHistoryNamesATableThatWasNeverRead(t *testing.T) {
	t.Parallel()
	h := startHistory(t)
	h.Inject(sandbox.Fault{Route: "/core/v1/assets/hardware", Status: http.StatusBadRequest})
	h.snapshots(t, h.addDevice, h.addDevice)
	wantAll(t, h.ask(t, "SELECT count(*) FROM changes"), "did the last snapshot read all of backups, devices.")
}

func TestAHistoryNamesTheProductsThatItLacks(t *testing.T) {
	t.Parallel()
	h := startHistory(t)
	h.Inject(sandbox.Unsubscribed("quoter"))
	h.snapshots(t, h.addDevice, h.addDevice)
	h.env["MCP_DOMAINS"] = "core,lifecycle-manager,controlmap,quoter"
	wantAll(t, h.ask(t, "SELECT count(*) FROM changes"), "It does not cover backups, quotes, catalog_items,")
}

func TestAnotherTimeZoneIsNoChange(t *testing.T) {
	t.Parallel()
	h := startHistory(t)
	for _, h.env["MCP_TIME_ZONE"] = range []string{"Pacific/Kiritimati", "Pacific/Pago_Pago"} {
		h.snapshots(t, func(*msp.MSP) {})
	}
	if got := h.ask(t, "SELECT count(*) FROM changes"); gjson.Get(got, "rows").Raw != "[[0]]" {
		t.Errorf("got %s", got)
	}
}

func TestWorkThatComesAndGoesBetweenSnapshotsCountsAsCompleted(t *testing.T) {
	t.Parallel()
	h := startHistory(t)
	var task *msp.ActionItem
	var old, fresh *msp.Initiative
	h.snapshots(t, func(data *msp.MSP) {
		task, old, fresh = data.ActionItems[0], data.Initiatives[0], data.Initiatives[1]
		data.ActionItems, data.Initiatives = nil, []*msp.Initiative{old}
		for _, project := range []*msp.Initiative{old, fresh} {
			project.Client, project.Status, project.Archived, project.Internal = h.client, "InProgress", false, false
		}
	}, func(data *msp.MSP) {
		task.Client, task.CompletedAt = h.client, data.Today
		task.CreatedAt, fresh.CreatedAt = time.Now(), time.Now()
		old.Status, old.Archived, fresh.Status = "Completed", true, "Completed"
		data.ActionItems, data.Initiatives = append(data.ActionItems, task), append(data.Initiatives, fresh)
	}, func(data *msp.MSP) { // an old project that is unarchived is not new work
		unarchived := *fresh
		unarchived.ID, unarchived.CreatedAt = "unarchived", data.Today.AddDate(-2, 0, 0)
		old.Archived, data.Initiatives = false, append(data.Initiatives, &unarchived)
	})
	wantAll(t, h.review(t), "Projects completed 2", "Actions completed 1")
}

func TestAHiddenAgreementIsListedButItsChangesAreWithheld(t *testing.T) {
	t.Parallel()
	h := startHistory(t)
	all := h.Data().Agreements
	agreement := all[slices.IndexFunc(all, func(a *msp.Agreement) bool { return a.Client == h.client })]
	h.snapshots(t, func(*msp.MSP) { agreement.Name, agreement.Hidden = "Quiet deal", false }, func(*msp.MSP) { agreement.Hidden = true })
	wantAll(t, h.ask(t, "SELECT name FROM agreements WHERE hidden"), "Quiet deal")
	wantAll(t, h.ask(t, "SELECT change, field FROM changes WHERE table_name = 'agreements'"), `[["changed","hidden"]]`)
	blocks := []object{{"heading": "Changes", "sql": "SELECT table_name, name, change FROM changes"}}
	if _, words := report(t, harness.StartStdio(t, h.env, harness.Client{}), object{"client": h.client.ID, "blocks": blocks}); strings.Contains(words, "Quiet deal") {
		t.Errorf("the page says: %s", words)
	}
}

func TestARenamedClientKeepsAllItsChanges(t *testing.T) {
	t.Parallel()
	h := startHistory(t)
	removeDevice := func(data *msp.MSP) { data.RemoveDevice(h.client.Devices[0]) }
	h.snapshots(t, h.addDevice, removeDevice, func(*msp.MSP) { h.client.Name = "Zenith" }, removeDevice)
	h.Edit(func(*msp.MSP) { h.client.Name = "Zenith Partners" })
	got := h.ask(t, "SELECT client, count(*) FROM changes WHERE table_name = 'devices' AND change = 'removed' GROUP BY client")
	if gjson.Get(got, "rows").Raw != `[["Zenith Partners",2]]` {
		t.Errorf("got %s", got)
	}
}

func TestANamesakeIsNoRename(t *testing.T) {
	t.Parallel()
	for name, earlier := range map[string]string{"this release's file": "fields", "an earlier release's file": "json_remove(fields, '$.given_name')"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := startHistory(t)
			for _, edit := range []func(*msp.MSP){
				func(*msp.MSP) { h.client.Name, h.client.Sites[0].City = "Acme", "Leeds" },
				func(data *msp.MSP) { addClient(data, "Acme").Sites = []*msp.Site{{City: "York"}} },
				func(data *msp.MSP) { data.Clients[2].Sites[0].City = "Leeds" },
				func(data *msp.MSP) { data.Clients[2].Name = "Zenith" },
				func(*msp.MSP) { h.client.Name = "Acme (Leeds)" },
			} {
				h.snapshots(t, edit)
				h.alter(t, "UPDATE records SET fields = "+earlier)
			}
			got := h.ask(t, "SELECT table_name, before, after FROM changes WHERE change = 'changed' AND field <> 'city' ORDER BY after")
			if gjson.Get(got, "rows").Raw != `[["clients","Acme","Acme (Leeds)"],["clients","Acme","Zenith"]]` {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestChangesAreChosenByClientDayAndTable(t *testing.T) {
	t.Parallel()
	h := startHistory(t)
	other := h.Data().Clients[1]
	h.snapshots(t, h.addDevice, func(data *msp.MSP) { data.AddDevice(other, data.Today) }, h.addDevice, h.addDevice)
	h.backdate(t, 30, 20, 10, 5)
	h.Edit(func(*msp.MSP) { h.client.Name = "Zénith Partners" })
	wantAll(t, harness.Run(t, h.env, "", "call", "scalepad_query", `{"sql":"SELECT count(*) FROM changes WHERE client = 'Zénith'"}`).Stdout, "only a part of")
	session := harness.StartStdio(t, h.env, harness.Client{})
	for where, want := range map[string]int64{
		"client_id = '" + h.client.ID + "'":                           2,
		"client = 'ZÉNITH partners'":                                  2,
		"seen_on >= '" + h.ago(10) + "'":                              2,
		"seen_on > '" + h.ago(10) + "'":                               1,
		"seen_on BETWEEN '" + h.ago(19) + "' AND '" + h.ago(10) + "'": 1,
		"table_name = 'goals'":                                        0,
	} {
		got := session.OK(t, "scalepad_query", object{"sql": "SELECT count(*) FROM changes WHERE change = 'added' AND " + where})
		if gjson.Get(got, "rows.0.0").Int() != want {
			t.Errorf("%s: got %s, want %d", where, got, want)
		}
	}
}

func TestANamesakeChangesNoneOfAClientsRecords(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 8, Devices: 160})
	h := history{Server: box, env: env.With(harness.Env{"MCP_STATE_DIR": t.TempDir()})}
	h.snapshots(t, func(*msp.MSP) {}, func(data *msp.MSP) {
		for _, client := range data.Clients {
			addClient(data, client.Name)
		}
	})
	got := h.ask(t, "SELECT table_name, change, field, max(before), max(after), count(*) FROM changes WHERE NOT (table_name = 'clients' AND change = 'added') GROUP BY 1, 2, 3")
	if gjson.Get(got, "rows").Raw != "[]" {
		t.Errorf("got %s", got)
	}
}
