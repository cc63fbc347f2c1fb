package harness

import (
	"encoding/json"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/config"
)

// Secret is the signing secret that StartHTTP sets unless told otherwise.
const Secret = "5f0c1e7a9b3d48c2a6e4f81b7d903c5e"

// Server is the binary serving HTTP.
type Server struct {
	URL        string // http://127.0.0.1:port
	Endpoint   string // URL + "/mcp"
	MetricsURL string // the whole URL of /metrics; empty if that listener is off
	Stdout     *Output
	Stderr     *Output
	Command    *exec.Cmd

	secret    config.Secret
	transport *http.Transport
	exited    chan struct{}
}

// StartHTTP starts the binary on free ports, in env mode with Secret unless env says otherwise, and stops it with the test.
// It learns the ports from the log, so LOG_LEVEL must be info or debug.
func StartHTTP(t testing.TB, env Env, args ...string) *Server {
	t.Helper()
	env = Env{"MCP_TRANSPORT": "http", "MCP_HTTP_PORT": "0", "MCP_METRICS_ADDR": "127.0.0.1:0", "CONDUIT_S2S_SECRET": Secret, "LOG_LEVEL": "info"}.With(env)
	s := &Server{
		Stdout: &Output{}, Stderr: &Output{}, Command: Command(t, env, args...),
		secret:    config.NewSecret(env["CONDUIT_S2S_SECRET"]),
		transport: &http.Transport{MaxIdleConnsPerHost: 256},
		exited:    make(chan struct{}),
	}
	s.Command.Stdout, s.Command.Stderr = s.Stdout, s.Stderr
	if err := s.Command.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = s.Command.Wait()
		close(s.exited)
	}()
	t.Cleanup(func() {
		if code := s.Stop(t); strings.Contains(s.Stderr.String(), "DATA RACE") {
			t.Errorf("the server exited with %d:\n%s", code, s.Stderr)
		}
	})
	s.readAddresses(t)
	return s
}

func (s *Server) readAddresses(t testing.TB) {
	t.Helper()
	var listening struct{ Address, Metrics string }
	Eventually(func() bool { return s.hasExited() || s.Stderr.find(`"listening"`) != "" })
	if err := json.Unmarshal([]byte(s.Stderr.find(`"listening"`)), &listening); err != nil {
		t.Fatalf("the server did not start:\n%s", s.Stderr)
	}
	s.URL = "http://" + listening.Address
	s.Endpoint = s.URL + "/mcp"
	if listening.Metrics != "" {
		s.MetricsURL = "http://" + listening.Metrics + "/metrics"
	}
}

func (s *Server) hasExited() bool {
	select {
	case <-s.exited:
		return true
	default:
		return false
	}
}

// Stop sends SIGTERM, waits for the drain and returns the exit code. It may be called again.
func (s *Server) Stop(t testing.TB) int {
	t.Helper()
	s.transport.CloseIdleConnections()
	if s.Command.Process.Signal(syscall.SIGTERM) != nil {
		_ = s.Command.Process.Kill() // Windows has no such signal
	}
	if !Eventually(s.hasExited) {
		t.Fatalf("the server did not stop:\n%s", s.Stderr)
	}
	return s.Command.ProcessState.ExitCode()
}

// Metrics returns one scrape of /metrics.
func (s *Server) Metrics(t testing.TB) string {
	t.Helper()
	response, err := (&http.Client{Transport: s.transport}).Get(s.MetricsURL)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Client returns an HTTP client that signs each request, if the server has a secret, and adds the header, which may be nil.
func (s *Server) Client(header http.Header) *http.Client {
	return &http.Client{Transport: access.Signer{Secret: s.secret, Header: header, Next: s.transport}}
}

// Tenant returns the header with which a gateway names a tenant.
func Tenant(apiKey string) http.Header {
	header := http.Header{}
	header.Set(access.HeaderAPIKey, apiKey)
	return header
}

// Signature returns a fresh value of X-Gateway-S2S under Secret.
func Signature() string { return access.Sign(config.NewSecret(Secret), time.Now()) }
