package query_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query"
)

const quotesPath = "/quoter/v1/quotes"

// quotesStub has one client, and quotes of one line each.
func quotesStub(t *testing.T, quotes int) *stub {
	t.Helper()
	engine := newStub(t, numberedClients(1))
	engine.change(func() {
		engine.bodies = map[string]string{}
		engine.lists["/cs/v1/quotes"], engine.lists["/app/v1/clients"] = nil, nil
		for i := range quotes {
			engine.lists[quotesPath] = append(engine.lists[quotesPath], fmt.Sprintf(`{"id":"q%d","client":{"name":"Client 0"}}`, i))
			engine.bodies[fmt.Sprint(quotesPath, "/q", i)] = fmt.Sprintf(`{"id":"q%d","sections":[{"line_items":[{"id":"l%[1]d"}]}]}`, i)
		}
	})
	return engine
}

func TestAQuoteThatComesAsAFailureWithStatus200FailsItsLinesAndIsNamed(t *testing.T) {
	const count, second = "SELECT count(*) FROM quote_lines", quotesPath + "/q1"
	for _, body := range []string{"", "{}", `{"errors":[{"detail":"timeout"}]}`} {
		engine := quotesStub(t, 3)
		whole := engine.bodies[second]
		engine.change(func() { engine.bodies[second] = body })
		_, err := engine.try(t.Context(), count)
		wantFailure(t, err, fault.Incomplete, "q1", "holds no record")

		engine.change(func() { engine.bodies[second] = whole })
		if got := engine.ask(t, count).Get("rows").Raw; got != "[[3]]" {
			t.Errorf("after %q: got %s, want 3 lines", body, got)
		}
	}
}

func TestARegisterThatComesAsAFailureWithStatus200FailsItsTableAndNamesTheClient(t *testing.T) {
	engine := newStub(t, numberedClients(1))
	engine.change(func() {
		engine.lists["/controlmap/v1/clients/health"] = []string{`{"client":{"id":"c0","name":"Client 0"}}`}
		engine.bodies = map[string]string{"/controlmap/v1/clients/c0/controls/search": `{"errors":[{"detail":"timeout"}]}`}
	})
	_, err := engine.try(t.Context(), "SELECT count(*) FROM controls")
	wantFailure(t, err, fault.Incomplete, "Client 0", "holds no list")
}

func TestARefreshThatRunsOutOfTimeWhileAClientsNameIsCheckedGoesOn(t *testing.T) {
	t.Parallel()
	engine := quotesStub(t, 500)
	engine.change(func() { engine.hang = "400" })
	count := query.Query{SQL: "SELECT count(*) FROM quotes WHERE client = 'Client 0'", Refresh: true}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
	defer cancel()
	_, err := engine.Answer(ctx, engine.caller, count, nil)
	if wantFailure(t, err, fault.Incomplete, "still loading"); !fault.From(err).Resumable {
		t.Error("the call cannot be resumed")
	}

	engine.sent()
	close(engine.release)
	answer, err := engine.Answer(t.Context(), engine.caller, count, nil)
	if sent := strings.Join(engine.sent(), " "); err != nil || gjson.GetBytes(answer, "rows").Raw != "[[500]]" || strings.Contains(sent, "cursor=400") {
		t.Errorf("got %s, %v from %s; want 500 from the load that went on", answer, err, sent)
	}
}

func TestReadsThatWereNotBegunAreCountedAndNotSaidToGoOn(t *testing.T) {
	t.Parallel()
	engine := quotesStub(t, 100)
	engine.ask(t, "SELECT count(*) FROM quotes")
	engine.change(func() { engine.hangsBodies = true })
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	_, err := engine.try(ctx, "SELECT count(*) FROM quote_lines")
	wantFailure(t, err, fault.Incomplete, "not yet begun: 84", "again now")

	close(engine.release)
	if got := engine.ask(t, "SELECT count(*) FROM quote_lines").Get("rows").Raw; got != "[[100]]" {
		t.Errorf("got %s, want 100 lines", got)
	}
}

func TestARefusedReadIsNotMadeAgainByTheCallThatCarriesOnButIsByANewOne(t *testing.T) {
	const count, gone, failing = "SELECT count(*) FROM quote_lines", quotesPath + "/q0", quotesPath + "/q1"
	engine := quotesStub(t, 3)
	whole := maps.Clone(engine.bodies)
	engine.change(func() { delete(engine.bodies, gone); engine.bodies[failing] = "" })
	_, err := engine.try(t.Context(), count)
	wantFailure(t, err, fault.Incomplete)

	engine.sent()
	engine.change(func() { engine.bodies = whole })
	answer := engine.ask(t, count)
	if sent := engine.sent(); !slices.Equal(sent, []string{failing}) || answer.Get("rows").Raw != "[[2]]" || !strings.Contains(answer.Raw, "could not be found") {
		t.Errorf("got %s from %v; want 2 lines and a note, from one request", answer.Raw, sent)
	}
	if got := engine.ask(t, count).Get("rows").Raw; got != "[[3]]" {
		t.Errorf("a new call got %s, want 3 lines", got)
	}
}
