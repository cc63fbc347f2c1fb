package harness

import (
	"testing"

	"scalepad-mcp/internal/sandbox"
)

// StartSandbox serves a sandbox from the test's own process, where its log and faults are at hand,
// and returns the settings that point a run at it, with a key.
func StartSandbox(t testing.TB, options sandbox.Options) (*sandbox.Server, Env) {
	t.Helper()
	upstream, err := sandbox.Start(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(upstream.Close)
	return upstream, Env{"SCALEPAD_BASE_URL": upstream.URL, "QUOTER_BASE_URL": upstream.QuoterURL, "SCALEPAD_API_KEY": sandbox.APIKey}
}
