package resilience_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/test/harness"
)

// gateway is the binary in gateway mode, and the connections of the gateway in front of it.
type gateway struct {
	*harness.Server
	connections *http.Transport
}

func startGateway(t *testing.T, env harness.Env) gateway {
	g := gateway{harness.StartHTTP(t, env.With(harness.Env{"AUTH_MODE": "gateway"})), &http.Transport{MaxIdleConnsPerHost: 1000}}
	t.Cleanup(g.connections.CloseIdleConnections)
	return g
}

type reply struct {
	status int
	note   fault.Kind
	text   string
}

// callAs posts one call as a gateway would, with no session, so that a thousand tenants cost no more than one.
func (g gateway) callAs(ctx context.Context, key, tool, arguments string) (reply, error) {
	message := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, arguments)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, g.Endpoint, strings.NewReader(message))
	if err != nil {
		return reply{}, err
	}
	request.Header = harness.Tenant(key)
	request.Header.Set("X-Gateway-S2S", harness.Signature())
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	request.Header.Set("Mcp-Protocol-Version", string(harness.Era2025))
	response, err := g.connections.RoundTrip(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)

	result := gjson.GetBytes(body, "result")
	answer := reply{status: response.StatusCode, text: result.Get("content.0.text").Str}
	switch {
	case !result.Exists():
		answer.text = string(body)
	case result.Get("isError").Bool():
		answer.note = fault.Kind(gjson.Get(answer.text, "note").Str)
	default:
		answer.note = fault.OK
	}
	return answer, err
}

func gauge(t *testing.T, scrape, name string) float64 {
	t.Helper()
	match := regexp.MustCompile(`(?m)^` + name + `(?:\{.*\})? (\S+)$`).FindStringSubmatch(scrape)
	if match == nil {
		t.Fatalf("no metric is called %s", name)
	}
	value, _ := strconv.ParseFloat(match[1], 64)
	return value
}
