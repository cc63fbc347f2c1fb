package telemetry

import (
	"slices"
	"sync"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

// series caches the label sets that each call uses, because building one costs more than
// recording a value. The keys hold allow-listed values only, so the caches stay small.
type series struct {
	operations memo[operationLabels]
	tools      memo[tool]
	results    memo[resultLabels]
	messages   memo[messageLabels]
	attempts   memo[attemptLabels]
	requests   memo[requestLabels]
	single     memo[singleLabel]
}

type labelSet interface {
	comparable
	attributes() []attribute.KeyValue
}

// prepared is one label set in the forms that spans and instruments take, so that recording allocates nothing.
type prepared struct {
	attributes []attribute.KeyValue
	add        []metric.AddOption
	record     []metric.RecordOption
}

type memo[K labelSet] struct {
	mu   sync.Mutex
	sets map[K]prepared
}

func (m *memo[K]) of(labels K) prepared {
	m.mu.Lock()
	defer m.mu.Unlock()
	set, ok := m.sets[labels]
	if !ok {
		attributes := labels.attributes()
		option := labelled(attributes...)
		set = prepared{slices.Clip(attributes), []metric.AddOption{option}, []metric.RecordOption{option}}
		if m.sets == nil {
			m.sets = map[K]prepared{}
		}
		m.sets[labels] = set
	}
	return set
}

type singleLabel struct {
	key   attribute.Key
	value string
}

func (l singleLabel) attributes() []attribute.KeyValue {
	return []attribute.KeyValue{l.key.String(l.value)}
}

// by returns the options that add to a counter with one label.
func (s *series) by(key attribute.Key, value string) []metric.AddOption {
	return s.single.of(singleLabel{key, value}).add
}
