package reports_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	_ "github.com/ncruces/go-sqlite3/driver"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

func TestAShareIsShownOutOf100(t *testing.T) {
	t.Parallel()
	_, env := start(t, sandbox.Options{Clients: 2, Devices: 20})
	session := harness.StartStdio(t, env, harness.Client{})
	const rows = " FROM (SELECT 1 AS has_mfa, 0.5 AS used_percent UNION ALL SELECT 0, 0.5)"
	for statement, want := range map[string]string{
		"SELECT avg(has_mfa) AS mfa_percent" + rows + " LIMIT 100":                             "Mfa percent 50%",
		"SELECT avg(has_mfa) AS percent_with_mfa, avg(has_mfa) AS mfa_percentage" + rows:       "Percent with mfa 50% Mfa percentage 50%",
		"SELECT round(avg(has_mfa), 2) mfa_percent" + rows:                                     "Mfa percent 50%",
		"SELECT count(*) / sum(has_mfa) AS growth_percent" + rows:                              "Growth percent 200%",
		"SELECT 100 * avg(has_mfa) AS a_percent, avg(has_mfa) AS b_percent" + rows:             "A percent 50% B percent 50%",
		"SELECT avg(used_percent) AS a_percent, 100.0 * sum(has_mfa) / 200 AS b_pct" + rows:    "A percent 0.5% B pct 0.5%",
		"SELECT 0.5 AS target_percent, avg(has_mfa) AS mfa_percent" + rows:                     "Target percent 0.5% Mfa percent 50%",
		"SELECT avg(rate) AS mfa_percent FROM (SELECT 100 * has_mfa AS rate" + rows + ") AS r": "Mfa percent 50%",

		"WITH m AS (SELECT avg(has_mfa) AS mfa, max(used_percent) AS score" + rows + ") SELECT mfa AS a_percent, score AS b_percent FROM m": "A percent 50% B percent 0.5%",
		"WITH m (mfa, n) AS (SELECT avg(has_mfa), 200" + rows + ") SELECT mfa AS a_percent FROM m WHERE n >= 100":                           "A percent 50%",
		"SELECT CASE WHEN count(*) <= 2 THEN 95 ELSE 85 END AS a_percent, avg(has_mfa) AS b_percent" + rows:                                 "A percent 95% B percent 50%",
		"SELECT avg(CASE WHEN has_mfa < 100 AND has_mfa THEN 1 ELSE 0 END) AS a_percent, avg(iif(has_mfa, 100, 0)) AS b_percent" + rows:     "A percent 50% B percent 50%",
		"SELECT round(avg(has_mfa) * 1000) / 10 AS a_percent, 100 * sum(used_percent) / max(used_percent) AS b_percent" + rows:              "A percent 50% B percent 200%",
		"SELECT round(100 * rate) AS a_percent, Rate::numeric AS B_Percent FROM (SELECT avg(has_mfa) AS rate" + rows + ") AS r":             "A percent 50% B Percent 50%",
		"SELECT 100.0 * count(*) / 1000 AS a_percent, 100.0 * count(*) / 100 AS b_percent, count(*) / 100 AS c_percent" + rows:              "A percent 0.2% B percent 2% C percent 2%",
		"SELECT avg(rate) AS a_percent, sum(score) / count(*) AS b_percent FROM (SELECT 80 AS rate, 60 AS score)":                           "A percent 80% B percent 60%",
		"SELECT 100 * (max(monthly_price) - max(monthly_price) + 30) / 200 AS a_percent FROM warranty_offers WHERE currency = 'USD'":        "A percent 15%",
	} {
		if _, words := report(t, session, object{"blocks": []object{{"heading": "x", "sql": statement}}}); !strings.Contains(words, want) {
			t.Errorf("%s gave %s", statement, words)
		}
	}
	doubtful := []object{{"heading": "x", "sql": "SELECT avg(score) / 25 AS risk_percent FROM (SELECT 9 AS score)"}}
	wantAll(t, session.Call(t, "scalepad_report", object{"blocks": doubtful}).Text, "out of 100 or out of 1")
}

func TestAChartDrawsOnlyQuantitiesAndSkipsNoMonth(t *testing.T) {
	t.Parallel()
	_, env := start(t, sandbox.Options{Clients: 2, Devices: 20})
	session := harness.StartStdio(t, env, harness.Client{})
	const rows = " FROM (SELECT '2026-01' AS month, 4 AS priority UNION ALL SELECT '2026-01', 5 UNION ALL SELECT '2026-03', 5)"
	for _, test := range []struct{ show, sql, want string }{
		{"bar", "SELECT month, priority, count(*) AS n" + rows + " GROUP BY 1, 2", "2026-01 · Priority: 4 1 2026-01 · Priority: 5 1"},
		{"bar", "SELECT month, priority AS p, count(*) AS n" + rows + " GROUP BY month, priority", "2026-01 · P: 4 1"},
		{"bar", "SELECT month, priority, count(*) AS n" + rows + " WHERE priority = 5 GROUP BY 1, 2", "Jan 2026 5 1"},
		{"line", "SELECT month, count(*) AS n" + rows + " GROUP BY month ORDER BY month", "Jan 2026 Feb 2026 Mar 2026"},
	} {
		_, words := report(t, session, object{"blocks": []object{{"heading": "x", "sql": test.sql, "show": test.show}}})
		wantAll(t, words, test.want)
	}
}

func TestAReviewGivesNoAllClearForWhatIsNotKnown(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 4, Devices: 80})
	client, today := inEveryProduct(box.Data()), box.Data().Today
	box.Edit(func(data *msp.MSP) {
		for i, device := range client.Devices {
			device.Type, device.OS, device.Hidden = "WORKSTATION", "Windows 11 Pro", false
			device.Antivirus, device.Definitions, device.PurchasedAt, device.ReplacementDueAt = "UNKNOWN", "UNKNOWN", time.Time{}, time.Time{}
			if i == 0 {
				device.Antivirus, device.Definitions, device.ReplacementDueAt = "RUNNING", "OUTOFDATE", today.AddDate(4, 0, 0)
			}
		}
		for i, agreement := range data.Agreements[:2] {
			agreement.Client, agreement.Name, agreement.Status, agreement.Hidden = client, "Care "+strconv.Itoa(i), "Active", false
			agreement.AutoRenews, agreement.EndsAt = true, today.AddDate(0, -2, 0)
		}
		for _, risk := range client.ControlMap.Risks {
			risk.Status, risk.Current = "Assessed", 25
		}
	})
	accepted := env.With(harness.Env{"SCALEPAD_BASE_URL": replacing(t, box, `"Reduce"`, `"Accept"`)})
	_, words := report(t, harness.StartStdio(t, accepted, harness.Client{}), object{"client": client.ID})
	others := strconv.Itoa(len(client.Devices) - 1)
	wantAll(t, words, "next three years. That leaves out "+others+" devices with no replacement date.",
		"1 of 1 device; not known for "+others+" more", "1 device has antivirus that is out of date", "we have yet to confirm their next dates.", "Accepted Severe")
	if strings.Contains(words, "severe risk") {
		t.Errorf("the page asks about risks that are accepted:\n%s", words)
	}
}

func TestAReviewTellsTheMSPOfAJobThatMayBeAServersBackup(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 4, Devices: 200})
	client := inEveryProduct(box.Data())
	box.Edit(func(data *msp.MSP) {
		for _, job := range data.Backups {
			if job.Client == client && job.Device != nil {
				job.Matched, job.DeviceName, job.CompanyName = false, job.DeviceName+" (SQL)", client.Name
			}
		}
	})
	wantAll(t, harness.StartStdio(t, env, harness.Client{}).OK(t, "scalepad_report", object{"client": client.ID}), "may have one under another name")
}
