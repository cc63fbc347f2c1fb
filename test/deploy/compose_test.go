package deploy_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"scalepad-mcp/internal/config"
	"scalepad-mcp/test/harness"
)

// projectEnv is the .env of a developer who also runs the server on stdio.
const projectEnv = `SCALEPAD_API_KEY=private-key
QUOTER_CLIENT_ID=private-id
QUOTER_CLIENT_SECRET=private-secret
MCP_ALLOW_INSECURE_DEV=1
AUTH_MODE=env
`

type service struct {
	Image       string
	Entrypoint  []string
	Command     []string
	Environment harness.Env
	ReadOnly    bool     `json:"read_only"`
	CapDrop     []string `json:"cap_drop"`
	Logging     struct{ Driver string }
	Volumes     []struct {
		Type, Source, Target string
		ReadOnly             bool `json:"read_only"`
	}
	Ports []struct {
		Host      string `json:"host_ip"`
		Published string
		Target    int
	}
}

// composeConfig returns `docker-compose config` for a copy of the file that has the given .env beside it.
func composeConfig(t *testing.T, file, dotEnv string) *exec.Cmd {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{file, "deploy/server.yaml"} {
		if err := os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o700); err != nil {
			t.Fatal(err)
		}
		write(t, filepath.Join(dir, name), read(t, inRepo(t, name)))
	}
	dir = filepath.Join(dir, filepath.Dir(file))
	write(t, filepath.Join(dir, ".env"), dotEnv)
	command := program(t, dir, "docker-compose", "--profile=*", "config", "--format=json", "--no-path-resolution")
	command.Env = []string{"HOME=" + dir}
	return command
}

func services(t *testing.T, resolved string) map[string]service {
	t.Helper()
	return decode[struct{ Services map[string]service }](t, resolved).Services
}

func TestComposeNeedsTheSecret(t *testing.T) {
	t.Parallel()
	for _, dotEnv := range []string{"", "CONDUIT_S2S_SECRET=\n", projectEnv, read(t, inRepo(t, ".env.example"))} {
		refuse(t, composeConfig(t, "compose.yaml", dotEnv), "required variable CONDUIT_S2S_SECRET")
	}
}

func TestComposeFilesAreConfined(t *testing.T) {
	t.Parallel()
	secret := "CONDUIT_S2S_SECRET=" + harness.Secret + "\n"
	for _, test := range []struct{ name, file, dotEnv, ports string }{
		{"server", "compose.yaml", secret, "127.0.0.1:8080"},
		{"server beside a key", "compose.yaml", secret + projectEnv, "127.0.0.1:8080"},
		{"demo", "deploy/demo/compose.yaml", "", "127.0.0.1:3000 127.0.0.1:9090"},
		{"demo beside a key", "deploy/demo/compose.yaml", secret + projectEnv, "127.0.0.1:3000 127.0.0.1:9090"},
	} {
		t.Run(test.name, func(t *testing.T) {
			resolved := succeed(t, composeConfig(t, test.file, test.dotEnv))
			if leak := regexp.MustCompile(`private-|INSECURE|env_file`).FindString(resolved); leak != "" {
				t.Errorf("%s reached a container:\n%s", leak, resolved)
			}
			all := services(t, resolved)
			var ports []string
			for name, service := range all {
				equal(t, name+" cap_drop", strings.Join(service.CapDrop, " "), "ALL")
				for _, port := range service.Ports {
					ports = append(ports, port.Host+":"+port.Published)
				}
			}
			slices.Sort(ports)
			equal(t, "published ports", strings.Join(ports, " "), test.ports)
			equal(t, "read_only", all["scalepad-mcp"].ReadOnly, true)
		})
	}
}

func TestComposeSettings(t *testing.T) {
	t.Parallel()
	dotEnv := projectEnv + "CONDUIT_S2S_SECRET=" + harness.Secret + "\nCONDUIT_S2S_SECRET_PREVIOUS=0" + harness.Secret + `
SCALEPAD_RATE_LIMIT=20
MCP_MAX_IN_FLIGHT=64
HTTPS_PROXY=http://proxy.example.com:3128
OTEL_EXPORTER_OTLP_HEADERS=team=platform`
	server := services(t, succeed(t, composeConfig(t, "compose.yaml", dotEnv)))["scalepad-mcp"]
	cfg := loadSettings(t, imageEnv(t).With(server.Environment))
	equal(t, "mode", cfg.HTTP.AuthMode, config.AuthGateway)
	equal(t, "address", cfg.HTTP.Addr, "0.0.0.0:8080")
	equal(t, "signing secrets", len(cfg.HTTP.SigningSecrets), 2)
	equal(t, "tuning", cfg.RateLimit+cfg.HTTP.MaxInFlight, 20+64)
	equal(t, "proxy", server.Environment["HTTPS_PROXY"], "http://proxy.example.com:3128")
	equal(t, "OTLP headers", server.Environment["OTEL_EXPORTER_OTLP_HEADERS"], "team=platform")
}

func TestDemoStack(t *testing.T) {
	t.Parallel()
	all := services(t, succeed(t, composeConfig(t, "deploy/demo/compose.yaml", "")))
	demo := inRepo(t, "deploy/demo")

	t.Run("pins its images and mounts files that exist", func(t *testing.T) {
		for name, service := range all {
			if service.Image != "" && !regexp.MustCompile(`:v?\d+\.\d+\.\d+$`).MatchString(service.Image) {
				t.Errorf("%s: %s is not pinned", name, service.Image)
			}
			for _, volume := range service.Volumes {
				if _, err := os.Stat(filepath.Join(demo, volume.Source)); err != nil {
					t.Errorf("%s: %v", name, err)
				}
			}
		}
	})
	t.Run("gives Prometheus our rules", func(t *testing.T) {
		if report := succeed(t, program(t, demo, "promtool", "check", "config", "prometheus.yaml")); !strings.Contains(report, "rules found") {
			t.Errorf("promtool found no rules:\n%s", report)
		}
	})
	t.Run("runs traffic under the image's environment", func(t *testing.T) {
		server := all["scalepad-mcp"]
		if target := server.Environment["MCP_METRICS_ADDR"]; !strings.Contains(read(t, filepath.Join(demo, "prometheus.yaml")), `"`+target+`"`) {
			t.Errorf("Prometheus does not scrape %q", target)
		}
		port := freePort(t)
		env := imageEnv(t).With(server.Environment).With(harness.Env{
			"MCP_HTTP_PORT": port, "MCP_METRICS_ADDR": "127.0.0.1:0", "LOG_LEVEL": "info",
			"CONDUIT_S2S_SECRET": "", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "",
		})
		running := harness.StartHTTP(t, env, server.Command...)
		running.Stderr.Line(t, `"reason":"bad_signature"`) // which only the traffic causes
		if metrics := running.Metrics(t); !strings.Contains(metrics, "mcp_server_calls_total{") {
			t.Errorf("no calls show in the metrics:\n%s", metrics)
		}
		equal(t, "the health check's exit code", harness.Run(t, env, "", "healthcheck").Code, 0)
	})
}
