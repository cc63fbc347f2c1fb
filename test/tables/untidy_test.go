package tables_test

import (
	"strings"
	"testing"
	"time"

	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
)

// makeUntidy adds, at the first client, records that are harder to match than any of the sandbox's own.
func makeUntidy(m *msp.MSP) {
	client := m.Clients[0]
	device := func(name, kind string) *msp.Device {
		made := m.AddDevice(client, m.Today)
		made.Name, made.Type, made.PurchasedAt = name, kind, m.Today.AddDate(-5, 0, 0)
		return made
	}
	job := func(name, company string, linked *msp.Device) {
		made := &msp.Backup{ID: "x-" + name, Client: client, DeviceName: name, CompanyName: company, Job: "Image", LastStatus: "Success", LastAt: m.Today.Add(-time.Hour)}
		if linked != nil {
			made.Device, made.DeviceID, made.Matched = linked, linked.ID, true
		}
		m.Backups = append(m.Backups, made)
	}

	device("X-DOMAIN", msp.Server)
	job(`CORP\x-domain`, strings.ToUpper(client.Name)+", L.L.C.", nil)

	device("X-TWIN", msp.Server).Serial = ""
	device("x-twin.corp.local", msp.Virtual).Serial = ""
	job("x-twin.other.example", client.Name, nil)

	device("X-BOTH", msp.Server)
	job("X-BOTH", client.Name, device("X-BOTH", msp.Workstation))

	device("X-ORPHAN", msp.Server)
	job("x-orphan", "Somebody Else Entirely", nil)

	device("10.0.0.1", msp.Server)
	device("10.0.0.2", msp.Server)
	job("10.0.0.1", client.Name, nil)

	device("X-CLONE", msp.Workstation).Serial = "0000000"
	device("X-CLONE", msp.Workstation).Serial = "0000000"

	m.AddTicket(client, m.Today.AddDate(0, 0, -2)).Status = "PARKED"
	m.AddTicket(nil, m.Today.AddDate(0, 0, -2))
	m.AddDevice(nil, m.Today)
	client.Contracts[0].Status = "UNDER_REVIEW"
	m.Initiatives[0].Status = "Parked"
	m.Quotes[0].Stage = "haggling"
	m.Quotes[1].Client, m.Quotes[1].ClientID, m.Quotes[1].ClientName, m.Quotes[1].Initiative = nil, "cli_new", "Newcomer Bakery", nil
}

func TestAClientThatCoreLacksIsFoundWithoutTheCache(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 16, Devices: 200}, nil)
	r.box.Edit(makeUntidy)
	for _, table := range []string{"data_gaps", "backups"} {
		if got := r.askAfresh(t, "SELECT count(*) FROM "+table+" WHERE client = 'Somebody Else Entirely'"); got.Get("rows.0.0").Int() != 1 {
			t.Errorf("%s: got %s, want one row", table, got)
		}
	}
}

func TestUntidyRecords(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 16, Devices: 200}, nil)
	r.box.Edit(makeUntidy)
	first := quoted(r.data.Clients[0].Name)

	r.want(t, `SELECT name, type, backup FROM devices WHERE (name LIKE 'x-%' OR name LIKE '10.%') AND name <> 'X-CLONE' ORDER BY lower(name), type`,
		[]any{"10.0.0.1", "server", "protected"}, []any{"10.0.0.2", "server", "none"},
		[]any{"X-BOTH", "server", "none"}, []any{"X-BOTH", "workstation", "protected"},
		[]any{"X-DOMAIN", "server", "protected"}, []any{"X-ORPHAN", "server", "unknown"},
		[]any{"X-TWIN", "server", "unknown"}, []any{"x-twin.corp.local", "virtual", "unknown"})
	r.want(t, `SELECT matched_by, warranty, age_years FROM devices WHERE name = 'X-CLONE'`, []any{"none", "unknown", nil}, []any{"none", "unknown", nil})
	r.want(t, `SELECT matched_by, age_years FROM devices WHERE name = 'X-TWIN' AND type = 'server'`, []any{"name", 5})
	r.want(t, `SELECT kind, count(*) FROM data_gaps WHERE what LIKE '%X-CLONE%' GROUP BY kind ORDER BY kind`,
		[]any{"duplicate_name", 2}, []any{"no_serial", 2}, []any{"unmatched_device", 2}, []any{"unmatched_hardware", 2})
	r.want(t, `SELECT count(*), count(*) - count(client_id) FROM devices`, []any{len(r.data.Devices), 1})

	// A status that is new to us is shown, and decides nothing.
	r.want(t, `SELECT is_open FROM tickets WHERE status = 'Parked'`, []any{nil})
	r.want(t, `SELECT is_live FROM initiatives WHERE status = 'parked'`, []any{nil})
	if answer := r.want(t, `SELECT is_open, is_won FROM quotes WHERE stage = 'haggling'`, []any{nil, nil}); !strings.Contains(answer.Get("notes").Raw, "may be open") {
		t.Errorf("no word on the quote that may be open: %s", answer)
	}
	r.want(t, `SELECT monthly_revenue FROM clients WHERE client = `+first, []any{nil})
	if answer := r.askAfresh(t, `SELECT count(*) FROM tickets WHERE is_open AND client = `+first); !strings.Contains(answer.Get("notes").Raw, "have no is_open") {
		t.Errorf("no word on the ticket that may be open: %s", answer)
	}

	r.want(t, `SELECT client_id, matched_by FROM quotes WHERE client = 'newcomer bakery'`, []any{nil, "none"})
}

func TestQuotesAreMatchedByNameWithoutLifecycleManager(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 20, Devices: 60}, nil)
	r.box.Edit(func(m *msp.MSP) { m.Quotes[0].Client, m.Quotes[0].ClientName = m.Clients[10], m.Clients[10].Name })
	r.box.Inject(sandbox.Unsubscribed("lifecycle-manager"))
	rows := r.quotes()
	for i, quote := range r.currentQuotes() {
		if rows[i]["matched_by"] = "name"; r.hasNamesake(quote.Client) {
			rows[i]["matched_by"], rows[i]["client_id"], rows[i]["client"] = "none", nil, anything{}
		}
	}
	r.checkTable(t, tables.Find(tables.All(), "quotes"), rows)
	answer := r.want(t, `SELECT count(*) FROM quotes WHERE client = `+quoted(r.shownName(r.data.Clients[10])), []any{0})
	if !strings.Contains(answer.Get("notes").Raw, "several clients share") {
		t.Errorf("no word on the namesake's quotes: %s", answer)
	}
}
