package telemetry

import (
	"container/list"
	"maps"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

// IdleAfter is how long a tenant or user must have been silent before a new one can take its place in the metrics.
const IdleAfter = 15 * time.Minute

// counterTable keeps counters for a bounded number of tenants or users. The SDK's own counters cannot
// forget a label set, so the totals are kept here and reported at each collection.
type counterTable struct {
	limit  int      // 0 keeps nothing
	zeroed []column // reported as 0 from the start, because rate() misses the event with which a series first appears

	mu       sync.Mutex
	rows     map[owner]*list.Element
	byUse    list.List // of *row, the most recently used first
	overflow *row      // shared by all who arrive when the table is full
}

// owner is a tenant, or one user of a tenant.
type owner struct{ tenant, user string }

// column is one series of an owner: a counter, and the value of its extra label if it has one.
type column struct {
	counter *tableCounter
	value   string
}

type tableCounter struct {
	instrument metric.Float64ObservableCounter
	label      attribute.Key // empty for none
}

type row struct {
	owner
	used   time.Time
	totals map[column]float64
	recent recentCalls
}

func (r *row) add(counter *tableCounter, value string, amount float64) {
	r.totals[column{counter, value}] += amount
}

// update runs change on the owner's row, under the table's lock.
func (t *counterTable) update(who owner, change func(*row)) {
	if t.limit == 0 {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	change(t.find(who, time.Now()))
}

func (t *counterTable) find(who owner, now time.Time) *row {
	element, known := t.rows[who]
	if !known {
		// A tenant named "_OTHER" shares the overflow row, or the same series would be reported twice.
		if who.tenant == other || !t.makeRoom(now) {
			return t.overflowRow(who)
		}
		element = t.byUse.PushFront(t.newRow(who))
		t.rows[who] = element
	}
	t.byUse.MoveToFront(element)
	found := element.Value.(*row)
	found.used = now
	return found
}

// makeRoom evicts only an idle owner, so a flood of new names cannot push out the real ones.
func (t *counterTable) makeRoom(now time.Time) bool {
	if len(t.rows) < t.limit {
		return true
	}
	oldest := t.byUse.Back()
	if now.Sub(oldest.Value.(*row).used) < IdleAfter {
		return false
	}
	delete(t.rows, t.byUse.Remove(oldest).(*row).owner)
	return true
}

func (t *counterTable) overflowRow(who owner) *row {
	if t.overflow == nil {
		everybody := owner{tenant: other}
		if who.user != "" {
			everybody.user = other
		}
		t.overflow = t.newRow(everybody)
	}
	return t.overflow
}

func (t *counterTable) newRow(who owner) *row {
	created := &row{owner: who, totals: map[column]float64{}}
	for _, zero := range t.zeroed {
		created.totals[zero] = 0
	}
	return created
}

func (t *counterTable) observe(observer metric.Observer) {
	for who, totals := range t.snapshot() {
		for series, total := range totals {
			labels := append(make([]attribute.KeyValue, 0, 3), tenantKey.String(who.tenant))
			if who.user != "" {
				labels = append(labels, userKey.String(who.user))
			}
			if series.counter.label != "" {
				labels = append(labels, series.counter.label.String(series.value))
			}
			observer.ObserveFloat64(series.counter.instrument, total, labelled(labels...))
		}
	}
}

// snapshot copies the totals, so that calls do not wait while a collection builds its label sets.
func (t *counterTable) snapshot() map[owner]map[column]float64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	all := make(map[owner]map[column]float64, len(t.rows)+1)
	for who, element := range t.rows {
		all[who] = maps.Clone(element.Value.(*row).totals)
	}
	if t.overflow != nil {
		all[t.overflow.owner] = maps.Clone(t.overflow.totals)
	}
	return all
}
