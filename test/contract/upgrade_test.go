package contract_test

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"testing"

	"scalepad-mcp/internal/fault"
)

type typeScriptTool struct {
	name, route string
	arguments   []string
}

func typeScriptTools(t *testing.T) []typeScriptTool {
	t.Helper()
	text, err := os.ReadFile("testdata/typescript-tools.tsv")
	if err != nil {
		t.Fatal(err)
	}
	var tools []typeScriptTool
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); words[0] != "#" {
			tools = append(tools, typeScriptTool{words[0], words[1] + " " + words[2], words[3:]})
		}
	}
	if len(tools) != 379 {
		t.Fatalf("%d tools, want 379", len(tools))
	}
	return tools
}

// oldCall is a call in the TypeScript server's terms, and what must come of it.
type oldCall struct {
	tool      string
	argument  string
	arguments string // the whole call, as JSON
	route     string // where it is not the tool's own
	sends     leaves // nil where the argument must be refused
}

// movedArguments are those that no longer go out under their own name.
func movedArguments() []oldCall {
	const richText = `{"content":[{"content":[{"text":"Go faster","type":"text"}],"type":"paragraph"}],"type":"doc"}`
	return []oldCall{
		{
			tool: "scalepad_lm_action_items_create", argument: "description",
			arguments: `{"client_key":{"id":"c7"},"assigned_user_ids":[{"id":"u1"}],"description":"Call Bob"}`,
			sends:     leaves{"client_key.id": {"c7"}, "assigned_user_ids.id": {"u1"}, "title": {"Call Bob"}},
		},
		{
			tool: "scalepad_lm_goals_update", argument: "description", arguments: `{"id":"g1","description":"Go faster"}`,
			sends: leaves{"id": {"g1"}, "description_json": {richText}},
		},
		{
			tool: "scalepad_lm_initiatives_update", argument: "executive_summary", arguments: `{"id":"i1","executive_summary":"Go faster"}`,
			sends: leaves{"id": {"i1"}, "executive_summary_json": {richText}},
		},
		{
			tool: "scalepad_lm_client_contacts_lookup", argument: "client_id", arguments: `{"client_id":"c7"}`,
			sends: leaves{"filter.client_id": {"c7"}},
		},
		{
			tool: "scalepad_lm_hardware_replacement_settings_get", argument: "client_id", arguments: `{"client_id":"c7"}`,
			route: "GET /app/v1/clients/{client_id}/types", sends: leaves{"client_id": {"c7"}},
		},
		{tool: "scalepad_lm_client_members_lookup", argument: "client_id", arguments: `{"client_id":"c7","search":"Ann"}`},
		{tool: "scalepad_quoter_auth_authorize", argument: "client_id", arguments: `{"client_id":"cid_7"}`},
		{tool: "scalepad_quoter_auth_authorize", argument: "secret", arguments: `{"secret":"hush"}`},
		{tool: "scalepad_quoter_auth_refresh", argument: "refresh_token", arguments: `{"refresh_token":"hush"}`},
	}
}

// retypedArguments are those that the TypeScript server declared with another type or value than ScalePad takes.
func retypedArguments() []oldCall {
	return []oldCall{
		{
			tool: "scalepad_cm_risks_search", arguments: `{"client_id":"c7","fields":["id","title"]}`,
			sends: leaves{"client_id": {"c7"}, "fields": {"id,title"}},
		},
		{
			tool: "scalepad_cm_controls_create", arguments: `{"client_id":"c7","name":"MFA","tag":"access"}`,
			sends: leaves{"client_id": {"c7"}, "name": {"MFA"}, "tag": {"access"}},
		},
		{
			tool: "scalepad_cm_evidence_requests_create_link", arguments: `{"client_id":"c7","evidence_request_id":"12","name":"Log","hyperlink":"https://example.test"}`,
			sends: leaves{"client_id": {"c7"}, "evidence_request_id": {"12"}, "name": {"Log"}, "hyperlink": {"https://example.test"}},
		},
		{
			tool: "scalepad_quoter_quotes_update_line_item", arguments: `{"quote_id":"q","section_id":"s","line_item_id":"l","recurring_interval":"yearly"}`,
			sends: leaves{"quote_id": {"q"}, "section_id": {"s"}, "line_item_id": {"l"}, "recurring_interval": {"annual"}},
		},
	}
}

func TestOldArgumentsThatChangedAreCarriedOverOrRefusedByName(t *testing.T) {
	t.Parallel()
	rig := startRig(t, nil)
	for _, call := range slices.Concat(movedArguments(), retypedArguments()) {
		if call.sends != nil {
			route := cmp.Or(call.route, apiTools(t)[call.tool].route())
			rig.expect(t, route, call.tool, decode[map[string]any](t, []byte(call.arguments)), call.sends)
			continue
		}
		result := rig.Call(t, call.tool, call.arguments)
		if sent := rig.upstream.take(); result.Note != fault.InvalidArguments || !strings.Contains(result.Text, call.argument) || sent != nil {
			t.Errorf("%s %s: want a refusal that names %s, got %s and the requests %v", call.tool, call.arguments, call.argument, result.Text, sent)
		}
	}
}

func TestEveryOtherOldArgumentReachesTheWire(t *testing.T) {
	t.Parallel()
	rig, moved := startRig(t, nil), movedArguments()
	for _, old := range typeScriptTools(t) {
		names := slices.DeleteFunc(old.arguments, func(name string) bool {
			return slices.ContainsFunc(moved, func(call oldCall) bool { return call.tool == old.name && call.argument == name })
		})
		if isTokenTool(old.name) { // its one other argument, grant_type, is in the token tools' test
			continue
		}
		arguments, want := inOldSpelling(t, apiTools(t)[old.name], names)
		rig.expect(t, old.route, old.name, arguments, want)
	}
}

// inOldSpelling returns a call with the named arguments and the required ones, and what its request must carry.
func inOldSpelling(t *testing.T, tool *tool, names []string) (arguments map[string]any, want leaves) {
	t.Helper()
	arguments, all := required(tool), everything(tool)[0]
	// The TypeScript server took one item's fields where an array is due.
	item := map[string]any{}
	if items, ok := all["items"].([]any); ok && !slices.Contains(names, "items") && arguments["items"] != nil {
		item = items[0].(map[string]any)
		delete(arguments, "items")
	}
	filters, _ := all["filter"].(map[string]any)
	if !slices.Contains(names, "filter") && slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, "filter_") }) {
		delete(arguments, "filter")
	}

	for _, name := range names {
		if all[name] != nil {
			arguments[name] = all[name]
		}
	}
	want = leavesOf(arguments)
	for name, value := range item {
		arguments[name] = value
		want.add("items."+name, value)
	}
	for field, value := range filters {
		if name := "filter_" + strings.ReplaceAll(field, ".", "_"); slices.Contains(names, name) {
			arguments[name] = value
			want.add("filter."+field, value)
		}
	}
	for _, name := range names {
		if arguments[name] == nil {
			t.Errorf("%s has nothing that %s could stand for", tool.Name, name)
		}
	}
	return arguments, want
}
