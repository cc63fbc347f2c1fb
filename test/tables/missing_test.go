package tables_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
)

func TestOnlyTheClientsAskedAboutAreCalledUncovered(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 12, Devices: 240}, nil)
	without := those(r.data.Clients, func(c *msp.Client) bool { return !c.InBackupRadar })
	covered := those(r.data.Clients, func(c *msp.Client) bool { return c.InBackupRadar })[0]
	if len(without) < 2 {
		t.Fatal("the sandbox has too few clients without Backup Radar")
	}
	r.box.Edit(func(*msp.MSP) {
		covered.Sites[0].City, without[0].Sites[0].City, without[0].Name = "Timbuktu", "Timbuktu", "Zed Zebra"
	})
	for _, sql := range []string{
		"SELECT count(*) FROM backups WHERE lower(client) LIKE 'zed%' AND status = 'failing'",
		"SELECT name FROM devices WHERE backup = 'none' AND (client LIKE 'zed%' OR name = 'nothing')",
		"SELECT name FROM devices d JOIN clients c USING (client_id) WHERE city = 'Timbuktu' AND d.backup = 'failing'",
		"SELECT job FROM backups b JOIN clients c ON c.client_id = b.client_id WHERE city = 'Timbuktu' AND status = 'failing'",
		"SELECT c.client FROM clients c LEFT JOIN backups b USING (client_id) WHERE city = 'Timbuktu' AND b.job IS NULL",
		"SELECT client FROM clients c WHERE city = 'Timbuktu' AND NOT EXISTS (SELECT 1 FROM backups b WHERE b.client_id = c.client_id)",
		"SELECT client, (SELECT count(*) FROM backups b WHERE b.client = c.client) FROM clients c WHERE city = 'Timbuktu'",
		"SELECT client FROM clients WHERE city = 'Timbuktu' AND client_id NOT IN (SELECT client_id FROM backups)",
		"SELECT job FROM backups WHERE client_id IN (SELECT client_id FROM clients WHERE city = 'Timbuktu')",
		"WITH b AS (SELECT client_id, count(*) AS n FROM backups GROUP BY 1) SELECT client, n FROM clients LEFT JOIN b USING (client_id) WHERE city = 'Timbuktu' AND coalesce(n, 0) < 900",
		"WITH c AS (SELECT * FROM clients WHERE city = 'Timbuktu'), d AS (SELECT * FROM devices) SELECT name, backup FROM c JOIN d USING (client_id)",
	} {
		if got := r.ask(t, sql).Get("not_covered").Raw; !strings.HasSuffix(got, `cover: Zed Zebra."]`) {
			t.Errorf("%s: not_covered is %s, want Zed Zebra alone", sql, got)
		}
	}
	for _, sql := range []string{
		"SELECT count(*) FROM backups WHERE status = 'failing'",
		"SELECT name FROM devices WHERE backup = 'none' OR client = 'Zed Zebra'",
		"WITH j AS (SELECT c.client, b.client_id AS found FROM clients c LEFT JOIN backups b USING (client_id)) SELECT client FROM j WHERE found IS NULL",
		"SELECT (SELECT count(*) FROM backups) FROM clients WHERE city = 'Timbuktu'",
		"SELECT * FROM (SELECT client, rank() OVER (ORDER BY count(*)) FROM backups GROUP BY 1) WHERE client LIKE 'zed%'",
		"SELECT job FROM backups JOIN clients USING (client_id) WHERE city = 'Timbuktu' UNION SELECT job FROM backups WHERE status = 'failing'",
	} {
		if got := r.ask(t, sql).Get("not_covered.0").Str; !strings.Contains(got, without[1].Name) {
			t.Errorf("%s: not_covered is %s, want %s among them", sql, got, without[1].Name)
		}
	}
	if got := r.ask(t, "SELECT backup FROM devices WHERE device_id = "+quoted(covered.Devices[0].ID)); got.Get("not_covered").Exists() {
		t.Errorf("one covered device: %s", got)
	}
}

func TestAnUnlicensedClientIsUncoveredOnlyWhereItsDataIsWithheld(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 8, Devices: 160}, nil)
	unlicensed := those(r.data.Clients, func(c *msp.Client) bool { return c.Unlicensed })[0]
	for sql, want := range map[string]bool{
		"SELECT max(age_years) FROM devices":          false,
		"SELECT segment FROM clients":                 false,
		"SELECT sum(used_seats) FROM licenses":        false,
		"SELECT count(*) FROM licenses WHERE is_paid": true,
		"SELECT last_meeting_on FROM clients":         true,
	} {
		if got := r.ask(t, sql).Get("not_covered.0").Str; strings.Contains(got, unlicensed.Name) != want {
			t.Errorf("%s: not_covered is %s", sql, got)
		}
	}
}

func TestOnlyTheCurrenciesOfTheRowsAskedAboutAreNamed(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 20, Devices: 40}, nil)
	for sql, want := range map[string]string{
		"SELECT stage, sum(one_time_total) FROM quotes WHERE currency = 'USD' GROUP BY stage": "Amounts are in USD.",
		"SELECT client FROM clients ORDER BY monthly_revenue DESC LIMIT 3":                    "Select currency",
		"SELECT count(*) FROM contracts WHERE monthly_revenue > 1":                            "Select currency",
		"SELECT name, monthly_revenue FROM contracts":                                         "Select currency",
	} {
		if got := r.ask(t, sql).Get("notes").Raw; !strings.Contains(got, want) {
			t.Errorf("%s: notes are %s, want %q", sql, got, want)
		}
	}
}

func TestNullsAreToldOnlyWhereTheyCouldChangeTheAnswer(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 3, Devices: 60}, nil)
	r.box.Edit(func(m *msp.MSP) {
		m.Clients[0].Sites[0].City = "Timbuktu"
		for i, client := range []*msp.Client{m.Clients[0], m.Clients[0], m.Clients[0], m.Clients[1]} {
			device := m.AddDevice(client, m.Today)
			device.Name, device.Type, device.PurchasedAt = fmt.Sprint("NULL-", i), []string{msp.Server, msp.Workstation}[i/2], time.Time{}
		}
		for i, contract := range m.Contracts {
			if contract.EndsAt = m.Today.AddDate(1, 0, 0); i == 0 {
				contract.EndsAt = time.Time{}
			}
		}
	})
	const ours = " name LIKE 'null-%' "
	for sql, want := range map[string]string{
		"SELECT name FROM devices WHERE age_years > 5 AND type = 'server' AND" + ours:                                                             "leave out 2 rows of devices that may meet them, as ScalePad has no age_years",
		"SELECT name FROM devices JOIN clients USING (client_id) WHERE age_years > 5 AND city = 'Timbuktu' AND" + ours:                            "leave out 3 rows",
		"WITH d AS (SELECT name, today() - purchased_on AS days FROM devices) SELECT 1 FROM d WHERE days > 9 AND" + ours:                          "4 rows of devices that may meet them, as ScalePad has no purchased_on",
		"WITH d AS (SELECT * FROM devices WHERE age_years > 5) SELECT 1 FROM d WHERE type = 'server' AND" + ours:                                  "leave out 2 rows",
		"SELECT avg(age_years) FROM devices WHERE" + ours:                                                                                         "avg(age_years) leaves out 4 rows",
		"SELECT count(*) FILTER (WHERE age_years > 5 AND type = 'server') FROM devices WHERE" + ours:                                              "leaves out 2 rows",
		"SELECT CASE WHEN age_years > 5 THEN 'old' ELSE 'new' END FROM devices WHERE name = 'NULL-3'":                                             "ELSE to 1 row of",
		"SELECT name FROM devices WHERE" + ours + "ORDER BY age_years DESC LIMIT 2":                                                               "puts 4 rows of devices last",
		"SELECT count(*) FROM contracts WHERE ends_on >= today()":                                                                                 "leave out 1 row of contracts",
		"WITH c AS (SELECT ends_on - today() AS days FROM contracts) SELECT 1 FROM c WHERE days > 9":                                              "leave out 1 row of contracts",
		"SELECT name FROM contracts ORDER BY today() - ends_on LIMIT 1":                                                                           "puts 1 row of contracts last",
		"SELECT count(CASE WHEN age_years > 5 THEN 1 END) FROM devices WHERE" + ours:                                                              "ELSE to 4 rows",
		"SELECT sum(iif(age_years > 5, 1, 0)) FROM devices WHERE" + ours:                                                                          "false for 4 rows",
		"SELECT 1 FROM (SELECT DISTINCT name, age_years FROM devices) WHERE age_years > 5 AND" + ours:                                             "leave out 4 rows",
		"SELECT 1 FROM (SELECT name, age_years FROM clients LEFT JOIN devices USING (client_id)) WHERE age_years > 5 AND" + ours:                  "leave out 4 rows",
		"SELECT 1 FROM (SELECT name, ends_on FROM contracts UNION ALL SELECT name, purchased_on FROM devices) WHERE ends_on < today() AND" + ours: "leave out 4 rows of the UNION",
		"SELECT count_if(age_years > 5) FROM devices WHERE" + ours:                                                                                "leaves out 4 rows",
		"SELECT rank() OVER (ORDER BY purchased_on) FROM devices WHERE" + ours:                                                                    "puts 4 rows of devices last",
		"WITH p AS (SELECT today() - 900 AS day) SELECT 1 FROM devices, p WHERE purchased_on < day AND" + ours:                                    "leave out 4 rows",

		"SELECT count(*) FROM contracts WHERE ends_on <= today() + 90":                                 "",
		"SELECT count(*) FROM contracts WHERE ends_on IS NULL OR ends_on >= today()":                   "",
		"SELECT name, age_years, os FROM devices":                                                      "",
		"SELECT name FROM devices WHERE age_years > 5 AND type = 'network' AND" + ours:                 "",
		"SELECT CASE WHEN age_years IS NULL THEN 0 WHEN age_years > 5 THEN 1 ELSE 2 END FROM devices":  "",
		"SELECT avg(resolution_in_sla) FROM tickets WHERE closed_at >= today() - 90 AND priority <= 2": "",
	} {
		if got := r.ask(t, sql).Get("notes").Raw; !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: notes are %s, want %q", sql, got, want)
		}
	}
}

func TestSeatsThatScalePadsFilterLeavesOutForANullAreCounted(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 6, Devices: 200}, nil)
	idle := r.ask(t, "SELECT count(*) FROM saas_users WHERE last_active_at < today() - 90").Get("notes").Raw
	never := r.ask(t, "SELECT count(*) FROM saas_users WHERE last_active_at IS NULL").Get("rows.0.0").Int()
	if want := fmt.Sprint("no last_active_at, which a filter or total on it leaves out: up to ", never, "."); never == 0 || !strings.Contains(idle, want) {
		t.Errorf("notes are %s, want %q", idle, want)
	}
	if got := r.ask(t, "SELECT count(*) FROM saas_users WHERE last_active_at < today() - 60").Get("notes"); len(got.Array()) != 1 {
		t.Errorf("with the whole list in the cache, the notes are %s, want one", got)
	}
	if got := r.askAfresh(t, "SELECT count(*) FROM saas_users WHERE NOT has_mfa"); got.Get("notes").Exists() {
		t.Errorf("every seat has an MFA status, yet: %s", got)
	}
}

func TestARefusalAfterTheFirstPageIsTold(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 6, Devices: 450}, nil)
	r.box.Inject(sandbox.Fault{PathContains: "/app/v1/assets/hardware", Skip: 1, Status: http.StatusForbidden})
	got := r.want(t, "SELECT count(*) FROM devices WHERE warranty IN ('covered', 'expired')", []any{0})
	if !strings.Contains(got.Get("not_covered").Raw, "Lifecycle Manager refused the read") {
		t.Errorf("got %s, want the refusal in not_covered", got)
	}
}

func TestAPrefixThatMissesLongerNamesIsTold(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 6, Devices: 200}, nil)
	for pattern, want := range map[string]string{"Server%": "does not match 'Windows Server", "%Server%": "", "Windows%": ""} {
		got := r.ask(t, "SELECT count(*) FROM devices WHERE os IS NOT NULL AND os LIKE "+quoted(pattern)).Get("notes").Raw
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: notes are %s, want %q", pattern, got, want)
		}
	}
}

func TestANoteIsGivenOnce(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 12, Devices: 240}, nil)
	const from = " FROM devices WHERE client = 'Brightwater' AND age_years > 5"
	source := map[string]any{"name": "people", "tool": "scalepad_core_contacts_list", "for_each": "SELECT client_id AS filter_client_id" + from}
	got := r.OK(t, queryTool, map[string]any{"sources": []any{source}, "sql": "SELECT count(*), (SELECT count(*) FROM people)" + from})
	if strings.Count(got, "was read as") != 1 {
		t.Errorf("got %s, want the correction once", got)
	}
}

func TestALookupMayListWhatTheRowsLack(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 6, Devices: 200}, nil)
	for entry, want := range map[string]string{"Windows Server": "only a part of 'Windows Server", "BeOS": ""} {
		got := r.want(t, "WITH w(os) AS (VALUES ("+quoted(entry)+"), ('Plan 9')) SELECT count(*) FROM devices JOIN w USING (os)", []any{0}).Get("notes").Raw
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: notes are %s, want %q", entry, got, want)
		}
	}
}

func TestARecordWithoutTheFilteredFieldIsTold(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 3, Devices: 60}, nil)
	r.box.Edit(func(m *msp.MSP) {
		m.AddDevice(m.Clients[0], m.Today).Type = ""
		for _, contract := range m.Contracts {
			contract.Status = ""
		}
		m.Tickets[0].Status = ""
	})
	for sql, want := range map[string]string{
		"SELECT count(*) FROM contracts WHERE is_active":                     "has no is_active",
		"SELECT count(*) FROM contracts WHERE status = 'active'":             "has no status",
		"SELECT count(*) FROM devices WHERE type IN ('server', 'virtual')":   "no familiar type, which a filter or total on it leaves out: up to 1.",
		"SELECT name FROM devices WHERE type = 'server' AND backup = 'none'": "no familiar type, which a filter or total on it leaves out: up to 1.",
		"SELECT count(*) FROM tickets WHERE status = 'new'":                  "have no familiar status",
	} {
		if got := r.askAfresh(t, sql).Get("notes").Raw; !strings.Contains(got, want) {
			t.Errorf("%s: notes are %s, want %q", sql, got, want)
		}
	}
	if got := r.OK(t, "scalepad_client_brief", map[string]any{"client": r.data.Contracts[0].Client.Name}); !strings.Contains(got, "not_known_if_active") {
		t.Errorf("the brief does not count the contracts without a status: %s", got)
	}
}

func TestAMissingCurrencyOrMemoryIsTold(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 3, Devices: 60}, nil)
	r.box.Edit(func(m *msp.MSP) { m.Clients[0].Currency = "" })
	for sql, want := range map[string]string{
		"SELECT sum(monthly_revenue) FROM contracts WHERE currency = 'USD'": "has no currency",
		"SELECT client, monthly_revenue FROM clients":                       "have no currency",
	} {
		if got := r.askAfresh(t, sql).Get("notes").Raw; !strings.Contains(got, want) {
			t.Errorf("%s: notes are %s, want %q", sql, got, want)
		}
	}
	zeros := startRewritten(t, "UTC", rewrites{"/core/v1/assets/hardware": everyRecord(func(device object) { device["configuration"] = object{"ram_bytes": 0} })})
	zeros.want(t, "SELECT count(ram_gb) FROM devices", []any{0})
	zeros.wantRefusal(t, object{"sql": "SELECT datepart(week, '2027-01-01')"}, "iso_week")
	zeros.want(t, "SELECT datepart(iso_week, '2027-01-01')", []any{53})
}

func TestAnUnknownRenewalOrClosingDateIsTold(t *testing.T) {
	t.Parallel()
	r := startRewritten(t, "UTC", rewrites{
		"/core/v1/service/contracts": everyRecord(func(contract object) {
			contract["status"], contract["term"] = "ACTIVE", object{"starts_at": "2020-01-01T00:00:00Z", "ends_at": "2021-01-01T00:00:00Z"}
		}),
		"/core/v1/service/tickets": everyRecord(func(ticket object) {
			ticket["status"], ticket["timeline"] = object{"current": "CLOSED"}, object{"created_at": "2026-01-01T00:00:00Z"}
		}),
	})
	r.want(t, "SELECT count(is_active) FROM contracts", []any{0})
	r.ask(t, "SELECT max(summary) FROM tickets")
	if got := r.ask(t, "SELECT count(*) FROM tickets WHERE closed_at >= '2026-01-01'").Get("notes").Raw; !strings.Contains(got, "have no closed_at") {
		t.Errorf("the notes are %s", got)
	}
}

func TestARiskOrActionWithoutAStatusIsNeitherOpenNorDone(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 12, Devices: 24}, nil)
	r.box.Edit(func(m *msp.MSP) {
		for _, client := range m.Clients {
			if client.ControlMap != nil {
				for _, risk := range client.ControlMap.Risks {
					risk.Status = ""
				}
			}
		}
	})
	r.want(t, "SELECT count(*) > 0, count(is_open) FROM risks", []any{1, 0})
}
