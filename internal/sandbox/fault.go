package sandbox

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/sandbox/refusal"
)

// dripBytes is how much of a dripping answer is sent at a time.
const dripBytes = 16

// Fault makes some requests go wrong. The first fields choose the requests,
// and an empty one chooses all; the rest say what happens to them.
type Fault struct {
	Product      string // as in MCP_DOMAINS
	Method       string
	Route        string // the contract's path template
	PathContains string // such as one client's id
	Key          string
	Skip         int // lets this many chosen requests pass first
	Times        int // then affects this many; 0 is all
	Every        int // if n, affects only the first of every n of those

	Edit func(*msp.MSP) // changes the data just before the request is carried out

	Delay      time.Duration // waits before doing anything
	Status     int           // answers with this error instead
	Code       string        // the error's code, if not the status's usual one
	Detail     string        // the error's detail
	RetryAfter time.Duration // sent with the error, in whole seconds
	Applied    bool          // carries the request out before answering with Status

	Drip          time.Duration // pauses this long between small pieces of the answer
	CutOff        bool          // closes the connection halfway through the answer
	Drop          bool          // carries the request out, then closes the connection unanswered
	RepeatRecord  bool          // starts each next page with this page's last record
	IgnoreFilters bool          // answers as if no filter had been sent
}

// Unsubscribed is the fault of an account that does not pay for a product.
func Unsubscribed(product string) Fault {
	return Fault{Product: product, Status: http.StatusPaymentRequired, Detail: "This product needs a subscription."}
}

// FreshSectionMissing is Quoter's 404 for a section that was just made. It is given this many times.
func FreshSectionMissing(times int) Fault {
	return Fault{
		Route: "/quoter/v1/quotes/{quote_id}/sections/{section_id}/line-items", Times: times,
		Status: http.StatusNotFound, Code: "ERR_NOT_FOUND", Detail: "The section was not found.",
	}
}

// Inject adds a fault until remove is called. Where several choose a request, the earliest applies.
func (s *Server) Inject(fault Fault) (remove func()) {
	injected := &injectedFault{Fault: fault}
	s.faults.mu.Lock()
	defer s.faults.mu.Unlock()
	s.faults.active = append(s.faults.active, injected)
	return func() {
		s.faults.mu.Lock()
		defer s.faults.mu.Unlock()
		s.faults.active = slices.DeleteFunc(s.faults.active, func(other *injectedFault) bool { return other == injected })
	}
}

type injectedFault struct {
	Fault
	chosen int
}

type faults struct {
	mu     sync.Mutex
	active []*injectedFault
}

// take returns the fault for a request; the zero Fault changes nothing.
func (f *faults) take(request *Request) Fault {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, fault := range f.active {
		if !fault.chooses(request) {
			continue
		}
		fault.chosen++
		if turn := fault.chosen - fault.Skip; turn > 0 && (fault.Times == 0 || turn <= fault.Times) && (turn-1)%max(fault.Every, 1) == 0 {
			return fault.Fault
		}
	}
	return Fault{}
}

func (f Fault) chooses(request *Request) bool {
	fits := func(wanted, actual string) bool { return wanted == "" || wanted == actual }
	return fits(f.Product, request.Product) && fits(f.Method, request.Method) && fits(f.Route, request.Route) &&
		fits(f.Key, request.Key) && strings.Contains(request.Path, f.PathContains)
}

func (f Fault) refusal() error {
	refused := refusal.New(f.Status, "%s", cmp.Or(f.Detail, "The sandbox was told to fail this request."))
	refused.RetryAfter = f.RetryAfter
	return refused.WithCode(cmp.Or(f.Code, refused.Code))
}

// send writes an answer's body. Write errors mean that the caller has left, and need no handling.
func (f Fault) send(ctx context.Context, w http.ResponseWriter, body []byte) {
	flusher := http.NewResponseController(w)
	switch {
	case f.CutOff:
		_, _ = w.Write(body[:len(body)/2])
		_ = flusher.Flush()
		panic(http.ErrAbortHandler)
	case f.Drip > 0:
		for piece := range slices.Chunk(body, dripBytes) {
			_, _ = w.Write(piece)
			_ = flusher.Flush()
			if !pause(ctx, f.Drip) {
				return
			}
		}
	default:
		_, _ = w.Write(body)
	}
}

// pause reports whether the caller is still there after the wait.
func pause(ctx context.Context, wait time.Duration) bool {
	if wait <= 0 {
		return true
	}
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}
