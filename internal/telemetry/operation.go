package telemetry

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
)

// direct is the via label of what the client itself asked for.
const direct = "direct"

// toolError is the conventions' error.type for a result that has isError set.
const toolError = "tool_error"

// Message is an MCP request. Pass its strings as the client
// sent them: each is checked here, and one that is not known becomes "_OTHER".
type Message struct {
	Method          string
	Tool            string // for tools/call
	Arguments       []byte // for tools/call; only their keyed hash is recorded
	Prompt          string // for prompts/get
	ClientName      string // from clientInfo
	ProtocolVersion string // decides the era
	TraceParent     string // _meta.traceparent; tracestate and baggage are never read

	APIKey  config.Secret // the caller's, to name the tenant by a keyed hash unless the gateway named it
	Subject string        // of a verified token; it is the user unless the gateway named one
}

// Operation is a Message that is being answered.
type Operation struct {
	t       *Telemetry
	ctx     context.Context
	span    trace.Span
	started time.Time

	method, prompt string
	version, era   string
	tool           tool
	readOperation  string // what scalepad_read was asked to run
	argumentsHash  string

	tenant, user, subject, program string
	hasKey                         bool

	tally         tally
	rpcCode       int64
	keyRejected   atomic.Bool
	nestedRefusal atomic.Bool // a scope refusal was already counted under the nested operation
}

type operationKey struct{}

// Start begins an operation. Do its work under the returned context, and call End exactly once.
// Over HTTP, ctx must descend from the request's, which has the parent span and the gateway's names.
func (t *Telemetry) Start(ctx context.Context, msg Message) (context.Context, *Operation) {
	op := &Operation{t: t, started: time.Now(), method: mcpMethod(msg.Method)}
	op.version, op.era = protocol(msg.ProtocolVersion)
	op.identify(senderOf(ctx), msg)
	name := op.method
	switch op.method {
	case callMethod:
		op.describeCall(msg)
		name += " " + op.tool.name
		t.metrics.inFlight.Add(ctx, 1)
	case promptMethod:
		op.prompt = t.allowed().prompt(msg.Prompt)
		name += " " + op.prompt
	}
	t.metrics.messages.Add(ctx, 1, t.series.messages.of(messageLabels{op.era, op.program}).add...)

	options := []trace.SpanStartOption{trace.WithSpanKind(trace.SpanKindServer)}
	if parent := parseTraceParent(msg.TraceParent); parent.IsValid() {
		// The span in _meta becomes the parent instead of the HTTP span, so the HTTP span is added as a link.
		options = append(options, trace.WithLinks(trace.LinkFromContext(ctx)))
		ctx = trace.ContextWithRemoteSpanContext(ctx, parent)
	}
	ctx, op.span = t.tracer.Start(ctx, name, options...)
	op.ctx = context.WithValue(ctx, operationKey{}, op)
	return op.ctx, op
}

func (op *Operation) identify(from sender, msg Message) {
	op.tenant, op.subject, op.hasKey = from.tenant, msg.Subject, msg.APIKey.IsSet()
	if op.tenant == "" {
		op.tenant = op.t.hasher.tenant(msg.APIKey)
	}
	op.user = cmp.Or(from.user, labelValue(msg.Subject))
	op.program = clientProgram(msg.ClientName, from.userAgent)
}

func (op *Operation) describeCall(msg Message) {
	op.tool = op.t.allowed().tool(msg.Tool)
	if op.tool.name == readTool {
		op.readOperation = op.t.allowed().tool(catalog.NamePrefix + catalog.ShortName(gjson.GetBytes(msg.Arguments, "tool").Str)).name
	}
	if op.t.audits || op.t.byTenant.tenants.limit > 0 {
		op.argumentsHash = op.t.hasher.arguments(op.tenant, op.user, op.tool.name, msg.Arguments)
	}
}

// AnsweredWithRPCError notes, before End, that the answer is a JSON-RPC error with this code of the server's choosing.
func (op *Operation) AnsweredWithRPCError(code int64) { op.rpcCode = code }

// NoteFailure puts the cause of the error that ends a call, and ScalePad's status, in its audit line. No text of the error is kept.
func NoteFailure(ctx context.Context, err error) {
	cause, status := fault.Cause(err), fault.From(err).Status
	note(ctx, func(tally *tally) { tally.cause, tally.upstreamStatus = cause, cmp.Or(status, tally.upstreamStatus) })
}

// ending is how an operation ended.
type ending struct {
	outcome     fault.Kind
	blame       fault.Blame
	elapsed     time.Duration
	resultBytes int
	target      string
	run         int // how many identical calls have come in a row, this one included
}

// End records the span, the metrics and, for a tool call, the audit line. The outcome of a
// JSON-RPC error that the client caused is fault.InvalidArguments. Only tool calls use resultBytes.
func (op *Operation) End(outcome fault.Kind, resultBytes int) {
	end := ending{outcome: outcome, blame: op.blame(outcome), elapsed: time.Since(op.started), resultBytes: resultBytes}
	series := op.t.series.operations.of(operationLabels{
		method: op.method, tool: op.tool, prompt: op.prompt, via: direct,
		outcome: outcome, blame: end.blame, rpcCode: op.rpcCode, hasResult: resultBytes > 0,
	})
	op.t.metrics.operations.Record(op.ctx, end.elapsed.Seconds(), series.record...)
	if op.isCall() {
		end.target = op.target()
		end.run = op.t.byTenant.called(op, outcome, resultBytes)
		op.countCall(end)
	}
	op.audit(end)
	if op.span.IsRecording() {
		op.span.SetAttributes(slices.Concat(series.attributes, op.spanOnly(end))...)
	}
	if outcome != fault.OK {
		op.span.SetStatus(codes.Error, "")
	}
	op.span.End()
}

// target returns what a call was about: the operation behind scalepad_read, the first table of a query, or else the tool itself.
func (op *Operation) target() string {
	target := cmp.Or(op.readOperation, op.tool.name)
	if op.tool.name == queryTool {
		op.tally.change(func(tally *tally) {
			if len(tally.tables) > 0 {
				target = tally.tables[0]
			}
		})
	}
	return target
}

func (op *Operation) countCall(end ending) {
	t, ctx := op.t, op.ctx
	t.metrics.inFlight.Add(ctx, -1)
	t.metrics.calls.Add(ctx, 1, t.series.by(blameKey, string(end.blame))...)
	t.metrics.resultSize.Record(ctx, float64(end.resultBytes), t.series.results.of(resultLabels{op.tool, end.target}).record...)
	switch end.outcome {
	case fault.Scope:
		if !op.nestedRefusal.Load() {
			t.metrics.scopeRefusals.Add(ctx, 1, t.series.tools.of(op.tool).add...)
		}
	case fault.InvalidArguments, fault.UnknownTool, fault.NotFound, fault.Rejected, fault.LimitExceeded:
		t.metrics.mistakes.Add(ctx, 1, labelled(targetKey.String(end.target), outcomeKey.String(string(end.outcome))))
	default:
	}
}

// spanOnly returns the attributes that would make too many series as labels.
func (op *Operation) spanOnly(end ending) []attribute.KeyValue {
	attributes := append(make([]attribute.KeyValue, 0, 8),
		semconv.McpProtocolVersion(op.version), networkTransport(op.t.overHTTP), tenantKey.String(op.tenant), programKey.String(op.program))
	if op.user != "" {
		attributes = append(attributes, userKey.String(op.user))
	}
	if op.isCall() {
		attributes = append(attributes, semconv.GenAIOperationNameExecuteTool, attribute.Int("result_bytes", end.resultBytes), targetKey.String(end.target))
	}
	return attributes
}

func (op *Operation) isCall() bool { return op.method == callMethod }

// NestedOperation counts an operation of ScalePad's that ran inside another tool, such as
// scalepad_read or scalepad_query. Call it whenever one finishes, with its error or nil:
// it does nothing if the client called one of ScalePad's tools itself, which End counts.
func (t *Telemetry) NestedOperation(ctx context.Context, toolName string, started time.Time, err error) {
	op := operationOf(ctx)
	if op == nil || op.tool.domain != 0 {
		return
	}
	outcome := fault.KindOf(err)
	labels := operationLabels{method: op.method, tool: t.allowed().tool(toolName), via: cmp.Or(op.tool.name, op.method), outcome: outcome, blame: op.blame(outcome)}
	t.metrics.nested.Record(ctx, time.Since(started).Seconds(), t.series.operations.of(labels).record...)
	op.tally.change(func(tally *tally) {
		if tally.nested == nil {
			tally.nested = map[string]int{}
		}
		tally.nested[labels.tool.name]++
	})
	if outcome == fault.Scope {
		t.metrics.scopeRefusals.Add(ctx, 1, t.series.tools.of(labels.tool).add...)
		op.nestedRefusal.Store(true)
	}
}

func operationOf(ctx context.Context) *Operation {
	op, _ := ctx.Value(operationKey{}).(*Operation)
	return op
}

// parseTraceParent reads ids and flags alone: a caller's tracestate and baggage are free text.
func parseTraceParent(header string) trace.SpanContext {
	if header == "" {
		return trace.SpanContext{}
	}
	carrier := propagation.MapCarrier{"traceparent": header}
	return trace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), carrier))
}

type operationLabels struct {
	method    string
	tool      tool
	prompt    string
	via       string
	outcome   fault.Kind
	blame     fault.Blame
	rpcCode   int64
	hasResult bool
}

func (l operationLabels) attributes() []attribute.KeyValue {
	labels := append(l.tool.attributes(),
		semconv.McpMethodNameKey.String(l.method), viaKey.String(l.via),
		outcomeKey.String(string(l.outcome)), blameKey.String(string(l.blame)))
	if l.prompt != "" {
		labels = append(labels, semconv.GenAIPromptName(l.prompt))
	}
	switch {
	case l.rpcCode != 0:
		code := strconv.FormatInt(l.rpcCode, 10)
		return append(labels, semconv.RPCResponseStatusCode(code), semconv.ErrorTypeKey.String(code))
	case l.outcome == fault.OK:
		return labels
	case l.hasResult:
		return append(labels, semconv.ErrorTypeKey.String(toolError))
	default:
		return append(labels, semconv.ErrorTypeKey.String(string(l.outcome)))
	}
}

type resultLabels struct {
	tool   tool
	target string
}

func (l resultLabels) attributes() []attribute.KeyValue {
	return append(l.tool.attributes(), targetKey.String(l.target))
}

type messageLabels struct{ era, program string }

func (l messageLabels) attributes() []attribute.KeyValue {
	return []attribute.KeyValue{eraKey.String(l.era), programKey.String(l.program)}
}
