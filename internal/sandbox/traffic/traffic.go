// Package traffic plays a few fictional tenants against the demo server, so that
// every dashboard panel has something to show.
package traffic

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/sandbox"
)

// Target is a server in gateway mode, and the sandbox behind it.
type Target struct {
	URL     string // of /mcp
	Secret  config.Secret
	Sandbox *sandbox.Server
}

// Run sends traffic until ctx ends. Each agent has one request in flight and pauses
// after each, which bounds the rate. Faults are injected for the agents' own keys only.
func Run(ctx context.Context, target Target) {
	transport := &http.Transport{MaxIdleConnsPerHost: len(agents()) + 1}
	defer transport.CloseIdleConnections()
	var running sync.WaitGroup
	for _, a := range agents() {
		running.Go(func() { a.play(ctx, target, transport) })
	}
	running.Go(func() { sendRefusedRequests(ctx, target, transport) })
	running.Wait()
}

// agent is one tenant's assistant, which has the same conversation again and again.
type agent struct {
	tenant, user string
	program      string        // its name in clientInfo
	version      string        // of the protocol
	think        time.Duration // the average pause after a call
	rest         time.Duration // and after a conversation
	calls        []call
}

type call struct {
	tool, arguments string
	fault           sandbox.Fault // what ScalePad does wrong meanwhile, if it has a status
}

func (a agent) key() string { return "demo-" + a.tenant }

func (a agent) play(ctx context.Context, target Target, transport http.RoundTripper) {
	header := http.Header{}
	header.Set(access.HeaderAPIKey, a.key())
	header.Set(access.HeaderTenant, a.tenant)
	header.Set(access.HeaderUser, a.user)
	signed := &http.Client{Transport: access.Signer{Secret: target.Secret, Header: header, Next: transport}}
	for ctx.Err() == nil {
		a.converse(ctx, &mcp.StreamableClientTransport{Endpoint: target.URL, HTTPClient: signed, DisableStandaloneSSE: true}, target.Sandbox)
		pause(ctx, a.rest)
	}
}

// converse ignores every error: many are intended, and the server's metrics count them all.
func (a agent) converse(ctx context.Context, transport mcp.Transport, box *sandbox.Server) {
	client := mcp.NewClient(&mcp.Implementation{Name: a.program, Version: "1"}, nil)
	session, err := client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: a.version})
	if err != nil {
		return
	}
	defer session.Close()
	_, _ = session.ListTools(ctx, nil)
	for _, c := range a.calls {
		remove := a.disturb(box, c.fault)
		_, _ = session.CallTool(ctx, &mcp.CallToolParams{Name: c.tool, Arguments: json.RawMessage(c.arguments)})
		remove()
		pause(ctx, a.think)
	}
}

// disturb injects the fault or else some latency, as the sandbox answers faster than any real service.
func (a agent) disturb(box *sandbox.Server, fault sandbox.Fault) (remove func()) {
	const least, typical = 10 * time.Millisecond, 20 * time.Millisecond
	fault.Key = a.key()
	if fault.Status == 0 {
		fault.Delay = least + time.Duration(rand.ExpFloat64()*float64(typical))
	}
	return box.Inject(fault)
}

// sendRefusedRequests sends requests that the gate must refuse.
func sendRefusedRequests(ctx context.Context, target Target, transport http.RoundTripper) {
	const between = 4 * time.Second
	for ctx.Err() == nil {
		for _, header := range refusedHeaders(target.Secret, time.Now()) {
			if request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.URL, strings.NewReader("{}")); err == nil {
				request.Header = header
				if response, err := transport.RoundTrip(request); err == nil {
					_ = response.Body.Close()
				}
			}
			pause(ctx, between)
		}
	}
}

func refusedHeaders(secret config.Secret, now time.Time) []http.Header {
	return []http.Header{
		{access.HeaderSignature: {access.Sign(config.NewSecret("another gateway's secret"), now)}},
		{access.HeaderSignature: {access.Sign(secret, now)}}, // and no key
		{access.HeaderSignature: {access.Sign(secret, now.Add(-time.Hour))}},
		{"Origin": {"https://elsewhere.example"}},
		{},
	}
}

// pause waits for half to one and a half times the average, or until ctx ends.
func pause(ctx context.Context, average time.Duration) {
	select {
	case <-time.After(average/2 + rand.N(average)):
	case <-ctx.Done():
	}
}
