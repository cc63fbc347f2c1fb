package scalepad

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"time"

	"scalepad-mcp/internal/scalepad/ratelimit"
)

const (
	maxIdleConnections = 256
	// idleTimeout is below the minute after which load balancers commonly hang up, which could lose a write's answer.
	idleTimeout    = 30 * time.Second
	connectTimeout = 10 * time.Second
	maxHeaderBytes = 64 << 10
)

var errConnectionClosed = errors.New("the connection closed before an answer came")

// newTransport speaks HTTP/1.1 alone, so that no two tenants' requests ever wait on one connection.
// It is used without an http.Client, and so follows no redirect.
func newTransport() *http.Transport {
	return &http.Transport{
		Proxy:                  proxyUnlessReplayed,
		DialContext:            (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout:    connectTimeout,
		MaxIdleConns:           maxIdleConnections,
		MaxIdleConnsPerHost:    maxIdleConnections,
		IdleConnTimeout:        idleTimeout,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
}

// outbound is a request as it is sent to one host: ScalePad's hosted API or standalone Quoter.
type outbound struct {
	*Request
	base       string
	auth       header
	limit      ratelimit.Key
	secrets    secrets
	standalone bool
	// grantsToken marks Quoter's token request. Its answer reaches no caller, and is not redacted because a token may contain the client id.
	grantsToken bool
}

type header struct{ name, value string }

func (o *outbound) url() string {
	query := url.Values{}
	maps.Copy(query, o.Query)
	for _, condition := range o.Filters {
		query.Add("filter["+condition.Field+"]", condition.Hosted())
	}
	if len(query) == 0 {
		return o.base + o.Path
	}
	// Every server reads %20 as a space, but not every server reads + as one.
	return o.base + o.Path + "?" + strings.ReplaceAll(query.Encode(), "+", "%20")
}

func (o *outbound) headers() http.Header {
	accept := jsonMediaType
	if len(o.FileTypes) > 0 {
		accept = strings.Join(o.FileTypes, ", ") + ", " + jsonMediaType + ";q=0.5"
	}
	headers := http.Header{"Accept": {accept}, "User-Agent": {"scalepad-mcp"}}
	if o.auth.name != "" {
		headers[o.auth.name] = []string{o.auth.value} // Set would change the name's letter case
	}
	if len(o.Body) > 0 {
		headers["Content-Type"] = []string{o.ContentType}
	}
	return headers
}

// sendState records how far one request got in the transport. The transport's hooks run on the calling goroutine, so it needs no lock.
type sendState struct {
	started   bool
	connected bool // set for writes only; while it is false, nothing has been sent
}

type sendStateKey struct{}

func (o *outbound) httpRequest(ctx context.Context, state *sendState) (*http.Request, error) {
	ctx = context.WithValue(ctx, sendStateKey{}, state)
	if o.isWrite() {
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
			GetConn: func(string) { state.connected = false },
			GotConn: func(httptrace.GotConnInfo) { state.connected = true },
		})
	}
	req, err := http.NewRequestWithContext(ctx, o.Method, o.url(), bytes.NewReader(o.Body))
	if err != nil {
		return nil, err
	}
	req.Header = o.headers()
	return req, nil
}

// proxyUnlessReplayed stops net/http from sending a GET again by itself when a reused connection drops: that would
// pass the rate limit uncounted, and some GETs are writes. The proxy hook is the only one that runs before each try
// and can refuse it. Other methods are tried again only when not a byte was written, which is safe.
func proxyUnlessReplayed(req *http.Request) (*url.URL, error) {
	state := req.Context().Value(sendStateKey{}).(*sendState)
	if state.started && req.Method == http.MethodGet {
		return nil, errConnectionClosed
	}
	state.started = true
	return http.ProxyFromEnvironment(req)
}
