package tables_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/test/harness"
)

type object = map[string]any

// rewrites changes the records of the lists whose paths end so, into what the sandbox never sends. Any other answer is one record.
type rewrites map[string]func(records []any) []any

// everyRecord changes each record in place.
func everyRecord(change func(record object)) func([]any) []any {
	return func(records []any) []any {
		for _, record := range records {
			change(record.(object))
		}
		return records
	}
}

// only answers with these records, whatever was asked for.
func only(t *testing.T, text string) func([]any) []any {
	t.Helper()
	var records []any
	if err := json.Unmarshal([]byte(text), &records); err != nil {
		t.Fatal(err)
	}
	return func([]any) []any { return records }
}

// startRewritten puts a proxy between the binary and a sandbox whose lists each fit one page.
func startRewritten(t *testing.T, zone string, changes rewrites) *rig {
	t.Helper()
	box, env := harness.StartSandbox(t, sandbox.Options{Clients: 3, Devices: 30, RateLimit: sandbox.Unlimited})
	target, _ := url.Parse(box.URL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(response *http.Response) error {
		for suffix, change := range changes {
			if !strings.HasSuffix(response.Request.URL.Path, suffix) || response.StatusCode != http.StatusOK {
				continue
			}
			var page object
			if err := json.NewDecoder(response.Body).Decode(&page); err != nil {
				return err
			}
			if records, isList := page["data"].([]any); isList {
				records = change(records)
				page["data"], page["total_count"], page["next_cursor"] = records, len(records), nil
			} else {
				change([]any{page})
			}
			body, _ := json.Marshal(page)
			response.Body = io.NopCloser(bytes.NewReader(body))
			response.Header.Set("Content-Length", strconv.Itoa(len(body)))
		}
		return nil
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		request.Header.Del("Accept-Encoding")
		proxy.ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	env = env.With(harness.Env{"SCALEPAD_BASE_URL": server.URL, "SCALEPAD_RATE_LIMIT": "100000", "MCP_TIME_ZONE": zone})
	return &rig{Session: harness.StartStdio(t, env, harness.Client{}), box: box, data: box.Data()}
}

func TestDaysFallWhereTheyWereMeant(t *testing.T) {
	t.Parallel()
	for zone, moments := range map[string][3]string{ // local midnight, the last local second, and 9 in the evening
		"Australia/Sydney":    {"2027-06-29T14:00:00Z", "2027-06-30T13:59:59Z", "2027-06-30T11:00:00Z"},
		"America/Los_Angeles": {"2027-06-30T07:00:00Z", "2027-07-01T06:59:59Z", "2027-07-01T04:00:00Z"},
	} {
		var contracts, tasks []string
		for i, moment := range append(moments[:], "2027-06-30T00:00:00Z", "2027-06-30T23:59:59Z", "2027-06-30", "2027-06-30T17:00:00-07:00") {
			if i == 6 && zone != "America/Los_Angeles" {
				continue
			}
			contracts = append(contracts, `{"id":"`+strconv.Itoa(i)+`","term":{"ends_at":"`+moment+`"}}`)
			tasks = append(tasks, `{"engagement_action_id":"`+strconv.Itoa(i)+`","due_at":"`+moment+`"}`)
		}
		r := startRewritten(t, zone, rewrites{
			"/service/contracts": only(t, "["+strings.Join(contracts, ",")+"]"), "/v1/tasks": only(t, "["+strings.Join(tasks, ",")+"]"),
			"/service/tickets": only(t, `[{"id":"a","timeline":{"created_at":"`+moments[0]+`"}},{"id":"b","timeline":{"created_at":"`+moments[1]+`"}}]`),
			"/clients/devices": only(t, `[{"br_device_id":"1","last_result":[{"status":"SUCCESS","date":"2027-06-30T00:00:00Z"}]},
				{"br_device_id":"2","history":[{"date":"2027-06-30","sla_status":"IN_COMPLIANCE"}]}]`),
		})
		r.want(t, "SELECT DISTINCT ends_on FROM contracts", []any{"2027-06-30"})
		r.want(t, "SELECT DISTINCT due_on FROM tasks", []any{"2027-06-30"})
		r.want(t, "SELECT DISTINCT last_good_on FROM backups", []any{"2027-06-30"})
		r.want(t, "SELECT month_of(opened_at), count(*) FROM tickets WHERE date(opened_at) || '' = '2027-06-30' GROUP BY 1", []any{"2027-06", 2})
	}
}

func TestAmountsAndLabelsThatTheSandboxLacks(t *testing.T) {
	t.Parallel()
	r := startRewritten(t, "UTC", rewrites{
		"/service/contracts": only(t, `[
			{"id":"a","status":"active","term":{"billing_period":"Quarterly"},"total_price":{"amount":"300.00","iso_currency_code":"usd"}},
			{"id":"b","status":"ACTIVE","term":{"billing_period":"OTHER"},"total_price":{"amount":300,"iso_currency_code":"USD"}},
			{"id":"c","status":"ACTIVE","term":{"billing_period":"MONTHLY"},"total_price":{"amount":0,"iso_currency_code":"USD"},
			 "pricing_item_total_price":{"amount":1850},"contract_pricings":[
				{"status":"ACTIVE","recurrent_charge_frequency":"MONTHLY","total_price":{"amount":100}},
				{"status":"ACTIVE","recurrent_charge_frequency":"ANNUAL","total_price":{"amount":1200}},
				{"status":"ACTIVE","term":{"ends_at":"2020-01-01T00:00:00Z"},"total_price":{"amount":7}},
				{"status":"ACTIVE","term":{"starts_at":"2099-01-01T00:00:00Z"},"total_price":{"amount":9}},
				{"status":"ACTIVE","recurrent_charge_frequency":"ONE_TIME","total_price":{"amount":500}},
				{"status":"CANCELLED","recurrent_charge_frequency":"MONTHLY","total_price":{"amount":50}}]},
			{"id":"d","status":"ACTIVE","term":null,"total_price":null}]`),
		"/agreements": only(t, `[
			{"id":"a","billing_cycle":"SemiAnnual","billing_cost_subunits":60000,"billing_cost_currency_code":"IDR"},
			{"id":"b","billing_cycle":"Monthly","billing_cost_subunits":"500","billing_cost_currency_code":"JPY"},
			{"id":"c","billing_cycle":"Monthly","billing_cost_subunits":1500,"billing_cost_currency_code":"KWD"},
			{"id":"d","billing_cycle":"Annually","billing_cost_currency_code":"USD","total_price":120,"currency_code":"EUR"}]`),
		"/service/tickets": only(t, `[
			{"id":"a","category":"SharePoint","record_lineage":[{"source_record_id":"1000"}]},
			{"id":"b","category":"Microsoft 365","record_lineage":[{"source_record_id":"99"}]},
			{"id":"c","category":"PASSWORD_RESET","status":{"current":"completed"},"timeline":{"closed_at":"0001-01-01T00:00:00Z","resolved_at":"2026-05-05T10:00:00Z"}}]`),
		"/quoter/v1/quotes": only(t, `[{"id":"a","stage":"in-review"},{"id":"b","stage":null,"draft":true},{"id":"c","stage":"Won-Accepted"}]`),
	})
	r.want(t, "SELECT monthly_revenue, currency FROM contracts ORDER BY contract_id", []any{100, "USD"}, []any{nil, "USD"}, []any{200, "USD"}, []any{nil, nil})
	r.want(t, "SELECT monthly_price, currency FROM agreements ORDER BY agreement_id", []any{100, "IDR"}, []any{500, "JPY"}, []any{1.5, "KWD"}, []any{10, "EUR"})
	r.want(t, "SELECT count(*) FROM agreements WHERE billing_period = 'every two years'", []any{0})
	// The proxy ignores filters, so the query on a date comes last, when the whole list is cached.
	for _, c := range []struct{ where, id string }{
		{"category LIKE '%sharepoint%'", "a"}, {"category = 'Microsoft 365'", "b"}, {"category LIKE '%password reset%'", "c"},
		{"number > 999", "a"}, {"closed_at = '2026-05-05'", "c"},
	} {
		r.want(t, "SELECT ticket_id FROM tickets WHERE "+c.where, []any{c.id})
	}
	answer := r.want(t, "SELECT stage, is_open FROM quotes ORDER BY quote_id", []any{"in_review", nil}, []any{"draft", true}, []any{"won", false})
	if !strings.Contains(answer.Get("notes").Raw, "'in_review' may be open") {
		t.Errorf("no word on the unknown stage: %s", answer)
	}
	if answer = r.want(t, "SELECT count(*) FROM quotes WHERE stage = 'sent'", []any{0}); !strings.Contains(answer.Get("notes").Raw, "in_review") {
		t.Errorf("a zero, and no word on the unknown stage: %s", answer)
	}
}

func TestNamesakesAndRenamedClientsGetOnlyTheirOwnRecords(t *testing.T) {
	t.Parallel()
	const good = `"history":[{"date":"2026-12-31","sla_status":"In Compliance"}]`
	r := startRewritten(t, "UTC", rewrites{
		"/core/v1/clients": only(t, `[{"id":"a","name":"Acme"},{"id":"b","name":"Birch Dental"}]`),
		"/app/v1/clients":  only(t, `[{"client":{"client_id":"a","display_name":"Acme"}},{"client":{"client_id":"b","display_name":"Birch Dental"}}]`),
		"/core/v1/assets/hardware": only(t, `[{"id":"1","name":"DC01","type":"SERVER","client":{"id":"a"}},{"id":"2","name":"NAS","type":"server","client":{"id":"a"}},
			{"id":"3","name":"OLD","client":{"id":"gone","name":"Cedar Law"}}]`),
		"/app/v1/assets/hardware": only(t, `[{"id":"3","client":{"id":"gone","label":"Cedar Law"},"warranty_is_expired":true}]`),
		"/clients/devices": only(t, `[{"br_device_id":"1","device_name":"NAS","client":{"client_id":"a","name":"Acme"},`+good+`},
			{"br_device_id":"2","device_name":"DC01","device_id":"x","client":{"client_id":"former","name":"Acme"},`+good+`}]`),
		"/quoter/v1/quotes": only(t, `[{"id":"q1","client":{"id":"c1","name":"Dr Birch"}},{"id":"q2","client":{"id":"c1","name":"Dr Birch"}}]`),
		"/cs/v1/quotes":     only(t, `[{"quote_id":"1","external_id":"q1","client":{"id":"b"}}]`),
		// This list ignores the filter that asks for one client.
		"/goals": only(t, `[{"id":"1","title":"Ours","client":{"id":"a"}},{"id":"2","title":"Theirs","client":{"id":"b"}}]`),
	})
	r.want(t, "SELECT title FROM goals WHERE client = 'Acme'", []any{"Ours"})
	r.want(t, "SELECT name, backup FROM devices WHERE type = 'server' ORDER BY name", []any{"DC01", "none"}, []any{"NAS", "protected"})
	r.want(t, "SELECT count(*) FROM quotes WHERE client = 'Birch Dental'", []any{2})
	r.want(t, "SELECT client, warranty FROM devices WHERE name = 'OLD'", []any{"Cedar Law", "expired"})
	r.want(t, "SELECT name FROM devices WHERE client = 'cedar law'", []any{"OLD"})
}

func TestNumbersAsStringsAndOtherLetterCaseChangeNothing(t *testing.T) {
	t.Parallel()
	var loosen func(value any) any
	loosen = func(value any) any {
		switch value := value.(type) {
		case float64:
			return strconv.FormatFloat(value, 'f', -1, 64)
		case bool:
			return strconv.FormatBool(value)
		case []any:
			for i := range value {
				value[i] = loosen(value[i])
			}
		case object:
			for key, inner := range value {
				if text, isText := inner.(string); isText && slices.Contains(strings.Fields("type status current billing_period billing_cycle cost_type frequency stage sla_status"), key) {
					inner = strings.ToUpper(text)
				}
				if value[key] = loosen(inner); inner == nil && key != "license" && !strings.HasSuffix(key, "_total_decimal") {
					delete(value, key)
				}
			}
		}
		return value
	}
	changes := rewrites{}
	for list := range strings.FieldsSeq("/assets/hardware /service/contracts /agreements /initiatives /v1/tasks /assets/saas /quoter/v1/quotes /clients/devices /v1/clients") {
		changes[list] = everyRecord(func(record object) { loosen(record) })
	}
	tidy, loose := startRewritten(t, "UTC", nil), startRewritten(t, "UTC", changes)
	for table := range strings.FieldsSeq("devices contracts agreements initiatives tasks licenses quotes backups clients") {
		if got, want := loose.ask(t, "SELECT * FROM "+table).Get("rows").Raw, tidy.ask(t, "SELECT * FROM "+table).Get("rows").Raw; got != want || len(got) < 10 {
			t.Errorf("%s:\n got %.900s\nwant %.900s", table, got, want)
		}
	}
}
