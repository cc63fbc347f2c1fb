package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sethvargo/go-envconfig"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/dates"
)

// MinResultBytes is the smallest MCP_MAX_RESULT_BYTES: an error and a cursor must always fit.
const MinResultBytes = 2000

// Load reads and checks every setting. Its error has one line for each fault,
// which begins with the variable's name and never holds a secret's value.
func Load(ctx context.Context, source envconfig.Lookuper) (*Config, error) {
	l := &loader{source: source}
	if err := l.readEnvironment(ctx); err != nil {
		return nil, err
	}
	l.loadProcess()
	l.loadTools()
	l.loadUpstream()
	l.loadState()
	l.loadHTTP()
	l.loadCredentials()
	l.loadHistory()
	if len(l.faults) > 0 {
		return nil, errors.Join(l.faults...)
	}
	return &l.cfg, nil
}

type loader struct {
	source envconfig.Lookuper
	env    environment
	cfg    Config
	faults []error
}

func (l *loader) refuse(name, format string, args ...any) {
	l.faults = append(l.faults, fmt.Errorf("%s: %s", name, fmt.Sprintf(format, args...)))
}

func (l *loader) warn(message string) { l.cfg.Warnings = append(l.cfg.Warnings, message) }

// parse returns the variable's value, or the zero value if it is unset or at fault.
func parse[T any](l *loader, v variable, read func(string) (T, error)) T {
	var zero T
	if !v.isSet() {
		return zero
	}
	value, err := read(v.text())
	if err != nil {
		l.refuse(v.name(), "%v", err)
		return zero
	}
	return value
}

func (l *loader) loadProcess() {
	l.cfg.Transport = parse(l, l.env.Transport, oneOf(TransportStdio, TransportHTTP))
	l.cfg.LogLevel = parse(l, l.env.LogLevel, parseLogLevel)
	l.cfg.AuditLog = parse(l, l.env.AuditLog, parseSwitch)
	l.cfg.TenantMetrics = parse(l, l.env.TenantMetrics, atLeast(0))
	l.cfg.MetricsAddr = parse(l, l.env.MetricsAddr, parseListener)
}

func (l *loader) loadTools() {
	env, cfg := &l.env, &l.cfg
	cfg.Surface = parse(l, env.Surface, catalog.ParseSurface)
	cfg.Domains = cmp.Or(parse(l, env.Domains, parseDomains), catalog.AllDomains)
	cfg.ReadOnly = parse(l, env.ReadOnly, parseSwitch)
	cfg.Confirm = parse(l, env.Confirm, oneOf(ConfirmAll, ConfirmDestructive, ConfirmNone))
	cfg.MaxResultBytes = parse(l, env.MaxResultBytes, atLeast(MinResultBytes))
	cfg.CallTimeout = parse(l, env.CallTimeout, parseTimeout)
	cfg.TimeZone = parse(l, env.TimeZone, dates.LoadZone)
	if cfg.Transport == TransportStdio {
		cfg.FilesDir = cmp.Or(parse(l, env.FilesDir, parseFolder), defaultFilesDir())
	}
}

func defaultFilesDir() string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, "scalepad-mcp-files")
}

func (l *loader) loadUpstream() {
	env, cfg := &l.env, &l.cfg
	cfg.Sandbox = parse(l, env.Sandbox, parseSwitch)
	cfg.SandboxLatency = parse(l, env.SandboxLatency, parseLatency)
	cfg.BaseURL = parse(l, env.BaseURL, parseBaseURL)
	cfg.QuoterBaseURL = parse(l, env.QuoterBaseURL, parseBaseURL)
	cfg.Timeout = parse(l, env.Timeout, parseTimeout)
	cfg.RateLimit = parse(l, env.RateLimit, atLeast(1))
	cfg.RedisURL = parse(l, env.RedisURL, parseRedisURL)
	cfg.CacheURL = parse(l, env.CacheURL, parseRedisURL)
	for _, address := range []variable{env.BaseURL, env.QuoterBaseURL} {
		if cfg.Sandbox && address.isSet() {
			l.refuse(address.name(), "is set, and so is SCALEPAD_SANDBOX, which has its own address: keep one")
		}
	}
}

// loadCredentials leaves the operator's credentials out wherever they must not be used, so that nothing can fall back on them.
func (l *loader) loadCredentials() {
	env, cfg := &l.env, &l.cfg
	cfg.Region = parse(l, env.Region, ParseRegion)
	given := env.APIKey.isSet() || env.QuoterClientID.isSet() || env.QuoterClientSecret.isSet()
	switch {
	case cfg.HTTP.AuthMode == AuthGateway:
		if given || cfg.Region != US {
			l.warn("AUTH_MODE=gateway takes the credentials and the region from each request: those in the environment are not used")
		}
	case cfg.Sandbox:
		if given {
			l.warn("SCALEPAD_SANDBOX is on: all data is fictional, and the credentials in the environment are not used")
		}
	default:
		cfg.APIKey = parse(l, env.APIKey, ParseCredential)
		cfg.QuoterClientID = parse(l, env.QuoterClientID, ParseCredential)
		cfg.QuoterClientSecret = parse(l, env.QuoterClientSecret, ParseCredential)
		if env.QuoterClientID.isSet() != env.QuoterClientSecret.isSet() {
			l.refuse("QUOTER_CLIENT_ID and QUOTER_CLIENT_SECRET", "set both or neither")
		}
		if !env.APIKey.isSet() {
			l.warn("SCALEPAD_API_KEY is not set: tools are listed, but calls fail until it is (or try SCALEPAD_SANDBOX=1)")
		}
	}
}
