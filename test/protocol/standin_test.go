package protocol_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/test/harness"
)

// standIn is the real tool or prompt that takes the place of one that the conformance suite calls by name.
type standIn struct {
	name      string
	arguments object
	onStdio   bool // it asks the user, which the server never does over HTTP
}

func (f fixture) standIns() map[string]standIn {
	status := standIn{name: "scalepad_status"}
	write := standIn{name: "scalepad_lm_initiatives_create", arguments: f.newInitiative("Conformance")}
	askingWrite := standIn{write.name, write.arguments, true}
	devices := []object{{"name": "devices", "tool": "scalepad_core_hardware_assets_list"}}
	return map[string]standIn{
		"test_simple_text":           status,
		"test_logging_tool":          status,
		"test_error_handling":        {name: "scalepad_core_clients_get", arguments: object{"id": "no-such-client"}},
		"test_embedded_resource":     {name: "scalepad_lm_budget_forecast_pdf_get", arguments: object{"client_id": f.client().ID}},
		"test_tool_with_progress":    {name: "scalepad_query", arguments: object{"sources": devices, "sql": "SELECT count(*) FROM devices", "refresh": true}},
		"test_streaming_elicitation": write,
		"test_simple_prompt":         {name: "renewals"},
		"test_prompt_with_arguments": {name: "quarterly_review", arguments: object{"client": "testValue1 testValue2"}},

		"test_input_required_result_elicitation":    askingWrite,
		"test_input_required_result_request_state":  askingWrite,
		"test_input_required_result_tampered_state": askingWrite,
	}
}

// startRenamer puts a relay before the server, and returns its endpoint. It swaps the suite's names
// for their stand-ins in requests, and leaves everything else, and every answer, as it is.
func (f fixture) startRenamer(t *testing.T, server *harness.Server) string {
	target, err := url.Parse(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	overHTTP := httputil.NewSingleHostReverseProxy(target) // keeps the Host header, which one scenario forges
	overStdio, oneAtATime := f.converse(t, harness.Era2026), sync.Mutex{}
	standIns := f.standIns()

	relay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		chosen, found := standIns[gjson.GetBytes(body, "params.name").Str+gjson.GetBytes(body, "params.ref.name").Str]
		if found {
			body = chosen.rewrite(body, r.Header)
		}
		if chosen.onStdio {
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, overStdio(string(body)).Raw)
			return
		}
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		overHTTP.ServeHTTP(w, r)
	}))
	t.Cleanup(relay.Close)
	return relay.URL + "/mcp"
}

func (s standIn) rewrite(body []byte, header http.Header) []byte {
	message := gjson.ParseBytes(body).Value().(object)
	params := message["params"].(object)
	if ref, completing := params["ref"].(object); completing {
		ref["name"], params["argument"].(object)["name"] = s.name, "client"
	} else {
		params["name"], params["arguments"] = s.name, s.arguments
	}
	if header.Get("Mcp-Name") != "" {
		header.Set("Mcp-Name", s.name)
	}
	rewritten, _ := json.Marshal(message) // it came from JSON
	return rewritten
}
