package protocol_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/test/harness"
)

func TestInspector(t *testing.T) {
	t.Parallel()
	harness.SkipUnderRace(t, "TestTypeScriptClientsListAndCall sends the same methods, in both eras and on both transports")
	cases := []struct {
		transport, era string
		connect        func(fixture, *testing.T) object
	}{
		{"stdio", "legacy", fixture.overStdio},
		{"stdio", "modern", fixture.overStdio},
		{"http", "legacy", fixture.overHTTP},
		{"http", "modern", fixture.overHTTP},
	}
	for _, c := range cases {
		t.Run(c.transport+"/"+c.era, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.env["MCP_SURFACE"] = "full"
			server := c.connect(f, t)
			server["type"] = c.transport
			inspect := inspector(t, server, c.era)

			// With --strict, the Inspector fails on a schema that some client would reject.
			if count := inspect("--method", "tools/list", "--strict").Get("result.tools.#").Int(); count < 729 {
				t.Errorf("the Inspector saw %d tools", count)
			}
			called := inspect("--method", "tools/call", "--tool-name", "scalepad_core_clients_get", "--tool-arg", "id="+f.client().ID)
			expect(t, called, answer+"name", f.client().Name)
		})
	}
}

// inspector returns a function that runs the MCP Inspector's command line against the server.
func inspector(t *testing.T, server object, era string) func(args ...string) gjson.Result {
	home := t.TempDir()
	settings := filepath.Join(home, "mcp.json")
	encoded, err := json.Marshal(object{"mcpServers": object{"scalepad": server}})
	if err == nil {
		err = os.WriteFile(settings, encoded, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return func(args ...string) gjson.Result {
		common := append(strings.Fields("--cli --server scalepad --format json --stored-auth-only --protocol-era "+era), "--config", settings)
		command := harness.Node(t, "node_modules/.bin/mcp-inspector", append(common, args...)...)
		command.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
		return output(t, command)
	}
}
