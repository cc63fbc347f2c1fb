package scalepad

import (
	"context"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/ratelimit"
)

const (
	maxAttempts  = 3
	firstBackoff = 200 * time.Millisecond // doubles with each attempt
	// defaultPause is used when a 429 has no Retry-After. It is multiplied by the attempt's number.
	defaultPause = time.Second
)

// failure is an attempt that gave no usable answer.
type failure struct {
	err        *fault.Error
	retry      bool // another attempt is safe, and may go better
	retryAfter time.Duration
}

// send makes up to three attempts, each within the rate limit and all within ctx's deadline.
func (c *Client) send(ctx context.Context, out *outbound) (*Response, error) {
	var last *failure
	for attempt := 1; ; attempt++ {
		permit, err := c.admit(ctx, out)
		if err != nil {
			if last != nil && ctx.Err() == nil {
				return nil, last.err // the last failure is more useful than the limiter's refusal of the retry
			}
			return nil, err
		}
		var response *Response
		if response, last = c.attempt(ctx, out, attempt, permit); last == nil {
			return response, nil
		}
		delay := max(backoff(attempt), last.retryAfter)
		if !last.retry || attempt == maxAttempts || !hasTime(ctx, delay) {
			return nil, last.err
		}
		if last.err.Status == http.StatusTooManyRequests {
			continue // the key is paused, so the limiter does the waiting
		}
		if err := sleep(ctx, delay); err != nil {
			return nil, err
		}
	}
}

func (c *Client) admit(ctx context.Context, out *outbound) (*ratelimit.Permit, error) {
	start, allowance := time.Now(), out.limit.Rule().Allowance
	permit, err := c.limiter.Wait(ctx, out.limit, ratelimit.Sender{User: access.FromContext(ctx).User(), Bulk: out.Bulk})
	switch {
	case err == nil:
		c.tel.RateLimitWaited(ctx, permit.Waited, permit.Used, allowance)
	case fault.KindOf(err) == fault.RateLimited:
		c.tel.RateLimitWaited(ctx, time.Since(start), allowance, allowance)
	}
	return permit, err
}

func backoff(attempt int) time.Duration {
	half := firstBackoff << (attempt - 1) / 2
	return half + rand.N(half)
}

func hasTime(ctx context.Context, delay time.Duration) bool {
	deadline, limited := ctx.Deadline()
	return !limited || delay < time.Until(deadline)
}

func sleep(ctx context.Context, delay time.Duration) error {
	select {
	case <-time.After(delay):
		return nil
	case <-ctx.Done():
		return fault.From(ctx.Err())
	}
}

// retryAfter reads the Retry-After header as seconds or as a date. If it is neither, it returns fallback.
func retryAfter(headers http.Header, fallback time.Duration) time.Duration {
	text := headers.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, ratelimit.MaxPause.Seconds()) * float64(time.Second))
	}
	until, err := http.ParseTime(text)
	if err != nil {
		return fallback
	}
	// The date is by ScalePad's clock, which need not agree with ours.
	now, err := http.ParseTime(headers.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return min(max(until.Sub(now), 0), ratelimit.MaxPause)
}
