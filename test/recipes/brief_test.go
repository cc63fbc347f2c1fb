package recipes_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/tool/brief"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/test/harness"
)

const briefTool = "scalepad_client_brief"

func briefOf(t *testing.T, session *harness.Session, client string) gjson.Result {
	t.Helper()
	return gjson.Parse(session.OK(t, briefTool, map[string]string{"client": client}))
}

func expect(t *testing.T, answer gjson.Result, wanted map[string]any) {
	t.Helper()
	for path, value := range wanted {
		if got, want := answer.Get(path).Raw, string(jsonvalue.Encode(value)); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func sectionsOf() map[string][]string {
	return map[string][]string{
		"core":              {"tickets", "contracts", "inventory"},
		"lifecycle-manager": {"devices", "roadmap", "action_items", "agreements"},
		"controlmap":        {"compliance", "risks"},
		"backup-radar":      {"backups"},
		"quoter":            {"quotes"},
	}
}

func TestBriefOfTheLargestClient(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{})
	data := box.Data()
	client := slices.MaxFunc(data.Clients, func(a, b *msp.Client) int { return len(a.Devices) - len(b.Devices) })
	env = env.With(harness.Env{"MCP_TIME_ZONE": "UTC"})
	answer := briefOf(t, harness.StartStdio(t, env, harness.Client{}), " "+strings.ToUpper(client.Name))
	t.Logf("%d devices took %d requests and %d bytes", len(client.Devices), box.RequestCount(), len(answer.Raw))
	expect(t, answer, figuresOf(data, client))
	if len(answer.Raw) > brief.MaxBytes || !strings.Contains(answer.Get("shortened").Raw, "devices.oldest") || answer.Get("sections.devices.data.oldest.#.id|#").Int() < 3 {
		t.Errorf("want at most %d bytes, with ids and a word on the shortened lists; got %d: %s", brief.MaxBytes, len(answer.Raw), answer)
	}

	small := briefOf(t, harness.StartStdio(t, env.With(harness.Env{"MCP_MAX_RESULT_BYTES": "2000"}), harness.Client{}), client.ID)
	if expect(t, small, map[string]any{"sections.devices.data.total": answer.Get("sections.devices.data.total").Int(), "sections.inventory.status": "left_out"}); len(small.Raw) > 2000 {
		t.Errorf("got %d bytes under a limit of 2000", len(small.Raw))
	}
}

func TestBriefWithTwoProductsUnsubscribedAndOneFailing(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 8})
	client := box.Data().Clients[0]
	server := harness.StartHTTP(t, env.With(harness.Env{"AUTH_MODE": "gateway", "SCALEPAD_API_KEY": ""}))
	products := catalog.AllDomains.Names()
	for i, first := range products {
		for _, second := range products[i+1:] {
			key := first + "+" + second
			failing := those(products, func(product string) bool { return product != first && product != second })[0]
			box.Inject(sandbox.Fault{Key: key, Product: first, Status: http.StatusPaymentRequired})
			box.Inject(sandbox.Fault{Key: key, Product: second, Status: http.StatusPaymentRequired})
			box.Inject(sandbox.Fault{Key: key, Product: failing, Status: http.StatusInternalServerError})
			t.Run(key, func(t *testing.T) {
				t.Parallel()
				answer := briefOf(t, server.Connect(t, harness.Client{Header: harness.Tenant(key)}), client.Name)
				for product, sections := range sectionsOf() {
					want, affected := map[string]string{first: "not_subscribed", second: "not_subscribed", failing: "error"}[product]
					for _, section := range sections {
						want := want
						if !affected {
							want = "data"
						}
						expect(t, answer, map[string]any{"client.id": client.ID, "sections." + section + ".status": want})
					}
				}
			})
		}
	}
}

func TestBriefDoesWithoutAProductThatOnlyHelpsASection(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 8})
	clients := box.Data().Clients
	client := clients[slices.IndexFunc(clients, func(c *msp.Client) bool { return c.LifecycleID != c.ID && !c.Unlicensed })]
	env = env.With(harness.Env{"MCP_TIME_ZONE": "UTC"})
	box.Inject(sandbox.Fault{Product: "core", PathContains: "hardware", Status: http.StatusInternalServerError})
	box.Inject(sandbox.Fault{Product: "lifecycle-manager", PathContains: "quotes", Status: http.StatusInternalServerError})
	answer := briefOf(t, harness.StartStdio(t, env, harness.Client{}), client.ID)
	want := figuresOf(box.Data(), client)
	maps.DeleteFunc(want, func(path string, _ any) bool { return !strings.HasPrefix(path, "sections.devices") })
	expect(t, answer, want)
	expect(t, answer.Get("sections"), map[string]any{
		"inventory.status": "error", "devices.status": "data", "tickets.status": "data",
		"devices.notes.@reverse.0": "Core could not be read, so these are Lifecycle Manager's own devices and ids.", // after the one on twins
		"quotes.notes":             []string{"Lifecycle Manager could not be read, so quotes are matched by the client's name alone, and some may be missing."},
	})
}

func TestBriefOfAClientThatProductsLack(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 8})
	client := box.Data().Clients[1]
	box.Edit(func(data *msp.MSP) {
		client.Name, client.ControlMap, client.InBackupRadar = "Newly Renamed", nil, false
		data.Quotes = those(data.Quotes, func(q *msp.Quote) bool { return q.Client != client })
		data.Backups = those(data.Backups, func(b *msp.Backup) bool { return b.Client != client })
	})
	expect(t, briefOf(t, harness.StartStdio(t, env, harness.Client{}), "renamed").Get("sections"), map[string]any{
		"compliance.status": "not_enrolled", "risks.status": "not_enrolled", "backups.status": "not_enrolled", "quotes.status": "unmatched", "devices.status": "data",
	})

	box.ResetRequests()
	answer := briefOf(t, harness.StartStdio(t, env.With(harness.Env{"MCP_DOMAINS": "lifecycle-manager", "MCP_TIME_ZONE": "UTC"}), harness.Client{}), client.ID)
	expect(t, answer, map[string]any{"sections.@keys": []string{"action_items", "agreements", "devices", "roadmap"}, "domains_off.#": 4})
	want := figuresOf(box.Data(), client)
	maps.DeleteFunc(want, func(path string, _ any) bool { return !strings.HasPrefix(path, "sections.devices") })
	expect(t, answer, want)
	for _, request := range box.Requests() {
		if request.Product != "lifecycle-manager" {
			t.Errorf("%s was asked, though it is off", request.Path)
		}
	}
}

func TestBriefNeverGuesses(t *testing.T) {
	t.Parallel()
	box, env := start(t, sandbox.Options{Clients: 5})
	clients := box.Data().Clients
	box.Edit(func(*msp.MSP) {
		clients[0].Name, clients[1].Name, clients[2].Name, clients[3].Name = "Zed", "Zed Dental", "Twin Ltd", "TWIN LTD"
	})
	session := harness.StartStdio(t, env, harness.Client{})
	for _, test := range []struct {
		arguments string
		note      fault.Kind
		want      []string
	}{
		{`{"client":"zed"}`, fault.OK, []string{`"id":"` + clients[0].ID}},
		{`{"client":"ze"}`, fault.InvalidArguments, []string{clients[0].ID, clients[1].ID}},
		{`{"client":"Twin Ltd"}`, fault.InvalidArguments, []string{clients[2].ID, clients[3].ID}},
		{`{"client":"Zed Dentla"}`, fault.NotFound, []string{clients[1].ID}},
		{`{"client":"zed","to":"2026-05-20"}`, fault.OK, []string{`"from":"2026-04-01"`}},
		{`{"client":"zed","from":"2026-06-01","to":"2026-05-20"}`, fault.InvalidArguments, []string{"after the period's end"}},
		{`{"client":"zed","from":"03/04/2026"}`, fault.InvalidArguments, []string{"from"}},
	} {
		result := session.Call(t, briefTool, test.arguments)
		if result.Note != test.note || slices.ContainsFunc(test.want, func(text string) bool { return !strings.Contains(result.Text, text) }) {
			t.Errorf("%s: got %.400s, want %s with %v", test.arguments, result.Text, test.note, test.want)
		}
	}
}
