package oauth

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4/jwt"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/config"
)

// ClockSkew is how far ahead of ours the issuer's clock may be. Expiry gets no such allowance.
const ClockSkew = time.Minute

// Grant is what a good token says of its bearer.
type Grant struct {
	Subject string
	Scopes  []string
}

// claims is the content of a JWT, or of an introspection answer.
type claims struct {
	jwt.Claims
	ClientID     string         `json:"client_id"`
	Confirmation map[string]any `json:"cnf"`
	// Each is a string or a list of them, as an audience is.
	Scope jwt.Audience `json:"scope"`
	Scp   jwt.Audience `json:"scp"`   // Entra ID and Okta
	Roles jwt.Audience `json:"roles"` // Entra ID, for a program that acts for no user
}

func (c *claims) grant(settings config.OAuth, now time.Time) (Grant, error) {
	switch {
	case c.Issuer != settings.Issuer:
		return Grant{}, errors.New("the token's issuer is not MCP_OAUTH_ISSUER")
	case !c.Audience.Contains(settings.Audience):
		return Grant{}, errors.New("the token's audience is not this server")
	case c.Expiry != nil && !now.Before(c.Expiry.Time()):
		return Grant{}, errors.New("the token has expired")
	case c.NotBefore != nil && now.Add(ClockSkew).Before(c.NotBefore.Time()):
		return Grant{}, errors.New("the token is not valid yet")
	case len(c.Confirmation) > 0:
		// A sender-constrained token (DPoP or mutual TLS) would lose its protection if it were accepted as a bearer token.
		return Grant{}, errors.New("the token is bound to a key, and this server takes only bearer tokens")
	}
	scopes := c.scopes()
	if slices.Contains(scopes, settings.Scope) {
		scopes = append(scopes, access.ScopeRead)
	}
	return Grant{Subject: cmp.Or(c.Subject, c.ClientID), Scopes: scopes}, nil
}

// scopes reads the first claim that is present, so that a user's roles never widen what the client was granted.
func (c *claims) scopes() []string {
	for _, claim := range []jwt.Audience{c.Scope, c.Scp, c.Roles} {
		if claim != nil {
			return strings.Fields(strings.Join(claim, " "))
		}
	}
	return nil
}
