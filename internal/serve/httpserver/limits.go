package httpserver

import (
	"errors"
	"io"
	"net/http"
	"sync"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/telemetry"
)

// MaxBodyBytes is the size of the largest request body.
const MaxBodyBytes = 4 << 20

// limitBody refuses a request whose Content-Length is too large. If a body of unknown length is too large,
// the handler's read fails with an *http.MaxBytesError.
func (g *Gate) limitBody(w http.ResponseWriter, r *http.Request) *refusal {
	if r.ContentLength > MaxBodyBytes {
		return newRefusal(telemetry.BodyTooLarge, http.StatusRequestEntityTooLarge, "The message is over the limit of %d bytes.", MaxBodyBytes)
	}
	r.Body = &reportedBody{ReadCloser: http.MaxBytesReader(w, r.Body, MaxBodyBytes), request: r, tel: g.tel}
	return nil
}

// reportedBody counts a body that is too large, too slow or cut off as a refusal.
type reportedBody struct {
	io.ReadCloser
	request  *http.Request
	tel      *telemetry.Telemetry
	reported bool
}

func (b *reportedBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	if err != nil && err != io.EOF && !b.reported {
		b.reported = true
		reason := telemetry.BadRequest
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			reason = telemetry.BodyTooLarge
		}
		b.tel.Refused(b.request, reason)
	}
	return n, err
}

// inFlight counts the requests being answered. It never queues: past a limit, a request is refused at once.
type inFlight struct {
	maxTotal, maxPerTenant int

	mutex    sync.Mutex
	total    int
	byTenant map[tenant]int
}

// tenant is the unit that the limit applies to: one API key or, where users sign in and share a key, one user.
type tenant struct {
	key     config.Secret
	subject string
}

func tenantOf(caller access.Caller) tenant { return tenant{caller.Credentials.APIKey, caller.Subject} }

func newInFlight(limits config.HTTP) *inFlight {
	return &inFlight{maxTotal: limits.MaxInFlight, maxPerTenant: limits.MaxInFlightPerTenant, byTenant: map[tenant]int{}}
}

func (f *inFlight) enter(caller access.Caller) *refusal {
	who := tenantOf(caller)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	switch {
	case f.byTenant[who] >= f.maxPerTenant:
		reason := telemetry.TenantBusy
		if who.subject != "" {
			reason = telemetry.UserBusy
		}
		return newRefusal(reason, http.StatusTooManyRequests, "You have %d calls in flight, which is the limit. Try again when some have finished.", f.maxPerTenant)
	case f.total >= f.maxTotal:
		return newRefusal(telemetry.ServerBusy, http.StatusServiceUnavailable, "The server has %d calls in flight, which is the limit. Try again shortly.", f.maxTotal)
	}
	f.total++
	f.byTenant[who]++
	return nil
}

func (f *inFlight) leave(caller access.Caller) {
	who := tenantOf(caller)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.total--
	if f.byTenant[who]--; f.byTenant[who] == 0 {
		delete(f.byTenant, who)
	}
}
