package scalepad

import (
	"net/http"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
)

// Account names which of a tenant's credentials a request uses.
type Account string

// A tenant has an API key, standalone Quoter's client id and secret, or both.
const (
	Hosted     Account = "hosted"
	Standalone Account = "standalone"
)

// AccountFor returns the credentials that a route is called with.
func AccountFor(creds access.Credentials, domain catalog.Domain, route string) Account {
	if isStandalone(creds, &Request{Domain: domain, Route: route}) {
		return Standalone
	}
	return Hosted
}

// Watcher is a cache of answers. It is told of the events that can make them stale.
type Watcher interface {
	// Wrote is called after each write, whatever its outcome.
	Wrote(access.Credentials, *Request)
	// Refused is called after each 401.
	Refused(access.Credentials, Account)
	// Close ends the watcher's own requests, before the client closes.
	Close()
}

// Watch adds a watcher. Call it before the first request.
func (c *Client) Watch(watcher Watcher) { c.watchers = append(c.watchers, watcher) }

func (c *Client) tellWatchers(creds access.Credentials, req *Request, err error) {
	for _, watcher := range c.watchers {
		if req.isWrite() {
			watcher.Wrote(creds, req)
		}
		if err != nil && fault.From(err).Status == http.StatusUnauthorized {
			watcher.Refused(creds, AccountFor(creds, req.Domain, req.Route))
		}
	}
}
