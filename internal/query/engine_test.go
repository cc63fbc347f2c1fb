package query_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
)

func risksOf(forEach string) query.Source {
	return query.Source{Name: "risks", Tool: risksTool, ForEach: forEach}
}

func wantFailure(t *testing.T, err error, kind fault.Kind, texts ...string) {
	t.Helper()
	if fault.KindOf(err) != kind {
		t.Fatalf("got %s (%v), want %s", fault.KindOf(err), err, kind)
	}
	for _, text := range texts {
		if got := string(jsonvalue.Encode(fault.From(err))); !strings.Contains(got, text) {
			t.Errorf("got %s, want it to hold %s", got, text)
		}
	}
}

func TestRefusedBeforeAnyRequest(t *testing.T) {
	const everyClient = "SELECT id AS client_id FROM clients"
	for _, test := range []struct {
		name, sql string
		source    query.Source
		kind      fault.Kind
		want      string
	}{
		{"bad SQL", "SELECT * FORM clients", risksOf(everyClient), fault.InvalidArguments, "syntax error"},
		{"an unknown table", "SELECT * FROM risk", risksOf(everyClient), fault.InvalidArguments, "clients, risks"},
		{"a write in SQL", "DROP TABLE clients", risksOf(everyClient), fault.InvalidArguments, "one SELECT"},
		{"a for_each over a later source", "SELECT 1", risksOf("SELECT id FROM risks"), fault.InvalidArguments, "earlier sources"},
		{"a write as a source", "SELECT 1", query.Source{Name: "w", Tool: "scalepad_lm_initiatives_create", ForEach: everyClient}, fault.InvalidArguments, "cannot be a source"},
		{"an unknown tool", "SELECT 1", query.Source{Name: "w", Tool: "scalepad_core_client_list"}, fault.UnknownTool, clientsTool},
		{"an unknown argument", "SELECT 1", query.Source{Name: "w", Tool: clientsTool, Arguments: map[string]any{"filtr": "x"}}, fault.InvalidArguments, "filtr"},
		{"a name used twice", "SELECT 1", query.Source{Name: "Clients", Tool: clientsTool}, fault.InvalidArguments, "earlier source"},
		{"a name that is SQL", "SELECT 1", query.Source{Name: `x"(a);--`, Tool: clientsTool}, fault.InvalidArguments, "letters"},
		{"a name of SQLite's", "SELECT 1", query.Source{Name: "sqlite_master", Tool: clientsTool}, fault.InvalidArguments, "SQLite"},
	} {
		t.Run(test.name, func(t *testing.T) {
			engine := newStub(t, numberedClients(1))
			_, err := engine.try(t.Context(), test.sql, clients(), test.source)
			if wantFailure(t, err, test.kind, test.want); len(engine.sent()) > 0 {
				t.Error("a request was sent")
			}
		})
	}
	_, err := newStub(t, nil).try(t.Context(), "SELECT 1", slices.Repeat([]query.Source{clients()}, query.MaxSources+1)...)
	wantFailure(t, err, fault.LimitExceeded, "13 sources")
}

func TestForEach(t *testing.T) {
	lists := numberedClients(3)
	lists[risksPath("c0")] = []string{`{"id":1,"name":"Flood"}`, `{"id":2,"name":"Theft"}`}
	lists[risksPath("c1")] = []string{`{"id":1,"name":"Fire","client":{"id":"tenant-1"}}`}
	lists["/controlmap/v1/clients/health"] = []string{`{"client":{"id":"c0"}}`, `{"client":{"id":"c1"}}`, `{"client":{"id":"c2"}}`}
	engine := newStub(t, lists)

	const twice = "SELECT id AS client_id FROM clients, (VALUES (1), (2)) WHERE id <> 'c2'"
	answer := engine.ask(t, "SELECT client_id, client_id_2, id, name FROM risks", clients(), risksOf(twice))
	if got, want := answer.Get("rows").Raw, `[["c0",null,1,"Flood"],["c0",null,2,"Theft"],["c1","tenant-1",1,"Fire"]]`; got != want || len(engine.sent()) != 4 {
		t.Errorf("got %s, want %s from four requests", got, want)
	}
	if nulls := answer.Get("sources.0.nulls").Raw; nulls != `{"id":0}` {
		t.Errorf("got the null counts %s, want those of the column that the for_each read", nulls)
	}
	if remark := answer.Get("sources.1.remarks.client_id").Str; !strings.Contains(remark, "client_id_2") {
		t.Errorf("the remark %q does not say where the record's own client id went", remark)
	}
	if got := engine.ask(t, "SELECT count(client_id) FROM risks", clients(), risksOf(twice+" AND 0")).Get("rows").Raw; got != "[[0]]" {
		t.Errorf("a for_each without rows: got %s", got)
	}

	_, err := engine.try(t.Context(), "SELECT * FROM risks", clients(), risksOf("SELECT id AS client_id FROM clients"))
	wantFailure(t, err, fault.NotFound, `"failed_rows":[{"row":{"client_id":"c2"},"note":"NotFound"}]`, "2 of its 3")

	engine.sent()
	for forEach, want := range map[string]string{
		"SELECT nullif(id, 'c2') AS client_id FROM clients":                                             "null or empty",
		"SELECT id AS client_id, name FROM clients":                                                     "name",
		"SELECT id AS client_id, name AS client_id FROM clients":                                        "two columns",
		"WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 2001) SELECT i AS client_id FROM n": "2001 rows",
	} {
		if _, err := engine.try(t.Context(), "SELECT 1", clients(), risksOf(forEach)); err == nil || !strings.Contains(err.Error(), want) || len(engine.sent()) > 0 {
			t.Errorf("%s: got %v, want %q and no request", forEach, err, want)
		}
	}
}

func TestAForEachValueIsNeverAnOperator(t *testing.T) {
	engine := newStub(t, numberedClients(1))
	engine.ask(t, "SELECT 1", query.Source{Name: "c", Tool: clientsTool, ForEach: "SELECT 'in:house' AS filter_name"})
	if sent := fmt.Sprint(engine.sent()); !strings.Contains(sent, "=eq%3A%22in%3Ahouse%22") {
		t.Errorf("sent %s", sent)
	}
}

func TestTheCacheComesAfterScopeAndDomain(t *testing.T) {
	engine := newStub(t, numberedClients(1))
	engine.ask(t, "SELECT 1", clients())
	engine.sent()
	own, other := engine.caller.Credentials, engine.caller.Credentials
	other.Region = "eu"
	for _, test := range []struct {
		caller   access.Caller
		kind     fault.Kind
		requests int
	}{
		{access.Remote(own, catalog.AllDomains, access.ScopeRead), fault.OK, 0},
		{access.Remote(own, catalog.AllDomains), fault.Scope, 0},
		{access.Remote(own, catalog.Domains(catalog.Quoter), access.ScopeRead), fault.DomainDisabled, 0},
		{access.Remote(other, catalog.AllDomains, access.ScopeRead), fault.OK, 1},
	} {
		_, err := engine.Answer(t.Context(), test.caller, query.Query{Sources: []query.Source{clients()}, SQL: "SELECT id FROM clients"}, nil)
		if sent := engine.sent(); fault.KindOf(err) != test.kind || len(sent) != test.requests {
			t.Errorf("got %v from %v, want %s from %d requests", err, sent, test.kind, test.requests)
		}
	}
}

func TestTheResultSaysWhatItRestsOnAndLeavesOut(t *testing.T) {
	engine := newStub(t, numberedClients(450))
	whole := engine.ask(t, "SELECT count(*) AS n FROM clients WHERE lifecycle IS NULL AND name <> ''", clients())
	if got, want := whole.Get("[columns,rows,complete,sources.0.{name,rows,nulls,remarks}]").Raw,
		`[["n"],[[450]],true,{"name":"clients","rows":450,"nulls":{"lifecycle":450,"name":0},"remarks":{"lifecycle":"such as CUSTOMER"}}]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for _, sql := range []string{"SELECT id FROM clients", "SELECT * FROM clients", "SELECT printf('%.3000c', 'x') FROM clients"} {
		cut := engine.ask(t, sql, clients())
		if len(cut.Raw) > resultLimit || cut.Get("complete").Raw != "false" || cut.Get("total_rows").Int() != 450 || !cut.Get("rows").IsArray() {
			t.Errorf("%s: got %d bytes: %s", sql, len(cut.Raw), cut)
		}
	}
}

func TestRowsAreWholeOrRefused(t *testing.T) {
	engine := newStub(t, map[string][]string{clientsPath: {`{"id":"a","tags":[1],"on":true}`}})
	rows, _, err := engine.Rows(t.Context(), engine.caller, query.Query{Sources: []query.Source{clients()}, SQL: `SELECT id, name, tags, "on", 1.5 AS n FROM clients`}, nil)
	if want := []map[string]any{{"id": "a", "name": nil, "tags": "[1]", "on": true, "n": json.Number("1.5")}}; err != nil || !reflect.DeepEqual(rows, want) {
		t.Errorf("got %v, %v; want %v", rows, err, want)
	}
	_, _, err = engine.Rows(t.Context(), engine.caller, query.Query{SQL: "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 10001) SELECT i FROM n"}, nil)
	wantFailure(t, err, fault.LimitExceeded, "10001 rows")
}

func TestAPanicWhileLoadingIsContained(t *testing.T) {
	engine := newStub(t, numberedClients(1))
	_, err := engine.Answer(t.Context(), engine.caller, query.Query{Sources: []query.Source{clients()}, SQL: "SELECT 1"}, func(int, int, string) { panic("progress") })
	wantFailure(t, err, fault.Internal)
	engine.ask(t, "SELECT 1", clients())
}
