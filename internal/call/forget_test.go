package call_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
)

func TestA401DropsTheNamesTheZoneAndOversizedAnswers(t *testing.T) {
	var revoked atomic.Bool
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if revoked.Load() {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		var clients []string
		for i := range 20 {
			clients = append(clients, fmt.Sprintf(`{"id":"c%d","name":%q}`, i, strings.Repeat("n", 500)))
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"data":[%s],"next_cursor":null,"settings":{"region":{"time_zone":"Asia/Tokyo"}}}`, strings.Join(clients, ","))
	}))
	t.Cleanup(upstream.Close)
	exec, operator := startWith(t, map[string]string{"SCALEPAD_BASE_URL": upstream.URL, "SCALEPAD_API_KEY": "key", "MCP_MAX_RESULT_BYTES": "2000"})
	caller := access.Remote(operator.Credentials, catalog.AllDomains, access.ScopeRead)
	list := func(cursor string) (next string, _ error) {
		result, err := exec.Run(t.Context(), caller, "scalepad_core_clients_list", map[string]any{"cursor": cursor}, false)
		return gjson.GetBytes(result.Text, "next_cursor").Str, err
	}
	cursor, _ := list("")
	state := func() string {
		_, names := exec.Clients(t.Context(), caller, catalog.Core)
		_, walk := list(cursor)
		zone, _ := exec.Zone(t.Context(), caller)
		return fmt.Sprint(fault.KindOf(names), " ", fault.KindOf(walk), " ", zone)
	}
	const working, refused = string(fault.OK) + " " + string(fault.OK) + " Asia/Tokyo", "Unauthorized Unauthorized UTC"

	state()
	if revoked.Store(true); state() != working {
		t.Fatalf("before any 401: got %s, want all three from the cache", state())
	}
	_, _ = list("")
	if got := state(); got != refused {
		t.Errorf("after a 401: got %s, want %s", got, refused)
	}
	if revoked.Store(false); state() != working {
		t.Errorf("once the key works again: got %s, want %s", state(), working)
	}
}
