package resilience_test

import (
	"context"
	"encoding/base64"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/test/harness"
)

var (
	soakFor  = flag.Duration("soak", 0, "keep the soak going for this long, instead of for two calls by each tenant")
	soakSeed = flag.Uint64("seed", 1, "seed of the soak's faults and calls")
)

const (
	tenants      = 1000
	readers      = 100
	writers      = 10
	loaders      = 3
	callsEach    = 2 * tenants / readers
	namesQuery   = `{"sources":[{"name":"c","tool":"` + listClients + `"}],"sql":"SELECT name FROM c"}`
	devicesQuery = `{"sources":[{"name":"d","tool":"` + listDevices + `"}],"sql":"SELECT count(*), count(DISTINCT id) FROM d","refresh":true}`
	hungUp       = fault.Kind("the client hung up")
	heapLeeway   = 32 << 20 // for what is rightly kept: cached sources, pooled buffers, metric series
	countLeeway  = 4        // goroutines of the scrape itself
)

// What a server keeps at rest, however many calls it has had.
const (
	keptBuffers        = 3 << 20 // of its compressors, and the runtime's records of goroutines
	tenantsWithMetrics = 500     // the default of MCP_TENANT_METRICS
	metricsEach        = 12 << 10
)

type soak struct {
	t        *testing.T
	upstream *chaos
	server   gateway
	stdio    *harness.Session
	until    time.Time

	mu     sync.Mutex
	reads  map[fault.Kind]int
	writes map[string]fault.Kind
}

// TestSoak runs alone. It keeps every core busy, and the rate limit's tests need their requests to arrive within a second.
func TestSoak(t *testing.T) {
	upstream, env := startChaos(t, *soakSeed)
	collector := harness.Env{"GOGC": "50"} // collects often, so that garbage does not pass for a leak
	if *soakFor > 0 {
		collector["GODEBUG"] = "gctrace=1"
	}
	s := &soak{
		t: t, upstream: upstream, reads: map[fault.Kind]int{}, writes: map[string]fault.Kind{},
		server: startGateway(t, env.With(collector)),
		stdio:  harness.StartStdio(t, env.With(harness.Env{"SCALEPAD_API_KEY": "the-operators-key", "SCALEPAD_RATE_LIMIT": "100000"}), harness.Client{}),
	}
	s.query(t.Context(), "warming-up")
	before := s.footprint()

	s.until = time.Now().Add(*soakFor)
	var workers sync.WaitGroup
	for worker := range readers {
		random := rand.New(rand.NewPCG(*soakSeed, uint64(worker)+1))
		workers.Go(func() { s.repeat(func(call int) { s.read((call*readers+worker)%tenants, random) }) })
	}
	for worker := range writers {
		workers.Go(func() { s.repeat(func(call int) { s.write(fmt.Sprintf("supplier-%d-%d", worker, call)) }) })
	}
	for worker := range loaders {
		workers.Go(func() { s.loadDevices(fmt.Sprint("loading-tenant-", worker)) })
	}
	workers.Wait()

	s.checkWrites()
	t.Logf("reads: %v", s.reads)
	if s.reads[fault.OK] < tenants || s.reads[hungUp] == 0 || upstream.parts.Load() == 0 {
		t.Error("too few reads succeeded, were abandoned or were split for the soak to show anything")
	}
	s.checkFootprint(before)
	if *soakFor > 0 {
		s.checkRested(before)
	}
}

func (s *soak) repeat(call func(int)) {
	for i := 0; (i < callsEach || time.Now().Before(s.until)) && !s.t.Failed(); i++ {
		call(i)
	}
}

// read makes the same calls for every tenant, so that anything kept under the wrong key would show.
func (s *soak) read(tenant int, random *rand.Rand) {
	key, ctx := fmt.Sprintf("tenant-key-%04d", tenant), s.t.Context()
	if random.IntN(10) == 0 {
		var hangUp context.CancelFunc
		ctx, hangUp = context.WithTimeout(ctx, time.Duration(random.IntN(50))*time.Millisecond)
		defer hangUp()
	}
	switch kind := random.IntN(20); {
	case kind < 4:
		s.query(ctx, key)
	case kind == 4:
		answer, err := s.server.callAs(ctx, key, getPDF, `{"initiative_id":"i"}`)
		s.judge(ctx, key, answer, err, answer.file == base64.StdEncoding.EncodeToString([]byte(fileOf(key))))
	default:
		answer, err := s.server.callAs(ctx, key, listClients, "{}")
		s.judge(ctx, key, answer, err, answer.text == clientsOf(key))
	}
}

// loadDevices makes the same call until its split load has come through the faults, and then starts another while there is time.
func (s *soak) loadDevices(key string) {
	const patience = 100
	want := fmt.Sprintf("[[%d,%[1]d]]", chaosDevices)
	for calls := 1; !s.t.Failed(); calls++ {
		answer, err := s.server.callAs(s.t.Context(), key, "scalepad_query", devicesQuery)
		s.judge(s.t.Context(), key, answer, err, gjson.Get(answer.text, "rows").Raw == want)
		switch {
		case answer.note == fault.OK && time.Now().After(s.until):
			return
		case answer.note == fault.OK:
			calls = 0
		case calls == patience:
			s.t.Errorf("%s's load did not finish in %d calls: %.300s", key, calls, answer.text)
		}
	}
}

func (s *soak) query(ctx context.Context, key string) {
	answer, err := s.server.callAs(ctx, key, "scalepad_query", namesQuery)
	s.judge(ctx, key, answer, err, gjson.Get(answer.text, "rows").Raw == `[["`+ownerOf(key)+`"]]`)
}

func (s *soak) judge(ctx context.Context, key string, answer reply, err error, isRight bool) {
	isClear := slices.Contains([]fault.Kind{fault.Upstream, fault.Timeout, fault.RateLimited, fault.Incomplete}, answer.note)
	switch {
	case err != nil && ctx.Err() != nil:
		answer.note = hungUp
	case strings.Count(answer.text, "owner-") != strings.Count(answer.text, ownerOf(key)) || strings.Contains(answer.text, "tenant-key-"):
		s.t.Errorf("%s saw a key, or another tenant's data: %.300s", key, answer.text)
	case err != nil || (!isRight && (!isClear || gjson.Get(answer.text, "next").Str == "")):
		s.t.Errorf("%s got neither the right answer nor a clear error: %v %d %.300s", key, err, answer.status, answer.text)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reads[answer.note]++
}

func (s *soak) write(name string) {
	result, err := s.stdio.Try(s.t.Context(), "scalepad_quoter_suppliers_create", object{"name": name})
	if err != nil || (result.Note == fault.OK && gjson.Get(result.Text, "name").Str != name) {
		s.t.Errorf("%s: %v %s", name, err, result.Text)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writes[name] = result.Note
}

func (s *soak) checkWrites() {
	outcomes := map[fault.Kind]int{}
	for name, note := range s.writes {
		outcomes[note]++
		applied := s.upstream.timesApplied(name)
		if applied > 1 || (note != fault.OutcomeUnknown && (applied == 1) != (note == fault.OK)) {
			s.t.Errorf("%s was carried out %d times, and reported as %s", name, applied, note)
		}
	}
	s.t.Logf("writes: %v", outcomes)
	if outcomes[fault.OK] == 0 || outcomes[fault.OutcomeUnknown] == 0 {
		s.t.Error("too few writes succeeded or were lost for the soak to show anything")
	}
}

type footprint struct{ goroutines, heapBytes, inFlight, claimedBytes, upstreamConnections int }

func (s *soak) footprint() footprint {
	s.server.connections.CloseIdleConnections()
	scrape := s.server.Metrics(s.t)
	return footprint{
		goroutines:          int(gauge(s.t, scrape, "go_goroutines")),
		heapBytes:           int(gauge(s.t, scrape, "go_memstats_heap_alloc_bytes")),
		inFlight:            int(gauge(s.t, scrape, "mcp_server_calls_in_flight")),
		claimedBytes:        int(gauge(s.t, scrape, memoryUsed)),
		upstreamConnections: int(s.upstream.connections.Load()),
	}
}

func (s *soak) checkFootprint(before footprint) {
	var after footprint
	settled := harness.Eventually(func() bool {
		after = s.footprint()
		return after.inFlight == 0 && after.claimedBytes == 0 && after.upstreamConnections == 0 &&
			after.goroutines <= before.goroutines+countLeeway && after.heapBytes <= before.heapBytes+heapLeeway
	})
	s.t.Logf("before: %+v; after: %+v", before, after)
	if !settled {
		s.t.Error("the server did not return to where it began")
	}
	if log := s.server.Stderr.String() + s.stdio.Stderr.String(); strings.Contains(log, "panic") || strings.Contains(log, "DATA RACE") {
		s.t.Error("a server panicked or raced")
	}
}

// checkRested waits until all that is cached has expired, so that no leak can hide among it. Only the long soak has time for that.
// It reads the live heap from the collector's trace: a scrape of this many tenants allocates more than all that the server keeps.
func (s *soak) checkRested(before footprint) {
	const idleCollection = 2 * time.Minute // an idle Go program collects its garbage this often
	time.Sleep(load.MaxAge + idleCollection + 15*time.Second)
	collections := regexp.MustCompile(`\d+->\d+->(\d+) MB`).FindAllStringSubmatch(s.server.Stderr.String(), -1)
	if len(collections) == 0 {
		s.t.Fatal("the server traced no collection")
	}
	wholeMiB, _ := strconv.Atoi(collections[len(collections)-1][1])
	heap, bound := (wholeMiB+1)<<20, before.heapBytes+keptBuffers+tenantsWithMetrics*metricsEach
	if s.t.Logf("live heap at rest: under %d bytes, of at most %d", heap, bound); heap > bound {
		s.t.Error("the server keeps more than its buffers and each tenant's metrics")
	}
}
