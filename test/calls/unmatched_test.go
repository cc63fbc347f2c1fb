package calls_test

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

func TestAFilterValueThatFindsNothingIsExplained(t *testing.T) {
	t.Parallel()
	box, env := harness.StartSandbox(t, sandbox.Options{Clients: 6, Devices: 30, RateLimit: sandbox.Unlimited})
	session := harness.StartStdio(t, env, harness.Client{})
	won := 0
	for _, quote := range box.Data().Quotes {
		if quote.Won() {
			won++
		}
	}
	if got := session.OK(t, "scalepad_quoter_quotes_list", `{"filter":{"stage":"Won"}}`); gjson.Get(got, "data.#").Int() != int64(won) || won == 0 {
		t.Errorf("got %.200s, want the %d won quotes", got, won)
	}
	if got := session.OK(t, "scalepad_quoter_quotes_list", `{"filter":{"stage":["lost","accepted"]}}`); !strings.Contains(gjson.Get(got, "_no_match").Str, "won-accepted") {
		t.Errorf("one wrong value among two: got %.200s", got)
	}
	if got := session.OK(t, "scalepad_quoter_quotes_list", `{"filter":{"stage":"lost"}}`); strings.Contains(got, "_no_match") {
		t.Errorf("a real value: got %.200s", got)
	}
	if got := session.OK(t, "scalepad_core_tickets_list", `{"filter":{"client.name":"Brightwater"}}`); !strings.Contains(gjson.Get(got, "_no_match").Str, "Brightwater Logistics") {
		t.Errorf("part of a client's name: got %.300s", got)
	}
	if got := session.OK(t, "scalepad_core_clients_list", `{"filter":{"name":"Brightwater"}}`); !strings.Contains(gjson.Get(got, "_no_match").Str, "Brightwater Logistics") {
		t.Errorf("part of a name in the list of clients: got %.300s", got)
	}
	two := `{"page_size":1,"filter":{"client.name":["` + box.Data().Clients[1].Name + `","Brightwater`
	if got := session.OK(t, "scalepad_core_tickets_list", two+`"]}}`); !strings.Contains(gjson.Get(got, "_no_match").Str, `"Brightwater".`) {
		t.Errorf("one wrong name, and more pages: got %.300s", got)
	}
	if got := session.OK(t, "scalepad_core_tickets_list", two+` Logistics"]}}`); strings.Contains(got, "_no_match") {
		t.Errorf("a right name that the first page lacks: got %.300s", got)
	}
	if got := session.OK(t, "scalepad_quoter_quotes_list", `{"filter":{"stage":["won","open"]}}`); !strings.Contains(gjson.Get(got, "_no_match").Str, `"open"`) {
		t.Errorf("a wrong stage beside won: got %.300s", got)
	}
	for tool, name := range map[string]string{"core_tickets_list": "Brightwater Logistics", "lm_initiatives_list": "Brightwater"} {
		if got := session.Call(t, "scalepad_"+tool, `{"filter":{"client.id":"`+name+`"}}`).Text; !strings.Contains(got, "is a name") {
			t.Errorf("%s, with a name for an id: got %.300s", tool, got)
		}
	}
	if got := session.Call(t, "scalepad_core_tickets_list", `{"filter":{"status.current":"open"}}`).Text; strings.Contains(got, "did you mean") || !strings.Contains(got, "TRIAGE") {
		t.Errorf("open is not REOPENED, so every status must be listed: got %s", got)
	}

	tenant := gjson.Get(session.OK(t, "scalepad_query", `{"sql":"SELECT tenant_id FROM compliance JOIN risks USING (client_id)"}`), "rows.0.0").Raw
	status := gjson.Get(session.OK(t, "scalepad_cm_risks_search", `{"client_id":`+tenant+`}`), "risks.data.0.status").Str
	nonsense := `{"client_id":` + tenant + `,"filter":{"status":"Nonsense"}}`
	for tool, arguments := range map[string]string{
		"scalepad_cm_risks_search": nonsense,
		"scalepad_query":           `{"sql":"SELECT count(*) FROM r","sources":[{"name":"r","tool":"scalepad_cm_risks_search","arguments":` + nonsense + `}]}`,
	} {
		if got := session.OK(t, tool, arguments); status == "" || !strings.Contains(got, "No record has status") || !strings.Contains(got, status) {
			t.Errorf("%s: got %.300s, want the status %q named", tool, got, status)
		}
	}
}

func TestTextThatFindsNothingIsExplained(t *testing.T) {
	t.Parallel()
	box, env := harness.StartSandbox(t, sandbox.Options{Clients: 6, Devices: 600, RateLimit: sandbox.Unlimited})
	box.Edit(func(m *msp.MSP) { m.Clients[5].Name = "Zoë's Crêpes" })
	session := harness.StartStdio(t, env, harness.Client{})
	if got := session.Call(t, "scalepad_core_clients_list", `{"filter":{"name":"cont:Crepe"}}`); got.Note == "" || !strings.Contains(got.Text, "Crêpes") {
		t.Errorf("a name without its accent: got %.300s", got.Text)
	}
	for filter, want := range map[string]string{
		`{"client.name":"cont:Crepe"}`:                                             "ignores accents",
		`{"software.operating_system":"Windows 10"}`:                               "Windows 10 Pro",
		`{"client.name":"cont:Crêpe"}`:                                             "",
		`{"client.name":"cont:Crêpe","name":"` + box.Data().Devices[0].Name + `"}`: "",
	} {
		got := gjson.Get(session.OK(t, "scalepad_core_hardware_assets_list", `{"page_size":1,"filter":`+filter+`}`), "_no_match").Str
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got the note %q, want %q", filter, got, want)
		}
	}
}

func TestRecordsThatScalePadsFilterMissedAreNoEmptyList(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	session := harness.StartStdio(t, scalepad.env, harness.Client{})
	var searches atomic.Int32 // every second one is the read without the filter
	scalepad.does(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if strings.HasSuffix(r.URL.Path, "/search") {
			if searches.Add(1)%2 == 0 {
				_, _ = io.WriteString(w, `{"risks":{"data":[{"status":"In Progress"}]}}`)
				return
			}
		}
		_, _ = io.WriteString(w, `{"data":[],"risks":{"data":[]}}`)
	})
	for filter, want := range map[string]string{`{"status":"in_progress"}`: "In Progress", `{"state":"Open"}`: "status"} {
		if got := session.Call(t, "scalepad_cm_risks_search", `{"client_id":"c","filter":`+filter+`}`); got.Note == "" || !strings.Contains(got.Text, want) {
			t.Errorf("%s: got %s, want a refusal with %s", filter, got.Text, want)
		}
	}
}

func TestAValueThatFindsRecordsInAnotherFormIsNotCalledUnmatched(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	scalepad.says(`{"data":[{"id":"1","manufacturer":{"name":"Hewlett-Packard"}}]}`)
	session := harness.StartStdio(t, scalepad.env, harness.Client{})
	const arguments = `{"filter":{"manufacturer.name":"HP"}}`
	for tool, arguments := range map[string]string{
		"scalepad_core_hardware_assets_list": arguments,
		"scalepad_query":                     `{"sql":"SELECT count(*) FROM d","sources":[{"name":"d","tool":"scalepad_core_hardware_assets_list","arguments":` + arguments + `}]}`,
	} {
		if got := session.OK(t, tool, arguments); strings.Contains(got, "No record has") {
			t.Errorf("%s: got %.300s, want no note", tool, got)
		}
	}
}

func TestAValueThatOneReadOfAForEachFindsIsNotCalledUnmatched(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	scalepad.does(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		body := `{"data":[{"id":"1","serial_number":"A1","type":"SERVER","manufacturer":{"name":"Hewlett-Packard"}}]}`
		if query := r.URL.RawQuery; strings.Contains(query, "WORKSTATION") && strings.Contains(query, "HP") {
			body = `{"data":[]}`
		} else if strings.Contains(query, "WORKSTATION") {
			body = `{"data":[{"id":"2","type":"WORKSTATION","manufacturer":{"name":"Dell"}}]}`
		}
		_, _ = io.WriteString(w, body)
	})
	session := harness.StartStdio(t, scalepad.env, harness.Client{})
	got := session.OK(t, "scalepad_query", `{"sql":"SELECT count(*) FROM d","sources":[{"name":"d","tool":"scalepad_core_hardware_assets_list",
		"arguments":{"filter":{"manufacturer.name":"HP"}},"for_each":"SELECT 'WORKSTATION' AS filter_type UNION ALL SELECT 'SERVER'"}]}`)
	if strings.Contains(got, "No record has") || gjson.Get(got, "rows.0.0").Int() != 1 {
		t.Errorf("got %.400s, want one device and no note", got)
	}
}
