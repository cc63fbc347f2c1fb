package files_test

import (
	"bytes"
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

var keepHistory = flag.String("keep-history", "", "copy the history that TestChangesBetweenSnapshots makes to this file, to check in for a new format")

// account is a small MSP whose data is the same on every day, with a folder for its history.
type account struct {
	*sandbox.Server
	env harness.Env
}

func newAccount(t *testing.T, seed uint64) account {
	t.Helper()
	upstream, env := harness.StartSandbox(t, sandbox.Options{
		Clients: 3, Devices: 30, Seed: seed, Today: time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC), RateLimit: sandbox.Unlimited,
	})
	return account{upstream, env.With(harness.Env{"MCP_STATE_DIR": t.TempDir(), "SCALEPAD_RATE_LIMIT": "100000"})}
}

func (a account) file() string { return filepath.Join(a.env["MCP_STATE_DIR"], "history.db") }

func (a account) snapshot(t *testing.T, wantCode int) gjson.Result {
	t.Helper()
	exit := harness.Run(t, a.env, "", "snapshot")
	if exit.Code != wantCode {
		t.Fatalf("snapshot exited with %d: %s%s", exit.Code, exit.Stdout, exit.Stderr)
	}
	return gjson.Parse(exit.Stdout)
}

// changes returns the rows, or the error result.
func (a account) changes(t *testing.T, env harness.Env) string {
	t.Helper()
	const sql = `{"sql":"SELECT table_name, name, change, field, before, after FROM changes ORDER BY 1, 3, 4"}`
	result := harness.Run(t, a.env.With(env), "", "call", "scalepad_query", sql).Stdout
	if rows := gjson.Get(result, "rows"); rows.Exists() {
		return rows.Raw
	}
	return result
}

func TestChangesBetweenSnapshots(t *testing.T) {
	t.Parallel()
	a := newAccount(t, 1)
	if got := a.changes(t, nil); !strings.Contains(got, "scalepad-mcp snapshot") {
		t.Errorf("with no history: %s", got)
	}
	var kept, gone *msp.Device
	a.Edit(func(data *msp.MSP) {
		kept, gone = data.AddDevice(data.Clients[0], data.Today), data.AddDevice(data.Clients[1], data.Today)
		kept.Name, kept.RAMBytes, gone.Name = "KEPT", 8<<30, "GONE"
		data.Initiatives[0].Name = "Old name"
	})
	if first := a.snapshot(t, 0); first.Get("added").Int() != 0 || first.Get("records").Int() < 32 {
		t.Errorf("the first snapshot: %s", first.Raw)
	}
	a.Edit(func(data *msp.MSP) {
		data.RemoveDevice(gone)
		data.AddDevice(data.Clients[1], data.Today).Name = "NEW"
		kept.RAMBytes, kept.CheckedInAt = 16<<30, data.Today.Add(time.Hour)
		data.Initiatives[0].Name = "New name"
	})
	a.env["SCALEPAD_API_KEY"] = "a-new-key"
	a.snapshot(t, 0)
	if *keepHistory != "" {
		data, _ := os.ReadFile(a.file())
		_ = os.WriteFile(*keepHistory, data, 0o600)
	}
	expectRecordedChanges(t, a)
	if got := a.changes(t, harness.Env{"MCP_DOMAINS": "core"}); got != "["+deviceChanges+"]" {
		t.Errorf("with Core alone: %s", got)
	}

	other := newAccount(t, 2)
	other.env["MCP_STATE_DIR"] = a.env["MCP_STATE_DIR"]
	other.snapshot(t, 1)
	if got := other.changes(t, nil); !strings.Contains(got, "another ScalePad account") {
		t.Errorf("another account: %s", got)
	}
	expectRecordedChanges(t, a)
}

const deviceChanges = `["devices","NEW","added",null,null,null],["devices","KEPT","changed","ram_gb","8","16"],["devices","GONE","removed",null,null,null]`

func expectRecordedChanges(t *testing.T, a account) {
	t.Helper()
	if got, want := a.changes(t, nil), "["+deviceChanges+`,["initiatives","New name","changed","name","Old name","New name"]]`; got != want {
		t.Errorf("the changes are\n%s, want\n%s", got, want)
	}
}

// The file of each released format stays in testdata for good.
func TestEveryHistoryFormatOpens(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"history-1.db", "history-2.db"} {
		t.Run(file, func(t *testing.T) { expectOpens(t, filepath.Join("testdata", file)) })
	}
}

func expectOpens(t *testing.T, path string) {
	a := newAccount(t, 1)
	stored, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(a.file(), stored, 0o600); err != nil {
		t.Fatal(err)
	}
	expectRecordedChanges(t, a)
	a.snapshot(t, 0)
	if got := harness.Run(t, a.env, "", "call", "scalepad_query", `{"sql":"SELECT count(*) FROM changes"}`).Stdout; strings.Contains(got, "read all of") || strings.Contains(got, "whole only") {
		t.Errorf("the stored snapshots should cover every table: %s", got)
	}

	const versionAt = 63 // the last byte of user_version in SQLite's header
	stored[versionAt] = 99
	_ = os.WriteFile(a.file(), stored, 0o600)
	a.snapshot(t, 1)
	if after, _ := os.ReadFile(a.file()); !strings.Contains(a.changes(t, nil), "format 99") || !bytes.Equal(after, stored) {
		t.Error("a newer format was not refused untouched")
	}
}

func TestAFailedReadIsNoChange(t *testing.T) {
	t.Parallel()
	a := newAccount(t, 1)
	a.snapshot(t, 0)
	account{a.Server, a.env.With(harness.Env{"MCP_DOMAINS": "lifecycle_manager"})}.snapshot(t, 0)
	mend := a.Inject(sandbox.Fault{Route: "/core/v1/assets/hardware", Status: http.StatusBadRequest})
	if summary := a.snapshot(t, 1); !summary.Get("failed.devices").Exists() {
		t.Errorf("the summary is %s", summary.Raw)
	}
	mend()
	a.snapshot(t, 0)
	if got := a.changes(t, nil); got != "[]" {
		t.Errorf("the changes are %s", got)
	}
}

func TestAClientsFirstGoodReadIsItsStartingPoint(t *testing.T) {
	t.Parallel()
	a := newAccount(t, 1)
	mend := a.Inject(sandbox.Fault{Route: "/controlmap/v1/clients/{client_id}/risks/search", Times: 1, Status: http.StatusForbidden})
	first := a.snapshot(t, 1)
	if !strings.Contains(first.Get("partial.risks").Str, "refused the read for: ") {
		t.Errorf("the summary is %s", first.Raw)
	}
	without := first.Get("records").Int()
	mend()
	if with := a.snapshot(t, 0).Get("records").Int(); with <= without {
		t.Fatalf("no risks were missed: %d records, and then %d", without, with)
	}
	if got := a.changes(t, nil); got != "[]" {
		t.Errorf("the changes are %s", got)
	}
}

func TestLicencesDoNotChangeWithTheProductThatListsThem(t *testing.T) {
	t.Parallel()
	a := newAccount(t, 1)
	for _, isUnlicensed := range []bool{true, false, true} {
		a.Edit(func(m *msp.MSP) { m.Licences[0].Client.Unlicensed = isUnlicensed })
		a.snapshot(t, 0)
	}
	if got := a.changes(t, nil); strings.Contains(got, "licenses") {
		t.Errorf("the changes are %s", got)
	}
}

func TestAnUnlicensedClientsTasksAreTracked(t *testing.T) {
	t.Parallel()
	a := newAccount(t, 1)
	a.Edit(func(m *msp.MSP) {
		task := m.ActionItems[0]
		task.Client.Unlicensed = true
		m.Initiatives = slices.DeleteFunc(m.Initiatives, func(i *msp.Initiative) bool { return i.Client == task.Client })
	})
	a.snapshot(t, 0)
	a.Edit(func(m *msp.MSP) { m.ActionItems[0].Title = "Renamed" })
	a.snapshot(t, 0)
	if got := a.changes(t, nil); !strings.Contains(got, `"tasks","Renamed","changed"`) {
		t.Errorf("the changes are %s", got)
	}
}

func TestTheRemovalOfAClientsLastRecordsIsSeen(t *testing.T) {
	t.Parallel()
	a := newAccount(t, 1)
	client := a.Data().ActionItems[0].Client
	a.Edit(func(*msp.MSP) { client.Unlicensed = true })
	a.snapshot(t, 0)
	a.Edit(func(m *msp.MSP) {
		client.ControlMap = nil
		m.Backups = slices.DeleteFunc(m.Backups, func(job *msp.Backup) bool { return job.Client == client })
		m.ActionItems = slices.DeleteFunc(m.ActionItems, func(task *msp.ActionItem) bool { return task.Client == client })
	})
	a.snapshot(t, 0)
	if got := gjson.Get(a.changes(t, nil), `#(2=="removed")#.0`).Raw; !strings.Contains(got, "backups") || !strings.Contains(got, "tasks") || !strings.Contains(got, "compliance") {
		t.Errorf("the removals are in %s", got)
	}
}

func TestLosingAndFindingAClientsMatchIsNoChangeOfItsRecords(t *testing.T) {
	t.Parallel()
	for _, namesakes := range [][]bool{{false, true, false}, {true, false}} {
		a := newAccount(t, 1)
		second := a.Data().Clients[1]
		own := second.Name
		for _, isNamesake := range namesakes {
			a.Edit(func(m *msp.MSP) {
				if unmatch(m); !isNamesake {
					second.Name = own
				}
			})
			a.snapshot(t, 0)
		}
		if got := a.changes(t, nil); strings.Contains(got, `"added"`) || strings.Contains(got, `"removed"`) {
			t.Errorf("after %v, the changes are %s", namesakes, got)
		}
	}
}

func TestASnapshotCarriesOnAfterAPassingFailure(t *testing.T) {
	t.Parallel()
	upstream, env := harness.StartSandbox(t, sandbox.Options{Clients: 3, Devices: 500, RateLimit: sandbox.Unlimited})
	a := account{upstream, env.With(harness.Env{"MCP_STATE_DIR": t.TempDir(), "SCALEPAD_RATE_LIMIT": "100000"})}
	a.Inject(sandbox.Fault{Route: "/core/v1/assets/hardware", Skip: 1, Times: 4, Status: http.StatusBadGateway})
	a.snapshot(t, 0)
}

func TestARecordThatOneReadMissesIsNotRemoved(t *testing.T) {
	t.Parallel()
	a := newAccount(t, 1)
	a.snapshot(t, 0)
	all := a.Data().ActionItems
	a.Edit(func(m *msp.MSP) { m.ActionItems = all[2:] })
	// Quoter is read last.
	a.Inject(sandbox.Fault{Product: "quoter", Edit: func(m *msp.MSP) { m.ActionItems = all[1:] }})
	if got := a.snapshot(t, 0); got.Get("removed").Int() != 1 {
		t.Errorf("the summary is %s", got.Raw)
	}
}

func TestASpareDeviceThatAClientGetsIsAdded(t *testing.T) {
	t.Parallel()
	a := newAccount(t, 1)
	var spare *msp.Device
	a.Edit(func(m *msp.MSP) { spare = m.AddDevice(nil, m.Today) })
	a.snapshot(t, 0)
	a.Edit(func(m *msp.MSP) { spare.Client, spare.Site = m.Clients[0], m.Clients[0].Devices[0].Site })
	if got := a.snapshot(t, 0); got.Get("added").Int() != 1 {
		t.Errorf("the summary is %s", got.Raw)
	}
}

func TestASnapshotThatIsCutShortChangesNothing(t *testing.T) {
	t.Parallel()
	a := newAccount(t, 1)
	a.snapshot(t, 0)
	a.Edit(func(data *msp.MSP) { data.RemoveDevice(data.Devices[0]) })
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		command, started := harness.Command(t, a.env, "snapshot"), make(chan struct{})
		// Quoter is read last, so every other table has been read when the signal comes.
		mend := a.Inject(sandbox.Fault{Product: "quoter", Edit: func(*msp.MSP) {
			<-started
			_ = command.Process.Signal(signal)
		}, Drip: time.Second})
		err := command.Start()
		close(started)
		if err != nil || command.Wait() == nil {
			t.Fatalf("the snapshot was not cut short: %v", err)
		}
		mend()
	}
	if got := a.changes(t, nil); got != "[]" {
		t.Errorf("the changes are %s", got)
	}
	if summary := a.snapshot(t, 0); summary.Get("removed").Int() != 1 {
		t.Errorf("the next snapshot found %s", summary.Raw)
	}
}

func TestAServerKeepsHistoryUnlessItIsAGateway(t *testing.T) {
	t.Parallel()
	a := newAccount(t, 1)
	const count = `{"sql":"SELECT count(*) FROM changes"}`
	server := harness.StartHTTP(t, a.env.With(harness.Env{"MCP_SNAPSHOT_EVERY": "24h"}))
	server.Stderr.Line(t, "took a snapshot")
	if got := server.Connect(t, harness.Client{}).OK(t, "scalepad_query", count); gjson.Get(got, "rows").Raw != "[[0]]" {
		t.Errorf("after the first snapshot: %s", got)
	}
	noScope := server.Connect(t, harness.Client{Header: http.Header{"X-Gateway-Scopes": {""}}})
	if got := noScope.Call(t, "scalepad_query", count); got.Note != fault.Scope {
		t.Errorf("with no scope: %s", got.Text)
	}

	gateway := a.env.With(harness.Env{"AUTH_MODE": "gateway"})
	tenant := harness.StartHTTP(t, gateway).Connect(t, harness.Client{Header: harness.Tenant(sandbox.APIKey)})
	if got := tenant.Call(t, "scalepad_query", count); !strings.Contains(got.Text, "keeps no history") {
		t.Errorf("in gateway mode: %s", got.Text)
	}
	exit := harness.Run(t, gateway.With(harness.Env{"MCP_TRANSPORT": "http", "CONDUIT_S2S_SECRET": harness.Secret, "MCP_SNAPSHOT_EVERY": "24h"}), "")
	if exit.Code != 2 || !strings.Contains(exit.Stderr, "MCP_SNAPSHOT_EVERY") {
		t.Errorf("a gateway with snapshots: %v", exit)
	}
}
