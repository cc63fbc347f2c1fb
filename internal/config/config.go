// Package config turns the environment into a validated Config.
package config

import (
	"log/slog"
	"time"

	"scalepad-mcp/internal/scalepad/catalog"
)

// Config holds every setting, checked and in its final form. docs/settings.md describes each.
type Config struct {
	// The operator's own credentials. They are empty in gateway mode, and Load drops them for the sandbox.
	APIKey             Secret
	QuoterClientID     Secret
	QuoterClientSecret Secret
	Region             Region

	Transport     Transport
	HTTP          HTTP   // zero on stdio
	MetricsAddr   string // host:port; empty for no listener
	LogLevel      slog.Level
	AuditLog      bool
	TenantMetrics int // how many tenants get metrics of their own

	Surface        catalog.Surface
	Domains        catalog.Domains
	ReadOnly       bool
	Confirm        Confirm
	MaxResultBytes int
	CallTimeout    time.Duration  // a whole call
	TimeZone       *time.Location // nil where the machine's or the account's applies
	FilesDir       string         // absolute; empty over HTTP, and for a user with no home folder
	SnapshotEvery  time.Duration  // zero for no history
	StateDir       string         // absolute, and made when first needed; empty for a user with no home folder

	Sandbox        bool
	SandboxLatency Latency
	BaseURL        string // no trailing slash; may hold RegionMark; empty for ScalePad's hosts
	QuoterBaseURL  string
	Timeout        time.Duration // one attempt
	RateLimit      int           // requests in any 5 s, per key
	RedisURL       Secret
	CacheURL       Secret // used over HTTP only

	// Warnings are settings that work, but perhaps not as meant. They are logged at start-up.
	Warnings []string
}

// HTTP holds the settings of the HTTP transport.
type HTTP struct {
	Addr     string // host:port
	AuthMode AuthMode
	// SigningSecrets holds the current secret, then the previous one. It is empty where no signature is checked.
	SigningSecrets       []Secret
	AllowedOrigins       []string // as browsers send them
	DrainDelay           time.Duration
	MaxInFlight          int
	MaxInFlightPerTenant int
	TokensFile           string // absolute; empty outside token mode
	OAuth                OAuth  // zero in the other modes
}

// SigningSecret returns the current signing secret, which is not set where no signature is checked.
func (h HTTP) SigningSecret() Secret {
	if len(h.SigningSecrets) == 0 {
		return Secret{}
	}
	return h.SigningSecrets[0]
}

// IsOpen reports whether HTTP is served with neither a signature nor a token checked, as MCP_ALLOW_INSECURE_DEV allows.
func (h HTTP) IsOpen() bool {
	return h.Addr != "" && len(h.SigningSecrets) == 0 && !h.AuthMode.ChecksToken()
}

// OAuth holds the settings of oauth mode: the authorization server, and how this server is registered there.
type OAuth struct {
	Issuer   string
	Resource string // the URL at which clients reach /mcp
	Audience string // what a token's aud must hold
	Scope    string // the issuer's own name for mcp:read
	// With these, every token is checked by introspection instead of by its signature.
	ClientID     string
	ClientSecret Secret
}

// RegionMark stands in a base URL for the region that a request resolves to.
const RegionMark = "{region}"
