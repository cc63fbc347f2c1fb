package contract_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/test/harness"
)

// tool is all that a client can learn of a tool, from the list and from scalepad_describe.
type tool struct {
	Name        string
	InputSchema *jsonSchema

	Method, Path, Effect string
	Filters              []filter
	Sort                 []string
	Columns              []struct{ Name string }
}

func describedParts() []string {
	return []string{"method", "path", "effect", "filters", "sort", "columns"}
}

type filter struct {
	Field, Type       string
	Operators, Values []string
}

func (t *tool) route() string { return t.Method + " " + t.Path }

// rig is the binary on stdio, in front of a recording upstream.
type rig struct {
	*harness.Session
	upstream *upstream
}

func startRig(t *testing.T, env harness.Env) *rig {
	t.Helper()
	upstream, address := startUpstream(t)
	env = harness.Env{
		"SCALEPAD_BASE_URL": address, "SCALEPAD_API_KEY": "a-key-for-the-contract-tests",
		"SCALEPAD_RATE_LIMIT": "100000", "MCP_SURFACE": "full", "LOG_LEVEL": "warn", "MCP_CONFIRM": "none",
	}.With(env)
	return &rig{harness.StartStdio(t, env, harness.Client{}), upstream}
}

// loadTools is shared, since describing every tool costs as much as calling it.
var loadTools struct {
	sync.Once
	byName map[string]*tool
}

// apiTools returns the tools of the full surface that make a request of the caller's, by name.
func apiTools(t *testing.T) map[string]*tool {
	t.Helper()
	loadTools.Do(func() {
		rig, tools := startRig(t, nil), map[string]*tool{}
		for _, listing := range listed(t, "full").Tools {
			tool := decode[*tool](t, listing)
			if !isOwn(tool.Name) && !isTokenTool(tool.Name) {
				if err := json.Unmarshal([]byte(rig.OK(t, "scalepad_describe", map[string]any{"tool": tool.Name, "select": describedParts()})), tool); err != nil {
					t.Fatalf("describing %s: %v", tool.Name, err)
				}
				tools[tool.Name] = tool
			}
		}
		loadTools.byName = tools
	})
	if len(loadTools.byName) == 0 {
		t.Fatal("the tools could not be listed")
	}
	return loadTools.byName
}

func decode[T any](t *testing.T, text []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

// send makes a call that must succeed with one request, which must be valid and for that route.
func (r *rig) send(t *testing.T, route, name string, arguments map[string]any) (*received, error) {
	t.Helper()
	result := r.Call(t, name, arguments)
	requests := r.upstream.take()
	if theAPI(t).operations[route].Extensions["x-effect"] != "read" { // a write reads its record before, and sometimes after
		for _, request := range requests {
			if err := request.validate(); err != nil && request.isRead() {
				return nil, err
			}
		}
		requests = slices.DeleteFunc(requests, (*received).isRead)
	}
	if len(requests) > 1 { // the server may check whether a client's id differs in that product
		requests = slices.DeleteFunc(requests, (*received).listsClients)
	}
	switch {
	case result.Note != fault.OK:
		return nil, errors.New(result.Text)
	case len(requests) != 1:
		return nil, fmt.Errorf("%d requests were sent: %v", len(requests), requests)
	case requests[0].routeName() != route:
		return nil, fmt.Errorf("it reached %s, not %s: %v", requests[0].routeName(), route, requests[0])
	}
	requests[0].result = result.Text
	return requests[0], requests[0].validate()
}

// expect makes a call, and reports it unless its request is valid and carries just the wanted values.
// It returns that request, or nil after a failure.
func (r *rig) expect(t *testing.T, route, name string, arguments map[string]any, want leaves) *received {
	t.Helper()
	request, err := r.send(t, route, name, arguments)
	if err == nil {
		request.sent, err = request.leaves()
	}
	if err == nil {
		err = request.sent.carries(want)
	}
	if err != nil {
		input, _ := json.Marshal(arguments)
		t.Errorf("%s %s\n%v", name, input, err)
		return nil
	}
	return request
}

// expectAsGiven is expect for a tool whose arguments go out unchanged.
func (r *rig) expectAsGiven(t *testing.T, tool *tool, arguments map[string]any) *received {
	t.Helper()
	return r.expect(t, tool.route(), tool.Name, arguments, leavesOf(arguments))
}
