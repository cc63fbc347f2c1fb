package calls_test

import (
	"strings"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/test/harness"
)

const (
	clients = "GET /core/v1/clients"
	devices = "GET /core/v1/assets/hardware"
	app     = "/app/v1"
	cs      = "/cs/v1"
)

func TestArgumentsReachTheWire(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	session := harness.StartStdio(t, scalepad.env, harness.Client{})
	const thenAll = "\n" + clients + " | page_size=200" // a name that finds nothing is looked for in the whole list
	for _, test := range []struct{ tool, arguments, want string }{
		{"core_clients_list", `{"page_size":"10"}`, clients + " | page_size=10"},
		{"core_clients_list", `{"cursor":"","sort":null,"page_size":0,"filter":{},"select":[],"filter_name":""}`, clients},
		{"core_clients_list", `{"filter":{"lifecycle":"","id":null,"name":"Acme"}}`, clients + " | filter[name]=eq:Acme" + thenAll},
		{"core_clients_list", `{"filter":{"name":"Hale, Ng & Co"},"sort":"+name"}`, clients + ` | filter[name]=eq:"Hale, Ng & Co" | sort=+name` + thenAll + " | sort=+name"},
		{"core_clients_list", `{"filter":{"name":"eq:\"Hale, Ng\""}}`, clients + ` | filter[name]=eq:"Hale, Ng"` + thenAll},
		{"core_clients_list", `{"filter":{"name":"CONT:27\" screen"}}`, clients + ` | filter[name]=cont:"27\" screen"` + thenAll},
		{"core_clients_list", `{"filter":{"name":"In: Transit"}}`, clients + ` | filter[name]=eq:"In: Transit"` + thenAll},
		{"core_clients_list", `{"filter":{"name":{"eq":"in:house"}}}`, clients + ` | filter[name]=eq:"in:house"` + thenAll},
		{"core_clients_list", `{"filter":{"name":"in:A, \"B, C\",OR"}}`, clients + ` | filter[name]=in:A,"B, C","OR"` + thenAll},
		{"core_clients_list", `{"filter":{"num_contacts":{"gte":"5"}},"sort":"Name desc, lifecycle"}`, clients + " | filter[num_contacts]=gte:5 | sort=-name,lifecycle"},
		{"core_clients_list", `{"filter":{"record_created_at":"lte:2027-03-31"}}`, clients + " | filter[record_created_at]=lte:2027-03-31T23:59:59.999Z"},
		{"core_clients_list", `{"filter":{"record_created_at":"gt:31 Mar 2027"}}`, clients + " | filter[record_created_at]=gt:2027-03-31T23:59:59.999Z"},
		{"core_clients_list", `{"filter":{"record_created_at":"lt:2027-03-31T10:00:00+02:00"}}`, clients + " | filter[record_created_at]=lt:2027-03-31T08:00:00Z"},
		{"core_clients_list", `{"filter":{"id":"in:[\"a\", \"b\"]","name":{"in":"A, \"B, C\""}}}`, clients + ` | filter[id]=in:a,b | filter[name]=in:A,"B, C"` + "\n" + clients + " | filter[id]=in:a,b | page_size=200"},
		{"core_clients_list", `{"filter":{"name":"Acme:North"}}`, clients + ` | filter[name]=eq:"Acme:North"` + thenAll},
		{"lm_clients_list", `{"filter":{"vertical_id":["a","b"]}}`, "GET " + app + "/clients | filter[vertical_id]=eq:a | filter[vertical_id]=eq:b"},
		{"core_hardware_assets_list", `{"filter":{"type":["server","VIRTUAL"]}}`, devices + " | filter[type]=in:SERVER,VIRTUAL"},
		{"core_hardware_assets_list", `{"filter":{"client":{"id":"c7"}},"filter_type":"Server"}`, devices + " | filter[client.id]=eq:c7 | filter[type]=eq:SERVER"},
		{"core_tickets_list", `{"filter":"{\"client.id\":\"c7\",\"is_child_ticket\":\"False\"}"}`, "GET /core/v1/service/tickets | filter[client.id]=eq:c7 | filter[is_child_ticket]=eq:false"},
		{"core_contacts_list", `{"filter":{"name.full":"Ana Ng","title":"cont:vp"}}`, `POST /core/v1/contacts | filter[title]=cont:vp {"filter":{"name.full":"eq:\"Ana Ng\""}}` + "\nPOST /core/v1/contacts | page_size=200"},
		{"core_contacts_list", `{}`, "POST /core/v1/contacts"},
		{"core_clients_get", `{"id":"x#y?z%"}`, "GET /core/v1/clients/x%23y%3Fz%25"},
		{"cm_risks_get", `{"client_id":"c7","risk_id":4812345}`, "GET /controlmap/v1/clients/c7/risks/4812345"},
		{"cm_health_list", `{"filter_client_name":"Acme"}`, "GET /controlmap/v1/clients/health | fields=compliance_score,risk_score,frameworks,work_progress | filter[client.name]=Acme\n" +
			"GET /controlmap/v1/clients/health | page_size=200"}, // the second read looks for the name that was meant
		{"cm_evidence_search", `{"client_id":"c7","fields":["id","code"],"page_size":5}`, `POST /controlmap/v1/clients/c7/evidences/search {"fetch_items":true,"fields":"id,code","page_size":5}` +
			// An empty answer may mean that the product has another id for the client, so the lists of clients are read.
			"\nGET /controlmap/v1/clients/health | fields=compliance_score,risk_score,frameworks,work_progress | page_size=200\nGET /core/v1/clients | page_size=200"},
		{"lm_action_items_list", `{"filter":{"client.segment_id":["s1","null:true"]}}`, "GET " + app + "/tasks | filter[client.segment_id]=null:true | filter[client.segment_id]=eq:s1"},
		{"lm_plan_dashboard_get", `{"filter":{"created_at":["gte:2027-01-01","lt:2027-04-01"]}}`, "GET " + cs + "/plan/dashboard | filter[created_at]=gte:2027-01-01T00:00:00Z | filter[created_at]=lt:2027-04-01T00:00:00Z"},
		{"lm_plan_dashboard_get", `{"filter":{"created_at":"2027-01-01"}}`, "GET " + cs + "/plan/dashboard | filter[created_at]=gte:2027-01-01T00:00:00Z | filter[created_at]=lte:2027-01-01T23:59:59.999Z"},
		{"lm_calendar_events_list", `{"from":"2027-03-01","to":"2027-03-31"}`, "GET " + app + "/calendar/events | from=2027-03-01T00:00:00Z | to=2027-03-31T23:59:59.999Z"},
		{"lm_hardware_list", `{"filter":{"warranty":["expired","Other"],"assignedenduser":"True"}}`, "GET " + app + "/assets/hardware | filter[assignedenduser]=eq:true | filter[warranty]=in:Expired,Other\n" +
			"GET " + app + "/assets/hardware | page_size=200"},
		{"lm_hardware_replacement_settings_get", `{"client_id":"c7"}`, "GET " + app + "/clients/c7/types\nGET " + app + "/clients | page_size=200"},
		{"lm_hardware_replacement_settings_get", `{"client_id":""}`, "GET " + app + "/assets/types"},
		{"lm_action_items_pin_update", `{"id":"a","is_pinned":"false"}`, "PUT " + app + `/tasks/a/pin {"is_pinned":false}`},
		{"lm_initiatives_update", `{"id":"i","assigned_contact_id":null}`, "PATCH " + cs + `/initiatives/i {"assigned_contact_id":null}`},
		{"lm_goals_update", `{"id":"g","title":null,"target_period":null,"status":"complete"}`, "PATCH " + cs + `/goals/g {"status":"Complete"}`},
		{"lm_deliverable_schedules_update", `{"schedule_id":"s","email_body":""}`, "PATCH " + cs + `/deliverables/schedules/s {"email_body":""}`},
		{"lm_action_items_create", `{"client_key":{"id":"c"},"description":"Call","assigned_user_ids":["u"],"due_at":"2027-03-01"}`,
			"POST " + app + `/tasks {"assigned_user_ids":[{"id":"u"}],"client_key":{"id":"c"},"due_at":"2027-03-01T00:00:00Z","title":"Call"}`},
		{"quoter_quotes_create_section", `{"quote_id":"q","name":"Laptops"}`, `POST /quoter/v1/quotes/q/sections [{"name":"Laptops"}]`},
		{"read", `{"tool":"Core_Clients_List","arguments":"{\"pageSize\":3}"}`, clients + " | page_size=3"},
	} {
		result := session.Call(t, "scalepad_"+test.tool, test.arguments)
		if sent := scalepad.sent(); sent != test.want || result.Note != fault.OK {
			t.Errorf("%s %s\nsent %s\nwant %s\n%s", test.tool, test.arguments, sent, test.want, result.Text)
		}
	}
}

func TestBadArgumentsSendNothing(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	session := harness.StartStdio(t, scalepad.env, harness.Client{})
	for _, test := range []struct{ tool, arguments, want string }{
		{"core_tickets_list", `{"filter":{"client":"c7"}}`, "did you mean client.id or client.name"},
		{"core_tickets_list", `{"filter":{"client.id":"a","client":{"id":"b"}}}`, "given twice"},
		{"core_tickets_list", `{"filter":{"client.id":"a"},"filter_client_id":"b"}`, "given twice"},
		{"core_tickets_list", `{"filter_owner":"b"}`, "owner_member.id"},
		{"core_clients_list", `{"name":"Acme"}`, "is a filter, not an argument"},
		{"core_clients_list", `{"limit":5}`, "page_size"},
		{"core_clients_list", `{"filter":"name=Acme"}`, "is not an object"},
		{"core_clients_list", `{"filter":{"name":"like:acme"}}`, "unknown operator"},
		{"core_clients_list", `{"filter":{"name":"CONTAINS: acme"}}`, "unknown operator"},
		{"core_clients_list", `{"filter":{"name":"startsWith:A"}}`, "unknown operator"},
		{"core_clients_list", `{"filter":{"id":"in:[]"}}`, "empty value"},
		{"core_clients_list", `{"filter_name":"a","filter[name]":"b"}`, "given twice"},
		{"core_clients_list", `{"filter":{"id":"cont:a"}}`, "its operators are eq, in"},
		{"core_clients_list", `{"filter":{"id":[]}}`, "could mean any value or none"},
		{"core_clients_list", `{"filter":{"id":"in:a,,b"}}`, "empty value"},
		{"core_clients_list", `{"filter":{"name":"a\\ b"}}`, "backslash"},
		{"core_clients_list", `{"filter":{"record_created_at":"2027-01-01"}}`, "its operators are gt, gte, lt, lte"},
		{"core_clients_list", `{"filter":{"record_created_at":"gt:03/04/2027"}}`, "YYYY-MM-DD"},
		{"core_clients_list", `{"filter":{"record_created_at":["gte:2027-01-01","lt:2027-04-01"]}}`, "scalepad_query"},
		{"core_clients_list", `{"filter":{"id":"in:` + strings.Repeat("0123456789,", 800) + `0"}}`, "the limit is 8000"},
		{"core_clients_list", `{"filter":{"` + strings.Repeat("a", 5000) + `":{"b":1}}}`, "limit of 200 bytes"},
		{"core_contacts_list", `{"filter_name_full":[` + strings.Repeat(`"a",`, 4000) + `"a"]}`, "limit of 16000 bytes"},
		{"cm_risks_search", `{"client_id":"c","filter":{"code":[` + strings.Repeat(`"a",`, 4000) + `"a"]}}`, "limit of 16000 bytes"},
		{"lm_contacts_export", `{"filter":{"name":[` + strings.Repeat(`"a",`, 4000) + `"a"]}}`, "the limit is 8000"},
		{"core_clients_list", `{"sort":"-namr"}`, "did you mean name"},
		{"core_clients_list", `{"cursor":"cut.AAAA"}`, "damaged"},
		{"core_clients_list", `{"filter":` + strings.Repeat(`{"a":`, 64) + `1` + strings.Repeat("}", 65), "limit of 64 levels"},
		{"core_hardware_assets_list", `{"filter":{"type":"laptop"}}`, "WORKSTATION"},
		{"br_backups_list_devices", `{"filter":{"device_id":null}}`, "could mean any value or none"},
		{"lm_initiatives_schedule_update", `{"id":"i","fiscal_quarter":{"year":2027,"quarter":7}}`, "above the maximum of 4"},
		{"lm_notes_create", `{"title":"t"}`, "client_key is required; its fields are id, name"},
		{"core_clients_get", `{}`, "id is required"},
		{"core_clients_get", `{"id":""}`, "id is empty"},
		{"core_clients_get", `{"id":"."}`, "another address"},
		{"core_clients_get", `{"id":".."}`, "another address"},
		{"core_clients_get", `{"id":"a","cursor":"b"}`, "not one that this tool gave out"},
		{"lm_deliverables_get", `{"deliverable_id":"d/shares/general-link"}`, "another address"},
		{"lm_goals_update", `{"id":"g","status":null}`, "status cannot be cleared"},
		{"lm_goals_update", `{"id":"g","status":""}`, "status cannot be cleared"},
		{"lm_meetings_get", `{"id":"Sync"}`, "another operation"},
		{"lm_goals_summary_get_v2", `{"filter":{"created_at":"gte:2027-01-01"}}`, "ignores it"},
		{"lm_client_members_lookup", `{"client_id":"c7"}`, "client_id is no longer taken"},
		{"quoter_datafeeds_list_supplier_items", `{}`, "mpn is required"},
		{"read", `{"tool":"scalepad_lm_goals_delete","arguments":{"id":"g"}}`, "is not a read"},
		{"read", `{"tool":"Core_Client_List"}`, `\"Core_Client_List\". Did you mean scalepad_core_clients_list`},
		{"read", `{"tool":"Status"}`, "scalepad_status is a tool of its own"},
		{"read", `{"tool":"scalepad_core_client_list"}`, "Did you mean scalepad_core_clients_list"},
	} {
		result := session.Call(t, "scalepad_"+test.tool, test.arguments)
		if sent := scalepad.sent(); sent != "" || result.Note == fault.OK || !strings.Contains(result.Text, test.want) {
			t.Errorf("%s %.90s\nsent %q\n got %s\nwant an error with %q", test.tool, test.arguments, sent, result.Text, test.want)
		}
	}
}
