package scalepad

import (
	"context"
	"net/http"
	"time"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/quoter"
	"scalepad-mcp/internal/scalepad/ratelimit"
)

// quoterAllowance is the requests a second that standalone Quoter takes.
const quoterAllowance = 5

func isStandalone(creds access.Credentials, req *Request) bool {
	return req.Domain == catalog.Quoter && creds.QuoterClientID.IsSet() && !quoter.HostedOnly(req.Route)
}

// LacksKey reports whether a caller of standalone Quoter would need an API key too for this request, and has none.
func LacksKey(creds access.Credentials, req *Request) bool {
	return creds.QuoterClientID.IsSet() && !creds.APIKey.IsSet() && !isStandalone(creds, req)
}

func (c *Client) doStandalone(ctx context.Context, creds access.Credentials, req *Request) (*Response, error) {
	translation, err := translate(req)
	if err != nil {
		return nil, err
	}
	if translation.Contact != nil {
		id, err := c.findContact(ctx, creds, translation.Contact, req.Bulk)
		if err != nil {
			return nil, err
		}
		translation.SetContact(id)
	}
	response, err := c.sendWithToken(ctx, creds, translated(req, translation))
	if err != nil {
		return nil, err
	}
	if response.Body, err = translation.Answer(response.Body); err != nil {
		return nil, err
	}
	return response, nil
}

func translate(req *Request) (*quoter.Translation, error) {
	return quoter.Translate(quoter.Request{Method: req.Method, Route: req.Route, Path: req.Path, Query: req.Query, Filters: req.Filters, Body: req.Body})
}

// translated keeps the hosted route, under which telemetry knows the operation.
func translated(hosted *Request, translation *quoter.Translation) *Request {
	req := *hosted
	req.Path, req.Query, req.Body = translation.Path, translation.Query, translation.Body
	req.Filters = nil // they are part of the translated query
	return &req
}

func (c *Client) findContact(ctx context.Context, creds access.Credentials, contact *quoter.Contact, bulk bool) (string, error) {
	lookup := contact.Lookup()
	found, err := c.doStandalone(ctx, creds, &Request{
		Domain: catalog.Quoter, Effect: catalog.Read, Method: lookup.Method, Route: lookup.Route, Path: lookup.Path, Filters: lookup.Filters, Bulk: bulk,
	})
	if err != nil {
		return "", fault.From(err).In("looking up the quote's contact")
	}
	return contact.Pick(found.Body)
}

// sendWithToken retries once with a new token if Quoter answers 401. A 401 means that nothing was done, so this is safe for writes too.
func (c *Client) sendWithToken(ctx context.Context, creds access.Credentials, req *Request) (*Response, error) {
	for renewed := false; ; renewed = true {
		token, err := c.token(ctx, creds)
		if err != nil {
			return nil, err
		}
		response, err := c.send(ctx, c.toStandalone(creds, req, token.value.Reveal()))
		if err == nil || fault.From(err).Status != http.StatusUnauthorized || renewed {
			return response, err
		}
		c.tokens.discard(pairOf(creds), token)
	}
}

func (c *Client) toStandalone(creds access.Credentials, req *Request, token string) *outbound {
	out := &outbound{
		Request:    req,
		base:       c.hosts.quoter,
		limit:      ratelimit.Rule{Allowance: quoterAllowance, Window: time.Second}.Key(pairOf(creds)),
		secrets:    secretsOf(creds),
		standalone: true,
	}
	if token != "" {
		out.auth, out.secrets.token = header{"Authorization", "Bearer " + token}, token
	}
	return out
}
