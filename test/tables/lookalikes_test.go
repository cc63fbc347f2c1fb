package tables_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

const acme = `[{"id":"c1","name":"Acme Freight, LLC"},{"id":"c2","name":"Birch Dental"}]`

func (r *rig) briefSection(t *testing.T, client, name string) gjson.Result {
	t.Helper()
	return gjson.Parse(r.OK(t, "scalepad_client_brief", object{"client": client})).Get("sections." + name)
}

func TestUnmatchedRecordsThatMayBeAClientsAreNoted(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ table, section, path, records, want string }{
		"jobs": {"backups", "backups", "/clients/devices", `[
			{"br_device_id":"1","client":{"br_company_name":"Acme Freight - Warehouse"}},{"br_device_id":"2","client":{"br_company_name":"Acme"}},
			{"br_device_id":"3","client":{"br_company_name":"Acme Foods"}},{"br_device_id":"4","client":{"br_company_name":"Bir"}}]`,
			`2, under "Acme Freight - Warehouse", "Acme".`},
		"tenant": {"risks", "risks", "/clients/health", `[{"client":{"id":"x","name":"Acme"}}]`, `1, under "Acme".`},
		"one id twice": {"compliance", "compliance", "/clients/health",
			`[{"client":{"id":"c1","tenant_id":"a","name":"East"}},{"client":{"id":"c1","tenant_id":"b","name":"West"}}]`, `2, under "East", "West".`},
		"quotes": {"quotes", "quotes", "/quoter/v1/quotes", `[{"id":"q","client":{"id":"x","name":"Acme"}}]`, `1, under "Acme".`},
	} {
		r := startRewritten(t, "UTC", rewrites{"/core/v1/clients": only(t, acme), test.path: only(t, test.records)})
		if got := r.ask(t, "SELECT count(*) FROM "+test.table+" WHERE client_id = 'c1'").Get("notes.0").Str; !strings.HasSuffix(got, test.want) {
			t.Errorf("%s: the note is %s", name, got)
		}
		if got := r.ask(t, "SELECT count(*) FROM "+test.table+" WHERE client_id = 'c2'").Get("notes"); got.Exists() {
			t.Errorf("%s: another client's notes are %s", name, got)
		}
		if got := r.briefSection(t, "c1", test.section); got.Get("status").Str != "unmatched" || !strings.Contains(got.Get("notes").Raw, "similar name") {
			t.Errorf("%s: the brief has %s", name, got)
		}
	}
}

func TestSummariesOfTicketsNoteWhatTheyLeaveOut(t *testing.T) {
	t.Parallel()
	for column, test := range map[string]struct{ ticket, want string }{
		"open_tickets":    {`"status":{}`, "no is_open, which a filter or total on it leaves out: up to 1."},
		"tickets_90_days": {`"timeline":{"created_at":null}`, "no opened_at, which a filter or total on it leaves out: up to 1."},
		"hours_90_days":   {`"timeline":{"created_at":"2999-01-01T00:00:00Z"}`, "hours_90_days leaves out: 1."},
	} {
		r := startRewritten(t, "UTC", rewrites{"/core/v1/clients": only(t, acme), "/service/tickets": only(t, `[{"id":"t","client":{"id":"c1"},`+test.ticket+`}]`)})
		if got := r.ask(t, "SELECT "+column+" FROM clients").Get("notes").Raw; !strings.Contains(got, test.want) {
			t.Errorf("%s: notes are %s", column, got)
		}
	}
}
