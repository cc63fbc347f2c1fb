// Package oauth checks bearer tokens against the one authorization server that the settings name.
package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"golang.org/x/sync/singleflight"

	"scalepad-mcp/internal/config"
)

const (
	// IssuerTimeout bounds each request to the issuer.
	IssuerTimeout = 5 * time.Second
	// KeyLifetime is how long the issuer's metadata and keys are kept, and so how long a withdrawn key is still trusted.
	KeyLifetime = 15 * time.Minute

	// An unauthenticated request can cause a request to the issuer, so the connections to it are limited.
	maxIssuerConnections = 32
	maxAnswerBytes       = 1 << 20
)

// ErrIssuerUnavailable means that a token could not be checked. It may well be valid.
var ErrIssuerUnavailable = errors.New("the issuer is unavailable")

// Verifier checks tokens. It first contacts the issuer when a token arrives, so the server can start while the issuer is down.
type Verifier struct {
	settings config.OAuth
	log      *slog.Logger
	client   *http.Client
	known    atomic.Pointer[issuer]
	fetching singleflight.Group
}

// issuer is what the authorization server's metadata says.
type issuer struct {
	keys             *oidc.RemoteKeySet
	introspectionURL string
	fetched          time.Time
}

// NewVerifier returns a Verifier that logs why the issuer is unavailable, whenever it is.
func NewVerifier(settings config.OAuth, log *slog.Logger) *Verifier {
	return &Verifier{
		settings: settings,
		log:      log,
		client: &http.Client{
			Timeout:       IssuerTimeout,
			Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, MaxConnsPerHost: maxIssuerConnections, MaxIdleConnsPerHost: maxIssuerConnections, IdleConnTimeout: time.Minute},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
}

// Verify returns what the token grants. Its errors are fit to show the caller, and never quote the token.
func (v *Verifier) Verify(ctx context.Context, token string) (Grant, error) {
	server, err := v.issuer(ctx)
	if err != nil {
		return Grant{}, v.unavailable(ctx, err)
	}
	read := v.readSigned
	if v.introspects() {
		read = v.introspect
	}
	said, err := read(ctx, server, token)
	if err != nil {
		return Grant{}, err
	}
	return said.grant(v.settings, time.Now())
}

func (v *Verifier) introspects() bool { return v.settings.ClientID != "" }

func (v *Verifier) unavailable(ctx context.Context, cause error) error {
	if ctx.Err() == nil { // a caller who hung up is no fault of the issuer's
		v.log.ErrorContext(ctx, ErrIssuerUnavailable.Error(), "cause", cause.Error())
	}
	return ErrIssuerUnavailable
}

func (v *Verifier) issuer(ctx context.Context) (*issuer, error) {
	if known := v.known.Load(); known != nil && time.Since(known.fetched) < KeyLifetime {
		return known, nil
	}
	// Others wait on this fetch, so it outlives a caller who hangs up.
	_, err, _ := v.fetching.Do("", func() (any, error) { return nil, v.discover(context.WithoutCancel(ctx)) })
	return v.known.Load(), err
}

func (v *Verifier) discover(ctx context.Context) error {
	metadata, err := auth.GetAuthServerMetadata(ctx, v.settings.Issuer, v.client)
	if err != nil {
		return err
	}
	if metadata == nil {
		return errors.New("MCP_OAUTH_ISSUER publishes no metadata under /.well-known")
	}
	field, needed := "jwks_uri", metadata.JWKSURI
	if v.introspects() {
		field, needed = "introspection_endpoint", metadata.IntrospectionEndpoint
	}
	needed, _, _ = strings.Cut(needed, "?") // some issuers add a query, which ParseSecureURL would refuse
	if _, err := config.ParseSecureURL(needed); err != nil {
		return fmt.Errorf("the issuer's %s %w", field, err)
	}
	keys := oidc.NewRemoteKeySet(oidc.ClientContext(context.Background(), v.client), metadata.JWKSURI)
	v.known.Store(&issuer{keys: keys, introspectionURL: metadata.IntrospectionEndpoint, fetched: time.Now()})
	return nil
}

// readSigned takes a JWT that one of the issuer's public keys has signed.
func (v *Verifier) readSigned(ctx context.Context, server *issuer, token string) (*claims, error) {
	payload, err := server.keys.VerifySignature(ctx, token)
	if cause := errors.Unwrap(err); cause != nil { // only a failure to fetch the keys has a cause
		return nil, v.unavailable(ctx, cause)
	}
	var said claims
	if err != nil || json.Unmarshal(payload, &said) != nil {
		return nil, errors.New("the token is not a JWT that the issuer signed")
	}
	if said.Expiry == nil {
		return nil, errors.New("the token has no expiry")
	}
	return &said, nil
}

// introspect asks the issuer about a token (RFC 7662). No answer is kept, so a revocation holds at once.
func (v *Verifier) introspect(ctx context.Context, server *issuer, token string) (*claims, error) {
	answer := struct {
		Active bool `json:"active"`
		claims
	}{}
	answer.Issuer = v.settings.Issuer // iss is optional in an introspection answer
	if err := v.post(ctx, server.introspectionURL, url.Values{"token": {token}, "token_type_hint": {"access_token"}}, &answer); err != nil {
		return nil, v.unavailable(ctx, err)
	}
	if !answer.Active {
		return nil, errors.New("the token is expired, revoked or unknown")
	}
	return &answer.claims, nil
}

func (v *Verifier) post(ctx context.Context, endpoint string, form url.Values, answer any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.SetBasicAuth(url.QueryEscape(v.settings.ClientID), url.QueryEscape(v.settings.ClientSecret.Reveal()))
	response, err := v.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode == http.StatusBadRequest:
		return nil // how some issuers answer a kind of token that they do not know; the answer stays inactive
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("introspection answered %d; for 401 or 403, check MCP_OAUTH_CLIENT_ID and MCP_OAUTH_CLIENT_SECRET", response.StatusCode)
	case json.NewDecoder(io.LimitReader(response.Body, maxAnswerBytes)).Decode(answer) != nil:
		return errors.New("introspection did not answer with the JSON of RFC 7662")
	}
	return nil
}
