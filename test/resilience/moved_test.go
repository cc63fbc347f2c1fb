package resilience_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

// board is a list whose records each have one value of a filter.
type board struct {
	filter, record string // a record is formatted from its id and value

	mu       sync.Mutex
	values   []string // by id
	edited   map[int]bool
	requests int
}

func (b *board) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.requests++
	query := r.URL.Query()
	wanted := query.Get("filter[" + b.filter + "]")
	wanted = wanted[strings.Index(wanted, ":")+1:]
	var l listing
	for id, value := range b.values {
		if slices.Contains(strings.Split(wanted, ","), value) && (b.edited[id] || !query.Has("filter[record_updated_at]")) {
			l.records = append(l.records, fmt.Sprintf(b.record, id, value))
		}
	}
	l.offset, _ = strconv.Atoi(query.Get("cursor"))
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, l.body(len(l.records)))
}

func TestARecordThatMovesBetweenTheReadsOfAForEachCountsOnceInItsNewPlace(t *testing.T) {
	t.Parallel()
	const tickets, ticket = "scalepad_core_tickets_list",
		`{"id":"%d","board":{"name":%q},"record_created_at":"2020-01-01T00:00:00Z","record_updated_at":"2020-01-01T00:00:00Z"}`
	const devices, device = "scalepad_lm_hardware_list", `{"id":"%[1]d"}`
	for name, test := range map[string]struct {
		tool, filter, record string
		each                 int
		from, to             string // a is read first
		want                 string
		requests             int
	}{
		"nothing moves":                   {tickets, "board.name", ticket, 5, "a", "a", `[["a",5],["b",5],["c",5]]`, 3},
		"into a short read":               {tickets, "board.name", ticket, 5, "b", "a", `[["a",6],["b",4],["c",5]]`, 6},
		"into a long read":                {tickets, "board.name", ticket, 2000, "b", "a", `[["a",2001],["b",1999],["c",2000]]`, 24},
		"into a read with no edit times":  {devices, "processor", device, 300, "b", "a", `[["a",301],["b",299],["c",300]]`, 12},
		"out, by a value that is unshown": {devices, "processor", device, 5, "a", "b", `[["a",4],["b",6],["c",5]]`, 7},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := &board{filter: test.filter, record: test.record, values: slices.Repeat([]string{"a", "b", "c"}, test.each)}
			upstream := httptest.NewServer(b)
			t.Cleanup(upstream.Close)
			session := harness.StartStdio(t, harness.Env{"SCALEPAD_API_KEY": "key", "SCALEPAD_BASE_URL": upstream.URL, "MCP_TIME_ZONE": "UTC"}, harness.Client{})
			column := "filter_" + strings.ReplaceAll(test.filter, ".", "_")
			ask := func(others string) (rows string, requests int) {
				rows = gjson.Get(session.OK(t, "scalepad_query", fmt.Sprintf(
					`{"sources":[{"name":"d","tool":%q,"for_each":"SELECT 'a' AS %s%s"}],"sql":"SELECT %[2]s, count(*) FROM d GROUP BY 1 ORDER BY 1"}`,
					test.tool, column, others)), "rows").Raw
				b.mu.Lock()
				defer b.mu.Unlock()
				requests, b.requests = b.requests, 0
				return rows, requests
			}
			ask("")
			b.mu.Lock()
			moved := slices.Index(b.values, test.from)
			b.values[moved], b.edited = test.to, map[int]bool{moved: true, 3: true}
			b.mu.Unlock()
			for _, most := range []int{test.requests, 0} { // the second time, all is in the cache
				if rows, requests := ask(" UNION SELECT 'b' UNION SELECT 'c'"); rows != test.want || requests > most {
					t.Errorf("got %s in %d requests, want %s in at most %d", rows, requests, test.want, most)
				}
			}
		})
	}
}

func TestARecordThatMovesBetweenTheClientsOfAForEachCountsOnceInItsNewPlace(t *testing.T) {
	t.Parallel()
	const devices, tickets, prices = "scalepad_lm_hardware_list", "scalepad_lm_tickets_list", "scalepad_lm_warranty_pricing_list"
	for name, test := range map[string]struct {
		tool     string
		cached   int // how many clients are read before the move, in their order
		from, to int
	}{
		"a device, into a cached client":                  {devices, 1, 25, 0},
		"a device, out of a cached client":                {devices, 1, 0, 25},
		"a device, into the last of many cached clients":  {devices, 20, 25, 19},
		"a ticket, which names no client, into one":       {tickets, 1, 25, 0},
		"a ticket, out of the last of many":               {tickets, 20, 19, 25},
		"a price, which has no list of all clients, into": {prices, 1, 25, 0},
		"a price, into the last of many cached clients":   {prices, 20, 25, 19},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			upstream, env := harness.StartSandbox(t, sandbox.Options{Clients: 26, Devices: 520, Tidy: true, RateLimit: sandbox.Unlimited})
			session, clients := harness.StartStdio(t, env, harness.Client{}), upstream.Data().Clients
			ask := func(clients []*msp.Client, refresh bool) string {
				var selects []string
				for _, client := range clients {
					selects = append(selects, "SELECT '"+client.ID+"' AS client_id")
				}
				source := object{"name": "d", "tool": test.tool, "for_each": strings.Join(selects, " UNION ALL ")}
				return gjson.Get(session.OK(t, "scalepad_query", object{
					"sources": []object{source}, "sql": "SELECT client_id, count(*) FROM d GROUP BY 1 ORDER BY 1", "refresh": refresh,
				}), "rows").Raw
			}
			for i := range test.cached {
				ask(clients[i:i+1], false)
			}
			upstream.Edit(func(m *msp.MSP) {
				from, to := clients[test.from], clients[test.to]
				at := slices.IndexFunc(from.Devices, func(device *msp.Device) bool { return device.Renewal != nil })
				moveDevice(from.Devices[at], to)
				m.Tickets[slices.IndexFunc(m.Tickets, func(ticket *msp.Ticket) bool { return ticket.Client == from })].Client = to
			})
			got := ask(clients, false)
			upstream.ResetRequests()
			if again := ask(clients, false); again != got || upstream.RequestCount() > 0 {
				t.Errorf("the same call again gave %s in %d requests, want %s from the cache", again, upstream.RequestCount(), got)
			}
			if want := ask(clients, true); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func moveDevice(device *msp.Device, to *msp.Client) {
	device.Client.Devices = slices.DeleteFunc(device.Client.Devices, func(other *msp.Device) bool { return other == device })
	device.Client, to.Devices = to, append(to.Devices, device)
}

func TestARecountLosesNoDeviceToASecondMove(t *testing.T) {
	t.Parallel()
	// Clients 0 and 1 are cached, and then client 1 gains a device from client 2.
	for name, isDuringRecount := range map[string]bool{"and gives one to client 0": false, "and gives one away just before it is read again": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			upstream := sandbox.New(sandbox.Options{Clients: 3, Devices: 90, Tidy: true, RateLimit: sandbox.Unlimited})
			clients := upstream.Data().Clients
			secondMove := func(*msp.MSP) { moveDevice(clients[1].Devices[0], clients[0]) }
			var loads atomic.Int32
			counted := make(chan struct{})
			noteCount := sync.OnceFunc(func() { close(counted) })
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				client, isCount := r.URL.Query().Get("client_id"), r.URL.Query().Get("page_size") == "1"
				if isDuringRecount && client == clients[1].ID && !isCount && loads.Add(1) == 2 {
					select {
					case <-counted:
					case <-r.Context().Done():
					}
					upstream.Edit(secondMove)
				}
				if upstream.ServeHTTP(w, r); client == clients[0].ID && isCount {
					noteCount()
				}
			}))
			t.Cleanup(server.Close)
			session := harness.StartStdio(t, harness.Env{"SCALEPAD_API_KEY": "key", "SCALEPAD_BASE_URL": server.URL}, harness.Client{})
			ask := func(without string) string {
				source := object{"name": "d", "tool": "scalepad_lm_hardware_list", "for_each": "SELECT client_id FROM clients WHERE client_id <> '" + without + "'"}
				return gjson.Get(session.OK(t, "scalepad_query", object{"sources": []object{source}, "sql": "SELECT count(*), count(DISTINCT id) FROM d"}), "rows").Raw
			}
			ask(clients[2].ID)
			if upstream.Edit(func(*msp.MSP) { moveDevice(clients[2].Devices[0], clients[1]) }); !isDuringRecount {
				upstream.Edit(secondMove)
			}
			if got := ask("none"); got != "[[90,90]]" {
				t.Errorf("got %s, want each of 90 devices once", got)
			}
		})
	}
}
