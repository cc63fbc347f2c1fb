package telemetry

import (
	"context"
	"runtime"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"

	"scalepad-mcp/internal/scalepad/catalog"
)

// Labels that the semantic conventions do not name.
const (
	domainKey    = attribute.Key("domain")
	effectKey    = attribute.Key("effect")
	outcomeKey   = attribute.Key("outcome")
	blameKey     = attribute.Key("blame")
	viaKey       = attribute.Key("via")
	eraKey       = attribute.Key("era")
	reasonKey    = attribute.Key("reason")
	resultKey    = attribute.Key("result")
	transportKey = attribute.Key("transport")
	tenantKey    = attribute.Key("tenant")
	userKey      = attribute.Key("user")
	programKey   = attribute.Key("client_program")
	targetKey    = attribute.Key("target")
	statusKey    = attribute.Key("status")
	kindKey      = attribute.Key("kind")
	sinkKey      = attribute.Key("sink")
)

// instruments holds every metric. The table in docs/observability.md is generated from them.
type instruments struct {
	meter metric.Meter

	operations             metric.Float64Histogram
	nested                 metric.Float64Histogram
	resultSize             metric.Float64Histogram
	mistakes               metric.Int64Counter
	droppedLines           metric.Int64ObservableCounter
	calls                  metric.Int64Counter
	inFlight               metric.Int64UpDownCounter
	messages               metric.Int64Counter
	gateRefusals           metric.Int64Counter
	scopeRefusals          metric.Int64Counter
	confirmations          metric.Int64Counter
	cache                  metric.Int64Counter
	panics                 metric.Int64Counter
	requests               metric.Float64Histogram
	attempts               metric.Float64Histogram
	retries                metric.Int64Counter
	waits                  metric.Float64Histogram
	allowance              metric.Float64Histogram
	storeUp                metric.Int64Gauge
	build                  metric.Int64Gauge
	sandbox                metric.Int64Gauge
	insecureDev            metric.Int64Gauge
	searches               metric.Int64Counter
	sqlRefusals            metric.Int64Counter
	sqlWaits               metric.Float64Histogram
	backgroundLoads        metric.Int64Counter
	backgroundLoadsRunning metric.Int64UpDownCounter
	cacheStoreUp           metric.Int64Gauge
	memoryUsed             metric.Int64ObservableGauge
	memoryLimit            metric.Int64Gauge
	memoryRefusals         metric.Int64Counter
}

func newInstruments(meter metric.Meter) *instruments {
	seconds := []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60}
	bytes := []float64{250, 1e3, 4e3, 16e3, 50e3, 250e3, 1e6, 10e6}
	shares := []float64{.1, .25, .5, .75, .9, .99, 1}
	d := definer{meter}
	return &instruments{
		meter:                  meter,
		operations:             d.histogram("mcp.server.operation.duration", "s", seconds, "Time to answer an MCP request."),
		nested:                 d.histogram("mcp.server.nested_operation.duration", "s", seconds, "Time of one of ScalePad's operations inside the tool that via names."),
		mistakes:               d.counter("mcp.server.mistakes", "Calls with a wrong name, id or argument, or past a limit."),
		droppedLines:           usable(meter.Int64ObservableCounter("mcp.server.log.dropped_lines", metric.WithDescription("Log lines, audit lines among them, that stderr or the collector did not take."))),
		resultSize:             d.histogram("mcp.server.result.size", "By", bytes, "Size of a tool's result. About four bytes make a token."),
		calls:                  d.counter("mcp.server.calls", "Finished tool calls, and requests that the gate answered with 503, by who can mend the failure. The error budget is measured on it."),
		inFlight:               d.level("mcp.server.calls_in_flight", "Tool calls that are running now."),
		messages:               d.counter("mcp.server.messages", "MCP requests received."),
		gateRefusals:           d.counter("mcp.server.gate.refusals", "HTTP requests refused before any MCP handling."),
		scopeRefusals:          d.counter("mcp.server.scope.refusals", "Operations refused for lack of a scope, such as writes over HTTP, whichever tool asked for them."),
		confirmations:          d.counter("mcp.server.confirmations", "Questions put to the user before a write, and their answers."),
		cache:                  d.counter("mcp.server.cache.lookups", "Lookups of a query's source in the cache."),
		panics:                 d.counter("mcp.server.panics", "Panics that were recovered."),
		requests:               d.histogram("http.server.request.duration", "s", seconds, "Time to answer an HTTP request, health probes aside."),
		attempts:               d.histogram("http.client.request.duration", "s", seconds, "Time of one attempt at ScalePad. It has no status code if no answer came."),
		retries:                d.counter("scalepad.retries", "Attempts at ScalePad that repeat a failed one."),
		waits:                  d.histogram("scalepad.rate_limit.wait", "s", seconds, "Time that a request waited for its key's allowance, of those that had to. Its kind is single, or bulk for loads and batches."),
		allowance:              d.histogram("scalepad.rate_limit.usage_ratio", "", shares, "Share of its key's allowance that was in use as each request left."),
		storeUp:                d.gauge("scalepad.rate_limit.store_up", "1 while the shared rate limit store answers. Absent without MCP_REDIS_URL."),
		build:                  d.gauge("mcp.server.build_info", "Always 1; the labels describe the process."),
		sandbox:                d.gauge("mcp.server.sandbox", "1 if answers come from the fictional ScalePad."),
		insecureDev:            d.gauge("mcp.server.insecure_dev", "1 if HTTP is served with no signature or token checked."),
		searches:               d.counter("mcp.server.searches", "Searches, by whether they found anything."),
		sqlRefusals:            d.counter("mcp.server.sql.refusals", "Queries whose SQL was refused or stopped."),
		sqlWaits:               d.histogram("mcp.server.sql.wait", "s", seconds, "Time that a query waited for its turn to run SQL."),
		backgroundLoads:        d.counter("mcp.server.background_loads", "Finished loads that outlived the call that began them."),
		backgroundLoadsRunning: d.level("mcp.server.background_loads_running", "Loads that go on although their call has returned."),
		cacheStoreUp:           d.gauge("mcp.server.cache.store_up", "1 while the shared cache answers. Absent without MCP_CACHE_URL."),
		memoryUsed:             d.observed("mcp.server.memory_budget.used_bytes", "Bytes of the memory budget that are reserved."),
		memoryLimit:            d.gauge("mcp.server.memory_budget.limit_bytes", "Size of the memory budget."),
		memoryRefusals:         d.counter("mcp.server.memory_budget.refusals", "Reservations that the memory budget had no room for."),
	}
}

// start records the metrics that describe the process. It also sets the counters with fixed labels to zero,
// because rate() misses the events with which a series first appears.
func (m *instruments) start(ctx context.Context, opts Options) {
	m.build.Record(ctx, 1, labelled(
		attribute.String("version", opts.Version), attribute.String("go_version", runtime.Version()),
		transportKey.String(transportName(opts.HTTP)), attribute.String("auth_mode", opts.AuthMode)))
	m.sandbox.Record(ctx, oneIf(opts.Sandbox))
	m.insecureDev.Record(ctx, oneIf(opts.InsecureDev))
	m.inFlight.Add(ctx, 0)
	m.panics.Add(ctx, 0)
	zero(ctx, m.calls, blameKey, blames())
	m.backgroundLoadsRunning.Add(ctx, 0)
	m.memoryRefusals.Add(ctx, 0)
	for _, era := range []string{legacyEra, modernEra} {
		m.messages.Add(ctx, 0, labelled(messageLabels{era, other}.attributes()...))
	}
	zero(ctx, m.searches, resultKey, []string{searchFound, searchEmpty})
	zero(ctx, m.sqlRefusals, reasonKey, names(sqlRefusalCount))
	zero(ctx, m.gateRefusals, reasonKey, names(refusalCount))
	zero(ctx, m.confirmations, resultKey, names(confirmationCount))
	zero(ctx, m.cache, resultKey, names(cacheUseCount))
	zero(ctx, m.retries, domainKey, catalog.AllDomains.Names())
}

func zero(ctx context.Context, counter metric.Int64Counter, key attribute.Key, values []string) {
	for _, value := range values {
		counter.Add(ctx, 0, labelled(key.String(value)))
	}
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

func transportName(overHTTP bool) string {
	if overHTTP {
		return "http"
	}
	return "stdio"
}

func networkTransport(overHTTP bool) attribute.KeyValue {
	if overHTTP {
		return semconv.NetworkTransportTCP
	}
	return semconv.NetworkTransportPipe
}

// definer makes instruments. The SDK returns a usable one even with an error.
type definer struct{ meter metric.Meter }

func (d definer) histogram(name, unit string, buckets []float64, help string) metric.Float64Histogram {
	return usable(d.meter.Float64Histogram(name, metric.WithUnit(unit), metric.WithDescription(help), metric.WithExplicitBucketBoundaries(buckets...)))
}

func (d definer) counter(name, help string) metric.Int64Counter {
	return usable(d.meter.Int64Counter(name, metric.WithDescription(help)))
}

func (d definer) level(name, help string) metric.Int64UpDownCounter {
	return usable(d.meter.Int64UpDownCounter(name, metric.WithDescription(help)))
}

func (d definer) gauge(name, help string) metric.Int64Gauge {
	return usable(d.meter.Int64Gauge(name, metric.WithDescription(help)))
}

func (d definer) observed(name, help string) metric.Int64ObservableGauge {
	return usable(d.meter.Int64ObservableGauge(name, metric.WithDescription(help)))
}

// observe has each collection read the instrument's value from a function.
func (m *instruments) observe(instrument metric.Int64Observable, read func() int64, labels ...attribute.KeyValue) {
	usable(m.meter.RegisterCallback(func(_ context.Context, observer metric.Observer) error {
		observer.ObserveInt64(instrument, read(), labelled(labels...))
		return nil
	}, instrument))
}

func usable[T any](instrument T, err error) T {
	if err != nil {
		otel.Handle(err)
	}
	return instrument
}
