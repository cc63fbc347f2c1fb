package tables_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/test/harness"
)

func (r *rig) oracles() map[string]func() []record {
	return map[string]func() []record{
		"clients": r.clients, "devices": r.devices, "backups": r.backups, "backup_days": r.backupDays, "warranty_offers": r.warrantyOffers,
		"tickets": r.tickets, "contracts": r.contracts, "agreements": r.agreements, "licenses": r.licenses, "saas_users": r.saasUsers,
		"initiatives": r.initiatives, "goals": r.goals, "meetings": r.meetings, "tasks": r.tasks, "quotes": r.quotes,
		"opportunities": r.opportunities, "catalog_items": r.catalogItems, "compliance": r.compliance, "risks": r.risks,
		"compliance_actions": r.complianceActions, "contacts": r.contacts, "staff": r.staff, "attention": r.attention, "data_gaps": r.dataGaps,
		"quote_lines": r.quoteLines, "budget_lines": r.budgetLines, "assessments": r.assessments, "notes": r.notes, "quote_templates": r.quoteTemplates,
		"policies": r.entries("policy_id", "title", func(c *msp.Compliance) []*msp.Entry { return c.Policies }),
		"controls": r.entries("control_id", "name", func(c *msp.Compliance) []*msp.Entry { return c.Controls }),
		"evidence": r.entries("evidence_id", "title", func(c *msp.Compliance) []*msp.Entry { return c.Evidence }),
	}
}

// isSame allows for amounts that are rounded to cents, and ages that are rounded down.
func isSame(got, want any) bool {
	if want == (anything{}) {
		return true
	}
	want = asJSON(want)
	if number, isNumber := want.(float64); isNumber {
		actual, isNumber := got.(float64)
		return isNumber && math.Abs(actual-number) < 0.015
	}
	return got == want
}

// Comparing the rows one for one also shows that no join adds or drops a row.
func TestEveryTableEqualsTheSandboxsOwnData(t *testing.T) {
	t.Parallel()
	for seed := range uint64(max(harness.Volume(3), 1)) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			r := start(t, sandbox.Options{Seed: seed, BackupIDsDiffer: seed == 1}, nil)
			for _, table := range tables.All() {
				r.checkTable(t, table, r.oracles()[table.Name]())
			}
		})
	}
}

func (r *rig) checkTable(t *testing.T, table *tables.Table, rows []record) {
	t.Helper()
	want := map[any]record{}
	for _, row := range rows {
		want[row[table.Key]] = row
	}
	answer := r.ask(t, "SELECT * FROM "+table.Name)
	got := answer.Get("rows").Array()
	if len(got) != len(rows) || len(rows) == 0 {
		t.Errorf("%s has %d rows, want %d and some", table.Name, len(got), len(rows))
	}
	key := slices.IndexFunc(table.Columns, func(c tables.Column) bool { return c.Name == table.Key })
	reported := map[string]bool{}
	for _, row := range got {
		values := row.Value().([]any)
		expected := want[values[key]]
		if delete(want, values[key]); expected == nil {
			t.Errorf("%s has a row too many: %s", table.Name, row)
			return
		}
		for i, column := range table.Columns {
			if value, isChecked := expected[column.Name]; (!isChecked || !isSame(values[i], value)) && !reported[column.Name] {
				reported[column.Name] = true
				t.Errorf("%s.%s is %v, want %v, in %s", table.Name, column.Name, values[i], value, row)
			}
		}
	}
}

// condition returns a WHERE clause of the kinds that can be passed on, about values that the sample row holds.
func condition(dice *rand.Rand, table *tables.Table, sample func() []any) string {
	var terms []string
	row := sample()
	for _, i := range dice.Perm(len(table.Columns)) {
		column, value := table.Columns[i], row[i]
		name, literal := column.Name, quoted(fmt.Sprint(value))
		switch {
		case value == nil || len(terms) == 2:
		case column.Type == tables.Boolean:
			terms = append(terms, fmt.Sprint(name, " = ", value))
		case column.Type == tables.Moment || column.Type == tables.Day:
			at, _ := time.Parse(time.DateOnly, value.(string)[:len(time.DateOnly)])
			from, to := quoted(day(at.AddDate(0, 0, -1)).(string)), quoted(day(at.AddDate(0, 0, 1)).(string)) // the zone may shift the day
			terms = append(terms, name+[]string{" >= " + from, " <= " + to, " BETWEEN " + from + " AND " + to}[dice.IntN(3)])
		case column.Values != nil || name == tables.ClientColumn || name == tables.ClientIDColumn:
			if other := sample()[i]; other != nil && dice.IntN(3) == 0 {
				literal += ", " + quoted(other.(string))
			}
			terms = append(terms, name+" IN ("+literal+")")
		}
	}
	if at := slices.IndexFunc(table.Columns, func(c tables.Column) bool { return c.Name == tables.ClientIDColumn }); at >= 0 && row[at] != nil && dice.IntN(2) == 0 {
		terms = append(terms, "client_id = "+quoted(row[at].(string)))
	}
	return strings.Join(append(terms, "true"), " AND ")
}

func sortedRows(answer gjson.Result) (rows []string) {
	for _, row := range answer.Get("rows").Array() {
		rows = append(rows, row.Raw)
	}
	slices.Sort(rows)
	return rows
}

func TestPassingFiltersOnNeverChangesAResult(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 20, Devices: 300, Seed: 7}, nil)
	r.box.Edit(makeUntidy)
	dice, narrowed := rand.New(rand.NewPCG(12, 12)), 0
	for _, table := range tables.All() {
		if table.Name == "backup_days" {
			continue // a year of it is slow to make; TestOnlyWhatIsAskedForIsLoaded covers its bound
		}
		all := r.askAfresh(t, "SELECT * FROM "+table.Name).Get("rows").Value().([]any)
		type trial struct {
			sql  string
			want []string
		}
		var trials []trial
		for range max(harness.Volume(map[bool]int{true: 16, false: 4}[table.Name == "devices" || table.Name == "tickets"]), 1) {
			var columns strings.Builder
			columns.WriteString(table.Key)
			for _, i := range dice.Perm(len(table.Columns))[:min(3, len(table.Columns))] {
				columns.WriteString(", " + table.Columns[i].Name)
			}
			where := condition(dice, table, func() []any { return all[dice.IntN(len(all))].([]any) })
			// Inside CASE, a condition cannot be passed on.
			whole := r.ask(t, fmt.Sprintf("SELECT %s FROM %s WHERE CASE WHEN %s THEN true ELSE false END", columns.String(), table.Name, where))
			trials = append(trials, trial{fmt.Sprintf("SELECT %s FROM %s WHERE %s", columns.String(), table.Name, where), sortedRows(whole)})
		}
		for _, next := range trials {
			if got := sortedRows(r.askAfresh(t, next.sql)); !reflect.DeepEqual(got, next.want) || len(got) == 0 {
				t.Errorf("%s\n got %d rows %.300v\nwant %d rows %.300v\nafter %s", next.sql, len(got), fmt.Sprint(got), len(next.want), fmt.Sprint(next.want), r.routes())
			}
			if sent := r.routes(); strings.Contains(sent, "filter[") || strings.Contains(sent, "client_id:") {
				narrowed++
			}
		}
	}
	if narrowed < harness.Volume(40) {
		t.Errorf("only %d queries passed a filter on", narrowed)
	}
}
