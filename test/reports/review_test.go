package reports_test

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/report/review"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

func inEveryProduct(data *msp.MSP) *msp.Client {
	return data.Clients[slices.IndexFunc(data.Clients, func(c *msp.Client) bool { return c.InBackupRadar && c.ControlMap != nil && !c.Unlicensed })]
}

func TestTheFiguresAreTheSandboxs(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 4, Devices: 240, Tickets: 800})
	data := box.Data()
	client := inEveryProduct(data)
	box.Edit(func(*msp.MSP) { client.Devices[0].Hidden = true })
	from, to, earlier := data.Today.AddDate(0, 0, -60), data.Today.AddDate(0, 0, -1), data.Today.AddDate(0, 0, -120)

	var devices, expired, opened, before int
	for _, device := range client.Devices {
		if !device.Hidden {
			devices++
			if !device.WarrantyEndsAt.IsZero() && device.WarrantyEndsAt.Before(data.Today) {
				expired++
			}
		}
	}
	for _, ticket := range data.Tickets {
		switch at := ticket.OpenedAt; {
		case ticket.Client != client || at.Before(earlier) || !at.Before(data.Today):
		case at.Before(from):
			before++
		default:
			opened++
		}
	}

	result, words := report(t, harness.StartStdio(t, env, harness.Client{}), object{"client": client.Name, "from": from.Format(time.DateOnly), "to": to.Format(time.DateOnly)})
	for _, text := range []string{words, result.Raw} {
		wantAll(t, text, fmt.Sprintf("We look after %d devices", devices), fmt.Sprintf("%d are out of warranty", expired),
			fmt.Sprintf("We received %d requests", opened), fmt.Sprintf("p from %d", before), "Backups", "Compliance and risk", "Roadmap and budget", "Renewals")
	}
	wantAll(t, words, data.Account.Name)
	wantAll(t, result.Get("sections").Raw, "It lists ", "Replace ageing hardware")
	wantAll(t, result.Get("notes").Raw, "may count twice") // two of its devices share a serial number or a name
	if len(result.Raw) > 3000 || len(result.Get("notes").Array()) != 1 || !strings.Contains(result.Get("next").Str, "needs no further call") || result.Get("failed").Exists() {
		t.Errorf("the text has %d bytes: %s", len(result.Raw), result.Raw)
	}
}

func TestAChartSaysWhenItsMonthsAreNotWhole(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 2, Devices: 20, Tickets: 400})
	session := harness.StartStdio(t, env, harness.Client{})
	thisMonth := box.Data().Today.AddDate(0, 0, 1-box.Data().Today.Day())
	for daysShort, isNoted := range map[int]bool{0: false, 10: true} {
		from, to := thisMonth.AddDate(0, -2, 0), thisMonth.AddDate(0, 0, -1-daysShort)
		_, words := report(t, session, object{"client": box.Data().Clients[0].ID, "from": from.Format(time.DateOnly), "to": to.Format(time.DateOnly)})
		if wantAll(t, words, "Requests opened"); strings.Contains(words, "not every month is whole") != isNoted {
			t.Errorf("%d days short of a month's end, the page says: %s", daysShort, words)
		}
	}
}

func TestAMissingProductIsLeftOutAndAFailedOneIsNamed(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 4, Devices: 80})
	client := inEveryProduct(box.Data())
	box.Inject(sandbox.Unsubscribed("backup-radar"))
	box.Inject(sandbox.Fault{Product: "controlmap", Status: http.StatusInternalServerError})
	result, words := report(t, harness.StartStdio(t, env, harness.Client{}), object{"client": client.ID})
	wantAll(t, words, "Compliance and risk These figures could not be read", "This summary may be missing something", "We look after")
	wantAll(t, result.Get("left_out").Raw, "Backups")
	wantAll(t, result.Get("failed").Raw, "Compliance and risk")
	if strings.Contains(words, "Backups") {
		t.Errorf("the page has backups: %s", words)
	}

	result, words = report(t, harness.StartStdio(t, env.With(harness.Env{"MCP_DOMAINS": "core"}), harness.Client{}), object{"client": client.ID})
	wantAll(t, words+result.Get("notes").Raw, "Support", "Lifecycle Manager says which are hidden")
	if result.Get("failed").Exists() || strings.Contains(words, "We look after") || strings.Contains(words, "roadmap") {
		t.Errorf("with Core alone: %s\n%s", result.Raw, words)
	}
}

func TestAClientOutsideLifecycleManagerIsToldThatSubscriptionsAreLeftOut(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 4, Devices: 80, Tidy: true})
	licence := box.Data().Licences[0]
	box.Edit(func(*msp.MSP) { licence.Client.Unlicensed = true })
	_, words := report(t, harness.StartStdio(t, env, harness.Client{}), object{"client": licence.Client.ID})
	wantAll(t, words, "Software subscriptions are not included.")

	box.Inject(sandbox.Unsubscribed("lifecycle-manager"))
	_, words = report(t, harness.StartStdio(t, env, harness.Client{}), object{"client": licence.Client.ID})
	wantAll(t, words, "Software subscriptions are not included.")
}

func TestASlowAccountIsAskedAgainAndGivesNoPartialPage(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 3, Devices: 30})
	box.Inject(sandbox.Fault{PathContains: "tickets", Delay: time.Minute})
	session := harness.StartStdio(t, env.With(harness.Env{"MCP_CALL_TIMEOUT": "3s"}), harness.Client{})
	if result := session.Call(t, "scalepad_report", object{"client": box.Data().Clients[0].ID}); result.Note != fault.Incomplete && result.Note != fault.Timeout {
		t.Errorf("got %s", result.Text)
	}
}

func TestABlockPutsACurrencyOnlyOnItsOwnAmounts(t *testing.T) {
	t.Parallel()
	_, env := start(t, sandbox.Options{Clients: 15, Devices: 150})
	session := harness.StartStdio(t, env, harness.Client{})
	block := func(sql string) object { return object{"blocks": []object{{"heading": "Figures", "sql": sql}}} }

	const figures = "SELECT 'Revenue' AS what, sum(monthly_revenue) AS value FROM contracts WHERE currency = 'USD' UNION ALL SELECT 'Devices', count(*) FROM devices"
	for _, sql := range []string{figures, "SELECT * FROM (" + figures + ")"} {
		_, words := report(t, session, block(sql))
		wantAll(t, words, "Devices 150 ")
	}

	const joined = " FROM clients c JOIN quotes q USING (client_id) WHERE c.currency IN ('EUR', 'JPY')"
	for _, sql := range []string{"SELECT c.client, c.currency, q.one_time_total" + joined, "SELECT c.currency, sum(q.one_time_total) AS one_time_total" + joined + " GROUP BY c.currency, q.currency"} {
		wantAll(t, session.Call(t, "scalepad_report", block(sql)).Text, "one_time_total is not in the currency beside it")
	}
	report(t, session, block("SELECT c.client, q.currency, q.one_time_total"+joined))
	report(t, session, block("SELECT 'GBP' AS currency, q.one_time_total * 0.8 AS pounds"+joined+" AND q.currency = 'USD'"))
	report(t, session, block("SELECT c.client, c.currency, q.one_time_total"+joined+" AND c.currency = q.currency"))
}

func TestBlocksAndRefusals(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 15, Devices: 150})
	data := box.Data()
	own, other := data.Clients[0], data.Clients[1]
	box.Edit(func(data *msp.MSP) { addClient(data, "Just Signed") })
	session := harness.StartStdio(t, env, harness.Client{})

	result, words := report(t, session, object{"client": own.ID, "save_as": "own", "blocks": []object{
		{"heading": "Whose", "text": "We **advise**:\n\n- less\n- more", "sql": "SELECT DISTINCT client FROM devices"},
	}})
	wantAll(t, words, "Whose We advise : less more")
	if got := result.Get("blocks.0.rows").Raw; got != fmt.Sprintf("[[%q]]", own.Name) || result.Get("file_name").Str != "own.html" {
		t.Errorf("a block of one client's review gave %s", result.Raw)
	}

	_, words = report(t, session, object{"title": "Revenue", "blocks": []object{
		{"heading": "By client", "show": "bar", "sql": "SELECT client, monthly_revenue, currency FROM clients WHERE monthly_revenue > 0"},
		{"heading": "None", "show": "line", "sql": "SELECT name, ram_gb FROM devices WHERE ram_gb < 0"},
		{"heading": "Count", "sql": "SELECT count(*) AS client_count FROM clients"},
	}})
	wantAll(t, words, other.Name, "Monthly revenue in USD", "Monthly revenue in EUR", "€", "Monthly revenue in JPY", "There is nothing to show.", "Client count 16")

	_, words = report(t, session, object{"blocks": []object{{"heading": "Years", "sql": "SELECT 2027 AS year, 12000 AS tickets_per_year"}}})
	wantAll(t, words, "2027 12,000")

	_, words = report(t, session, object{"client": own.ID, "blocks": []object{{"heading": "Fees", "sql": "SELECT sum(monthly_price) AS fee FROM contracts"}}})
	wantAll(t, words, "Fees Fee $")

	_, words = report(t, session, object{"client": "just signed"})
	wantAll(t, words, "There is little to review yet", "We have no devices on record")

	block := func(fields object) object {
		fields["heading"] = "More"
		return object{"client": own.ID, "blocks": []object{fields}}
	}
	for want, arguments := range map[string]object{
		"in several currencies":      {"blocks": []object{{"heading": "x", "show": "bar", "sql": "SELECT client, monthly_revenue FROM clients"}}},
		"nothing to report on":       {},
		"prints the page to PDF":     {"client": own.ID, "save_as": "review.pdf"},
		"has not begun":              {"client": own.ID, "from": "2999-01-01", "to": "2999-02-01"},
		"limit of 3 years":           {"client": own.ID, "from": "2001-01-01"},
		"the limit is 20":            {"blocks": slices.Repeat([]object{{"heading": "x"}}, review.MaxBlocks+1)},
		"bytes of text":              block(object{"text": strings.Repeat("x", review.MaxTextBytes)}),
		"a client must not see":      block(object{"sql": "SELECT monthly_margin FROM contracts"}),
		"counts hidden records":      block(object{"sql": "SELECT device_count FROM clients"}),
		"Work totals out":            block(object{"sql": "SELECT monthly_revenue FROM clients"}),
		"marks as internal":          block(object{"sql": "SELECT what FROM attention"}),
		"names another client":       block(object{"text": "As at " + strings.ToUpper(other.Name) + "'s."}),
		"a page has room for":        block(object{"sql": "SELECT * FROM devices"}),
		"takes one column of labels": block(object{"sql": "SELECT name FROM devices", "show": "bar"}),
		"block 1":                    block(object{"sql": "SELECT nonsense FROM devices"}),
	} {
		if result := session.Call(t, "scalepad_report", arguments); result.Note == fault.OK || !strings.Contains(result.Text, want) {
			t.Errorf("want a refusal with %q, got %s", want, result.Text)
		}
	}
}

func TestARemoteCallerGetsALinkThatOnlyItCanRead(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 3, Devices: 30})
	server := harness.StartHTTP(t, env.With(harness.Env{"AUTH_MODE": "gateway", "SCALEPAD_API_KEY": "", "MCP_TIME_ZONE": ""}))
	session := server.Connect(t, harness.Client{Header: harness.Tenant("one")})
	result := session.Call(t, "scalepad_report", object{"client": box.Data().Clients[0].ID})
	link, isLink := result.Raw.Content[len(result.Raw.Content)-1].(*mcp.ResourceLink)
	if !isLink || strings.Contains(result.Text, `"path"`) {
		t.Fatalf("no link: %s", result.Text)
	}
	read, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: link.URI})
	if err != nil || int64(len(read.Contents[0].Blob)) != *link.Size {
		t.Errorf("reading the link: %v", err)
	}
	if _, err := server.Connect(t, harness.Client{Header: harness.Tenant("two")}).ReadResource(t.Context(), &mcp.ReadResourceParams{URI: link.URI}); err == nil {
		t.Error("another tenant read the link")
	}
}

func TestAReopenedReportIsTheSavedPage(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 3, Devices: 30})
	client := box.Data().Clients[0]
	result := harness.StartStdio(t, env, harness.Client{}).Call(t, "scalepad_report", object{"client": client.ID})
	link := &mcp.ReadResourceParams{URI: result.Raw.Content[len(result.Raw.Content)-1].(*mcp.ResourceLink).URI}
	path := gjson.Get(result.Text, "path").Str
	saved, _ := os.ReadFile(path)

	box.Edit(func(data *msp.MSP) { data.AddDevice(client, data.Today).Hidden = false })
	later := harness.StartStdio(t, env, harness.Client{})
	if read, err := later.ReadResource(t.Context(), link); err != nil || string(read.Contents[0].Blob) != string(saved) {
		t.Errorf("the link gave another page than the saved one: %v", err)
	}
	_ = os.Remove(path)
	if _, err := later.ReadResource(t.Context(), link); err == nil || !strings.Contains(err.Error(), "The data has changed") {
		t.Errorf("without the saved page: %v", err)
	}
}

func TestHistoryAddsWhatChangedAndNothingInternal(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 3, Devices: 30})
	env = env.With(harness.Env{"MCP_STATE_DIR": t.TempDir()})
	client := box.Data().Clients[0]
	snapshotAfter := func(change func(*msp.MSP)) {
		box.Edit(change)
		if exit := harness.Run(t, env, "", "snapshot"); exit.Code != 0 {
			t.Fatalf("%+v", exit)
		}
	}
	setAll := func(data *msp.MSP, status string, doneAt time.Time) {
		for i, initiative := range data.Initiatives {
			initiative.Client, initiative.Status, initiative.Archived, initiative.Internal = client, status, false, i > 0
		}
		for _, item := range data.ActionItems {
			item.Client, item.CompletedAt = client, doneAt
		}
	}
	box.Edit(func(data *msp.MSP) { data.Links = nil }) // an action item on an internal initiative would be internal too
	snapshotAfter(func(data *msp.MSP) { setAll(data, "Approved", time.Time{}) })
	snapshotAfter(func(data *msp.MSP) {
		setAll(data, "Completed", data.Today)
		data.AddDevice(client, data.Today)
		data.AddDevice(data.Clients[1], data.Today)
	})
	_, words := report(t, harness.StartStdio(t, env, harness.Client{}), object{"client": client.ID})
	wantAll(t, words, "Since last time", "Devices added 1 ", "Projects completed 1 ", fmt.Sprintf("Actions completed %d ", len(box.Data().ActionItems)))

	var gone *msp.Device
	snapshotAfter(func(data *msp.MSP) {
		setAll(data, "Approved", time.Time{})
		gone = client.Devices[slices.IndexFunc(client.Devices, func(device *msp.Device) bool { return !device.Hidden })]
		data.RemoveDevice(gone)
	})
	snapshotAfter(func(data *msp.MSP) {
		data.Devices, client.Devices = append(data.Devices, gone), append(client.Devices, gone)
	})
	_, words = report(t, harness.StartStdio(t, env, harness.Client{}), object{"client": client.ID})
	if wantAll(t, words, "Devices added 1 "); strings.Contains(words, "Devices removed") || strings.Contains(words, "s completed") {
		t.Errorf("what was undone is still counted: %s", words)
	}
}
