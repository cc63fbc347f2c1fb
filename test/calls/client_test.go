package calls_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/test/harness"
)

// withClients lists the same clients in four products, each under an id of that product's own.
func withClients(t *testing.T) *upstream {
	scalepad := newUpstream(t)
	scalepad.does(func(w http.ResponseWriter, r *http.Request) {
		layout, isDirectory := map[string]string{
			"/core/v1/clients":                `{"id":"core-ID","name":"NAME"}`,
			app + "/clients":                  `{"client":{"client_id":"lm-ID","display_name":"NAME"}}`,
			"/controlmap/v1/clients/health":   `{"client":{"id":"cm-ID","name":"NAME"}}`,
			"/backup-radar/v3/clients/health": `{"client":{"client_id":"br-ID","name":"NAME"}}`,
		}[r.URL.Path]
		var records []string
		for id, name := range []string{"Café Méridien", "O’Hara & Sons, LLC", "Twin Oaks", "Twin Oaks", "Alder Clinic", "Alder Dental", "in:house"} {
			if isDirectory {
				records = append(records, strings.NewReplacer("ID", string(rune('0'+id)), "NAME", name).Replace(layout))
			}
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"data":[`+strings.Join(records, ",")+`],"next_cursor":null}`)
	})
	return scalepad
}

func TestAClientsNameBecomesItsIDInTheToolsOwnProduct(t *testing.T) {
	t.Parallel()
	scalepad := withClients(t)
	session := harness.StartStdio(t, scalepad.env.With(harness.Env{"MCP_CONFIRM": "none"}), harness.Client{})
	for _, test := range []struct{ tool, arguments, want string }{
		{"core_clients_get", `{"client":"CAFE  MERIDIEN"}`, clients + "/core-0"},
		{"core_hardware_assets_list", `{"client":"o'hara & sons","filter":{"type":"SERVER"}}`, "filter[client.id]=eq:core-1 | filter[type]=eq:SERVER"},
		{"core_hardware_assets_list", `{"client":"dental","filter":"{\"client_id\":\"\"}"}`, "filter[client.id]=eq:core-5"},
		{"core_hardware_assets_list", `{"client":"core-3"}`, "filter[client.id]=eq:core-3"},
		{"cm_risks_get", `{"client":"Alder Clinic","risk_id":1}`, "/clients/cm-4/risks/1"},
		{"cm_risks_get", `{"client":"","client_id":"x","risk_id":1}`, "/clients/x/risks/1"},
		{"br_backups_get_health", `{"client":"Alder Clinic"}`, "/clients/br-4/health"},
		{"br_backups_list_health", `{"client":"house"}`, `filter[client.name]=eq:"in:house"`},
		{"lm_action_items_list", `{"client":"Alder Clinic"}`, "filter[client.id]=eq:lm-4"},
		{"quoter_quotes_list", `{"client":"Alder Clinic"}`, "core-4"},
		{"read", `{"tool":"lm_budget_summary_get","arguments":{"client":"Alder Clinic"}}`, "/lm-4/"},
		{"lm_initiatives_create", `{"client":"alder clinic","name":"Wi-Fi"}`, `{"client_key":{"id":"lm-4"},"name":"Wi-Fi"}`},
		{"lm_client_groups_assign", `{"client":"alder clinic","client_group_id":"g"}`, `"client_keys":[{"id":"lm-4"}]`},
	} {
		result := session.Call(t, "scalepad_"+test.tool, test.arguments)
		if sent := scalepad.sent(); !strings.Contains(sent, test.want) || result.Note != fault.OK {
			t.Errorf("%s %s\nsent %s\nwant %s\n%s", test.tool, test.arguments, sent, test.want, result.Text)
		}
	}
	text := session.OK(t, "scalepad_core_tickets_list", `{"client":"meridien"}`)
	if sent := scalepad.sent(); gjson.Get(text, "_client.name").Str != "Café Méridien" || strings.Contains(sent, "\n") {
		t.Errorf("the result must name the client, and the list of clients be read once: sent %s, got %s", sent, text)
	}
}

func TestAClientIsNeverGuessed(t *testing.T) {
	t.Parallel()
	scalepad := withClients(t)
	session := harness.StartStdio(t, scalepad.env.With(harness.Env{"MCP_CONFIRM": "none"}), harness.Client{})
	for _, test := range []struct{ tool, arguments, message, candidates string }{
		{"core_tickets_list", `{"client":"Twin Oaks"}`, "2 clients match", `["core-2","core-3"]`},
		{"core_tickets_list", `{"client":"alder"}`, "2 clients match", `["core-4","core-5"]`},
		{"core_tickets_list", `{"client":"Cafe Meridian"}`, "No client has", `["core-0"]`},
		{"core_tickets_list", `{"client":""}`, "client is empty", ""},
		{"core_tickets_list", `{"client":["Alder Clinic"]}`, "is not a name", ""},
		{"core_tickets_list", `{"client":"Alder Clinic","filter":{"client.id":"core-0"}}`, "both given", ""},
		{"br_backups_list_health", `{"client":"br-2"}`, "2 clients match", `["br-2","br-3"]`},
		{"lm_initiatives_create", `{"client":"Dental","name":"Wi-Fi"}`, "whole name", `["lm-5"]`},
		{"lm_initiatives_create", `{"client":"O'Hara & Sons Inc","name":"Wi-Fi"}`, "whole name", `["lm-1"]`},
	} {
		result, sent := session.Call(t, "scalepad_"+test.tool, test.arguments), scalepad.sent()
		if !strings.Contains(result.Text, test.message) || gjson.Get(result.Text, "details.candidates.#.id").Raw != test.candidates ||
			strings.Contains(sent, "POST") || strings.Contains(sent, "filter[") {
			t.Errorf("%s %s\nsent %s\n got %s", test.tool, test.arguments, sent, result.Text)
		}
	}
}

func TestAWriteTakesPartOfAClientsNameOnlyIfTheUserIsAsked(t *testing.T) {
	t.Parallel()
	const create = `{"client":"Dental","name":"Wi-Fi"}`
	for _, test := range []struct {
		confirm, tool, arguments string
		canAsk, isSent           bool
	}{
		{"all", "lm_initiatives_create", create, true, true},
		{"all", "write", steps(`{"tool":"lm_initiatives_create","arguments":` + create + `}`), true, true},
		{"all", "lm_initiatives_create", create, false, false},
		{"destructive", "lm_initiatives_create", create, true, false},
		{"all", "write", `{"for_each":{"sql":"SELECT 'Dental' AS name"},"steps":[{"tool":"lm_initiatives_create","arguments":{"client":"{{row.name}}","name":"Wi-Fi"}}]}`, true, false},
	} {
		scalepad, client := withClients(t), harness.Client{}
		var questions []string
		if test.canAsk {
			client = asking(harness.Era2025, "accept", &questions)
		}
		result := harness.StartStdio(t, scalepad.env.With(harness.Env{"MCP_CONFIRM": test.confirm}), client).Call(t, "scalepad_"+test.tool, test.arguments)
		sent, asked := scalepad.written(), strings.Join(questions, "")
		if test.isSent && (!strings.Contains(sent, `"client_key":{"id":"lm-5"}`) || !strings.Contains(asked, `"Dental" was read as the client "Alder Dental"`)) ||
			!test.isSent && (sent != "" || !strings.Contains(result.Text, "whole name")) {
			t.Errorf("%+v\nasked %s\nsent %s\n got %s", test, asked, sent, result.Text)
		}
	}
}

func TestCoresIDOfAClientIsTranslatedWhereTheAnswerDoesNotShowIt(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	scalepad.does(func(w http.ResponseWriter, r *http.Request) {
		body, isKnown := map[string]string{
			"/core/v1/clients": `{"data":[{"id":"same","name":"Alder"},{"id":"core-b","name":"Birch"}]}`,
			app + "/clients":   `{"data":[{"client":{"client_id":"same","display_name":"Alder"}},{"client":{"client_id":"lm-b","display_name":"Birch"}}]}`,
		}[r.URL.Path]
		hasBirch := strings.Contains(r.URL.RawQuery, "lm-b")
		switch {
		case isKnown:
		case strings.Contains(r.URL.Path, "summary"):
			body = map[bool]string{false: `{"total_count":0}`, true: `{"total_count":2}`}[hasBirch]
		case hasBirch:
			body = `{"data":[{"client":{"id":"same"}},{"client":{"id":"lm-b"}}],"total_count":2}`
		default:
			body = `{"data":[{"client":{"id":"same"}}],"total_count":1}`
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, body)
	})
	session := harness.StartStdio(t, scalepad.env, harness.Client{})
	session.OK(t, "scalepad_lm_agreements_list", `{"filter":{"client.id":"same"}}`)
	if sent := scalepad.sent(); strings.Contains(sent, "\n") {
		t.Errorf("an answer that shows its client needs no other request: sent %s", sent)
	}
	for tool, ids := range map[string]string{"lm_agreements_list": `["same","core-b"]`, "lm_initiatives_summary_get_v2": `"core-b"`} {
		text := session.OK(t, "scalepad_read", `{"tool":"`+tool+`","arguments":{"filter":{"client.id":`+ids+`}}}`)
		if gjson.Get(text, "total_count").Int() != 2 {
			t.Errorf("%s for %s: got %s", tool, ids, text)
		}
	}
}
