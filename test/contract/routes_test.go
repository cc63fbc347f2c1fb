package contract_test

import (
	"strings"
	"testing"
)

func TestOnlyUndocumentedOperationsKeepLifecycleManagersOldPath(t *testing.T) {
	t.Parallel()
	old := 0
	for route, operation := range theAPI(t).operations {
		isOld := strings.Contains(route, " /lifecycle-manager/")
		if isOld != strings.HasPrefix(operation.Description, "Unconfirmed: no longer documented") {
			t.Errorf("%s: %q", route, operation.Description)
		}
		if isOld {
			old++
		}
	}
	if old != 6 {
		t.Errorf("%d operations use the old path, want 6", old)
	}
}

// These effects cannot be told from the HTTP method. A wrong one would open a secret or a write to remote agents, or close a read.
func TestEffectsThatTheMethodHides(t *testing.T) {
	t.Parallel()
	for route, want := range map[string]string{
		"GET /app/v1/clients/{client_id}/enrollment-tokens/{token_id}/value": "secret",
		"POST /quoter/v1/distributors":                                       "secret",
		"PATCH /quoter/v1/distributors/{distributor_id}":                     "secret",
		"POST /quoter/v1/quotes/{quote_id}/send":                             "send",
		"POST /app/v1/account-team/member/role/remove":                       "delete",
		"POST /cs/v1/agreements/{agreement_id}/budget/preview":               "read",
		"POST /quoter/v1/product-cloud/pna":                                  "read",
	} {
		if got := theAPI(t).operations[route].Extensions["x-effect"]; got != want {
			t.Errorf("%s has the effect %v, want %s", route, got, want)
		}
	}
}
