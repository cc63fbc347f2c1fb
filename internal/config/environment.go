package config

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/sethvargo/go-envconfig"

	"scalepad-mcp/internal/value/text"
)

// environment is every variable as it was written. envconfig stops at the first value that it
// cannot decode, so it only fetches text here, and Load parses it to report all faults together.
type environment struct {
	APIKey             variable `env:"SCALEPAD_API_KEY"`
	Region             variable `env:"SCALEPAD_REGION, default=us"`
	QuoterClientID     variable `env:"QUOTER_CLIENT_ID"`
	QuoterClientSecret variable `env:"QUOTER_CLIENT_SECRET"`

	Transport     variable `env:"MCP_TRANSPORT, default=stdio"`
	MetricsAddr   variable `env:"MCP_METRICS_ADDR"`
	LogLevel      variable `env:"LOG_LEVEL, default=info"`
	AuditLog      variable `env:"MCP_AUDIT_LOG, default=1"`
	TenantMetrics variable `env:"MCP_TENANT_METRICS, default=500"`

	AuthMode             variable `env:"AUTH_MODE, default=env"`
	Secret               variable `env:"CONDUIT_S2S_SECRET"`
	PreviousSecret       variable `env:"CONDUIT_S2S_SECRET_PREVIOUS"`
	AllowInsecureDev     variable `env:"MCP_ALLOW_INSECURE_DEV"`
	Host                 variable `env:"MCP_HTTP_HOST, default=127.0.0.1"`
	Port                 variable `env:"MCP_HTTP_PORT, default=8080"`
	AllowedOrigins       variable `env:"MCP_ALLOWED_ORIGINS"`
	DrainDelay           variable `env:"MCP_DRAIN_DELAY, default=0s"`
	MaxInFlight          variable `env:"MCP_MAX_IN_FLIGHT, default=1024"`
	MaxInFlightPerTenant variable `env:"MCP_MAX_IN_FLIGHT_PER_TENANT, default=256"`

	TokensFile        variable `env:"MCP_TOKENS_FILE"`
	OAuthIssuer       variable `env:"MCP_OAUTH_ISSUER"`
	OAuthResource     variable `env:"MCP_OAUTH_RESOURCE"`
	OAuthAudience     variable `env:"MCP_OAUTH_AUDIENCE"`
	OAuthScope        variable `env:"MCP_OAUTH_SCOPE, default=mcp:read"`
	OAuthClientID     variable `env:"MCP_OAUTH_CLIENT_ID"`
	OAuthClientSecret variable `env:"MCP_OAUTH_CLIENT_SECRET"`

	Surface        variable `env:"MCP_SURFACE, default=flat"`
	Domains        variable `env:"MCP_DOMAINS"`
	ReadOnly       variable `env:"MCP_READ_ONLY"`
	Confirm        variable `env:"MCP_CONFIRM, default=all"`
	MaxResultBytes variable `env:"MCP_MAX_RESULT_BYTES, default=50000"`
	CallTimeout    variable `env:"MCP_CALL_TIMEOUT, default=50s"`
	TimeZone       variable `env:"MCP_TIME_ZONE"`
	FilesDir       variable `env:"MCP_FILES_DIR"`
	SnapshotEvery  variable `env:"MCP_SNAPSHOT_EVERY"`
	StateDir       variable `env:"MCP_STATE_DIR"`

	Sandbox        variable `env:"SCALEPAD_SANDBOX"`
	SandboxLatency variable `env:"SCALEPAD_SANDBOX_LATENCY"`
	BaseURL        variable `env:"SCALEPAD_BASE_URL"`
	QuoterBaseURL  variable `env:"QUOTER_BASE_URL"`
	Timeout        variable `env:"SCALEPAD_TIMEOUT, default=30s"`
	RateLimit      variable `env:"SCALEPAD_RATE_LIMIT, default=50"`
	RedisURL       variable `env:"MCP_REDIS_URL"`
	CacheURL       variable `env:"MCP_CACHE_URL"`
}

// variable is NAME=text, as in os.Environ, so that a fault can name its source. It is empty when unset.
type variable string

func (v variable) isSet() bool { return v != "" }

func (v variable) name() string {
	name, _, _ := strings.Cut(string(v), "=")
	return name
}

func (v variable) text() string {
	_, text, _ := strings.Cut(string(v), "=")
	return text
}

// Pick returns a source that has only the named variables, and only those of them that are not empty.
func Pick(source envconfig.Lookuper, names ...string) envconfig.Lookuper {
	return envconfig.LookuperFunc(func(name string) (string, bool) {
		if !slices.Contains(names, name) {
			return "", false
		}
		text, _ := source.Lookup(name)
		return text, text != ""
	})
}

func (l *loader) readEnvironment(ctx context.Context) error {
	withName := func(_ context.Context, name, _, _, text string) (string, bool, error) {
		return name + "=" + text, false, nil
	}
	return envconfig.ProcessWith(ctx, &envconfig.Config{
		Target:   &l.env,
		Lookuper: envconfig.LookuperFunc(l.lookup),
		Mutators: []envconfig.Mutator{envconfig.MutatorFunc(withName)},
	})
}

// lookup finds a variable's tidied text, in the environment or, for a secret, in the file that NAME_FILE names.
func (l *loader) lookup(name string) (string, bool) {
	text := l.written(name)
	if path := l.written(name + "_FILE"); path != "" && l.takesFile(name) {
		if text != "" {
			l.refuse(name, "is set, and so is %s_FILE: keep one", name)
		} else {
			text = l.readSecretFile(name+"_FILE", path)
		}
	}
	return text, text != ""
}

func (l *loader) written(name string) string {
	text, _ := l.source.Lookup(name)
	text = tidy(text)
	// Desktop clients leave ${…} for a field that the user skipped, so it counts as unset. The signing secret
	// is the exception: its placeholder must be refused, rather than turn signatures off.
	if isUnexpanded(text) && strings.HasSuffix(text, "}") && name != "CONDUIT_S2S_SECRET" {
		return ""
	}
	return text
}

func (l *loader) takesFile(name string) bool {
	switch name {
	case "SCALEPAD_API_KEY", "QUOTER_CLIENT_ID", "QUOTER_CLIENT_SECRET", "MCP_REDIS_URL", "MCP_CACHE_URL":
		return true
	case "CONDUIT_S2S_SECRET", "CONDUIT_S2S_SECRET_PREVIOUS", "MCP_OAUTH_CLIENT_SECRET":
		// stdio uses none of these, so their files need not exist there.
		return strings.EqualFold(l.written("MCP_TRANSPORT"), string(TransportHTTP))
	default:
		return false
	}
}

func (l *loader) readSecretFile(name, path string) string {
	content, err := os.ReadFile(path)
	if err != nil {
		// The path stays out of the message: it may be the secret itself, put in the wrong variable.
		l.refuse(name, "the file cannot be read: %v", errors.Unwrap(err))
	}
	decoded, _ := io.ReadAll(text.NewReader(bytes.NewReader(content))) // what cannot be decoded is replaced, not refused
	return tidy(string(decoded))
}

func isUnexpanded(text string) bool { return strings.HasPrefix(text, "${") }

// tidy drops what editors and env files leave round a value: spaces, line ends, invisible marks and one pair of quotes.
func tidy(text string) string {
	isPadding := func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }
	text = strings.TrimFunc(text, isPadding)
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
		return strings.TrimFunc(text[1:last], isPadding)
	}
	return text
}
