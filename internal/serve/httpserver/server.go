package httpserver

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/memory"
	"scalepad-mcp/internal/telemetry"
)

// The limits of one connection.
const (
	MaxHeaderBytes = 32 << 10 // room for a token with many groups
	HeaderTimeout  = 10 * time.Second
	RequestTimeout = 30 * time.Second // headers and body
	// idleTimeout is above the usual balancer's, so that the balancer is the one to close a connection.
	idleTimeout = 11 * time.Minute
	// drainMargin is the extra time, after the call timeout, that a call gets to write its answer during shutdown.
	drainMargin = 5 * time.Second
)

// Server is the gate, served with limits on each connection.
type Server struct {
	gate *Gate
	http *http.Server
}

// New returns a server that hands the requests that pass the gate, and fit the budget, to mcp.
func New(cfg *config.Config, tel *telemetry.Telemetry, budget *memory.Budget, mcp http.Handler) *Server {
	gate := NewGate(cfg, tel, mcp)
	gate.mcp = gate.withinBudget(budget, mcp)
	return &Server{gate: gate, http: newHTTPServer(cfg, tel, tel.Middleware(gate))}
}

func newHTTPServer(cfg *config.Config, tel *telemetry.Telemetry, handler http.Handler) *http.Server {
	return &http.Server{
		Handler:           handler,
		MaxHeaderBytes:    MaxHeaderBytes,
		ReadHeaderTimeout: HeaderTimeout,
		ReadTimeout:       RequestTimeout,
		// Frees the in-flight slot of a client that never reads its answer.
		WriteTimeout: writeTimeout(cfg),
		IdleTimeout:  idleTimeout,
		ErrorLog:     slog.NewLogLogger(tel.Logger().Handler(), slog.LevelWarn),
	}
}

func writeTimeout(cfg *config.Config) time.Duration {
	return RequestTimeout + cfg.CallTimeout + RequestTimeout
}

// Serve answers on the listener until ctx ends, then drains, and returns nil once the calls in flight have finished.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	failed := make(chan error, 1)
	go func() { failed <- s.http.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		s.drain(context.WithoutCancel(ctx))
		return nil
	}
}

// drain fails readiness, keeps serving while balancers notice, and then lets the calls in flight finish.
func (s *Server) drain(ctx context.Context) {
	cfg, log := s.gate.cfg, s.gate.tel.Logger()
	s.gate.draining.Store(true)
	log.Info("draining", "delay", cfg.HTTP.DrainDelay.String())
	time.Sleep(cfg.HTTP.DrainDelay)

	ctx, cancel := context.WithTimeout(ctx, cfg.CallTimeout+drainMargin)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		log.Warn("cutting off the connections that did not finish in time")
		_ = s.http.Close()
	}
}

// ServeMetrics answers GET /metrics on a listener of its own, in the background, until stop is called.
func ServeMetrics(cfg *config.Config, tel *telemetry.Telemetry, listener net.Listener) (stop func()) {
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", tel.MetricsHandler())
	server := newHTTPServer(cfg, tel, routes)
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			tel.Logger().Error("the metrics listener failed", "cause", err)
		}
	}()
	return func() { _ = server.Close() }
}
