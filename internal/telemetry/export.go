package telemetry

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/sethvargo/go-envconfig"
	prombridge "go.opentelemetry.io/contrib/bridges/prometheus"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetricgrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetrichttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	otelprom "go.opentelemetry.io/otel/exporters/prometheus"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"golang.org/x/time/rate"
)

const (
	// exportErrorInterval is the least time between two log lines about a failing collector.
	exportErrorInterval = time.Minute

	// maxSeries bounds the label sets of one metric. The SDK's default of
	// 2,000 is fewer than the catalogue's tools times their common outcomes.
	maxSeries = 10_000
)

// exports holds the standard settings that the Go SDK leaves to the program.
// Its exporters read the others (headers, TLS, timeouts, sampling) themselves.
type exports struct {
	Disabled        string `env:"OTEL_SDK_DISABLED"`
	TracesExporter  string `env:"OTEL_TRACES_EXPORTER"`
	MetricsExporter string `env:"OTEL_METRICS_EXPORTER"`
	LogsExporter    string `env:"OTEL_LOGS_EXPORTER"`
	Shared          target `env:",prefix=OTEL_EXPORTER_OTLP_"`
	Traces          target `env:",prefix=OTEL_EXPORTER_OTLP_TRACES_"`
	Metrics         target `env:",prefix=OTEL_EXPORTER_OTLP_METRICS_"`
	Logs            target `env:",prefix=OTEL_EXPORTER_OTLP_LOGS_"`
}

type target struct {
	Endpoint string `env:"ENDPOINT"`
	Protocol string `env:"PROTOCOL"`
}

// CheckSettings returns the faults in the OTEL_* variables for which New would fail, one to a line.
func CheckSettings(ctx context.Context) error {
	_, err := readExports(ctx)
	return err
}

func readExports(ctx context.Context) (exports, error) {
	var e exports
	fold := envconfig.MutatorFunc(func(_ context.Context, _, _, _, value string) (string, bool, error) {
		value = strings.ToLower(strings.TrimSpace(value))
		if strings.HasPrefix(value, "${") { // a placeholder that a desktop client did not fill in counts as unset
			value = ""
		}
		return value, false, nil
	})
	err := envconfig.Process(ctx, &e, fold)
	return e, errors.Join(err,
		oneOf("OTEL_TRACES_EXPORTER", e.TracesExporter, "otlp", "none"),
		oneOf("OTEL_METRICS_EXPORTER", e.MetricsExporter, "otlp", "prometheus", "none"),
		oneOf("OTEL_LOGS_EXPORTER", e.LogsExporter, "otlp", "none"),
		e.Shared.check("OTEL_EXPORTER_OTLP_"),
		e.Traces.check("OTEL_EXPORTER_OTLP_TRACES_"),
		e.Metrics.check("OTEL_EXPORTER_OTLP_METRICS_"),
		e.Logs.check("OTEL_EXPORTER_OTLP_LOGS_"),
	)
}

// check refuses an endpoint that the SDK would silently replace with its default.
func (t target) check(prefix string) error {
	if t.Endpoint != "" {
		endpoint, err := url.Parse(t.Endpoint)
		if err != nil || endpoint.Host == "" || (endpoint.Scheme != "http" && endpoint.Scheme != "https") {
			return fmt.Errorf("%sENDPOINT: use a URL that starts with http:// or https://, for gRPC too", prefix)
		}
	}
	return oneOf(prefix+"PROTOCOL", t.Protocol, "http/protobuf", "grpc")
}

func oneOf(name, value string, allowed ...string) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%s: use %s", name, strings.Join(allowed, " or "))
}

func (e exports) metricsOff() bool { return e.Disabled == "true" || e.MetricsExporter == "none" }

func (e exports) sends(signal target, exporter string) bool {
	return e.Disabled != "true" && cmp.Or(exporter, "otlp") == "otlp" && cmp.Or(signal.Endpoint, e.Shared.Endpoint) != ""
}

func (e exports) usesGRPC(signal target) bool {
	return cmp.Or(signal.Protocol, e.Shared.Protocol) == "grpc"
}

func (e exports) tracerProvider(ctx context.Context, process *resource.Resource) (*sdktrace.TracerProvider, error) {
	if !e.sends(e.Traces, e.TracesExporter) {
		return unsampled(), nil
	}
	newExporter := func() (sdktrace.SpanExporter, error) { return otlptracehttp.New(ctx) }
	if e.usesGRPC(e.Traces) {
		newExporter = func() (sdktrace.SpanExporter, error) { return otlptracegrpc.New(ctx) }
	}
	exporter, err := newExporter()
	if err != nil {
		return nil, err
	}
	// The batcher drops spans when its queue is full, so a slow collector cannot hold up a call.
	// Panic recording is off because it would put the panic's value in the span.
	return sdktrace.NewTracerProvider(
		sdktrace.WithResource(process), sdktrace.WithBatcher(exporter), sdktrace.WithoutPanicRecording(),
	), nil
}

// meterProvider returns a provider that feeds the returned gatherer, and OTLP too if asked.
func (e exports) meterProvider(ctx context.Context, process *resource.Resource, tenants int) (*sdkmetric.MeterProvider, prometheus.Gatherer, error) {
	ours, runtime := prometheus.NewRegistry(), prometheus.NewRegistry()
	runtime.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	scraped, err := otelprom.New(otelprom.WithRegisterer(ours), otelprom.WithoutScopeInfo(), otelprom.WithoutTargetInfo())
	if err != nil {
		return nil, nil, err
	}
	limit := max(maxSeries, (tenants+1)*seriesPerTenant)
	options := []sdkmetric.Option{sdkmetric.WithResource(process), sdkmetric.WithCardinalityLimit(limit), sdkmetric.WithReader(scraped)}
	if e.sends(e.Metrics, e.MetricsExporter) {
		exporter, err := e.metricExporter(ctx)
		if err != nil {
			return nil, nil, err
		}
		bridge := prombridge.NewMetricProducer(prombridge.WithGatherer(runtime))
		options = append(options, sdkmetric.WithReader(sdkmetric.NewPeriodicReader(exporter, sdkmetric.WithProducer(bridge))))
	}
	return sdkmetric.NewMeterProvider(options...), prometheus.Gatherers{ours, runtime}, nil
}

func (e exports) metricExporter(ctx context.Context) (sdkmetric.Exporter, error) {
	if e.usesGRPC(e.Metrics) {
		return otlpmetricgrpc.New(ctx)
	}
	return otlpmetrichttp.New(ctx)
}

// describeProcess lets OTEL_SERVICE_NAME and OTEL_RESOURCE_ATTRIBUTES override its defaults.
// Without an instance id, the pushed metrics of two replicas would overwrite each other.
func describeProcess(ctx context.Context, version string) *resource.Resource {
	process, err := resource.New(ctx,
		resource.WithAttributes(semconv.ServiceName(serviceName), semconv.ServiceVersion(version), semconv.ServiceInstanceID(rand.Text())),
		resource.WithTelemetrySDK(), resource.WithFromEnv(),
	)
	if err != nil {
		otel.Handle(err) // the attributes that could be read still apply
	}
	return process
}

// reportExportErrors replaces the SDK's global error handler and logger, which print plain text.
// The logger is discarded because it quotes malformed settings, and OTLP headers hold secrets.
func reportExportErrors(log *slog.Logger) {
	occasionally := &rate.Sometimes{Interval: exportErrorInterval}
	otel.SetLogger(logr.Discard())
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) {
		occasionally.Do(func() { log.Warn("telemetry could not be exported; calls are not affected", "error", err) })
	}))
}
