// Package scalepad sends requests to ScalePad. It picks the host, keeps to the rate limit, and retries where that is safe.
package scalepad

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/memory"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/filter"
	"scalepad-mcp/internal/scalepad/ratelimit"
	"scalepad-mcp/internal/telemetry"
)

// rateWindow is the time over which ScalePad counts a key's requests.
const rateWindow = 5 * time.Second

// Request is one operation, always in the hosted API's dialect.
type Request struct {
	Domain catalog.Domain
	Effect catalog.Effect // anything but a read is sent at most once
	Method string
	Route  string     // the contract's path template
	Path   string     // with ids filled in and escaped
	Query  url.Values // sort, page_size, cursor and the like

	Filters []filter.Condition // those that go into the URL

	ContentType string
	Body        []byte

	FileTypes []string // media types of a file answer; empty where the answer is JSON or nothing
	Bulk      bool     // part of a query or a many-row write: yields to single calls at the rate limit
}

func (r *Request) isWrite() bool { return r.Effect != catalog.Read }

// Response is a successful answer.
type Response struct {
	Status    int
	MediaType string
	FileName  string // as ScalePad suggests it, and so not safe as a path
	Body      []byte // valid, compact JSON or a file's bytes; empty on an empty success
	IsFile    bool
	Took      time.Duration // by the attempt that succeeded
}

// Client serves every tenant, and is safe for concurrent use.
type Client struct {
	hosts     hosts
	timeout   time.Duration
	rule      ratelimit.Rule
	limiter   *ratelimit.Limiter
	transport *http.Transport
	bodies    bodyReader
	tokens    *tokenCache
	memory    *memory.Budget
	watchers  []Watcher
	tel       *telemetry.Telemetry
}

// New returns a client at once: it connects to ScalePad when first used, and to Redis in the background.
func New(cfg *config.Config, tel *telemetry.Telemetry) (*Client, error) {
	hosts, err := newHosts(cfg)
	if err != nil {
		return nil, err
	}
	budget := memory.New(memory.Size(), tel.MemoryRefused)
	tel.WatchMemoryBudget(int64(memory.Size()), func() int64 { inUse, _ := budget.Usage(); return int64(inUse) })
	return &Client{
		hosts:     hosts,
		timeout:   cfg.Timeout,
		rule:      ratelimit.Rule{Allowance: cfg.RateLimit, Window: rateWindow},
		limiter:   newLimiter(cfg.RedisURL, tel),
		transport: newTransport(),
		tokens:    newTokenCache(),
		memory:    budget,
		tel:       tel,
	}, nil
}

// Memory returns the budget that answers are charged to, and that the rest of the process shares.
func (c *Client) Memory() *memory.Budget { return c.memory }

func newLimiter(redisURL config.Secret, tel *telemetry.Telemetry) *ratelimit.Limiter {
	if !redisURL.IsSet() {
		return ratelimit.New()
	}
	return ratelimit.NewShared(redisURL.Reveal(), func(lost error) {
		tel.RateLimitStoreUp(lost == nil)
		if lost != nil {
			tel.Logger().Warn("the shared rate limit is down; this replica keeps to its own share", "cause", lost.Error())
			return
		}
		tel.Logger().Info("the shared rate limit is up")
	})
}

// Close ends the watchers' loads, and lets go of idle connections and of the shared rate limit.
func (c *Client) Close() {
	for _, watcher := range c.watchers {
		watcher.Close()
	}
	c.limiter.Close()
	c.transport.CloseIdleConnections()
}

// Do sends a request and returns ScalePad's answer. Every error is a *fault.Error, and neither holds a credential.
func (c *Client) Do(ctx context.Context, creds access.Credentials, req *Request) (_ *Response, err error) {
	defer func() { c.tellWatchers(creds, req, err) }()
	switch {
	case isStandalone(creds, req):
		return c.doStandalone(ctx, creds, req)
	case addsSectionLines(req):
		return c.addSectionLines(ctx, creds, req)
	default:
		return c.doHosted(ctx, creds, req)
	}
}

func (c *Client) doHosted(ctx context.Context, creds access.Credentials, req *Request) (*Response, error) {
	key := creds.APIKey.Reveal()
	if err := checkKey(key, creds); err != nil {
		return nil, err
	}
	return c.send(ctx, &outbound{
		Request: req,
		base:    c.hosts.hosted(req.Domain, creds.Region),
		auth:    header{keyHeader, key},
		limit:   c.rule.Key(key),
		secrets: secretsOf(creds),
	})
}
