package sandbox

import (
	"net/http"
	"net/url"
	"sync"
	"time"
)

// Past either limit, the log forgets its oldest requests.
const (
	maxLoggedRequests  = 10_000
	maxLoggedBodyBytes = 2 * maxBodyBytes
)

// Request is one request that the sandbox received.
type Request struct {
	Time       time.Time
	Key        string // the API key, or for standalone Quoter the client id
	Standalone bool   // it went to QuoterURL
	Product    string // as in MCP_DOMAINS; empty for an unknown route
	Method     string
	Route      string // the contract's path template, in the hosted spelling; empty if unknown
	Path       string // as sent, still escaped
	Query      url.Values
	Header     http.Header
	Body       []byte
	Status     int    // 0 while unanswered; 400 only if it broke the contract
	Refusal    string // the code and detail of an error answer
}

type requestLog struct {
	mu        sync.Mutex
	requests  []*Request
	bodyBytes int
	count     int
}

// Requests returns the latest requests, oldest first.
func (s *Server) Requests() []Request {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	requests := make([]Request, len(s.log.requests))
	for i, request := range s.log.requests {
		requests[i] = *request
	}
	return requests
}

// RequestCount counts every request, also those that the log has forgotten.
func (s *Server) RequestCount() int {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	return s.log.count
}

// ResetRequests empties the log and zeroes the count.
func (s *Server) ResetRequests() {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	s.log.requests, s.log.bodyBytes, s.log.count = nil, 0, 0
}

func (l *requestLog) add(request *Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.requests = append(l.requests, request)
	l.bodyBytes += len(request.Body)
	l.count++
	for len(l.requests) > maxLoggedRequests || l.bodyBytes > maxLoggedBodyBytes {
		l.bodyBytes -= len(l.requests[0].Body)
		l.requests[0] = nil
		l.requests = l.requests[1:]
	}
}

func (l *requestLog) finish(request *Request, status int, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	request.Status = status
	if err != nil {
		request.Refusal = err.Error()
	}
}
