package config_test

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sethvargo/go-envconfig"

	"scalepad-mcp/internal/config"
)

func TestWeakSigningSecretsAreRefusedEvenInInsecureDev(t *testing.T) {
	for _, secret := range []string{
		signingSecret[:config.MinSecretBytes-1], "changeme", "CHANGE_ME_BEFORE_DEPLOYING", "your-s2s-secret", "Your-S2S-Secret-Goes-Here",
		"replace-with-a-real-secret", "REPLACE_WITH_A_REAL_SECRET", "${CONDUIT_S2S_SECRET}", "${CONDUIT_S2S_SECRET:-}", "{{ .Values.signing }}",
		"$(openssl rand -hex 32)", "`openssl rand -hex 32`", "<32 random bytes, in hex>", "xxxxxxxxxxxxxxxxxxxxxxxx", "CONDUIT_S2S_SECRET",
		"insert-secret-value-here", "TODO-generate-a-secret", "a-long-random-string", "your-api-key-goes-here", "dev-secret-do-not-use",
		"# ask the platform team for it", signingSecret + "  # production", signingSecret + "\n" + signingSecret,
	} {
		for _, name := range []string{"CONDUIT_S2S_SECRET", "CONDUIT_S2S_SECRET_PREVIOUS"} {
			if name != "CONDUIT_S2S_SECRET" && strings.HasPrefix(secret, "${") {
				continue // optional, so unset
			}
			got := faults(t, overHTTP(env{name: secret, "MCP_ALLOW_INSECURE_DEV": "1"}))
			if reason, named := strings.CutPrefix(got, name+": "); !named || (strings.Contains(reason, secret) && !strings.Contains(secret, "openssl")) {
				t.Errorf("%s=%s: %s", name, secret, got)
			}
		}
	}
}

func TestRandomSigningSecretsAreAccepted(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	for range 200 {
		raw := make([]byte, 32)
		_, _ = random.Read(raw)
		for _, secret := range []string{hex.EncodeToString(raw[:config.MinSecretBytes/2]), base64.StdEncoding.EncodeToString(raw)} {
			load(t, overHTTP(env{"CONDUIT_S2S_SECRET": secret}))
		}
	}
}

func TestHTTPNeedsASecretUnlessInsecureDevIsExactlyOne(t *testing.T) {
	for _, settings := range []env{
		{}, {"AUTH_MODE": "gateway"}, {"MCP_ALLOW_INSECURE_DEV": "true"}, {"MCP_ALLOW_INSECURE_DEV": "01"}, {"MCP_ALLOW_INSECURE_DEV": "0"},
		{"MCP_ALLOW_INSECURE_DEV": "1", "CONDUIT_S2S_SECRET_PREVIOUS": signingSecret},
		{"MCP_ALLOW_INSECURE_DEV": "1", "CONDUIT_S2S_SECRET_FILE": fileWith(t, "")},
	} {
		settings["CONDUIT_S2S_SECRET"] = ""
		if got := faults(t, overHTTP(settings)); !strings.HasPrefix(got, "CONDUIT_S2S_SECRET") {
			t.Errorf("%v: %s", settings, got)
		}
	}
}

func TestStdioReadsNoSecretOfHTTP(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent")
	for _, name := range []string{"CONDUIT_S2S_SECRET_FILE", "CONDUIT_S2S_SECRET_PREVIOUS_FILE", "MCP_OAUTH_CLIENT_SECRET_FILE"} {
		load(t, env{name: absent})
		if got := faults(t, env{name: absent, "MCP_TRANSPORT": "HTTP"}); !strings.Contains(got, name+": the file cannot be read") {
			t.Errorf("%s over HTTP: %s", name, got)
		}
	}
}

func TestListeners(t *testing.T) {
	oauth := env{"AUTH_MODE": "oauth", "MCP_OAUTH_ISSUER": "https://id.test", "MCP_OAUTH_RESOURCE": "https://mcp.test/mcp", "CONDUIT_S2S_SECRET": ""}
	for _, c := range []struct {
		name     string
		settings env
		want     string
	}{
		{"insecure dev", env{"CONDUIT_S2S_SECRET": "", "MCP_ALLOW_INSECURE_DEV": "1", "MCP_METRICS_ADDR": ":9"}, "127.0.0.1:8080 127.0.0.1:9 open=true"},
		{"insecure dev, no metrics", env{"CONDUIT_S2S_SECRET": "", "MCP_ALLOW_INSECURE_DEV": "1", "MCP_METRICS_ADDR": "off"}, "127.0.0.1:8080  open=true"},
		{"a real secret is enforced", env{"MCP_ALLOW_INSECURE_DEV": "1", "MCP_METRICS_ADDR": ":9"}, "0.0.0.0:8080 :9 open=false"},
		{"and so is one in a file", env{"MCP_ALLOW_INSECURE_DEV": "1", "CONDUIT_S2S_SECRET": "", "CONDUIT_S2S_SECRET_FILE": fileWith(t, signingSecret)}, "0.0.0.0:8080 127.0.0.1:9464 open=false"},
		{"oauth needs no secret", oauth, "0.0.0.0:8080 127.0.0.1:9464 open=false"},
	} {
		c.settings["MCP_HTTP_HOST"] = "0.0.0.0"
		cfg := load(t, overHTTP(c.settings))
		if got := fmt.Sprintf("%s %s open=%t", cfg.HTTP.Addr, cfg.MetricsAddr, cfg.HTTP.IsOpen()); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
		if alone, err := config.LoadAddress(t.Context(), envconfig.MapLookuper(overHTTP(c.settings))); err != nil || alone != cfg.HTTP.Addr {
			t.Errorf("%s: the address alone is %s, %v", c.name, alone, err)
		}
	}
}

func TestSecretCannotBePrinted(t *testing.T) {
	secret := config.NewSecret("hunter2")
	holder := struct {
		Exported   config.Secret
		unexported config.Secret
	}{secret, secret}
	var out bytes.Buffer
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%x", "%d"} {
		fmt.Fprintf(&out, verb+verb+verb, secret, &secret, holder)
	}
	slog.New(slog.NewJSONHandler(&out, nil)).Info("", "secret", secret, "holder", holder)
	slog.New(slog.NewTextHandler(&out, nil)).Info("", "secret", secret, "holder", holder)
	if err := json.NewEncoder(&out).Encode(holder); err != nil {
		t.Fatal(err)
	}
	if text := out.String(); strings.Contains(text, "hunter2") || strings.Contains(text, hex.EncodeToString([]byte("hunter2"))) {
		t.Error(text)
	}
	if secret.Reveal() != "hunter2" || secret != config.NewSecret(strings.ToLower("HUNTER2")) || config.NewSecret("").IsSet() {
		t.Error("a Secret must keep its text, and compare by it")
	}
}

// FuzzLoad gives every variable that has a parser the same text. Whatever it is, an open server stays on loopback.
func FuzzLoad(f *testing.F) {
	names := []string{
		"SCALEPAD_API_KEY", "CONDUIT_S2S_SECRET", "MCP_HTTP_HOST", "MCP_HTTP_PORT", "MCP_METRICS_ADDR", "MCP_ALLOWED_ORIGINS",
		"MCP_DOMAINS", "MCP_CALL_TIMEOUT", "MCP_REDIS_URL", "SCALEPAD_BASE_URL", "MCP_READ_ONLY",
	}
	for i := range names {
		for _, seed := range []string{"", `"`, "''", "${", "0.0.0.0", "[::]:1", "http://[", "\xff", "https://{region}.a.test/b"} {
			f.Add(uint8(i), seed)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		settings := env{"MCP_TRANSPORT": "http", "MCP_ALLOW_INSECURE_DEV": "1", names[int(which)%len(names)]: text}
		cfg, err := config.Load(t.Context(), envconfig.MapLookuper(settings))
		if err != nil || !cfg.HTTP.IsOpen() {
			return
		}
		for _, address := range []string{cfg.HTTP.Addr, cfg.MetricsAddr} {
			if host, _, _ := net.SplitHostPort(address); address != "" && host != "127.0.0.1" {
				t.Errorf("%v listens on %s", settings, address)
			}
		}
	})
}
