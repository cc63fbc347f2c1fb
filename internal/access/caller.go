// Package access says who is calling, and what they may do.
package access

import (
	"cmp"
	"context"
	"slices"
	"time"

	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
)

// An operation whose effect is a read needs ScopeRead. Every other needs ScopeWrite.
const (
	ScopeRead  = "mcp:read"
	ScopeWrite = "mcp:write"
)

// Caller is the party behind one call. The zero Caller has no rights and no domains.
type Caller struct {
	Credentials Credentials
	Subject     string         // whose token it is, in token and oauth mode
	NamedUser   string         // from X-Gateway-User; it must never choose credentials, rights or a cache
	Zone        *time.Location // the time zone that the request named, if any

	local, reads, writes bool
	domains              catalog.Domains
}

// Local returns the operator who started the process, with every right that the settings allow.
// No other function makes a Caller that can write.
func Local(cfg *config.Config) Caller {
	return Caller{Credentials: Operator(cfg), local: true, reads: true, writes: !cfg.ReadOnly, domains: cfg.Domains}
}

// Remote returns a caller from the network. Of the scopes that it claims, only ScopeRead is ever granted.
func Remote(credentials Credentials, domains catalog.Domains, scopes ...string) Caller {
	return Caller{Credentials: credentials, reads: slices.Contains(scopes, ScopeRead), domains: domains}
}

// Allow returns nil if the caller may run an operation with this effect, and otherwise a fault.Scope error.
func (c Caller) Allow(effect catalog.Effect) error {
	switch {
	case c.writes, c.reads && effect == catalog.Read:
		return nil
	case effect == catalog.Read:
		return fault.New(fault.Scope, "This tool needs the %s scope, and this request's grant is empty.", ScopeRead).
			Then("Have the gateway name %s in X-Gateway-Scopes, or sign in again and ask for that scope.", ScopeRead)
	case c.local:
		return fault.New(fault.Scope, "This tool needs the %s scope, and MCP_READ_ONLY makes this server read-only.", ScopeWrite).
			Then("Nothing was changed. To write, the operator must start the server without MCP_READ_ONLY.")
	default:
		return fault.New(fault.Scope, "This tool needs the %s scope, which is never granted over HTTP: only a server run locally over stdio can write.", ScopeWrite).
			Then("Nothing was changed, and trying again will not help. Tell the user to make the change in ScalePad, or through scalepad-mcp on stdio.")
	}
}

// User identifies one of the people who share a key, so that the rate limit and SQL can be shared fairly among them.
func (c Caller) User() string { return cmp.Or(c.NamedUser, c.Subject) }

// Domains returns the products that the caller may list and call.
func (c Caller) Domains() catalog.Domains { return c.domains }

// Narrow returns the caller with only those of its domains that are also in the given set.
func (c Caller) Narrow(domains catalog.Domains) Caller {
	c.domains &= domains
	return c
}

// IsLocal reports whether the caller is the operator, on stdio or at the command line.
func (c Caller) IsLocal() bool { return c.local }

// Scopes returns the scopes that the caller's rights amount to.
func (c Caller) Scopes() []string {
	scopes := []string{}
	if c.reads {
		scopes = append(scopes, ScopeRead)
	}
	if c.writes {
		scopes = append(scopes, ScopeWrite)
	}
	return scopes
}

type callerKey struct{}

// NewContext returns a context that carries the caller.
func NewContext(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// FromContext returns the context's caller, or the zero Caller if it carries none.
func FromContext(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}
