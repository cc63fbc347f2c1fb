package gate_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/test/harness"
)

// balancer is a gateway that signs, and takes turns among the replicas whose /readyz last answered 200. It never retries.
type balancer struct {
	replicas [3]replica
	secret   atomic.Value
	turn     atomic.Int64
}

type replica struct {
	server atomic.Pointer[harness.Server]
	ready  atomic.Pointer[url.URL]
	served atomic.Int64
}

func (b *balancer) route(request *httputil.ProxyRequest) {
	request.Out.Header.Set(access.HeaderSignature, access.Sign(config.NewSecret(b.secret.Load().(string)), time.Now()))
	request.Out.Header.Set(access.HeaderAPIKey, "tenant-key")
	first := int(b.turn.Add(1))
	for i := range b.replicas {
		next := &b.replicas[(first+i)%len(b.replicas)]
		if address := next.ready.Load(); address != nil {
			next.served.Add(1)
			request.SetURL(address)
			return
		}
	}
}

func (r *replica) followReadiness(ctx context.Context, t *testing.T) {
	for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		address, _ := url.Parse(r.server.Load().URL)
		if send(t, http.DefaultClient, http.MethodGet, address.String()+"/readyz", "").status != http.StatusOK {
			address = nil
		}
		r.ready.Store(address)
	}
}

// restartEach replaces the replicas in turn, going on once the new one has taken calls.
func (b *balancer) restartEach(t *testing.T, env harness.Env) {
	for i := range b.replicas {
		replica := &b.replicas[i]
		if code := replica.server.Load().Stop(t); code != 0 {
			t.Errorf("replica %d exited with %d", i, code)
		}
		replica.served.Store(0)
		replica.server.Store(harness.StartHTTP(t, env))
		if !harness.Eventually(func() bool { return replica.served.Load() >= 5 }) {
			t.Fatalf("replica %d got no calls", i)
		}
	}
}

func TestRollingRestartAndSecretRotationFailNoCall(t *testing.T) {
	t.Parallel()
	const oldSecret, newSecret = harness.Secret, "c83e5a10d7f94b62a1e09c4d5b7f3286"
	upstream, env := harness.StartSandbox(t, sandbox.Options{Clients: 3, RateLimit: sandbox.Unlimited})
	upstream.Inject(sandbox.Fault{Delay: 200 * time.Millisecond}) // keeps calls in flight
	env = env.With(harness.Env{"AUTH_MODE": "gateway", "MCP_DRAIN_DELAY": "1s", "SCALEPAD_RATE_LIMIT": "100000"})

	var front balancer
	var running sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	defer running.Wait()
	defer stop()
	front.secret.Store(oldSecret)
	for i := range front.replicas {
		replica := &front.replicas[i]
		replica.server.Store(harness.StartHTTP(t, env))
		running.Go(func() { replica.followReadiness(ctx, t) })
		harness.Eventually(func() bool { return replica.ready.Load() != nil })
	}
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: front.route, Transport: &http.Transport{MaxIdleConnsPerHost: 8}})
	t.Cleanup(proxy.Close)

	var calls atomic.Int64
	for _, era := range harness.Eras() {
		session := harness.ConnectTo(t, proxy.URL+"/mcp", harness.Client{Era: era})
		for range 3 {
			running.Go(func() {
				for ; ctx.Err() == nil; calls.Add(1) {
					if got, err := session.Try(t.Context(), read, nil); err != nil || got.Note != fault.OK {
						t.Errorf("a call failed: %v %s", err, got.Text)
						time.Sleep(100 * time.Millisecond)
					}
				}
			})
		}
	}

	front.restartEach(t, env.With(harness.Env{"CONDUIT_S2S_SECRET": newSecret, "CONDUIT_S2S_SECRET_PREVIOUS": oldSecret}))
	front.secret.Store(newSecret)
	front.restartEach(t, env.With(harness.Env{"CONDUIT_S2S_SECRET": newSecret, "MCP_DRAIN_DELAY": "0s"}))
	t.Logf("%d calls", calls.Load())

	stale := headerOf(access.HeaderAPIKey, "tenant-key", access.HeaderSignature, harness.Signature())
	if got := post(t, front.replicas[0].server.Load(), stale, callMessage(read, "{}")); got.status != http.StatusUnauthorized {
		t.Errorf("the old secret still works: %+v", got)
	}
}

func TestSIGTERMFinishesTheCallInFlight(t *testing.T) {
	t.Parallel()
	upstream, env := harness.StartSandbox(t, sandbox.Options{Clients: 3})
	upstream.Inject(sandbox.Fault{Delay: time.Second})
	server := harness.StartHTTP(t, env)
	session := server.Connect(t, harness.Client{})
	var running sync.WaitGroup
	running.Go(func() {
		if got, err := session.Try(t.Context(), read, nil); err != nil || got.Note != fault.OK {
			t.Errorf("the call failed: %v %s", err, got.Text)
		}
	})
	harness.Eventually(func() bool { return upstream.RequestCount() == 1 })
	if code := server.Stop(t); code != 0 {
		t.Errorf("exited with %d", code)
	}
	running.Wait()
	server.Stderr.Line(t, read) // its audit line was not lost
}
