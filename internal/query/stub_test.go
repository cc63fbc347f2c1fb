package query_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sethvargo/go-envconfig"
	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/scalepad"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/telemetry"
)

const (
	clientsTool = "scalepad_core_clients_list"
	clientsPath = "/core/v1/clients"
	risksTool   = "scalepad_cm_risks_search"
	resultLimit = 2000
)

func risksPath(client string) string { return "/controlmap/v1/clients/" + client + "/risks/search" }

// stub is an engine in front of lists whose records the test writes out, for shapes that the sandbox never sends.
type stub struct {
	*query.Engine
	client *scalepad.Client
	caller access.Caller

	mu          sync.Mutex
	lists       map[string][]string // by path; any other is a 404
	bodies      map[string]string   // whole answers, by path
	hangsBodies bool                // those come only once release is closed
	hang        string              // a cursor whose page comes only once release is closed
	delay       time.Duration       // of every answer
	release     chan struct{}
	uncounted   int // records that total_count leaves out
	status      int // of every answer, if set
	requests    []string
}

func newStub(t *testing.T, lists map[string][]string) *stub {
	t.Helper()
	made := &stub{lists: lists, release: make(chan struct{})}
	server := httptest.NewServer(made)
	t.Cleanup(server.Close)
	cfg, err := config.Load(t.Context(), envconfig.MapLookuper(map[string]string{
		"SCALEPAD_API_KEY": "key", "SCALEPAD_BASE_URL": server.URL, "QUOTER_BASE_URL": server.URL,
		"SCALEPAD_RATE_LIMIT": "5000", "MCP_MAX_RESULT_BYTES": strconv.Itoa(resultLimit),
	}))
	if err != nil {
		t.Fatal(err)
	}
	tel := telemetry.Discard()
	client, err := scalepad.New(cfg, tel)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	made.client, made.caller = client, access.Local(cfg)
	made.Engine = query.New(call.New(cfg, catalog.Load(), client, tel), cfg, tel)
	return made
}

func (s *stub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	const pageSize = 200
	cursor := r.URL.Query().Get("cursor")
	s.mu.Lock()
	s.requests = append(s.requests, r.URL.RequestURI())
	records, known := s.lists[r.URL.Path]
	body, isWhole := s.bodies[r.URL.Path]
	hangs, status, uncounted := cursor != "" && cursor == s.hang || isWhole && s.hangsBodies, s.status, s.uncounted
	delay := s.delay
	s.mu.Unlock()
	time.Sleep(delay)
	if hangs {
		select {
		case <-s.release:
		case <-r.Context().Done():
			return
		}
	}
	if status != 0 {
		w.WriteHeader(status)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if isWhole {
		_, _ = w.Write([]byte(body))
		return
	}
	if !known {
		http.NotFound(w, r)
		return
	}
	start, _ := strconv.Atoi(cursor)
	end, next := min(start+pageSize, len(records)), "null"
	if end < len(records) {
		next = strconv.Quote(strconv.Itoa(end))
	}
	page := fmt.Sprintf(`{"data":[%s],"total_count":%d,"next_cursor":%s}`, strings.Join(records[start:end], ","), len(records)-uncounted, next)
	if strings.HasSuffix(r.URL.Path, "/risks/search") {
		page = `{"risks":` + page + `}`
	}
	_, _ = w.Write([]byte(page))
}

// sent returns the requests since it was last called.
func (s *stub) sent() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

func (s *stub) change(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *stub) try(ctx context.Context, sql string, sources ...query.Source) (gjson.Result, error) {
	text, err := s.Answer(ctx, s.caller, query.Query{Sources: sources, SQL: sql}, nil)
	return gjson.ParseBytes(text), err
}

func (s *stub) ask(t *testing.T, sql string, sources ...query.Source) gjson.Result {
	t.Helper()
	answer, err := s.try(t.Context(), sql, sources...)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return answer
}

func clients() query.Source { return query.Source{Name: "clients", Tool: clientsTool} }

func numberedClients(count int) map[string][]string {
	var records []string
	for i := range count {
		records = append(records, fmt.Sprintf(`{"id":"c%d","name":"Client %d"}`, i, i))
	}
	return map[string][]string{clientsPath: records}
}
