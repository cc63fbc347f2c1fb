//go:build unix

package resilience_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"
	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/memory"
	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/telemetry"
	"scalepad-mcp/test/harness"
)

const sharedDevices, sharedPages = 600, 3

// replicas is three servers that share a cache.
type replicas struct {
	all      []gateway
	store    *valkey
	upstream *sandbox.Server
}

func startReplicas(t *testing.T, settings harness.Env) *replicas {
	r := &replicas{store: newValkey(t)}
	r.store.start()
	var env harness.Env
	r.upstream, env = harness.StartSandbox(t, sandbox.Options{Clients: 15, Devices: sharedDevices, MinLatency: 50 * time.Millisecond})
	for range 3 {
		r.all = append(r.all, startGateway(t, env.With(harness.Env{"SCALEPAD_API_KEY": "", "MCP_CACHE_URL": r.store.URL}).With(settings)))
	}
	r.awaitStore(t, 1)
	return r
}

func (r *replicas) awaitStore(t *testing.T, up float64) {
	for _, replica := range r.all {
		replica.awaitGauge(t, "mcp_server_cache_store_up", up)
	}
}

func (r *replicas) ask(t *testing.T, replica int, key string, refresh bool) reply {
	arguments := fmt.Sprintf(`{"sources":[{"name":"d","tool":%q}],"sql":"SELECT count(DISTINCT id), sum(name = 'RENAMED') FROM d","refresh":%t}`, listDevices, refresh)
	answer, err := r.all[replica].callAs(t.Context(), key, "scalepad_query", arguments)
	if err != nil {
		t.Error(err)
	}
	return answer
}

// want asks one replica, and checks the answer and how many pages the tenant has read by then.
func (r *replicas) want(t *testing.T, replica int, key string, pages int) {
	t.Helper()
	answer := r.ask(t, replica, key, false)
	if got := r.pagesRead(key); gjson.Get(answer.text, "rows.0.0").Int() != sharedDevices || got != pages {
		t.Errorf("%s on replica %d: got %.200s after %d pages, want %d", key, replica, answer.text, got, pages)
	}
}

func (r *replicas) pagesRead(key string) int {
	return len(slices.DeleteFunc(r.upstream.Requests(), func(request sandbox.Request) bool {
		return request.Key != key || !strings.HasSuffix(request.Path, "/hardware")
	}))
}

// stored loads the devices for a new tenant on the first replica, and returns the name under which they were stored.
func (r *replicas) stored(t *testing.T, key string) string {
	t.Helper()
	before := r.store.lists()
	r.want(t, 0, key, sharedPages)
	var added []string
	if !harness.Eventually(func() bool {
		added = slices.DeleteFunc(r.store.lists(), func(name string) bool { return slices.Contains(before, name) })
		leases, _ := redis.Strings(r.store.do("KEYS", "*:lease"))
		return len(added) == 1 && len(leases) == 0
	}) {
		t.Fatalf("the store has the new lists %v, want one", added)
	}
	return added[0]
}

func (v *valkey) lists() []string {
	scan, _ := redis.Values(v.do("SCAN", 0, "COUNT", 10_000, "TYPE", "list"))
	names, _ := redis.Strings(scan[1], nil)
	return names
}

func TestReplicasShareWhatTheyLoad(t *testing.T) {
	// Not parallel: it counts pages, and a replica loads for itself when a busy machine makes the store time out.
	r := startReplicas(t, nil)

	t.Run("one loads at a time", func(t *testing.T) {
		var calls sync.WaitGroup
		for replica := range r.all {
			calls.Go(func() { r.want(t, replica, "eager-tenant", sharedPages) })
		}
		calls.Wait()
	})

	t.Run("a follow-up makes no request, and a dump shows nothing", func(t *testing.T) {
		r.stored(t, tenantKey)
		r.want(t, 1, tenantKey, sharedPages)
		names, _ := redis.Strings(r.store.do("KEYS", "*"))
		for _, name := range names {
			items, _ := redis.Strings(r.store.do("LRANGE", name, 0, -1))
			dump, _ := redis.String(r.store.do("DUMP", name))
			for _, readable := range []string{tenantKey, "hardware", "serial_number", r.upstream.Data().Devices[0].ID} {
				if strings.Contains(name+dump+strings.Join(items, ""), readable) {
					t.Errorf("%s shows %q", name, readable)
				}
			}
			const zstdMagic = "\x28\xb5\x2f\xfd"
			if slices.ContainsFunc(items, func(item string) bool { return strings.HasPrefix(item, zstdMagic) }) {
				t.Errorf("%s holds a page that is only compressed", name)
			}
			if life, _ := redis.Int(r.store.do("PTTL", name)); life == -1 {
				t.Errorf("%s never expires", name)
			}
		}
	})

	t.Run("a spoilt entry is loaded again", func(t *testing.T) {
		another := r.stored(t, "another-tenant")
		for name, spoil := range map[string]func(list string) []any{
			"missing":   func(list string) []any { return []any{"DEL", list} },
			"cut short": func(list string) []any { return []any{"RPOP", list} },
			"a changed page": func(list string) []any {
				return []any{"LSET", list, 2, "something else that is long enough to be sealed"}
			},
			"another tenant's": func(list string) []any { return []any{"COPY", another, list, "REPLACE"} },
			"no list":          func(list string) []any { return []any{"SET", list, "text", "PX", 60_000} },
			"a page twice": func(list string) []any {
				return []any{"EVAL", `redis.call('LSET', KEYS[1], 2, redis.call('LINDEX', KEYS[1], 1))`, 1, list}
			},
		} {
			key := "tenant-with-" + strings.ReplaceAll(name, " ", "-")
			command := spoil(r.stored(t, key))
			if _, err := r.store.do(command[0].(string), command[1:]...); err != nil {
				t.Fatal(err)
			}
			r.want(t, 1, key, 2*sharedPages)
			r.want(t, 2, key, 2*sharedPages)
		}
	})

	t.Run("a refresh reaches the others", func(t *testing.T) {
		const key = "refreshing-tenant"
		r.stored(t, key)
		r.upstream.Edit(func(data *msp.MSP) { data.Devices[0].Name = "RENAMED" })
		r.ask(t, 1, key, true)
		if !harness.Eventually(func() bool { return gjson.Get(r.ask(t, 0, key, false).text, "rows.0.1").Int() == 1 }) || r.pagesRead(key) != 2*sharedPages {
			t.Errorf("the first replica kept its old records, or read %d pages in all", r.pagesRead(key))
		}
	})

	t.Run("a 401 reaches the others", func(t *testing.T) {
		const key = "revoked-tenant"
		r.stored(t, key)
		defer r.upstream.Inject(sandbox.Fault{Key: key, Status: http.StatusUnauthorized})()
		_, _ = r.all[1].callAs(t.Context(), key, listClients, "{}")
		for replica := range r.all {
			if answer := r.ask(t, replica, key, false); answer.note != fault.Unauthorized {
				t.Errorf("replica %d answered %.200s", replica, answer.text)
			}
		}
	})

	t.Run("calls go on without the store", func(t *testing.T) {
		r.store.freeze()
		r.want(t, 0, "unlucky-tenant", sharedPages)
		r.store.kill()
		r.want(t, 1, "unlucky-tenant", 2*sharedPages)
		r.awaitStore(t, 0)
		r.store.start()
		r.awaitStore(t, 1)
		r.stored(t, "patient-tenant")
	})
}

func TestARefreshThatOutlastsItsCallsFinishesRoundRobin(t *testing.T) {
	t.Parallel()
	r := startReplicas(t, harness.Env{"MCP_CALL_TIMEOUT": "2s"})
	r.upstream.Inject(sandbox.Fault{PathContains: "/hardware", Delay: 1500 * time.Millisecond})
	calls := 0
	for answer := (reply{}); answer.note != fault.OK && calls < 30; calls++ {
		answer = r.ask(t, calls%3, tenantKey, true)
	}
	if pages := r.pagesRead(tenantKey); calls < 2 || calls == 30 || pages != sharedPages {
		t.Errorf("%d calls read %d pages, want several calls and %d pages", calls, pages, sharedPages)
	}
}

// cache is one replica's cache, without the binary. The caller must Close it. Its test does not run in parallel,
// as the others' sandboxes can keep this process busy for longer than the store's timeout.
func (v *valkey) cache(limit int) *load.Cache {
	return load.NewCache(load.Options{
		Budget: memory.New(memory.DefaultBytes), Store: load.OpenStore(v.URL, limit, func(err error) { v.t.Log("the store reports:", err) }), Telemetry: telemetry.Discard(),
		PageTimeout: time.Minute, Contain: func(_ context.Context, work func() error) error { return work() },
	})
}

func TestALoadThatARefreshReplacedNeverComesBack(t *testing.T) {
	store := newValkey(t)
	store.start()
	slow, other := store.cache(load.StoreBytes), store.cache(load.StoreBytes)
	defer slow.Close()
	defer other.Close()
	ask := func(ctx context.Context, cache *load.Cache, freshness load.Freshness, record func(context.Context) string) (got string) {
		job := cache.Begin(load.Order{Freshness: freshness})
		defer job.End()
		set, err := job.Load(ctx, load.Read{Page: func(ctx context.Context, _ load.Part, _ string) (load.Page, error) {
			return load.Page{Records: []string{record(ctx)}, Total: 1}, nil
		}})
		if err == nil {
			got = slices.Collect(set.Records())[0].Str
		}
		return got
	}
	ended := make(chan struct{})
	call, giveUp := context.WithCancel(t.Context())
	ask(call, slow, load.Recent, func(ctx context.Context) string {
		defer close(ended)
		time.Sleep(5 * time.Millisecond) // the store compares whole milliseconds
		giveUp()
		select {
		case <-ctx.Done():
		case <-time.After(5 * time.Second):
		}
		return `"before"`
	})
	after := func(context.Context) string { return `"after"` }
	ask(t.Context(), other, load.Refresh, after)
	<-ended
	for _, cache := range []*load.Cache{slow, other} {
		if got := ask(t.Context(), cache, load.Recent, after); got != "after" {
			t.Errorf("a follow-up got the record from %q the refresh", got)
		}
	}
}

func TestTheSharedCacheIsBounded(t *testing.T) {
	const limit = 20_000
	store := newValkey(t)
	store.start()
	cache := store.cache(limit)
	for i := range 100 {
		job := cache.Begin(load.Order{})
		_, err := job.Load(t.Context(), load.Read{Key: fmt.Sprint(i), Page: func(context.Context, load.Part, string) (load.Page, error) {
			return load.Page{Records: []string{`{"id":1}`}, Total: 1}, nil
		}})
		if job.End(); err != nil {
			t.Fatal(err)
		}
	}
	cache.Close()
	bytes := 0
	for _, name := range store.lists() {
		size, _ := redis.Int(store.do("MEMORY", "USAGE", name))
		bytes += size
	}
	if bytes == 0 || bytes > limit {
		t.Errorf("the store holds %d bytes of lists, want some, and at most %d", bytes, limit)
	}
}

func TestASharedLoadOutlivesTheStore(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(*valkey){
		"it dies":     (*valkey).kill,
		"it hangs":    (*valkey).freeze,
		"it restarts": func(v *valkey) { v.kill(); v.start() },
		"it is full":  func(v *valkey) { _, _ = v.do("CONFIG", "SET", "maxmemory", 1) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const key = "unlucky-tenant"
			r := startReplicas(t, nil)
			r.upstream.Inject(sandbox.Fault{PathContains: "/hardware", Delay: 700 * time.Millisecond})
			var calls sync.WaitGroup
			for replica := range r.all {
				calls.Go(func() {
					if answer := r.ask(t, replica, key, false); gjson.Get(answer.text, "rows.0.0").Int() != sharedDevices {
						t.Errorf("replica %d answered %.200s", replica, answer.text)
					}
				})
			}
			harness.Eventually(func() bool { return r.pagesRead(key) > 0 })
			fail(r.store)
			calls.Wait()
			if pages := r.pagesRead(key); pages > len(r.all)*sharedPages {
				t.Errorf("%d pages were read, which is more than once on each replica", pages)
			}
		})
	}
}
