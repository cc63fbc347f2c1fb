package scalepad

import (
	"context"
	"errors"
	"net/http"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/ratelimit"
	"scalepad-mcp/internal/telemetry"
)

// attempt sends the request once.
func (c *Client) attempt(ctx context.Context, out *outbound, number int, permit *ratelimit.Permit) (*Response, *failure) {
	attemptCtx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	var state sendState
	req, err := out.httpRequest(attemptCtx, &state)
	if err != nil {
		return nil, &failure{err: fault.From(err)}
	}

	span := c.tel.StartAttempt(ctx, telemetry.Request{Domain: out.Domain, Method: out.Method, Route: out.Route, URL: req.URL, Attempt: number})
	sent := time.Now()
	answer, err := c.transport.RoundTrip(req)
	if err != nil {
		failed := out.applyWriteRule(interrupted(attemptCtx, out, err), state.connected)
		span.End(0, failed.err)
		return nil, failed
	}
	defer answer.Body.Close()
	permit.Answered()

	response, failed := c.receive(attemptCtx, out, answer, number)
	if failed != nil {
		failed.err.Status = answer.StatusCode
		refused := answer.StatusCode/100 == 4
		failed = out.applyWriteRule(failed, !refused)
		span.End(answer.StatusCode, failed.err)
		return nil, failed
	}
	span.End(answer.StatusCode, nil)
	response.Took = time.Since(sent)
	return response, nil
}

func (c *Client) receive(ctx context.Context, out *outbound, answer *http.Response, attempt int) (*Response, *failure) {
	if answer.StatusCode/100 != 2 {
		return nil, c.unsuccessful(out, answer, attempt)
	}
	response, err := c.decode(ctx, out, answer)
	if err == nil {
		return response, nil
	}
	if unusable, ok := errors.AsType[*fault.Error](err); ok {
		return nil, &failure{err: unusable}
	}
	return nil, interrupted(ctx, out, err)
}

func (c *Client) unsuccessful(out *outbound, answer *http.Response, attempt int) *failure {
	var failed failure
	switch {
	case answer.StatusCode == http.StatusTooManyRequests:
		failed = failure{retry: true, retryAfter: retryAfter(answer.Header, time.Duration(attempt)*defaultPause)}
		c.limiter.Pause(out.limit, max(backoff(attempt), failed.retryAfter))
	case answer.StatusCode >= http.StatusInternalServerError:
		failed = failure{retry: true, retryAfter: retryAfter(answer.Header, 0)}
	}
	failed.err = statusError(out, answer.StatusCode, failed.retryAfter)

	// If the body is too long or does not arrive, the error has only the status.
	if body, err := c.bodies.read(answer, maxErrorBytes, func(int) error { return nil }); err == nil {
		addEntries(failed.err, body, out.secrets)
	}
	return &failed
}

// applyWriteRule stops the retry of a write that may have been carried out, and reports its outcome as unknown.
func (o *outbound) applyWriteRule(failed *failure, mayBeDone bool) *failure {
	if !o.isWrite() || !mayBeDone {
		return failed
	}
	unknown := failed.err.Then("Read the record, or list its kind, to see whether the change was made. Send it again only if it was not.")
	unknown.Kind = fault.OutcomeUnknown
	unknown.Message = "The write was sent, but its outcome is unknown. " + unknown.Message
	return &failure{err: unknown}
}
