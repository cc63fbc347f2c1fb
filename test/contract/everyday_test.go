package contract_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/test/harness"
)

func TestEverydayWritesNameRealToolsAndArguments(t *testing.T) {
	t.Parallel()
	var guide string
	for _, listing := range listed(t, "compact").Tools {
		if gjson.GetBytes(listing, "name").Str == "scalepad_write" {
			guide = gjson.GetBytes(listing, "inputSchema.properties.steps.description").Str
		}
	}
	lines := strings.Split(guide, "\n")[1:]
	if len(lines) < 10 {
		t.Fatalf("the guide is %q", guide)
	}
	session := harness.StartStdio(t, harness.Env{"SCALEPAD_SANDBOX": "1"}, harness.Client{})
	for _, line := range lines {
		var prefix string
		if before, _, found := strings.Cut(line, "*:"); found {
			prefix = before
		}
		entries := regexp.MustCompile(`(\w+)\((.*?)\)`).FindAllStringSubmatch(line, -1)
		if entries == nil {
			t.Errorf("%q names no tool", line)
		}
		for _, entry := range entries {
			tool, arguments := prefix+entry[1], regexp.MustCompile(`=[\w|,]+`).ReplaceAllString(entry[2], "")
			input := session.OK(t, "scalepad_describe", map[string]any{"tool": tool, "select": []string{"input_schema"}})
			for _, name := range regexp.MustCompile(`\w+`).FindAllString(arguments, -1) {
				if !strings.Contains(input, `"`+name+`":{`) && name != "item" { // the server replaces a quote line's item before the check
					t.Errorf("%s takes no %s", tool, name)
				}
			}
		}
	}
}

func TestSearchGivesTheArgumentsOfTheBestWrite(t *testing.T) {
	t.Parallel()
	session := harness.StartStdio(t, harness.Env{"SCALEPAD_SANDBOX": "1"}, harness.Client{})
	found := session.OK(t, "scalepad_search", map[string]any{"query": "reassign a Lifecycle Manager action item"})
	const want = "clear[] id update_payload{assigned_user_keys[{email id}] description_json due_at title}"
	if got := gjson.Get(found, `tools.#(name=="scalepad_lm_action_items_update").arguments`).Str; got != want {
		t.Errorf("got %q in %s", got, found)
	}
}
