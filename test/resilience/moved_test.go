package resilience_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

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
	const tickets, ticket = "scalepad_core_tickets_list", `{"id":"%d","board":{"name":%q}}`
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
		"into a read with no edit times":  {devices, "processor", device, 300, "b", "a", `[["a",301],["b",299],["c",300]]`, 9},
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
