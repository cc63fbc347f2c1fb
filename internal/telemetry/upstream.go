package telemetry

import (
	"context"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
)

// shortestWait is the least delay that counts as waiting for the rate limit. A shorter one is only the cost of asking the limiter.
const shortestWait = 5 * time.Millisecond

// Request is one attempt at ScalePad.
type Request struct {
	Domain  catalog.Domain
	Method  string
	Route   string   // the contract's path template, with or without its /quoter prefix; anything else becomes "_OTHER"
	URL     *url.URL // only its host is read; may be nil
	Attempt int      // from 1; any later one counts as a retry
}

// Attempt is a Request that is under way.
type Attempt struct {
	t       *Telemetry
	ctx     context.Context
	span    trace.Span
	started time.Time
	labels  attemptLabels
}

// StartAttempt is called after the rate limit has let the request through, and End
// after its body has been read. It returns no context, as no trace header goes to ScalePad.
func (t *Telemetry) StartAttempt(ctx context.Context, req Request) Attempt {
	labels := attemptLabels{domain: req.Domain, method: httpMethod(req.Method), route: t.allowed().route(req.Route)}
	if req.Attempt > 1 {
		t.metrics.retries.Add(ctx, 1, t.series.by(domainKey, req.Domain.String())...)
	}
	note(ctx, func(tally *tally) { tally.requests++ })
	ctx, span := t.tracer.Start(ctx, labels.method+" "+labels.route, trace.WithSpanKind(trace.SpanKindClient))
	if span.IsRecording() {
		if req.URL != nil {
			span.SetAttributes(semconv.ServerAddress(req.URL.Hostname()))
		}
		if req.Attempt > 1 {
			span.SetAttributes(semconv.HTTPRequestResendCount(req.Attempt - 1))
		}
	}
	return Attempt{t, ctx, span, time.Now(), labels}
}

// End takes ScalePad's status, or 0 if no answer came, and the attempt's error, if any.
// Below status 400, the error's fault.Kind says what went wrong, so classify it first.
func (a Attempt) End(status int, err error) {
	if op := operationOf(a.ctx); op != nil {
		op.answered(status)
		op.tally.change(func(tally *tally) { tally.upstreamStatus = status })
		a.t.byTenant.attempted(op.tenant, a.labels.domain, status)
	}
	a.labels.status = status
	if status < http.StatusBadRequest && err != nil {
		a.labels.failure = fault.KindOf(err)
	}
	series := a.t.series.attempts.of(a.labels)
	a.t.metrics.attempts.Record(a.ctx, time.Since(a.started).Seconds(), series.record...)
	a.span.SetAttributes(series.attributes...)
	if a.labels.errorType() != "" {
		a.span.SetStatus(codes.Error, "")
	}
	a.span.End()
}

// RateLimitWaited reports how long a request waited for its key's rate limit, also if it gave up.
// used is how many requests the limit's window then held, this one included.
func (t *Telemetry) RateLimitWaited(ctx context.Context, waited time.Duration, used, limit int) {
	usage := min(float64(used)/float64(max(limit, 1)), 1)
	t.metrics.allowance.Record(ctx, usage)
	if waited < shortestWait {
		waited = 0
	} else {
		t.recordWait(ctx, waited)
	}
	note(ctx, func(tally *tally) {
		tally.waited += waited
		tally.peakUsage = max(tally.peakUsage, int(math.Round(usage*100)))
	})
}

// recordWait labels a wait as bulk or single. Loads and batches are expected to wait, but a single read that waits is a problem.
func (t *Telemetry) recordWait(ctx context.Context, waited time.Duration) {
	kind := "bulk"
	if op := operationOf(ctx); op != nil {
		if op.tool.domain != 0 || op.tool.name == readTool {
			kind = "single"
		}
		t.byTenant.add(op.tenant, t.byTenant.waits, kind, waited.Seconds())
	}
	t.metrics.waits.Record(ctx, waited.Seconds(), t.series.single.of(singleLabel{kindKey, kind}).record...)
	_, span := t.tracer.Start(ctx, "rate limit wait", trace.WithTimestamp(time.Now().Add(-waited)))
	span.End()
}

// RateLimitStoreUp says whether the store behind MCP_REDIS_URL answers. Call it at start-up
// and at each change, and never without that setting. It logs nothing.
func (t *Telemetry) RateLimitStoreUp(up bool) {
	t.metrics.storeUp.Record(context.Background(), oneIf(up))
}

type attemptLabels struct {
	domain  catalog.Domain
	method  string
	route   string
	status  int
	failure fault.Kind
}

func (l attemptLabels) errorType() string {
	if l.status >= http.StatusBadRequest {
		return strconv.Itoa(l.status)
	}
	return string(l.failure)
}

func (l attemptLabels) attributes() []attribute.KeyValue {
	labels := []attribute.KeyValue{domainKey.String(l.domain.String()), semconv.HTTPRequestMethodKey.String(l.method), semconv.URLTemplate(l.route)}
	if l.status != 0 {
		labels = append(labels, semconv.HTTPResponseStatusCode(l.status))
	}
	if errorType := l.errorType(); errorType != "" {
		labels = append(labels, semconv.ErrorTypeKey.String(errorType))
	}
	return labels
}
