package resilience_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/test/harness"
)

// listing is one answer of a list whose cursor is an offset.
type listing struct {
	request, offset int // the request's number, from 1; where its page starts
	records         []string
}

const listed, perPage = 600, 200

func (l listing) page() string {
	return strings.Join(l.records[l.offset:min(l.offset+perPage, len(l.records))], ",")
}

func (l listing) next() string {
	if l.offset+perPage >= len(l.records) {
		return "null"
	}
	return strconv.Quote(strconv.Itoa(l.offset + perPage))
}

func (l listing) body(total int) string {
	return fmt.Sprintf(`{"data":[%s],"total_count":%d,"next_cursor":%s}`, l.page(), total, l.next())
}

func (l listing) plain() (int, string) { return http.StatusOK, l.body(len(l.records)) }

// on gives one answer of its own to the requests that it picks.
func on(picks func(listing) bool, status int, body string) func(listing) (int, string) {
	return func(l listing) (int, string) {
		if picks(l) {
			return status, body
		}
		return l.plain()
	}
}

func TestAQueryHasEveryRecordOrSaysThatItFailed(t *testing.T) {
	t.Parallel()
	second := func(l listing) bool { return l.request == 2 }
	later := func(l listing) bool { return l.offset > 0 }
	const none, failure = `{"data":[],"total_count":0,"next_cursor":null}`, `{"data":null,"errors":[{"detail":"timeout"}]}`
	tests := map[string]struct {
		answer func(listing) (status int, body string)
		want   fault.Kind
	}{
		"an-expired-cursor":          {on(second, http.StatusBadRequest, `{"errors":[{"detail":"bad cursor"}]}`), fault.OK},
		"a-cursor-that-is-not-found": {on(second, http.StatusNotFound, `{"errors":[{"detail":"no such cursor"}]}`), fault.OK},
		"no-cursor-is-found":         {on(later, http.StatusNotFound, `{"errors":[{"detail":"no such cursor"}]}`), fault.Rejected},
		"no-cursor-is-taken":         {on(later, http.StatusBadRequest, `{"errors":[{"detail":"bad cursor"}]}`), fault.Rejected},
		"one-empty-page":             {on(second, http.StatusOK, none), fault.OK},
		"later-pages-are-empty":      {on(later, http.StatusOK, none), fault.Incomplete},
		"a-failure-with-status-200":  {on(func(listing) bool { return true }, http.StatusOK, failure), fault.Upstream},
		"a-total-that-is-too-low":    {func(l listing) (int, string) { return http.StatusOK, l.body(250) }, fault.OK},
		"a-total-that-is-too-high":   {func(l listing) (int, string) { return http.StatusOK, l.body(listed + 1) }, fault.Incomplete},
		"a-total-of-what-is-left":    {func(l listing) (int, string) { return http.StatusOK, l.body(listed - l.offset) }, fault.OK},
		"the-cursor-is-ignored":      {func(l listing) (int, string) { l.offset = 0; return l.plain() }, fault.Upstream},
		"no-cursor-on-a-full-last-page": {func(l listing) (int, string) {
			return http.StatusOK, strings.Replace(l.body(listed), `,"next_cursor":null`, "", 1)
		}, fault.OK},
		"one-goes-as-one-comes": {func(l listing) (int, string) {
			if l.request > 1 {
				l.records = append(l.records[1:], fmt.Sprintf(`{"id": 0, "record_created_at": %q}`, time.Now().UTC().Format(time.RFC3339)))
			}
			return l.plain()
		}, fault.OK},
	}
	requests := map[string]*atomic.Int32{}
	for name := range tests {
		requests[name] = &atomic.Int32{}
	}
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := r.Header.Get("X-Api-Key")
		l := listing{request: int(requests[name].Add(1))}
		l.offset, _ = strconv.Atoi(r.URL.Query().Get("cursor"))
		for id := range listed {
			l.records = append(l.records, fmt.Sprintf(`{"id":%d}`, id+1))
		}
		status, body := tests[name].answer(l)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}))
	t.Cleanup(upstream.Close)
	server := startGateway(t, harness.Env{"SCALEPAD_BASE_URL": upstream.URL, "MCP_TIME_ZONE": "UTC"})

	for name, test := range tests {
		answer, err := server.callAs(t.Context(), name, "scalepad_query", `{"sources":[{"name":"d","tool":"`+listDevices+`"}],"sql":"SELECT count(*) FROM d WHERE id <> 0"}`)
		if err != nil || answer.note != test.want || test.want == fault.OK && gjson.Get(answer.text, "rows.0.0").Int() != listed {
			t.Errorf("%s: got %v %.400s, want %s", name, err, answer.text, test.want)
		}
	}
}

func TestRecordsThatLookAlikeWithTheChosenFieldsAreAllCounted(t *testing.T) {
	t.Parallel()
	upstream, env := harness.StartSandbox(t, smallMSP())
	session := harness.StartStdio(t, env, harness.Client{})
	count := func(arguments string) int64 {
		return gjson.Get(session.OK(t, "scalepad_query",
			`{"sources":[{"name":"i","tool":"scalepad_quoter_items_list","arguments":`+arguments+`}],"sql":"SELECT count(*) FROM i"}`), "rows.0.0").Int()
	}
	if all, narrow := count(`{}`), count(`{"fields":"taxable"}`); all < 3 || narrow != all {
		t.Errorf("counted %d of %d items", narrow, all)
	}
	if sent := upstream.Requests(); sent[len(sent)-1].Query.Get("fields") != "taxable,id" {
		t.Errorf("sent %s", sent[len(sent)-1].Query)
	}
}

func TestACursorDoesNotShowRecordsAsTheyWereBeforeAWrite(t *testing.T) {
	t.Parallel()
	var writes atomic.Int32
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.Method == http.MethodPost {
			fmt.Fprintf(w, `{"id":"new%d"}`, writes.Add(1))
			return
		}
		record := fmt.Sprintf(`{"id":"s","name":%q,"writes":%d}`, strings.Repeat("n", 500), writes.Load())
		fmt.Fprintf(w, `{"data":[%s%s],"next_cursor":null}`, strings.Repeat(record+",", 20), record)
	}))
	t.Cleanup(upstream.Close)
	session := harness.StartStdio(t, harness.Env{"SCALEPAD_BASE_URL": upstream.URL, "SCALEPAD_API_KEY": "key", "MCP_MAX_RESULT_BYTES": "2000"}, harness.Client{})

	const list = "scalepad_quoter_suppliers_list"
	rest := object{"cursor": gjson.Get(session.OK(t, list, object{}), "next_cursor").Str}
	session.OK(t, list, rest)
	session.OK(t, "scalepad_quoter_suppliers_create", object{"name": "Dock Supply"})
	if got := session.Call(t, list, rest); got.Note != fault.Incomplete {
		t.Errorf("got %.200s, want to hear that the data has changed", got.Text)
	}
}
