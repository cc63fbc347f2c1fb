package httpserver

import (
	"bufio"
	"crypto/sha256"
	"io"
	"net/http"
	"slices"
	"time"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/memory"
	"scalepad-mcp/internal/telemetry"
)

const (
	// bytesPerRequest is the memory that a request needs besides its body and ScalePad's answers: stacks, buffers and its result.
	bytesPerRequest = 64 << 10
	// bodyCopies is how many times its own size a body takes while it is read and decoded.
	bodyCopies = 6
	// smallBody is how much of a body with no Content-Length is read ahead. A longer body is charged as MaxBodyBytes.
	smallBody = 16 << 10
)

// A client must read each ReadStep bytes of its answer within ReadStepTimeout, or it is disconnected.
const (
	ReadStep        = 256 << 10
	ReadStepTimeout = 10 * time.Second
)

// withinBudget reserves memory for each request, from before its body is read until its answer has been sent.
func (g *Gate) withinBudget(budget *memory.Budget, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		claim := budget.Claim(ownerOf(access.FromContext(r.Context())))
		defer claim.Release()
		if claim.Grow(bytesPerRequest+bodyCopies*bodySize(r)) != nil {
			w.Header().Set("Connection", "close") // otherwise net/http would read the rest of the body before it answers
			g.refuse(w, r, newRefusal(telemetry.ServerBusy, http.StatusServiceUnavailable, "The server has no memory to spare for this message. Try again shortly."))
			return
		}
		answer := &pacedWriter{ResponseWriter: w, claim: claim, latest: time.Now().Add(writeTimeout(g.cfg))}
		next.ServeHTTP(answer, r.WithContext(memory.NewContext(r.Context(), claim)))
	})
}

// ownerOf gives each user of a shared key a separate part of the memory budget, so that one user's downloads cannot starve another.
func ownerOf(caller access.Caller) memory.Owner {
	owner := caller.Credentials.Fingerprint()
	if caller.Subject == "" {
		return owner
	}
	return sha256.Sum256(append(owner[:], caller.Subject...))
}

func bodySize(r *http.Request) int {
	if r.ContentLength >= 0 {
		return int(r.ContentLength)
	}
	buffered := bufio.NewReaderSize(r.Body, smallBody)
	start, _ := buffered.Peek(smallBody) // the handler gets the same error when it reads the body
	r.Body = struct {
		io.Reader
		io.Closer
	}{buffered, r.Body}
	if len(start) < smallBody {
		return len(start)
	}
	return MaxBodyBytes
}

// pacedWriter disconnects a client that stops reading a large answer, so that the answer's memory is freed.
type pacedWriter struct {
	http.ResponseWriter
	claim  *memory.Claim
	latest time.Time // the deadline for the whole answer
}

// Unwrap lets a stream be flushed.
func (w *pacedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *pacedWriter) WriteHeader(status int) {
	w.adviseRetry()
	w.ResponseWriter.WriteHeader(status)
}

// adviseRetry sets Retry-After if the call ran out of memory budget while it ran, as a download can.
func (w *pacedWriter) adviseRetry() {
	if w.claim.Refused() {
		w.Header().Set("Retry-After", "1")
	}
}

func (w *pacedWriter) Write(answer []byte) (written int, _ error) {
	w.adviseRetry()
	if len(answer) <= ReadStep {
		return w.ResponseWriter.Write(answer)
	}
	// Setting a deadline fails only where the connection has gone, which the write then reports.
	connection := http.NewResponseController(w.ResponseWriter)
	for step := range slices.Chunk(answer, ReadStep) {
		_ = connection.SetWriteDeadline(time.Now().Add(min(ReadStepTimeout, time.Until(w.latest))))
		n, err := w.ResponseWriter.Write(step)
		if written += n; err != nil {
			return written, err
		}
	}
	_ = connection.SetWriteDeadline(w.latest)
	return written, nil
}
