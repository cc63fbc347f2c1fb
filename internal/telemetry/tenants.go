package telemetry

import (
	"container/list"
	"context"
	"slices"
	"strconv"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
)

const (
	// gateRefused is a tenant's outcome for a request that the gate turned away.
	gateRefused = "GateRefused"

	// seriesPerTenant is more than any one metric holds for a tenant.
	seriesPerTenant = 32
)

// tenantMetrics counts by tenant and by user, each up to MCP_TENANT_METRICS.
type tenantMetrics struct {
	tenants, users counterTable

	calls, resultBytes, requests, denials, waits, sqlWaits, repeats *tableCounter
	userCalls, userResultBytes                                      *tableCounter
}

func newTenantMetrics(meter metric.Meter, limit int) *tenantMetrics {
	var instruments []metric.Observable
	define := func(name, unit string, label attribute.Key, help string) *tableCounter {
		instrument := usable(meter.Float64ObservableCounter(name, metric.WithUnit(unit), metric.WithDescription(help)))
		instruments = append(instruments, instrument)
		return &tableCounter{instrument, label}
	}
	m := &tenantMetrics{
		calls:           define("mcp.server.tenant.calls", "", outcomeKey, "A tenant's tool calls, and as GateRefused its signed requests that the gate refused."),
		resultBytes:     define("mcp.server.tenant.result", "By", "", "Size of a tenant's results."),
		requests:        define("mcp.server.tenant.requests", "", domainKey, "A tenant's attempts at ScalePad."),
		denials:         define("mcp.server.tenant.denials", "", statusKey, "Those that ScalePad answered with 401, 403 or 429."),
		waits:           define("mcp.server.tenant.rate_limit.wait", "s", kindKey, "A tenant's waits for its allowance."),
		sqlWaits:        define("mcp.server.tenant.sql.wait", "s", "", "A tenant's waits for a turn to run SQL."),
		repeats:         define("mcp.server.tenant.repeated_calls", "", resultKey, "Calls that are the third or later in a run of identical ones."),
		userCalls:       define("mcp.server.user.calls", "", "", "Tool calls of a user that the gateway or a token names."),
		userResultBytes: define("mcp.server.user.result", "By", "", "Size of a user's results."),
	}
	m.tenants.limit, m.tenants.rows = limit, map[owner]*list.Element{}
	m.users.limit, m.users.rows = limit, map[owner]*list.Element{}
	m.tenants.zeroed = []column{{m.calls, string(fault.OK)}}
	for _, status := range deniedStatuses() {
		m.tenants.zeroed = append(m.tenants.zeroed, column{m.denials, strconv.Itoa(status)})
	}
	usable(meter.RegisterCallback(func(_ context.Context, observer metric.Observer) error {
		m.tenants.observe(observer)
		m.users.observe(observer)
		return nil
	}, instruments...))
	return m
}

func deniedStatuses() []int { return []int{401, 403, 429} }

// called counts a finished call, and returns how many identical calls have now come in a row.
func (m *tenantMetrics) called(op *Operation, outcome fault.Kind, resultBytes int) (run int) {
	m.tenants.update(owner{tenant: op.tenant}, func(r *row) {
		r.add(m.calls, string(outcome), 1)
		r.add(m.resultBytes, "", float64(resultBytes))
		if run = r.recent.count(op.argumentsHash, op.started); run >= loopLength {
			result := "failed"
			if outcome == fault.OK {
				result = "ok"
			}
			r.add(m.repeats, result, 1)
		}
	})
	if op.user != "" {
		m.users.update(owner{op.tenant, op.user}, func(r *row) {
			r.add(m.userCalls, "", 1)
			r.add(m.userResultBytes, "", float64(resultBytes))
		})
	}
	return run
}

func (m *tenantMetrics) attempted(tenant string, domain catalog.Domain, status int) {
	m.tenants.update(owner{tenant: tenant}, func(r *row) {
		r.add(m.requests, domain.String(), 1)
		if slices.Contains(deniedStatuses(), status) {
			r.add(m.denials, strconv.Itoa(status), 1)
		}
	})
}

func (m *tenantMetrics) add(tenant string, counter *tableCounter, value string, amount float64) {
	m.tenants.update(owner{tenant: tenant}, func(r *row) { r.add(counter, value, amount) })
}

// Identical calls form a run while each starts within loopGap of the last. From loopLength on, the run counts as a loop.
const (
	loopGap    = time.Minute
	loopLength = 3
)

// recentCalls holds a tenant's latest different calls, so that a loop is seen among its other traffic.
type recentCalls [16]struct {
	hash string
	last time.Time
	run  int
}

func (r *recentCalls) count(hash string, at time.Time) (run int) {
	slot := &r[0]
	for i := range r {
		if r[i].hash == hash {
			slot = &r[i]
			break
		}
		if r[i].last.Before(slot.last) {
			slot = &r[i]
		}
	}
	if slot.hash != hash || at.Sub(slot.last) > loopGap {
		slot.hash, slot.run = hash, 0
	}
	slot.last = at
	slot.run++
	return slot.run
}
