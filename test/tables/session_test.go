package tables_test

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/sethvargo/go-envconfig"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/scalepad"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/telemetry"
	"scalepad-mcp/test/harness"
)

// startEngine serves the Go API that the brief and reports are built on.
func startEngine(t testing.TB, options sandbox.Options) (*query.Engine, access.Caller, *sandbox.Server) {
	t.Helper()
	options.RateLimit = sandbox.Unlimited
	box, env := harness.StartSandbox(t, options)
	cfg, err := config.Load(t.Context(), envconfig.MapLookuper(env.With(harness.Env{"SCALEPAD_RATE_LIMIT": "100000"})))
	if err != nil {
		t.Fatal(err)
	}
	tel := telemetry.Discard()
	client, err := scalepad.New(cfg, tel)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return query.New(call.New(cfg, catalog.Load(), client, tel), cfg, tel), access.Local(cfg), box
}

func mustSelect(t testing.TB, session *query.Session, sql string) *query.Result {
	t.Helper()
	result, err := session.Select(t.Context(), sql)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return result
}

func TestASessionForOneClientHoldsOnlyItsRows(t *testing.T) {
	t.Parallel()
	const sql = "SELECT count(*), count(DISTINCT client), count(purchased_on), count(backup) FROM devices"
	for _, sweep := range []bool{true, false} {
		engine, caller, box := startEngine(t, sandbox.Options{Clients: 10, Devices: 150})
		session := engine.Open(caller, query.Options{Sweep: sweep})
		defer session.Close()
		for _, client := range box.Data().Clients {
			result := mustSelect(t, session.ForClient(client.ID), sql)
			dated := those(client.Devices, func(d *msp.Device) bool { return !d.PurchasedAt.IsZero() })
			if got, want := fmt.Sprint(result.Rows), fmt.Sprint([][]int{{len(client.Devices), 1, len(dated), len(client.Devices)}}); got != want {
				t.Errorf("%s: got %s, want %s", client.Name, got, want)
			}
			for _, gap := range result.Gaps {
				if len(gap.Clients) != 1 || gap.Clients[0].ID != client.ID {
					t.Errorf("%s: %s", client.Name, query.GapText(gap))
				}
			}
			if isUncovered := slices.ContainsFunc(result.Gaps, func(gap tables.Gap) bool { return gap.Product == catalog.BackupRadar }); isUncovered == client.InBackupRadar {
				t.Errorf("%s: gaps %v", client.Name, result.Gaps)
			}
		}
		if sweep && box.RequestCount() != 5 {
			t.Errorf("a sweep sent %d requests, want one for each of 5 lists", box.RequestCount())
		}
	}
}

func TestOutsidersNeverSeeTheMSPsOwnBusiness(t *testing.T) {
	t.Parallel()
	engine, caller, box := startEngine(t, sandbox.Options{Clients: 2, Devices: 10})
	box.Edit(func(m *msp.MSP) { m.Initiatives[0].Internal, m.Initiatives[0].Name = true, "Raise their prices" })
	session := engine.Open(caller, query.Options{})
	defer session.Close()
	outsider := session.ForClient(box.Data().Clients[0].ID).ForOutsiders()

	for _, sql := range []string{"SELECT name FROM contracts WHERE monthly_margin > 0", "SELECT * FROM staff", "SELECT sum(monthly_cost) FROM clients"} {
		mustSelect(t, session.ForClient(box.Data().Clients[0].ID), sql)
		if _, err := outsider.Select(t.Context(), sql); err == nil || !strings.Contains(err.Error(), "must not see") {
			t.Errorf("%s: got %v, want a refusal", sql, err)
		}
	}
	if columns := fmt.Sprint(mustSelect(t, outsider, "SELECT * FROM contracts").Columns); strings.Contains(columns, "monthly_cost") || !strings.Contains(columns, "price") {
		t.Errorf("got the columns %s", columns)
	}
	for viewer, want := range map[*query.Session]int{session: 1, outsider: 0} {
		if got := mustSelect(t, viewer, "SELECT 1 FROM initiatives WHERE name = 'Raise their prices'").Total; got != want {
			t.Errorf("the internal initiative shows %d times, want %d", got, want)
		}
	}
}

func TestAnotherPackagesTableJoinsTheOthers(t *testing.T) {
	t.Parallel()
	engine, caller, box := startEngine(t, sandbox.Options{Clients: 2, Devices: 10})
	device := box.Data().Devices[4]
	engine.AddTable(query.Extra{
		Table: &tables.Table{Name: "visits", Key: "visit_id", Columns: []tables.Column{
			{Name: "visit_id", Type: tables.Integer}, {Name: "device_id", Type: tables.ID}, {Name: "visited_on", Type: tables.Day},
		}},
		Open: func(_ context.Context, _ access.Caller, filters []tables.Filter) (iter.Seq[[]any], error) {
			if len(filters) != 1 || filters[0].Column != "visited_on" || filters[0].From.Year() != 2020 {
				t.Errorf("the filters are %v", filters)
			}
			return slices.Values([][]any{{int64(1), device.ID, "2020-02-29"}}), nil
		},
	})
	session := engine.Open(caller, query.Options{})
	defer session.Close()
	var got []string
	_, err := session.Stream(t.Context(), query.Query{SQL: "SELECT visited_on, name FROM visits JOIN devices USING (device_id) WHERE visited_on >= '2020-02-01'"}, func(columns []query.ResultColumn, row []any) error {
		got = append(got, fmt.Sprintln(columns[0].Name, row))
		return nil
	})
	if want := "visited_on [2020-02-29 " + device.Name + "]\n"; err != nil || strings.Join(got, "") != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestASweepOpensAnotherPackagesTableOnce(t *testing.T) {
	t.Parallel()
	engine, caller, box := startEngine(t, sandbox.Options{Clients: 3, Devices: 10})
	var rows [][]any
	for _, client := range box.Data().Clients {
		rows = append(rows, []any{client.ID, "To " + client.Name, false}, []any{client.ID, "Internal", true})
	}
	opened := 0
	engine.AddTable(query.Extra{
		Table: &tables.Table{Name: "visits", Columns: []tables.Column{
			{Name: tables.ClientIDColumn, Type: tables.ID}, {Name: "name", Type: tables.Text}, {Name: tables.PrivateColumn, Type: tables.Boolean},
		}},
		Open: func(context.Context, access.Caller, []tables.Filter) (iter.Seq[[]any], error) {
			opened++
			return slices.Values(rows), nil
		},
	})
	session := engine.Open(caller, query.Options{Sweep: true})
	defer session.Close()
	for _, client := range box.Data().Clients {
		all := mustSelect(t, session.ForClient(client.ID), "SELECT name FROM visits").Total
		shared := fmt.Sprint(mustSelect(t, session.ForClient(client.ID).ForOutsiders(), "SELECT name FROM visits").Rows)
		if all != 2 || shared != "[[To "+client.Name+"]]" || opened != 1 {
			t.Errorf("%s has %d rows and is shown %s, after %d reads", client.Name, all, shared, opened)
		}
	}
}
