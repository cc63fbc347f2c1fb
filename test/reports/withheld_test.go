package reports_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

func TestBlocksAndHistoryLeaveOutWhatIsHiddenOrADraft(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 3, Devices: 60})
	env = env.With(harness.Env{"MCP_STATE_DIR": t.TempDir()})
	client := box.Data().Clients[0]
	snapshot := func() {
		if exit := harness.Run(t, env, "", "snapshot"); exit.Code != 0 {
			t.Fatalf("%+v", exit)
		}
	}
	snapshot()
	var shown, old int
	box.Edit(func(data *msp.MSP) {
		hidden := data.AddDevice(client, data.Today)
		hidden.Name, hidden.Hidden = "Secret device", true
		data.AddDevice(client, data.Today).Hidden = false
		for _, initiative := range data.Initiatives {
			initiative.Name, initiative.Status, initiative.Internal = "Secret project", "Draft", false
		}
		for _, quote := range data.Quotes {
			quote.Name, quote.Stage = "Secret quote", "draft"
		}
		for _, device := range client.Devices {
			if !device.Hidden {
				if shown++; !device.PurchasedAt.IsZero() && !device.PurchasedAt.AddDate(5, 0, 0).After(data.Today) {
					old++
				}
			}
		}
	})
	snapshot()

	session := harness.StartStdio(t, env, harness.Client{})
	blocks := []object{{"heading": "Counted", "sql": "SELECT count(*) AS in_block FROM devices"}}
	for _, sql := range []string{
		"SELECT name, hidden FROM devices", "SELECT initiative FROM devices", "SELECT name FROM initiatives", "SELECT name FROM quotes",
		"SELECT initiative FROM tasks", "SELECT name, before, after FROM changes",
	} {
		if !strings.Contains(fmt.Sprint(queryRows(t, session, sql+" WHERE client_id = '"+client.ID+"'")), "Secret") {
			t.Errorf("%s finds nothing to withhold", sql)
		}
		blocks = append(blocks, object{"heading": "More", "sql": sql})
	}
	_, words := report(t, session, object{"client": client.ID, "blocks": blocks})
	wantAll(t, words, "Devices added 1 ", fmt.Sprintf("We look after %d devices for you. %d ", shown, old), fmt.Sprintf("In block %d ", shown))
	if strings.Contains(words, "Secret") {
		t.Errorf("the page tells a secret: %s", words)
	}

	added := client.Devices[len(client.Devices)-1]
	history := object{"client": client.ID, "blocks": []object{{"heading": "New", "sql": "SELECT name FROM changes WHERE change = 'added'"}}}
	for _, isHidden := range []bool{false, true} {
		box.Edit(func(*msp.MSP) { added.Hidden = isHidden }) // since the last snapshot
		result, _ := report(t, harness.StartStdio(t, env, harness.Client{}), history)
		if rows := result.Get("blocks.0.rows").Raw; strings.Contains(rows, added.Name) == isHidden {
			t.Errorf("with %s hidden: %t, the client sees %s", added.Name, isHidden, rows)
		}
	}
}

func TestWhatIsHiddenStaysHiddenInOtherProductsRecords(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 4, Devices: 80})
	client := inEveryProduct(box.Data())
	box.Edit(func(data *msp.MSP) {
		for i, job := range slices.DeleteFunc(slices.Clone(data.Backups), func(job *msp.Backup) bool { return job.Client != client || job.Device == nil })[:2] {
			job.Device.Hidden, job.Device.Name, job.DeviceName, job.Job = true, fmt.Sprint("Secret-", i), fmt.Sprint("SECRET-", i, ".corp.local"), fmt.Sprint("Secret job ", i)
			job.Matched = i == 0
		}
		agreement := data.Agreements[slices.IndexFunc(data.Agreements, func(a *msp.Agreement) bool { return a.Client == client && a.Contract != nil })]
		agreement.Hidden, agreement.Name, agreement.Contract.Name = true, "Secret deal", "Secret deal"
	})
	statements := []string{"SELECT name FROM devices", "SELECT job, device FROM backups", "SELECT name FROM contracts", "SELECT job, hidden FROM backups", "SELECT name, hidden FROM contracts"}
	all := harness.StartStdio(t, env, harness.Client{})
	withoutLifecycle := harness.StartStdio(t, env.With(harness.Env{"MCP_DOMAINS": "core,backup-radar"}), harness.Client{})
	for _, sql := range statements {
		if !strings.Contains(fmt.Sprint(queryRows(t, all, sql)), "Secret") {
			t.Errorf("%s finds nothing to withhold", sql)
		}
		arguments := object{"client": client.ID, "blocks": []object{{"heading": "More", "sql": sql}}}
		if result, words := report(t, all, arguments); strings.Contains(strings.ToLower(words), "secret") || result.Get("blocks.0.total_rows").Int() == 0 {
			t.Errorf("%s shows: %s", sql, words)
		}
		if result := withoutLifecycle.Call(t, "scalepad_report", arguments); result.Note != fault.DomainDisabled {
			t.Errorf("without Lifecycle Manager, %s gave %s", sql, result.Text)
		}
	}

	// An account that has no Lifecycle Manager hides nothing.
	box.Inject(sandbox.Unsubscribed("lifecycle-manager"))
	_, words := report(t, harness.StartStdio(t, env, harness.Client{}), object{"client": client.ID})
	wantAll(t, words, fmt.Sprintf("We look after %d devices", len(client.Devices)))
}

func TestDuplicatesOfAHiddenDeviceStayHidden(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 2, Devices: 10})
	client := box.Data().Clients[0]
	box.Edit(func(data *msp.MSP) {
		for range 2 { // with one serial and one name, neither can be matched to its record in Lifecycle Manager
			for name, isHidden := range map[string]bool{"Secret": true, "Shown": false} {
				device := data.AddDevice(client, data.Today)
				device.Name, device.Serial, device.Hidden = name, name+"-123", isHidden
			}
		}
	})
	session := harness.StartStdio(t, env, harness.Client{})
	const sql = "SELECT name, matched_by FROM devices WHERE name IN ('Secret', 'Shown')"
	result, _ := report(t, session, object{"client": client.ID, "blocks": []object{{"heading": "Twins", "sql": sql}}})
	if all, seen := queryRows(t, session, sql), result.Get("blocks.0.rows").Raw; len(all) != 4 || seen != `[["Shown","none"],["Shown","none"]]` {
		t.Errorf("of %v, the client sees %s", all, seen)
	}
}

func TestHistoryTakenWithoutLifecycleManagerShowsAClientNoDevice(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 3, Devices: 30})
	env = env.With(harness.Env{"MCP_STATE_DIR": t.TempDir()})
	client := box.Data().Clients[0]
	for range 2 {
		box.Edit(func(data *msp.MSP) { data.AddDevice(client, data.Today).Hidden = true })
		if exit := harness.Run(t, env.With(harness.Env{"MCP_DOMAINS": "core"}), "", "snapshot"); exit.Code != 0 {
			t.Fatalf("%+v", exit)
		}
	}
	const sql = "SELECT name FROM changes WHERE table_name = 'devices'"
	session := harness.StartStdio(t, env, harness.Client{})
	result, _ := report(t, session, object{"client": client.ID, "blocks": []object{{"heading": "New", "sql": sql}}})
	if rows := queryRows(t, session, sql); len(rows) != 1 || result.Get("blocks.0.total_rows").Raw != "0" {
		t.Errorf("of %v, the client sees %s", rows, result.Get("blocks"))
	}
}

func TestAnotherClientsNameIsRefusedWhereverItIsWritten(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 5, Devices: 30})
	clients := box.Data().Clients
	box.Edit(func(*msp.MSP) { clients[0].Name, clients[1].Name, clients[2].Name = "Own", "Acme LLC", "A.B.C. Law" })
	box.Edit(func(*msp.MSP) { clients[3].Name, clients[4].Name = "Group", "Brightwater Logistics" })
	session := harness.StartStdio(t, env, harness.Client{})
	for _, block := range []object{
		{"heading": "Better than Acme LLC"},
		{"heading": "Peers", "text": "Acme's fleet is older."},
		{"heading": "Peers", "sql": "SELECT 'ACME' AS peer, 40 AS devices"},
		{"heading": "Peers", "text": "As at A.B.C. Law."},
		{"heading": "Peers", "sql": "SELECT 'ABC Law' AS peer, 40 AS devices"},
	} {
		if result := session.Call(t, "scalepad_report", object{"client": "Own", "blocks": []object{block}}); result.Note == fault.OK || !strings.Contains(result.Text, "names another client") {
			t.Errorf("%v gave %s", block, result.Text)
		}
	}
	exit := harness.Run(t, env, "", "report", "--all", "--title", "Own and Acme LLC")
	if files, _ := os.ReadDir(env["MCP_FILES_DIR"]); exit.Code != 1 || len(files) > 0 {
		t.Errorf("--all saved %v: %+v", files, exit)
	}
	result, _ := report(t, session, object{"client": "Own", "blocks": []object{
		{"heading": "By group", "text": "As at Brightwater.", "sql": "SELECT type, count(*) AS n FROM devices GROUP BY type"},
	}})
	wantAll(t, result.Get("notes").Raw, "Brightwater Logistics")
}

// replacing returns the address of a proxy that replaces some text in the sandbox's answers.
func replacing(t *testing.T, box *sandbox.Server, text, with string) string {
	t.Helper()
	target, err := url.Parse(box.URL)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target); r.Out.Header.Del("Accept-Encoding") },
		ModifyResponse: func(answer *http.Response) error {
			defer answer.Body.Close()
			body, err := io.ReadAll(answer.Body)
			answer.Body, answer.ContentLength = io.NopCloser(strings.NewReader(strings.ReplaceAll(string(body), text, with))), -1
			answer.Header.Del("Content-Length")
			return err
		},
	})
	t.Cleanup(proxy.Close)
	return proxy.URL
}

func TestAnUnknownCostAndAnotherWordForSevere(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 4, Devices: 80})
	client := inEveryProduct(box.Data())
	rewritten := env.With(harness.Env{"SCALEPAD_BASE_URL": replacing(t, box, `"Severe"`, `"Critical"`)})
	box.Edit(func(data *msp.MSP) {
		for i, risk := range client.ControlMap.Risks {
			if risk.Status, risk.Current = "Closed", 25; i == 0 {
				risk.Status = "Assessed"
			}
		}
		for i, initiative := range data.Initiatives {
			initiative.Client, initiative.Status, initiative.Archived, initiative.Internal = client, "Proposed", i > 1, false
			initiative.Name, initiative.Recurring = "Back\u202eto front", nil
			initiative.Budget = []msp.BudgetLine{{CostType: []string{"Fixed", "PerSite"}[i%2], Cents: 10000}}
		}
	})
	_, words := report(t, harness.StartStdio(t, rewritten, harness.Client{}), object{"client": client.ID})
	wantAll(t, words, "handle one severe risk", "with a budget of at least ", "Backto front and Backto front, for at least ")
}
