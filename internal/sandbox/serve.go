package sandbox

import (
	"errors"
	"io"
	"math"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"

	"scalepad-mcp/internal/sandbox/listing"
	"scalepad-mcp/internal/sandbox/product"
	"scalepad-mcp/internal/sandbox/refusal"
	"scalepad-mcp/internal/sandbox/spec"
	"scalepad-mcp/internal/sandbox/standalone"
)

// maxBodyBytes leaves room for the largest upload that ScalePad takes.
const maxBodyBytes = 32 << 20

// dialect is what differs between ScalePad's hosts and standalone Quoter.
type dialect interface {
	Find(method, escapedPath string) (spec.Match, error)
	// Authenticate returns whose rate limit the request counts against.
	Authenticate(match spec.Match, header http.Header, body []byte) (string, error)
	Check(match spec.Match, rawQuery string, header http.Header, body []byte) (*spec.Request, error)
	Answer(*spec.Request) (product.Reply, error)
	// CodeField is the name of an error entry's code.
	CodeField() string
}

type host struct {
	dialect
	limiter *limiter
}

// ServeHTTP answers as ScalePad does, and under QuoterPath as standalone Quoter does.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request := &Request{Time: time.Now(), Method: r.Method, Query: r.URL.Query(), Header: r.Header}
	host := s.hosted
	if request.Path, request.Standalone = strings.CutPrefix(r.URL.EscapedPath(), QuoterPath); request.Standalone {
		host = s.standalone
	}
	match, err := host.admit(request, http.MaxBytesReader(w, r.Body, maxBodyBytes))
	s.log.add(request)

	var fault Fault
	var reply product.Reply
	if err == nil {
		fault = s.faults.take(request)
		if !pause(r.Context(), fault.Delay+s.latency.next()) {
			return
		}
		if fault.Edit != nil {
			s.Edit(fault.Edit)
		}
		reply, err = host.answer(match, r.URL.RawQuery, request, fault)
	}
	if err != nil {
		reply = host.refuse(w.Header(), err)
	}
	s.log.finish(request, reply.Status, err)
	deliver(w, r, reply, fault)
}

// admit fills in the request's body, route and key. It refuses a bad credential, a caller over its limit and an unknown route.
func (h host) admit(request *Request, body io.Reader) (spec.Match, error) {
	var err error
	if request.Body, err = io.ReadAll(body); err != nil {
		return spec.Match{}, refusal.New(http.StatusRequestEntityTooLarge, "The body could not be read whole.")
	}
	match, routeErr := h.Find(request.Method, request.Path)
	if routeErr == nil {
		request.Product, request.Route = match.Product, match.Route
	}
	if request.Key, err = h.Authenticate(match, request.Header, request.Body); err != nil {
		return match, err
	}
	if err := h.limiter.admit(request.Key, request.Time); err != nil {
		return match, err
	}
	return match, routeErr
}

func (h host) answer(match spec.Match, rawQuery string, received *Request, fault Fault) (product.Reply, error) {
	if fault.Status != 0 && !fault.Applied {
		return product.Reply{}, fault.refusal()
	}
	request, err := h.Check(match, rawQuery, received.Header, received.Body)
	if err != nil {
		return product.Reply{}, err
	}
	request.Caller, request.List.Overlap = received.Key, fault.RepeatRecord
	if fault.IgnoreFilters {
		request.List.Filters = nil
	}
	reply, err := h.Answer(request)
	if fault.Status != 0 {
		return product.Reply{}, fault.refusal()
	}
	return reply, err
}

func (h host) refuse(header http.Header, err error) product.Reply {
	refused, isRefusal := errors.AsType[*refusal.Error](err)
	if !isRefusal {
		refused = refusal.New(http.StatusInternalServerError, "The sandbox failed: %v.", err)
	}
	if refused.RetryAfter > 0 {
		header.Set("Retry-After", strconv.Itoa(int(math.Ceil(refused.RetryAfter.Seconds()))))
	}
	entry := listing.Object{h.CodeField(): refused.Code, "title": http.StatusText(refused.Status), "detail": refused.Detail}
	return product.JSON(refused.Status, listing.Object{"errors": []any{entry}})
}

func deliver(w http.ResponseWriter, r *http.Request, reply product.Reply, fault Fault) {
	if fault.Drop {
		panic(http.ErrAbortHandler)
	}
	if len(reply.Body) > 0 {
		w.Header().Set("Content-Type", reply.MediaType)
		w.Header().Set("Content-Length", strconv.Itoa(len(reply.Body)))
	}
	if reply.FileName != "" {
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": reply.FileName}))
	}
	w.WriteHeader(reply.Status)
	fault.send(r.Context(), w, reply.Body)
}

// hosted is the dialect of ScalePad's own hosts.
type hosted struct{ *product.API }

func (hosted) Find(method, escapedPath string) (spec.Match, error) {
	return spec.Find(spec.ProductOf(escapedPath), method, escapedPath)
}

func (hosted) Authenticate(_ spec.Match, header http.Header, _ []byte) (string, error) {
	key := header.Get("X-Api-Key")
	// People mistake a Quoter client id for a key.
	if key == "" || strings.HasPrefix(key, standalone.IDPrefix) {
		return key, refusal.New(http.StatusUnauthorized, "Invalid API credentials.")
	}
	return key, nil
}

func (hosted) Check(match spec.Match, rawQuery string, header http.Header, body []byte) (*spec.Request, error) {
	return match.Check(rawQuery, header, body)
}

func (hosted) CodeField() string { return "code" }
