package resilience_test

import (
	"net/http"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/test/harness"
)

const createSupplier = "scalepad_quoter_suppliers_create"

type object = map[string]any

func TestAWriteIsCarriedOutOnce(t *testing.T) {
	t.Parallel()
	upstream, env := harness.StartSandbox(t, smallMSP())
	session := harness.StartStdio(t, env, harness.Client{})
	session.OK(t, listClients, nil) // leaves a connection to reuse

	for name, tc := range map[string]struct {
		fault sandbox.Fault
		want  fault.Kind
		sent  int
	}{
		"502":     {sandbox.Fault{Status: http.StatusBadGateway, Applied: true}, fault.OutcomeUnknown, 1},
		"dropped": {sandbox.Fault{Drop: true}, fault.OutcomeUnknown, 1},
		"cut off": {sandbox.Fault{CutOff: true}, fault.OutcomeUnknown, 1},
		"429":     {sandbox.Fault{Status: http.StatusTooManyRequests}, fault.OK, 2},
	} {
		upstream.ResetRequests()
		tc.fault.Times = 1
		upstream.Inject(tc.fault)
		result := session.Call(t, createSupplier, object{"name": name})
		if sent := upstream.RequestCount(); result.Note != tc.want || sent != tc.sent {
			t.Errorf("%s: %d requests gave %s; want %d and %s", name, sent, result.Text, tc.sent, tc.want)
		}
		listed := session.OK(t, "scalepad_quoter_suppliers_list", object{"filter": object{"name": name}})
		if gjson.Get(listed, "data.#").Int() != 1 {
			t.Errorf("%s: want one supplier, got %s", name, listed)
		}
	}
}
