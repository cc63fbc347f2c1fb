// Package telemetry reports what the server does as traces, metrics and logs.
//
// Nothing that a caller wrote gets through it: every value is a typed constant,
// a number, or a string that is looked up in an allow-list and replaced by
// "_OTHER" when it is not there. Errors are reduced to their fault.Kind and fault.Cause,
// and arguments to a keyed hash. Tenants and users are named by the signed gateway or a verified token.
package telemetry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/contrib/bridges/otelslog"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/metric/noop"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/fault"
)

const (
	serviceName = "scalepad-mcp"

	// FlushTimeout is the longest that a collector can delay the exit.
	FlushTimeout = 3 * time.Second
)

// Options describes the process. The standard OTEL_* variables say where its telemetry goes.
type Options struct {
	Version  string
	OwnTools []OwnTool
	Tables   func() []string // names the declared tables; called once, at the first call
	Prompts  []string

	Log        io.Writer // receives JSON lines; never stdout
	LogLevel   slog.Level
	QueueLog   bool // write Log in the background, dropping lines once LogQueueBytes wait
	NoAudit    bool // leave out the audit line, which LogLevel does not affect
	MaxTenants int  // how many tenants, and how many users, get metrics of their own

	HTTP        bool          // callers come over HTTP, not stdio
	AuthMode    string        // as in AUTH_MODE; empty on stdio
	Secret      config.Secret // keys the hashes, so that replicas agree on them; random when unset
	Sandbox     bool
	InsecureDev bool // HTTP is served with no signature or token checked
}

// Telemetry is safe for concurrent use. Make one per process, and pass it down.
type Telemetry struct {
	log      *slog.Logger
	logQueue logQueue
	tracer   trace.Tracer
	registry prometheus.Gatherer
	metrics  *instruments
	byTenant *tenantMetrics
	series   series
	allowed  func() *allowList
	hasher   *hasher
	audits   bool
	overHTTP bool
	holdsKey bool // the key is the server's own, not each caller's
	flushers []func(context.Context) error

	droppedFromStderr, droppedFromOTLP atomic.Int64
}

// New connects to nothing: exporters dial in the background, once there is something to send.
// It fails only on an OTEL_* value that it cannot honour. Call Shutdown before the process exits.
func New(ctx context.Context, opts Options) (*Telemetry, error) {
	exports, err := readExports(ctx)
	if err != nil {
		return nil, err
	}
	t := newSilent(opts)
	reportExportErrors(t.log) // to stderr alone, since the collector is what failed
	process := describeProcess(ctx, opts.Version)
	tracing, err := exports.tracerProvider(ctx, process)
	if err != nil {
		return nil, fmt.Errorf("setting up traces: %w", err)
	}
	t.tracer = tracing.Tracer(serviceName)
	t.flushers = append(t.flushers, tracing.Shutdown)
	if err := t.exportLogs(ctx, exports, process); err != nil {
		return nil, fmt.Errorf("setting up log export: %w", err)
	}
	if err := t.startMetrics(ctx, exports, process, opts); err != nil {
		return nil, fmt.Errorf("setting up metrics: %w", err)
	}
	return t, nil
}

func (t *Telemetry) exportLogs(ctx context.Context, exports exports, process *resource.Resource) error {
	if !exports.sends(exports.Logs, exports.LogsExporter) {
		return nil
	}
	logging, err := exports.loggerProvider(ctx, process, &t.droppedFromOTLP)
	if err != nil {
		return err
	}
	t.flushers = append(t.flushers, logging.Shutdown)
	handler := t.log.Handler().(logHandler)
	handler.Handler = slog.NewMultiHandler(handler.Handler, otelslog.NewHandler(serviceName, otelslog.WithLoggerProvider(logging)))
	t.log = slog.New(handler)
	return nil
}

func (t *Telemetry) startMetrics(ctx context.Context, exports exports, process *resource.Resource, opts Options) error {
	if exports.metricsOff() {
		return nil
	}
	metering, registry, err := exports.meterProvider(ctx, process, opts.MaxTenants)
	if err != nil {
		return err
	}
	t.flushers = append(t.flushers, metering.Shutdown)
	meter := metering.Meter(serviceName)
	t.registry, t.metrics, t.byTenant = registry, newInstruments(meter), newTenantMetrics(meter, opts.MaxTenants)
	t.metrics.start(ctx, opts)
	t.metrics.observe(t.metrics.droppedLines, t.droppedFromStderr.Load, sinkKey.String("stderr"))
	t.metrics.observe(t.metrics.droppedLines, t.droppedFromOTLP.Load, sinkKey.String("otlp"))
	return nil
}

// Discard returns a Telemetry that reports nothing, for tests. Trace ids still work.
func Discard() *Telemetry { return newSilent(Options{Log: io.Discard}) }

// newSilent returns a Telemetry that only logs. Its spans are never sampled, but have ids.
func newSilent(opts Options) *Telemetry {
	t := &Telemetry{
		tracer:   unsampled().Tracer(serviceName),
		registry: prometheus.NewRegistry(),
		metrics:  newInstruments(noop.Meter{}),
		byTenant: newTenantMetrics(noop.Meter{}, 0),
		allowed:  sync.OnceValue(func() *allowList { return newAllowList(opts) }),
		hasher:   newHasher(opts.Secret),
		audits:   !opts.NoAudit,
		overHTTP: opts.HTTP,
		holdsKey: opts.AuthMode != string(config.AuthGateway),
	}
	out := opts.Log
	if opts.QueueLog {
		t.logQueue.out, t.logQueue.dropped = out, &t.droppedFromStderr
		out = &t.logQueue
	}
	t.log = slog.New(logHandler{slog.NewJSONHandler(out, &slog.HandlerOptions{Level: slog.LevelDebug}), opts.LogLevel})
	return t
}

func unsampled() *sdktrace.TracerProvider {
	return sdktrace.NewTracerProvider(sdktrace.WithSampler(sdktrace.NeverSample()))
}

// Logger is for the server's own events, such as starting and draining; its
// Context methods add the trace id. Give it nothing that came from a caller or
// from ScalePad, the text of such an error included.
func (t *Telemetry) Logger() *slog.Logger { return t.log }

// MetricsHandler serves Prometheus' formats, with exemplars. Mount it at /metrics on a listener of its own.
func (t *Telemetry) MetricsHandler() http.Handler {
	return promhttp.HandlerFor(t.registry, promhttp.HandlerOpts{EnableOpenMetrics: true})
}

// Shutdown sends what is still queued, within FlushTimeout. A collector's
// failure is logged and not returned, as it must not change the exit code.
func (t *Telemetry) Shutdown() {
	ctx, cancel := context.WithTimeout(context.Background(), FlushTimeout)
	defer cancel()
	failures := make([]error, len(t.flushers))
	var flushing sync.WaitGroup
	for i, flush := range t.flushers {
		flushing.Go(func() { failures[i] = flush(ctx) })
	}
	flushing.Wait()
	if err := errors.Join(failures...); err != nil {
		t.log.Warn("some telemetry was not delivered before exit", "error", err)
	}
	t.logQueue.flush()
}

// Panicked reports a recovered panic. Call it in the deferred function, while the stack is still there.
// The panic's value is not logged, because it may quote a caller.
func (t *Telemetry) Panicked(ctx context.Context) {
	t.metrics.panics.Add(ctx, 1)
	t.log.ErrorContext(ctx, "recovered from a panic", "stack", string(debug.Stack()))
}

// Contain runs work. If it panics, the panic is reported and returned as an error.
// Every goroutine that a call starts needs it, since a panic there would end the process.
func (t *Telemetry) Contain(ctx context.Context, work func() error) (err error) {
	defer func() {
		if recover() != nil {
			t.Panicked(ctx)
			err = fault.New(fault.Internal, "The server failed unexpectedly.").
				Then("Give the trace id to the server's operator. If this was a write, read the record before trying again.")
		}
	}()
	return work()
}

// TraceID returns the id that the audit line carries, whether or not traces
// are exported. It is empty outside a request or an operation.
func TraceID(ctx context.Context) string {
	if span := trace.SpanContextFromContext(ctx); span.HasTraceID() {
		return span.TraceID().String()
	}
	return ""
}

func labelled(labels ...attribute.KeyValue) metric.MeasurementOption {
	return metric.WithAttributeSet(attribute.NewSet(labels...))
}
