package gate_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/test/harness"
)

// deployment is the server in oauth mode behind an ingress, with oidc-provider as its issuer.
type deployment struct {
	issuer    *exec.Cmd
	issuerURL string
	resource  string
	env       harness.Env
	server    *harness.Server
	upstream  *sandbox.Server
}

func deploy(t *testing.T, format string) *deployment {
	d := &deployment{issuer: harness.Node(t, "issuer.ts", format)}
	output := &harness.Output{}
	d.issuer.Stdout, d.issuer.Stderr = output, output
	if err := d.issuer.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = d.issuer.Wait() })
	d.issuerURL = strings.Fields(output.Line(t, "issuer http"))[1]

	ingress := httptest.NewUnstartedServer(nil)
	d.resource = "http://" + ingress.Listener.Addr().String() + "/mcp"
	d.upstream, d.env = harness.StartSandbox(t, sandbox.Options{Clients: 3})
	d.env = d.env.With(harness.Env{"AUTH_MODE": "oauth", "CONDUIT_S2S_SECRET": "", "MCP_OAUTH_ISSUER": d.issuerURL, "MCP_OAUTH_RESOURCE": d.resource})
	if format == "opaque" {
		d.env = d.env.With(harness.Env{"MCP_OAUTH_CLIENT_ID": "resource-server", "MCP_OAUTH_CLIENT_SECRET": "resource-server-password"})
	}
	d.server = harness.StartHTTP(t, d.env)
	target, _ := url.Parse(d.server.URL)
	ingress.Config.Handler = httputil.NewSingleHostReverseProxy(target)
	ingress.Start()
	t.Cleanup(ingress.Close)
	return d
}

func (d *deployment) ask(t *testing.T, client, path string, form url.Values) string {
	t.Helper()
	response, err := http.PostForm(strings.Replace(d.issuerURL, "://", "://"+client+":"+client+"-password@", 1)+path, form)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %v %s", path, err, answer)
	}
	return string(answer)
}

func (d *deployment) token(t *testing.T, client, resource, scope string) string {
	t.Helper()
	return gjson.Get(d.ask(t, client, "/token", url.Values{"grant_type": {"client_credentials"}, "resource": {resource}, "scope": {scope}}), "access_token").Str
}

func bearer(token string) http.Header { return headerOf("Authorization", "Bearer "+token) }

func (d *deployment) expectInvalid(t *testing.T, name, token string) {
	t.Helper()
	got := post(t, d.server, bearer(token), callMessage(read, "{}"))
	if challenge := got.header.Get("WWW-Authenticate"); got.status != http.StatusUnauthorized || !strings.Contains(challenge, `error="invalid_token"`) {
		t.Errorf("%s: %+v", name, got)
	}
}

func TestOAuthWithARealIssuer(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"jwt", "opaque"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			d := deploy(t, format)
			t.Run("the official client signs in and reads", d.signsIn)
			t.Run("bad tokens", func(t *testing.T) { d.refusesBadTokens(t, format) })
			t.Run("scopes", d.enforcesScopes)
			t.Run("a signing secret is enforced if set", d.enforcesSignature)
			t.Run("issuer down", func(t *testing.T) { d.failsClosed(t, format) })
		})
	}
}

func (d *deployment) signsIn(t *testing.T) {
	var stderr strings.Builder
	client := harness.Node(t, "signin.ts", d.resource)
	client.Stderr = &stderr
	output, err := client.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	token, text := gjson.GetBytes(output, "token").Str, gjson.GetBytes(output, "result.content.0.text").Str
	if gjson.Get(text, "data.#").Int() != 2 {
		t.Errorf("want two clients, got %s", output)
	}
	if audit := d.server.Stderr.Line(t, read); !strings.Contains(audit, `"ann"`) {
		t.Errorf("the audit line does not say who called: %s", audit)
	}
	if strings.Contains(fmt.Sprint(d.upstream.Requests(), d.server.Stderr), token) {
		t.Error("the token went upstream or into the log")
	}
}

func (d *deployment) refusesBadTokens(t *testing.T, format string) {
	shortLived, good := d.token(t, "short-lived", d.resource, "mcp:read"), d.token(t, "job", d.resource, "mcp:read")
	d.server.Connect(t, harness.Client{Header: bearer(good)}).OK(t, read, nil)
	d.upstream.ResetRequests()

	d.expectInvalid(t, "another audience", d.token(t, "job", "https://other.test/mcp", "mcp:read"))
	encode := base64.RawURLEncoding.EncodeToString
	claims := fmt.Appendf(nil, `{"iss":%q,"aud":%q,"exp":4102444800,"scope":"mcp:read"}`, d.issuerURL, d.resource)
	d.expectInvalid(t, "unsigned", encode([]byte(`{"alg":"none"}`))+"."+encode(claims)+".")
	if format == "opaque" {
		d.ask(t, "job", "/token/revocation", url.Values{"token": {good}})
		d.expectInvalid(t, "revoked", good)
	}
	harness.Eventually(func() bool {
		return post(t, d.server, bearer(shortLived), callMessage("scalepad_status", "{}")).status != http.StatusOK
	})
	d.expectInvalid(t, "expired", shortLived)
	if count := d.upstream.RequestCount(); count != 0 {
		t.Errorf("%d requests went upstream", count)
	}
}

func (d *deployment) enforcesScopes(t *testing.T) {
	d.upstream.ResetRequests()
	everything := d.token(t, "job", d.resource, allScopes)
	for _, c := range []struct {
		name, tool string
		header     http.Header
	}{
		{"no scope", read, bearer(d.token(t, "job", d.resource, ""))},
		{"mcp:write", write, bearer(everything)},
		{"narrowed by a gateway", read, headerOf("Authorization", "Bearer "+everything, access.HeaderScopes, "")},
		{"not widened by a gateway", read, headerOf("Authorization", "Bearer "+d.token(t, "job", d.resource, "mcp:write"), access.HeaderScopes, "mcp:read")},
	} {
		if got := d.server.Connect(t, harness.Client{Header: c.header}).Call(t, c.tool, nil); got.Note != fault.Scope {
			t.Errorf("%s: %s", c.name, got.Text)
		}
	}
	if count := d.upstream.RequestCount(); count != 0 {
		t.Errorf("%d requests went upstream", count)
	}
}

func (d *deployment) enforcesSignature(t *testing.T) {
	server := harness.StartHTTP(t, d.env.With(harness.Env{"CONDUIT_S2S_SECRET": harness.Secret}))
	header := bearer(d.token(t, "job", d.resource, "mcp:read"))
	server.Connect(t, harness.Client{Header: header}).OK(t, read, nil)
	header.Set(access.HeaderSignature, "")
	for name, header := range map[string]http.Header{"a token alone": header, "a signature alone": nil} {
		if got := post(t, server, header, callMessage(read, "{}")); got.status != http.StatusUnauthorized {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func (d *deployment) failsClosed(t *testing.T, format string) {
	header := bearer(d.token(t, "job", d.resource, "mcp:read"))
	_ = d.issuer.Process.Kill()
	_ = d.issuer.Wait()
	// A running server still holds the keys that check a JWT. A new one holds none.
	running := map[string]int{"jwt": http.StatusOK, "opaque": http.StatusServiceUnavailable}[format]
	for server, want := range map[*harness.Server]int{d.server: running, harness.StartHTTP(t, d.env): http.StatusServiceUnavailable} {
		if got := post(t, server, header, callMessage(read, "{}")); got.status != want {
			t.Errorf("want %d, got %+v", want, got)
		}
	}
}
