package scalepad

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/maypok86/otter/v2"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/singleflight"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
)

const (
	authorizePath = "/v1/auth/oauth/authorize"
	maxTokens     = 10_000
	// tokenLife is the lifetime that other Quoter clients report. Quoter's answer does not give one.
	tokenLife   = time.Hour
	tokenMargin = time.Minute
)

type token struct {
	value   config.Secret
	expires time.Time
}

// tokenCache holds standalone Quoter's access tokens, under a hash of the credential pair.
type tokenCache struct {
	tokens  *otter.Cache[string, token]
	fetches singleflight.Group
}

func newTokenCache() *tokenCache {
	return &tokenCache{tokens: otter.Must(&otter.Options[string, token]{MaximumSize: maxTokens})}
}

func pairOf(creds access.Credentials) string {
	hash := access.Credentials{QuoterClientID: creds.QuoterClientID, QuoterClientSecret: creds.QuoterClientSecret}.Fingerprint()
	return string(hash[:])
}

func (t *tokenCache) current(pair string) (token, bool) {
	cached, found := t.tokens.GetIfPresent(pair)
	return cached, found && time.Until(cached.expires) > tokenMargin
}

// discard forgets a refused token, unless another call has replaced it already.
func (t *tokenCache) discard(pair string, refused token) {
	t.tokens.ComputeIfPresent(pair, func(cached token) (token, otter.ComputeOp) {
		if cached == refused {
			return cached, otter.InvalidateOp
		}
		return cached, otter.CancelOp
	})
}

// AuthorizeQuoter gets a token for standalone Quoter, and returns its expiry. With fresh set, it does not use the cached one.
func (c *Client) AuthorizeQuoter(ctx context.Context, creds access.Credentials, fresh bool) (expires time.Time, err error) {
	if !creds.QuoterClientID.IsSet() {
		return time.Time{}, fault.New(fault.NotConfigured, "No Quoter client id and secret are set. Quoter's tools use the ScalePad API key, and need no token.").
			Then("For standalone Quoter, set QUOTER_CLIENT_ID and QUOTER_CLIENT_SECRET (X-Quoter-Client-Id and X-Quoter-Client-Secret through a gateway).")
	}
	if fresh {
		c.tokens.tokens.Invalidate(pairOf(creds))
	}
	current, err := c.token(ctx, creds)
	return current.expires, err
}

func (c *Client) token(ctx context.Context, creds access.Credentials) (token, error) {
	pair := pairOf(creds)
	if cached, ok := c.tokens.current(pair); ok {
		return cached, nil
	}
	fetch := c.tokens.fetches.DoChan(pair, func() (any, error) {
		if cached, ok := c.tokens.current(pair); ok {
			return cached, nil // a fetch ended just now
		}
		// Other calls wait for this fetch too, so it does not end with the call that began it.
		fetchCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), maxAttempts*c.timeout)
		defer cancel()
		fetched, err := c.authorize(fetchCtx, creds)
		if err == nil {
			c.tokens.tokens.Set(pair, fetched)
		}
		return fetched, err
	})
	select {
	case result := <-fetch:
		return result.Val.(token), result.Err
	case <-ctx.Done():
		return token{}, fault.From(ctx.Err())
	}
}

// authorize never uses the refresh token: sources disagree on how it is sent, and authorizing again is known to work.
func (c *Client) authorize(ctx context.Context, creds access.Credentials) (token, error) {
	body, err := json.Marshal(map[string]string{
		"grant_type":    "client_credentials",
		"client_id":     creds.QuoterClientID.Reveal(),
		"client_secret": creds.QuoterClientSecret.Reveal(),
	})
	if err != nil {
		return token{}, fault.From(err)
	}
	out := c.toStandalone(creds, &Request{
		Domain: catalog.Quoter, Effect: catalog.Read, // asking twice does no harm
		Method: http.MethodPost, Route: authorizePath, Path: authorizePath, ContentType: jsonMediaType, Body: body,
	}, "")
	out.grantsToken = true
	response, err := c.send(ctx, out)
	if err != nil {
		return token{}, err
	}
	value := gjson.GetBytes(response.Body, "access_token").Str
	if value == "" || !fitsHeader(value) {
		return token{}, fault.New(fault.Upstream, "Quoter's answer holds no usable access token.").Then("Check QUOTER_BASE_URL if it is set, then try again.")
	}
	return token{value: config.NewSecret(value), expires: time.Now().Add(tokenLife)}, nil
}
