package contract_test

import (
	"strings"
	"testing"

	"scalepad-mcp/test/harness"
)

const (
	quoterID     = "cid_of_the_contract_tests"
	quoterSecret = "secret-of-the-contract-tests"
	quoterToken  = "token-of-the-contract-tests"

	// Refreshing signs in again too, since only that is known to work.
	tokenRoute = "POST /v1/auth/oauth/authorize"
)

func isTokenTool(name string) bool { return strings.HasPrefix(name, "scalepad_quoter_auth_") }

func TestTheTokenToolsSendTheBoundCredentialsAndShowNoSecret(t *testing.T) {
	t.Parallel()
	want := leaves{"grant_type": {"client_credentials"}, "client_id": {quoterID}, "client_secret": {quoterSecret}}
	for _, name := range []string{"scalepad_quoter_auth_authorize", "scalepad_quoter_auth_refresh"} {
		for _, call := range []struct {
			tool      string
			arguments map[string]any
		}{
			{name, map[string]any{}},
			{name, map[string]any{"grant_type": "client_credentials"}},
			{"scalepad_read", map[string]any{"tool": name}},
		} {
			// Each call gets a new server, which has no token yet.
			rig := startRig(t, harness.Env{"QUOTER_CLIENT_ID": quoterID, "QUOTER_CLIENT_SECRET": quoterSecret})
			request := rig.expect(t, tokenRoute, call.tool, call.arguments, want)
			if request != nil && strings.Contains(request.result, "of-the-contract-tests") {
				t.Errorf("%s shows a secret: %s", name, request.result)
			}
		}
	}
}
