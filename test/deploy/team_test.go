package deploy_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/test/harness"
)

const teamFile = "deploy/team/compose.yaml"

// team runs the stack's programs as Compose resolved them, without a container engine.
// Only addresses and the paths of mounts are changed, to loopback and to folders of the test.
type team struct {
	services map[string]service
	dir      string
	// acme stands in for the certificate authority. Its own certificate, for example.com, also serves as the owner's.
	acme         *httptest.Server
	acmeRequests atomic.Int32
}

func newTeam(t *testing.T, dotEnv string) *team {
	t.Helper()
	s := &team{dir: t.TempDir()}
	s.acme = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		s.acmeRequests.Add(1)
		w.WriteHeader(http.StatusNotFound)
	}))
	t.Cleanup(s.acme.Close)
	dotEnv = "MCP_HOST=example.com\nMCP_TIME_ZONE=Asia/Tokyo\nSCALEPAD_API_KEY=" + sandbox.APIKey + "\nACME_SERVER=" + s.acme.URL + "\n" + dotEnv
	s.services = services(t, succeed(t, composeConfig(t, teamFile, dotEnv)))

	succeed(t, program(t, s.dir, "mkdir", "tokens", "acme", "certs"))
	key, err := x509.MarshalPKCS8PrivateKey(s.acme.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(s.dir, "certs", "own.key"), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	write(t, filepath.Join(s.dir, "certs", "own.crt"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.acme.Certificate().Raw})))
	write(t, filepath.Join(s.dir, "routes.yaml"), s.mount("proxy", read(t, inRepo(t, "deploy/team/routes.yaml"))))
	return s
}

// mount rewrites the paths that a service sees into those of the test's folder.
func (s *team) mount(name, text string) string {
	var pairs []string
	for _, volume := range s.services[name].Volumes {
		pairs = append(pairs, volume.Target, filepath.Join(s.dir, volume.Source))
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func (s *team) env(t *testing.T, name string) harness.Env {
	env := imageEnv(t).With(s.services[name].Environment)
	folder, file := filepath.Split(env["MCP_TOKENS_FILE"])
	env["MCP_TOKENS_FILE"] = s.mount(name, folder) + file
	env["MCP_STATE_DIR"] = s.mount(name, env["MCP_STATE_DIR"])
	if !strings.HasPrefix(env["MCP_TOKENS_FILE"], s.dir) {
		t.Fatalf("%s does not mount the folder of its tokens file", name)
	}
	return env
}

// token is `docker compose run --rm token`.
func (s *team) token(t *testing.T, args ...string) string {
	t.Helper()
	exit := harness.Run(t, s.env(t, "token"), "", append(s.services["token"].Entrypoint[1:], args...)...)
	equal(t, "token "+args[0]+": "+exit.Stderr, exit.Code, 0)
	return strings.TrimSpace(exit.Stdout)
}

// startProxy returns the address at which Traefik listens.
func (s *team) startProxy(t *testing.T, upstream string) (string, *harness.Output) {
	t.Helper()
	proxy, address := s.services["proxy"], "127.0.0.1:"+freePort(t)
	flags := strings.Join(proxy.Command, "\n")
	for _, needed := range []string{"checkNewVersion=false", "sendAnonymousUsage=false", "caServer=" + s.acme.URL, fmt.Sprint("=:", proxy.Ports[0].Target)} {
		if !strings.Contains(flags, needed) {
			t.Fatalf("without %s, Traefik would not keep to loopback", needed)
		}
	}
	flags = strings.Replace(flags, fmt.Sprint("=:", proxy.Ports[0].Target), "="+address, 1)
	command := program(t, s.dir, "traefik", strings.Split(s.mount("proxy", flags), "\n")...)
	command.Env = proxy.Environment.With(harness.Env{"UPSTREAM": upstream, "LEGO_CA_CERTIFICATES": filepath.Join(s.dir, "certs", "own.crt")}).Environ(t)
	return address, background(t, command)
}

// client reaches the proxy under the stack's host name, and checks its certificate.
func (s *team) client(t *testing.T, address, token string) *http.Client {
	authorities := x509.NewCertPool()
	authorities.AddCert(s.acme.Certificate())
	transport := &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: authorities}, ForceAttemptHTTP2: true,
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, address)
		},
	}
	t.Cleanup(transport.CloseIdleConnections)
	return &http.Client{Transport: access.Signer{Header: http.Header{"Authorization": {"Bearer " + token}}, Next: transport}}
}

func status(client *http.Client, url string) int {
	response, err := client.Get(url)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestTeamStack(t *testing.T) {
	t.Parallel()
	stack := newTeam(t, "OWN_CERTIFICATE=own")
	upstream, env := harness.StartSandbox(t, sandbox.Options{Clients: 3})
	server := harness.StartHTTP(t, stack.env(t, "scalepad-mcp").With(harness.Env{
		"SCALEPAD_BASE_URL": env["SCALEPAD_BASE_URL"], "MCP_HTTP_HOST": "127.0.0.1", "MCP_METRICS_ADDR": "off", "CONDUIT_S2S_SECRET": "", "LOG_LEVEL": "info",
	}))
	address, log := stack.startProxy(t, server.URL)

	for _, era := range harness.Eras() {
		client := stack.client(t, address, stack.token(t, "add", "alice"))
		if !harness.Eventually(func() bool { return status(client, "https://example.com/readyz") == http.StatusOK }) {
			t.Fatalf("the server is not ready through the proxy:\n%s\n%s", log, server.Stderr)
		}
		transport := &mcp.StreamableClientTransport{Endpoint: "https://example.com/mcp", HTTPClient: client, MaxRetries: -1}
		connection, err := mcp.NewClient(&mcp.Implementation{Name: "colleague", Version: "1"}, nil).
			Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: string(era)})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = connection.Close() })
		session, list := harness.Session{ClientSession: connection}, `{"tool": "scalepad_core_clients_list"}`

		equal(t, "a read has clients", strings.Contains(session.OK(t, "scalepad_read", list), "total_count"), true)
		upstream.ResetRequests()
		equal(t, "a write", session.Call(t, "scalepad_lm_notes_delete", `{"id": "1"}`).Note, fault.Scope)
		stack.token(t, "revoke", "alice")
		if _, err := session.Try(t.Context(), "scalepad_read", list); err == nil || !strings.Contains(err.Error(), "Unauthorized") {
			t.Errorf("after the revoke, want Unauthorized, got %v", err)
		}
		equal(t, "requests to ScalePad for the write and the revoked token", len(upstream.Requests()), 0)
	}
	equal(t, "requests for a certificate", stack.acmeRequests.Load(), 0)
}

func TestTeamStackAsksForACertificateByDefault(t *testing.T) {
	t.Parallel()
	stack := newTeam(t, "")
	_, log := stack.startProxy(t, stack.acme.URL)
	if !harness.Eventually(func() bool { return stack.acmeRequests.Load() > 0 }) {
		t.Errorf("Traefik did not ask the authority:\n%s", log)
	}
}

func TestTeamStackSettings(t *testing.T) {
	t.Parallel()
	filledIn := read(t, inRepo(t, "deploy/team/.env.example")) + "MCP_HOST=example.com\nSCALEPAD_API_KEY=key\nMCP_TIME_ZONE=UTC\n"
	for _, name := range []string{"MCP_HOST", "SCALEPAD_API_KEY", "MCP_TIME_ZONE"} {
		refuse(t, composeConfig(t, teamFile, filledIn+name+"="), "required variable "+name)
	}
	equal(t, "the log without systemd", newTeam(t, "LOG_DRIVER=local").services["scalepad-mcp"].Logging.Driver, "local")

	all := newTeam(t, "MCP_ALLOW_INSECURE_DEV=1\nMCP_SNAPSHOT_EVERY=24h").services
	server := all["scalepad-mcp"]
	cfg := loadSettings(t, imageEnv(t).With(server.Environment))
	equal(t, "mode", cfg.HTTP.AuthMode, config.AuthToken)
	equal(t, "where the proxy sends requests", all["proxy"].Environment["UPSTREAM"], "http://"+strings.Replace(cfg.HTTP.Addr, "0.0.0.0", "scalepad-mcp", 1))
	equal(t, "everyone's zone", cfg.TimeZone.String(), "Asia/Tokyo")
	equal(t, "a log that outlasts the container", server.Logging.Driver, "journald")
	equal(t, "the server's published ports", len(server.Ports), 0)
	equal(t, "the server cannot change its tokens", server.Volumes[0].ReadOnly, true)
	_, image := readDockerfile(t)
	history := server.Volumes[1]
	equal(t, "the history's volume", fmt.Sprintln(history.Source, history.Target, history.ReadOnly), fmt.Sprintln("state", cfg.StateDir, false))
	equal(t, "the server's user owns that folder", slices.ContainsFunc(image["COPY"], func(arguments string) bool {
		return strings.Contains(arguments, "--chown="+image.only(t, "USER")+" ") && strings.HasSuffix(arguments, " "+cfg.StateDir)
	}), true)
	equal(t, "the schedule", server.Environment["MCP_SNAPSHOT_EVERY"], "24h")
	for name, service := range all {
		equal(t, name+" is confined", service.ReadOnly && strings.Join(service.CapDrop, " ") == "ALL", true)
		equal(t, name+" has the key", service.Environment["SCALEPAD_API_KEY"] != "", name == "scalepad-mcp")
	}
}
