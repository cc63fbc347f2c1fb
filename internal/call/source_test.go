package call_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/scalepad/filter"
)

// tickets serves one ticket for each day of January, and takes one bound on that day.
func tickets(t *testing.T, sorts bool, requests *atomic.Int32) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		query := r.URL.Query()
		if len(query["filter[timeline.created_at]"]) != 1 {
			t.Errorf("sent %s", query)
		}
		operator, bound, _ := strings.Cut(query.Get("filter[timeline.created_at]"), ":")
		var days []int
		for i := range 31 {
			day := 1 + i*12%31
			if after := fmt.Sprintf("2027-01-%02dT12:00:00Z", day) > bound; after == strings.HasPrefix(operator, "g") {
				days = append(days, day)
			}
		}
		if sorts {
			if slices.Sort(days); strings.HasPrefix(query.Get("sort"), "-") {
				slices.Reverse(days)
			}
		}
		from, _ := strconv.Atoi(query.Get("cursor"))
		size, _ := strconv.Atoi(query.Get("page_size"))
		var records []string
		for _, day := range days[from:min(from+size, len(days))] {
			records = append(records, fmt.Sprintf(`{"id":%d,"timeline":{"created_at":"2027-01-%02[1]dT12:00:00Z"}}`, day))
		}
		next := "null"
		if from+size < len(days) {
			next = fmt.Sprintf(`"%d"`, from+size)
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"data":[%s],"total_count":%d,"next_cursor":%s}`, strings.Join(records, ","), len(days), next)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestASourceTakesTwoBoundsOnAFieldThatTakesOne(t *testing.T) {
	const field = "timeline.created_at"
	same := func(c *call.Call) (*call.Call, error) { return c, nil }
	between := []any{"gte:2027-01-05", "lte:2027-01-10"}
	for name, test := range map[string]struct {
		filter   any
		derive   func(*call.Call) (*call.Call, error)
		sorts    bool
		want     string
		requests int32
	}{
		"ends at the far bound":     {between, same, true, "[5 6 7 8 9 10]", 2},
		"in descending order":       {between, func(c *call.Call) (*call.Call, error) { return c.Sorted("-" + field) }, true, "[5 6 7 8 9 10]", 2},
		"narrowed again":            {between, func(c *call.Call) (*call.Call, error) { return c.Narrow(field, filter.After, "2027-01-08") }, true, "[9 10]", 1},
		"one day":                   {"2027-01-07", same, true, "[7]", 1},
		"where the sort is ignored": {between, same, false, "[5 6 7 8 9 10]", 6},
	} {
		var requests atomic.Int32
		exec, caller := startWith(t, map[string]string{"SCALEPAD_BASE_URL": tickets(t, test.sorts, &requests), "SCALEPAD_API_KEY": "key", "MCP_TIME_ZONE": "UTC"})
		source, err := exec.Source(t.Context(), caller, "scalepad_core_tickets_list", map[string]any{"filter": map[string]any{field: test.filter}})
		if err == nil {
			source, err = test.derive(source.WithPageSize(5))
		}
		var ids []int64
		for page, first := (call.Page{}), true; err == nil && (first || page.Next != ""); first = false {
			page, err = exec.Page(t.Context(), source, page.Next)
			for _, record := range page.Records {
				ids = append(ids, gjson.Get(record, "id").Int())
			}
		}
		if slices.Sort(ids); err != nil || fmt.Sprint(ids) != test.want || requests.Load() != test.requests {
			t.Errorf("%s: got %v in %d requests, %v", name, ids, requests.Load(), err)
		}
	}
}

func TestAFullPageWithNoCursorFailsOnlyWhereRecordsMayBeOutOfReach(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.URL.Query().Get("page_size"))
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"data":[%s{}]}`, strings.Repeat("{},", size-1))
	}))
	t.Cleanup(server.Close)
	exec, caller := startWith(t, map[string]string{"SCALEPAD_BASE_URL": server.URL, "SCALEPAD_API_KEY": "key"})
	source, err := exec.Source(t.Context(), caller, "scalepad_core_tickets_list", nil)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := exec.Page(t.Context(), source, ""); err == nil {
		t.Error("a full first page passed for the whole list")
	}
	if _, err := exec.Page(t.Context(), source, "2"); err != nil {
		t.Errorf("the last page: %v", err)
	}
	if page, err := exec.Page(t.Context(), source.WithPageSize(1), ""); err != nil || page.Total != -1 {
		t.Errorf("a count: got %d, %v; want -1", page.Total, err)
	}
}
