package sandbox

import (
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"scalepad-mcp/internal/sandbox/refusal"
)

// limiter is a sliding-window rate limit for each key.
type limiter struct {
	allowance int
	window    time.Duration

	mu       sync.Mutex
	admitted map[string][]time.Time
	sweptAt  time.Time
}

func newLimiter(allowance int, window time.Duration) *limiter {
	return &limiter{allowance: allowance, window: window, admitted: map[string][]time.Time{}}
}

func (l *limiter) admit(key string, now time.Time) error {
	if l.allowance < 0 {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	expired := func(at time.Time) bool { return now.Sub(at) >= l.window }
	if expired(l.sweptAt) {
		maps.DeleteFunc(l.admitted, func(_ string, times []time.Time) bool { return expired(times[len(times)-1]) })
		l.sweptAt = now
	}
	times := l.admitted[key]
	for len(times) > 0 && expired(times[0]) {
		times = times[1:]
	}
	if len(times) >= l.allowance {
		refused := refusal.New(http.StatusTooManyRequests, "At most %d requests are allowed in %v.", l.allowance, l.window)
		refused.RetryAfter = slices.MinFunc(times, time.Time.Compare).Add(l.window).Sub(now)
		return refused
	}
	l.admitted[key] = append(times, now)
	return nil
}
