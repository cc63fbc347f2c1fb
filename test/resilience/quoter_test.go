package resilience_test

import (
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/test/harness"
)

// quoters is two servers over one sandbox, one for each dialect.
type quoters struct {
	upstream           *sandbox.Server
	hosted, standalone *harness.Session
}

func startQuoters(t *testing.T) quoters {
	options := smallMSP()
	options.RateLimit = sandbox.Unlimited
	upstream, env := harness.StartSandbox(t, options)
	env = env.With(harness.Env{"SCALEPAD_RATE_LIMIT": "1000", "MCP_MAX_RESULT_BYTES": "1000000"})
	pair := harness.Env{"QUOTER_CLIENT_ID": sandbox.QuoterClientID, "QUOTER_CLIENT_SECRET": sandbox.QuoterClientSecret}
	return quoters{upstream, harness.StartStdio(t, env, harness.Client{}), harness.StartStdio(t, env.With(pair), harness.Client{})}
}

func quoterTool(name string) string { return "scalepad_quoter_" + name }

// allRecords follows next_cursor to the end, and returns each record with its fields sorted.
func allRecords(t *testing.T, session *harness.Session, tool string, arguments object) (records []string) {
	arguments = maps.Collect(maps.All(arguments))
	for arguments["cursor"] != "" {
		page := gjson.Parse(session.OK(t, quoterTool(tool), arguments))
		for _, record := range page.Get("data").Array() {
			records = append(records, record.Get(`@pretty:{"sortKeys":true}|@ugly`).Raw)
		}
		arguments["cursor"] = page.Get("next_cursor").Str
	}
	return records
}

func TestQuoterReadsAreAlikeInBothDialects(t *testing.T) {
	t.Parallel()
	q := startQuoters(t)
	for _, tc := range []struct {
		tool      string
		arguments object
	}{
		{"items_list", object{"page_size": 200}},
		{"items_list", object{"filter": object{"name": "cont:e", "record_created_at": "gt:2000-01-01"}, "sort": "-record_updated_at,id", "fields": "id,record_updated_at"}},
		{"categories_list", object{"page_size": 4, "sort": "+name,id"}},
		{"quote_templates_list", nil},
		{"quotes_list", object{"select": []string{"id", "name", "record_created_at"}}},
		{"contacts_list", object{"select": []string{"billing_email", "billing_last_name", "billing_address.city"}}},
		{"quotes_list", object{"filter": object{"draft": false, "won_at": "gt:2000-01-01"}, "select": []string{"id"}}},
		{"item_group_assignments_list", nil},
		{"item_option_values_list", nil},
		{"item_tiers_list", nil},
		{"datafeeds_list_suppliers", nil},
	} {
		want := strings.Join(allRecords(t, q.hosted, tc.tool, tc.arguments), "\n")
		q.upstream.ResetRequests()
		if got := strings.Join(allRecords(t, q.standalone, tc.tool, tc.arguments), "\n"); got != want || want == "" {
			t.Errorf("%s %v\nstandalone: %.600s\nhosted: %.600s", tc.tool, tc.arguments, got, want)
		}
		for _, request := range q.upstream.Requests() {
			if !request.Standalone || request.Status != http.StatusOK {
				t.Errorf("%s got %d %s", request.Path, request.Status, request.Refusal)
			}
		}
	}

	q.upstream.ResetRequests()
	refused := q.standalone.Call(t, quoterTool("quotes_list"), object{"filter": object{"lm_initiative_id": "x"}})
	if refused.Note != fault.InvalidArguments || !strings.Contains(refused.Text, "lm_initiative_id") || q.upstream.RequestCount() != 0 {
		t.Errorf("a filter of the hosted API gave %s", refused.Text)
	}

	q.upstream.Inject(sandbox.Fault{IgnoreFilters: true})
	if got := q.standalone.Call(t, quoterTool("quotes_list"), object{"filter": object{"draft": true}}); got.Note != fault.Rejected {
		t.Errorf("a filter that Quoter ignored gave %.300s", got.Text)
	}
}

func TestAStandaloneQuoteFromStartToEnd(t *testing.T) {
	t.Parallel()
	q := startQuoters(t)
	call := func(tool string, arguments object) gjson.Result {
		t.Helper()
		return gjson.Parse(q.standalone.OK(t, quoterTool(tool), arguments))
	}
	const email = "jo+it@hale.example"

	contact := call("contacts_create", object{
		"billing_email": email, "billing_first_name": "Jo", "billing_last_name": "Ng", "billing_organization": "Hale, Ng & Co",
		"billing_address": object{"address_line_1": "1 Elm St", "city": "Leeds", "country_code": "GB"},
	})
	if contact.Get("billing_address.city").Str != "Leeds" || !contact.Get("record_created_at").Exists() {
		t.Errorf("the contact lacks the hosted shape: %s", contact)
	}
	byPlace := object{"address": "1 Elm St", "city": "Leeds", "country": "GB", "last_name": "Ng"}
	if found := call("contacts_list", object{"filter": byPlace}); found.Get("data.#.billing_email").Raw != `["`+email+`"]` {
		t.Errorf("the new contact was not found: %s", found)
	}
	category := call("categories_create", object{"name": "Docks, hubs & more"}).Get("id").Str
	if found := call("categories_list", object{"filter": object{"name": "Docks, hubs & more"}}); found.Get("data.#.id").Raw != `["`+category+`"]` {
		t.Errorf("the new category was not found: %s", found)
	}

	q.upstream.ExpireQuoterTokens()
	quote := call("quotes_create", object{
		"template_id": call("quote_templates_list", nil).Get("data.0.id").Str, "currency_iso": "GBP",
		"contact": object{"email": email, "client_name": "Hale, Ng & Co"},
	}).Get("id").Str

	// Sections are the hosted API's alone, where a fresh one can answer 404.
	section := call("quotes_create_section", object{"quote_id": quote, "items": []object{{"name": "Hardware"}}}).Get("sections.0.id").Str
	q.upstream.Inject(sandbox.FreshSectionMissing(1))
	call("quotes_create_section_line_item", object{"quote_id": quote, "section_id": section, "items": []object{
		{"name": "Dock", "quantity_decimal": "2", "unit_price_decimal": "99.50", "category": object{"id": category}},
	}})
	call("line_items_create", object{"quote_id": quote, "name": "Set-up", "category": "Docks, hubs & more", "quantity": 1, "unit_price": 50})

	got := call("quotes_get", object{"quote_id": quote}).Get(`[currency_iso,contacts.0.email,sections.#.line_items.#.name|@flatten]`).Raw
	if want := `["GBP","` + email + `",["Dock","Set-up"]]`; got != want {
		t.Errorf("the quote has %s, want %s", got, want)
	}
}
