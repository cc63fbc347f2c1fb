package query_test

import (
	"testing"

	"scalepad-mcp/internal/query"
)

func TestARecordThatMovesBetweenTwoReadsOfAForEachCountsOnce(t *testing.T) {
	const path, sql = "/app/v1/assets/hardware", "SELECT filter_type, id FROM d ORDER BY 1, 2"
	devices := func(forEach string) query.Source {
		return query.Source{Name: "d", Tool: "scalepad_lm_hardware_list", ForEach: forEach}
	}
	engine := newStub(t, map[string][]string{path: {`{"id":"moves","type":"Server"}`, `{"id":"both","type":["Server","Virtual"],"name":"old"}`}})
	engine.ask(t, sql, devices("SELECT 'Server' AS filter_type"))
	engine.change(func() {
		engine.lists[path] = []string{`{"id":"moves","type":"Virtual"}`, `{"id":"both","type":["Virtual","Server"],"name":"new"}`}
	})
	got := engine.ask(t, sql, devices("SELECT 'Server' AS filter_type UNION SELECT 'Virtual'"))
	if got.Get("rows").Raw != `[["Server","both"],["Virtual","both"],["Virtual","moves"]]` || got.Get("sources.0.rows").Int() != 3 {
		t.Errorf("got %s", got)
	}
}
